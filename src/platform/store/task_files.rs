//! The files that each task has made or moved, which tell whether a later removal loses anything.

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::records::Time;
use crate::tagger::{FileNote, TaskFile};

impl Store {
    pub fn add_task_file(&self, task: &str, agent: &str, note: &FileNote, at: Time) -> Result<()> {
        let (path, moved_from) = match note {
            FileNote::Made(path) => (path, None),
            FileNote::Moved { from, to } => (to, Some(path_text(from))),
        };
        self.execute(
            "INSERT INTO task_files (task, agent, path, moved_from, at) VALUES (?, ?, ?, ?, ?)",
            (task, agent, path_text(path), moved_from, Millis(at)),
        )
    }

    pub fn task_files(&self, task: &str, agent: &str) -> Result<Vec<TaskFile>> {
        let sql = "SELECT path, moved_from, at FROM task_files WHERE task = ? AND agent = ?";
        self.query_all(sql, (task, agent), |row| {
            let path = row.path("path")?;
            let note = match row.get::<_, Option<String>>("moved_from")? {
                Some(from) => FileNote::Moved {
                    from: from.into(),
                    to: path,
                },
                None => FileNote::Made(path),
            };
            Ok(TaskFile {
                note,
                at: row.time("at")?,
            })
        })
    }

    pub(super) fn prune_task_files(&self, before: Time) -> Result<()> {
        self.execute("DELETE FROM task_files WHERE at < ?", [Millis(before)])
    }
}
