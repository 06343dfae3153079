//! The rules that the gate judges by: every layer, its accepted version, the floor, and spending.
//!
//! INVARIANT: all of these only ever raise a verdict.

mod as_written;
mod layer;
mod parsed_layer;
mod spend_totals;

pub use layer::{Layer, Reach};
pub use parsed_layer::{Floor, ParsedLayer};
pub use spend_totals::{SpendTotals, Spent};

use crate::rules::policy::{Context, Judgement, Plan, PlanJudgement, Reason, Step, Verdict};

#[derive(Debug, Clone, Default)]
pub struct InForce {
    /// Highest level first.
    layers: Vec<Layer>,
}

impl InForce {
    pub fn new(layers: Vec<Layer>) -> Self {
        Self { layers }
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// Each version of each layer that applies.
    pub fn readings(&self) -> impl Iterator<Item = &ParsedLayer> {
        self.layers.iter().flat_map(Layer::readings)
    }

    pub fn judge(&self, step: &Step, standing: &SpendTotals) -> Judgement {
        self.judge_in(
            step,
            standing,
            Context::Alone {
                spent_before: standing.project.task,
            },
        )
    }

    pub fn judge_in(&self, step: &Step, standing: &SpendTotals, context: Context) -> Judgement {
        let layers = self
            .layers
            .iter()
            .map(|layer| layer.judge(step, standing, context));
        let judgement = layers
            .reduce(Judgement::and)
            .unwrap_or_else(|| Floor::NoFile.apply(step, Judgement::allowed()));
        if step.unsure && judgement.verdict == Verdict::Allowed {
            return judgement.raised_by(Reason::new(
                Verdict::NeedsApproval,
                "what cannot be checked needs a yes",
            ));
        }
        judgement
    }

    /// Each step is judged as if those before it, unless blocked, had spent their amounts.
    pub fn judge_plan(&self, plan: &Plan, standing: &SpendTotals) -> PlanJudgement {
        let mut so_far = *standing;
        let judgements = plan.steps().iter().map(|action| {
            let judgement = self.judge_in(&action.step, &so_far, Context::InPlan);
            if judgement.verdict != Verdict::Blocked {
                so_far = so_far.after(action.step.spends());
            }
            judgement
        });
        let reasons = self
            .layers
            .iter()
            .flat_map(|layer| layer.plan_reasons(plan, standing));
        PlanJudgement::new(plan, judgements, reasons.collect())
    }
}
