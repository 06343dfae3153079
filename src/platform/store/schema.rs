//! Making the database, and bringing an older one up to date. A migration must never lose a row.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::session::Session;
use super::{Result, Store, StoreError, explain};
use crate::platform::system;

/// A database at version N has had the first N of these, so the list is only ever added to.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
];

/// The extensions of the files that a deleted database, or an interrupted attempt to make one, can leave behind.
const LEFTOVERS: &[&str] = &[
    "new",
    "new-journal",
    "new-wal",
    "new-shm",
    "db-wal",
    "db-shm",
    "db-mark",
];

/// Creates the database under another name first, so that a file at `path` without a schema is known to be damaged.
pub(super) fn create(path: &Path) -> Result<()> {
    let _lock = lock_creation(path).map_err(|error| StoreError::Open(path.into(), error))?;
    // Another process may have created it while we waited for the lock.
    if !system::is_absent(path).map_err(|error| StoreError::Open(path.into(), error))? {
        return Ok(());
    }
    for extension in LEFTOVERS {
        let _ = fs::remove_file(path.with_extension(extension));
    }
    let new = path.with_extension("new");
    system::open_private_file(&new).map_err(|error| StoreError::Open(path.into(), error))?;
    let key = random_key().map_err(|error| StoreError::Open(path.into(), error))?;
    build(&new, key).map_err(|error| explain(path, error))?;
    fs::rename(&new, path).map_err(|error| StoreError::Open(path.into(), error))
}

fn lock_creation(path: &Path) -> io::Result<File> {
    system::create_private_folder(path.parent().unwrap_or(path))?;
    let lock = system::open_private_file(&path.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

fn random_key() -> io::Result<[u8; 32]> {
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(key)
}

fn build(path: &Path, key: [u8; 32]) -> rusqlite::Result<()> {
    let mut connection = Connection::open(path)?;
    let transaction = connection.transaction()?;
    migrate(&transaction)?;
    transaction.execute("UPDATE meta SET key = ?", [key])?;
    transaction.commit()?;
    connection.execute_batch("PRAGMA journal_mode = WAL")
}

/// Migrates an older database. A newer one is left untouched, and refused unless it says that we can use it.
pub(super) fn upgrade(session: &Session) -> Result<()> {
    let connection = &session.connection;
    let path = &session.files.database;
    let version = session.explained(version(connection))?;
    if version == 0 {
        return Err(StoreError::Damaged(
            path.clone(),
            "it holds no tables of ours".into(),
        ));
    }
    if version < MIGRATIONS.len() {
        let transaction = session.begin(TransactionBehavior::Immediate)?;
        session.explained(migrate(connection))?;
        return session.commit_durably(transaction);
    }
    if version > MIGRATIONS.len() && !allows_our_schema(connection) {
        return Err(StoreError::Newer(path.clone()));
    }
    Ok(())
}

fn allows_our_schema(connection: &Connection) -> bool {
    let oldest: rusqlite::Result<u16> =
        connection.query_row("SELECT oldest_schema FROM meta", [], |row| row.get(0));
    oldest.is_ok_and(|oldest| usize::from(oldest) <= MIGRATIONS.len())
}

/// Runs the migrations that are due. It reads the version inside the caller's transaction, since another process
/// may just have run them.
fn migrate(connection: &Connection) -> rusqlite::Result<()> {
    for (index, sql) in MIGRATIONS.iter().enumerate().skip(version(connection)?) {
        connection.execute_batch(sql)?;
        connection.execute_batch(&format!("PRAGMA user_version = {}", index + 1))?;
    }
    Ok(())
}

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    Ok(connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize)
}

impl Store {
    /// The secret that binds a yes to its action, so that a stored digest gives away no masked secret.
    pub fn key(&self) -> Result<Vec<u8>> {
        self.query_one("SELECT key FROM meta", [], |row| row.get(0))?
            .ok_or_else(|| StoreError::Damaged(self.path.clone(), "its key is gone".into()))
    }
}
