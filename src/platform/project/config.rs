//! The user's `config.toml`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::base::keywords;
use crate::records::aap::Identity;
use crate::rules::policy::wire;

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
    pub judge: JudgeConfig,
    /// The gate that hooks and agents' commands use, in place of this machine's.
    server: Option<String>,
    /// How long routine entries are kept.
    retention_days: Option<std::num::NonZeroU16>,
}

/// Who judges a proposal against the decisions.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JudgeConfig {
    /// An OpenAI-compatible endpoint. With none, the embedded screen judges.
    pub url: Option<String>,
    pub model: Option<String>,
    /// The variable that holds the endpoint's key.
    pub key_env: String,
    /// The folders of the embedded models.
    pub embedder: Option<PathBuf>,
    pub screen: Option<PathBuf>,
    /// How many of the nearest decisions each part is checked against.
    pub candidates: std::num::NonZeroU8,
    /// The least similarity that a candidate may have.
    pub floor: Option<f32>,
    #[serde(alias = "organization_floor")]
    pub organisation_floor: Option<f32>,
}

impl Default for JudgeConfig {
    fn default() -> Self {
        let (url, model, embedder, screen, floor, organisation_floor) = Default::default();
        let candidates = std::num::NonZeroU8::MIN.saturating_add(7);
        Self {
            url,
            model,
            key_env: "ALIGNMENT_JUDGE_KEY".into(),
            embedder,
            screen,
            candidates,
            floor,
            organisation_floor,
        }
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
            server: None,
            judge: JudgeConfig::default(),
            retention_days: None,
        }
    }
}

impl Config {
    pub fn read(text: &str) -> Result<Self, String> {
        Ok(Self {
            text: text.into(),
            ..wire::from_toml(text).map_err(|error| error.to_string())?
        })
    }

    pub fn server(&self) -> Result<Option<url::Url>, super::FileError> {
        let fault = |why| {
            super::FileError::content(
                "config.toml".as_ref(),
                format!("`server` is not a URL: {why}"),
            )
        };
        self.server
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(fault)
    }

    pub fn retention(&self) -> chrono::TimeDelta {
        chrono::TimeDelta::days(self.identity().retention_days.into())
    }

    /// What this machine's cards say beside the rules.
    pub fn identity(&self) -> Identity {
        let usual = Identity::default();
        Identity {
            retention_days: self
                .retention_days
                .map_or(usual.retention_days, |days| days.get().into()),
            ..usual
        }
    }

    pub fn deadline(&self) -> Duration {
        Duration::from_secs(self.deadline.map_or(600, NonZeroU32::get).into())
    }
}
