//! What a file leaves unsaid, or has not said lately.

use std::collections::HashSet;

use super::Lint;
use super::sections::last_line;
use crate::base::{Code, Fix, Keyword, Place, Safety, count, excerpt, nearest};
use crate::rules::policy::{Category, Check, Permission, ScopeKind, Section, Verdict};

pub fn check(lint: &mut Lint<'_>) {
    check_permissions(lint);
    check_scope(lint);
    check_empty_sections(lint);
    check_value_names(lint);
    check_review_date(lint);
}

/// Where to report what a section lacks: at its heading, or at the end if it has none.
fn section_place(lint: &Lint<'_>, section: Section) -> Place {
    lint.parsed
        .rules
        .heading(section)
        .unwrap_or_else(|| last_line(lint.text))
}

/// A fix that adds a line below the section's last rule, or below its heading if it has no rules.
fn append_fix(
    lint: &Lint<'_>,
    section: Section,
    last_rule: Option<Place>,
    line: &str,
) -> Option<Fix> {
    let heading = lint.parsed.rules.heading(section)?;
    let anchor = last_rule.unwrap_or(heading);
    // The line only spells out what already holds, but the choice is the owner's to make.
    Some(Fix::add_below(
        lint.text,
        anchor.span,
        line,
        Safety::Suggestion,
    ))
}

/// Reports each category that has no permission line.
fn check_permissions(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    let place = section_place(lint, Section::Permissions);
    let last_rule = rules.permissions.last().map(|rule| rule.place);
    let default = lint.settings.default_verdict;
    let permission = Permission::from(Verdict::from(default));
    for &category in Category::ALL {
        // A line that names the category but cannot be read has its own finding.
        if rules.permission(category).is_some() || lint.parsed.attempted.contains(category) {
            continue;
        }
        let line = format!("- {category}: {permission}");
        let message = format!(
            "`{category}` has no line, so it gets the default verdict, {default}: add `{line}`"
        );
        let fix = append_fix(lint, Section::Permissions, last_rule, &line);
        lint.report(Code::MissingPermission, place, message, fix);
    }
}

/// Reports each kind of scope that has no line.
fn check_scope(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    let place = section_place(lint, Section::Scope);
    let last_rule = rules.scope.last().map(|rule| rule.place);
    for &kind in ScopeKind::ALL {
        if rules.scope_lines(kind).next().is_some() {
            continue;
        }
        let line = format!("- {kind}: any");
        let message = format!("no `{kind}` line means any: list some, or write `{line}`");
        let fix = append_fix(lint, Section::Scope, last_rule, &line);
        lint.report(Code::MissingScope, place, message, fix);
    }
}

fn check_empty_sections(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    if rules.values.is_empty()
        && let Some(heading) = rules.heading(Section::Values)
    {
        let message = "no values are ranked: add one, such as `1. tell the truth`";
        lint.report(Code::NoValues, heading, message, None);
    }
    if rules.checks.is_empty()
        && let Some(heading) = rules.heading(Section::Checks)
    {
        let message = "with no checks, no run can be scored: add `- name: what a pass shows`";
        lint.report(Code::NoChecks, heading, message, None);
    }
}

/// Reports each check that names a value which is not ranked.
fn check_value_names(lint: &mut Lint<'_>) {
    // A guess compares with every value, which a huge file could make slow.
    const MAX_GUESSES: usize = 20;
    let rules = &lint.parsed.rules;
    let ranked: HashSet<_> = rules
        .values
        .iter()
        .map(|value| value.text.to_lowercase())
        .collect();
    let mut guesses = 0;
    for check in &rules.checks {
        let Some(name) = &check.value else {
            continue;
        };
        if ranked.contains(&name.to_lowercase()) {
            continue;
        }
        let mut guess = None;
        if guesses < MAX_GUESSES {
            guesses += 1;
            guess = nearest(
                name,
                rules.values.iter().map(|value| (&value.text, &value.text)),
            );
        }
        let advice = match guess {
            Some(value) => format!("did you mean `{value}`?"),
            None => "rank it there, or remove the brackets".to_owned(),
        };
        let message = format!("`{}` is not under Values: {advice}", excerpt(name));
        let fix = guess.map(|value| rename_value_fix(check, value));
        lint.report(Code::UnknownValue, check.place, message, fix);
    }
}

fn rename_value_fix(check: &Check, value: &str) -> Fix {
    let line = format!("- {} [{value}]: {}", check.name, check.criterion);
    Fix {
        title: format!("write `{value}`"),
        ..Fix::replace(check.place.span, line, Safety::Safe)
    }
}

/// Reports a review date that is too old, or in the future.
fn check_review_date(lint: &mut Lint<'_>) {
    let Some((place, reviewed)) = lint.parsed.rules.header.reviewed else {
        return;
    };
    // A date in the future would otherwise keep the file from ever going stale.
    let Ok(age) = usize::try_from((lint.today - reviewed).num_days()) else {
        let message = format!("{reviewed} is in the future: write the day you last read the file");
        lint.report(Code::Stale, place, message, None);
        return;
    };
    let interval = lint.settings.review_days as usize;
    if age > interval {
        let message = format!(
            "reviewed {} ago, and the interval is {interval}: read the file, then set today's date",
            count(age, "day")
        );
        lint.report(Code::Stale, place, message, None);
    }
}
