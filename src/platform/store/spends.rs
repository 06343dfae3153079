//! What was permitted to be spent. Sums are made here, as SQLite would add decimals as floats.

use std::path::Path;

use super::column::{Columns, Millis, path};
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
        for index in steps {
            let amount = entry
                .steps
                .get(index)
                .map_or(Amount::ZERO, |step| step.step.spends());
            if amount > Amount::ZERO {
                let row = (
                    Millis(now),
                    entry.id.0,
                    index as i64,
                    path(&entry.project),
                    &entry.task,
                    amount.to_string(),
                );
                self.make_durable();
                self.run("INSERT INTO spends VALUES (?, ?, ?, ?, ?, ?, 0)", row)?;
            }
        }
        Ok(())
    }

    /// A spend dated in the future counts too, so that setting the clock back frees nothing.
    pub fn standing(&self, project: &Path, task: Option<&str>, now: Time) -> Result<SpendTotals> {
        let longest = Period::ALL
            .iter()
            .filter_map(|period| period.window())
            .max()
            .unwrap_or_default();
        let sql =
            "SELECT at, amount, project = ?1 AS here, coalesce(task = ?2, 0) AS ours FROM spends
            WHERE NOT voided AND (at > ?3 OR task = ?2)";
        let mut standing = SpendTotals::default();
        self.all(sql, (path(project), task, Millis(now - longest)), |row| {
            let (at, amount, here, ours) = (
                row.time("at")?,
                row.text("amount")?,
                row.get("here")?,
                row.get("ours")?,
            );
            for &period in Period::ALL
                .iter()
                .filter(|period| period.window().map_or(ours, |window| at > now - window))
            {
                standing.everywhere.add(period, amount);
                if here {
                    standing.project.add(period, amount);
                }
            }
            Ok(())
        })?;
        Ok(standing)
    }

    /// Returns the amount that no longer counts.
    pub fn void_spends(&self, entry: EntryId) -> Result<Amount> {
        let sql = "UPDATE spends SET voided = 1 WHERE entry = ? AND NOT voided RETURNING amount";
        Ok(self
            .all(sql, [entry.0], |row| row.text::<Amount>("amount"))?
            .into_iter()
            .sum())
    }

    /// Those that count, oldest first.
    pub fn spends(&self, project: &Path) -> Result<Vec<Spend>> {
        self.all(
            "SELECT at, task, amount FROM spends WHERE project = ? AND NOT voided ORDER BY at",
            [path(project)],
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
        self.all(
            "SELECT DISTINCT entry FROM spends WHERE voided",
            [],
            |row| row.get(0).map(EntryId),
        )
    }
}
