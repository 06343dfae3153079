//! "Fix all" in the editor, where the owner reviews the result before it counts.

use chrono::NaiveDate;

use crate::rules::Sources;
use crate::rules::compare::{Comparison, Direction};
use crate::rules::eval::TagExample;
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::fix_all;

/// Each try compares two versions of the file, and a key must not wait for thousands of those.
const MAX_TRIES: usize = 100;

/// Applies the safe fixes, and each suggested one that loosens nothing. Returns the rules and how many it applied.
pub fn fix_and_tighten(sources: &Sources, today: NaiveDate, tag: TagExample) -> (String, usize) {
    let settings = ParsedLayer::new(sources, today).policy().settings;
    let (rules, mut applied) = fix_all(&sources.rules, settings, today);
    let mut sources = Sources {
        rules,
        ..sources.clone()
    };
    let mut current = ParsedLayer::new(&sources, today);
    let mut passed_over = 0;
    for _ in 0..MAX_TRIES {
        let mut fixes = current
            .linted
            .findings
            .iter()
            .filter_map(|finding| finding.fix.as_ref());
        let Some(fix) = fixes.nth(passed_over) else {
            break;
        };
        let fixed_sources = Sources {
            rules: fix.apply(&sources.rules),
            ..sources.clone()
        };
        let fixed = ParsedLayer::new(&fixed_sources, today);
        if mends_without_loosening(&current, &fixed, tag) {
            sources = fixed_sources;
            current = fixed;
            applied += 1;
        } else {
            passed_over += 1;
        }
    }
    (sources.rules, applied)
}

fn mends_without_loosening(before: &ParsedLayer, after: &ParsedLayer, tag: TagExample) -> bool {
    let direction = Comparison::with_draft(before, after, tag).direction;
    after.linted.findings.len() < before.linted.findings.len()
        && matches!(direction, Direction::Stricter | Direction::Same)
}
