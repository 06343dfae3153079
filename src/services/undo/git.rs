//! Git's part of an undo: refs, stashes, and the files that follow a branch back.
//!
//! Git never writes to the working tree here. `git reset --hard` would also discard changes that have nothing to do
//! with the call, so undo asks git for the files that differ, and writes them as it does the kept ones.

use std::path::{Component, Path, PathBuf};

use super::files::Wanted;
use super::{Action, Change, Result};
use crate::platform::project::{GitError, git_without_hooks};
use crate::platform::system::{path_from_bytes, path_to_bytes};
use crate::records::{ContentHash, KeptRef, PathState, RefToKeep};

pub(super) const STASH: &str = "refs/stash";

/// How the reflog describes the moves for which a copy is kept. A commit, a merge or a pull is none of them.
const DISCARDING_MOVES: &[&str] = &["reset:", "branch:", "checkout:", "rebase"];

/// The modes by which git tells the kinds of a tree's entries apart.
const ABSENT_MODE: &str = "000000";
const EXECUTABLE_MODE: &str = "100755";
const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// A ref to set, or a stash to put back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct RefStep {
    pub tree: PathBuf,
    pub name: String,
    pub commit: String,
    subject: String,
    /// Where the ref points now.
    pub current: Option<String>,
    /// The working tree whose files follow the ref.
    pub checked_out_in: Option<PathBuf>,
}

impl RefStep {
    /// Fails if git no longer has the commit.
    pub fn new(kept: RefToKeep, current: Option<String>) -> Result<Self> {
        if run(&kept.tree, &["cat-file", "-e", &kept.commit]).is_err() {
            let message = format!("{} no longer has {:.7}", kept.tree.display(), kept.commit);
            return Err(GitError::Failed(message).into());
        }
        Ok(Self {
            checked_out_in: checked_out_in(&kept.tree, &kept.name)?,
            tree: kept.tree,
            name: kept.name,
            commit: kept.commit,
            subject: kept.subject,
            current,
        })
    }

    pub fn changes_something(&self) -> bool {
        self.current.as_ref() != Some(&self.commit)
    }

    /// `branch main`, `tag v1`, `stash` or `HEAD`.
    pub fn title(&self) -> String {
        if let Some(branch) = self.name.strip_prefix("refs/heads/") {
            return format!("branch {branch}");
        }
        if let Some(tag) = self.name.strip_prefix("refs/tags/") {
            return format!("tag {tag}");
        }
        self.name.trim_start_matches("refs/").into()
    }

    pub fn describe(&self) -> Change {
        Change {
            action: Action::Restore,
            name: format!(
                "{} at {:.7} \"{}\"",
                self.title(),
                self.commit,
                self.subject
            ),
        }
    }

    /// The ref as it is now, if this step takes it from a commit.
    pub fn replaced(&self) -> Option<RefToKeep> {
        let commit = self.current.clone()?;
        let subject = text(&self.tree, &["log", "-1", "--format=%s", &commit, "--"]);
        Some(RefToKeep {
            tree: self.tree.clone(),
            name: self.name.clone(),
            commit,
            subject: subject.unwrap_or_default(),
        })
    }

    pub fn carry_out(&self) -> Result<()> {
        if self.name == STASH {
            let message = format!("--message={}", self.subject);
            run(&self.tree, &["stash", "store", &message, &self.commit])?;
            return Ok(());
        }
        // The ref moves last. If undo is killed before, the next one still sees which files differ.
        if let Some(tree) = &self.checked_out_in
            && let Some(current) = &self.current
        {
            update_index(tree, &changes_between(tree, current, &self.commit)?)?;
        }
        // With the old value given, git refuses if a commit was made a moment ago.
        let old = self.current.as_deref().unwrap_or_default();
        let command = ["update-ref", "--no-deref", "-m", "alignment undo", "--"];
        let operands = [self.name.as_str(), self.commit.as_str(), old];
        run(&self.tree, &[command.as_slice(), &operands].concat())?;
        Ok(())
    }
}

fn checked_out_in(tree: &Path, name: &str) -> Result<Option<PathBuf>> {
    if name == "HEAD" {
        return Ok(Some(tree.into()));
    }
    let listing = run(
        tree,
        &["for-each-ref", "--format=%(refname) %(worktreepath)", name],
    )?;
    let start = format!("{name} ");
    for line in listing.split(|byte| *byte == b'\n') {
        if let Some(path) = line.strip_prefix(start.as_bytes()) {
            // The path is empty if the branch is checked out nowhere.
            return Ok(path_from_bytes(path.into()).canonicalize().ok());
        }
    }
    Ok(None)
}

/// Whether it was the call that moved the ref to `current`.
pub(super) fn is_left_by_call(kept: &KeptRef, current: &str) -> bool {
    if let Some(seen) = &kept.seen {
        return seen == current;
    }
    // The host did not report the end of the call, so ask how the ref got there.
    let before = &kept.before;
    let arguments = ["log", "-g", "-100", "--format=%H %gs", &before.name, "--"];
    let log = text(&before.tree, &arguments).unwrap_or_default();
    let moves: Vec<_> = log
        .lines()
        .filter_map(|line| line.split_once(' '))
        .collect();
    for ((to, how), (from, _)) in moves.iter().zip(moves.iter().skip(1)) {
        if *to == current && *from == before.commit {
            return DISCARDING_MOVES.iter().any(|start| how.starts_with(start));
        }
    }
    false
}

