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
mod files;
mod grants;
mod mark;
mod results;
mod schema;
mod session;
mod snapshots;
mod spends;
mod tasks;
mod tokens;

use std::cell::{Cell, Ref, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{ErrorCode, Params, Row, TransactionBehavior};

use session::Session;

use crate::platform::system;

pub use entries::Filter;
pub use tasks::Task;
pub use tokens::Token;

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

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Whether a write must survive a power cut and the loss of the log, and not only a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Normal,
    Full,
}

/// Changes whenever anyone writes, or the store is replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    session: u64,
    by_others: u32,
    by_us: u64,
}

/// Always the database that is at the path now, however long ago it was opened.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    /// None while what is at the path cannot be opened. A transaction keeps it borrowed.
    session: RefCell<Option<Session>>,
    sessions_opened: Cell<u64>,
    /// Of the write that is under way.
    durability: Cell<Durability>,
}

impl Store {
    /// Every open reads the whole log, so a process that leaves a longer one empties it.
    const MAX_LOG_BYTES_AT_EXIT: u64 = 256 << 10;
    /// Under the size at which SQLite would make a checkpoint of its own, which the mark would know nothing of.
    const MAX_LOG_BYTES: u64 = 3 << 20;

    pub fn open(path: &Path) -> Result<Self> {
        if system::is_absent(path).map_err(|error| StoreError::Open(path.into(), error))? {
            schema::create(path)?;
        }
        Ok(Self {
            path: path.into(),
            session: Some(Session::open(path)?).into(),
            sessions_opened: 1.into(),
            durability: Durability::Normal.into(),
        })
    }

    /// Every use of the database starts here, so none can reach one that was replaced or deleted.
    fn session(&self) -> Result<Ref<'_, Session>> {
        if let Ok(mut session) = self.session.try_borrow_mut()
            && !session.as_ref().is_some_and(Session::is_current)
        {
            // Closed first, or SQLite would hand the old index to the new connection.
            *session = None;
            *session = Some(Session::open(&self.path)?);
            self.sessions_opened.set(self.sessions_opened.get() + 1);
        }
        Ref::filter_map(self.session.borrow(), Option::as_ref)
            .map_err(|_| StoreError::Gone(self.path.clone()))
    }

    /// Runs `work` as the only writer. All of it is kept, or none.
    pub fn write<T, E: From<StoreError>>(
        &self,
        durability: Durability,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let session = self.session()?;
        let transaction = session.begin(TransactionBehavior::Immediate)?;
        self.durability.set(durability);
        let value = work()?;
        if self.durability.get() == Durability::Full
            || session.files.log_length() > Self::MAX_LOG_BYTES
        {
            session.commit_durably(transaction)?;
        } else {
            session.checked(transaction.commit())?;
            session.mark_log();
        }
        Ok(value)
    }

    /// For a change whose loss would permit something again, whatever the caller of [`Self::write`] expected.
    fn make_durable(&self) {
        self.durability.set(Durability::Full);
    }

    /// Runs `work` on one view of the store, which also spares each of its queries a lock.
    pub fn read<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let session = self.session()?;
        if !session.connection.is_autocommit() {
            return work();
        }
        let _view = session.begin(TransactionBehavior::Deferred)?;
        work()
    }

    pub fn revision(&self) -> Result<Revision> {
        let session = self.session()?;
        Ok(Revision {
            session: self.sessions_opened.get(),
            by_others: self
                .one("PRAGMA data_version", [], |row| row.get(0))?
                .unwrap_or_default(),
            by_us: session.connection.total_changes(),
        })
    }

    /// Returns how many rows it changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        let session = self.session()?;
        let mut statement = session.checked(session.connection.prepare_cached(sql))?;
        let changed = session.checked(statement.execute(params))?;
        if session.connection.is_autocommit() {
            session.mark_log();
        }
        Ok(changed)
    }

    /// Returns the id of the new row.
    fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        let session = self.session()?;
        self.run(sql, params)?;
        Ok(session.connection.last_insert_rowid())
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let session = self.session()?;
        let mut statement = session.checked(session.connection.prepare_cached(sql))?;
        session.checked(
            statement
                .query_map(params, read)
                .and_then(Iterator::collect),
        )
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }
}

impl Drop for Store {
    /// Keeps the log short. If another process is busy, the next one does it.
    fn drop(&mut self) {
        if let Some(session) = self.session.get_mut()
            && session.connection.total_changes() > 0
            && session.files.log_length() > Self::MAX_LOG_BYTES_AT_EXIT
            && session.is_current()
            && session.connection.busy_timeout(Duration::ZERO).is_ok()
            && let Ok(transaction) = session.begin(TransactionBehavior::Immediate)
        {
            let _ = session.commit_durably(transaction);
        }
    }
}

fn explain(path: &Path, error: rusqlite::Error) -> StoreError {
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
