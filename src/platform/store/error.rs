//! What can go wrong with the store. Each message names the file and, where there is one, the next step.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// Why the store could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the store at {0}: {1}")]
    Open(PathBuf, std::io::Error),
    #[error(
        "the store at {0} is damaged ({1}): restore it from a backup, or move it away to start an empty one"
    )]
    Damaged(PathBuf, String),
    #[error("the store at {0} was written by a newer alignment: upgrade this one")]
    Newer(PathBuf),
    #[error("the store at {0} is locked by another program: close that one and try again")]
    Locked(PathBuf),
    #[error(
        "the store at {0} was deleted or moved: put it back, or run `alignment accept` to start an empty one"
    )]
    Gone(PathBuf),
    #[error("the store at {0} was replaced during this write, so nothing was kept: try again")]
    Replaced(PathBuf),
    #[error(
        "the store has lost recent spends, answers or revocations, because {log} is missing or damaged: put that file \
         back, or delete {mark} to go on without them, and then check your tokens, grants and spending"
    )]
    LostWrites { log: PathBuf, mark: PathBuf },
    #[error(
        "{0} is damaged, so the store cannot be checked for lost writes: delete that file to go on"
    )]
    DamagedMark(PathBuf),
    #[error("cannot use the store at {0}: {1}")]
    Failed(PathBuf, rusqlite::Error),
}

/// Turns an error of SQLite's into one that the owner can act on.
pub(super) fn explain(path: &Path, error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            StoreError::Locked(path.into())
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            StoreError::Damaged(path.into(), error.to_string())
        }
        _ => StoreError::Failed(path.into(), error),
    }
}
