//! From a host's payload to its answer. This runs for every tool call: keep out of it whatever it can do without.

use std::time::Duration;

use serde_json::{Value, json};

use super::payload::Payload;
use super::twins::{self, CallLock};
use super::{Event, Host, Reply};
use crate::base::{excerpt, join};
use crate::platform::project::{Home, Tree, Unattended, resolve};
use crate::records::{Caller, Decider, Entry, Origin, Outcome};
use crate::rules::policy::{Fact, Policy, Response, Settings, wire};
use crate::services::gate::{
    self, AskOptions, CallKey, GateClient, GateError, HostOptions, Request, Tagged,
};
use crate::tagger::Call;

pub struct Options {
    pub home: Home,
    pub deadline: Duration,
    pub unattended: Option<Unattended>,
    pub replace_prompts: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error("the hook's payload cannot be used: {0}")]
    Payload(String),
    #[error(transparent)]
    Gate(#[from] GateError),
}

/// None is to say nothing. On an error the caller must block the call.
pub fn answer(
    host: Host,
    text: &str,
    door: &GateClient,
    options: &Options,
) -> Result<Option<Value>, HookError> {
    let dialect = host.dialect();
    let payload: Payload = wire::from_text(text).map_err(|why| HookError::Payload(why.0))?;
    let known = dialect
        .events
        .iter()
        .find(|(names, _)| names.split('|').any(|name| name == payload.hook_event_name));
    let unknown = || {
        HookError::Payload(format!(
            "{} has no event `{}`",
            dialect.title,
            excerpt(&payload.hook_event_name)
        ))
    };
    let event = known.ok_or_else(unknown)?.1;
    let start = payload.cwd.as_ref().filter(|folder| folder.is_absolute());
    let start = start
        .ok_or_else(|| HookError::Payload("`cwd` is missing, or is not an absolute path".into()))?;
    let caller = Caller {
        agent: host.to_string(),
        subagent: payload.agent_type.clone(),
        task: payload.session_id.clone().filter(|id| !id.is_empty()),
        directory: resolve(start),
        origin: Origin::Hook,
    };
    let call = || (dialect.decode)(&payload).map_err(HookError::Payload);
    let reply = match event {
        Event::Other => None,
        Event::SessionStart => return Ok(briefing(door, &caller)?),
        Event::Done => {
            twins::forget(&payload, &options.home);
            door.report(&caller, gate::Event::Done(CallKey::of(&call()?)))?;
            None
        }
        Event::Prompt => {
            let entry = door.report(&caller, gate::Event::Prompt(CallKey::of(&call()?)))?;
            entry
                .filter(|entry| entry.answers_prompt(options.replace_prompts))
                .map(|_| Reply::Approve)
        }
        Event::Before => {
            let call = call()?;
            let tagged = door.tag(&caller, &call)?;
            if tagged.is_ruled_by_nothing() {
                return Ok(None);
            }
            // Twins of a routine call cost the owner nothing, so most calls are spared the search for one.
            let lock = if tagged.is_plainly_allowed() {
                None
            } else {
                CallLock::take(
                    host,
                    &payload,
                    text,
                    &trees_of(&tagged, &caller),
                    &options.home,
                )
            };
            match lock {
                Some(lock) => {
                    lock.reply(|| ask_gate(host, &call, tagged, &caller, door, options))?
                }
                None => ask_gate(host, &call, tagged, &caller, door, options)?,
            }
        }
    };
    Ok(reply.and_then(|reply| (dialect.reply)(event, &reply)))
}

fn ask_gate(
    host: Host,
    call: &Call,
    tagged: Tagged,
    caller: &Caller,
    door: &GateClient,
    options: &Options,
) -> Result<Option<Reply>, GateError> {
    let has_prompt = host.dialect().has_prompt;
    let host = HostOptions {
        key: CallKey::of(call),
        has_prompt,
        unattended: options.unattended,
    };
    let terms = AskOptions {
        deadline: Some(options.deadline),
        patience: None,
        host: Some(host),
        just_read: tagged.by,
    };
    let entry = door.ask(caller, &Request::Action(tagged.action), terms, &|_| true)?;
    Ok(reply_to(&entry, options))
}

