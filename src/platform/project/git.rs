//! Where a repository and its worktrees are, and what a revision holds.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::file::text_of;
use super::{FileError, read_text};
use crate::rules::policy::MAX_FILE_BYTES;

/// A working tree, found without running git: the hook cannot afford a second process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    pub root: PathBuf,
    /// The repository's main working tree, which is `root` unless this is a linked one.
    pub main: PathBuf,
}

impl Tree {
    pub fn around(folder: &Path) -> Option<Self> {
        let root = folder
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        Some(Self {
            root: root.into(),
            main: main_tree(root).unwrap_or_else(|| root.into()),
        })
    }

    /// The same path in the main working tree.
    pub fn in_main(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or_else(
            |_| path.into(),
            |inside| self.main.iter().chain(inside).collect(),
        )
    }
}

/// The repository must name the worktree in turn, or any folder could claim another project's accepted rules.
fn main_tree(root: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, name| {
        let text = read_text(&folder.join(name), 4096).ok()?;
        folder
            .join(text.trim_start_matches("gitdir:").trim())
            .canonicalize()
            .ok()
    };
    let private = follow(root, ".git")?;
    let common = follow(&private, "commondir")
        .filter(|_| follow(&private, "gitdir") == Some(root.join(".git")))?;
    Some(if common.ends_with(".git") {
        common.parent()?.into()
    } else {
        common
    })
}

/// A commit, which has been checked to exist.
pub struct Revision<'a> {
    folder: &'a Path,
    commit: String,
}

impl<'a> Revision<'a> {
    pub fn find(folder: &'a Path, name: &str) -> Result<Self, FileError> {
        let verify = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ];
        let commit = git(folder, &verify).map_err(|why| {
            let why = if why.is_empty() {
                "no such revision: check its name, or fetch it".into()
            } else {
                why
            };
            FileError::content(format!("git:{name}").as_ref(), why)
        })?;
        Ok(Self {
            folder,
            commit: String::from_utf8_lossy(&commit).trim().into(),
        })
    }

    /// None if the commit has no such file. The path is from the folder.
    pub fn read(&self, path: &Path) -> Option<Result<String, String>> {
        let name = path.to_string_lossy().replace('\\', "/");
        match git(
            self.folder,
            &["--literal-pathspecs", "ls-tree", &self.commit, "--", &name],
        ) {
            Ok(listed) if listed.is_empty() => None,
            Ok(listed) if listed.starts_with(b"120000") => {
                Some(Err("it is a symbolic link there: name its target".into()))
            }
            listed => Some(listed.and_then(|_| {
                let bytes = git(
                    self.folder,
                    &["cat-file", "blob", &format!("{}:./{name}", self.commit)],
                )?;
                text_of(bytes.as_slice(), MAX_FILE_BYTES).map_err(|fault| fault.to_string())
            })),
        }
    }
}

pub fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let output = Command::new("git")
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&output.stderr)
        .trim()
        .trim_start_matches("fatal: ")
        .into())
}

/// A guess at who the owner is, to fill a form with.
pub fn user_name(folder: &Path) -> String {
    let by_git = git(folder, &["config", "user.name"])
        .ok()
        .and_then(|name| String::from_utf8(name).ok());
    by_git
        .or_else(|| std::env::var("USER").ok())
        .map_or_else(|| "me".into(), |name| name.trim().into())
}

/// The working tree against where the branch left that revision.
pub fn changes_since(folder: &Path, base: &str) -> Result<String, FileError> {
    let commit = Revision::find(folder, base)?.commit;
    let diff = git(
        folder,
        &[
            "diff",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--src-prefix=a/",
            "--dst-prefix=b/",
            "--merge-base",
            &commit,
            "--",
        ],
    );
    Ok(String::from_utf8_lossy(
        &diff.map_err(|why| FileError::content(format!("git:{base}").as_ref(), why))?,
    )
    .into())
}
