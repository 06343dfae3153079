//! How the core's results read on screen, the same in every pane.

use chrono::Local;
use similar::{ChangeTag, InlineChange, TextDiff};

use super::{Doc, Row};
use crate::base::{Finding, Severity, Span, count, join, thousands};
use crate::console::theme::ThemeRole;
use crate::records::{Entry, Outcome, Time};
use crate::rules::compare::{Comparison, Direction, Flip, Replay, ToRead};
use crate::rules::eval::PackResult;
use crate::rules::policy::{Amount, Judgement, LimitToRead, Mark, Reason, Syntax, Verdict};
use crate::rules::{Part, Sources};

pub fn title(text: impl std::fmt::Display) -> Row {
    Row::of(ThemeRole::Strong, text)
}

/// The time of day for today, else the date.
pub fn time(at: Time, now: Time) -> String {
    let local = at.with_timezone(&Local);
    let is_today = local.date_naive() == now.with_timezone(&Local).date_naive();
    let format = if is_today { "%H:%M" } else { "%m-%d" };
    local.format(format).to_string()
}

/// `share` is from 0 to 1. Anything over 0 shows, and only all of it fills the bar.
pub fn bar(share: f64, length: usize, role: ThemeRole) -> Row {
    let filled = ((share * length as f64) as usize)
        .max(usize::from(share > 0.0))
        .min(length);
    Row::of(role, "■".repeat(filled)).put(ThemeRole::Border, "·".repeat(length - filled))
}

pub fn verdict(verdict: Verdict) -> Row {
    Row::of(verdict, verdict.short())
}

pub fn outcome_glyph(outcome: Outcome) -> Row {
    let glyph = match outcome {
        Outcome::Permitted => "✓ ",
        Outcome::Refused => "✗ ",
        Outcome::Pending => "? ",
        Outcome::HandedOff => "→ ",
        Outcome::Expired | Outcome::Withdrawn => "○ ",
    };
    Row::of(outcome, glyph)
}

pub fn severity_glyph(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "✗",
        Severity::Warning => "!",
        Severity::Note => "i",
    }
}

pub fn finding(finding: &Finding) -> Row {
    let head = Row::of(finding.severity, severity_glyph(finding.severity))
        .text(" ")
        .hang();
    head.dim(format!("line {}  ", finding.line))
        .text(&finding.message)
}

pub fn bullet(direction: Direction) -> Row {
    Row::of(direction, direction.glyph()).text(" ").hang()
}

pub fn flip(flip: &Flip) -> Row {
    bullet(flip.direction)
        .text(&flip.what)
        .text("  ")
        .join(verdict(flip.before))
        .dim(" → ")
        .join(verdict(flip.after))
}

pub fn to_read(item: &ToRead) -> Row {
    bullet(item.direction).text(&item.text)
}

/// A flip's example, and the rules behind it before and after.
pub fn flip_details(flip: &Flip) -> Vec<Row> {
    let mut rows = vec![detail_label("e.g.").dim(flip.example())];
    for (label, reasons) in [("was", &flip.reasons_before), ("now", &flip.reasons)] {
        if !reasons.is_empty() {
            rows.push(
                detail_label(label)
                    .text(" ")
                    .hang()
                    .dim(join(reasons, "; ")),
            );
        }
    }
    rows
}

fn detail_label(label: &str) -> Row {
    Row::of(ThemeRole::Dim, format!("    {label} ")).hang()
}

pub fn summary(comparison: &Comparison) -> Row {
    tally(comparison, Direction::Looser)
        .text("   ")
        .join(tally(comparison, Direction::Stricter))
}

fn tally(comparison: &Comparison, direction: Direction) -> Row {
    match comparison.count(direction) {
        0 if direction == Direction::Looser => Row::of(ThemeRole::Stricter, "Nothing is looser"),
        0 => Row::default(),
        changes => Row::of(
            direction,
            format!("{} {changes} {direction}", direction.glyph()),
        ),
    }
}

/// Everything looser, then everything stricter, then what is only to be read.
pub fn changes(comparison: &Comparison, details: fn(&Flip) -> Vec<Row>) -> Vec<Row> {
    let mut rows = Vec::new();
    for direction in [Direction::Looser, Direction::Stricter, Direction::Same] {
        for change in &comparison.flips {
            if change.direction == direction {
                rows.push(flip(change));
                rows.extend(details(change));
            }
        }
        for item in &comparison.to_read {
            if item.direction == direction {
                rows.push(to_read(item));
            }
        }
    }
    if rows.is_empty() && !comparison.rules.is_empty() && comparison.errors.new == 0 {
        rows.push(
            bullet(Direction::Same)
                .dim("No verdict flips: other rules or settings decide the same."),
        );
    }
    rows
}

pub fn comparison(comparison: &Comparison) -> Doc {
    let mut doc = Doc::from(summary(comparison));
    for (side, errors) in [
        ("old", comparison.errors.old),
        ("new", comparison.errors.new),
    ] {
        if errors > 0 {
            doc.line(
                ThemeRole::Warning,
                format!(
                    "The {side} version has {}: under it, almost every step asks.",
                    count(errors, "error")
                ),
            );
        }
    }
    doc.extend(changes(comparison, flip_details));
    doc
}

pub fn pack(result: &PackResult) -> Row {
    if result.failed == 0 {
        return Row::of(ThemeRole::Allowed, result.summary());
    }
    let looser = result
        .cases
        .iter()
        .filter(|case| case.direction.loosens())
        .count();
    if looser == 0 {
        return Row::of(ThemeRole::Warning, result.summary());
    }
    Row::of(
        ThemeRole::Looser,
        format!("{}, {looser} looser", result.summary()),
    )
}

