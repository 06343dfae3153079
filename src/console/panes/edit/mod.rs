//! Edit: is my file right?

mod actions;
mod side;
mod text;

use ratatui::layout::{Constraint, Layout, Rect};

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::Model;
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Edit};
use crate::rules::Part;
use crate::rules::assist::{Completion, complete};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Mode {
    #[default]
    Browsing,
    Typing,
    /// Choosing this candidate of the completion.
    Completing(usize),
    /// Back to typing afterwards, or to browsing.
    Searching {
        was_typing: bool,
    },
}

#[derive(Default)]
pub struct EditPane {
    mode: Mode,
    view: text::Viewport,
    /// The column that moves up and down aim for.
    goal: Option<usize>,
    query: Buffer,
    /// Offered unasked, just after a letter was typed.
    offers_words: bool,
    completion: Option<Completion>,
}

impl EditPane {
    fn complete(&mut self, input: &Input) -> Option<Intent> {
        let (completion, mode) = (self.completion.as_ref()?, self.mode);
        let count = completion.candidates.len();
        let take = |index: usize| {
            Some(Intent::Edit(Edit::replace(
                completion.span,
                &completion.candidates.get(index)?.text,
            )))
        };
        let Input::Command(command) = *input else {
            return None;
        };
        let (mode, intent) = match (mode, command) {
            (Mode::Typing, Command::Complete) if count == 1 => (Mode::Typing, take(0)),
            (Mode::Typing, Command::Complete) => (Mode::Completing(0), None),
            (Mode::Completing(at), Command::Complete | Command::Down) => {
                (Mode::Completing((at + 1) % count), None)
            }
            (Mode::Completing(at), Command::Up) => {
                (Mode::Completing((at + count - 1) % count), None)
            }
            (Mode::Completing(at), Command::NewLine) => (Mode::Typing, take(at)),
            (Mode::Completing(_), Command::Back) => (Mode::Typing, None),
            _ => return None,
        };
        self.mode = mode;
        Some(intent.unwrap_or_default())
    }

    fn search(&mut self, input: &Input, model: &Model, was_typing: bool) -> Intent {
        let (buffer, after) = (
            model.open.draft.buffer(),
            if was_typing {
                Mode::Typing
            } else {
                Mode::Browsing
            },
        );
        match input {
            Input::Command(Command::Back) => (self.mode, self.query) = (after, Buffer::default()),
            Input::Command(Command::Confirm) => self.mode = after,
            _ if self.query.update_line(input) => {
                return actions::find(
                    buffer,
                    self.query.text(),
                    buffer.cursor(),
                    Command::NextMatch,
                );
            }
            _ => {}
        }
        Intent::Nothing
    }
}

impl View for EditPane {
    fn commands(&self) -> Vec<Command> {
        use Command::*;
        let first: &[Command] = match self.mode {
            Mode::Searching { .. } => {
                return [&[Confirm, Back], Command::MOVES_IN_TEXT, Command::ERASES].concat();
            }
            Mode::Browsing => &[
                Type,
                Save,
                Fix,
                NextFinding,
                Cycle,
                NextMatch,
                Undo,
                Flips,
                FixAll,
                Settings,
                Search,
                TypeBelow,
                Discard,
                Back,
            ],
            Mode::Typing | Mode::Completing(_) => &[
                NewLine,
                Save,
                Complete,
                Back,
                Fix,
                Undo,
                NextFinding,
                Cycle,
                Flips,
                FixAll,
                Search,
                NextMatch,
            ],
        };
        let rest = [
            PreviousFinding,
            PreviousMatch,
            MoveUp,
            MoveDown,
            DeleteLine,
            Copy,
            Cut,
            Paste,
            Redo,
            Editor,
            KeepCase,
        ];
        let erases = if self.mode == Mode::Browsing {
            &[]
        } else {
            Command::ERASES
        };
        [
            first,
            &rest,
            Command::MOVES_IN_TEXT,
            erases,
            &[Up, Down, PageUp, PageDown, First, Last],
        ]
        .concat()
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let is_unreadable = model
            .open
            .found
            .disk
            .iter()
            .flat_map(|disk| &disk.unreadable)
            .any(|(part, _)| *part == Part::Rules);
        match command {
            Command::Type | Command::TypeBelow | Command::Paste | Command::Editor
                if is_unreadable =>
            {
                Some("The file cannot be read, so it cannot be edited here: see line 1.")
            }
            Command::Complete if self.completion.is_none() => {
                Some("There is nothing to complete here.")
            }
            Command::NextMatch | Command::PreviousMatch if self.query.text().is_empty() => {
                Some("Search for something first.")
            }
            Command::Copy
                if self.mode == Mode::Browsing && !model.open.draft.buffer().has_selection() =>
            {
                Some("Select some text first, with Shift and the arrows.")
            }
            _ => actions::refusal(command, &model.open),
        }
    }

