//! Gemini CLI.

mod permissions;
mod transcripts;

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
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
use crate::services::gate::Reply;
use crate::tagger::{Call, ToolPath, tidy};

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "Gemini CLI",
    events: &[
        ("BeforeTool", Event::Before),
        ("AfterTool", Event::Done),
        ("SessionStart", Event::SessionStart),
        ("BeforeAgent", Event::UserPrompt),
        ("AfterAgent", Event::TurnEnd),
    ],
    other_events: &[
        "Notification",
        "PreCompress",
        "BeforeModel",
        "AfterModel",
        "BeforeToolSelection",
    ],
    read_payload,
    sent_as_claude: None,
    decode,
    has_failed,
    read_words,
    transcripts: Some(transcripts::FORMAT),
    permissions: permissions::read,
    encode,
    hears_at: &[Event::Done, Event::UserPrompt],
    has_prompt: true,
    folder: ".gemini",
    user_folder: || {
        folder_in("GEMINI_CLI_HOME")
            .unwrap_or_else(user_home)
            .join(".gemini")
    },
    local_file: None,
    hooks_file: "settings.json",
    layout: Layout::Grouped(Dialect::Comments),
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs() * 1000, "name": WAITING_MESSAGE }),
    servers: |level| ServerList {
        dialect: Dialect::Comments,
        ..ServerList::at(Host::Gemini.hooks_file(level), &["mcpServers"])
    },
    switch_files: |_| vec![trust_file()],
    obstacles,
    is_tested: true,
    if_unseen: "start it again here, and have it run any tool",
    next_step: "Start Gemini CLI here, and trust the folder if it asks. In a folder that it does not trust, no hook \
        runs.",
};

/// The tools with which the host minds its own work. They touch nothing of the owner's, whatever their arguments.
const HOUSEKEEPING: &[&str] = &[
    "write_todos",
    "update_topic",
    "save_memory",
    "invoke_agent",
    "complete_task",
    "ask_user",
    "activate_skill",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "read_background_output",
    "list_background_processes",
    "list_mcp_resources",
    "take_snapshot",
    "tracker_create_task",
    "tracker_update_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_add_dependency",
    "tracker_visualize",
];

const GREP_ARGUMENTS: &[&str] = &[
    "pattern",
    "dir_path",
    "include_pattern",
    "exclude_pattern",
    "names_only",
    "case_sensitive",
    "fixed_strings",
    "context",
    "after",
    "before",
    "no_ignore",
    "max_matches_per_file",
    "total_max_matches",
];

const ARGUMENTS: KnownArguments = &[
    (
        "run_shell_command",
        &[
            "command",
            "dir_path",
            "is_background",
            "delay_ms",
            "additional_permissions",
        ],
    ),
    (
        "read_file",
        &["file_path", "start_line", "end_line", "offset", "limit"],
    ),
    (
        "read_many_files",
        &[
            "include",
            "exclude",
            "recursive",
            "useDefaultExcludes",
            "file_filtering_options",
        ],
    ),
    ("grep_search", GREP_ARGUMENTS),
    ("search_file_content", GREP_ARGUMENTS),
    (
        "glob",
        &[
            "pattern",
            "dir_path",
            "case_sensitive",
            "respect_git_ignore",
            "respect_gemini_ignore",
        ],
    ),
    (
        "list_directory",
        &["dir_path", "ignore", "file_filtering_options"],
    ),
    ("write_file", &["file_path", "content"]),
    (
        "replace",
        &[
            "file_path",
            "instruction",
            "old_string",
            "new_string",
            "allow_multiple",
            "expected_replacements",
        ],
    ),
    ("web_fetch", &["url", "prompt"]),
    ("google_web_search", &["query"]),
];

fn read_payload(text: &str) -> Result<Payload, PayloadError> {
    let mut payload = Payload::read(text)?;
    // Our own briefing comes back in front of the first prompt, and would become the task's title.
    let prompt = payload.prompt.as_str().unwrap_or_default();
    if prompt.starts_with("<hook_context>")
        && let Some((_, own_words)) = prompt.rsplit_once("</hook_context>")
    {
        payload.prompt = own_words.trim().into();
    }
    Ok(payload)
}

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let server = payload
        .mcp_server
        .get("server_name")
        .and_then(Value::as_str);
    let tool = payload.mcp_server.get("tool_name").and_then(Value::as_str);
    if let (Some(server), Some(tool)) = (server, tool) {
        return Ok(Call::Mcp {
            server: server.into(),
            tool: tool.into(),
            arguments: payload.tool_input.clone(),
        });
    }
    let call = match payload.tool_name.as_str() {
        "run_shell_command" => payload.shell("is_background")?,
        "read_file" => read(payload, &[payload.text("file_path")?]),
        "read_many_files" => read_many(payload)?,
        "grep_search" | "search_file_content" => read(
            payload,
            &payload.searched_paths("dir_path", "include_pattern")?,
        ),
        "glob" | "list_directory" => payload.listing("dir_path")?,
        "write_file" => payload.write(tool_path(payload, &payload.text("file_path")?))?,
        "replace" => replace(payload)?,
        "web_fetch" => fetch(payload)?,
        "google_web_search" => Call::Search(payload.text("query")?),
        "read_mcp_resource" => payload.mcp_resource()?,
        name if HOUSEKEEPING.contains(&name) => payload.housekeeping(),
        _ => payload.other()?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

/// A command that fails is a tool that worked, so its exit code is only in the text for the model.
fn has_failed(payload: &Payload) -> bool {
    let response = &payload.tool_response;
    let text = response
        .get("llmContent")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let exit_code = text
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("Exit Code: "));
    let has_error = response.get("error").is_some_and(|error| !error.is_null());
    has_error
        || (payload.tool_name == "run_shell_command" && exit_code.is_some_and(|code| code != "0"))
}

