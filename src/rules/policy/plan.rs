//! The verdict of a plan: its worst step's, or more for the plan as a whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::wire::{self, JsonError};
use super::{Action, Amount, AmountBasis, Judgement, Policy, Reason, Setting, Verdict};
use crate::base::thousands;

const MAX_STEPS: usize = 1000;

/// From 1 to 1,000 steps, in the order that they will run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Action>")]
pub struct Plan(Vec<Action>);

/// Why a list of steps is not a plan.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error("the plan has no steps: list at least one")]
    Empty,
    #[error("the plan has {} steps, and the limit is {}: split it", thousands(*.0), thousands(MAX_STEPS))]
    TooLong(usize),
}

impl Plan {
    pub(crate) fn steps_mut(&mut self) -> &mut [Action] {
        &mut self.0
    }
}

impl TryFrom<Vec<Action>> for Plan {
    type Error = PlanError;

    fn try_from(steps: Vec<Action>) -> Result<Self, PlanError> {
        match steps.len() {
            0 => Err(PlanError::Empty),
            1..=MAX_STEPS => Ok(Self(steps)),
            length => Err(PlanError::TooLong(length)),
        }
    }
}

/// A plan file in its object form.
#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a list of steps, or an object with `steps`"
)]
struct LabelledPlan {
    label: Option<String>,
    steps: Plan,
}

impl Plan {
    /// Reads a plan file: an array of steps, or an object with `steps` and perhaps a `label`.
    pub fn read(text: &str) -> Result<(Option<String>, Self), JsonError> {
        if wire::is_array(text) {
            return Ok((None, wire::from_text(text)?));
        }
        let plan: LabelledPlan = wire::from_text(text)?;
        Ok((plan.label, plan.steps))
    }

    pub fn steps(&self) -> &[Action] {
        &self.0
    }

    /// What all the steps spend together.
    pub fn total(&self) -> Amount {
        self.0.iter().map(|action| action.step.spends()).sum()
    }
}

// One step of a plan, by its label, with its judgement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct JudgedStep {
    pub label: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

// The verdict of a whole plan, with the judgement of each step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlanJudgement {
    pub verdict: Verdict,
    /// The sum of the steps' amounts.
    pub total: Amount,
    /// Why the plan needs a yes as a whole, if it does.
    pub reasons: Vec<Reason>,
    pub steps: Vec<JudgedStep>,
}

impl PlanJudgement {
    /// Combines one judgement for each step, in the plan's order, with the reasons for the whole plan.
    pub fn new(
        plan: &Plan,
        judgements: impl IntoIterator<Item = Judgement>,
        reasons: Vec<Reason>,
    ) -> Self {
        let mut steps = Vec::new();
        for (action, judgement) in plan.steps().iter().zip(judgements) {
            steps.push(JudgedStep {
                label: action.label.clone(),
                judgement,
            });
        }
        let step_verdicts = steps.iter().map(|step| step.judgement.verdict);
        let plan_verdicts = reasons.iter().map(|reason| reason.verdict);
        let strictest = step_verdicts.chain(plan_verdicts).max();
        Self {
            // With no verdict at all nothing was checked, and that must not count as allowed.
            verdict: strictest.unwrap_or(Verdict::NeedsApproval),
            total: plan.total(),
            reasons,
            steps,
        }
    }
}

impl Policy {
    /// Why the plan needs a yes as a whole, in a task that has already spent so much.
    pub(crate) fn plan_reasons(&self, plan: &Plan, spent_before: Amount) -> Vec<Reason> {
        let settings = &self.settings;
        let mut reasons = Vec::new();

        let total = spent_before.plus(plan.total());
        // A plan that spends nothing needs no yes, even in a task that is already over the threshold.
        let spends = total > spent_before;
        if settings.amount_basis == AmountBasis::PerPlan && spends && total > settings.approval_over
        {
            let text = format!("the total of {total} is over {}", settings.approval_over);
            reasons.push(Reason::new(Verdict::NeedsApproval, text).by(Setting::ApprovalOver));
        }

        let steps = plan.steps().len();
        if let Some(max) = settings.max_steps
            && steps > max as usize
        {
            let text = format!("the plan has {steps} steps, more than {max}");
            reasons.push(Reason::new(Verdict::NeedsApproval, text).by(Setting::MaxSteps));
        }
        reasons
    }
}