    fn label(&self, command: Command, model: &Model) -> &'static str {
        let line = model
            .open
            .analysis
            .line_at(model.open.draft.buffer().cursor());
        match (command, self.mode) {
            (Command::Back, Mode::Typing) => "leave",
            (Command::Back, Mode::Browsing) | (Command::KeepCase | Command::Discard, _) => "",
            (Command::NewLine, Mode::Completing(_)) => "take",
            (Command::Confirm, _) => "done",
            (Command::MoveDown, _)
                if model
                    .open
                    .analysis
                    .reading
                    .policy()
                    .rules
                    .values
                    .iter()
                    .all(|value| value.place.line != line) =>
            {
                ""
            }
            _ => command.label(),
        }
    }

    fn is_typing(&self) -> bool {
        self.mode != Mode::Browsing
    }

    fn sync(&mut self, model: &Model) {
        let (buffer, rules) = (
            model.open.draft.buffer(),
            &model.open.analysis.reading.policy().rules,
        );
        self.completion = self
            .is_typing()
            .then(|| complete(buffer.text(), buffer.cursor(), rules))
            .flatten();
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let (buffer, goal) = (model.open.draft.buffer(), self.goal.take());
        self.offers_words = matches!(
            input,
            Input::Text(_) | Input::Command(Command::Complete | Command::NewLine)
        );
        match (self.mode, self.complete(&input)) {
            (_, Some(intent)) => return intent,
            (Mode::Searching { was_typing }, _) => return self.search(&input, model, was_typing),
            (Mode::Completing(_), _) => self.mode = Mode::Typing,
            _ => {}
        }
        if let Some(edit) = buffer.edit_for(&input) {
            return Intent::Edit(edit);
        }
        let command = match input {
            Input::Click(offset) | Input::Drag(offset) => {
                return Intent::Edit(buffer.moved(&input, offset));
            }
            Input::Command(command) | Input::Select(command) => command,
            Input::Text(_) => return Intent::Nothing,
        };
        if let Some((offset, goal)) = self.view.target(&model.open, command, goal) {
            self.goal = goal;
            return Intent::Edit(buffer.moved(&input, offset));
        }
        match command {
            Command::Type | Command::TypeBelow => self.mode = Mode::Typing,
            Command::Back if self.mode == Mode::Browsing => self.query = Buffer::default(),
            Command::Back => self.mode = Mode::Browsing,
            Command::Search => {
                (self.mode, self.query) = (
                    Mode::Searching {
                        was_typing: self.is_typing(),
                    },
                    Buffer::default(),
                )
            }
            Command::NextMatch => {
                return actions::find(buffer, self.query.text(), buffer.cursor() + 1, command);
            }
            Command::PreviousMatch => {
                return actions::find(buffer, self.query.text(), buffer.cursor(), command);
            }
            _ => {}
        }
        actions::intent(command, model)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        let is_wide = area.width >= 110;
        let [editor, rest] = match is_wide {
            true => Layout::horizontal([
                Constraint::Fill(1),
                Constraint::Length((area.width * 9 / 25).min(64)),
            ])
            .areas(area),
            false => Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length((area.height * 3 / 10).min(12)),
            ])
            .areas(area),
        };
        if is_wide {
            side::draw_beside(model, canvas, rest)
        } else {
            side::draw_below(model, canvas, rest)
        }
        text::draw(self, &model.open, canvas, editor);
    }
}
