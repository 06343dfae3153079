//! `alignment fmt`: rewrites a rules file in the canonical layout. It never drops a line.

use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, RulesInput, Ui};
use crate::base::line_break;
use crate::platform::project::write_text;

/// Rewrite a rules file in the canonical layout, keeping its comments
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment fmt\n  alignment fmt --check")]
pub struct Fmt {
    /// `-` for standard input [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// Change nothing, and exit 1 if the layout differs
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let input = RulesInput::find(self.file.as_deref())?;
        input.require_rules()?;
        let name = &input.name;
        let text = &input.sources.rules;
        let rules = &input.parsed.policy().rules;
        // This is a finding about the file, so it exits 1 as `lint` would.
        if let Some(place) = rules.unread.first() {
            let problem = "cannot be read in full, and a rewrite would lose it: `alignment lint` says how to fix it";
            ui.fail(&Failure::bad_file(format!(
                "{name}: line {} {problem}",
                place.line
            )));
            return Ok(Exit::No);
        }

        let formatted = rules.formatted().replace('\n', line_break(text));
        let changed = formatted != *text;
        if !self.check {
            if let Some(file) = &input.file {
                if changed {
                    write_text(&file.path, &formatted)?;
                }
            } else if ui.format == Format::Text {
                ui.raw(&formatted)?;
                return Ok(Exit::Fine);
            }
        }

        let summary = if !changed {
            format!("{name} is in the canonical layout")
        } else if self.check {
            format!("{name} is not in the canonical layout: run `alignment fmt`")
        } else {
            format!("Rewrote {name}")
        };
        let result = json!({ "file": name, "changed": changed, "text": formatted });
        ui.report_line(&result, summary)?;
        Ok(Exit::no_if(changed && self.check))
    }
}