fn read_words(line: &Value) -> Option<Words> {
    let text = text_of(line.get("content")?)?;
    match line.get("type")?.as_str()? {
        "user" if !text.starts_with("<session_context>") => Some(Words::User(text)),
        "gemini" => Some(Words::Agent(text)),
        _ => None,
    }
}

fn read(payload: &Payload, paths: &[String]) -> Call {
    Call::Read(paths.iter().map(|path| tool_path(payload, path)).collect())
}

fn read_many(payload: &Payload) -> Result<Call, PayloadError> {
    let include = payload
        .tool_input
        .get("include")
        .cloned()
        .unwrap_or_default();
    match serde_json::from_value::<Vec<String>>(include) {
        Ok(paths) => Ok(read(payload, &paths)),
        Err(_) => payload.other(),
    }
}

/// Where a relative path names no file, `replace` searches the tree for one, unless it is making a new file.
fn replace(payload: &Payload) -> Result<Call, PayloadError> {
    let typed = payload.text("file_path")?;
    let mut path = tool_path(payload, &typed);
    let makes_file = payload
        .optional("old_string")?
        .is_some_and(|old| old.is_empty());
    let without_nul = typed.replace('\0', "");
    let start = payload.cwd.clone().unwrap_or_default();
    if !makes_file && Path::new(&typed).is_relative() && !start.join(&without_nul).exists() {
        path.searched_suffix = Some(without_mention(&without_nul).replace('\\', "/"));
    }
    payload.edit(path)
}

/// Which of the two arguments counts depends on a setting, so both are read.
fn fetch(payload: &Payload) -> Result<Call, PayloadError> {
    match (payload.optional("url")?, payload.optional("prompt")?) {
        (Some(url), Some(prompt)) => Ok(Call::Fetch(format!("{url} {prompt}"))),
        (Some(url), None) => Ok(Call::Fetch(url)),
        (None, _) => Ok(Call::Fetch(payload.text("prompt")?)),
    }
}

/// After the hook, Gemini drops NUL characters and a leading `@`, settles `..` by the text alone, and decodes `%41`.
fn tool_path(payload: &Payload, typed: &str) -> ToolPath {
    let start = payload.cwd.clone().unwrap_or_default();
    let without_nul = typed.replace('\0', "");
    let mut path = ToolPath::from(typed);
    for spelling in [without_nul.as_str(), without_mention(&without_nul)] {
        let absolute = tidy(&start.join(spelling)).to_string_lossy().into_owned();
        let decoded = percent_decode_str(&absolute).decode_utf8_lossy();
        let decoded = tidy(Path::new(&*decoded)).to_string_lossy().into_owned();
        for rewritten in [absolute, decoded] {
            if Path::new(&rewritten) != start.join(typed) && !path.rewritten.contains(&rewritten) {
                path.rewritten.push(rewritten);
            }
        }
    }
    path
}

fn without_mention(path: &str) -> &str {
    match path.strip_prefix('@') {
        Some(rest) => rest.trim_start_matches(['/', '\\']),
        None => path,
    }
}

fn encode(event: Event, name: &str, reply: &Reply) -> Option<Value> {
    match reply {
        // No hook can answer Gemini's own prompt.
        Reply::Silent | Reply::Approve => None,
        Reply::HandOff(reason) => Some(json!({ "decision": "ask", "reason": reason })),
        Reply::Deny(reason) => Some(json!({ "decision": "deny", "reason": reason })),
        Reply::Tell(text) | Reply::ApproveAndTell(text) => {
            claude::encode(event, name, &Reply::Tell(text.clone()))
        }
    }
}

fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let root = &installed.tree.root;
    let project = read_settings(&Host::Gemini.hooks_file(Level::Project(root))).unwrap_or_default();
    let user = installed.settings;

    let mut problems = Vec::new();
    let is_enabled = value_at(&project, &["hooksConfig", "enabled"])
        .as_bool()
        .or(value_at(user, &["hooksConfig", "enabled"]).as_bool());
    if is_enabled == Some(false) || lists_hook_as_disabled(&project) || lists_hook_as_disabled(user)
    {
        problems.push(Problem::new(
            "settings.json switches the hook off",
            "remove `hooksConfig` from it",
        ));
    }
    // The settings of a folder that is not trusted are not read, so only the user's can waive trust.
    if value_at(user, &["security", "folderTrust", "enabled"]) != false && !is_trusted(root) {
        problems.push(Problem::new(
            "Gemini CLI does not trust this folder, so it runs no hook",
            "start it here and trust the folder",
        ));
    }
    problems
}

fn lists_hook_as_disabled(settings: &Value) -> bool {
    // It lists a hook by its name, or by its command if it has none.
    let disabled = value_at(settings, &["hooksConfig", "disabled"]).to_string();
    disabled.contains(WAITING_MESSAGE) || disabled.contains(" hook gemini")
}

fn trust_file() -> PathBuf {
    Host::Gemini.folder(Level::User).join("trustedFolders.json")
}

/// The rule for the deepest folder around it decides.
fn is_trusted(root: &Path) -> bool {
    let rules = read_settings(&trust_file()).unwrap_or_default();
    let mut rulings = Vec::new();
    for (folder, trust) in rules.as_object().into_iter().flatten() {
        let named = Path::new(folder);
        let folder = if trust == "TRUST_PARENT" {
            named.parent().unwrap_or(named)
        } else {
            named
        };
        if root.starts_with(folder) {
            rulings.push((folder.as_os_str().len(), trust != "DO_NOT_TRUST"));
        }
    }
    rulings
        .into_iter()
        .max()
        .is_some_and(|(_, is_trusted)| is_trusted)
}
