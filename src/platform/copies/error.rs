//! Why a copy cannot be kept or read. Each message is a clause that can follow "cannot be undone: ".

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::base::short_path;

/// Why a copy cannot be kept or read.
#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("it is more than the {0} MB that a call may keep")]
    TooLarge(u64),
    #[error("the disk is full")]
    DiskFull,
    #[error("{} cannot be read ({})", short_path(.0), .1.kind())]
    Unreadable(PathBuf, io::Error),
    #[error("the copy cannot be written ({0})")]
    Unwritable(io::Error),
    #[error("the copy is no longer kept")]
    Gone,
    #[error("another program has locked the kept copies")]
    Locked,
    #[error("the kept copies are damaged: delete alignment.copies from the data folder")]
    Damaged,
    #[error("a newer alignment wrote the kept copies: upgrade this one")]
    Newer,
    #[error("the kept copies cannot be used ({0})")]
    Failed(rusqlite::Error),
}

impl CopyError {
    pub(super) fn from_read(path: &Path, error: io::Error) -> Self {
        Self::Unreadable(path.into(), error)
    }

    pub(super) fn from_write(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull,
            _ => Self::Unwritable(error),
        }
    }
}

impl From<rusqlite::Error> for CopyError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            _ => Self::Failed(error),
        }
    }
}
