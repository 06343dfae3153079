//! An overlay with a few fields, and a live preview of what submitting them would do.

use std::fmt::Display;

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::field::{Control, Field, FormError, Values};
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Selection, show, width};

/// The preview of a form's values and the intent that Enter carries out, or what is wrong with them.
pub type FormResult = Result<(Doc, Intent), FormError>;

/// Reads a form's values. It runs after every key, so it must change nothing.
type Reader = dyn Fn(&Values<'_>, &Model) -> FormResult;

/// The room below the fields grows by this many lines at once, so that the box seldom jumps.
const PREVIEW_HEIGHT_STEP: usize = 4;

pub struct Form {
    title: Row,
    /// The footer's label for Enter.
    verb: &'static str,
    fields: Vec<Field>,
    selection: Selection<usize>,
    reader: Box<Reader>,
    /// This is `None` from a change of a field until the next `sync`.
    preview: Option<Result<Doc, FormError>>,
    /// An error is only a warning until Enter has met it. Then it turns red.
    was_refused: bool,
}

impl Form {
    pub fn new(
        title: impl Display,
        verb: &'static str,
        fields: Vec<Field>,
        reader: impl Fn(&Values<'_>, &Model) -> FormResult + 'static,
    ) -> Self {
        let mut selection = Selection::default();
        selection.set_keys((0..fields.len()).collect());
        Self {
            title: show::title(title),
            verb,
            fields,
            selection,
            reader: Box::new(reader),
            preview: None,
            was_refused: false,
        }
    }

    fn selected_field(&self) -> Option<&Field> {
        self.fields.get(self.selection.index())
    }

    fn selected_control(&self) -> Option<&Control> {
        self.selected_field().map(|field| &field.control)
    }

    fn read(&self, model: &Model) -> FormResult {
        (self.reader)(&Values(&self.fields), model)
    }

    /// Closes the form with its intent. With an error, or with nothing to do, it stays open.
    fn submit(&mut self, model: &Model) -> Intent {
        match self.read(model) {
            Ok((_, Intent::Nothing)) => Intent::Nothing,
            Ok((_, intent)) => intent.closing(),
            Err(_) => {
                self.was_refused = true;
                Intent::Nothing
            }
        }
    }

    /// Gives the input to the selected field, or else lets it move the selection.
    fn edit_or_move(&mut self, input: &Input) {
        if let Some(field) = self.fields.get_mut(self.selection.index())
            && field.update(input)
        {
            self.preview = None;
            self.was_refused = false;
        } else {
            self.selection.update(input);
        }
    }

    /// The text below the fields: the selected field's hint, then the preview or the error.
    fn hint_and_preview(&self) -> Doc {
        let mut doc = Doc::default();
        if let Some(field) = self.selected_field() {
            doc.line(ThemeRole::Dim, &field.hint);
        }
        doc.gap();
        match &self.preview {
            Some(Ok(preview)) => doc.extend(preview.rows.clone()),
            Some(Err(error)) if self.was_refused => doc.line(ThemeRole::Error, error),
            Some(Err(error)) => doc.line(ThemeRole::Warning, error),
            None => {}
        }
        doc
    }

    /// In a low window the fields scroll, so that some of the preview stays in view.
    fn fields_height(&self, inner_height: u16, preview: &Doc) -> u16 {
        let reserved = preview.rows.len().clamp(4, 7) as u16;
        let room = inner_height.saturating_sub(reserved).max(inner_height / 2);
        room.min(self.fields.len() as u16)
    }

    fn draw_fields(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let widest_name = self.fields.iter().map(|field| width(&field.name)).max();
        let value_column = widest_name.unwrap_or(0) + 2;
        let selected_line = canvas.fields(area, &self.selection, |index| {
            self.field_row(index, value_column)
        });
        if let Some(Control::Text(buffer)) = self.selected_control() {
            let pointer_and_name = Constraint::Length(value_column as u16 + 2);
            let [_, text_box] =
                Layout::horizontal([pointer_and_name, Constraint::Fill(1)]).areas(selected_line);
            canvas.clear(text_box);
            canvas.field(text_box, buffer);
        }
    }

    fn field_row(&self, index: usize, value_column: usize) -> Row {
        let Some(field) = self.fields.get(index) else {
            return Row::default();
        };
        let name = Row::of(ThemeRole::Key, &field.name).pad(value_column);
        match &field.control {
            // The text that is being edited is drawn afterwards, with its cursor.
            Control::Text(_) if index == self.selection.index() => name,
            Control::Text(_) => name.text(field.value()),
            Control::OneOf(_) => name.dim("‹ ").text(field.value()).dim(" ›"),
        }
    }
}

impl View for Form {
    fn commands(&self) -> Vec<Command> {
        [
            &[Command::Confirm, Command::NextField, Command::PreviousField],
            Command::MOVES_IN_TEXT,
            Command::ERASES,
            Command::IN_A_LIST,
        ]
        .concat()
    }

    fn refusal(&self, command: Command, _: &Model) -> Option<&'static str> {
        if command == Command::NextField && self.fields.len() == 1 {
            Some("There is only this field.")
        } else {
            None
        }
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match command {
            Command::Confirm => self.verb,
            Command::Right if matches!(self.selected_control(), Some(Control::OneOf(_))) => {
                "change"
            }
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
            self.preview = Some(self.read(model).map(|(preview, _)| preview));
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let index = self.selection.index();
        let count = self.fields.len().max(1);
        match input {
            Input::Command(Command::Confirm) => return self.submit(model),
            Input::Command(Command::NextField) => self.selection.select((index + 1) % count),
            Input::Command(Command::PreviousField) => {
                self.selection.select((index + count - 1) % count);
            }
            _ => self.edit_or_move(&input),
        }
        Intent::Nothing
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let preview = self.hint_and_preview();
        let inner_width = super::inner_width(area);
        let preview_lines = preview.lines(inner_width).len().max(1);
        let preview_height = preview_lines.next_multiple_of(PREVIEW_HEIGHT_STEP);

        let popup = canvas.popup(area, inner_width, self.fields.len() + 1 + preview_height);
        let inside = canvas.frame(popup, &self.title, ThemeRole::Focus);
        let [fields_area, _, preview_area] = Layout::vertical([
            Constraint::Length(self.fields_height(inside.height, &preview)),
            Constraint::Length(1),
            Constraint::Fill(1),
        ])
        .areas(inside);

        self.draw_fields(canvas, fields_area.outer(Margin::new(1, 0)));
        let hidden = canvas.doc(preview_area, &preview, &self.selection.details);
        canvas.more(popup, hidden);
    }
}
