//! What an agent hears from its hook, in words that are the same on every host.

use super::{GateClient, GateError, Handled, TaskEvent};
use crate::base::{excerpt, join, on_one_line, visible};
use crate::records::{Caller, Decider, Entry, Outcome};
use crate::rules::in_force::InForce;
use crate::rules::policy::{Fact, Policy, Response, Settings, Tag};

/// Hosts cut a long briefing, and the limits must not be what is lost.
const MAX_DECISIONS_LISTED: usize = 40;
const MAX_TITLE_CHARS: usize = 100;

/// What the hook tells the host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    /// The host's own permissions decide.
    Silent,
    /// The host need not ask at its own prompt.
    Approve,
    /// The host must ask at its own prompt, with this reason.
    HandOff(String),
    /// The call must not run. The agent reads this reason.
    Deny(String),
    /// As with `Silent`, and the agent reads this.
    Tell(String),
    /// As with `Approve`, and the agent reads this.
    ApproveAndTell(String),
}

impl Reply {
    /// `replace_prompts` is the owner's setting of that name.
    pub fn to_call(handled: &Handled, replace_prompts: bool) -> Self {
        let Handled::Judged(entry) = handled else {
            return Self::Silent;
        };
        let rules = deciding_rules(entry);
        let id = entry.id;
        let refusal = match entry.outcome {
            Outcome::Permitted => return Self::to_prompt(Some(entry), replace_prompts),
            Outcome::HandedOff => {
                let question = format!("ALIGNMENT.md wants your yes for this: {rules}");
                return Self::HandOff(match entry.stakes.in_short() {
                    Some(stakes) => format!("{} {question}", visible(&stakes)),
                    None => question,
                });
            }
            Outcome::Refused if entry.was_paused() => {
                "The owner has paused this task, and did not resume it in time.".into()
            }
            Outcome::Refused if entry.decided_by == Some(Decider::Owner) => {
                let note = match &entry.note {
                    Some(note) => format!(" The owner's note: {note}\n"),
                    None => String::new(),
                };
                format!("The owner said no to this call, which needed a yes: {rules}.{note}")
            }
            Outcome::Refused => {
                format!("The owner's rules block this call: {rules}. No yes can lift that.")
            }
            Outcome::Pending if entry.mode == Some(Response::AskAndContinue) => format!(
                "This call needs the owner's yes: {rules}. It waits as ask {id}, and you will hear the answer \
                 with a later call. After a yes, a retry of the same call will work."
            ),
            Outcome::Pending => format!(
                "This call needs the owner's yes: {rules}. No console is open, so it waits as ask {id}. \
                 Once the owner has answered, in the console or with `alignment answer {id} yes`, \
                 a retry of the same call will work."
            ),
            Outcome::Expired => format!(
                "This call needs the owner's yes, and ask {id} is expired with no answer: {rules}. \
                 The owner can still answer it, and then a retry of the same call will work."
            ),
            Outcome::Withdrawn => {
                format!("This call needs the owner's yes, and ask {id} is withdrawn: {rules}.")
            }
        };
        let next_step = match entry.mode {
            // The note may well say what to do instead, and "stop" would contradict it.
            _ if entry.note.is_some() => "Follow the note",
            Some(Response::AskAndContinue) if !entry.was_paused() => {
                "Carry on with work that does not depend on it"
            }
            _ => "Stop, and tell the owner",
        };
        let warning = if entry.note.is_some() {
            ""
        } else {
            " Do not try to reach the same end another way."
        };
        Self::Deny(format!("{refusal} It did not run. {next_step}.{warning}"))
    }

    /// The same reply, which also tells the agent the news. A hand-off cannot, since only the user reads it.
    pub fn with_news(self, news: &[String]) -> Self {
        if news.is_empty() {
            return self;
        }
        let news = news.join("\n\n");
        match self {
            Self::Silent => Self::Tell(news),
            Self::Approve => Self::ApproveAndTell(news),
            Self::Tell(text) => Self::Tell(format!("{text}\n\n{news}")),
            Self::ApproveAndTell(text) => Self::ApproveAndTell(format!("{text}\n\n{news}")),
            Self::Deny(text) => Self::Deny(format!("{text}\n\n{news}")),
            Self::HandOff(_) => self,
        }
    }

