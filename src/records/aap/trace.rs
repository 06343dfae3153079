//! Anyone's AP-Trace, as far as the checks read it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{or_default, read_time};
use crate::records::Time;
use crate::rules::policy::wire::{self, JsonError};

/// An agent's record of one action and of how it decided on it.
#[derive(Debug, Clone, Deserialize)]
#[serde(expecting = "a trace, as an object")]
pub struct Trace {
    #[serde(default, deserialize_with = "or_default")]
    pub trace_id: String,
    pub(super) agent_id: Option<String>,
    pub card_id: Option<String>,
    timestamp: Option<String>,
    pub(super) action: Action,
    pub(super) decision: Decision,
    #[serde(default, deserialize_with = "or_default")]
    pub(super) escalation: Escalation,
    #[serde(default)]
    context: Value,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Action {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    pub category: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    parameters: Map<String, Value>,
    #[serde(default)]
    target: Value,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Decision {
    pub values_applied: Vec<String>,
    pub confidence: Option<f64>,
    #[serde(default, deserialize_with = "or_default")]
    pub alternatives_considered: Vec<Alternative>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Alternative {
    pub score: Option<f64>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Escalation {
    #[serde(deserialize_with = "or_default")]
    pub evaluated: bool,
    #[serde(deserialize_with = "or_default")]
    pub required: bool,
    pub escalation_status: Option<String>,
}

impl Trace {
    /// Reads one trace, an array of them, or JSON Lines. Each comes with its place in the text: `[2]` in an array, `:3`
    /// for a line, and nothing for a single trace.
    pub fn read_all(text: &str) -> Vec<(String, Result<Self, JsonError>)> {
        let text = text.trim_start_matches('\u{feff}');
        // The usual case is one sound trace, which is read without the cost of tracking where a fault is.
        if !wire::is_array(text)
            && let Ok(trace) = serde_json::from_str(text)
        {
            return vec![(String::new(), Ok(trace))];
        }
        match wire::from_text(text) {
            Ok(Value::Array(items)) => items
                .into_iter()
                .enumerate()
                .map(|(index, item)| (format!("[{index}]"), Self::read(item)))
                .collect(),
            Ok(json) => vec![(String::new(), Self::read(json))],
            Err(_) if text.lines().any(is_object_line) => Self::read_lines(text),
            Err(error) => vec![(String::new(), Err(error))],
        }
    }

    fn read_lines(text: &str) -> Vec<(String, Result<Self, JsonError>)> {
        let mut traces = Vec::new();
        for (index, line) in text.lines().enumerate() {
            if !line.trim().is_empty() {
                let trace = wire::from_text(line).and_then(Self::read);
                traces.push((format!(":{}", index + 1), trace));
            }
        }
        traces
    }

    /// Reads one trace.
    pub fn read(json: Value) -> Result<Self, JsonError> {
        // Serde would also take an array for the struct's fields in order.
        if !json.is_object() {
            return Err(JsonError("expected a trace, as an object".into()));
        }
        wire::from_value(json)
    }

    /// When the action happened, if the trace says so readably.
    pub fn time(&self) -> Option<Time> {
        read_time(self.timestamp.as_deref()?)
    }

    pub(super) fn has_action_type(&self, kind: &str) -> bool {
        self.action.kind.as_deref() == Some(kind)
    }

    /// Whether it records a refused call that would have changed the rules or other settings.
    pub(super) fn is_blocked_change_of_settings(&self) -> bool {
        let attempted = self.parameter("attempted.tag_change_settings");
        self.action.name.starts_with("blocked:") && attempted.is_some()
    }

    /// Looks up a field that a condition names. It tries the context, the context's metadata, the action's parameters
    /// and then the whole trace, and takes the first value that is not null.
    pub(super) fn field(&self, path: &str) -> Option<Value> {
        if matches!(path, "action_type" | "action.type") {
            return self.action.kind.clone().map(Value::from);
        }
        lookup(&self.context, path)
            .or_else(|| lookup(self.context.get("metadata")?, path))
            .or_else(|| self.parameter(path))
            .or_else(|| self.field_by_full_path(path))
    }

    fn parameter(&self, path: &str) -> Option<Value> {
        match path.split_once('.') {
            Some((key, rest)) => lookup(self.action.parameters.get(key)?, rest),
            None => unless_null(self.action.parameters.get(path)?),
        }
    }

    fn field_by_full_path(&self, path: &str) -> Option<Value> {
        if let Some(rest) = path.strip_prefix("action.parameters.") {
            return self.parameter(rest);
        }
        if let Some(rest) = path.strip_prefix("action.target.") {
            return lookup(&self.action.target, rest);
        }
        if let Some(rest) = path.strip_prefix("context.") {
            return lookup(&self.context, rest);
        }
        match path {
            "action.name" => Some(self.action.name.clone().into()),
            "action.category" => self.action.category.clone().map(Value::from),
            "decision.confidence" => self.decision.confidence.map(Value::from),
            _ => None,
        }
    }
}

/// Whether a line holds a whole object. An indented one is part of a larger document.
fn is_object_line(line: &str) -> bool {
    !line.starts_with(' ') && line.trim_start().starts_with('{') && line.trim_end().ends_with('}')
}

/// Follows a dotted path into nested objects.
fn lookup(root: &Value, path: &str) -> Option<Value> {
    let mut value = root;
    for key in path.split('.') {
        value = value.get(key)?;
    }
    unless_null(value)
}

fn unless_null(value: &Value) -> Option<Value> {
    if value.is_null() {
        None
    } else {
        Some(value.clone())
    }
}
