//! Lists the copies, and reads what one of them holds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rusqlite::Row;

use super::{Copies, Result};
use crate::platform::system::path_from_bytes;
use crate::records::{
    ContentHash, CopyId, EntryId, KeptCopy, KeptPath, KeptRef, PathState, RefToKeep, StateMark,
    Time,
};

impl Copies {
    /// The entries that have a copy and have not been undone.
    pub fn undoable_entries(&self) -> Result<BTreeSet<EntryId>> {
        let mut select = self
            .connection
            .prepare("SELECT entry FROM copies WHERE entry IS NOT NULL AND NOT is_undone")?;
        let entries = select.query_map([], |row| row.get("entry").map(EntryId))?;
        Ok(entries.collect::<rusqlite::Result<_>>()?)
    }

    /// Every confirmed copy, newest first.
    pub fn list(&self) -> Result<Vec<KeptCopy>> {
        let mut select = self.connection.prepare(
            "SELECT id, entry, kept_at, label, project, agent, task, is_from_undo, is_undone,
                 (SELECT count(*) FROM paths WHERE copy = copies.id AND kind IN ('file', 'symlink')) AS files,
                 (SELECT count(*) FROM refs WHERE copy = copies.id) AS refs,
                 (SELECT coalesce(sum(size), 0) FROM paths JOIN contents ON contents.id = content
                  WHERE copy = copies.id) AS bytes
             FROM copies WHERE is_confirmed ORDER BY id DESC",
        )?;
        let copies = select.query_map([], read_copy)?;
        Ok(copies.collect::<rusqlite::Result<_>>()?)
    }

    /// The paths of a copy, each folder before what is in it.
    pub fn paths_of(&self, copy: CopyId) -> Result<Vec<KeptPath>> {
        let mut select = self.connection.prepare_cached(
            "SELECT path, kind, mode, hash, target, expected, is_expected_in_git, seen
             FROM paths LEFT JOIN contents ON contents.id = content WHERE copy = ?1 ORDER BY path",
        )?;
        let paths = select.query_map([copy.0], read_path)?;
        Ok(paths.collect::<rusqlite::Result<_>>()?)
    }

    /// The refs of a copy, in the order in which they were kept.
    pub fn refs_of(&self, copy: CopyId) -> Result<Vec<KeptRef>> {
        let mut select = self.connection.prepare_cached(
            "SELECT tree, name, object, subject, seen FROM refs WHERE copy = ?1 ORDER BY id",
        )?;
        let refs = select.query_map([copy.0], read_ref)?;
        Ok(refs.collect::<rusqlite::Result<_>>()?)
    }
}

fn read_copy(row: &Row<'_>) -> rusqlite::Result<KeptCopy> {
    Ok(KeptCopy {
        id: CopyId(row.get("id")?),
        entry: row.get::<_, Option<i64>>("entry")?.map(EntryId),
        time: Time::from_timestamp_millis(row.get("kept_at")?).unwrap_or_default(),
        label: row.get("label")?,
        project: path_in(row, "project")?,
        agent: row.get("agent")?,
        task: row.get("task")?,
        files: count_in(row, "files")?,
        refs: count_in(row, "refs")?,
        bytes: row.get("bytes").map(i64::unsigned_abs)?,
        is_from_undo: row.get("is_from_undo")?,
        is_undone: row.get("is_undone")?,
    })
}

fn read_path(row: &Row<'_>) -> rusqlite::Result<KeptPath> {
    let before = match row.get::<_, String>("kind")?.as_str() {
        "file" => PathState::File {
            mode: row.get("mode")?,
            hash: ContentHash(row.get("hash")?),
        },
        "folder" => PathState::Folder {
            mode: row.get("mode")?,
        },
        "symlink" => PathState::Symlink {
            target: path_in(row, "target")?,
        },
        // The table's constraint leaves only this kind.
        _ => PathState::Absent,
    };
    Ok(KeptPath {
        path: path_in(row, "path")?,
        before,
        expected: row.get::<_, Option<String>>("expected")?.map(StateMark),
        is_expected_in_git: row.get("is_expected_in_git")?,
        seen: row.get::<_, Option<String>>("seen")?.map(StateMark),
    })
}

fn read_ref(row: &Row<'_>) -> rusqlite::Result<KeptRef> {
    Ok(KeptRef {
        before: RefToKeep {
            tree: path_in(row, "tree")?,
            name: row.get("name")?,
            commit: row.get("object")?,
            subject: row.get("subject")?,
        },
        seen: row.get("seen")?,
    })
}

fn path_in(row: &Row<'_>, column: &str) -> rusqlite::Result<PathBuf> {
    row.get(column).map(path_from_bytes)
}

fn count_in(row: &Row<'_>, column: &str) -> rusqlite::Result<usize> {
    row.get(column).map(|count: u32| count as usize)
}
