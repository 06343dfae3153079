//! Results of checks, and which checks the ledger measures.

use std::collections::BTreeMap;
use std::path::Path;

use super::column::{Columns, Millis, path};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{CheckResult, Measure};

impl Store {
    /// Results that share a batch replace those that it had: a file that is imported again, or a task marked again.
    pub fn add_results(
        &self,
        project: &Path,
        batch: Option<&str>,
        results: &[CheckResult],
    ) -> Result<()> {
        self.run(
            "DELETE FROM results WHERE project = ? AND batch = ?",
            (path(project), batch),
        )?;
        results.iter().try_for_each(
            |CheckResult {
                 at,
                 witness,
                 task,
                 check,
                 runs,
                 passed,
             }| {
                self.run(
                    "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        path(project),
                        batch,
                        Millis(*at),
                        witness.name(),
                        task,
                        check,
                        runs,
                        passed,
                    ),
                )
                .map(drop)
            },
        )
    }

    pub fn has_batch(&self, project: &Path, batch: &str) -> Result<bool> {
        Ok(self
            .one(
                "SELECT 1 FROM results WHERE project = ? AND batch = ? LIMIT 1",
                (path(project), batch),
                |_| Ok(()),
            )?
            .is_some())
    }

    pub fn results(&self, project: &Path) -> Result<Vec<CheckResult>> {
        self.all(
            "SELECT * FROM results WHERE project = ?",
            [path(project)],
            |row| {
                Ok(CheckResult {
                    at: row.time("at")?,
                    witness: row.text("witness")?,
                    task: row.get("task")?,
                    check: row.get("name")?,
                    runs: row.get("runs")?,
                    passed: row.get("passed")?,
                })
            },
        )
    }

    pub fn bind(&self, project: &Path, check: &str, measure: Option<Measure>) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO bindings VALUES (?, ?, ?)",
            (path(project), check, measure.map(Keyword::name)),
        )
        .map(drop)
    }

    pub fn bindings(&self, project: &Path) -> Result<BTreeMap<String, Measure>> {
        let sql = "SELECT name, measure FROM bindings WHERE project = ? AND measure IS NOT NULL";
        Ok(self
            .all(sql, [path(project)], |row| {
                Ok((row.get("name")?, row.text("measure")?))
            })?
            .into_iter()
            .collect())
    }
}
