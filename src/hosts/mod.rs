//! The agent hosts: what each sends, what it takes for an answer, and where it keeps its config.

mod claude;
mod codex;
mod connect;
mod doctor;
mod gemini;
mod hook;
mod payload;

use std::path::{Path, PathBuf};

pub use connect::{Wanted, apply, changes};
pub use doctor::{Health, examine};
pub use hook::{Options, answer};
use payload::Payload;
use serde_json::Value;

use crate::tagger::Call;
use crate::words::keywords;

keywords! {
    pub enum Host as "host" {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
    }
}

/// How long a host is told to wait for the hook. Our own deadline always falls before it.
pub const HOST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Event {
    SessionStart,
    Before,
    Prompt,
    Done,
    /// One that the host is known to send, and that asks nothing.
    Other,
}

/// What the hook says about a call. To say nothing leaves it to the host's own permissions.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Reply {
    Approve,
    HandOff(String),
    Deny(String),
}

/// Where a host's config is changed.
#[derive(Debug, Clone, Copy)]
pub enum Level<'a> {
    Project(&'a Path),
    User,
}

/// All that differs between hosts.
struct Dialect {
    title: &'static str,
    /// `connect` hooks all but the `Other` ones.
    events: &'static [(&'static str, Event)],
    decode: fn(&Payload) -> Result<Call, String>,
    /// None if saying nothing is the way to say it.
    reply: fn(Event, &Reply) -> Option<Value>,
    has_prompt: bool,
    /// Its config folder's name, and the variable that moves the user's.
    folder: (&'static str, Option<&'static str>),
    hooks_file: &'static str,
    /// The fields of a hook beside its command.
    hook_fields: fn() -> Value,
    mcp_file: fn(Level<'_>) -> PathBuf,
    /// What keeps an installed hook from running, each with what to do.
    obstacles: fn(&doctor::Installed<'_>) -> Vec<doctor::Problem>,
    /// What is left for the owner to do after `connect`.
    next_step: &'static str,
}

impl Host {
    fn dialect(self) -> &'static Dialect {
        match self {
            Self::Claude => &claude::DIALECT,
            Self::Codex => &codex::DIALECT,
            Self::Gemini => &gemini::DIALECT,
        }
    }

    #[cfg(any(test, fuzzing))]
    pub fn decode(self, payload: &str) -> Result<Call, String> {
        (self.dialect().decode)(&crate::policy::wire::from_text(payload).map_err(|why| why.0)?)
    }

    pub fn title(self) -> &'static str {
        self.dialect().title
    }

    pub fn next_step(self) -> &'static str {
        self.dialect().next_step
    }

    fn folder(self, level: Level<'_>) -> PathBuf {
        let (name, variable) = self.dialect().folder;
        match level {
            Level::Project(root) => root.join(name),
            Level::User => variable
                .and_then(std::env::var_os)
                .filter(|moved| !moved.is_empty())
                .map_or_else(|| user_home().join(name), Into::into),
        }
    }

    pub fn hooks_file(self, level: Level<'_>) -> PathBuf {
        self.folder(level).join(self.dialect().hooks_file)
    }
}

fn user_home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}
