//! The store: one SQLite database for all projects, made on first use, with a file here for each table.
//!
//! It must never report a write as kept when it is not, and never replace a damaged database. The hook opens it for
//! every tool call, so opening runs no statement that it can do without.

mod ageing;
mod asks;
mod checks;
mod column;
mod connections;
mod decisions;
mod drafts;
mod entries;
mod error;
mod files;
mod grants;
mod history;
mod mark;
mod prompts;
mod query;
mod results;
mod schema;
mod session;
mod snapshots;
mod spends;
mod task_files;
mod task_notes;
mod tasks;
mod tokens;

use std::cell::{Cell, Ref, RefCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::TransactionBehavior;

use error::explain;
use session::Session;

pub use decisions::{DecisionRecord, RecordKind};
pub use entries::Filter;
pub use error::StoreError;
pub use tasks::Task;
pub use tokens::Token;

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// Whether a write must survive a power cut and the loss of the log, and not only a crash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Normal,
    Full,
}

/// A value that changes whenever anyone writes to the store or replaces it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    session: u64,
    by_others: u32,
    by_us: u64,
}

/// A handle on the database at a path. It reconnects when another database takes that path.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    /// None while what is at the path cannot be opened. A transaction keeps it borrowed.
    session: RefCell<Option<Session>>,
    sessions_opened: Cell<u64>,
    /// The durability of the write that is under way.
    durability: Cell<Durability>,
}

impl Store {
    /// Every open reads the whole log, so a process that leaves a longer one empties it.
    const MAX_LOG_BYTES_AT_EXIT: u64 = 256 << 10;
    /// Past 4 MiB SQLite would make a checkpoint of its own, which the mark would know nothing of.
    const MAX_LOG_BYTES: u64 = 3 << 20;

    /// Every hook waits while the file is rewritten.
    const MAX_BYTES_TO_COPY: u32 = 200 << 20;

    /// Opens the store, and creates it if there is nothing at the path.
    pub fn open(path: &Path) -> Result<Self> {
        let session = match Session::open(path) {
            Err(StoreError::Gone(_)) => {
                schema::create(path)?;
                Session::open(path)?
            }
            result => result?,
        };
        Ok(Self {
            path: path.into(),
            session: RefCell::new(Some(session)),
            sessions_opened: Cell::new(1),
            durability: Cell::new(Durability::Normal),
        })
    }

    /// Every use of the database starts here, so none can reach one that was replaced or deleted.
    fn session(&self) -> Result<Ref<'_, Session>> {
        // Inside a transaction the borrow fails, so its statements share one connection and one check of the files.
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
            session.explained(transaction.commit())?;
            session.record_log_in_mark();
        }
        Ok(value)
    }

    /// Makes the current write durable, whatever its caller asked for. It is for changes whose loss would permit
    /// something a second time.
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

    /// Gives the disk back the room of what was removed, if that is most of the file and the rest is quick to copy.
    pub fn shrink(&self) -> Result<()> {
        let sql = "SELECT freelist_count * 2 > page_count AND (page_count - freelist_count) * page_size < ?
            FROM pragma_freelist_count, pragma_page_count, pragma_page_size";
        if self.query_one(sql, [Self::MAX_BYTES_TO_COPY], |row| row.get(0))? != Some(true) {
            return Ok(());
        }
        // The mark must know of every checkpoint, so SQLite may not make one of its own after this long write.
        self.query_one("PRAGMA wal_autocheckpoint = 0", [], |_| Ok(()))?;
        self.execute("VACUUM", [])?;
        self.write(Durability::Full, || Ok(()))
    }

    /// Returns a value to compare with a later one, to learn whether anything has changed.
    pub fn revision(&self) -> Result<Revision> {
        let session = self.session()?;
        let data_version = self.query_one("PRAGMA data_version", [], |row| row.get(0))?;
        Ok(Revision {
            session: self.sessions_opened.get(),
            by_others: data_version.unwrap_or_default(),
            by_us: session.connection.total_changes(),
        })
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
