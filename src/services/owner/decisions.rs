//! Keeping decisions, and having the last word on a flag.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Owner, OwnerError};
use crate::base::{count, excerpt};
use crate::platform::store::Durability;
use crate::records::{Decision, DecisionScope, DecisionStatus, Rating};
use crate::services::decisions::{Decisions, read_decisions};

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
    pub fn decisions(&self, project: &Path) -> Decisions<'_> {
        Decisions {
            home: &self.home,
            store: &self.store,
            project: project.into(),
        }
    }

    /// One with no id is new. `supersedes` names the one that it replaces.
    pub fn keep_decision(
        &self,
        project: &Path,
        mut decision: Decision,
        supersedes: Option<&str>,
    ) -> Result<Decision, OwnerError> {
        (!decision.title.trim().is_empty())
            .then_some(())
            .ok_or_else(|| OwnerError::Invalid("a decision needs a title".into()))?;
        self.store.write(Durability::Full, || {
            if decision.id.is_empty() {
                decision.id = self.store.next_decision_id()?;
            }
            if let Some(id) = supersedes {
                let old = self
                    .store
                    .decisions(project)?
                    .into_iter()
                    .find(|old| old.id == id && old.id != decision.id);
                let old = old.ok_or_else(|| {
                    OwnerError::NotFound(format!(
                        "there is no other decision `{}`: `alignment decisions list` shows them",
                        excerpt(id)
                    ))
                })?;
                self.store.put_decision(
                    project,
                    &Decision {
                        status: DecisionStatus::Superseded,
                        superseded_by: Some(decision.id.clone()),
                        ..old
                    },
                )?;
            }
            Ok(self
                .store
                .put_decision(project, &decision)
                .map(|()| decision)?)
        })
    }

    /// What can be read is kept, and the rest is named. Importing again updates.
    pub fn import_decisions(
        &self,
        path: &Path,
        (tree, project): (&Path, &Path),
        scope: Option<DecisionScope>,
    ) -> Result<ImportSummary, OwnerError> {
        let mut imported = read_decisions(path, tree, scope)?;
        let mut summary = ImportSummary {
            skipped: imported.skipped,
            errors: imported.faults.iter().map(ToString::to_string).collect(),
            ..Default::default()
        };
        self.store.write(Durability::Full, || {
            let known = self.store.decisions(project)?;
            // Every folder of records has a number 1. Those of a second folder are told apart by its name.
            let folder = |decision: &Decision| {
                decision
                    .url
                    .as_ref()
                    .filter(|url| !url.contains("://"))
                    .and_then(|url| Some(Path::new(url).parent()?.to_owned()))
            };
            let clashes = |new: &&Decision| {
                known.iter().any(|old| {
                    old.id == new.id && folder(old) != folder(new) && old.title != new.title
                })
            };
            let prefix = imported
                .decisions
                .iter()
                .find(clashes)
                .and_then(folder)
                .map(|folder| format!("{}/", folder.display()));
            for decision in &mut imported.decisions {
                [&mut decision.id]
                    .into_iter()
                    .chain(&mut decision.superseded_by)
                    .for_each(|id| id.insert_str(0, prefix.as_deref().unwrap_or_default()));
                let old = known.iter().find(|old| old.id == decision.id);
                if let Some(old) = old.filter(|_| scope.is_none() && folder(decision).is_some()) {
                    decision.scope = old.scope;
                }
                *match old {
                    None => &mut summary.added,
                    Some(old) if old == decision => &mut summary.unchanged,
                    Some(_) => &mut summary.updated,
                } += 1;
                self.store.put_decision(project, decision)?;
            }
            Ok(summary)
        })
    }

    /// A flag that was right stops the proposal, and one that was wrong lets it go ahead. It outranks an agent's
    /// rating.
    pub fn rule(
        &self,
        id: &str,
        rating: Rating,
        note: Option<String>,
    ) -> Result<String, OwnerError> {
        self.store.write(Durability::Full, || {
            let check = self
                .store
                .check(id)?
                .filter(|check| check.outcome.is_flag());
            let check = check.ok_or_else(|| {
                OwnerError::NotFound(format!(
                    "no flag has the id `{}`: `alignment queue` lists them",
                    excerpt(id)
                ))
            })?;
            match check.rating.filter(|_| check.is_ruled) {
                Some(earlier) if earlier != rating => {
                    return Err(OwnerError::Conflict(format!(
                        "that flag was already ruled {earlier}, and a ruling is final"
                    )));
                }
                Some(_) => {}
                None => self.store.rate(id, rating, true, note.as_deref())?,
            }
            Ok(if rating == Rating::Correct {
                "The flag was right: the proposal stops."
            } else {
                "The flag was wrong: the proposal may go ahead."
            }
            .into())
        })
    }
}
