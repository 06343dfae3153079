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
            Event::Mouse(mouse) => self.handle_mouse(mouse),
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
        for command in shared {
            if !commands.contains(command) {
                commands.push(*command);
            }
        }
        commands
    }

    fn press(&mut self, key: Key) {
        self.message = None;
        self.needs_drawing = true;
        self.sync();
        if self.view().is_typing()
            && let Some(character) = key.text()
        {
            self.send(Input::Text(character.into()));
            return;
        }
        let commands = self.commands();
        let unshifted = key.without(KeyModifiers::SHIFT);
        if let Some(command) = self.command_for(key, &commands) {
            self.act(Intent::Run(command));
        } else if let Some(&command) = self.model.keymap.matching(unshifted, &commands).first() {
            self.send(Input::Select(command));
        } else if key.held.contains(KeyModifiers::ALT) {
            // Esc with another key close behind it arrives as Alt.
            self.press(Key::new(KeyCode::Esc, KeyModifiers::NONE));
            self.press(key.without(KeyModifiers::ALT));
        }
    }

    /// Picks among the commands that share the key, preferring one that works just now.
    fn command_for(&self, key: Key, commands: &[Command]) -> Option<Command> {
        let candidates = self.model.keymap.matching(key, commands);
        let view = self.view();
        // While typing, Tab must not leave the pane just because there is nothing to complete.
        if view.is_typing() {
            return candidates.first().copied();
        }
        let working = candidates
            .iter()
            .find(|command| view.refusal(**command, &self.model).is_none());
        working.or(candidates.first()).copied()
    }

    fn send(&mut self, input: Input) {
        let intent = self.ask_view(input);
        self.act(intent);
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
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
