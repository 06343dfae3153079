//! Gemini CLI.

use std::path::Path;

use serde_json::{Value, json};

use super::doctor::{Installed, Problem, read_json};
use super::payload::Payload;
use super::{Dialect, Event, HOST_TIMEOUT, Host, Level, Reply};
use crate::tagger::Call;

pub(super) const DIALECT: Dialect = Dialect {
    title: "Gemini CLI",
    events: &[
        ("BeforeTool", Event::Before),
        ("AfterTool", Event::Done),
        ("SessionStart", Event::SessionStart),
        (
            "SessionEnd|BeforeAgent|AfterAgent|Notification|PreCompress|BeforeModel|AfterModel|BeforeToolSelection",
            Event::Other,
        ),
    ],
    decode,
    reply,
    has_prompt: true,
    folder: (".gemini", None),
    hooks_file: "settings.json",
    hook_fields: || json!({ "timeout": HOST_TIMEOUT.as_secs() * 1000 }),
    mcp_file: |level| Host::Gemini.hooks_file(level),
    obstacles,
    next_step: "Start Gemini CLI here, and trust the folder if it asks. In a folder that it does not trust, no hook \
        runs.",
};

const HOUSEKEEPING: [&str; 11] = [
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
];

fn decode(payload: &Payload) -> Result<Call, String> {
    let named = |key| payload.mcp_server.get(key).and_then(Value::as_str).map(String::from);
    if let Some((server, tool)) = named("server_name").zip(named("tool_name")) {
        return Ok(Call::Mcp { server, tool, arguments: payload.tool_input.clone() });
    }
    match payload.tool_name.as_str() {
        "run_shell_command" => payload.shell("is_background"),
        "read_file" => Ok(Call::Read(vec![payload.text("file_path")?])),
        "read_many_files" => serde_json::from_value(payload.tool_input.get("include").cloned().unwrap_or_default())
            .map(Call::Read)
            .or_else(|_| payload.other()),
        "grep_search" | "search_file_content" => Ok(payload.search("dir_path", "include_pattern")),
        "glob" | "list_directory" => Ok(Call::Housekeeping(format!(
            "list {}",
            payload.optional("pattern").or(payload.optional("dir_path")).unwrap_or_default()
        ))),
        "write_file" => payload.write("file_path"),
        "replace" => payload.edit("file_path"),
        "web_fetch" => Ok(Call::Fetch(payload.text("url").or_else(|_| payload.text("prompt"))?)),
        "google_web_search" => Ok(Call::Search(payload.text("query")?)),
        name if HOUSEKEEPING.contains(&name) => Ok(Call::Housekeeping(name.into())),
        _ => payload.other(),
    }
}

/// No hook can answer Gemini's own prompt.
fn reply(_: Event, reply: &Reply) -> Option<Value> {
    match reply {
        Reply::Approve => None,
        Reply::HandOff(why) => Some(json!({ "decision": "ask", "reason": why })),
        Reply::Deny(why) => Some(json!({ "decision": "deny", "reason": why })),
    }
}

fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let settings = [Level::Project(installed.root), Level::User]
        .map(|level| read_json(&Host::Gemini.hooks_file(level)).unwrap_or_default());
    let setting = |pointer| settings.iter().find_map(|settings| settings.pointer(pointer));
    let folders = read_json(&Host::Gemini.folder(Level::User).join("trustedFolders.json")).unwrap_or_default();
    let ruling = |(folder, trust): (&String, &Value)| {
        let folder = if trust == "TRUST_PARENT" { Path::new(folder).parent()? } else { Path::new(folder) };
        installed.root.starts_with(folder).then(|| (folder.as_os_str().len(), trust != "DO_NOT_TRUST"))
    };
    let is_trusted =
        folders.as_object().into_iter().flatten().filter_map(ruling).max().is_some_and(|(_, trusted)| trusted);
    let is_listed = setting("/hooksConfig/disabled").is_some_and(|names| names.to_string().contains(" hook gemini"));
    let problems = [
        (
            setting("/hooksConfig/enabled") == Some(&false.into()) || is_listed,
            "settings.json switches the hook off",
            "remove `hooksConfig` from it",
        ),
        (
            !is_trusted && setting("/security/folderTrust/enabled") != Some(&false.into()),
            "Gemini CLI does not trust this folder, so it runs no hook",
            "start it here and trust the folder",
        ),
    ];
    problems.into_iter().filter(|(applies, ..)| *applies).map(|(_, what, remedy)| Problem::new(what, remedy)).collect()
}
