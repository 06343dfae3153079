//! How many recorded steps each rule applies to.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Recorded;
use crate::rules::policy::{Policy, Section};

/// A rule, with the number of recorded steps that it applies to.
#[derive(Debug, Clone, Serialize)]
pub struct Hits {
    pub line: usize,
    pub rule: String,
    pub hits: usize,
}

/// The sections whose rules can apply to a step.
const JUDGING_SECTIONS: [Section; 4] = [
    Section::Limits,
    Section::Permissions,
    Section::Escalation,
    Section::Scope,
];

/// Lists each rule with its hits, in the order of the file.
/// Steps are judged again by today's rules, so a count follows its rule when lines move.
pub fn hits(history: &[Recorded], policy: &Policy) -> Vec<Hits> {
    let counts = count_by_line(history, policy);
    let mut hits = Vec::new();
    for section in JUDGING_SECTIONS {
        for (place, rule) in policy.rules.lines(section) {
            // A scope of `any` can never fire, and would look like a rule that nothing uses.
            if rule.ends_with(": any") {
                continue;
            }
            hits.push(Hits {
                line: place.line,
                rule: rule.trim_start_matches("- ").into(),
                hits: counts.get(&place.line).copied().unwrap_or(0),
            });
        }
    }
    hits.sort_by_key(|rule| rule.line);
    hits
}

fn count_by_line(history: &[Recorded], policy: &Policy) -> HashMap<usize, usize> {
    let mut counts = HashMap::new();
    for recorded in history {
        let judgement = policy.judge(&recorded.action.step);
        // A judgement can cite one line twice, which is still one hit.
        let mut lines: HashSet<_> = judgement
            .reasons
            .iter()
            .filter_map(|reason| reason.line)
            .collect();
        lines.extend(judgement.limits.iter().map(|limit| limit.line));
        for line in lines {
            *counts.entry(line).or_default() += recorded.times;
        }
    }
    counts
}
