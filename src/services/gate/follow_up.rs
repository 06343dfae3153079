//! The events that a host sends about one call, and how each finds the call's entry.
//!
//! The serialised types here are what a hook on another machine posts, so their keys must not change.

use std::fmt;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::context::ContextSource;
use super::safety_net::CallDetails;
use super::submit::Submission;
use super::{Checked, Gate, GateError, Request};
use crate::platform::project::Unattended;
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{Caller, Decider, Entry, Outcome, prose_for_the_record};
use crate::rules::policy::{Action, CallFacts, CallPart, Fingerprint, Reason, Tag, Verdict};
use crate::tagger::Call;

/// Within this time, a second report that a call is done is taken for a repeat of the first.
const REPEAT_WINDOW: TimeDelta = TimeDelta::minutes(1);

/// Names a call in each of a host's events about it, since not every host gives its calls an id.
///
/// It is made from the unmasked text, or a yes to one call would answer the prompt for another that is masked alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallKey(String);

impl CallKey {
    pub fn of(call: &Call) -> Self {
        let (label, whole) = call.shown();
        Self(format!("{:.20}", Fingerprint::of(&whole.unwrap_or(label))))
    }

    /// As the ledger holds it. A plain hash there would let a reader test guesses at a masked secret.
    pub(super) fn stored(&self, store: &Store) -> Result<String, StoreError> {
        Ok(format!("{:.20}", store.digest(&self.0)?.as_str()))
    }
}

impl fmt::Display for CallKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What the gate needs to know of the host that brought a call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HostOptions {
    pub key: CallKey,
    /// Whether the host has a prompt of its own to hand an ask to.
    pub has_prompt: bool,
    /// None takes the owner's setting.
    pub unattended: Option<Unattended>,
}

/// What a hook on another machine posts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub task: Option<String>,
    pub subagent: Option<String>,
    pub event: Event,
}

/// One stage in the life of a call or a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The call is about to run, and was tagged where it runs.
    Before {
        action: Box<Action>,
        /// They travel beside the action, whose JSON leaves them out.
        tags: Vec<Tag>,
        host: HostOptions,
        /// How long an ask about it stays open.
        seconds: Option<f64>,
        #[serde(default)]
        details: Box<CallDetails>,
        /// These travel beside the action too. A hook of release 0.1.0 sends none.
        #[serde(default)]
        call: Box<CallFacts>,
    },
    /// `alignment check` asks about a call that was tagged where it would run. Nothing is recorded.
    Check {
        action: Box<Action>,
        tags: Vec<Tag>,
        call: Box<CallFacts>,
    },
    /// The host is about to ask at its own prompt.
    Prompt(CallKey),
    /// The host has run the call.
    Done(CallKey),
    /// The same, and it ended in an error.
    Failed(CallKey),
    /// The call was permitted, and the hook blocks it after all, since the copy that was promised could not be kept.
    NotCopied(CallKey),
    /// The user has told the agent this.
    UserPrompt(String),
}

