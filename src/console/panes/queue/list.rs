//! The Queue's two lists: what waits above, and what was granted or answered below.

use std::path::Path;

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::key::Key;
use crate::base::{excerpt, last_part};
use crate::console::model::Model;
use crate::console::theme::Ink;
use crate::console::widgets::{Canvas, Row, Scroll, Selection, show};
use crate::records::{Ask, Outcome, Time};
use crate::services::owner::Item;

/// The most characters of a label that a row shows.
const MAX_LABEL_CHARS: usize = 300;

/// How many rows each of the two lists has.
struct RowCounts {
    upper: usize,
    lower: usize,
}

impl RowCounts {
    fn new(keys: &[Key]) -> Self {
        let upper = keys.iter().filter(|key| key.is_in_waiting_list()).count();
        Self {
            upper,
            lower: keys.len() - upper,
        }
    }

    /// The height of the upper list in a frame of this height. It leaves the lower list a row.
    fn upper_height(&self, frame_height: u16) -> u16 {
        if self.lower == 0 {
            return frame_height.saturating_sub(2).max(1);
        }
        let room = frame_height.saturating_sub(4).max(1);
        (self.upper as u16).max(frame_height / 3).min(room)
    }
}

/// How many lines the lists ask for when they stand above the details.
pub fn wanted_height(keys: &[Key]) -> usize {
    let counts = RowCounts::new(keys);
    if counts.lower == 0 {
        counts.upper
    } else {
        counts.upper + 1 + counts.lower.min(if counts.upper > 2 { 1 } else { 2 })
    }
}

pub fn draw(
    model: &Model,
    canvas: &mut Canvas<'_>,
    area: Rect,
    selection: &Selection<Key>,
    lower_scroll: &Scroll,
) {
    let keys = selection.keys();
    let selected = Some(selection.index());
    let counts = RowCounts::new(keys);
    let [upper, divider, lower] = Layout::vertical([
        Constraint::Length(counts.upper_height(area.height)),
        Constraint::Length(1),
        Constraint::Fill(1),
    ])
    .areas(area.inner(Margin::new(1, 1)));

    canvas.frame(area, &show::title("Waiting"), Ink::Focus);
    canvas.rows(upper, 0..counts.upper, selected, &selection.list, |index| {
        row(model, keys.get(index))
    });
    if counts.lower == 0 {
        return;
    }

    let title = if model.grants.is_empty() {
        "Answered"
    } else {
        "Granted and answered"
    };
    canvas.rule(divider, &show::title(title));
    let lower_rows = counts.upper..keys.len();
    canvas.rows(lower, lower_rows, selected, lower_scroll, |index| {
        row(model, keys.get(index))
    });
}

fn row(model: &Model, key: Option<&Key>) -> Row {
    let Some(key) = key else {
        return Row::default();
    };
    if let Some(item) = key.item(model) {
        match item {
            Item::Ask(ask) => waiting_ask_row(ask, model.now),
            _ => sender_columns(item.kind(), item.project()).text(item.label()),
        }
    } else if let Some(ask) = key.ask(model) {
        settled_ask_row(ask, model)
    } else if let Some(grant) = key.grant(model) {
        Row::of(Ink::Allowed, "✓ ")
            .put(Ink::Accent, "grant ")
            .text(grant)
    } else {
        Row::of(Ink::Dim, "Nothing waits for you.")
    }
}

fn sender_columns(sender: &str, project: &Path) -> Row {
    Row::of(Ink::Strong, excerpt(sender))
        .pad(8)
        .dim(last_part(project))
        .pad(15)
}

fn waiting_ask_row(ask: &Ask, now: Time) -> Row {
    sender_columns(&ask.entry.agent, &ask.entry.project)
        .text(first_line(&ask.entry.label))
        .join(show::amount(&ask.entry))
        .tail(countdown(ask.deadline, now))
}

/// Shows the time that is left to answer, as a warning in the last minute.
fn countdown(deadline: Time, now: Time) -> Row {
    let seconds = (deadline - now).num_seconds().max(0);
    let text = if seconds >= 3600 {
        format!("{} h ", seconds / 3600)
    } else {
        format!("{}:{:02} ", seconds / 60, seconds % 60)
    };
    let ink = if seconds < 60 { Ink::Warning } else { Ink::Dim };
    Row::of(ink, text)
}

fn settled_ask_row(ask: &Ask, model: &Model) -> Row {
    let outcome = match &ask.answer {
        // A yes that the agent has not used yet must not look like a refusal.
        Some((_, answer)) if answer.is_yes() && !ask.used => Outcome::Permitted,
        _ => ask.entry.outcome,
    };
    let row = show::outcome_glyph(outcome)
        .dim(show::time(ask.entry.at, model.now))
        .text(" ")
        .text(first_line(&ask.entry.label))
        .join(show::amount(&ask.entry));
    if model.undoable.contains(&ask.entry.id) {
        row.tail(Row::of(Ink::Accent, "can undo "))
    } else {
        row
    }
}

/// Returns the start of a label's first line, with an ellipsis if more lines follow.
pub fn first_line(label: &str) -> String {
    let (line, rest) = label.trim().split_once('\n').unwrap_or((label, ""));
    let mut text: String = line.chars().take(MAX_LABEL_CHARS).collect();
    if !rest.is_empty() {
        text.push_str(" …");
    }
    text
}
