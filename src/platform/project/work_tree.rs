//! What git knows of a working tree's files and commits, for an inspection of what a call would lose.
//!
//! INVARIANT: nothing here runs a hook, a filter, a diff driver or a file monitor. Any failure means "not known".

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::repository::GitReader;
use crate::platform::system::path_from_bytes;
use crate::records::{Commit, FileState};

/// For all the questions about one tree. Git usually answers each in a few milliseconds.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// Submodules have settings of their own, whose filters are not switched off.
const SKIP_SUBMODULES: &str = "--ignore-submodules=all";
/// Past this many commits, a list only says "at least".
pub const MAX_COMMITS: usize = 1000;

pub struct WorkTree {
    pub root: PathBuf,
    git: GitReader,
}

/// The files that are not as their last commit has them. A folder stands for all that is in it.
#[derive(Debug, Default)]
pub struct FileStates(BTreeMap<PathBuf, FileState>);

impl FileStates {
    /// `path` is absolute.
    pub fn of(&self, path: &Path) -> FileState {
        let listed = path.ancestors().find_map(|above| self.0.get(above));
        listed.copied().unwrap_or(FileState::Committed)
    }

    pub fn changed(&self) -> impl Iterator<Item = &PathBuf> {
        let changed = self
            .0
            .iter()
            .filter(|(_, state)| **state == FileState::Changed);
        changed.map(|(path, _)| path)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// A pathspec is relative to the root, and an empty list of them stands for the whole tree.
impl WorkTree {
    pub fn open(root: &Path) -> Option<Self> {
        Some(Self {
            root: root.into(),
            git: GitReader::without_filters(root, TIME_LIMIT)?,
        })
    }

    pub fn states(&self, pathspecs: &[String]) -> Option<FileStates> {
        let command = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            SKIP_SUBMODULES,
        ];
        let mut states = FileStates::default();
        for record in self.records(&command, pathspecs)? {
            let (mark, name) = record.split_at_checked(3)?;
            let state = match mark {
                b"?? " => FileState::Untracked,
                b"!! " => FileState::Ignored,
                _ => FileState::Changed,
            };
            states.0.insert(self.path(name), state);
        }
        Some(states)
    }

    /// The files that may differ from that commit's, with those that only one side has.
    pub fn differing_from(&self, commit: &str, pathspecs: &[String]) -> Option<Vec<PathBuf>> {
        let command = [
            "diff-index",
            "--name-only",
            "-z",
            "--no-renames",
            SKIP_SUBMODULES,
            commit,
        ];
        let names = self.records(&command, pathspecs)?;
        Some(names.iter().map(|name| self.path(name)).collect())
    }

    /// What git does not track, ignored or not. A folder with nothing tracked in it is listed in place of its files.
    pub fn others(&self, pathspecs: &[String]) -> Option<Vec<PathBuf>> {
        let names = self.records(&["ls-files", "-z", "--others", "--directory"], pathspecs)?;
        Some(names.iter().map(|name| self.path(name)).collect())
    }

    /// How each changed file differs from the last commit.
    pub fn line_counts(&self, pathspecs: &[String]) -> Option<BTreeMap<PathBuf, LineCounts>> {
        let command = [
            "diff-index",
            "--numstat",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            SKIP_SUBMODULES,
            "HEAD",
        ];
        let mut counts = BTreeMap::new();
        for record in self.records(&command, pathspecs)? {
            let mut fields = record.splitn(3, |byte| *byte == b'\t');
            let lines = LineCounts {
                added: number_in(fields.next()?),
                removed: number_in(fields.next()?),
            };
            counts.insert(self.path(fields.next()?), lines);
        }
        Some(counts)
    }

    /// The id of the object that a revision names.
    pub fn id_of(&self, revision: &str) -> Option<String> {
        // The revision is an agent's text, and must not pass for an option.
        let id = self.text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            revision,
        ])?;
        let id = id.trim();
        // Git answers `^main` with `^` and an id.
        id.bytes()
            .all(|byte| byte.is_ascii_hexdigit())
            .then(|| id.to_owned())
    }

    /// The full name of the branch that is checked out, or `HEAD` if there is none.
    pub fn head_name(&self) -> String {
        match self.text(&["symbolic-ref", "--quiet", "HEAD"]) {
            Some(name) => name.trim().into(),
            None => "HEAD".into(),
        }
    }

    /// The commits that these arguments of `git rev-list` select, newest first.
    pub fn commits(&self, selection: &[&str]) -> Option<Vec<Commit>> {
        let limit = format!("--max-count={MAX_COMMITS}");
        let command = ["rev-list", "--pretty=oneline", limit.as_str()];
        let listing = self.text(&[&command, selection, &["--"]].concat())?;
        Some(commits_in(&listing))
    }

    /// Newest first, as `git stash list` has them.
    pub fn stashes(&self) -> Option<Vec<Commit>> {
        if self.id_of("refs/stash").is_none() {
            return Some(Vec::new());
        }
        let command = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%H %gs",
            "refs/stash",
            "--",
        ];
        Some(commits_in(&self.text(&command)?))
    }

    fn path(&self, name: &[u8]) -> PathBuf {
        // Collecting the parts drops the slash that git writes after a folder.
        self.root
            .join(path_from_bytes(name.to_vec()))
            .components()
            .collect()
    }

    fn text(&self, arguments: &[&str]) -> Option<String> {
        let bytes = self.git.bytes_in_tree(&self.root, arguments)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// For a command that ends each of its records with a NUL.
    fn records(&self, command: &[&str], pathspecs: &[String]) -> Option<Vec<Vec<u8>>> {
        let mut arguments = [command, &["--"]].concat();
        arguments.extend(pathspecs.iter().map(String::as_str));
        let bytes = self.git.bytes_in_tree(&self.root, &arguments)?;
        let records = bytes
            .split(|byte| *byte == 0)
            .filter(|record| !record.is_empty());
        Some(records.map(Vec::from).collect())
    }
}

fn commits_in(listing: &str) -> Vec<Commit> {
    let mut commits = Vec::new();
    for line in listing.lines() {
        let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
        commits.push(Commit {
            id: id.into(),
            subject: subject.into(),
        });
    }
    commits
}

/// Git gives `-` for a binary file.
fn number_in(field: &[u8]) -> usize {
    String::from_utf8_lossy(field).parse().unwrap_or(0)
}
