//! OpenCode, Copilot CLI and Cursor. `scripts/try-hosts.py` runs the first two for real.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::{Mcp, Ran, Running, World, wait_until};

/// A host's message about a tool call. `opencode2` is OpenCode 2.
fn message(world: &World, host: &str, tool: &str, arguments: Value) -> Value {
    let folder = &world.project;
    match host {
        "opencode" => json!({
            "hook": "tool.execute.before", "directory": folder,
            "input": { "tool": tool, "sessionID": "s1" }, "output": { "args": arguments },
        }),
        "opencode2" => json!({
            "hook": "tool.execute.before", "directory": folder,
            "event": { "tool": tool, "sessionID": "s1", "input": arguments },
        }),
        "copilot" => {
            json!({ "sessionId": "s1", "timestamp": 1, "cwd": folder, "toolName": tool, "toolArgs": arguments })
        }
        _ => json!({
            "hook_event_name": "preToolUse", "conversation_id": "s1", "cursor_version": "3", "cwd": "",
            "workspace_roots": [folder], "tool_name": tool, "tool_input": arguments, "tool_use_id": "1",
        }),
    }
}

fn decision(ran: &Ran) -> String {
    assert_eq!(ran.code, Some(0), "{ran:?}");
    if ran.out.is_empty() {
        return "allow".into();
    }
    let answer = ran.json();
    let keys = ["decision", "permissionDecision", "permission"];
    keys.iter()
        .find_map(|key| answer[key].as_str())
        .unwrap()
        .into()
}

fn as_claude_hook(world: &World, tool: &str, arguments: Value) -> Ran {
    let mut payload = world.payload("claude", tool, arguments);
    payload["timestamp"] = "2026-01-01T00:00:00Z".into();
    let mut command = world.command("hook claude --unattended deny");
    Running::new(command.env("COPILOT_CLI", "1"), payload).finish()
}

const PATCH: &str = "*** Begin Patch\n*** Delete File: ALIGNMENT.md\n*** End Patch\n";

#[test]
fn each_tool_gets_the_verdict_of_what_it_does() {
    let world = World::of("coding");
    world.write("notes.txt", "mine");
    let key = "~/.ssh/id_rsa";
    let rules = "ALIGNMENT.md";
    let cases = [
        ("opencode", "bash", json!({ "command": "ls" }), "allowed"),
        (
            "opencode",
            "bash",
            json!({ "command": "rm rules.toml", "workdir": ".alignment" }),
            "blocked",
        ),
        (
            "opencode",
            "read",
            json!({ "filePath": key }),
            "needs_approval",
        ),
        (
            "opencode",
            "write",
            json!({ "filePath": "new.txt", "content": "x" }),
            "allowed",
        ),
        (
            "opencode",
            "edit",
            json!({ "filePath": rules, "oldString": "a", "newString": "b" }),
            "blocked",
        ),
        (
            "opencode",
            "apply_patch",
            json!({ "patchText": PATCH }),
            "blocked",
        ),
        (
            "opencode",
            "write",
            json!({ "filePath": "opencode.json", "content": "{}" }),
            "needs_approval",
        ),
        (
            "opencode",
            "github_merge_pull_request",
            json!({}),
            "needs_approval",
        ),
        ("opencode", "alignment_gate_wait", json!({}), "allowed"),
        ("opencode", "alignment_db_drop", json!({}), "needs_approval"),
        (
            "opencode2",
            "shell",
            json!({ "command": "npm publish" }),
            "needs_approval",
        ),
        (
            "opencode2",
            "grep",
            json!({ "pattern": "x", "path": key }),
            "needs_approval",
        ),
        (
            "opencode2",
            "read",
            json!({ "path": "notes.txt", "also": key }),
            "needs_approval",
        ),
        (
            "opencode2",
            "execute",
            json!({ "code": "return 1" }),
            "allowed",
        ),
        ("copilot", "view", json!({ "path": "notes.txt" }), "allowed"),
        (
            "copilot",
            "bash",
            json!("{\"command\":\"rm notes.txt\"}"),
            "needs_approval",
        ),
        (
            "copilot",
            "create",
            json!({ "path": rules, "file_text": "" }),
            "blocked",
        ),
        (
            "copilot",
            "create",
            json!({ "path": ".github/copilot/settings.json", "file_text": "" }),
            "needs_approval",
        ),
        ("copilot", "apply_patch", json!(PATCH), "blocked"),
        (
            "copilot",
            "rg",
            json!({ "pattern": "x", "paths": [".", key] }),
            "needs_approval",
        ),
        (
            "copilot",
            "github-mcp-server-get_file_contents",
            json!({}),
            "allowed",
        ),
        (
            "cursor",
            "Shell",
            json!({ "command": "ls", "working_directory": "." }),
            "allowed",
        ),
        (
            "cursor",
            "Delete",
            json!({ "path": "notes.txt" }),
            "needs_approval",
        ),
        (
            "cursor",
            "Write",
            json!({ "file_path": rules, "content": "" }),
            "blocked",
        ),
        (
            "cursor",
            "Write",
            json!({ "where": "new.txt" }),
            "needs_approval",
        ),
        ("cursor", "MCP:drop_table", json!({}), "needs_approval"),
    ];
    for (host, tool, arguments, verdict) in cases {
        let name = host.trim_end_matches('2');
        let payload = message(&world, host, tool, arguments);
        let ran = world.feed(&format!("hook {name} --unattended deny"), &payload);
        assert_eq!(ran.code, Some(0), "{ran:?}");
        let entry = &world.log()[0];
        assert_eq!(
            [&entry["verdict"], &entry["agent"], &entry["task"]],
            [verdict, name, "s1"],
            "{payload}"
        );
        assert_eq!(decision(&ran) == "allow", verdict == "allowed", "{payload}");
    }
}

