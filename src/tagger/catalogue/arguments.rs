//! A command's words after the program's name, sorted into options and operands.

use super::{Choices, Condition, Pick, Program, cloud_verbs};
use crate::base::{Span, matches_any};
use crate::tagger::text::Text;

#[derive(Debug)]
pub struct GivenOption {
    /// With its dashes.
    pub name: String,
    pub value: Option<Text>,
}

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    pub words: &'a [Text],
    pub options: Vec<GivenOption>,
    /// Indices into `words`.
    operands: Vec<usize>,
    /// The operands in lower case, as conditions compare them.
    lowercase: Vec<String>,
    /// Whether a command that the program runs follows these words.
    pub wraps: bool,
}

impl<'a> Arguments<'a> {
    pub fn sort(program: &Program, words: &'a [Text]) -> Self {
        let mut arguments = Self {
            words,
            ..Self::default()
        };
        let mut index = 0;
        while let Some(word) = words.get(index) {
            if word.text == "--" {
                arguments.add_option("--", None);
                arguments.operands.extend(index + 1..words.len());
                break;
            }
            if word.text.starts_with('-') && word.text != "-" {
                index += arguments.read_option(program, word, words.get(index + 1));
            } else {
                arguments.operands.push(index);
                index += 1;
            }
        }
        arguments.lowercase = arguments
            .operands()
            .map(|word| word.text.to_lowercase())
            .collect();
        arguments
    }

    /// In `bash tidy.sh -n`, the `-n` is the script's and does not stop the shell from running it.
    pub fn leave_later_options_to_script(&mut self, program: &Program) {
        if let Some(own_words) = self
            .operands
            .first()
            .and_then(|first| self.words.get(..*first))
        {
            self.options = Self::sort(program, own_words).options;
        }
    }

    /// Returns how many words it took: the option, and perhaps the next one as its value.
    fn read_option(&mut self, program: &Program, word: &Text, next: Option<&Text>) -> usize {
        let text = word.text.as_str();
        if program.value_options.contains(&text) {
            self.add_option(text, next.cloned());
            return 2;
        }
        match text.split_once('=') {
            Some((name, _)) => self.add_option(name, Some(rest_of(word, name.len() + 1))),
            None => self.add_option(text, None),
        }
        if text.len() <= 2 {
            return 1;
        }
        // `-rf` is also `-r` and `-f`, up to a letter that takes a value.
        for (offset, letter) in text.char_indices().skip(1) {
            if !letter.is_ascii_alphanumeric() {
                break;
            }
            let short = format!("-{letter}");
            if program
                .value_options
                .contains(&format!("{short}*").as_str())
            {
                self.add_option(&short, Some(rest_of(word, offset + 1)));
                break;
            }
            if !program.value_options.contains(&short.as_str()) {
                self.add_option(&short, None);
                continue;
            }
            let attached = rest_of(word, offset + 1);
            // In `node -pe CODE`, the `e` is an option too, and the code is the next word.
            let is_last_option = program
                .value_options
                .contains(&format!("-{}", attached.text).as_str());
            if attached.text.is_empty()
                || (is_last_option && attached.text.len() == 1 && next.is_some())
            {
                self.add_option(&short, next.cloned());
                return 2;
            }
            self.add_option(&short, Some(attached));
            break;
        }
        1
    }

    fn add_option(&mut self, name: &str, value: Option<Text>) {
        self.options.push(GivenOption {
            name: name.into(),
            value,
        });
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &'a Text> + Clone {
        self.operands
            .iter()
            .filter_map(|index| self.words.get(*index))
    }

    pub fn lowercase_operands(&self) -> &[String] {
        &self.lowercase
    }

    pub fn values(&self) -> impl Iterator<Item = &Text> {
        self.options
            .iter()
            .filter_map(|option| option.value.as_ref())
    }

    /// Whether one of the options is given. `--dry-run=false` is not.
    pub fn has(&self, names: &[&str]) -> bool {
        self.lowercase_values(names)
            .any(|value| value != "false" && value != "none")
    }

    fn has_other_than(&self, lists: &[Choices]) -> bool {
        self.options
            .iter()
            .any(|option| !lists.iter().any(|names| matches_any(names, &option.name)))
    }

