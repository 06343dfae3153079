//! HTTP and MCP, and a gate on another machine.

use serde_json::{Value, json};

use crate::support::{Mcp, Ran, Running, Server, World, wait_until};

const FILE: &str = "owner: o\nversion: 1\n## Values\n1. care\n## Permissions\n- spend: may\n- delete: never\n## \
    Checks\n- kind [care]: x\n";

/// The keys whose values differ from call to call.
const CHANGING_KEYS: [&str; 6] = [
    "id",
    "at",
    "task",
    "timestamp",
    "check_event_id",
    "detection_timestamp",
];

/// Returns the value without its changing keys, at any depth.
fn lasting(mut value: Value) -> Value {
    match &mut value {
        Value::Object(object) => {
            object.retain(|key, _| !CHANGING_KEYS.contains(&key.as_str()));
            for inner in object.values_mut() {
                *inner = lasting(inner.take());
            }
        }
        Value::Array(items) => {
            for inner in items {
                *inner = lasting(inner.take());
            }
        }
        _ => {}
    }
    value
}

/// Encodes a tool's arguments for a GET: a string as it is, and anything else as JSON.
fn query_string(arguments: &Value) -> String {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    for (name, value) in arguments.as_object().unwrap() {
        match value {
            Value::String(text) => query.append_pair(name, text),
            other => query.append_pair(name, &other.to_string()),
        };
    }
    query.finish()
}

fn status(server: &Server, path: &str, headers: &[(&str, &str)]) -> u16 {
    server.send(path, headers, None).status().as_u16()
}

/// An agent's machine, which has no rules of its own and asks a server.
struct Remote {
    world: World,
    url: String,
    token: String,
}

impl Remote {
    fn start(&self, line: &str, input: Value) -> Running {
        let mut command = self.world.command(&format!("{line} --server {}", self.url));
        command.env("ALIGNMENT_TOKEN", &self.token);
        Running::new(&mut command, input)
    }

    fn hook(&self, command: &str) -> Ran {
        let call = self.world.shell_call("codex", command);
        self.start("hook codex", call).finish()
    }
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

    let query = query_string(&arguments);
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
    propose_decision(|world| {
        world.run("decisions propose 'One database'").exits(0);
        json!({ "title": "One database" })
    }) => "/proposed": false,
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
    for (path, item) in paths.as_object().unwrap() {
        // A path that takes a POST is not a document.
        if item.get("post").is_some() {
            continue;
        }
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
    let no_token = ("authorization", "");
    assert_eq!(
        status(&server, "/health", &[("origin", "https://page.example")]),
        403
    );
    assert_eq!(status(&server, "/health", &[("host", "page.example")]), 403);
    assert_eq!(status(&server, "/health", &[no_token]), 200);
    assert_eq!(
        status(
            &server,
            "/health",
            &[no_token, ("x-forwarded-for", "192.0.2.1")]
        ),
        401
    );
    assert_eq!(
        [
            status(&server, "/api/v1/gate_check", &[no_token]),
            status(&server, "/api/v1/gate_check", &[])
        ],
        [401, 200]
    );
    world
        .shell(&format!("grep -r {} ../state", server.token))
        .exits(1);
    world.run("token revoke shop-agent-1").exits(0);
    assert_eq!(status(&server, "/api/v1/gate_check", &[]), 401);
}

#[test]
fn calls_that_share_a_reading_of_the_rules_never_get_one_from_before_an_edit() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let outcome_in = |task: &str| {
        let ask = json!({ "label": "Test", "categories": ["run_code"], "task": task });
        server.post("/api/v1/gate_ask", &ask).1["outcome"].take()
    };
    assert_eq!(outcome_in("held"), "permitted");
    world.run("pause held").exits(0);
    std::thread::scope(|scope| {
        let held = scope.spawn(|| outcome_in("held"));
        std::thread::sleep(std::time::Duration::from_millis(300));
        // This reading begins after the held call came, and is outdated before that call goes on.
        assert_eq!(outcome_in("free"), "permitted");
        world.edit("run_code: may", "run_code: never");
        world.run("resume held").exits(0);
        assert_eq!(held.join().unwrap(), "refused");
    });
    assert_eq!(outcome_in("free"), "refused");
    world.edit("run_code: never", "run_code: may");
    assert_eq!(outcome_in("free"), "permitted");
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
    let owner = World::of("coding");
    let mut server = Server::start(&owner);
    let remote = Remote {
        world: World::empty(),
        url: server.url.clone(),
        token: server.token.clone(),
    };
    assert_eq!(remote.hook("ls").decision(), "");
    assert_eq!(remote.hook("git push").decision(), "deny");

    let agent = remote.start("ask --label Wipe --categories delete", Value::Null);
    wait_until("a waiting agent", || {
        owner
            .queue()
            .iter()
            .any(|ask| ask["agent_state"] == "stopped and waiting")
    });
    owner
        .shell(&format!("kill {}", server.process.child().id()))
        .exits(0);
    server.process.finish().exits(0);
    remote.hook("ls").exits(2);
    remote
        .start("ask --label Build --categories run_code", Value::Null)
        .finish()
        .exits(2);

    let _server = Server::at(
        &owner,
        remote.url.trim_start_matches("http://"),
        &remote.token,
    );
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
    wait_until("the withdrawal", || {
        world.log()[0]["outcome"] == "withdrawn"
    });
}
