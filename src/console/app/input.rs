//! From the terminal's events to commands, and to whoever has the keys.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::keymap::Key;
use crate::console::view::Input;
use crate::console::widgets::Hit;

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if !key.is_release() => self.press(key.into()),
            // Anywhere else, pasted text would run as commands.
            Event::Paste(text) if self.view().is_typing() => self.send(Input::Text(text)),
            Event::Paste(_) => self.act(Intent::say(
                "Nothing takes text here, so the paste was dropped.",
            )),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Resize(..) => self.needs_drawing = true,
            _ => {}
        }
    }

    /// Every command that has a meaning now, the view's own first.
    pub(super) fn commands(&self) -> Vec<Command> {
        let mut commands = self.view().commands();
        let shared = if self.overlays.is_empty() {
            Command::GLOBAL
        } else {
            Command::ALWAYS
        };
        commands.extend(
            shared
                .iter()
                .filter(|command| !commands.contains(command))
                .collect::<Vec<_>>(),
        );
        commands
    }

    fn press(&mut self, key: Key) {
        (self.message, self.needs_drawing) = (None, true);
        self.sync();
        if let Some(text) = key.text().filter(|_| self.view().is_typing()) {
            return self.send(Input::Text(text.into()));
        }
        let commands = self.commands();
        let matching = |key| self.model.keymap.matching(key, &commands);
        let (own, without) = (matching(key), |held| Key::new(key.code, key.held - held));
        let works = |command: &&Command| self.view().refusal(**command, &self.model).is_none();
        // While typing, Tab must not leave the pane just because there is nothing to complete.
        let chosen = own
            .iter()
            .find(works)
            .filter(|_| !self.view().is_typing())
            .or(own.first())
            .copied();
        match (chosen, matching(without(KeyModifiers::SHIFT)).first()) {
            (Some(command), _) => self.act(Intent::Run(command)),
            (None, Some(command)) => self.send(Input::Select(*command)),
            // Esc with another key close behind it arrives as Alt.
            (None, None) if key.held.contains(KeyModifiers::ALT) => {
                self.press(Key::new(KeyCode::Esc, KeyModifiers::NONE));
                self.press(without(KeyModifiers::ALT));
            }
            (None, None) => {}
        }
    }

    fn send(&mut self, input: Input) {
        let intent = self.ask_view(input);
        self.act(intent);
    }

    pub(super) fn ask_view(&mut self, input: Input) -> Intent {
        self.sync();
        let (view, model) = self.view_mut();
        view.update(input, model)
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let hit = self
            .hits
            .iter()
            .rfind(|(area, _)| area.contains(at))
            .map(|(_, hit)| *hit);
        let input = match (mouse.kind, hit) {
            (MouseEventKind::Down(MouseButton::Left), Some(Hit::Command(command))) => {
                return self.act(Intent::Run(command));
            }
            (MouseEventKind::Down(MouseButton::Left), Some(Hit::Place(place))) => {
                Input::Click(place)
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(Hit::Place(place))) => {
                Input::Drag(place)
            }
            (MouseEventKind::ScrollUp, Some(Hit::Details)) => Input::Command(Command::ScrollUp),
            (MouseEventKind::ScrollDown, Some(Hit::Details)) => Input::Command(Command::ScrollDown),
            (MouseEventKind::ScrollUp, _) => Input::Command(Command::Up),
            (MouseEventKind::ScrollDown, _) => Input::Command(Command::Down),
            _ => return,
        };
        self.message = None;
        self.send(input);
    }
}
