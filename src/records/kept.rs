//! What is kept before a call removes or replaces local work, so that the call can be undone.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{EntryId, Time};

/// Names a kept copy. It is never used for a second one.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct CopyId(pub i64);

impl fmt::Display for CopyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that one call would remove, replace or discard.
#[derive(Debug, Clone, Default)]
pub struct ToKeep {
    pub paths: Vec<PathToKeep>,
    pub refs: Vec<RefToKeep>,
}

impl ToKeep {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.refs.is_empty()
    }
}

/// One file, symbolic link or folder. A folder stands for itself and its mode, and not for what is in it.
///
/// A path that does not exist, such as the destination of a move, is noted as absent, and undo removes it again.
#[derive(Debug, Clone)]
pub struct PathToKeep {
    /// Absolute, with the links among its parents resolved.
    pub path: PathBuf,
    pub after: After,
}

/// What the call is expected to leave at a path, so that undo can tell the call's own result from newer work.
#[derive(Debug, Clone)]
pub enum After {
    Gone,
    Content(Vec<u8>),
    /// Content that git has, as after `git restore`.
    AsInGit,
    Unknown,
}

/// A ref that the call moves or deletes.
#[derive(Debug, Clone)]
pub struct RefToKeep {
    /// The root of the working tree.
    pub tree: PathBuf,
    /// `refs/heads/x`, `refs/tags/v1`, `HEAD` when it is detached, or `refs/stash` for each dropped stash, oldest first.
    pub name: String,
    pub commit: String,
    pub subject: String,
}

/// The call that a copy is kept for.
#[derive(Debug, Clone)]
pub struct KeptCall {
    /// With its secrets masked.
    pub label: String,
    pub project: PathBuf,
    pub agent: String,
    pub task: Option<String>,
    /// What the host's later report of the call is recognised by. Only a salted hash of it is stored.
    pub key: String,
}

/// A copy, as it is listed. It says all that there is to know, because the ledger may be on another machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeptCopy {
    pub id: CopyId,
    /// None for a copy that undo made, and once a newer call has been given the same id.
    pub entry: Option<EntryId>,
    pub time: Time,
    pub label: String,
    pub project: PathBuf,
    pub agent: String,
    pub task: Option<String>,
    pub files: usize,
    pub refs: usize,
    pub bytes: u64,
    /// Whether it holds what an undo replaced, and not what a call did.
    pub is_from_undo: bool,
    pub is_undone: bool,
}

/// The SHA-256 of a file's content, in hex.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ContentHash(pub String);

impl ContentHash {
    pub fn of(content: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(content)))
    }
}

/// What is at a path at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PathState {
    Absent,
    File {
        mode: u32,
        hash: ContentHash,
    },
    Symlink {
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// A named pipe, a socket or a device, which has no content to keep.
    Special,
}

/// A value that is equal for two states of the same kind and content, whatever their modes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateMark(pub String);

impl StateMark {
    pub fn of_file(hash: &ContentHash) -> Self {
        Self(format!("file {}", hash.0))
    }
}

impl PathState {
    pub fn mark(&self) -> StateMark {
        match self {
            Self::Absent => StateMark("absent".into()),
            Self::File { hash, .. } => StateMark::of_file(hash),
            Self::Symlink { target } => {
                let hash = ContentHash::of(target.as_os_str().as_encoded_bytes());
                StateMark(format!("symlink {}", hash.0))
            }
            Self::Folder { .. } => StateMark("folder".into()),
            Self::Special => StateMark("special".into()),
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }
}

/// One path of a copy.
#[derive(Debug, Clone)]
pub struct KeptPath {
    pub path: PathBuf,
    pub before: PathState,
    /// What the call was expected to leave, if that was known exactly.
    pub expected: Option<StateMark>,
    /// Whether the call was expected to leave content that git has.
    pub is_expected_in_git: bool,
    /// What was there when the host reported that the call had run.
    pub seen: Option<StateMark>,
}

/// One ref of a copy.
#[derive(Debug, Clone)]
pub struct KeptRef {
    pub before: RefToKeep,
    /// Where it pointed when the host reported that the call had run. It is empty if the ref was gone.
    pub seen: Option<String>,
}
