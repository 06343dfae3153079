//! The user's `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::policy::wire::{self, List};

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A rules file that applies above every project's.
    #[serde(alias = "organization")]
    pub organisation: Option<PathBuf>,
    /// Seconds that an ask stays open.
    deadline: Option<NonZeroU32>,
    pub theme: Option<String>,
    /// The keys of each command, by its name.
    pub keys: BTreeMap<String, List>,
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
            keys: BTreeMap::new(),
            mouse: false,
            bell: true,
            notifications: true,
        }
    }
}

impl Config {
    pub fn read(text: &str) -> Result<Self, String> {
        wire::from_toml(text)
    }

    pub fn deadline(&self) -> Duration {
        Duration::from_secs(self.deadline.map_or(600, NonZeroU32::get).into())
    }
}
