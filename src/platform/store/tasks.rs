//! Tasks: where each began, which binds it to that project, and when it last called.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::{Entry, Time};

/// What the store remembers of a task between its calls.
#[derive(Debug, Clone)]
pub struct Task {
    /// Where its first call ran.
    pub directory: PathBuf,
    pub last_at: Time,
}

impl Store {
    pub fn task(&self, task: &str, agent: &str) -> Result<Option<Task>> {
        self.query_one(
            "SELECT directory, last_at FROM tasks WHERE task = ? AND agent = ?",
            (task, agent),
            |row| {
                Ok(Task {
                    directory: row.path("directory")?,
                    last_at: row.time("last_at")?,
                })
            },
        )
    }

    /// When the agent's hook last called from in that folder, to the minute.
    pub fn last_call(&self, agent: &str, folder: &Path) -> Result<Option<Time>> {
        let sql =
            "SELECT last_at FROM tasks WHERE agent = ?1 AND instr(directory || '/', ?2 || '/') = 1
                AND NOT EXISTS (SELECT 1 FROM entries WHERE id = first_entry AND origin != 'hook')
            ORDER BY last_at DESC LIMIT 1";
        self.query_one(sql, (agent, path_text(folder)), |row| row.time("last_at"))
    }

    /// Whether the agent's hook has called from in that folder since then.
    ///
    /// A task's time is only good to the minute, and anybody can report a step under an agent's name. So the tasks
    /// only say where in the ledger to look, and an entry is the proof.
    pub fn has_hook_call_since(&self, agent: &str, folder: &Path, since: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM tasks CROSS JOIN entries
            WHERE tasks.agent = ?1 AND last_at >= ?4 AND instr(tasks.directory || '/', ?2 || '/') = 1
                AND id >= first_entry AND entries.task = tasks.task AND entries.agent = ?1
                AND origin = 'hook' AND at > ?3
            LIMIT 1";
        let minute_before = since - TimeDelta::minutes(1);
        let values = (
            agent,
            path_text(folder),
            Millis(since),
            Millis(minute_before),
        );
        self.exists(sql, values)
    }

    /// Records that the entry's task has called. The time is only kept to the minute, which spares most calls a page.
    pub fn note_task(
        &self,
        entry: &Entry,
        known: Option<&Task>,
        branch: Option<&str>,
    ) -> Result<()> {
        let is_fresh = known.is_some_and(|task| entry.at - task.last_at < TimeDelta::minutes(1));
        if entry.task.is_some() && !is_fresh {
            let sql = "INSERT INTO tasks (task, agent, directory, first_entry, last_at)
            VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET last_at = excluded.last_at";
            self.execute(
                sql,
                (
                    &entry.task,
                    &entry.agent,
                    path_text(&entry.directory),
                    entry.id.0,
                    Millis(entry.at),
                ),
            )?;
            if branch.is_some() {
                self.execute(
                    "INSERT INTO task_details (task, agent, branch) VALUES (?, ?, ?)
                    ON CONFLICT DO UPDATE SET branch = excluded.branch",
                    (&entry.task, &entry.agent, branch),
                )?;
            }
        }
        Ok(())
    }
}
