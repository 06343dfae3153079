//! All SQL: one database for every project, made on first use, with a file per table.
//!
//! The hook opens it for every tool call, so opening runs no statement that it can do without.

mod ageing;
mod asks;
mod column;
mod connections;
mod decisions;
mod drafts;
mod entries;
mod grants;
mod results;
mod schema;
mod snapshots;
mod spends;
mod tasks;
mod tokens;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, Transaction, TransactionBehavior};

pub use entries::Filter;
pub use tasks::Task;
pub use tokens::Token;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot open the store at {0}: {1}")]
    Open(PathBuf, std::io::Error),
    #[error("the store at {0} is damaged ({1}): restore it from a backup, or move it away to start an empty one")]
    Damaged(PathBuf, String),
    #[error("the store at {0} was written by a newer alignment: upgrade this one")]
    Newer(PathBuf),
    #[error("the store at {0} is locked by another program: close that one and try again")]
    Locked(PathBuf),
    #[error("cannot use the store at {0}: {1}")]
    Failed(PathBuf, rusqlite::Error),
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Whether a write must survive a power cut, and not only a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Normal,
    Full,
}

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    const PATIENCE: Duration = Duration::from_secs(5);
    const MAX_LOG_BYTES: u64 = 256 << 10;

    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            schema::create(path)?;
        }
        let store = Self::connect(path)?;
        // A checkpoint on every close would double the cost of a hook call. `drop` makes one now and then.
        store.checked(store.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))?;
        // Otherwise SQLite plans a statement anew for each value bound to it.
        store.checked(store.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true))?;
        store.upgrade()?;
        store.batch("PRAGMA synchronous = NORMAL")?;
        Ok(store)
    }

    fn connect(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags).map_err(|error| explain(path, error))?;
        connection.set_prepared_statement_cache_capacity(64);
        let store = Self { connection, path: path.into() };
        store.checked(store.connection.busy_timeout(Self::PATIENCE))?;
        Ok(store)
    }

    /// Runs `work` as the only writer. All of it is kept, or none.
    pub fn write<T, E: From<StoreError>>(
        &self,
        durability: Durability,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if durability == Durability::Full {
            self.batch("PRAGMA synchronous = FULL")?;
        }
        let transaction = self.checked(Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate));
        let result = transaction.map_err(E::from).and_then(|transaction| {
            let value = work()?;
            self.checked(transaction.commit())?;
            Ok(value)
        });
        if durability == Durability::Full {
            self.batch("PRAGMA synchronous = NORMAL")?;
        }
        result
    }

    /// Runs `work` on one view of the store, which also spares each of its queries a lock.
    pub fn read<T, E: From<StoreError>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let begin = || Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred);
        let _view = self.checked(self.connection.is_autocommit().then(begin).transpose())?;
        work()
    }

    /// Changes whenever anyone writes.
    pub fn revision(&self) -> Result<u64> {
        let others = self.one("PRAGMA data_version", [], |row| row.get::<_, u32>(0))?.unwrap_or_default();
        Ok(u64::from(others) << 32 ^ self.connection.total_changes())
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.checked(self.connection.execute_batch(sql))
    }

    /// Returns how many rows it changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.checked(self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(params)))
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = self.connection.prepare_cached(sql);
        self.checked(statement.and_then(|mut statement| statement.query_map(params, read)?.collect()))
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| explain(&self.path, error))
    }
}

impl Drop for Store {
    /// Every open reads the whole write-ahead log, so it is kept short. If another process is busy, the next one does
    /// it.
    fn drop(&mut self) {
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        if self.connection.total_changes() > 0
            && std::fs::metadata(log).is_ok_and(|log| log.len() > Self::MAX_LOG_BYTES)
        {
            let _ = self.connection.busy_timeout(Duration::ZERO);
            let _ = self.batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}

fn explain(path: &Path, error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => StoreError::Locked(path.into()),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            StoreError::Damaged(path.into(), error.to_string())
        }
        _ => StoreError::Failed(path.into(), error),
    }
}
