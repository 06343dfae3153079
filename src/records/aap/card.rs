//! Anyone's Alignment Card, in either shape, as far as the checks read it.

use serde::Deserialize;
use serde_json::Value;

use super::condition::Condition;
use super::or_default;
use crate::base::keywords;
use crate::rules::policy::wire;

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

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct Cap {
    pub amount: f64,
}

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

    /// Also takes an A2A agent card that holds one.
    pub fn read(json: &Value) -> Result<Self, String> {
        if let Some(target) = Self::reference(json) {
            return Err(format!(
                "the card is only a reference to `{target}`: give the card itself"
            ));
        }
        let json = json
            .get("alignment")
            .filter(|inner| inner.is_object())
            .unwrap_or(json);
        let block = |key| {
            json.get(key).filter(|block| {
                block.as_object().is_none_or(|fields| !fields.is_empty()) && !block.is_null()
            })
        };
        let rules = |key| {
            block(key)
                .map(|block| {
                    wire::from_value::<Rules>(block.clone())
                        .map_err(|why| format!("`{key}`: {why}"))
                })
                .transpose()
        };
        let (unified, legacy) = (rules("autonomy")?, rules("autonomy_envelope")?);
        if unified.is_some() && legacy.is_some() && unified != legacy {
            return Err(
                "`autonomy` and `autonomy_envelope` differ, so verifiers would disagree: keep one"
                    .into(),
            );
        }
        let audit = block("audit")
            .or(block("audit_commitment"))
            .map(|block| wire::from_value(block.clone()))
            .transpose();
        let card: Self = wire::from_value(json.clone()).map_err(|why| why.0)?;
        if card.values.declared.is_none() && unified.is_none() && legacy.is_none() {
            return Err(
                "this is not an Alignment Card: it has neither `values.declared` nor rules".into(),
            );
        }
        Ok(Self {
            rules: unified.or(legacy),
            audit: audit
                .map_err(|why| format!("`audit`: {why}"))?
                .unwrap_or_default(),
            ..card
        })
    }

    /// A card without rules would verify anything.
    pub fn with_rules(self) -> Result<Self, String> {
        self.rules
            .is_some()
            .then_some(self)
            .ok_or_else(|| "the card has no rules: add `autonomy` or `autonomy_envelope`".into())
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
