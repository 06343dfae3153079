//! Beside or below the text: what this edit flips, what this line means, and each category's verdict.

use ratatui::layout::{Constraint, Layout, Rect};

use crate::base::{Place, join};
use crate::console::command::Command;
use crate::console::model::Model;
use crate::console::overlays::layers;
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Doc, Row, Scroll, show};
use crate::rules::assist::meaning;

pub fn draw_beside(model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let verdicts = if area.height >= 30 { 12 } else { 0 };
    let [edit, line, rest] = Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(6),
        Constraint::Length(verdicts),
    ])
    .areas(area);
    let mut doc = Doc::from(show::summary(&model.open.analysis.comparison));
    doc.extend(changes(model).rows);
    doc.gap();
    doc.extend(tests(model).map(|(name, row)| Row::field(name).join(row)));
    canvas.panel(edit, &show::title("This edit"), &doc, &Scroll::default());
    canvas.panel(
        line,
        &show::title("This line"),
        &this_line(model),
        &Scroll::default(),
    );
    let inside = canvas.frame(rest, &show::title("Verdicts"), Ink::Border);
    for (line, verdict) in inside.rows().zip(&model.open.analysis.verdicts) {
        canvas.line(line, &layers::row(verdict));
    }
}

pub fn draw_below(model: &Model, canvas: &mut Canvas<'_>, area: Rect) {
    let [edit, line] = Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(area);
    let mut doc = changes(model);
    doc.extend(tests(model).map(|(name, row)| Row::field(name).join(row)));
    let title = show::title("This edit")
        .dim(" · ")
        .join(show::summary(&model.open.analysis.comparison));
    canvas.panel(
        edit,
        &Row {
            text: title.text.trim_end().into(),
            ..title
        },
        &doc,
        &Scroll::default(),
    );
    canvas.panel(
        line,
        &show::title("This line"),
        &this_line(model),
        &Scroll::default(),
    );
}

fn changes(model: &Model) -> Doc {
    let analysis = &model.open.analysis;
    let mut doc: Doc = show::changes(&analysis.comparison, |_| Vec::new())
        .into_iter()
        .collect();
    if analysis.reading.linted.has_errors() {
        doc.add(
            Row::of(Ink::Error, "✗ ")
                .hang()
                .text("With errors, almost every step would ask."),
        );
    }
    doc
}

fn tests(model: &Model) -> impl Iterator<Item = (&'static str, Row)> {
    let open = &model.open;
    let pack = match &open.analysis.total {
        _ if open.packs.iter().any(|file| file.pack.is_err()) => {
            Row::of(Ink::Error, "one cannot be read: see Evals")
        }
        Some(total) => show::pack(total),
        None => Row::of(Ink::Dim, "none yet: Evals can write one"),
    };
    let history = open
        .replay()
        .map_or_else(|| Row::of(Ink::Dim, "…"), show::replay);
    [("Pack", pack)].into_iter().chain(
        open.analysis
            .comparison
            .changes_rules()
            .then_some(("History", history)),
    )
}

fn this_line(model: &Model) -> Doc {
    let (analysis, buffer) = (&model.open.analysis, model.open.draft.buffer());
    let line = analysis.line_at(buffer.cursor());
    let fix = analysis
        .findings_on(line)
        .find_map(|finding| finding.fix.as_ref());
    let keys = join(model.keymap.keys(Command::Fix), " or ");
    let mut doc: Doc = fix
        .iter()
        .map(|fix| Row::of(Ink::Accent, &keys).dim(": ").text(&fix.title))
        .collect();
    doc.line(
        Ink::Text,
        meaning(
            analysis.reading.policy(),
            Place {
                line,
                span: buffer.line(),
            },
        ),
    );
    doc
}
