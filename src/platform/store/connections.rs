//! Which hosts the owner connected, so that a hook that vanishes from a host's settings is missed.
//!
//! A row names a file that holds our hook, or the folder of a project that relies on the hook in the user's file.

use std::path::{Path, PathBuf};

use super::column::{Columns, path_text};
use super::{Result, Store};

impl Store {
    pub fn set_connected(&self, host: &str, place: &Path, is_connected: bool) -> Result<()> {
        let sql = if is_connected {
            "INSERT OR IGNORE INTO connections (config, host) VALUES (?, ?)"
        } else {
            "DELETE FROM connections WHERE config = ? AND host = ?"
        };
        self.execute(sql, (path_text(place), host))
    }

    pub fn connections(&self, host: &str) -> Result<Vec<PathBuf>> {
        self.query_all(
            "SELECT config FROM connections WHERE host = ? ORDER BY config",
            [host],
            |row| row.path("config"),
        )
    }
}
