//! JSON as callers really send it: lists as comma-separated text, numbers and flags as strings.
//!
//! It also reads whole JSON and TOML documents, with errors that say where the fault is.

use std::borrow::Cow;
use std::ops::Range;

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
    /// Splits a text at its commas, dropping empty items and the white space around each.
    pub fn split(text: &str) -> Self {
        let items = text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty());
        Self(items.map(String::from).collect())
    }

    /// The schema of a list whose items have the given schema.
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
            single => vec![single],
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
        let cause = error.inner();
        let is_at_root = error.path().iter().next().is_none();
        if !cause.is_data() {
            Self(format!("not valid JSON: {cause}"))
        } else if is_at_root {
            Self(cause.to_string())
        } else {
            Self(format!("`{}`: {cause}", error.path()))
        }
    }
}

/// Reads a JSON document, which may start with a byte order mark.
pub fn from_text<T: DeserializeOwned>(text: &str) -> Result<T, JsonError> {
    let mut deserializer = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut deserializer)?;
    // Text after the value, such as a second step, would otherwise be ignored unjudged.
    deserializer
        .end()
        .map_err(|cause| JsonError(format!("not valid JSON: {cause}")))?;
    Ok(value)
}

/// At least as many values as the valid JSON holds: each but the outermost follows a comma or an opening bracket.
pub fn count_values(json: &str) -> usize {
    let mut count = 1;
    let mut is_in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Reads a value that is already parsed.
pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T, JsonError> {
    Ok(serde_path_to_error::deserialize(value)?)
}

/// A fault in a TOML document, with its line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct TomlError {
    line: usize,
    message: String,
}

impl TomlError {
    /// A fault at a range of bytes in the text. Without a range it is put on the first line.
    pub(super) fn at(text: &str, span: Option<Range<usize>>, message: impl ToString) -> Self {
        let offset = span.unwrap_or_default().start;
        let before = text.get(..offset).unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            message: message.to_string(),
        }
    }
}

/// Reads a TOML document.
pub fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T, TomlError> {
    toml_edit::de::from_str(text)
        .map_err(|error| TomlError::at(text, error.span(), error.message().trim()))
}

/// Whether a document is a bare array, where an object with one array inside would also do.
pub fn is_array(text: &str) -> bool {
    text.trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('[')
}

/// Adds the keys of `more` to `object`. If either is not an object, `object` comes back unchanged.
pub fn with(mut object: Value, more: Value) -> Value {
    if let Value::Object(fields) = &mut object
        && let Value::Object(more_fields) = more
    {
        fields.extend(more_fields);
    }
    object
}
