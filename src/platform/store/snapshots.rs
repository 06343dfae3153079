//! The accepted versions of each file, and the files that the gate met unaccepted.

use std::path::{Path, PathBuf};

use rusqlite::Row;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::{Snapshot, Time};
use crate::rules::{Part, Sources};

const SELECT_SNAPSHOTS: &str =
    "SELECT file, number, accepted_at, rules, settings, tags, coalesce(house, '') AS house
    FROM snapshots LEFT JOIN snapshot_house_rules USING (file, number) WHERE file = ?";

fn read_snapshot(row: &Row<'_>) -> rusqlite::Result<Snapshot> {
    Ok(Snapshot {
        file: row.path("file")?,
        number: row.get("number")?,
        accepted_at: row.time("accepted_at")?,
        sources: row.sources()?.with(Part::House, row.get("house")?),
    })
}

impl Store {
    pub fn latest_snapshot(&self, file: &Path) -> Result<Option<Snapshot>> {
        self.query_one(
            &format!("{SELECT_SNAPSHOTS} ORDER BY number DESC LIMIT 1"),
            [path_text(file)],
            read_snapshot,
        )
    }

    /// Lists a file's accepted versions, newest first.
    pub fn snapshots(&self, file: &Path) -> Result<Vec<Snapshot>> {
        self.query_all(
            &format!("{SELECT_SNAPSHOTS} ORDER BY number DESC"),
            [path_text(file)],
            read_snapshot,
        )
    }

    pub fn was_ever_accepted(&self, file: &Path, sources: &Sources) -> Result<bool> {
        let sql = format!(
            "{SELECT_SNAPSHOTS} AND rules = ? AND settings = ? AND tags = ? AND coalesce(house, '') = ?"
        );
        let row = (
            path_text(file),
            &sources.rules,
            &sources.settings,
            &sources.tags,
            &sources.house,
        );
        self.exists(&sql, row)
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
        if !sources.house.is_empty() {
            self.execute(
                "INSERT INTO snapshot_house_rules (file, number, house) VALUES (?, ?, ?)",
                (path_text(file), number, &sources.house),
            )?;
        }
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
