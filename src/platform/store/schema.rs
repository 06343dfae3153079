//! Making the database, and bringing an older one up to date.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::session::Session;
use super::{Result, Store, StoreError, explain};
use crate::platform::system;

/// Only ever added to: a database at version N has had the first N.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// Builds it under another name first, so that a file at `path` without a schema is known to be damaged.
pub(super) fn create(path: &Path) -> Result<()> {
    let failed = |error| StoreError::Open(path.into(), error);
    system::create_private_folder(path.parent().unwrap_or(path)).map_err(failed)?;
    let lock = system::open_private_file(&path.with_extension("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    if !system::is_absent(path).map_err(failed)? {
        return Ok(());
    }
    let new = path.with_extension("new");
    for leftover in [
        "new",
        "new-journal",
        "new-wal",
        "new-shm",
        "db-wal",
        "db-shm",
        "db-mark",
    ] {
        let _ = std::fs::remove_file(path.with_extension(leftover));
    }
    system::open_private_file(&new).map_err(failed)?;
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| failed(std::io::Error::other(error.to_string())))?;

    build(&new, key).map_err(|error| explain(path, error))?;
    std::fs::rename(&new, path).map_err(failed)
}

fn build(path: &Path, key: [u8; 32]) -> rusqlite::Result<()> {
    let mut connection = Connection::open(path)?;
    let transaction = connection.transaction()?;
    migrate(&transaction)?;
    transaction.execute("UPDATE meta SET key = ?", [key])?;
    transaction.commit()?;
    connection.execute_batch("PRAGMA journal_mode = WAL")
}

pub(super) fn upgrade(session: &Session) -> Result<()> {
    let connection = &session.connection;
    let path = &session.files.database;
    match session.checked(version(connection))? {
        0 => Err(StoreError::Damaged(
            path.clone(),
            "it holds no tables of ours".into(),
        )),
        version if version < MIGRATIONS.len() => {
            let transaction = session.begin(TransactionBehavior::Immediate)?;
            session.checked(migrate(connection))?;
            session.commit_durably(transaction)
        }
        version if version > MIGRATIONS.len() => {
            match connection.query_row("SELECT oldest_schema FROM meta", [], |row| {
                row.get::<_, u16>(0)
            }) {
                Ok(oldest) if usize::from(oldest) <= MIGRATIONS.len() => Ok(()),
                _ => Err(StoreError::Newer(path.clone())),
            }
        }
        _ => Ok(()),
    }
}

/// Reads the version inside the caller's transaction, since another process may be doing the same.
fn migrate(connection: &Connection) -> rusqlite::Result<()> {
    for (version, sql) in (1..).zip(MIGRATIONS).skip(version(connection)?) {
        connection.execute_batch(&format!("{sql}; PRAGMA user_version = {version}"))?;
    }
    Ok(())
}

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    Ok(connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize)
}

impl Store {
    /// The secret that binds a yes to its action, so that a stored digest gives away no masked secret.
    pub fn key(&self) -> Result<Vec<u8>> {
        self.one("SELECT key FROM meta", [], |row| row.get(0))?
            .ok_or_else(|| StoreError::Damaged(self.path.clone(), "its key is gone".into()))
    }
}
