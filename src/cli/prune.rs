//! `alignment prune`: removes old routine entries from the ledger.

use chrono::TimeDelta;
use clap::Args;
use serde_json::json;

use super::shared::{Exit, Failure, Ui, owner};
use crate::base::count;

/// Remove old routine entries from the ledger now
#[derive(Debug, Args)]
#[command(
    after_help = "Routine means allowed by a rule, with no amount. Asks, refusals and spends are always kept.
The gate also prunes a little now and then.

Examples:\n  alignment prune\n  alignment prune --days 7"
)]
pub struct Prune {
    /// Keep this many days [default: `retention_days` in config.toml, or 90]
    #[arg(long, value_name = "N")]
    days: Option<u16>,
}

impl Prune {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let config = owner.home.read_config()?;
        let retention = match self.days {
            Some(days) => TimeDelta::days(days.into()),
            None => config.retention(),
        };
        let removed = owner.prune(retention)?;
        let summary = format!("Removed {}", count(removed, "routine entry"));
        ui.report_line(&json!({ "removed": removed }), summary)?;
        Ok(Exit::Fine)
    }
}
