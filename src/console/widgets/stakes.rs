//! What a call puts at stake and why the agent wants it, in the order in which the owner decides.

use super::Row;
use crate::base::cut;
use crate::console::theme::ThemeRole;
use crate::records::{AskContext, StakeLine, Stakes, Topic};

/// The room for the names after a line's text. With more, the line about undo could slip out of sight at 80x24.
const ROOM_FOR_ITEMS: usize = 96;
const ROOM_FOR_ITEMS_IN_A_CROWD: usize = 36;
const CROWD: usize = 4;
const MAX_MESSAGE_LINES: usize = 6;

/// The text of a message comes after the line about undo, since it can be long.
pub fn rows(stakes: &Stakes) -> Vec<Row> {
    let room = if stakes.lines.len() > CROWD {
        ROOM_FOR_ITEMS_IN_A_CROWD
    } else {
        ROOM_FOR_ITEMS
    };
    let mut rows = Vec::new();
    let mut message = Vec::new();
    for (heading, line) in stakes.headed_lines() {
        if line.topic == Topic::Says {
            message.extend(message_rows(&line.text));
        } else {
            rows.push(line_row(&heading, line, room));
        }
    }
    if message.len() <= 2 {
        rows.append(&mut message);
    }
    rows.extend(undo_row(stakes));
    rows.extend(message);
    rows
}

fn line_row(heading: &str, line: &StakeLine, room: usize) -> Row {
    let role = match line.topic {
        Topic::Spends => ThemeRole::Amount,
        topic if topic.is_loss() || topic == Topic::Unknown => ThemeRole::Warning,
        _ => ThemeRole::Strong,
    };
    let mut row = Row::field(heading).put(role, &line.text);
    let mut used = 0;
    for item in &line.items {
        let length = item.chars().count();
        if used > 0 && used + length > room {
            return row.dim("  …");
        }
        used += length + 2;
        row = row.text(format!("  {}", cut(item, room)));
    }
    row
}

fn message_rows(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if index == MAX_MESSAGE_LINES {
            rows.push(Row::field("").dim("…"));
            break;
        }
        rows.push(Row::field(if index == 0 { "Says" } else { "" }).text(line));
    }
    rows
}

fn undo_row(stakes: &Stakes) -> Option<Row> {
    let (answer, why) = stakes.undo.split_once(':')?;
    let role = if stakes.undoable {
        ThemeRole::Allowed
    } else {
        ThemeRole::Blocked
    };
    Some(Row::field("Undo").put(role, answer).text(format!(":{why}")))
}

/// The agent's side of the story. It is in quotes, since nothing vouches for it.
pub fn context_rows(context: &AskContext) -> Vec<Row> {
    let mut rows = Vec::new();
    for (heading, words) in [("Agent", &context.reason), ("You said", &context.prompt)] {
        if let Some(words) = words {
            rows.push(Row::field(heading).text(format!("\"{words}\"")));
        }
    }
    if !context.earlier_calls.is_empty() {
        rows.push(Row::field("Before").dim(context.earlier_calls.join(" · ")));
    }
    rows
}

pub fn diff_rows(stakes: &Stakes) -> Vec<Row> {
    let rows = stakes
        .diff
        .iter()
        .map(|line| Row::of(diff_role(line), line));
    rows.collect()
}

pub fn diff_role(line: &str) -> ThemeRole {
    match line.chars().next() {
        Some('-') => ThemeRole::Amount,
        Some('+') => ThemeRole::Note,
        _ => ThemeRole::Dim,
    }
}
