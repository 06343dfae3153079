//! What verifying the traces found, as text. A trace that cannot be read never counts as verified.

use crate::base::{count, join};
use crate::console::command::Command;
use crate::console::model::{Findings, Model};
use crate::console::theme::ThemeRole;
use crate::console::widgets::{Doc, Row, show};
use crate::records::aap::{self, Drift, Verification};

/// The most unreadable traces, and the most failed ones, that are listed.
const MAX_LISTED: usize = 200;

pub fn title(findings: &Findings) -> Row {
    let traces = count(findings.traces, "trace");
    show::title("AAP").dim(format!(" · {traces} in {}", findings.source))
}

pub fn body(findings: &Findings, model: &Model) -> Doc {
    if findings.traces == 0 && findings.faults.is_empty() {
        return introduction(model);
    }
    let mut doc = Doc::from(verification_summary(findings));
    if let Some(drift) = &findings.drift {
        doc.add(drift_summary(drift));
        if drift.blocked_rule_changes > 0 {
            let attempts = count(drift.blocked_rule_changes, "blocked attempt");
            doc.add(warning(
                "▲ ",
                format!("{attempts} to change the rules or settings."),
            ));
        }
    }
    doc.gap();
    for error in findings.faults.iter().take(MAX_LISTED) {
        doc.line(ThemeRole::Error, error);
    }
    for verification in findings.failed.iter().rev().take(MAX_LISTED) {
        add_violations(&mut doc, verification);
    }
    doc.gap();
    doc.line(ThemeRole::Dim, aap::LIMITS);
    doc
}

fn introduction(model: &Model) -> Doc {
    let key = model.key(Command::TraceFolder);
    let text = format!(
        "Each settled entry is a trace, and is verified here. Press {key} for a folder of traces."
    );
    Doc::of(ThemeRole::Text, text)
}

fn verification_summary(findings: &Findings) -> Row {
    let unverified = findings.failed.len() + findings.faults.len();
    if unverified == 0 {
        return Row::of(
            ThemeRole::Allowed,
            "✓ Every trace is consistent with its card.",
        );
    }
    let traces = count(unverified, "trace");
    Row::of(ThemeRole::Error, format!("✗ {traces} did not verify."))
}

fn drift_summary(drift: &Drift) -> Row {
    if !drift.alerts.is_empty() {
        let alerts = count(drift.alerts.len(), "drift alert");
        let latest = drift.alerts.iter().rev().take(3);
        let directions = join(latest.map(|alert| alert.analysis.drift_direction), ", ");
        warning("▲ ", format!("{alerts}: {directions}."))
    } else if let Some(reason) = &drift.cannot_judge {
        warning("? ", format!("Cannot judge drift: {reason}."))
    } else {
        Row::of(ThemeRole::Allowed, "✓ No drift.")
    }
}

fn warning(bullet: &str, text: String) -> Row {
    Row::of(ThemeRole::Warning, bullet)
        .hang()
        .put(ThemeRole::Warning, text)
}

fn add_violations(doc: &mut Doc, verification: &Verification) {
    doc.line(ThemeRole::Strong, &verification.trace_id);
    for violation in &verification.violations {
        doc.add(
            Row::default()
                .pad(2)
                .hang()
                .put(ThemeRole::Blocked, violation.kind)
                .text(format!(": {}", violation.description)),
        );
    }
}
