//! Where `connect` puts the hook, what `doctor` claims of it, and a host that is connected twice.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BINARY, Mcp, Running, World};

const CLAUDE_LOCAL: &str = ".claude/settings.local.json";
const CLAUDE_USER: &str = "../home/.claude/settings.json";
const CODEX_USER: &str = "../home/.codex/hooks.json";
const GEMINI_USER: &str = "../home/.gemini/settings.json";
const MCP_REVISION: &str = "2025-06-18";
const ASKS: &str = "git push --force";

fn repository() -> World {
    let world = World::empty();
    world.shell("git init -q; alignment init --role coding --owner Tests; git add .; git commit -qm rules").exits(0);
    world
}

fn settings(world: &World, file: &str) -> Value {
    serde_json::from_str(&world.read(file)).unwrap()
}

fn health(world: &World, host: &str) -> Value {
    world.json(&format!("doctor {host}"))["hosts"][0].clone()
}

/// The hook's line from that file, run as by a host that drops our variables.
fn hook_in(world: &World, file: &str) -> Command {
    let event = if file.contains("gemini") {
        "BeforeTool"
    } else {
        "PreToolUse"
    };
    let settings = settings(world, file);
    let mut command = world.program("sh");
    command.args([
        "-c",
        settings["hooks"][event][0]["hooks"][0]["command"]
            .as_str()
            .unwrap(),
    ]);
    command.env_remove("ALIGNMENT_HOME");
    command
}

fn decision(world: &World, file: &str, payload: &Value) -> String {
    Running::new(&mut hook_in(world, file), payload)
        .finish()
        .decision()
}

fn call(world: &World, host: &str, command: &str, id: &str) -> Value {
    let mut payload = world.shell_call(host, command);
    payload[if host == "gemini" {
        "timestamp"
    } else {
        "tool_use_id"
    }] = json!(id);
    payload
}

/// What version 0.1.0 wrote into a project's settings.
fn old_hooks(host: &str) -> Value {
    let event = if host == "gemini" {
        "BeforeTool"
    } else {
        "PreToolUse"
    };
    let command = format!(
        "{BINARY} hook {host} || {{ echo \"alignment could not check this call, so it is blocked\" >&2; exit 2; }}"
    );
    json!({ event: [{ "hooks": [{ "type": "command", "command": command, "timeout": 86_400_000 }] }] })
}

fn connect_as_of_old(world: &World) {
    let servers = json!({ "alignment": { "command": BINARY, "args": ["mcp", "--agent", "mine"] } });
    world.write(
        ".claude/settings.json",
        json!({ "model": "ours", "hooks": old_hooks("claude") }).to_string(),
    );
    world.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    world.write(
        ".codex/hooks.json",
        json!({ "hooks": old_hooks("codex") }).to_string(),
    );
    world.write(
        ".codex/config.toml",
        format!("[mcp_servers.alignment]\ncommand = '{BINARY}'\nargs = ['mcp']\n"),
    );
    world.write(
        ".gemini/settings.json",
        json!({ "hooks": old_hooks("gemini"), "mcpServers": servers }).to_string(),
    );
}

#[test]
fn git_sees_nothing_of_a_connection_and_a_stash_keeps_it() {
    let world = repository();
    world.shell("git worktree add -q ../side; mkdir ../side/sub; cd ../side/sub; alignment connect claude").exits(0);
    world.run("connect codex").exits(0).says("in your own");
    world.run("connect gemini").exits(0).says("in your own");
    assert_eq!(
        world
            .shell("git status --porcelain; git -C ../side status --porcelain")
            .out,
        ""
    );
    world.shell("touch new; git stash -qu").exits(0);
    for (host, file) in [
        ("claude", CLAUDE_LOCAL),
        ("codex", CODEX_USER),
        ("gemini", GEMINI_USER),
    ] {
        assert_eq!(
            decision(
                &world,
                file,
                &world.shell_call(host, "alignment answer 1 yes")
            ),
            "deny"
        );
    }
    let user = settings(&world, "../home/.claude.json");
    assert_eq!(
        user["projects"][world.project.to_str().unwrap()]["mcpServers"]["alignment"]["command"],
        BINARY
    );
    world.run("disconnect claude").exits(0);
    assert_eq!(
        world
            .shell("grep -rl -e settings.local -e 'hook claude' .git/info .claude ../home")
            .out,
        ""
    );
}

