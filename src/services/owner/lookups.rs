//! What the faces may read of the store. Nothing here writes to it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Owner, OwnerError};
use crate::platform::copies::Copies;
use crate::platform::project::{Config, LayerFile, Project, RulesFile};
use crate::platform::store::{Filter, Revision, Token};
use crate::records::{Ask, Decision, Entry, EntryId, Grant, Impact, Snapshot, Time};
use crate::rules::compare::Recorded;
use crate::rules::in_force::Reach;

impl Owner {
    /// A value that changes whenever anyone writes to the store.
    pub fn revision(&self) -> Result<Revision, OwnerError> {
        Ok(self.store.revision()?)
    }

    /// The project around a folder, by a config that the caller has already read.
    pub fn project_with_config(
        &self,
        folder: &Path,
        config: &Config,
    ) -> Result<Project, OwnerError> {
        Ok(Project::containing(
            folder,
            &self.home,
            config,
            &self.store,
        )?)
    }

    /// A project's rules file as it is on disk and as it was accepted.
    pub fn layer_file(&self, file: RulesFile) -> Result<LayerFile, OwnerError> {
        Ok(LayerFile::read(file, Reach::Project, &self.store)?)
    }

    /// Every accepted version of a file, newest first.
    pub fn snapshots(&self, file: &Path) -> Result<Vec<Snapshot>, OwnerError> {
        Ok(self.store.snapshots(file)?)
    }

    pub fn latest_snapshot(&self, file: &Path) -> Result<Option<Snapshot>, OwnerError> {
        Ok(self.store.latest_snapshot(file)?)
    }

    pub fn entries(&self, filter: &Filter, limit: u32) -> Result<Vec<Entry>, OwnerError> {
        let mut entries = self.store.entries(filter, limit)?;
        self.check_copies(&mut entries);
        Ok(entries)
    }

    /// The entries that have a copy which has not been used. Copies that cannot be read are as good as gone.
    pub fn undoable_entries(&self) -> BTreeSet<EntryId> {
        match Copies::open_if_present(&self.home) {
            Ok(Some(copies)) => copies.undoable_entries().unwrap_or_default(),
            _ => BTreeSet::new(),
        }
    }

    /// A call was undoable when it was recorded. It no longer is once its copy has been used or pruned.
    pub(super) fn check_copies(&self, entries: &mut [Entry]) {
        let mut promised: Vec<&mut Entry> = entries
            .iter_mut()
            .filter(|entry| {
                entry.stakes.undoable && !entry.stakes.is_remote && entry.was_let_through()
            })
            .collect();
        if promised.is_empty() {
            return;
        }
        let kept = self.undoable_entries();
        promised.retain(|entry| !kept.contains(&entry.id));
        for entry in promised {
            entry.stakes.undoable = false;
            entry.stakes.undo = "no longer possible: it was undone, or its copy is gone".into();
        }
    }

    pub fn last_entry_id(&self) -> Result<EntryId, OwnerError> {
        Ok(self.store.last_entry_id()?)
    }

    /// The entries whose spends no longer count.
    pub fn voided_entries(&self) -> Result<Vec<EntryId>, OwnerError> {
        Ok(self.store.voided_entries()?)
    }

    /// The distinct steps of a project's recent entries, for a replay.
    pub fn history(&self, project: &Path) -> Result<Vec<Recorded>, OwnerError> {
        Ok(self.store.history(project)?)
    }

    pub fn ask(&self, id: EntryId) -> Result<Option<Ask>, OwnerError> {
        Ok(self.store.ask(id)?)
    }

    /// The grants that still hold, in one project or in all.
    pub fn grants(&self, project: Option<&Path>, now: Time) -> Result<Vec<Grant>, OwnerError> {
        Ok(self.store.grants(project, now)?)
    }

    pub fn tokens(&self) -> Result<Vec<Token>, OwnerError> {
        Ok(self.store.tokens()?)
    }

    /// The project's own decisions and the organisation's.
    pub fn recorded_decisions(&self, project: &Path) -> Result<Vec<Decision>, OwnerError> {
        Ok(self.decisions(project)?.standing()?.decisions)
    }

    /// How many proposals were checked and flagged in the last days, and how often rightly.
    pub fn impact(&self, project: &Path, days: u32, now: Time) -> Result<Impact, OwnerError> {
        Ok(self.store.impact(project, days, now)?)
    }

    /// The projects and settings files for which the owner connected this host.
    pub fn connections(&self, host: &str) -> Result<Vec<PathBuf>, OwnerError> {
        Ok(self.store.connections(host)?)
    }

    /// When the agent last called from within the folder.
    pub fn last_call(&self, agent: &str, folder: &Path) -> Result<Option<Time>, OwnerError> {
        Ok(self.store.last_call(agent, folder)?)
    }

    pub fn has_hook_call_since(
        &self,
        host: &str,
        folder: &Path,
        since: Time,
    ) -> Result<bool, OwnerError> {
        Ok(self.store.has_hook_call_since(host, folder, since)?)
    }
}
