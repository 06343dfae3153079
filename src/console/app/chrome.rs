//! The whole screen: the tabs, the pane, its overlays, the message and the footer.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::App;
use crate::console::command::Command;
use crate::console::panes::Pane;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Doc, Hit, Row, Scroll, width};
use crate::services::owner::Keeping;

impl App {
    /// Draws a frame, and returns where the cursor goes.
    pub fn draw(&mut self, screen: &mut Buffer) -> Option<Position> {
        self.sync();
        let area = screen.area;
        let mut canvas = Canvas {
            screen,
            theme: self.previewed.as_ref().unwrap_or(&self.theme),
            hits: Vec::new(),
            cursor: None,
        };
        let warning = self.draft_warning();
        let warning_height = warning.lines(area.width).len().min(4) as u16;
        let [top, body, below, bottom] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(warning_height),
            Constraint::Length(1),
        ])
        .areas(area);
        canvas.clear(area);
        canvas.doc(below, &warning, &Scroll::default());
        self.pane().draw(&self.model, &mut canvas, body);
        self.draw_tabs(&mut canvas, top);
        for overlay in &self.overlays {
            // What lies behind an overlay takes neither clicks nor the cursor.
            canvas.hits.clear();
            canvas.cursor = None;
            // A theme is judged by the screen behind its picker.
            if self.previewed.is_none() {
                canvas.dim(body);
            }
            overlay.draw(&self.model, &mut canvas, body);
        }
        self.draw_message(&mut canvas, body);
        self.draw_footer(&mut canvas, bottom);
        let Canvas { hits, cursor, .. } = canvas;
        self.hits = hits;
        self.needs_drawing = false;
        cursor.filter(|cursor| area.contains(*cursor))
    }

    /// The warning that the draft is not safe. It has rows of its own in every pane, since
    /// a message would go with the next key.
    fn draft_warning(&self) -> Doc {
        match &self.drafts.keeping {
            Keeping::Safe => Doc::default(),
            Keeping::Elsewhere { folder, why } => {
                let folder = self.model.place(folder);
                let text = format!(
                    "The draft is kept only in {folder}, which a restart may empty. Still trying its usual folder: {why}"
                );
                Row::of(ThemeRole::Warning, " ! ")
                    .hang()
                    .put(ThemeRole::Warning, text)
                    .into()
            }
            Keeping::Nowhere { why } => {
                let text = format!(
                    "The draft is not kept, so leave this console open. Still trying: {why}"
                );
                Row::of(ThemeRole::Error, " ✗ ")
                    .hang()
                    .put(ThemeRole::Error, text)
                    .into()
            }
        }
    }

    /// Draws the message over the bottom edge of the pane.
    fn draw_message(&self, canvas: &mut Canvas<'_>, body: Rect) {
        let Some((role, text)) = &self.message else {
            return;
        };
        let doc = Doc::from(
            Row::of(
                ThemeRole::Accent,
                if *role == ThemeRole::Error {
                    " ✗ "
                } else {
                    " » "
                },
            )
            .hang()
            .put(*role, text),
        );
        let height = doc.lines(body.width.saturating_sub(1)).len().min(6) as u16;
        let [_, area] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(body);
        canvas.clear(area);
        canvas.doc(
            Rect {
                width: area.width.saturating_sub(1),
                ..area
            },
            &doc,
            &Scroll::default(),
        );
    }

    /// Draws the keys that work now, for as long as there is room. Help always has its place.
    fn draw_footer(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let mut rest = area.inner(Margin::new(1, 0));
        if self.overlays.is_empty() && self.front == Pane::Edit && !self.model.open.is_blank() {
            let mode = if self.view().is_typing() {
                Row::of(ThemeRole::Badge, " TYPING ")
            } else {
                Row::of(ThemeRole::Dim, "BROWSING")
            };
            rest = canvas.line(rest, &mode.text("  "));
        }
        if let Some(hint) = self.key_hint(Command::Help) {
            let taken = canvas.right(rest, &hint);
            canvas.hits.push((taken, Hit::Command(Command::Help)));
            rest.width = rest.width.saturating_sub(taken.width);
        }
        for command in self.commands() {
            if command != Command::Help
                && let Some(hint) = self.key_hint(command)
                && width(&hint.text) + 2 <= rest.width.into()
            {
                rest = canvas.button(rest, &hint.text("  "), command);
            }
        }
    }

    /// The command's key and label for the footer, or `None` if it is of no use just now.
    fn key_hint(&self, command: Command) -> Option<Row> {
        let view = self.view();
        let label = view.label(command, &self.model);
        // Saving and settings work everywhere, but would crowd out a view's own keys.
        let is_relevant = match command {
            Command::Save => view.commands().contains(&command) || self.model.open.is_edited(),
            Command::Settings => view.commands().contains(&command),
            _ => true,
        };
        if label.is_empty() || !is_relevant || view.refusal(command, &self.model).is_some() {
            return None;
        }
        let key = self.keys_of(command).next()?;
        Some(Row::of(ThemeRole::Accent, key).dim(format!(" {label}")))
    }
}
