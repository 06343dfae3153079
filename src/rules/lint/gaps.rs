//! What a file leaves unsaid, or has not said lately.

use std::collections::HashSet;

use super::Lint;
use super::sections::last_line;
use crate::base::{Code, Fix, Keyword, Place, Safety, count, excerpt, nearest};
use crate::rules::policy::{Category, Permission, ScopeKind, Section, Verdict};

pub fn check(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    let heading = |section| {
        rules
            .heading(section)
            .unwrap_or_else(|| last_line(lint.text))
    };
    let text = lint.text;
    // An added line spells out what already holds, but the choice is the owner's to make.
    let add = |section, last: Option<Place>, line: &str| {
        rules.heading(section).map(|heading| {
            Fix::add_below(text, last.unwrap_or(heading).span, line, Safety::Suggestion)
        })
    };
    let (permissions, scope) = (heading(Section::Permissions), heading(Section::Scope));

    let default = lint.settings.default_verdict;
    let unlisted = Permission::from(Verdict::from(default));
    for &category in Category::ALL {
        if rules.permission(category).is_none() && !lint.parsed.attempted.contains(category) {
            let line = format!("- {category}: {unlisted}");
            let message = format!(
                "`{category}` has no line, so it gets the default verdict, {default}: add `{line}`"
            );
            let fix = add(
                Section::Permissions,
                rules.permissions.last().map(|last| last.place),
                &line,
            );
            lint.report(Code::MissingPermission, permissions, message, fix);
        }
    }
    for &kind in ScopeKind::ALL
        .iter()
        .filter(|kind| rules.scope_lines(**kind).next().is_none())
    {
        let message = format!("no `{kind}` line means any: list some, or write `- {kind}: any`");
        let fix = add(
            Section::Scope,
            rules.scope.last().map(|last| last.place),
            &format!("- {kind}: any"),
        );
        lint.report(Code::MissingScope, scope, message, fix);
    }
    if let Some(place) = rules
        .heading(Section::Values)
        .filter(|_| rules.values.is_empty())
    {
        lint.report(
            Code::NoValues,
            place,
            "no values are ranked: add one, such as `1. tell the truth`",
            None,
        );
    }
    if let Some(place) = rules
        .heading(Section::Checks)
        .filter(|_| rules.checks.is_empty())
    {
        lint.report(
            Code::NoChecks,
            place,
            "with no checks, no run can be scored: add `- name: what a pass shows`",
            None,
        );
    }
    unknown_values(lint);
    stale(lint);
}

fn unknown_values(lint: &mut Lint<'_>) {
    // Guessing compares with every value, which a huge file could make slow.
    const MAX_GUESSES: usize = 20;
    let rules = &lint.parsed.rules;
    let known: HashSet<_> = rules
        .values
        .iter()
        .map(|value| value.text.to_lowercase())
        .collect();
    let named = rules
        .checks
        .iter()
        .filter_map(|check| Some((check, check.value.as_ref()?)));
    for (index, (check, value)) in named
        .filter(|(_, value)| !known.contains(&value.to_lowercase()))
        .enumerate()
    {
        let values = rules
            .values
            .iter()
            .filter(|_| index < MAX_GUESSES)
            .map(|value| (&value.text, &value.text));
        let meant = nearest(value, values);
        let advice = meant.map_or("rank it there, or remove the brackets".into(), |meant| {
            format!("did you mean `{meant}`?")
        });
        let fix = meant.map(|meant| {
            let line = format!("- {} [{meant}]: {}", check.name, check.criterion);
            Fix {
                title: format!("write `{meant}`"),
                ..Fix::replace(check.place.span, line, Safety::Safe)
            }
        });
        lint.report(
            Code::UnknownValue,
            check.place,
            format!("`{}` is not under Values: {advice}", excerpt(value)),
            fix,
        );
    }
}

fn stale(lint: &mut Lint<'_>) {
    let Some((place, reviewed)) = lint.parsed.rules.header.reviewed else {
        return;
    };
    let allowed = lint.settings.review_days as usize;
    let message = match usize::try_from((lint.today - reviewed).num_days()) {
        Err(_) => format!("{reviewed} is in the future: write the day you last read the file"),
        Ok(age) if age > allowed => {
            format!(
                "reviewed {} ago, and the interval is {allowed}: read the file, then set today's date",
                count(age, "day")
            )
        }
        Ok(_) => return,
    };
    lint.report(Code::Stale, place, message, None);
}
