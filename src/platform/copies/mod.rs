//! The copies that are kept for undo: an SQLite database of their own, beside the store and private to the user.
//!
//! A copy is written in one transaction, so a full disk or a kill leaves all of it or none. The database does not rely on
//! the ledger, which may be on another machine.

mod contents;
mod disk;
mod error;
mod keep;
mod prune;
mod read;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use super::project::Home;
use super::system;

pub use disk::{paths_below, ref_target, state_at};
pub use error::CopyError;

type Result<T, E = CopyError> = std::result::Result<T, E>;

const SCHEMA: &str = include_str!("schema.sql");
const SCHEMA_VERSION: i64 = 1;

/// Long enough for another hook to finish the largest copy.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// A handle on the kept copies.
#[derive(Debug)]
pub struct Copies {
    path: PathBuf,
    connection: Connection,
}

impl Copies {
    /// Opens the copies, and creates their database if there is none.
    pub fn open(home: &Home) -> Result<Self> {
        let path = home.copies();
        if !path.exists() {
            // SQLite would make a file that everyone can read. Its journal takes the mode of this one.
            system::create_private_folder(&home.data)
                .and_then(|()| system::open_private_file(&path))
                .map_err(CopyError::from_write)?;
        }
        let copies = Self::connect(&path)?;
        if !copies.has_schema()? {
            copies.create_schema()?;
        }
        Ok(copies)
    }

    /// Opens the copies if any was ever kept. It creates nothing.
    pub fn open_if_present(home: &Home) -> Result<Option<Self>> {
        let path = home.copies();
        if !system::is_present(&path) {
            return Ok(None);
        }
        let copies = Self::connect(&path)?;
        if !copies.has_schema()? {
            return Ok(None);
        }
        Ok(Some(copies))
    }

    /// How much of the disk the copies take.
    pub fn bytes_on_disk(&self) -> u64 {
        match self.path.metadata() {
            Ok(metadata) => metadata.len(),
            Err(_) => 0,
        }
    }

    /// Waits until no other undo is running. The lock lasts until the file is dropped.
    pub fn lock_for_undo(&self) -> Result<File> {
        let path = self.path.with_extension("copies-lock");
        let lock = system::open_private_file(&path).map_err(CopyError::from_write)?;
        lock.lock().map_err(CopyError::from_write)?;
        Ok(lock)
    }

    fn connect(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // The rollback journal is kept, because a write-ahead log would write every copied byte twice.
        connection.execute_batch(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST;",
        )?;
        Ok(Self {
            path: path.into(),
            connection,
        })
    }

    fn has_schema(&self) -> Result<bool> {
        let version: i64 = self
            .connection
            .query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if version > SCHEMA_VERSION {
            return Err(CopyError::Newer);
        }
        Ok(version == SCHEMA_VERSION)
    }

    fn create_schema(&self) -> Result<()> {
        // With this, the file shrinks whenever copies are deleted.
        self.connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
        let transaction = self.begin()?;
        // Another hook may have been first.
        if !self.has_schema()? {
            transaction.execute_batch(SCHEMA)?;
            transaction.execute("INSERT INTO salt (bytes) VALUES (randomblob(32))", [])?;
        }
        Ok(transaction.commit()?)
    }

    /// Starts a write. Unless it is committed, none of it is kept.
    fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(
            &self.connection,
            TransactionBehavior::Immediate,
        )?)
    }
}
