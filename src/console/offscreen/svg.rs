//! A screen buffer as a picture.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

/// A cell of the usual monospace fonts at 15 px.
const WIDTH: usize = 9;
const HEIGHT: usize = 18;
const MARGIN: usize = 10;

const EFFECTS: [(Modifier, &str); 4] = [
    (Modifier::BOLD, r#" font-weight="bold""#),
    (Modifier::ITALIC, r#" font-style="italic""#),
    (Modifier::UNDERLINED, r#" text-decoration="underline""#),
    (Modifier::DIM, r#" opacity=".6""#),
];

/// Its text's colour, and its ground's.
fn colours(cell: &Cell) -> [String; 2] {
    let or = |colour: Color, usual: &str| {
        if colour == Color::Reset {
            usual.into()
        } else {
            colour.to_string()
        }
    };
    let (text, ground) = (or(cell.fg, "#DDD"), or(cell.bg, "#111"));
    if cell.modifier.contains(Modifier::REVERSED) {
        [ground, text]
    } else {
        [text, ground]
    }
}

fn pattern(cell: &Cell) -> Option<u8> {
    u32::from(cell.symbol().chars().next()?)
        .checked_sub(0x2800)?
        .try_into()
        .ok()
}

/// Charts are drawn in braille, which few monospace fonts have.
fn braille(cell: &Cell, left: usize, top: usize) -> String {
    const DOTS: [(usize, usize); 8] = [
        (2, 2),
        (2, 7),
        (2, 11),
        (7, 2),
        (7, 7),
        (7, 11),
        (2, 16),
        (7, 16),
    ];
    let raised = DOTS
        .iter()
        .enumerate()
        .filter(|(bit, _)| pattern(cell).unwrap_or(0) >> bit & 1 == 1);
    raised
        .map(|(_, (x, y))| format!("M{} {}h0", left + x, top + y))
        .collect()
}

pub fn of(screen: &Buffer) -> String {
    let (columns, rows) = (
        usize::from(screen.area.width),
        usize::from(screen.area.height),
    );
    let [_, paper] = colours(screen.content.last().unwrap_or(&Cell::EMPTY));
    let (mut grounds, mut texts) = (String::new(), String::new());
    for (row, cells) in screen.content.chunks(columns.max(1)).enumerate() {
        let (mut left, top) = (MARGIN, MARGIN + row * HEIGHT);
        for run in cells.chunk_by(|a, b| a.style() == b.style()) {
            let Some(first) = run.first() else { continue };
            let ([ink, ground], width) = (colours(first), run.len() * WIDTH);
            if ground != paper {
                let _ = write!(
                    grounds,
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{HEIGHT}" fill="{ground}"/>"#
                );
            }
            let dots: String = (left..)
                .step_by(WIDTH)
                .zip(run)
                .map(|(left, cell)| braille(cell, left, top))
                .collect();
            if !dots.is_empty() {
                let _ = write!(
                    texts,
                    r#"<path d="{dots}" stroke="{ink}" stroke-width="2.6" stroke-linecap="round"/>"#
                );
            }
            let text: String = run
                .iter()
                .map(|cell| {
                    if pattern(cell).is_some() {
                        " "
                    } else {
                        cell.symbol()
                    }
                })
                .collect();
            let (shown, indent) = (text.trim(), text.len() - text.trim_start().len());
            if !shown.is_empty() {
                let effects = EFFECTS
                    .iter()
                    .filter(|(effect, _)| first.modifier.contains(*effect));
                let effects: String = effects.map(|(_, attribute)| *attribute).collect();
                // Its length is given, so that columns line up in any font.
                let (x, y, length) = (
                    left + indent * WIDTH,
                    top + 14,
                    width - (text.len() - shown.len()) * WIDTH,
                );
                let shown = shown.replace('&', "&amp;").replace('<', "&lt;");
                let _ = write!(
                    texts,
                    r#"<text x="{x}" y="{y}" textLength="{length}" fill="{ink}"{effects}>{shown}</text>"#
                );
            }
            left += width;
        }
        texts.push('\n');
    }
    let (width, height) = (columns * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"
  xml:space="preserve" style="white-space:pre" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14.95">
<rect width="100%" height="100%" rx="8" fill="{paper}"/>{grounds}
{texts}</svg>
"#
    )
}
