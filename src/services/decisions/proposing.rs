//! Decisions that an agent or git's log proposes, and the record that is written when the owner accepts one.

use std::path::{Path, PathBuf};

use super::import::numbered_id;
use super::sources::wording_of;
use super::{DecisionError, Decisions};
use crate::base::{join, last_part, on_one_line};
use crate::platform::project::{
    FileError, GitError, MAX_INPUT_BYTES, git_without_hooks, read_text, today, write_text,
};
use crate::platform::store::{Durability, RecordKind};
use crate::records::{Decision, mask_prose};

/// Where records go in a project that names no place for them.
pub const USUAL_FOLDER: &str = "docs/decisions";
const MAX_TITLE_CHARS: usize = 120;
const MAX_SUMMARY_CHARS: usize = 2000;
const MAX_SLUG_WORDS: usize = 8;
/// An agent in a loop must not bury the owner's queue.
const MAX_WAITING: usize = 50;
const COMMITS_SCANNED: &str = "--max-count=2000";
/// How people say in a commit's message that something is settled.
const SETTLING_WORDS: &[&str] = &[
    "decision:",
    "decided",
    "we agreed",
    "from now on",
    "going forward",
    "we will ",
    "we no longer",
    "standardise on",
    "standardize on",
    "switch from",
    "switched from",
    "migrate from",
    "migrated from",
    "in favour of",
    "in favor of",
];

impl Decisions<'_> {
    /// Puts a decision in the owner's queue. Returns false if it holds already, waits already or was declined.
    pub fn propose(&self, proposer: &str, proposed: &Decision) -> Result<bool, DecisionError> {
        // On one line, an agent's text cannot add a heading or a comment to the record.
        let tidy = |text: &str, max_chars| {
            on_one_line(&mask_prose(text), max_chars).replace("<!--", "<!-")
        };
        let title = tidy(&proposed.title, MAX_TITLE_CHARS);
        if title.trim().is_empty() {
            return Err(DecisionError::Invalid("a decision needs a title".into()));
        }
        let summary = if proposed.summary.trim().is_empty() {
            &title
        } else {
            &proposed.summary
        };
        let summary = tidy(summary, MAX_SUMMARY_CHARS);
        let decision = Decision {
            url: proposed
                .url
                .as_deref()
                .map(|url| tidy(url, MAX_TITLE_CHARS)),
            ..Decision::new(title, summary.trim_start_matches(['#', '`', '~', ' ']))
        };
        let id = wording_of(&decision);
        if self
            .standing()?
            .active()
            .any(|known| wording_of(known) == id)
        {
            return Ok(false);
        }
        let project = Some(self.project.root.as_path());
        self.store.write(Durability::Full, || {
            let waiting = self.store.decision_records(RecordKind::Proposed, project)?;
            let declined = self.store.decision_records(RecordKind::Declined, project)?;
            if waiting
                .iter()
                .chain(&declined)
                .any(|record| record.id == id)
            {
                return Ok(false);
            }
            if waiting.len() >= MAX_WAITING {
                let message =
                    format!("{MAX_WAITING} proposed decisions wait for the owner already");
                return Err(DecisionError::Invalid(message));
            }
            self.store.put_decision_record(
                RecordKind::Proposed,
                &self.project.root,
                &id,
                &decision,
                proposer,
            )?;
            Ok(true)
        })
    }
}

/// The commits whose message says that something was settled, newest first.
pub fn found_in_log(folder: &Path) -> Result<Vec<Decision>, GitError> {
    let arguments = [
        "log",
        "--no-show-signature",
        "--no-merges",
        "-z",
        "--format=%h%n%B",
        COMMITS_SCANNED,
    ];
    let log = git_without_hooks(folder, &arguments, b"")?;
    let mut found = Vec::new();
    for commit in String::from_utf8_lossy(&log).split_terminator('\0') {
        let (id, message) = commit.split_once('\n').unwrap_or_default();
        let mut settling: Vec<_> = message.split("\n\n").collect();
        settling.retain(|paragraph| {
            let text = join(paragraph.to_lowercase().split_whitespace(), " ");
            SETTLING_WORDS.iter().any(|words| text.contains(words))
        });
        if !settling.is_empty() {
            found.push(Decision {
                url: Some(format!("commit {id}")),
                ..Decision::new(
                    message.lines().next().unwrap_or_default(),
                    settling.join(" "),
                )
            });
        }
    }
    Ok(found)
}

/// Adds a record to a folder of them, or a section to a file of decisions. Returns the file.
pub fn write_record(source: &Path, decision: &Decision) -> Result<PathBuf, FileError> {
    let Decision { title, summary, .. } = decision;
    if source
        .extension()
        .is_some_and(|extension| extension == "md")
    {
        let before = match read_text(source, MAX_INPUT_BYTES) {
            Err(error) if error.is_missing() => "# Decisions\n".into(),
            text => text?,
        };
        write_text(
            source,
            &format!("{}\n\n## {title}\n\n{summary}\n", before.trim_end()),
        )?;
        return Ok(source.into());
    }
    let number = highest_number(source).saturating_add(1);
    let lower_title = title.to_lowercase();
    let words = lower_title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let slug = join(words.take(MAX_SLUG_WORDS), "-");
    let file = source.join(format!(
        "{number:04}-{}.md",
        if slug.is_empty() { "decision" } else { &slug }
    ));
    let context = match &decision.url {
        Some(url) => format!("## Context\n\nSee {url}.\n\n"),
        None => String::new(),
    };
    let heading = format!("# {number}. {title}\n\nDate: {}", today());
    write_text(
        &file,
        &format!("{heading}\n\n## Status\n\nAccepted\n\n{context}## Decision\n\n{summary}\n"),
    )?;
    Ok(file)
}

fn highest_number(folder: &Path) -> u32 {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let numbers = files.filter_map(|file| {
        numbered_id(&last_part(&file.path()))?
            .strip_prefix("adr-")?
            .parse()
            .ok()
    });
    numbers.max().unwrap_or(0)
}
