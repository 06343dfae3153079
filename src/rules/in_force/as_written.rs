//! The verdict by one text alone, with no layers, acceptance or spending.
//!
//! A line that could not be read may have been the one that says no, so a text with errors gets the floor.

use super::Floor;
use crate::rules::lint::Linted;
use crate::rules::policy::{Amount, Context, Judgement, Plan, PlanJudgement, Step};

impl Linted {
    pub fn judge(&self, step: &Step, context: Context) -> Judgement {
        self.with_floor(step, self.policy.judge_in(step, context))
    }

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

    pub(super) fn with_floor(&self, step: &Step, judgement: Judgement) -> Judgement {
        if !self.has_errors() {
            return judgement;
        }
        // Minutes can make a routine step `long_running`, and then it is no longer routine.
        let categories = self.policy.categories_of(step);
        Floor::Errors.apply(
            &Step {
                categories,
                ..step.clone()
            },
            judgement,
        )
    }
}
