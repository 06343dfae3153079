//! One connection, good for as long as the files that it opened are the ones at the store's path.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use super::files::{Files, LogSalt, Observed};
use super::mark::{Mark, MarkFile, Serial};
use super::{Result, StoreError, explain, schema};
use crate::platform::system;

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Session {
    pub connection: Connection,
    pub files: Files,
    observed: Cell<Observed>,
    marked_log: Cell<Option<LogSalt>>,
}

impl Session {
    pub fn open(path: &Path) -> Result<Self> {
        if system::is_absent(path).map_err(|error| StoreError::Open(path.into(), error))? {
            return Err(StoreError::Gone(path.into()));
        }
        let files = Files::at(path).map_err(|error| StoreError::Open(path.into(), error))?;
        let mark = MarkFile::lock(&files)?.reconcile()?;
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
        session.checked(
            session
                .connection
                .execute_batch("PRAGMA synchronous = NORMAL"),
        )?;
        Ok(session)
    }

    pub fn is_current(&self) -> bool {
        let now = self.files.observe();
        if now == self.observed.get() {
            return true;
        }
        // A checkpoint changes the file just as a restore in place does. Only the mark tells them apart, which spares
        // every waiting agent a new connection at each answer.
        if now.has_same_files(&self.observed.get())
            && let Ok(Some(mark)) = MarkFile::lock(&self.files).and_then(|mut file| file.read())
            && mark.after_checkpoint == now.database
        {
            self.observed.set(now);
            return true;
        }
        false
    }

    pub fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        self.checked(Transaction::new_unchecked(&self.connection, behavior))
    }

    /// Returns once the write is in the database file itself, or else once the mark would show its loss.
    pub fn commit_durably(&self, transaction: Transaction<'_>) -> Result<()> {
        let failed = |error| StoreError::Open(self.files.database.clone(), error);
        let mut mark_file = MarkFile::lock(&self.files)?;
        let mut mark = mark_file.reconcile()?;
        // Otherwise the write would go to files that nobody reads again, and still be reported as kept.
        if !self.files.observe().has_same_files(&self.observed.get()) {
            return Err(StoreError::Replaced(self.files.database.clone()));
        }
        mark.latest = self
            .checked(Serial::read(&self.connection))?
            .next()
            .map_err(failed)?;
        self.checked(mark.latest.write(&self.connection))?;
        self.checked(transaction.commit())?;
        self.files.sync_log().map_err(failed)?;
        // Before the checkpoint, or a crash would leave a database that the mark takes for another one.
        mark.log = self.files.log_salt();
        mark_file.write_durably(&mark)?;

        if self.checkpoint().unwrap_or(false) {
            mark.checkpointed = mark.latest;
        }
        let database = self.files.stamp();
        let mark = Mark {
            database,
            after_checkpoint: database,
            log: self.files.log_salt(),
            ..mark
        };
        // The mark on disk is already safe. This one only spares the next caller a look inside the database.
        let _ = mark_file.write(&mark);
        self.observed.set(Observed {
            database: mark.database,
            ..self.observed.get()
        });
        self.marked_log.set(mark.log);
        Ok(())
    }

    /// Whether all of the log reached the database. It waits for nobody, since a reader may stay for hours.
    fn checkpoint(&self) -> rusqlite::Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let is_complete = self
            .connection
            .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                let logged: i64 = row.get("log")?;
                let copied: i64 = row.get("checkpointed")?;
                Ok(logged >= 0 && logged == copied)
            });
        self.connection.busy_timeout(PATIENCE)?;
        is_complete
    }

    /// Any write may have started a new log, which the mark must know as this database's.
    pub fn mark_log(&self) {
        if self.files.log_salt() != self.marked_log.get()
            && let Ok(mark) = MarkFile::lock(&self.files).and_then(|mut file| file.reconcile())
        {
            self.marked_log.set(mark.log);
        }
    }

    pub fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| explain(&self.files.database, error))
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.busy_timeout(PATIENCE)?;
    // A checkpoint on every close would double the cost of a hook call, and could write an old log into a new database.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Otherwise SQLite plans a statement anew for each value bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}
