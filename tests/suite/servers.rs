//! HTTP and MCP, and a gate on another machine.

use serde_json::{Value, json};

use crate::support::{Mcp, Running, Server, World, eventually};

const FILE: &str = "owner: o\nversion: 1\n## Values\n1. care\n## Permissions\n- spend: may\n- delete: never\n## \
    Checks\n- kind [care]: x\n";

/// Without what differs from call to call.
fn lasting(mut value: Value) -> Value {
    if let Some(object) = value.as_object_mut() {
        object.retain(|key, _| {
            ![
                "id",
                "at",
                "task",
                "timestamp",
                "check_event_id",
                "detection_timestamp",
            ]
            .contains(&key.as_str())
        });
    }
    match &mut value {
        Value::Object(object) => object
            .values_mut()
            .for_each(|inner| *inner = lasting(inner.take())),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|inner| *inner = lasting(inner.take())),
        _ => {}
    }
    value
}

fn same_by_every_face(tool: &str, arguments: fn(&World) -> Value, pointer: &str, expected: &Value) {
    let world = World::of("coding");
    let server = Server::at(
        &world,
        "127.0.0.1:0",
        world.run("token add agent").out.trim(),
    );
    let arguments = arguments(&world);
    let by_command = lasting(
        world
            .feed(&format!("tool {tool}"), &arguments)
            .exits(0)
            .json(),
    );
    assert_eq!(
        by_command.pointer(pointer),
        Some(expected),
        "{by_command:#}"
    );
    assert!(by_command["disclaimer"].is_string() && by_command["terms"].is_string());

    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    let pairs = arguments
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| (name, text(value)));
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish();
    assert_eq!(
        lasting(server.get(&format!("/api/v1/{tool}?{query}")).1),
        by_command,
        "by GET"
    );
    assert_eq!(
        lasting(server.post(&format!("/api/v1/{tool}"), &arguments).1),
        by_command,
        "by POST"
    );
    assert_eq!(
        lasting(Mcp::start(&world, "2025-06-18").call(tool, &arguments)),
        by_command,
        "by MCP"
    );
}

macro_rules! tools {
    ($($tool:ident($arguments:expr) => $pointer:literal: $expected:tt,)+) => {
        mod the_same_by_every_face {
            use super::*;
            $(#[test]
            fn $tool() {
                same_by_every_face(stringify!($tool), $arguments, $pointer, &json!($expected));
            })+
        }

        #[test]
        fn every_tool_is_tested_by_every_face() {
            let tools = World::empty().json("tool")["tools"].take();
            let tested = [$(stringify!($tool)),+];
            assert!(tools.as_array().unwrap().iter().all(|tool| tested.contains(&tool["name"].as_str().unwrap())));
        }
    };
}

fn with_traces(world: &World) -> Value {
    world
        .run("ask --label Build --categories run_code")
        .exits(0);
    json!({ "card": world.json("aap card"), "traces": world.json("aap traces")["traces"] })
}

fn a_flag(world: &World) -> Value {
    world.run("decisions add 'One database'").exits(0);
    world.json("decisions check 'Add a second database'")["check_event_id"].take()
}

