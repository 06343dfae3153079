//! Reads and edits the text of `settings.toml`. An edit must never lose the owner's comments.

use toml_edit::{Document, DocumentMut, Item, Value};

use super::wire::TomlError;
use super::{Choice, Choices, Preset, Range, Setting, SettingError};
use crate::base::Keyword;

const PRESET_KEY: &str = "preset";
const DECISIONS_KEY: &str = "decisions";

/// What one key of the file sets.
enum Assignment {
    Preset(Preset),
    Setting(Setting, Choice),
}

/// The choices that can be read, and the faults in the rest. A `preset` applies first.
pub fn read_settings(text: &str) -> (Choices, Vec<TomlError>) {
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) => return (Choices::default(), vec![syntax_error(text, &error)]),
    };
    let mut preset = Preset::Core;
    let mut choices = Choices::default();
    let mut errors = Vec::new();
    for (key, item) in document.iter() {
        if key == DECISIONS_KEY {
            if paths_in(item).is_none() {
                let message =
                    "`decisions` takes a list of paths in the project, such as [\"docs/adr\"]";
                errors.push(TomlError::at(text, item.span(), message));
            }
            continue;
        }
        match read_assignment(key, &value_text(text, item)) {
            Ok(Assignment::Preset(chosen)) => preset = chosen,
            Ok(Assignment::Setting(setting, choice)) => choices.insert(setting, choice),
            Err(error) => errors.push(TomlError::at(text, item.span(), error)),
        }
    }
    (preset.choices().then(&choices), errors)
}

/// The files and folders in which the project keeps its decisions.
pub fn read_decision_sources(text: &str) -> Vec<String> {
    // This spares most projects, which name none, a second parse for every call.
    if !text.contains(DECISIONS_KEY) {
        return Vec::new();
    }
    let document = Document::parse(text).ok();
    let sources = document.and_then(|document| paths_in(document.get(DECISIONS_KEY)?));
    sources.unwrap_or_default()
}

/// The text with one more source of decisions.
pub fn with_decision_source(text: &str, source: &str) -> Result<String, TomlError> {
    let mut document: DocumentMut = text.parse().map_err(|error| syntax_error(text, &error))?;
    let mut sources = read_decision_sources(text);
    sources.push(source.into());
    set_keeping_comments(&mut document, DECISIONS_KEY, Value::from_iter(sources));
    Ok(document.to_string())
}

/// One path, or a list of them. None of them may lead out of the project.
fn paths_in(item: &Item) -> Option<Vec<String>> {
    let values: Vec<&Value> = match item.as_array() {
        Some(list) => list.iter().collect(),
        None => vec![item.as_value()?],
    };
    let is_inside =
        |path: &&str| !path.starts_with(['/', '~']) && !path.split('/').any(|name| name == "..");
    let paths = values
        .into_iter()
        .map(|value| value.as_str().filter(is_inside).map(String::from));
    paths.collect()
}

fn read_assignment(key: &str, value: &str) -> Result<Assignment, SettingError> {
    if key == PRESET_KEY {
        return Ok(Assignment::Preset(value.parse::<Preset>()?));
    }
    let setting: Setting = key.parse()?;
    let choice = setting.choose(value, Range::Stored)?;
    Ok(Assignment::Setting(setting, choice))
}

/// A string's content, or any other value as it is written.
fn value_text(text: &str, item: &Item) -> String {
    if let Some(string) = item.as_str() {
        return string.to_owned();
    }
    // A number is read from its own text, so that it never passes through a float.
    let span = item.span().unwrap_or_default();
    text.get(span).unwrap_or_default().replace('_', "")
}

/// The text with these choices made, and its comments and other lines kept.
pub fn write_settings(text: &str, choices: &Choices) -> Result<String, TomlError> {
    let mut document: DocumentMut = text.parse().map_err(|error| syntax_error(text, &error))?;
    // Under a preset, `unset` is written out: removing the key would bring the preset's value back.
    let has_preset = document.contains_key(PRESET_KEY);
    for (setting, choice) in choices.iter() {
        if choice == Choice::Unset && !has_preset {
            document.remove(setting.name());
        } else {
            set_keeping_comments(&mut document, setting.name(), toml_value(choice));
        }
    }
    Ok(document.to_string())
}

fn toml_value(choice: Choice) -> Value {
    let text = choice.to_string();
    // Parsing a number's text keeps its exact digits, which a float would round.
    if let Choice::Number(_) = choice
        && let Ok(number) = text.parse::<Value>()
    {
        return number;
    }
    Value::from(text)
}

fn set_keeping_comments(document: &mut DocumentMut, key: &str, mut value: Value) {
    if let Some(old) = document.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        document.insert(key, Item::Value(value));
    }
}

fn syntax_error(text: &str, error: &toml_edit::TomlError) -> TomlError {
    let message = format!("not valid TOML: {}", error.message().trim());
    TomlError::at(text, error.span(), message)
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
