//! Styled text for a terminal. All that is put on a page is made visible first, so no one's text can act on it.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::base::visible;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The spaces between two columns of a table.
const COLUMN_GAP: usize = 2;

/// Text that is being put together for printing.
pub struct Page(String);

impl Page {
    /// Returns what `write` puts on an empty page, with its escape codes.
    pub fn render(write: impl FnOnce(&mut Self)) -> String {
        let mut page = Self(String::new());
        write(&mut page);
        page.0
    }

    /// Adds text to the current line.
    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        // Writing to a `String` cannot fail.
        let _ = write!(self.0, "{style}{}{style:#}", visible(&text.to_string()));
        self
    }

    /// Adds text and ends the line.
    pub fn line(&mut self, style: Style, text: impl Display) {
        self.put(style, text).gap();
    }

    pub fn lines(&mut self, style: Style, lines: impl IntoIterator<Item = impl Display>) {
        for line in lines {
            self.line(style, line);
        }
    }

    /// Ends the current line, which leaves a blank one if nothing is on it.
    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    /// Adds text that another renderer has already styled and made safe.
    pub fn rendered(&mut self, text: &str) {
        self.0.push_str(text);
    }

    /// Adds a table in which each column is as wide as its widest cell.
    pub fn table<const N: usize>(
        &mut self,
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let headings = headings.map(String::from);
        let rows: Vec<_> = rows.into_iter().collect();
        let mut widths = headings.each_ref().map(|heading| cell_width(heading));
        for row in &rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell_width(cell).max(*width);
            }
        }
        self.table_row(DIM, &headings, &widths);
        for row in &rows {
            self.table_row(PLAIN, row, &widths);
        }
    }

    fn table_row(&mut self, style: Style, cells: &[String], widths: &[usize]) {
        let mut line = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            line.push_str(cell);
            line.push_str(&" ".repeat(width + COLUMN_GAP - cell_width(cell)));
        }
        self.line(style, line.trim_end_matches(' '));
    }
}

/// How many terminal cells the text takes once its hidden characters are shown.
fn cell_width(text: &str) -> usize {
    visible(text).width()
}
