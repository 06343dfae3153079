//! What a task did, told in order. Looking around folds into one line, so that what matters stands out.

use std::collections::BTreeSet;

use super::{Entry, Outcome, Sender, TaskKey, TaskNote, Time};
use crate::rules::policy::{Amount, CallPart, PathAccess, Response, Verdict};

/// Programs that only look, and need not name a file to do so.
const LOOKERS: &[&str] = &[
    "cd",
    "pwd",
    "ls",
    "echo",
    "find",
    "grep",
    "rg",
    "head",
    "tail",
    "wc",
    "sort",
    "git status",
    "git diff",
    "git log",
    "git show",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Story {
    pub task: TaskKey,
    /// Oldest first.
    pub beats: Vec<Beat>,
    /// The files that its calls wrote or removed, in the order of their first change.
    pub changed: Vec<String>,
    pub calls: usize,
    pub asks: usize,
    pub failures: usize,
    pub spend: Amount,
}

/// One line of a story.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Beat {
    Prompt {
        at: Time,
        text: String,
    },
    Note(TaskNote),
    /// A run of calls that only looked.
    Reads {
        at: Time,
        labels: Vec<String>,
        files: BTreeSet<String>,
    },
    Call(Box<Entry>),
}

impl Beat {
    pub fn at(&self) -> Time {
        match self {
            Self::Prompt { at, .. } | Self::Reads { at, .. } => *at,
            Self::Note(note) => note.at,
            Self::Call(entry) => entry.at,
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Call(entry) => Some(entry),
            _ => None,
        }
    }
}

impl Story {
    /// `entries` are oldest first.
    pub fn new(
        task: TaskKey,
        entries: Vec<Entry>,
        prompts: Vec<(Time, String)>,
        notes: Vec<TaskNote>,
    ) -> Self {
        let mut story = Self {
            task,
            beats: Vec::new(),
            changed: changed_files(&entries),
            calls: entries.len(),
            asks: 0,
            failures: 0,
            spend: Amount::ZERO,
        };
        let mut beats = Vec::new();
        for (at, text) in prompts {
            beats.push(Beat::Prompt { at, text });
        }
        // What the gate told the agent shows on the call that it was about.
        let owners_notes = notes
            .into_iter()
            .filter(|note| note.sender == Sender::Owner);
        beats.extend(owners_notes.map(Beat::Note));
        for entry in entries {
            story.count(&entry);
            beats.push(Beat::Call(Box::new(entry)));
        }
        beats.sort_by_key(Beat::at);
        for beat in beats {
            story.add(beat);
        }
        story
    }

    fn count(&mut self, entry: &Entry) {
        self.asks += usize::from(entry.verdict == Verdict::NeedsApproval);
        self.failures += usize::from(entry.has_failed);
        let let_through = entry
            .steps
            .iter()
            .filter(|step| matches!(step.outcome, Outcome::Permitted | Outcome::HandedOff));
        let spends = let_through.map(|step| step.step.spends());
        self.spend = spends.chain([self.spend]).sum();
    }

    fn add(&mut self, beat: Beat) {
        let Some(entry) = beat.entry().filter(|entry| only_looks(entry)) else {
            return self.beats.push(beat);
        };
        if !matches!(self.beats.last(), Some(Beat::Reads { .. })) {
            self.beats.push(Beat::Reads {
                at: entry.at,
                labels: Vec::new(),
                files: BTreeSet::new(),
            });
        }
        if let Some(Beat::Reads { labels, files, .. }) = self.beats.last_mut() {
            labels.push(entry.label.clone());
            let paths = parts_of(entry).flat_map(|part| &part.paths);
            files.extend(paths.map(|path| path.path.clone()));
        }
    }
}

/// The files that the entries wrote or removed. A call that failed may have got that far, so it counts.
pub fn changed_files(entries: &[Entry]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut changed = Vec::new();
    for entry in entries {
        if entry.outcome != Outcome::Permitted && entry.done_at.is_none() {
            continue;
        }
        for path in parts_of(entry).flat_map(|part| &part.paths) {
            if path.access != PathAccess::Read && seen.insert(&path.path) {
                changed.push(path.path.clone());
            }
        }
    }
    changed
}

fn parts_of(entry: &Entry) -> impl Iterator<Item = &CallPart> {
    entry.steps.iter().flat_map(|step| &step.call.parts)
}

fn only_looks(entry: &Entry) -> bool {
    let is_unremarkable = entry.outcome == Outcome::Permitted
        && entry.verdict == Verdict::Allowed
        && entry.mode != Some(Response::Report)
        && !entry.has_failed;
    // An entry without parts does not tell what it did, and must not vanish among the reads.
    let is_known = parts_of(entry).next().is_some();
    is_unremarkable && is_known && parts_of(entry).all(part_only_looks)
}

fn part_only_looks(part: &CallPart) -> bool {
    let only_reads = part
        .paths
        .iter()
        .all(|path| path.access == PathAccess::Read);
    let is_reader = !part.paths.is_empty() || LOOKERS.contains(&part.program.as_str());
    let is_mcp_tool = part.tool.as_ref().is_some_and(|tool| tool.contains('/'));
    let is_host_tool = part.program.is_empty() && part.earns.is_empty() && !is_mcp_tool;
    let runs_git = part.program.starts_with("git ") && !LOOKERS.contains(&part.program.as_str());
    only_reads && !runs_git && (is_host_tool || (is_reader && part.earns.is_empty()))
}
