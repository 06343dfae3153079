//! The panel that shows all that the owner needs in order to answer.
//! It shows the judgement that was recorded with an ask, and never judges again.

use super::checklist::Checklist;
use crate::base::{last_part, short_path};
use crate::console::model::Model;
use crate::console::overlays::{decisions, grants};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, call, show};
use crate::platform::project::LayerFile;
use crate::records::{Ask, AskState, Entry, EntryStep, Grant, Origin, ProposalCheck, Time};
use crate::rules::Sources;
use crate::rules::policy::{Judgement, Response};
use crate::services::owner::{Change, RecordsChange};

/// The contents of the panel for one row of the Queue.
#[derive(Default)]
pub struct Details {
    pub title: Row,
    pub body: Doc,
}

pub fn empty_queue() -> Details {
    let mut body = Doc::of(
        ThemeRole::Text,
        "When an agent in any project needs your yes, its ask shows here. To see one, run this in another terminal:",
    );
    body.gap();
    body.add(Row::default().pad(2).hang().put(
        ThemeRole::Accent,
        "alignment ask --label \"Clear the cache\" --categories delete",
    ));
    Details {
        title: Row::default(),
        body,
    }
}

pub fn ask(ask: &Ask, checklist: &Checklist, model: &Model) -> Details {
    let entry = &ask.entry;
    let title = show::title(entry.who())
        .dim(format!(" · {} · ", entry.place()))
        .text(ask.status(model.now));

    let mut body = Doc::default();
    if entry.is_plan {
        add_plan(&mut body, ask, checklist);
    } else {
        for step in &entry.steps {
            body.extend(call::with_stakes(entry, step, reasons(&step.judgement)).rows);
        }
    }

    body.gap();
    if let Some((_, answer)) = &ask.answer
        && let Some(note) = &answer.note
    {
        body.add(Row::field("Note").text(note));
    }
    if ask.can_be_answered() && ask.state == AskState::Expired {
        body.add(Row::field("Stalled").text(
            "the agent was told to stop. It hears your answer when it goes on, so give it a nudge",
        ));
    } else if ask.can_be_answered() {
        body.add(effect_of_no(entry));
    }
    body.add(location(entry, model));
    if let Some(task) = entry.task_name() {
        body.add(Row::field("Task").dim(task));
    }
    Details { title, body }
}

/// Adds a plan's label and its numbered steps. Each step that awaits an answer has a checkbox.
fn add_plan(body: &mut Doc, ask: &Ask, checklist: &Checklist) {
    let is_open = ask.can_be_answered();
    let asked_steps = ask.asked_steps();
    let current_step = checklist.current_step(ask);

    body.extend(call::text(&ask.entry.label));
    for (index, step) in ask.entry.steps.iter().enumerate() {
        let mut rows = call::rows(step).into_iter();
        if let Some(first_row) = rows.next() {
            let is_current = is_open && current_step == Some(index);
            let pointer = if is_current { "▸" } else { " " };
            let mark = if is_open && asked_steps.contains(&index) {
                checkbox(checklist, index)
            } else {
                outcome_mark(step)
            };

            body.gap();
            // Following the cursor before the owner moves it would scroll the plan's start away unread.
            if is_current && checklist.cursor.is_some() {
                body.focus = Some(body.rows.len());
            }
            body.add(
                Row::of(ThemeRole::Accent, pointer)
                    .join(mark)
                    .dim(format!("{}. ", index + 1))
                    .hang()
                    .join(first_row),
            );
        }
        body.extend(rows);
        body.extend(reasons(&step.judgement));
    }
}

fn checkbox(checklist: &Checklist, step: usize) -> Row {
    if checklist.ticked.contains(&step) {
        Row::of(ThemeRole::Accent, "[x] ")
    } else {
        Row::of(ThemeRole::Accent, "[ ] ")
    }
}

