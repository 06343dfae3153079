//! Codex CLI.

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
use super::{
    Event, HOST_TIMEOUT, Host, HostProfile, Level, WAITING_MESSAGE, claude, folder_in, user_home,
};
use crate::platform::project::read_tail;
use crate::services::gate::Reply;
use crate::tagger::{Call, HostAction};

/// A call's result is among the last lines of the transcript.
const RESULT_TAIL_BYTES: u64 = 64 << 10;

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "Codex",
    events: &[
        ("PreToolUse", Event::Before),
        ("PostToolUse", Event::Done),
        ("SessionStart", Event::SessionStart),
        ("UserPromptSubmit", Event::UserPrompt),
        ("PermissionRequest", Event::Prompt),
        ("Stop", Event::TurnEnd),
    ],
    other_events: &["SubagentStart", "SubagentStop", "PreCompact", "PostCompact"],
    read_payload: Payload::read,
    sent_as_claude: None,
    decode,
    has_failed,
    read_words,
    transcripts: Some(transcripts::FORMAT),
    permissions: permissions::read,
    encode,
    hears_at: &[Event::Before, Event::Done, Event::UserPrompt],
    has_prompt: false,
    folder: ".codex",
    user_folder: || folder_in("CODEX_HOME").unwrap_or_else(|| user_home().join(".codex")),
    local_file: None,
    hooks_file: "hooks.json",
    layout: Layout::Grouped(Dialect::Strict),
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs(), "onFailure": "block", "statusMessage": WAITING_MESSAGE }),
    servers: |level| ServerList::at(config_file(level), &["mcp_servers"]),
    switch_files: |tree| {
        vec![
            config_file(Level::Project(&tree.root)),
            config_file(Level::User),
        ]
    },
    obstacles,
    is_tested: true,
    if_unseen: "have it run any tool here. If this stays, trust the hook again with /hooks",
    next_step: "Start Codex here and trust the hooks, at its start-up review or with /hooks. Until then it skips \
        them without a word.",
};

/// The tools with which the host minds its own work. They touch nothing of the owner's, whatever their arguments.
const HOUSEKEEPING: &[&str] = &[
    "update_plan",
    "spawn_agent",
    "wait_agent",
    "wait",
    "close_agent",
    "resume_agent",
    "list_agents",
    "send_input",
    "send_message",
    "request_user_input",
    "tool_search",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "followup_task",
    "interrupt_agent",
    "stop_agent",
    "list_agent_models",
    "request_user_input_async",
    "send_message_to_user_async",
    "curr_time",
    "get_goal",
    "create_goal",
    "update_goal",
    "get_context_remaining",
    "new_context",
    "environment_info",
    "wait_for_environment",
    "list_available_plugins_to_install",
];

/// The hook gets a tool's namespace and its name with nothing between them, as in `clockcurr_time`.
const NAMESPACES: &[&str] = &["collaboration", "multi_agent_v1", "clock"];

fn config_file(level: Level<'_>) -> std::path::PathBuf {
    Host::Codex.folder(level).join("config.toml")
}

const ARGUMENTS: KnownArguments = &[
    ("Bash", &["command", "run_in_background"]),
    ("apply_patch", &["command"]),
    ("view_image", &["path", "detail"]),
];

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let call = match payload.tool_name.as_str() {
        "Bash" => payload.shell("run_in_background")?,
        "apply_patch" => Call::Patch(payload.text("command")?.trim().into()),
        "view_image" => Call::Read(vec![payload.text("path")?.into()]),
        "read_mcp_resource" => payload.mcp_resource()?,
        "clocksleep" => sleep(payload)?,
        name if HOUSEKEEPING.contains(&without_namespace(name)) => payload.housekeeping(),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

fn without_namespace(name: &str) -> &str {
    NAMESPACES
        .iter()
        .find_map(|namespace| name.strip_prefix(namespace))
        .unwrap_or(name)
}

fn sleep(payload: &Payload) -> Result<Call, PayloadError> {
    let Some(milliseconds) = payload
        .tool_input
        .get("duration_ms")
        .and_then(Value::as_f64)
    else {
        return payload.other();
    };
    let seconds = milliseconds / 1000.0;
    Ok(payload.doing(&[HostAction::Waits { seconds }]))
}

/// The report has no exit code, and only the transcript tells it.
fn has_failed(payload: &Payload) -> bool {
    let (Some(path), Some(id)) = (payload.transcript_path.as_str(), &payload.tool_use_id) else {
        return false;
    };
    let tail = read_tail(path.as_ref(), RESULT_TAIL_BYTES).unwrap_or_default();
    for line in tail.lines().rev().filter(|line| line.contains(id.as_str())) {
        let line: Value = serde_json::from_str(line).unwrap_or_default();
        if let Some(code) = line
            .pointer("/payload/item/exit_code")
            .and_then(Value::as_i64)
        {
            return code != 0;
        }
    }
    false
}

fn read_words(line: &Value) -> Option<Words> {
    let item = line.pointer("/payload/item")?;
    let text = text_of(item.get("content")?)?;
    match item.get("type")?.as_str()? {
        "UserMessage" => Some(Words::User(text)),
        "AgentMessage" => Some(Words::Agent(text)),
        _ => None,
    }
}

fn encode(event: Event, name: &str, reply: &Reply) -> Option<Value> {
    // Before a call, Codex takes an approval for a failed hook.
    match reply {
        Reply::Approve if event == Event::Before => None,
        Reply::ApproveAndTell(text) => claude::encode(event, name, &Reply::Tell(text.clone())),
        _ => claude::encode(event, name, reply),
    }
}

/// Whether a trusted hash still fits the hook cannot be told, as Codex does not say how it makes one. A stale one
/// shows in that no call arrives.
fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let user = read_settings(&config_file(Level::User)).unwrap_or_default();
    let project =
        read_settings(&config_file(Level::Project(&installed.tree.root))).unwrap_or_default();
    let (group, handler) = installed.position;
    let key = format!(
        "{}:pre_tool_use:{group}:{handler}",
        installed.file.display()
    );
    let state = value_at(&user, &["hooks", "state", &key]);

    let mut problems = Vec::new();
    let by_project = value_at(&project, &["features", "hooks"]).as_bool();
    let by_user = value_at(&user, &["features", "hooks"]).as_bool();
    if by_project.or(by_user) == Some(false) {
        problems.push(Problem::new(
            "config.toml switches hooks off",
            "remove `features.hooks = false` from it",
        ));
    }
    if !value_at(state, &["trusted_hash"]).is_string() {
        problems.push(Problem::new(
            "Codex does not trust the hook yet, and skips it without a word",
            "start Codex here and trust it with /hooks",
        ));
    }
    if value_at(state, &["enabled"]) == false {
        problems.push(Problem::new(
            "the hook is disabled in Codex",
            "enable it with /hooks",
        ));
    }
    problems
}
