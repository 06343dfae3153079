//! What waits for the owner in a project's decision records: one that is proposed, and those that were dropped.

use std::path::{Path, PathBuf};

use super::{Item, ItemId, Owner, OwnerError};
use crate::base::{count, excerpt, join, last_part, short_path};
use crate::platform::project::{FileError, RulesFile, write_text};
use crate::platform::store::{Durability, RecordKind};
use crate::records::Decision;
use crate::rules::Part;
use crate::rules::policy::{Fingerprint, with_decision_source};
use crate::services::decisions::{USUAL_FOLDER, wording_of, write_record};

#[derive(Debug, Clone, PartialEq)]
pub struct RecordsChange {
    pub project: PathBuf,
    pub decisions: Vec<Decision>,
    /// Who proposes the decision. With none, these are decisions that the project's files no longer have.
    pub proposer: Option<String>,
}

impl RecordsChange {
    /// It names the exact decisions, so that a yes cannot drop one that went missing later.
    pub fn id(&self) -> ItemId {
        let wordings = join(self.decisions.iter().map(wording_of), " ");
        let identity = format!("{:?}", (&self.project, &self.proposer, wordings));
        ItemId::Records(format!("{:.16}", Fingerprint::of(&identity)))
    }

    pub fn label(&self) -> String {
        let titles = join(self.decisions.iter().map(|decision| &decision.title), "; ");
        match &self.proposer {
            Some(proposer) => format!("{} proposes: {titles}", excerpt(proposer)),
            None => format!(
                "{} dropped or reworded: {titles}",
                count(self.decisions.len(), "decision")
            ),
        }
    }

    /// What each answer does.
    pub fn explanation(&self) -> &'static str {
        match self.proposer {
            Some(_) => "A yes writes it as a record in the project, for you to commit.",
            None => {
                "The project's files no longer say this. It still holds until you accept that, which loosens the rules."
            }
        }
    }
}

impl Owner {
    /// Those of all projects. It reads their decision records from the disk.
    pub fn records_changes(&self) -> Result<Vec<Item>, OwnerError> {
        let mut items = Vec::new();
        for record in self.store.decision_records(RecordKind::Proposed, None)? {
            items.push(Item::Records(RecordsChange {
                project: record.project,
                decisions: vec![record.decision],
                proposer: Some(record.proposer),
            }));
        }
        for project in self.store.projects_with_seen_decisions()? {
            if project.is_dir() {
                items.extend(self.dropped_decisions(&project)?.map(Item::Records));
            }
        }
        Ok(items)
    }

    /// It also notes the decisions that are there now, so that their going is noticed.
    pub fn dropped_decisions(&self, folder: &Path) -> Result<Option<RecordsChange>, OwnerError> {
        let project = self.project_around(folder)?.root;
        let decisions = self.decisions(&project)?.standing()?.dropped;
        Ok((!decisions.is_empty()).then_some(RecordsChange {
            project,
            decisions,
            proposer: None,
        }))
    }

    pub(super) fn answer_records(&self, id: &ItemId, is_yes: bool) -> Result<String, OwnerError> {
        let Some(Item::Records(change)) = self
            .records_changes()?
            .into_iter()
            .find(|item| item.id() == *id)
        else {
            return Err(OwnerError::NotFound(format!(
                "`{id}` no longer waits: it was answered, or the files changed again"
            )));
        };
        match (&change.proposer, change.decisions.as_slice()) {
            (Some(proposer), [decision]) => self.answer_proposed(&change.project, decision, proposer, is_yes),
            _ if is_yes => self.accept_dropped(&change),
            _ => Err(OwnerError::Refused(
                "they hold meanwhile: put their records back, such as with `git restore`, and this goes away".into(),
            )),
        }
    }

    pub fn accept_dropped(&self, change: &RecordsChange) -> Result<String, OwnerError> {
        self.store.write(Durability::Full, || {
            for decision in &change.decisions {
                self.store.remove_decision_record(
                    RecordKind::Seen,
                    &change.project,
                    &wording_of(decision),
                )?;
            }
            Ok(format!(
                "Dropped {}",
                count(change.decisions.len(), "decision")
            ))
        })
    }

    fn answer_proposed(
        &self,
        project: &Path,
        decision: &Decision,
        proposer: &str,
        is_yes: bool,
    ) -> Result<String, OwnerError> {
        let id = wording_of(decision);
        let message = if is_yes {
            let file = write_record(&self.place_for_records(project)?, decision)?;
            format!("Wrote {}, for you to commit", short_path(&file))
        } else {
            self.store.put_decision_record(
                RecordKind::Declined,
                project,
                &id,
                decision,
                proposer,
            )?;
            format!("Declined: {}", excerpt(&decision.title))
        };
        self.store
            .remove_decision_record(RecordKind::Proposed, project, &id)?;
        Ok(message)
    }

    /// The project's folder of records or its DECISIONS.md. With neither, the usual folder is added to its settings.
    fn place_for_records(&self, project: &Path) -> Result<PathBuf, OwnerError> {
        let mut sources = self.decisions(project)?.sources();
        sources.retain(|source| {
            let takes_records = source.extension().is_none()
                || last_part(source).eq_ignore_ascii_case("DECISIONS.md");
            takes_records && source.starts_with(project)
        });
        if let Some(source) = sources.into_iter().next() {
            return Ok(source);
        }
        let layer = self.layer_file(RulesFile::at(project))?;
        let path = layer.file.path_of(Part::Settings);
        let settings = with_decision_source(&layer.file.read_beside().settings, USUAL_FOLDER)
            .map_err(|error| FileError::content(&path, error))?;
        match &layer.disk {
            Some(disk) if layer.is_accepted() => {
                self.save(
                    &layer.file,
                    Some(disk),
                    &disk.clone().with(Part::Settings, settings),
                )?;
            }
            // Saving would accept an edit that the owner has not reviewed.
            _ => write_text(&path, &settings)?,
        }
        Ok(project.join(USUAL_FOLDER))
    }
}
