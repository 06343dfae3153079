//! Work that no key may wait for. One job of a kind runs at a time, and wanting it again meanwhile runs it once more.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{App, Effect};
use crate::compare::{Recorded, replay};
use crate::console::model::Depth;
use crate::eval::Strength;
use crate::owner::{Owner, OwnerError};
use crate::project::Home;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Depth,
}

pub enum Done {
    Depth(Depth, Option<Arc<Vec<Recorded>>>),
}

type Task = Box<dyn FnOnce(&Owner) -> Result<Done, OwnerError> + Send>;

pub struct Work {
    pub job: Job,
    home: Home,
    task: Task,
}

impl Work {
    /// With a connection of its own.
    pub fn run(self) -> Result<Done, String> {
        Owner::open(self.home).and_then(|owner| (self.task)(&owner)).map_err(|why| why.to_string())
    }
}

#[derive(Default)]
pub struct Jobs {
    wanted: BTreeSet<Job>,
    running: BTreeSet<Job>,
    /// The ledger's distinct steps, kept from one edit to the next.
    pub history: Option<Arc<Vec<Recorded>>>,
}

impl Jobs {
    pub fn want(&mut self, job: Job) {
        self.wanted.insert(job);
    }
}

impl App {
    pub(super) fn start_jobs(&mut self) {
        for job in &self.jobs.wanted - &self.jobs.running {
            let Some(task) = self.task(job) else { continue };
            self.jobs.wanted.remove(&job);
            self.jobs.running.insert(job);
            self.effects.push(Effect::Work(Work { job, home: self.owner.home.clone(), task }));
        }
    }

    /// None while nobody would see the result.
    fn task(&self, job: Job) -> Option<Task> {
        let open = &self.model.open;
        let project = open.project.clone();
        Some(match job {
            Job::Depth => {
                let (baseline, draft, packs) =
                    (open.baseline.clone(), open.analysis.reading.clone(), open.packs.clone());
                let (edition, history) = (open.edition, self.jobs.history.clone());
                let has_flips = open.analysis.comparison.changes_rules() || draft.linted.has_errors();
                Box::new(move |owner| {
                    // Busy agents would otherwise have the ledger read again and again, to find nothing.
                    let history = match history {
                        None if has_flips => Some(owner.store.history(&project)?.into()),
                        known => known,
                    };
                    let strength = Strength::of_packs(&draft, packs.iter().filter_map(|file| file.pack.as_ref().ok()));
                    let replay =
                        history.as_ref().filter(|_| has_flips).map(|history| replay(history, &baseline, &draft));
                    Ok(Done::Depth(Depth { edition, replay, strength }, history))
                })
            }
        })
    }

    pub fn finish(&mut self, job: Job, result: Result<Done, String>) {
        self.jobs.running.remove(&job);
        match result {
            Ok(Done::Depth(depth, history)) => {
                self.jobs.history = history;
                if depth.edition == self.model.open.edition {
                    self.model.open.depth = Some(depth);
                }
            }
            Err(why) => self.report(Err(why)),
        }
        self.needs_drawing = true;
    }
}
