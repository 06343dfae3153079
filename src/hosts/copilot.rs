//! GitHub Copilot CLI. It runs a call whose hook answers in a shape that it does not know, or times out.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::doctor::{Installed, Problem};
use super::hooks::Layout;
use super::json::Dialect;
use super::payload::{KnownArguments, Payload, PayloadError};
use super::servers::ServerList;
use super::settings::{read_settings, value_at};
use super::{Event, HOST_TIMEOUT, Host, HostProfile, Level, claude, folder_in, user_home};
use crate::platform::project::Tree;
use crate::rules::policy::wire;
use crate::services::gate::Reply;
use crate::tagger::{Call, ToolPath};

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "Copilot CLI",
    events: &[
        ("preToolUse", Event::Before),
        ("postToolUse", Event::Done),
        ("postToolUseFailure", Event::Done),
        ("sessionStart", Event::SessionStart),
        ("userPromptSubmitted", Event::UserPrompt),
        ("agentStop", Event::TurnEnd),
    ],
    // Our yes has skipped its prompt before `permissionRequest` could answer it.
    other_events: &["permissionRequest", "subagentStart", "subagentStop"],
    read_payload,
    // The variable alone is not enough, since Claude Code inherits it when Copilot starts it.
    sent_as_claude: Some(|payload| {
        std::env::var_os("COPILOT_CLI").is_some()
            && payload.tool_use_id.is_none()
            && payload.timestamp.is_some()
    }),
    decode,
    has_failed,
    read_words: |_| None,
    transcripts: None,
    permissions: |_| Ok(Vec::new()),
    encode,
    hears_at: &[Event::Done],
    has_prompt: true,
    folder: ".github",
    user_folder: || folder_in("COPILOT_HOME").unwrap_or_else(|| user_home().join(".copilot")),
    local_file: None,
    hooks_file: "hooks/alignment.json",
    layout: Layout::Flat(Dialect::Strict),
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs() }),
    servers,
    switch_files,
    obstacles,
    next_step: "Start Copilot CLI again here.",
    if_unseen: "start it again here, and have it run any tool",
    is_tested: true,
};

/// Its own hooks get the first spelling of each key, and Claude Code's hooks the second.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a hook payload, as an object")]
struct Message {
    #[serde(alias = "hook_event_name")]
    hook_name: Option<String>,
    #[serde(alias = "session_id")]
    session_id: Option<String>,
    #[serde(alias = "parent_agent_id")]
    parent_agent_id: Option<String>,
    #[serde(alias = "agent_type")]
    agent_type: Option<String>,
    cwd: Option<PathBuf>,
    #[serde(alias = "tool_name")]
    tool_name: Option<String>,
    #[serde(alias = "tool_input")]
    tool_args: Option<Box<RawValue>>,
    #[serde(alias = "tool_result")]
    tool_result: Option<Value>,
    error: Option<Value>,
    prompt: Option<Value>,
    source: Option<Value>,
    reason: Option<Value>,
    stop_reason: Option<Value>,
}

impl Message {
    /// Most messages do not name their event, and only their keys tell it.
    fn event(&self) -> &str {
        if let Some(name) = &self.hook_name {
            name
        } else if self.tool_result.is_some() {
            "postToolUse"
        } else if self.tool_name.is_some() && self.error.is_some() {
            "postToolUseFailure"
        } else if self.tool_name.is_some() || self.tool_args.is_some() {
            "preToolUse"
        } else if self.agent_type.is_some() {
            "subagentStop"
        } else if self.stop_reason.is_some() {
            "agentStop"
        } else if self.prompt.is_some() {
            "userPromptSubmitted"
        } else if self.source.is_some() {
            "sessionStart"
        } else if self.reason.is_some() {
            "sessionEnd"
        } else {
            // It then fails for its missing tool, which blocks.
            "preToolUse"
        }
    }
}

fn read_payload(text: &str) -> Result<Payload, PayloadError> {
    let message: Message = wire::from_text(text)?;
    let payload = Payload {
        hook_event_name: message.event().into(),
        // A sub-agent has a session of its own, and must not escape its task's pause or spending limit.
        session_id: message.parent_agent_id.or(message.session_id),
        cwd: message.cwd,
        agent_type: message.agent_type,
        prompt: message.prompt.unwrap_or_default(),
        tool_response: message.tool_result.unwrap_or_default(),
        tool_name: own_name(message.tool_name.unwrap_or_default()),
        ..Payload::default()
    };
    payload.with_input(message.tool_args)?.with_input_unquoted()
}

/// Claude Code's hooks get Claude Code's names for the tools, with Copilot's arguments.
fn own_name(tool: String) -> String {
    let name = match tool.as_str() {
        "Bash" => "bash",
        "Read" => "view",
        "Write" => "create",
        "Edit" => "edit",
        "Grep" | "rg" => "grep",
        "Glob" => "glob",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Agent" | "Task" => "task",
        "AskUserQuestion" => "ask_user",
        "TodoWrite" => "update_todo",
        "Skill" => "skill",
        _ => return tool,
    };
    name.into()
}

/// The tools with which the host minds its own work. `sql` works on a scratch database of the session.
const HOUSEKEEPING: &[&str] = &[
    "task",
    "skill",
    "sql",
    "session_store_sql",
    "ask_user",
    "update_todo",
    "report_intent",
    "task_complete",
    "exit_plan_mode",
    "read_bash",
    "stop_bash",
    "list_bash",
    "read_powershell",
    "stop_powershell",
    "list_powershell",
    "read_agent",
    "list_agents",
    "write_agent",
    "fetch_copilot_cli_documentation",
];

