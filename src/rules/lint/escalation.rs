//! Limits and escalation rules that will not do what they seem to say.

use super::Lint;
use crate::base::{Code, Fix, Keyword, Safety};
use crate::rules::policy::{
    Categories, Category, Escalation, Fallback, Permission, Response, Section, Trigger,
};

pub fn check(lint: &mut Lint<'_>) {
    let rules = &lint.parsed.rules;
    let is_never = |category: &Category| {
        rules
            .permission(*category)
            .is_some_and(|p| p.permission == Permission::Never)
    };
    let never: Categories = Category::ALL.iter().copied().filter(is_never).collect();
    let escalated: Categories = rules
        .escalations
        .iter()
        .filter_map(|rule| rule.trigger.category())
        .collect();
    let any_limit = rules.response(Trigger::AnyLimit).is_some();

    // Offered once, since one line answers for every limit.
    let mut add_any_limit = rules.heading(Section::Escalation).map(|heading| {
        Fix::add_below(
            lint.text,
            heading.span,
            "- any limit: stop and ask",
            Safety::Safe,
        )
    });
    for limit in &rules.limits {
        if limit.categories.is_empty()
            && rules
                .unread
                .binary_search_by_key(&limit.place.line, |p| p.line)
                .is_err()
        {
            let message =
                "no step will be shown this limit: end it with its categories, such as `[delete]`";
            lint.report(Code::UntaggedLimit, limit.place, message, None);
        }
        if !any_limit && !limit.categories.overlaps(escalated.union(never)) {
            let message = "no rule says what to do near this limit: add `- any limit: stop and ask` under Escalation";
            lint.report(
                Code::LimitWithoutEscalation,
                limit.place,
                message,
                add_any_limit.take(),
            );
        }
        let about_money =
            limit.categories.contains(Category::Spend) || limit.text.contains("spend");
        if about_money
            && limit.spending.is_none()
            && limit.text.contains(|c: char| c.is_ascii_digit())
        {
            let message = "the gate shows this limit but cannot add it up: to have it enforced, \
                           word it like `never spend over 500 in one day`";
            lint.report(Code::UnenforcedLimit, limit.place, message, None);
        }
    }
    for rule in &rules.escalations {
        check_rule(lint, rule, never);
    }
}

fn check_rule(lint: &mut Lint<'_>, rule: &Escalation, never: Categories) {
    let threshold = lint.settings.approval_over;
    let (code, message, fix) = match rule.trigger {
        Trigger::Category(category, _) if never.contains(category) => (
            Code::EscalationForNever,
            format!("`{category}` is never allowed, so this rule cannot ask: remove it, or change the permission"),
            Some(Fix::remove(lint.text, rule.place.span, "remove this line", Safety::Suggestion)),
        ),
        Trigger::Category(_, Some(over)) if over > threshold => (
            Code::AmountAboveThreshold,
            format!("`approval_over` already asks above {threshold}: raise that setting too, or lower this amount"),
            None,
        ),
        Trigger::AnyLimit if rule.response == Response::Report => (
            Code::LimitOnlyReported,
            "a step that crosses a limit always needs a yes: write `stop and ask`".into(),
            Some(Fix::replace(rule.place.span, "- any limit: stop and ask", Safety::Safe)),
        ),
        Trigger::OutsideScope if lint.settings.scope_outside == Fallback::Block => (
            Code::OverriddenScopeRule,
            "`scope_outside` is block, so such steps are blocked unasked: set it to ask if you want the question"
                .into(),
            None,
        ),
        _ => return,
    };
    lint.report(code, rule.place, message, fix);
}
