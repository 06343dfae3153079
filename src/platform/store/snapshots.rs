//! The accepted versions of each file, and the files that the gate met unaccepted.

use std::path::{Path, PathBuf};

use rusqlite::Row;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::{Snapshot, Time};
use crate::rules::Sources;

fn read_snapshot(row: &Row<'_>) -> rusqlite::Result<Snapshot> {
    Ok(Snapshot {
        file: row.path("file")?,
        number: row.get("number")?,
        accepted_at: row.time("accepted_at")?,
        sources: row.sources()?,
    })
}

impl Store {
    pub fn latest_snapshot(&self, file: &Path) -> Result<Option<Snapshot>> {
        self.query_one(
            "SELECT file, number, accepted_at, rules, settings, tags
            FROM snapshots WHERE file = ? ORDER BY number DESC LIMIT 1",
            [path_text(file)],
            read_snapshot,
        )
    }

    /// Lists a file's accepted versions, newest first.
    pub fn snapshots(&self, file: &Path) -> Result<Vec<Snapshot>> {
        self.query_all(
            "SELECT file, number, accepted_at, rules, settings, tags
            FROM snapshots WHERE file = ? ORDER BY number DESC",
            [path_text(file)],
            read_snapshot,
        )
    }

    pub fn was_ever_accepted(&self, file: &Path, sources: &Sources) -> Result<bool> {
        let sql = "SELECT 1 FROM snapshots WHERE file = ? AND rules = ? AND settings = ? AND tags = ? LIMIT 1";
        self.exists(
            sql,
            (
                path_text(file),
                &sources.rules,
                &sources.settings,
                &sources.tags,
            ),
        )
    }

    /// Stores the next version of a file. Accepting the latest version again adds nothing.
    pub fn add_snapshot(&self, file: &Path, sources: &Sources, now: Time) -> Result<Snapshot> {
        let number = match self.latest_snapshot(file)? {
            Some(latest) if latest.sources == *sources => return Ok(latest),
            Some(latest) => latest.number + 1,
            None => 1,
        };
        let row = (
            path_text(file),
            number,
            Millis(now),
            &sources.rules,
            &sources.settings,
            &sources.tags,
        );
        self.execute(
            "INSERT INTO snapshots (file, number, accepted_at, rules, settings, tags)
            VALUES (?, ?, ?, ?, ?, ?)",
            row,
        )?;
        Ok(Snapshot {
            file: file.into(),
            number,
            accepted_at: now,
            sources: sources.clone(),
        })
    }

    /// Remembers a file, so that the queue shows it even in a worktree or a subfolder that the owner has never opened.
    pub fn note_unaccepted(&self, file: &Path) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO unaccepted (path) VALUES (?)",
            [path_text(file)],
        )
    }

    /// Lists every rules file that was ever accepted or noted as unaccepted.
    pub fn known_files(&self) -> Result<Vec<PathBuf>> {
        self.query_all(
            "SELECT file FROM snapshots UNION SELECT path FROM unaccepted",
            [],
            |row| row.path("file"),
        )
    }
}
