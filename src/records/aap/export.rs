//! Exports a rules file as an Alignment Card. The card must never claim more than the rules say.

use std::collections::BTreeMap;

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use super::card::{Card, CardError};
use crate::base::{Keyword, join, keywords};
use crate::records::Time;
use crate::rules::Sources;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{
    Category, Fingerprint, HeaderKey, Permission, Policy, Response, Step, Trigger, Verdict,
};

const DEFAULT_RETENTION_DAYS: u32 = 90;

keywords! {
    pub enum Shape as "shape" {
        /// Every verifier reads this one.
        Legacy = "legacy",
        Unified = "unified",
    }
}

/// What a card says beside the rules.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Identity {
    pub agent_id: String,
    /// Other ids for values, by their text in lower case. Coherence matches ids exactly.
    pub aliases: BTreeMap<String, String>,
    pub retention_days: u32,
}

impl Default for Identity {
    fn default() -> Self {
        Self {
            agent_id: "urn:alignment:agent".into(),
            aliases: BTreeMap::new(),
            retention_days: DEFAULT_RETENTION_DAYS,
        }
    }
}

/// One version of the rules, as the protocol sees it.
#[derive(Debug, Clone)]
pub struct Export<'a> {
    pub policy: &'a Policy,
    pub identity: &'a Identity,
}

impl Card {
    /// Makes the card of a rules file, for a check that is given one in place of a card.
    pub fn of_rules(sources: &Sources) -> Result<Self, CardError> {
        let parsed = ParsedLayer::new(sources, Default::default());
        if !parsed.linted.is_rules_file {
            return Err(CardError::NotARulesFile);
        }
        let export = Export {
            policy: parsed.policy(),
            identity: &Identity::default(),
        };
        Self::read(&export.card(Shape::Legacy))
    }
}

/// The parts of a card that both shapes have.
struct CardParts {
    card_id: String,
    agent_id: String,
    issued_at: String,
    owner: String,
    values: Value,
    rules: Value,
    retention_days: u32,
}

impl CardParts {
    fn into_card(self, shape: Shape) -> Map<String, Value> {
        let mut card = Map::new();
        match shape {
            Shape::Legacy => {
                card.insert("aap_version".into(), json!("0.5.0"));
            }
            Shape::Unified => {
                card.insert("card_version".into(), json!("unified/2026-04-26"));
                // A card cannot know that any host is connected, so it claims no more than to observe.
                card.insert("autonomy_mode".into(), json!("observe"));
                card.insert("integrity_mode".into(), json!("observe"));
            }
        }
        let principal = json!({ "type": "human", "identifier": self.owner, "relationship": "delegated_authority" });
        let audit = json!({ "trace_format": "ap-trace-v1", "retention_days": self.retention_days, "queryable": false });
        card.insert("card_id".into(), self.card_id.into());
        card.insert("agent_id".into(), self.agent_id.into());
        card.insert("issued_at".into(), self.issued_at.into());
        card.insert("principal".into(), principal);
        card.insert("values".into(), self.values);
        card.insert(shape.rules_key().into(), self.rules);
        card.insert(shape.audit_key().into(), audit);
        card
    }
}

impl Shape {
    fn rules_key(self) -> &'static str {
        match self {
            Self::Legacy => "autonomy_envelope",
            Self::Unified => "autonomy",
        }
    }

    fn audit_key(self) -> &'static str {
        match self {
            Self::Legacy => "audit_commitment",
            Self::Unified => "audit",
        }
    }
}

/// A card's escalation triggers, as they are collected.
#[derive(Default)]
struct Triggers(Vec<Value>);

impl Triggers {
    /// Adds the trigger that gives this verdict. What is allowed needs none.
    fn add(&mut self, condition: &str, verdict: Verdict, reason: &str) {
        let action = match verdict {
            Verdict::Allowed => return,
            Verdict::NeedsApproval => "escalate",
            Verdict::Blocked => "deny",
        };
        self.0
            .push(json!({ "condition": condition, "action": action, "reason": reason }));
    }

    fn ask(&mut self, condition: &str, reason: &str) {
        self.add(condition, Verdict::NeedsApproval, reason);
    }
}

/// A card to start from, with no rules file behind it.
pub fn first_card(values: &[String], card_id: String, agent_id: String, now: Time) -> Value {
    let mut triggers = Triggers::default();
    triggers.ask("amount > 100", "A large amount needs the owner's yes");
    let rules = json!({
        "bounded_actions": ["search", "recommend", "compare", "summarize", "respond"],
        "escalation_triggers": triggers.0,
    });
    let parts = CardParts {
        card_id,
        owner: agent_id.clone(),
        agent_id,
        issued_at: now.to_rfc3339_opts(SecondsFormat::Secs, true),
        values: json!({ "declared": values }),
        rules,
        retention_days: DEFAULT_RETENTION_DAYS,
    };
    parts.into_card(Shape::Unified).into()
}

/// The keys to add to an A2A agent card.
pub fn a2a_block(card: Value) -> Value {
    json!({
        "alignment": card,
        "extensions": [{ "uri": "urn:aap:alignment-card", "version": "0.1.0", "required": false }],
    })
}

