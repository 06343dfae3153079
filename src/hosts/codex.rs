//! Codex CLI.

use serde_json::{Value, json};

use super::doctor::{Installed, Problem};
use super::payload::{KnownArguments, Payload};
use super::{Dialect, Event, HOST_TIMEOUT, Host, Level, Reply, claude};
use crate::policy::wire;
use crate::project::{MAX_INPUT_BYTES, read_text};
use crate::tagger::Call;

pub(super) const DIALECT: Dialect = Dialect {
    title: "Codex",
    events: &[
        ("PreToolUse", Event::Before),
        ("PostToolUse", Event::Done),
        ("SessionStart", Event::SessionStart),
        ("PermissionRequest", Event::Prompt),
        ("SessionEnd|UserPromptSubmit|Stop|SubagentStart|SubagentStop|PreCompact|PostCompact", Event::Other),
    ],
    decode,
    // Before a call, Codex takes anything but a deny for a failed hook.
    reply: |event, reply| claude::reply(event, reply).filter(|_| event == Event::Prompt || *reply != Reply::Approve),
    has_prompt: false,
    folder: (".codex", Some("CODEX_HOME")),
    hooks_file: "hooks.json",
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs(), "onFailure": "block" }),
    mcp_file: config_file,
    obstacles,
    next_step: "Start Codex here and trust the hooks, at its start-up review or with /hooks. Until then it skips \
        them without a word.",
};

const HOUSEKEEPING: [&str; 13] = [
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
    "read_mcp_resource",
];

fn config_file(level: Level<'_>) -> std::path::PathBuf {
    Host::Codex.folder(level).join("config.toml")
}

const ARGUMENTS: KnownArguments =
    &[("Bash", &["command", "run_in_background"]), ("apply_patch", &["command"]), ("view_image", &["path", "detail"])];

fn decode(payload: &Payload) -> Result<Call, String> {
    let call = match payload.tool_name.as_str() {
        "Bash" => payload.shell("run_in_background")?,
        "apply_patch" => Call::Patch(payload.text("command")?.trim().into()),
        "view_image" => Call::Read(vec![payload.text("path")?.into()]),
        name if HOUSEKEEPING.contains(&name.trim_start_matches("collaboration")) => Call::Housekeeping(name.into()),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let read = |level| {
        read_text(&config_file(level), MAX_INPUT_BYTES)
            .ok()
            .and_then(|text| wire::from_toml::<Value>(&text).ok())
            .unwrap_or_default()
    };
    let (user, project) = (read(Level::User), read(Level::Project(installed.root)));
    let at = |keys: &[&str]| keys.iter().try_fold(&user, |value, key| value.get(key)).cloned().unwrap_or_default();
    let (group, handler) = installed.position;
    let key = format!("{}:pre_tool_use:{group}:{handler}", installed.file.display());
    let is_off =
        [&project, &user].iter().find_map(|config| config.pointer("/features/hooks")?.as_bool()) == Some(false);
    let is_trusted_project = installed
        .root
        .ancestors()
        .any(|folder| at(&["projects", &folder.to_string_lossy(), "trust_level"]) == "trusted");
    let problems = [
        (is_off, "config.toml switches hooks off", "remove `features.hooks = false` from it"),
        (
            installed.file.starts_with(installed.root) && !is_trusted_project,
            "Codex does not trust this project",
            "start Codex here and trust it",
        ),
        (
            !at(&["hooks", "state", &key, "trusted_hash"]).is_string(),
            "Codex does not trust the hook yet, and skips it without a word",
            "start Codex here and trust it with /hooks",
        ),
        (at(&["hooks", "state", &key, "enabled"]) == false, "the hook is disabled in Codex", "enable it with /hooks"),
    ];
    problems.into_iter().filter(|(applies, ..)| *applies).map(|(_, what, remedy)| Problem::new(what, remedy)).collect()
}
