//! Input that is very long, very much or never finished, and rules in unusual places.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{Server, World};

/// Makes the ledger hold that many copies of one routine call, from long ago.
fn fill(world: &World, entries: u32) {
    world.feed("hook claude", world.shell_call("claude", "ls"));
    let columns = "project, directory, agent, task, origin, label, outcome, decided_by, snapshot, is_plan, categories, facts, steps";
    let sql = format!(
        "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {entries})
        INSERT INTO entries (at, {columns}) SELECT 0, {columns} FROM n, entries WHERE id = 1"
    );
    world.database().execute_batch(&sql).unwrap();
}

#[test]
fn what_is_streamed_in_pages_comes_out_whole() {
    let world = World::of("coding");
    assert_eq!(world.json("log"), json!({ "entries": [] }));
    fill(&world, 1501);
    assert_eq!(world.log().len(), 1501);
    assert_eq!(
        world.json("aap traces")["traces"][1500]["trace_id"],
        "tr-000001501-001"
    );
    world.shell("alignment aap card > card.json; alignment aap traces > all.jsonl; cat all.jsonl all.jsonl > t.jsonl; echo '{' >> t.jsonl");
    let report = world
        .run("aap verify -c card.json -T t.jsonl --json")
        .exits(1)
        .json();
    assert_eq!(report["results"].as_array().unwrap().len(), 3002);
    assert_eq!(report["unreadable"][0]["trace"], "t.jsonl:3003");
}

#[test]
fn pruning_shrinks_the_file_and_the_gate_goes_on() {
    let world = World::of("coding");
    fill(&world, 20_000);
    world.run("ask --label Pay --categories spend --amount 30 --no-wait");
    world.answer("Pay", "no");
    let before = world.store().metadata().unwrap().len();
    world.run("prune").exits(0);
    assert!(world.store().metadata().unwrap().len() < before / 4);
    assert_eq!(
        world
            .feed("hook claude", world.shell_call("claude", "ls"))
            .decision(),
        ""
    );
    assert_eq!(world.log()[1]["outcome"], "refused");
}

#[test]
fn long_names_are_stored_short_and_stay_apart() {
    let world = World::of("coding");
    let long = "x".repeat(70_000);
    for ending in ["a", "b"] {
        world
            .run(&format!(
                "ask --label Test --categories run_code --agent {long} --task {long}{ending}"
            ))
            .exits(0);
    }
    world.run("log").exits(0);
    assert!(world.run("tasks --json").out.len() < 3000);
    assert_eq!(world.json("tasks")["tasks"].as_array().unwrap().len(), 2);
}

#[test]
fn a_stranger_is_refused_before_a_long_body_is_read() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let address = server
        .url
        .trim_start_matches("http://")
        .trim_end_matches('/');
    let mut stream = TcpStream::connect(address).unwrap();
    write!(
        stream,
        "POST /api/v1/gate_ask HTTP/1.1\r\nhost: {address}\r\ncontent-length: 15000000\r\n\r\n"
    )
    .unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");

    let (status, _) = server.post(
        "/api/v1/plan_check",
        &json!({ "steps": vec![0; 1_100_000] }),
    );
    assert_eq!(status, 413);
}

#[test]
fn a_request_that_never_ends_is_dropped() {
    let world = World::of("coding");
    let server = Server::start(&world);
    let mut stream = TcpStream::connect(
        server
            .url
            .trim_start_matches("http://")
            .trim_end_matches('/'),
    )
    .unwrap();
    stream
        .set_read_timeout(Some(std::time::Duration::from_secs(120)))
        .unwrap();
    stream
        .write_all(b"POST /api/v1/gate_ask HTTP/1.1\r\nho")
        .unwrap();
    assert!(stream.read_to_end(&mut Vec::new()).is_ok());
}

#[test]
fn rules_among_the_skills_apply_and_a_misnamed_file_is_pointed_out() {
    let rules = World::of("coding")
        .read("ALIGNMENT.md")
        .replace("publish: with approval", "publish: never");
    let world = World::empty();
    world.shell("git init -q").exits(0);
    world.write("Alignment.md", &rules);
    world.run("lint").exits(2).says("Alignment.md");
    world.run("doctor").says("letter case");

    world.write(".claude/skills/ALIGNMENT.md", &rules);
    world.run("accept --yes").exits(0);
    let publish = world.shell_call("claude", "npm publish");
    assert_eq!(world.feed("hook claude", &publish).decision(), "deny");
    world.write(
        "ALIGNMENT.md",
        rules.replace("publish: never", "publish: may"),
    );
    assert_eq!(world.feed("hook claude", &publish).decision(), "deny");
}

#[test]
fn github_gets_paths_from_the_top_and_the_install_line_keeps_the_settings() {
    let world = World::of("coding");
    world.write("api/ALIGNMENT.md", "## Permissions\n- send: nevr\n");
    world
        .shell("git init -q; cd api; alignment lint --format github")
        .says("file=api/ALIGNMENT.md");

    let built = world
        .feed("tool build_settings", json!({ "approval_over": 1234 }))
        .json();
    world.shell(built["install"].as_str().unwrap()).exits(0);
    assert!(world.read("SKILL.md").contains("1234"));
}
