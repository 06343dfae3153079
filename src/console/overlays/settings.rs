//! The settings and presets as a form, with what they would flip.

use super::{Field, Form, Values};
use crate::base::{Keyword, join};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::widgets::{Doc, show};
use crate::platform::project::today;
use crate::rules::compare::Comparison;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Choices, Kind, Preset, Range, Setting, write_settings};
use crate::rules::{Part, Sources};

pub fn form(model: &Model) -> Form {
    let settings = model.open.analysis.reading.policy().settings;
    let field = |&setting: &Setting| match setting.kind(Range::Stored) {
        Kind::Word(words) => {
            Field::one_of(setting, words, settings.get(setting), setting.meaning())
        }
        kind => Field::text(
            setting,
            settings.get(setting),
            format!("{}: {kind}", setting.meaning()),
        ),
    };
    let presets = join(
        Preset::ALL
            .iter()
            .skip(1)
            .map(|preset| format!("{preset}: {}.", preset.meaning())),
        " ",
    );
    let fields = [Field::one_of(
        "preset",
        Preset::names(),
        Preset::Core,
        presets,
    )]
    .into_iter()
    .chain(Setting::ALL.iter().map(field));
    Form::new("Settings", "apply to the draft", fields.collect(), read)
}

/// A preset applies first, and what the owner changed by hand over it.
fn read(values: &Values<'_>, model: &Model) -> Result<(Doc, Intent), String> {
    let (draft, before) = (model.open.draft.sources(), &model.open.analysis.reading);
    let mut choices = values
        .read("preset", str::parse)?
        .map_or_else(Choices::default, Preset::choices);
    for &setting in Setting::ALL {
        let text = values
            .given(setting.name())
            .unwrap_or_else(|| "unset".into());
        if text != before.policy().settings.get(setting).to_string() {
            choices.insert(
                setting,
                setting
                    .choose(&text, Range::Stored)
                    .map_err(|why| why.to_string())?,
            );
        }
    }
    let settings = write_settings(&draft.settings, &choices)
        .map_err(|why| format!("{}: {why}", Part::Settings.path()))?;
    let sources = Sources { settings, ..draft };
    let comparison = Comparison::with_draft(before, &ParsedLayer::new(&sources, today()));
    let mut doc = Doc::from(show::summary(&comparison));
    doc.extend(show::changes(&comparison, |_| Vec::new()));
    let said = Intent::say(format!(
        "The draft has these settings. {} saves them.",
        model.key(Command::Save)
    ));
    Ok((doc, Intent::Load(sources).then(said)))
}
