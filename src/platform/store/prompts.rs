//! What users told their agents. A task's first prompt is its title.

use super::column::{Columns, Millis};
use super::{Result, Store};
use crate::base::on_one_line;
use crate::records::Time;

const MAX_TITLE_CHARS: usize = 80;

impl Store {
    /// `text` must be masked already.
    pub fn add_prompt(&self, task: &str, agent: &str, text: &str, now: Time) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO prompts (task, agent, at, text) VALUES (?, ?, ?, ?)",
            (task, agent, Millis(now), text),
        )?;
        self.set_ended(task, agent, None)?;
        self.name_task(task, agent, text)
    }

    /// Gives the task this prompt as its title, unless it has one.
    pub fn name_task(&self, task: &str, agent: &str, text: &str) -> Result<()> {
        self.execute(
            "INSERT INTO task_details (task, agent, title) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET title = coalesce(title, excluded.title)",
            (task, agent, on_one_line(text, MAX_TITLE_CHARS)),
        )
    }

    pub fn last_prompt(&self, task: &str, agent: &str) -> Result<Option<String>> {
        self.query_one(
            "SELECT text FROM prompts WHERE task = ? AND agent = ? ORDER BY at DESC LIMIT 1",
            (task, agent),
            |row| row.get("text"),
        )
    }

    /// Oldest first.
    pub fn prompts(&self, task: &str, agent: &str) -> Result<Vec<(Time, String)>> {
        self.query_all(
            "SELECT at, text FROM prompts WHERE task = ? AND agent = ? ORDER BY at",
            (task, agent),
            |row| Ok((row.time("at")?, row.get("text")?)),
        )
    }

    pub(super) fn prune_prompts(&self, before: Time) -> Result<()> {
        self.execute("DELETE FROM prompts WHERE at < ?", [Millis(before)])
    }
}
