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
/// A project may have hundreds of decision records.
const BETWEEN_LOOKS_AT_RECORDS: Duration = Duration::from_secs(3);
const SECONDS_BETWEEN_AGES: i64 = 30;

/// What was there at the last look.
#[derive(Default)]
pub struct Seen {
    revision: Option<Revision>,
    ledger: Option<(EntryId, usize)>,
    looked_at: Option<Instant>,
    records_read_at: Option<Instant>,
    day: chrono::NaiveDate,
    packs: Option<Vec<(PathBuf, SystemTime, u64)>>,
    /// None before the first look, so that what already waits does not ring.
    waiting: Option<HashSet<String>>,
    pub title: String,
    /// When the kept copies last changed.
    pub copies: Option<SystemTime>,
}

impl Seen {
    pub fn forget_project(&mut self) {
        self.ledger = None;
        self.packs = None;
    }
}

impl App {
    pub fn poll(&mut self) {
        if let Err(error) = self.look() {
            self.show_error(error);
        }
    }

    /// Looks at everything now.
    pub(super) fn refresh(&mut self) -> Result<(), OwnerError> {
        self.seen.revision = None;
        self.seen.looked_at = None;
        self.seen.records_read_at = None;
        self.look()
    }

    fn look(&mut self) -> Result<(), OwnerError> {
        let now = Utc::now();
        let is_new_second = self.model.now.timestamp() != now.timestamp();
        // A task's age is shown, and it turns quiet with no write.
        if is_new_second && now.timestamp() % SECONDS_BETWEEN_AGES == 0 {
            self.jobs.want(Job::Tasks);
        }
        self.model.now = now;
        let store_changed = self.notice_store_write()?;
        let store_is_due = store_changed || (is_new_second && self.has_deadlines());
        let files_are_due = self
            .seen
            .looked_at
            .is_none_or(|at| at.elapsed() > BETWEEN_LOOKS);
        if store_is_due {
            self.read_store()?;
            self.needs_drawing |=
                self.front != Pane::Edit && (store_changed || self.front == Pane::Queue);
        }
        if store_changed {
            self.jobs.want(Job::Tasks);
            self.jobs.want(Job::Activity);
            self.jobs.want(Job::Scores);
            self.jobs.want(Job::Decisions);
        }
        if files_are_due {
            self.seen.looked_at = Some(Instant::now());
            self.read_files()?;
            self.read_records()?;
            self.watch_hosts()?;
            self.read_copies();
        }
        if store_is_due || files_are_due {
            self.announce();
        }
        Ok(())
    }

    /// Returns whether the store was written since the last look.
    fn notice_store_write(&mut self) -> Result<bool, OwnerError> {
        let revision = match self.owner.revision() {
            Ok(revision) => Some(revision),
            Err(error) => {
                // These asks can no longer be answered, and their ids may come to mean others.
                self.model.queue.waiting.clear();
                return Err(error);
            }
        };
        let has_changed = self.seen.revision != revision;
        self.seen.revision = revision;
        Ok(has_changed)
    }

    /// Whether the queue can change with no write: a countdown runs, an agent dies, or a grant ends.
    fn has_deadlines(&self) -> bool {
        let model = &self.model;
        model
            .queue
            .waiting
            .iter()
            .any(|item| matches!(item, Item::Ask(_)) && !item.is_stalled())
            || model.grants.iter().any(|grant| !grant.is_live(model.now))
    }

    fn read_store(&mut self) -> Result<(), OwnerError> {
        self.model.queue = self.owner.asks()?;
        let are_all_paused = self.owner.are_all_paused()?;
        self.needs_drawing |= are_all_paused != self.model.are_all_paused;
        self.model.are_all_paused = are_all_paused;
        self.model.grants = self.owner.grants(None, self.model.now)?;
        let ledger = Some((self.owner.last_entry_id()?, self.model.queue.waiting.len()));
        if self.seen.ledger != ledger {
            self.seen.ledger = ledger;
            self.jobs.history = None;
            self.jobs.want(Job::BackgroundAnalysis);
        }
        Ok(())
    }

    fn read_files(&mut self) -> Result<(), OwnerError> {
        let file = &self.model.open.layer_file.file;
        let files = self.owner.files(Some(file))?;
        let packs = file.pack_stamps();
        let packs_changed = self.seen.packs.as_ref().is_some_and(|seen| *seen != packs);
        self.seen.packs = Some(packs);
        // A file can become stale overnight without changing.
        let day = today();
        let is_new_day = self.seen.day != day;
        self.seen.day = day;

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

    fn read_records(&mut self) -> Result<(), OwnerError> {
        if self
            .seen
            .records_read_at
            .is_some_and(|at| at.elapsed() < BETWEEN_LOOKS_AT_RECORDS)
        {
            return Ok(());
        }
        self.seen.records_read_at = Some(Instant::now());
        let records = self.owner.records_changes()?;
        self.needs_drawing |= !records.iter().map(Item::id).eq(self
            .model
            .records
            .iter()
            .map(Item::id));
        self.model.records = records;
        Ok(())
    }

    /// A new item raises the count, rings and sets the title. It never takes the focus.
    fn announce(&mut self) {
        if let Some(item) = self.first_new_item() {
            let mut notice = format!("{}: {}", last_part(item.project()), excerpt(&item.label()));
            if let Item::Ask(ask) = item
                && let Some(stakes) = ask.entry.stakes.in_short()
            {
                notice = format!("{notice}. {stakes}");
            }
            if self.config.bell {
                self.signal(Signal::Bell);
            }
            if self.config.notifications {
                self.signal(Signal::Notify(notice));
            }
        }
        let waiting: HashSet<_> = self.model.waiting().map(identity).collect();
        self.update_title(waiting.len());
        self.seen.waiting = Some(waiting);
    }

    fn first_new_item(&self) -> Option<&Item> {
        let seen = self.seen.waiting.as_ref()?;
        self.model
            .waiting()
            .find(|item| !seen.contains(&identity(item)))
    }

    fn update_title(&mut self, waiting: usize) {
        let mut title = format!("alignment · {}", last_part(&self.model.open.project));
        if waiting > 0 {
            title = format!("({waiting}) {title}");
        }
        if title != self.seen.title {
            self.seen.title.clone_from(&title);
            self.signal(Signal::Title(title));
            self.needs_drawing = true;
        }
    }
}

/// An id alone can repeat in a replaced store, and the new item must still ring.
fn identity(item: &Item) -> String {
    format!("{} {}", item.id(), item.label())
}
