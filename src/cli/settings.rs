//! `alignment settings`: shows the settings, or changes one on disk. It never accepts the change.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::shared::{DIM, Exit, Failure, PLAIN, RulesInput, Ui};
use crate::base::Keyword;
use crate::platform::project::{FileError, today, write_text};
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{self, Choices, Preset, Range, Setting, write_settings};
use crate::rules::{Part, Sources};
use crate::tagger::tag_example;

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
        let path = self.file.as_deref();
        match self.verb {
            Some(Verb::Set { key, value }) => set(ui, RulesInput::find(path)?, &key, &value),
            None => match RulesInput::read_if_any(path)? {
                Some(input) => list(ui, &input.parsed.choices),
                None => list(ui, &Choices::default()),
            },
        }
    }
}

fn list(ui: &Ui, chosen: &Choices) -> Result<Exit, Failure> {
    let settings = policy::Settings::default().with_choices(chosen);
    let result = json!({ "settings": settings.choices(), "chosen": chosen });
    ui.report(&result, |page| {
        let mut rows = Vec::new();
        for &setting in Setting::ALL {
            let mark = if chosen.get(setting).is_some() {
                " *"
            } else {
                ""
            };
            let value = format!("{}{mark}", settings.get(setting));
            rows.push([setting.to_string(), value, setting.meaning().into()]);
        }
        page.table(["setting", "value", "meaning"], rows);
        page.line(DIM, "* set in .alignment/settings.toml");
    })?;
    Ok(Exit::Fine)
}

/// The choice of one setting, or all those of a preset.
fn parse_choices(key: &str, value: &str) -> Result<Choices, Failure> {
    if key == "preset" {
        return Ok(value.parse::<Preset>()?.choices());
    }
    let setting: Setting = key.parse()?;
    let choice = setting
        .choose(value, Range::Stored)
        .map_err(Failure::bad_argument)?;
    Ok(Choices::from_iter([(setting, choice)]))
}

/// Writes the choices into the settings file, and returns its new text.
fn save_choices(input: &RulesInput, choices: &Choices) -> Result<String, Failure> {
    let Some(file) = &input.file else {
        return Err(Failure::bad_argument(
            "standard input has no settings to change",
        ));
    };
    let path = file.path_of(Part::Settings);
    // An unreadable file counts as empty, so writing it back would lose what it holds.
    for (part, reason) in &input.sources.unreadable {
        if *part == Part::Settings {
            return Err(FileError::content(&path, reason).into());
        }
    }
    let text = write_settings(&input.sources.settings, choices)
        .map_err(|error| FileError::content(&path, error))?;
    write_text(&path, &text)?;
    Ok(text)
}

fn set(ui: &Ui, input: RulesInput, key: &str, value: &str) -> Result<Exit, Failure> {
    let choices = parse_choices(key, value)?;
    input.require_rules()?;
    let settings = save_choices(&input, &choices)?;

    let sources = Sources {
        settings,
        ..input.sources
    };
    let changed = ParsedLayer::new(&sources, today());
    let comparison = Comparison::between(&input.parsed, &changed, tag_example);
    ui.report(
        &json!({
            "settings": changed.policy().settings.choices(),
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
