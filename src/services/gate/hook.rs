//! What a host's hook needs of the gate beyond asking: tagging, and following a call up.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{AskOptions, Gate, GateClient, GateError, Request};
use crate::platform::project::{self, Unattended};
use crate::platform::store::{Durability, Store, StoreError};
use crate::platform::system;
use crate::records::{Caller, Decider, Entry, Outcome};
use crate::rules::Sources;
use crate::rules::in_force::SpendTotals;
use crate::rules::policy::{Action, Amount, Fact, Fingerprint, Tag, Verdict};
use crate::tagger::Call;

/// Names a call in each of a host's events about it. Not every host gives its calls an id.
///
/// It is made from the unmasked text, or a yes to one call would answer the prompt for another that is masked alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallKey(String);

impl CallKey {
    pub fn of(call: &Call) -> Self {
        let (label, command) = call.shown();
        Self(format!(
            "{:.20}",
            Fingerprint::of(&command.unwrap_or(label))
        ))
    }

    /// As the ledger holds it. A plain hash there would let a reader test guesses at a masked secret.
    pub(super) fn stored(&self, store: &Store) -> Result<String, StoreError> {
        Ok(format!("{:.20}", store.digest(&self.0)?.as_str()))
    }
}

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

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Before {
        action: Box<Action>,
        tags: Vec<Tag>,
        host: HostOptions,
        seconds: Option<f64>,
    },
    /// The host is about to ask at its own prompt.
    Prompt(CallKey),
    Done(CallKey),
}

pub struct Tagged {
    pub action: Action,
    /// None for a gate on another machine.
    pub by: Option<std::sync::Arc<super::CallContext>>,
}

impl Tagged {
    /// No rules apply here, and the call does nothing that is forbidden everywhere.
    pub fn is_ruled_by_nothing(&self) -> bool {
        self.by
            .as_ref()
            .is_some_and(|applying| applying.rules.layers().is_empty())
            && !self.is_forbidden()
    }

    /// A forecast that the call will neither ask nor spend. It permits nothing: the gate still judges the call.
    pub fn is_plainly_allowed(&self) -> bool {
        let Some(applying) = &self.by else {
            return false;
        };
        let step = &self.action.step;
        step.spends() == Amount::ZERO
            && !self.is_forbidden()
            && applying.rules.judge(step, &SpendTotals::default()).verdict == Verdict::Allowed
    }

    fn is_forbidden(&self) -> bool {
        self.action
            .tags
            .iter()
            .any(|tag| matches!(tag.fact, Fact::Forbidden(_)))
    }
}

impl GateClient {
    pub fn tag(&self, caller: &Caller, call: &Call) -> Result<Tagged, GateError> {
        match self {
            Self::Local(gate) => gate.tag(caller, call),
            Self::Remote(remote) => {
                let sources = |text: super::LayerText| Sources {
                    settings: text.settings,
                    tags: text.tags,
                    ..Sources::of_rules(text.rules)
                };
                let layers: Vec<_> = remote.rules()?.into_iter().map(sources).collect();
                Ok(Tagged {
                    action: project::tag_by(call, &caller.directory, &layers, remote.home()),
                    by: None,
                })
            }
        }
    }

    /// The entry that the event is about, if there is one.
    pub fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        match self {
            Self::Local(gate) => gate.report(caller, event),
            Self::Remote(remote) => remote.report(caller, event),
        }
    }
}

impl Gate {
    fn tag(&self, caller: &Caller, call: &Call) -> Result<Tagged, GateError> {
        let tag = |applying: &super::CallContext| {
            let trees = (
                applying.project.tree.as_path(),
                applying.project.root.as_path(),
            );
            project::tag(call, &caller.directory, trees, &applying.rules, &self.home)
        };
        let store = self.store();
        let mut applying = self.applying_in(&store, caller, &[])?;
        let (mut action, layers) = (tag(&applying), applying.project.layers.len());
        if action
            .writes
            .iter()
            .any(|folder| *folder != caller.directory)
        {
            applying = self.applying_in(&store, caller, &action.writes)?;
        }
        if applying.project.layers.len() > layers {
            action = tag(&applying);
        }
        Ok(Tagged {
            action,
            by: Some(applying.into()),
        })
    }

    fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        match event {
            Event::Before {
                action,
                tags,
                host,
                seconds,
            } => {
                let deadline =
                    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                let terms = AskOptions {
                    deadline,
                    patience: Some(Duration::ZERO),
                    host: Some(host),
                    just_read: None,
                };
                self.ask(
                    caller,
                    &Request::Action(Action { tags, ..*action }),
                    terms,
                    &|_| true,
                )
                .map(Some)
            }
            Event::Prompt(key) => {
                let store = self.store();
                Ok(store
                    .latest_call(caller, &key.stored(&store)?, true)?
                    .filter(|entry| entry.done_at.is_none()))
            }
            Event::Done(key) => {
                let store = self.store();
                Ok(store.write(Durability::Normal, || mark_done(&store, caller, &key))?)
            }
        }
    }

    /// Gives a new ask to the owner's `notify_command`. Whatever that does, the ask stands.
    pub(super) fn notify(&self, line: &str, entry: &Entry) {
        let mut command = Command::new(system::SHELL[0]);
        command
            .args([system::SHELL[1], line])
            .current_dir(&self.home.config);
        let Ok(mut child) = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
        else {
            return;
        };
        let (json, (written, wait)) = (
            serde_json::json!(entry).to_string(),
            std::sync::mpsc::channel(),
        );
        let _ = std::thread::Builder::new().spawn(move || {
            let _ = written.send(
                child
                    .stdin
                    .take()
                    .map(|mut input| writeln!(input, "{json}")),
            );
            let _ = child.wait();
        });
        let _ = wait.recv_timeout(Duration::from_secs(1));
    }
}

fn mark_done(store: &Store, caller: &Caller, key: &CallKey) -> Result<Option<Entry>, StoreError> {
    let now = Utc::now();
    let Some(entry) = store.latest_call(caller, &key.stored(store)?, false)? else {
        return Ok(None);
    };
    // A host that is connected twice reports a call twice. The second report must not land on an earlier try that was
    // refused, which would then count as a breach.
    if !matches!(entry.outcome, Outcome::Permitted | Outcome::HandedOff)
        && let Some(latest) = store.latest_call(caller, &key.stored(store)?, true)?
        && latest
            .done_at
            .is_some_and(|done_at| now - done_at < TimeDelta::minutes(1))
    {
        return Ok(Some(latest));
    }
    store.mark_done(entry.id, now)?;
    Ok(Some(entry))
}

impl Entry {
    /// Whether the host's own prompt may be answered, so that nobody is asked twice.
    pub fn answers_prompt(&self, replace_prompts: bool) -> bool {
        self.outcome == Outcome::Permitted
            && (replace_prompts || self.decided_by == Some(Decider::Owner))
    }
}
