use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, PLAIN, RulesInput, Ui};
use crate::base::{Code, line_break};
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
        input.refuse(&[Code::UnreadableFile, Code::NotARulesFile])?;
        let (name, text, rules) = (
            &input.name,
            &input.sources.rules,
            &input.reading.policy().rules,
        );
        if let Some(place) = rules.unread.first() {
            let why = "cannot be read in full, and a rewrite would lose it: `alignment lint` says how to fix it";
            ui.fail(&Failure::new(format!("{name}: line {} {why}", place.line)));
            return Ok(Exit::No);
        }
        let formatted = rules.formatted().replace('\n', line_break(text));
        let changed = formatted != *text;
        match &input.file {
            _ if self.check => {}
            Some(file) if changed => write_text(&file.path, &formatted)?,
            None if ui.format == Format::Text => return ui.raw(&formatted).map(|()| Exit::Fine),
            _ => {}
        }
        ui.report(
            &json!({ "file": name, "changed": changed, "text": formatted }),
            |page| match (changed, self.check) {
                (false, _) => page.line(PLAIN, format!("{name} is in the canonical layout")),
                (true, true) => page.line(
                    PLAIN,
                    format!("{name} is not in the canonical layout: run `alignment fmt`"),
                ),
                (true, false) => page.line(PLAIN, format!("Rewrote {name}")),
            },
        )?;
        Ok(Exit::no_if(changed && self.check))
    }
}
