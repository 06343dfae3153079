//! A few fields, with a live preview of what they would do.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use crate::base::Keyword;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Doc, Row, Selection, show, width};

pub struct Field {
    name: String,
    hint: String,
    value: Value,
}

enum Value {
    Text(Buffer),
    /// The words, and which is chosen.
    OneOf(Vec<String>, usize),
}

impl Field {
    pub fn text(name: impl ToString, text: impl ToString, hint: impl ToString) -> Self {
        Self {
            name: name.to_string(),
            hint: hint.to_string(),
            value: Value::Text(Buffer::new(&text.to_string(), usize::MAX)),
        }
    }

    pub fn one_of(
        name: impl ToString,
        words: impl IntoIterator<Item = impl ToString>,
        chosen: impl ToString,
        hint: impl ToString,
    ) -> Self {
        let words: Vec<_> = words.into_iter().map(|word| word.to_string()).collect();
        let index = words
            .iter()
            .position(|word| *word == chosen.to_string())
            .unwrap_or(0);
        Self {
            name: name.to_string(),
            hint: hint.to_string(),
            value: Value::OneOf(words, index),
        }
    }

    /// With `any` for none.
    pub fn optional<K: Keyword>(name: &str, chosen: Option<K>) -> Self {
        Self::one_of(
            name,
            ["any"].into_iter().chain(K::names()),
            chosen.map_or("any", K::name),
            "",
        )
    }

    fn value(&self) -> &str {
        match &self.value {
            Value::Text(buffer) => buffer.text().trim(),
            Value::OneOf(words, index) => words.get(*index).map_or("", String::as_str),
        }
    }
}

pub struct Values<'a>(&'a [Field]);

impl Values<'_> {
    pub fn get(&self, name: &str) -> &str {
        self.0
            .iter()
            .find(|field| field.name == name)
            .map_or("", Field::value)
    }

    /// None if it is empty.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.get(name).to_owned()).filter(|text| !text.is_empty())
    }

    pub fn read<T, E: std::fmt::Display>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, String> {
        self.given(name)
            .map(|text| read(&text).map_err(|why| format!("`{name}`: {why}")))
            .transpose()
    }
}

