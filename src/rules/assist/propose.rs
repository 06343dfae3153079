//! From an ask to a rule: the edits that would settle steps like it for good.

use crate::base::{Fix, Place, Safety, Span, join};
use crate::rules::Sources;
use crate::rules::policy::{
    Category, Choice, Choices, Escalation, Permission, Policy, Response, Scope, ScopeLine, Section,
    Setting, Step, Trigger, Verdict, write_settings,
};

#[derive(Debug, Clone)]
pub struct Proposal {
    pub title: String,
    pub sources: Sources,
}

/// `policy` is what `sources` say. A proposal that would change nothing is left out.
pub fn proposals(sources: &Sources, policy: &Policy, step: &Step) -> Vec<Proposal> {
    let (text, rules) = (&sources.rules, &policy.rules);
    let mut proposals = Vec::new();
    let mut propose = |title: String, mut fixes: Vec<Fix>, settings: Option<String>| {
        fixes.sort_by_key(|fix| std::cmp::Reverse(fix.span));
        let rules = fixes
            .iter()
            .fold(text.clone(), |text, fix| fix.apply(&text));
        let proposed = Sources {
            rules,
            settings: settings.unwrap_or_else(|| sources.settings.clone()),
            ..sources.clone()
        };
        proposals.extend((proposed != *sources).then_some(Proposal {
            title,
            sources: proposed,
        }));
    };
    for line in &rules.scope {
        for item in step
            .items(line.kind)
            .iter()
            .filter(|item| !line.scope.covers(line.kind, item))
        {
            let scope = Scope::only(line.scope.items().iter().chain([item]).cloned());
            let widened = rewrite(
                line.place.span,
                ScopeLine {
                    scope,
                    ..line.clone()
                },
            );
            propose(
                format!("Put the {} {item} in scope", line.kind.singular()),
                vec![widened],
                None,
            );
        }
    }
    let (categories, amount) = (policy.categories_of(step), step.spends());
    let asks = |category: &Category| {
        policy
            .judge(&Step {
                amount: step.amount,
                ..Step::new([*category])
            })
            .verdict
            != Verdict::Allowed
    };
    let asking: Vec<_> = categories.iter().filter(asks).collect();
    let raised = (amount > policy.settings.approval_over)
        .then(|| Choices::from_iter([(Setting::ApprovalOver, Choice::Number(amount))]))
        .and_then(|choices| write_settings(&sources.settings, &choices).ok());
    let allow = |category: &Category| {
        let lifted = rules
            .escalations_of(*category)
            .filter(|rule| rule.response != Response::Report)
            .filter_map(|rule| {
                let lifted = match rule.trigger.amount() {
                    None => Escalation {
                        response: Response::Report,
                        ..*rule
                    },
                    Some(over) if amount > over => Escalation {
                        trigger: Trigger::Category(*category, Some(amount)),
                        ..*rule
                    },
                    Some(_) => return None,
                };
                Some(rewrite(rule.place.span, lifted))
            });
        permit(text, policy, *category, Permission::May)
            .into_iter()
            .chain(lifted)
            .collect::<Vec<_>>()
    };
    let up_to = step
        .amount
        .map(|amount| format!(" up to {amount}"))
        .unwrap_or_default();
    for group in [asking.as_slice()]
        .into_iter()
        .filter(|all| all.len() > 1)
        .chain(asking.chunks(1))
    {
        let title = format!("Allow {}{up_to} without asking", join(group, ", "));
        propose(
            title,
            group.iter().flat_map(allow).collect(),
            raised.clone(),
        );
    }
    for category in asking
        .iter()
        .copied()
        .chain(categories.iter().filter(|category| !asks(category)))
    {
        propose(
            format!("Never allow {category}"),
            permit(text, policy, category, Permission::Never),
            None,
        );
    }
    proposals
}

fn rewrite(span: Span, rule: impl std::fmt::Display) -> Fix {
    Fix::replace(span, format!("- {rule}"), Safety::Suggestion)
}

fn permit(text: &str, policy: &Policy, category: Category, permission: Permission) -> Vec<Fix> {
    let (rules, line) = (&policy.rules, format!("{category}: {permission}"));
    if rules.permission(category).is_none() {
        let add = |heading: Place| {
            Fix::add_below(text, heading.span, &format!("- {line}"), Safety::Suggestion)
        };
        return rules
            .heading(Section::Permissions)
            .map(add)
            .into_iter()
            .collect();
    }
    let differing = rules
        .permissions_of(category)
        .filter(|rule| rule.permission != permission);
    differing
        .map(|rule| rewrite(rule.place.span, &line))
        .collect()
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
