//! Keeping results, and reading a project's score and a task's report.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::Utc;

use super::{Owner, OwnerError};
use crate::base::{excerpt, one_of};
use crate::platform::project::{FileError, RulesFile, read_input, today};
use crate::platform::store::{Durability, Filter};
use crate::records::score::{Report, Scorecard, measured, read_results};
use crate::records::{CheckResult, Measure, TaskSummary, Time, Witness};
use crate::rules::eval::PackResult;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Fingerprint, Policy};
use crate::tagger::tag_example;

/// Everything that a project's score is computed from.
#[derive(Debug, Clone, Default)]
pub struct Runs {
    /// The stored results, the measured ones and those in the project's results file, oldest first.
    pub results: Vec<CheckResult>,
    /// The measure that each bound check takes its results from.
    pub bindings: BTreeMap<String, Measure>,
    /// The project's tasks, newest first.
    pub tasks: Vec<TaskSummary>,
}

/// The results in one file.
struct Batch {
    /// A fingerprint of the file's text, by which a second import of it is recognised.
    id: String,
    results: Vec<CheckResult>,
}

impl Batch {
    fn read(path: &Path, at: Time) -> Result<Self, FileError> {
        let text = read_input(path)?;
        let rows = read_results(&text).map_err(|error| FileError::content(path, error))?;
        Ok(Self {
            id: Fingerprint::of(&text).to_string(),
            results: rows
                .into_iter()
                .map(|row| row.into_result(at, Witness::Imported, None))
                .collect(),
        })
    }
}

impl Owner {
    /// Gathers a project's results from the store, the ledger and its results file.
    pub fn runs(
        &self,
        project: &Path,
        file: &RulesFile,
        policy: &Policy,
    ) -> Result<Runs, OwnerError> {
        let mut results = self.store.results(project)?;
        let bindings = self.store.bindings(project)?;
        let tasks = self.store.task_summaries(project)?;
        let spends = self.store.spends(project)?;
        results.extend(measured(&bindings, &tasks, &spends, policy));
        if let Some(path) = file.results_path() {
            let batch = Batch::read(&path, modified_or_now(&path))?;
            // A file that was also imported would count twice.
            if !self.store.has_batch(project, &batch.id)? {
                results.extend(batch.results);
            }
        }
        results.sort_by_key(|result| result.at);
        Ok(Runs {
            results,
            bindings,
            tasks,
        })
    }

    /// Stores a file's results and returns how many there were. A text that was imported before adds none.
    pub fn import_results(&self, project: &Path, path: &Path) -> Result<usize, OwnerError> {
        let batch = Batch::read(path, Utc::now())?;
        self.store.write(Durability::Full, || {
            if self.store.has_batch(project, &batch.id)? {
                return Ok(0);
            }
            self.store
                .add_results(project, Some(&batch.id), &batch.results)?;
            Ok(batch.results.len())
        })
    }

    /// Records whether the task passed each check. `None` takes a mark back.
    pub fn mark(
        &self,
        project: &Path,
        policy: &Policy,
        task: &str,
        marks: &[(String, Option<bool>)],
    ) -> Result<(), OwnerError> {
        self.store.write(Durability::Full, || {
            for (check, passed) in marks {
                require_check(policy, check)?;
                let result = passed.map(|passed| CheckResult {
                    at: Utc::now(),
                    witness: Witness::Owner,
                    task: Some(task.into()),
                    check: check.clone(),
                    runs: 1,
                    passed: passed.into(),
                });
                // A batch replaces the earlier one of its name, so a task has one mark for each check.
                let batch = format!("{check} of {task}");
                self.store
                    .add_results(project, Some(&batch), result.as_slice())?;
            }
            Ok(())
        })
    }

    /// Has each check take its results from a measure of the ledger. `None` unbinds it.
    pub fn bind(
        &self,
        project: &Path,
        policy: &Policy,
        bindings: &[(String, Option<Measure>)],
    ) -> Result<(), OwnerError> {
        self.store.write(Durability::Full, || {
            for (check, measure) in bindings {
                require_check(policy, check)?;
                self.store.bind(project, check, *measure)?;
            }
            Ok(())
        })
    }

