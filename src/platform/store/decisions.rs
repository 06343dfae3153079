//! Decisions, the checks against them, and what the models made of their text.

use std::path::Path;

use rusqlite::Row;

use super::column::{Columns, Json, Millis, Text, path};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{CheckOutcome, Decision, DecisionScope, Impact, ProposalCheck, Rating, Time};

fn read(row: &Row<'_>) -> rusqlite::Result<ProposalCheck> {
    Ok(ProposalCheck {
        id: row.get("id")?,
        at: row.time("at")?,
        project: row.path("project")?,
        agent: row.get("agent")?,
        proposal: row.json("proposal")?,
        outcome: row.json::<CheckOutcome>("outcome")?,
        rating: row
            .get::<_, Option<Text<Rating>>>("rating")?
            .map(|rating| rating.0),
        is_ruled: row.get("is_ruled")?,
        note: row.get("note")?,
    })
}

impl Store {
    /// The project's own and the organisation's, in the order that they were added.
    pub fn decisions(&self, project: &Path) -> Result<Vec<Decision>> {
        self.all(
            "SELECT body FROM decisions WHERE project IN ('', ?) ORDER BY rowid",
            [path(project)],
            |row| row.json("body"),
        )
    }

    /// Replaces the one of that id that this project sees, if there is one.
    pub fn put_decision(&self, project: &Path, decision: &Decision) -> Result<()> {
        let home = if decision.scope == DecisionScope::Team {
            path(project)
        } else {
            "".into()
        };
        let sql = "UPDATE decisions SET project = ?1, body = ?2
            WHERE rowid = (SELECT rowid FROM decisions WHERE id = ?3 AND project IN ('', ?4) ORDER BY project DESC)";
        if self.run(sql, (&home, Json(decision), &decision.id, path(project)))? == 0 {
            self.run(
                "INSERT INTO decisions VALUES (?, ?, ?)",
                (&home, &decision.id, Json(decision)),
            )?;
        }
        Ok(())
    }

    /// Across all projects, so that an organisation's decision can share no id with a team's.
    pub fn next_decision_id(&self) -> Result<String> {
        let sql = "SELECT 'd-' || (coalesce(max(CAST(substr(id, 3) AS INTEGER)), 0) + 1) FROM decisions WHERE id LIKE 'd-%'";
        Ok(self.one(sql, [], |row| row.get(0))?.unwrap_or_default())
    }

    /// `digest` names the proposal together with the decisions that it was checked against.
    pub fn add_check(&self, check: &ProposalCheck, digest: &str) -> Result<()> {
        let row = (
            &check.id,
            Millis(check.at),
            path(&check.project),
            &check.agent,
            digest,
            check.outcome.status.name(),
            Json(&check.proposal),
            Json(&check.outcome),
        );
        self.run(
            "INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, NULL)",
            row,
        )
        .map(drop)
    }

    pub fn check(&self, id: &str) -> Result<Option<ProposalCheck>> {
        self.one("SELECT * FROM checks WHERE id = ?", [id], read)
    }

    /// The same proposal's flag, the ruled one first.
    pub fn earlier_flag(&self, project: &Path, digest: &str) -> Result<Option<ProposalCheck>> {
        let sql = "SELECT * FROM checks WHERE project = ? AND digest = ? AND status IN ('conflicting', 'unknown')
            ORDER BY is_ruled DESC, at DESC LIMIT 1";
        self.one(sql, (path(project), digest), read)
    }

    /// The latest of all projects that wait for a ruling, oldest first.
    pub fn open_flags(&self) -> Result<Vec<ProposalCheck>> {
        let sql = "SELECT * FROM (SELECT * FROM checks WHERE NOT is_ruled AND status IN ('conflicting', 'unknown')
            ORDER BY at DESC LIMIT 200) ORDER BY at";
        self.all(sql, [], read)
    }

    pub fn rate(
        &self,
        id: &str,
        rating: Rating,
        is_ruling: bool,
        note: Option<&str>,
    ) -> Result<()> {
        self.run(
            "UPDATE checks SET rating = ?, is_ruled = ?, note = ? WHERE id = ?",
            (rating.name(), is_ruling, note, id),
        )
        .map(drop)
    }

    pub fn impact(&self, project: &Path, days: u32, now: Time) -> Result<Impact> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE status = 'unknown'), count(*) FILTER (WHERE is_flag),
                count(rating) FILTER (WHERE is_flag), count(*) FILTER (WHERE is_flag AND is_ruled),
                count(*) FILTER (WHERE is_flag AND rating = 'correct')
            FROM (SELECT *, status = 'conflicting' AS is_flag FROM checks WHERE project = ? AND at >= ?)";
        let since = now.timestamp_millis() - i64::from(days) * 86_400_000;
        let impact = self.one(sql, (path(project), since), |row| {
            let (adjudicated, correct): (u32, u32) = (row.get(3)?, row.get(5)?);
            let precision = (adjudicated > 0).then(|| f64::from(correct) / f64::from(adjudicated));
            Ok(Impact {
                days,
                checks: row.get(0)?,
                unknown: row.get(1)?,
                total: row.get(2)?,
                adjudicated,
                by_owner: row.get(4)?,
                correct,
                precision,
            })
        });
        Ok(impact?.unwrap_or_default())
    }

    /// What a model gave for a text. It can always be worked out again.
    pub fn memo(&self, key: &str) -> Result<Option<Vec<f32>>> {
        self.one("SELECT numbers FROM memos WHERE key = ?", [key], |row| {
            row.json("numbers")
        })
    }

    pub fn keep_memo(&self, key: &str, numbers: &[f32]) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO memos VALUES (?, ?)",
            (key, Json(numbers)),
        )
        .map(drop)
    }
}
