//! OpenCode 1 and 2. Neither has command hooks, so the plugin beside this file starts ours.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::doctor::{Installed, Problem};
use super::hooks::Layout;
use super::json::Dialect;
use super::payload::{KnownArguments, Payload, PayloadError};
use super::servers::ServerList;
use super::settings::{items, read_settings, value_at};
use super::{Event, Host, HostProfile, Level, folder_in, user_home};
use crate::base::matches_wildcard;
use crate::platform::project::Tree;
use crate::rules::policy::wire;
use crate::services::gate::Reply;
use crate::tagger::{Call, HostAction, ToolPath};

const BEFORE: &str = "tool.execute.before";
const PERMISSION: &str = "permission.evaluate";
const PLUGIN_ID: &str = "alignment";

pub(super) const PROFILE: HostProfile = HostProfile {
    title: "OpenCode",
    events: &[
        (BEFORE, Event::Before),
        ("tool.execute.after", Event::Done),
        ("session.created", Event::SessionStart),
        ("chat.message", Event::UserPrompt),
        ("session.idle", Event::TurnEnd),
        ("session.execution.succeeded", Event::TurnEnd),
    ],
    other_events: &[PERMISSION, "session.execution.started"],
    read_payload,
    sent_as_claude: None,
    decode,
    has_failed: |payload| payload.tool_response == true,
    read_words: |_| None,
    transcripts: None,
    permissions: |_| Ok(Vec::new()),
    encode,
    hears_at: &[Event::Done],
    has_prompt: false,
    folder: ".opencode",
    user_folder: || {
        let config = folder_in("XDG_CONFIG_HOME").unwrap_or_else(|| user_home().join(".config"));
        config.join("opencode")
    },
    local_file: None,
    hooks_file: "plugins/alignment.js",
    layout: Layout::Plugin(include_str!("opencode.js")),
    hook_fields: || json!({}),
    servers,
    switch_files,
    obstacles,
    next_step: "Start OpenCode again here.",
    if_unseen: "start it again here without `--pure`, and have it run any tool",
    is_tested: true,
};

/// What the plugin sends. Version 1 describes a call in `input` and `output`, and version 2 in `event`.
#[derive(Deserialize)]
#[serde(expecting = "a hook payload, as an object")]
struct Message {
    hook: String,
    directory: Option<PathBuf>,
    /// The session, or for a sub-agent the one that started it.
    task: Option<String>,
    #[serde(default)]
    prompt: Value,
    #[serde(default)]
    input: Part,
    #[serde(default)]
    output: Part,
    #[serde(default)]
    event: Part,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    tool: Option<String>,
    #[serde(rename = "sessionID")]
    session: Option<String>,
    #[serde(alias = "input")]
    args: Option<Box<RawValue>>,
    /// What a permission request is for.
    action: Option<String>,
    metadata: Value,
    status: Value,
    result: Value,
}

fn read_payload(text: &str) -> Result<Payload, PayloadError> {
    let Message {
        hook,
        directory,
        task,
        prompt,
        input,
        output,
        event,
    } = wire::from_text(text)?;
    let exit_code = value_at(&output.metadata, &["exit"]).as_i64().or(value_at(
        &event.result,
        &["metadata", "exit"],
    )
    .as_i64());
    let has_failed = event.status == "error" || exit_code.is_some_and(|code| code != 0);
    let mut payload = Payload {
        hook_event_name: hook,
        session_id: task.or(input.session).or(event.session),
        cwd: directory,
        prompt,
        tool_response: has_failed.into(),
        tool_name: input.tool.or(event.tool).unwrap_or_default(),
        ..Payload::default()
    };
    // A `fetch()` in the code of `execute` reaches no other hook.
    if payload.hook_event_name == PERMISSION && event.action.as_deref() == Some("webfetch") {
        let method = event
            .metadata
            .get("method")
            .filter(|method| *method != "GET");
        payload.hook_event_name = BEFORE.into();
        payload.tool_name = "webfetch".into();
        // Any other method may send something. As an argument that we do not know, it asks.
        payload.tool_input =
            json!({ "url": value_at(&event.metadata, &["url"]), "method": method });
    }
    payload.with_input(output.args.or(input.args).or(event.args))
}

/// The tools with which the host minds its own work.
const HOUSEKEEPING: &[&str] = &[
    "task",
    "subagent",
    "todowrite",
    "todoread",
    "question",
    "skill",
    "invalid",
    "plan_enter",
    "plan_exit",
];

