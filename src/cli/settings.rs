use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::shared::{DIM, Exit, Failure, PLAIN, RulesInput, Ui, nearest_file};
use crate::base::{Code, Keyword};
use crate::platform::project::{FileError, today, write_text};
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{self, Choices, Preset, Range, Setting, write_settings};
use crate::rules::{Part, Sources};

/// Show the settings, or change one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  alignment settings
  alignment settings set approval_over 100
  alignment settings set preset strict")]
pub struct Settings {
    #[command(subcommand)]
    verb: Option<Verb>,
    /// The rules file that they belong to [default: the nearest ALIGNMENT.md]
    #[arg(long, global = true)]
    file: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Verb {
    /// Change a setting in .alignment/settings.toml, and show what that flips
    Set {
        /// A setting's name, or `preset`
        key: String,
        /// `unset` clears an optional setting
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

impl Settings {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        match self.verb {
            Some(Verb::Set { key, value }) => {
                set(ui, RulesInput::find(self.file.as_deref())?, &key, &value)
            }
            None if self.file.is_none() && nearest_file().is_none() => {
                list(ui, &Choices::default())
            }
            None => list(ui, &RulesInput::read(self.file.as_deref())?.reading.choices),
        }
    }
}

fn list(ui: &Ui, chosen: &Choices) -> Result<Exit, Failure> {
    let settings = policy::Settings::default().with_choices(chosen);
    ui.report(
        &json!({ "settings": settings.choices(), "chosen": chosen }),
        |page| {
            let row = |&setting: &Setting| {
                let mark = if chosen.get(setting).is_some() {
                    " *"
                } else {
                    ""
                };
                [
                    setting.to_string(),
                    format!("{}{mark}", settings.get(setting)),
                    setting.meaning().into(),
                ]
            };
            page.table(
                ["setting", "value", "meaning"],
                Setting::ALL.iter().map(row),
            );
            page.line(DIM, "* set in .alignment/settings.toml");
        },
    )?;
    Ok(Exit::Fine)
}

fn set(ui: &Ui, input: RulesInput, key: &str, value: &str) -> Result<Exit, Failure> {
    let choices = if key == "preset" {
        value.parse::<Preset>()?.choices()
    } else {
        let setting: Setting = key.parse()?;
        Choices::from_iter([(setting, setting.choose(value, Range::Stored)?)])
    };
    input.refuse(&[Code::UnreadableFile, Code::NotARulesFile])?;
    let path = input
        .file
        .as_ref()
        .ok_or_else(|| Failure::new("standard input has no settings to change"))?
        .path_of(Part::Settings);
    if let Some((_, why)) = input
        .sources
        .unreadable
        .iter()
        .find(|(part, _)| *part == Part::Settings)
    {
        return Err(FileError::content(&path, why).into());
    }
    let settings = write_settings(&input.sources.settings, &choices)
        .map_err(|error| FileError::content(&path, error))?;
    write_text(&path, &settings)?;

    let reading = ParsedLayer::new(
        &Sources {
            settings,
            ..input.sources
        },
        today(),
    );
    let comparison = Comparison::between(&input.reading, &reading);
    ui.report(
        &json!({
            "settings": reading.policy().settings.choices(),
            "direction": comparison.direction,
            "flips": comparison.flips,
        }),
        |page| {
            page.comparison(&comparison);
            page.line(
                PLAIN,
                "What is stricter holds at once. Run `alignment accept` to put the rest in force.",
            );
        },
    )?;
    Ok(Exit::Fine)
}
