use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, RulesInput, Ui, nearest_file};
use crate::rules::policy::Preset;
use crate::rules::starter::skill;

/// Print the text that tells an agent how to work under the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alignment skill > SKILL.md")]
pub struct Skill {
    /// The rules file whose settings it states [default: the nearest ALIGNMENT.md]
    file: Option<PathBuf>,
    /// core, recommended or strict, over those settings
    #[arg(long, value_name = "NAME")]
    preset: Option<Preset>,
}

impl Skill {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let has_file = self.file.is_some() || nearest_file().is_some();
        let input = has_file
            .then(|| RulesInput::read(self.file.as_deref()))
            .transpose()?;
        let choices = input.map(|input| input.reading.choices).unwrap_or_default();
        let text = skill(&choices.then(&self.preset.map(Preset::choices).unwrap_or_default()));
        if ui.format == Format::Json {
            ui.json(&json!({ "text": text }))
        } else {
            ui.raw(&text)
        }?;
        Ok(Exit::Fine)
    }
}
