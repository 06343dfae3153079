use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, GOOD, PLAIN, RulesInput, Ui, WARN, owner, rules_file};
use crate::base::{Code, count};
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
        let (owner, file) = (owner()?, rules_file(self.file.as_deref())?);
        let Change { found, comparison } = Change::of(owner.layer_file(file.clone())?);
        if found.disk.is_some() || found.accepted.is_none() {
            RulesInput::find(Some(&file.path))?
                .refuse(&[Code::UnreadableFile, Code::NotARulesFile])?;
        }
        if ui.format == Format::Text && !found.is_accepted() {
            ui.page(|page| match (&found.accepted, &found.disk) {
                (None, Some(disk)) => {
                    disk.rules
                        .lines()
                        .chain(disk.settings.lines())
                        .chain(disk.tags.lines())
                        .for_each(|line| page.line(PLAIN, line));
                    page.line(
                        WARN,
                        format!(
                            "This file has never been accepted, and has {}.",
                            count(comparison.errors.new, "error")
                        ),
                    );
                }
                (_, None) => page.line(WARN, "The file is gone. Accepting that ends its rules."),
                _ => page.comparison(&comparison),
            })?;
        }
        let needs_a_yes =
            found.accepted.is_none() || comparison.direction.loosens() || comparison.errors.new > 0;
        if needs_a_yes && !found.is_accepted() && !self.yes && !ui.confirm("Accept?")? {
            return Ok(Exit::No);
        }
        let number = owner.accept(&file, found.disk.as_ref())?.number;
        let result = json!({
            "snapshot": number,
            "changed": !found.is_accepted(),
            "direction": comparison.direction,
            "flips": comparison.flips,
        });
        let verb = if found.is_accepted() {
            "Already accepted"
        } else {
            "Accepted"
        };
        ui.report(&result, |page| {
            page.put(GOOD, verb)
                .line(PLAIN, format!(" as snapshot {number}"))
        })?;
        Ok(Exit::Fine)
    }
}
