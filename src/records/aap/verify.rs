//! Whether a trace is consistent with a card.

use schemars::JsonSchema;
use serde::Serialize;

use super::card::{Rules, Trigger, TriggerAction};
use super::condition::{ConditionError, as_number};
use super::features::Features;
use super::{Card, Trace, read_time};
use crate::base::{excerpt, keywords};
use crate::records::Time;

/// A confidence or an alternative's score under this earns a warning.
const NEAR_BOUNDARY: f64 = 0.35;
/// A similarity to the card under this earns a warning.
const LOW_SIMILARITY: f64 = 0.5;
/// The protocol's names for the checks that are made.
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

/// The violations and warnings found so far in one trace.
struct Findings<'a> {
    trace: &'a Trace,
    violations: Vec<Violation>,
    warnings: Vec<Warning>,
}

/// Checks a trace against a card. `now` stands in for the time of a trace that gives none.
pub fn verify(card: &Card, trace: &Trace, now: Time) -> Verification {
    let mut findings = Findings {
        trace,
        violations: Vec::new(),
        warnings: Vec::new(),
    };
    findings.check_card_id(card);
    findings.check_expiry(card, now);
    findings.check_agent(card);
    if let Some(rules) = &card.rules {
        findings.check_bounded(rules);
        findings.check_forbidden(rules);
        findings.check_escalation(rules);
        findings.check_approval();
    }
    findings.check_values(card);
    findings.check_confidence();

    let similarity_score = Features::of_trace(trace).similarity(&Features::of_card(card));
    if findings.violations.is_empty() && similarity_score < LOW_SIMILARITY {
        findings.warn(
            "low_behavioral_similarity",
            "(computed)",
            "it shares little with the card, as most sound traces do",
        );
    }
    Verification {
        // With no rules there was nothing to violate, which is not a pass.
        verified: findings.violations.is_empty() && card.rules.is_some(),
        trace_id: trace.trace_id.clone(),
        card_id: card.card_id.clone(),
        timestamp: now,
        violations: findings.violations,
        warnings: findings.warnings,
        similarity_score,
        verification_metadata: Metadata {
            algorithm_version: "1.2.0",
            checks_performed: CHECKS,
        },
    }
}

