//! The scorecard as text: a row for each check, and a summary below.

use crate::base::{Keyword, join};
use crate::console::command::Command;
use crate::console::model::{Model, Scoring};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, show, width};
use crate::records::score::{CheckScore, Scorecard};
use crate::records::{CheckResult, Witness};

/// A longer name pushes its own row to the right, and leaves the other rows alone.
const MAX_NAME_WIDTH: usize = 24;

/// The columns that the frame, the figures and the remarks of a row take.
const RESERVED_WIDTH: usize = 44;

/// The widths that all rows share, so that they line up.
struct Columns {
    name: usize,
    gauge: usize,
}

impl Columns {
    fn new(card: &Scorecard, page_width: u16) -> Self {
        let widest_name = card.checks.iter().map(|check| width(&check.check)).max();
        let name = widest_name.unwrap_or(0).min(MAX_NAME_WIDTH) + 2;
        let spare = usize::from(page_width).saturating_sub(name + RESERVED_WIDTH);
        Self {
            name,
            gauge: spare.clamp(6, 30),
        }
    }
}

pub fn title(card: &Scorecard) -> Row {
    let Some(score) = card.score else {
        return show::title("No score yet");
    };
    if card.meets_bar == Some(true) {
        show::title("Score ")
            .put(ThemeRole::Stricter, format!("{score:.1} ✓"))
            .text(format!(" meets the bar of {}", card.bar))
    } else {
        show::title("Score ")
            .put(ThemeRole::Looser, format!("{score:.1} ✗"))
            .text(format!(" is under the bar of {}", card.bar))
    }
}

pub fn body(scores: &Scoring, model: &Model, page_width: u16) -> Doc {
    let mut doc = Doc::default();
    if let Some(error) = &scores.fault {
        doc.line(ThemeRole::Error, error);
    }
    if scores.card.checks.is_empty() {
        doc.line(ThemeRole::Text, introduction(model));
    }
    let columns = Columns::new(&scores.card, page_width);
    for check in &scores.card.checks {
        doc.add(check_row(check, scores, &columns));
    }
    doc.gap();
    add_summary(&mut doc, scores);
    doc
}

/// The score to reach, as a number from 0 to 100.
pub fn bar_level(card: &Scorecard) -> Option<f64> {
    card.bar.to_string().parse().ok()
}

fn introduction(model: &Model) -> String {
    let bind = model.key(Command::Bind);
    let record = model.key(Command::RecordRun);
    let import = model.key(Command::Import);
    format!(
        "Press {bind} to let the ledger measure checks by itself, {record} to mark a \
         finished task, or {import} to import results."
    )
}

fn check_row(check: &CheckScore, scores: &Scoring, columns: &Columns) -> Row {
    let rate = check.pass_rate.unwrap_or(0.0);
    let percent = rate * 100.0;
    let role = if !check.counted {
        ThemeRole::Dim
    } else if percent < bar_level(&scores.card).unwrap_or(0.0) {
        ThemeRole::Warning
    } else {
        ThemeRole::Allowed
    };
    let tally = format!("{}/{}", check.passed, check.runs);
    let remarks = remarks(check, scores).join(", ");
    Row::of(ThemeRole::Text, &check.check)
        .pad(columns.name)
        .hang()
        .join(show::bar(rate, columns.gauge, role))
        .put(role, format!("{percent:>5.0}%"))
        .dim(format!("{tally:>8}  weight {}  {remarks}", check.weight))
}

fn remarks(check: &CheckScore, scores: &Scoring) -> Vec<&'static str> {
    let mut remarks = Vec::new();
    if !check.counted {
        remarks.push("too few runs");
    }
    if check.not_in_file {
        remarks.push("not in the file");
    }
    if scores.runs.bindings.contains_key(&check.check) {
        remarks.push("by ledger");
    }
    remarks
}

fn add_summary(doc: &mut Doc, scores: &Scoring) {
    let card = &scores.card;
    if card.score.is_some() {
        add_field(doc, "Formula", ThemeRole::Text, &card.formula);
    }
    add_field(doc, "Weakest", ThemeRole::Text, &weakest_checks(card));
    add_field(doc, "No runs", ThemeRole::Warning, &card.missing.join(", "));
    if card.score.is_some()
        && let Some(reason) = &card.why_provisional
    {
        add_field(
            doc,
            "Caveat",
            ThemeRole::Warning,
            &format!("provisional: {reason}"),
        );
    }
    add_field(
        doc,
        "Runs",
        ThemeRole::Dim,
        &runs_by_witness(&scores.runs.results),
    );
}

/// Adds a named row, unless it has nothing to say.
fn add_field(doc: &mut Doc, name: &str, role: ThemeRole, text: &str) {
    if !text.is_empty() {
        doc.add(Row::field(name).put(role, text));
    }
}

/// Names the weakest checks, leaving out those that never failed.
fn weakest_checks(card: &Scorecard) -> String {
    let names = card
        .weakest
        .iter()
        .filter(|check| check.passed < check.runs)
        .map(|check| &check.check);
    join(names, ", ")
}

/// Says how many runs each kind of witness reported.
fn runs_by_witness(results: &[CheckResult]) -> String {
    let mut parts = Vec::new();
    for witness in Witness::ALL {
        let runs: usize = results
            .iter()
            .filter(|result| result.witness == *witness)
            .map(|result| result.runs as usize)
            .sum();
        if runs > 0 {
            parts.push(format!("{runs} {}", witness.name().replace('_', "-")));
        }
    }
    parts.join(" · ")
}
