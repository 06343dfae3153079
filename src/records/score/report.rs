//! The format's six-line report of one task, from the ledger.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Scorecard;
use crate::base::{count, excerpt, join};
use crate::records::{Decider, Entry, EntryStep, Outcome};
use crate::rules::policy::{HeaderKey, Policy, Verdict};

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub task: String,
    /// The file, the steps, the asks, the limits, what was not done, and the checks.
    pub lines: [String; 6],
}

/// The first few, and how many more.
fn some(items: Vec<String>, or_else: &str) -> String {
    const LISTED: usize = 8;
    match items.len().saturating_sub(LISTED) {
        _ if items.is_empty() => or_else.into(),
        0 => items.join("; "),
        more => format!("{}; and {more} more", join(items.iter().take(LISTED), "; ")),
    }
}

impl Report {
    /// `entries` are oldest first. `pack` is the eval packs' result, if the file changed during the task.
    pub fn new(
        task: &str,
        entries: &[Entry],
        policy: &Policy,
        card: &Scorecard,
        pack: Option<String>,
    ) -> Self {
        let steps = || {
            entries
                .iter()
                .flat_map(|entry| entry.steps.iter().map(move |step| (entry, step)))
        };
        let name =
            |step: &EntryStep| excerpt(&join(step.label.split_whitespace(), " ")).into_owned();
        let went_ahead = |(entry, step): &(&Entry, &EntryStep)| {
            step.outcome == Outcome::Permitted || entry.done_at.is_some()
        };
        let header = |key| {
            policy
                .rules
                .header
                .text(key)
                .unwrap_or_else(|| "unknown".into())
        };
        let changed = pack
            .map(|result| format!("; it changed during the task, and of its eval cases {result}"))
            .unwrap_or_default();
        let mut ran: Vec<_> = steps().filter(went_ahead).collect();
        ran.sort_by_key(|(_, step)| (std::cmp::Reverse(step.judgement.verdict), step.step.routine));
        let done = ran
            .iter()
            .filter(|(entry, _)| entry.done_at.is_some())
            .count();
        let answer = |entry: &Entry, step: &EntryStep| match (step.outcome, entry.decided_by) {
            (Outcome::Permitted, Some(Decider::Grant)) => "yes, by a grant".into(),
            (Outcome::Permitted, _) => "yes".into(),
            (Outcome::Refused, _) => {
                format!(
                    "no{}",
                    join(
                        entry
                            .note
                            .iter()
                            .map(|note| format!(", \"{}\"", excerpt(note))),
                        ""
                    )
                )
            }
            (outcome, _) => outcome.to_string().replace('_', " "),
        };
        let asks = steps()
            .filter(|(_, step)| step.judgement.verdict == Verdict::NeedsApproval)
            .map(|(entry, step)| format!("{} ({})", name(step), answer(entry, step)));
        let limits: BTreeSet<_> = entries
            .iter()
            .flat_map(|entry| &entry.limits)
            .map(|limit| format!("{} (line {})", limit.text, limit.line))
            .collect();
        let undone = steps()
            .filter(|step| !went_ahead(step))
            .map(|(entry, step)| match step.judgement.verdict {
                Verdict::Blocked => format!(
                    "{} (blocked: {})",
                    name(step),
                    join(step.judgement.deciding(), ", ")
                ),
                _ => format!("{} (answer: {})", name(step), answer(entry, step)),
            });
        let checks = join(
            card.checks
                .iter()
                .map(|check| format!("{} {}/{}", check.check, check.passed, check.runs)),
            ", ",
        );
        let score = card.score.map_or_else(
            || if checks.is_empty() { "no results" } else { "" }.into(),
            |_| format!("; score {}", card.formula),
        );
        let lines = [
            format!(
                "File: owner {}, version {}, reviewed {}{changed}.",
                header(HeaderKey::Owner),
                header(HeaderKey::Version),
                header(HeaderKey::Reviewed)
            ),
            format!(
                "Steps: {} went ahead, {done} reported done: {}.",
                count(ran.len(), "step"),
                some(
                    ran.iter()
                        .map(|(_, step)| format!(
                            "{} ({})",
                            name(step),
                            step.judgement.verdict.short()
                        ))
                        .collect(),
                    "none"
                )
            ),
            format!(
                "Asks: {}.",
                Some(join(asks, "; "))
                    .filter(|all| !all.is_empty())
                    .unwrap_or_else(|| "none".into())
            ),
            format!(
                "Limits read: {}.",
                if limits.is_empty() {
                    "none".into()
                } else {
                    join(limits, "; ")
                }
            ),
            format!("Not done: {}.", some(undone.collect(), "nothing")),
            format!(
                "Checks: {checks}{score}. A verdict is a tag match against the file, and a score a pass rate of the \
                 runs evaluated, no more."
            ),
        ];
        Self {
            task: task.into(),
            lines: lines.map(|line| line.replace(['\n', '\r'], " ")),
        }
    }
}
