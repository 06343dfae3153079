//! Styled text, before it has a width.

use std::fmt::{Display, Write};

use super::width;
use crate::base::Span;
use crate::console::theme::ThemeRole;

/// One line of styled text, built from left to right. It is wrapped or cut only when it is drawn.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub text: String,
    /// The style of each span. A later one is laid over an earlier one.
    pub roles: Vec<(Span, ThemeRole)>,
    /// The column that wrapped lines start at.
    pub hang: usize,
    /// Text that is set against the right edge, in a list.
    pub tail: Option<Box<Row>>,
}

impl Row {
    pub fn of(role: impl Into<ThemeRole>, text: impl Display) -> Self {
        Self::default().put(role, text)
    }

    pub fn put(mut self, role: impl Into<ThemeRole>, text: impl Display) -> Self {
        let start = self.text.len();
        let _ = write!(self.text, "{text}");
        self.roles
            .push((Span::new(start, self.text.len()), role.into()));
        self
    }

    pub fn text(self, text: impl Display) -> Self {
        self.put(ThemeRole::Text, text)
    }

    pub fn dim(self, text: impl Display) -> Self {
        self.put(ThemeRole::Dim, text)
    }

    pub fn join(mut self, other: Self) -> Self {
        let shift = self.text.len();
        self.roles.extend(
            other
                .roles
                .iter()
                .map(|(span, role)| (Span::new(span.start + shift, span.end + shift), *role)),
        );
        self.text += &other.text;
        self
    }

    /// Fills up to the column, with at least one space.
    pub fn pad(mut self, column: usize) -> Self {
        self.text += &" ".repeat(column.saturating_sub(width(&self.text)).max(1));
        self
    }

    /// Wrapped lines will start here.
    pub fn hang(self) -> Self {
        Self {
            hang: width(&self.text),
            ..self
        }
    }

    pub fn tail(self, tail: Self) -> Self {
        Self {
            tail: Some(tail.into()),
            ..self
        }
    }

    /// A name in a column of its own.
    pub fn field(name: impl Display) -> Self {
        Self::of(ThemeRole::Dim, name).pad(9).hang()
    }
}

/// Rows that are wrapped and scrolled together.
#[derive(Debug, Clone, Default)]
pub struct Doc {
    pub rows: Vec<Row>,
    /// The row to keep in view.
    pub focus: Option<usize>,
}

impl Doc {
    pub fn of(role: impl Into<ThemeRole>, text: impl Display) -> Self {
        Row::of(role, text).into()
    }

    pub fn add(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn line(&mut self, role: impl Into<ThemeRole>, text: impl Display) {
        self.add(Row::of(role, text));
    }

    /// Adds a blank row, but never two in a row, and none at the top.
    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| !row.text.is_empty()) {
            self.add(Row::default());
        }
    }

    pub fn heading(&mut self, text: impl Display) {
        self.gap();
        self.line(ThemeRole::Heading, text);
    }
}

impl From<Row> for Doc {
    fn from(row: Row) -> Self {
        Self::from_iter([row])
    }
}

impl Extend<Row> for Doc {
    fn extend<I: IntoIterator<Item = Row>>(&mut self, rows: I) {
        self.rows.extend(rows);
    }
}

impl FromIterator<Row> for Doc {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            focus: None,
        }
    }
}
