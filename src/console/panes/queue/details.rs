//! All that the owner needs in order to answer.

use std::collections::BTreeSet;

use crate::base::{last_part, short_path};
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row, call, show};
use crate::platform::project::LayerFile;
use crate::records::{Ask, Origin};
use crate::rules::Sources;
use crate::rules::policy::Response;
use crate::services::owner::Change;

pub fn nothing() -> (Row, Doc) {
    let mut doc = Doc::of(
        Ink::Text,
        "When an agent in any project needs your yes, its ask shows here. To see one, run this in another terminal:",
    );
    doc.gap();
    doc.add(Row::default().pad(2).hang().put(
        Ink::Accent,
        "alignment ask --label \"Clear the cache\" --categories delete",
    ));
    (Row::default(), doc)
}

pub fn ask(
    ask: &Ask,
    ticked: &BTreeSet<usize>,
    cursor: Option<usize>,
    model: &Model,
) -> (Row, Doc) {
    let (entry, asked, is_open) = (
        &ask.entry,
        ask.asked_steps(),
        ask.can_be_answered(model.now),
    );
    let title = show::title(entry.who())
        .dim(format!(" · {} · ", last_part(&entry.project)))
        .text(ask.status(model.now));
    let mut doc = Doc::default();
    if entry.is_plan {
        doc.extend(call::text(&entry.label));
    }
    for (index, step) in entry.steps.iter().enumerate() {
        let mut rows = call::rows(step);
        if let Some(first) = rows.first_mut().filter(|_| entry.is_plan) {
            let is_at = is_open && cursor.or(asked.first().copied()) == Some(index);
            let mark = match is_open && asked.contains(&index) {
                true => Row::of(
                    Ink::Accent,
                    if ticked.contains(&index) {
                        "[x] "
                    } else {
                        "[ ] "
                    },
                ),
                false => Row::of(Ink::Text, " ")
                    .join(show::outcome_glyph(step.outcome))
                    .text(" "),
            };
            doc.gap();
            doc.focus = if is_at && cursor.is_some() {
                Some(doc.rows.len())
            } else {
                doc.focus
            };
            *first = Row::of(Ink::Accent, if is_at { "▸" } else { " " })
                .join(mark)
                .dim(format!("{}. ", index + 1))
                .hang()
                .join(first.clone());
        }
        doc.extend(rows);
        let mut limits = step.judgement.limits.clone();
        limits.retain(|limit| {
            step.judgement
                .deciding()
                .all(|cited| (&cited.file, cited.line) != (&limit.file, Some(limit.line)))
        });
        doc.extend(show::reasons(step.judgement.deciding(), &limits));
    }
    doc.gap();
    doc.extend(
        ask.answer
            .iter()
            .flat_map(|(_, answer)| &answer.note)
            .map(|note| Row::field("Note").text(note)),
    );
    if is_open {
        let then = if entry.mode == Some(Response::AskAndContinue) {
            "carries on without it"
        } else {
            "stops"
        };
        doc.add(Row::field("On a no").text(format!(
            "it is refused; the agent reads your note and {then}"
        )));
    }
    let tagger = if entry.origin == Origin::SelfReported {
        " · tagged by the agent itself"
    } else {
        ""
    };
    doc.add(Row::field("Where").dim(format!("{}{tagger}", model.place(&entry.directory))));
    doc.extend(entry.task.iter().map(|task| Row::field("Task").dim(task)));
    (title, doc)
}

pub fn change(Change { found, comparison }: &Change) -> (Row, Doc) {
    let (state, meanwhile) = match (&found.disk, &found.accepted) {
        (None, _) => (
            "was removed",
            "The accepted version applies until you accept that it is gone.",
        ),
        (_, None) => (
            "has never been accepted",
            "Until you accept it, almost every step needs your yes.",
        ),
        _ => (
            "changed outside the console",
            "What is stricter holds already. What is looser waits for you.",
        ),
    };
    let mut doc = Doc::of(Ink::Dim, meanwhile);
    doc.gap();
    if found.accepted.is_some() {
        doc.extend(show::comparison(comparison).rows);
        doc.heading("Text");
    }
    let none = Sources::default();
    doc.extend(show::text_diff(
        found.accepted_sources().unwrap_or(&none),
        found.disk.as_ref().unwrap_or(&none),
    ));
    (
        show::title(short_path(&found.file.path)).text(format!(" {state}")),
        doc,
    )
}

pub fn stale(found: &LayerFile) -> (Row, Doc) {
    let mut doc = Doc::of(
        Ink::Dim,
        "It stays in force. Read it through, and a yes sets `reviewed` to today.",
    );
    doc.gap();
    doc.extend(
        found
            .disk
            .iter()
            .flat_map(|disk| disk.rules.lines())
            .map(|line| Row::of(Ink::Text, line)),
    );
    (
        show::title(short_path(&found.file.path)).text(" is due for review"),
        doc,
    )
}
