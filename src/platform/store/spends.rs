//! What was permitted to be spent. Sums are made here, as SQLite would add decimals as floats.

use std::path::Path;

use rusqlite::Row;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{Entry, EntryId, Spend, Time};
use crate::rules::in_force::SpendTotals;
use crate::rules::policy::{Amount, Period};

impl Store {
    /// Counts these steps of the entry as spent.
    pub fn add_spends(
        &self,
        entry: &Entry,
        steps: impl IntoIterator<Item = usize>,
        now: Time,
    ) -> Result<()> {
        let sql = "INSERT INTO spends (at, entry, step, project, task, amount, voided) VALUES (?, ?, ?, ?, ?, ?, 0)";
        for index in steps {
            let Some(step) = entry.steps.get(index) else {
                continue;
            };
            let amount = step.step.spends();
            if amount > Amount::ZERO {
                // A lost spend would let the same money be spent again.
                self.make_durable();
                let row = (
                    Millis(now),
                    entry.id.0,
                    index as i64,
                    path_text(&entry.project),
                    &entry.task,
                    amount.to_string(),
                );
                self.execute(sql, row)?;
            }
        }
        Ok(())
    }

    /// Adds up what has been spent in each period, in this project and everywhere. A spend dated in the future counts
    /// too, so that setting the clock back frees nothing.
    pub fn spend_totals(
        &self,
        project: &Path,
        task: Option<&str>,
        now: Time,
    ) -> Result<SpendTotals> {
        let longest_window = Period::ALL
            .iter()
            .filter_map(|period| period.window())
            .max()
            .unwrap_or_default();
        let sql =
            "SELECT at, amount, project = ?1 AS is_in_project, coalesce(task = ?2, 0) AS is_in_task
            FROM spends WHERE NOT voided AND (at > ?3 OR task = ?2)";
        let params = (path_text(project), task, Millis(now - longest_window));
        let mut totals = SpendTotals::default();
        self.query_all(sql, params, |row| add_to_totals(row, now, &mut totals))?;
        Ok(totals)
    }

    /// Stops counting an entry's spends, and returns their sum.
    pub fn void_spends(&self, entry: EntryId) -> Result<Amount> {
        let sql = "UPDATE spends SET voided = 1 WHERE entry = ? AND NOT voided RETURNING amount";
        let amounts: Vec<Amount> = self.query_all(sql, [entry.0], |row| row.text("amount"))?;
        Ok(amounts.into_iter().sum())
    }

    /// Lists the project's spends that still count, oldest first.
    pub fn spends(&self, project: &Path) -> Result<Vec<Spend>> {
        self.query_all(
            "SELECT at, task, amount FROM spends WHERE project = ? AND NOT voided ORDER BY at",
            [path_text(project)],
            |row| {
                Ok(Spend {
                    at: row.time("at")?,
                    task: row.get("task")?,
                    amount: row.text("amount")?,
                })
            },
        )
    }

    pub fn voided_entries(&self) -> Result<Vec<EntryId>> {
        self.query_all(
            "SELECT DISTINCT entry FROM spends WHERE voided",
            [],
            |row| row.get(0).map(EntryId),
        )
    }
}

/// Adds one spend to the total of each period that it falls in.
fn add_to_totals(row: &Row<'_>, now: Time, totals: &mut SpendTotals) -> rusqlite::Result<()> {
    let at = row.time("at")?;
    let amount: Amount = row.text("amount")?;
    let is_in_project: bool = row.get("is_in_project")?;
    let is_in_task: bool = row.get("is_in_task")?;
    for &period in Period::ALL.iter() {
        let is_in_period = match period.window() {
            Some(window) => at > now - window,
            None => is_in_task,
        };
        if !is_in_period {
            continue;
        }
        totals.everywhere.add(period, amount);
        if is_in_project {
            totals.project.add(period, amount);
        }
    }
    Ok(())
}
