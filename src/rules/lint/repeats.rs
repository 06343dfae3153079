//! Rules that stand twice, or that contradict each other.

use std::collections::HashMap;

use super::Lint;
use crate::base::{Code, Fix, Keyword, Place, Safety, excerpt};
use crate::rules::policy::{Category, PermissionLine};

pub fn check(lint: &mut Lint<'_>) {
    check_values(lint);
    check_check_names(lint);
    check_scope(lint);
    check_permissions(lint);
}

/// The line on which each key was first seen.
#[derive(Default)]
struct FirstLines(HashMap<String, usize>);

impl FirstLines {
    /// Notes the key, and returns the earlier line that has it, if there is one.
    fn note(&mut self, key: &str, place: Place) -> Option<usize> {
        let first = *self.0.entry(key.to_owned()).or_insert(place.line);
        if first == place.line {
            None
        } else {
            Some(first)
        }
    }
}

fn check_values(lint: &mut Lint<'_>) {
    let mut seen = FirstLines::default();
    for value in &lint.parsed.rules.values {
        let text = value.text.to_lowercase();
        if let Some(first) = seen.note(&text, value.place) {
            let message = format!(
                "`{}` is already ranked at line {first}: remove one",
                excerpt(&text)
            );
            lint.report(Code::RepeatedValue, value.place, message, None);
        }
    }
}

fn check_check_names(lint: &mut Lint<'_>) {
    let mut seen = FirstLines::default();
    for check in &lint.parsed.rules.checks {
        let name = &check.name;
        if let Some(first) = seen.note(name, check.place) {
            let message = format!("`{name}` is already a check at line {first}: rename one");
            lint.report(Code::RepeatedCheck, check.place, message, None);
        }
    }
}

fn check_scope(lint: &mut Lint<'_>) {
    let mut seen = FirstLines::default();
    for line in &lint.parsed.rules.scope {
        let kind = line.kind.name();
        if let Some(first) = seen.note(kind, line.place) {
            let message =
                format!("`{kind}` already stands at line {first}: put all of them on one line");
            lint.report(Code::RepeatedScope, line.place, message, None);
        }
    }
}

/// Reports every permission line of a category but the strictest, which is the one that counts.
fn check_permissions(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    for &category in Category::ALL {
        let Some(strictest) = rules.permission(category) else {
            continue;
        };
        for rule in rules.permissions_of(category) {
            if rule.place != strictest.place {
                report_extra_permission(lint, rule, strictest);
            }
        }
    }
}

fn report_extra_permission(
    lint: &mut Lint<'_>,
    extra: &PermissionLine,
    strictest: &PermissionLine,
) {
    let line = strictest.place.line;
    // The fix is safe because the strictest line stays, so no verdict changes.
    let fix = Fix::remove(
        lint.text,
        extra.place.span,
        "remove this line",
        Safety::Safe,
    );
    if extra.permission == strictest.permission {
        let message = format!("line {line} already says `{strictest}`: remove one");
        lint.report(Code::RepeatedPermission, extra.place, message, Some(fix));
    } else {
        let message = format!("line {line} says `{strictest}`, and the stricter wins: keep one");
        lint.report(Code::ConflictingVerdicts, extra.place, message, Some(fix));
    }
}
