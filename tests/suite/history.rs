//! `history`, on transcripts in the places and shapes that the three hosts use.

use serde_json::{Value, json};

use crate::support::{Terminal, World};

const AT: &str = "2026-12-20T10:00:00Z";

fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values
        .into_iter()
        .map(|value| format!("{value}\n"))
        .collect()
}

fn claude_call(world: &World, id: usize, branch: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": format!("t{id}"), "name": "Bash", "input": {"command": command}});
    json!({
        "type": "assistant", "sessionId": "past", "cwd": world.project, "gitBranch": branch, "timestamp": AT,
        "message": {"content": [call]},
    })
}

fn write_claude(world: &World, text: &str) {
    let name = world
        .project
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write(&format!("../home/.claude/projects/{name}/past.jsonl"), text);
}

/// Three pushes of side branches that are gone by now, a secret, and a write to the rules.
fn with_past_pushes(world: &World) {
    world
        .shell("git init -q -b main; git remote add origin git@code.example:o/shop.git")
        .exits(0);
    let calls = [
        ("fix/a", "git push -u origin HEAD"),
        ("fix/b", "git push -u origin HEAD"),
        ("fix/c", "git push origin fix/c"),
        ("main", "TOKEN=hunter2hunter2 cargo test"),
        ("main", "echo x >> ALIGNMENT.md"),
    ];
    let calls = calls
        .iter()
        .enumerate()
        .map(|(id, (branch, command))| claude_call(world, id, branch, command));
    write_claude(world, &lines(calls));
}

#[test]
fn past_calls_are_judged_masked_and_turned_into_suggestions() {
    let world = World::of("coding");
    with_past_pushes(&world);
    let found = world.json("history");
    assert_eq!(
        [
            &found["calls"],
            &found["allowed"],
            &found["asked"],
            &found["blocked"]
        ],
        [5, 1, 3, 1]
    );
    assert_eq!(
        found["suggestions"][0]["rule"],
        "git push · branch fix/*: may send, publish"
    );
    assert!(!found.to_string().contains("hunter2"));
    assert_eq!(world.json("history --since 2026-12-21")["calls"], 0);
    assert_eq!(world.json("history --host codex")["calls"], 0);
}

#[test]
fn imported_calls_count_once_feed_replay_and_stay_out_of_the_ledger() {
    let world = World::of("coding");
    with_past_pushes(&world);
    assert_eq!(world.json("rules suggest")["suggestions"], json!([]));
    assert_eq!(world.json("history --import")["imported"], 5);
    assert_eq!(world.json("history --import")["imported"], 0);
    assert!(world.log().is_empty());

    world.run("rules suggest --add").exits(0);
    let replay = world.json("diff --replay")["replay"].take();
    assert_eq!(
        [&replay["steps"], &replay["imported"], &replay["flipped"]],
        [5, 5, 3]
    );
    assert_eq!(world.shell("grep -rla hunter2 ../state || true").out, "");
}

#[test]
fn codex_and_gemini_calls_count_once_and_other_projects_not_at_all() {
    let world = World::of("coding");
    let codex = |cwd: &Value| {
        let run = |id: &str, text: &str| json!({"type": "CommandExecution", "id": id, "command": ["/bin/bash", "-lc", text]});
        lines([
            json!({"type": "session_meta", "timestamp": AT, "payload": {"id": "c1", "cwd": cwd}}),
            json!({"type": "response_item", "payload": {"type": "function_call", "call_id": "a", "name": "exec_command", "arguments": "{\"cmd\": \"ls\"}"}}),
            json!({"type": "event_msg", "payload": {"item": run("a", "ls")}}),
            json!({"type": "response_item", "payload": {"type": "custom_tool_call", "call_id": "b", "name": "exec", "input": "script"}}),
            json!({"type": "event_msg", "payload": {"item": run("c", "npm publish")}}),
        ])
    };
    world.write(
        "../home/.codex/sessions/2026/12/20/rollout-1.jsonl",
        codex(&json!(world.project)),
    );
    world.write(
        "../home/.codex/sessions/2026/12/20/rollout-2.jsonl",
        codex(&json!("/srv/other")),
    );

    let message = |status: &str| {
        let call = json!({"id": "g", "name": "run_shell_command", "args": {"command": "rm -r data"}, "status": status});
        json!({"id": "m", "type": "gemini", "timestamp": AT, "toolCalls": [call]})
    };
    let session = [
        json!({"sessionId": "g1", "projectHash": "0"}),
        message("scheduled"),
        json!({"$set": {}}),
        message("success"),
    ];
    world.write(
        "../home/.gemini/tmp/shop/chats/session-1.jsonl",
        lines(session),
    );
    world.write(
        "../home/.gemini/projects.json",
        json!({"projects": {world.project.to_str().unwrap(): "shop"}}).to_string(),
    );

    let found = world.json("history");
    let labels: Value = found["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["label"].clone())
        .collect();
    assert_eq!(labels, json!(["ls", "npm publish", "rm -r data"]));
    assert_eq!(found["skipped"], 0);
    assert_eq!(
        world.json("history ../home/.codex ../home/.gemini")["calls"],
        5
    );
}

#[test]
fn a_damaged_transcript_is_read_as_far_as_it_can_be() {
    let world = World::of("coding");
    let whole = lines([
        claude_call(&world, 1, "main", "ls"),
        json!({"type": "from-the-future"}),
    ]);
    write_claude(
        &world,
        &format!("{whole}{whole}{{\"type\": \"assistant\", \"mess"),
    );
    let found = world.json("history");
    assert_eq!([&found["calls"], &found["skipped"]], [2, 3]);
    world
        .run("history ALIGNMENT.md")
        .exits(2)
        .says("no transcript");
}

#[test]
fn the_first_run_asks_before_it_reads_them() {
    let world = World::empty();
    with_past_pushes(&world);
    let mut console = Terminal::console(&world, &[]);
    console
        .shows("what do your agents do?")
        .press("\r")
        .shows("usual rules")
        .press("\r");
    console.shows("what your agents already did?").press("y");
    console.shows("Of your last 5 calls, the draft would have asked about 0 and blocked 1");
    console.shows("echo x >> ALIGNMENT.md");
}
