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

/// The parsed form of one [`Sources`].
#[derive(Debug, Clone)]
pub struct ParsedLayer {
    pub linted: Linted,
    /// The settings that its settings file names.
    pub choices: Choices,
    pub tags: TagRules,
}

impl ParsedLayer {
    /// Reads all three parts. A fault in any of them counts as an error of the rules, so the floor applies.
    pub fn new(sources: &Sources, today: NaiveDate) -> Self {
        let mut faults = Vec::new();
        let (choices, settings_errors) = read_settings(&sources.settings);
        for error in &settings_errors {
            faults.push((Part::Settings, error.to_string()));
        }
        let tags = match TagRules::read(&sources.tags) {
            Ok(tags) => tags,
            Err(error) => {
                faults.push((Part::Tags, error.to_string()));
                TagRules::default()
            }
        };
        faults.extend(sources.unreadable.iter().cloned());

        let settings = Settings::default().with_choices(&choices);
        let mut linted = match faults.iter().find(|(part, _)| *part == Part::Rules) {
            Some((_, reason)) => Linted::unreadable(reason, settings),
            None => Linted::new(&sources.rules, settings, today),
        };
        // Each error goes to the front of the findings, so adding them backwards keeps their order.
        for (part, reason) in faults.iter().rev() {
            if *part != Part::Rules {
                linted.add_settings_error(format!("{}: {reason}", part.path()));
            }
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

    /// The limits that have several tags, all of which one command of the step has: `rm -r data && git push`
    /// deletes and publishes, and still rewrites no history.
    /// A limit with one tag is only shown to the owner, or it would stop every step of that category.
    fn limits_crossed_by(&self, step: &Step) -> impl Iterator<Item = &Limit> {
        let categories = self.policy().categories_of(step);
        self.policy().rules.limits.iter().filter(move |limit| {
            limit.categories.len() > 1 && step.has_in_one_command(limit.categories, categories)
        })
    }

    /// Whether the caller says that the step crosses a limit, or its tags show that it does.
    pub fn crosses_a_limit(&self, step: &Step) -> bool {
        step.crosses_limit || self.limits_crossed_by(step).next().is_some()
    }

    /// The verdict as written, raised by the floor, by staleness and by the limits that can be enforced.
    pub fn judge(&self, step: &Step, spent: &Spent, context: Context) -> Judgement {
        let judgement = self.judge_with_tagged_limits(step, context);
        let judgement = self.raise_for_spending(step, spent, judgement);
        let judgement = self.raise_if_stale(step, judgement);
        self.linted.with_floor(step, judgement)
    }

    /// Judges a step that has every tag of a limit as one that crosses it, whatever the caller claims.
    fn judge_with_tagged_limits(&self, step: &Step, context: Context) -> Judgement {
        let mut crossed = self.limits_crossed_by(step).peekable();
        if crossed.peek().is_none() {
            return self.policy().judge_in(step, context);
        }
        let crossing = Step {
            crosses_limit: true,
            ..step.clone()
        };
        let mut judgement = self.policy().judge_in(&crossing, context);
        for limit in crossed {
            let text = format!("the step has every tag of the limit: {}", limit.text);
            let reason = Reason::new(Verdict::NeedsApproval, text).at(limit.place.line);
            judgement.reasons.push(reason);
        }
        judgement
    }

    /// Blocks a step that would take the spending of a period past a limit.
    fn raise_for_spending(
        &self,
        step: &Step,
        spent: &Spent,
        mut judgement: Judgement,
    ) -> Judgement {
        // A budget that is already used up must not block the steps that cost nothing.
        if step.spends() == Amount::ZERO {
            return judgement;
        }
        for limit in &self.policy().rules.limits {
            let Some(spending) = limit.spending else {
                continue;
            };
            let total = spent.during(spending.period).plus(step.spends());
            if total > spending.over {
                let text = format!("{}: this would make {total}", limit.text);
                let reason = Reason::new(Verdict::Blocked, text).at(limit.place.line);
                judgement = judgement.raised_by(reason);
            }
        }
        judgement
    }

    /// Makes all but routine steps ask while the file is overdue for review, if the owner chose that.
    fn raise_if_stale(&self, step: &Step, judgement: Judgement) -> Judgement {
        let policy = self.policy();
        if policy.settings.stale_action != StaleAction::ApprovalAll {
            return judgement;
        }
        let is_routine = step.routine && policy.categories_of(step).is_empty();
        if is_routine || !self.linted.is_stale() {
            return judgement;
        }
        let reason =
            Reason::new(Verdict::NeedsApproval, "the file is stale").by(Setting::StaleAction);
        judgement.raised_by(reason)
    }
}
