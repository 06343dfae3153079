//! Reads and edits a host's JSON. An edit touches only what changes, so comments and layout stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::settings::EditError;
use crate::rules::policy::wire;

pub(super) type Object = Map<String, Value>;

/// What a host accepts. To read more than it does would hide that it skips the whole file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    Comments,
    CommentsAndTrailingCommas,
}

impl Dialect {
    fn options(self) -> ParseOptions {
        ParseOptions {
            allow_comments: self != Self::Strict,
            allow_trailing_commas: self == Self::CommentsAndTrailingCommas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        }
    }

    fn tree(self, text: &str) -> Result<CstRootNode, EditError> {
        CstRootNode::parse(text, &self.options())
            .map_err(|error| EditError::Syntax(format!("not valid JSON: {error}")))
    }

    /// A text with no value is null.
    pub fn read(self, text: &str) -> Result<Value, EditError> {
        if self == Self::Strict && !text.trim().is_empty() {
            return wire::from_text(text).map_err(|error| EditError::Syntax(error.to_string()));
        }
        Ok(self.tree(text)?.to_serde_value().unwrap_or_default())
    }

    /// Returns an empty text if nothing is left of the file, not even a comment.
    pub fn edit(
        self,
        text: &str,
        edit: impl FnOnce(&mut Object) -> Result<(), EditError>,
    ) -> Result<String, EditError> {
        let before = match self.read(text)? {
            Value::Object(object) => object,
            Value::Null => Object::new(),
            _ => return Err(EditError::Syntax("it is not a JSON object".into())),
        };
        let mut after = before.clone();
        edit(&mut after)?;
        if after == before {
            return Ok(text.into());
        }
        let tree = self.tree(if text.trim().is_empty() { "{}\n" } else { text })?;
        update_object(&tree.object_value_or_set(), &before, &after);
        let edited = tree.to_string();
        // With a key that is there twice, the edit can land on the one that the host ignores.
        if self.read(&edited)?.as_object() != Some(&after) {
            return Err(EditError::Syntax("a key is there twice".into()));
        }
        let is_bare = edited.split_whitespace().collect::<String>() == "{}";
        Ok(if is_bare { String::new() } else { edited })
    }
}

fn update_object(object: &CstObject, before: &Object, after: &Object) {
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        if let Some(property) = object.get(key) {
            property.remove();
        }
    }
    for (key, new) in after {
        match (object.get(key), before.get(key)) {
            (Some(property), Some(old)) => {
                if !property
                    .value()
                    .is_some_and(|node| update_in_place(&node, old, new))
                {
                    property.set_value(input(new));
                }
            }
            _ => {
                object.append(key, input(new));
            }
        }
    }
}

/// Returns false if the value has to be replaced whole.
fn update_in_place(node: &CstNode, old: &Value, new: &Value) -> bool {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new)) if let Some(object) = node.as_object() => {
            update_object(&object, old, new);
        }
        (Value::Array(old), Value::Array(new)) if let Some(array) = node.as_array() => {
            update_array(&array, old, new);
        }
        _ => return false,
    }
    true
}

/// What both lists end with stays as it is, and what comes before that is matched up by its place.
fn update_array(array: &CstArray, old: &[Value], new: &[Value]) {
    let pairs_from_end = old.iter().rev().zip(new.iter().rev());
    let same_end = pairs_from_end.take_while(|(old, new)| old == new).count();
    let old = old.get(..old.len() - same_end).unwrap_or_default();
    let new = new.get(..new.len() - same_end).unwrap_or_default();
    for (index, (node, old)) in array.elements().into_iter().zip(old).enumerate() {
        match new.get(index) {
            Some(new) if update_in_place(&node, old, new) => {}
            Some(new) => {
                array.insert(index, input(new));
                node.remove();
            }
            None => node.remove(),
        }
    }
    for (index, added) in new.iter().enumerate().skip(old.len()) {
        array.insert(index, input(added));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)));
            CstInputValue::Object(fields.collect())
        }
    }
}

/// Changes the object under the key. One that this leaves empty is dropped.
pub(super) fn within(
    outer: &mut Object,
    key: &str,
    edit: impl FnOnce(&mut Object) -> Result<(), EditError>,
) -> Result<(), EditError> {
    let empty = Value::Object(Object::new());
    let was_empty = outer.get(key) == Some(&empty);
    let Some(inner) = outer.entry(key).or_insert(empty).as_object_mut() else {
        return Err(EditError::Shape(key.into(), "an object"));
    };
    edit(inner)?;
    if inner.is_empty() && !was_empty {
        outer.shift_remove(key);
    }
    Ok(())
}
