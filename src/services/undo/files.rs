//! The steps that lead from what is on the disk to what is wanted there. Nothing here looks through a link.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Result;
use super::git::Blob;
use crate::platform::copies::{paths_below, state_at};
use crate::records::PathState;

/// What a path should hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Wanted {
    pub state: PathState,
    /// Where a file's content is in git. With none, it is among the kept copies.
    pub blob: Option<Blob>,
}

impl Wanted {
    pub fn kept(state: PathState) -> Self {
        Self { state, blob: None }
    }

    fn is_file_or_link(&self) -> bool {
        matches!(
            self.state,
            PathState::File { .. } | PathState::Symlink { .. }
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct FileStep {
    pub path: PathBuf,
    pub current: PathState,
    pub wanted: Wanted,
}

/// What is at the path. What lies behind a link is somewhere else, so such a path counts as absent.
pub(super) fn on_disk(path: &Path) -> Result<PathState> {
    if non_folder_above(path).is_some() {
        return Ok(PathState::Absent);
    }
    Ok(state_at(path)?)
}

/// The topmost of the path's parents that is a link or a file.
pub(super) fn non_folder_above(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .filter(|parent| {
            parent
                .symlink_metadata()
                .is_ok_and(|metadata| !metadata.is_dir())
        })
        .last()
}

/// A parent that is a link or a file, and that the undo does not itself replace.
pub(super) fn blocked_parent<'a>(
    path: &'a Path,
    wanted: &BTreeMap<PathBuf, Wanted>,
) -> Option<&'a Path> {
    non_folder_above(path).filter(|parent| !wanted.contains_key(*parent))
}

/// Wants nothing below each path that is to be a file or a link. Returns the paths that this adds, which no call made.
pub(super) fn make_room(wanted: &mut BTreeMap<PathBuf, Wanted>) -> Result<Vec<PathBuf>> {
    let mut leaves = BTreeSet::new();
    for (path, want) in wanted.iter_mut() {
        if path.ancestors().any(|parent| leaves.contains(parent)) {
            *want = Wanted::kept(PathState::Absent);
        } else if want.is_file_or_link() {
            leaves.insert(path.clone());
        }
    }
    let mut added = Vec::new();
    for leaf in leaves {
        if !leaf.is_dir() || !on_disk(&leaf)?.is_folder() {
            continue;
        }
        for path in paths_below(&leaf, usize::MAX)? {
            if !wanted.contains_key(&path) {
                wanted.insert(path.clone(), Wanted::kept(PathState::Absent));
                added.push(path);
            }
        }
    }
    Ok(added)
}

/// A step for each path that is not as wanted, with each folder before what is in it.
pub(super) fn steps_to(wanted: &BTreeMap<PathBuf, Wanted>) -> Result<Vec<FileStep>> {
    let mut steps = Vec::new();
    let mut removed = BTreeSet::new();
    let mut needed_folders = BTreeSet::new();
    // Backwards, so that what is in a folder is settled before the folder.
    for (path, want) in wanted.iter().rev() {
        let current = on_disk(path)?;
        if want.state != PathState::Absent {
            needed_folders.extend(path.ancestors().skip(1));
        } else if current.is_folder()
            && (needed_folders.contains(path.as_path()) || !is_emptied(path, &removed))
        {
            // The call made this folder, but it now holds other files too.
            continue;
        } else {
            removed.insert(path.as_path());
        }
        if current != want.state {
            steps.push(FileStep {
                path: path.clone(),
                current,
                wanted: want.clone(),
            });
        }
    }
    steps.reverse();
    Ok(steps)
}

fn is_emptied(folder: &Path, removed: &BTreeSet<&Path>) -> bool {
    let Ok(mut entries) = folder.read_dir() else {
        return false;
    };
    entries.all(|entry| entry.is_ok_and(|entry| removed.contains(entry.path().as_path())))
}
