//! Claude Code's local settings: one file in the main working tree, which it reads from every subfolder and worktree.
//!
//! Our hook goes there only if it reaches every session in the project, and git will never see it.

use std::path::{Path, PathBuf};

use super::user_home;
use crate::platform::project::{Tree, git, resolve};

const EXCLUDE_HEADING: &str =
    "# Added by `alignment connect`: the hook names a path of this machine.";

/// Whether the host reads the file from anywhere in the project, as far as that can be told without running git.
pub(super) fn is_read_everywhere(tree: &Tree) -> bool {
    // Outside a repository, in one at the home folder and on Windows, it looks only in the folder where it starts.
    let finds_root =
        cfg!(unix) && tree.main.join(".git").is_dir() && tree.main != resolve(&user_home());
    finds_root && !tree.main.join(".gitmodules").exists()
}

/// `file` is the path from the top of the main working tree.
pub(super) fn can_hold_hook(tree: &Tree, file: &str) -> bool {
    is_read_everywhere(tree) && can_be_excluded(&tree.main, file) && !holds_repository(&tree.main)
}

fn can_be_excluded(root: &Path, file: &str) -> bool {
    // A link may lead to a file that git tracks under another name.
    if Path::new(file)
        .ancestors()
        .any(|part| root.join(part).is_symlink())
    {
        return false;
    }
    let is_untracked = git(root, &["ls-files", "--", file]).is_ok_and(|listed| listed.is_empty());
    // A `!` pattern in a .gitignore outranks info/exclude. Git fails here when no pattern matches.
    let pattern = git(root, &["check-ignore", "--verbose", "--", file]).unwrap_or_default();
    is_untracked && !String::from_utf8_lossy(&pattern).contains(":!")
}

/// A session that starts in a repository inside the project reads that repository's file instead.
fn holds_repository(root: &Path) -> bool {
    let untracked = [
        "ls-files",
        "-z",
        "--others",
        "--exclude=node_modules",
        "--exclude=target",
    ];
    let Ok(listed) = git(root, &untracked) else {
        return true;
    };
    // Git lists another working tree as its folder, and all else file by file.
    let listed = String::from_utf8_lossy(&listed);
    let mut folders = listed.split('\0').filter(|path| path.ends_with('/'));
    folders.any(|folder| is_in_other_repository(&root.join(folder), root))
}

pub(super) fn is_in_other_repository(folder: &Path, root: &Path) -> bool {
    Tree::containing(folder).is_some_and(|tree| tree.main != root)
}

/// Git's list of ignored paths that is not shared with the team.
pub(super) fn exclude_file(tree: &Tree) -> PathBuf {
    tree.main.join(".git/info/exclude")
}

pub(super) fn with_excluded(list: &str, file: &str) -> String {
    let pattern = format!("/{file}");
    if list.lines().any(|line| line == pattern) {
        return list.into();
    }
    let line_end = if list.is_empty() || list.ends_with('\n') {
        ""
    } else {
        "\n"
    };
    format!("{list}{line_end}{EXCLUDE_HEADING}\n{pattern}\n")
}

pub(super) fn without_excluded(list: &str, file: &str) -> String {
    list.replace(&format!("{EXCLUDE_HEADING}\n/{file}\n"), "")
}
