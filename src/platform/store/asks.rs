//! Asks. One is `used` once nothing more can come of it, which keeps the index of the others small.

use std::path::Path;

use rusqlite::Row;

use super::column::{Columns, Json, Millis, path};
use super::{Result, Store, entries};
use crate::base::Keyword;
use crate::platform::system;
use crate::records::{Answer, Ask, AskState, Decider, Entry, EntryId, Outcome, Time, Waiter};

fn read(row: &Row<'_>) -> rusqlite::Result<Ask> {
    let answered_at: Option<Millis> = row.get("answered_at")?;
    let answer: Option<Json<Answer>> = row.get("answer")?;
    Ok(Ask {
        entry: entries::read(row)?,
        state: row.text("state")?,
        deadline: row.time("deadline")?,
        answer: answered_at.zip(answer).map(|(at, answer)| (at.0, answer.0)),
        used: row.get("used")?,
        waiter: match row.get("waiter")? {
            Some(process) if system::is_running(process) => Waiter::Waiting,
            Some(_) => Waiter::Gone,
            None => Waiter::Away,
        },
    })
}

impl Store {
    pub fn add_ask(&self, entry: EntryId, digest: &str, deadline: Time) -> Result<()> {
        let row = (entry.0, digest, AskState::Open.name(), Millis(deadline));
        self.run(
            "INSERT INTO asks VALUES (?, ?, ?, ?, NULL, NULL, 0, NULL)",
            row,
        )
        .map(drop)
    }

    /// Writes the ask and its entry.
    pub fn update_ask(&self, ask: &Ask) -> Result<()> {
        if ask.answer.is_some() {
            self.make_durable();
        }
        let (at, answer) = ask
            .answer
            .as_ref()
            .map(|(at, answer)| (Millis(*at), Json(answer)))
            .unzip();
        let row = (
            ask.state.name(),
            Millis(ask.deadline),
            at,
            answer,
            ask.used,
            ask.entry.id.0,
        );
        self.run(
            "UPDATE asks SET state = ?, deadline = ?, answered_at = ?, answer = ?, used = ? WHERE entry = ?",
            row,
        )?;
        self.update_entry(&ask.entry)
    }

    pub fn set_waiter(&self, entry: EntryId, process: Option<u32>) -> Result<()> {
        self.run(
            "UPDATE asks SET waiter = ? WHERE entry = ?",
            (process, entry.0),
        )
        .map(drop)
    }

    pub fn ask(&self, id: EntryId) -> Result<Option<Ask>> {
        self.one(
            "SELECT * FROM asks JOIN entries ON id = entry WHERE entry = ?",
            [id.0],
            read,
        )
    }

    /// Whether the id still stands for this entry. Ids repeat in a store that was replaced or restored.
    pub fn holds(&self, entry: &Entry) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE id = ? AND at = ? AND label = ?";
        Ok(self
            .one(
                sql,
                (entry.id.0, Millis(entry.at), &entry.label),
                |_| Ok(()),
            )?
            .is_some())
    }

    /// What a waiting agent polls, so it reads one small row.
    pub fn is_open(&self, id: EntryId, now: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM asks WHERE entry = ? AND state = 'open' AND deadline > ?";
        Ok(self.one(sql, (id.0, Millis(now)), |_| Ok(()))?.is_some())
    }

    /// The asks about this very call that could still lead somewhere, oldest first.
    pub fn unused_asks_for(&self, digest: &str) -> Result<Vec<Ask>> {
        self.all(
            "SELECT * FROM asks JOIN entries ON id = entry WHERE NOT used AND digest = ? ORDER BY entry",
            [digest],
            read,
        )
    }

    pub fn open_asks(&self) -> Result<Vec<Ask>> {
        let sql = "SELECT * FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND state = 'open' ORDER BY entry";
        self.all(sql, [], read)
    }

    /// In one project, or in all.
    pub fn count_open_asks(&self, project: Option<&Path>) -> Result<u32> {
        let sql = "SELECT count(*) FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND state = 'open' AND project = coalesce(?, project)";
        Ok(self
            .one(sql, [project.map(path)], |row| row.get(0))?
            .unwrap_or_default())
    }

    /// Newest first.
    pub fn settled_asks(&self, limit: u32) -> Result<Vec<Ask>> {
        self.all(
            "SELECT * FROM asks JOIN entries ON id = entry WHERE state != 'open' ORDER BY entry DESC LIMIT ?",
            [limit],
            read,
        )
    }

    /// Whether [`Self::expire_asks`] has anything to do. It takes no lock.
    pub fn has_overdue_asks(&self, now: Time) -> Result<bool> {
        Ok(!self.overdue(now)?.is_empty())
    }

    /// Expires the asks that nobody answered in time, and the answers that no agent came for.
    pub fn expire_asks(&self, now: Time) -> Result<()> {
        for mut ask in self.overdue(now)? {
            if ask.state == AskState::Open {
                ask.state = AskState::Expired;
            } else {
                ask.used = true;
            }
            if ask.entry.outcome == Outcome::Pending {
                ask.entry.close(Outcome::Expired, Some(Decider::Clock));
            }
            self.update_ask(&ask)?;
        }
        Ok(())
    }

    fn overdue(&self, now: Time) -> Result<Vec<Ask>> {
        let sql = "SELECT * FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND iif(state = 'open', deadline <= ?, coalesce(answered_at, deadline) < ?)";
        self.all(sql, (Millis(now), Millis(now - Ask::GRACE)), read)
    }
}
