//! A file as data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::arguments::{File, OfFile};
use super::{Call, Run, ToolError};
use crate::base::{Keyword, Severity};
use crate::rules::lint::Linted;
use crate::rules::policy::{Category, Fingerprint, HeaderKey, Scope, ScopeKind, Trigger};

const FIELDS: [(&str, &str); 9] = [
    (
        "categories",
        "For each category: its strictest permission or null, and the lines that name it.",
    ),
    (
        "checks",
        "Each check's name, the value that it serves or null, its criterion and its line.",
    ),
    (
        "escalation",
        "Each rule's trigger and its kind, the category and amount where it has them, its action and its line.",
    ),
    (
        "header",
        "The owner, version and reviewed date. One that is missing or unreadable is null.",
    ),
    (
        "limits",
        "Each limit's text, its categories, its line, and the sum that the gate enforces or null.",
    ),
    (
        "permissions",
        "Each permission line's category, verdict and line.",
    ),
    ("problems", "Each lint error's code, line and message."),
    (
        "scope",
        "For tools, domains and data: whether any is in scope, else the items that are, and the lines.",
    ),
    (
        "values",
        "Each value's rank, text and line, the highest first.",
    ),
];

/// Turn an ALIGNMENT.md text into JSON with sorted keys and line numbers, to hand to another program. It also gives the
/// text in the canonical layout, and a fingerprint that changes only when a rule does.
#[derive(Deserialize, JsonSchema)]
pub struct ParseAlignment {
    file: File,
}

#[derive(Serialize, JsonSchema)]
pub struct Parsed {
    canonical: String,
    /// What each key of `parsed` holds.
    fields: BTreeMap<&'static str, &'static str>,
    fingerprint: Fingerprint,
    #[schemars(with = "Map<String, Value>")]
    parsed: Value,
}

impl Run for ParseAlignment {
    const NAME: &'static str = "parse_alignment";
    const TITLE: &'static str = "Parse a file into JSON";
    type Output = OfFile<Parsed>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let linted = self.file.lint(call.settings())?;
        let rules = &linted.policy.rules;
        let parsed = Parsed {
            canonical: rules.canonical(),
            fields: FIELDS.into(),
            fingerprint: rules.fingerprint(),
            parsed: as_data(&linted),
        };
        Ok(OfFile::new(parsed, &linted))
    }
}

/// A JSON array with one element for each item.
fn list<T>(items: impl IntoIterator<Item = T>, to_json: impl Fn(T) -> Value) -> Value {
    items.into_iter().map(to_json).collect()
}

/// A JSON object with one key for each word of a vocabulary.
fn keyed<K: Keyword>(to_json: impl Fn(K) -> Value) -> Value {
    K::ALL
        .iter()
        .map(|key| (key.name(), to_json(*key)))
        .collect()
}

/// The rules in the shape that [`FIELDS`] describes.
fn as_data(linted: &Linted) -> Value {
    let rules = &linted.policy.rules;
    let mut data = json!({
        "header": keyed(|key: HeaderKey| json!(rules.header.text(key))),
        "values": list(rules.ranked_values(), |value| json!({
            "rank": value.rank,
            "text": value.text,
            "line": value.place.line,
        })),
        "limits": list(&rules.limits, |limit| json!({
            "text": limit.text,
            "categories": limit.categories,
            "line": limit.place.line,
            "enforced": limit.spending.map(|spending| json!({ "over": spending.over, "period": spending.period })),
        })),
        "permissions": list(&rules.permissions, |rule| {
            json!({ "category": rule.category, "verdict": rule.permission, "line": rule.place.line })
        }),
        "escalation": list(&rules.escalations, |rule| json!({
            "trigger": rule.trigger.to_string(),
            "kind": kind_of(rule.trigger),
            "category": rule.trigger.category(),
            "amount": rule.trigger.amount(),
            "action": rule.response,
            "line": rule.place.line,
        })),
        "scope": keyed(|kind: ScopeKind| json!({
            "any": rules.scope_of(kind) == Scope::Any,
            "items": rules.scope_of(kind).items(),
            "lines": list(rules.scope_lines(kind), |line| line.place.line.into()),
        })),
        "checks": list(&rules.checks, |check| {
            json!({ "name": check.name, "value": check.value, "criterion": check.criterion, "line": check.place.line })
        }),
        "categories": keyed(|category: Category| json!({
            "verdict": rules.permission(category).map(|line| line.permission),
            "lines": list(rules.permissions_of(category), |line| line.place.line.into()),
        })),
        "problems": list(linted.findings.iter().filter(|finding| finding.severity == Severity::Error), |finding| {
            json!({ "code": finding.code, "line": finding.line, "message": finding.message })
        }),
    });
    data.sort_all_objects();
    data
}

fn kind_of(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Category(_, None) => "category",
        Trigger::Category(_, Some(_)) => "amount",
        Trigger::AnyLimit => "any_limit",
        Trigger::OutsideScope => "outside_scope",
        Trigger::Unsure => "unsure",
    }
}