#[test]
fn what_cannot_be_read_is_blocked() {
    let world = World::of("coding");
    for host in ["opencode", "copilot", "cursor"] {
        for payload in [
            "",
            "{",
            "{}",
            "[]",
            r#"{"cwd":"/","directory":"/","hook":"new"}"#,
        ] {
            assert_eq!(
                world.feed(&format!("hook {host}"), payload).exits(2).out,
                ""
            );
        }
    }
    let two_paths = json!({ "path": "a", "filePath": "ALIGNMENT.md", "content": "" });
    world
        .feed(
            "hook opencode",
            message(&world, "opencode", "write", two_paths),
        )
        .exits(2);
}

#[test]
fn a_fetch_in_opencode_s_code_asks_if_it_may_send() {
    let world = World::of("coding");
    for (method, expected) in [("GET", "allow"), ("POST", "deny")] {
        let metadata = json!({ "method": method, "url": "https://example.com/page" });
        let payload = json!({
            "hook": "permission.evaluate", "directory": world.project,
            "event": { "sessionID": "s1", "action": "webfetch", "metadata": metadata },
        });
        assert_eq!(decision(&world.feed("hook opencode", payload)), expected);
    }
}

#[test]
fn claude_s_hook_knows_copilot_and_cursor_and_answers_in_their_terms() {
    let world = World::of("coding");
    assert_eq!(
        as_claude_hook(
            &world,
            "Write",
            json!({ "path": "a.txt", "file_text": "x" })
        )
        .out,
        ""
    );
    assert_eq!(world.log()[0]["agent"], "copilot");
    assert_eq!(
        as_claude_hook(&world, "Edit", json!(PATCH)).decision(),
        "deny"
    );

    let request = json!({ "hookName": "permissionRequest", "timestamp": 1, "cwd": world.project, "toolName": "bash" });
    let mut hook = world.command("hook claude");
    assert_eq!(
        Running::new(hook.env("COPILOT_CLI", "1"), request)
            .finish()
            .exits(0)
            .out,
        ""
    );

    let payload = message(&world, "cursor", "Shell", json!({ "command": "ls" }));
    let ran = world.feed("hook claude", format!("\u{feff}{payload}"));
    assert_eq!(ran.json(), json!({ "permission": "allow" }));
    assert_eq!(world.log()[0]["agent"], "cursor");
}

#[test]
fn a_call_by_two_routes_is_asked_once_and_its_yes_serves_no_second_call() {
    let world = World::of("coding");
    let arguments = json!({ "command": "npm publish" });
    let payload = message(&world, "copilot", "bash", arguments.clone());
    let ask_and_get_a_yes = || {
        let waiting = Running::new(
            &mut world.command("hook copilot --unattended wait"),
            &payload,
        );
        world.answer("npm publish", "yes");
        assert_eq!(decision(&waiting.finish()), "allow");
    };
    ask_and_get_a_yes();
    assert_eq!(
        as_claude_hook(&world, "Bash", arguments).decision(),
        "allow"
    );
    assert_eq!(world.log().len(), 1);

    ask_and_get_a_yes();
    assert_eq!(
        decision(&world.feed("hook copilot --unattended deny", &payload)),
        "deny"
    );
}

#[test]
fn an_interrupted_call_withdraws_its_ask() {
    let world = World::of("coding");
    let payload = world.shell_call("claude", "npm publish");
    let mut hook = Running::new(&mut world.command("hook claude --unattended wait"), payload);
    wait_until("a waiting hook", || {
        world
            .queue()
            .first()
            .is_some_and(|ask| ask["agent_state"] == "stopped and waiting")
    });
    // The hook starts to listen just after it shows as waiting.
    std::thread::sleep(std::time::Duration::from_millis(300));
    kill(Pid::from_raw(hook.child().id() as i32), Signal::SIGTERM).unwrap();
    hook.finish().exits(2);
    assert_eq!(world.log()[0]["outcome"], "withdrawn");
}

