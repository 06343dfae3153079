//! The Edit pane: is my file right? This file holds its modes, and sends each input to the part that handles it.

mod actions;
mod search;
mod side;
mod text;
mod viewport;

use ratatui::layout::{Constraint, Layout, Rect};

use crate::console::command::Command;
use crate::console::intent::Intent;
use crate::console::model::{Model, OpenFile};
use crate::console::view::{Input, View};
use crate::console::widgets::{Buffer, Canvas, Edit};
use crate::rules::assist::{Completion, complete};
use crate::rules::{Part, house};
use viewport::Viewport;

/// From this width on, the panels stand beside the text.
const WIDE_COLUMNS: u16 = 110;

// The commands of each mode, in the order of the footer.
const WHILE_BROWSING: &[Command] = {
    use Command::*;
    &[
        Type,
        Save,
        Fix,
        NextFinding,
        MakeRule,
        Cycle,
        NextMatch,
        Undo,
        OtherFile,
        Flips,
        FixAll,
        Settings,
        Search,
        TypeBelow,
        Discard,
        Back,
    ]
};
const WHILE_TYPING: &[Command] = {
    use Command::*;
    &[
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
        OtherFile,
        Search,
        NextMatch,
    ]
};
const IN_BOTH: &[Command] = {
    use Command::*;
    &[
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
    ]
};
const MOVES_BY_ROW: &[Command] = {
    use Command::*;
    &[Up, Down, PageUp, PageDown, First, Last]
};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Letters are commands.
    #[default]
    Browsing,
    /// Letters are text.
    Typing,
    /// Choosing this candidate of the completion.
    Completing(usize),
    /// Typing a query. Afterwards it goes back to typing, or to browsing.
    Searching { was_typing: bool },
}

#[derive(Default)]
pub struct EditPane {
    mode: Mode,
    viewport: Viewport,
    /// The column that moves up and down aim for.
    goal_column: Option<usize>,
    query: Buffer,
    /// Whether the last input was one after which a completion is offered unasked.
    was_typing_a_word: bool,
    completion: Option<Completion>,
}

impl EditPane {
    fn chosen_candidate(&self) -> Option<usize> {
        match self.mode {
            Mode::Completing(index) => Some(index),
            _ => None,
        }
    }

    /// The completion whose menu shows. Merely moving over a word opens none.
    fn offered_completion(&self) -> Option<&Completion> {
        let completion = self.completion.as_ref()?;
        if self.chosen_candidate().is_some() || (self.was_typing_a_word && completion.is_begun) {
            return Some(completion);
        }
        None
    }

    /// None if the command has nothing to do with completion.
    fn update_completion(&mut self, command: Command) -> Option<Intent> {
        let completion = self.completion.as_ref()?;
        let count = completion.candidates.len();
        let mut intent = Intent::Nothing;
        self.mode = match (self.mode, command) {
            (Mode::Typing, Command::Complete) if count == 1 => {
                intent = insert_candidate(completion, 0);
                Mode::Typing
            }
            (Mode::Typing, Command::Complete) => Mode::Completing(0),
            (Mode::Completing(index), Command::Complete | Command::Down) => {
                Mode::Completing((index + 1) % count)
            }
            (Mode::Completing(index), Command::Up) => Mode::Completing((index + count - 1) % count),
            (Mode::Completing(index), Command::NewLine) => {
                intent = insert_candidate(completion, index);
                Mode::Typing
            }
            (Mode::Completing(_), Command::Back) => Mode::Typing,
            _ => return None,
        };
        Some(intent)
    }

    fn update_search(&mut self, input: &Input, buffer: &Buffer, mode_after: Mode) -> Intent {
        match input {
            Input::Command(Command::Back) => {
                self.mode = mode_after;
                self.query = Buffer::default();
            }
            Input::Command(Command::Confirm) => self.mode = mode_after,
            _ => {
                if self.query.update_line(input) {
                    return search::forward(buffer, self.query.text(), buffer.cursor());
                }
            }
        }
        Intent::Nothing
    }

    /// For a command that neither edits in place nor moves the cursor by rows.
    fn run(&mut self, command: Command, model: &Model) -> Intent {
        let buffer = model.open.draft.buffer();
        match command {
            Command::Type | Command::TypeBelow => self.mode = Mode::Typing,
            Command::Back if self.mode == Mode::Browsing => self.query = Buffer::default(),
            Command::Back => self.mode = Mode::Browsing,
            Command::Search => {
                self.mode = Mode::Searching {
                    was_typing: self.is_typing(),
                };
                self.query = Buffer::default();
            }
            Command::NextMatch => {
                return search::forward(buffer, self.query.text(), buffer.cursor() + 1);
            }
            Command::PreviousMatch => return search::backward(buffer, self.query.text()),
            _ => {}
        }
        actions::intent(command, model)
    }
}

