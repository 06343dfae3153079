//! Writes a copy, and what becomes known about it later: that its call was permitted, ran, or was undone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::{OptionalExtension, named_params, params};

use super::disk::metadata_at;
use super::{Copies, CopyError, Result, paths_below, ref_target, state_at};
use crate::platform::project::UndoConfig;
use crate::platform::system::path_to_bytes;
use crate::records::{
    After, ContentHash, CopyId, Digest, EntryId, KeptCall, KeptPath, PathState, PathToKeep,
    RefToKeep, StateMark, ToKeep,
};

/// What a call leaves is read in the hook, so these bound that work. What is not read counts as newer work later.
const MAX_NOTED_NEW_PATHS: usize = 10_000;
const MAX_NOTED_BYTES: u64 = 256 << 20;

impl Copies {
    /// Keeps all of it or none. It prunes the copies that are too old, and then the oldest until there is room.
    pub fn keep(&self, call: &KeptCall, what: &ToKeep, limits: &UndoConfig) -> Result<CopyId> {
        if total_size(&what.paths)? > limits.max_call_bytes() {
            return Err(CopyError::TooLarge(limits.max_call_megabytes()));
        }
        let transaction = self.begin()?;
        self.delete_expired(limits)?;
        let copy = self.insert_copy(call, what)?;
        self.delete_oldest_beyond(limits, Some(copy))?;
        transaction.commit()?;
        Ok(copy)
    }

    /// Keeps what an undo is about to replace. It prunes nothing, since that could take the copy that is being restored.
    pub fn keep_replaced(&self, undo: &KeptCall, what: &ToKeep) -> Result<CopyId> {
        let transaction = self.begin()?;
        let copy = self.insert_copy(undo, what)?;
        transaction.execute(
            "UPDATE copies SET is_confirmed = 1, is_from_undo = 1, call_hash = NULL WHERE id = ?1",
            [copy.0],
        )?;
        transaction.commit()?;
        Ok(copy)
    }

    /// Notes that the call was permitted or handed off. Until then its copy is not listed.
    pub fn confirm(&self, copy: CopyId, entry: EntryId) -> Result<()> {
        let transaction = self.begin()?;
        // Ids start again with a new store or another gate, and the id then means the newest call.
        transaction.execute("UPDATE copies SET entry = NULL WHERE entry = ?1", [entry.0])?;
        let changed = transaction.execute(
            "UPDATE copies SET is_confirmed = 1, entry = ?2 WHERE id = ?1",
            [copy.0, entry.0],
        )?;
        if changed == 0 {
            return Err(CopyError::Gone);
        }
        Ok(transaction.commit()?)
    }

    /// Notes what a call that has run left at each path and ref. It does nothing if the call has no copy.
    pub fn note_done(&self, agent: &str, task: Option<&str>, key: &str) -> Result<()> {
        let newest = self
            .connection
            .query_row(
                "SELECT id, is_done OR is_undone AS is_closed FROM copies
                 WHERE call_hash = ?1 AND is_confirmed ORDER BY id DESC LIMIT 1",
                [self.call_hash(agent, task, key)?],
                |row| Ok((CopyId(row.get("id")?), row.get::<_, bool>("is_closed")?)),
            )
            .optional()?;
        match newest {
            Some((copy, is_closed)) if !is_closed => self.note_result(copy),
            _ => Ok(()),
        }
    }

    /// Notes what is now at each path and ref of the copy.
    pub fn note_result(&self, copy: CopyId) -> Result<()> {
        let marks = marks_left(&self.paths_of(copy)?);
        let mut targets = Vec::new();
        for kept in self.refs_of(copy)? {
            let target = ref_target(&kept.before.tree, &kept.before.name);
            targets.push((kept.before, target.unwrap_or_default()));
        }

        let transaction = self.begin()?;
        for (path, mark) in marks {
            transaction
                .prepare_cached(
                    "INSERT INTO paths (copy, path, kind, seen) VALUES (?1, ?2, 'absent', ?3)
                     ON CONFLICT DO UPDATE SET seen = excluded.seen",
                )?
                .execute(params![copy.0, path_to_bytes(&path), mark.0])?;
        }
        for (kept, target) in targets {
            transaction.execute(
                "UPDATE refs SET seen = ?4 WHERE copy = ?1 AND tree = ?2 AND name = ?3",
                params![copy.0, path_to_bytes(&kept.tree), kept.name, target],
            )?;
        }
        transaction.execute("UPDATE copies SET is_done = 1 WHERE id = ?1", [copy.0])?;
        Ok(transaction.commit()?)
    }

    /// Notes that the copies have been restored.
    pub fn mark_undone(&self, copies: &[CopyId]) -> Result<()> {
        let transaction = self.begin()?;
        for copy in copies {
            transaction.execute("UPDATE copies SET is_undone = 1 WHERE id = ?1", [copy.0])?;
        }
        Ok(transaction.commit()?)
    }

