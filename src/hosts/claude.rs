//! Claude Code.

use serde_json::{Value, json};

use super::doctor::{Installed, Problem, read_json};
use super::payload::{KnownArguments, Payload};
use super::{Dialect, Event, HOST_TIMEOUT, Host, Level, Reply, user_home};
use crate::tagger::{Call, ToolPath};

pub(super) const DIALECT: Dialect = Dialect {
    title: "Claude Code",
    events: &[
        ("PreToolUse", Event::Before),
        ("PostToolUse", Event::Done),
        ("PostToolUseFailure", Event::Done),
        ("SessionStart", Event::SessionStart),
        ("PermissionRequest", Event::Prompt),
        ("SessionEnd|UserPromptSubmit|Stop|SubagentStart|SubagentStop|Notification|PreCompact", Event::Other),
    ],
    decode,
    reply,
    has_prompt: true,
    folder: (".claude", Some("CLAUDE_CONFIG_DIR")),
    hooks_file: "settings.json",
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs(), "onFailure": "block" }),
    mcp_file: |level| match level {
        Level::Project(root) => root.join(".mcp.json"),
        Level::User => std::env::var_os("CLAUDE_CONFIG_DIR").map_or_else(user_home, Into::into).join(".claude.json"),
    },
    obstacles,
    next_step: "Start Claude Code here, and trust the folder if it asks.",
};

const HOUSEKEEPING: [&str; 19] = [
    "TodoWrite",
    "TodoRead",
    "Agent",
    "Task",
    "TaskCreate",
    "TaskUpdate",
    "TaskList",
    "TaskGet",
    "TaskOutput",
    "TaskStop",
    "BashOutput",
    "KillShell",
    "EnterPlanMode",
    "ExitPlanMode",
    "AskUserQuestion",
    "Skill",
    "ToolSearch",
    "ListMcpResourcesTool",
    "ReadMcpResourceTool",
];

const ARGUMENTS: KnownArguments = &[
    ("Bash", &["command", "timeout", "run_in_background", "dangerouslyDisableSandbox"]),
    ("Monitor", &["command", "ws", "timeout_ms", "persistent"]),
    ("Read", &["file_path", "offset", "limit", "pages", "allow_large"]),
    (
        "Grep",
        &[
            "pattern",
            "path",
            "glob",
            "type",
            "output_mode",
            "context",
            "head_limit",
            "offset",
            "multiline",
            "-A",
            "-B",
            "-C",
            "-i",
            "-n",
            "-o",
        ],
    ),
    ("Glob", &["pattern", "path"]),
    ("LS", &["path", "ignore"]),
    ("Write", &["file_path", "content"]),
    ("Edit", &["file_path", "old_string", "new_string", "replace_all"]),
    ("MultiEdit", &["file_path", "edits"]),
    ("NotebookEdit", &["notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"]),
    ("WebFetch", &["url", "prompt", "offset"]),
    ("WebSearch", &["query", "allowed_domains", "blocked_domains"]),
];

fn decode(payload: &Payload) -> Result<Call, String> {
    let call = match payload.tool_name.as_str() {
        "Bash" => payload.shell("run_in_background")?,
        "Monitor" => monitor(payload)?,
        "Read" => Call::Read(vec![payload.text("file_path")?.into()]),
        "Grep" => Call::Read(payload.searched_paths("path", "glob")?.into_iter().map(ToolPath::from).collect()),
        "Glob" | "LS" | "LSP" => payload.listing("path")?,
        "Write" => payload.write(payload.text("file_path")?.into())?,
        "Edit" | "MultiEdit" => payload.edit(payload.text("file_path")?.into())?,
        "NotebookEdit" => payload.edit(payload.text("notebook_path")?.into())?,
        "WebFetch" => Call::Fetch(payload.text("url")?),
        "WebSearch" => Call::Search(payload.text("query")?),
        name if HOUSEKEEPING.contains(&name) => Call::Housekeeping(name.into()),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

/// It runs shell text in the background, or listens to a web socket, of which we know nothing.
fn monitor(payload: &Payload) -> Result<Call, String> {
    let Some(command) = payload.optional("command")? else {
        return payload.other();
    };
    let call = Call::Shell { command, in_background: true, folder: None };
    match payload.tool_input.get("ws") {
        None | Some(Value::Null) => Ok(call),
        Some(socket) => Ok(Call::WithUnknownArguments { call: Box::new(call), arguments: json!({ "ws": socket }) }),
    }
}

pub(super) fn reply(event: Event, reply: &Reply) -> Option<Value> {
    let (decision, reason) = match (event, reply) {
        (Event::Prompt, Reply::Approve) => {
            return Some(json!({
                "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" } },
            }));
        }
        (_, Reply::Approve) => ("allow", "The owner's rules permit this call."),
        (_, Reply::HandOff(why)) => ("ask", why.as_str()),
        (_, Reply::Deny(why)) => ("deny", why.as_str()),
    };
    Some(json!({
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        },
    }))
}

/// Trust is none: until the folder is trusted, no interactive session starts in it either.
fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let project = Level::Project(installed.root);
    let files = [
        Host::Claude.folder(project).join("settings.local.json"),
        Host::Claude.hooks_file(project),
        Host::Claude.hooks_file(Level::User),
    ];
    let switch =
        |file: &std::path::PathBuf| Some((file.clone(), read_json(file).ok()?.get("disableAllHooks")?.as_bool()?));
    let off = files.iter().find_map(switch).filter(|(_, is_off)| *is_off);
    off.map(|(file, _)| {
        Problem::new(format!("{} switches all hooks off", file.display()), "remove `disableAllHooks` from it")
    })
    .into_iter()
    .collect()
}
