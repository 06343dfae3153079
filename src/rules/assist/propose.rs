//! From an ask to a rule: the edits that would settle steps like it for good.

use crate::base::{Fix, Safety, Span, join};
use crate::rules::Sources;
use crate::rules::policy::{
    Amount, Category, Choice, Choices, Escalation, Permission, Policy, Response, Scope, ScopeLine,
    Section, Setting, Step, Trigger, Verdict, write_settings,
};

/// An edit to offer to the owner, as the sources would be after it.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub title: String,
    pub sources: Sources,
}

/// The edits that would allow or forbid steps like this one. `policy` must be what `sources` say.
pub fn proposals(sources: &Sources, policy: &Policy, step: &Step) -> Vec<Proposal> {
    let mut asking = Vec::new();
    let mut allowed = Vec::new();
    for category in policy.categories_of(step).iter() {
        let alone = Step {
            amount: step.amount,
            ..Step::new([category])
        };
        if policy.judge(&alone).verdict == Verdict::Allowed {
            allowed.push(category);
        } else {
            asking.push(category);
        }
    }

    let mut proposals = widen_scope(sources, policy, step);
    if asking.len() > 1 {
        proposals.push(allow(sources, policy, step, &asking));
    }
    for &category in &asking {
        proposals.push(allow(sources, policy, step, &[category]));
    }
    for &category in asking.iter().chain(&allowed) {
        let fixes = set_permission(&sources.rules, policy, category, Permission::Never);
        proposals.push(Proposal::new(
            format!("Never allow {category}"),
            sources,
            fixes,
        ));
    }
    proposals.retain(|proposal| proposal.sources != *sources);
    proposals
}

impl Proposal {
    fn new(title: String, sources: &Sources, mut fixes: Vec<Fix>) -> Self {
        let mut sources = sources.clone();
        // Applying the last fix first keeps the spans of the others valid.
        fixes.sort_by_key(|fix| std::cmp::Reverse(fix.span));
        for fix in fixes {
            sources.rules = fix.apply(&sources.rules);
        }
        Self { title, sources }
    }
}

/// One proposal for each tool, domain or data source of the step that is out of scope.
fn widen_scope(sources: &Sources, policy: &Policy, step: &Step) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for line in &policy.rules.scope {
        for item in step.items(line.kind).iter() {
            if line.scope.covers(line.kind, item) {
                continue;
            }
            let scope = Scope::only(line.scope.items().iter().chain([item]).cloned());
            let fix = rewrite(
                line.place.span,
                ScopeLine {
                    scope,
                    ..line.clone()
                },
            );
            let title = format!("Put the {} {item} in scope", line.kind.singular());
            proposals.push(Proposal::new(title, sources, vec![fix]));
        }
    }
    proposals
}

/// Allows the categories up to the step's amount, by changing every rule and setting that would ask.
fn allow(sources: &Sources, policy: &Policy, step: &Step, categories: &[Category]) -> Proposal {
    let amount = step.spends();
    let mut fixes = Vec::new();
    for &category in categories {
        fixes.extend(set_permission(
            &sources.rules,
            policy,
            category,
            Permission::May,
        ));
        fixes.extend(lift_escalations(policy, category, amount));
    }
    let up_to = match step.amount {
        Some(amount) => format!(" up to {amount}"),
        None => String::new(),
    };
    let title = format!("Allow {}{up_to} without asking", join(categories, ", "));
    let mut proposal = Proposal::new(title, sources, fixes);
    if amount > policy.settings.approval_over {
        let raised = Choices::from_iter([(Setting::ApprovalOver, Choice::Number(amount))]);
        if let Ok(settings) = write_settings(&sources.settings, &raised) {
            proposal.sources.settings = settings;
        }
    }
    proposal
}

/// Changes the category's escalation rules just enough that a step of this amount no longer asks.
fn lift_escalations(policy: &Policy, category: Category, amount: Amount) -> Vec<Fix> {
    let mut fixes = Vec::new();
    for rule in policy.rules.escalations_of(category) {
        if rule.response == Response::Report {
            continue;
        }
        let lifted = match rule.trigger.amount() {
            None => Escalation {
                response: Response::Report,
                ..*rule
            },
            Some(over) if amount > over => Escalation {
                trigger: Trigger::Category(category, Some(amount)),
                ..*rule
            },
            Some(_) => continue,
        };
        fixes.push(rewrite(rule.place.span, lifted));
    }
    fixes
}

fn rewrite(span: Span, rule: impl std::fmt::Display) -> Fix {
    Fix::replace(span, format!("- {rule}"), Safety::Suggestion)
}

/// Rewrites each of the category's permission lines, or adds one if it has none.
fn set_permission(
    text: &str,
    policy: &Policy,
    category: Category,
    permission: Permission,
) -> Vec<Fix> {
    let rules = &policy.rules;
    let line = format!("{category}: {permission}");
    if rules.permission(category).is_some() {
        return rules
            .permissions_of(category)
            .filter(|rule| rule.permission != permission)
            .map(|rule| rewrite(rule.place.span, &line))
            .collect();
    }
    let Some(heading) = rules.heading(Section::Permissions) else {
        return Vec::new();
    };
    vec![Fix::add_below(
        text,
        heading.span,
        &format!("- {line}"),
        Safety::Suggestion,
    )]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::in_force::ParsedLayer;

    #[test]
    fn each_proposal_does_what_its_title_says() {
        let today = chrono::NaiveDate::default();
        let sources = Sources::of_rules(
            "## Permissions\n- spend: with approval\n## Escalation\n- spend over 20: stop and ask\n- send: stop and \
             ask\n",
        );
        let step = Step::new([Category::Spend, Category::Send]).with_amount("80".parse().unwrap());
        let proposals = proposals(&sources, ParsedLayer::new(&sources, today).policy(), &step);
        let verdict = |title: &str, step: &Step| {
            let proposal = proposals
                .iter()
                .find(|proposal| proposal.title == title)
                .unwrap();
            ParsedLayer::new(&proposal.sources, today)
                .policy()
                .judge(step)
                .verdict
        };
        let allow = "Allow spend, send up to 80 without asking";
        assert_eq!(verdict(allow, &step), Verdict::Allowed);
        assert_eq!(
            verdict(allow, &step.clone().with_amount("80.01".parse().unwrap())),
            Verdict::NeedsApproval
        );
        assert_eq!(verdict("Never allow send", &step), Verdict::Blocked);
    }
}
