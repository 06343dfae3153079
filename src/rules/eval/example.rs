//! A real call in an eval case, with what it assumes of the disk.
//!
//! It is tagged in an imagined project and never on the real disk, so it gives the same result on any machine.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Action;

/// Tags an example by one version's tag rules. The tagger, which stands above this layer, has the one such function.
pub type TagExample = fn(&ExampleCall, &ParsedLayer) -> Action;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExampleCall {
    pub input: ExampleInput,
    pub assumes: Assumptions,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ExampleInput {
    Command(String),
    /// `name` is `server/tool`, `mcp__server__tool`, or one of `Bash`, `Read`, `Write`, `Edit` and `WebFetch`.
    Tool {
        name: String,
        input: Value,
    },
}

/// What is true of the imagined project, beyond its being a clone whose default branch is `main`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Assumptions {
    /// The branch that is checked out. Left out, it is `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The committed files, each with its text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// Files that are there, and that git ignores.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    /// Whether a copy can be kept of the local files that the call would lose. Left out, it can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Assumptions {
    pub fn are_none(&self) -> bool {
        *self == Self::default()
    }
}

impl ExampleCall {
    pub fn new(input: ExampleInput) -> Self {
        Self {
            input,
            assumes: Assumptions::default(),
        }
    }

    /// Reads what an owner types: a shell command, or `server/tool` with its arguments as JSON or with none.
    pub fn typed(text: &str) -> Self {
        let text = text.trim();
        let (name, arguments) = text.split_once(' ').unwrap_or((text, "{}"));
        let is_plain = |word: &str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        let is_tool = match name.split_once('/') {
            // `bin/setup` is a script, and is told from a tool by the lack of arguments in braces.
            Some((server, tool)) => is_plain(server) && is_plain(tool) && text.ends_with('}'),
            None => {
                name.starts_with("mcp__")
                    || text.ends_with('}') && name.starts_with(char::is_uppercase)
            }
        };
        Self::new(match serde_json::from_str(arguments) {
            Ok(input @ Value::Object(_)) if is_tool => ExampleInput::Tool {
                name: name.into(),
                input,
            },
            _ => ExampleInput::Command(text.into()),
        })
    }
}

/// As [`ExampleCall::typed`] reads it.
impl fmt::Display for ExampleCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.input {
            ExampleInput::Command(command) => f.write_str(command),
            ExampleInput::Tool { name, input } => write!(f, "{name} {input}"),
        }
    }
}
