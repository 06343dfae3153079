//! `alignment void`: stops counting a spend against the limits. The entry stays in the ledger.

use serde_json::json;

use super::shared::{Exit, Failure, Ui, owner};
use crate::records::EntryId;

/// Stop counting a spend that did not happen
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment void 12")]
pub struct Void {
    /// The entry, as `alignment log` lists it
    id: EntryId,
}

impl Void {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let amount = owner()?.void(self.id)?;
        let result = json!({ "id": self.id, "voided": amount });
        ui.report_line(
            &result,
            format!("{amount} no longer counts against any limit"),
        )?;
        Ok(Exit::Fine)
    }
}
