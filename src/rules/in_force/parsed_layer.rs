//! One version of one layer, read: its policy, its findings and its tag rules.

use chrono::NaiveDate;

use super::Spent;
use crate::rules::TagRules;
use crate::rules::lint::Linted;
use crate::rules::policy::{
    Amount, Choices, Context, Judgement, Limit, Policy, Reason, Setting, Settings, StaleAction,
    Step, Verdict, read_settings,
};
use crate::rules::{Part, Sources};

#[derive(Debug, Clone)]
pub struct ParsedLayer {
    pub linted: Linted,
    /// The settings that its settings file names.
    pub choices: Choices,
    pub tags: TagRules,
}

/// Why nearly every step needs approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Floor {
    NoFile,
    Errors,
    NeverAccepted,
}

impl Floor {
    /// Only a routine step that reaches no tool or domain stays under the floor.
    pub fn holds_back(step: &Step) -> bool {
        !(step.routine
            && step.categories.is_empty()
            && step.tools.is_empty()
            && step.domains.is_empty())
    }

    pub fn apply(self, step: &Step, judgement: Judgement) -> Judgement {
        let text = match self {
            Self::NoFile => "no ALIGNMENT.md applies here",
            Self::Errors => "the rules have errors",
            Self::NeverAccepted => "the owner has never accepted this file",
        };
        if Self::holds_back(step) {
            judgement.raised_by(Reason::new(Verdict::NeedsApproval, text))
        } else {
            judgement
        }
    }
}

impl ParsedLayer {
    pub fn new(sources: &Sources, today: NaiveDate) -> Self {
        let (choices, errors) = read_settings(&sources.settings);
        let settings = Settings::default().with_choices(&choices);
        let mut faults: Vec<_> = errors
            .iter()
            .map(|error| (Part::Settings, error.to_string()))
            .collect();
        let tags = TagRules::read(&sources.tags)
            .map_err(|error| faults.push((Part::Tags, error)))
            .unwrap_or_default();
        faults.extend(sources.unreadable.iter().cloned());

        let mut linted = match faults.iter().find(|(part, _)| *part == Part::Rules) {
            Some((_, why)) => Linted::unreadable(why, settings),
            None => Linted::new(&sources.rules, settings, today),
        };
        for (part, why) in faults.iter().rev().filter(|(part, _)| *part != Part::Rules) {
            linted.add_settings_error(format!("{}: {why}", part.path()));
        }
        Self {
            linted,
            choices,
            tags,
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.linted.policy
    }

    /// Those with several tags, all of which the step has.
    fn limits_crossed_by(&self, step: &Step) -> impl Iterator<Item = &Limit> {
        let categories = self.policy().categories_of(step);
        self.policy().rules.limits.iter().filter(move |limit| {
            limit.categories.len() > 1 && categories.contains_all(limit.categories)
        })
    }

    pub fn crosses_a_limit(&self, step: &Step) -> bool {
        step.crosses_limit || self.limits_crossed_by(step).next().is_some()
    }

    /// The verdict as written, raised by the floor, by staleness and by the limits that can be enforced.
    pub fn judge(&self, step: &Step, spent: &Spent, context: Context) -> Judgement {
        let policy = self.policy();
        let categories = policy.categories_of(step);
        let crossed = || self.limits_crossed_by(step);
        let mut judgement = match crossed().next() {
            Some(_) => policy.judge_in(
                &Step {
                    crosses_limit: true,
                    ..step.clone()
                },
                context,
            ),
            None => policy.judge_in(step, context),
        };
        for limit in crossed() {
            let text = format!("the step has every tag of the limit: {}", limit.text);
            judgement
                .reasons
                .push(Reason::new(Verdict::NeedsApproval, text).at(limit.place.line));
        }

        for limit in policy
            .rules
            .limits
            .iter()
            .filter(|_| step.spends() > Amount::ZERO)
        {
            let Some(spending) = limit.spending else {
                continue;
            };
            let total = spent.during(spending.period).plus(step.spends());
            if total > spending.over {
                let text = format!("{}: this would make {total}", limit.text);
                judgement =
                    judgement.raised_by(Reason::new(Verdict::Blocked, text).at(limit.place.line));
            }
        }

        let is_routine = step.routine && categories.is_empty();
        if policy.settings.stale_action == StaleAction::ApprovalAll
            && !is_routine
            && self.linted.is_stale()
        {
            let reason =
                Reason::new(Verdict::NeedsApproval, "the file is stale").by(Setting::StaleAction);
            judgement = judgement.raised_by(reason);
        }
        self.linted.with_floor(step, judgement)
    }
}
