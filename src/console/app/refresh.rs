//! Notices what other programs did to the store and to the files. While they do nothing, nothing is drawn.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use chrono::Utc;

use super::App;
use super::jobs::Job;
use crate::base::{excerpt, last_part};
use crate::console::panes::Pane;
use crate::console::terminal::Signal;
use crate::platform::project::today;
use crate::records::EntryId;
use crate::services::owner::Revision;
use crate::services::owner::{Item, OwnerError};

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// What was there at the last look.
#[derive(Default)]
pub struct Seen {
    revision: Option<Revision>,
    ledger: Option<(EntryId, usize)>,
    looked_at: Option<Instant>,
    day: chrono::NaiveDate,
    packs: Option<Vec<(PathBuf, SystemTime, u64)>>,
    /// None before the first look, so that what already waits does not ring.
    waiting: Option<HashSet<String>>,
    pub title: String,
}

impl Seen {
    pub fn forget_project(&mut self) {
        (self.ledger, self.packs) = (None, None);
    }
}

impl App {
    pub fn poll(&mut self) {
        let looked = self.look();
        self.report(looked);
    }

    /// Looks at everything now.
    pub(super) fn refresh(&mut self) -> Result<(), OwnerError> {
        (self.seen.revision, self.seen.looked_at) = (None, None);
        self.look()
    }

    fn look(&mut self) -> Result<(), OwnerError> {
        let now = Utc::now();
        let is_new_second =
            std::mem::replace(&mut self.model.now, now).timestamp() != now.timestamp();
        let revision = match self.owner.revision() {
            Ok(revision) => Some(revision),
            Err(error) => {
                // These asks can no longer be answered, and their ids may come to mean others.
                self.model.queue.waiting.clear();
                return Err(error.into());
            }
        };
        // A countdown runs, and an agent can die without writing anything.
        let has_asks = is_new_second
            && (self
                .model
                .queue
                .waiting
                .iter()
                .any(|item| matches!(item, Item::Ask(_)))
                || self.model.grants.iter().any(|grant| !grant.is_live(now)));
        let is_written = std::mem::replace(&mut self.seen.revision, revision) != revision;
        let is_due = self
            .seen
            .looked_at
            .is_none_or(|at| at.elapsed() > BETWEEN_LOOKS);
        if is_written || has_asks {
            self.read_store()?;
            [Job::Activity, Job::Scores, Job::Decisions]
                .into_iter()
                .filter(|_| is_written)
                .for_each(|job| self.jobs.want(job));
            self.needs_drawing |=
                self.front != Pane::Edit && (is_written || self.front == Pane::Queue);
        }
        if is_due {
            self.seen.looked_at = Some(Instant::now());
            self.read_files()?;
            self.watch_hosts()?;
        }
        if is_written || has_asks || is_due {
            self.announce();
        }
        Ok(())
    }

    fn read_store(&mut self) -> Result<(), OwnerError> {
        self.model.queue = self.owner.asks()?;
        self.model.grants = self.owner.grants(None, self.model.now)?;
        let ledger = Some((self.owner.last_entry_id()?, self.model.queue.waiting.len()));
        if std::mem::replace(&mut self.seen.ledger, ledger) != ledger {
            self.jobs.history = None;
            self.jobs.want(Job::Depth);
        }
        Ok(())
    }

    fn read_files(&mut self) -> Result<(), OwnerError> {
        let file = &self.model.open.found.file;
        let (files, packs) = (self.owner.files(Some(file))?, Some(file.pack_stamps()));
        let is_new_day = std::mem::replace(&mut self.seen.day, today()) != today();
        let packs_changed = std::mem::replace(&mut self.seen.packs, packs.clone())
            .is_some_and(|seen| Some(seen) != packs);
        if files != self.model.files || is_new_day || packs_changed {
            let is_first_look = self.model.files.is_empty();
            self.model.reviews = self.owner.reviews(&files)?;
            self.model.files = files;
            if !is_first_look {
                self.reread()?;
            }
        }
        Ok(())
    }

    /// A new item raises the count, rings and sets the title. It never takes the focus.
    fn announce(&mut self) {
        let waiting: HashSet<_> = self.model.waiting().map(identity).collect();
        let is_new = |item: &&Item| {
            self.seen
                .waiting
                .as_ref()
                .is_some_and(|seen| !seen.contains(&identity(item)))
        };
        if let Some(item) = self.model.waiting().find(is_new) {
            let notice = Signal::Notify(format!(
                "{}: {}",
                last_part(item.project()),
                excerpt(&item.label())
            ));
            let wanted = [
                self.config.bell.then_some(Signal::Bell),
                self.config.notifications.then_some(notice),
            ];
            self.effects
                .extend(wanted.into_iter().flatten().map(super::Effect::Signal));
        }
        let count = if waiting.is_empty() {
            String::new()
        } else {
            format!("({}) ", waiting.len())
        };
        let title = format!("{count}alignment · {}", last_part(&self.model.open.project));
        if title != self.seen.title {
            self.seen.title.clone_from(&title);
            self.signal(Signal::Title(title));
            self.needs_drawing = true;
        }
        self.seen.waiting = Some(waiting);
    }
}

/// An id alone can repeat in a replaced store, and the new item must still ring.
fn identity(item: &Item) -> String {
    format!("{} {}", item.id(), item.label())
}
