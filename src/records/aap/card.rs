//! Anyone's Alignment Card, in either shape, as far as the checks read it.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::condition::Condition;
use super::or_default;
use crate::base::keywords;
use crate::rules::policy::wire::{self, JsonError};

/// Why a document cannot be used as a card.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CardError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("`{name}`: {error}")]
    Block {
        name: &'static str,
        error: JsonError,
    },
    #[error("the card is only a reference to `{0}`: give the card itself")]
    OnlyReference(String),
    #[error("`autonomy` and `autonomy_envelope` differ, so verifiers would disagree: keep one")]
    ConflictingRules,
    #[error("this is not an Alignment Card: it has neither `values.declared` nor rules")]
    NotACard,
    #[error("this is neither a card nor a rules file")]
    NotARulesFile,
    #[error("the card has no rules: add `autonomy` or `autonomy_envelope`")]
    NoRules,
}

/// An agent's declaration of its values and of what it may do.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, expecting = "an Alignment Card, as an object")]
pub struct Card {
    #[serde(deserialize_with = "or_default")]
    pub card_id: String,
    pub(super) agent_id: Option<String>,
    pub(super) expires_at: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub(super) principal: Principal,
    #[serde(deserialize_with = "or_default")]
    pub(super) values: Values,
    #[serde(skip)]
    pub(super) rules: Option<Rules>,
    #[serde(skip)]
    pub(super) audit: Audit,
}

/// Whom the agent acts for.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Principal {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub relationship: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Values {
    pub declared: Option<Vec<String>>,
    #[serde(deserialize_with = "or_default")]
    pub conflicts_with: Vec<String>,
}

/// What the agent may do alone, what it must ask about, and what it must never do.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct Rules {
    #[serde(deserialize_with = "or_default")]
    pub bounded_actions: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub forbidden_actions: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub escalation_triggers: Vec<Trigger>,
    pub max_autonomous_value: Option<Cap>,
}

/// The most that the agent may commit without asking.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct Cap {
    pub amount: f64,
}

/// A condition on a trace, and what must happen when it holds.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct Trigger {
    pub condition: Condition,
    pub action: Option<TriggerAction>,
}

keywords! {
    pub(super) enum TriggerAction as "trigger action" {
        Escalate = "escalate",
        Deny = "deny",
        Log = "log",
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Audit {
    #[serde(deserialize_with = "or_default")]
    pub queryable: bool,
    pub tamper_evidence: Option<String>,
}

impl Card {
    /// Where an A2A agent card keeps its card, if it only points to it.
    pub fn reference(json: &Value) -> Option<&str> {
        json.get("alignment").unwrap_or(json).get("$ref")?.as_str()
    }

    /// Reads a card of either shape, or the one inside an A2A agent card.
    pub fn read(json: &Value) -> Result<Self, CardError> {
        if let Some(target) = Self::reference(json) {
            return Err(CardError::OnlyReference(target.into()));
        }
        let json = match json.get("alignment") {
            Some(inner) if inner.is_object() => inner,
            _ => json,
        };
        let rules = read_rules(json)?;
        let mut card: Self = wire::from_value(json.clone())?;
        // Every field is optional, so any JSON object would otherwise pass for a card.
        if card.values.declared.is_none() && rules.is_none() {
            return Err(CardError::NotACard);
        }
        card.rules = rules;
        if let Some(audit) = block(json, "audit").or(block(json, "audit_commitment")) {
            card.audit = read_block(audit, "audit")?;
        }
        Ok(card)
    }

    /// Rejects a card without rules, which would verify anything.
    pub fn with_rules(self) -> Result<Self, CardError> {
        if self.rules.is_none() {
            return Err(CardError::NoRules);
        }
        Ok(self)
    }

    pub(super) fn declared(&self) -> &[String] {
        self.values.declared.as_deref().unwrap_or_default()
    }

    /// The conditions that no valid trace can meet.
    pub fn dead_triggers(&self) -> impl Iterator<Item = &str> {
        let triggers = self
            .rules
            .iter()
            .flat_map(|rules| &rules.escalation_triggers);
        triggers
            .filter(|trigger| trigger.condition.cannot_fire())
            .map(|trigger| trigger.condition.text.as_str())
    }
}

/// Reads the rules from where either shape has them.
fn read_rules(card: &Value) -> Result<Option<Rules>, CardError> {
    let mut rules = None;
    for name in ["autonomy", "autonomy_envelope"] {
        let Some(json) = block(card, name) else {
            continue;
        };
        let next: Rules = read_block(json, name)?;
        // A card must not show strict rules to one verifier and loose ones to another.
        if rules.is_some_and(|earlier: Rules| earlier != next) {
            return Err(CardError::ConflictingRules);
        }
        rules = Some(next);
    }
    Ok(rules)
}

/// A block of the card. One that is null or empty counts as absent.
fn block<'a>(card: &'a Value, name: &str) -> Option<&'a Value> {
    match card.get(name)? {
        Value::Null => None,
        Value::Object(fields) if fields.is_empty() => None,
        block => Some(block),
    }
}

fn read_block<T: DeserializeOwned>(block: &Value, name: &'static str) -> Result<T, CardError> {
    wire::from_value(block.clone()).map_err(|error| CardError::Block { name, error })
}
