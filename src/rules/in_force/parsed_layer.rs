//! One version of one layer, read: its policy, its findings, its tag rules and its house rules.

use std::path::Path;

use chrono::NaiveDate;

use super::{Spent, raised_if_unsure};
use crate::rules::TagRules;
use crate::rules::house::HouseRules;
use crate::rules::lint::Linted;
use crate::rules::policy::{
    Action, Amount, Choices, Context, Judgement, Limit, Policy, Reason, Setting, Settings,
    StaleAction, Step, Verdict, read_decision_sources, read_settings,
};
use crate::rules::{Part, Sources};

/// The parsed form of one [`Sources`].
#[derive(Debug, Clone)]
pub struct ParsedLayer {
    pub linted: Linted,
    /// The settings that its settings file names.
    pub choices: Choices,
    pub tags: TagRules,
    pub house: HouseRules,
    pub decision_sources: Vec<String>,
}

impl ParsedLayer {
    /// Reads all parts. A fault in the settings or tag rules counts as an error of the rules, so the floor applies.
    /// House rules keep their faults to themselves, since the accepted ones stand in for them.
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
        let mut house = HouseRules::read(&sources.house);
        for (part, reason) in &sources.unreadable {
            match part {
                Part::House => house = HouseRules::unreadable(reason),
                _ => faults.push((*part, reason.clone())),
            }
        }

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
            house,
            decision_sources: read_decision_sources(&sources.settings),
        }
    }

    /// A rules file by itself, as the specification's tools see it.
    pub fn of_file(linted: Linted, choices: Choices) -> Self {
        Self {
            linted,
            choices,
            tags: TagRules::default(),
            house: HouseRules::default(),
            decision_sources: Vec::new(),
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
    /// `folder` is that of the rules file, from the root of the working tree.
    pub fn judge(&self, step: &Step, spent: &Spent, context: Context, folder: &Path) -> Judgement {
        let judgement = self.judge_as_written(self.policy(), &self.house, step, context, folder);
        let judgement = self.raise_for_spending(step, spent, judgement);
        let judgement = self.raise_if_stale(step, judgement);
        self.linted.with_floor(step, judgement)
    }

    /// The verdict on a real call by this version alone, whatever its date, its errors and what was spent before.
    pub fn judge_example(&self, policy: &Policy, action: &Action) -> Judgement {
        let judgement = self.judge_as_written(
            policy,
            &self.house,
            &action.step,
            Context::InPlan,
            Path::new(""),
        );
        raised_if_unsure(&action.step, judgement).blocking_forbidden(&action.tags)
    }

    /// The verdict of the file and the house rules together. `policy` and `house` are this version's own, or the
    /// same under a pack's settings or with a proposed rule.
    pub fn judge_as_written(
        &self,
        policy: &Policy,
        house: &HouseRules,
        step: &Step,
        context: Context,
        folder: &Path,
    ) -> Judgement {
        let ruling = house.judge(step, folder);
        // A step that has every tag of a limit crosses it, whatever the caller claims.
        let crossed: Vec<&Limit> = self.limits_crossed_by(step).collect();
        let mut judgement = if crossed.is_empty() {
            policy.judge_lifting(step, context, ruling.lift)
        } else {
            let crossing = Step {
                crosses_limit: true,
                ..step.clone()
            };
            policy.judge_lifting(&crossing, context, ruling.lift)
        };
        for limit in crossed {
            let text = format!("the step has every tag of the limit: {}", limit.text);
            let reason = Reason::new(Verdict::NeedsApproval, text).at(limit.place.line);
            judgement.reasons.push(reason);
        }
        for reason in ruling.reasons {
            judgement = judgement.raised_by(reason);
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
