//! What an agent brings to the gate, and what a check gives back.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::count;
use crate::records::Caller;
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{
    Action, Amount, Judgement, Plan, PlanJudgement, ScopeError, Step, Tag, Verdict, WireStep,
};

/// In JSON, the arguments of `gate_check`.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[expect(
    clippy::large_enum_variant,
    reason = "a call has only one, and it is most often the large variant"
)]
pub enum Request {
    Action(Action),
    Plan {
        label: Option<String>,
        #[serde(rename = "steps")]
        plan: Plan,
    },
}

/// Why an agent's arguments make no request.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("`domain`: {0}")]
    Domain(#[from] ScopeError),
    #[error("give one action or a plan's `steps`, not both: each step carries its own tags")]
    ActionAndPlan,
}

impl Request {
    /// One action, or a plan that takes only its label from `step`.
    pub fn of(step: WireStep, plan: Option<Plan>) -> Result<Self, RequestError> {
        let label = step.label.clone();
        let action = Action::try_from(step)?;
        let Some(plan) = plan else {
            return Ok(Self::Action(action));
        };
        // Tags beside a plan would go unjudged.
        if action.step != Step::default() || action.command.is_some() {
            return Err(RequestError::ActionAndPlan);
        }
        Ok(Self::Plan { label, plan })
    }

    /// The request with the name of the agent that brings it, which house rules can ask about.
    pub(super) fn by(&self, caller: &Caller) -> Cow<'_, Self> {
        let agent = Some(&caller.agent);
        if self
            .actions()
            .iter()
            .all(|action| action.step.call.agent.as_ref() == agent)
        {
            return Cow::Borrowed(self);
        }
        let mut request = self.clone();
        let actions = match &mut request {
            Self::Action(action) => std::slice::from_mut(action),
            Self::Plan { plan, .. } => plan.steps_mut(),
        };
        for action in actions {
            action.step.call.agent = agent.cloned();
        }
        Cow::Owned(request)
    }

    pub fn actions(&self) -> &[Action] {
        match self {
            Self::Action(action) => std::slice::from_ref(action),
            Self::Plan { plan, .. } => plan.steps(),
        }
    }

    pub(super) fn label(&self) -> String {
        match self {
            Self::Action(action) => action.label.clone(),
            Self::Plan {
                label: Some(label), ..
            } => label.clone(),
            Self::Plan { plan, .. } => format!("a plan of {}", count(plan.steps().len(), "step")),
        }
    }

    /// The folders that it writes to. Only a tagged call has any.
    pub(super) fn writes(&self) -> &[PathBuf] {
        match self {
            Self::Action(action) => &action.writes,
            Self::Plan { .. } => &[],
        }
    }

    /// What all its steps would spend.
    pub(super) fn total(&self) -> Amount {
        self.actions()
            .iter()
            .map(|action| action.step.spends())
            .sum()
    }

    /// One judgement for each step.
    pub(super) fn judge(&self, rules: &InForce, spent: &SpendTotals) -> Vec<Judgement> {
        match self {
            Self::Action(action) => vec![
                rules
                    .judge(&action.step, spent)
                    .blocking_forbidden(&action.tags),
            ],
            Self::Plan { plan, .. } => judgements_of_steps(rules.judge_plan(plan, spent)),
        }
    }
}

/// When a plan needs a yes as a whole, so does each of its steps. Otherwise they would all run unasked.
fn judgements_of_steps(plan: PlanJudgement) -> Vec<Judgement> {
    let mut judgements = Vec::new();
    for step in plan.steps {
        let mut judgement = step.judgement;
        for reason in &plan.reasons {
            judgement = judgement.raised_by(reason.clone());
        }
        judgements.push(judgement);
    }
    judgements
}

/// When an agent asked, and how long it gives the owner.
#[derive(Debug, Clone, Copy)]
pub struct AskOptions {
    /// Rules that were read since then are fresh enough for it.
    pub came_at: Instant,
    /// How long the ask stays open. None takes the owner's setting.
    pub deadline: Option<Duration>,
    /// How long this call waits. None waits until the ask is settled.
    pub patience: Option<Duration>,
}

// The result of a check, which records nothing.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(
    clippy::large_enum_variant,
    reason = "a call has only one, and it is most often the large variant"
)]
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
            judgement: judgement.blocking_forbidden(&action.tags),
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
