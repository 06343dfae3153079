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

/// Goes up with each durable write, and wraps around. It is kept in the header's `application_id`, which can be read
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
    pub log: Option<LogSalt>,
}

/// The mark's file, locked for as long as this lives. Its holder must never wait for a lock of SQLite's.
pub(super) struct MarkFile<'a> {
    file: File,
    files: &'a Files,
}

impl<'a> MarkFile<'a> {
    pub fn lock(files: &'a Files) -> Result<Self> {
        let failed = |error| StoreError::Open(files.mark.clone(), error);
        let file = system::open_private_record(&files.mark).map_err(failed)?;
        file.lock().map_err(failed)?;
        Ok(Self { file, files })
    }

    /// The mark of the database that is there now. What an earlier database left beside it is cleared away.
    pub fn reconcile(&mut self) -> Result<Mark> {
        let files = self.files;
        // A process that is still running keeps the index alive, and it would point into a log that is gone.
        if files.index.exists() && !files.log.exists() {
            files.remove_index().map_err(|error| self.failed(error))?;
        }
        let recorded = self.read()?;
        let database = files.stamp();
        let log = files.log_salt();
        let mark = match recorded {
            Some(mark) if mark.database == database => Mark { log, ..mark },
            _ => {
                let serial = serial_without_log(files)?;
                let fresh = Mark {
                    checkpointed: serial,
                    latest: serial,
                    database,
                    after_checkpoint: None,
                    log,
                };
                match recorded {
                    Some(mark)
                        if serial.is_before(mark.checkpointed) || mark.latest.is_before(serial) =>
                    {
                        return self.adopt(fresh, mark);
                    }
                    Some(mark) => Mark {
                        latest: mark.latest,
                        ..fresh
                    },
                    None => fresh,
                }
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
        if mark.log.is_some() && mark.log == earlier.log {
            self.files
                .set_log_aside()
                .map_err(|error| self.failed(error))?;
            mark.log = None;
        }
        self.files
            .remove_index()
            .map_err(|error| self.failed(error))?;
        self.write_durably(&mark)?;
        Ok(mark)
    }

    /// None if there is none yet.
    pub fn read(&mut self) -> Result<Option<Mark>> {
        let mut bytes = Vec::with_capacity(MARK_BYTES);
        (&self.file)
            .take(MARK_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(|error| self.failed(error))?;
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
            .map_err(|error| self.failed(error))
    }

    fn failed(&self, error: io::Error) -> StoreError {
        StoreError::Open(self.files.mark.clone(), error)
    }
}

/// What the database file says by itself. An `immutable` connection reads no log and takes no lock.
fn serial_without_log(files: &Files) -> Result<Serial> {
    let path = &files.database;
    let Ok(url) = url::Url::from_file_path(path) else {
        return Err(StoreError::Open(
            path.clone(),
            io::ErrorKind::InvalidFilename.into(),
        ));
    };
    let failed = |error| explain(path, error);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection =
        Connection::open_with_flags(format!("{url}?immutable=1"), flags).map_err(failed)?;
    // Midway through a checkpoint the header counts more pages than the file has. This lets it be read all the same.
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)
        .map_err(failed)?;
    let version: u32 = connection
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .map_err(failed)?;
    // An emptied file is no new store, and SQLite would delete the log beside it.
    if version == 0 {
        return Err(StoreError::Damaged(
            path.clone(),
            "it holds no tables of ours".into(),
        ));
    }
    Serial::read(&connection).map_err(failed)
}
