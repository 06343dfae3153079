//! Results of checks, and which checks the ledger measures.

use std::collections::BTreeMap;
use std::path::Path;

use super::column::{Columns, Millis, path_text};
use super::{Result, Store};
use crate::base::Keyword;
use crate::records::{CheckResult, Measure};

impl Store {
    /// Stores results. Those that the batch had before are removed, as when a file is imported or a task marked again.
    pub fn add_results(
        &self,
        project: &Path,
        batch: Option<&str>,
        results: &[CheckResult],
    ) -> Result<()> {
        let project = path_text(project);
        self.execute(
            "DELETE FROM results WHERE project = ? AND batch = ?",
            (&project, batch),
        )?;
        let sql = "INSERT INTO results (project, batch, at, witness, task, name, runs, passed)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        for result in results {
            let row = (
                &project,
                batch,
                Millis(result.at),
                result.witness.name(),
                &result.task,
                &result.check,
                result.runs,
                result.passed,
            );
            self.execute(sql, row)?;
        }
        Ok(())
    }

    pub fn has_batch(&self, project: &Path, batch: &str) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM results WHERE project = ? AND batch = ? LIMIT 1",
            (path_text(project), batch),
        )
    }

    pub fn results(&self, project: &Path) -> Result<Vec<CheckResult>> {
        self.query_all(
            "SELECT at, witness, task, name, runs, passed FROM results WHERE project = ? ORDER BY rowid",
            [path_text(project)],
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

    /// Sets which measure of the ledger stands for a check. `None` unbinds it.
    pub fn bind(&self, project: &Path, check: &str, measure: Option<Measure>) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO bindings (project, name, measure) VALUES (?, ?, ?)",
            (path_text(project), check, measure.map(Keyword::name)),
        )
    }

    /// Lists the project's checks that the ledger measures, by name.
    pub fn bindings(&self, project: &Path) -> Result<BTreeMap<String, Measure>> {
        let sql = "SELECT name, measure FROM bindings WHERE project = ? AND measure IS NOT NULL";
        let bindings = self.query_all(sql, [path_text(project)], |row| {
            Ok((row.get("name")?, row.text("measure")?))
        })?;
        Ok(bindings.into_iter().collect())
    }
}
