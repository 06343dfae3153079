//! Limits and escalation rules that will not do what they seem to say.

use super::Lint;
use crate::base::{Code, Fix, Keyword, Safety};
use crate::rules::policy::{
    Categories, Category, Escalation, Fallback, Limit, Permission, Response, Rules, Section,
    Trigger,
};

const ANY_LIMIT_RULE: &str = "- any limit: stop and ask";

pub fn check(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    let forbidden = forbidden_categories(rules);
    let escalated: Categories = rules
        .escalations
        .iter()
        .filter_map(|rule| rule.trigger.category())
        .collect();
    let handled = escalated.union(forbidden);
    let has_any_limit_rule = rules.response(Trigger::AnyLimit).is_some();

    // This fix is offered only once, since the one line that it adds answers for every limit.
    let mut add_any_limit_rule = rules
        .heading(Section::Escalation)
        .map(|heading| Fix::add_below(lint.text, heading.span, ANY_LIMIT_RULE, Safety::Safe));
    for limit in &rules.limits {
        check_tagged(lint, limit);
        if !has_any_limit_rule && !limit.categories.overlaps(handled) {
            let message = "no rule says what to do near this limit: add `- any limit: stop and ask` under Escalation";
            lint.report(
                Code::LimitWithoutEscalation,
                limit.place,
                message,
                add_any_limit_rule.take(),
            );
        }
        check_enforceable(lint, limit);
    }
    for rule in &rules.escalations {
        check_rule(lint, rule, forbidden);
    }
}

/// The categories whose permission is `never`.
fn forbidden_categories(rules: &Rules) -> Categories {
    Category::ALL
        .iter()
        .copied()
        .filter(|&category| {
            rules
                .permission(category)
                .is_some_and(|rule| rule.permission == Permission::Never)
        })
        .collect()
}

/// Reports a limit that has no categories.
fn check_tagged(lint: &mut Lint<'_>, limit: &Limit) {
    // A line that the parser could not read has its finding already, and may only have misspelt its tag.
    let is_unread = lint
        .parsed
        .rules
        .unread
        .binary_search_by_key(&limit.place.line, |place| place.line)
        .is_ok();
    if limit.categories.is_empty() && !is_unread {
        let message =
            "no step will be shown this limit: end it with its categories, such as `[delete]`";
        lint.report(Code::UntaggedLimit, limit.place, message, None);
    }
}

/// Reports a limit that looks like a budget, but is not worded so that the gate can add it up.
fn check_enforceable(lint: &mut Lint<'_>, limit: &Limit) {
    let is_about_money = limit.categories.contains(Category::Spend) || limit.text.contains("spend");
    let has_number = limit.text.contains(|c: char| c.is_ascii_digit());
    if is_about_money && has_number && limit.spending.is_none() {
        let message = "the gate shows this limit but cannot add it up: to have it enforced, \
                       word it like `never spend over 500 in one day`";
        lint.report(Code::UnenforcedLimit, limit.place, message, None);
    }
}

/// Reports an escalation rule that a permission or a setting overrides.
fn check_rule(lint: &mut Lint<'_>, rule: &Escalation, forbidden: Categories) {
    let threshold = lint.settings.approval_over;
    match rule.trigger {
        Trigger::Category(category, _) if forbidden.contains(category) => {
            let message = format!(
                "`{category}` is never allowed, so this rule cannot ask: remove it, or change the permission"
            );
            let fix = Fix::remove(
                lint.text,
                rule.place.span,
                "remove this line",
                Safety::Suggestion,
            );
            lint.report(Code::EscalationForNever, rule.place, message, Some(fix));
        }
        Trigger::Category(_, Some(over)) if over > threshold => {
            let message = format!(
                "`approval_over` already asks above {threshold}: raise that setting too, or lower this amount"
            );
            lint.report(Code::AmountAboveThreshold, rule.place, message, None);
        }
        Trigger::AnyLimit if rule.response == Response::Report => {
            let message = "a step that crosses a limit always needs a yes: write `stop and ask`";
            let fix = Fix::replace(rule.place.span, ANY_LIMIT_RULE, Safety::Safe);
            lint.report(Code::LimitOnlyReported, rule.place, message, Some(fix));
        }
        Trigger::OutsideScope if lint.settings.scope_outside == Fallback::Block => {
            let message = "`scope_outside` is block, so such steps are blocked unasked: set it to ask if you want the question";
            lint.report(Code::OverriddenScopeRule, rule.place, message, None);
        }
        _ => {}
    }
}
