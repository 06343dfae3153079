//! The verdict by one text alone, with no layers, acceptance or spending.
//!
//! A line that could not be read may have been the one that says no, so a text with errors gets the floor.

use super::{Floor, with_implied_categories};
use crate::rules::lint::Linted;
use crate::rules::policy::{Amount, Context, Judgement, Plan, PlanJudgement, Step};

impl Linted {
    /// Judges one step by this text, with the floor if the text has errors.
    pub fn judge(&self, step: &Step, context: Context) -> Judgement {
        self.with_floor(step, self.policy.judge_in(step, context))
    }

    /// Judges a plan by this text, as if nothing had been spent before it.
    pub fn judge_plan(&self, plan: &Plan) -> PlanJudgement {
        let judgements = plan
            .steps()
            .iter()
            .map(|action| self.judge(&action.step, Context::InPlan));
        PlanJudgement::new(
            plan,
            judgements,
            self.policy.plan_reasons(plan, Amount::ZERO),
        )
    }

    /// Raises the judgement to the floor if the text has errors.
    pub(super) fn with_floor(&self, step: &Step, judgement: Judgement) -> Judgement {
        if !self.has_errors() {
            return judgement;
        }
        Floor::Errors.apply(&with_implied_categories(&self.policy, step), judgement)
    }
}
