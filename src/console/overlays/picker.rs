//! An overlay with a list to choose from, which typing narrows.

use std::cmp::Reverse;
use std::fmt::Display;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::layout::{Constraint, Layout, Margin, Rect};

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Doc, Row, Selection, show};

const MAX_LIST_HEIGHT: usize = 14;
const MAX_DETAILS_HEIGHT: usize = 12;

/// In a low window, the list gives way until the details have this many lines.
const MIN_DETAILS_HEIGHT: usize = 5;

/// Only so many choices are measured for the box's height, so that a long list draws quickly.
const MEASURED_CHOICES: usize = 50;

/// One row of a picker, with the details shown while it is selected and the intent of choosing it.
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

    /// Sets the details.
    pub fn with(mut self, details: impl IntoIterator<Item = Row>) -> Self {
        self.details = details.into_iter().collect();
        self
    }

    /// The text that a query is matched against, which includes the row's right-hand part.
    fn searchable_text(&self) -> String {
        let tail = match &self.row.tail {
            Some(tail) => tail.text.as_str(),
            None => "",
        };
        format!("{} {tail}", self.row.text)
    }
}

/// Makes the intent that previews a row, given its text. `None` undoes the preview.
type Preview = fn(Option<String>) -> Intent;

pub struct Picker {
    title: Row,
    choices: Vec<Choice>,
    query: Buffer,
    /// Its keys are the indices of the choices that match the query, the best match first.
    selection: Selection<usize>,
    preview: Option<Preview>,
}

impl Picker {
    pub fn new(title: impl Display, choices: impl IntoIterator<Item = Choice>) -> Self {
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

    /// Starts on the row at `start`, and previews each row that the owner moves to.
    pub fn previewing(mut self, start: usize, preview: Preview) -> Self {
        self.selection.select(start);
        self.preview = Some(preview);
        self
    }

    /// Opens the picker only for several choices. It takes a single one at once, and says `if_none` for none.
    pub fn open_or_choose(mut self, if_none: &str) -> Intent {
        if self.choices.len() > 1 {
            return Intent::open(self);
        }
        match self.choices.pop() {
            Some(choice) => choice.intent,
            None => Intent::say(if_none),
        }
    }

    /// Lists the choices that match the query, and selects the best one.
    fn narrow(&mut self) {
        let pattern = Pattern::parse(
            self.query.text(),
            CaseMatching::Ignore,
            Normalization::Smart,
        );
        let mut matcher = Matcher::new(Config::DEFAULT);
        let mut scratch = Vec::new();
        let mut ranked = Vec::new();
        for (index, choice) in self.choices.iter().enumerate() {
            let text = choice.searchable_text();
            if let Some(score) = pattern.score(Utf32Str::new(&text, &mut scratch), &mut matcher) {
                ranked.push((score, index));
            }
        }
        ranked.sort_by_key(|&(score, _)| Reverse(score));

        self.selection = Selection::default();
        self.selection
            .set_keys(ranked.into_iter().map(|(_, index)| index).collect());
    }

    fn selected(&self) -> Option<&Choice> {
        self.choices.get(*self.selection.key()?)
    }

    fn choose_selected(&mut self) -> Intent {
        if let Some(&index) = self.selection.key()
            && let Some(choice) = self.choices.get_mut(index)
        {
            return std::mem::take(&mut choice.intent).closing();
        }
        Intent::Nothing
    }

    fn preview_of(&self, choice: Option<&Choice>) -> Intent {
        match self.preview {
            Some(preview) => preview(choice.map(|choice| choice.row.text.clone())),
            None => Intent::Nothing,
        }
    }

    /// The details get the height of the longest ones, so that the box does not jump.
    fn details_height(&self, width: u16) -> usize {
        let longest = self
            .choices
            .iter()
            .take(MEASURED_CHOICES)
            .map(|choice| choice.details.lines(width).len())
            .max();
        longest.unwrap_or(0).min(MAX_DETAILS_HEIGHT)
    }

    fn draw_query(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let text_box = canvas.line(area, &Row::of(ThemeRole::Accent, "› "));
        if self.query.text().is_empty() {
            canvas.line(text_box, &Row::of(ThemeRole::Dim, "type to narrow"));
        }
        canvas.field(text_box, &self.query);
    }

    /// The row at this position in the narrowed list.
    fn row_at(&self, position: usize) -> Row {
        if let Some(&index) = self.selection.keys().get(position)
            && let Some(choice) = self.choices.get(index)
        {
            return choice.row.clone();
        }
        Row::default()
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
            Input::Command(Command::Back) => self.preview_of(None).closing(),
            Input::Command(Command::Confirm) => self.choose_selected(),
            _ => {
                if self.query.update_line(&input) {
                    self.narrow();
                } else {
                    self.selection.update(&input);
                }
                self.preview_of(self.selected())
            }
        }
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let width = super::inner_width(area);
        let list_height = self.choices.len().clamp(1, MAX_LIST_HEIGHT);
        let details_height = self.details_height(width);
        let gap_height = usize::from(details_height > 0);

        let popup = canvas.popup(area, width, 1 + list_height + gap_height + details_height);
        let inside = canvas.frame(popup, &self.title, ThemeRole::Focus);
        let [query_area, list_area, _, details_area] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(list_height as u16),
            Constraint::Length(gap_height as u16),
            Constraint::Min(details_height.min(MIN_DETAILS_HEIGHT) as u16),
        ])
        .areas(inside);

        self.draw_query(canvas, query_area);
        canvas.rows(
            list_area.outer(Margin::new(1, 0)),
            0..self.selection.keys().len(),
            Some(self.selection.index()),
            &self.selection.list,
            |position| self.row_at(position),
        );
        if let Some(choice) = self.selected() {
            let hidden = canvas.doc(details_area, &choice.details, &self.selection.details);
            canvas.more(popup, hidden);
        } else {
            canvas.line(list_area, &Row::of(ThemeRole::Dim, "Nothing matches."));
        }
    }
}
