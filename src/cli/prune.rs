use chrono::TimeDelta;
use clap::Args;
use serde_json::json;

use super::shared::{Exit, Failure, PLAIN, Ui, owner};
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
        let removed = owner.prune(
            self.days
                .map_or(owner.home.read_config()?.retention(), |days| {
                    TimeDelta::days(days.into())
                }),
        )?;
        ui.report(&json!({ "removed": removed }), |page| {
            page.line(
                PLAIN,
                format!("Removed {}", count(removed, "routine entry")),
            )
        })
        .map(|()| Exit::Fine)
    }
}