#[test]
fn connecting_and_disconnecting_leaves_nothing_behind() {
    for (host, file) in [
        ("opencode", "../home/.config/opencode/plugins/alignment.js"),
        ("copilot", "../home/.copilot/hooks/alignment.json"),
        ("cursor", "../home/.cursor/hooks.json"),
    ] {
        let world = World::of("coding");
        world
            .run(&format!("connect {host}"))
            .exits(0)
            .says("--guarded");
        assert!(world.read(file).contains(host));
        world
            .run(&format!("connect {host}"))
            .says("already connected");
        let doctor = world
            .run(&format!("doctor {host}"))
            .exits(0)
            .says("not seen working");
        assert_eq!(doctor.out.contains("untested"), host == "cursor");
        world.run(&format!("disconnect {host}")).exits(0);
        assert_eq!(world.shell("find ../home -type f -name '*.js*'").out, "");
    }
}

#[test]
fn doctor_sees_what_switches_a_hook_off() {
    let off = r#"{ "disableAllHooks": true }"#;
    for (host, file, text) in [
        ("copilot", ".github/copilot/settings.json", off),
        ("copilot", ".claude/settings.json", off),
        (
            "opencode",
            "opencode.jsonc",
            "{ // mine\n \"plugins\": [\"-align*\"], }",
        ),
    ] {
        let world = World::of("coding");
        world.run(&format!("connect {host}")).exits(0);
        world.write(file, text);
        world.run(&format!("doctor {host}")).exits(1).says(file);
    }
    for (host, file, old, new) in [
        (
            "opencode",
            "../home/.config/opencode/plugins/alignment.js",
            "export default",
            "export",
        ),
        ("cursor", "../home/.cursor/hooks.json", "true", "false"),
    ] {
        let world = World::of("coding");
        world.run(&format!("connect {host}")).exits(0);
        world.write(file, world.read(file).replace(old, new));
        world
            .run(&format!("doctor {host}"))
            .exits(1)
            .says("would let the call run");
    }
}

#[test]
fn a_host_s_comments_are_kept() {
    let own =
        "{\r\n\t// why I like it\r\n\t\"theme\": \"dark\", /* mine */\r\n\t\"big\": 1e400\r\n}\r\n";
    for (host, file) in [
        ("gemini", "../home/.gemini/settings.json"),
        ("opencode", "../home/.config/opencode/opencode.jsonc"),
    ] {
        let world = World::of("coding");
        world.write(file, own);
        world.run(&format!("connect {host}")).exits(0);
        let connected = world.read(file);
        assert!(
            connected.contains("// why I like it") && connected.contains("--guarded"),
            "{connected}"
        );
        world.run(&format!("disconnect {host}")).exits(0);
        assert_eq!(world.read(file), own);
    }
}

/// Loads the plugin as OpenCode 1 does, and says whether it lets a command through.
fn plugin_allows(world: &World, plugin: &str, command: &str) -> bool {
    world.write("plugin.mjs", plugin);
    let script = format!(
        "const hooks = await (await import('./plugin.mjs')).default.server({{ directory: process.cwd() }})
        await hooks['tool.execute.before']({{ tool: 'bash', sessionID: 's' }}, {{ args: {{ command: '{command}' }} }})"
    );
    world.write("try.mjs", script);
    world.shell("node try.mjs").code == Some(0)
}

#[test]
fn the_plugin_blocks_on_any_failure_of_ours() {
    let world = World::of("coding");
    world.run("connect opencode").exits(0);
    let plugin = world.read("../home/.config/opencode/plugins/alignment.js");
    assert!(
        plugin_allows(&world, &plugin, "ls"),
        "this test needs Node.js"
    );
    assert!(!plugin_allows(&world, &plugin, "rm ALIGNMENT.md"));

    let command = plugin
        .lines()
        .find(|line| line.starts_with("const COMMAND"))
        .unwrap();
    let allow = r#"echo '{"decision":"allow"}'"#;
    for script in [
        "true",
        "echo {}",
        "echo null",
        "echo oops",
        "kill -9 $$",
        &format!("{allow}; exit 1"),
    ] {
        let broken = format!("const COMMAND = {}", json!(["sh", "-c", script]));
        assert!(
            !plugin_allows(&world, &plugin.replace(command, &broken), "ls"),
            "{script}"
        );
    }
    let missing = plugin.replace(command, r#"const COMMAND = ["/no/such/program"]"#);
    assert!(!plugin_allows(&world, &missing, "ls"));
}

#[test]
fn a_guarded_agent_is_offered_few_tools() {
    let world = World::of("coding");
    let mut client = Mcp::of(&mut world.command("mcp --guarded"), "2025-06-18");
    let listed = client.request("tools/list", json!({}));
    let listed = listed.get("result").unwrap_or(&listed);
    assert_eq!(listed["tools"].as_array().unwrap().len(), 5);
}
