//! Adds our hooks and MCP server to a host's config, or takes them out, and keeps all else as it is.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::{Event, Host, Level};
use crate::finding::line_break;
use crate::owner::{Owner, OwnerError};
use crate::policy::wire;
use crate::project::{FileError, MAX_INPUT_BYTES, read_text, write_text};
use crate::words::Keyword;

/// Every host runs the call when a hook crashes or is missing, unless the hook's line then exits 2.
pub(super) const TAIL: &str = " || { echo \"alignment could not check this call, so it is blocked\" >&2; exit 2; }";
const SERVER: &str = "alignment";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Connected,
    Disconnected,
}

#[derive(Debug, Clone, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: String,
    /// Empty if nothing is left of the file.
    pub after: String,
}

/// The program in a hook's command, if the hook is ours.
pub(super) fn our_program(hook: &Value, host: Host) -> Option<String> {
    let command = hook.get("command")?.as_str()?;
    let (program, _) = command.split_once(&format!(" hook {host}")).filter(|_| command.contains("alignment"))?;
    Some(program.replace("'\\''", "\0").replace(['\'', '"'], "").replace('\0', "'"))
}

/// What would change. Nothing is written.
pub fn changes(host: Host, level: Level<'_>, wanted: Wanted) -> Result<Vec<FileChange>, FileError> {
    let (hooks_file, mcp_file) = (host.hooks_file(level), (host.dialect().mcp_file)(level));
    let program = std::env::current_exe().map_err(|why| FileError::content("alignment".as_ref(), why))?;
    let program = (wanted == Wanted::Connected).then(|| program.to_string_lossy());
    let mut changes = Vec::new();
    for path in [Some(&hooks_file), Some(&mcp_file).filter(|path| **path != hooks_file)].into_iter().flatten() {
        let before = read_text(path, MAX_INPUT_BYTES)
            .or_else(|why| if why.is_missing() { Ok(String::new()) } else { Err(why) })?;
        let after = match path.extension().is_some_and(|extension| extension == "toml") {
            true => with_toml_server(&before, program.as_deref()),
            false => edit_json(&before, |config| {
                (*path == hooks_file).then(|| set_hooks(config, host, program.as_deref())).transpose()?;
                (*path == mcp_file).then(|| set_server(config, program.as_deref())).transpose().map(drop)
            }),
        };
        let after = after.map_err(|why| {
            FileError::content(path, format!("{why}. Nothing was changed: mend the file, and try again"))
        })?;
        changes.extend((after != before).then_some(FileChange { path: path.clone(), before, after }));
    }
    Ok(changes)
}

pub fn apply(owner: &Owner, host: Host, level: Level<'_>, wanted: Wanted) -> Result<Vec<FileChange>, OwnerError> {
    let changes = changes(host, level, wanted)?;
    for FileChange { path, after, .. } in &changes {
        match after.is_empty() && !Path::is_symlink(path) {
            true => std::fs::remove_file(path).map_err(|why| FileError::content(path, why))?,
            false => write_text(path, after)?,
        }
    }
    owner.store.set_connected(host.name(), &host.hooks_file(level), wanted == Wanted::Connected)?;
    Ok(changes)
}

/// With the file's own indentation and line ends, and byte for byte if nothing changes.
fn edit_json(text: &str, edit: impl FnOnce(&mut Map<String, Value>) -> Result<(), String>) -> Result<String, String> {
    let advice = |why: wire::JsonError| {
        if text.contains("//") || text.contains("/*") { format!("{why} (comments cannot be kept)") } else { why.0 }
    };
    let before: Map<_, _> = if text.trim().is_empty() { Map::new() } else { wire::from_text(text).map_err(advice)? };
    let mut after = before.clone();
    edit(&mut after)?;
    if after == before || after.is_empty() {
        return Ok(if after == before { text.into() } else { String::new() });
    }
    let indent = text.lines().nth(1).map(|line| line.len() - line.trim_start().len()).filter(|width| *width > 0);
    let indent = indent.and_then(|width| text.lines().nth(1)?.get(..width)).unwrap_or("  ");
    let mut written = serde_json::Serializer::with_formatter(
        Vec::new(),
        serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes()),
    );
    after.serialize(&mut written).map_err(|why| why.to_string())?;
    Ok((String::from_utf8_lossy(&written.into_inner()) + "\n").replace('\n', line_break(text)))
}

