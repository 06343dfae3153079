//! Suggests the few rules that would have spared the owner the most asks.
//!
//! INVARIANT: no suggested `may` covers any part of a call that got a no.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::judge::parts_of;
use super::matching::{Match, Subject};
use super::propose::Width;
use super::{Candidate, Condition, candidates};
use crate::rules::compare::Recorded;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Context, Permission, Step, Verdict};

/// Fewer asks than this show no habit.
const MIN_ASKS: usize = 3;
/// Each is tried against every distinct call that asked.
const MAX_TRIED: usize = 60;
const MAX_SUGGESTED: usize = 10;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Suggestion {
    /// The rules as they would be added to the file.
    pub toml: String,
    /// How many of the past asks they would have settled, beyond the suggestions before them.
    pub saves: usize,
    pub rule: String,
    pub verdict: Verdict,
    /// One of those calls.
    pub example: String,
}

/// Ranked by the asks that each saves. `history` is judged again by this version, so a rule that it has is not suggested.
pub fn suggestions(history: &[Recorded], version: &ParsedLayer) -> Vec<Suggestion> {
    let answered = history.iter().filter(|call| call.yeses + call.noes > 0);
    let asking: Vec<&Recorded> = answered
        .filter(|call| verdict_of(&call.action.step, version) == Verdict::NeedsApproval)
        .collect();
    let mut options: Vec<Trial> = Vec::new();
    for candidate in most_proposed(&asking, version) {
        if !history.iter().any(|call| contradicts(&candidate, call)) {
            let with_rules = candidate.added_to(version);
            let mut settled = BTreeSet::new();
            for (index, call) in asking.iter().enumerate() {
                if verdict_of(&call.action.step, &with_rules) == candidate.verdict() {
                    settled.insert(index);
                }
            }
            options.push(Trial { candidate, settled });
        }
    }

    let mut suggestions = Vec::new();
    while suggestions.len() < MAX_SUGGESTED {
        let best = options
            .iter()
            .min_by_key(|trial| (Reverse(trial.saves(&asking)), trial.candidate.width));
        let Some(best) = best.filter(|trial| trial.saves(&asking) >= MIN_ASKS) else {
            break;
        };
        suggestions.push(best.suggestion(&asking));
        let taken = best.settled.clone();
        for trial in &mut options {
            trial.settled.retain(|index| !taken.contains(index));
        }
    }
    suggestions
}

/// A candidate with the calls that it would settle, by their indexes among those that ask.
struct Trial {
    candidate: Candidate,
    settled: BTreeSet<usize>,
}

impl Trial {
    fn calls<'a>(&self, asking: &[&'a Recorded]) -> impl Iterator<Item = &'a Recorded> {
        self.settled
            .iter()
            .filter_map(|index| asking.get(*index).copied())
    }

    fn saves(&self, asking: &[&Recorded]) -> usize {
        self.calls(asking).map(|call| call.yeses + call.noes).sum()
    }

    fn suggestion(&self, asking: &[&Recorded]) -> Suggestion {
        let most_frequent = self.calls(asking).max_by_key(|call| call.times);
        Suggestion {
            toml: self.candidate.to_toml(),
            saves: self.saves(asking),
            rule: self.candidate.title(),
            verdict: self.candidate.verdict(),
            example: most_frequent
                .map(|call| call.action.label.clone())
                .unwrap_or_default(),
        }
    }
}

fn verdict_of(step: &Step, version: &ParsedLayer) -> Verdict {
    version
        .judge_as_written(
            version.policy(),
            &version.house,
            step,
            Context::InPlan,
            Path::new(""),
        )
        .verdict
}

fn most_proposed(asking: &[&Recorded], version: &ParsedLayer) -> Vec<Candidate> {
    let mut counts: BTreeMap<String, (Candidate, usize)> = BTreeMap::new();
    for call in asking {
        let verdict = if call.noes == 0 {
            Permission::May
        } else {
            Permission::Never
        };
        for candidate in candidates(&call.action.step, version, verdict) {
            if is_modest(&candidate) {
                counts
                    .entry(candidate.to_toml())
                    .or_insert((candidate, 0))
                    .1 += call.yeses + call.noes;
            }
        }
    }
    let mut ranked: Vec<_> = counts.into_values().collect();
    ranked.sort_by_key(|(_, count)| Reverse(*count));
    ranked
        .into_iter()
        .take(MAX_TRIED)
        .map(|(candidate, _)| candidate)
        .collect()
}

/// Three yeses to `rm` on scratch files are no reason to allow every `rm`, nor are three noes to block a whole server.
fn is_modest(candidate: &Candidate) -> bool {
    let is_for_a_server = candidate.width == Width::Kind
        && candidate.rules.iter().any(|rule| rule.has(Condition::Mcp));
    match candidate.verdict() {
        Verdict::Allowed if is_for_a_server => {
            candidate.rules.iter().all(|rule| rule.covers.is_empty())
        }
        Verdict::Allowed => candidate.width != Width::Command,
        _ => candidate.width <= Width::Family,
    }
}

/// Whether the owner gave the other answer to a call that the candidate bears on.
fn contradicts(candidate: &Candidate, call: &Recorded) -> bool {
    let is_may = candidate.verdict() == Verdict::Allowed;
    let contrary_answers = if is_may { call.noes } else { call.yeses };
    if contrary_answers == 0 {
        return false;
    }
    let step = &call.action.step;
    parts_of(step).iter().any(|part| {
        let subject = Subject {
            call: &step.call,
            part,
            folder: Path::new(""),
        };
        candidate.rules.iter().any(|rule| {
            if is_may {
                !subject.covered_by(rule).is_empty()
                    || (step.categories.is_empty() && subject.is_named_by(rule))
            } else {
                subject.matches(rule) != Match::No
            }
        })
    })
}
