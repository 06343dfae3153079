//! The tools that judge by a file as written, with the floor if it has errors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{File, OfFile, with_action};
use super::{Call, Run, ToolError};
use crate::base::join;
use crate::rules::policy::{
    Action, Amount, Context, Judgement, LimitToRead, Plan, PlanJudgement, Reason, Response,
    Setting, Verdict,
};

/// Judge each step of a plan by the ALIGNMENT.md text that you give, citing every rule by its line. It matches tags,
/// reads no intent and approves nothing. To reach the owner, use gate_ask.
#[derive(Deserialize, JsonSchema)]
pub struct PlanCheck {
    file: File,
    steps: Plan,
}

impl Run for PlanCheck {
    const NAME: &'static str = "plan_check";
    const TITLE: &'static str = "Judge a plan by a file";
    const SETTINGS: &'static [Setting] = &[
        Setting::ApprovalOver,
        Setting::DefaultVerdict,
        Setting::UntaggedSteps,
        Setting::ScopeOutside,
        Setting::LongMinutes,
        Setting::AmountBasis,
        Setting::MaxSteps,
    ];
    type Output = OfFile<PlanJudgement>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let linted = self.file.lint(call.settings())?;
        Ok(OfFile::new(linted.judge_plan(&self.steps), &linted))
    }
}

with_action! {
    /// Judge one action by the ALIGNMENT.md text that you give: `allowed`, `ask` or `blocked`, citing every rule by its
    /// line. On `ask` it drafts the message for the owner, but sends nothing. To reach the owner, use gate_ask.
    pub struct ActionCheck {
        file: File,
        /// What the task has spent so far, for `amount_basis` per_plan.
        spent_before: Option<Amount>,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ActionVerdict {
    #[schemars(extend("enum" = ["allowed", "ask", "blocked"]))]
    verdict: &'static str,
    mode: Option<Response>,
    reasons: Vec<Reason>,
    limits: Vec<LimitToRead>,
    /// Null unless the verdict is `ask`.
    ask_message: Option<String>,
}

impl Run for ActionCheck {
    const NAME: &'static str = "action_check";
    const TITLE: &'static str = "Judge one action by a file";
    const SETTINGS: &'static [Setting] = Setting::OF_STEPS;
    type Output = OfFile<ActionVerdict>;

    fn run(mut self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let action = Action::try_from(self.wire_step())?;
        let linted = self.file.lint(call.settings())?;
        let context = Context::Alone {
            spent_before: self.spent_before.unwrap_or_default(),
        };
        let judgement = linted.judge(&action.step, context);
        let ask_message =
            (judgement.verdict == Verdict::NeedsApproval).then(|| ask_message(&action, &judgement));
        let Judgement {
            verdict,
            mode,
            reasons,
            limits,
        } = judgement;
        Ok(OfFile::new(
            ActionVerdict {
                verdict: verdict.short(),
                mode,
                reasons,
                limits,
                ask_message,
            },
            &linted,
        ))
    }
}

fn ask_message(action: &Action, judgement: &Judgement) -> String {
    let limits = judgement.limits.iter().map(|limit| {
        format!(
            " This limit still holds: {} (line {}).",
            limit.text, limit.line
        )
    });
    let meanwhile = match judgement.mode {
        Some(Response::AskAndContinue) => {
            "Meanwhile I will carry on with steps that do not depend on it"
        }
        _ => "I have stopped until you answer",
    };
    format!(
        "May I go ahead with this: {} ({})? It needs your yes: {}.{} {meanwhile}. On a no I will leave it \
         undone and say so in my report.",
        action.label,
        action.step.describe(),
        join(judgement.deciding(), "; "),
        limits.collect::<String>(),
    )
}
