//! Codex's transcripts. They lie in folders by date, and name the model's tools and not those that the hook sees.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::hosts::history::{Session, Transcript, TranscriptFormat, files_under};
use crate::hosts::{Host, Level};
use crate::records::Time;
use crate::tagger::file_in;

pub const FORMAT: TranscriptFormat = TranscriptFormat {
    find,
    recognises: |line| line.get("payload").is_some() && line.get("type").is_some(),
    read_line,
};

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    timestamp: Option<Time>,
    #[serde(borrow)]
    payload: &'a RawValue,
}

#[derive(Deserialize)]
struct Place {
    id: Option<String>,
    cwd: Option<PathBuf>,
    #[serde(default)]
    git: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    call_id: String,
    namespace: Option<String>,
    name: String,
    arguments: Value,
    input: Value,
    output: Value,
}

#[derive(Deserialize)]
struct Event {
    item: Option<Execution>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Execution {
    #[serde(rename = "type")]
    kind: String,
    id: String,
    command: Value,
    cwd: Option<String>,
}

/// Only a file's first line tells where its session ran.
fn find(_: &[PathBuf]) -> Vec<Transcript> {
    let files = files_under(&Host::Codex.folder(Level::User).join("sessions"));
    files
        .into_iter()
        .map(|path| Transcript::new(Host::Codex, path))
        .collect()
}

fn read_line(text: &str, session: &mut Session) -> Option<()> {
    let line: Line<'_> = serde_json::from_str(text).ok()?;
    session.at = line.timestamp.unwrap_or(session.at);
    let payload = line.payload.get();
    match line.kind {
        "session_meta" | "turn_context" => read_place(serde_json::from_str(payload).ok()?, session),
        "response_item" => read_item(serde_json::from_str(payload).ok()?, session)?,
        "event_msg" => read_event(serde_json::from_str(payload).ok()?, session)?,
        "compacted" | "inter_agent_communication_metadata" => {}
        _ => return None,
    }
    Some(())
}

fn read_place(place: Place, session: &mut Session) {
    session.move_to(place.cwd);
    if let Some(id) = place.id {
        session.task = id;
    }
    if let Some(branch) = place.git.get("branch").and_then(Value::as_str) {
        session.branch = Some(branch.into());
    }
}

fn read_item(item: Item, session: &mut Session) -> Option<()> {
    let id = &item.call_id;
    match (item.kind.as_str(), item.name.as_str()) {
        // The script of code mode is no call of its own, and neither is text for a running process.
        (_, "exec" | "write_stdin") => {}
        ("custom_tool_call", name) => {
            session.add_call(id, name, json!({ "command": item.input }))?
        }
        ("function_call", "exec_command" | "shell" | "shell_command") => {
            let arguments: Value = serde_json::from_str(item.arguments.as_str()?).ok()?;
            let command = command_text(arguments.get("cmd").or(arguments.get("command"))?)?;
            let folder = arguments
                .get("workdir")
                .and_then(Value::as_str)
                .map(PathBuf::from);
            session.is_new(id);
            session.add_call_in(folder, id, "Bash", json!({ "command": command }))?;
        }
        ("function_call", name) => {
            let namespace = item.namespace.unwrap_or_default();
            let joint = if namespace.starts_with("mcp__") && !namespace.ends_with("__") {
                "__"
            } else {
                ""
            };
            let arguments = serde_json::from_str(item.arguments.as_str()?).ok()?;
            session.add_call(id, &format!("{namespace}{joint}{name}"), arguments)?;
        }
        _ if item.output.as_str().is_some_and(is_refusal) => session.refuse(id),
        _ => {}
    }
    Some(())
}

fn is_refusal(output: &str) -> bool {
    output.starts_with("Command blocked by PreToolUse hook")
        || (output.contains("failed") && output.contains("Rejected("))
}

/// In code mode, this is all that tells what ran.
fn read_event(event: Event, session: &mut Session) -> Option<()> {
    if let Some(run) = event.item
        && run.kind == "CommandExecution"
        && session.is_new(&run.id)
    {
        let folder = run.cwd.as_deref().and_then(file_in).map(PathBuf::from);
        session.add_call_in(
            folder,
            &run.id,
            "Bash",
            json!({ "command": command_text(&run.command)? }),
        )?;
    }
    Some(())
}

/// A command is its text, or its words, which most often are a shell with that text.
fn command_text(command: &Value) -> Option<String> {
    if let Some(text) = command.as_str() {
        return Some(text.into());
    }
    let words: Vec<&str> = command
        .as_array()?
        .iter()
        .filter_map(Value::as_str)
        .collect();
    Some(match words.as_slice() {
        [shell, "-lc" | "-c", text] if shell.ends_with("sh") => (*text).into(),
        _ => shell_words::join(words),
    })
}
