//! How many recorded steps each rule applies to.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Recorded;
use crate::rules::policy::{Policy, Section};

#[derive(Debug, Clone, Serialize)]
pub struct Hits {
    pub line: usize,
    pub rule: String,
    pub hits: usize,
}

/// In the order of the file. Steps are judged again by today's rules, so a count follows its rule when lines move.
pub fn hits(history: &[Recorded], policy: &Policy) -> Vec<Hits> {
    let mut counts = HashMap::<usize, usize>::new();
    for recorded in history {
        let judgement = policy.judge(&recorded.action.step);
        let lines = judgement
            .reasons
            .iter()
            .filter_map(|reason| reason.line)
            .chain(judgement.limits.iter().map(|limit| limit.line));
        lines
            .collect::<HashSet<_>>()
            .into_iter()
            .for_each(|line| *counts.entry(line).or_default() += recorded.times);
    }
    let rules = [
        Section::Limits,
        Section::Permissions,
        Section::Escalation,
        Section::Scope,
    ]
    .into_iter()
    .flat_map(|section| policy.rules.lines(section));
    // A scope of `any` is no rule that could fire.
    let hits = rules
        .filter(|(_, rule)| !rule.ends_with(": any"))
        .map(|(place, rule)| Hits {
            line: place.line,
            rule: rule.trim_start_matches("- ").into(),
            hits: counts.get(&place.line).copied().unwrap_or(0),
        });
    let mut hits: Vec<_> = hits.collect();
    hits.sort_by_key(|one| one.line);
    hits
}
