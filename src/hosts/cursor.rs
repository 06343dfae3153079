//! Cursor, from its documentation alone. That names the arguments of `Shell` only, so any that we do not know asks.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::hooks::Layout;
use super::json::Dialect;
use super::payload::{KnownArguments, Payload, PayloadError};
use super::servers::ServerList;
use super::{Event, HOST_TIMEOUT, Host, HostProfile, user_home};
use crate::rules::policy::wire;
use crate::services::gate::Reply;
use crate::services::tools::GUARDED_TOOLS;
use crate::tagger::{Call, ToolPath};

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "Cursor",
    events: &[
        ("preToolUse", Event::Before),
        ("postToolUse", Event::Done),
        ("postToolUseFailure", Event::Done),
        ("sessionStart", Event::SessionStart),
        ("beforeSubmitPrompt", Event::UserPrompt),
        ("stop", Event::TurnEnd),
    ],
    other_events: &[
        "subagentStart",
        "subagentStop",
        "preCompact",
        "afterShellExecution",
        "afterMCPExecution",
        "afterFileEdit",
    ],
    read_payload,
    sent_as_claude: Some(|payload| !payload.cursor_version.is_null()),
    decode,
    has_failed: |payload| payload.hook_event_name.ends_with("Failure"),
    read_words: |_| None,
    transcripts: None,
    permissions: |_| Ok(Vec::new()),
    encode,
    hears_at: &[Event::Done],
    // Its `ask` has no effect before a tool, and the call would run.
    has_prompt: false,
    folder: ".cursor",
    user_folder: || user_home().join(".cursor"),
    local_file: None,
    hooks_file: "hooks.json",
    layout: Layout::Flat(Dialect::Comments),
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs(), "failClosed": true }),
    servers: |level| ServerList {
        dialect: Dialect::Comments,
        ..ServerList::at(Host::Cursor.folder(level).join("mcp.json"), &["mcpServers"])
    },
    switch_files: |_| Vec::new(),
    obstacles: |_| Vec::new(),
    next_step: "Start Cursor again. Support for it is untested, so try a call that your rules block.",
    if_unseen: "start it again, and have it run any tool here",
    is_tested: false,
};

/// What it sends beside the keys that it shares with Claude Code.
#[derive(Deserialize)]
struct OwnKeys {
    conversation_id: Option<String>,
    #[serde(default)]
    workspace_roots: Vec<PathBuf>,
    #[serde(default)]
    command: Value,
    #[serde(default)]
    mcp_server_name: Value,
}

fn read_payload(text: &str) -> Result<Payload, PayloadError> {
    let mut payload = Payload::read(text)?.with_input_unquoted()?;
    let own: OwnKeys = wire::from_text(text)?;
    payload.session_id = own.conversation_id.or(payload.session_id);
    payload.mcp_server = own.mcp_server_name;
    // Events about a session have no folder, and on Windows a call has come with an empty one.
    if payload
        .cwd
        .as_ref()
        .is_none_or(|folder| folder.as_os_str().is_empty())
    {
        payload.cwd = own.workspace_roots.into_iter().next();
    }
    // `connect` hooks neither of these older events, but an owner may.
    match payload.hook_event_name.as_str() {
        "beforeShellExecution" => {
            payload.tool_name = "Shell".into();
            payload.tool_input = json!({ "command": own.command });
        }
        "beforeMCPExecution" => payload.tool_name = format!("MCP:{}", payload.tool_name),
        _ => return Ok(payload),
    }
    payload.hook_event_name = "preToolUse".into();
    Ok(payload)
}

const PATH_KEYS: &[&str] = &["file_path", "path", "target_file"];
const ARGUMENTS: KnownArguments = &[
    (
        "Shell",
        &[
            "command",
            "working_directory",
            "cwd",
            "timeout",
            "is_background",
        ],
    ),
    (
        "Read",
        &["file_path", "path", "target_file", "offset", "limit"],
    ),
    (
        "Write",
        &["file_path", "path", "target_file", "content", "contents"],
    ),
    ("Delete", PATH_KEYS),
    (
        "Grep",
        &[
            "pattern",
            "path",
            "glob",
            "type",
            "output_mode",
            "head_limit",
            "multiline",
            "-i",
            "-A",
            "-B",
            "-C",
        ],
    ),
];

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let path = payload.text_of_any(PATH_KEYS).ok();
    let call = match (payload.tool_name.as_str(), path) {
        ("Shell", _) => shell(payload)?,
        ("Read", Some(path)) => Call::Read(vec![path.into()]),
        ("Write", Some(path)) => Call::Write {
            path: path.into(),
            replaces: true,
            shown: payload
                .text_of_any(&["content", "contents"])
                .unwrap_or_default(),
        },
        // As a command it gets what any removal gets: its stakes, and a copy to undo it with.
        ("Delete", Some(path)) => Call::Shell {
            command: shell_words::join(["rm", "-r", "--", &path]),
            in_background: false,
            folder: None,
        },
        ("Grep", _) => {
            let paths = payload.searched_paths("path", "glob")?;
            Call::Read(paths.into_iter().map(ToolPath::from).collect())
        }
        ("Task", _) => payload.housekeeping(),
        (name, _) if let Some(tool) = name.strip_prefix("MCP:") => mcp(payload, tool),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

fn shell(payload: &Payload) -> Result<Call, PayloadError> {
    let has_own_key = payload.optional("working_directory")?.is_some();
    payload.shell_in(
        if has_own_key {
            "working_directory"
        } else {
            "cwd"
        },
        "is_background",
    )
}

/// Before a tool, Cursor does not name the server.
fn mcp(payload: &Payload, tool: &str) -> Call {
    let unnamed = if GUARDED_TOOLS.contains(&tool) {
        "alignment"
    } else {
        "mcp"
    };
    Call::Mcp {
        server: payload.mcp_server.as_str().unwrap_or(unnamed).into(),
        tool: tool.into(),
        arguments: payload.tool_input.clone(),
    }
}

fn encode(event: Event, _: &str, reply: &Reply) -> Option<Value> {
    let answer = match (event, reply) {
        (_, Reply::Deny(reason) | Reply::HandOff(reason)) => {
            json!({ "permission": "deny", "user_message": reason, "agent_message": reason })
        }
        // With `failClosed`, no output blocks the call.
        (Event::Before, _) => json!({ "permission": "allow" }),
        (Event::UserPrompt, _) => json!({ "continue": true }),
        (_, Reply::Tell(text)) => json!({ "additional_context": text }),
        _ => json!({}),
    };
    Some(answer)
}
