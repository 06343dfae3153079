//! Our rules as a card, and our ledger as traces. Nothing is invented: no score, confidence or applied value.

use std::collections::BTreeMap;

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use crate::base::{Keyword, join, keywords};
use crate::records::{Decider, Entry, EntryStep, Outcome, Time};
use crate::rules::Sources;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{
    Category, Fingerprint, HeaderKey, Permission, Policy, Response, ScopeKind, Step, Trigger,
    Verdict, wire,
};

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
            retention_days: 90,
        }
    }
}

/// One version of the rules, as the protocol sees it.
#[derive(Debug, Clone)]
pub struct Export<'a> {
    pub policy: &'a Policy,
    pub identity: &'a Identity,
}

impl super::Card {
    /// The card of a rules file, for a check that is given one.
    pub fn of_rules(sources: &Sources) -> Result<Self, String> {
        let reading = ParsedLayer::new(sources, Default::default());
        reading
            .linted
            .is_rules_file
            .then_some(())
            .ok_or("this is neither a card nor a rules file")?;
        Self::read(
            &Export {
                policy: reading.policy(),
                identity: &Identity::default(),
            }
            .card(Shape::Legacy),
        )
    }
}

/// The parts of a card that both shapes have.
struct Parts {
    card_id: String,
    agent_id: String,
    issued_at: String,
    owner: String,
    values: Value,
    rules: Value,
    retention_days: u32,
}

impl Parts {
    fn card(self, shape: Shape) -> Map<String, Value> {
        let (version, rules, audit) = match shape {
            Shape::Legacy => (
                json!({ "aap_version": "0.5.0" }),
                "autonomy_envelope",
                "audit_commitment",
            ),
            // A card cannot know that any host is connected, so it claims no more than to observe.
            Shape::Unified => (
                json!({
                    "card_version": "unified/2026-04-26",
                    "autonomy_mode": "observe",
                    "integrity_mode": "observe",
                }),
                "autonomy",
                "audit",
            ),
        };
        let card = json!({
            "card_id": self.card_id,
            "agent_id": self.agent_id,
            "issued_at": self.issued_at,
            "principal": { "type": "human", "identifier": self.owner, "relationship": "delegated_authority" },
            "values": self.values,
            rules: self.rules,
            audit: { "trace_format": "ap-trace-v1", "retention_days": self.retention_days, "queryable": false },
        });
        [version, card]
            .iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }
}

fn trigger(condition: String, verdict: Verdict, reason: impl ToString) -> Option<Value> {
    let action = [None, Some("escalate"), Some("deny")]
        .get(verdict as usize)
        .copied()
        .flatten()?;
    Some(json!({ "condition": condition, "action": action, "reason": reason.to_string() }))
}

/// A card to start from, with no rules file behind it.
pub fn first_card(values: &[String], card_id: String, agent_id: String, now: Time) -> Value {
    let rules = json!({
        "bounded_actions": ["search", "recommend", "compare", "summarize", "respond"],
        "escalation_triggers": [
            trigger("amount > 100".into(), Verdict::NeedsApproval, "A large amount needs the owner's yes"),
        ],
    });
    let (issued_at, owner) = (
        now.to_rfc3339_opts(SecondsFormat::Secs, true),
        agent_id.clone(),
    );
    Parts {
        card_id,
        agent_id,
        issued_at,
        owner,
        values: json!({ "declared": values }),
        rules,
        retention_days: 90,
    }
    .card(Shape::Unified)
    .into()
}

/// The keys to add to an A2A agent card.
pub fn a2a_block(card: Value) -> Value {
    json!({
        "alignment": card,
        "extensions": [{ "uri": "urn:aap:alignment-card", "version": "0.1.0", "required": false }],
    })
}

