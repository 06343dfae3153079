//! One row of the ledger.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Answer, AskContext, Digest, Stakes, Time};
use crate::base::{cut, excerpt, keywords, last_part};
use crate::rules::policy::wire::Scalar;
use crate::rules::policy::{
    Action, Amount, CallFacts, Fingerprint, Judgement, LimitToRead, Reason, Response, Step, Tag,
    Verdict,
};

/// Names an entry, and its ask if it has one. It is text in JSON, like every id in the queue.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub i64);

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A text that is not an [`EntryId`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not the id of an ask", excerpt(.0))]
pub struct EntryIdError(String);

impl FromStr for EntryId {
    type Err = EntryIdError;

    fn from_str(text: &str) -> Result<Self, EntryIdError> {
        match text.trim().parse() {
            Ok(number) => Ok(Self(number)),
            Err(_) => Err(EntryIdError(text.into())),
        }
    }
}

impl Serialize for EntryId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for EntryId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Scalar::deserialize(deserializer)?
            .0
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for EntryId {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

keywords! {
    /// What the gate finally did. Only `permitted` means go ahead.
    pub enum Outcome as "outcome" {
        Permitted = "permitted",
        HandedOff = "handed_off",
        Refused = "refused",
        Expired = "expired",
        Withdrawn = "withdrawn",
        Pending = "pending",
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed => Self::Permitted,
            Verdict::NeedsApproval => Self::Pending,
            Verdict::Blocked => Self::Refused,
        }
    }
}

keywords! {
    pub enum Decider as "decider" {
        Rule = "rule",
        Owner = "owner",
        Grant = "grant",
        Host = "host",
        Clock = "clock",
    }
}

keywords! {
    /// Who tagged the steps.
    pub enum Origin as "origin" {
        SelfReported = "self_reported",
        Hook = "hook",
    }
}

keywords! {
    /// About one reply of the gate, and not part of the record.
    pub enum Remark as "remark" {
        /// Its yes was used before this call.
        AlreadyUsed = "already_used",
        /// The caller is not to wait: no console is open, or the rule says to carry on.
        Unattended = "unattended",
    }
}

/// Who is acting, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub agent: String,
    pub subagent: Option<String>,
    pub task: Option<String>,
    pub directory: PathBuf,
    pub origin: Origin,
}

impl Caller {
    /// With each name short enough to store and to show. Two long names that differ stay different.
    pub fn bounded(self) -> Self {
        Self {
            agent: bounded_name(self.agent),
            subagent: self.subagent.map(bounded_name),
            task: self.task.map(bounded_name),
            ..self
        }
    }
}

fn bounded_name(name: String) -> String {
    const MAX_CHARS: usize = 200;
    const KEPT_CHARS: usize = 160;
    if name.chars().count() <= MAX_CHARS {
        return name;
    }
    format!("{}{:.16}", cut(&name, KEPT_CHARS), Fingerprint::of(&name))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub id: EntryId,
    pub at: Time,
    pub project: PathBuf,
    pub directory: PathBuf,
    pub agent: String,
    pub subagent: Option<String>,
    pub task: Option<String>,
    /// The task's first prompt, or else its branch.
    #[serde(default)]
    pub task_title: Option<String>,
    pub origin: Origin,
    pub label: String,
    pub verdict: Verdict,
    /// For an ask: whether to stop, or to carry on with other steps.
    pub mode: Option<Response>,
    /// For a plan, `permitted` only if every step is.
    pub outcome: Outcome,
    pub decided_by: Option<Decider>,
    /// What the owner wrote with the answer.
    pub note: Option<String>,
    pub reasons: Vec<Reason>,
    pub limits: Vec<LimitToRead>,
    /// The number of the project's accepted version at the time.
    pub snapshot: Option<u32>,
    /// When the host reported the call as done. Permitted is not the same as done.
    pub done_at: Option<Time>,
    /// Whether the host reported that the call ended in an error.
    #[serde(default)]
    pub has_failed: bool,
    #[serde(default)]
    pub stakes: Stakes,
    /// Only a call that was not simply allowed has one.
    #[serde(default)]
    pub context: AskContext,
    pub is_plan: bool,
    /// One for an action; for a plan, each of its steps in order.
    pub steps: Vec<EntryStep>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<Remark>,
    /// What the agent is to hear with this reply, such as a note from the owner. It is not part of the record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EntryStep {
    pub label: String,
    pub command: Option<String>,
    pub outcome: Outcome,
    pub step: Step,
    /// What a hook's tagger found, for a call that was not simply allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Tag>,
    /// The parts of a hook's call, so that house rules can judge it again.
    #[serde(default, skip_serializing_if = "CallFacts::has_no_parts")]
    pub call: CallFacts,
    /// The folders that such a call writes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<PathBuf>,
    /// A keyed hash of the unmasked text, for a step that needed a yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// The same for a patch inside a shell command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch_digest: Option<Digest>,
    #[serde(flatten)]
    pub judgement: Judgement,
}

impl EntryStep {
    /// The action that this step records, for judging it again. `agent` is that of its entry.
    pub fn action(&self, agent: &str) -> Action {
        let call = CallFacts {
            agent: Some(agent.into()),
            ..self.call.clone()
        };
        let action = Action {
            label: self.label.clone(),
            command: self.command.clone(),
            step: Step {
                call,
                ..self.step.clone()
            },
            tags: Vec::new(),
            writes: self.writes.clone(),
        };
        action.with_tags(self.tags.clone())
    }
}

