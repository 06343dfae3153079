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

pub struct Page(String);

impl Page {
    pub fn of(write: impl FnOnce(&mut Self)) -> String {
        let mut page = Self(String::new());
        write(&mut page);
        page.0
    }

    pub fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}{}{style:#}", visible(&text.to_string()));
        self
    }

    pub fn line(&mut self, style: Style, text: impl Display) {
        self.put(style, text).gap();
    }

    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    /// Text that another renderer has already styled and made safe.
    pub fn rendered(&mut self, text: &str) {
        self.0.push_str(text);
    }

    pub fn table<const N: usize>(
        &mut self,
        heads: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let rows: Vec<_> = std::iter::once(heads.map(String::from))
            .chain(rows)
            .collect();
        let width = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| visible(cell).width())
                .max()
        };
        let widths: Vec<_> = (0..N).filter_map(width).collect();
        for (index, row) in rows.iter().enumerate() {
            let padded = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell}{:1$}", "", width + 2 - visible(cell).width()));
            self.line(
                if index == 0 { DIM } else { PLAIN },
                padded.collect::<String>().trim_end_matches(' '),
            );
        }
    }
}
