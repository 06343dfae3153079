//! A host's message to its hook, decoded, and the reply, encoded. It translates and decides nothing.
//!
//! This runs for every tool call, so keep out of it whatever it can do without.

use serde_json::Value;

use super::hooks::hooks_in;
use super::payload::{Payload, PayloadError};
use super::{Event, Host, transcript};
use crate::base::{Keyword, excerpt};
use crate::platform::project::{MAX_INPUT_BYTES, Tree, read_text, resolve};
use crate::records::{AskContext, Caller, Origin};
use crate::services::gate::{Delivery, Ending, Reply};
use crate::tagger::Call;

/// One message from a host.
pub struct Message<'a> {
    pub event: Event,
    pub caller: Caller,
    host: Host,
    /// The host whose settings ran this hook. Copilot and Cursor also run those of Claude Code.
    hooked_as: Host,
    text: &'a str,
    payload: Payload,
}

impl<'a> Message<'a> {
    pub fn decode(hooked_as: Host, text: &'a str) -> Result<Self, PayloadError> {
        let mut payload = (hooked_as.profile().read_payload)(text)?;
        let host = real_sender(hooked_as, &payload);
        if host != hooked_as {
            payload = (host.profile().read_payload)(text)?;
        }
        let name = &payload.hook_event_name;
        // An event that we do not know could be a new name for the one before a call.
        let Some(event) = host
            .event_named(name)
            .or_else(|| hooked_as.event_named(name))
        else {
            return Err(PayloadError::UnknownEvent {
                host: host.title(),
                event: excerpt(&payload.hook_event_name).into_owned(),
            });
        };
        // The hook's own folder need not be the call's, and would find another project's rules.
        let Some(directory) = payload.cwd.as_ref().filter(|folder| folder.is_absolute()) else {
            return Err(PayloadError::NoDirectory);
        };
        let caller = Caller {
            agent: host.to_string(),
            subagent: payload.agent_type.clone(),
            task: payload.session_id.clone().filter(|id| !id.is_empty()),
            directory: resolve(directory),
            origin: Origin::Hook,
        };
        Ok(Self {
            event,
            caller: caller.bounded(),
            host,
            hooked_as,
            text,
            payload,
        })
    }

    /// The tool call that the message is about. An event about a whole session has none.
    pub fn call(&self) -> Result<Call, PayloadError> {
        self.payload.call(self.host)
    }

    /// The plan that the call presents to the user, in its own words or as the file that it names.
    pub fn plan(&self) -> Option<String> {
        if !["ExitPlanMode", "exit_plan_mode"].contains(&self.payload.tool_name.as_str()) {
            return None;
        }
        let text_at = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| self.payload.tool_input.get(key)?.as_str())
        };
        if let Some(text) = text_at(&["plan", "summary"]) {
            return Some(text.into());
        }
        let file = text_at(&["planFilePath", "plan_path"]).filter(|file| file.ends_with(".md"))?;
        read_text(&self.caller.directory.join(file), MAX_INPUT_BYTES).ok()
    }

    /// For the event after a call.
    pub fn ending(&self) -> Ending {
        if (self.host.profile().has_failed)(&self.payload) {
            Ending::Failed
        } else {
            Ending::Done
        }
    }

    /// For the event in which the user has told the agent something.
    pub fn user_prompt(&self) -> &str {
        self.payload.prompt.as_str().unwrap_or_default()
    }

    /// The agent's reason for the call and the user's last prompt, as far as the message and the transcript tell.
    pub fn context(&self) -> AskContext {
        let mut context = match self.payload.transcript_path.as_str() {
            Some(path) => transcript::last_words(self.host, path.as_ref()),
            None => AskContext::default(),
        };
        // In an MCP tool, an argument of that name is part of what is sent.
        let is_mcp = matches!(self.call(), Ok(Call::Mcp { .. }));
        if let Some(Value::String(reason)) = self.payload.tool_input.get("description")
            && !is_mcp
        {
            context.reason = Some(reason.clone());
        }
        context
    }

    /// Whether the host has a prompt of its own to hand an ask to.
    pub fn has_prompt(&self) -> bool {
        self.host.profile().has_prompt
    }

    pub fn delivery(&self) -> Delivery<'_> {
        if self.host.profile().sent_as_claude.is_some() {
            return self.delivery_by_either_route();
        }
        Delivery {
            payload: self.text.into(),
            route: None,
            session_id: self.payload.session_id.as_deref(),
            call_id: self.payload.tool_use_id.as_deref(),
            has_timestamp: self.payload.timestamp.is_some(),
            count_hooks: Box::new(|tree| self.count_hooks(tree)),
        }
    }

    /// The host's own hook and Claude Code's get one call in different words, so only what it means can match them.
    fn delivery_by_either_route(&self) -> Delivery<'_> {
        let call = format!(
            "{:?}",
            (
                self.host,
                &self.payload.session_id,
                &self.caller.directory,
                self.call().ok()
            )
        );
        Delivery {
            payload: call.into(),
            route: Some(self.hooked_as.name()),
            session_id: None,
            call_id: None,
            has_timestamp: false,
            count_hooks: Box::new(|_| 2),
        }
    }

    /// Whether the agent would read news that went out with this reply.
    pub fn can_carry_news(&self, reply: &Reply) -> bool {
        match (self.event, reply) {
            (Event::Before, Reply::Deny(_)) => true,
            (Event::Before, Reply::HandOff(_)) => false,
            // Not every host passes on what a hook adds to a failed call, and the news would then be lost.
            (Event::Done, _) if self.ending() == Ending::Failed => false,
            (event, _) => self.host.profile().hears_at.contains(&event),
        }
    }

    /// What to print. None is to print nothing.
    pub fn encode(&self, reply: &Reply) -> Option<Value> {
        (self.host.profile().encode)(self.event, &self.payload.hook_event_name, reply)
    }

    /// How many of our hooks the host may run for a call.
    fn count_hooks(&self, tree: &Tree) -> usize {
        let has_id = self.payload.tool_use_id.is_some();
        let mut lines = Vec::new();
        for level in self.host.levels(tree) {
            for hook in hooks_in(&self.host.hooks_file(level), self.host) {
                // Gemini CLI runs identical lines once, and without an id a spare reply could reach another call.
                if has_id || !lines.contains(&hook.line) {
                    lines.push(hook.line);
                }
            }
        }
        lines.len()
    }
}

fn real_sender(hooked_as: Host, payload: &Payload) -> Host {
    if hooked_as != Host::Claude {
        return hooked_as;
    }
    for &host in Host::ALL {
        if host
            .profile()
            .sent_as_claude
            .is_some_and(|is_from_it| is_from_it(payload))
        {
            return host;
        }
    }
    hooked_as
}