    /// Reports on a task, or on the project's latest one if none is named.
    pub fn report(&self, project: &Path, task: Option<&str>) -> Result<Report, OwnerError> {
        let task = match task {
            Some(task) => self.full_task_id(task)?,
            None => self.latest_task(project)?,
        };
        let filter = Filter {
            task: Some(task.clone()),
            ..Filter::default()
        };
        let mut entries = self.store.entries(&filter, u32::MAX)?;
        entries.reverse();
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
            return Err(OwnerError::NotFound(format!(
                "the ledger has no task `{}`: see `alignment log`",
                excerpt(&task)
            )));
        };

        let file = self.rules_file_for(&first.directory)?;
        let rules = self.rules_at_snapshot(&file, last.snapshot)?;
        let rules_changed = first.snapshot != last.snapshot;
        let pack_summary = if rules_changed {
            run_packs(&file, &rules)
        } else {
            None
        };

        let policy = rules.policy();
        let mut results = self.runs(&first.project, &file, policy)?.results;
        results.retain(|result| result.task.as_ref() == Some(&task));
        let scorecard = Scorecard::of(&results, policy);
        Ok(Report::new(
            &task,
            &entries,
            policy,
            &scorecard,
            pack_summary,
        ))
    }

    /// An id that is whole, or the start of no task's, is left as it is.
    pub fn full_task_id(&self, id: &str) -> Result<String, OwnerError> {
        if !self.store.latest_of_task(id, 1)?.is_empty() {
            return Ok(id.into());
        }
        match self.find_task_id(id) {
            Err(OwnerError::NotFound(_)) => Ok(id.into()),
            found => found,
        }
    }

    fn latest_task(&self, project: &Path) -> Result<String, OwnerError> {
        match self.store.task_summaries(project)?.into_iter().next() {
            Some(summary) => Ok(summary.task),
            None => Err(OwnerError::NotFound(
                "no task is on record here: an agent names one with --task".into(),
            )),
        }
    }

    /// The file whose snapshot numbers the entries from this folder carry.
    fn rules_file_for(&self, folder: &Path) -> Result<RulesFile, OwnerError> {
        let project = self.project_around(folder)?;
        match project.topmost_file() {
            Some(layer) => Ok(layer.file.clone()),
            None => Ok(RulesFile::nearest_or_new(folder)),
        }
    }

    /// The rules of the snapshot with this number, or those on disk if there is none.
    fn rules_at_snapshot(
        &self,
        file: &RulesFile,
        number: Option<u32>,
    ) -> Result<ParsedLayer, OwnerError> {
        let snapshots = self.store.snapshots(&file.key)?;
        let sources = match snapshots
            .into_iter()
            .find(|snapshot| Some(snapshot.number) == number)
        {
            Some(snapshot) => snapshot.sources,
            None => file.read().unwrap_or_default(),
        };
        Ok(ParsedLayer::new(&sources, today()))
    }
}

/// Runs the file's readable eval packs against the rules, and sums up the result. Returns `None` if there are none.
fn run_packs(file: &RulesFile, rules: &ParsedLayer) -> Option<String> {
    let packs = file.packs().into_iter().filter_map(|(_, pack)| pack.ok());
    let results = packs.map(|pack| pack.run(rules, tag_example));
    Some(results.reduce(PackResult::and)?.summary())
}

/// A mistyped name must not be stored as a check of its own.
fn require_check(policy: &Policy, name: &str) -> Result<(), OwnerError> {
    let checks = &policy.rules.checks;
    if checks.iter().any(|check| check.name == name) {
        return Ok(());
    }
    let names = one_of(checks.iter().map(|check| &check.name));
    Err(OwnerError::NotFound(format!(
        "the file has no check `{}`: it has {names}",
        excerpt(name)
    )))
}

fn modified_or_now(path: &Path) -> Time {
    match path.metadata().and_then(|metadata| metadata.modified()) {
        Ok(modified) => modified.into(),
        Err(_) => Utc::now(),
    }
}
