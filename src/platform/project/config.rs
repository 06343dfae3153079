//! The user's `config.toml`. An unknown key is an error, so that a mistyped setting is never ignored.

use std::num::{NonZeroU8, NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::FileError;
use crate::base::{Keyword, keywords};
use crate::records::DecisionPoint;
use crate::records::aap::Identity;
use crate::rules::policy::wire;

const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);
const DEFAULT_CANDIDATES: NonZeroU8 = NonZeroU8::new(8).unwrap();

/// The user's settings for all projects.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A rules file that applies above every project's.
    #[serde(alias = "organization")]
    pub organisation: Option<PathBuf>,
    /// Seconds that an ask stays open.
    deadline: Option<NonZeroU32>,
    pub theme: Option<String>,
    /// The console reads these from `text`, as it alone knows its commands.
    #[serde(rename = "keys")]
    _keys: serde::de::IgnoredAny,
    #[serde(skip)]
    pub text: String,
    pub mouse: bool,
    pub bell: bool,
    /// Desktop notifications, through the terminal.
    pub notifications: bool,
    /// A shell command that gets each new ask as JSON.
    pub notify_command: Option<String>,
    pub unattended: Unattended,
    /// Whether a hook answers the host's own prompt for every permitted call, and not only after a yes.
    pub replace_prompts: bool,
    /// Whether what users tell their agents is stored, to name tasks and to explain asks.
    pub keep_prompts: bool,
    pub judge: JudgeConfig,
    pub undo: UndoConfig,
    /// The gate that hooks and agents' commands use, in place of this machine's.
    server: Option<String>,
    /// How long routine entries are kept.
    retention_days: Option<NonZeroU16>,
}

/// Who judges a proposal against the decisions.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeConfig {
    /// `claude`, `codex`, `gemini`, or a shell command that reads a prompt and prints JSON.
    pub command: Option<String>,
    /// Where the hook checks a call by itself.
    pub check_at: Vec<DecisionPoint>,
    /// An OpenAI-compatible endpoint. With neither this nor a command, the embedded screen judges.
    pub url: Option<String>,
    pub model: Option<String>,
    /// The variable that holds the endpoint's key.
    pub key_env: String,
    /// The folders of the embedded models.
    pub embedder: Option<PathBuf>,
    pub screen: Option<PathBuf>,
    /// How many of the nearest decisions each part is checked against.
    pub candidates: NonZeroU8,
    /// The least similarity that a candidate may have.
    pub floor: Option<f32>,
    #[serde(alias = "organization_floor")]
    pub organisation_floor: Option<f32>,
}

impl Default for JudgeConfig {
    fn default() -> Self {
        Self {
            command: None,
            check_at: DecisionPoint::ALL.to_vec(),
            url: None,
            model: None,
            key_env: "ALIGNMENT_JUDGE_KEY".into(),
            embedder: None,
            screen: None,
            candidates: DEFAULT_CANDIDATES,
            floor: None,
            organisation_floor: None,
        }
    }
}

impl JudgeConfig {
    pub fn has_language_model(&self) -> bool {
        self.command.is_some() || self.url.is_some()
    }

    /// The embedded screen takes a minute to load and clears no code, so it would hold up and flag every commit.
    pub fn checks(&self, point: DecisionPoint) -> bool {
        self.has_language_model() && self.check_at.contains(&point)
    }
}

/// How much is kept for undo, and for how long.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UndoConfig {
    max_call_mb: u32,
    max_total_mb: u32,
    pub days: u16,
}

impl Default for UndoConfig {
    fn default() -> Self {
        Self {
            max_call_mb: 100,
            max_total_mb: 2000,
            days: 7,
        }
    }
}

impl UndoConfig {
    const BYTES_PER_MB: u64 = 1_000_000;

    /// One call cannot keep more than all of them may.
    pub fn max_call_megabytes(&self) -> u64 {
        self.max_call_mb.min(self.max_total_mb).into()
    }

    pub fn max_call_bytes(&self) -> u64 {
        self.max_call_megabytes() * Self::BYTES_PER_MB
    }

    pub fn max_total_bytes(&self) -> u64 {
        u64::from(self.max_total_mb) * Self::BYTES_PER_MB
    }
}

keywords! {
    /// What a hook does with an ask while no console is open.
    pub enum Unattended as "mode" {
        /// Hands it to the host's own prompt.
        Host = "host",
        /// Queues it and denies, so that a retry can use the answer.
        Deny = "deny",
        Wait = "wait",
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            organisation: None,
            deadline: None,
            theme: None,
            _keys: Default::default(),
            text: String::new(),
            mouse: false,
            bell: true,
            notifications: true,
            notify_command: None,
            unattended: Unattended::Host,
            replace_prompts: false,
            keep_prompts: true,
            server: None,
            judge: JudgeConfig::default(),
            undo: UndoConfig::default(),
            retention_days: None,
        }
    }
}

impl Config {
    /// Parses the text of the file at `path`.
    pub(super) fn parse(path: &Path, text: String) -> Result<Self, FileError> {
        let config: Self =
            wire::from_toml(&text).map_err(|error| FileError::content(path, error))?;
        Ok(Self { text, ..config })
    }

    /// The address of the gate on another machine, if the user has set one.
    pub fn server(&self) -> Result<Option<url::Url>, FileError> {
        let Some(address) = &self.server else {
            return Ok(None);
        };
        match address.parse() {
            Ok(url) => Ok(Some(url)),
            Err(error) => Err(FileError::content(
                Path::new("config.toml"),
                format!("`server` is not a URL: {error}"),
            )),
        }
    }

    pub fn retention(&self) -> chrono::TimeDelta {
        chrono::TimeDelta::days(self.identity().retention_days.into())
    }

    /// What this machine's cards say beside the rules.
    pub fn identity(&self) -> Identity {
        let mut identity = Identity::default();
        if let Some(days) = self.retention_days {
            identity.retention_days = days.get().into();
        }
        identity
    }

    /// How long an ask stays open.
    pub fn deadline(&self) -> Duration {
        match self.deadline {
            Some(seconds) => Duration::from_secs(seconds.get().into()),
            None => DEFAULT_DEADLINE,
        }
    }
}
