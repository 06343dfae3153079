//! The text of `settings.toml`.

use toml_edit::{Document, DocumentMut, Item, TomlError, Value};

use super::{Choice, Choices, Preset, Range, Setting};
use crate::base::Keyword;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SettingsFileError {
    line: usize,
    message: String,
}

impl SettingsFileError {
    fn at(text: &str, span: Option<std::ops::Range<usize>>, message: impl ToString) -> Self {
        let before = text
            .get(..span.map_or(0, |span| span.start))
            .unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            message: message.to_string(),
        }
    }

    fn syntax(text: &str, error: &TomlError) -> Self {
        Self::at(
            text,
            error.span(),
            format!("not valid TOML: {}", error.message().trim()),
        )
    }
}

/// The choices that can be read, and the faults in the rest. A `preset` applies first.
pub fn read_settings(text: &str) -> (Choices, Vec<SettingsFileError>) {
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) => {
            return (
                Choices::default(),
                vec![SettingsFileError::syntax(text, &error)],
            );
        }
    };
    let (mut preset, mut choices, mut errors) = (Preset::Core, Choices::default(), Vec::new());
    for (key, item) in document.iter() {
        // A number is read from its own text, so that it never passes through a float.
        let raw = item
            .span()
            .and_then(|span| text.get(span))
            .unwrap_or_default()
            .replace('_', "");
        let value = item.as_str().unwrap_or(&raw);
        let read = if key == "preset" {
            value
                .parse()
                .map(|found| preset = found)
                .map_err(Into::into)
        } else {
            let setting = key.parse::<Setting>().map_err(Into::into);
            setting.and_then(|setting| {
                setting
                    .choose(value, Range::Stored)
                    .map(|choice| choices.insert(setting, choice))
            })
        };
        errors.extend(
            read.err()
                .map(|error| SettingsFileError::at(text, item.span(), error)),
        );
    }
    (preset.choices().then(&choices), errors)
}

/// The text with these choices made, and its comments and other lines kept.
pub fn write_settings(text: &str, choices: &Choices) -> Result<String, SettingsFileError> {
    let mut document: DocumentMut = text
        .parse()
        .map_err(|error| SettingsFileError::syntax(text, &error))?;
    for (setting, choice) in choices.iter() {
        let mut value = match choice {
            // Under a preset, leaving the key out would bring the preset's value back.
            Choice::Unset if !document.contains_key("preset") => {
                document.remove(setting.name());
                continue;
            }
            Choice::Number(number) => number
                .to_string()
                .parse()
                .unwrap_or_else(|_| Value::from(number.to_string())),
            Choice::Word(_) | Choice::Unset => Value::from(choice.to_string()),
        };
        match document
            .get_mut(setting.name())
            .and_then(Item::as_value_mut)
        {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(document.insert(setting.name(), Item::Value(value))),
        }
    }
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::policy::Settings;

    #[test]
    fn a_bad_line_is_named_and_the_rest_is_kept() {
        let (choices, errors) = read_settings(
            "\u{feff}approval_over = 1_000.10\r\nscope_outsde = 'ask'\r\nmin_runs = 0",
        );
        assert_eq!(
            Settings::default()
                .with_choices(&choices)
                .approval_over
                .to_string(),
            "1000.1"
        );
        assert_eq!(
            errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
            [
                "line 2: unknown setting `scope_outsde`: did you mean `scope_outside`?",
                "line 3: `min_runs` cannot be `0`: use a whole number from 1 to 1000"
            ]
        );
    }

    #[test]
    fn a_key_overrides_the_preset_wherever_it_stands() {
        let (choices, _) = read_settings("max_steps = 'unset'\npreset = 'strict'");
        let settings = Settings::default().with_choices(&choices);
        assert_eq!((settings.max_steps, settings.min_runs), (None, 10));
    }

    #[test]
    fn writing_keeps_comments() {
        let choices = read_settings("approval_over = 12.5\nstrictness = 'strict'").0;
        let text =
            write_settings("# ours\napproval_over = 50 # agreed in May\n", &choices).unwrap();
        assert_eq!(
            text,
            "# ours\napproval_over = 12.5 # agreed in May\nstrictness = \"strict\"\n"
        );
    }

    #[test]
    fn every_setting_survives_a_round_trip() {
        let settings = Settings::default()
            .with_choices(&Preset::Strict.choices())
            .with("weakest_n", "7")
            .unwrap();
        let (choices, errors) = read_settings(&write_settings("", &settings.choices()).unwrap());
        assert_eq!(
            (Settings::default().with_choices(&choices), errors),
            (settings, vec![])
        );
    }
}
