//! A screen buffer as a picture.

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

/// A cell's colours, as SVG writes them.
struct Colours {
    text: String,
    background: String,
}

fn colours(cell: &Cell) -> Colours {
    let mut text = colour_or(cell.fg, "#DDD");
    let mut background = colour_or(cell.bg, "#111");
    if cell.modifier.contains(Modifier::REVERSED) {
        std::mem::swap(&mut text, &mut background);
    }
    Colours { text, background }
}

fn colour_or(colour: Color, default: &str) -> String {
    if colour == Color::Reset {
        default.into()
    } else {
        colour.to_string()
    }
}

/// The raised dots of a braille character, one bit each, or `None` for any other character.
fn braille_dots(cell: &Cell) -> Option<u8> {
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
        .filter(|(bit, _)| braille_dots(cell).unwrap_or(0) >> bit & 1 == 1);
    raised
        .map(|(_, (x, y))| format!("M{} {}h0", left + x, top + y))
        .collect()
}

pub fn of(screen: &Buffer) -> String {
    let columns = usize::from(screen.area.width);
    let rows = usize::from(screen.area.height);
    let paper = colours(screen.content.last().unwrap_or(&Cell::EMPTY)).background;
    let mut backgrounds = String::new();
    let mut texts = String::new();
    for (row, cells) in screen.content.chunks(columns.max(1)).enumerate() {
        let top = MARGIN + row * HEIGHT;
        let mut left = MARGIN;
        for run in cells.chunk_by(|a, b| a.style() == b.style()) {
            let Some(first) = run.first() else { continue };
            let Colours { text, background } = colours(first);
            let width = run.len() * WIDTH;
            if background != paper {
                backgrounds += &format!(
                    r#"<rect x="{left}" y="{top}" width="{width}" height="{HEIGHT}" fill="{background}"/>"#
                );
            }
            texts.extend(dots_element(run, left, top, &text));
            texts.extend(text_element(run, left, top, &text));
            left += width;
        }
        texts.push('\n');
    }
    let width = columns * WIDTH + 2 * MARGIN;
    let height = rows * HEIGHT + 2 * MARGIN;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"
  xml:space="preserve" style="white-space:pre" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14.95">
<rect width="100%" height="100%" rx="8" fill="{paper}"/>{backgrounds}
{texts}</svg>
"#
    )
}

/// The braille in a run of cells of one style, if it has any.
fn dots_element(run: &[Cell], left: usize, top: usize, colour: &str) -> Option<String> {
    let mut dots = String::new();
    for (column, cell) in run.iter().enumerate() {
        dots += &braille(cell, left + column * WIDTH, top);
    }
    if dots.is_empty() {
        return None;
    }
    Some(format!(
        r#"<path d="{dots}" stroke="{colour}" stroke-width="2.6" stroke-linecap="round"/>"#
    ))
}

/// How far below the top of a cell its text stands.
const BASELINE: usize = 14;

/// The text in a run of cells of one style, if it has any.
fn text_element(run: &[Cell], left: usize, top: usize, colour: &str) -> Option<String> {
    // Braille is drawn apart, as dots, so here it counts as blank.
    let symbols: Vec<&str> = run
        .iter()
        .map(|cell| {
            if braille_dots(cell).is_some() {
                " "
            } else {
                cell.symbol()
            }
        })
        .collect();
    let first = symbols.iter().position(|symbol| *symbol != " ")?;
    let last = symbols.iter().rposition(|symbol| *symbol != " ")?;
    let shown = symbols.get(first..=last)?.concat();
    let modifier = run.first()?.modifier;
    let effects: String = EFFECTS
        .iter()
        .filter(|(effect, _)| modifier.contains(*effect))
        .map(|(_, attribute)| *attribute)
        .collect();
    let x = left + first * WIDTH;
    let y = top + BASELINE;
    // The length is given, so that columns line up in any font.
    let length = (last + 1 - first) * WIDTH;
    let shown = shown.replace('&', "&amp;").replace('<', "&lt;");
    Some(format!(
        r#"<text x="{x}" y="{y}" textLength="{length}" fill="{colour}"{effects}>{shown}</text>"#
    ))
}