const PATH_KEYS: &[&str] = &["filePath", "path"];
const SHELL_ARGUMENTS: &[&str] = &["command", "workdir", "timeout", "background"];
const ARGUMENTS: KnownArguments = &[
    ("bash", SHELL_ARGUMENTS),
    ("shell", SHELL_ARGUMENTS),
    ("read", &["filePath", "path", "offset", "limit"]),
    ("write", &["filePath", "path", "content"]),
    (
        "edit",
        &["filePath", "path", "oldString", "newString", "replaceAll"],
    ),
    ("apply_patch", &["patchText"]),
    ("patch", &["patchText"]),
    ("glob", &["pattern", "path", "hidden", "limit"]),
    (
        "grep",
        &[
            "pattern",
            "path",
            "include",
            "literal",
            "caseSensitive",
            "limit",
        ],
    ),
    ("webfetch", &["url", "format", "timeout"]),
];

fn decode(payload: &Payload) -> Result<Call, PayloadError> {
    let path = || payload.text_of_any(PATH_KEYS).map(ToolPath::from);
    let call = match payload.tool_name.as_str() {
        "bash" | "shell" => payload.shell_in("workdir", "background")?,
        "read" => Call::Read(vec![path()?]),
        "write" => payload.write(path()?)?,
        "edit" => payload.edit_by(path()?, ["oldString", "newString"])?,
        "apply_patch" | "patch" => Call::Patch(payload.text("patchText")?.trim().into()),
        "glob" | "list" | "lsp" => payload.listing("path")?,
        "grep" => {
            let paths = payload.searched_paths("path", "include")?;
            Call::Read(paths.into_iter().map(ToolPath::from).collect())
        }
        "webfetch" => Call::Fetch(payload.text("url")?),
        "websearch" | "codesearch" => Call::Search(payload.text("query")?),
        // Its code is confined, and each tool that it calls reaches the hook by itself.
        "execute" => payload.doing(&[HostAction::RunsCode]),
        name if HOUSEKEEPING.contains(&name) => payload.housekeeping(),
        _ => payload.mcp_among(Host::OpenCode.server_names(payload.cwd.as_deref()), '_')?,
    };
    payload.noting_unknown_arguments(call, ARGUMENTS)
}

fn encode(event: Event, _: &str, reply: &Reply) -> Option<Value> {
    match (event, reply) {
        (_, Reply::Deny(reason) | Reply::HandOff(reason)) => {
            Some(json!({ "decision": "deny", "reason": reason }))
        }
        // The plugin takes silence for a failure. This leaves the call to OpenCode's own permissions.
        (Event::Before, _) => Some(json!({ "decision": "allow" })),
        (_, Reply::Tell(text)) => Some(json!({ "context": text })),
        _ => None,
    }
}

fn config_files(folder: PathBuf) -> [PathBuf; 2] {
    ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name))
}

fn servers(level: Level<'_>) -> ServerList {
    let [plain, with_comments] = config_files(match level {
        Level::Project(root) | Level::Local(root) => root.into(),
        Level::User => Host::OpenCode.folder(level),
    });
    let file = if with_comments.exists() && !plain.exists() {
        with_comments
    } else {
        plain
    };
    ServerList {
        dialect: Dialect::CommentsAndTrailingCommas,
        fields: |line| {
            let command: Vec<_> = [&line.program].into_iter().chain(&line.arguments).collect();
            json!({ "type": "local", "command": command })
        },
        ..ServerList::at(file, &["mcp"])
    }
}

fn switch_files(tree: &Tree) -> Vec<PathBuf> {
    let own_folders =
        [Level::User, Level::Project(&tree.root)].map(|level| Host::OpenCode.folder(level));
    own_folders
        .into_iter()
        .chain([tree.root.clone()])
        .flat_map(config_files)
        .collect()
}

fn obstacles(installed: &Installed<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for file in switch_files(installed.tree) {
        let settings = read_settings(&file).unwrap_or_default();
        for (_, entry) in items(value_at(&settings, &["plugins"])) {
            let switched_off = entry.as_str().and_then(|entry| entry.strip_prefix('-'));
            if switched_off.is_some_and(|pattern| matches_wildcard(pattern, PLUGIN_ID)) {
                let what = format!("{} switches our plugin off", file.display());
                problems.push(Problem::new(
                    what,
                    format!("remove {entry} from its `plugins`"),
                ));
            }
        }
    }
    problems
}
