//! Claude Code.

mod permissions;
mod transcripts;

use serde_json::{Value, json};

use super::doctor::{Installed, Problem};
use super::hooks::Layout;
use super::json::Dialect;
use super::payload::{KnownArguments, Payload, PayloadError};
use super::servers::ServerList;
use super::settings::{read_settings, value_at};
use super::transcript::{Words, text_of};
use super::{Event, HOST_TIMEOUT, Host, HostProfile, Level, WAITING_MESSAGE, folder_in, user_home};
use crate::rules::policy::wire::with;
use crate::services::gate::Reply;
use crate::tagger::HostAction::{Destroys, Publishes, ReadsFile, RunsCode, Schedules, Sends};
use crate::tagger::{Call, ToolPath};

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "Claude Code",
    events: &[
        ("PreToolUse", Event::Before),
        ("PostToolUse", Event::Done),
        ("PostToolUseFailure", Event::Done),
        ("SessionStart", Event::SessionStart),
        ("UserPromptSubmit", Event::UserPrompt),
        ("PermissionRequest", Event::Prompt),
        ("Stop", Event::TurnEnd),
    ],
    other_events: &[
        "SubagentStart",
        "SubagentStop",
        "Notification",
        "PreCompact",
    ],
    read_payload: Payload::read,
    sent_as_claude: None,
    decode,
    has_failed,
    read_words,
    transcripts: Some(transcripts::FORMAT),
    permissions: permissions::read,
    encode,
    hears_at: &[Event::Before, Event::Done, Event::UserPrompt],
    has_prompt: true,
    folder: ".claude",
    user_folder: || folder_in("CLAUDE_CONFIG_DIR").unwrap_or_else(|| user_home().join(".claude")),
    local_file: Some(".claude/settings.local.json"),
    hooks_file: "settings.json",
    layout: Layout::Grouped(Dialect::Strict),
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs(), "onFailure": "block", "statusMessage": WAITING_MESSAGE }),
    servers,
    switch_files: |tree| vec![Host::Claude.hooks_file(Level::Local(&tree.root))],
    obstacles,
    is_tested: true,
    if_unseen: "have it run any tool here. If this stays, its /doctor names the fault in its settings",
    next_step: "Start Claude Code here, and trust the folder if it asks.",
};

/// The tools with which the host minds its own work. They touch nothing of the owner's, whatever their arguments.
const HOUSEKEEPING: &[&str] = &[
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
    "ReadMcpResourceDirTool",
    "RefreshMcpTools",
    "ListAgents",
    "CronList",
    "ReportFindings",
    "EnterWorktree",
    "ReadNotifications",
    "PushNotification",
    "ProposeGoal",
    "propose_skills",
    "OfferChromeSetup",
    "ShowOnboardingRolePicker",
    "StructuredOutput",
];

