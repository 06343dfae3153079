//! What a call leaves on the disk, so that a later removal can tell the task's own files from the owner's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::location::{MAX_LEVELS, WILDCARDS, is_known};
use crate::tagger::effect::{Effect, EffectKind, FileEffect};
use crate::tagger::{Disk, Surroundings};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileNote {
    /// The call writes this file or folder, and nothing was there.
    Made(PathBuf),
    /// The call moves or links something to `to`, so what is there is not new, whatever its name.
    Moved { from: PathBuf, to: PathBuf },
}

/// A note of an earlier call of the same task.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskFile {
    pub note: FileNote,
    /// When the call was permitted.
    pub at: DateTime<Utc>,
}

pub fn notes_of(effects: &[Effect], surroundings: &Surroundings<'_>) -> Vec<FileNote> {
    let mut notes = BTreeSet::new();
    for effect in effects {
        match &effect.kind {
            EffectKind::File(file) if may_create(file) => {
                notes.extend(first_missing(&file.path, surroundings.disk).map(FileNote::Made));
            }
            EffectKind::Moves { from, to } => {
                notes.insert(FileNote::Moved {
                    from: from.clone(),
                    to: to.clone(),
                });
            }
            _ => {}
        }
    }
    notes.into_iter().collect()
}

pub fn may_create(file: &FileEffect) -> bool {
    file.access.creates() && !file.is_elsewhere && is_known(&file.path)
}

/// The topmost part of the path that is not there: writing `a/b/c` may make `a`.
pub fn first_missing(path: &Path, disk: &dyn Disk) -> Option<PathBuf> {
    if path.components().nth(MAX_LEVELS).is_some() {
        return None;
    }
    let missing = path
        .ancestors()
        .take_while(|part| disk.kind(part).is_none())
        .last()?;
    // A pattern is not there by its own spelling, and yet may stand for files that are.
    let text = missing.to_string_lossy();
    if text.contains(WILDCARDS) || text.contains(['{', '(']) {
        return None;
    }
    Some(missing.into())
}
