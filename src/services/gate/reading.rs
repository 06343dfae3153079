//! Reads the rules that apply to a call.
//!
//! INVARIANT: a call is judged by a reading that began after the call came, so a tighter file holds at once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use chrono::NaiveDate;

use super::{CallContext, Gate, GateError, StoreGuard};
use crate::platform::project::{Config, Project, today};
use crate::records::Caller;
use crate::rules::in_force::InForce;

/// It serves every call that was already waiting when it began, and spares later ones the parsing.
#[derive(Debug)]
pub(super) struct LastRead {
    began: Instant,
    day: NaiveDate,
    /// Where the task began, and then each other folder that the call touches.
    folders: Vec<PathBuf>,
    config: Config,
    project: Project,
    rules: Arc<InForce>,
}

impl Gate {
    pub(super) fn applying_in(
        &self,
        store: &StoreGuard<'_>,
        caller: &Caller,
        writes: &[PathBuf],
    ) -> Result<CallContext, GateError> {
        store.read(|| self.read_rules(store, caller, writes))
    }

    fn read_rules(
        &self,
        store: &StoreGuard<'_>,
        caller: &Caller,
        writes: &[PathBuf],
    ) -> Result<CallContext, GateError> {
        let began = Instant::now();
        let task = caller
            .task
            .as_ref()
            .map_or(Ok(None), |task| store.task(task, &caller.agent))?;
        let start: &Path = task
            .as_ref()
            .map_or(&caller.directory, |task| &task.directory);
        let others = [&caller.directory]
            .into_iter()
            .chain(writes)
            .filter(|folder| *folder != start);
        let folders: Vec<_> = [start.to_owned()]
            .into_iter()
            .chain(others.clone().cloned())
            .collect();

        let mut last = self
            .last_read
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let read = match last.take() {
            Some(read) if read.began > store.wanted_at && read.folders == folders => read,
            earlier => {
                let (day, config) = (today(), self.home.read_config()?);
                let mut project = Project::around(start, &self.home, &config, store)?;
                others
                    .into_iter()
                    .try_for_each(|folder| project.extend_to(folder, store))?;
                let same =
                    earlier.filter(|earlier| earlier.project == project && earlier.day == day);
                let rules = same.map_or_else(|| project.in_force(day).into(), |same| same.rules);
                LastRead {
                    began,
                    day,
                    folders,
                    config,
                    project,
                    rules,
                }
            }
        };
        let LastRead {
            config,
            project,
            rules,
            ..
        } = last.insert(read);
        Ok(CallContext {
            project: project.clone(),
            rules: rules.clone(),
            config: config.clone(),
            task,
        })
    }
}
