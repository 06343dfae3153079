//! `alignment prune`: removes old routine entries from the ledger, and old copies that were kept for undo.

use chrono::TimeDelta;
use clap::Args;
use serde_json::json;

use super::shared::{Exit, Failure, Ui, owner};
use crate::base::count;
use crate::services::undo;

/// Remove old routine entries from the ledger, and old copies for undo, now
#[derive(Debug, Args)]
#[command(
    after_help = "Routine means allowed by a rule, with no amount. Asks, refusals and spends are always kept.
Copies go by the [undo] settings in config.toml, and not by --days. The gate also prunes now and then.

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
        let removed_copies = undo::prune(&owner.home, &config.undo)?;
        let mut summary = format!("Removed {}", count(removed, "routine entry"));
        if removed_copies > 0 {
            summary += &format!(", and the copies of {}", count(removed_copies, "call"));
        }
        let result = json!({ "removed": removed, "removed_copies": removed_copies });
        ui.report_line(&result, summary)?;
        Ok(Exit::Fine)
    }
}
