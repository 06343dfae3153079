//! One connection, which is good for as long as the files that it opened are the ones at the store's path.
//!
//! There are two locks, always taken in this order: SQLite's write lock, then the mark's. Whoever holds the mark's
//! lock must never wait for one of SQLite's, or two processes could wait for each other.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use super::files::{Files, LogSalt, Observed};
use super::mark::{Mark, MarkFile, Serial};
use super::{Result, StoreError, explain, schema};
use crate::platform::system;

/// How long a statement waits for another process's write before the store counts as locked.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// An open connection, with what is needed to tell when its files have been replaced.
#[derive(Debug)]
pub(super) struct Session {
    pub connection: Connection,
    pub files: Files,
    /// The files as they were when they were last known to be ours.
    observed: Cell<Observed>,
    /// The log that the mark is known to name.
    marked_log: Cell<Option<LogSalt>>,
}

impl Session {
    /// Connects to an existing database, checks that it has lost no durable write, and upgrades its schema.
    pub fn open(path: &Path) -> Result<Self> {
        if system::is_absent(path).map_err(|error| StoreError::Open(path.into(), error))? {
            return Err(StoreError::Gone(path.into()));
        }
        let files = Files::at(path).map_err(|error| StoreError::Open(path.into(), error))?;
        let mark = Mark::current(&files)?;
        let connection = connect(&files.database).map_err(|error| explain(path, error))?;
        let serial = Serial::read(&connection).map_err(|error| explain(path, error))?;
        // Going on would start a limit again, or revive a used yes or a revoked token.
        if serial.is_before(mark.latest) {
            return Err(StoreError::LostWrites {
                log: files.log,
                mark: files.mark,
            });
        }
        // The stamp is the one that was checked, so that a database replaced since then is noticed.
        let observed = Observed {
            database: mark.database,
            ..files.observe()
        };
        let session = Self {
            connection,
            files,
            observed: observed.into(),
            marked_log: mark.log.into(),
        };
        schema::upgrade(&session)?;
        // Only durable writes wait for the disk, and `commit_durably` sees to those.
        session.explained(
            session
                .connection
                .execute_batch("PRAGMA synchronous = NORMAL"),
        )?;
        Ok(session)
    }

    /// Whether the files at the store's path are still the ones that this connection opened.
    pub fn is_current(&self) -> bool {
        let now = self.files.observe();
        if now == self.observed.get() {
            return true;
        }
        now.has_same_files(&self.observed.get()) && self.follow_checkpoint()
    }

    /// Accepts a change to the database file if one of our checkpoints made it, and returns whether one did.
    ///
    /// A checkpoint changes the file just as a restore in place does. Only the mark tells them apart, which spares
    /// every waiting agent a new connection at each answer.
    fn follow_checkpoint(&self) -> bool {
        let Ok(mut mark_file) = MarkFile::lock_shared(&self.files) else {
            return false;
        };
        let Ok(Some(mark)) = mark_file.read() else {
            return false;
        };
        // Look again under the lock, or a checkpoint that ended while we waited for it would pass for a restore.
        let now = self.files.observe();
        if !now.has_same_files(&self.observed.get()) || mark.after_checkpoint != now.database {
            return false;
        }
        self.observed.set(now);
        true
    }

    pub fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        self.explained(Transaction::new_unchecked(&self.connection, behavior))
    }

    /// Commits, and returns once the write is in the database file itself or the mark would show its loss.
    pub fn commit_durably(&self, transaction: Transaction<'_>) -> Result<()> {
        let mut mark_file = MarkFile::lock(&self.files)?;
        let mut mark = mark_file.reconcile()?;
        // Otherwise the write would go to files that nobody reads again, and still be reported as kept.
        if !self.files.observe().has_same_files(&self.observed.get()) {
            return Err(StoreError::Replaced(self.files.database.clone()));
        }
        mark.latest = self.advance_serial()?;
        self.explained(transaction.commit())?;
        self.files
            .sync_log()
            .map_err(|error| self.io_error(error))?;

        // The mark goes to disk before the checkpoint, or a crash would leave a database that it takes for another one.
        mark.log = self.files.log_salt();
        mark_file.write_durably(&mark)?;
        self.checkpoint_and_record(&mut mark_file, mark);
        Ok(())
    }

    /// Gives the database its next serial, as part of the open transaction.
    fn advance_serial(&self) -> Result<Serial> {
        let current = self.explained(Serial::read(&self.connection))?;
        let next = current.next().map_err(|error| self.io_error(error))?;
        self.explained(next.write(&self.connection))?;
        Ok(next)
    }

    /// Makes a checkpoint, and notes in the mark how it left the files. The write is safe even if both fail.
    fn checkpoint_and_record(&self, mark_file: &mut MarkFile<'_>, mut mark: Mark) {
        if self.checkpoint().unwrap_or(false) {
            mark.checkpointed = mark.latest;
        }
        mark.database = self.files.stamp();
        mark.after_checkpoint = mark.database;
        mark.log = self.files.log_salt();
        // This only spares the next caller a look inside the database.
        let _ = mark_file.write(&mark);
        self.observed.set(Observed {
            database: mark.database,
            ..self.observed.get()
        });
        self.marked_log.set(mark.log);
    }

    /// Copies the log into the database, and returns whether all of it got there. It waits for nobody, since a reader
    /// may stay for hours.
    fn checkpoint(&self) -> rusqlite::Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let is_complete = self
            .connection
            .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                let logged: i64 = row.get("log")?;
                let copied: i64 = row.get("checkpointed")?;
                Ok(logged >= 0 && logged == copied)
            });
        self.connection.busy_timeout(BUSY_TIMEOUT)?;
        is_complete
    }

    /// Tells the mark if the last write started a new log, so that the log is known to be this database's.
    pub fn record_log_in_mark(&self) {
        if self.files.log_salt() != self.marked_log.get()
            && let Ok(mark) = Mark::current(&self.files)
        {
            self.marked_log.set(mark.log);
        }
    }

    fn io_error(&self, error: std::io::Error) -> StoreError {
        StoreError::Open(self.files.database.clone(), error)
    }

    /// Turns an error of SQLite's into one that names this store.
    pub fn explained<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| explain(&self.files.database, error))
    }
}

/// Opens a connection that never creates the file and never makes a checkpoint when it closes.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // A checkpoint on every close would double the cost of a hook call, and could write an old log into a new database.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Otherwise SQLite plans a statement anew for each value bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}