fn outcome_mark(step: &EntryStep) -> Row {
    Row::of(ThemeRole::Text, " ")
        .join(show::outcome_glyph(step.outcome))
        .text(" ")
}

/// Lists the deciding reasons, and then the limits that none of them cites already.
fn reasons(judgement: &Judgement) -> Vec<Row> {
    let mut uncited_limits = Vec::new();
    for limit in &judgement.limits {
        let is_cited = judgement
            .deciding()
            .any(|reason| reason.file == limit.file && reason.line == Some(limit.line));
        if !is_cited {
            uncited_limits.push(limit.clone());
        }
    }
    show::reasons(judgement.deciding(), &uncited_limits)
}

fn effect_of_no(entry: &Entry) -> Row {
    let reaction = if entry.mode == Some(Response::AskAndContinue) {
        "carries on without it"
    } else {
        "stops"
    };
    Row::field("On a no").text(format!("the agent follows your note, or else {reaction}"))
}

fn location(entry: &Entry, model: &Model) -> Row {
    let caveat = if entry.origin == Origin::SelfReported {
        " · tagged by the agent itself"
    } else {
        ""
    };
    Row::field("Where").dim(format!("{}{caveat}", model.place(&entry.directory)))
}

/// Describes a rules file that differs from its accepted version.
pub fn change(change: &Change) -> Details {
    let layer = &change.found;
    let (state, meanwhile) = if layer.disk.is_none() {
        (
            "was removed",
            "The accepted version applies until you accept that it is gone.",
        )
    } else if layer.accepted.is_none() {
        (
            "has never been accepted",
            "Until you accept it, almost every step needs your yes.",
        )
    } else {
        (
            "changed outside the console",
            "What is stricter holds already. What is looser waits for you.",
        )
    };

    let mut body = Doc::of(ThemeRole::Dim, meanwhile);
    body.gap();
    if layer.accepted.is_some() {
        body.extend(show::comparison(&change.comparison).rows);
        body.heading("Text");
    }
    let empty = Sources::default();
    body.extend(show::text_diff(
        layer.accepted_sources().unwrap_or(&empty),
        layer.disk.as_ref().unwrap_or(&empty),
    ));
    Details {
        title: show::title(short_path(&layer.file.path)).text(format!(" {state}")),
        body,
    }
}

/// Shows the whole of a rules file that is due for review.
pub fn stale_file(layer: &LayerFile) -> Details {
    let mut body = Doc::of(
        ThemeRole::Dim,
        "It stays in force. Read it through, and a yes sets `reviewed` to today.",
    );
    body.gap();
    if let Some(sources) = &layer.disk {
        for line in sources.rules.lines() {
            body.line(ThemeRole::Text, line);
        }
    }
    Details {
        title: show::title(short_path(&layer.file.path)).text(" is due for review"),
        body,
    }
}

pub fn flagged_proposal(check: &ProposalCheck) -> Details {
    let project = last_part(&check.project);
    let title = show::title(&check.agent)
        .dim(format!(" · {project} · {} · ", check.proposal.action_type))
        .join(decisions::status(&check.outcome));
    Details {
        title,
        body: decisions::details(&check.proposal.content, &check.outcome),
    }
}

pub fn records(change: &RecordsChange) -> Details {
    let mut body = Doc::of(ThemeRole::Dim, change.explanation());
    for decision in &change.decisions {
        body.heading(&decision.title);
        body.extend(call::text(&decision.summary));
        if let Some(source) = &decision.url {
            body.add(Row::field("From").dim(source));
        }
    }
    let title = match &change.proposer {
        Some(proposer) => show::title(proposer).text(" proposes a decision"),
        None => show::title("Decisions were dropped"),
    };
    Details {
        title: title.dim(format!(" · {}", last_part(&change.project))),
        body,
    }
}

pub fn grant(grant: &Grant, now: Time) -> Details {
    Details {
        title: show::title(format!("Grant {}", grant.id.0)),
        body: grants::reach(grant, now),
    }
}
