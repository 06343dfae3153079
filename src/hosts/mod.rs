//! The agent hosts: what each sends, what it takes for an answer, and where it keeps its config.

mod claude;
mod codex;
mod connect;
mod doctor;
mod gemini;
mod hook;
mod line;
mod local;
mod payload;
mod settings;
mod twins;

use std::path::{Path, PathBuf};

pub use connect::{Plan, Scope, Wanted};
pub use doctor::{Health, State, examine, was_connected};
pub use hook::{Options, answer};
pub use line::{CONFIG_FLAG, DATA_FLAG};
use payload::Payload;
use serde_json::Value;
use settings::ServerList;

use crate::base::keywords;
use crate::platform::project::{Tree, resolve};
use crate::tagger::Call;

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
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
enum Reply {
    Approve,
    HandOff(String),
    Deny(String),
}

/// One of the places where a host keeps settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level<'a> {
    /// The team's settings in that working tree.
    Project(&'a Path),
    /// The owner's private settings for the repository with that main working tree.
    Local(&'a Path),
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
    /// The name of its folder in a project.
    folder: &'static str,
    user_folder: fn() -> PathBuf,
    /// From the top of the main working tree. None if the host has no such level.
    local_file: Option<&'static str>,
    hooks_file: &'static str,
    /// The fields of a hook beside its command.
    hook_fields: fn() -> Value,
    servers: fn(Level<'_>) -> ServerList,
    /// The files, beside those with hooks, in which a hook can be trusted or switched off.
    switch_files: fn(&Tree) -> Vec<PathBuf>,
    /// What keeps an installed hook from running, each with what to do.
    obstacles: fn(&doctor::Installed<'_>) -> Vec<doctor::Problem>,
    /// What is left for the owner to do after `connect`.
    next_step: &'static str,
    /// What to do about a hook that is set up and has not been seen working.
    if_unseen: &'static str,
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
        (self.dialect().decode)(
            &crate::rules::policy::wire::from_text(payload).map_err(|why| why.0)?,
        )
    }

    pub fn title(self) -> &'static str {
        self.dialect().title
    }

    pub fn next_step(self) -> &'static str {
        self.dialect().next_step
    }

    /// Those that bear on a session in that working tree, the most specific first.
    fn levels(self, tree: &Tree) -> Vec<Level<'_>> {
        let mut levels = Vec::new();
        if self.dialect().local_file.is_some() {
            levels.push(Level::Local(&tree.main));
        }
        if self.has_project_level(&tree.root) {
            levels.push(Level::Project(&tree.root));
        }
        levels.push(Level::User);
        levels
    }

    /// For a project at the home folder, the host's folder is the user's, and must not be cleared or counted twice.
    fn has_project_level(self, root: &Path) -> bool {
        resolve(&self.folder(Level::Project(root))) != resolve(&self.folder(Level::User))
    }

    fn folder(self, level: Level<'_>) -> PathBuf {
        match level {
            Level::Project(root) | Level::Local(root) => root.join(self.dialect().folder),
            Level::User => (self.dialect().user_folder)(),
        }
    }

    fn hooks_file(self, level: Level<'_>) -> PathBuf {
        match (level, self.dialect().local_file) {
            (Level::Local(root), Some(file)) => root.join(file),
            _ => self.folder(level).join(self.dialect().hooks_file),
        }
    }

    fn servers(self, level: Level<'_>) -> ServerList {
        (self.dialect().servers)(level)
    }
}

fn user_home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

/// The folder that a variable names, if it is set.
fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
}