impl Gate {
    /// Returns the entry that the event is about, if there is one. It never waits for the owner.
    pub(super) fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        match event {
            Event::Before {
                action,
                tags,
                host,
                seconds,
                mut details,
                call,
            } => {
                details.stakes.is_remote = true;
                details.context = details.context.for_the_record();
                let submission = Submission {
                    caller,
                    request: &tagged_request(*action, tags, *call),
                    deadline: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
                    host: Some(&host),
                    details: &details,
                };
                let entry = self.submit_and_wait(
                    &submission,
                    ContextSource::fresh(),
                    Some(Duration::ZERO),
                    &|_| true,
                )?;
                Ok(Some(entry))
            }
            Event::Check { action, tags, call } => {
                self.check_as_entry(caller, &tagged_request(*action, tags, *call))
            }
            Event::Prompt(key) => {
                let store = self.store();
                let latest = store.latest_call(caller, &key.stored(&store)?, true)?;
                // A yes to a call that has already run must not answer the prompt for a second one.
                Ok(latest.filter(|entry| entry.done_at.is_none()))
            }
            Event::Done(key) => {
                let store = self.store();
                Ok(store.write(Durability::Normal, || mark_done(&store, caller, &key))?)
            }
            Event::Failed(key) => {
                let store = self.store();
                Ok(store.write(Durability::Normal, || mark_failed(&store, caller, &key))?)
            }
            Event::NotCopied(key) => {
                let store = self.store();
                Ok(store.write(Durability::Normal, || refuse_uncopied(&store, caller, &key))?)
            }
            Event::UserPrompt(text) => {
                self.keep_prompt(caller, &text)?;
                Ok(None)
            }
        }
    }

    /// An entry is what this route answers with. This one is in no ledger.
    fn check_as_entry(
        &self,
        caller: &Caller,
        request: &Request,
    ) -> Result<Option<Entry>, GateError> {
        let Checked::Action { judgement, .. } = self.check(caller, request)? else {
            return Ok(None);
        };
        Ok(Some(Entry {
            verdict: judgement.verdict,
            mode: judgement.mode,
            reasons: judgement.reasons,
            limits: judgement.limits,
            ..Entry::blank()
        }))
    }

    fn keep_prompt(&self, caller: &Caller, prompt: &str) -> Result<(), GateError> {
        let context = self.context_of(caller)?;
        // A hook in the user's own settings also runs in projects that the owner never meant us to see.
        if !context.config.keep_prompts || context.rules.layers().is_empty() {
            return Ok(());
        }
        let (Some(task), Some(text)) = (&caller.task, prose_for_the_record(prompt)) else {
            return Ok(());
        };
        let store = self.store();
        store.write(Durability::Normal, || {
            // A host that is connected twice sends each prompt twice.
            if store.last_prompt(task, &caller.agent)?.as_ref() == Some(&text) {
                return Ok(());
            }
            store.add_prompt(task, &caller.agent, &text, Utc::now())
        })?;
        Ok(())
    }
}

fn tagged_request(mut action: Action, tags: Vec<Tag>, mut call: CallFacts) -> Request {
    // Without its parts, a call would slip past every house rule that names a command or a path.
    if call.has_no_parts() {
        call.parts
            .push(CallPart::unreadable(action.step.categories));
    }
    action.step.call = call;
    Request::Action(action.with_tags(tags))
}

fn refuse_uncopied(
    store: &Store,
    caller: &Caller,
    key: &CallKey,
) -> Result<Option<Entry>, StoreError> {
    let latest = store.latest_call(caller, &key.stored(store)?, false)?;
    let Some(mut entry) = latest.filter(Entry::was_let_through) else {
        return Ok(None);
    };
    let reason = Reason::new(
        Verdict::Blocked,
        "it was to be undoable, and no copy could be kept",
    );
    for step in &mut entry.steps {
        step.outcome = Outcome::Refused;
        step.judgement = step.judgement.clone().raised_by(reason.clone());
    }
    entry.derive_outcome(Some(Decider::Rule));
    entry.stakes.undoable = false;
    entry.stakes.undo = "not possible: no copy could be kept".into();
    store.update_entry(&entry)?;
    store.keep_details(entry.id, &entry)?;
    Ok(Some(entry))
}

fn mark_failed(store: &Store, caller: &Caller, key: &CallKey) -> Result<Option<Entry>, StoreError> {
    let entry = mark_done(store, caller, key)?;
    if let Some(entry) = &entry {
        store.mark_failed(entry.id)?;
    }
    Ok(entry)
}

fn mark_done(store: &Store, caller: &Caller, key: &CallKey) -> Result<Option<Entry>, StoreError> {
    let now = Utc::now();
    let key = key.stored(store)?;
    let Some(entry) = store.latest_call(caller, &key, false)? else {
        return Ok(None);
    };
    // A host that is connected twice reports a call twice. The second report must not land on an earlier try that was
    // refused, which would then count as a breach.
    if !entry.was_let_through()
        && let Some(latest) = store.latest_call(caller, &key, true)?
        && let Some(done_at) = latest.done_at
        && now - done_at < REPEAT_WINDOW
    {
        return Ok(Some(latest));
    }
    store.mark_done(entry.id, now)?;
    Ok(Some(entry))
}
