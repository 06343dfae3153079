//! The form for the settings and presets, with a preview of the verdicts that they would change.
//! It changes only the draft: saving still goes through the review.

use super::{Field, Form, FormError, FormResult, Values};
use crate::base::{Keyword, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::widgets::{Doc, show};
use crate::platform::project::today;
use crate::rules::Part;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Choices, Kind, Policy, Preset, Range, Setting, write_settings};
use crate::tagger::tag_example;

pub fn form(model: &Model) -> Form {
    let policy = model.open.analysis.parsed.policy();
    let mut fields = vec![preset_field()];
    for &setting in Setting::ALL {
        fields.push(setting_field(setting, policy));
    }
    Form::new("Settings", "apply to the draft", fields, read)
}

fn preset_field() -> Field {
    let meanings = Preset::ALL
        .iter()
        .filter(|preset| **preset != Preset::Core)
        .map(|preset| format!("{preset}: {}.", preset.meaning()));
    Field::one_of("preset", Preset::names(), Preset::Core, join(meanings, " "))
}

fn setting_field(setting: Setting, policy: &Policy) -> Field {
    let value = policy.settings.get(setting);
    match setting.kind(Range::Stored) {
        Kind::Word(words) => Field::one_of(setting, words, value, setting.meaning()),
        kind => Field::text(setting, value, format!("{}: {kind}", setting.meaning())),
    }
}

fn read(values: &Values<'_>, model: &Model) -> FormResult {
    let before = &model.open.analysis.parsed;
    let choices = read_choices(values, before.policy())?;
    let mut sources = model.open.draft.sources();
    sources.settings = write_settings(&sources.settings, &choices)
        .map_err(|error| FormError::Invalid(format!("{}: {error}", Part::Settings.path())))?;

    let comparison =
        Comparison::with_draft(before, &ParsedLayer::new(&sources, today()), tag_example);
    let mut preview = Doc::from(show::summary(&comparison));
    preview.extend(show::changes(&comparison, |_| Vec::new()));

    let save_key = model.key(Command::Save);
    let message = format!("The draft has these settings. {save_key} saves them.");
    Ok((preview, Intent::Load(sources).then(Intent::say(message))))
}

/// The preset applies first, and then each setting that the owner changed by hand.
fn read_choices(values: &Values<'_>, current: &Policy) -> Result<Choices, FormError> {
    let mut choices = match values.read("preset", str::parse::<Preset>)? {
        Some(preset) => preset.choices(),
        None => Choices::default(),
    };
    for &setting in Setting::ALL {
        let text = match values.get(setting.name()) {
            "" => "unset",
            text => text,
        };
        let current_text = current.settings.get(setting).to_string();
        // A field that was left alone must not undo what the preset chose.
        if text != current_text {
            let choice = setting
                .choose(text, Range::Stored)
                .map_err(FormError::invalid)?;
            choices.insert(setting, choice);
        }
    }
    Ok(choices)
}