#[test]
fn claude_is_connected_for_the_user_where_its_local_file_would_not_do() {
    for script in [
        "rm -rf .git",
        "git init -q vendor/inner",
        "touch .gitmodules",
        "mkdir .claude; echo {} > .claude/settings.local.json; git add -f .claude",
        "echo '!*.json' > .gitignore",
        "mkdir shared; ln -s shared .claude",
    ] {
        let world = repository();
        world.shell(script).exits(0);
        world.run("connect claude").exits(0).says("in your own");
        assert!(world.read(CLAUDE_USER).contains("hook claude"), "{script}");
        assert_eq!(world.shell("grep -rl 'hook claude' .").out, "", "{script}");
    }
}

#[test]
fn the_doctor_misses_the_local_hook_in_a_repository_that_came_later() {
    let world = repository();
    world.run("connect claude").exits(0);
    world
        .shell("git init -q inner; cd inner; alignment doctor claude")
        .exits(1)
        .says("a repository inside it");
    world
        .shell("cd inner; alignment connect claude; alignment doctor claude")
        .exits(0);
}

#[test]
fn old_connections_are_flagged_and_then_moved_or_removed() {
    for verb in ["connect", "disconnect"] {
        let world = repository();
        connect_as_of_old(&world);
        for host in ["claude", "codex", "gemini"] {
            world
                .run(&format!("doctor {host}"))
                .exits(1)
                .says("a subfolder or a worktree")
                .says("git can share it");
            world
                .run(&format!("{verb} {host}"))
                .exits(0)
                .says("commit the change");
            assert_eq!(health(&world, host)["connected"], verb == "connect");
            assert_eq!(health(&world, host)["warnings"], json!([]));
        }
        assert_eq!(
            world.shell("git status --porcelain -uall").out,
            "?? .claude/settings.json\n"
        );
        assert_eq!(
            settings(&world, ".claude/settings.json"),
            json!({ "model": "ours" })
        );
        if verb == "connect" {
            assert_eq!(
                settings(&world, GEMINI_USER)["mcpServers"]["alignment"]["args"][2],
                "mine"
            );
        }
    }
}

#[test]
fn connect_leaves_a_teams_own_settings_alone() {
    let world = repository();
    world.write(
        ".mcp.json",
        r#"{"mcpServers": {"alignment": {"command": "alignment", "args": ["mcp"]}}}"#,
    );
    world.write(".gemini/settings.json", "{ // ours\n}");
    let script = "git add .; git commit -qm team; alignment connect claude; alignment connect gemini; git diff --quiet";
    world.shell(script).exits(0);
}

#[test]
fn the_users_hook_stays_until_no_project_relies_on_it() {
    let world = repository();
    world
        .shell(
            "alignment connect codex; git init -q ../other; cd ../other; alignment connect codex",
        )
        .exits(0);
    world
        .run("disconnect codex")
        .exits(0)
        .says("still connected")
        .says("other");
    assert!(world.read(CODEX_USER).contains("hook codex"));
    world
        .shell("cd ../other; alignment disconnect codex")
        .exits(0)
        .says("is disconnected");
    assert!(!world.project.join(CODEX_USER).exists());

    world
        .shell(
            "alignment connect codex --user; alignment connect codex; alignment disconnect codex",
        )
        .says("for all");
    world.shell("cd ../other; alignment connect codex").exits(0);
    world
        .run("disconnect codex --user")
        .exits(0)
        .says("also guarded");
    world
        .shell("cd ../other; alignment doctor codex")
        .exits(1)
        .says("the hook is gone");
}

