//! Recording and importing decisions, and ruling on flagged proposals.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Owner, OwnerError};
use crate::base::{count, excerpt};
use crate::platform::store::Durability;
use crate::records::{Decision, DecisionScope, DecisionStatus, Rating};
use crate::services::decisions::{Decisions, read_decisions};

/// What an import of decisions did, and what it could not read.
#[derive(Debug, Default, Serialize)]
pub struct ImportSummary {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: Vec<PathBuf>,
    pub errors: Vec<String>,
}

impl std::fmt::Display for ImportSummary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Added {}, updated {}, left {} unchanged.",
            count(self.added, "decision"),
            self.updated,
            self.unchanged
        )
    }
}

impl Owner {
    /// The service that checks proposals against the decisions of the project around that folder.
    pub fn decisions(&self, folder: &Path) -> Result<Decisions<'_>, OwnerError> {
        Ok(Decisions::new(
            &self.home,
            &self.store,
            self.project_around(folder)?,
        ))
    }

    /// Stores a decision, and gives it an id if it has none. `supersedes` names the one that it replaces.
    pub fn keep_decision(
        &self,
        project: &Path,
        mut decision: Decision,
        supersedes: Option<&str>,
    ) -> Result<Decision, OwnerError> {
        if decision.title.trim().is_empty() {
            return Err(OwnerError::Invalid("a decision needs a title".into()));
        }
        self.store.write(Durability::Full, || {
            if decision.id.is_empty() {
                decision.id = self.store.next_decision_id()?;
            }
            if let Some(old_id) = supersedes {
                self.supersede(project, old_id, &decision.id)?;
            }
            self.store.put_decision(project, &decision)?;
            Ok(decision)
        })
    }

    fn supersede(&self, project: &Path, old_id: &str, new_id: &str) -> Result<(), OwnerError> {
        let decisions = self.store.decisions(project)?;
        // A decision cannot replace itself.
        let Some(mut old) = decisions
            .into_iter()
            .find(|old| old.id == old_id && old.id != new_id)
        else {
            return Err(OwnerError::NotFound(format!(
                "there is no other decision `{}`: `alignment decisions list` shows them",
                excerpt(old_id)
            )));
        };
        old.status = DecisionStatus::Superseded;
        old.superseded_by = Some(new_id.into());
        Ok(self.store.put_decision(project, &old)?)
    }

    /// Stores the decisions that can be read at `path`, and names the rest. Importing again updates them.
    pub fn import_decisions(
        &self,
        path: &Path,
        (tree, project): (&Path, &Path),
        scope: Option<DecisionScope>,
    ) -> Result<ImportSummary, OwnerError> {
        let imported = read_decisions(path, tree, scope)?;
        let mut decisions = imported.decisions;
        let mut summary = ImportSummary {
            skipped: imported.skipped,
            errors: imported.faults.iter().map(ToString::to_string).collect(),
            ..ImportSummary::default()
        };
        self.store.write(Durability::Full, || {
            let stored = self.store.decisions(project)?;
            prefix_clashing_ids(&mut decisions, &stored);
            for decision in &mut decisions {
                let old = stored.iter().find(|old| old.id == decision.id);
                // Importing a folder again must not undo the scope that the owner chose for it.
                if let Some(old) = old
                    && scope.is_none()
                    && source_folder(decision).is_some()
                {
                    decision.scope = old.scope;
                }
                match old {
                    None => summary.added += 1,
                    Some(old) if old == decision => summary.unchanged += 1,
                    Some(_) => summary.updated += 1,
                }
                self.store.put_decision(project, decision)?;
            }
            Ok(summary)
        })
    }

    /// Rules on a flag, which outranks an agent's rating. A flag that was right stops the proposal, and one that was
    /// wrong lets it go ahead.
    pub fn rule(
        &self,
        id: &str,
        rating: Rating,
        note: Option<String>,
    ) -> Result<String, OwnerError> {
        self.store.write(Durability::Full, || {
            let Some(flag) = self
                .store
                .check(id)?
                .filter(|check| check.outcome.is_flag())
            else {
                return Err(OwnerError::NotFound(format!(
                    "no flag has the id `{}`: `alignment queue` lists them",
                    excerpt(id)
                )));
            };
            let earlier_ruling = if flag.is_ruled { flag.rating } else { None };
            match earlier_ruling {
                None => Ok(self.store.rate(id, rating, true, note.as_deref())?),
                Some(earlier) if earlier == rating => Ok(()),
                // The agent may already have acted on the earlier ruling.
                Some(earlier) => Err(OwnerError::Conflict(format!(
                    "that flag was already ruled {earlier}, and a ruling is final"
                ))),
            }
        })?;
        let message = match rating {
            Rating::Correct => "The flag was right: the proposal stops.",
            Rating::Incorrect => "The flag was wrong: the proposal may go ahead.",
        };
        Ok(message.into())
    }
}

/// Every folder of records has a number 1. So that a second folder does not overwrite the first, all its ids get the
/// folder's name in front if any of them is taken.
fn prefix_clashing_ids(imported: &mut [Decision], stored: &[Decision]) {
    let clashing = imported
        .iter()
        .find(|new| stored.iter().any(|old| ids_clash(old, new)));
    let Some(folder) = clashing.and_then(source_folder) else {
        return;
    };
    let prefix = format!("{}/", folder.display());
    for decision in imported {
        decision.id.insert_str(0, &prefix);
        if let Some(successor) = &mut decision.superseded_by {
            successor.insert_str(0, &prefix);
        }
    }
}

/// Whether two different decisions have one id. With the same folder or title, it is one decision, edited or moved.
fn ids_clash(old: &Decision, new: &Decision) -> bool {
    old.id == new.id && source_folder(old) != source_folder(new) && old.title != new.title
}

/// The folder of the file that a decision was read from. A link has none.
fn source_folder(decision: &Decision) -> Option<&Path> {
    let url = decision.url.as_ref()?;
    if url.contains("://") {
        return None;
    }
    Path::new(url).parent()
}
