//! JSON as callers really send it: lists as comma-separated text, numbers and flags as strings.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A number, a boolean or a string, as its text.
#[derive(Debug, Clone)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            Value::Bool(flag) => Ok(Self(flag.to_string())),
            _ => Err(D::Error::custom(
                "expected a single value, not a list, an object or null",
            )),
        }
    }
}

impl JsonSchema for Scalar {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// A boolean, or its text in a query string.
#[derive(Debug, Clone, Copy, Default, JsonSchema)]
pub struct Flag(pub bool);

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Scalar::deserialize(deserializer)?.0.to_lowercase().as_str() {
            "true" | "1" => Ok(Self(true)),
            "false" | "0" => Ok(Self(false)),
            _ => Err(D::Error::custom("expected true or false")),
        }
    }
}

/// Strings, as an array or as one comma-separated text.
#[derive(Debug, Clone, Default)]
pub struct List(pub Vec<String>);

impl List {
    pub fn split(text: &str) -> Self {
        Self(
            text.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(Into::into)
                .collect(),
        )
    }

    pub fn schema_of(item: Schema) -> Schema {
        json_schema!({
            "anyOf": [{ "type": "array", "items": item }, { "type": "string", "description": "Comma-separated." }]
        })
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Null => vec![],
            Value::Array(items) => items,
            one => vec![one],
        };
        let mut list = Vec::new();
        for item in items {
            let text = item
                .as_str()
                .ok_or_else(|| D::Error::custom("expected a list of strings"))?;
            list.extend(Self::split(text).0);
        }
        Ok(Self(list))
    }
}

impl JsonSchema for List {
    fn schema_name() -> Cow<'static, str> {
        "List".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Self::schema_of(String::json_schema(generator))
    }
}

/// A fault in a JSON document, with the path to it: `steps[2].amount: …`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct JsonError(pub String);

impl From<serde_path_to_error::Error<serde_json::Error>> for JsonError {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        let at_root = error.path().iter().next().is_none();
        match error.inner() {
            cause if !cause.is_data() => Self(format!("not valid JSON: {cause}")),
            cause if at_root => Self(cause.to_string()),
            cause => Self(format!("`{}`: {cause}", error.path())),
        }
    }
}

pub fn from_text<T: DeserializeOwned>(text: &str) -> Result<T, JsonError> {
    let mut deserializer = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut deserializer)?;
    deserializer
        .end()
        .map_err(|cause| JsonError(format!("not valid JSON: {cause}")))?;
    Ok(value)
}

pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T, JsonError> {
    Ok(serde_path_to_error::deserialize(value)?)
}

/// A fault names its line.
pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml_edit::de::from_str(text).map_err(|error| {
        let before = text
            .get(..error.span().map_or(0, |span| span.start))
            .unwrap_or_default();
        format!(
            "line {}: {}",
            before.matches('\n').count() + 1,
            error.message().trim()
        )
    })
}

/// Whether a document is a bare array, where an object with one array inside would also do.
pub fn is_array(text: &str) -> bool {
    text.trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('[')
}

/// One object with the keys of both.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}
