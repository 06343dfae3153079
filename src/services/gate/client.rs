//! An agent's way to its gate, on this machine or another. Most verbs only choose between the two.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::safety_net::{note_result, preview};
use super::{
    AskOptions, CallKey, Checked, Delivery, Event, Gate, GateError, Handled, HookCall, Remote,
    Request, Watch,
};
use crate::platform::project::{Home, Tree};
use crate::records::score::Row;
use crate::records::{Caller, Entry, EntryId, Stakes, prose_for_the_record};
use crate::rules::policy::Action;
use crate::tagger::Call;

#[derive(Debug, Clone)]
pub enum GateClient {
    Local(Arc<Gate>),
    Remote(Remote),
}

/// How a call ended, as its host reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
}

/// One layer of the rules in force, for an agent to read: its accepted version, if it has one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LayerText {
    pub file: String,
    pub accepted: bool,
    pub rules: String,
    pub settings: String,
    pub tags: String,
    /// None from a gate of release 0.1.0.
    #[serde(default)]
    pub house_rules: Option<String>,
}

impl GateClient {
    /// See [`Gate::handle_call`]. A paused call waits before it is inspected, since its files may change meanwhile.
    pub fn handle_call(&self, hook: &HookCall<'_>, watch: Watch<'_>) -> Result<Handled, GateError> {
        self.wait_while_paused(hook.caller, hook.deadline, || watch(&Entry::blank()))?;
        match self {
            Self::Local(gate) => gate.handle_call(hook, watch),
            Self::Remote(remote) => remote.handle_call(hook, watch),
        }
    }

    /// Records that the host has run a call, and how that went.
    pub fn finish_call(
        &self,
        caller: &Caller,
        call: &Call,
        ending: Ending,
        delivery: Option<&Delivery<'_>>,
    ) -> Result<(), GateError> {
        if let Some(delivery) = delivery {
            delivery.forget(self.home());
        }
        let key = CallKey::of(call);
        let event = match ending {
            Ending::Done => Event::Done(key.clone()),
            Ending::Failed => Event::Failed(key.clone()),
        };
        if let Some(entry) = self.report(caller, event)? {
            note_result(self.home(), caller, &entry, &key);
        }
        Ok(())
    }

    /// Keeps what the user has told the agent, unless the owner has switched that off.
    pub fn note_prompt(&self, caller: &Caller, prompt: &str) -> Result<(), GateError> {
        if self.home().read_config()?.keep_prompts
            && let Some(text) = prose_for_the_record(prompt)
        {
            self.report(caller, Event::UserPrompt(text))?;
        }
        Ok(())
    }

    /// Returns the entry that a host's event is about, if there is one.
    pub fn report(&self, caller: &Caller, event: Event) -> Result<Option<Entry>, GateError> {
        match self {
            Self::Local(gate) => gate.report(caller, event),
            Self::Remote(remote) => remote.report(caller, event),
        }
    }

    /// What a call would do, and what it puts at stake. Nothing is run, recorded or copied.
    pub fn preview(&self, caller: &Caller, call: &Call) -> Result<(Action, Stakes), GateError> {
        let mut tagged = match self {
            Self::Local(gate) => gate.tag(caller, call)?.tagged,
            Self::Remote(remote) => remote.tag(caller, call)?,
        };
        let tree = Tree::around(&caller.directory);
        let stakes = preview(call, &mut tagged, &tree, &self.home().read_config()?);
        Ok((tagged.action, stakes))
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
        mut options: AskOptions,
        watch: Watch<'_>,
    ) -> Result<Entry, GateError> {
        if self.is_paused(caller)? {
            let usual_deadline = self.home().read_config()?.deadline();
            let longest_pause = options.deadline.unwrap_or(usual_deadline);
            let longest_pause = longest_pause.min(options.patience.unwrap_or(longest_pause));
            if let Some(give_up_at) = Instant::now().checked_add(longest_pause) {
                self.wait_while_paused(caller, give_up_at, || watch(&Entry::blank()))?;
            }
            // The owner may well have paused in order to tighten the rules.
            options.came_at = Instant::now();
        }
        let mut entry = match self {
            Self::Local(gate) => gate.ask(caller, request, options, watch)?,
            Self::Remote(remote) => remote.ask(caller, request, options, watch)?,
        };
        entry.news.extend(self.take_news(caller));
        Ok(entry)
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
                house_rules: Some(sources.house),
            });
        }
        Ok(texts)
    }
}