impl Entry {
    /// An entry to fill in and then [give its outcome](Self::derive_outcome). It starts as refused, so that forgetting to do so permits nothing.
    pub fn blank() -> Self {
        Self {
            id: EntryId::default(),
            at: Time::default(),
            project: PathBuf::new(),
            directory: PathBuf::new(),
            agent: String::new(),
            subagent: None,
            task: None,
            origin: Origin::SelfReported,
            label: String::new(),
            verdict: Verdict::Blocked,
            mode: None,
            outcome: Outcome::Refused,
            decided_by: None,
            note: None,
            reasons: Vec::new(),
            limits: Vec::new(),
            snapshot: None,
            done_at: None,
            has_failed: false,
            stakes: Stakes::default(),
            context: AskContext::default(),
            task_title: None,
            is_plan: false,
            steps: Vec::new(),
            remark: None,
            news: Vec::new(),
        }
    }

    /// Names the agent and its subagent, such as `claude` or `claude › reviewer`.
    pub fn who(&self) -> String {
        match &self.subagent {
            Some(subagent) => format!("{} › {subagent}", self.agent),
            None => self.agent.clone(),
        }
    }

    /// Whether the owner, or a house rule, was told that all or a part of it could be undone.
    pub fn was_taken_for_undoable(&self) -> bool {
        let mut parts = self.steps.iter().flat_map(|step| &step.call.parts);
        self.stakes.undoable || parts.any(|part| part.undoable == Some(true))
    }

    /// The project with the branch, such as `shop (fix/cart)`.
    pub fn place(&self) -> String {
        match &self.context.branch {
            Some(branch) => format!("{} ({branch})", last_part(&self.project)),
            None => last_part(&self.project).into(),
        }
    }

    /// What the owner knows the task by.
    pub fn task_name(&self) -> Option<&str> {
        self.task_title.as_deref().or(self.task.as_deref())
    }

    /// Whether the gate let the call go to the host, to run or to be asked about there.
    pub fn was_let_through(&self) -> bool {
        matches!(self.outcome, Outcome::Permitted | Outcome::HandedOff)
    }

    /// Whether it was refused because its task was still paused at its deadline.
    pub fn was_paused(&self) -> bool {
        self.outcome == Outcome::Refused && self.decided_by == Some(Decider::Clock)
    }

    pub fn caller(&self) -> Caller {
        Caller {
            agent: self.agent.clone(),
            subagent: self.subagent.clone(),
            task: self.task.clone(),
            directory: self.directory.clone(),
            origin: self.origin,
        }
    }

    /// The indexes of the steps that have this outcome.
    pub fn steps_with(&self, outcome: Outcome) -> impl Iterator<Item = usize> {
        self.steps
            .iter()
            .enumerate()
            .filter(move |(_, step)| step.outcome == outcome)
            .map(|(index, _)| index)
    }

    /// Refuses the pending steps that the answer has no yes for. A yes stays pending until the agent uses it, since
    /// the rules are checked again then.
    pub fn take_refusals(&mut self, answer: &Answer) {
        for (index, step) in self.steps.iter_mut().enumerate() {
            if step.outcome == Outcome::Pending && !answer.yes_to.contains(&index) {
                step.outcome = Outcome::Refused;
            }
        }
        self.note.clone_from(&answer.note);
        self.derive_outcome(Some(Decider::Owner));
    }

    /// Applies both the yeses and the noes of an answer. The entry must have just been judged, or a yes could
    /// outlive a change of the rules.
    pub fn take_answer(&mut self, answer: &Answer) {
        self.take_refusals(answer);
        self.close(Outcome::Permitted, Some(Decider::Owner));
    }

    /// What all the steps spend together.
    pub fn total(&self) -> Amount {
        self.steps.iter().map(|step| step.step.spends()).sum()
    }

    /// Gives every pending step the same outcome.
    pub fn close(&mut self, outcome: Outcome, decided_by: Option<Decider>) {
        for step in &mut self.steps {
            if step.outcome == Outcome::Pending {
                step.outcome = outcome;
            }
        }
        self.derive_outcome(decided_by);
    }

    /// Derives the entry's verdict, outcome and reasons from its steps.
    pub fn derive_outcome(&mut self, decided_by: Option<Decider>) {
        let mut combined = Judgement::allowed();
        let mut pending_mode = None;
        for step in &self.steps {
            combined = combined.and(step.judgement.clone());
            if step.outcome == Outcome::Pending {
                pending_mode = pending_mode.max(step.judgement.mode);
            }
        }
        let combined = combined.distinct();
        self.verdict = combined.verdict;
        self.mode = pending_mode.or(combined.mode);
        self.reasons = combined.reasons;
        self.limits = combined.limits;

        // `Permitted` is the least outcome, so it needs every step. An entry with no steps must not read as permitted.
        let greatest_outcome = self.steps.iter().map(|step| step.outcome).max();
        self.outcome = greatest_outcome.unwrap_or(Outcome::Refused);
        self.decided_by = if self.outcome == Outcome::Pending {
            None
        } else {
            decided_by
        };
    }
}
