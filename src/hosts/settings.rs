//! Reads and edits the text of a host's settings. An edit keeps everything that is not ours as it is.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::line::{Launch, Line};
use super::{Event, Host};
use crate::base::line_break;
use crate::platform::project::{FileError, MAX_INPUT_BYTES, read_text};
use crate::rules::policy::wire;

const SERVER: &str = "alignment";

type Object = Map<String, Value>;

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
    fn spares(self, line: &Line) -> bool {
        matches!(self, Self::RemoveMachinePaths) && !line.names_this_machine()
    }
}

/// Where a host lists its MCP servers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ServerList {
    pub file: PathBuf,
    /// The keys that lead from the top of the file to the list.
    pub keys: Vec<String>,
}

impl ServerList {
    pub fn at(file: PathBuf, keys: &[&str]) -> Self {
        Self {
            file,
            keys: keys.iter().map(ToString::to_string).collect(),
        }
    }

    /// Our server in that list, if the file can be read.
    pub fn ours(&self) -> Option<Line> {
        let settings = read_settings(&self.file).ok()?;
        let mut list = &settings;
        for key in &self.keys {
            list = list.get(key)?;
        }
        Line::of_server(list.get(SERVER)?)
    }

    /// `arguments` are those that the server had before, here or in the file that it moves from.
    pub fn edit(
        &self,
        text: &str,
        edit: Edit<'_>,
        arguments: &[String],
    ) -> Result<String, EditError> {
        if self.ours().is_some_and(|line| edit.spares(&line)) {
            return Ok(text.into());
        }
        let line = match edit {
            Edit::Put(launch) => Some(Line {
                program: launch.program.clone(),
                arguments: launch.server_arguments(arguments),
            }),
            Edit::Remove | Edit::RemoveMachinePaths => None,
        };
        if is_toml(&self.file) {
            return set_toml_server(text, &self.keys, line.as_ref());
        }
        edit_json(text, |settings| {
            set_json_server(settings, &self.keys, line.as_ref())
        })
    }
}

fn is_toml(path: &Path) -> bool {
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
        wire::from_text(&text).map_err(|error| FileError::content(path, error))
    }
}

/// Our hook for the event before a call, as it stands in a host's settings.
pub(super) struct InstalledHook {
    pub line: Line,
    /// Its group, and its place in that.
    pub position: (usize, usize),
    pub matcher: Option<String>,
    pub timeout: Option<u64>,
}

pub(super) fn installed_hooks(settings: &Value, host: Host) -> Vec<InstalledHook> {
    let mut found = Vec::new();
    for (name, event) in host.profile().events {
        if *event != Event::Before {
            continue;
        }
        for (group_index, group) in items(value_at(settings, &["hooks", name])) {
            for (place, hook) in items(&group["hooks"]) {
                let Some(line) = Line::of_hook(hook, host) else {
                    continue;
                };
                found.push(InstalledHook {
                    line,
                    position: (group_index, place),
                    matcher: group["matcher"].as_str().map(String::from),
                    timeout: hook["timeout"].as_u64(),
                });
            }
        }
    }
    found
}

/// Those in a file. One that cannot be read has none.
pub(super) fn hooks_in(file: &Path, host: Host) -> Vec<InstalledHook> {
    installed_hooks(&read_settings(file).unwrap_or_default(), host)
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

pub(super) fn edit_hooks(text: &str, host: Host, edit: Edit<'_>) -> Result<String, EditError> {
    edit_json(text, |settings| {
        within(settings, "hooks", |events| {
            for (name, event) in host.profile().events {
                edit_event(events, name, *event, host, edit)?;
            }
            Ok(())
        })
    })
}

fn edit_event(
    events: &mut Object,
    name: &str,
    event: Event,
    host: Host,
    edit: Edit<'_>,
) -> Result<(), EditError> {
    let mut to_place = match edit {
        Edit::Put(launch) => Some(hook_entry(launch, host, event)),
        Edit::Remove | Edit::RemoveMachinePaths => None,
    };
    let was_empty = events.get(name) == Some(&json!([]));
    let Some(groups) = events.entry(name).or_insert(json!([])).as_array_mut() else {
        return Err(EditError::Shape(format!("hooks.{name}"), "a list"));
    };
    groups.retain_mut(|group| edit_group(group, host, edit, &mut to_place));
    if let Some(hook) = to_place {
        groups.push(json!({ "hooks": [hook] }));
    }
    if groups.is_empty() && !was_empty {
        events.shift_remove(name);
    }
    Ok(())
}

/// Returns whether the group stays. Our hook keeps its place, since Codex's trust in each goes by its position.
fn edit_group(group: &mut Value, host: Host, edit: Edit<'_>, to_place: &mut Option<Value>) -> bool {
    let sees_all_tools = group.get("matcher").is_none();
    let Some(hooks) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
        return true;
    };
    if hooks.is_empty() {
        return true;
    }
    for hook in std::mem::take(hooks) {
        if Line::of_hook(&hook, host).is_none_or(|line| edit.spares(&line)) {
            hooks.push(hook);
        } else if sees_all_tools && let Some(ours) = to_place.take() {
            hooks.push(ours);
        }
    }
    !hooks.is_empty()
}

