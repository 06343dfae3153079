//! The panels beside or below the text: what this edit flips, what this line means, and each category's verdict.

use ratatui::layout::{Constraint, Layout, Rect};

use super::actions::{cursor_line, fixes_at_cursor};
use crate::base::{Place, join};
use crate::console::command::Command;
use crate::console::model::{Model, OpenFile};
use crate::console::overlays::layers;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};
use crate::rules::assist::meaning;
use crate::rules::in_force::Enforcement;
use crate::rules::{Part, house};

/// The ten categories and a frame.
const VERDICT_ROWS: u16 = 12;
/// In a lower window, the verdicts would leave no room for the flips.
const MIN_HEIGHT_FOR_VERDICTS: u16 = 30;

/// For a wide window.
pub fn draw_beside(model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let open = &model.open;
    let verdict_rows = if area.height >= MIN_HEIGHT_FOR_VERDICTS {
        VERDICT_ROWS
    } else {
        0
    };
    let heights = [
        Constraint::Fill(1),
        Constraint::Length(6),
        Constraint::Length(verdict_rows),
    ];
    let [edit_area, line_area, verdict_area] = Layout::vertical(heights).areas(area);

    let mut doc = Doc::from(show::summary(&open.analysis.comparison));
    add_flips(&mut doc, open);
    doc.gap();
    add_tests(&mut doc, open);
    canvas.panel(
        edit_area,
        &show::title("This edit"),
        &doc,
        &Scroll::default(),
    );
    draw_this_line(model, canvas, line_area);

    let inside = canvas.frame(verdict_area, &show::title("Verdicts"), ThemeRole::Border);
    for (row, verdict) in inside.rows().zip(&open.analysis.verdicts) {
        canvas.line(row, &layers::row(verdict));
    }
}

/// For a narrow window, where the summary moves into the title to save a row.
pub fn draw_below(model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let open = &model.open;
    let [edit_area, line_area] =
        Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(area);

    let mut doc = Doc::default();
    add_flips(&mut doc, open);
    add_tests(&mut doc, open);
    let mut title = show::title("This edit")
        .dim(" · ")
        .join(show::summary(&open.analysis.comparison));
    title.text.truncate(title.text.trim_end().len());
    canvas.panel(edit_area, &title, &doc, &Scroll::default());
    draw_this_line(model, canvas, line_area);
}

fn add_flips(doc: &mut Doc, open: &OpenFile) {
    doc.extend(show::changes(&open.analysis.comparison, |_| Vec::new()));
    if open.analysis.parsed.linted.has_errors() {
        doc.add(
            Row::of(ThemeRole::Error, "✗ ")
                .hang()
                .text("With errors, almost every step would ask."),
        );
    }
}

/// How the draft does against the packs and against the recorded calls.
fn add_tests(doc: &mut Doc, open: &OpenFile) {
    let pack = if open.packs.iter().any(|file| file.pack.is_err()) {
        Row::of(ThemeRole::Error, "one cannot be read: see Evals")
    } else if let Some(total) = &open.analysis.total {
        show::pack(total)
    } else {
        Row::of(ThemeRole::Dim, "none yet: Evals can write one")
    };
    doc.add(Row::field("Pack").join(pack));

    if open.analysis.comparison.changes_rules() {
        let history = match open.replay() {
            Some(replay) => show::replay(replay),
            // The replay runs in the background.
            None => Row::of(ThemeRole::Dim, "…"),
        };
        doc.add(Row::field("History").join(history));
    }
}

fn draw_this_line(model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let open = &model.open;
    let mut doc = Doc::default();
    if let Some(fix) = fixes_at_cursor(open).next() {
        let keys = join(model.keymap.keys(Command::Fix), " or ");
        doc.add(Row::of(ThemeRole::Accent, keys).dim(": ").text(&fix.title));
    }
    let place = Place {
        line: cursor_line(open),
        span: open.draft.buffer().line(),
    };
    let parsed = &open.analysis.parsed;
    match open.analysis.limits.get(&place.line) {
        _ if open.draft.part() == Part::House => {
            doc.line(ThemeRole::Text, house::meaning(&parsed.house, place.line))
        }
        Some(Enforcement::ByHouseRule { line }) => doc.line(
            ThemeRole::Text,
            format!("The house rule at line {line} enforces this."),
        ),
        Some(Enforcement::ByPermission) => doc.line(
            ThemeRole::Text,
            "Its whole category is `never`, which enforces it.",
        ),
        Some(Enforcement::OnlyShown) => {
            let key = model.key(Command::MakeRule);
            doc.line(
                ThemeRole::Text,
                format!("Only shown: it changes no verdict. {key} drafts a house rule that does."),
            );
        }
        _ => doc.line(ThemeRole::Text, meaning(parsed.policy(), place)),
    }
    canvas.panel(area, &show::title("This line"), &doc, &Scroll::default());
}
