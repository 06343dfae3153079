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

impl TryFrom<Vec<Action>> for Plan {
    type Error = String;

    fn try_from(steps: Vec<Action>) -> Result<Self, String> {
        match steps.len() {
            0 => Err("the plan has no steps: list at least one".into()),
            1..=MAX_STEPS => Ok(Self(steps)),
            n => Err(format!(
                "the plan has {} steps, and the limit is {}: split it",
                thousands(n),
                thousands(MAX_STEPS)
            )),
        }
    }
}

impl Plan {
    /// Reads a plan file: an array of steps, or an object with `steps` and perhaps a `label`.
    pub fn read(text: &str) -> Result<(Option<String>, Self), JsonError> {
        #[derive(Deserialize)]
        #[serde(
            deny_unknown_fields,
            expecting = "a list of steps, or an object with `steps`"
        )]
        struct Labelled {
            label: Option<String>,
            steps: Plan,
        }
        if wire::is_array(text) {
            return Ok((None, wire::from_text(text)?));
        }
        wire::from_text(text).map(|Labelled { label, steps }| (label, steps))
    }

    pub fn steps(&self) -> &[Action] {
        &self.0
    }

    pub fn total(&self) -> Amount {
        self.0.iter().map(|action| action.step.spends()).sum()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct JudgedStep {
    pub label: String,
    #[serde(flatten)]
    pub judgement: Judgement,
}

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
    pub fn new(
        plan: &Plan,
        judgements: impl IntoIterator<Item = Judgement>,
        reasons: Vec<Reason>,
    ) -> Self {
        let labelled = |(action, judgement): (&Action, _)| JudgedStep {
            label: action.label.clone(),
            judgement,
        };
        let steps: Vec<_> = plan.steps().iter().zip(judgements).map(labelled).collect();
        let verdicts = steps
            .iter()
            .map(|step| step.judgement.verdict)
            .chain(reasons.iter().map(|r| r.verdict));
        Self {
            verdict: verdicts.max().unwrap_or(Verdict::NeedsApproval),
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
        let (steps, total) = (plan.steps().len(), spent_before.plus(plan.total()));
        let ask = |text, setting| Reason::new(Verdict::NeedsApproval, text).by(setting);
        let mut reasons = Vec::new();
        if settings.amount_basis == AmountBasis::PerPlan
            && total > spent_before.max(settings.approval_over)
        {
            reasons.push(ask(
                format!("the total of {total} is over {}", settings.approval_over),
                Setting::ApprovalOver,
            ));
        }
        if let Some(max) = settings.max_steps.filter(|max| steps > *max as usize) {
            reasons.push(ask(
                format!("the plan has {steps} steps, more than {max}"),
                Setting::MaxSteps,
            ));
        }
        reasons
    }
}
