//! Claude Code's transcripts: one folder for each directory that a session began in.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::hosts::history::{Session, Transcript, TranscriptFormat, files_under};
use crate::hosts::{Host, Level};
use crate::records::Time;

pub const FORMAT: TranscriptFormat = TranscriptFormat {
    find,
    recognises: |line| line.get("sessionId").is_some() && line.get("type").is_some(),
    read_line,
};

/// The kinds of line that are known to hold no call.
const BOOKKEEPING: &[&str] = &[
    "attachment",
    "system",
    "summary",
    "progress",
    "queue-operation",
    "last-prompt",
    "call-started",
    "api-request-blob",
    "file-history-snapshot",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    git_branch: Option<String>,
    timestamp: Option<Time>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    permission_decision: Option<Decision>,
}

#[derive(Deserialize)]
struct Decision {
    decision: String,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, alias = "tool_use_id")]
    id: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    input: Value,
}

fn find(trees: &[PathBuf]) -> Vec<Transcript> {
    let as_a_name = |tree: &PathBuf| {
        tree.to_string_lossy()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    };
    let names: Vec<String> = trees.iter().map(as_a_name).collect();
    let projects = Host::Claude.folder(Level::User).join("projects");
    let mut files = Vec::new();
    for folder in projects.read_dir().into_iter().flatten().flatten() {
        // This also takes `shop-api` for a subfolder of `shop`. Each session's own directory settles that.
        if names
            .iter()
            .any(|name| folder.file_name().to_string_lossy().starts_with(name))
        {
            files.extend(files_under(&folder.path()));
        }
    }
    files.sort();
    files
        .into_iter()
        .map(|path| Transcript::new(Host::Claude, path))
        .collect()
}

fn read_line(text: &str, session: &mut Session) -> Option<()> {
    let line: Line<'_> = serde_json::from_str(text).ok()?;
    if line.kind != "assistant" && line.kind != "user" {
        return BOOKKEEPING.contains(&line.kind).then_some(());
    }
    session.move_to(line.cwd);
    // Outside a branch it writes `HEAD`.
    session.branch = line
        .git_branch
        .filter(|name| !name.is_empty() && name != "HEAD");
    session.at = line.timestamp.unwrap_or(session.at);
    if let Some(id) = line.session_id {
        session.task = id;
    }
    let is_refusal = line
        .permission_decision
        .is_some_and(|given| given.decision == "reject");
    if line.kind == "user" && !is_refusal {
        return Some(());
    }
    let message: Message = serde_json::from_str(line.message?.get()).ok()?;
    for block in message.content {
        match block.kind.as_str() {
            "tool_use" => session.add_call(&block.id, &block.name, block.input)?,
            "tool_result" => session.refuse(&block.id),
            _ => {}
        }
    }
    Some(())
}