const SHELL_ARGUMENTS: &[&str] = &["command", "shellId", "mode", "detach", "initial_wait"];
const ARGUMENTS: KnownArguments = &[
    ("bash", SHELL_ARGUMENTS),
    ("powershell", SHELL_ARGUMENTS),
    ("view", &["path", "view_range", "forceReadLargeFiles"]),
    ("create", &["path", "file_text"]),
    ("edit", &["path", "old_str", "new_str"]),
    ("glob", &["pattern", "paths"]),
    (
        "grep",
        &[
            "pattern",
            "paths",
            "output_mode",
            "glob",
            "type",
            "head_limit",
            "multiline",
            "-i",
            "-A",
            "-B",
            "-C",
            "-n",
        ],
    ),
    ("web_fetch", &["url", "max_length", "start_index", "raw"]),
    ("web_search", &["query"]),
];

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let call = match payload.tool_name.as_str() {
        "apply_patch" | "edit" if let Some(patch) = payload.tool_input.as_str() => {
            return Ok(Call::Patch(patch.trim().into()));
        }
        "bash" => Call::Shell {
            command: payload.text("command")?,
            in_background: value_at(&payload.tool_input, &["mode"]) == "async"
                || value_at(&payload.tool_input, &["detach"]) == true,
            folder: None,
        },
        "powershell" => payload.powershell("detach")?,
        "view" => Call::Read(vec![payload.text("path")?.into()]),
        "create" => Call::Write {
            path: payload.text("path")?.into(),
            replaces: true,
            shown: payload.optional("file_text")?.unwrap_or_default(),
        },
        "edit" => payload.edit_by(payload.text("path")?.into(), ["old_str", "new_str"])?,
        "glob" => payload.listing("pattern")?,
        "grep" => Call::Read(searched_paths(payload)?),
        "web_fetch" => Call::Fetch(payload.text("url")?),
        "web_search" => Call::Search(payload.text("query")?),
        name if HOUSEKEEPING.contains(&name) => payload.housekeeping(),
        _ => {
            let mut servers = Host::Copilot.server_names(payload.cwd.as_deref());
            servers.push("github-mcp-server".into());
            payload.mcp_among(servers, '-')?
        }
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

/// `paths` is one path or a list of them.
fn searched_paths(payload: &Payload) -> Result<Vec<ToolPath>, PayloadError> {
    let listed = match value_at(&payload.tool_input, &["paths"]) {
        Value::Array(paths) if !paths.is_empty() => paths.clone(),
        Value::Array(_) => vec![Value::Null],
        path => vec![path.clone()],
    };
    let mut paths = Vec::new();
    for path in listed {
        let arguments = json!({ "paths": path, "glob": value_at(&payload.tool_input, &["glob"]) });
        let search = Payload::of_call(&payload.tool_name, arguments, None);
        paths.extend(
            search
                .searched_paths("paths", "glob")?
                .into_iter()
                .map(ToolPath::from),
        );
    }
    Ok(paths)
}

fn has_failed(payload: &Payload) -> bool {
    let result = &payload.tool_response;
    let text = value_at(result, &["textResultForLlm"])
        .as_str()
        .or(value_at(result, &["text_result_for_llm"]).as_str());
    let last_line = text
        .and_then(|text| text.lines().next_back())
        .unwrap_or_default();
    let has_bad_exit =
        last_line.contains("with exit code ") && !last_line.ends_with("exit code 0>");
    payload.hook_event_name.ends_with("Failure")
        || value_at(result, &["resultType"]) == "failure"
        || has_bad_exit
}

fn encode(event: Event, name: &str, reply: &Reply) -> Option<Value> {
    let answer = match reply {
        Reply::Silent => return None,
        Reply::Tell(text) => json!({ "additionalContext": text }),
        Reply::Approve | Reply::ApproveAndTell(_) => json!({ "permissionDecision": "allow" }),
        Reply::HandOff(reason) => {
            json!({ "permissionDecision": "ask", "permissionDecisionReason": reason })
        }
        Reply::Deny(reason) => {
            json!({ "permissionDecision": "deny", "permissionDecisionReason": reason })
        }
    };
    // In Claude Code's settings, where the events are capitalised, it is known to read Claude Code's shape.
    match claude::encode(event, name, reply) {
        Some(as_claude) if name.starts_with(char::is_uppercase) => {
            Some(wire::with(answer, as_claude))
        }
        _ => Some(answer),
    }
}

fn servers(level: Level<'_>) -> ServerList {
    let name = if level == Level::User {
        "mcp-config.json"
    } else {
        "mcp.json"
    };
    ServerList {
        dialect: Dialect::Comments,
        fields: |line| json!({ "type": "local", "command": line.program, "args": line.arguments, "tools": ["*"] }),
        ..ServerList::at(Host::Copilot.folder(level).join(name), &["mcpServers"])
    }
}

/// Claude Code's project settings are among them: their switch turns off Copilot's own hooks too.
fn switch_files(tree: &Tree) -> Vec<PathBuf> {
    let mut files = vec![Host::Copilot.folder(Level::User).join("settings.json")];
    for folder in [".github/copilot", ".claude"] {
        for name in ["settings.json", "settings.local.json"] {
            files.push(tree.root.join(folder).join(name));
        }
    }
    files
}

fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let mut files = switch_files(installed.tree);
    // Copilot rewrites this one as it runs, so its changes say nothing about the hook.
    files.push(Host::Copilot.folder(Level::User).join("config.json"));
    files.push(installed.file.into());
    let mut problems = Vec::new();
    for file in files {
        if value_at(
            &read_settings(&file).unwrap_or_default(),
            &["disableAllHooks"],
        ) == true
        {
            let what = format!("{} switches all hooks off", file.display());
            problems.push(Problem::new(what, "remove `disableAllHooks` from it"));
        }
    }
    problems
}
