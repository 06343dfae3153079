//! The condition of a card's trigger. What cannot be read or judged is an error, and must never count as false.

mod parse;

use std::mem::discriminant;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::Trace;
use crate::base::excerpt;

/// The action types that the protocol allows in a trace.
const ACTION_TYPES: [&str; 4] = ["recommend", "execute", "escalate", "deny"];

/// A condition as written, and parsed. One that cannot be parsed is kept, so that each trace is flagged for it.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "String")]
pub struct Condition {
    pub text: String,
    test: Result<Test, ConditionError>,
}

/// Why a condition cannot be judged. `Syntax` is the card's fault, and the others are the trace's.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConditionError {
    #[error("it cannot be read from `{0}` on")]
    Syntax(String),
    #[error("`{field}` is {value}, which is not a number")]
    NotANumber { field: String, value: String },
    #[error("`{field}` is not {expected}")]
    WrongType {
        field: String,
        expected: &'static str,
    },
}

/// A parsed condition. Each `String` is the path of a field in the trace.
#[derive(Debug, Clone)]
enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    /// A field on its own, which holds unless it is false, zero or empty.
    Flag(String),
    Number(String, Comparison, f64),
    Equals(String, Value),
    Differs(String, Value),
    Contains(String, Value),
    Matches(String, Regex),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
}

impl Condition {
    /// Whether the condition holds for the trace.
    pub fn fires(&self, trace: &Trace) -> Result<bool, ConditionError> {
        match &self.test {
            Ok(test) => test.holds(trace),
            Err(error) => Err(error.clone()),
        }
    }

    /// Whether it needs an action type that no valid trace has.
    pub fn cannot_fire(&self) -> bool {
        self.test.as_ref().is_ok_and(Test::cannot_fire)
    }
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl From<String> for Condition {
    fn from(text: String) -> Self {
        Self {
            test: parse::parse(&text),
            text,
        }
    }
}

impl Test {
    /// A field that is absent meets no test but `== null`.
    fn holds(&self, trace: &Trace) -> Result<bool, ConditionError> {
        match self {
            Self::Any(tests) => Ok(judge_each(tests, trace)?.contains(&true)),
            Self::All(tests) => Ok(!judge_each(tests, trace)?.contains(&false)),
            Self::Not(test) => Ok(!test.holds(trace)?),
            Self::Flag(field) => Ok(trace.field(field).as_ref().is_some_and(is_truthy)),
            Self::Number(field, comparison, bound) => match trace.field(field) {
                Some(value) => Ok(comparison.holds(as_number(field, &value)?, *bound)),
                None => Ok(false),
            },
            Self::Equals(field, expected) => match trace.field(field) {
                Some(value) => equals(field, &value, expected),
                None => Ok(expected.is_null()),
            },
            Self::Differs(field, expected) => match trace.field(field) {
                Some(value) => Ok(!equals(field, &value, expected)?),
                None => Ok(false),
            },
            Self::Contains(field, part) => match trace.field(field) {
                Some(value) => contains(field, &value, part),
                None => Ok(false),
            },
            Self::Matches(field, pattern) => match trace.field(field) {
                Some(Value::String(text)) => Ok(pattern.is_match(&text)),
                Some(_) => Err(wrong_type(field, "a text")),
                None => Ok(false),
            },
        }
    }

    fn cannot_fire(&self) -> bool {
        match self {
            Self::Any(tests) => tests.iter().all(Self::cannot_fire),
            Self::All(tests) => tests.iter().any(Self::cannot_fire),
            Self::Equals(field, kind) => {
                field == "action_type" && !ACTION_TYPES.iter().any(|valid| kind == valid)
            }
            _ => false,
        }
    }
}

impl Comparison {
    fn holds(self, number: f64, bound: f64) -> bool {
        match self {
            Self::Less => number < bound,
            Self::AtMost => number <= bound,
            Self::Equal => number == bound,
            Self::NotEqual => number != bound,
            Self::AtLeast => number >= bound,
            Self::Greater => number > bound,
        }
    }
}

/// Judges every test without stopping early, so that one result cannot hide another test's error.
fn judge_each(tests: &[Test], trace: &Trace) -> Result<Vec<bool>, ConditionError> {
    tests.iter().map(|test| test.holds(trace)).collect()
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

/// Reads a field's value as a number, which may be written as text or as a boolean.
pub(super) fn as_number(field: &str, value: &Value) -> Result<f64, ConditionError> {
    let number: Option<f64> = match value {
        Value::Bool(flag) => Some(f64::from(*flag)),
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    };
    match number {
        // NaN is over no bound, so it would slip past every limit.
        Some(number) if !number.is_nan() => Ok(number),
        _ => Err(ConditionError::NotANumber {
            field: field.into(),
            value: excerpt(&value.to_string()).into_owned(),
        }),
    }
}

fn equals(field: &str, value: &Value, expected: &Value) -> Result<bool, ConditionError> {
    if expected.is_null() {
        return Ok(false);
    }
    // `"true"` is not `true`, and a trace must not escape a trigger by that difference.
    if discriminant(value) != discriminant(expected) {
        return Err(wrong_type(field, "of the type that it is compared with"));
    }
    Ok(value == expected)
}

fn contains(field: &str, value: &Value, part: &Value) -> Result<bool, ConditionError> {
    match (value, part) {
        (Value::Array(items), _) => Ok(items.iter().any(|item| is_same_item(item, part))),
        (Value::String(text), Value::String(part)) => Ok(text.contains(part)),
        _ => Err(wrong_type(field, "a text or a list")),
    }
}

/// Numbers are compared by value, since `1` and `1.0` differ as JSON.
fn is_same_item(item: &Value, other: &Value) -> bool {
    item == other || (item.is_number() && item.as_f64() == other.as_f64())
}

fn wrong_type(field: &str, expected: &'static str) -> ConditionError {
    ConditionError::WrongType {
        field: field.into(),
        expected,
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    pub(crate) fn fires(text: &str) -> Option<bool> {
        let parameters = json!({
            "n": 7,
            "debt": -2.5,
            "zone": "north",
            "tags": ["a"],
            "on": true,
            "price": "$9",
            "o": { "k": "3" },
        });
        let trace = json!({ "action": { "type": "execute", "parameters": parameters }, "decision": { "values_applied": [] } });
        Condition::from(text.to_owned())
            .fires(&Trace::read(trace).unwrap())
            .ok()
    }

    #[test]
    fn the_whole_grammar_is_read() {
        for text in [
            " n>=7",
            "debt < -2",
            "zone == 'north'",
            "on == true",
            "on",
            "o.k > 2e0",
            "tags contains \"a\"",
            "zone matches \"^no\"",
            "gone == null",
            "n > 9 or on and n < 8",
            "not (n > 9)",
            "action.parameters.n == 7",
            "action_type == \"execute\"",
        ] {
            assert_eq!(fires(text), Some(true), "{text}");
        }
        for text in [
            "gone != 1",
            "n > 1 and gone",
            "(n > 9 or on) and n < 7",
            "order",
        ] {
            assert_eq!(fires(text), Some(false), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_judged_is_never_false() {
        for text in [
            "",
            "n > 1,000",
            "if it looks bad",
            "n >",
            "price > 5",
            "n == \"7\"",
            "zone matches \"(\"",
            &"(".repeat(9999),
        ] {
            assert_eq!(fires(text), None, "{text}");
        }
    }
}