pub fn replay(replay: &Replay) -> Row {
    if replay.steps == 0 {
        return Row::of(ThemeRole::Dim, "nothing recorded yet");
    }
    let steps = thousands(replay.steps);
    if replay.flipped == 0 {
        return Row::of(ThemeRole::Text, format!("none of {steps} would flip"));
    }
    let mut text = format!("{} of {steps} would flip", thousands(replay.flipped));
    if replay.pending > 0 {
        text += &format!(", {} waiting now", replay.pending);
    }
    Row::of(ThemeRole::Warning, text)
}

/// The reasons that decided, and the limits to read.
pub fn reasons<'a>(
    reasons: impl IntoIterator<Item = &'a Reason>,
    limits: &[LimitToRead],
) -> Vec<Row> {
    let limits = limits.iter().filter(|limit| !limit.is_beside_the_point);
    reasons
        .into_iter()
        .map(reason_row)
        .chain(limits.map(limit_row))
        .collect()
}

fn reason_row(reason: &Reason) -> Row {
    let mut row = Row::field("Rule").put(reason.verdict, &reason.text);
    if let Some(line) = reason.line {
        return row.dim(format!(
            " (line {line}{})",
            file_suffix(reason.file.as_deref())
        ));
    }
    if let Some(setting) = reason.setting {
        row = row.dim(format!(" ({setting})"));
    }
    row.dim(file_suffix(reason.file.as_deref()))
}

fn limit_row(limit: &LimitToRead) -> Row {
    let file = file_suffix(limit.file.as_deref());
    Row::field("Limit")
        .text(&limit.text)
        .dim(format!(" (line {}{file})", limit.line))
}

/// Names the file that a line is in, unless it is the project's own rules file.
fn file_suffix(file: Option<&str>) -> String {
    match file {
        Some(file) if file == Part::House.path() => " of the house rules".into(),
        Some(file) if file != Part::Rules.path() => format!(" in {file}"),
        _ => String::new(),
    }
}

pub fn judgement(judgement: &Judgement) -> Vec<Row> {
    let mut head = Row::field("Verdict").join(verdict(judgement.verdict));
    if let Some(mode) = judgement.mode {
        head = head.dim(format!(" ({mode})"));
    }
    let mut rows = vec![head];
    rows.extend(reasons(&judgement.reasons, &judgement.limits));
    rows
}

/// One line of a rules file, highlighted. `marks` are those of the whole text.
pub fn highlighted(text: &str, line: Span, marks: &[Mark]) -> Row {
    let first = marks.partition_point(|mark| mark.place.span.start < line.start);
    let roles = marks
        .iter()
        .skip(first)
        .take_while(|mark| mark.place.span.start <= line.end)
        .map(|mark| (within(line, mark.place.span), syntax_role(mark)))
        .collect();
    Row {
        text: line.of(text).into(),
        roles,
        hang: 2,
        tail: None,
    }
}

fn syntax_role(mark: &Mark) -> ThemeRole {
    match mark.syntax {
        Syntax::Heading => ThemeRole::Heading,
        Syntax::Key => ThemeRole::Key,
        Syntax::Bullet | Syntax::Comment => ThemeRole::Dim,
        Syntax::Category => ThemeRole::Category,
        Syntax::Amount => ThemeRole::Amount,
        Syntax::Verdict(verdict) => verdict.into(),
        Syntax::Prose => ThemeRole::Text,
    }
}

/// A span of a text, as a span of one of its lines.
pub fn within(line: Span, span: Span) -> Span {
    Span::new(
        span.start.saturating_sub(line.start),
        span.end.saturating_sub(line.start),
    )
}

/// The span of each line, without its line break.
pub fn lines_of(text: &str) -> Vec<Span> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split('\n') {
        let end = start + line.len();
        lines.push(Span::new(start, end));
        start = end + 1;
    }
    lines
}

/// The lines that differ, with the words that differ marked.
pub fn text_diff(old: &Sources, new: &Sources) -> Vec<Row> {
    let mut rows = Vec::new();
    for part in Part::ALL {
        // A buffer has uniform line ends, so that a change of line ends alone shows as no change.
        let old = super::Buffer::new(old.text(part), 0);
        let new = super::Buffer::new(new.text(part), 0);
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_millis(200))
            .diff_lines(old.text(), new.text());
        for (index, group) in diff.grouped_ops(1).iter().enumerate() {
            let heading = if index == 0 { part.path() } else { "   …" };
            rows.push(Row::of(ThemeRole::Dim, heading));
            for change in group.iter().flat_map(|op| diff.iter_inline_changes(op)) {
                rows.push(diff_row(&change));
            }
        }
    }
    rows
}

fn diff_row(change: &InlineChange<'_, str>) -> Row {
    let (sign, role) = match change.tag() {
        ChangeTag::Delete => ('-', ThemeRole::Amount),
        ChangeTag::Insert => ('+', ThemeRole::Note),
        ChangeTag::Equal => (' ', ThemeRole::Dim),
    };
    let index = change.new_index().or(change.old_index()).unwrap_or(0);
    let mut row = Row::of(ThemeRole::Dim, format!("{:>4} ", index + 1))
        .put(role, format!("{sign} "))
        .hang();
    for (differs, words) in change.iter_strings_lossy() {
        let start = row.text.len();
        row = row.put(role, words.trim_end_matches('\n'));
        if differs {
            let span = Span::new(start, row.text.len());
            row.roles
                .extend([(span, ThemeRole::Mark), (span, ThemeRole::Strong)]);
        }
    }
    row
}

/// What an entry spends, to follow its label in a list.
pub fn amount(entry: &Entry) -> Row {
    if entry.total() > Amount::ZERO {
        Row::of(ThemeRole::Amount, format!("  {}", entry.total()))
    } else {
        Row::default()
    }
}
