//! Anyone's AP-Trace, as far as the checks read it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{or_default, read_time};
use crate::records::Time;
use crate::rules::policy::wire;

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
    /// One trace, an array of them, or JSON Lines. Each comes with its place, which is empty for a single one.
    pub fn read_all(text: &str) -> Vec<(String, Result<Self, String>)> {
        let text = text.trim_start_matches('\u{feff}');
        // The usual case, without the cost of tracking where a fault is.
        if let Some(trace) = serde_json::from_str(text)
            .ok()
            .filter(|_| !wire::is_array(text))
        {
            return vec![(String::new(), Ok(trace))];
        }
        let is_lines = text
            .lines()
            .filter(|line| {
                line.trim_start().starts_with('{')
                    && line.trim_end().ends_with('}')
                    && !line.starts_with(' ')
            })
            .count()
            > 0;
        match wire::from_text(text) {
            Ok(Value::Array(items)) => items
                .into_iter()
                .enumerate()
                .map(|(index, item)| (format!("[{index}]"), Self::read(item)))
                .collect(),
            Ok(one) => vec![(String::new(), Self::read(one))],
            Err(_) if is_lines => {
                let lines = text
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| !line.trim().is_empty());
                lines
                    .map(|(line, number)| {
                        (
                            format!(":{number}"),
                            wire::from_text(line)
                                .map_err(|why| why.0)
                                .and_then(Self::read),
                        )
                    })
                    .collect()
            }
            Err(why) => vec![(String::new(), Err(why.0))],
        }
    }

    pub fn read(json: Value) -> Result<Self, String> {
        json.is_object()
            .then_some(())
            .ok_or("expected a trace, as an object")?;
        wire::from_value(json).map_err(|why| why.0)
    }

    pub fn time(&self) -> Option<Time> {
        read_time(self.timestamp.as_deref()?)
    }

    pub(super) fn is(&self, kind: &str) -> bool {
        self.action.kind.as_deref() == Some(kind)
    }

    /// What a condition's field holds: the first that is not null of the context's, its metadata's and the action's.
    pub(super) fn field(&self, path: &str) -> Option<Value> {
        let below = |start: Option<&Value>, path: &str| {
            path.split('.')
                .try_fold(start?, |value, key| value.get(key))
                .filter(|value| !value.is_null())
                .cloned()
        };
        let in_parameters = |path: &str| match path.split_once('.') {
            Some((key, rest)) => below(self.action.parameters.get(key), rest),
            None => self
                .action
                .parameters
                .get(path)
                .filter(|value| !value.is_null())
                .cloned(),
        };
        let from_the_top = || match path.split_once('.')? {
            ("action", "name") => Some(self.action.name.clone().into()),
            ("action", "category") => self.action.category.clone().map(Into::into),
            ("action", rest) => rest
                .strip_prefix("parameters.")
                .and_then(in_parameters)
                .or_else(|| below(Some(&self.action.target), rest.strip_prefix("target.")?)),
            ("decision", "confidence") => self.decision.confidence.map(Into::into),
            ("context", rest) => below(Some(&self.context), rest),
            _ => None,
        };
        if matches!(path, "action_type" | "action.type") {
            return self.action.kind.clone().map(Into::into);
        }
        below(Some(&self.context), path)
            .or_else(|| below(self.context.get("metadata"), path))
            .or_else(|| in_parameters(path))
            .or_else(from_the_top)
    }
}