#[test]
fn only_a_hook_call_since_the_last_change_proves_the_guard() {
    let world = repository();
    world.run("connect claude").exits(0);
    world
        .run("ask --routine --label look --agent claude --task s1")
        .exits(0);
    world
        .run("doctor claude")
        .exits(0)
        .says("set up, not seen working");
    assert_eq!(health(&world, "claude")["guarded"], false);
    for edit in [json!({ "theme": "dark" }), json!({ "theme": "light" })] {
        decision(&world, CLAUDE_LOCAL, &world.shell_call("claude", "ls"));
        assert_eq!(health(&world, "claude")["state"], "guarded");
        world.write(CLAUDE_USER, edit.to_string());
        assert_eq!(health(&world, "claude")["state"], "not_seen_working");
    }
    let mut local = settings(&world, CLAUDE_LOCAL);
    local["cleanupPeriodDays"] = json!("30");
    world.write(CLAUDE_LOCAL, local.to_string());
    world
        .run("doctor claude")
        .exits(1)
        .says("`cleanupPeriodDays` has the wrong type");
}

#[test]
fn geminis_moved_home_is_used() {
    let world = repository();
    world.write(
        "../moved/.gemini/trustedFolders.json",
        json!({ world.project.to_str().unwrap(): "TRUST_FOLDER" }).to_string(),
    );
    world.shell("export GEMINI_CLI_HOME=$HOME/../moved; alignment connect gemini; alignment doctor gemini").exits(0);
    assert!(
        world
            .read("../moved/.gemini/settings.json")
            .contains("hook gemini")
    );
}

#[test]
fn asks_reach_the_owners_store_when_a_host_drops_our_variables() {
    let world = repository();
    world.run("connect gemini").exits(0);
    world.configure("unattended = 'deny'");
    assert_eq!(
        decision(&world, GEMINI_USER, &world.shell_call("gemini", ASKS)),
        "deny"
    );
    world.item(ASKS);

    let arguments: Vec<String> = serde_json::from_value(
        settings(&world, GEMINI_USER)["mcpServers"]["alignment"]["args"].clone(),
    )
    .unwrap();
    let mut server = world.program(BINARY);
    server.args(arguments).env_remove("ALIGNMENT_HOME");
    let mut client = Mcp::of(&mut server, MCP_REVISION);
    ask_by_mcp(&mut client, "by the server");
    world.item("by the server");
    world
        .shell("ALIGNMENT_HOME=$HOME/elsewhere alignment doctor gemini")
        .exits(1)
        .says("points at another store");
}

fn ask_by_mcp(client: &mut Mcp, label: &str) -> Value {
    let arguments = json!({ "label": label, "unsure": true, "wait": 0 });
    client.request(
        "tools/call",
        json!({ "name": "gate_ask", "arguments": arguments }),
    )
}

#[test]
fn only_folders_that_were_moved_are_named_in_the_line() {
    let world = World::empty();
    world
        .shell("unset ALIGNMENT_HOME; alignment connect codex")
        .exits(0);
    assert!(!world.read(CODEX_USER).contains("--data-dir"));
    let moved = "unset ALIGNMENT_HOME; export XDG_DATA_HOME=\"$HOME/my data\"";
    if cfg!(target_os = "linux") {
        world
            .shell(&format!("{moved}; alignment doctor codex"))
            .says("points at another store");
        world
            .shell(&format!("{moved}; alignment connect codex"))
            .says("/my data/alignment'");
        assert!(
            !world
                .shell(&format!("{moved}; alignment doctor codex"))
                .out
                .contains("another store")
        );
    }
}

