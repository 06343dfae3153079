//! An agent's action in full, with the part that earned each tag marked.

use super::{Row, show};
use crate::base::{Span, excerpt};
use crate::console::theme::Ink;
use crate::records::EntryStep;
use crate::rules::policy::{Tag, TagGroup};

/// Past this many lines, what matters could be out of sight.
const AT_A_GLANCE: usize = 6;

pub fn text(text: &str) -> Vec<Row> {
    show::lines_of(text)
        .into_iter()
        .map(|line| Row::of(Ink::Strong, line.of(text)))
        .collect()
}

pub fn rows(step: &EntryStep) -> Vec<Row> {
    let action = step.command.as_deref().unwrap_or(&step.label);
    let marks = Tag::grouped(&step.tags);
    let lines = show::lines_of(action.trim_end_matches('\n'));
    let is_numbered = lines.len() > AT_A_GLANCE;
    let is_long = is_numbered || action.len() > AT_A_GLANCE * 72;

    let mut rows = Vec::new();
    if !action.starts_with(&step.label) {
        rows.extend(text(&step.label));
    }
    // The tagged parts of a long action are listed first, so that padding cannot push them out of sight.
    if is_long {
        for TagGroup { span, facts, .. } in marks.iter().take(AT_A_GLANCE) {
            let head = Row::field(format!("at {}", line_index(&lines, span.start) + 1));
            rows.push(
                head.put(Ink::Warning, facts)
                    .text(format!("  {}", excerpt(span.of(action)))),
            );
        }
    }
    let mut marks = marks.iter().peekable();
    for (index, line) in lines.iter().enumerate() {
        let number = if is_numbered {
            format!("{:>3} ", index + 1)
        } else {
            String::new()
        };
        let ink = if index == 0 || !is_long {
            Ink::Strong
        } else {
            Ink::Text
        };
        let mut row = Row::of(ink, line.of(action));
        let mut notes = Vec::new();
        while let Some(group) = marks.next_if(|group| line_index(&lines, group.span.start) <= index)
        {
            let marked = show::within(*line, group.span);
            row.inks
                .extend([(marked, Ink::Warning), (marked, Ink::Mark)]);
            notes.push(tag_note(number.len(), group, action, *line));
        }
        rows.push(Row::of(Ink::Dim, number).hang().join(row));
        rows.extend(notes);
    }
    rows.push(Row::field("Step").put(Ink::Category, step.step.describe()));
    rows
}

/// The index of the line that holds the byte offset.
fn line_index(lines: &[Span], offset: usize) -> usize {
    lines
        .partition_point(|line| line.start <= offset)
        .saturating_sub(1)
}

/// The note under a line: its tags, and the way to them through scripts, or else the part that earned them.
fn tag_note(indent: usize, group: &TagGroup, action: &str, line: Span) -> Row {
    let note = Row::of(Ink::Dim, " ".repeat(indent) + "└ ")
        .hang()
        .put(Ink::Warning, &group.facts);
    let part = group.span.of(action);
    match &group.chain {
        Some(chain) => note.text(format!("  {chain}")),
        None if part.len() < line.of(action).len() => note.dim(format!("  {}", excerpt(part))),
        None => note,
    }
}