impl View for EditPane {
    fn commands(&self) -> Vec<Command> {
        let moves = Command::MOVES_IN_TEXT;
        match self.mode {
            Mode::Searching { .. } => {
                [&[Command::Confirm, Command::Back], moves, Command::ERASES].concat()
            }
            Mode::Browsing => [WHILE_BROWSING, IN_BOTH, moves, MOVES_BY_ROW].concat(),
            Mode::Typing | Mode::Completing(_) => {
                [WHILE_TYPING, IN_BOTH, moves, Command::ERASES, MOVES_BY_ROW].concat()
            }
        }
    }

    fn refusal(&self, command: Command, model: &Model) -> Option<&'static str> {
        let open = &model.open;
        match command {
            // The draft of such a file is empty, and saving it would replace the owner's text.
            Command::Type | Command::TypeBelow | Command::Paste | Command::Editor
                if is_unreadable(open) =>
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
                if self.mode == Mode::Browsing && !open.draft.buffer().has_selection() =>
            {
                Some("Select some text first, with Shift and the arrows.")
            }
            _ => actions::refusal(command, open),
        }
    }

    /// An empty label keeps a command out of the footer.
    fn label(&self, command: Command, model: &Model) -> &'static str {
        match command {
            Command::Back if self.mode == Mode::Typing => "leave",
            Command::Back if self.mode == Mode::Browsing => "",
            Command::KeepCase | Command::Discard => "",
            Command::NewLine if self.chosen_candidate().is_some() => "take",
            Command::Confirm => "done",
            Command::OtherFile if model.open.draft.part() == Part::House => "ALIGNMENT.md",
            Command::MakeRule => "enforce it",
            // Only the order of values means anything.
            Command::MoveDown if !is_on_a_value(&model.open) => "",
            _ => command.label(),
        }
    }

    fn is_typing(&self) -> bool {
        self.mode != Mode::Browsing
    }

    fn sync(&mut self, model: &Model) {
        self.completion = None;
        if self.is_typing() {
            let buffer = model.open.draft.buffer();
            let rules = &model.open.analysis.parsed.policy().rules;
            self.completion = match model.open.draft.part() {
                Part::House => house::complete(buffer.text(), buffer.cursor()),
                _ => complete(buffer.text(), buffer.cursor(), rules),
            };
        }
    }

    fn update(&mut self, input: Input, model: &Model) -> Intent {
        let buffer = model.open.draft.buffer();
        let goal_column = self.goal_column.take();
        self.was_typing_a_word = matches!(
            input,
            Input::Text(_) | Input::Command(Command::Complete | Command::NewLine)
        );

        if let Input::Command(command) = input
            && let Some(intent) = self.update_completion(command)
        {
            return intent;
        }
        match self.mode {
            Mode::Searching { was_typing } => {
                let mode_after = if was_typing {
                    Mode::Typing
                } else {
                    Mode::Browsing
                };
                return self.update_search(&input, buffer, mode_after);
            }
            // Any other key closes the menu, and then does what it usually does.
            Mode::Completing(_) => self.mode = Mode::Typing,
            Mode::Browsing | Mode::Typing => {}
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
        if let Some(target) = self.viewport.target(&model.open, command, goal_column) {
            self.goal_column = target.goal_column;
            return Intent::Edit(buffer.moved(&input, target.offset));
        }
        self.run(command, model)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
        if area.width >= WIDE_COLUMNS {
            let panel_width = Constraint::Length((area.width * 9 / 25).min(64));
            let [editor, panels] =
                Layout::horizontal([Constraint::Fill(1), panel_width]).areas(area);
            side::draw_beside(model, canvas, panels);
            text::draw(self, &model.open, canvas, editor);
        } else {
            let panel_height = Constraint::Length((area.height * 3 / 10).min(12));
            let [editor, panels] =
                Layout::vertical([Constraint::Fill(1), panel_height]).areas(area);
            side::draw_below(model, canvas, panels);
            text::draw(self, &model.open, canvas, editor);
        }
    }
}

fn insert_candidate(completion: &Completion, index: usize) -> Intent {
    match completion.candidates.get(index) {
        Some(candidate) => Intent::Edit(Edit::replace(completion.span, &candidate.text)),
        None => Intent::Nothing,
    }
}

fn is_unreadable(open: &OpenFile) -> bool {
    let Some(disk) = &open.layer_file.disk else {
        return false;
    };
    disk.unreadable
        .iter()
        .any(|(part, _)| *part == open.draft.part())
}

fn is_on_a_value(open: &OpenFile) -> bool {
    let line = actions::cursor_line(open);
    let values = &open.analysis.parsed.policy().rules.values;
    open.draft.part() == Part::Rules && values.iter().any(|value| value.place.line == line)
}
