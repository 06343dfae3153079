//! Claude Code.

use serde_json::{Value, json};

use super::doctor::{Installed, Problem, read_json};
use super::payload::Payload;
use super::{Dialect, Event, HOST_TIMEOUT, Host, Level, Reply, user_home};
use crate::tagger::Call;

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

fn decode(payload: &Payload) -> Result<Call, String> {
    match payload.tool_name.as_str() {
        "Bash" => payload.shell("run_in_background"),
        "Read" => Ok(Call::Read(vec![payload.text("file_path")?])),
        "Grep" => Ok(payload.search("path", "glob")),
        "Glob" | "LS" | "LSP" => Ok(Call::Housekeeping(format!(
            "list {}",
            payload.optional("pattern").or(payload.optional("path")).unwrap_or_default()
        ))),
        "Write" => payload.write("file_path"),
        "Edit" | "MultiEdit" => payload.edit("file_path"),
        "NotebookEdit" => payload.edit("notebook_path"),
        "WebFetch" => Ok(Call::Fetch(payload.text("url")?)),
        "WebSearch" => Ok(Call::Search(payload.text("query")?)),
        name if HOUSEKEEPING.contains(&name) => Ok(Call::Housekeeping(name.into())),
        _ => payload.other(),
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
