//! All that the console knows. Views read it, and only the app changes it.

mod analysis;
mod draft;
mod ledger;
mod tasks;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use analysis::{Analysis, BackgroundAnalysis};
pub use draft::Draft;
pub use ledger::{Decided, Findings, Listing, Scoring, TraceFiles, Window};
pub use tasks::{TaskList, TaskQuery};

use super::command::Command;
use super::intent::Intent;
use super::keymap::Keymap;
use crate::hosts::Health;
use crate::platform::project::{FileError, LayerFile, RulesFile, Tree};
use crate::records::{CheckOutcome, Entry, EntryId, Grant, Snapshot, Time};
use crate::rules::compare::Replay;
use crate::rules::eval::Pack;
use crate::rules::in_force::{InForce, ParsedLayer};
use crate::rules::{Part, Sources};
use crate::services::owner::{Item, Queue};

pub struct Model {
    pub now: Time,
    /// In the demo, the folder that holds all of it.
    pub demo: Option<PathBuf>,
    pub keymap: Keymap,
    pub clipboard: String,
    pub open: OpenFile,
    /// The asks of all projects.
    pub queue: Queue,
    /// The words that the Queue is narrowed to.
    pub queue_search: String,
    pub are_all_paused: bool,
    /// Changes and stale files, of all projects.
    pub reviews: Vec<Item>,
    /// Decisions that were proposed or dropped, of all projects.
    pub records: Vec<Item>,
    pub files: Vec<LayerFile>,
    pub task_query: TaskQuery,
    pub tasks: TaskList,
    pub listing: Listing,
    pub activity: Window,
    /// Trace files that the owner chose to verify instead of the ledger's traces.
    pub trace_files: Option<TraceFiles>,
    pub scores: Option<Scoring>,
    pub decided: Decided,
    /// A proposal that the owner is trying, and what came of it.
    pub trial: Option<(String, Option<CheckOutcome>)>,
    pub grants: Vec<Grant>,
    /// The entries that have a copy, and have not been undone.
    pub undoable: BTreeSet<EntryId>,
    /// The hosts that the owner connected, and that are not known to call the hook.
    pub unguarded: Vec<Health>,
}

/// The file that is open, and all that goes with it.
pub struct OpenFile {
    pub layer_file: LayerFile,
    pub project: PathBuf,
    /// The root of the working tree that it is in.
    pub tree: PathBuf,
    /// Newest first.
    pub snapshots: Vec<Snapshot>,
    /// The git revisions that the owner asked for.
    pub revisions: Vec<(String, Sources)>,
    /// The other layers that apply in its folder.
    pub others: InForce,
    /// What the draft is compared with: the accepted version, else the disk, else the starter.
    pub baseline: Arc<ParsedLayer>,
    pub draft: Draft,
    pub packs: Arc<Vec<PackFile>>,
    pub analysis: Analysis,
    /// It lags the latest edit by a moment.
    pub background: Option<BackgroundAnalysis>,
    /// Counts up whenever any of the above changes.
    pub edition: u64,
}

#[derive(Debug, Clone)]
pub struct PackFile {
    pub path: PathBuf,
    pub pack: Result<Pack, Arc<FileError>>,
}

/// Exactly what the owner reviewed.
#[derive(Debug, Clone)]
pub struct Saving {
    pub sources: Sources,
    /// What was on disk then.
    pub seen: Option<Sources>,
}

impl Model {
    /// Shortens a path for display, to start with `demo` or `~` where it can.
    pub fn place(&self, path: &Path) -> String {
        if let Some(demo) = &self.demo
            && let Ok(inside) = path.strip_prefix(demo)
        {
            return Path::new("demo").join(inside).display().to_string();
        }
        // A home of `/` would put `~` in front of every path.
        if let Some(home) = std::env::home_dir()
            && home.parent().is_some()
            && let Ok(inside) = path.strip_prefix(&home)
        {
            return Path::new("~").join(inside).display().to_string();
        }
        path.display().to_string()
    }

    pub fn key(&self, command: Command) -> String {
        self.keymap.name(command)
    }

    /// Resolves a path that the owner typed. A relative one starts at the open file's folder.
    pub fn path(&self, typed: &str) -> PathBuf {
        if let Some(rest) = typed.strip_prefix("~/")
            && let Some(home) = std::env::home_dir()
        {
            return home.join(rest);
        }
        self.open.layer_file.file.folder().join(typed)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Item> {
        self.queue
            .waiting
            .iter()
            .chain(&self.reviews)
            .chain(&self.records)
    }

    /// The nearest rules file that a reason's file name can mean, for a call in that directory.
    pub fn file_named(&self, name: &str, directory: &Path) -> Option<&RulesFile> {
        let name = match name.strip_suffix(Part::House.path()) {
            Some(folder) => format!("{folder}{}", Part::Rules.path()),
            None => name.into(),
        };
        // A worktree's rules are written in the main working tree, and reach it through git.
        let directory = Tree::around(directory).in_main(directory);
        let key = directory.ancestors().find_map(|folder| {
            let key = folder.join(&name);
            self.files
                .iter()
                .any(|layer| layer.file.key == key)
                .then_some(key)
        })?;
        let copies = self
            .files
            .iter()
            .map(|layer| &layer.file)
            .filter(|file| file.key == key);
        copies.max_by_key(|file| (**file == self.open.layer_file.file, file.path == key))
    }

    /// Opens the file that governs a call first.
    pub fn in_project_of(&self, entry: &Entry, intent: Intent) -> Intent {
        match self.file_named(Part::Rules.path(), folder_of(entry)) {
            Some(file) => Intent::Switch(file.clone()).then(intent),
            None => {
                Intent::say("That project has no ALIGNMENT.md: run `alignment` there to write one.")
            }
        }
    }
}

/// Where to look for the rules of an entry. Its own directory may be a worktree that has been removed.
pub fn folder_of(entry: &Entry) -> &Path {
    if entry.directory.is_dir() {
        &entry.directory
    } else {
        &entry.project
    }
}

impl OpenFile {
    /// Whether there is neither a file nor a draft yet.
    pub fn is_blank(&self) -> bool {
        self.is_new() && self.draft.is_untouched()
    }

    pub fn is_new(&self) -> bool {
        self.layer_file.disk.is_none() && self.layer_file.accepted.is_none()
    }

    /// What a draft starts from.
    pub fn stored(&self) -> Option<&Sources> {
        self.layer_file
            .disk
            .as_ref()
            .or(self.layer_file.accepted_sources())
    }

    pub fn is_edited(&self) -> bool {
        !self.is_blank() && self.stored() != Some(&self.draft.sources())
    }

    /// Whether someone else changed the file after the draft was begun.
    pub fn is_overtaken(&self) -> bool {
        self.layer_file
            .disk
            .as_ref()
            .is_some_and(|disk| disk.digest().to_string() != self.draft.base)
    }

    /// None until it is known for the latest edit.
    pub fn replay(&self) -> Option<&Replay> {
        self.background
            .as_ref()
            .filter(|depth| depth.edition == self.edition)?
            .replay
            .as_ref()
    }

    pub fn readable_packs(&self) -> impl Iterator<Item = &Pack> {
        self.packs.iter().filter_map(|file| file.pack.as_ref().ok())
    }
}
