//! Text not yet saved, with its history.

use std::collections::VecDeque;

use crate::base::line_break;
use crate::console::widgets::{Buffer, Edit, Stroke};
use crate::rules::{Part, Sources};

/// Undo keeps whole texts, which is simple and right. This bounds what that costs.
const MAX_HISTORY_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, Default)]
struct State {
    buffer: Buffer,
    /// The file that the buffer holds.
    part: Part,
    /// The sources as they were loaded, or when the buffer last turned to another file. The buffer's text replaces its part.
    loaded: std::sync::Arc<Sources>,
    /// Where the cursor was in the other file.
    other_cursor: usize,
}

#[derive(Debug, Default)]
pub struct Draft {
    state: State,
    undo: VecDeque<State>,
    redo: Vec<State>,
    /// The last change, until the cursor moves.
    stroke: Option<Stroke>,
    /// The digest of the files that it was begun from.
    pub base: String,
}

impl Draft {
    pub fn new(sources: &Sources, cursor: usize) -> Self {
        let state = State {
            buffer: Buffer::new(&sources.rules, cursor),
            loaded: sources.clone().into(),
            ..State::default()
        };
        Self {
            state,
            base: sources.digest().to_string(),
            ..Self::default()
        }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.state.buffer
    }

    /// The file that the buffer holds: the rules or the house rules.
    pub fn part(&self) -> Part {
        self.state.part
    }

    /// Turns the buffer to that file. It changes nothing, and so is no step to undo.
    pub fn show(&mut self, part: Part) {
        if part == self.part() {
            return;
        }
        let sources = self.sources();
        self.state = State {
            buffer: Buffer::new(sources.text(part), self.state.other_cursor),
            part,
            other_cursor: self.buffer().cursor(),
            loaded: sources.into(),
        };
        self.stroke = None;
    }

    pub fn is_untouched(&self) -> bool {
        self.undo.is_empty() && self.part() == Part::Rules && self.buffer().text().is_empty()
    }

    /// The draft's sources with the texts that a buffer has, so that spans point into the buffer.
    pub fn plain(&self) -> Sources {
        let other = if self.part() == Part::Rules {
            Part::House
        } else {
            Part::Rules
        };
        let loaded = (*self.state.loaded).clone();
        let other_text = Buffer::new(loaded.text(other), 0).text().into();
        loaded
            .with(other, other_text)
            .with(self.part(), self.buffer().text().into())
    }

    /// The draft as it would be written, with the file's own line ends and byte order mark.
    pub fn sources(&self) -> Sources {
        let text = self.in_file_form(self.part(), self.buffer().text());
        (*self.state.loaded).clone().with(self.part(), text)
    }

    /// Gives the text the line ends and byte order mark of that file as it was loaded.
    pub fn in_file_form(&self, part: Part, text: &str) -> String {
        let loaded = self.state.loaded.text(part);
        if Buffer::new(loaded, 0).text() == text {
            return loaded.into();
        }
        let mark = if loaded.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        };
        format!("{mark}{}", text.replace('\n', line_break(loaded)))
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn edit(&mut self, edit: &Edit) {
        match edit {
            Edit::Select { .. } => self.stroke = None,
            Edit::Replace { stroke, .. } => {
                if !self.continues_undo_step(*stroke) {
                    self.remember();
                }
                self.stroke = Some(*stroke);
            }
        }
        self.state.buffer.apply(edit);
    }

    /// A word with the space after it is undone in one step, and so is a run of erasures.
    fn continues_undo_step(&self, stroke: Stroke) -> bool {
        match self.stroke {
            Some(Stroke::Letter) => matches!(stroke, Stroke::Letter | Stroke::Space),
            Some(Stroke::Erasure) => stroke == Stroke::Erasure,
            _ => false,
        }
    }

    /// Replaces the draft as one undo step, and moves the cursor to the first difference.
    pub fn load(&mut self, sources: &Sources) {
        self.remember();
        let current = self.sources();
        match (
            sources.rules != current.rules,
            sources.house != current.house,
        ) {
            (true, false) => self.show(Part::Rules),
            (false, true) => self.show(Part::House),
            _ => {}
        }
        let mut buffer = Buffer::new(sources.text(self.part()), self.buffer().cursor());
        let first_difference = buffer
            .text()
            .bytes()
            .zip(self.buffer().text().bytes())
            .position(|(new, old)| new != old);
        let old_length = self.buffer().text().len();
        let addition = (buffer.text().len() > old_length).then_some(old_length + 1);
        if let Some(offset) = first_difference.or(addition) {
            buffer.apply(&Edit::move_to(offset));
        }
        self.state = State {
            buffer,
            loaded: sources.clone().into(),
            ..self.state
        };
        self.stroke = None;
    }

    /// Returns false if there is nothing to take back.
    pub fn undo(&mut self) -> bool {
        self.stroke = None;
        let Some(earlier) = self.undo.pop_back() else {
            return false;
        };
        self.redo.push(std::mem::replace(&mut self.state, earlier));
        true
    }

    /// Returns false if nothing has been undone.
    pub fn redo(&mut self) -> bool {
        let Some(later) = self.redo.pop() else {
            return false;
        };
        self.undo
            .push_back(std::mem::replace(&mut self.state, later));
        true
    }

    fn remember(&mut self) {
        self.redo.clear();
        self.undo.push_back(self.state.clone());
        let steps = (MAX_HISTORY_BYTES / (self.buffer().text().len() + 256)).max(20);
        self.undo.drain(..self.undo.len().saturating_sub(steps));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::view::Input;

    fn type_in(draft: &mut Draft, text: &str) {
        for c in text.chars() {
            draft.edit(&draft.buffer().edit_for(&Input::Text(c.into())).unwrap());
        }
    }

    #[test]
    fn undo_takes_back_a_word_at_a_time() {
        let mut draft = Draft::default();
        type_in(&mut draft, "never send secrets");
        assert!(draft.undo());
        assert_eq!(draft.buffer().text(), "never send ");
        assert!(draft.undo() && draft.redo() && draft.redo() && !draft.redo());
        assert_eq!(draft.buffer().text(), "never send secrets");
    }

    #[test]
    fn a_file_keeps_its_line_ends_and_mark() {
        let mut draft = Draft::new(&Sources::of_rules("\u{feff}a\r\nb\r\n"), 0);
        type_in(&mut draft, "x\n");
        assert_eq!(draft.sources().rules, "\u{feff}x\r\na\r\nb\r\n");
    }
}