const ARGUMENTS: KnownArguments = &[
    (
        "Bash",
        &[
            "command",
            "timeout",
            "run_in_background",
            "dangerouslyDisableSandbox",
        ],
    ),
    (
        "PowerShell",
        &[
            "command",
            "timeout",
            "run_in_background",
            "dangerouslyDisableSandbox",
        ],
    ),
    ("Monitor", &["command", "ws", "timeout_ms", "persistent"]),
    (
        "Read",
        &["file_path", "offset", "limit", "pages", "allow_large"],
    ),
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
    (
        "Edit",
        &["file_path", "old_string", "new_string", "replace_all"],
    ),
    ("MultiEdit", &["file_path", "edits"]),
    (
        "NotebookEdit",
        &[
            "notebook_path",
            "cell_id",
            "new_source",
            "cell_type",
            "edit_mode",
        ],
    ),
    ("WebFetch", &["url", "prompt", "offset"]),
    (
        "WebSearch",
        &["query", "allowed_domains", "blocked_domains"],
    ),
];

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let call = match payload.tool_name.as_str() {
        "Bash" => payload.shell("run_in_background")?,
        "PowerShell" => payload.powershell("run_in_background")?,
        "Monitor" => monitor(payload)?,
        "Read" => Call::Read(vec![payload.text("file_path")?.into()]),
        "Grep" => Call::Read(
            payload
                .searched_paths("path", "glob")?
                .into_iter()
                .map(ToolPath::from)
                .collect(),
        ),
        "Glob" | "LS" | "LSP" => payload.listing("path")?,
        "Write" => payload.write(payload.text("file_path")?.into())?,
        "Edit" | "MultiEdit" => payload.edit(payload.text("file_path")?.into())?,
        "NotebookEdit" => payload.edit(payload.text("notebook_path")?.into())?,
        "WebFetch" => Call::Fetch(payload.text("url")?),
        "WebSearch" => Call::Search(payload.text("query")?),
        "ReadMcpResourceTool" => payload.mcp_resource()?,
        "ScheduleWakeup" if payload.tool_input.get("stop") == Some(&Value::Bool(true)) => {
            payload.housekeeping()
        }
        "ScheduleWakeup" | "CronCreate" => payload.doing(&[Schedules]),
        "ExitWorktree" if payload.text("action")? == "keep" => payload.housekeeping(),
        "ExitWorktree" | "CronDelete" => payload.doing(&[Destroys]),
        // The receiver may be a session on another machine.
        "SendMessage" => payload.doing(&[Sends]),
        // Its script starts sub-agents, whose calls reach the hook one by one.
        "Workflow" => payload.doing(&[RunsCode]),
        "RemoteTrigger" => remote_trigger(payload)?,
        "Artifact" => artifact(payload)?,
        "Projects" => projects(payload)?,
        name if HOUSEKEEPING.contains(&name) => payload.housekeeping(),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

/// It runs shell text in the background, or listens to a web socket, of which we know nothing.
fn monitor(payload: &Payload) -> Result<Call, PayloadError> {
    let Some(command) = payload.optional("command")? else {
        return payload.other();
    };
    let call = Call::Shell {
        command,
        in_background: true,
        folder: None,
    };
    match payload.tool_input.get("ws") {
        None | Some(Value::Null) => Ok(call),
        Some(socket) => Ok(Call::WithUnknownArguments {
            call: Box::new(call),
            arguments: json!({ "ws": socket }),
        }),
    }
}

/// It manages agents that run in the cloud.
fn remote_trigger(payload: &Payload) -> Result<Call, PayloadError> {
    match payload.text("action")?.as_str() {
        "list" | "get" | "list_runs" | "get_run_log" => Ok(payload.housekeeping()),
        "create" | "update" | "run" | "create_webhook_trigger" => {
            Ok(payload.doing(&[Sends, Schedules]))
        }
        _ => payload.other(),
    }
}

/// It puts a page on the web.
fn artifact(payload: &Payload) -> Result<Call, PayloadError> {
    match payload.optional("action")?.as_deref() {
        Some("list" | "list_types" | "list_assets" | "status") => Ok(payload.housekeeping()),
        None | Some("publish" | "upload_asset") => {
            let file = payload.optional("file_path")?.unwrap_or_default();
            Ok(payload.doing(&[Sends, Publishes, ReadsFile(file)]))
        }
        Some("delete_asset") => Ok(payload.doing(&[Sends, Destroys])),
        Some(_) => payload.other(),
    }
}

/// It works on the documents of a project in the user's account.
fn projects(payload: &Payload) -> Result<Call, PayloadError> {
    match payload.text("method")?.as_str() {
        "project_info"
        | "project_read"
        | "project_search"
        | "project_memory_list"
        | "project_memory_read" => Ok(payload.housekeeping()),
        "project_write" => {
            let file = payload.optional("local_path")?.unwrap_or_default();
            Ok(payload.doing(&[Sends, ReadsFile(file)]))
        }
        "project_delete" => Ok(payload.doing(&[Sends, Destroys])),
        _ => payload.other(),
    }
}

fn has_failed(payload: &Payload) -> bool {
    payload.hook_event_name == "PostToolUseFailure"
}

/// The file lags behind the hook, so the agent's last words in it may be about an earlier call, and are left out.
fn read_words(line: &Value) -> Option<Words> {
    let is_injected = line.get("isMeta") == Some(&Value::Bool(true))
        || line.get("isSidechain") == Some(&Value::Bool(true));
    if line.get("type")? != "user" || is_injected {
        return None;
    }
    text_of(line.pointer("/message/content")?).map(Words::User)
}

const PERMITTED: &str = "The owner's rules permit this call.";

pub(super) fn encode(event: Event, name: &str, reply: &Reply) -> Option<Value> {
    let output = match reply {
        Reply::Silent => return None,
        Reply::Tell(text) => json!({ "hookEventName": name, "additionalContext": text }),
        Reply::ApproveAndTell(text) => with(
            decision("allow", PERMITTED),
            json!({ "additionalContext": text }),
        ),
        Reply::Approve if event == Event::Prompt => {
            json!({ "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" } })
        }
        Reply::Approve => decision("allow", PERMITTED),
        Reply::HandOff(reason) => decision("ask", reason),
        Reply::Deny(reason) => decision("deny", reason),
    };
    Some(json!({ "hookSpecificOutput": output }))
}

