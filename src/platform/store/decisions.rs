//! Recorded decisions, and a cache of what the models made of their text.

use std::path::{Path, PathBuf};

use super::column::{Columns, Json, path_text};
use super::{Result, Store};
use crate::base::{Keyword, keywords};
use crate::records::{Decision, DecisionScope};

keywords! {
    pub enum RecordKind as "kind of record" {
        /// It was in the project's files, and holds until the owner drops it.
        Seen = "seen",
        Proposed = "proposed",
        /// It is kept so that it is not proposed again.
        Declined = "declined",
    }
}

/// A decision that belongs in a project's files.
#[derive(Debug, Clone, PartialEq)]
pub struct DecisionRecord {
    pub project: PathBuf,
    pub id: String,
    pub decision: Decision,
    pub proposer: String,
}

impl Store {
    /// Those of one project, or of all.
    pub fn decision_records(
        &self,
        kind: RecordKind,
        project: Option<&Path>,
    ) -> Result<Vec<DecisionRecord>> {
        let sql = "SELECT project, id, decision, proposer FROM decision_records
            WHERE kind = ? AND project = coalesce(?, project)";
        self.query_all(sql, (kind.name(), project.map(path_text)), |row| {
            Ok(DecisionRecord {
                project: row.path("project")?,
                id: row.get("id")?,
                decision: row.json("decision")?,
                proposer: row.get("proposer")?,
            })
        })
    }

    pub fn projects_with_seen_decisions(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT DISTINCT project FROM decision_records WHERE kind = 'seen'";
        self.query_all(sql, [], |row| row.path("project"))
    }

    pub fn put_decision_record(
        &self,
        kind: RecordKind,
        project: &Path,
        id: &str,
        decision: &Decision,
        proposer: &str,
    ) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO decision_records (kind, project, id, decision, proposer) VALUES (?, ?, ?, ?, ?)",
            (kind.name(), path_text(project), id, Json(decision), proposer),
        )
    }

    pub fn remove_decision_record(&self, kind: RecordKind, project: &Path, id: &str) -> Result<()> {
        let sql = "DELETE FROM decision_records WHERE kind = ? AND project = ? AND id = ?";
        self.execute(sql, (kind.name(), path_text(project), id))
    }

    /// Lists the project's own decisions and the organisation's, in the order that they were added.
    pub fn decisions(&self, project: &Path) -> Result<Vec<Decision>> {
        self.query_all(
            "SELECT body FROM decisions WHERE project IN ('', ?) ORDER BY rowid",
            [path_text(project)],
            |row| row.json("body"),
        )
    }

    /// Stores a decision, in place of the one with that id that this project sees.
    pub fn put_decision(&self, project: &Path, decision: &Decision) -> Result<()> {
        let owner = if decision.scope == DecisionScope::Team {
            path_text(project)
        } else {
            "".into()
        };
        let sql = "UPDATE decisions SET project = ?1, body = ?2
            WHERE rowid = (SELECT rowid FROM decisions WHERE id = ?3 AND project IN ('', ?4) ORDER BY project DESC)";
        // The organisation's decisions belong to no project, and are stored under an empty one.
        if self.execute_counted(
            sql,
            (&owner, Json(decision), &decision.id, path_text(project)),
        )? == 0
        {
            self.execute(
                "INSERT INTO decisions (project, id, body) VALUES (?, ?, ?)",
                (&owner, &decision.id, Json(decision)),
            )?;
        }
        Ok(())
    }

    /// Returns an id that is free in all projects, so that an organisation's decision shares none with a team's.
    pub fn next_decision_id(&self) -> Result<String> {
        let sql = "SELECT 'd-' || (coalesce(max(CAST(substr(id, 3) AS INTEGER)), 0) + 1) FROM decisions WHERE id LIKE 'd-%'";
        Ok(self
            .query_one(sql, [], |row| row.get(0))?
            .unwrap_or_default())
    }

    /// Returns what a model gave for a text, if that was kept. It can always be worked out again.
    pub fn memo(&self, key: &str) -> Result<Option<Vec<f32>>> {
        self.query_one("SELECT numbers FROM memos WHERE key = ?", [key], |row| {
            row.json("numbers")
        })
    }

    pub fn keep_memo(&self, key: &str, numbers: &[f32]) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO memos (key, numbers) VALUES (?, ?)",
            (key, Json(numbers)),
        )
    }
}