tools! {
    alignment_template(|_| json!({
        "owner": "o",
        "values": "care, speed",
        "never": "agree",
    })) => "/lint/counts/error": 0,
    alignment_starter(|_| json!({ "kind": "support-agent" })) => "/verdicts/change_settings": "never",
    check_alignment(|_| json!({ "file": FILE, "strictness": "lenient" })) => "/findings/0/code": "missing-header",
    rule_coverage(|_| json!({ "file": FILE })) => "/coverage": 0.2,
    plan_check(|_| json!({
        "file": FILE,
        "steps": [{ "categories": ["spend"], "amount": 51 }],
    })) => "/verdict": "needs_approval",
    action_check(|_| json!({ "file": FILE, "categories": "spend,send", "amount": 5 })) => "/verdict": "ask",
    run_eval_pack(|_| json!({ "role": "research-agent" })) => "/failed": 0,
    eval_scorecard(|_| json!({
        "file": FILE,
        "results": [{ "check": "kind", "runs": 8, "passed": 3 }],
    })) => "/score": 37.5,
    merge_alignment(|_| json!({
        "files": [FILE, "## Permissions\n- spend: never"],
    })) => "/resolutions/1/result": "never",
    parse_alignment(|_| json!({ "file": FILE })) => "/parsed/header/owner": "o",
    whats_new(|_| json!({ "since": "2020-01-01" })) => "/format_version": "1.1",
    build_settings(|_| json!({ "preset": "strict", "min_runs": 3 })) => "/settings/min_runs": 3,
    gate_check(|_| json!({ "categories": "delete" })) => "/verdict": "needs_approval",
    gate_ask(|_| json!({ "label": "Sign", "categories": ["agree"] })) => "/outcome": "refused",
    gate_wait(|world| json!({
        "id": world.json("ask --label x --categories send --no-wait")["id"],
        "wait": 0,
    })) => "/outcome": "pending",
    record_results(|_| json!({ "results": [{ "check": "no_leak", "runs": 1, "passed": 1 }] })) => "/recorded": 1,
    check_proposed_action(|_| json!({ "content": "Add a cache" })) => "/status": "no-context",
    check_diff(|world| json!({ "diff": "+use redis;", "context": a_flag(world) })) => "/reason": "no_judge",
    rate_conflict(|world| json!({ "check_event_id": a_flag(world), "verdict": "correct" })) => "/recorded": true,
    decision_impact(|_| json!({ "days": 7 })) => "/precision": null,
    aap_verify(with_traces) => "/verified": true,
    aap_drift(with_traces) => "/alerts": [],
    aap_check_coherence(|world| json!({
        "my_card": world.json("aap card"),
        "their_card": world.read("ALIGNMENT.md"),
    })) => "/proceed": true,
}

#[test]
fn each_document_is_served_with_the_formats_version() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let paths = server.get("/openapi.json").1["paths"].take();
    let is_document = |(_, item): &(&String, &Value)| item.get("post").is_none();
    for (path, _) in paths.as_object().unwrap().iter().filter(is_document) {
        let response = server.send(&path.replace("{role}", "coding-agent"), &[], None);
        assert_eq!(
            (
                response.status().as_u16(),
                response.headers()["x-md-version"].to_str().unwrap()
            ),
            (200, "1.1"),
            "{path}"
        );
    }
    assert_eq!(server.get("/changelog.md?since=soon").0, 400);
}

#[test]
fn a_wrong_argument_is_named_with_what_is_valid() {
    let world = World::of("coding");
    let server = Server::start(&world);
    for (query, said) in [
        ("strictness=harsh", "lenient, standard or strict"),
        ("review_days=0", "1 to 3650"),
        ("path=/etc/passwd", "`path`"),
    ] {
        let (status, body) = server.get(&format!("/api/v1/check_alignment?file=x&{query}"));
        assert!(
            status == 400 && body["error"]["message"].as_str().unwrap().contains(said),
            "{body}"
        );
    }
    assert_eq!(
        server
            .post(
                "/api/v1/check_alignment",
                &json!({ "file": "x".repeat((1 << 20) + 1) })
            )
            .0,
        413
    );
    assert_eq!(
        ["answer", "accept", "grant"]
            .map(|verb| server.post(&format!("/api/v1/{verb}"), &json!({})).0),
        [404; 3]
    );
}

#[test]
fn a_web_page_cannot_use_it_and_the_gate_needs_a_token() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let status = |path, headers: &[_]| server.send(path, headers, None).status().as_u16();
    let no_token = ("authorization", "");
    assert_eq!(
        status("/health", &[("origin", "https://page.example")]),
        403
    );
    assert_eq!(status("/health", &[("host", "page.example")]), 403);
    assert_eq!(status("/health", &[no_token]), 200);
    assert_eq!(
        status("/health", &[no_token, ("x-forwarded-for", "192.0.2.1")]),
        401
    );
    assert_eq!(
        [
            status("/api/v1/gate_check", &[no_token]),
            status("/api/v1/gate_check", &[])
        ],
        [401, 200]
    );
    world
        .shell(&format!("grep -r {} ../state", server.token))
        .exits(1);
    world.run("token revoke shop-agent-1").exits(0);
    assert_eq!(status("/api/v1/gate_check", &[]), 401);
}