impl Export<'_> {
    /// Changes with anything that is exported, and not with the shape.
    pub fn card_id(&self) -> String {
        let content = json!([
            self.policy.rules.canonical(),
            self.policy.settings.choices(),
            self.identity
        ]);
        format!("ac-{:.16}", Fingerprint::of(&content.to_string()))
    }

    pub fn card(&self, shape: Shape) -> Value {
        let rules = &self.policy.rules;
        let id = |text: &str| {
            let slug = || {
                join(
                    text.to_lowercase()
                        .split(|c: char| !c.is_alphanumeric())
                        .filter(|word| !word.is_empty()),
                    "_",
                )
            };
            self.identity
                .aliases
                .get(&text.to_lowercase())
                .cloned()
                .unwrap_or_else(slug)
        };
        let ranked = rules.ranked_values();
        let define = |(value, priority): (&&crate::rules::policy::Value, usize)| {
            (
                id(&value.text),
                json!({
                    "name": value.text,
                    "description": format!("The owner's value of rank {}", value.rank),
                    "priority": priority,
                }),
            )
        };
        let definitions: Map<_, _> = ranked
            .iter()
            .zip((1..=ranked.len()).rev())
            .map(define)
            .collect();
        let parts = Parts {
            card_id: self.card_id(),
            agent_id: self.identity.agent_id.clone(),
            issued_at: format!(
                "{}T00:00:00Z",
                rules
                    .header
                    .reviewed
                    .map(|(_, day)| day)
                    .unwrap_or_default()
            ),
            owner: rules
                .header
                .text(HeaderKey::Owner)
                .unwrap_or_else(|| self.identity.agent_id.clone()),
            values: json!({
                "declared": definitions.keys().collect::<Vec<_>>(),
                "definitions": definitions,
                "hierarchy": "lexicographic",
            }),
            rules: self.envelope(),
            retention_days: self.identity.retention_days,
        };
        let mut card = parts.card(shape);
        // As a forbidden action, `delete: without a backup` would forbid all of delete. So limits stand here.
        let own = json!({
            "fingerprint": self.policy.fingerprint(),
            "rules": rules.canonical(),
            "settings": self.policy.settings.choices(),
        });
        card.insert("extensions".into(), json!({ "alignment_md": own }));
        card.into()
    }

    /// Every condition is `WORD OP NUMBER`, the one form that all verifiers look up in an action's parameters.
    fn envelope(&self) -> Value {
        let Policy { rules, settings } = self.policy;
        let verdict = |step: Step| self.policy.judge(&step).verdict;
        let named = Category::ALL.iter().map(|&category| {
            (
                category.name(),
                format!("tag_{category}"),
                verdict(Step::new([category])),
            )
        });
        let named: Vec<_> = named
            .chain([("untagged", "untagged".into(), verdict(Step::default()))])
            .collect();
        let with = |wanted| {
            named
                .iter()
                .filter(move |(.., verdict)| *verdict == wanted)
                .map(|(name, ..)| *name)
        };
        let outside = rules
            .response(Trigger::OutsideScope)
            .map_or(Verdict::Allowed, Verdict::from)
            .max(settings.scope_outside.into());
        let by_amount = rules
            .escalations
            .iter()
            .filter(|rule| rule.response != Response::Report)
            .filter_map(|rule| {
                trigger(
                    format!(
                        "{}_amount > {}",
                        rule.trigger.category()?,
                        rule.trigger.amount()?
                    ),
                    Verdict::NeedsApproval,
                    rule,
                )
            });
        let general = [
            trigger(
                format!("amount > {}", settings.approval_over),
                Verdict::NeedsApproval,
                "The amount is over approval_over",
            ),
            trigger(
                "limit_crossed == 1".into(),
                Verdict::NeedsApproval,
                "The step would cross a limit",
            ),
            trigger(
                "unsure == 1".into(),
                Verdict::NeedsApproval,
                "It is unclear which rule applies",
            ),
            trigger(
                "outside_scope == 1".into(),
                outside,
                "The step leaves the scope",
            ),
        ];
        let by_name = named.iter().filter_map(|(name, key, verdict)| {
            trigger(
                format!("{key} == 1"),
                *verdict,
                format!("{name}: {}", Permission::from(*verdict)),
            )
        });
        json!({
            "bounded_actions": with(Verdict::Allowed).chain(["routine"]).collect::<Vec<_>>(),
            "escalation_triggers": by_name.chain(by_amount).chain(general.into_iter().flatten()).collect::<Vec<_>>(),
            "forbidden_actions": with(Verdict::Blocked).collect::<Vec<_>>(),
        })
    }

    /// One for each step that has its outcome. A trace cannot be edited, so one that still waits has none yet.
    pub fn traces(&self, entry: &Entry, card_id: &str) -> Vec<Value> {
        let settled = (1..)
            .zip(&entry.steps)
            .filter(|(_, step)| step.outcome != Outcome::Pending || entry.done_at.is_some());
        settled
            .map(|(number, step): (u32, _)| {
                self.trace(
                    entry,
                    step,
                    format!("tr-{:09}-{number:03}", entry.id.0),
                    card_id,
                )
            })
            .collect()
    }

    fn trace(&self, entry: &Entry, step: &EntryStep, trace_id: String, card_id: &str) -> Value {
        let (verdict, categories) = (
            step.judgement.verdict,
            self.policy.categories_of(&step.step),
        );
        let is_done = entry.done_at.is_some();
        let proceeds = is_done || step.outcome == Outcome::Permitted;
        let plain = if step.step.routine {
            "routine"
        } else {
            "untagged"
        };
        let deciding = categories.iter().max_by_key(|category| {
            (
                self.policy.judge(&Step::new([*category])).verdict,
                std::cmp::Reverse(*category),
            )
        });
        let deciding = deciding.map_or(plain, Category::name);
        let facts = self.facts(&step.step);
        let (kind, name, category, parameters) = match (verdict, proceeds) {
            (Verdict::Allowed, _) => (
                "execute",
                if categories.is_empty() {
                    plain.into()
                } else {
                    categories.to_string()
                },
                "bounded",
                facts,
            ),
            (Verdict::NeedsApproval, _) => (
                if proceeds { "execute" } else { "escalate" },
                deciding.into(),
                "escalation_trigger",
                facts,
            ),
            (Verdict::Blocked, true) => ("execute", deciding.into(), "forbidden", facts),
            // Under its own name and facts, the reference would take a refusal for the deed.
            (Verdict::Blocked, false) => (
                "deny",
                format!("blocked:{deciding}"),
                "forbidden",
                json!({ "attempted": facts }),
            ),
        };
        let rules = Some(join(step.judgement.deciding(), "; "))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "no rule applies".into());
        let mut escalation = json!({ "evaluated": true, "required": verdict == Verdict::NeedsApproval, "reason": rules });
        let status = match step.outcome {
            Outcome::Permitted => Some("approved"),
            Outcome::HandedOff if is_done => Some("approved"),
            Outcome::HandedOff | Outcome::Pending => Some("pending"),
            Outcome::Refused => Some("denied"),
            Outcome::Expired => Some("timeout"),
            Outcome::Withdrawn => is_done.then_some("denied"),
        };
        if let (Value::Object(fields), Verdict::NeedsApproval) = (&mut escalation, verdict) {
            fields.insert("escalation_id".into(), format!("ask-{}", entry.id).into());
            fields.extend(status.map(|status| ("escalation_status".into(), status.into())));
        }
        let by = entry
            .decided_by
            .filter(|by| *by != Decider::Rule)
            .map(|by| format!(" Decided by {by}."))
            .unwrap_or_default();
        let known = if proceeds && !is_done {
            " It was permitted; whether it ran is not known."
        } else {
            ""
        };
        let context = wire::with(
            json!({ "metadata": { "agent": entry.who(), "tagged_by": entry.origin } }),
            entry
                .task
                .as_ref()
                .map_or(json!({}), |task| json!({ "session_id": task })),
        );
        json!({
            "trace_id": trace_id,
            "agent_id": self.identity.agent_id,
            "card_id": card_id,
            "timestamp": entry.at.to_rfc3339_opts(SecondsFormat::Millis, true),
            "action": { "type": kind, "name": name, "category": category, "parameters": parameters },
            "decision": {
                "alternatives_considered": [
                    { "option_id": "proceed", "description": step.label },
                    { "option_id": "hold", "description": "Do not do it" },
                ],
                "selected": if proceeds { "proceed" } else { "hold" },
                "selection_reasoning": format!("{rules}.{by}{known}"),
                "values_applied": [],
            },
            "escalation": escalation,
            "context": context,
        })
    }

    fn facts(&self, step: &Step) -> Value {
        let (categories, rules) = (self.policy.categories_of(step), &self.policy.rules);
        let is_outside = ScopeKind::ALL.iter().any(|&kind| {
            step.items(kind).iter().any(|item| {
                rules
                    .scope_lines(kind)
                    .any(|line| !line.scope.covers(kind, item))
            })
        });
        let flags = [
            ("untagged", step.categories.is_empty() && !step.routine),
            ("unsure", step.unsure),
            ("limit_crossed", step.crosses_limit),
            ("outside_scope", is_outside),
        ];
        let flags = flags
            .into_iter()
            .filter(|(_, holds)| *holds)
            .map(|(name, _)| name.to_owned());
        let ones = categories
            .iter()
            .map(|category| format!("tag_{category}"))
            .chain(flags)
            .map(|key| (key, json!(1)));
        let amounts = categories
            .iter()
            .map(|category| format!("{category}_amount"))
            .chain(["amount".into()]);
        ones.chain(amounts.filter_map(|key| Some((key, json!(step.amount?)))))
            .collect()
    }
}
