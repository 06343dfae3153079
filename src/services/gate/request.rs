//! What an agent brings to the gate, and what a check gives back.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::count;
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{
    Action, Amount, Judgement, Plan, PlanJudgement, Step, Tag, Verdict, WireStep,
};

/// In JSON, the arguments of `gate_check`.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Request {
    Action(Action),
    Plan {
        label: Option<String>,
        #[serde(rename = "steps")]
        plan: Plan,
    },
}

impl Request {
    /// A plan takes only its label from `step`. Other tags beside it would go unjudged, so they are refused.
    pub fn of(step: WireStep, plan: Option<Plan>) -> Result<Self, String> {
        let label = step.label.clone();
        let action = Action::try_from(step).map_err(|error| format!("`domain`: {error}"))?;
        match plan {
            None => Ok(Self::Action(action)),
            Some(plan) if action.step == Step::default() && action.command.is_none() => {
                Ok(Self::Plan { label, plan })
            }
            Some(_) => Err(
                "give one action or a plan's `steps`, not both: each step carries its own tags"
                    .into(),
            ),
        }
    }

    pub fn actions(&self) -> &[Action] {
        match self {
            Self::Action(action) => std::slice::from_ref(action),
            Self::Plan { plan, .. } => plan.steps(),
        }
    }

    pub(super) fn label(&self) -> String {
        match self {
            Self::Action(Action { label, .. })
            | Self::Plan {
                label: Some(label), ..
            } => label.clone(),
            Self::Plan { plan, .. } => format!("a plan of {}", count(plan.steps().len(), "step")),
        }
    }

    pub(super) fn writes(&self) -> &[std::path::PathBuf] {
        if let Self::Action(action) = self {
            &action.writes
        } else {
            &[]
        }
    }

    pub(super) fn total(&self) -> Amount {
        self.actions()
            .iter()
            .map(|action| action.step.spends())
            .sum()
    }

    /// One for each step. When a plan needs a yes as a whole, so does each of its steps.
    pub(super) fn judge(&self, rules: &InForce, standing: &SpendTotals) -> Vec<Judgement> {
        match self {
            Self::Action(action) => vec![rules.judge(&action.step, standing).heeding(&action.tags)],
            Self::Plan { plan, .. } => {
                let PlanJudgement { steps, reasons, .. } = rules.judge_plan(plan, standing);
                steps
                    .into_iter()
                    .map(|step| {
                        reasons
                            .iter()
                            .cloned()
                            .fold(step.judgement, Judgement::raised_by)
                    })
                    .collect()
            }
        }
    }
}

/// How long an agent gives the owner.
#[derive(Debug, Clone, Default)]
pub struct AskOptions {
    /// How long the ask stays open. None takes the owner's setting.
    pub deadline: Option<Duration>,
    /// How long this call waits. None waits until the ask is settled.
    pub patience: Option<Duration>,
    /// For a call that came by a hook.
    pub host: Option<super::HostOptions>,
    /// The rules as they were read a moment ago, to tag this call.
    pub just_read: Option<std::sync::Arc<super::CallContext>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Checked {
    Action {
        #[serde(flatten)]
        judgement: Judgement,
        step: Step,
        /// For a shell command: what each part of it earned.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tags: Vec<Tag>,
    },
    Plan(PlanJudgement),
}

impl Checked {
    pub fn action(judgement: Judgement, action: &Action) -> Self {
        Self::Action {
            judgement: judgement.heeding(&action.tags),
            step: action.step.clone(),
            tags: action.tags.clone(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Action { judgement, .. } => judgement.verdict,
            Self::Plan(plan) => plan.verdict,
        }
    }
}
