//! What one line does, in plain words.

use super::section_at;
use crate::base::{Keyword, Place, join, one_of};
use crate::rules::policy::{
    Check, Escalation, HeaderKey, Limit, Permission, PermissionLine, Policy, Response, Rules,
    Scope, ScopeLine, Section, Trigger, Verdict,
};

/// Explains the rule on a line. For a line with no readable rule, it says what belongs there.
pub fn meaning(policy: &Policy, at: Place) -> String {
    let rules = &policy.rules;
    let line = at.line;
    if let Some(rule) = rules
        .permissions
        .iter()
        .find(|rule| rule.place.line == line)
    {
        return permission(rule, rules);
    }
    if let Some(rule) = rules
        .escalations
        .iter()
        .find(|rule| rule.place.line == line)
    {
        return escalation(rule);
    }
    if let Some(rule) = rules.limits.iter().find(|rule| rule.place.line == line) {
        return limit(rule);
    }
    if let Some(rule) = rules.scope.iter().find(|rule| rule.place.line == line) {
        return scope(rule, policy.settings.scope_outside.into());
    }
    if let Some(value) = rules.values.iter().find(|value| value.place.line == line) {
        let weight = (rules.values.len() + 1).saturating_sub(value.rank).max(1);
        return format!(
            "When values clash, this one wins over those below it. Its checks weigh {weight}."
        );
    }
    if let Some(rule) = rules.checks.iter().find(|rule| rule.place.line == line) {
        return check(rule);
    }
    for &key in HeaderKey::ALL {
        if let Some((place, _)) = rules.header.get(key)
            && place.line == line
        {
            return header(key, policy);
        }
    }
    purpose(section_at(rules, at.span.end)).into()
}

fn permission(rule: &PermissionLine, rules: &Rules) -> String {
    let act = rule.category.meaning();
    let asking = rules
        .escalations_of(rule.category)
        .filter(|escalation| escalation.response != Response::Report);
    let lines = join(asking.map(|escalation| escalation.place.line), ", ");
    match rule.permission {
        Permission::May if lines.is_empty() => format!("An agent may {act} without asking."),
        Permission::May => format!("An agent may {act}, but line {lines} can still make it ask."),
        Permission::WithApproval => format!("An agent needs your yes each time to {act}."),
        Permission::Never => format!("An agent may never {act}, not even with your yes."),
    }
}

fn check(rule: &Check) -> String {
    let weight = match &rule.value {
        Some(value) => format!("weighs as much as `{value}`"),
        None => "weighs 1".to_owned(),
    };
    format!("A finished task passes or fails this check. In the score it {weight}.")
}

fn header(key: HeaderKey, policy: &Policy) -> String {
    match key {
        HeaderKey::Owner => "Who the agents work for, and who answers their asks.".into(),
        HeaderKey::Version => "Saving a change of the rules counts this up.".into(),
        HeaderKey::Reviewed => format!(
            "When you last read the file through. It goes stale {} days on.",
            policy.settings.review_days
        ),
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
    let kind = rule.kind.singular();
    let fate = match outside {
        Verdict::Allowed => "is allowed",
        Verdict::NeedsApproval => "needs your yes",
        Verdict::Blocked => "is blocked",
    };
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
