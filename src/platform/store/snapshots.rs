//! The accepted versions of each file, and the files that the gate met unaccepted.

use std::path::{Path, PathBuf};

use rusqlite::Row;

use super::column::{Columns, Millis, path};
use super::{Result, Store};
use crate::records::{Snapshot, Time};
use crate::rules::Sources;

fn read(row: &Row<'_>) -> rusqlite::Result<Snapshot> {
    Ok(Snapshot {
        file: row.path("file")?,
        number: row.get("number")?,
        accepted_at: row.time("accepted_at")?,
        sources: row.sources()?,
    })
}

impl Store {
    pub fn latest_snapshot(&self, file: &Path) -> Result<Option<Snapshot>> {
        self.one(
            "SELECT * FROM snapshots WHERE file = ? ORDER BY number DESC LIMIT 1",
            [path(file)],
            read,
        )
    }

    /// Newest first.
    pub fn snapshots(&self, file: &Path) -> Result<Vec<Snapshot>> {
        self.all(
            "SELECT * FROM snapshots WHERE file = ? ORDER BY number DESC",
            [path(file)],
            read,
        )
    }

    pub fn was_ever_accepted(&self, file: &Path, sources: &Sources) -> Result<bool> {
        let sql = "SELECT 1 FROM snapshots WHERE file = ? AND rules = ? AND settings = ? AND tags = ? LIMIT 1";
        Ok(self
            .one(
                sql,
                (path(file), &sources.rules, &sources.settings, &sources.tags),
                |_| Ok(()),
            )?
            .is_some())
    }

    /// Accepting the latest version again adds nothing.
    pub fn add_snapshot(&self, file: &Path, sources: &Sources, now: Time) -> Result<Snapshot> {
        let latest = self.latest_snapshot(file)?;
        let number = latest.as_ref().map_or(1, |latest| latest.number + 1);
        if let Some(same) = latest.filter(|latest| latest.sources == *sources) {
            return Ok(same);
        }
        let row = (
            path(file),
            number,
            Millis(now),
            &sources.rules,
            &sources.settings,
            &sources.tags,
        );
        self.run("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?)", row)?;
        Ok(Snapshot {
            file: file.into(),
            number,
            accepted_at: now,
            sources: sources.clone(),
        })
    }

    /// So that the queue looks at a file in a worktree or a subfolder that the owner has never opened.
    pub fn note_unaccepted(&self, file: &Path) -> Result<()> {
        self.run("INSERT OR IGNORE INTO unaccepted VALUES (?)", [path(file)])
            .map(drop)
    }

    pub fn known_files(&self) -> Result<Vec<PathBuf>> {
        self.all(
            "SELECT file FROM snapshots UNION SELECT path FROM unaccepted",
            [],
            |row| row.path("file"),
        )
    }
}
