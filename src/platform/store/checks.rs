//! Checks of proposals against the decisions. One that conflicts or is unknown is a flag, and waits for a ruling.

use std::path::Path;

use rusqlite::Row;

use super::column::{Columns, Json, Millis, path_text};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{CheckOutcome, Impact, ProposalCheck, Rating, Time};

const MILLIS_PER_DAY: i64 = 86_400_000;

/// The columns that [`read_check`] needs.
const CHECK_COLUMNS: &str = "id, at, project, agent, proposal, outcome, rating, is_ruled, note";

fn read_check(row: &Row<'_>) -> rusqlite::Result<ProposalCheck> {
    Ok(ProposalCheck {
        id: row.get("id")?,
        at: row.time("at")?,
        project: row.path("project")?,
        agent: row.get("agent")?,
        proposal: row.json("proposal")?,
        outcome: row.json::<CheckOutcome>("outcome")?,
        rating: row.optional_text("rating")?,
        is_ruled: row.get("is_ruled")?,
        note: row.get("note")?,
    })
}

impl Store {
    /// Stores a check. `digest` names the proposal together with the decisions that it was checked against.
    pub fn add_check(&self, check: &ProposalCheck, digest: &str) -> Result<()> {
        let row = (
            &check.id,
            Millis(check.at),
            path_text(&check.project),
            &check.agent,
            digest,
            check.outcome.status.name(),
            Json(&check.proposal),
            Json(&check.outcome),
        );
        self.execute(
            "INSERT OR REPLACE INTO checks (id, at, project, agent, digest, status, proposal, outcome, rating, is_ruled, note)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, NULL)",
            row,
        )
    }

    pub fn check(&self, id: &str) -> Result<Option<ProposalCheck>> {
        let sql = format!("SELECT {CHECK_COLUMNS} FROM checks WHERE id = ?");
        self.query_one(&sql, [id], read_check)
    }

    /// Finds the latest flag on the same proposal. One that the owner has ruled on comes first.
    pub fn earlier_flag(&self, project: &Path, digest: &str) -> Result<Option<ProposalCheck>> {
        let sql = format!(
            "SELECT {CHECK_COLUMNS} FROM checks WHERE project = ? AND digest = ?
            AND status IN ('conflicting', 'unknown')
            ORDER BY is_ruled DESC, at DESC LIMIT 1"
        );
        self.query_one(&sql, (path_text(project), digest), read_check)
    }

    /// Finds the latest check of the same proposal that a judge or the owner could answer. The owner's comes first.
    pub fn earlier_answer(&self, project: &Path, digest: &str) -> Result<Option<ProposalCheck>> {
        let sql = format!(
            "SELECT {CHECK_COLUMNS} FROM checks WHERE project = ? AND digest = ? AND (is_ruled OR status != 'unknown')
            ORDER BY is_ruled DESC, at DESC LIMIT 1"
        );
        self.query_one(&sql, (path_text(project), digest), read_check)
    }

    pub fn mark_asked(&self, id: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO asked_checks (id) VALUES (?)", [id])
    }

    /// Lists the latest 200 flags of all projects that wait for a ruling, oldest first.
    pub fn open_flags(&self) -> Result<Vec<ProposalCheck>> {
        let sql = format!(
            "SELECT {CHECK_COLUMNS} FROM (SELECT {CHECK_COLUMNS} FROM checks
            WHERE NOT is_ruled AND status IN ('conflicting', 'unknown') AND id NOT IN (SELECT id FROM asked_checks)
            ORDER BY at DESC LIMIT 200) ORDER BY at"
        );
        self.query_all(&sql, [], read_check)
    }

    /// Stores a rating of a check. The owner's rating is a ruling.
    pub fn rate(
        &self,
        id: &str,
        rating: Rating,
        is_ruling: bool,
        note: Option<&str>,
    ) -> Result<()> {
        self.execute(
            "UPDATE checks SET rating = ?, is_ruled = ?, note = ? WHERE id = ?",
            (rating.name(), is_ruling, note, id),
        )
    }

    /// Counts the project's checks of the last `days`, and how its conflicts were rated.
    pub fn impact(&self, project: &Path, days: u32, now: Time) -> Result<Impact> {
        let sql = "SELECT count(*) AS checks,
                count(*) FILTER (WHERE status = 'unknown') AS unknown,
                count(*) FILTER (WHERE status = 'conflicting') AS total,
                count(rating) FILTER (WHERE status = 'conflicting') AS adjudicated,
                count(*) FILTER (WHERE status = 'conflicting' AND is_ruled) AS by_owner,
                count(*) FILTER (WHERE status = 'conflicting' AND rating = 'correct') AS correct
            FROM checks WHERE project = ? AND at >= ?";
        let since = now.timestamp_millis() - i64::from(days) * MILLIS_PER_DAY;
        let impact = self.query_one(sql, (path_text(project), since), |row| {
            read_impact(row, days)
        })?;
        Ok(impact.unwrap_or_default())
    }
}

fn read_impact(row: &Row<'_>, days: u32) -> rusqlite::Result<Impact> {
    let adjudicated: u32 = row.get("adjudicated")?;
    let correct: u32 = row.get("correct")?;
    let precision = if adjudicated > 0 {
        Some(f64::from(correct) / f64::from(adjudicated))
    } else {
        None
    };
    Ok(Impact {
        days,
        checks: row.get("checks")?,
        unknown: row.get("unknown")?,
        total: row.get("total")?,
        adjudicated,
        by_owner: row.get("by_owner")?,
        correct,
        precision,
    })
}
