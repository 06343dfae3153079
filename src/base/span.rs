//! Places in a text.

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

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// The whole lines that the span touches, without the last line break.
    pub fn lines_in(self, text: &str) -> Self {
        let start = Self::new(0, self.start)
            .of(text)
            .rfind(['\n', '\r'])
            .map_or(0, |at| at + 1);
        let rest = Self::new(self.end, text.len()).of(text);
        Self::new(
            start,
            self.end + rest.find(['\n', '\r']).unwrap_or(rest.len()),
        )
    }
}

/// Where something stands in a file. Lines count from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Place {
    pub line: usize,
    pub span: Span,
}