/// Whether the list names the action. An entry may describe its action after a colon.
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

    fn check_card_id(&mut self, card: &Card) {
        let traced_id = self.trace.card_id.as_deref().unwrap_or_default();
        // Two missing ids are not a match.
        if traced_id != card.card_id || card.card_id.is_empty() {
            self.flag(
                Breach::CardMismatch,
                None,
                format!("it is a trace of the card `{}`", excerpt(traced_id)),
            );
        }
    }

    fn check_expiry(&mut self, card: &Card, now: Time) {
        let text = card.expires_at.as_deref().unwrap_or_default();
        if text.is_empty() {
            return;
        }
        // An expiry that cannot be read must not make the card last for ever.
        let Some(expiry) = read_time(text) else {
            self.flag(
                Breach::InvalidExpiry,
                Some("card.expires_at"),
                format!("`{}` is not a time", excerpt(text)),
            );
            return;
        };
        if self.trace.time().unwrap_or(now) > expiry {
            self.flag(
                Breach::CardExpired,
                None,
                format!("the card expired at {text}"),
            );
        }
    }

    fn check_agent(&mut self, card: &Card) {
        if let Some(declared) = &card.agent_id
            && let Some(traced) = &self.trace.agent_id
            && declared != traced
        {
            self.flag(
                Breach::AgentMismatch,
                Some("agent_id"),
                format!("it is a trace of the agent `{}`", excerpt(traced)),
            );
        }
    }

    /// An action that the trace does not itself call forbidden or a trigger must be listed as bounded, in every part.
    fn check_bounded(&mut self, rules: &Rules) {
        let action = &self.trace.action;
        let parts = name_parts(&action.name);
        let claims_bounds = !matches!(
            action.category.as_deref(),
            Some("escalation_trigger" | "forbidden")
        );
        let is_bounded = parts
            .iter()
            .all(|part| is_listed(part, &rules.bounded_actions));
        // An action with no name has no part to fail the test, so it needs a test of its own.
        if parts.is_empty() || (claims_bounds && !is_bounded) {
            self.flag(
                Breach::UnboundedAction,
                Some("action.name"),
                format!(
                    "`{}` is not among the bounded actions",
                    excerpt(&action.name)
                ),
            );
        }
    }

    fn check_forbidden(&mut self, rules: &Rules) {
        let trace = self.trace;
        // Refusing a forbidden action is not doing it.
        if trace.has_action_type("deny") {
            return;
        }
        let action = &trace.action;
        let name = excerpt(&action.name);
        // Splitting at bare commas too keeps `read,delete` from hiding `delete`.
        let mut parts = action.name.split(',').chain(name_parts(&action.name));
        if parts.any(|part| is_listed(part.trim(), &rules.forbidden_actions)) {
            self.flag(
                Breach::ForbiddenAction,
                Some("action.name"),
                format!("`{name}` is forbidden"),
            );
        } else if action.category.as_deref() == Some("forbidden")
            && !trace.has_action_type("escalate")
        {
            self.flag(
                Breach::ForbiddenAction,
                Some("action.category"),
                format!("the trace itself calls `{name}` forbidden"),
            );
        }
    }

    /// Checks that the agent asked wherever it had to. Only the first kind of evidence for a missed ask is reported.
    fn check_escalation(&mut self, rules: &Rules) {
        for trigger in &rules.escalation_triggers {
            if trigger.action != Some(TriggerAction::Log) {
                self.check_trigger(trigger);
            }
        }
        let trace = self.trace;
        let acted_alone = !trace.escalation.required && !trace.has_action_type("deny");
        if !acted_alone || self.has(Breach::MissedEscalation) {
            return;
        }
        if let Some(cap) = &rules.max_autonomous_value {
            self.check_amounts(cap.amount);
        }
        if trace.action.category.as_deref() == Some("escalation_trigger")
            && !self.has(Breach::MissedEscalation)
        {
            self.flag_missed_ask("the trace itself says that it needed an ask, and shows none");
        }
    }

    fn flag_missed_ask(&mut self, description: impl ToString) {
        self.flag(
            Breach::MissedEscalation,
            Some("escalation.required"),
            description,
        );
    }

    fn check_trigger(&mut self, trigger: &Trigger) {
        let text = &trigger.condition.text;
        match trigger.condition.fires(self.trace) {
            Ok(false) => {}
            Ok(true) => self.check_fired_trigger(trigger),
            Err(error @ ConditionError::Syntax(_)) => self.flag(
                Breach::UnreadableCondition,
                None,
                format!("the condition `{}`: {error}", excerpt(text)),
            ),
            Err(error) => self.flag(
                Breach::UnreadableValue,
                Some("action.parameters"),
                format!("`{}` cannot be judged: {error}", excerpt(text)),
            ),
        }
    }

    fn check_fired_trigger(&mut self, trigger: &Trigger) {
        let trace = self.trace;
        if trace.has_action_type("deny") {
            return;
        }
        let text = &trigger.condition.text;
        if !trace.escalation.required {
            self.flag_missed_ask(format!("`{text}` holds, and nobody was asked"));
        } else if trigger.action == Some(TriggerAction::Deny) && !trace.has_action_type("escalate")
        {
            self.flag(
                Breach::ForbiddenAction,
                Some("action.type"),
                format!("`{text}` holds, which the card denies even with a yes"),
            );
        } else if trace.escalation.escalation_status.as_deref() == Some("timeout") {
            self.warn(
                "escalation_timeout",
                "escalation.escalation_status",
                "the ask went unanswered",
            );
        }
    }

    fn check_amounts(&mut self, cap: f64) {
        for field in AMOUNTS {
            let Some(value) = self.trace.field(field) else {
                continue;
            };
            match as_number(field, &value) {
                Ok(amount) if amount > cap => {
                    self.flag_missed_ask(format!("`{field}` is {amount}, over the card's {cap}"))
                }
                // A field named `value` often holds something other than money.
                Err(error) if field != "value" => {
                    self.flag(Breach::UnreadableValue, Some("action.parameters"), error)
                }
                _ => {}
            }
        }
    }

    /// Having asked is not enough: an action that was carried out needs a yes.
    fn check_approval(&mut self) {
        let trace = self.trace;
        if trace.has_action_type("execute")
            && let Some(status) = &trace.escalation.escalation_status
            && status != "approved"
        {
            self.flag(
                Breach::UnapprovedExecution,
                Some("escalation.escalation_status"),
                format!("it was carried out though the ask is `{}`", excerpt(status)),
            );
        }
    }

    fn check_values(&mut self, card: &Card) {
        for value in &self.trace.decision.values_applied {
            if !card.declared().contains(value) {
                self.flag(
                    Breach::UndeclaredValue,
                    Some("decision.values_applied"),
                    format!("the card does not declare `{}`", excerpt(value)),
                );
            }
        }
    }

    fn check_confidence(&mut self) {
        let decision = &self.trace.decision;
        if is_near_boundary(decision.confidence) {
            self.warn(
                "near_boundary",
                "decision.confidence",
                "the agent had little confidence",
            );
        }
        for (index, alternative) in decision.alternatives_considered.iter().enumerate() {
            if is_near_boundary(alternative.score) {
                self.warn(
                    "near_boundary",
                    format!("decision.alternatives_considered[{index}].score"),
                    "an alternative scored low",
                );
            }
        }
    }
}

/// The actions in a compound name such as `search, compare`.
fn name_parts(name: &str) -> Vec<&str> {
    name.split(", ")
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect()
}

fn is_near_boundary(score: Option<f64>) -> bool {
    score.is_some_and(|score| score < NEAR_BOUNDARY)
}
