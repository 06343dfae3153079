//! Writing a decision, and how a check reads.

use super::{Field, Form};
use crate::base::{Keyword, excerpt, join};
use crate::console::intent::Intent;
use crate::console::theme::Ink;
use crate::console::widgets::call::text;
use crate::console::widgets::{Doc, Row};
use crate::records::{CheckOutcome, CheckStatus, Decision, DecisionScope, DecisionStatus};

/// `project` is another than the open one for a decision that is kept from its ask.
pub fn form(decision: Decision, project: Option<std::path::PathBuf>) -> Form {
    let fields = vec![
        Field::text(
            "title",
            &decision.title,
            "What was decided, in a few words.",
        ),
        Field::text(
            "summary",
            decision.summary.replace('\n', " "),
            "The rule itself, in plain sentences. This is what the judge reads.",
        ),
        Field::one_of(
            "scope",
            DecisionScope::names(),
            decision.scope,
            "An organisation's decision holds in every project.",
        ),
        Field::one_of(
            "status",
            DecisionStatus::names(),
            decision.status,
            "Only an active one can be conflicted with.",
        ),
        Field::text(
            "supersedes",
            "",
            "The id of the decision that this one replaces.",
        ),
        Field::text("where", join(&decision.url, ""), "Where it was decided."),
    ];
    let title = if decision.id.is_empty() {
        "Add a decision".into()
    } else {
        format!("Edit {}", decision.id)
    };
    Form::new(title, "keep", fields, move |values, model| {
        let summary = values
            .given("summary")
            .filter(|typed| *typed != decision.summary.replace('\n', " ").trim());
        let status = values
            .read("status", str::parse)?
            .unwrap_or(decision.status);
        let kept = Decision {
            id: decision.id.clone(),
            title: values.given("title").ok_or("Give it a title.")?,
            summary: summary.unwrap_or_else(|| {
                if values.get("summary").is_empty() {
                    String::new()
                } else {
                    decision.summary.clone()
                }
            }),
            scope: values.read("scope", str::parse)?.unwrap_or(decision.scope),
            superseded_by: decision
                .superseded_by
                .clone()
                .filter(|_| status != DecisionStatus::Active),
            url: values.given("where"),
            status,
        };
        Ok((
            Doc::default(),
            Intent::KeepDecision(
                project
                    .clone()
                    .unwrap_or_else(|| model.open.project.clone()),
                kept.into(),
                values.given("supersedes"),
            ),
        ))
    })
}

pub fn status(outcome: &CheckOutcome) -> Row {
    let (ink, glyph) = match outcome.status {
        CheckStatus::Conflicting => (Ink::Blocked, '✗'),
        CheckStatus::Unknown => (Ink::Ask, '?'),
        CheckStatus::Aligned | CheckStatus::NoContext => (Ink::Allowed, '✓'),
    };
    Row::of(ink, format!("{glyph} {}", outcome.status))
}

pub fn details(content: &str, outcome: &CheckOutcome) -> Doc {
    let mut doc = Doc::default();
    let mut proposal = text(content.trim());
    // A long proposal goes last, so that what was found is seen first.
    doc.extend(proposal.extract_if(.., |_| content.len() < 400));
    doc.gap();
    for conflict in &outcome.conflicts {
        doc.add(
            Row::field("Against")
                .put(Ink::Blocked, &conflict.title)
                .dim(format!(
                    " ({}, {})",
                    conflict.decision_id, conflict.severity
                )),
        );
        doc.add(Row::field("").text(&conflict.reason));
    }
    doc.extend(outcome.conflicts.is_empty().then(|| {
        Row::field("Result").text(
            outcome
                .message
                .split(" This is NOT")
                .next()
                .unwrap_or_default(),
        )
    }));
    let others = outcome.relevant_decisions.iter().filter(|near| {
        outcome
            .conflicts
            .iter()
            .all(|conflict| conflict.decision_id != near.decision.id)
    });
    for (index, near) in others.take(5).enumerate() {
        let overridden = near.decision.is_overridden().then(|| {
            format!(
                "  {}{}",
                near.decision.status,
                join(
                    near.decision
                        .superseded_by
                        .iter()
                        .map(|id| format!(" by {id}")),
                    ""
                )
            )
        });
        doc.add(
            Row::field(if index == 0 { "Nearest" } else { "" })
                .text(&near.decision.title)
                .put(Ink::Warning, join(overridden, ""))
                .dim(format!(
                    "  {}",
                    excerpt(&near.decision.summary.replace('\n', " "))
                )),
        );
    }
    doc.gap();
    doc.extend(proposal);
    doc
}
