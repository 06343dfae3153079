//! Text with a cursor and a selection, and the keys that every text box has.

use unicode_segmentation::UnicodeSegmentation;

use crate::base::{Fix, Safety, Span};
use crate::console::command::Command;
use crate::console::view::Input;

/// INVARIANT: lines end in `\n` alone, and both offsets are on character boundaries.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Buffer {
    text: String,
    cursor: usize,
    anchor: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Edit {
    Select {
        anchor: usize,
        cursor: usize,
    },
    /// The cursor lands after the new text, unless `cursor` says where.
    Replace {
        span: Span,
        text: String,
        cursor: Option<usize>,
        stroke: Stroke,
    },
}

/// How a change was made, so that undo can take back a word at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Letter,
    Space,
    Erasure,
    Whole,
}

impl Edit {
    pub fn move_to(cursor: usize) -> Self {
        Self::Select {
            anchor: cursor,
            cursor,
        }
    }

    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self::Replace {
            span,
            text: text.into(),
            cursor: None,
            stroke: Stroke::Whole,
        }
    }

    pub fn of_fix(fix: &Fix, cursor: Option<usize>) -> Self {
        Self::Replace {
            span: fix.span,
            text: fix.replacement.clone(),
            cursor,
            stroke: Stroke::Whole,
        }
    }
}

impl Buffer {
    pub fn new(text: &str, cursor: usize) -> Self {
        let mut buffer = Self {
            text: Self::with_unix_line_ends(text.trim_start_matches('\u{feff}')),
            ..Self::default()
        };
        buffer.apply(&Edit::move_to(cursor));
        buffer
    }

    fn with_unix_line_ends(text: &str) -> String {
        text.replace("\r\n", "\n").replace('\r', "\n")
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn selection(&self) -> Span {
        Span::new(self.cursor.min(self.anchor), self.cursor.max(self.anchor))
    }

    pub fn has_selection(&self) -> bool {
        self.cursor != self.anchor
    }

    /// The line that the cursor is on, without its line break.
    pub fn line(&self) -> Span {
        Span::at(self.cursor).lines_in(&self.text)
    }

    pub fn apply(&mut self, edit: &Edit) {
        let (anchor, cursor) = match edit {
            Edit::Select { anchor, cursor } => (*anchor, *cursor),
            Edit::Replace {
                span, text, cursor, ..
            } => {
                let text = Self::with_unix_line_ends(text);
                let cursor = cursor.unwrap_or(span.start + text.len());
                self.text = Fix::replace(*span, text, Safety::Safe).apply(&self.text);
                (cursor, cursor)
            }
        };
        self.anchor = self.text.floor_char_boundary(anchor);
        self.cursor = self.text.floor_char_boundary(cursor);
    }

    /// A move to there, which extends the selection if the input does.
    pub fn moved(&self, input: &Input, cursor: usize) -> Edit {
        Edit::Select {
            anchor: if matches!(input, Input::Select(_) | Input::Drag(_)) {
                self.anchor
            } else {
                cursor
            },
            cursor,
        }
    }

    /// What the input does in any text box.
    pub fn edit_for(&self, input: &Input) -> Option<Edit> {
        let command = match input {
            Input::Text(text) => return Some(self.insertion(text)),
            Input::Command(command) | Input::Select(command) => *command,
            Input::Click(_) | Input::Drag(_) => return None,
        };
        Some(match command {
            Command::Erase => self.erasure_to(self.left()),
            Command::EraseAhead => self.erasure_to(self.right()),
            Command::EraseWord => self.erasure_to(self.word_left()),
            Command::SelectAll => Edit::Select {
                anchor: 0,
                cursor: self.text.len(),
            },
            Command::Left => self.moved(input, self.left()),
            Command::Right => self.moved(input, self.right()),
            Command::WordLeft => self.moved(input, self.word_left()),
            Command::WordRight => self.moved(input, self.word_right()),
            Command::LineStart => self.moved(input, self.line().start),
            Command::LineEnd => self.moved(input, self.line().end),
            _ => return None,
        })
    }

    fn insertion(&self, text: &str) -> Edit {
        let stroke = match text.parse::<char>() {
            Ok(c) if c.is_whitespace() => Stroke::Space,
            Ok(_) => Stroke::Letter,
            Err(_) => Stroke::Whole,
        };
        Edit::Replace {
            span: self.selection(),
            text: text.into(),
            cursor: None,
            stroke,
        }
    }

    /// Erases the selection if there is one, and otherwise from the cursor to the offset.
    fn erasure_to(&self, offset: usize) -> Edit {
        let span = if self.has_selection() {
            self.selection()
        } else {
            Span::new(offset.min(self.cursor), offset.max(self.cursor))
        };
        Edit::Replace {
            span,
            text: String::new(),
            cursor: None,
            stroke: Stroke::Erasure,
        }
    }

    /// Applies the input to a field of one line, where a pasted line break is a space.
    /// Returns false if the input is not for a text box.
    pub fn update_line(&mut self, input: &Input) -> bool {
        let input = match input {
            Input::Text(text) => &Input::Text(
                Self::with_unix_line_ends(text)
                    .trim_end_matches('\n')
                    .replace('\n', " "),
            ),
            other => other,
        };
        let Some(edit) = self.edit_for(input) else {
            return false;
        };
        self.apply(&edit);
        true
    }

    fn halves(&self) -> (&str, &str) {
        self.text.split_at_checked(self.cursor).unwrap_or_default()
    }

    fn left(&self) -> usize {
        let (before, _) = self.halves();
        self.cursor - before.graphemes(true).next_back().unwrap_or_default().len()
    }

    fn right(&self) -> usize {
        let (_, after) = self.halves();
        self.cursor + after.graphemes(true).next().unwrap_or_default().len()
    }

    fn word_left(&self) -> usize {
        let (before, _) = self.halves();
        match before
            .split_word_bound_indices()
            .rfind(|(_, word)| !is_spaces(word))
        {
            Some((start, _)) => start,
            None => 0,
        }
    }

    fn word_right(&self) -> usize {
        let (_, after) = self.halves();
        match after
            .split_word_bound_indices()
            .find(|(_, word)| !is_spaces(word))
        {
            Some((start, word)) => self.cursor + start + word.len(),
            None => self.text.len(),
        }
    }
}

fn is_spaces(text: &str) -> bool {
    text.chars().all(|c| c == ' ')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` marks the cursor.
    fn after(marked: &str, inputs: &[Input]) -> String {
        let mut buffer = Buffer::new(&marked.replace('|', ""), marked.find('|').unwrap());
        for input in inputs {
            buffer.apply(&buffer.edit_for(input).unwrap());
        }
        let (head, tail) = buffer.halves();
        format!("{head}|{tail}")
    }

    #[test]
    fn keys_work_on_whole_characters_and_words() {
        assert_eq!(
            after("cafe\u{301}|!", &[Input::Command(Command::Erase)]),
            "caf|!"
        );
        assert_eq!(
            after("run_code: may |", &[Input::Command(Command::EraseWord)]),
            "run_code: |"
        );
        assert_eq!(
            after(
                "|a b",
                &[
                    Input::Select(Command::WordRight),
                    Input::Text("x\r\ny\r".into())
                ]
            ),
            "x\ny\n| b"
        );
        assert_eq!(
            after(
                "|",
                &[
                    Input::Command(Command::Erase),
                    Input::Command(Command::EraseAhead)
                ]
            ),
            "|"
        );
    }
}
