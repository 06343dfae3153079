//! Moves everything on record into the past. The demo writes weeks of history with it in a moment.

use chrono::TimeDelta;

use super::{Result, Store};

impl Store {
    pub fn age(&self, by: TimeDelta) -> Result<()> {
        let statements = [
            "UPDATE entries SET at = at - ?1, done_at = done_at - ?1",
            "UPDATE asks SET deadline = deadline - ?1, answered_at = answered_at - ?1",
            "UPDATE snapshots SET accepted_at = accepted_at - ?1",
            "UPDATE tasks SET last_at = last_at - ?1",
            "UPDATE task_files SET at = at - ?1",
            "UPDATE task_details SET ended_at = ended_at - ?1",
            "UPDATE task_notes SET at = at - ?1",
            "UPDATE prompts SET at = at - ?1",
            "UPDATE spends SET at = at - ?1",
            "UPDATE results SET at = at - ?1",
            "UPDATE checks SET at = at - ?1",
        ];
        for sql in statements {
            self.execute(sql, [by.num_milliseconds()])?;
        }
        Ok(())
    }
}