    fn has_value(&self, names: Choices, wanted: Choices) -> bool {
        self.lowercase_values(names)
            .any(|value| matches_any(wanted, &value))
    }

    /// One for each time that one of the options is given. It is empty where there is no value.
    fn lowercase_values(&self, names: &[&str]) -> impl Iterator<Item = String> {
        let given = self
            .options
            .iter()
            .filter(|option| matches_any(names, &option.name));
        given.map(|option| match &option.value {
            Some(value) => value.text.to_lowercase(),
            None => String::new(),
        })
    }

    /// If all the conditions hold, how many operands they took.
    pub fn meet(&self, conditions: &[Condition]) -> Option<usize> {
        let mut taken = 0;
        for condition in conditions {
            taken += self.taken_by(*condition, self.lowercase.get(taken..).unwrap_or_default())?;
        }
        Some(taken)
    }

    /// None if the condition does not hold.
    fn taken_by(&self, condition: Condition, operands: &[String]) -> Option<usize> {
        let (holds, taken) = match condition {
            Condition::Word(choices) => (matches_any(choices, operands.first()?), 1),
            Condition::OtherWord(choices) => (!matches_any(choices, operands.first()?), 1),
            Condition::LaterWord(choices) => (
                true,
                operands
                    .iter()
                    .position(|word| matches_any(choices, word))?
                    + 1,
            ),
            Condition::HasWord(choices) => {
                (operands.iter().any(|word| matches_any(choices, word)), 0)
            }
            Condition::NoWord(choices) => {
                (!operands.iter().any(|word| matches_any(choices, word)), 0)
            }
            Condition::NextIsNot(choices) => (
                !operands
                    .first()
                    .is_some_and(|word| matches_any(choices, word)),
                0,
            ),
            Condition::Verb(choices) => (true, cloud_verbs::taken_by(choices, operands)?),
            Condition::ChangingVerb => (!cloud_verbs::only_read(operands), 0),
            Condition::NoMoreWords => (operands.is_empty() && !self.wraps, 0),
            Condition::Flag(names) => (self.has(names), 0),
            Condition::NoFlag(names) => (!self.has(names), 0),
            Condition::OtherFlag(lists) => (self.has_other_than(lists), 0),
            Condition::FlagIs(names, values) => (self.has_value(names, values), 0),
            Condition::FlagIsNot(names, values) => (!self.has_value(names, values), 0),
        };
        holds.then_some(taken)
    }

    /// The arguments that a behaviour is about. `taken` operands belong to its rule's conditions.
    pub fn pick(&self, pick: Pick, taken: usize) -> Vec<Text> {
        let operands = self.operands().skip(taken);
        match pick {
            Pick::All => operands.cloned().collect(),
            Pick::Nth(number) => operands
                .skip(number.saturating_sub(1))
                .take(1)
                .cloned()
                .collect(),
            Pick::Onward(number) => operands.skip(number.saturating_sub(1)).cloned().collect(),
            Pick::Last => operands.last().cloned().into_iter().collect(),
            Pick::ValueOf(names) => {
                let given = self
                    .options
                    .iter()
                    .filter(|option| matches_any(names, &option.name));
                given.filter_map(|option| option.value.clone()).collect()
            }
            Pick::Key(key) => {
                let mut values = Vec::new();
                for word in operands {
                    values.extend(value_of_key(word, key));
                }
                values.extend(self.values().filter_map(|word| value_of_key(word, key)));
                values
            }
            Pick::Stdin | Pick::AfterDashes => Vec::new(),
        }
    }

    /// The index in `words` at which a wrapped command starts.
    pub fn start_of(&self, pick: Pick, taken: usize) -> Option<usize> {
        match pick {
            Pick::Nth(number) | Pick::Onward(number) => {
                self.operands.get((taken + number).checked_sub(1)?).copied()
            }
            Pick::AfterDashes => Some(self.words.iter().position(|word| word.text == "--")? + 1),
            _ => None,
        }
    }
}

fn rest_of(word: &Text, offset: usize) -> Text {
    word.part(Span::new(offset, word.text.len()))
}

fn value_of_key(word: &Text, key: &str) -> Option<Text> {
    Some(word.with(word.text.strip_prefix(key)?.strip_prefix('=')?))
}
