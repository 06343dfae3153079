//! The agent hosts: what each sends, what it takes for an answer, and where it keeps its settings.
//!
//! Each host is one module with one [`HostProfile`]. Nothing here decides a verdict.

mod arguments;
mod claude;
mod codex;
mod connect;
mod copilot;
mod cursor;
mod doctor;
mod gemini;
mod history;
mod hooks;
mod json;
mod line;
mod local;
mod message;
mod opencode;
mod payload;
mod permissions;
mod servers;
mod settings;
mod transcript;

use std::path::{Path, PathBuf};

pub use connect::{Plan, Scope, Wanted};
pub use doctor::{Health, State, examine, unconnected, was_connected};
pub use history::{Selection, Transcript};
pub use line::{CONFIG_FLAG, DATA_FLAG, HOOK_PROGRAM};
pub use message::Message;
use payload::Payload;
pub use payload::PayloadError;
pub use permissions::import as import_permissions;
use serde_json::Value;
use servers::ServerList;
use transcript::Words;

use crate::base::keywords;
use crate::platform::project::{FileError, Tree, resolve};
use crate::services::gate::Reply;
use crate::tagger::Call;

keywords! {
    pub enum Host as "host" {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        OpenCode = "opencode",
        Copilot = "copilot",
        Cursor = "cursor",
    }
}

/// How long a host is told to wait for the hook. Our own deadline always falls before it.
pub const HOST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(24 * 3600);

/// What a host shows while our hook runs, which is long enough to read only when it waits.
const WAITING_MESSAGE: &str = "Waiting for the owner, in the alignment console";

/// Why a host runs its hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    SessionStart,
    /// The user has told the agent something.
    UserPrompt,
    /// A tool call is about to run.
    Before,
    /// The host is about to ask about a call at its own prompt.
    Prompt,
    /// A tool call has run.
    Done,
    /// The agent has finished its turn, or the session is over.
    TurnEnd,
    /// One that the host is known to send, and that asks nothing.
    Other,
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
struct HostProfile {
    title: &'static str,
    /// The events that `connect` hooks, by the host's names for them.
    events: &'static [(&'static str, Event)],
    /// The rest of the host's events, in case the owner hooks them too.
    other_events: &'static [&'static str],
    /// Puts its message into the terms that all hosts share, with its own name for the event.
    read_payload: fn(&str) -> Result<Payload, PayloadError>,
    /// For a host that also runs Claude Code's hooks: whether a message to that hook is in truth from this host.
    sent_as_claude: Option<fn(&Payload) -> bool>,
    decode: fn(&Payload) -> Result<Call, PayloadError>,
    /// Whether the report that a call has run says that it ended in an error.
    has_failed: fn(&Payload) -> bool,
    /// What one line of its transcripts says, if it is the user's or the agent's words.
    read_words: fn(&Value) -> Option<Words>,
    /// None if we cannot read its transcripts.
    transcripts: Option<history::TranscriptFormat>,
    /// The lines of its own permission lists that bear on that working tree.
    permissions: fn(&Tree) -> Result<Vec<permissions::Listed>, FileError>,
    /// With the name that the message gave its event. None if saying nothing is the way to say it.
    encode: fn(Event, &str, &Reply) -> Option<Value>,
    /// The events at which its agent reads what the hook adds to a call that runs, or to a prompt.
    hears_at: &'static [Event],
    /// Whether a hook can make the host ask at its own prompt.
    has_prompt: bool,
    /// The name of its folder in a project.
    folder: &'static str,
    user_folder: fn() -> PathBuf,
    /// From the top of the main working tree. None if the host has no such level.
    local_file: Option<&'static str>,
    hooks_file: &'static str,
    layout: hooks::Layout,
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
    /// Whether it was ever run with our hook.
    is_tested: bool,
}

impl Host {
    fn profile(self) -> &'static HostProfile {
        match self {
            Self::Claude => &claude::PROFILE,
            Self::Codex => &codex::PROFILE,
            Self::Gemini => &gemini::PROFILE,
            Self::OpenCode => &opencode::PROFILE,
            Self::Copilot => &copilot::PROFILE,
            Self::Cursor => &cursor::PROFILE,
        }
    }

    fn event_named(self, name: &str) -> Option<Event> {
        let profile = self.profile();
        if profile.other_events.contains(&name) {
            return Some(Event::Other);
        }
        // `connect` does not hook it, since every turn's end is reported anyway.
        if name.eq_ignore_ascii_case("SessionEnd") {
            return Some(Event::TurnEnd);
        }
        let (_, event) = profile.events.iter().find(|(known, _)| *known == name)?;
        Some(*event)
    }

    #[cfg(any(test, fuzzing))]
    pub fn decode(self, payload: &str) -> Result<Call, PayloadError> {
        (self.profile().read_payload)(payload)?.call(self)
    }

    pub fn title(self) -> &'static str {
        self.profile().title
    }

    pub fn next_step(self) -> &'static str {
        self.profile().next_step
    }

    /// The places whose settings bear on a session in that working tree, the most specific first.
    fn levels(self, tree: &Tree) -> Vec<Level<'_>> {
        let mut levels = Vec::new();
        if self.profile().local_file.is_some() {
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
            Level::Project(root) | Level::Local(root) => root.join(self.profile().folder),
            Level::User => (self.profile().user_folder)(),
        }
    }

    fn hooks_file(self, level: Level<'_>) -> PathBuf {
        match (level, self.profile().local_file) {
            (Level::Local(root), Some(file)) => root.join(file),
            _ => self.folder(level).join(self.profile().hooks_file),
        }
    }

    fn servers(self, level: Level<'_>) -> ServerList {
        (self.profile().servers)(level)
    }

    /// The MCP servers that a session in that folder may have, by the names in the host's settings.
    fn server_names(self, folder: Option<&Path>) -> Vec<String> {
        let mut names = self.servers(Level::User).names();
        if let Some(folder) = folder {
            let root = Tree::around(folder).root;
            names.extend(self.servers(Level::Project(&root)).names());
        }
        names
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
