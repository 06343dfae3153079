//! Our entry in a host's list of MCP servers.

use std::path::PathBuf;

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::json::{Dialect, Object, within};
use super::line::Line;
use super::settings::{Edit, EditError, is_toml, read_settings};
use crate::base::line_break;

const SERVER: &str = "alignment";

/// Where a host lists its MCP servers.
#[derive(Debug, Clone)]
pub(super) struct ServerList {
    pub file: PathBuf,
    /// The keys that lead from the top of the file to the list.
    pub keys: Vec<String>,
    pub dialect: Dialect,
    /// The fields of an entry that starts that line, in a JSON file.
    pub fields: fn(&Line) -> Value,
}

impl ServerList {
    pub fn at(file: PathBuf, keys: &[&str]) -> Self {
        Self {
            file,
            keys: keys.iter().map(ToString::to_string).collect(),
            dialect: Dialect::Strict,
            fields: |line| json!({ "command": line.program, "args": line.arguments }),
        }
    }

    /// The servers by their names. A file that cannot be read has none.
    fn entries(&self) -> Object {
        let mut list = read_settings(&self.file).unwrap_or_default();
        for key in &self.keys {
            list = list.get_mut(key).map(Value::take).unwrap_or_default();
        }
        match list {
            Value::Object(entries) => entries,
            _ => Object::new(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.entries().into_iter().map(|(name, _)| name).collect()
    }

    pub fn ours(&self) -> Option<Line> {
        Line::of_server(self.entries().get(SERVER)?)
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
        let fields = line.as_ref().map(self.fields);
        self.dialect.edit(text, |settings| {
            set_json_server(settings, &self.keys, fields)
        })
    }
}

fn set_json_server(
    outer: &mut Object,
    keys: &[String],
    fields: Option<Value>,
) -> Result<(), EditError> {
    if let Some((key, deeper)) = keys.split_first() {
        return within(outer, key, |inner| set_json_server(inner, deeper, fields));
    }
    let Some(Value::Object(fields)) = fields else {
        outer.shift_remove(SERVER);
        return Ok(());
    };
    within(outer, SERVER, |server| {
        server.extend(fields);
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
