//! `alignment skill`: prints the instructions for an agent that works under the rules.

use std::path::PathBuf;

use serde_json::json;

use super::shared::{Exit, Failure, Format, RulesInput, Ui};
use crate::rules::policy::{Choice, Choices, Preset, Range, Setting};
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
    /// Settings over those, such as approval_over=50,strictness=strict
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', value_parser = parse_choice)]
    set: Vec<(Setting, Choice)>,
}

impl Skill {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let file_choices = match RulesInput::read_if_any(self.file.as_deref())? {
            Some(input) => input.parsed.choices,
            None => Choices::default(),
        };
        let preset_choices = self.preset.map(Preset::choices).unwrap_or_default();
        let text = skill(
            &file_choices
                .then(&preset_choices)
                .then(&self.set.into_iter().collect()),
        );
        if ui.format == Format::Json {
            ui.json(&json!({ "text": text }))?;
        } else {
            ui.raw(&text)?;
        }
        Ok(Exit::Fine)
    }
}

fn parse_choice(text: &str) -> Result<(Setting, Choice), Box<dyn std::error::Error + Send + Sync>> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let setting: Setting = name.parse()?;
    Ok((setting, setting.choose(value, Range::Stored)?))
}
