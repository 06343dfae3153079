//! What a pane or an overlay is: it turns input into an intent, and draws the model. It changes nothing else.

use ratatui::layout::Rect;

use super::command::Command;
use super::intent::Intent;
use super::model::Model;
use super::widgets::Canvas;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    Command(Command),
    /// A move, with Shift held.
    Select(Command),
    /// Typed or pasted. Only a view that is typing gets it.
    Text(String),
    /// On a row of the list, or at an offset in the text.
    Click(usize),
    Drag(usize),
}

pub trait View {
    /// The commands that the view handles, in the order of the footer.
    fn commands(&self) -> Vec<Command>;

    /// Why the command does not work just now.
    fn refusal(&self, _: Command, _: &Model) -> Option<&'static str> {
        None
    }

    fn label(&self, command: Command, _: &Model) -> &'static str {
        command.label()
    }

    /// Whether letters are text here, and not commands.
    fn is_typing(&self) -> bool {
        false
    }

    /// Whether an overlay is still of use after what it asked for has failed.
    fn can_retry(&self) -> bool {
        false
    }

    /// Called when it comes to the front.
    fn enter(&mut self) {}

    /// Called before it is drawn or given input, if the model may have changed.
    fn sync(&mut self, _: &Model) {}

    fn update(&mut self, input: Input, model: &Model) -> Intent;

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect);
}
