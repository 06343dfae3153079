//! Notes that wait for an agent's next call. Each is heard once.

use rusqlite::Row;

use super::column::{Columns, Millis};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{Sender, TaskKey, TaskNote, Time};

fn read_note(row: &Row<'_>) -> rusqlite::Result<TaskNote> {
    Ok(TaskNote {
        at: row.time("at")?,
        sender: row.text("sender")?,
        text: row.get("text")?,
        is_heard: row.get("is_heard")?,
    })
}

impl Store {
    pub fn add_note(&self, task: &TaskKey, sender: Sender, text: &str, now: Time) -> Result<()> {
        self.execute(
            "INSERT INTO task_notes (task, agent, number, at, sender, text, is_heard)
            SELECT ?1, ?2, coalesce(max(number), 0) + 1, ?3, ?4, ?5, 0
            FROM task_notes WHERE task = ?1 AND agent = ?2",
            (&task.id, &task.agent, Millis(now), sender.name(), text),
        )
    }

    /// Oldest first.
    pub fn notes(&self, task: &TaskKey) -> Result<Vec<TaskNote>> {
        let sql = "SELECT at, sender, text, is_heard FROM task_notes
            WHERE task = ? AND agent = ? ORDER BY number";
        self.query_all(sql, (&task.id, &task.agent), read_note)
    }

    /// Every call asks this, so it takes no lock.
    pub fn has_unheard_notes(&self, task: &TaskKey) -> Result<bool> {
        let sql = "SELECT 1 FROM task_notes WHERE task = ? AND agent = ? AND NOT is_heard";
        self.exists(sql, (&task.id, &task.agent))
    }

    /// Returns the notes that the agent has not heard, and marks them as heard.
    pub fn take_notes(&self, task: &TaskKey) -> Result<Vec<TaskNote>> {
        let mut notes = self.notes(task)?;
        notes.retain(|note| !note.is_heard);
        self.execute(
            "UPDATE task_notes SET is_heard = 1 WHERE task = ? AND agent = ? AND NOT is_heard",
            (&task.id, &task.agent),
        )?;
        Ok(notes)
    }

    pub(super) fn prune_notes(&self, before: Time) -> Result<()> {
        self.execute("DELETE FROM task_notes WHERE at < ?", [Millis(before)])
    }
}
