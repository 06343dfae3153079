//! The tools that judge by the rules in force and reach the owner.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::with_action;
use super::{Access, Call, Run, ToolError};
use crate::records::{Caller, Entry, EntryId, Outcome};
use crate::rules::policy::wire::Flag;
use crate::rules::policy::{Amount, Plan, WireStep};
use crate::services::gate::{AskOptions, Checked, GateClient, GateError, Request};

/// Under the minute after which many MCP clients give up.
const USUAL_WAIT: Duration = Duration::from_secs(45);
const MAX_WAIT_SECONDS: u64 = 240;
const MAX_TIMEOUT_SECONDS: u64 = 30 * 24 * 3600;

/// Which gate a caller has reached, and as whom.
#[derive(Debug, Clone)]
pub struct CallerSession {
    pub client: GateClient,
    pub caller: Caller,
    /// A token's holder hears only of its own asks.
    pub by_token: bool,
}

impl CallerSession {
    /// Reaches the gate. A task that the call names replaces the session's own.
    pub(super) fn for_task(call: &Call<'_>, task: Option<String>) -> Result<Self, ToolError> {
        let mut session = (call.session.enter)()?;
        if let Some(task) = task
            && !task.is_empty()
        {
            session.caller.task = Some(task);
            session.caller = session.caller.bounded();
        }
        Ok(session)
    }

    /// Withdraws a pending ask whose caller has cancelled, so that the owner is not asked for nobody.
    fn unless_cancelled(&self, call: &Call<'_>, entry: Entry) -> Result<Entry, ToolError> {
        if entry.outcome == Outcome::Pending && (call.session.is_cancelled)() {
            return Ok(self.client.withdraw(entry.id)?);
        }
        Ok(entry)
    }

    /// Keeps a token's holder from reading or withdrawing the ask of another agent or project.
    fn check_may_see(&self, id: EntryId) -> Result<(), ToolError> {
        if self.by_token
            && let GateClient::Local(gate) = &self.client
        {
            let entry = gate.entry(id)?;
            if entry.agent != self.caller.agent || entry.directory != self.caller.directory {
                return Err(GateError::UnknownAsk(id).into());
            }
        }
        Ok(())
    }
}

/// Reads the optional argument `name` as a duration of at most `max` seconds.
fn seconds(name: &str, value: Option<Amount>, max: u64) -> Result<Option<Duration>, ToolError> {
    let Some(value) = value else {
        return Ok(None);
    };
    match value.to_duration() {
        Some(duration) if value <= Amount::whole(max) => Ok(Some(duration)),
        _ => Err(ToolError::bad(format!(
            "`{name}` cannot be `{value}`: use 0 to {max} seconds"
        ))),
    }
}

fn is_blank(text: Option<&str>) -> bool {
    text.unwrap_or_default().trim().is_empty()
}

with_action! {
    /// See what the owner's rules in force say about an action or a plan, without asking the owner or recording
    /// anything. Use it to plan. It permits nothing: before you act, call gate_ask.
    pub struct GateCheck {
        /// A plan, in place of one action.
        steps: Option<Plan>,
        /// One id for everything that you do in this task.
        task: Option<String>,
    }
}

impl Run for GateCheck {
    const NAME: &'static str = "gate_check";
    const TITLE: &'static str = "Look up the verdict in force";
    const ACCESS: Access = Access::Reads;
    type Output = Checked;

    fn run(mut self, call: &Call<'_>) -> Result<Checked, ToolError> {
        let request = request(self.wire_step(), self.steps)?;
        let CallerSession { client, caller, .. } = CallerSession::for_task(call, self.task)?;
        Ok(client.check(&caller, &request)?)
    }
}

with_action! {
    /// Call this before any action that spends, sends, deletes, publishes, reads private data, runs code, contacts
    /// people, changes settings, runs long or agrees to something. It judges the action by the owner's rules, records it,
    /// and asks the owner if the rules say so. Go ahead only if `outcome` is `permitted`, and only once. On `pending`,
    /// call gate_wait with the `id`. On anything else, do not act: read `note` and `reasons`. For a plan, give `steps`,
    /// and take only the steps whose own `outcome` is `permitted`.
    pub struct GateAsk {
        /// A plan, in place of one action. `label` then names the plan.
        steps: Option<Plan>,
        /// One id for everything that you do in this task.
        task: Option<String>,
        /// Seconds to wait for the owner before answering `pending`. Default 45, at most 240.
        wait: Option<Amount>,
        /// Seconds until an unanswered ask expires. Default: the owner's setting.
        timeout: Option<Amount>,
    }
}

impl Run for GateAsk {
    const NAME: &'static str = "gate_ask";
    const TITLE: &'static str = "Ask before acting";
    const ACCESS: Access = Access::Records;
    type Output = Entry;

    fn run(mut self, call: &Call<'_>) -> Result<Entry, ToolError> {
        let options = AskOptions {
            came_at: call.session.came_at,
            deadline: seconds("timeout", self.timeout, MAX_TIMEOUT_SECONDS)?,
            patience: seconds("wait", self.wait, MAX_WAIT_SECONDS)?.or(Some(USUAL_WAIT)),
        };
        if self.steps.is_none()
            && is_blank(self.label.as_deref())
            && is_blank(self.command.as_deref())
        {
            return Err(ToolError::bad(
                "`label` is missing: say what the action is, so that the owner can answer",
            ));
        }
        let request = request(self.wire_step(), self.steps)?;
        let session = CallerSession::for_task(call, self.task)?;
        let entry = session
            .client
            .ask(&session.caller, &request, options, call.session.watch)?;
        session.unless_cancelled(call, entry)
    }
}

fn request(step: WireStep, plan: Option<Plan>) -> Result<Request, ToolError> {
    Request::of(step, plan).map_err(ToolError::bad)
}

/// Go on waiting for an ask that gate_ask left `pending`. Call it again for as long as `outcome` is `pending`: silence
/// is never a yes. Go ahead only if `outcome` is `permitted`.
#[derive(Deserialize, JsonSchema)]
pub struct GateWait {
    /// The `id` that gate_ask gave.
    id: EntryId,
    /// Seconds to wait before answering `pending`. Default 45, at most 240.
    wait: Option<Amount>,
    /// True to take the ask back, if you no longer want to act.
    #[serde(default)]
    withdraw: Flag,
}

impl Run for GateWait {
    const NAME: &'static str = "gate_wait";
    const TITLE: &'static str = "Wait for the owner's answer";
    const ACCESS: Access = Access::Records;
    type Output = Entry;

    fn run(self, call: &Call<'_>) -> Result<Entry, ToolError> {
        let patience = seconds("wait", self.wait, MAX_WAIT_SECONDS)?.unwrap_or(USUAL_WAIT);
        let session = (call.session.enter)()?;
        session.check_may_see(self.id)?;
        if self.withdraw.0 {
            return Ok(session.client.withdraw(self.id)?);
        }
        let entry = session
            .client
            .wait(self.id, Some(patience), call.session.watch)?;
        session.unless_cancelled(call, entry)
    }
}
