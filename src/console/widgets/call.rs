//! An agent's action in full, with the part that earned each tag marked.

use super::{Doc, Row, show, stakes};
use crate::base::{Span, cut, excerpt};
use crate::console::theme::ThemeRole;
use crate::records::{Entry, EntryStep, Topic};
use crate::rules::policy::{Tag, TagGroup};

/// Past this many lines, what matters could be out of sight.
const AT_A_GLANCE: usize = 6;
/// The most that a call may take above its stakes.
const UNFOLDED_LINES: usize = 3;
/// What fits on a line at 80 columns.
const LINE_CHARS: usize = 72;

pub fn text(text: &str) -> Vec<Row> {
    show::lines_of(text)
        .into_iter()
        .map(|line| Row::of(ThemeRole::Strong, line.of(text)))
        .collect()
}

/// One action with what is at stake, the agent's side, and then `rules`. A long call is folded to a few lines, and
/// follows in full at the end, so that its length cannot push the stakes out of sight.
pub fn with_stakes(entry: &Entry, step: &EntryStep, rules: Vec<Row>) -> Doc {
    let action = step.command.as_deref().unwrap_or(&step.label);
    let has_stakes = !entry.stakes.lines.is_empty();
    let is_folded = has_stakes
        && (is_taller_than(action, UNFOLDED_LINES) || is_repeated_by_stakes(entry, step));

    let mut doc = Doc::default();
    if is_folded {
        doc.extend(folded(step, action));
    } else if has_stakes {
        doc.extend(marked_lines(step, Notes::OnlySurprising));
    } else {
        doc.extend(marked_lines(step, Notes::All));
    }
    doc.extend(stakes::rows(&entry.stakes));
    doc.extend(stakes::context_rows(&entry.context));
    doc.extend(rules);
    doc.add(step_row(step));
    if !entry.stakes.diff.is_empty() {
        doc.heading("What changes");
        doc.extend(stakes::diff_rows(&entry.stakes));
    }
    if is_folded {
        doc.heading("The whole call");
        doc.extend(marked_lines(step, Notes::All));
    }
    doc
}

/// An action that has no stakes, such as a step of a plan.
pub fn rows(step: &EntryStep) -> Vec<Row> {
    let mut rows = marked_lines(step, Notes::All);
    rows.push(step_row(step));
    rows
}

fn step_row(step: &EntryStep) -> Row {
    Row::field("Step").put(ThemeRole::Category, step.step.describe())
}

fn is_taller_than(action: &str, lines: usize) -> bool {
    action.trim_end().lines().count() > lines || action.len() > lines * LINE_CHARS
}

/// A tool's arguments or a file's new text, which the stakes lay out better.
fn is_repeated_by_stakes(entry: &Entry, step: &EntryStep) -> bool {
    let mut topics = entry.stakes.lines.iter().map(|line| line.topic);
    let lays_out_arguments = topics.any(|topic| matches!(topic, Topic::Runs | Topic::Says));
    step.command.is_some() && (lays_out_arguments || !entry.stakes.diff.is_empty())
}

/// The start of the call, and the first parts further down that earned a tag.
fn folded(step: &EntryStep, action: &str) -> Vec<Row> {
    let first_line = step.label.trim().lines().next().unwrap_or_default();
    let shown = cut(first_line, 2 * LINE_CHARS - 30);
    let mut rows = vec![Row::of(ThemeRole::Strong, &shown).dim("  (in full below)")];
    let lines = show::lines_of(action);
    let groups = Tag::grouped(&step.tags);
    let unseen = groups
        .iter()
        .filter(|group| group.span.end > shown.len() || is_surprising(group));
    for group in unseen.take(2) {
        rows.push(listed_mark(group, action, &lines));
    }
    rows
}

fn listed_mark(group: &TagGroup, action: &str, lines: &[Span]) -> Row {
    let part = match &group.chain {
        Some(chain) => chain.into(),
        None => excerpt(group.span.of(action)),
    };
    Row::field(format!("at {}", line_index(lines, group.span.start) + 1))
        .put(ThemeRole::Warning, &group.facts)
        .text(format!("  {part}"))
}

/// Which tags are spelled out under their line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Notes {
    All,
    /// The stakes say the rest.
    OnlySurprising,
}

fn is_surprising(group: &TagGroup) -> bool {
    group.chain.is_some() || group.is_in_doubt
}

fn marked_lines(step: &EntryStep, notes_wanted: Notes) -> Vec<Row> {
    let action = step.command.as_deref().unwrap_or(&step.label);
    let marks = Tag::grouped(&step.tags);
    let lines = show::lines_of(action.trim_end_matches('\n'));
    let is_numbered = lines.len() > AT_A_GLANCE;
    let is_long = is_taller_than(action, AT_A_GLANCE);
    let is_diff = step.command.is_some()
        && (step.label.starts_with("edit ") || step.label.starts_with("patch "));

    let mut rows = Vec::new();
    if !action.starts_with(&step.label) {
        rows.extend(text(&step.label));
    }
    // The tagged parts of a long action are listed first, so that padding cannot push them out of sight.
    if is_long {
        for group in marks.iter().take(AT_A_GLANCE) {
            rows.push(listed_mark(group, action, &lines));
        }
    }
    let mut marks = marks.iter().peekable();
    for (index, line) in lines.iter().enumerate() {
        let number = if is_numbered {
            format!("{:>3} ", index + 1)
        } else {
            String::new()
        };
        let role = if is_diff && line.of(action).starts_with(['+', '-']) {
            stakes::diff_role(line.of(action))
        } else if index == 0 || !is_long {
            ThemeRole::Strong
        } else {
            ThemeRole::Text
        };
        let mut row = Row::of(role, line.of(action));
        let mut notes = Vec::new();
        while let Some(group) = marks.next_if(|group| line_index(&lines, group.span.start) <= index)
        {
            let marked = show::within(*line, group.span);
            row.roles
                .extend([(marked, ThemeRole::Warning), (marked, ThemeRole::Mark)]);
            if notes_wanted == Notes::All || is_surprising(group) {
                notes.push(tag_note(number.len(), group, action, *line));
            }
        }
        rows.push(Row::of(ThemeRole::Dim, number).hang().join(row));
        rows.extend(notes);
    }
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
    let note = Row::of(ThemeRole::Dim, " ".repeat(indent) + "└ ")
        .hang()
        .put(ThemeRole::Warning, &group.facts);
    let part = group.span.of(action);
    match &group.chain {
        Some(chain) => note.text(format!("  {chain}")),
        None if part.len() < line.of(action).len() => note.dim(format!("  {}", excerpt(part))),
        None => note,
    }
}
