//! Work that no key may wait for. One job of a kind runs at a time, and wanting it again meanwhile runs it once more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{App, Effect};
use crate::base::count;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{
    BackgroundAnalysis, Decided, Listing, Scoring, TaskList, TaskQuery, Window,
};
use crate::console::overlays::{Dialog, usage};
use crate::console::panes::Pane;
use crate::console::widgets::Row;
use crate::platform::project::Home;
use crate::records::score::Report;
use crate::records::{ActionType, CheckOutcome, Doubt, Proposal};
use crate::rules::assist::Offer;
use crate::rules::compare::{Recorded, replay};
use crate::rules::eval::Strength;
use crate::rules::house::Suggestion;
use crate::rules::policy::Action;
use crate::services::history::Findings;
use crate::services::owner::{Owner, OwnerError};

/// Replay and strength wait for such a pause in typing, or they would take a core from the keys.
const PAUSE: Duration = Duration::from_millis(120);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    BackgroundAnalysis,
    Tasks,
    Activity,
    Scores,
    Decisions,
    Trial,
    Usage,
    Offers,
    Suggestions,
    Hindsight,
    Report(String),
    Export(PathBuf),
}

/// What a job produced.
pub enum Done {
    BackgroundAnalysis(BackgroundAnalysis, Option<Arc<Vec<Recorded>>>),
    Tasks(TaskQuery, Box<TaskList>),
    Activity(Box<Listing>, Window),
    Scores(PathBuf, Box<Scoring>),
    Usage(crate::services::owner::Usage),
    /// With the edition of the draft that they are edits of.
    Offers(u64, Vec<Offer>),
    Suggestions(Vec<Suggestion>),
    Hindsight(Box<Findings>),
    Report(Box<Report>),
    Decisions(Decided),
    Trial(String, CheckOutcome),
    Message(String),
}

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Owner(#[from] OwnerError),
    #[error(transparent)]
    Panicked(tokio::task::JoinError),
}

/// A job that has ended, on its way back to the app.
pub struct Finished {
    pub job: Job,
    pub result: Result<Done, JobError>,
}

pub(super) type Task = Box<dyn FnOnce(&Owner) -> Result<Done, OwnerError> + Send>;

/// A job with all that it needs to run on another thread.
pub struct Work {
    pub job: Job,
    home: Home,
    task: Task,
}

impl Work {
    /// Runs the job on a store connection of its own.
    pub fn run(self) -> Finished {
        let result = Owner::open(self.home).and_then(|owner| (self.task)(&owner));
        Finished {
            job: self.job,
            result: result.map_err(JobError::Owner),
        }
    }
}

#[derive(Default)]
pub struct Jobs {
    wanted: BTreeSet<Job>,
    running: BTreeSet<Job>,
    /// The ledger's distinct steps, kept from one edit to the next.
    pub history: Option<Arc<Vec<Recorded>>>,
    /// The ask that the owner wants to make a rule of.
    pub offers_for: Option<Action>,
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

    /// Prepares the job, or returns `None` while it should wait: a pane's data is only read while that pane is in front.
    fn task(&self, job: Job) -> Option<Task> {
        match job {
            Job::BackgroundAnalysis
                if self.jobs.edited_at.is_some_and(|at| at.elapsed() < PAUSE) =>
            {
                None
            }
            Job::Tasks | Job::Activity if self.front != Pane::Activity => None,
            Job::Scores if self.front != Pane::Scores => None,
            Job::Decisions if self.front != Pane::Decisions => None,
            Job::BackgroundAnalysis => Some(self.depth_task()),
            Job::Tasks => Some(self.task_list_task()),
            Job::Activity => Some(self.activity_task()),
            Job::Scores => Some(self.scores_task()),
            Job::Decisions => Some(self.decisions_task()),
            Job::Trial => self.trial_task(),
            Job::Usage => Some(self.usage_task()),
            Job::Offers => self.offers_task(),
            Job::Suggestions => Some(self.suggestions_task()),
            Job::Hindsight => Some(self.hindsight_task()),
            Job::Report(task) => Some(self.report_task(task)),
            Job::Export(path) => Some(self.export_task(path)),
        }
    }

    fn depth_task(&self) -> Task {
        let open = &self.model.open;
        let project = open.project.clone();
        let baseline = Arc::clone(&open.baseline);
        let draft = Arc::clone(&open.analysis.parsed);
        let packs = Arc::clone(&open.packs);
        let edition = open.edition;
        let mut history = self.jobs.history.clone();
        let may_flip = open.analysis.comparison.changes_rules() || draft.linted.has_errors();
        Box::new(move |owner| {
            // Busy agents would otherwise have the ledger read again and again, to find nothing.
            if may_flip && history.is_none() {
                history = Some(owner.history(&project)?.into());
            }
            let readable_packs = packs.iter().filter_map(|file| file.pack.as_ref().ok());
            let strength = Strength::of_packs(&draft, readable_packs);
            let replay = match &history {
                Some(history) if may_flip => Some(replay(history, &baseline, &draft)),
                _ => None,
            };
            let depth = BackgroundAnalysis {
                edition,
                replay,
                strength,
            };
            Ok(Done::BackgroundAnalysis(depth, history))
        })
    }

    fn task_list_task(&self) -> Task {
        let query = self.model.task_query.clone();
        Box::new(move |owner| {
            let list = TaskList::read(owner, &query)?;
            Ok(Done::Tasks(query, list.into()))
        })
    }