fn hook_entry(launch: &Launch, host: Host, event: Event) -> Value {
    let entry = json!({ "type": "command", "command": launch.hook_command(host, event) });
    if event == Event::Before {
        wire::with(entry, (host.profile().hook_fields)())
    } else {
        entry
    }
}

/// With the file's own indentation and line ends, and byte for byte if nothing changes.
fn edit_json(
    text: &str,
    edit: impl FnOnce(&mut Object) -> Result<(), EditError>,
) -> Result<String, EditError> {
    let before = parse_object(text)?;
    let mut after = before.clone();
    edit(&mut after)?;
    if after == before {
        return Ok(text.into());
    }
    if after.is_empty() {
        return Ok(String::new());
    }
    let formatter = serde_json::ser::PrettyFormatter::with_indent(indentation(text).as_bytes());
    let mut written = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    after
        .serialize(&mut written)
        .map_err(|error| EditError::Syntax(error.to_string()))?;
    Ok((String::from_utf8_lossy(&written.into_inner()) + "\n").replace('\n', line_break(text)))
}

fn parse_object(text: &str) -> Result<Object, EditError> {
    if text.trim().is_empty() {
        return Ok(Object::new());
    }
    let may_have_comments = text.contains("//") || text.contains("/*");
    let advice = if may_have_comments {
        " (comments cannot be kept)"
    } else {
        ""
    };
    wire::from_text(text).map_err(|error| EditError::Syntax(format!("{error}{advice}")))
}

fn indentation(text: &str) -> &str {
    let second_line = text.lines().nth(1).unwrap_or_default();
    match second_line.strip_suffix(second_line.trim_start()) {
        Some("") | None => "  ",
        Some(indentation) => indentation,
    }
}

/// Changes the object under the key. One that this leaves empty is dropped.
fn within(
    outer: &mut Object,
    key: &str,
    edit: impl FnOnce(&mut Object) -> Result<(), EditError>,
) -> Result<(), EditError> {
    let was_empty = outer.get(key) == Some(&json!({}));
    let Some(inner) = outer.entry(key).or_insert(json!({})).as_object_mut() else {
        return Err(EditError::Shape(key.into(), "an object"));
    };
    edit(inner)?;
    if inner.is_empty() && !was_empty {
        outer.shift_remove(key);
    }
    Ok(())
}

fn set_json_server(
    outer: &mut Object,
    keys: &[String],
    line: Option<&Line>,
) -> Result<(), EditError> {
    if let Some((key, deeper)) = keys.split_first() {
        return within(outer, key, |inner| set_json_server(inner, deeper, line));
    }
    let Some(line) = line else {
        outer.shift_remove(SERVER);
        return Ok(());
    };
    within(outer, SERVER, |server| {
        server.insert("command".into(), json!(line.program));
        server.insert("args".into(), json!(line.arguments));
        Ok(())
    })
}

fn set_toml_server(text: &str, keys: &[String], line: Option<&Line>) -> Result<String, EditError> {
    let mut settings = text.parse::<DocumentMut>().map_err(|error| {
        EditError::Syntax(format!("not valid TOML: {}", error.message().trim()))
    })?;
    let before = settings.to_string();
    let mut list: &mut dyn TableLike = settings.as_table_mut();
    for key in keys {
        list = table_under(list, key)?;
    }
    match line {
        Some(line) => fill_toml_server(table_under(list, SERVER)?, line),
        None => {
            list.remove(SERVER);
        }
    }
    let after = settings.to_string();
    if after == before {
        return Ok(text.into());
    }
    Ok(after.replace("\r\n", "\n").replace('\n', line_break(text)))
}

/// One that has to be made gets no heading while it is empty.
fn table_under<'a>(
    outer: &'a mut dyn TableLike,
    key: &str,
) -> Result<&'a mut dyn TableLike, EditError> {
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let item = outer.entry(key).or_insert(Item::Table(implicit));
    item.as_table_like_mut()
        .ok_or_else(|| EditError::Shape(key.into(), "a table"))
}

/// A value that is right already is not written again, which would drop the comment beside it.
fn fill_toml_server(server: &mut dyn TableLike, line: &Line) {
    if server.get("command").and_then(Item::as_str) != Some(&line.program) {
        server.insert("command", toml_edit::value(&line.program));
    }
    let arguments = server
        .get("args")
        .and_then(Item::as_array)
        .into_iter()
        .flatten();
    if !arguments
        .filter_map(toml_edit::Value::as_str)
        .eq(&line.arguments)
    {
        server.insert(
            "args",
            toml_edit::value(toml_edit::Array::from_iter(&line.arguments)),
        );
    }
    // Codex gives a server no variable that is not named.
    let variables = toml_edit::Array::from_iter(["ALIGNMENT_HOME", "ALIGNMENT_TOKEN"]);
    server
        .entry("env_vars")
        .or_insert(toml_edit::value(variables));
}