pub(super) fn has_stash(tree: &Path, commit: &str) -> Result<bool> {
    let stashes = text(tree, &["stash", "list", "--format=%H"])?;
    Ok(stashes.lines().any(|stash| stash == commit))
}

/// Whether git has the content of the file that is at the path.
pub(super) fn has_file(path: &Path) -> bool {
    has_object(path, &["hash-object", "--", &path.to_string_lossy()], &[])
}

/// Whether git has this content for a file at the path.
pub(super) fn has_content(path: &Path, content: &[u8]) -> bool {
    let as_path = format!("--path={}", path.display());
    has_object(path, &["hash-object", "--stdin", &as_path], content)
}

/// Whether git has a link with this target.
pub(super) fn has_link(path: &Path, target: &Path) -> bool {
    has_object(path, &["hash-object", "--stdin"], &path_to_bytes(target))
}

fn has_object(path: &Path, hash_command: &[&str], input: &[u8]) -> bool {
    let Some(folder) = path.ancestors().skip(1).find(|folder| folder.is_dir()) else {
        return false;
    };
    let Ok(object) = git_without_hooks(folder, hash_command, input) else {
        return false;
    };
    let object = String::from_utf8_lossy(&object);
    run(folder, &["cat-file", "-e", object.trim()]).is_ok()
}

/// A file's content in a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Blob {
    tree: PathBuf,
    path: PathBuf,
    object: String,
}

impl Blob {
    /// The content as a checkout would write it, with the repository's line endings and filters.
    pub fn read(&self) -> Result<Vec<u8>> {
        let as_path = format!("--path={}", self.path.display());
        run(
            &self.tree,
            &["cat-file", "--filters", &as_path, &self.object],
        )
    }
}

/// A path that differs between two commits, with what the second has there.
pub(super) struct TreeChange {
    /// From the root of the working tree.
    pub path: PathBuf,
    pub is_submodule: bool,
    mode: String,
    object: String,
}

impl TreeChange {
    pub fn wanted(&self, tree: &Path, current: &PathState) -> Result<Wanted> {
        let blob = Blob {
            tree: tree.into(),
            path: self.path.clone(),
            object: self.object.clone(),
        };
        let state = match self.mode.as_str() {
            ABSENT_MODE => PathState::Absent,
            SYMLINK_MODE => PathState::Symlink {
                target: path_from_bytes(run(tree, &["cat-file", "blob", &self.object])?),
            },
            _ => PathState::File {
                mode: self.file_mode(current),
                hash: ContentHash::of(&blob.read()?),
            },
        };
        Ok(Wanted {
            state,
            blob: Some(blob),
        })
    }

    /// Git knows only whether a file is executable, so the rest of the mode stays as it is.
    fn file_mode(&self, current: &PathState) -> u32 {
        let plain = match current {
            PathState::File { mode, .. } => mode & 0o666,
            _ => 0o644,
        };
        if self.mode == EXECUTABLE_MODE {
            // Whoever may read it may run it.
            plain | ((plain & 0o444) >> 2)
        } else {
            plain
        }
    }
}

pub(super) fn changes_between(tree: &Path, from: &str, to: &str) -> Result<Vec<TreeChange>> {
    let listing = run(tree, &["diff-tree", "-r", "-z", "--no-renames", from, to])?;
    let mut fields = listing.split(|byte| *byte == 0);
    let mut changes = Vec::new();
    while let Some(header) = fields.next()
        && let Some(path) = fields.next()
    {
        let header = String::from_utf8_lossy(header);
        let words: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
        let path = path_from_bytes(path.into());
        let [old_mode, mode, _, object, _] = words.as_slice() else {
            return Err(GitError::Failed("its list of changes cannot be read".into()).into());
        };
        if !stays_in_working_tree(&path) {
            let message = format!("the commit {to:.7} has a path outside the working tree");
            return Err(GitError::Failed(message).into());
        }
        changes.push(TreeChange {
            path,
            is_submodule: *old_mode == SUBMODULE_MODE || *mode == SUBMODULE_MODE,
            mode: (*mode).into(),
            object: (*object).into(),
        });
    }
    Ok(changes)
}

/// A commit can be crafted to hold `../x` or `.git/hooks/x`, which git's own checkout refuses too.
fn stays_in_working_tree(path: &Path) -> bool {
    path.components()
        .all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}

/// Sets these paths in the index, and leaves whatever else is staged.
fn update_index(tree: &Path, changes: &[TreeChange]) -> Result<()> {
    let mut input = Vec::new();
    for change in changes {
        input.extend(format!("{} {}\t", change.mode, change.object).bytes());
        input.extend(path_to_bytes(&change.path));
        input.push(0);
    }
    let arguments = ["update-index", "--replace", "-z", "--index-info"];
    git_without_hooks(tree, &arguments, &input)?;
    Ok(())
}

fn run(tree: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    Ok(git_without_hooks(tree, arguments, &[])?)
}

fn text(tree: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(tree, arguments)?)
        .trim()
        .into())
}
