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
    let or = |colour: Color, usual: &str| if colour == Color::Reset { usual.into() } else { colour.to_string() };
    let (text, ground) = (or(cell.fg, "#DDD"), or(cell.bg, "#111"));
    if cell.modifier.contains(Modifier::REVERSED) { [ground, text] } else { [text, ground] }
}

pub fn of(screen: &Buffer) -> String {
    let (columns, rows) = (usize::from(screen.area.width), usize::from(screen.area.height));
    let [_, paper] = colours(screen.content.last().unwrap_or(&Cell::EMPTY));
    let (mut grounds, mut texts) = (String::new(), String::new());
    for (row, cells) in screen.content.chunks(columns.max(1)).enumerate() {
        let (mut left, top) = (MARGIN, MARGIN + row * HEIGHT);
        for run in cells.chunk_by(|a, b| a.style() == b.style()) {
            let Some(first) = run.first() else { continue };
            let ([ink, ground], width) = (colours(first), run.len() * WIDTH);
            if ground != paper {
                let _ = write!(grounds, r#"<rect x="{left}" y="{top}" width="{width}" height="{HEIGHT}" fill="{ground}"/>"#);
            }
            let text: String = run.iter().map(Cell::symbol).collect();
            let (shown, indent) = (text.trim(), text.len() - text.trim_start().len());
            if !shown.is_empty() {
                let effects = EFFECTS.iter().filter(|(effect, _)| first.modifier.contains(*effect));
                let effects: String = effects.map(|(_, attribute)| *attribute).collect();
                // Its length is given, so that columns line up in any font.
                let (x, y, length) = (left + indent * WIDTH, top + 14, width - (text.len() - shown.len()) * WIDTH);
                let shown = shown.replace('&', "&amp;").replace('<', "&lt;");
                let _ = write!(texts, r#"<text x="{x}" y="{y}" textLength="{length}" fill="{ink}"{effects}>{shown}</text>"#);
            }
            left += width;
        }
        texts.push('\n');
    }
    let (width, height) = (columns * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" xml:space="preserve" style="white-space:pre" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14.95">
<rect width="100%" height="100%" rx="8" fill="{paper}"/>{grounds}
{texts}</svg>
"#
    )
}
