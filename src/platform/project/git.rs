//! Where a repository and its worktrees are, and what a revision holds. Only undo runs git to change a repository.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::file::{Fault, read_limited};
use super::{FileError, read_text};
use crate::rules::policy::MAX_FILE_BYTES;

/// The most that we read of a file in which git keeps one path.
const MAX_POINTER_BYTES: usize = 4096;

/// No system opens a longer path, and trying each start of one would take the square of its length.
const MAX_PATH_BYTES: usize = 4096;

/// How `git ls-tree` begins the line of a symbolic link.
const SYMLINK_MODE: &[u8] = b"120000";

/// Why git gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    CannotRun(std::io::Error),
    /// Git ran and failed, with this message.
    #[error("{0}")]
    Failed(String),
}

/// A working tree, found without running git: the hook cannot afford a second process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    pub root: PathBuf,
    /// The repository's main working tree, which is `root` unless this is a linked one.
    pub main: PathBuf,
}

impl Tree {
    /// Finds the innermost working tree that holds the folder.
    pub fn containing(folder: &Path) -> Option<Self> {
        let root = folder
            .ancestors()
            .skip_while(|folder| folder.as_os_str().len() > MAX_PATH_BYTES)
            .find(|folder| folder.join(".git").exists())?;
        Some(Self {
            root: root.into(),
            main: main_tree(root).unwrap_or_else(|| root.into()),
        })
    }

    /// The tree that holds the folder. Outside git, the folder stands for one.
    pub fn around(folder: &Path) -> Self {
        Self::containing(folder).unwrap_or_else(|| Self {
            root: folder.into(),
            main: folder.into(),
        })
    }

    /// The branch that is checked out. None if HEAD is detached, or is kept in a reftable.
    pub fn branch(&self) -> Option<String> {
        let git_folder = if self.root == self.main && self.root.join(".git").is_dir() {
            self.root.join(".git")
        } else {
            follow_pointer(&self.root, ".git")?
        };
        let head = read_text(&git_folder.join("HEAD"), MAX_POINTER_BYTES).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            ".invalid" => None,
            branch => Some(branch.into()),
        }
    }

    /// The roots of all working trees of the repository, with the main one first.
    pub fn all_roots(&self) -> Vec<PathBuf> {
        let listing = git(&self.main, &["worktree", "list", "--porcelain"]).unwrap_or_default();
        let mut roots = vec![self.main.clone()];
        for line in String::from_utf8_lossy(&listing).lines() {
            if let Some(root) = line.strip_prefix("worktree ").map(PathBuf::from)
                && !roots.contains(&root)
            {
                roots.push(root);
            }
        }
        roots
    }

    /// Returns the same path in the main working tree. A path outside this tree stays as it is.
    pub fn in_main(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.root) {
            Ok(relative) => self.main.iter().chain(relative).collect(),
            Err(_) => path.into(),
        }
    }
}

/// Finds the main working tree, if `root` is a linked one.
fn main_tree(root: &Path) -> Option<PathBuf> {
    let worktree_folder = follow_pointer(root, ".git")?;
    // The repository must name the worktree in turn, or any folder could claim another project's accepted rules.
    if follow_pointer(&worktree_folder, "gitdir")? != root.join(".git") {
        return None;
    }
    let common_folder = follow_pointer(&worktree_folder, "commondir")?;
    if common_folder.ends_with(".git") {
        return common_folder.parent().map(PathBuf::from);
    }
    // A bare repository has no working tree, so its own folder stands for one.
    Some(common_folder)
}

/// Resolves the path that git keeps in the folder's file of that name.
fn follow_pointer(folder: &Path, name: &str) -> Option<PathBuf> {
    let text = read_text(&folder.join(name), MAX_POINTER_BYTES).ok()?;
    let target = text.trim_start_matches("gitdir:").trim();
    folder.join(target).canonicalize().ok()
}

/// A commit, which has been checked to exist.
pub struct Revision<'a> {
    folder: &'a Path,
    pub commit: String,
}

impl<'a> Revision<'a> {
    /// Looks up a branch, a tag or any other name of a commit.
    pub fn find(folder: &'a Path, name: &str) -> Result<Self, FileError> {
        let as_commit = format!("{name}^{{commit}}");
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &as_commit,
        ];
        match git(folder, &arguments) {
            Ok(output) => Ok(Self {
                folder,
                commit: String::from_utf8_lossy(&output).trim().into(),
            }),
            // With `--quiet`, git says nothing about a name that it does not know.
            Err(GitError::Failed(message)) if message.is_empty() => Err(revision_error(
                name,
                "no such revision: check its name, or fetch it",
            )),
            Err(error) => Err(revision_error(name, error)),
        }
    }

    /// Reads a file of the commit, by its path from the folder.
    pub fn read(&self, path: &Path) -> Result<String, Fault> {
        let name = path.to_string_lossy().replace('\\', "/");
        let listing = self.run(&["--literal-pathspecs", "ls-tree", &self.commit, "--", &name])?;
        if listing.is_empty() {
            return Err(Fault::Missing);
        }
        // Git would give the link's target as if it were the file's text.
        if listing.starts_with(SYMLINK_MODE) {
            return Err(Fault::Content(
                "it is a symbolic link there: name its target".into(),
            ));
        }
        let bytes = self.run(&["cat-file", "blob", &format!("{}:./{name}", self.commit)])?;
        read_limited(bytes.as_slice(), MAX_FILE_BYTES)
    }

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, Fault> {
        git(self.folder, arguments).map_err(|error| Fault::Content(error.to_string()))
    }
}

/// Runs git in the folder, and returns its standard output.
pub fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    let output = Command::new("git")
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .map_err(GitError::CannotRun)?;
    stdout_of(output)
}

/// Runs git with this input, and without the hooks and the file monitor that an agent may have set in the repository.
pub fn git_without_hooks(
    folder: &Path,
    arguments: &[&str],
    input: &[u8],
) -> Result<Vec<u8>, GitError> {
    let mut child = Command::new("git")
        .current_dir(folder)
        .args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="])
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(GitError::CannotRun)?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // Git may print before it has read it all. If it stops reading, its exit code says why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    });
    stdout_of(output.map_err(GitError::CannotRun)?)
}

fn stdout_of(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let message = stderr.trim().trim_start_matches("fatal: ");
    Err(GitError::Failed(message.into()))
}

/// Guesses the owner's name, to fill a form with.
pub fn user_name(folder: &Path) -> String {
    if let Ok(output) = git(folder, &["config", "user.name"])
        && let Ok(name) = String::from_utf8(output)
    {
        return name.trim().into();
    }
    match std::env::var("USER") {
        Ok(name) => name.trim().into(),
        Err(_) => "me".into(),
    }
}

fn revision_error(name: &str, cause: impl ToString) -> FileError {
    FileError::content(format!("git:{name}").as_ref(), cause)
}
