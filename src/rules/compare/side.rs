//! One side of a comparison.

use crate::rules::in_force::{Floor, ParsedLayer, with_implied_categories};
use crate::rules::policy::{Context, Judgement, Policy, Step, Tally};

/// One of the two versions, and whether the floor holds for it.
#[derive(Debug, Clone, Copy)]
pub struct Side<'a> {
    pub(super) policy: &'a Policy,
    floor: Option<Floor>,
}

impl<'a> Side<'a> {
    /// The version as the gate would apply it, with the floor if it has errors.
    pub fn of(version: &'a ParsedLayer) -> Self {
        Self {
            policy: version.policy(),
            floor: version.linted.has_errors().then_some(Floor::Errors),
        }
    }

    /// The readable rules alone, with no floor.
    pub fn as_written(policy: &'a Policy) -> Self {
        Self {
            policy,
            floor: None,
        }
    }

    /// The verdict without its reasons, which is cheap enough to work out for every class of step.
    pub fn tally(self, step: &Step, context: Context) -> Tally {
        let tally = self.policy.tally(step, context);
        if self.floor.is_some() && Floor::holds_back(&with_implied_categories(self.policy, step)) {
            tally.at_least_stop_and_ask()
        } else {
            tally
        }
    }

    /// The verdict with its reasons.
    pub(super) fn judge(self, step: &Step, context: Context) -> Judgement {
        let judgement = self.policy.judge_in(step, context);
        match self.floor {
            Some(floor) => floor.apply(&with_implied_categories(self.policy, step), judgement),
            None => judgement,
        }
    }
}