    fn activity_task(&self) -> Task {
        let listing = self.model.listing.clone();
        let tree = self.model.open.tree.clone();
        Box::new(move |owner| {
            let window = Window::read(owner, &listing, &tree)?;
            Ok(Done::Activity(listing.into(), window))
        })
    }

    fn scores_task(&self) -> Task {
        let open = &self.model.open;
        let project = open.project.clone();
        let file = open.layer_file.file.clone();
        let baseline = Arc::clone(&open.baseline);
        let traces = self.model.trace_files.clone();
        Box::new(move |owner| {
            let scoring = Scoring::read(owner, &project, &file, baseline.policy(), traces.as_ref());
            Ok(Done::Scores(file.path, scoring.into()))
        })
    }

    fn decisions_task(&self) -> Task {
        let project = self.model.open.project.clone();
        Box::new(move |owner| Decided::read(owner, &project).map(Done::Decisions))
    }

    fn trial_task(&self) -> Option<Task> {
        let (content, _) = self.model.trial.as_ref()?;
        let proposal = Proposal {
            action_type: ActionType::General,
            content: content.clone(),
            context: None,
        };
        let project = self.model.open.project.clone();
        Some(Box::new(move |owner| {
            let outcome = try_proposal(owner, &project, &proposal);
            Ok(Done::Trial(proposal.content, outcome))
        }))
    }

    fn usage_task(&self) -> Task {
        let file = self.model.open.layer_file.file.clone();
        let draft = Arc::clone(&self.model.open.analysis.parsed);
        Box::new(move |owner| {
            let project = owner.project_around(file.folder())?;
            owner.usage(&project, &draft).map(Done::Usage)
        })
    }

    fn report_task(&self, task: String) -> Task {
        let project = self.model.open.project.clone();
        Box::new(move |owner| {
            let report = owner.report(&project, Some(&task))?;
            Ok(Done::Report(report.into()))
        })
    }

    fn export_task(&self, path: PathBuf) -> Task {
        let filter = self.model.listing.filter.clone();
        Box::new(move |owner| {
            let written = owner.export_to(filter, &path)?;
            let entries = count(written as usize, "entry");
            Ok(Done::Message(format!(
                "Wrote {entries} to {}.",
                path.display()
            )))
        })
    }

    pub fn finish(&mut self, finished: Finished) {
        self.jobs.running.remove(&finished.job);
        match finished.result {
            Ok(done) => self.take_result(done),
            Err(error) => self.show_error(error),
        }
        self.needs_drawing = true;
    }

    /// Puts a job's result into the model, unless the owner has moved on since the job began.
    fn take_result(&mut self, done: Done) {
        match done {
            Done::BackgroundAnalysis(depth, history) => {
                self.jobs.history = history;
                if depth.edition == self.model.open.edition {
                    self.model.open.background = Some(depth);
                }
            }
            Done::Tasks(query, list) => {
                if query == self.model.task_query {
                    // The selection stays on this task while the list reorders, so that a key cannot land on another.
                    self.model.task_query.selected =
                        list.story.as_ref().map(|story| story.task.clone());
                    self.model.tasks = *list;
                }
            }
            Done::Activity(listing, window) => {
                if *listing == self.model.listing {
                    self.model.activity = window;
                }
            }
            Done::Scores(path, scores) => {
                if path == self.model.open.layer_file.file.path {
                    self.model.scores = Some(*scores);
                }
            }
            // An overlay that opens late must not take keys that are meant for something else.
            Done::Usage(_) | Done::Report(_)
                if self.front != Pane::Activity || !self.overlays.is_empty() => {}
            Done::Usage(totals) => self.overlays.push(Box::new(usage::picker(&totals))),
            Done::Report(report) => self.overlays.push(Box::new(report_dialog(&report))),
            Done::Offers(..) | Done::Suggestions(_) | Done::Hindsight(_)
                if !self.overlays.is_empty() || self.view().is_typing() =>
            {
                self.say("The rules to offer were ready while you were busy: ask for them again.");
            }
            Done::Offers(edition, offers) if edition == self.model.open.edition => {
                self.act(self.offer_picker(offers))
            }
            Done::Offers(..) => self.jobs.want(Job::Offers),
            Done::Suggestions(suggestions) => self.act(self.suggestion_picker(&suggestions)),
            Done::Hindsight(findings) => self.act(self.hindsight_picker(&findings)),
            Done::Decisions(decided) => self.model.decided = decided,
            Done::Trial(text, outcome) => {
                if let Some((current_text, result)) = &mut self.model.trial
                    && *current_text == text
                {
                    *result = Some(outcome);
                }
            }
            Done::Message(text) => self.say(text),
        }
    }
}

/// Checks a proposal without recording it. A check that fails has the outcome "unknown".
fn try_proposal(owner: &Owner, project: &Path, proposal: &Proposal) -> CheckOutcome {
    let check = || -> Result<CheckOutcome, OwnerError> {
        let config = owner.home.read_config()?;
        Ok(owner.decisions(project)?.try_out(proposal, &config.judge)?)
    };
    check().unwrap_or_else(|error| CheckOutcome::unknown(Doubt::Error, &error.to_string()))
}

fn report_dialog(report: &Report) -> Dialog {
    let text = report.text();
    let rows = text
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, text)| Row::default().dim(name).pad(13).hang().text(text));
    let copy = Intent::Copy(text.join("\n"));
    Dialog::new(format!("Report of {}", report.task), rows.collect()).with(
        Command::Copy,
        "copy",
        copy,
    )
}
