//! Gemini CLI's transcripts. They do not say where they ran, and a message is written again each time that it changes.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::hosts::history::{Session, Transcript, TranscriptFormat, files_under};
use crate::hosts::settings::{read_settings, value_at};
use crate::hosts::{Host, Level};
use crate::records::Time;

pub const FORMAT: TranscriptFormat = TranscriptFormat {
    find,
    recognises: |line| line.get("projectHash").is_some() || line.get("toolCalls").is_some(),
    read_line,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    kind: Option<String>,
    session_id: Option<String>,
    timestamp: Option<Time>,
    #[serde(default)]
    tool_calls: Vec<ToolCall>,
    #[serde(rename = "$set", alias = "$patch")]
    update: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCall {
    id: String,
    name: String,
    args: Value,
    #[serde(default)]
    status: String,
    #[serde(default)]
    result_display: Value,
}

fn find(trees: &[PathBuf]) -> Vec<Transcript> {
    let folder = Host::Gemini.folder(Level::User);
    let listed = read_settings(&folder.join("projects.json")).unwrap_or_default();
    let mut transcripts = Vec::new();
    for (directory, name) in value_at(&listed, &["projects"])
        .as_object()
        .into_iter()
        .flatten()
    {
        let directory = Path::new(directory);
        if let Some(name) = name.as_str()
            && trees.iter().any(|tree| directory.starts_with(tree))
        {
            for path in files_under(&folder.join("tmp").join(name).join("chats")) {
                transcripts.push(Transcript {
                    host: Host::Gemini,
                    path,
                    directory: Some(directory.into()),
                });
            }
        }
    }
    transcripts
}

fn read_line(text: &str, session: &mut Session) -> Option<()> {
    let line: Line = serde_json::from_str(text).ok()?;
    if let Some(id) = line.session_id {
        session.task = id;
        return Some(());
    }
    if line.update.is_some() {
        return Some(());
    }
    if !matches!(
        line.kind?.as_str(),
        "user" | "gemini" | "info" | "warning" | "error"
    ) {
        return None;
    }
    session.at = line.timestamp.unwrap_or(session.at);
    for call in line.tool_calls {
        let is_refused = is_refused(&call);
        if session.is_new(&call.id) {
            session.add_call(&call.id, &hook_name(&call.name), call.args)?;
        }
        if is_refused {
            session.refuse(&call.id);
        }
    }
    Some(())
}

fn is_refused(call: &ToolCall) -> bool {
    let shown = call.result_display.as_str().unwrap_or_default();
    call.status == "cancelled"
        || shown.starts_with("Tool execution blocked")
        || shown.starts_with("Tool execution denied")
}

/// The hook is told an MCP tool's server. Here it must be read from `mcp_SERVER_TOOL`.
fn hook_name(name: &str) -> String {
    match name
        .strip_prefix("mcp_")
        .and_then(|rest| rest.split_once('_'))
    {
        Some((server, tool)) => format!("mcp__{server}__{tool}"),
        None => name.into(),
    }
}