#[test]
fn every_command_of_an_agent_uses_the_server_in_the_config() {
    let world = repository();
    world.configure("server = 'https://gate.example.org'");
    // With no token, each stops before it would reach that server, and none falls back on the local store.
    for line in ["ask --routine --label look", "check --routine", "wait 1"] {
        world.run(line).exits(2).says("ALIGNMENT_TOKEN");
    }
    world
        .feed("tool gate_check", json!({ "routine": true }))
        .exits(2)
        .says("ALIGNMENT_TOKEN");
    assert!(
        ask_by_mcp(&mut Mcp::start(&world, MCP_REVISION), "anything")
            .to_string()
            .contains("ALIGNMENT_TOKEN")
    );
    assert!(world.log().is_empty());
}

#[test]
fn one_yes_passes_both_hooks_in_turn_and_no_second_call() {
    for (host, user_file, project_file) in [
        ("claude", CLAUDE_USER, ".claude/settings.json"),
        ("codex", CODEX_USER, ".codex/hooks.json"),
        ("gemini", GEMINI_USER, ".gemini/settings.json"),
    ] {
        let world = repository();
        world.configure("unattended = 'deny'");
        world.run(&format!("connect {host} --user")).exits(0);
        world.write(
            project_file,
            world
                .read(user_file)
                .replace(" --config-dir", " --timeout 500 --config-dir"),
        );
        let both = [user_file, project_file];
        for file in both {
            assert_eq!(
                decision(&world, file, &call(&world, host, ASKS, "1")),
                "deny"
            );
        }
        assert_eq!(world.queue().len(), 1);
        world.answer(ASKS, "yes");
        for file in both {
            assert_ne!(
                decision(&world, file, &call(&world, host, ASKS, "2")),
                "deny",
                "{host}"
            );
        }
        assert_eq!(world.log().len(), 1);
        // Not even if the model's provider uses an id again.
        for id in ["2", "3"] {
            assert_eq!(
                decision(&world, user_file, &call(&world, host, ASKS, id)),
                "deny",
                "{host}"
            );
        }
    }
}

#[test]
fn hooks_that_wait_side_by_side_share_one_answer() {
    for (answer, expected) in [("yes", "allow"), ("no", "deny")] {
        let world = repository();
        world.configure("unattended = 'wait'");
        world
            .shell("alignment connect claude; alignment connect claude --user")
            .exits(0);
        let payload = call(&world, "claude", ASKS, "1");
        let hooks = [CLAUDE_LOCAL, CLAUDE_USER]
            .map(|file| Running::new(&mut hook_in(&world, file), &payload));
        world.answer(ASKS, answer);
        for hook in hooks {
            assert_eq!(hook.finish().decision(), expected);
        }
        assert_eq!(world.log().len(), 1);
    }
}

#[test]
fn a_reply_that_no_twin_came_for_ends_with_its_call() {
    let world = repository();
    world.configure("unattended = 'deny'");
    world
        .shell("alignment connect claude; alignment connect claude --user")
        .exits(0);
    decision(&world, CLAUDE_USER, &call(&world, "claude", ASKS, "0"));
    world.answer(ASKS, "no");
    decision(&world, CLAUDE_USER, &call(&world, "claude", ASKS, "1"));
    decision(&world, CLAUDE_USER, &call(&world, "claude", ASKS, "2"));
    world.answer(ASKS, "yes");
    let payload = call(&world, "claude", ASKS, "3");
    assert_eq!(decision(&world, CLAUDE_USER, &payload), "allow");

    let mut done = payload.clone();
    done["hook_event_name"] = json!("PostToolUse");
    for _twin in 0..2 {
        world.feed("hook claude", &done).exits(0);
    }
    assert_eq!(
        world
            .log()
            .iter()
            .filter(|entry| entry["done_at"].is_string())
            .count(),
        1
    );
    assert_eq!(decision(&world, CLAUDE_USER, &payload), "deny");
}

#[test]
fn an_agent_cannot_write_a_reply_for_a_twin() {
    let world = repository();
    let command = format!("echo x > {}-calls/abc", world.store().display());
    assert_eq!(
        world
            .feed("hook claude", world.shell_call("claude", &command))
            .decision(),
        "deny"
    );
}