/// Codex, which shares this shape, runs the call if there is one key more.
fn decision(decision: &str, reason: &str) -> Value {
    json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    })
}

fn servers(level: Level<'_>) -> ServerList {
    let user_file = folder_in("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(user_home)
        .join(".claude.json");
    match level {
        Level::Project(root) => ServerList::at(root.join(".mcp.json"), &["mcpServers"]),
        Level::Local(root) => ServerList::at(
            user_file,
            &["projects", &root.to_string_lossy(), "mcpServers"],
        ),
        Level::User => ServerList::at(user_file, &["mcpServers"]),
    }
}

/// A setting that makes Claude Code skip its whole file if it has another type.
struct TypedSetting {
    pointer: &'static str,
    expected: &'static str,
    has_type: fn(&Value) -> bool,
}

/// The common ones. A fault in any other shows only in that no call arrives.
const TYPED_SETTINGS: &[TypedSetting] = &[
    TypedSetting {
        pointer: "/apiKeyHelper",
        expected: "text",
        has_type: Value::is_string,
    },
    TypedSetting {
        pointer: "/cleanupPeriodDays",
        expected: "a number",
        has_type: Value::is_number,
    },
    TypedSetting {
        pointer: "/disableAllHooks",
        expected: "true or false",
        has_type: Value::is_boolean,
    },
    TypedSetting {
        pointer: "/env",
        expected: "an object",
        has_type: Value::is_object,
    },
    TypedSetting {
        pointer: "/includeCoAuthoredBy",
        expected: "true or false",
        has_type: Value::is_boolean,
    },
    TypedSetting {
        pointer: "/model",
        expected: "text",
        has_type: Value::is_string,
    },
    TypedSetting {
        pointer: "/permissions",
        expected: "an object",
        has_type: Value::is_object,
    },
    TypedSetting {
        pointer: "/permissions/allow",
        expected: "a list",
        has_type: Value::is_array,
    },
    TypedSetting {
        pointer: "/permissions/ask",
        expected: "a list",
        has_type: Value::is_array,
    },
    TypedSetting {
        pointer: "/permissions/deny",
        expected: "a list",
        has_type: Value::is_array,
    },
];

/// An untrusted folder is no obstacle: no interactive session starts in one.
fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for setting in TYPED_SETTINGS {
        if installed
            .settings
            .pointer(setting.pointer)
            .is_some_and(|value| !(setting.has_type)(value))
        {
            let name = setting.pointer.trim_start_matches('/').replace('/', ".");
            let what = format!(
                "{}: `{name}` has the wrong type, so the whole file is skipped",
                installed.file.display()
            );
            problems.push(Problem::new(what, format!("make it {}", setting.expected)));
        }
    }
    let tree = installed.tree;
    // The most specific file that has the switch decides.
    for level in [
        Level::Local(&tree.main),
        Level::Local(&tree.root),
        Level::Project(&tree.root),
        Level::User,
    ] {
        let file = Host::Claude.hooks_file(level);
        let settings = read_settings(&file).unwrap_or_default();
        let Some(is_off) = value_at(&settings, &["disableAllHooks"]).as_bool() else {
            continue;
        };
        if is_off {
            let what = format!("{} switches all hooks off", file.display());
            problems.push(Problem::new(what, "remove `disableAllHooks` from it"));
        }
        break;
    }
    problems
}
