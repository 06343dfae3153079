//! A small file beside the database that says which writes the store must hold, and which log belongs to it.
//!
//! SQLite notices neither a lost log nor a log that is left from another database: it reads on, as if the writes had
//! never happened, or lays the old pages over the new ones. The mark tells both cases from a sound store.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};

use super::files::{FileStamp, Files, LogSalt};
use super::{Result, StoreError, explain};
use crate::platform::system;

/// One disk sector, so that a power cut leaves the old mark or the new one.
const MARK_BYTES: usize = 512;

/// A number that goes up with each durable write, and wraps around.
///
/// It is kept in the header's `application_id`, which can be read
/// without the schema, and which every kind of backup carries along.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Serial(i32);

impl Serial {
    pub fn read(connection: &Connection) -> rusqlite::Result<Self> {
        connection
            .query_row("PRAGMA application_id", [], |row| row.get(0))
            .map(Self)
    }

    pub fn write(self, connection: &Connection) -> rusqlite::Result<()> {
        connection.pragma_update(None, "application_id", self.0)
    }

    /// The start and each step are random, so that two stores, or two copies of one, do not count alike.
    pub fn next(self) -> io::Result<Self> {
        let random = getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?;
        let step = if self.0 == 0 {
            random >> 2
        } else {
            random % 1024
        };
        Ok(Self(self.0.wrapping_add_unsigned(step + 1)))
    }

    pub fn is_before(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) < 0
    }
}

/// What the store must hold, and how its files looked when that was last checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mark {
    /// The last durable write that is known to be in the database file itself.
    pub checkpointed: Serial,
    /// The last durable write.
    pub latest: Serial,
    /// While the database file still has this stamp, nobody needs to look inside it.
    pub database: Option<FileStamp>,
    /// The stamp that our own last checkpoint left.
    pub after_checkpoint: Option<FileStamp>,
    /// The log that belongs to this database.
    pub log: Option<LogSalt>,
}

impl Mark {
    /// Returns the mark of the database that is there now.
    ///
    /// It nearly always needs no change, so this first reads it under a shared lock. If every new process queued
    /// for the exclusive one, a writer would wait behind them all while it held SQLite's write lock.
    pub fn current(files: &Files) -> Result<Self> {
        let recorded = MarkFile::lock_shared(files)?.read_if_current()?;
        match recorded {
            Some(mark) => Ok(mark),
            None => MarkFile::lock(files)?.reconcile(),
        }
    }

    /// Whether a database file with this serial can be the one that the mark is about.
    fn covers(&self, serial: Serial) -> bool {
        !serial.is_before(self.checkpointed) && !self.latest.is_before(serial)
    }
}

/// The mark's file, locked for as long as this lives. Its holder must never wait for a lock of SQLite's.
pub(super) struct MarkFile<'a> {
    file: File,
    files: &'a Files,
}

impl<'a> MarkFile<'a> {
    /// Locks the file for writing.
    pub fn lock(files: &'a Files) -> Result<Self> {
        Self::open(files, File::lock)
    }

    /// Locks the file for reading, which many processes can do at once.
    pub fn lock_shared(files: &'a Files) -> Result<Self> {
        Self::open(files, File::lock_shared)
    }

    fn open(files: &'a Files, lock: fn(&File) -> io::Result<()>) -> Result<Self> {
        let file = system::open_private_record(&files.mark)
            .map_err(|error| StoreError::Open(files.mark.clone(), error))?;
        let mark_file = Self { file, files };
        lock(&mark_file.file).map_err(|error| mark_file.io_error(error))?;
        Ok(mark_file)
    }

    /// Returns the recorded mark, unless [`Self::reconcile`] has something to do.
    fn read_if_current(&mut self) -> Result<Option<Mark>> {
        let Some(mark) = self.read()? else {
            return Ok(None);
        };
        let log = self.files.log_salt();
        if mark.database != self.files.stamp() || mark.log != log {
            return Ok(None);
        }
        if log.is_none() && self.files.has_index_without_log() {
            return Ok(None);
        }
        Ok(Some(mark))
    }

