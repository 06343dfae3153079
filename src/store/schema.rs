//! Making the database, and bringing an older one up to date.

use std::path::Path;

use super::{Durability, Result, Store, StoreError};
use crate::system;

/// Only ever added to: a database at version N has had the first N.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// Builds it under another name first, so that a file at `path` without a schema is known to be damaged.
pub(super) fn create(path: &Path) -> Result<()> {
    let failed = |error| StoreError::Open(path.into(), error);
    system::create_private_folder(path.parent().unwrap_or(path)).map_err(failed)?;
    let lock = system::open_private_file(&path.with_extension("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    if path.exists() {
        return Ok(());
    }
    let new = path.with_extension("new");
    for leftover in ["new", "new-journal", "new-wal", "new-shm", "db-wal", "db-shm"] {
        let _ = std::fs::remove_file(path.with_extension(leftover));
    }
    system::open_private_file(&new).map_err(failed)?;
    let mut key = [0; 32];
    getrandom::fill(&mut key).map_err(|error| failed(std::io::Error::other(error.to_string())))?;

    let store = Store::connect(&new)?;
    store.migrate()?;
    store.run("UPDATE meta SET key = ?", [key])?;
    store.batch("PRAGMA journal_mode = WAL")?;
    drop(store);
    std::fs::rename(&new, path).map_err(failed)
}

impl Store {
    pub(super) fn upgrade(&self) -> Result<()> {
        match self.version()? {
            0 => Err(StoreError::Damaged(self.path.clone(), "it holds no tables of ours".into())),
            version if version < MIGRATIONS.len() => self.migrate(),
            version if version > MIGRATIONS.len() => {
                let oldest = self.one("SELECT oldest_schema FROM meta", [], |row| row.get::<_, u16>(0));
                let is_usable = matches!(oldest, Ok(Some(oldest)) if usize::from(oldest) <= MIGRATIONS.len());
                if is_usable { Ok(()) } else { Err(StoreError::Newer(self.path.clone())) }
            }
            _ => Ok(()),
        }
    }

    /// Reads the version inside the transaction, since another process may be doing the same.
    fn migrate(&self) -> Result<()> {
        self.write(Durability::Full, || {
            for (version, sql) in (1..).zip(MIGRATIONS).skip(self.version()?) {
                self.batch(&format!("{sql}; PRAGMA user_version = {version}"))?;
            }
            Ok(())
        })
    }

    fn version(&self) -> Result<usize> {
        Ok(self.one("PRAGMA user_version", [], |row| row.get::<_, u32>(0))?.unwrap_or_default() as usize)
    }

    /// The secret that binds a yes to its action, so that a stored digest gives away no masked secret.
    pub fn key(&self) -> Result<Vec<u8>> {
        self.one("SELECT key FROM meta", [], |row| row.get(0))?
            .ok_or_else(|| StoreError::Damaged(self.path.clone(), "its key is gone".into()))
    }
}
