//! Whether a trace is consistent with a card.

use schemars::JsonSchema;
use serde::Serialize;

use super::card::{Rules, TriggerAction};
use super::condition::as_number;
use super::features::Features;
use super::{Card, Trace, read_time};
use crate::base::{excerpt, keywords};
use crate::records::Time;

const NEAR_BOUNDARY: f64 = 0.35;
const LOW_SIMILARITY: f64 = 0.5;
const CHECKS: [&str; 7] = [
    "card_reference",
    "card_expiration",
    "autonomy",
    "forbidden",
    "escalation",
    "values",
    "behavioral_similarity",
];
/// The fields that `max_autonomous_value` is held against. The protocol names none.
const AMOUNTS: [&str; 6] = [
    "amount",
    "value",
    "cost",
    "price",
    "total",
    "purchase_value",
];

keywords! {
    /// The first six are the reference's. The rest are what it lets pass.
    pub enum Breach as "violation" {
        CardMismatch = "card_mismatch",
        CardExpired = "card_expired",
        UnboundedAction = "unbounded_action",
        ForbiddenAction = "forbidden_action",
        MissedEscalation = "missed_escalation",
        UndeclaredValue = "undeclared_value",
        AgentMismatch = "agent_mismatch",
        InvalidExpiry = "invalid_expiry",
        UnreadableCondition = "unreadable_condition",
        UnreadableValue = "unreadable_value",
        UnapprovedExecution = "unapproved_execution",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Violation {
    #[serde(rename = "type")]
    pub kind: Breach,
    pub severity: &'static str,
    pub description: String,
    pub trace_field: Option<&'static str>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Warning {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub description: String,
    pub trace_field: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Verification {
    pub verified: bool,
    pub trace_id: String,
    pub card_id: String,
    pub timestamp: Time,
    pub violations: Vec<Violation>,
    pub warnings: Vec<Warning>,
    pub similarity_score: f64,
    verification_metadata: Metadata,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
struct Metadata {
    algorithm_version: &'static str,
    checks_performed: [&'static str; 7],
}

struct Findings<'a> {
    trace: &'a Trace,
    violations: Vec<Violation>,
    warnings: Vec<Warning>,
}

/// `now` stands in for a trace that does not say when it was.
pub fn verify(card: &Card, trace: &Trace, now: Time) -> Verification {
    let mut found = Findings {
        trace,
        violations: Vec::new(),
        warnings: Vec::new(),
    };
    found.identity(card, now);
    if let Some(rules) = &card.rules {
        found.action(rules);
        found.escalation(rules);
    }
    found.values(card);
    let similarity_score = Features::of_trace(trace).similarity(&Features::of_card(card));
    if found.violations.is_empty() && similarity_score < LOW_SIMILARITY {
        found.warn(
            "low_behavioral_similarity",
            "(computed)",
            "it shares little with the card, as most sound traces do",
        );
    }
    Verification {
        verified: found.violations.is_empty() && card.rules.is_some(),
        trace_id: trace.trace_id.clone(),
        card_id: card.card_id.clone(),
        timestamp: now,
        violations: found.violations,
        warnings: found.warnings,
        similarity_score,
        verification_metadata: Metadata {
            algorithm_version: "1.2.0",
            checks_performed: CHECKS,
        },
    }
}

/// An entry may describe its action after a colon.
fn is_listed(name: &str, list: &[String]) -> bool {
    list.iter().any(|entry| {
        entry == name
            || entry
                .split_once(':')
                .is_some_and(|(head, _)| !head.is_empty() && head.trim() == name)
    })
}

impl Findings<'_> {
    fn flag(
        &mut self,
        kind: Breach,
        trace_field: Option<&'static str>,
        description: impl ToString,
    ) {
        let severity = match kind {
            Breach::CardMismatch
            | Breach::ForbiddenAction
            | Breach::AgentMismatch
            | Breach::UnapprovedExecution => "critical",
            Breach::UndeclaredValue => "medium",
            _ => "high",
        };
        self.violations.push(Violation {
            kind,
            severity,
            description: description.to_string(),
            trace_field,
        });
    }

    fn warn(&mut self, kind: &'static str, trace_field: impl ToString, description: &str) {
        self.warnings.push(Warning {
            kind,
            description: description.into(),
            trace_field: trace_field.to_string(),
        });
    }

    fn has(&self, kind: Breach) -> bool {
        self.violations
            .iter()
            .any(|violation| violation.kind == kind)
    }

    fn identity(&mut self, card: &Card, now: Time) {
        let trace = self.trace;
        if trace.card_id.as_ref() != Some(&card.card_id) || card.card_id.is_empty() {
            self.flag(
                Breach::CardMismatch,
                None,
                format!(
                    "it is a trace of the card `{}`",
                    excerpt(trace.card_id.as_deref().unwrap_or_default())
                ),
            );
        }
        match card
            .expires_at
            .as_deref()
            .filter(|text| !text.is_empty())
            .map(|text| (text, read_time(text)))
        {
            Some((text, None)) => self.flag(
                Breach::InvalidExpiry,
                Some("card.expires_at"),
                format!("`{}` is not a time", excerpt(text)),
            ),
            Some((text, Some(end))) if trace.time().unwrap_or(now) > end => self.flag(
                Breach::CardExpired,
                None,
                format!("the card expired at {text}"),
            ),
            _ => {}
        }
        if let Some((_, theirs)) = card
            .agent_id
            .as_ref()
            .zip(trace.agent_id.as_ref())
            .filter(|(ours, theirs)| ours != theirs)
        {
            self.flag(
                Breach::AgentMismatch,
                Some("agent_id"),
                format!("it is a trace of the agent `{}`", excerpt(theirs)),
            );
        }
    }

    /// Refusing an action is never the action.
    fn action(&mut self, rules: &Rules) {
        let (action, name) = (&self.trace.action, excerpt(&self.trace.action.name));
        let parts: Vec<_> = action
            .name
            .split(", ")
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect();
        let claims_bounds = !matches!(
            action.category.as_deref(),
            Some("escalation_trigger" | "forbidden")
        );
        if parts.is_empty()
            || (claims_bounds
                && !parts
                    .iter()
                    .all(|part| is_listed(part, &rules.bounded_actions)))
        {
            self.flag(
                Breach::UnboundedAction,
                Some("action.name"),
                format!("`{name}` is not among the bounded actions"),
            );
        }
        if action
            .name
            .split(',')
            .chain(parts)
            .any(|part| is_listed(part.trim(), &rules.forbidden_actions))
            && !self.trace.is("deny")
        {
            self.flag(
                Breach::ForbiddenAction,
                Some("action.name"),
                format!("`{name}` is forbidden"),
            );
        } else if action.category.as_deref() == Some("forbidden")
            && !self.trace.is("deny")
            && !self.trace.is("escalate")
        {
            self.flag(
                Breach::ForbiddenAction,
                Some("action.category"),
                format!("the trace itself calls `{name}` forbidden"),
            );
        }
    }

    fn escalation(&mut self, rules: &Rules) {
        let (trace, required) = (self.trace, Some("escalation.required"));
        let (was_asked, status) = (
            trace.escalation.required,
            trace.escalation.escalation_status.as_deref(),
        );
        for trigger in rules
            .escalation_triggers
            .iter()
            .filter(|trigger| trigger.action != Some(TriggerAction::Log))
        {
            let text = &trigger.condition.text;
            match trigger.condition.fires(trace) {
                Err(why) => self.flag(
                    Breach::UnreadableCondition,
                    None,
                    format!("the condition `{}`: {why}", excerpt(text)),
                ),
                Ok(Err(why)) => self.flag(
                    Breach::UnreadableValue,
                    Some("action.parameters"),
                    format!("`{}` cannot be judged: {why}", excerpt(text)),
                ),
                Ok(Ok(false)) => {}
                Ok(Ok(true)) if trace.is("deny") => {}
                Ok(Ok(true)) if !was_asked => self.flag(
                    Breach::MissedEscalation,
                    required,
                    format!("`{text}` holds, and nobody was asked"),
                ),
                Ok(Ok(true))
                    if trigger.action == Some(TriggerAction::Deny) && !trace.is("escalate") =>
                {
                    self.flag(
                        Breach::ForbiddenAction,
                        Some("action.type"),
                        format!("`{text}` holds, which the card denies even with a yes"),
                    );
                }
                Ok(Ok(true)) if status == Some("timeout") => self.warn(
                    "escalation_timeout",
                    "escalation.escalation_status",
                    "the ask went unanswered",
                ),
                Ok(Ok(true)) => {}
            }
        }
        let acted_alone = !was_asked && !trace.is("deny") && !self.has(Breach::MissedEscalation);
        for (cap, field) in rules
            .max_autonomous_value
            .iter()
            .filter(|_| acted_alone)
            .flat_map(|cap| AMOUNTS.map(|field| (cap.amount, field)))
        {
            match trace.field(field).map(|value| as_number(field, &value)) {
                Some(Ok(amount)) if amount > cap => self.flag(
                    Breach::MissedEscalation,
                    required,
                    format!("`{field}` is {amount}, over the card's {cap}"),
                ),
                Some(Err(why)) if field != "value" => {
                    self.flag(Breach::UnreadableValue, Some("action.parameters"), why)
                }
                _ => {}
            }
        }
        if acted_alone
            && trace.action.category.as_deref() == Some("escalation_trigger")
            && !self.has(Breach::MissedEscalation)
        {
            self.flag(
                Breach::MissedEscalation,
                required,
                "the trace itself says that it needed an ask, and shows none",
            );
        }
        if let Some(status) = status.filter(|status| trace.is("execute") && *status != "approved") {
            self.flag(
                Breach::UnapprovedExecution,
                Some("escalation.escalation_status"),
                format!("it was carried out though the ask is `{}`", excerpt(status)),
            );
        }
    }

    fn values(&mut self, card: &Card) {
        let decision = &self.trace.decision;
        for value in decision
            .values_applied
            .iter()
            .filter(|value| !card.declared().contains(value))
        {
            self.flag(
                Breach::UndeclaredValue,
                Some("decision.values_applied"),
                format!("the card does not declare `{}`", excerpt(value)),
            );
        }
        if decision
            .confidence
            .is_some_and(|confidence| confidence < NEAR_BOUNDARY)
        {
            self.warn(
                "near_boundary",
                "decision.confidence",
                "the agent had little confidence",
            );
        }
        for (index, _) in decision
            .alternatives_considered
            .iter()
            .enumerate()
            .filter(|(_, one)| one.score.is_some_and(|score| score < NEAR_BOUNDARY))
        {
            self.warn(
                "near_boundary",
                format!("decision.alternatives_considered[{index}].score"),
                "an alternative scored low",
            );
        }
    }
}
