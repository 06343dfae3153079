//! Places in a text. A span that does not fit its text must never cause a panic.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

/// A range of bytes in a file's text.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    serde::Deserialize,
    JsonSchema,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at an offset, where text can be inserted.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The text that the span covers. It is empty if the span is out of bounds or splits a character.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// The whole lines that the span touches, without the last line break.
    pub fn lines_in(self, text: &str) -> Self {
        let before = Self::new(0, self.start).of(text);
        let after = Self::new(self.end, text.len()).of(text);
        let start = match before.rfind(['\n', '\r']) {
            Some(line_break) => line_break + 1,
            None => 0,
        };
        let rest_of_line = after.find(['\n', '\r']).unwrap_or(after.len());
        Self::new(start, self.end + rest_of_line)
    }
}

/// Where something stands in a file. Lines count from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Place {
    pub line: usize,
    pub span: Span,
}
