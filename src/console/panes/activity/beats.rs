//! How a task's story looks: its title, what it changed, and a row for each beat.

use super::entry;
use crate::base::{count, excerpt, join, on_one_line};
use crate::console::model::Model;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Row, show};
use crate::records::{Beat, Decider, Entry, Outcome, Story};
use crate::rules::policy::{Amount, Response};

/// No row is this wide, and a label can be a megabyte long.
const MAX_LABEL_CHARS: usize = 400;
const MAX_FILES_NAMED: usize = 40;

pub fn title(story: &Story, model: &Model) -> Row {
    let task = model.tasks.find(&story.task);
    let name = task.map_or(story.task.id.as_str(), |task| task.name());
    let mut title =
        show::title(on_one_line(name, 40)).dim(format!(" · {}", count(story.calls, "call")));
    if story.asks > 0 {
        title = title.dim(format!(" · {}", count(story.asks, "ask")));
    }
    if story.failures > 0 {
        title = title
            .dim(" · ")
            .put(ThemeRole::Error, format!("{} failed", story.failures));
    }
    if story.spend > Amount::ZERO {
        title = title.dim(" · spent ").put(ThemeRole::Amount, story.spend);
    }
    title
}

pub fn changed(story: &Story) -> Row {
    let row = Row::field("Changed");
    match story.changed.len() {
        0 => row.dim("no file"),
        1..=3 => row.text(join(&story.changed, "  ")),
        all => {
            let named = story.changed.iter().take(MAX_FILES_NAMED);
            row.put(ThemeRole::Strong, count(all, "file"))
                .text(format!("  {}", join(named, "  ")))
        }
    }
}

pub fn row(beat: &Beat, model: &Model) -> Row {
    let time = Row::of(ThemeRole::Dim, show::time(beat.at(), model.now)).pad(7);
    match beat {
        Beat::Prompt { text, .. } => time
            .put(ThemeRole::Accent, "› ")
            .put(ThemeRole::Strong, on_one_line(text, MAX_LABEL_CHARS)),
        Beat::Note(note) => {
            let state = if note.is_heard {
                "your note "
            } else {
                "your note · not read yet "
            };
            time.put(ThemeRole::Accent, "» ")
                .text(on_one_line(&note.text, MAX_LABEL_CHARS))
                .tail(Row::of(ThemeRole::Accent, state))
        }
        Beat::Reads { labels, files, .. } => {
            let text = match (labels.as_slice(), files.len()) {
                ([only], 0) => on_one_line(only, MAX_LABEL_CHARS),
                (_, 0) => format!("looked around, in {}", count(labels.len(), "call")),
                (_, 1) => format!("read {}", excerpt(&join(files, ""))),
                (_, all) => format!("read {}", count(all, "file")),
            };
            time.dim(format!("  {text}"))
        }
        Beat::Call(call) => {
            let label = call
                .label
                .replace(&format!("{}/", call.directory.display()), "");
            time.join(entry::glyph(call))
                .text(on_one_line(&label, MAX_LABEL_CHARS))
                .join(show::amount(call))
                .tail(remarks(call, model))
        }
    }
}

/// What is worth knowing of a call at a glance. For one that simply ran, that is nothing.
fn remarks(call: &Entry, model: &Model) -> Row {
    let mut remarks: Vec<(ThemeRole, &str)> = Vec::new();
    if let Some(decision) = decision(call) {
        remarks.push((call.outcome.into(), decision));
    }
    if call.mode == Some(Response::Report) {
        remarks.push((ThemeRole::Warning, "to report"));
    }
    if call.has_failed {
        remarks.push((ThemeRole::Error, "failed"));
    } else if call.done_at.is_some() && !call.was_let_through() {
        remarks.push((ThemeRole::Error, "ran all the same"));
    }
    if model.undoable.contains(&call.id) {
        remarks.push((ThemeRole::Accent, "can undo"));
    }
    let mut row = Row::default();
    for (role, remark) in remarks {
        if !row.text.is_empty() {
            row = row.dim(" · ");
        }
        row = row.put(role, remark);
    }
    row.text(" ")
}

fn decision(call: &Entry) -> Option<&'static str> {
    let words = match (call.outcome, call.decided_by) {
        (Outcome::Permitted, Some(Decider::Owner)) => "your yes",
        (Outcome::Permitted, Some(Decider::Grant)) => "your grant",
        (Outcome::Permitted, _) => return None,
        (Outcome::Refused, Some(Decider::Owner)) => "your no",
        (Outcome::Refused, _) if call.was_paused() => "paused",
        (Outcome::Refused, _) => "blocked",
        (Outcome::Pending, _) => "asked",
        (Outcome::HandedOff, _) => "asked in its host",
        (Outcome::Expired, _) => "ran out",
        (Outcome::Withdrawn, _) => "withdrawn",
    };
    Some(words)
}
