//! How the core's results read on screen, the same in every pane.

use chrono::Local;
use similar::{ChangeTag, TextDiff};

use super::{Doc, Row};
use crate::base::{Finding, Severity, Span, count, join, thousands};
use crate::console::theme::Ink;
use crate::records::{Entry, Outcome, Time};
use crate::rules::compare::{Comparison, Direction, Flip, Replay, ToRead};
use crate::rules::eval::PackResult;
use crate::rules::policy::{Amount, Judgement, LimitToRead, Mark, Reason, Syntax, Verdict};
use crate::rules::{Part, Sources};

pub fn title(text: impl std::fmt::Display) -> Row {
    Row::of(Ink::Strong, text)
}

/// The time of day for today, else the date.
pub fn time(at: Time, now: Time) -> String {
    let (at, now) = (at.with_timezone(&Local), now.with_timezone(&Local));
    at.format(if at.date_naive() == now.date_naive() {
        "%H:%M"
    } else {
        "%m-%d"
    })
    .to_string()
}

/// `share` is from 0 to 1. Anything over 0 shows, and only all of it fills the bar.
pub fn bar(share: f64, length: usize, ink: Ink) -> Row {
    let filled = ((share * length as f64) as usize)
        .max(usize::from(share > 0.0))
        .min(length);
    Row::of(ink, "■".repeat(filled)).put(Ink::Border, "·".repeat(length - filled))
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

/// Its example, and the rules behind it.
pub fn flip_details(flip: &Flip) -> Vec<Row> {
    let field = |name| Row::of(Ink::Dim, format!("    {name} ")).hang();
    let reasons = [("was", &flip.reasons_before), ("now", &flip.reasons)]
        .into_iter()
        .filter(|(_, all)| !all.is_empty());
    let example = field("e.g.").dim(flip.step.step.describe());
    [example]
        .into_iter()
        .chain(reasons.map(|(name, all)| field(name).text(" ").hang().dim(join(all, "; "))))
        .collect()
}

pub fn summary(comparison: &Comparison) -> Row {
    let tally = |direction: Direction| match comparison.count(direction) {
        0 if direction == Direction::Looser => Row::of(Ink::Stricter, "Nothing is looser"),
        0 => Row::default(),
        rows => Row::of(
            direction,
            format!("{} {rows} {direction}", direction.glyph()),
        ),
    };
    tally(Direction::Looser)
        .text("   ")
        .join(tally(Direction::Stricter))
}

/// Everything looser, then everything stricter, then what is only to be read.
pub fn changes(comparison: &Comparison, details: fn(&Flip) -> Vec<Row>) -> Vec<Row> {
    let mut rows = Vec::new();
    for direction in [Direction::Looser, Direction::Stricter, Direction::Same] {
        for one in comparison
            .flips
            .iter()
            .filter(|flip| flip.direction == direction)
        {
            rows.push(flip(one));
            rows.extend(details(one));
        }
        rows.extend(
            comparison
                .to_read
                .iter()
                .filter(|item| item.direction == direction)
                .map(to_read),
        );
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
                Ink::Warning,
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
    let looser = result
        .cases
        .iter()
        .filter(|case| case.direction.loosens())
        .count();
    match (looser, result.failed) {
        (_, 0) => Row::of(Ink::Allowed, result.summary()),
        (0, _) => Row::of(Ink::Warning, result.summary()),
        _ => Row::of(
            Ink::Looser,
            format!("{}, {looser} looser", result.summary()),
        ),
    }
}

pub fn replay(replay: &Replay) -> Row {
    let waiting = if replay.pending > 0 {
        format!(", {} waiting now", replay.pending)
    } else {
        String::new()
    };
    match (replay.steps, replay.flipped) {
        (0, _) => Row::of(Ink::Dim, "nothing recorded yet"),
        (steps, 0) => Row::of(
            Ink::Text,
            format!("none of {} would flip", thousands(steps)),
        ),
        (steps, flipped) => Row::of(
            Ink::Warning,
            format!(
                "{} of {} would flip{waiting}",
                thousands(flipped),
                thousands(steps)
            ),
        ),
    }
}

/// The reasons that decided, and the limits to read.
pub fn reasons<'a>(
    reasons: impl IntoIterator<Item = &'a Reason>,
    limits: &[LimitToRead],
) -> Vec<Row> {
    let elsewhere = |file: &Option<String>| {
        file.as_ref()
            .filter(|file| *file != Part::Rules.path())
            .map(|file| format!(" in {file}"))
    };
    let reason = |reason: &Reason| {
        let setting = reason.setting.map(|setting| format!(" ({setting})"));
        let head = Row::field(
            reason
                .line
                .map_or("Rule".into(), |line| format!("line {line}")),
        );
        head.put(reason.verdict, &reason.text)
            .dim(join(setting.into_iter().chain(elsewhere(&reason.file)), ""))
    };
    let limit = |limit: &LimitToRead| {
        Row::field("Limit").text(&limit.text).dim(format!(
            " (line {}{})",
            limit.line,
            join(elsewhere(&limit.file), "")
        ))
    };
    reasons
        .into_iter()
        .map(reason)
        .chain(limits.iter().map(limit))
        .collect()
}

pub fn judgement(judgement: &Judgement) -> Vec<Row> {
    let mode = judgement
        .mode
        .map(|mode| format!(" ({mode})"))
        .unwrap_or_default();
    let head = Row::field("Verdict")
        .join(verdict(judgement.verdict))
        .dim(mode);
    [head]
        .into_iter()
        .chain(reasons(&judgement.reasons, &judgement.limits))
        .collect()
}

/// One line of a rules file, highlighted. `marks` are those of the whole text.
pub fn highlighted(text: &str, line: Span, marks: &[Mark]) -> Row {
    let own = marks
        .iter()
        .skip(marks.partition_point(|mark| mark.place.span.start < line.start));
    let ink = |mark: &Mark| {
        let ink = match mark.syntax {
            Syntax::Heading => Ink::Heading,
            Syntax::Key => Ink::Key,
            Syntax::Bullet | Syntax::Comment => Ink::Dim,
            Syntax::Category => Ink::Category,
            Syntax::Amount => Ink::Amount,
            Syntax::Verdict(verdict) => verdict.into(),
            Syntax::Prose => Ink::Text,
        };
        (within(line, mark.place.span), ink)
    };
    let inks = own
        .take_while(|mark| mark.place.span.start <= line.end)
        .map(ink)
        .collect();
    Row {
        text: line.of(text).into(),
        inks,
        hang: 2,
        tail: None,
    }
}

/// A span of a text, as a span of one of its lines.
pub fn within(line: Span, span: Span) -> Span {
    Span::new(
        span.start.saturating_sub(line.start),
        span.end.saturating_sub(line.start),
    )
}

pub fn lines_of(text: &str) -> Vec<Span> {
    let mut start = 0;
    let span = |line: &str| {
        start += line.len() + 1;
        Span::new(start - line.len() - 1, start - 1)
    };
    text.split('\n').map(span).collect()
}

/// The lines that differ, with the words that differ marked.
pub fn text_diff(old: &Sources, new: &Sources) -> Vec<Row> {
    let mut rows = Vec::new();
    for part in Part::ALL {
        let [old, new] = [old, new].map(|sources| super::Buffer::new(sources.text(part), 0));
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_millis(200))
            .diff_lines(old.text(), new.text());
        for (index, group) in diff.grouped_ops(1).iter().enumerate() {
            rows.push(Row::of(
                Ink::Dim,
                if index == 0 { part.path() } else { "   …" },
            ));
            for change in group.iter().flat_map(|op| diff.iter_inline_changes(op)) {
                let (sign, ink) = match change.tag() {
                    ChangeTag::Delete => ('-', Ink::Amount),
                    ChangeTag::Insert => ('+', Ink::Note),
                    ChangeTag::Equal => (' ', Ink::Dim),
                };
                let number = change
                    .new_index()
                    .or(change.old_index())
                    .unwrap_or_default()
                    + 1;
                let mut row = Row::of(Ink::Dim, format!("{number:>4} "))
                    .put(ink, format!("{sign} "))
                    .hang();
                for (differs, words) in change.iter_strings_lossy() {
                    let start = row.text.len();
                    row = row.put(ink, words.trim_end_matches('\n'));
                    let marks =
                        [Ink::Mark, Ink::Strong].map(|ink| (Span::new(start, row.text.len()), ink));
                    row.inks.extend(marks.into_iter().filter(|_| differs));
                }
                rows.push(row);
            }
        }
    }
    rows
}

/// What an entry spends, to follow its label in a list.
pub fn amount(entry: &Entry) -> Row {
    Row::of(
        Ink::Amount,
        if entry.total() > Amount::ZERO {
            format!("  {}", entry.total())
        } else {
            String::new()
        },
    )
}
