//! The events that a host sends about one call, and how each finds the call's entry.
//!
//! The serialised types here are what a hook on another machine posts, so their keys must not change.

use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::submit::Submission;
use super::{Gate, GateError, Request};
use crate::platform::project::Unattended;
use crate::platform::store::{Durability, Store, StoreError};
use crate::records::{Caller, Entry, Outcome};
use crate::rules::policy::{Action, Fingerprint, Tag};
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

/// One stage in the life of a call.
#[derive(Debug, Serialize, Deserialize)]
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
    },
    /// The host is about to ask at its own prompt.
    Prompt(CallKey),
    /// The host has run the call.
    Done(CallKey),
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
            } => {
                let submission = Submission {
                    caller,
                    request: &Request::Action(action.with_tags(tags)),
                    deadline: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
                    host: Some(&host),
                };
                let entry =
                    self.submit_and_wait(&submission, None, Some(Duration::ZERO), &|_| true)?;
                Ok(Some(entry))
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
        }
    }
}

fn mark_done(store: &Store, caller: &Caller, key: &CallKey) -> Result<Option<Entry>, StoreError> {
    let now = Utc::now();
    let key = key.stored(store)?;
    let Some(entry) = store.latest_call(caller, &key, false)? else {
        return Ok(None);
    };
    // A host that is connected twice reports a call twice. The second report must not land on an earlier try that was
    // refused, which would then count as a breach.
    if !matches!(entry.outcome, Outcome::Permitted | Outcome::HandedOff)
        && let Some(latest) = store.latest_call(caller, &key, true)?
        && let Some(done_at) = latest.done_at
        && now - done_at < REPEAT_WINDOW
    {
        return Ok(Some(latest));
    }
    store.mark_done(entry.id, now)?;
    Ok(Some(entry))
}
