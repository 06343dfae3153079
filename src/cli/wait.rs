//! `alignment wait`: goes on waiting for an earlier ask, or withdraws it.

use std::time::Duration;

use super::ask::{announce_wait, report_outcome};
use super::shared::{Exit, Failure, GateArgs, Ui};
use crate::records::{EntryId, read_duration};

/// Wait for the answer to an earlier ask
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment wait 12\n  alignment wait 12 --timeout 30 --json")]
pub struct Wait {
    /// The id that `ask` printed
    id: EntryId,
    /// Give up after this many seconds and exit 3, leaving the ask open
    #[arg(long, value_name = "S", value_parser = read_duration)]
    timeout: Option<Duration>,
    /// Take the ask back instead
    #[arg(long, conflicts_with = "timeout")]
    withdraw: bool,
    #[command(flatten)]
    gate: GateArgs,
}

impl Wait {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let client = self.gate.client()?;
        let entry = if self.withdraw {
            client.withdraw(self.id)?
        } else {
            client.wait(self.id, self.timeout, &announce_wait(ui))?
        };
        report_outcome(ui, &entry)
    }
}