    fn insert_copy(&self, call: &KeptCall, what: &ToKeep) -> Result<CopyId> {
        self.connection.execute(
            "INSERT INTO copies (kept_at, label, project, agent, task, call_hash)
             VALUES (:kept_at, :label, :project, :agent, :task, :call_hash)",
            named_params! {
                ":kept_at": chrono::Utc::now().timestamp_millis(),
                ":label": call.label,
                ":project": path_to_bytes(&call.project),
                ":agent": call.agent,
                ":task": call.task,
                ":call_hash": self.call_hash(&call.agent, call.task.as_deref(), &call.key)?,
            },
        )?;
        let copy = CopyId(self.connection.last_insert_rowid());
        for path in &what.paths {
            self.insert_path(copy, path)?;
        }
        for kept in &what.refs {
            self.insert_ref(copy, kept)?;
        }
        Ok(copy)
    }

    fn insert_path(&self, copy: CopyId, kept: &PathToKeep) -> Result<()> {
        let mut content = None;
        let mut link_target = None;
        let (kind, mode) = match state_at(&kept.path)? {
            PathState::Absent => {
                self.insert_missing_parents(copy, &kept.path)?;
                ("absent", None)
            }
            PathState::Folder { mode } => ("folder", Some(mode)),
            PathState::File { mode, hash } => {
                content = Some(self.store_content(&kept.path, &hash)?);
                ("file", Some(mode))
            }
            PathState::Symlink { target } => {
                link_target = Some(path_to_bytes(&target));
                ("symlink", None)
            }
            PathState::Special => return Ok(()),
        };
        let expected = match &kept.after {
            After::Content(bytes) => Some(StateMark::of_file(&ContentHash::of(bytes)).0),
            After::Gone | After::AsInGit | After::Unknown => None,
        };
        // A call may touch a path twice, and then its last effect is what it leaves.
        let mut insert = self.connection.prepare_cached(
            "INSERT OR REPLACE INTO paths (copy, path, kind, mode, content, target, expected, is_expected_in_git)
             VALUES (:copy, :path, :kind, :mode, :content, :target, :expected, :is_expected_in_git)",
        )?;
        insert.execute(named_params! {
            ":copy": copy.0,
            ":path": path_to_bytes(&kept.path),
            ":kind": kind,
            ":mode": mode,
            ":content": content,
            ":target": link_target,
            ":expected": expected,
            ":is_expected_in_git": matches!(kept.after, After::AsInGit),
        })?;
        Ok(())
    }

    /// The call will make these folders too, so undo removes them if it leaves them empty.
    fn insert_missing_parents(&self, copy: CopyId, path: &Path) -> Result<()> {
        for parent in path.ancestors().skip(1) {
            if metadata_at(parent)?.is_some() {
                break;
            }
            self.connection
                .prepare_cached(
                    "INSERT OR IGNORE INTO paths (copy, path, kind) VALUES (?1, ?2, 'absent')",
                )?
                .execute(params![copy.0, path_to_bytes(parent)])?;
        }
        Ok(())
    }

    fn insert_ref(&self, copy: CopyId, kept: &RefToKeep) -> Result<()> {
        self.connection.execute(
            "INSERT INTO refs (copy, tree, name, object, subject) VALUES (?1, ?2, ?3, ?4, ?5)",
            params![
                copy.0,
                path_to_bytes(&kept.tree),
                kept.name,
                kept.commit,
                kept.subject
            ],
        )?;
        Ok(())
    }

    /// The key may hold a secret, so only a salted hash of it is stored.
    fn call_hash(&self, agent: &str, task: Option<&str>, key: &str) -> Result<String> {
        let salt: Vec<u8> = self
            .connection
            .query_row("SELECT bytes FROM salt", [], |row| row.get("bytes"))?;
        let text = [agent, task.unwrap_or_default(), key].join("\0");
        let digest = Digest::of(&salt, &text).ok_or(CopyError::Damaged)?;
        Ok(digest.as_str().into())
    }
}

fn total_size(paths: &[PathToKeep]) -> Result<u64> {
    let distinct: BTreeSet<&Path> = paths.iter().map(|kept| kept.path.as_path()).collect();
    let mut total: u64 = 0;
    for path in distinct {
        total = total.saturating_add(file_size(path)?);
    }
    Ok(total)
}

fn file_size(path: &Path) -> Result<u64> {
    match metadata_at(path)? {
        Some(metadata) if metadata.is_file() => Ok(metadata.len()),
        _ => Ok(0),
    }
}

/// Marks what is now at each path, and inside each folder that the call made.
fn marks_left(kept_paths: &[KeptPath]) -> Vec<(PathBuf, StateMark)> {
    let mut paths = BTreeSet::new();
    for kept in kept_paths {
        let is_listed_already = !paths.insert(kept.path.clone());
        let is_folder_now = kept.path.is_dir() && !kept.path.is_symlink();
        if is_folder_now && !kept.before.is_folder() && !is_listed_already {
            paths.extend(paths_below(&kept.path, MAX_NOTED_NEW_PATHS).unwrap_or_default());
        }
    }
    let mut marks = Vec::new();
    let mut bytes_left = MAX_NOTED_BYTES;
    for path in paths {
        if let Ok(size) = file_size(&path)
            && size <= bytes_left
            && let Ok(state) = state_at(&path)
        {
            bytes_left -= size;
            marks.push((path, state.mark()));
        }
    }
    marks
}
