//! How one entry of the ledger looks, in the list and in full.

use chrono::Local;

use crate::base::{excerpt, last_part, on_one_line};
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, call, show};
use crate::records::{Decider, Entry, EntryStep, Origin, Outcome};

/// No row is this wide, and a label can be a megabyte long.
const MAX_LABEL_CHARS: usize = 400;

pub fn row(entry: &Entry, model: &Model) -> Row {
    let mut row = glyph(entry)
        .dim(show::time(entry.at, model.now))
        .pad(8)
        .put(ThemeRole::Strong, excerpt(&entry.agent))
        .pad(16);
    if model.listing.filter.project.is_none() {
        row = row.dim(last_part(&entry.project)).pad(24);
    }
    let is_routine = entry.steps.iter().all(|step| step.step.routine);
    let role = if is_routine {
        ThemeRole::Dim
    } else {
        ThemeRole::Text
    };
    row.put(role, on_one_line(&entry.label, MAX_LABEL_CHARS))
        .join(show::amount(entry))
        .tail(row_tail(entry, model))
}

/// A call that was permitted and then failed must not look as if all went well.
pub fn glyph(entry: &Entry) -> Row {
    if entry.has_failed {
        Row::of(ThemeRole::Error, "! ")
    } else {
        show::outcome_glyph(entry.outcome)
    }
}

fn row_tail(entry: &Entry, model: &Model) -> Row {
    let decider = match entry.decided_by {
        // That a rule permitted a call goes without saying.
        Some(Decider::Rule) if entry.outcome == Outcome::Permitted => String::new(),
        Some(decider) => decider.to_string(),
        None => String::new(),
    };
    let mut tail = Row::default();
    if model.undoable.contains(&entry.id) {
        tail = tail.put(ThemeRole::Accent, "can undo ");
    }
    tail = tail.put(entry.outcome, decider);
    match entry.done_at {
        Some(_) if entry.has_failed => tail.put(ThemeRole::Error, " failed "),
        Some(_) => tail.dim(" done "),
        None => tail.dim("      "),
    }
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
        if entry.is_plan {
            doc.extend(call::rows(step));
            doc.add(Row::field("Outcome").put(step.outcome, step.outcome));
            doc.extend(deciding_reasons(step));
        } else {
            doc.extend(call::with_stakes(entry, step, deciding_reasons(step)).rows);
        }
    }
    if let Some(note) = &entry.note {
        doc.add(Row::field("Note").text(note));
    }
    doc.add(Row::field("Done").join(done_report(entry, model)));
    if model.activity.voided.contains(&entry.id) {
        doc.add(Row::field("Spend").put(ThemeRole::Warning, "voided"));
    }
    let time = entry.at.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S");
    let version = match entry.snapshot {
        Some(number) => format!("snapshot {number}"),
        None => "no snapshot".into(),
    };
    doc.add(Row::field("When").dim(format!("{time} · {version}")));
    if let Some(task) = entry.task_name() {
        doc.add(Row::field("Task").dim(task));
    }
    doc
}

/// The rules that gave the verdict, and the reasons that name no file, such as a grant.
fn deciding_reasons(step: &EntryStep) -> Vec<Row> {
    let judgement = &step.judgement;
    let reasons = judgement.reasons.iter();
    let deciding =
        reasons.filter(|reason| reason.verdict == judgement.verdict || reason.file.is_none());
    show::reasons(deciding, &[])
}

/// Whether the host says that the call ran. Permitted is not the same as done.
fn done_report(entry: &Entry, model: &Model) -> Row {
    match entry.done_at {
        Some(at) if entry.has_failed => Row::of(
            ThemeRole::Error,
            format!("failed at {}", show::time(at, model.now)),
        ),
        Some(at) if entry.was_let_through() => Row::of(
            ThemeRole::Text,
            format!("reported done at {}", show::time(at, model.now)),
        ),
        Some(_) => Row::of(ThemeRole::Error, "reported done all the same"),
        None if entry.origin == Origin::SelfReported => {
            Row::of(ThemeRole::Dim, "not known: the agent tagged this itself")
        }
        None => Row::of(ThemeRole::Dim, "not reported"),
    }
}
