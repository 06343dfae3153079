//! A task as its owner sees it: one session of one agent.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::Serialize;

use super::{Caller, Entry, Time};
use crate::base::{keywords, last_part};

/// Two agents may give their tasks the same id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TaskKey {
    pub id: String,
    pub agent: String,
}

impl TaskKey {
    pub fn of(entry: &Entry) -> Option<Self> {
        Self::of_caller(&entry.caller())
    }

    pub fn of_caller(caller: &Caller) -> Option<Self> {
        Some(Self {
            id: caller.task.clone()?,
            agent: caller.agent.clone(),
        })
    }
}

keywords! {
    /// What the ledger shows of a task, from the one that most needs the owner to the least.
    pub enum TaskState as "state" {
        Waiting = "waiting",
        /// An ask of its ran out unanswered, and it has made no call since.
        Stalled = "stalled",
        Paused = "paused",
        Working = "working",
        /// It has not called lately, and its host has not said that it ended.
        Quiet = "quiet",
        /// Its host said that the agent finished its turn.
        Done = "done",
    }
}

impl TaskState {
    /// A task that has called within this time is working.
    pub const ACTIVE_FOR: TimeDelta = TimeDelta::minutes(5);
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TaskOverview {
    #[serde(flatten)]
    pub key: TaskKey,
    pub project: PathBuf,
    pub branch: Option<String>,
    /// Its first prompt.
    pub title: Option<String>,
    pub state: TaskState,
    /// When it came to be in that state, or else when it last called.
    pub since: Time,
    /// When it last called, to the minute.
    pub last_at: Time,
}

impl TaskOverview {
    /// What the owner knows it by.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.key.id)
    }

    /// Whether each word is somewhere in what a list shows of it, in any case.
    pub fn matches(&self, search: &str) -> bool {
        let text = format!(
            "{} {} {} {} {} {}",
            self.key.id,
            self.key.agent,
            last_part(&self.project),
            self.branch.as_deref().unwrap_or_default(),
            self.name(),
            self.state
        );
        has_all_words(&text, search)
    }
}

/// Whether each word of the search is somewhere in the text, in any case.
pub fn has_all_words(text: &str, search: &str) -> bool {
    let text = text.to_lowercase();
    let search = search.to_lowercase();
    search.split_whitespace().all(|word| text.contains(word))
}

keywords! {
    /// Who has something to tell an agent.
    pub enum Sender as "sender" {
        Owner = "owner",
        Gate = "gate",
    }
}

/// Something that an agent is to hear with its next call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskNote {
    pub at: Time,
    pub sender: Sender,
    pub text: String,
    pub is_heard: bool,
}

impl TaskNote {
    /// As the agent reads it.
    pub fn for_agent(&self) -> String {
        match self.sender {
            Sender::Owner => format!("A note from the owner: {}", self.text),
            Sender::Gate => self.text.clone(),
        }
    }
}
