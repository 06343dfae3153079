//! Text as terminal cells. All text reaches the screen through here, so none of it can act on the terminal or hide.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::{Span, is_hidden, visible};

/// One grapheme.
pub struct Cell<'a> {
    pub offset: usize,
    pub shown: Cow<'a, str>,
    pub width: usize,
    /// Whether it is spelled out, since it would not show as itself.
    pub is_escape: bool,
}

pub fn cells(text: &str, span: Span) -> impl Iterator<Item = Cell<'_>> {
    span.of(text)
        .grapheme_indices(true)
        .map(move |(at, grapheme)| {
            let (shown, is_escape) = match grapheme {
                "\t" => ("  ".into(), false),
                _ if grapheme.contains(is_hidden) => (visible(grapheme), true),
                _ if grapheme.width() == 0 => (grapheme.escape_unicode().to_string().into(), true),
                _ => (Cow::from(grapheme), false),
            };
            Cell {
                offset: span.start + at,
                width: shown.width(),
                shown,
                is_escape,
            }
        })
}

pub fn width(text: &str) -> usize {
    cells(text, Span::new(0, text.len()))
        .map(|cell| cell.width)
        .sum()
}

/// Splits the text into rows, after a space where it can. Rows after the first are `hang` narrower. No byte is left out.
pub fn wrap(text: &str, width: usize, hang: usize) -> Vec<Span> {
    let hanging_width = width.saturating_sub(hang);
    let mut rows = Vec::new();
    let mut start = 0;
    let mut used = 0;
    let mut last_space: Option<Break> = None;
    for cell in cells(text, Span::new(0, text.len())) {
        let is_space = cell.shown == " ";
        let room = if rows.is_empty() {
            width
        } else {
            hanging_width
        };
        // One space may hang over the edge, so that no row starts with it.
        let overflows = used + cell.width > room + usize::from(is_space);
        if overflows && cell.offset > start {
            let end = match last_space.take() {
                Some(space) if used - space.column + cell.width <= hanging_width => space,
                // A word too long for the next row is split where it stands.
                _ => Break {
                    offset: cell.offset,
                    column: used,
                },
            };
            rows.push(Span::new(start, end.offset));
            start = end.offset;
            used -= end.column;
        }
        used += cell.width;
        // A break inside the first row's indent would leave a bullet or a label alone on its row.
        if is_space && (!rows.is_empty() || used > hang) {
            last_space = Some(Break {
                offset: cell.offset + 1,
                column: used,
            });
        }
    }
    rows.push(Span::new(start, text.len()));
    rows
}

/// A place where a row can end.
struct Break {
    offset: usize,
    column: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, room: usize, hang: usize) -> Vec<&str> {
        wrap(text, room, hang)
            .into_iter()
            .map(|span| span.of(text))
            .collect()
    }

    #[test]
    fn rows_break_at_spaces_and_never_inside_a_character() {
        assert_eq!(
            rows("never send secrets", 10, 2),
            ["never send ", "secrets"]
        );
        assert_eq!(rows("日本語e\u{301}ab", 5, 0), ["日本", "語e\u{301}ab"]);
        assert_eq!(rows("", 0, 4), [""]);
    }

    #[test]
    fn what_would_hide_is_spelled_out() {
        let text = "a\u{1b}[2K\u{202e}";
        assert_eq!(
            cells(text, Span::new(0, text.len()))
                .map(|cell| cell.shown)
                .collect::<String>(),
            r"a\u{1b}[2K\u{202e}"
        );
    }
}
