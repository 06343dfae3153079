//! The fields of a form, and how to read what the owner put in them.

use std::fmt::Display;

use crate::base::Keyword;
use crate::console::command::Command;
use crate::console::view::Input;
use crate::console::widgets::Buffer;

/// One line of a form. Its name is both its label and the key by which it is read.
pub struct Field {
    pub(super) name: String,
    /// The help that is shown while the field is selected.
    pub(super) hint: String,
    pub(super) control: Control,
}

/// How a field's value is entered.
pub(super) enum Control {
    Text(Buffer),
    OneOf(Options),
}

/// A fixed list of words, of which one is chosen. Moving past either end wraps around.
pub(super) struct Options {
    words: Vec<String>,
    chosen: usize,
}

impl Field {
    /// A field for one line of text, with the cursor at its end.
    pub fn text(name: impl ToString, text: impl ToString, hint: impl ToString) -> Self {
        Self {
            name: name.to_string(),
            hint: hint.to_string(),
            control: Control::Text(Buffer::new(&text.to_string(), usize::MAX)),
        }
    }

    /// A choice among words. It starts on `chosen`, or on the first word if that is not among them.
    pub fn one_of(
        name: impl ToString,
        words: impl IntoIterator<Item = impl ToString>,
        chosen: impl ToString,
        hint: impl ToString,
    ) -> Self {
        let words: Vec<String> = words.into_iter().map(|word| word.to_string()).collect();
        let chosen_word = chosen.to_string();
        let chosen = words
            .iter()
            .position(|word| *word == chosen_word)
            .unwrap_or(0);
        Self {
            name: name.to_string(),
            hint: hint.to_string(),
            control: Control::OneOf(Options { words, chosen }),
        }
    }

    /// A choice among the keywords of `K`, where the word `any` stands for none of them.
    pub fn optional<K: Keyword>(name: &str, chosen: Option<K>) -> Self {
        let mut words = vec!["any"];
        words.extend(K::names());
        Self::one_of(name, words, chosen.map_or("any", K::name), "")
    }

    /// The chosen word, or the text without the spaces around it.
    pub(super) fn value(&self) -> &str {
        match &self.control {
            Control::Text(buffer) => buffer.text().trim(),
            Control::OneOf(options) => options.chosen_word(),
        }
    }

    /// Applies the input, and returns false if it is not meant for a field of this kind.
    pub(super) fn update(&mut self, input: &Input) -> bool {
        match &mut self.control {
            Control::Text(buffer) => buffer.update_line(input),
            Control::OneOf(options) => options.update(input),
        }
    }
}

impl Options {
    fn chosen_word(&self) -> &str {
        match self.words.get(self.chosen) {
            Some(word) => word,
            None => "",
        }
    }

    fn update(&mut self, input: &Input) -> bool {
        match input {
            Input::Command(Command::Left) => self.choose_previous(),
            Input::Command(Command::Right) => self.choose_next(),
            Input::Text(typed) if typed == " " => self.choose_next(),
            Input::Text(typed) => self.choose_next_starting_with(typed),
            _ => return false,
        }
        true
    }

    fn choose_previous(&mut self) {
        let last = self.words.len().saturating_sub(1);
        self.chosen = self.chosen.checked_sub(1).unwrap_or(last);
    }

    fn choose_next(&mut self) {
        self.chosen = (self.chosen + 1) % self.words.len().max(1);
    }

    /// If no word starts so, the search goes once around and ends where it began.
    fn choose_next_starting_with(&mut self, prefix: &str) {
        for _ in 0..self.words.len() {
            self.choose_next();
            if self.chosen_word().starts_with(prefix) {
                return;
            }
        }
    }
}

/// Why a form cannot be submitted as it stands. The form shows this in place of its preview.
#[derive(Debug, thiserror::Error)]
pub enum FormError {
    /// Something is left out, and the text asks for it.
    #[error("{0}")]
    Missing(&'static str),
    /// The text of one field cannot be parsed.
    #[error("`{field}`: {reason}")]
    Unreadable { field: String, reason: String },
    /// The values were read, but what they describe is not valid.
    #[error("{0}")]
    Invalid(String),
}

impl FormError {
    pub fn invalid(reason: impl Display) -> Self {
        Self::Invalid(reason.to_string())
    }
}

impl From<&'static str> for FormError {
    fn from(request: &'static str) -> Self {
        Self::Missing(request)
    }
}

/// What a form's fields hold at the moment, by their names.
pub struct Values<'a>(pub(super) &'a [Field]);

impl Values<'_> {
    /// Returns the field's value, which is empty if the form has no such field.
    pub fn get(&self, name: &str) -> &str {
        match self.0.iter().find(|field| field.name == name) {
            Some(field) => field.value(),
            None => "",
        }
    }

    /// Returns the field's value unless it is empty.
    pub fn given(&self, name: &str) -> Option<String> {
        match self.get(name) {
            "" => None,
            text => Some(text.to_owned()),
        }
    }

    /// Parses the field's value unless it is empty. An error names the field.
    pub fn read<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, FormError> {
        let text = self.get(name);
        if text.is_empty() {
            return Ok(None);
        }
        match parse(text) {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(FormError::Unreadable {
                field: name.to_owned(),
                reason: error.to_string(),
            }),
        }
    }
}
