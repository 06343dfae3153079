//! The rules that the gate judges by: every layer, its accepted version, the floor, and spending.
//!
//! INVARIANT: all of these only ever raise a verdict. A house rule lifts an ask of its own layer and of no other.

mod advice;
mod as_written;
mod draft;
mod floor;
mod layer;
mod parsed_layer;
mod spend_totals;

pub use advice::Enforcement;
pub use floor::{Floor, with_implied_categories};
pub use layer::{Layer, Reach};
pub use parsed_layer::ParsedLayer;
pub use spend_totals::{SpendTotals, Spent};

use crate::rules::policy::{Context, Judgement, Plan, PlanJudgement, Reason, Step, Verdict};

/// Every layer that applies to a caller. A step gets the strictest verdict that any of them gives.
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
    pub fn versions(&self) -> impl Iterator<Item = &ParsedLayer> {
        self.layers.iter().flat_map(Layer::versions)
    }

    /// Judges a step that is not part of a plan.
    pub fn judge(&self, step: &Step, totals: &SpendTotals) -> Judgement {
        self.judge_in(
            step,
            totals,
            Context::Alone {
                spent_before: totals.project.task,
            },
        )
    }

    /// Judges a step by every layer. With no layer at all, the floor decides.
    pub fn judge_in(&self, step: &Step, totals: &SpendTotals, context: Context) -> Judgement {
        let layers = self
            .layers
            .iter()
            .map(|layer| layer.judge(step, totals, context));
        let judgement = layers
            .reduce(Judgement::and)
            .unwrap_or_else(|| Floor::NoFile.apply(step, Judgement::allowed()));
        raised_if_unsure(step, judgement)
    }

    /// Each step is judged as if those before it, unless blocked, had spent their amounts.
    pub fn judge_plan(&self, plan: &Plan, totals: &SpendTotals) -> PlanJudgement {
        let mut running_totals = *totals;
        let mut judgements = Vec::new();
        for action in plan.steps() {
            let judgement = self.judge_in(&action.step, &running_totals, Context::InPlan);
            if judgement.verdict != Verdict::Blocked {
                running_totals = running_totals.after(action.step.spends());
            }
            judgements.push(judgement);
        }
        let reasons = self
            .layers
            .iter()
            .flat_map(|layer| layer.plan_reasons(plan, totals))
            .collect();
        PlanJudgement::new(plan, judgements, reasons)
    }
}

/// A rule such as `unsure: report` must not let through a step that nobody could check.
fn raised_if_unsure(step: &Step, judgement: Judgement) -> Judgement {
    if !step.unsure || judgement.verdict != Verdict::Allowed {
        return judgement;
    }
    judgement.raised_by(Reason::new(
        Verdict::NeedsApproval,
        "what cannot be checked needs a yes",
    ))
}
