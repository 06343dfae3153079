//! A piece of a call's text that remembers where it came from.

pub use crate::base::UNKNOWN;
use crate::base::{Span, join};

/// A word or a nested script, with where it stands in the call.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub text: String,
    pub span: Span,
    /// Where it starts, if the call holds it letter for letter. Only then can a part of it have a span of its own.
    pub start: Option<usize>,
}

impl Text {
    /// Text that the call does not spell, put down to that part of the call.
    pub fn at(span: Span, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            span,
            start: None,
        }
    }

    pub fn unknown(span: Span) -> Self {
        Self::at(span, UNKNOWN)
    }

    /// At its first place in the call's text, if it has one.
    pub fn found_in(shown: &str, text: &str) -> Self {
        let start = shown.find(text);
        let span = match start {
            Some(start) => Span::new(start, start + text.len()),
            None => Span::at(0),
        };
        Self {
            text: text.into(),
            span,
            start,
        }
    }

    /// Where a part of it stands in the call, or else where all of it does.
    pub fn locate(&self, part: Span) -> Span {
        match self.start {
            Some(start) => Span::new(start + part.start, start + part.end),
            None => self.span,
        }
    }

    pub fn part(&self, part: Span) -> Self {
        Self {
            text: part.of(&self.text).into(),
            span: self.locate(part),
            start: self.start.map(|start| start + part.start),
        }
    }

    /// Other text, from the same place.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self::at(self.span, text)
    }

    /// The words with spaces between them. None if there are none.
    pub fn joined(words: &[Self]) -> Option<Self> {
        let [first, .., last] = words else {
            return words.first().cloned();
        };
        let span = Span::new(first.span.start, last.span.end.max(first.span.end));
        Some(Self::at(
            span,
            join(words.iter().map(|word| &word.text), " "),
        ))
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }
}
