//! How one entry of the ledger looks, in the list and in full.

use chrono::Local;

use crate::base::{excerpt, join, last_part};
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row, call, show};
use crate::records::{Decider, Entry, EntryStep, Origin, Outcome};

/// No row is this wide, and a label can be a megabyte long.
const MAX_LABEL_CHARS: usize = 400;

pub fn row(entry: &Entry, model: &Model) -> Row {
    let mut row = show::outcome_glyph(entry.outcome)
        .dim(show::time(entry.at, model.now))
        .pad(8)
        .put(Ink::Strong, excerpt(&entry.agent))
        .pad(16);
    if model.listing.filter.project.is_none() {
        row = row.dim(last_part(&entry.project)).pad(24);
    }
    let is_routine = entry.steps.iter().all(|step| step.step.routine);
    let ink = if is_routine { Ink::Dim } else { Ink::Text };
    row.put(ink, on_one_line(&entry.label))
        .join(show::amount(entry))
        .tail(row_tail(entry))
}

fn on_one_line(label: &str) -> String {
    let start: String = label.chars().take(MAX_LABEL_CHARS).collect();
    join(start.split_whitespace(), " ")
}

fn row_tail(entry: &Entry) -> Row {
    let decider = match entry.decided_by {
        // That a rule permitted a call goes without saying.
        Some(Decider::Rule) if entry.outcome == Outcome::Permitted => String::new(),
        Some(decider) => decider.to_string(),
        None => String::new(),
    };
    let done = if entry.done_at.is_some() {
        " done "
    } else {
        "      "
    };
    Row::of(entry.outcome, decider).dim(done)
}

pub fn title(entry: &Entry) -> Row {
    let outcome = match entry.decided_by {
        Some(decider) => format!("{} by {decider}", entry.outcome),
        None => entry.outcome.to_string(),
    };
    show::title(entry.who())
        .dim(format!(" · {} · ", entry.id))
        .put(entry.outcome, outcome)
}

pub fn details(entry: &Entry, model: &Model) -> Doc {
    let mut doc = Doc::default();
    for step in &entry.steps {
        doc.extend(call::rows(step));
        if entry.is_plan {
            doc.add(Row::field("Outcome").put(step.outcome, step.outcome));
        }
        add_deciding_reasons(&mut doc, step);
    }
    if let Some(note) = &entry.note {
        doc.add(Row::field("Note").text(note));
    }
    doc.add(Row::field("Done").join(done_report(entry, model)));
    if model.activity.voided.contains(&entry.id) {
        doc.add(Row::field("Spend").put(Ink::Warning, "voided"));
    }
    let time = entry.at.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S");
    let version = match entry.snapshot {
        Some(number) => format!("version #{number}"),
        None => "no accepted version".into(),
    };
    doc.add(Row::field("When").dim(format!("{time} · {version}")));
    if let Some(task) = &entry.task {
        doc.add(Row::field("Task").dim(task));
    }
    doc
}

/// The rules that gave the verdict, and the reasons that name no file, such as a grant.
fn add_deciding_reasons(doc: &mut Doc, step: &EntryStep) {
    let judgement = &step.judgement;
    let reasons = judgement.reasons.iter();
    let deciding =
        reasons.filter(|reason| reason.verdict == judgement.verdict || reason.file.is_none());
    doc.extend(show::reasons(deciding, &[]));
}

/// Whether the host says that the call ran. Permitted is not the same as done.
fn done_report(entry: &Entry, model: &Model) -> Row {
    let was_let_through = matches!(entry.outcome, Outcome::Permitted | Outcome::HandedOff);
    match entry.done_at {
        Some(at) if was_let_through => Row::of(
            Ink::Text,
            format!("reported done at {}", show::time(at, model.now)),
        ),
        Some(_) => Row::of(Ink::Error, "reported done all the same"),
        None if entry.origin == Origin::SelfReported => {
            Row::of(Ink::Dim, "not known: the agent tagged this itself")
        }
        None => Row::of(Ink::Dim, "not reported"),
    }
}
