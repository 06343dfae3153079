//! What one line does, in plain words.

use super::section_at;
use crate::base::{Keyword, Place, join, one_of};
use crate::rules::policy::{
    Escalation, HeaderKey, Limit, Permission, Policy, Response, Scope, ScopeLine, Section, Trigger,
    Verdict,
};

/// For a line with no readable rule, what belongs there.
pub fn meaning(policy: &Policy, at: Place) -> String {
    let rules = &policy.rules;
    let here = |place: Place| place.line == at.line;
    let header = |key: &&HeaderKey| {
        rules
            .header
            .get(**key)
            .is_some_and(|(place, _)| here(place))
    };
    if let Some(rule) = rules.permissions.iter().find(|rule| here(rule.place)) {
        let act = rule.category.meaning();
        let asks = rules
            .escalations_of(rule.category)
            .filter(|rule| rule.response != Response::Report);
        match (
            rule.permission,
            join(asks.map(|rule| rule.place.line), ", "),
        ) {
            (Permission::May, lines) if lines.is_empty() => {
                format!("An agent may {act} without asking.")
            }
            (Permission::May, lines) => {
                format!("An agent may {act}, but line {lines} can still make it ask.")
            }
            (Permission::WithApproval, _) => format!("An agent needs your yes each time to {act}."),
            (Permission::Never, _) => format!("An agent may never {act}, not even with your yes."),
        }
    } else if let Some(rule) = rules.escalations.iter().find(|rule| here(rule.place)) {
        escalation(rule)
    } else if let Some(rule) = rules.limits.iter().find(|rule| here(rule.place)) {
        limit(rule)
    } else if let Some(rule) = rules.scope.iter().find(|rule| here(rule.place)) {
        scope(rule, policy.settings.scope_outside.into())
    } else if let Some(value) = rules.values.iter().find(|value| here(value.place)) {
        let weight = (rules.values.len() + 1).saturating_sub(value.rank).max(1);
        format!("When values clash, this one wins over those below it. Its checks weigh {weight}.")
    } else if let Some(check) = rules.checks.iter().find(|check| here(check.place)) {
        let weight = check.value.as_ref().map_or("weighs 1".into(), |value| {
            format!("weighs as much as `{value}`")
        });
        format!("A finished task passes or fails this check. In the score it {weight}.")
    } else {
        match (
            HeaderKey::ALL.iter().find(header),
            section_at(rules, at.span.end),
        ) {
            (Some(HeaderKey::Owner), _) => {
                "Who the agents work for, and who answers their asks.".into()
            }
            (Some(HeaderKey::Version), _) => "Saving a change of the rules counts this up.".into(),
            (Some(HeaderKey::Reviewed), _) => {
                format!(
                    "When you last read the file through. It goes stale {} days on.",
                    policy.settings.review_days
                )
            }
            (None, section) => purpose(section).into(),
        }
    }
}

fn escalation(rule: &Escalation) -> String {
    let when = match rule.trigger {
        Trigger::Category(category, None) => {
            format!("When an agent is about to {}", category.meaning())
        }
        Trigger::Category(category, Some(amount)) => {
            format!("When a {category} step commits more than {amount}")
        }
        Trigger::AnyLimit => "When a step would cross a limit".into(),
        Trigger::OutsideScope => "When a step leaves the scope".into(),
        Trigger::Unsure => "When it is unclear which rule applies".into(),
    };
    let then = match rule.response {
        Response::StopAndAsk => "the agent stops until you answer",
        Response::AskAndContinue => "the agent asks, and does other work meanwhile",
        Response::Report => "the agent must say so in its report",
    };
    format!("{when}, {then}.")
}

fn limit(rule: &Limit) -> String {
    match (rule.spending, rule.categories.len()) {
        (Some(limit), _) => {
            format!(
                "The gate adds up spending, and blocks what passes {} in a {}.",
                limit.over, limit.period
            )
        }
        (None, 0) => "Agents read this, but no ask shows it until you add a [category].".into(),
        (None, 1) => format!(
            "Shown with each ask about {}, for you to judge.",
            rule.categories
        ),
        (None, _) => format!(
            "A step that is {} at once needs your yes.",
            join(rule.categories.iter(), " and ")
        ),
    }
}

fn scope(rule: &ScopeLine, outside: Verdict) -> String {
    let (kind, fate) = (
        rule.kind.singular(),
        ["is allowed", "needs your yes", "is blocked"].get(outside as usize),
    );
    let fate = fate.copied().unwrap_or_default();
    match &rule.scope {
        Scope::Any => format!("Any {kind} is in scope."),
        Scope::Only { items, .. } if items.is_empty() => {
            format!("Every {kind} {fate}, by scope_outside.")
        }
        Scope::Only { items, .. } => format!(
            "A {kind} other than {} {fate}, by scope_outside.",
            one_of(items)
        ),
    }
}

fn purpose(section: Option<Section>) -> &'static str {
    match section {
        None => "The header names the owner, the version and the day of the last review.",
        Some(Section::Values) => "What matters, highest first: `1. keep data private`.",
        Some(Section::Limits) => {
            "What must never happen: `- never delete without a backup [delete]`."
        }
        Some(Section::Permissions) => {
            "One line a category, ending in `may`, `with approval` or `never`."
        }
        Some(Section::Escalation) => "When to come to you: `- spend over 50: stop and ask`.",
        Some(Section::Scope) => "The tools, domains and data in reach: `- domains: example.org`.",
        Some(Section::Checks) => "How a run is judged: `- no_leak [a value]: what a pass shows`.",
    }
}
