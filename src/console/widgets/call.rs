//! An agent's action in full, with the part that earned each tag marked.

use super::{Row, show};
use crate::base::excerpt;
use crate::console::theme::Ink;
use crate::records::EntryStep;
use crate::rules::policy::Tag;

/// Past this many lines, what matters could be out of sight.
const AT_A_GLANCE: usize = 6;

pub fn text(text: &str) -> Vec<Row> {
    show::lines_of(text)
        .into_iter()
        .map(|line| Row::of(Ink::Strong, line.of(text)))
        .collect()
}

pub fn rows(step: &EntryStep) -> Vec<Row> {
    let shown = step.command.as_deref().unwrap_or(&step.label);
    let (marks, lines) = (
        Tag::by_span(&step.tags),
        show::lines_of(shown.trim_end_matches('\n')),
    );
    let line_of = |offset: usize| {
        lines
            .partition_point(|line| line.start <= offset)
            .saturating_sub(1)
    };
    let mut rows = if shown.starts_with(&step.label) {
        Vec::new()
    } else {
        text(&step.label)
    };
    let is_long = lines.len() > AT_A_GLANCE || shown.len() > AT_A_GLANCE * 72;
    for (span, facts) in marks.iter().filter(|_| is_long).take(AT_A_GLANCE) {
        let head = Row::field(format!("at {}", line_of(span.start) + 1)).put(Ink::Warning, facts);
        rows.push(head.text(format!("  {}", excerpt(span.of(shown)))));
    }
    let mut marks = marks.iter().peekable();
    for (index, line) in lines.iter().enumerate() {
        let number = Row::of(
            Ink::Dim,
            if lines.len() > AT_A_GLANCE {
                format!("{:>3} ", index + 1)
            } else {
                String::new()
            },
        );
        let mut row = Row::of(
            if index == 0 || !is_long {
                Ink::Strong
            } else {
                Ink::Text
            },
            line.of(shown),
        );
        let mut notes = Vec::new();
        while let Some((span, facts)) = marks.next_if(|(span, _)| line_of(span.start) <= index) {
            row.inks
                .extend([Ink::Warning, Ink::Mark].map(|ink| (show::within(*line, *span), ink)));
            let part = Some(span.of(shown)).filter(|part| part.len() < line.range().len());
            let part = part
                .map(|part| format!("  {}", excerpt(part)))
                .unwrap_or_default();
            notes.push(
                Row::of(Ink::Dim, " ".repeat(number.text.len()) + "└ ")
                    .hang()
                    .put(Ink::Warning, facts)
                    .dim(part),
            );
        }
        rows.push(number.hang().join(row));
        rows.extend(notes);
    }
    rows.push(Row::field("Step").put(Ink::Category, step.step.describe()));
    rows
}