    /// Brings the mark up to date with the files, and clears away what an earlier database left beside them.
    pub fn reconcile(&mut self) -> Result<Mark> {
        let log = self.files.log_salt();
        // A process that is still running keeps the index alive, and it would point into a log that is gone.
        if log.is_none() && self.files.has_index_without_log() {
            self.files
                .remove_index()
                .map_err(|error| self.io_error(error))?;
        }
        let recorded = self.read()?;
        let database = self.files.stamp();
        let mark = match recorded {
            Some(recorded) if recorded.database == database => Mark { log, ..recorded },
            _ => {
                let serial = serial_without_log(self.files)?;
                let mut mark = Mark {
                    checkpointed: serial,
                    latest: serial,
                    database,
                    after_checkpoint: None,
                    log,
                };
                if let Some(recorded) = recorded {
                    if !recorded.covers(serial) {
                        return self.adopt(mark, recorded);
                    }
                    // It is the same database, so it must still hold every durable write.
                    mark.latest = recorded.latest;
                }
                mark
            }
        };
        if recorded != Some(mark) {
            // The next caller can work this out again, so a full disk need not stop a reader.
            let _ = self.write(&mark);
        }
        Ok(mark)
    }

    /// Takes on a database that has replaced the `earlier` one. A log that was restored with it stays.
    fn adopt(&mut self, mut mark: Mark, earlier: Mark) -> Result<Mark> {
        // SQLite would lay the earlier database's log over the pages of this one.
        if mark.log.is_some() && mark.log == earlier.log {
            self.files
                .set_log_aside()
                .map_err(|error| self.io_error(error))?;
            mark.log = None;
        }
        self.files
            .remove_index()
            .map_err(|error| self.io_error(error))?;
        self.write_durably(&mark)?;
        Ok(mark)
    }

    /// Reads the recorded mark. A new store has none.
    pub fn read(&mut self) -> Result<Option<Mark>> {
        let mut bytes = Vec::with_capacity(MARK_BYTES);
        (&self.file)
            .take(MARK_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|error| self.io_error(error))?;
        if bytes.is_empty() {
            return Ok(None);
        }
        serde_json::from_slice(&bytes)
            .map(Some)
            .map_err(|_| StoreError::DamagedMark(self.files.mark.clone()))
    }

    pub fn write(&mut self, mark: &Mark) -> io::Result<()> {
        let json = serde_json::to_string(mark)?;
        self.file.rewind()?;
        self.file
            .write_all(format!("{json:MARK_BYTES$}").as_bytes())
    }

    pub fn write_durably(&mut self, mark: &Mark) -> Result<()> {
        self.write(mark)
            .and_then(|()| self.file.sync_data())
            .map_err(|error| self.io_error(error))
    }

    fn io_error(&self, error: io::Error) -> StoreError {
        StoreError::Open(self.files.mark.clone(), error)
    }
}

/// Reads the serial of the database file alone. An `immutable` connection reads no log and takes no lock.
fn serial_without_log(files: &Files) -> Result<Serial> {
    let path = &files.database;
    let Ok(url) = url::Url::from_file_path(path) else {
        return Err(StoreError::Open(
            path.clone(),
            io::ErrorKind::InvalidFilename.into(),
        ));
    };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("{url}?immutable=1"), flags)
        .map_err(|error| explain(path, error))?;
    // Midway through a checkpoint the header counts more pages than the file has. This lets it be read all the same.
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)
        .map_err(|error| explain(path, error))?;
    let version: u32 = connection
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .map_err(|error| explain(path, error))?;
    // An emptied file is no new store, and SQLite would delete the log beside it.
    if version == 0 {
        return Err(StoreError::Damaged(
            path.clone(),
            "it holds no tables of ours".into(),
        ));
    }
    Serial::read(&connection).map_err(|error| explain(path, error))
}
