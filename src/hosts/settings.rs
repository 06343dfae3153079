//! Reading a host's settings, and what an edit of them is. An edit keeps everything that is not ours as it is.

use std::path::Path;

use serde_json::Value;

use super::json::Dialect;
use super::line::{Launch, Line};
use crate::platform::project::{FileError, MAX_INPUT_BYTES, read_text};
use crate::rules::policy::wire;

/// Why a file cannot be edited.
#[derive(Debug, thiserror::Error)]
pub(super) enum EditError {
    #[error("{0}")]
    Syntax(String),
    #[error("`{0}` is not {1}")]
    Shape(String, &'static str),
}

/// What an edit does to our entries in a file.
#[derive(Clone, Copy)]
pub(super) enum Edit<'a> {
    Put(&'a Launch),
    Remove,
    /// Leaves an entry that names the program without a path: a team wrote that one to share it.
    RemoveMachinePaths,
}

impl Edit<'_> {
    pub fn spares(self, line: &Line) -> bool {
        matches!(self, Self::RemoveMachinePaths) && !line.names_this_machine()
    }
}

pub(super) fn is_toml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "toml")
}

/// A missing file is an empty one.
pub(super) fn text_or_empty(path: &Path) -> Result<String, FileError> {
    match read_text(path, MAX_INPUT_BYTES) {
        Err(error) if error.is_missing() => Ok(String::new()),
        read => read,
    }
}

/// JSON or TOML, by the file's name. A missing file is null.
pub(super) fn read_settings(path: &Path) -> Result<Value, FileError> {
    let text = text_or_empty(path)?;
    if text.trim().is_empty() {
        Ok(Value::Null)
    } else if is_toml(path) {
        wire::from_toml(&text).map_err(|error| FileError::content(path, error))
    } else {
        Dialect::CommentsAndTrailingCommas
            .read(&text)
            .map_err(|error| FileError::content(path, error))
    }
}

/// The value under those keys, or null if there is none.
pub(super) fn value_at<'a>(settings: &'a Value, keys: &[&str]) -> &'a Value {
    let mut value = settings;
    for key in keys {
        value = value.get(key).unwrap_or(&Value::Null);
    }
    value
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}
