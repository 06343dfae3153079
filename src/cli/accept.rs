//! `alignment accept`: puts the file on disk in force. A looser version never goes in without a yes.

use std::path::PathBuf;

use serde_json::json;

use super::shared::{
    Exit, Failure, Format, GOOD, PLAIN, Page, RulesInput, Ui, WARN, owner, rules_file,
};
use crate::base::count;
use crate::services::owner::Change;

/// Put the file on disk in force, after showing what that loosens
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment accept\n  git pull && alignment accept --yes")]
pub struct Accept {
    /// [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// Accept without asking, even if it is looser or has errors
    #[arg(long, short)]
    yes: bool,
}

impl Accept {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let file = rules_file(self.file.as_deref())?;
        let change = Change::of(owner.layer_file(file.clone())?);
        let layer = &change.found;
        // The removal of an accepted file can be accepted too, and then there is nothing to read.
        let is_removal = layer.disk.is_none() && layer.accepted.is_some();
        if !is_removal {
            RulesInput::find(Some(&file.path))?.require_rules()?;
        }

        let is_changed = !layer.is_accepted();
        if is_changed && ui.format == Format::Text {
            ui.page(|page| show_change(page, &change))?;
        }
        if is_changed && needs_confirmation(&change) && !self.yes && !ui.confirm("Accept?")? {
            return Ok(Exit::No);
        }

        // This accepts the text that was shown, so an edit made during the question cannot slip in.
        let number = owner.accept(&file, layer.disk.as_ref())?.number;
        let result = json!({
            "snapshot": number,
            "changed": is_changed,
            "direction": change.comparison.direction,
            "flips": change.comparison.flips,
        });
        let verb = if is_changed {
            "Accepted"
        } else {
            "Already accepted"
        };
        ui.report(&result, |page| {
            page.put(GOOD, verb)
                .line(PLAIN, format!(" as snapshot {number}"))
        })?;
        Ok(Exit::Fine)
    }
}

fn needs_confirmation(change: &Change) -> bool {
    change.found.accepted.is_none()
        || change.comparison.direction.loosens()
        || change.comparison.errors.new > 0
}

/// Shows what would be accepted. A first version has nothing to be compared with, so it is shown whole.
fn show_change(page: &mut Page, change: &Change) {
    let Some(disk) = &change.found.disk else {
        page.line(WARN, "The file is gone. Accepting that ends its rules.");
        return;
    };
    if change.found.accepted.is_some() {
        page.comparison(&change.comparison);
        return;
    }
    for text in [&disk.rules, &disk.settings, &disk.tags] {
        page.lines(PLAIN, text.lines());
    }
    let errors = count(change.comparison.errors.new, "error");
    page.line(
        WARN,
        format!("This file has never been accepted, and has {errors}."),
    );
}