/// Changes the object under the key. One that this leaves empty is dropped.
fn within(
    config: &mut Map<String, Value>,
    key: &str,
    edit: impl FnOnce(&mut Map<String, Value>) -> Result<(), String>,
) -> Result<(), String> {
    let was_empty = config.get(key) == Some(&json!({}));
    let inner = config.entry(key).or_insert(json!({})).as_object_mut().ok_or(format!("`{key}` is not an object"))?;
    edit(inner)?;
    if inner.is_empty() && !was_empty {
        config.shift_remove(key);
    }
    Ok(())
}

/// Ours keeps its place among the others, since Codex's trust in each goes by its position.
fn set_hooks(config: &mut Map<String, Value>, host: Host, program: Option<&str>) -> Result<(), String> {
    let is_plain = |program: &str| program.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    let quoted =
        program.map(
            |program| if is_plain(program) { program.into() } else { format!("'{}'", program.replace('\'', "'\\''")) },
        );
    within(config, "hooks", |events| {
        for (name, event) in host.dialect().events.iter().filter(|(_, event)| *event != Event::Other) {
            let mut ours = quoted.as_ref().map(|program| {
                let (tail, more) =
                    if *event == Event::Before { (TAIL, (host.dialect().hook_fields)()) } else { ("", json!({})) };
                wire::with(json!({ "type": "command", "command": format!("{program} hook {host}{tail}") }), more)
            });
            let was_empty = events.get(*name) == Some(&json!([]));
            let groups = events
                .entry(*name)
                .or_insert(json!([]))
                .as_array_mut()
                .ok_or(format!("`hooks.{name}` is not a list"))?;
            groups.retain_mut(|group| {
                let sees_all = group.get("matcher").is_none();
                let Some(hooks) =
                    group.get_mut("hooks").and_then(Value::as_array_mut).filter(|hooks| !hooks.is_empty())
                else {
                    return true;
                };
                hooks.retain_mut(|hook| {
                    our_program(hook, host).is_none() || ours.take_if(|_| sees_all).map(|ours| *hook = ours).is_some()
                });
                !hooks.is_empty()
            });
            groups.extend(ours.map(|hook| json!({ "hooks": [hook] })));
            if groups.is_empty() && !was_empty {
                events.shift_remove(*name);
            }
        }
        Ok(())
    })
}

fn set_server(config: &mut Map<String, Value>, program: Option<&str>) -> Result<(), String> {
    within(config, "mcpServers", |servers| match program {
        Some(program) => within(servers, SERVER, |server| {
            server.insert("command".into(), program.into());
            server.entry("args").or_insert(json!(["mcp"]));
            Ok(())
        }),
        None => Ok(_ = servers.shift_remove(SERVER)),
    })
}

fn with_toml_server(text: &str, program: Option<&str>) -> Result<String, String> {
    let mut config: DocumentMut =
        text.parse().map_err(|why: toml_edit::TomlError| format!("not valid TOML: {}", why.message().trim()))?;
    let before = config.to_string();
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = config
        .entry("mcp_servers")
        .or_insert(Item::Table(implicit))
        .as_table_like_mut()
        .ok_or("`mcp_servers` is not a table")?;
    match program {
        Some(program) => {
            let server = servers
                .entry(SERVER)
                .or_insert(toml_edit::table())
                .as_table_like_mut()
                .ok_or("`mcp_servers.alignment` is not a table")?;
            if server.get("command").and_then(Item::as_str) != Some(program) {
                server.insert("command", toml_edit::value(program));
            }
            server.entry("args").or_insert(toml_edit::value(toml_edit::Array::from_iter(["mcp"])));
            // Codex gives a server no variable that is not named.
            server
                .entry("env_vars")
                .or_insert(toml_edit::value(toml_edit::Array::from_iter(["ALIGNMENT_HOME", "ALIGNMENT_TOKEN"])));
        }
        None => _ = servers.remove(SERVER),
    }
    Ok(if config.to_string() == before {
        text.into()
    } else {
        config.to_string().replace("\r\n", "\n").replace('\n', line_break(text))
    })
}
