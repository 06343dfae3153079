//! What a branch or a commit changes, as a diff for the judge. No setting of git's may hide a part of it.

use std::path::Path;

use crate::platform::project::{FileError, GitError, Revision, Tree, git_without_hooks, read_text};
use crate::tagger::has_private_name;

/// These undo whatever the user's settings and attributes would do to a diff.
const PLAIN_DIFF: &[&str] = &[
    "-c",
    "core.quotePath=false",
    "-c",
    "diff.suppressBlankEmpty=false",
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--text",
    "--ignore-submodules=none",
    "--submodule=short",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];
const FILE_HEADER: &str = "diff --git ";
const MAX_NEW_FILE_BYTES: usize = 16 << 20;
/// The whole working tree, from any folder.
const EVERYTHING: &str = ":/";

/// What a call stages before it commits, beside what is staged already.
#[derive(Debug, Default)]
pub struct Staging {
    /// The pathspecs whose changes to tracked files go in.
    pub tracked: Vec<String>,
    /// Those whose new files go in too.
    pub with_new: Vec<String>,
}

/// The messages of the commits since the branch left `base`, then the working tree's diff with its new files.
pub fn changes_since(folder: &Path, base: &str) -> Result<String, FileError> {
    let commit = Revision::find(folder, base)?.commit;
    let read = || {
        let range = format!("{commit}..HEAD");
        let messages = run(
            folder,
            &[
                "log",
                "--no-show-signature",
                "--no-merges",
                "--format=%B",
                &range,
                "--",
            ],
        )?;
        let tracked = diff(folder, &["--merge-base", &commit], &[EVERYTHING.into()])?;
        Ok(messages + &tracked + &new_files(folder, &[EVERYTHING.into()])?)
    };
    read().map_err(|error: GitError| FileError::content(format!("git:{base}").as_ref(), error))
}

pub fn changes_to_commit(folder: &Path, staging: &Staging) -> Result<String, GitError> {
    let mut changes = diff(folder, &["--cached"], &[EVERYTHING.into()])?;
    let pathspecs = [staging.tracked.as_slice(), &staging.with_new].concat();
    if !pathspecs.is_empty() {
        changes += &diff(folder, &[], &pathspecs)?;
    }
    if !staging.with_new.is_empty() {
        changes += &new_files(folder, &staging.with_new)?;
    }
    Ok(changes)
}

fn run(folder: &Path, arguments: &[&str]) -> Result<String, GitError> {
    let output = git_without_hooks(folder, arguments, b"")?;
    Ok(String::from_utf8_lossy(&output).into())
}

fn diff(folder: &Path, options: &[&str], pathspecs: &[String]) -> Result<String, GitError> {
    let mut arguments = [PLAIN_DIFF, options, &["--"]].concat();
    arguments.extend(pathspecs.iter().map(String::as_str));
    let output = format!("\n{}", run(folder, &arguments)?);
    let mut changes = String::new();
    for file in output.split(&format!("\n{FILE_HEADER}")).skip(1) {
        let header = file.lines().next().unwrap_or_default();
        let path = header.rsplit(" b/").next().unwrap_or_default();
        let shown = if is_judged_by_name(path, file) {
            header
        } else {
            file.trim_end_matches('\n')
        };
        changes += &format!("{FILE_HEADER}{shown}\n");
    }
    Ok(changes)
}

fn new_files(folder: &Path, pathspecs: &[String]) -> Result<String, GitError> {
    let mut arguments = vec![
        "ls-files",
        "-z",
        "--others",
        "--exclude-standard",
        "--full-name",
        "--",
    ];
    arguments.extend(pathspecs.iter().map(String::as_str));
    let root = Tree::around(folder).root;
    let mut changes = String::new();
    for path in run(folder, &arguments)?.split_terminator('\0') {
        changes += &format!("{FILE_HEADER}a/{path} b/{path}\n");
        let file = root.join(path);
        // Git commits a link, and not what it leads to, which could be anything on this machine.
        if !file.is_symlink()
            && let Ok(text) = read_text(&file, MAX_NEW_FILE_BYTES)
            && !is_judged_by_name(path, &text)
        {
            changes += &format!(
                "--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{} @@\n",
                text.lines().count()
            );
            changes.extend(text.lines().map(|line| format!("+{line}\n")));
        }
    }
    Ok(changes)
}

/// Secrets must not go to a judge. A binary or a lock file would fill its time, and says no more than its neighbours.
fn is_judged_by_name(path: &str, content: &str) -> bool {
    let is_lock_file = [".lock", "-lock.json", "-lock.yaml", "go.sum"]
        .iter()
        .any(|ending| path.ends_with(ending));
    is_lock_file || content.contains('\0') || has_private_name(Path::new(path))
}
