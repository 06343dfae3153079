//! MCP tools and the hosts' own tools, through the real hook.

use serde_json::{Value, json};

use crate::support::{Running, World};

fn decision(world: &World, host: &str, tool: &str, input: Value) -> String {
    world
        .feed(&format!("hook {host}"), world.payload(host, tool, input))
        .decision()
}

fn last_step(world: &World) -> Value {
    world.log()[0]["steps"][0]["step"].take()
}

#[test]
fn the_hosts_harmless_tools_pass_without_a_word() {
    let world = World::of("coding");
    let calls = [
        ("claude", "ListAgents", json!({})),
        ("claude", "CronList", json!({})),
        ("claude", "ReportFindings", json!({ "findings": [] })),
        ("claude", "EnterWorktree", json!({ "name": "fix" })),
        ("claude", "ExitWorktree", json!({ "action": "keep" })),
        ("claude", "RemoteTrigger", json!({ "action": "list" })),
        ("claude", "ScheduleWakeup", json!({ "stop": true })),
        ("claude", "mcp__github-mcp__pull_request_read", json!({})),
        ("codex", "clocksleep", json!({ "duration_ms": 5000 })),
        ("codex", "clockcurr_time", json!({})),
        ("codex", "list_agent_models", json!({})),
        ("codex", "get_goal", json!({})),
        ("codex", "collaborationfollowup_task", json!({})),
        ("codex", "multi_agent_v1spawn_agent", json!({})),
        ("codex", "request_user_input_async", json!({})),
        ("gemini", "list_background_processes", json!({})),
        ("gemini", "read_mcp_resource", json!({ "uri": "docs://a" })),
    ];
    for (host, tool, input) in calls {
        assert_eq!(decision(&world, host, tool, input), "", "{tool}");
    }
}

#[test]
fn a_host_tool_that_acts_is_tagged_as_what_it_is() {
    let world = World::of("coding");
    let key = format!("file://{}/.env", world.project.display());
    let calls = [
        (
            "CronCreate",
            json!({ "cron": "* * * * *" }),
            json!(["long_running"]),
        ),
        (
            "ExitWorktree",
            json!({ "action": "remove" }),
            json!(["delete"]),
        ),
        (
            "Artifact",
            json!({ "file_path": "a.html" }),
            json!(["send", "publish"]),
        ),
        (
            "ReadMcpResourceTool",
            json!({ "uri": key }),
            json!(["access_private_data"]),
        ),
    ];
    for (tool, input, categories) in calls {
        decision(&world, "claude", tool, input);
        assert_eq!(last_step(&world)["categories"], categories, "{tool}");
    }
    decision(
        &world,
        "codex",
        "clocksleep",
        json!({ "duration_ms": 7_200_000 }),
    );
    assert_eq!(last_step(&world)["minutes"], 120);
}

#[test]
fn shell_text_in_an_unknown_tool_is_judged_and_never_trusted() {
    let world = World::of("coding");
    let forbidden = json!({ "cmd": "alignment answer 1 yes" });
    assert_eq!(decision(&world, "claude", "Terminal", forbidden), "deny");
    assert_eq!(
        decision(&world, "claude", "Terminal", json!({ "cmd": "ls" })),
        "ask"
    );
}

/// Only Linux enforces the limit on a process's data.
#[cfg(target_os = "linux")]
#[test]
fn a_huge_list_fits_in_little_memory_and_hides_nothing() {
    let world = World::of("coding");
    let list = format!("[{}0]", "0,".repeat(1_500_000));
    for (command, expected) in [("ls", "ask"), ("alignment answer 1 yes", "deny")] {
        let input = json!({ "ids": "LIST", "command": command });
        let payload = world.payload("claude", "mcp__box__run", input).to_string();
        let mut hook = world.program("sh");
        hook.args([
            "-c",
            "ulimit -d 100000 && exec \"$0\" hook claude",
            env!("CARGO_BIN_EXE_alignment"),
        ]);
        let ran = Running::new(&mut hook, payload.replace("\"LIST\"", &list)).finish();
        assert_eq!(ran.decision(), expected);
    }
}
