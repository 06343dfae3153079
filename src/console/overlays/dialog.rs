//! An overlay with a text to read, and perhaps a choice to make.

use std::fmt::Display;

use ratatui::layout::Rect;

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};

pub struct Dialog {
    title: Row,
    doc: Doc,
    buttons: Vec<Button>,
    scroll: Scroll,
}

/// One way to leave a dialog: the command that chooses it, its label in the footer, and its effect.
struct Button {
    command: Command,
    label: &'static str,
    intent: Intent,
}

impl Dialog {
    pub fn new(title: impl Display, doc: Doc) -> Self {
        Self {
            title: show::title(title),
            doc,
            buttons: Vec::new(),
            scroll: Scroll::default(),
        }
    }

    /// Adds a choice: `command` closes the dialog and carries out `intent`.
    pub fn with(mut self, command: Command, label: &'static str, intent: Intent) -> Self {
        self.buttons.push(Button {
            command,
            label,
            intent,
        });
        self
    }
}

impl View for Dialog {
    fn commands(&self) -> Vec<Command> {
        let mut commands: Vec<_> = self.buttons.iter().map(|button| button.command).collect();
        commands.extend_from_slice(Command::IN_A_LIST);
        commands
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        match self.buttons.iter().find(|button| button.command == command) {
            Some(button) => button.label,
            None => command.label(),
        }
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        self.scroll.update(command);
        let pressed = self
            .buttons
            .iter()
            .position(|button| button.command == command);
        match pressed {
            Some(index) => self.buttons.remove(index).intent.closing(),
            None => Intent::Nothing,
        }
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        draw(canvas, area, &self.title, &self.doc, &self.scroll);
    }
}

/// Draws a titled text in a box in the middle of the area.
pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, title: &Row, doc: &Doc, scroll: &Scroll) {
    let width = super::inner_width(area);
    let popup = canvas.popup(area, width, doc.lines(width).len());
    let inside = canvas.frame(popup, title, ThemeRole::Focus);
    let hidden = canvas.doc(inside, doc, scroll);
    canvas.more(popup, hidden);
}
