//! A tool's arguments as a flat list, and as the text that the owner sees. One walk makes both, so each value knows its
//! place in that text without a search.

use serde_json::{Map, Value};

use super::names::Name;
use crate::base::Span;
use crate::tagger::text::Text;

/// A name is repeated on the line of each value under it, so without these bounds a long name over a long list would
/// take the square of its size.
const MAX_VALUES: usize = 100_000;
const MAX_NAME_BYTES: usize = 200;

pub struct Layout<'a> {
    /// One value a line, with long texts as they are and not as escaped JSON.
    pub text: String,
    pub fields: Vec<Field<'a>>,
    /// False if a bound kept some values out of `fields`. The text then ends with all of the arguments as JSON.
    pub is_complete: bool,
    /// Where the text starts in the call's.
    offset: usize,
    values: usize,
}

/// An argument with its value, or with the plain values in its list.
pub struct Field<'a> {
    /// With the names of the objects around it: `order.total`.
    pub path: String,
    /// Its own name, in snake case.
    pub key: String,
    pub values: Vec<Placed<'a>>,
    parent: Option<&'a Map<String, Value>>,
}

pub struct Placed<'a> {
    pub value: &'a Value,
    /// In the call's text.
    span: Span,
}

impl<'a> Field<'a> {
    /// The first of these arguments that stands beside this one.
    pub fn sibling(&self, names: &[&str]) -> Option<&'a Value> {
        let parent = self.parent?;
        names
            .iter()
            .filter_map(|name| parent.get(*name))
            .find(|value| !value.is_null())
    }

    pub fn texts(&self) -> impl Iterator<Item = Text> {
        self.values.iter().filter_map(|placed| {
            Some(Text {
                text: placed.value.as_str()?.into(),
                span: placed.span,
                start: Some(placed.span.start),
            })
        })
    }
}

impl<'a> Layout<'a> {
    pub fn new(arguments: &'a Value, offset: usize) -> Self {
        let mut layout = Self {
            text: String::new(),
            fields: Vec::new(),
            is_complete: true,
            offset,
            values: 0,
        };
        layout.add_field(String::new(), None, arguments);
        if !layout.is_complete {
            layout.add_line("all arguments", arguments);
        }
        layout
    }

    fn add_field(
        &mut self,
        path: String,
        parent: Option<&'a Map<String, Value>>,
        value: &'a Value,
    ) {
        let mut values = Vec::new();
        self.add_value(&path, value, &mut values);
        if !values.is_empty() {
            let key = Name::new(path.rsplit('.').next().unwrap_or_default()).snake_case();
            self.fields.push(Field {
                path,
                key,
                values,
                parent,
            });
        }
    }

    fn add_value(&mut self, path: &str, value: &'a Value, values: &mut Vec<Placed<'a>>) {
        match value {
            Value::Object(object) => {
                for (name, value) in object {
                    if path.len() + name.len() > MAX_NAME_BYTES {
                        self.is_complete = false;
                    } else if path.is_empty() {
                        self.add_field(name.clone(), Some(object), value);
                    } else {
                        self.add_field(format!("{path}.{name}"), Some(object), value);
                    }
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.add_value(path, item, values);
                }
            }
            _ if self.values == MAX_VALUES => self.is_complete = false,
            _ => {
                self.values += 1;
                let span = self.add_line(path, value);
                values.push(Placed { value, span });
            }
        }
    }

    /// Returns where the value stands in the call's text.
    fn add_line(&mut self, name: &str, value: &Value) -> Span {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        let has_lines = value.as_str().is_some_and(|text| text.contains('\n'));
        self.text.push_str(name);
        self.text.push_str(if has_lines { ":\n" } else { ": " });
        let start = self.offset + self.text.len();
        match value.as_str() {
            Some(text) => self.text.push_str(text),
            None => self.text.push_str(&value.to_string()),
        }
        Span::new(start, self.offset + self.text.len())
    }
}