/// Gives the preview and what Enter would do, or what is wrong. It runs after every key, so it changes nothing.
type Reader = dyn Fn(&Values<'_>, &Model) -> Result<(Doc, Intent), String>;

pub struct Form {
    title: Row,
    /// What Enter does.
    verb: &'static str,
    fields: Vec<Field>,
    selection: Selection<usize>,
    read: Box<Reader>,
    preview: Option<Result<Doc, String>>,
    /// A fault is only pointed out in red once Enter has met it.
    was_refused: bool,
}

impl Form {
    pub fn new(
        title: impl std::fmt::Display,
        verb: &'static str,
        fields: Vec<Field>,
        read: impl Fn(&Values<'_>, &Model) -> Result<(Doc, Intent), String> + 'static,
    ) -> Self {
        let mut selection = Selection::default();
        selection.set_keys((0..fields.len()).collect());
        Self {
            title: show::title(title),
            verb,
            fields,
            selection,
            read: Box::new(read),
            preview: None,
            was_refused: false,
        }
    }

    /// False if the input is not for the field.
    fn change(&mut self, input: &Input) -> bool {
        match (
            self.fields
                .get_mut(self.selection.index())
                .map(|field| &mut field.value),
            input,
        ) {
            (Some(Value::Text(buffer)), _) => return buffer.update_line(input),
            (Some(Value::OneOf(words, index)), Input::Command(Command::Left)) => {
                *index = index
                    .checked_sub(1)
                    .unwrap_or(words.len().saturating_sub(1));
            }
            (Some(Value::OneOf(words, index)), Input::Command(Command::Right)) => {
                *index = (*index + 1) % words.len().max(1)
            }
            (Some(Value::OneOf(words, index)), Input::Text(typed)) => {
                let mut later = words
                    .iter()
                    .enumerate()
                    .cycle()
                    .skip(*index + 1)
                    .take(words.len());
                *index = later
                    .find(|(_, word)| typed == " " || word.starts_with(typed.as_str()))
                    .map_or(*index, |(at, _)| at);
            }
            _ => return false,
        }
        true
    }
}

impl View for Form {
    fn commands(&self) -> Vec<Command> {
        let own = [Command::Confirm, Command::NextField, Command::PreviousField];
        [
            &own,
            Command::MOVES_IN_TEXT,
            Command::ERASES,
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        (command == Command::NextField && self.fields.len() == 1)
            .then_some("There is only this field.")
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match (
            command,
            self.fields
                .get(self.selection.index())
                .map(|field| &field.value),
        ) {
            (Command::Confirm, _) => self.verb,
            (Command::Right, Some(Value::OneOf(..))) => "change",
            _ => command.label(),
        }
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn can_retry(&self) -> bool {
        true
    }

    fn sync(&mut self, model: &Model) {
        if self.preview.is_none() {
            self.preview = Some((self.read)(&Values(&self.fields), model).map(|(doc, _)| doc));
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let (index, count) = (self.selection.index(), self.fields.len().max(1));
        match input {
            Input::Command(Command::Confirm) => match (self.read)(&Values(&self.fields), model) {
                Ok((_, Intent::Nothing)) => {}
                Ok((_, intent)) => return intent.closing(),
                Err(_) => self.was_refused = true,
            },
            Input::Command(Command::NextField) => self.selection.select((index + 1) % count),
            Input::Command(Command::PreviousField) => {
                self.selection.select((index + count - 1) % count)
            }
            _ if self.change(&input) => (self.preview, self.was_refused) = (None, false),
            _ => self.selection.update(&input),
        }
        Intent::Nothing
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let selected = self.fields.get(self.selection.index());
        let mut below: Doc = selected
            .iter()
            .map(|field| Row::of(Ink::Dim, &field.hint))
            .collect();
        below.gap();
        match &self.preview {
            Some(Ok(doc)) => below.extend(doc.rows.clone()),
            Some(Err(why)) => below.line(
                if self.was_refused {
                    Ink::Error
                } else {
                    Ink::Warning
                },
                why,
            ),
            None => {}
        }
        let room = super::width_in(area);
        let area = canvas.popup(
            area,
            room,
            self.fields.len() + 1 + below.lines(room).len().max(4).next_multiple_of(4),
        );
        let inside = canvas.frame(area, &self.title, Ink::Focus);
        let rows = (self.fields.len() as u16).min(
            inside
                .height
                .saturating_sub(below.rows.len().clamp(4, 7) as u16)
                .max(inside.height / 2),
        );
        let [list, _, rest] = Layout::vertical([
            Constraint::Length(rows),
            Constraint::Length(1),
            Constraint::Fill(1),
        ])
        .areas(inside);
        let column = self
            .fields
            .iter()
            .map(|field| width(&field.name))
            .max()
            .unwrap_or(0)
            + 2;
        let row = |index: usize| {
            let Some(field) = self.fields.get(index) else {
                return Row::default();
            };
            let name = Row::of(Ink::Key, &field.name).pad(column);
            match &field.value {
                Value::Text(_) if index == self.selection.index() => name,
                Value::Text(_) => name.text(field.value()),
                Value::OneOf(..) => name.dim("‹ ").text(field.value()).dim(" ›"),
            }
        };
        let list = list.outer(Margin::new(1, 0));
        let line = canvas.fields(list, &self.selection, row);
        if let Some(Value::Text(buffer)) = selected.map(|field| &field.value) {
            let [_, value] =
                Layout::horizontal([Constraint::Length(column as u16 + 2), Constraint::Fill(1)])
                    .areas(line);
            canvas.clear(value);
            canvas.field(value, buffer);
        }
        let hidden = canvas.doc(rest, &below, &self.selection.details);
        canvas.more(area, hidden);
    }
}
