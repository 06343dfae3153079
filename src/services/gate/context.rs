//! Reads what applies to a call: its project, its rules and the owner's config.
//!
//! INVARIANT: a call is judged by rules that were read after the call came, so a tighter file holds at once.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use chrono::{NaiveDate, Utc};

use super::{Gate, GateError, StoreGuard};
use crate::platform::project::{Config, Project, today};
use crate::platform::store::{Store, StoreError, Task};
use crate::records::Caller;
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::Amount;

/// What applies to one call.
#[derive(Debug)]
pub struct CallContext {
    pub project: Project,
    pub rules: Arc<InForce>,
    pub config: Config,
    /// None for a task's first call.
    pub(super) task: Option<Task>,
}

impl CallContext {
    /// What was spent before. It bears only on a call that spends, so other calls skip the query.
    pub(super) fn spend_totals(
        &self,
        store: &Store,
        caller: &Caller,
        amount: Amount,
    ) -> Result<SpendTotals, StoreError> {
        if amount == Amount::ZERO {
            return Ok(SpendTotals::default());
        }
        store.spend_totals(&self.project.root, caller.task.as_deref(), Utc::now())
    }
}

/// Where a submission gets its context from.
pub(super) enum ContextSource {
    /// The call was tagged in it a moment ago.
    Tagging(Box<CallContext>),
    /// Any read of the files that began after this moment.
    ReadAfter(Instant),
}

impl ContextSource {
    pub fn fresh() -> Self {
        Self::ReadAfter(Instant::now())
    }
}

/// The latest read of the files. In a server it serves every call that was already waiting when it began, and it
/// spares later calls the parsing while the files stay the same.
#[derive(Debug)]
pub(super) struct LastRead {
    began: Instant,
    day: NaiveDate,
    folders: Folders,
    config: Config,
    project: Project,
    rules: Arc<InForce>,
}

/// The folders whose rules files apply to a call.
#[derive(Debug, PartialEq, Eq)]
struct Folders {
    /// Where the task began. It names the project, so that an agent cannot leave its rules behind with `cd`.
    start: PathBuf,
    /// Where the call runs and writes, if that is elsewhere.
    others: Vec<PathBuf>,
}

impl Folders {
    fn of(caller: &Caller, task: Option<&Task>, writes: &[PathBuf]) -> Self {
        let start = match task {
            Some(task) => task.directory.clone(),
            None => caller.directory.clone(),
        };
        let touched = std::iter::once(&caller.directory).chain(writes);
        let others = touched
            .filter(|folder| **folder != start)
            .cloned()
            .collect();
        Self { start, others }
    }
}

impl Gate {
    /// `writes` are the folders that the call writes to, whose own rules files apply too.
    pub(super) fn read_context(
        &self,
        store: &StoreGuard<'_>,
        caller: &Caller,
        writes: &[PathBuf],
    ) -> Result<CallContext, GateError> {
        store.read(|| {
            let task = match &caller.task {
                Some(id) => store.task(id, &caller.agent)?,
                None => None,
            };
            let folders = Folders::of(caller, task.as_ref(), writes);

            let mut last_read = self
                .last_read
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            let read = match last_read.take() {
                Some(read) if read.began > store.wanted_at && read.folders == folders => read,
                outdated => self.read_files(store, folders, outdated)?,
            };
            let read = last_read.insert(read);
            Ok(CallContext {
                project: read.project.clone(),
                rules: Arc::clone(&read.rules),
                config: read.config.clone(),
                task,
            })
        })
    }

    fn read_files(
        &self,
        store: &Store,
        folders: Folders,
        earlier: Option<LastRead>,
    ) -> Result<LastRead, GateError> {
        let began = Instant::now();
        let day = today();
        let config = self.home.read_config()?;
        let mut project = Project::containing(&folders.start, &self.home, &config, store)?;
        for folder in &folders.others {
            project.extend_to(folder, store)?;
        }
        let rules = match earlier {
            // The day counts, because a file turns stale overnight.
            Some(earlier) if earlier.project == project && earlier.day == day => earlier.rules,
            _ => Arc::new(project.in_force(day)),
        };
        Ok(LastRead {
            began,
            day,
            folders,
            config,
            project,
            rules,
        })
    }
}
