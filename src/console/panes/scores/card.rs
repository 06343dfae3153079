//! The scorecard, and the protocol's findings, as text.

use crate::base::{Keyword, count, join};
use crate::console::command::Command;
use crate::console::model::{Findings, Model, Scoring};
use crate::console::theme::Ink;
use crate::console::widgets::{Doc, Row, show, width};
use crate::records::Witness;
use crate::records::aap;
use crate::records::score::CheckScore;

pub fn scorecard(scores: &Scoring, model: &Model, room: u16) -> (Row, Doc) {
    let (card, mut doc) = (&scores.card, Doc::default());
    let title = match (card.score, card.meets_bar) {
        (Some(score), Some(true)) => show::title("Score ")
            .put(Ink::Stricter, format!("{score:.1} ✓"))
            .text(format!(" meets the bar of {}", card.bar)),
        (Some(score), _) => show::title("Score ")
            .put(Ink::Looser, format!("{score:.1} ✗"))
            .text(format!(" is under the bar of {}", card.bar)),
        _ => show::title("No score yet"),
    };
    doc.extend(scores.fault.iter().map(|why| Row::of(Ink::Error, why)));
    if card.checks.is_empty() {
        let [bind, record, import] =
            [Command::Bind, Command::RecordRun, Command::Import].map(|command| model.key(command));
        doc.line(
            Ink::Text,
            format!(
                "Press {bind} to let the ledger measure checks by itself, {record} to mark a \
                 finished task, or {import} to import results."
            ),
        );
    }
    let column = card
        .checks
        .iter()
        .map(|check| width(&check.check))
        .max()
        .unwrap_or(0)
        .min(24)
        + 2;
    let length = usize::from(room).saturating_sub(column + 44).clamp(6, 30);
    let row = |check: &CheckScore| {
        let rate = check.pass_rate.unwrap_or(0.0);
        let ink = if !check.counted {
            Ink::Dim
        } else if rate * 100.0 < card.bar.to_string().parse().unwrap_or(0.0) {
            Ink::Warning
        } else {
            Ink::Allowed
        };
        let remarks = [
            (!check.counted, "too few runs"),
            (check.not_in_file, "not in the file"),
            (scores.runs.bindings.contains_key(&check.check), "by ledger"),
        ];
        let row = Row::of(Ink::Text, &check.check)
            .pad(column)
            .hang()
            .join(show::bar(rate, length, ink))
            .put(ink, format!("{:>5.0}%", rate * 100.0));
        row.dim(format!(
            "{:>8}  weight {}  {}",
            format!("{}/{}", check.passed, check.runs),
            check.weight,
            join(
                remarks.iter().filter(|(is, _)| *is).map(|(_, text)| text),
                ", "
            )
        ))
    };
    doc.extend(card.checks.iter().map(row));
    doc.gap();
    let runs_by = |witness: &Witness| {
        let runs: usize = scores
            .runs
            .results
            .iter()
            .filter(|result| result.witness == *witness)
            .map(|result| result.runs as usize)
            .sum();
        (runs > 0).then(|| format!("{runs} {}", witness.name().replace('_', "-")))
    };
    let fields = [
        (
            "Formula",
            Ink::Text,
            card.score.map(|_| card.formula.clone()).unwrap_or_default(),
        ),
        (
            "Weakest",
            Ink::Text,
            join(
                card.weakest
                    .iter()
                    .filter(|check| check.passed < check.runs)
                    .map(|check| &check.check),
                ", ",
            ),
        ),
        ("No runs", Ink::Warning, card.missing.join(", ")),
        (
            "Caveat",
            Ink::Warning,
            join(
                card.why_provisional
                    .iter()
                    .filter(|_| card.score.is_some())
                    .map(|why| format!("provisional: {why}")),
                "",
            ),
        ),
        (
            "Runs",
            Ink::Dim,
            join(Witness::ALL.iter().filter_map(runs_by), " · "),
        ),
    ];
    doc.extend(
        fields
            .into_iter()
            .filter(|(.., text)| !text.is_empty())
            .map(|(name, ink, text)| Row::field(name).put(ink, text)),
    );
    (title, doc)
}

pub fn findings(findings: &Findings, model: &Model) -> (Row, Doc) {
    let title = show::title("AAP").dim(format!(
        " · {} in {}",
        count(findings.traces, "trace"),
        findings.source
    ));
    let mut doc = Doc::default();
    if findings.traces == 0 && findings.faults.is_empty() {
        return (
            title,
            Doc::of(
                Ink::Text,
                format!(
                    "Each settled entry is a trace, and is verified here. Press {} for a folder of traces.",
                    model.key(Command::TraceFolder)
                ),
            ),
        );
    }
    doc.add(match findings.failed.len() + findings.faults.len() {
        0 => Row::of(Ink::Allowed, "✓ Every trace is consistent with its card."),
        failed => Row::of(
            Ink::Error,
            format!("✗ {} did not verify.", count(failed, "trace")),
        ),
    });
    doc.extend(findings.drift.iter().map(|drift| {
        match (&drift.cannot_judge, drift.alerts.len()) {
            (_, alerts @ 1..) => Row::of(Ink::Warning, "▲ ").hang().put(
                Ink::Warning,
                format!(
                    "{}: {}.",
                    count(alerts, "drift alert"),
                    join(
                        drift
                            .alerts
                            .iter()
                            .rev()
                            .take(3)
                            .map(|alert| alert.analysis.drift_direction),
                        ", "
                    )
                ),
            ),
            (Some(why), _) => Row::of(Ink::Warning, "? ")
                .hang()
                .put(Ink::Warning, format!("Cannot judge drift: {why}.")),
            _ => Row::of(Ink::Allowed, "✓ No drift."),
        }
    }));
    doc.gap();
    doc.extend(
        findings
            .faults
            .iter()
            .take(200)
            .map(|why| Row::of(Ink::Error, why)),
    );
    for result in findings.failed.iter().rev().take(200) {
        doc.line(Ink::Strong, &result.trace_id);
        doc.extend(result.violations.iter().map(|one| {
            Row::default()
                .pad(2)
                .hang()
                .put(Ink::Blocked, one.kind)
                .text(format!(": {}", one.description))
        }));
    }
    doc.gap();
    doc.line(Ink::Dim, aap::LIMITS);
    (title, doc)
}
