//! Looks at the disk and at git for what a call would lose, send or read, and for what to keep a copy of.
//!
//! INVARIANT: it never runs the call, and whatever it cannot find out makes a call less undoable and never more.

mod diff;
mod elsewhere;
mod file_lines;
mod git_losses;
mod messages;
mod path_losses;
mod pushes;
mod survey;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::base::{byte_size, count, cut, join};
use crate::platform::project::{MAX_COMMITS, Tree, UndoConfig};
use crate::records::{Commit, FileAtStake, StakeLine, Stakes, ToKeep, Topic, mask_prose};
use crate::tagger::{Call, EffectKind, Tagged};
use survey::Survey;

/// How many files and commits a record lists, and how many of them one line names.
const MAX_LISTED: usize = 100;
const MAX_NAMED: usize = 8;
const MAX_LINES: usize = 24;
const MAX_SUBJECT_CHARS: usize = 72;
const MAX_SUMMARY_CHARS: usize = 400;

/// What was found out about one call.
#[derive(Debug, Default)]
pub struct Inspection {
    pub to_keep: ToKeep,
    /// The indexes of the effects that replace a file which is in no commit.
    unsaved_replacements: BTreeSet<usize>,
    /// Every file that would be lost, with the index of its effect.
    lost_files: Vec<(PathBuf, usize)>,
    lines: Vec<StakeLine>,
    files: Vec<FileAtStake>,
    commits: Vec<Commit>,
    diff: Vec<String>,
    bytes: u64,
    is_cut_short: bool,
    /// Why no copy is kept.
    obstacle: Option<String>,
    /// Why a copy does not cover all the local loss.
    gap: Option<&'static str>,
    /// Why no copy could take the call back.
    lasting_effect: Option<&'static str>,
    days_kept: u16,
}

impl Inspection {
    pub fn of(call: &Call, tagged: &Tagged, tree: &Tree, limits: &UndoConfig) -> Self {
        let mut inspection = Self {
            days_kept: limits.days,
            ..Self::default()
        };
        let mut survey = Survey::default();
        for (index, tagged_effect) in tagged.effects.iter().enumerate() {
            if let EffectKind::Git(git) = &tagged_effect.effect.kind {
                git_losses::add(&mut inspection, &mut survey, git, index, tagged);
            }
        }
        path_losses::add(&mut inspection, &mut survey, call, &tagged.path_losses);
        let bytes_to_keep = file_lines::add(&mut inspection, survey, tagged, tree);
        if bytes_to_keep > limits.max_call_bytes() {
            inspection.cannot_keep(format!(
                "{} is more than the {} that one call may keep",
                byte_size(bytes_to_keep),
                byte_size(limits.max_call_bytes())
            ));
        }
        pushes::add(&mut inspection, tagged);
        messages::add(&mut inspection, call, tagged, tree);
        elsewhere::add(&mut inspection, call, tagged, tree);
        inspection
    }

    pub fn needs_copy(&self) -> bool {
        self.obstacle.is_none() && !self.to_keep.is_empty()
    }

    pub fn cannot_keep(&mut self, why: impl ToString) {
        self.obstacle.get_or_insert(why.to_string());
    }

    /// Gives the call what only an inspection can know: what it would lose, and whether that can be undone.
    pub fn report_to(&self, tagged: &mut Tagged) {
        // Replacing a file needs no ask only because a copy is kept. Without one, what is in no commit is deleted.
        if self.obstacle.is_some() && !self.unsaved_replacements.is_empty() {
            tagged.count_as_delete(&self.unsaved_replacements);
        }
        let lost = self
            .lost_files
            .iter()
            .map(|(path, effect)| (path.as_path(), *effect));
        tagged.note_inspection(self.covers_local_losses(), lost);
    }

    /// Adds what a write changes. It is a step of its own, since nobody reads the diff of a call that is allowed.
    pub fn add_diff(&mut self, call: &Call) {
        diff::add(self, call);
    }

    pub fn stakes(&self) -> Stakes {
        let mut lines = self.lines.clone();
        lines.sort_by_key(|line| line.topic);
        if lines.len() > MAX_LINES {
            let more = count(lines.len() - MAX_LINES, "more line");
            lines.truncate(MAX_LINES);
            lines.push(StakeLine::new(
                Topic::Unknown,
                format!("{more} would not fit"),
            ));
        }
        Stakes {
            summary: summary_of(&lines),
            files: self.files.clone(),
            commits: self.commits.iter().take(MAX_LISTED).cloned().collect(),
            bytes: self.bytes,
            is_complete: !self.is_cut_short && self.gap.is_none(),
            undoable: self.covers_local_losses() && self.lasting_effect.is_none(),
            undo: self.undo_in_words(),
            lines,
            diff: self.diff.clone(),
            is_remote: false,
        }
    }

    /// Whether the call loses something on this machine, and a copy covers all of that.
    fn covers_local_losses(&self) -> bool {
        self.needs_copy() && self.gap.is_none()
    }

    pub fn why_not_covered(&self) -> Option<&str> {
        self.obstacle.as_deref().or(self.gap)
    }

    fn undo_in_words(&self) -> String {
        if let Some(why) = &self.obstacle {
            return format!("not possible: {why}");
        }
        match (self.needs_copy(), self.gap.or(self.lasting_effect)) {
            (true, None) => format!(
                "possible: a copy is kept for {}",
                count(self.days_kept.into(), "day")
            ),
            (true, Some(why)) => format!("only in part: {why}"),
            (false, Some(why)) => format!("not possible: {why}"),
            (false, None) => String::new(),
        }
    }

    fn add_line(&mut self, line: StakeLine) {
        // A loop, or a command that may run in several folders, says the same thing many times.
        if self.lines.len() <= 4 * MAX_LINES && !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    fn say(&mut self, topic: Topic, text: impl ToString) {
        self.add_line(StakeLine::new(topic, text));
    }

    /// For a part of the local loss that cannot be seen, and so cannot be copied.
    fn add_gap(&mut self, why: &'static str) {
        self.gap.get_or_insert(why);
        self.say(Topic::Unknown, why);
    }

    /// Adds a line such as `2 commits that no remote has`, with their subjects.
    fn add_commits(&mut self, topic: Topic, commits: Vec<Commit>, rest_of_line: &str) {
        let mut text = format!("{} {rest_of_line}", count(commits.len(), "commit"));
        if commits.len() >= MAX_COMMITS {
            self.is_cut_short = true;
            text.insert_str(0, "at least ");
        }
        self.add_subjects(StakeLine::new(topic, text), commits);
    }

    fn add_subjects(&mut self, mut line: StakeLine, commits: Vec<Commit>) {
        for mut commit in commits.into_iter().take(MAX_LISTED) {
            commit.subject = cut(&mask_prose(&commit.subject), MAX_SUBJECT_CHARS).into_owned();
            if line.items.len() < MAX_NAMED {
                line.items.push(format!("\"{}\"", commit.subject));
            }
            if !self.commits.contains(&commit) {
                self.commits.push(commit);
            }
        }
        self.add_line(line);
    }
}

fn summary_of(lines: &[StakeLine]) -> String {
    let mut parts = Vec::new();
    let mut topic_before = None;
    for line in lines {
        let text = line.in_short();
        parts.push(match topic_before.replace(line.topic) {
            None => format!("{} {text}", line.topic.heading()),
            Some(topic) if topic == line.topic => text,
            Some(_) if line.topic == Topic::Unknown => text,
            Some(_) => format!("{} {text}", line.topic),
        });
    }
    cut(&join(parts, "; "), MAX_SUMMARY_CHARS).into_owned()
}
