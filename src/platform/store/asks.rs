//! Asks: questions to the owner. One is `used` once nothing more can come of it, which keeps the index of the others
//! small. An answer must never be lost or serve twice, so every write of one is durable.

use std::path::Path;

use rusqlite::Row;

use super::column::{Columns, Json, Millis, path_text};
use super::entries::{ENTRY_COLUMNS, read_entry};
use super::{Result, Store};
use crate::base::Keyword;
use crate::platform::system;
use crate::records::{Answer, Ask, AskState, Decider, Entry, EntryId, Outcome, Time, Waiter};

/// The columns that [`read_ask`] needs besides its entry's.
const ASK_COLUMNS: &str = "state, deadline, answered_at, answer, used, waiter";

fn read_ask(row: &Row<'_>) -> rusqlite::Result<Ask> {
    let answered_at = row.optional_time("answered_at")?;
    let answer: Option<Json<Answer>> = row.get("answer")?;
    let waiter = match row.get("waiter")? {
        Some(process) if system::is_running(process) => Waiter::Waiting,
        Some(_) => Waiter::Gone,
        None => Waiter::Away,
    };
    Ok(Ask {
        entry: read_entry(row)?,
        state: row.text("state")?,
        deadline: row.time("deadline")?,
        answer: answered_at.zip(answer.map(|Json(answer)| answer)),
        used: row.get("used")?,
        waiter,
    })
}

impl Store {
    pub fn add_ask(&self, entry: EntryId, digest: &str, deadline: Time) -> Result<()> {
        let row = (entry.0, digest, AskState::Open.name(), Millis(deadline));
        self.execute(
            "INSERT INTO asks (entry, digest, state, deadline, answered_at, answer, used, waiter)
            VALUES (?, ?, ?, ?, NULL, NULL, 0, NULL)",
            row,
        )
    }

    /// Writes the ask and its entry.
    pub fn update_ask(&self, ask: &Ask) -> Result<()> {
        if ask.answer.is_some() {
            self.make_durable();
        }
        let answered_at = ask.answer.as_ref().map(|(at, _)| Millis(*at));
        let answer = ask.answer.as_ref().map(|(_, answer)| Json(answer));
        let row = (
            ask.state.name(),
            Millis(ask.deadline),
            answered_at,
            answer,
            ask.used,
            ask.entry.id.0,
        );
        self.execute(
            "UPDATE asks SET state = ?, deadline = ?, answered_at = ?, answer = ?, used = ? WHERE entry = ?",
            row,
        )?;
        self.update_entry(&ask.entry)
    }

    /// Records which process waits for the answer, if any does.
    pub fn set_waiter(&self, entry: EntryId, process: Option<u32>) -> Result<()> {
        self.execute(
            "UPDATE asks SET waiter = ? WHERE entry = ?",
            (process, entry.0),
        )
    }

    pub fn ask(&self, id: EntryId) -> Result<Option<Ask>> {
        self.query_one(
            &format!(
                "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks JOIN entries ON id = entry WHERE entry = ?"
            ),
            [id.0],
            read_ask,
        )
    }

    /// Whether the id still stands for this entry. Ids repeat in a store that was replaced or restored.
    pub fn holds(&self, entry: &Entry) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE id = ? AND at = ? AND label = ?";
        self.exists(sql, (entry.id.0, Millis(entry.at), &entry.label))
    }

    /// Whether the ask can still be answered. Every waiting agent polls this, so it reads one small row.
    pub fn is_open(&self, id: EntryId, now: Time) -> Result<bool> {
        let sql = "SELECT 1 FROM asks WHERE entry = ? AND state = 'open' AND deadline > ?";
        self.exists(sql, (id.0, Millis(now)))
    }

    /// The asks about this very call that could still lead somewhere, oldest first.
    pub fn unused_asks_for(&self, digest: &str) -> Result<Vec<Ask>> {
        self.query_all(
            &format!(
                "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks JOIN entries ON id = entry WHERE NOT used AND digest = ? ORDER BY entry"
            ),
            [digest],
            read_ask,
        )
    }

    /// Lists the unanswered asks of all projects, oldest first.
    pub fn open_asks(&self) -> Result<Vec<Ask>> {
        let sql = format!(
            "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND state = 'open' ORDER BY entry"
        );
        self.query_all(&sql, [], read_ask)
    }

    /// Lists the latest asks that ran out unanswered and were not dismissed, oldest first.
    pub fn stalled_asks(&self, limit: u32) -> Result<Vec<Ask>> {
        let sql = format!(
            "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND state = 'expired' AND answer IS NULL ORDER BY entry DESC LIMIT ?"
        );
        let mut asks = self.query_all(&sql, [limit], read_ask)?;
        asks.reverse();
        Ok(asks)
    }

    /// Counts the unanswered asks of one project, or of all.
    pub fn count_open_asks(&self, project: Option<&Path>) -> Result<u32> {
        let sql = "SELECT count(*) FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND state = 'open' AND project = coalesce(?, project)";
        Ok(self
            .query_one(sql, [project.map(path_text)], |row| row.get(0))?
            .unwrap_or_default())
    }

    /// Lists the asks that are neither open nor stalled, newest first.
    pub fn settled_asks(&self, limit: u32) -> Result<Vec<Ask>> {
        self.query_all(
            &format!(
                "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks JOIN entries ON id = entry 
            WHERE state != 'open' AND (used OR answer IS NOT NULL) ORDER BY entry DESC LIMIT ?"
            ),
            [limit],
            read_ask,
        )
    }

    /// Whether [`Self::expire_asks`] has anything to do. It takes no lock.
    pub fn has_overdue_asks(&self, now: Time) -> Result<bool> {
        Ok(!self.overdue_asks(now)?.is_empty())
    }

    /// Expires the asks that nobody answered in time, and the answers that no agent came for.
    pub fn expire_asks(&self, now: Time) -> Result<()> {
        for mut ask in self.overdue_asks(now)? {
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

    /// Lists the open asks that are past their deadline, and the answers that are past their grace period.
    fn overdue_asks(&self, now: Time) -> Result<Vec<Ask>> {
        let sql = format!(
            "SELECT {ASK_COLUMNS}, {ENTRY_COLUMNS}
            FROM asks INDEXED BY unused_asks JOIN entries ON id = entry
            WHERE NOT used AND iif(state = 'open', deadline <= ?, answered_at < ?)"
        );
        self.query_all(&sql, (Millis(now), Millis(now - Ask::GRACE)), read_ask)
    }
}