/// Where the session's settings lie. A gate on another machine cannot tell us.
fn trees_of(tagged: &Tagged, caller: &Caller) -> Tree {
    if let Some(applying) = &tagged.by {
        return applying.project.trees();
    }
    let folder = &caller.directory;
    Tree::around(folder).unwrap_or_else(|| Tree {
        root: folder.clone(),
        main: folder.clone(),
    })
}

fn reply_to(entry: &Entry, options: &Options) -> Option<Reply> {
    let doubts = entry
        .steps
        .iter()
        .flat_map(|step| &step.tags)
        .filter(|tag| matches!(tag.fact, Fact::Unsure(_)));
    let deciding = entry
        .reasons
        .iter()
        .filter(|reason| reason.verdict == entry.verdict)
        .map(ToString::to_string);
    let rules = join(
        deciding.chain(doubts.take(1).map(|tag| tag.fact.to_string())),
        "; ",
    );
    let then = match entry.mode {
        Some(Response::AskAndContinue) => "Carry on with work that does not depend on it",
        _ => "Stop, and tell the owner",
    };
    let (id, note) = (
        entry.id,
        entry
            .note
            .as_ref()
            .map(|note| format!(" The owner's note: {note}\n"))
            .unwrap_or_default(),
    );
    let what = match (entry.outcome, entry.decided_by) {
        (Outcome::Permitted, _) => {
            return entry
                .answers_prompt(options.replace_prompts)
                .then_some(Reply::Approve);
        }
        (Outcome::HandedOff, _) => {
            return Some(Reply::HandOff(format!(
                "ALIGNMENT.md wants your yes for this: {rules}"
            )));
        }
        (Outcome::Refused, Some(Decider::Owner)) => {
            format!("The owner said no to this call, which needed a yes: {rules}.{note}")
        }
        (Outcome::Refused, _) => {
            format!("The owner's rules block this call: {rules}. No yes can lift that.")
        }
        (Outcome::Pending, _) => format!(
            "This call needs the owner's yes: {rules}. No console is open, so it waits as ask {id}. Once the owner \
             has answered, in the console or with `alignment answer {id} yes`, a retry of the same call will work."
        ),
        (Outcome::Expired | Outcome::Withdrawn, _) => format!(
            "This call needs the owner's yes, and ask {id} is {} with no answer: {rules}. The owner can still \
             answer it for an hour, and then a retry of the same call will work.",
            entry.outcome
        ),
    };
    Some(Reply::Deny(format!(
        "{what} It did not run. {then}. Do not try to reach the same end another way."
    )))
}

/// Hands the agent its values and limits.
fn briefing(door: &GateClient, caller: &Caller) -> Result<Option<Value>, GateError> {
    let layers: Vec<_> = door
        .rules(caller)?
        .iter()
        .map(|layer| Policy::parse(&layer.rules, Settings::default()).rules)
        .collect();
    let values = join(layers.iter().flat_map(|rules| rules.ranked_values()), "\n");
    let limits = join(
        layers
            .iter()
            .flat_map(|rules| &rules.limits)
            .map(|limit| format!("- {}", limit.text)),
        "\n",
    );
    let task = caller
        .task
        .as_ref()
        .map(|task| format!(" When you call gate_ask, give `task` as {task}."))
        .unwrap_or_default();
    let text = format!(
        "You work under the owner's ALIGNMENT.md, and each of your tool calls is judged by it. Some calls wait for \
         the owner's yes. If one is refused, read why, and do not work around it.{task}\n\nValues, highest first:\n\
         {values}\n\nLimits:\n{limits}"
    );
    Ok((!layers.is_empty())
        .then(|| json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": text } })))
}
