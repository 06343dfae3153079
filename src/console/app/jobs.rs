//! Work that no key may wait for. One job of a kind runs at a time, and wanting it again meanwhile runs it once more.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{App, Effect};
use crate::base::count;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Decided, Depth, Listing, Scoring, Window};
use crate::console::overlays::{Dialog, usage};
use crate::console::panes::Pane;
use crate::console::widgets::Row;
use crate::platform::project::Home;
use crate::records::{ActionType, CheckOutcome, Doubt, Proposal};
use crate::rules::compare::{Recorded, replay};
use crate::rules::eval::Strength;
use crate::services::owner::{Owner, OwnerError};

/// Replay and strength wait for such a pause in typing, or they would take a core from the keys.
const PAUSE: Duration = Duration::from_millis(120);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Depth,
    Activity,
    Scores,
    Decisions,
    Trial,
    Usage,
    Report(String),
    Export(std::path::PathBuf),
}

pub enum Done {
    Depth(Depth, Option<Arc<Vec<Recorded>>>),
    Activity(Box<Listing>, Window),
    Scores(std::path::PathBuf, Box<Scoring>),
    Usage(crate::services::owner::Usage),
    Report(Box<crate::records::score::Report>),
    Decisions(Decided),
    Trial(String, Result<CheckOutcome, String>),
    Said(String),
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
        Owner::open(self.home)
            .and_then(|owner| (self.task)(&owner))
            .map_err(|why| why.to_string())
    }
}

#[derive(Default)]
pub struct Jobs {
    wanted: BTreeSet<Job>,
    running: BTreeSet<Job>,
    /// The ledger's distinct steps, kept from one edit to the next.
    pub history: Option<Arc<Vec<Recorded>>>,
    pub edited_at: Option<Instant>,
}

impl Jobs {
    pub fn want(&mut self, job: Job) {
        self.wanted.insert(job);
    }
}

impl App {
    /// As if the owner had stopped typing long ago.
    pub fn pause(&mut self) {
        self.jobs.edited_at = None;
    }

    pub(super) fn start_jobs(&mut self) {
        for job in &self.jobs.wanted - &self.jobs.running {
            let Some(task) = self.task(job.clone()) else {
                continue;
            };
            self.jobs.wanted.remove(&job);
            self.jobs.running.insert(job.clone());
            self.effects.push(Effect::Work(Work {
                job,
                home: self.owner.home.clone(),
                task,
            }));
        }
    }

    /// None while nobody would see the result.
    fn task(&self, job: Job) -> Option<Task> {
        let open = &self.model.open;
        let project = open.project.clone();
        let (listing, rules, file) = (
            self.model.listing.clone(),
            open.baseline.clone(),
            open.found.file.clone(),
        );
        Some(match job {
            Job::Depth if self.jobs.edited_at.is_some_and(|at| at.elapsed() < PAUSE) => {
                return None;
            }
            Job::Activity if self.front != Pane::Activity => return None,
            Job::Scores if self.front != Pane::Scores => return None,
            Job::Activity => {
                let tree = open.tree.clone();
                Box::new(move |owner| {
                    Window::read(owner, &listing, &tree)
                        .map(|window| Done::Activity(listing.into(), window))
                })
            }
            Job::Scores => {
                let traces = self.model.trace_files.clone();
                Box::new(move |owner| {
                    Ok(Done::Scores(
                        file.path.clone(),
                        Scoring::read(owner, &project, &file, rules.policy(), traces.as_ref())
                            .into(),
                    ))
                })
            }
            Job::Decisions if self.front != Pane::Decisions => return None,
            Job::Decisions => {
                Box::new(move |owner| Decided::read(owner, &project).map(Done::Decisions))
            }
            Job::Trial => {
                let content = self.model.trial.as_ref()?.0.clone();
                let proposal = Proposal {
                    action_type: ActionType::General,
                    content,
                    context: None,
                };
                Box::new(move |owner| {
                    let outcome = owner
                        .home
                        .read_config()
                        .map_err(Into::into)
                        .and_then(|config| {
                            owner.decisions(&project).try_out(&proposal, &config.judge)
                        });
                    Ok(Done::Trial(
                        proposal.content,
                        outcome.map_err(|why| why.to_string()),
                    ))
                })
            }
            Job::Usage => {
                let draft = open.analysis.reading.clone();
                Box::new(move |owner| {
                    owner
                        .usage(&owner.project_around(file.folder())?, draft.policy())
                        .map(Done::Usage)
                })
            }
            Job::Report(task) => Box::new(move |owner| {
                owner
                    .report(&project, Some(&task))
                    .map(|report| Done::Report(report.into()))
            }),
            Job::Export(path) => Box::new(move |owner| {
                let written = owner.export_to(listing.filter, &path)?;
                Ok(Done::Said(format!(
                    "Wrote {} to {}.",
                    count(written as usize, "entry"),
                    path.display()
                )))
            }),
            Job::Depth => {
                let (baseline, draft, packs) = (
                    open.baseline.clone(),
                    open.analysis.reading.clone(),
                    open.packs.clone(),
                );
                let (edition, history) = (open.edition, self.jobs.history.clone());
                let has_flips =
                    open.analysis.comparison.changes_rules() || draft.linted.has_errors();
                Box::new(move |owner| {
                    // Busy agents would otherwise have the ledger read again and again, to find nothing.
                    let history = match history {
                        None if has_flips => Some(owner.history(&project)?.into()),
                        known => known,
                    };
                    let strength = Strength::of_packs(
                        &draft,
                        packs.iter().filter_map(|file| file.pack.as_ref().ok()),
                    );
                    let replay = history
                        .as_ref()
                        .filter(|_| has_flips)
                        .map(|history| replay(history, &baseline, &draft));
                    Ok(Done::Depth(
                        Depth {
                            edition,
                            replay,
                            strength,
                        },
                        history,
                    ))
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
            Ok(Done::Activity(listing, window)) if *listing == self.model.listing => {
                self.model.activity = window
            }
            Ok(Done::Scores(path, scores)) if path == self.model.open.found.file.path => {
                self.model.scores = Some(*scores)
            }
            // The owner has moved on, and an overlay must not take keys that are meant for something else.
            Ok(Done::Usage(_) | Done::Report(_))
                if self.front != Pane::Activity || !self.overlays.is_empty() => {}
            Ok(Done::Usage(found)) => self.overlays.push(Box::new(usage::picker(&found))),
            Ok(Done::Report(report)) => {
                let rows = report
                    .lines
                    .iter()
                    .filter_map(|line| line.split_once(": "))
                    .map(|(name, text)| Row::default().dim(name).pad(13).hang().text(text));
                let copy = Intent::Copy(report.lines.join("\n"));
                self.overlays.push(Box::new(
                    Dialog::new(format!("Report of {}", report.task), rows.collect()).with(
                        Command::Copy,
                        "copy",
                        copy,
                    ),
                ));
            }
            Ok(Done::Decisions(decided)) => self.model.decided = decided,
            Ok(Done::Trial(text, outcome)) => {
                let outcome =
                    outcome.unwrap_or_else(|why| CheckOutcome::unknown(Doubt::Error, &why));
                self.model
                    .trial
                    .iter_mut()
                    .filter(|(tried, _)| *tried == text)
                    .for_each(|(_, result)| *result = Some(outcome.clone()));
            }
            Ok(Done::Said(text)) => self.say(text),
            Ok(Done::Activity(..) | Done::Scores(..)) => {}
            Err(why) => self.report(Err(why)),
        }
        self.needs_drawing = true;
    }
}
