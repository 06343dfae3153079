//! Which hosts the owner connected, so that a hook that vanishes from a host's config is missed.

use std::path::Path;

use super::column::path;
use super::{Result, Store};

impl Store {
    pub fn set_connected(&self, host: &str, config: &Path, is_connected: bool) -> Result<()> {
        let sql = match is_connected {
            true => "INSERT OR IGNORE INTO connections VALUES (?, ?)",
            false => "DELETE FROM connections WHERE config = ? AND host = ?",
        };
        self.run(sql, (path(config), host)).map(drop)
    }

    pub fn was_connected(&self, host: &str, config: &Path) -> Result<bool> {
        Ok(self
            .one("SELECT 1 FROM connections WHERE config = ? AND host = ?", (path(config), host), |_| Ok(()))?
            .is_some())
    }
}
