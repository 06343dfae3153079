//! Tasks: where each began, which binds it to that project, when it last called, and whether it is paused.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::{Entry, TaskKey, TaskOverview, TaskState, Time};

/// What the store remembers of a task between its calls.
#[derive(Debug, Clone)]
pub struct Task {
    /// Where its first call ran.
    pub directory: PathBuf,
    pub last_at: Time,
    pub has_ended: bool,
}

impl Store {
    pub fn task(&self, task: &str, agent: &str) -> Result<Option<Task>> {
        self.query_one(
            "SELECT directory, last_at, ended_at IS NOT NULL AS has_ended
            FROM tasks LEFT JOIN task_details USING (task, agent) WHERE task = ? AND agent = ?",
            (task, agent),
            |row| {
                Ok(Task {
                    directory: row.path("directory")?,
                    last_at: row.time("last_at")?,
                    has_ended: row.get("has_ended")?,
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
        let is_fresh = known
            .is_some_and(|task| !task.has_ended && entry.at - task.last_at < TimeDelta::minutes(1));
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
            self.execute(
                "INSERT INTO task_details (task, agent, project, branch) VALUES (?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET project = excluded.project,
                    branch = coalesce(excluded.branch, branch), ended_at = NULL",
                (&entry.task, &entry.agent, path_text(&entry.project), branch),
            )?;
        }
        Ok(())
    }

    /// Records that the agent has finished its turn, or with `None` that it has begun another.
    pub fn set_ended(&self, task: &str, agent: &str, at: Option<Time>) -> Result<()> {
        self.execute(
            "UPDATE task_details SET ended_at = ? WHERE task = ? AND agent = ?",
            (at.map(Millis), task, agent),
        )
    }

    /// A call that names no task is paused when all are.
    pub fn is_paused(&self, task: Option<&str>, agent: &str) -> Result<bool> {
        let sql = "SELECT coalesce(
            (SELECT is_paused FROM task_details WHERE task = ? AND agent = ?),
            (SELECT is_paused FROM task_details WHERE task = '' AND agent = ''), 0)";
        let is_paused = self.query_one(sql, (task, agent), |row| row.get(0))?;
        Ok(is_paused == Some(true))
    }

    /// `None` is all tasks, those that begin later too.
    pub fn set_paused(&self, task: Option<&TaskKey>, is_paused: bool) -> Result<()> {
        let (id, agent) = match task {
            Some(task) => (task.id.as_str(), task.agent.as_str()),
            None => ("", ""),
        };
        // A task that was resumed by itself must not escape a pause of all, nor stay paused when all resume.
        if task.is_none() {
            let sql = "UPDATE task_details SET is_paused = NULL WHERE is_paused IS NOT NULL";
            self.execute(sql, [])?;
        }
        self.execute(
            "INSERT INTO task_details (task, agent, is_paused) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET is_paused = excluded.is_paused",
            (id, agent, is_paused),
        )
    }

    /// Every task, in the state that it has if no ask of its is open.
    pub fn tasks(&self, now: Time) -> Result<Vec<TaskOverview>> {
        let are_all_paused = self.is_paused(None, "")?;
        // A task of release 0.1.0 has no details, and only its entries tell its project.
        let sql = "SELECT task, agent, title, branch, last_at, ended_at, is_paused,
                coalesce(project, (SELECT project FROM entries WHERE id = first_entry), directory) AS project
            FROM tasks LEFT JOIN task_details USING (task, agent)";
        self.query_all(sql, [], |row| {
            let last_at = row.time("last_at")?;
            let ended_at = row.optional_time("ended_at")?;
            let is_paused: Option<bool> = row.get("is_paused")?;
            let is_active = ended_at.is_none() && now - last_at < TaskState::ACTIVE_FOR;
            // A pause of all holds the old tasks too, but they must not all crowd to the top of the list for it.
            let is_recent = now - last_at < TimeDelta::days(1);
            let state = if is_paused.unwrap_or(are_all_paused && is_recent) {
                TaskState::Paused
            } else if is_active {
                TaskState::Working
            } else if ended_at.is_some() {
                TaskState::Done
            } else {
                TaskState::Quiet
            };
            Ok(TaskOverview {
                key: TaskKey {
                    id: row.get("task")?,
                    agent: row.get("agent")?,
                },
                project: row.path("project")?,
                branch: row.get("branch")?,
                title: row.get("title")?,
                state,
                since: ended_at.unwrap_or(last_at),
                last_at,
            })
        })
    }
}
