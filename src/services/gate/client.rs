//! An agent's way to its gate, on this machine or another. Each verb only chooses between the two.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    AskOptions, CallKey, Checked, Delivery, Event, Gate, GateError, Handled, HookCall, Remote,
    Request, Watch,
};
use crate::platform::project::Home;
use crate::records::score::Row;
use crate::records::{Caller, Entry, EntryId};
use crate::rules::policy::Action;
use crate::tagger::Call;

#[derive(Debug, Clone)]
pub enum GateClient {
    Local(Arc<Gate>),
    Remote(Remote),
}

/// One layer of the rules in force, for an agent to read: its accepted version, if it has one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LayerText {
    pub file: String,
    pub accepted: bool,
    pub rules: String,
    pub settings: String,
    pub tags: String,
}

impl GateClient {
    /// See [`Gate::handle_call`].
    pub fn handle_call(&self, hook: &HookCall<'_>, watch: Watch<'_>) -> Result<Handled, GateError> {
        match self {
            Self::Local(gate) => gate.handle_call(hook, watch),
            Self::Remote(remote) => remote.handle_call(hook, watch),
        }
    }

    /// Records that the host has run a call.
    pub fn finish_call(
        &self,
        caller: &Caller,
        call: &Call,
        delivery: Option<&Delivery<'_>>,
    ) -> Result<(), GateError> {
        if let Some(delivery) = delivery {
            delivery.forget(self.home());
        }
        self.report(caller, Event::Done(CallKey::of(call)))?;
        Ok(())
    }

    /// Returns the entry that a host's event is about, if there is one.
    pub fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        match self {
            Self::Local(gate) => gate.report(caller, event),
            Self::Remote(remote) => remote.report(caller, event),
        }
    }

    /// What a call would do. Nothing is run or recorded.
    pub fn tag(&self, caller: &Caller, call: &Call) -> Result<Action, GateError> {
        match self {
            Self::Local(gate) => Ok(gate.tag(caller, call)?.action),
            Self::Remote(remote) => remote.tag(caller, call),
        }
    }

    /// See [`Gate::check`].
    pub fn check(&self, caller: &Caller, request: &Request) -> Result<Checked, GateError> {
        match self {
            Self::Local(gate) => gate.check(caller, request),
            Self::Remote(remote) => remote.check(caller, request),
        }
    }

    /// See [`Gate::ask`].
    pub fn ask(
        &self,
        caller: &Caller,
        request: &Request,
        options: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.ask(caller, request, options, watch),
            Self::Remote(remote) => remote.ask(caller, request, options, watch),
        }
    }

    /// See [`Gate::wait`].
    pub fn wait(
        &self,
        id: EntryId,
        patience: Option<Duration>,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.wait(id, patience, watch),
            Self::Remote(remote) => remote.wait(id, patience, watch),
        }
    }

    /// See [`Gate::withdraw`].
    pub fn withdraw(&self, id: EntryId) -> Result<Entry, GateError> {
        match self {
            Self::Local(gate) => gate.withdraw(id),
            Self::Remote(remote) => remote.withdraw(id),
        }
    }

    pub fn record_results(&self, caller: &Caller, rows: &[Row]) -> Result<(), GateError> {
        match self {
            Self::Local(gate) => gate.record_results(caller, rows),
            Self::Remote(remote) => remote.record_results(caller, rows),
        }
    }

    /// The text of each layer that applies to the caller, highest level first.
    pub fn rules(&self, caller: &Caller) -> Result<Vec<LayerText>, GateError> {
        match self {
            Self::Local(gate) => gate.layer_texts(caller),
            Self::Remote(remote) => remote.rules(),
        }
    }

    fn home(&self) -> &Home {
        match self {
            Self::Local(gate) => gate.home(),
            Self::Remote(remote) => remote.home(),
        }
    }
}

impl Gate {
    fn layer_texts(&self, caller: &Caller) -> Result<Vec<LayerText>, GateError> {
        let project = self.context_of(caller)?.project;
        let mut texts = Vec::new();
        for layer in &project.layers {
            let sources = layer.accepted_sources().or(layer.disk.as_ref());
            let sources = sources.cloned().unwrap_or_default();
            texts.push(LayerText {
                file: project.name_of(&layer.file),
                accepted: layer.accepted.is_some(),
                rules: sources.rules,
                settings: sources.settings,
                tags: sources.tags,
            });
        }
        Ok(texts)
    }
}
