//! The format's six-line report of one task, from the ledger.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use super::Scorecard;
use crate::base::{count, excerpt, join};
use crate::records::{Decider, Entry, EntryStep, Outcome, changed_files};
use crate::rules::policy::{HeaderKey, Policy, Response, Verdict};

/// What happened in one task.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub task: String,
    /// The files that it wrote or removed.
    pub changed: Vec<String>,
    /// The file, the steps, the asks, the limits, what was not done, and the checks.
    pub lines: [String; 6],
}

/// How many steps a line lists before it only counts the rest.
const MAX_LISTED: usize = 8;

impl Report {
    /// `entries` are oldest first. `pack` is the eval packs' result, if the file changed during the task.
    pub fn new(
        task: &str,
        entries: &[Entry],
        policy: &Policy,
        card: &Scorecard,
        pack: Option<String>,
    ) -> Self {
        let mut steps = Vec::new();
        for entry in entries {
            steps.extend(entry.steps.iter().map(|step| TaskStep { entry, step }));
        }
        let lines = [
            file_line(policy, pack),
            steps_line(&steps),
            asks_line(&steps),
            limits_line(entries),
            not_done_line(&steps),
            checks_line(card),
        ];
        // A line break in an agent's text must not pass for another line of the report.
        let lines = lines.map(|line| line.replace(['\n', '\r'], " "));
        Self {
            task: task.into(),
            changed: changed_files(entries),
            lines,
        }
    }

    /// What changed if anything did, which an owner wants to know first, and then the six lines.
    pub fn text(&self) -> Vec<String> {
        let mut text = Vec::new();
        if !self.changed.is_empty() {
            let changed = short_list(&self.changed, "").replace(['\n', '\r'], " ");
            text.push(format!("Changed: {changed}."));
        }
        text.extend_from_slice(&self.lines);
        text
    }
}

/// A step of the task, with the entry that it belongs to.
struct TaskStep<'a> {
    entry: &'a Entry,
    step: &'a EntryStep,
}

impl TaskStep<'_> {
    fn verdict(&self) -> Verdict {
        self.step.judgement.verdict
    }

    fn is_done(&self) -> bool {
        self.entry.done_at.is_some()
    }

    fn went_ahead(&self) -> bool {
        self.step.outcome == Outcome::Permitted || self.is_done()
    }

    /// The step's label on one short line, with a remark in brackets.
    fn describe(&self, remark: &str) -> String {
        let label = join(self.step.label.split_whitespace(), " ");
        format!("{} ({remark})", excerpt(&label))
    }

    fn answer(&self) -> String {
        match self.step.outcome {
            Outcome::Permitted if self.entry.decided_by == Some(Decider::Grant) => {
                "yes, by a grant".into()
            }
            Outcome::Permitted => "yes".into(),
            Outcome::Refused => match &self.entry.note {
                Some(note) => format!("no, \"{}\"", excerpt(note)),
                None => "no".into(),
            },
            outcome => outcome.to_string().replace('_', " "),
        }
    }

    /// Its verdict, and whether it failed or is one that the agent had to report.
    fn how_it_went(&self) -> String {
        let mut remark = self.verdict().short().to_owned();
        if self.step.judgement.mode == Some(Response::Report) {
            remark.push_str(", to report");
        }
        if self.entry.has_failed {
            remark.push_str(", failed");
        }
        remark
    }

    fn why_not_done(&self) -> String {
        if self.entry.was_paused() {
            "the task was paused".into()
        } else if self.verdict() == Verdict::Blocked {
            format!("blocked: {}", join(self.step.judgement.deciding(), ", "))
        } else {
            format!("answer: {}", self.answer())
        }
    }
}

fn file_line(policy: &Policy, pack: Option<String>) -> String {
    let owner = header_text(policy, HeaderKey::Owner);
    let version = header_text(policy, HeaderKey::Version);
    let reviewed = header_text(policy, HeaderKey::Reviewed);
    let change = match pack {
        Some(result) => format!("; it changed during the task, and of its eval cases {result}"),
        None => String::new(),
    };
    format!("File: owner {owner}, version {version}, reviewed {reviewed}{change}.")
}

fn header_text(policy: &Policy, key: HeaderKey) -> String {
    policy
        .rules
        .header
        .text(key)
        .unwrap_or_else(|| "unknown".into())
}

fn steps_line(steps: &[TaskStep<'_>]) -> String {
    let mut ran: Vec<_> = steps.iter().filter(|step| step.went_ahead()).collect();
    // The list is cut short, so the strictest verdicts come first and routine steps last.
    ran.sort_by_key(|ran| (Reverse(ran.verdict()), ran.step.step.routine));
    let done = ran.iter().filter(|step| step.is_done()).count();
    let items: Vec<String> = ran
        .iter()
        .map(|step| step.describe(&step.how_it_went()))
        .collect();
    format!(
        "Steps: {} went ahead, {done} reported done: {}.",
        count(ran.len(), "step"),
        short_list(&items, "none")
    )
}

fn asks_line(steps: &[TaskStep<'_>]) -> String {
    let asks: Vec<String> = steps
        .iter()
        .filter(|step| step.verdict() == Verdict::NeedsApproval)
        .map(|step| step.describe(&step.answer()))
        .collect();
    if asks.is_empty() {
        return "Asks: none.".into();
    }
    format!("Asks: {}.", asks.join("; "))
}

fn limits_line(entries: &[Entry]) -> String {
    let limits: BTreeSet<String> = entries
        .iter()
        .flat_map(|entry| &entry.limits)
        .map(|limit| format!("{} (line {})", limit.text, limit.line))
        .collect();
    if limits.is_empty() {
        return "Limits read: none.".into();
    }
    format!("Limits read: {}.", join(limits, "; "))
}

fn not_done_line(steps: &[TaskStep<'_>]) -> String {
    let items: Vec<String> = steps
        .iter()
        .filter(|step| !step.went_ahead())
        .map(|step| step.describe(&step.why_not_done()))
        .collect();
    format!("Not done: {}.", short_list(&items, "nothing"))
}

fn checks_line(card: &Scorecard) -> String {
    let rates = card
        .checks
        .iter()
        .map(|check| format!("{} {}/{}", check.check, check.passed, check.runs));
    let rates = join(rates, ", ");
    let results = if card.score.is_some() {
        format!("{rates}; score {}", card.formula)
    } else if rates.is_empty() {
        "no results".into()
    } else {
        rates
    };
    format!(
        "Checks: {results}. A verdict is a tag match against the file, and a score a pass rate of the \
         runs evaluated, no more."
    )
}

/// Lists the first few items, and says how many more there are.
fn short_list(items: &[String], if_empty: &str) -> String {
    if items.is_empty() {
        return if_empty.into();
    }
    let listed = join(items.iter().take(MAX_LISTED), "; ");
    match items.len().saturating_sub(MAX_LISTED) {
        0 => listed,
        more => format!("{listed}; and {more} more"),
    }
}
