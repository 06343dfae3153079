//! The user's `config.toml`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::policy::wire::{self};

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
        }
    }
}

impl Config {
    pub fn read(text: &str) -> Result<Self, String> {
        Ok(Self { text: text.into(), ..wire::from_toml(text)? })
    }

    pub fn deadline(&self) -> Duration {
        Duration::from_secs(self.deadline.map_or(600, NonZeroU32::get).into())
    }
}
