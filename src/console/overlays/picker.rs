//! A list to choose from, narrowed by typing.

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Doc, Row, Selection, show};

pub struct Choice {
    pub row: Row,
    pub details: Doc,
    pub intent: Intent,
}

impl Choice {
    pub fn new(row: Row, intent: Intent) -> Self {
        Self {
            row,
            details: Doc::default(),
            intent,
        }
    }

    pub fn with(self, details: impl IntoIterator<Item = Row>) -> Self {
        Self {
            details: details.into_iter().collect(),
            ..self
        }
    }
}

pub struct Picker {
    title: Row,
    choices: Vec<Choice>,
    query: Buffer,
    /// Of indices into `choices`.
    selection: Selection<usize>,
    /// Told the text of the selected row, and None on backing out.
    preview: Option<fn(Option<String>) -> Intent>,
}

impl Picker {
    pub fn new(title: impl std::fmt::Display, choices: impl IntoIterator<Item = Choice>) -> Self {
        let choices: Vec<_> = choices.into_iter().collect();
        let mut selection = Selection::default();
        selection.set_keys((0..choices.len()).collect());
        Self {
            title: show::title(title),
            choices,
            query: Buffer::default(),
            selection,
            preview: None,
        }
    }

    pub fn previewing(mut self, start: usize, preview: fn(Option<String>) -> Intent) -> Self {
        self.selection.select(start);
        Self {
            preview: Some(preview),
            ..self
        }
    }

    /// With one choice there is nothing to pick.
    pub fn unless_obvious(mut self, if_none: &str) -> Intent {
        match self.choices.len() {
            0 | 1 => self
                .choices
                .pop()
                .map_or_else(|| Intent::say(if_none), |choice| choice.intent),
            _ => Intent::open(self),
        }
    }

    fn narrow(&mut self) {
        let pattern = Pattern::parse(
            self.query.text(),
            CaseMatching::Ignore,
            Normalization::Smart,
        );
        let (mut matcher, mut scratch) = (Matcher::new(Config::DEFAULT), Vec::new());
        let score = |(index, choice): (usize, &Choice)| {
            let text = format!(
                "{} {}",
                choice.row.text,
                choice.row.tail.as_ref().map_or("", |tail| &tail.text)
            );
            Some((
                std::cmp::Reverse(pattern.score(Utf32Str::new(&text, &mut scratch), &mut matcher)?),
                index,
            ))
        };
        let mut scored: Vec<_> = self.choices.iter().enumerate().filter_map(score).collect();
        scored.sort();
        self.selection = Selection::default();
        self.selection
            .set_keys(scored.into_iter().map(|(_, index)| index).collect());
    }

    fn selected(&self) -> Option<&Choice> {
        self.choices.get(*self.selection.key()?)
    }
}

impl View for Picker {
    fn commands(&self) -> Vec<Command> {
        [
            &[Command::Confirm, Command::Back],
            Command::IN_A_LIST,
            Command::MOVES_IN_TEXT,
            Command::ERASES,
        ]
        .concat()
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        match input {
            Input::Command(Command::Back) => {
                return self
                    .preview
                    .map(|preview| preview(None))
                    .unwrap_or_default()
                    .closing();
            }
            Input::Command(Command::Confirm) => {
                let chosen = self
                    .selection
                    .key()
                    .and_then(|index| self.choices.get_mut(*index));
                return chosen
                    .map(|choice| std::mem::take(&mut choice.intent).closing())
                    .unwrap_or_default();
            }
            _ if self.query.update_line(&input) => self.narrow(),
            _ => self.selection.update(&input),
        }
        self.preview
            .map(|preview| preview(self.selected().map(|choice| choice.row.text.clone())))
            .unwrap_or_default()
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let width = super::width_in(area);
        // As high as the longest details, so that the box does not jump.
        let details = self
            .choices
            .iter()
            .take(50)
            .map(|choice| choice.details.lines(width).len())
            .max()
            .unwrap_or(0)
            .min(12);
        let (rows, rule) = (self.choices.len().clamp(1, 14), usize::from(details > 0));
        let area = canvas.popup(area, width, 1 + rows + rule + details);
        let inside = canvas.frame(area, &self.title, Ink::Focus);
        let heights = [
            Constraint::Length(1),
            Constraint::Length(rows as u16),
            Constraint::Length(rule as u16),
            Constraint::Min(details.min(5) as u16),
        ];
        let [query, list, _, below] = Layout::vertical(heights).areas(inside);
        let query = canvas.line(query, &Row::of(Ink::Accent, "› "));
        canvas.line(
            query,
            &Row::of(
                Ink::Dim,
                if self.query.text().is_empty() {
                    "type to narrow"
                } else {
                    ""
                },
            ),
        );
        canvas.field(query, &self.query);
        let row = |place: usize| {
            self.selection
                .keys()
                .get(place)
                .and_then(|index| self.choices.get(*index))
                .map(|choice| choice.row.clone())
        };
        let all = 0..self.selection.keys().len();
        canvas.rows(
            list.outer(Margin::new(1, 0)),
            all,
            Some(self.selection.index()),
            &self.selection.list,
            |place| row(place).unwrap_or_default(),
        );
        match self.selected() {
            Some(choice) => {
                let hidden = canvas.doc(below, &choice.details, &self.selection.details);
                canvas.more(area, hidden);
            }
            None => _ = canvas.line(list, &Row::of(Ink::Dim, "Nothing matches.")),
        }
    }
}