impl Export<'_> {
    /// The card's id, which changes with anything that is exported but not with the shape.
    pub fn card_id(&self) -> String {
        let content = json!([
            self.policy.rules.canonical(),
            self.policy.settings.choices(),
            self.identity
        ]);
        format!("ac-{:.16}", Fingerprint::of(&content.to_string()))
    }

    /// The rules as a card of this shape.
    pub fn card(&self, shape: Shape) -> Value {
        let rules = &self.policy.rules;
        let agent_id = &self.identity.agent_id;
        let reviewed = rules
            .header
            .reviewed
            .map(|(_, day)| day)
            .unwrap_or_default();
        let owner = rules.header.text(HeaderKey::Owner);
        let parts = CardParts {
            card_id: self.card_id(),
            agent_id: agent_id.clone(),
            issued_at: format!("{reviewed}T00:00:00Z"),
            owner: owner.unwrap_or_else(|| agent_id.clone()),
            values: self.values(),
            rules: self.envelope(),
            retention_days: self.identity.retention_days,
        };
        let mut card = parts.into_card(shape);
        // As a forbidden action, `delete: without a backup` would forbid all of delete. So limits go in an extension.
        let extension = json!({
            "fingerprint": self.policy.fingerprint(),
            "rules": rules.canonical(),
            "settings": self.policy.settings.choices(),
        });
        card.insert("extensions".into(), json!({ "alignment_md": extension }));
        card.into()
    }

    /// The card's `values`. The owner's first value has the highest priority.
    fn values(&self) -> Value {
        let ranked = self.policy.rules.ranked_values();
        let mut definitions = Map::new();
        for (index, value) in ranked.iter().enumerate() {
            let definition = json!({
                "name": value.text,
                "description": format!("The owner's value of rank {}", value.rank),
                "priority": ranked.len() - index,
            });
            definitions.insert(self.value_id(&value.text), definition);
        }
        let declared: Vec<&String> = definitions.keys().collect();
        json!({ "declared": declared, "definitions": definitions, "hierarchy": "lexicographic" })
    }

    /// A value's alias if it has one, or else its words in snake case.
    fn value_id(&self, text: &str) -> String {
        let text = text.to_lowercase();
        if let Some(alias) = self.identity.aliases.get(&text) {
            return alias.clone();
        }
        let words = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty());
        join(words, "_")
    }

    /// The card's rules. Every condition is `WORD OP NUMBER`, the one form that all verifiers look up in an action's
    /// parameters.
    fn envelope(&self) -> Value {
        let mut bounded = Vec::new();
        let mut forbidden = Vec::new();
        let mut triggers = Triggers::default();
        for action in self.named_actions() {
            match action.verdict {
                Verdict::Allowed => bounded.push(action.name),
                Verdict::NeedsApproval => {}
                Verdict::Blocked => forbidden.push(action.name),
            }
            let reason = format!("{}: {}", action.name, Permission::from(action.verdict));
            triggers.add(
                &format!("{} == 1", action.parameter),
                action.verdict,
                &reason,
            );
        }
        bounded.push("routine");
        self.add_amount_triggers(&mut triggers);
        triggers.ask("limit_crossed == 1", "The step would cross a limit");
        triggers.ask("unsure == 1", "It is unclear which rule applies");
        triggers.add(
            "outside_scope == 1",
            self.verdict_outside_scope(),
            "The step leaves the scope",
        );
        json!({
            "bounded_actions": bounded,
            "escalation_triggers": triggers.0,
            "forbidden_actions": forbidden,
        })
    }

    fn named_actions(&self) -> Vec<NamedAction> {
        let mut actions = Vec::new();
        for &category in Category::ALL {
            actions.push(NamedAction {
                name: category.name(),
                parameter: format!("tag_{category}"),
                verdict: self.policy.judge(&Step::new([category])).verdict,
            });
        }
        actions.push(NamedAction {
            name: "untagged",
            parameter: "untagged".into(),
            verdict: self.policy.judge(&Step::default()).verdict,
        });
        actions
    }

    fn add_amount_triggers(&self, triggers: &mut Triggers) {
        for rule in &self.policy.rules.escalations {
            if rule.response != Response::Report
                && let Some(category) = rule.trigger.category()
                && let Some(amount) = rule.trigger.amount()
            {
                triggers.ask(&format!("{category}_amount > {amount}"), &rule.to_string());
            }
        }
        let condition = format!("amount > {}", self.policy.settings.approval_over);
        triggers.ask(&condition, "The amount is over approval_over");
    }

    /// The stricter of what the rules and the settings say of a step outside the scope.
    fn verdict_outside_scope(&self) -> Verdict {
        let by_settings: Verdict = self.policy.settings.scope_outside.into();
        match self.policy.rules.response(Trigger::OutsideScope) {
            Some(response) => by_settings.max(Verdict::from(response)),
            None => by_settings,
        }
    }
}

/// A category, or `untagged`, as an action of the card.
struct NamedAction {
    name: &'static str,
    /// The parameter that is 1 in a trace of this action.
    parameter: String,
    verdict: Verdict,
}
