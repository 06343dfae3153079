//! A text to read, and perhaps a choice to make.

use ratatui::layout::Rect;

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::view::{Input, View};
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};

pub struct Dialog {
    title: Row,
    doc: Doc,
    choices: Vec<(Command, &'static str, Intent)>,
    scroll: Scroll,
}

impl Dialog {
    pub fn new(title: impl std::fmt::Display, doc: Doc) -> Self {
        Self {
            title: show::title(title),
            doc,
            choices: Vec::new(),
            scroll: Scroll::default(),
        }
    }

    pub fn with(mut self, command: Command, label: &'static str, intent: Intent) -> Self {
        self.choices.push((command, label, intent));
        self
    }
}

impl View for Dialog {
    fn commands(&self) -> Vec<Command> {
        self.choices
            .iter()
            .map(|(command, ..)| command)
            .chain(Command::IN_A_LIST)
            .copied()
            .collect()
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        self.choices
            .iter()
            .find(|(own, ..)| *own == command)
            .map_or(command.label(), |(_, label, _)| label)
    }

    fn update(&mut self, input: Input, _: &Model) -> Intent {
        let Input::Command(command) = input else {
            return Intent::Nothing;
        };
        self.scroll.update(command);
        let chosen = self.choices.iter().position(|(own, ..)| *own == command);
        chosen
            .map(|index| self.choices.remove(index).2.closing())
            .unwrap_or_default()
    }

    fn draw(&self, _: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        draw(canvas, area, &self.title, &self.doc, &self.scroll);
    }
}

pub(super) fn draw(canvas: &mut Canvas<'_>, area: Rect, title: &Row, doc: &Doc, scroll: &Scroll) {
    let width = super::width_in(area);
    let area = canvas.popup(area, width, doc.lines(width).len());
    let inside = canvas.frame(area, title, Ink::Focus);
    let hidden = canvas.doc(inside, doc, scroll);
    canvas.more(area, hidden);
}
