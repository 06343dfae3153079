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

#[derive(Debug, Clone, Default)]
pub struct Runs {
    /// Kept ones, measured ones and those in the project's results file, oldest first.
    pub results: Vec<CheckResult>,
    pub bindings: BTreeMap<String, Measure>,
    /// Newest first.
    pub tasks: Vec<TaskSummary>,
}

/// With the batch that its text makes.
fn read_file(path: &Path, at: Time) -> Result<(String, Vec<CheckResult>), FileError> {
    let text = read_input(path)?;
    let rows = read_results(&text)
        .map_err(|why| FileError::content(path, why))?
        .into_iter();
    Ok((
        Fingerprint::of(&text).to_string(),
        rows.map(|row| row.kept(at, Witness::Imported, None))
            .collect(),
    ))
}

fn known(policy: &Policy, check: &str) -> Result<(), OwnerError> {
    let names = || policy.rules.checks.iter().map(|known| known.name.as_str());
    let unknown = || {
        OwnerError::NotFound(format!(
            "the file has no check `{}`: it has {}",
            excerpt(check),
            one_of(names())
        ))
    };
    names()
        .any(|name| name == check)
        .then_some(())
        .ok_or_else(unknown)
}

impl Owner {
    pub fn runs(
        &self,
        project: &Path,
        file: &RulesFile,
        policy: &Policy,
    ) -> Result<Runs, OwnerError> {
        let (mut results, bindings, tasks) = (
            self.store.results(project)?,
            self.store.bindings(project)?,
            self.store.task_summaries(project)?,
        );
        results.extend(measured(
            &bindings,
            &tasks,
            &self.store.spends(project)?,
            policy,
        ));
        if let Some(path) = file.results_path() {
            let (batch, rows) = read_file(
                &path,
                path.metadata()
                    .and_then(|about| about.modified())
                    .map_or(Utc::now(), Into::into),
            )?;
            results.extend(if self.store.has_batch(project, &batch)? {
                Vec::new()
            } else {
                rows
            });
        }
        results.sort_by_key(|result| result.at);
        Ok(Runs {
            results,
            bindings,
            tasks,
        })
    }

    /// Returns how many rows it kept. The same text is kept once, however often it is imported.
    pub fn import_results(&self, project: &Path, path: &Path) -> Result<usize, OwnerError> {
        let (batch, results) = read_file(path, Utc::now())?;
        self.store.write(Durability::Full, || {
            match self.store.has_batch(project, &batch)? {
                true => Ok(0),
                false => Ok(self
                    .store
                    .add_results(project, Some(&batch), &results)
                    .map(|()| results.len())?),
            }
        })
    }

    /// Whether the task passed each check. None takes a mark back.
    pub fn mark(
        &self,
        project: &Path,
        policy: &Policy,
        task: &str,
        marks: &[(String, Option<bool>)],
    ) -> Result<(), OwnerError> {
        self.store.write(Durability::Full, || {
            marks.iter().try_for_each(|(check, passed)| {
                known(policy, check)?;
                let result = |passed: bool| CheckResult {
                    at: Utc::now(),
                    witness: Witness::Owner,
                    task: Some(task.into()),
                    check: check.clone(),
                    runs: 1,
                    passed: passed.into(),
                };
                Ok(self.store.add_results(
                    project,
                    Some(&format!("{check} of {task}")),
                    passed.map(result).as_slice(),
                )?)
            })
        })
    }

    pub fn bind(
        &self,
        project: &Path,
        policy: &Policy,
        bindings: &[(String, Option<Measure>)],
    ) -> Result<(), OwnerError> {
        self.store.write(Durability::Full, || {
            bindings.iter().try_for_each(|(check, measure)| {
                known(policy, check).and_then(|()| Ok(self.store.bind(project, check, *measure)?))
            })
        })
    }

    /// With no task named, of the project's latest one.
    pub fn report(&self, project: &Path, task: Option<&str>) -> Result<Report, OwnerError> {
        let latest = || {
            Ok::<_, OwnerError>(
                self.store
                    .task_summaries(project)?
                    .into_iter()
                    .next()
                    .map(|summary| summary.task),
            )
        };
        let task = task.map_or_else(latest, |task| Ok(Some(task.into())))?;
        let task = task.ok_or_else(|| {
            OwnerError::NotFound("no task is on record here: an agent names one with --task".into())
        })?;
        let mut entries = self.store.entries(
            &Filter {
                task: Some(task.clone()),
                ..Filter::default()
            },
            u32::MAX,
        )?;
        entries.reverse();
        let (first, last) = entries.first().zip(entries.last()).ok_or_else(|| {
            OwnerError::NotFound(format!(
                "the ledger has no task `{}`: see `alignment log`",
                excerpt(&task)
            ))
        })?;
        let around = self.project_around(&first.directory)?;
        let file = around.numbered().map_or_else(
            || RulesFile::nearest_or_new(&first.directory),
            |found| found.file.clone(),
        );
        let judged_by = self
            .store
            .snapshots(&file.key)?
            .into_iter()
            .find(|snapshot| Some(snapshot.number) == last.snapshot);
        let reading = ParsedLayer::new(
            &judged_by
                .map(|snapshot| snapshot.sources)
                .or_else(|| file.read())
                .unwrap_or_default(),
            today(),
        );
        let packs = file
            .packs()
            .into_iter()
            .filter(|_| first.snapshot != last.snapshot)
            .filter_map(|(_, pack)| pack.ok());
        let pack = packs
            .map(|pack| pack.run(&pack.under(reading.policy(), &reading.choices)))
            .reduce(PackResult::and);
        let mut results = self.runs(&first.project, &file, reading.policy())?.results;
        results.retain(|result| result.task.as_ref() == Some(&task));
        Ok(Report::new(
            &task,
            &entries,
            reading.policy(),
            &Scorecard::of(&results, reading.policy()),
            pack.map(|result| result.summary()),
        ))
    }
}
