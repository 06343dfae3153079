//! How many recorded steps each rule applies to.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;

use super::Recorded;
use crate::rules::Part;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Context, Section};

/// A rule, with the number of recorded steps that it applies to.
#[derive(Debug, Clone, Serialize)]
pub struct Hits {
    pub file: Part,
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
pub fn hits(history: &[Recorded], version: &ParsedLayer) -> Vec<Hits> {
    let counts = count_by_line(history, version);
    let of_line = |file: Part, line: usize, rule: String| Hits {
        file,
        line,
        rule,
        hits: counts.get(&(file, line)).copied().unwrap_or(0),
    };
    let mut hits = Vec::new();
    for section in JUDGING_SECTIONS {
        for (place, rule) in version.policy().rules.lines(section) {
            // A scope of `any` can never fire, and would look like a rule that nothing uses.
            if rule.ends_with(": any") {
                continue;
            }
            hits.push(of_line(
                Part::Rules,
                place.line,
                rule.trim_start_matches("- ").into(),
            ));
        }
    }
    for rule in &version.house.rules {
        hits.push(of_line(Part::House, rule.place.line, rule.to_string()));
    }
    hits.sort_by_key(|rule| (rule.file, rule.line));
    hits
}

fn count_by_line(history: &[Recorded], version: &ParsedLayer) -> HashMap<(Part, usize), usize> {
    let mut counts = HashMap::new();
    for recorded in history {
        let judgement = version.judge_as_written(
            version.policy(),
            &version.house,
            &recorded.action.step,
            Context::FIRST,
            Path::new(""),
        );
        // A judgement can cite one line twice, which is still one hit.
        let mut lines: HashSet<_> = judgement
            .reasons
            .iter()
            .filter_map(|reason| Some((reason.part(), reason.line?)))
            .collect();
        lines.extend(
            judgement
                .limits
                .iter()
                .map(|limit| (Part::Rules, limit.line)),
        );
        for line in lines {
            *counts.entry(line).or_default() += recorded.times;
        }
    }
    counts
}