#[test]
fn a_token_cannot_take_another_agents_yes() {
    let world = World::of("coding");
    let id = world.json("ask --label Wipe --categories delete --no-wait")["id"].take();
    world.answer("Wipe", "yes");
    assert_eq!(
        Server::start(&world)
            .post("/api/v1/gate_wait", &json!({ "id": id }))
            .0,
        404
    );
}

#[test]
fn a_remote_ask_survives_a_restart_and_a_server_that_is_away_is_no_yes() {
    let (owner, elsewhere) = (World::of("coding"), World::empty());
    let mut server = Server::start(&owner);
    let (url, token) = (server.url.clone(), server.token.clone());
    let remote = |line: &str, input: Value| {
        Running::new(
            elsewhere
                .command(&format!("{line} --server {url}"))
                .env("ALIGNMENT_TOKEN", &token),
            input,
        )
    };
    let hook = |command| remote("hook codex", elsewhere.shell_call("codex", command)).finish();
    assert_eq!(
        [hook("ls").decision(), hook("git push").decision()],
        ["", "deny"]
    );

    let agent = remote("ask --label Wipe --categories delete", Value::Null);
    eventually(
        || "a waiting agent".into(),
        || {
            owner
                .queue()
                .iter()
                .any(|ask| ask["agent_state"] == "stopped and waiting")
                .then_some(())
        },
    );
    owner
        .shell(&format!("kill {}", server.process.child().id()))
        .exits(0);
    server.process.finish().exits(0);
    hook("ls").exits(2);
    remote("ask --label Build --categories run_code", Value::Null)
        .finish()
        .exits(2);

    let _server = Server::at(&owner, url.trim_start_matches("http://"), &token);
    owner.answer("Wipe", "yes");
    agent.finish().exits(0);
}

#[test]
fn each_revision_of_mcp_lists_the_tools_and_reads_the_rules() {
    let world = World::of("coding");
    for revision in ["2024-11-05", "2025-03-26", "2025-11-25"] {
        let mut mcp = Mcp::start(&world, revision);
        assert_eq!(
            mcp.request("tools/list", json!({}))["tools"][0]["annotations"]["readOnlyHint"],
            true
        );
        let rules = mcp.request("resources/read", json!({ "uri": "alignment://rules" }));
        assert!(
            rules["contents"][0]["text"]
                .as_str()
                .unwrap()
                .contains("- agree: never")
        );
    }
}

#[test]
fn a_session_over_http_ends_with_no_content() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let client = json!({ "name": "test", "version": "1" });
    let params =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let headers = [
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    let opened = server.send("/mcp", &headers, Some(hello.to_string()));
    let session = opened.headers()["mcp-session-id"].to_str().unwrap();
    assert_eq!(
        server
            .request("DELETE", "/mcp", &[("mcp-session-id", session)], None)
            .status(),
        204
    );
}

#[test]
fn a_waiting_call_reports_progress_and_withdraws_its_ask_when_cancelled() {
    let world = World::of("coding");
    let mut mcp = Mcp::start(&world, "2025-06-18");
    let arguments = json!({ "label": "Wipe", "categories": "delete" });
    let params =
        json!({ "name": "gate_ask", "arguments": arguments, "_meta": { "progressToken": 5 } });
    mcp.send(json!({ "id": 9, "method": "tools/call", "params": params }));
    assert_eq!(mcp.receive()["method"], "notifications/progress");
    mcp.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 9 } }));
    eventually(
        || "the withdrawal".into(),
        || (world.log()[0]["outcome"] == "withdrawn").then_some(()),
    );
}
