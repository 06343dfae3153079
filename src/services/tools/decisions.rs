//! The tools that check a proposal against recorded decisions.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::table::{Call, Run};
use super::{Access, CallerSession, ToolError};
use crate::platform::project::Config;
use crate::platform::store::Store;
use crate::records::{ActionType, CheckOutcome, Decision, Impact, Proposal, Rating};
use crate::rules::policy::Amount;
use crate::services::decisions::{self, DecisionError, Decisions};
use crate::services::gate::GateClient;

/// Runs `run_locally` on the caller's project, with the agent's name and the owner's configuration.
/// If the gate is on another machine, that gate runs the same tool instead.
fn with_decisions<T: Run + Serialize, R: DeserializeOwned>(
    tool: &T,
    call: &Call<'_>,
    run_locally: impl FnOnce(&Decisions<'_>, &str, &Config) -> Result<R, DecisionError>,
) -> Result<R, ToolError> {
    let CallerSession { client, caller, .. } = (call.session.enter)()?;
    let gate = match &client {
        GateClient::Local(gate) => gate,
        GateClient::Remote(remote) => return Ok(remote.forward(T::NAME, json!(tool))?),
    };
    let context = gate.context_of(&caller)?;
    // A judge takes seconds, so it gets its own connection and leaves the gate's free.
    let store = Store::open(&gate.home().store()).map_err(DecisionError::from)?;
    let decisions = Decisions::new(gate.home(), &store, context.project);
    Ok(run_locally(&decisions, &caller.agent, &context.config)?)
}

/// Before a ticket, a pull request, a commit or a message, check it against the team's recorded decisions. It takes
/// seconds. Go on only if `status` is `aligned` or `no-context`. `unknown` is not a pass: on that or `conflicting`,
/// stop and tell the owner, who has it in their queue. Once they have ruled, the same text gets their ruling.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckProposedAction {
    /// Default general.
    action_type: Option<ActionType>,
    /// The whole text of what you propose.
    content: String,
    /// The team, the project or a related ticket.
    context: Option<String>,
}

impl Run for CheckProposedAction {
    const NAME: &'static str = "check_proposed_action";
    const TITLE: &'static str = "Check a proposal against recorded decisions";
    const ACCESS: Access = Access::Records;
    type Output = CheckOutcome;

    fn run(self, call: &Call<'_>) -> Result<CheckOutcome, ToolError> {
        let proposal = Proposal {
            action_type: self.action_type.unwrap_or(ActionType::General),
            content: self.content.clone(),
            context: self.context.clone(),
        };
        with_decisions(&self, call, |decisions, agent, config| {
            decisions.check(agent, proposal, &config.judge)
        })
    }
}

/// Check a git diff against the team's recorded decisions, as check_proposed_action does a text. The embedded judge can
/// flag a diff but never clears one, so expect `unknown` unless the owner has set up another.
#[derive(Deserialize, JsonSchema)]
pub struct CheckDiff {
    /// The output of `git diff`.
    pub(super) diff: String,
    /// What the change is for.
    pub(super) context: Option<String>,
}

impl Run for CheckDiff {
    const NAME: &'static str = "check_diff";
    const TITLE: &'static str = "Check a diff against recorded decisions";
    const ACCESS: Access = Access::Records;
    type Output = CheckOutcome;

    fn run(self, call: &Call<'_>) -> Result<CheckOutcome, ToolError> {
        CheckProposedAction {
            action_type: Some(ActionType::PullRequest),
            content: decisions::as_diff(self.diff),
            context: self.context,
        }
        .run(call)
    }
}

/// Say whether a flag from check_proposed_action was right, once you or the user have acted on it. It counts towards
/// the measured precision. It does not lift the flag: only the owner can.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RateConflict {
    check_event_id: String,
    #[schemars(with = "Rating")]
    verdict: String,
    /// Why. It is not kept.
    #[serde(rename = "note")]
    _note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rated {
    check_event_id: String,
    verdict: Rating,
    recorded: bool,
}

impl Run for RateConflict {
    const NAME: &'static str = "rate_conflict";
    const TITLE: &'static str = "Rate a flag";
    const ACCESS: Access = Access::Records;
    type Output = Rated;

    fn run(self, call: &Call<'_>) -> Result<Rated, ToolError> {
        let verdict = Rating::named(&self.verdict).map_err(ToolError::bad)?;
        with_decisions(&self, call, |local, _, _| {
            decisions::rate(
                local.store,
                &local.project.root,
                &self.check_event_id,
                verdict,
            )?;
            Ok(Rated {
                check_event_id: self.check_event_id.clone(),
                verdict,
                recorded: true,
            })
        })
    }
}

/// See how many proposals were flagged, and how many of the rated flags were right.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DecisionImpact {
    /// How far back to look, from 1 to 3650. Default 30.
    days: Option<Amount>,
}

impl Run for DecisionImpact {
    const NAME: &'static str = "decision_impact";
    const TITLE: &'static str = "See the precision of flags so far";
    const ACCESS: Access = Access::Reads;
    type Output = Impact;

    fn run(self, call: &Call<'_>) -> Result<Impact, ToolError> {
        let days = match self.days {
            Some(days) => days.to_whole(),
            None => Some(30),
        };
        let Some(days @ 1..=3650) = days else {
            return Err(ToolError::bad("`days` takes a whole number from 1 to 3650"));
        };
        with_decisions(&self, call, |local, _, _| {
            Ok(local
                .store
                .impact(&local.project.root, days, chrono::Utc::now())?)
        })
    }
}

/// Propose that something which was settled in your work becomes a recorded decision of the team. The owner accepts or
/// declines it. Until then it does not hold.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProposeDecision {
    /// What was decided, in a few words.
    title: String,
    /// The rule itself, in plain sentences.
    summary: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Proposed {
    /// False if it holds already, waits already, or was declined before.
    proposed: bool,
}

impl Run for ProposeDecision {
    const NAME: &'static str = "propose_decision";
    const TITLE: &'static str = "Propose a decision to the owner";
    const ACCESS: Access = Access::Records;
    type Output = Proposed;

    fn run(self, call: &Call<'_>) -> Result<Proposed, ToolError> {
        let decision = Decision::new(&self.title, self.summary.clone().unwrap_or_default());
        with_decisions(&self, call, |local, agent, _| {
            let proposed = local.propose(agent, &decision)?;
            Ok(Proposed { proposed })
        })
    }
}
