//! The decisions that hold in a project: those in the files that its settings name, and those in the store.
//!
//! INVARIANT: an agent can edit those files. So a decision that was once seen there holds until the owner drops it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::import::{numbered_id, read_records};
use super::{DecisionError, Decisions, lists};
use crate::base::last_part;
use crate::platform::project::{MAX_INPUT_BYTES, RulesFile, Tree, read_text, resolve};
use crate::platform::store::{DecisionRecord, Durability, RecordKind};
use crate::records::{Decision, DecisionStatus};
use crate::rules::policy::{Fingerprint, read_decision_sources};

#[derive(Debug, Default)]
pub struct Standing {
    pub decisions: Vec<Decision>,
    /// Those of them that the files no longer have, and whose dropping the owner has not accepted.
    pub dropped: Vec<Decision>,
    /// What could not be read. It may hide a decision.
    pub faults: Vec<String>,
    /// The sources that the settings name, and in which there is no decision.
    pub empty_sources: Vec<PathBuf>,
}

impl Standing {
    pub fn of(decisions: Vec<Decision>) -> Self {
        Self {
            decisions,
            ..Self::default()
        }
    }

    pub fn active(&self) -> impl Iterator<Item = &Decision> {
        self.decisions
            .iter()
            .filter(|decision| decision.status == DecisionStatus::Active)
    }
}

/// Names a decision by what it says, so that one which only moves or is renumbered is not dropped.
pub fn wording_of(decision: &Decision) -> String {
    let words: Vec<_> = decision.summary.split_whitespace().collect();
    Fingerprint::of(&words.join(" ")).to_string()
}

impl Decisions<'_> {
    /// The files and folders that the settings name, as they are on disk or were accepted.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut settings = Vec::new();
        for layer in &self.project.layers {
            for version in layer.disk.iter().chain(layer.accepted_sources()) {
                settings.push((layer.file.folder().to_owned(), version.settings.clone()));
            }
        }
        // A project may keep decisions and have no rules.
        if self.project.topmost_file().is_none() {
            let beside = RulesFile::at(&self.project.tree).read_beside();
            settings.push((self.project.tree.clone(), beside.settings));
        }
        let mut sources = Vec::new();
        for (folder, text) in settings {
            for name in read_decision_sources(&text) {
                let source = folder.join(name.trim_start_matches("./").trim_end_matches('/'));
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        sources
    }

    pub fn standing(&self) -> Result<Standing, DecisionError> {
        let mut standing = Standing::default();
        let sources = self.sources();
        for source in &sources {
            self.read_source(source, &mut standing);
        }
        let in_files: HashSet<_> = standing.active().map(wording_of).collect();
        let seen = self
            .store
            .decision_records(RecordKind::Seen, Some(&self.project.root))?;
        self.remember(&standing, &seen)?;

        let mut stored = self.store.decisions(&self.project.root)?;
        // One that was imported from a file that is now followed would be there twice, and never change.
        stored.retain(|old| {
            !standing
                .decisions
                .iter()
                .any(|new| new.url == old.url && new.title == old.title)
        });
        add_with_free_ids(&mut standing.decisions, stored, "stored");
        for record in seen {
            // A source stays among these until the owner has accepted settings without it, and so without its decisions.
            let file = self
                .project
                .tree
                .join(record.decision.url.as_deref().unwrap_or_default());
            let is_followed = sources.iter().any(|source| file.starts_with(source));
            if is_followed && !in_files.contains(&record.id) {
                standing.dropped.push(record.decision);
            }
        }
        add_with_free_ids(&mut standing.decisions, standing.dropped.clone(), "earlier");
        Ok(standing)
    }

    /// What another worktree adds is not the project's yet, and would otherwise seem dropped in the main one.
    fn remember(&self, standing: &Standing, seen: &[DecisionRecord]) -> Result<(), DecisionError> {
        let seen: HashMap<_, _> = seen
            .iter()
            .map(|record| (&record.id, &record.decision.url))
            .collect();
        let mut new: Vec<_> = standing
            .active()
            .map(|decision| (wording_of(decision), decision))
            .collect();
        // Two files may say the same, and would take turns to be written.
        let mut wordings = HashSet::new();
        new.retain(|(wording, _)| wordings.insert(wording.clone()));
        new.retain(|(wording, decision)| seen.get(wording) != Some(&&decision.url));
        if new.is_empty() || self.project.tree != self.project.root {
            return Ok(());
        }
        self.store.write(Durability::Normal, || {
            for (wording, decision) in new {
                self.store.put_decision_record(
                    RecordKind::Seen,
                    &self.project.root,
                    &wording,
                    decision,
                    "",
                )?;
            }
            Ok(())
        })
    }

    fn read_source(&self, source: &Path, standing: &mut Standing) {
        let tree = &self.project.tree;
        let name = source
            .strip_prefix(tree)
            .unwrap_or(source)
            .display()
            .to_string();
        let own_tree = Tree::containing(source).map_or_else(|| tree.clone(), |own| own.root);
        // A cloned project could otherwise have any file on this machine sent to the judge, through a link.
        if !resolve(source).starts_with(own_tree) && !source.starts_with(&self.home.config) {
            return standing
                .faults
                .push(format!("{name} lies outside its project"));
        }
        let mut found = Vec::new();
        if source.is_dir() || (source.exists() && numbered_id(&last_part(source)).is_some()) {
            let imported = read_records(source, tree);
            standing
                .faults
                .extend(imported.faults.iter().map(ToString::to_string));
            found = imported.decisions;
        } else {
            match read_text(source, MAX_INPUT_BYTES) {
                Ok(text) => found = lists::read(&name, &text),
                Err(error) if error.is_missing() => {}
                Err(error) => standing.faults.push(error.to_string()),
            }
        }
        if found.is_empty() {
            standing.empty_sources.push(name.clone().into());
        }
        add_with_free_ids(&mut standing.decisions, found, &name);
    }
}

/// Every folder of records has a number 1, and a judge answers by id.
fn add_with_free_ids(decisions: &mut Vec<Decision>, more: Vec<Decision>, prefix: &str) {
    let mut taken: HashSet<_> = decisions
        .iter()
        .map(|decision| decision.id.clone())
        .collect();
    for mut decision in more {
        while !taken.insert(decision.id.clone()) {
            decision.id = format!("{prefix}/{}", decision.id);
        }
        decisions.push(decision);
    }
}
