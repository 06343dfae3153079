//! Exports the ledger's entries as AP-Traces. Nothing is invented for them: no score, confidence or applied value.

use std::cmp::Reverse;

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use super::Export;
use crate::base::{Keyword, join};
use crate::records::{Decider, Entry, EntryStep, Outcome};
use crate::rules::policy::{Policy, ScopeKind, Step, Verdict};

impl Export<'_> {
    /// One trace for each step of the entry that has its outcome.
    pub fn traces(&self, entry: &Entry, card_id: &str) -> Vec<Value> {
        let mut traces = Vec::new();
        for (index, step) in entry.steps.iter().enumerate() {
            let traced = TracedStep {
                policy: self.policy,
                entry,
                step,
            };
            // A trace cannot be edited later, so a step that still waits has none yet.
            if step.outcome == Outcome::Pending && !traced.is_done() {
                continue;
            }
            traces.push(json!({
                "trace_id": format!("tr-{:09}-{:03}", entry.id.0, index + 1),
                "agent_id": self.identity.agent_id,
                "card_id": card_id,
                "timestamp": entry.at.to_rfc3339_opts(SecondsFormat::Millis, true),
                "action": traced.action(),
                "decision": traced.decision(),
                "escalation": traced.escalation(),
                "context": traced.context(),
            }));
        }
        traces
    }
}

/// One step of an entry, with the rules that judged it. It has a method for each block of a trace.
struct TracedStep<'a> {
    policy: &'a Policy,
    entry: &'a Entry,
    step: &'a EntryStep,
}

impl TracedStep<'_> {
    fn is_done(&self) -> bool {
        self.entry.done_at.is_some()
    }

    fn went_ahead(&self) -> bool {
        self.is_done() || self.step.outcome == Outcome::Permitted
    }

    fn action(&self) -> Value {
        let facts = facts(self.policy, &self.step.step);
        match self.step.judgement.verdict {
            Verdict::Allowed => action("execute", &self.all_categories(), "bounded", facts),
            Verdict::NeedsApproval => {
                let kind = if self.went_ahead() {
                    "execute"
                } else {
                    "escalate"
                };
                action(kind, self.strictest_category(), "escalation_trigger", facts)
            }
            Verdict::Blocked if self.went_ahead() => {
                action("execute", self.strictest_category(), "forbidden", facts)
            }
            // Under its own name and facts, the reference would take a refusal for the deed.
            Verdict::Blocked => {
                let name = format!("blocked:{}", self.strictest_category());
                action("deny", &name, "forbidden", json!({ "attempted": facts }))
            }
        }
    }

    fn all_categories(&self) -> String {
        let categories = self.policy.categories_of(&self.step.step);
        if categories.is_empty() {
            self.name_without_category().into()
        } else {
            categories.to_string()
        }
    }

    /// The category with the strictest verdict, and the first of them if there are several.
    fn strictest_category(&self) -> &'static str {
        let categories = self.policy.categories_of(&self.step.step);
        let strictest = categories.iter().max_by_key(|&category| {
            let verdict = self.policy.judge(&Step::new([category])).verdict;
            (verdict, Reverse(category))
        });
        match strictest {
            Some(category) => category.name(),
            None => self.name_without_category(),
        }
    }

    fn name_without_category(&self) -> &'static str {
        if self.step.step.routine {
            "routine"
        } else {
            "untagged"
        }
    }

    fn decision(&self) -> Value {
        let mut reasoning = format!("{}.", self.deciding_rules());
        if let Some(decider) = self.entry.decided_by
            && decider != Decider::Rule
        {
            reasoning.push_str(&format!(" Decided by {decider}."));
        }
        if self.went_ahead() && !self.is_done() {
            reasoning.push_str(" It was permitted; whether it ran is not known.");
        }
        json!({
            "alternatives_considered": [
                { "option_id": "proceed", "description": self.step.label },
                { "option_id": "hold", "description": "Do not do it" },
            ],
            "selected": if self.went_ahead() { "proceed" } else { "hold" },
            "selection_reasoning": reasoning,
            "values_applied": [],
        })
    }

    fn deciding_rules(&self) -> String {
        let rules = join(self.step.judgement.deciding(), "; ");
        if rules.is_empty() {
            "no rule applies".into()
        } else {
            rules
        }
    }

    fn escalation(&self) -> Value {
        let was_asked = self.step.judgement.verdict == Verdict::NeedsApproval;
        let mut escalation = Map::new();
        escalation.insert("evaluated".into(), true.into());
        escalation.insert("required".into(), was_asked.into());
        escalation.insert("reason".into(), self.deciding_rules().into());
        if was_asked {
            escalation.insert(
                "escalation_id".into(),
                format!("ask-{}", self.entry.id).into(),
            );
            if let Some(status) = self.escalation_status() {
                escalation.insert("escalation_status".into(), status.into());
            }
        }
        escalation.into()
    }

    fn escalation_status(&self) -> Option<&'static str> {
        match self.step.outcome {
            Outcome::Permitted => Some("approved"),
            // The host ran it, so the owner said yes at the host's own prompt.
            Outcome::HandedOff if self.is_done() => Some("approved"),
            Outcome::HandedOff | Outcome::Pending => Some("pending"),
            Outcome::Refused => Some("denied"),
            Outcome::Expired => Some("timeout"),
            // It ran without a yes, which must not verify.
            Outcome::Withdrawn if self.is_done() => Some("denied"),
            Outcome::Withdrawn => None,
        }
    }

    fn context(&self) -> Value {
        let metadata = json!({ "agent": self.entry.who(), "tagged_by": self.entry.origin });
        match &self.entry.task {
            Some(task) => json!({ "metadata": metadata, "session_id": task }),
            None => json!({ "metadata": metadata }),
        }
    }
}

fn action(kind: &str, name: &str, category: &str, parameters: Value) -> Value {
    json!({ "type": kind, "name": name, "category": category, "parameters": parameters })
}

/// The step as the parameters that the card's conditions test.
fn facts(policy: &Policy, step: &Step) -> Value {
    let categories = policy.categories_of(step);
    let mut facts = Map::new();
    for category in categories.iter() {
        facts.insert(format!("tag_{category}"), json!(1));
    }
    let flags = [
        ("untagged", step.categories.is_empty() && !step.routine),
        ("unsure", step.unsure),
        ("limit_crossed", step.crosses_limit),
        ("outside_scope", is_outside_scope(policy, step)),
    ];
    for (name, holds) in flags {
        if holds {
            facts.insert(name.into(), json!(1));
        }
    }
    if let Some(amount) = step.amount {
        for category in categories.iter() {
            facts.insert(format!("{category}_amount"), json!(amount));
        }
        facts.insert("amount".into(), json!(amount));
    }
    facts.into()
}

fn is_outside_scope(policy: &Policy, step: &Step) -> bool {
    for &kind in ScopeKind::ALL {
        for item in step.items(kind) {
            if policy
                .rules
                .scope_lines(kind)
                .any(|line| !line.scope.covers(kind, item))
            {
                return true;
            }
        }
    }
    false
}
