//! The files that make up the store, as the file system sees them.
//!
//! Only SQLite may open the database or its index: closing any other handle on them would drop this process's locks.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::platform::system::{self, FileId};

/// The paths of the store's files.
#[derive(Debug)]
pub(super) struct Files {
    pub database: PathBuf,
    /// SQLite's write-ahead log. It holds the latest writes until a checkpoint copies them into the database.
    pub log: PathBuf,
    /// SQLite's index of the log, which all processes share.
    pub index: PathBuf,
    pub mark: PathBuf,
}

/// A value that changes once the file has been written to, or another has taken its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct FileStamp {
    id: FileId,
    changed_at: (i64, i64),
    length: u64,
}

/// What is at the store's paths at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Observed {
    pub database: Option<FileStamp>,
    pub log: Option<FileId>,
    pub index: Option<FileId>,
}

/// The random number in a log's header. SQLite draws a new one each time that it starts the log afresh.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LogSalt(u64);

impl Files {
    pub fn at(path: &Path) -> io::Result<Self> {
        // SQLite keeps its files beside the target of a link.
        let database = if path.is_symlink() {
            path.canonicalize()?
        } else {
            std::path::absolute(path)?
        };
        Ok(Self {
            log: with_suffix(&database, "-wal"),
            index: with_suffix(&database, "-shm"),
            mark: with_suffix(&database, "-mark"),
            database,
        })
    }

    pub fn observe(&self) -> Observed {
        Observed {
            database: self.stamp(),
            log: FileId::at(&self.log),
            index: FileId::at(&self.index),
        }
    }

    pub fn stamp(&self) -> Option<FileStamp> {
        let metadata = self.database.metadata().ok()?;
        Some(FileStamp {
            id: FileId::of(&metadata),
            changed_at: system::changed_at(&metadata),
            length: metadata.len(),
        })
    }

    pub fn has_index_without_log(&self) -> bool {
        !self.log.exists() && self.index.exists()
    }

    pub fn log_length(&self) -> u64 {
        self.log
            .metadata()
            .map(|metadata| metadata.len())
            .unwrap_or_default()
    }

    /// Reads the salt, which is bytes 16 to 23 of the log. An empty or missing log has none.
    pub fn log_salt(&self) -> Option<LogSalt> {
        let mut header = [0; 24];
        File::open(&self.log).ok()?.read_exact(&mut header).ok()?;
        Some(LogSalt(u64::from_be_bytes(*header.last_chunk()?)))
    }

    /// Waits until the log is on the disk.
    pub fn sync_log(&self) -> io::Result<()> {
        match File::options().write(true).open(&self.log) {
            Ok(log) => log.sync_data(),
            // Someone turned the log off, and SQLite then syncs the database itself.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Moves the log to another name, for an owner who wants the earlier database back.
    pub fn set_log_aside(&self) -> io::Result<()> {
        ignore_missing(fs::rename(&self.log, with_suffix(&self.log, ".old")))
    }

    /// Removes the index, which SQLite builds again from the log.
    pub fn remove_index(&self) -> io::Result<()> {
        ignore_missing(fs::remove_file(&self.index))
    }
}

impl Observed {
    /// Whether they are the same files, whatever was written to them.
    pub fn has_same_files(&self, other: &Self) -> bool {
        self.database.map(|stamp| stamp.id) == other.database.map(|stamp| stamp.id)
            && self.log == other.log
            && self.index == other.index
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn ignore_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
