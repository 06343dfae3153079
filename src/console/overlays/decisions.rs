//! The form for a decision, and the text that shows how a proposal fared against the decisions.

use std::path::PathBuf;

use super::{Field, Form, FormError, Values};
use crate::base::{Keyword, excerpt, join};
use crate::console::intent::Intent;
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, call};
use crate::records::{CheckOutcome, CheckStatus, Decision, DecisionScope, DecisionStatus};

/// A proposal of this many bytes or more is shown after the findings, so that they are seen first.
const LONG_PROPOSAL: usize = 400;

/// The most related decisions that are listed.
const MAX_NEAREST: usize = 5;

/// The part of an outcome's message from here on is addressed to the agent.
const START_OF_AGENT_ADVICE: &str = " This is NOT";

/// The form that adds or edits a decision, in `project` or else in the open project.
pub fn form(decision: Decision, project: Option<PathBuf>) -> Form {
    let title = if decision.id.is_empty() {
        "Add a decision".to_owned()
    } else {
        format!("Edit {}", decision.id)
    };
    Form::new(title, "keep", fields(&decision), move |values, model| {
        let edited = read_decision(values, &decision)?;
        let project = project.as_ref().unwrap_or(&model.open.project).clone();
        let intent = Intent::KeepDecision(project, Box::new(edited), values.given("supersedes"));
        Ok((Doc::default(), intent))
    })
}

fn fields(decision: &Decision) -> Vec<Field> {
    vec![
        Field::text(
            "title",
            &decision.title,
            "What was decided, in a few words.",
        ),
        Field::text(
            "summary",
            on_one_line(&decision.summary),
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
    ]
}

fn read_decision(values: &Values<'_>, original: &Decision) -> Result<Decision, FormError> {
    let status = values
        .read("status", str::parse)?
        .unwrap_or(original.status);
    let superseded_by = if status == DecisionStatus::Active {
        None
    } else {
        original.superseded_by.clone()
    };
    Ok(Decision {
        id: original.id.clone(),
        title: values.given("title").ok_or("Give it a title.")?,
        summary: read_summary(values, &original.summary),
        scope: values.read("scope", str::parse)?.unwrap_or(original.scope),
        superseded_by,
        url: values.given("where"),
        status,
    })
}

fn read_summary(values: &Values<'_>, original: &str) -> String {
    let typed = values.get("summary");
    // The field holds one line. A summary that was left alone must not lose its line breaks.
    if !typed.is_empty() && typed == on_one_line(original).trim() {
        original.to_owned()
    } else {
        typed.to_owned()
    }
}

fn on_one_line(text: &str) -> String {
    text.replace('\n', " ")
}

/// Shows a check's status as a glyph and a word.
pub fn status(outcome: &CheckOutcome) -> Row {
    let (role, glyph) = match outcome.status {
        CheckStatus::Conflicting => (ThemeRole::Blocked, '✗'),
        CheckStatus::Unknown => (ThemeRole::Ask, '?'),
        CheckStatus::Aligned | CheckStatus::NoContext => (ThemeRole::Allowed, '✓'),
    };
    Row::of(role, format!("{glyph} {}", outcome.status))
}

/// Shows a proposal with what its check found.
pub fn details(proposal: &str, outcome: &CheckOutcome) -> Doc {
    let proposal_rows = call::text(proposal.trim());
    let mut doc = Doc::default();
    if proposal.len() < LONG_PROPOSAL {
        doc.extend(proposal_rows);
        add_findings(&mut doc, outcome);
    } else {
        add_findings(&mut doc, outcome);
        doc.extend(proposal_rows);
    }
    doc
}

fn add_findings(doc: &mut Doc, outcome: &CheckOutcome) {
    doc.gap();
    for conflict in &outcome.conflicts {
        doc.add(
            Row::field("Against")
                .put(ThemeRole::Blocked, &conflict.title)
                .dim(format!(
                    " ({}, {})",
                    conflict.decision_id, conflict.severity
                )),
        );
        doc.add(Row::field("").text(&conflict.reason));
    }
    if outcome.conflicts.is_empty() {
        doc.add(Row::field("Result").text(message_for_owner(outcome)));
    }

    let nearest = outcome
        .relevant_decisions
        .iter()
        .map(|relevant| &relevant.decision)
        .filter(|decision| !is_in_conflict(decision, outcome))
        .take(MAX_NEAREST);
    for (index, decision) in nearest.enumerate() {
        let name = if index == 0 { "Nearest" } else { "" };
        doc.add(
            Row::field(name)
                .text(&decision.title)
                .put(ThemeRole::Warning, overridden_note(decision))
                .dim(format!("  {}", excerpt(&on_one_line(&decision.summary)))),
        );
    }
    doc.gap();
}

fn message_for_owner(outcome: &CheckOutcome) -> &str {
    match outcome.message.split_once(START_OF_AGENT_ADVICE) {
        Some((message, _)) => message,
        None => &outcome.message,
    }
}

fn is_in_conflict(decision: &Decision, outcome: &CheckOutcome) -> bool {
    outcome
        .conflicts
        .iter()
        .any(|conflict| conflict.decision_id == decision.id)
}

/// Says that a decision no longer holds, and what replaced it. It is empty for one that holds.
fn overridden_note(decision: &Decision) -> String {
    if !decision.is_overridden() {
        return String::new();
    }
    match &decision.superseded_by {
        Some(id) => format!("  {} by {id}", decision.status),
        None => format!("  {}", decision.status),
    }
}
