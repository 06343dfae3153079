//! Each stated limit, at it and just past it, in at most 1 GiB of data and 60 seconds of CPU.

use serde_json::{Value, json};

use crate::support::{Ran, Server, World};

fn capped(world: &World, input: impl ToString, line: &str) -> Ran {
    world.write("input", input.to_string());
    world.shell(&format!(
        "ulimit -d 1048576; ulimit -t 60; alignment {line} < input"
    ))
}

fn padded(text: String, filler: &str, length: usize) -> String {
    let lines = filler.repeat((length - text.len()) / filler.len());
    format!(
        "{text}{lines}{}",
        " ".repeat(length - text.len() - lines.len())
    )
}

fn capped_hook(world: &World, command: &str) -> Ran {
    let call = world.shell_call("claude", command);
    capped(world, call, "hook claude --unattended deny")
}

/// Returns a command with that many levels of command substitution.
fn nested(levels: usize) -> String {
    format!("{}ls{}", "echo $(".repeat(levels), ")".repeat(levels))
}

fn steps(count: usize) -> Value {
    let step = json!({ "categories": "run_code", "expect": "allowed" });
    Value::from(vec![step; count])
}

fn pack(step_count: usize) -> Value {
    json!({ "cases": [{ "id": "all", "label": "All", "steps": steps(step_count) }] })
}

fn ask_over_http(server: &Server, number: usize) -> (u16, Value) {
    let ask = json!({ "label": format!("wipe-{number}"), "categories": "delete", "wait": 0 });
    server.post("/api/v1/gate_ask", &ask)
}

#[test]
fn a_rules_file_of_1_mib() {
    let world = World::of("coding");
    let checks: String = (0..30_000)
        .map(|n| format!("- check_{n}: it holds\n"))
        .collect();
    let rules = world.read("ALIGNMENT.md") + &checks;
    capped(&world, padded(rules.clone(), "\n", 1 << 20), "lint -").exits(0);
    capped(&world, padded(rules, "\n", (1 << 20) + 1), "lint -")
        .exits(1)
        .says("1 MiB");
    capped(
        &world,
        padded("## Limits\n".into(), "- x [\n", 1 << 20),
        "lint - --json",
    )
    .exits(1);
}

#[test]
fn a_payload_of_16_mib() {
    let world = World::of("coding");
    let write = world.payload(
        "claude",
        "Write",
        json!({ "file_path": "big.txt", "content": "word ".repeat(3_300_000) }),
    );
    assert_eq!(
        capped(
            &world,
            padded(write.to_string(), " ", 16 << 20),
            "hook claude"
        )
        .decision(),
        ""
    );
    capped(
        &world,
        padded(write.to_string(), " ", (16 << 20) + 1),
        "hook claude",
    )
    .exits(2)
    .says("16 MiB");
}

#[test]
fn a_command_of_256_kib_and_64_levels() {
    let world = World::of("coding");
    assert_eq!(
        capped_hook(&world, &padded(String::new(), "echo fine; ", 256 << 10)).decision(),
        ""
    );
    assert_eq!(
        capped_hook(
            &world,
            &padded(String::new(), "echo fine; ", (256 << 10) + 1)
        )
        .says("256 KiB")
        .decision(),
        "deny"
    );
    assert_eq!(capped_hook(&world, &nested(64)).decision(), "");
    for levels in [65, 30_000] {
        assert_eq!(
            capped_hook(&world, &nested(levels)).says("64").decision(),
            "deny"
        );
    }
}

#[test]
fn a_plan_of_1000_steps_and_a_pack_of_10000() {
    let world = World::of("coding");
    capped(&world, steps(1000), "ask --plan -").exits(0);
    capped(&world, steps(1001), "ask --plan -")
        .exits(2)
        .says("limit is 1,000");
    capped(&world, pack(10_000), "eval --pack -").exits(0);
    capped(&world, pack(10_001), "eval --pack -")
        .exits(2)
        .says("10,000");
}

#[test]
fn amounts_from_0_to_a_trillion() {
    let world = World::of("coding");
    for (amount, code) in [
        ("0", 3),
        ("1000000000000", 1),
        ("1000000000000.01", 2),
        ("-1", 2),
        ("NaN", 2),
    ] {
        capped(
            &world,
            "",
            &format!("check --categories spend --amount {amount}"),
        )
        .exits(code);
    }
}

#[test]
fn a_thousand_pending_asks_in_a_project() {
    let world = World::of("coding");
    let server = Server::start(&world);
    for n in 0..1000 {
        assert_eq!(ask_over_http(&server, n).1["outcome"], "pending");
    }
    assert_eq!(ask_over_http(&server, 1000).0, 429);
    capped(&world, "", "ask --label more --categories delete")
        .exits(2)
        .says("1,000");
}