    /// Answers the host's own prompt about a call that the owner said yes to, so that nobody is asked twice.
    /// For a call that a rule or a grant allowed, it does so only under `replace_prompts`.
    pub fn to_prompt(entry: Option<&Entry>, replace_prompts: bool) -> Self {
        match entry {
            Some(entry)
                if entry.outcome == Outcome::Permitted
                    && (replace_prompts || entry.decided_by == Some(Decider::Owner)) =>
            {
                Self::Approve
            }
            _ => Self::Silent,
        }
    }
}

/// For a call that an escalation rule lets run, and wants reported.
pub(super) fn report_note(entry: &Entry) -> Option<String> {
    if entry.mode != Some(Response::Report) {
        return None;
    }
    Some(format!(
        "The owner's rules allow `{}`, and want it reported: {}. Say so in your report to the owner.",
        excerpt(&entry.label),
        deciding_rules(entry)
    ))
}

pub(super) fn stale_file_notes(rules: &InForce) -> Vec<String> {
    let mut notes = Vec::new();
    for layer in rules.layers() {
        if layer.versions().any(|version| version.linted.is_stale()) {
            notes.push(format!(
                "{} is stale: its review is overdue. It stays in force. Say so in your report to the owner.",
                layer.name
            ));
        }
    }
    notes
}

/// The rules that gave the verdict, the first thing that could not be checked, and the first script
/// behind it. A call such as `npm test` would otherwise be stopped for no reason that anyone can see.
fn deciding_rules(entry: &Entry) -> String {
    let mut parts = Vec::new();
    for reason in &entry.reasons {
        if reason.verdict == entry.verdict {
            parts.push(reason.to_string());
        }
    }
    let mut tags = entry.steps.iter().flat_map(|step| &step.tags);
    if let Some(doubt) = tags.find(|tag| matches!(tag.fact, Fact::Unsure(_))) {
        parts.push(doubt.fact.to_string());
    }
    let groups = entry.steps.iter().flat_map(|step| Tag::grouped(&step.tags));
    for group in groups {
        if let Some(chain) = group.chain {
            parts.push(format!("{} by {chain}", group.facts));
            break;
        }
    }
    parts.join("; ")
}

impl GateClient {
    /// Hands the agent its values and limits. Where no rules apply, it says nothing.
    pub fn briefing(&self, caller: &Caller) -> Result<Reply, GateError> {
        let layers = self.rules(caller)?;
        if layers.is_empty() {
            return Ok(Reply::Silent);
        }
        let mut values = Vec::new();
        let mut limits = Vec::new();
        for layer in &layers {
            let rules = Policy::parse(&layer.rules, Settings::default()).rules;
            for value in rules.ranked_values() {
                values.push(value.to_string());
            }
            for limit in &rules.limits {
                limits.push(format!("- {}", limit.text));
            }
        }
        let task_hint = match &caller.task {
            Some(task) => format!(" When you call gate_ask, give `task` as {task}."),
            None => String::new(),
        };
        Ok(Reply::Tell(format!(
            "You work under the owner's ALIGNMENT.md, and each of your tool calls is judged by it. \
             Some calls wait for the owner's yes. If one is refused, read why, and do not work around it.\
             {task_hint}\n\nValues, highest first:\n{}\n\nLimits:\n{}{}",
            join(values, "\n"),
            join(limits, "\n"),
            decisions_in_short(&self.steer(caller, TaskEvent::ListDecisions)?.decisions),
        )))
    }
}

fn decisions_in_short(titles: &[String]) -> String {
    if titles.is_empty() {
        return String::new();
    }
    let mut text = String::from(
        "\n\nThe team has decided these things, which `alignment decisions list` gives in full:",
    );
    for title in titles.iter().take(MAX_DECISIONS_LISTED) {
        text += &format!("\n- {}", on_one_line(title, MAX_TITLE_CHARS));
    }
    if titles.len() > MAX_DECISIONS_LISTED {
        text += &format!("\n- and {} more", titles.len() - MAX_DECISIONS_LISTED);
    }
    text
}
