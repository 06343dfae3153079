//! Cards and traces, our own and anyone's.

use serde_json::{Value, json};

use crate::support::{Ran, World};

fn card(triggers: Value) -> Value {
    json!({
        "aap_version": "0.5.0", "card_id": "c", "agent_id": "a", "issued_at": "2026-01-01T00:00:00Z",
        "principal": { "type": "human", "relationship": "delegated_authority" }, "values": { "declared": ["honesty"] },
        "autonomy_envelope": { "bounded_actions": ["order"], "forbidden_actions": ["wipe"], "escalation_triggers": triggers },
        "audit_commitment": { "retention_days": 30, "queryable": false },
    })
}

fn trace(minute: u32, name: &str, value: &str) -> Value {
    json!({
        "trace_id": format!("t{minute}"), "agent_id": "a", "card_id": "c", "timestamp": format!("2026-02-01T10:{minute:02}:00Z"),
        "action": { "type": "execute", "name": name, "category": "bounded", "parameters": { "amount": 80, "region": "eu" } },
        "decision": { "alternatives_considered": [{ "option_id": "o", "description": "d" }], "selected": "o",
                      "selection_reasoning": "r", "values_applied": [value] },
    })
}

fn violations(card: &Value, trace: &Value) -> Vec<Value> {
    let result = World::empty()
        .feed("tool aap_verify", json!({ "card": card, "trace": trace }))
        .exits(0)
        .json();
    result["results"][0]["violations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|violation| violation["type"].clone())
        .collect()
}

#[test]
fn our_traces_verify_against_our_card_in_either_shape() {
    let world = World::of("coding");
    world
        .shell(
            "alignment ask --label Build --categories run_code; alignment ask --label Sign --categories agree || true",
        )
        .exits(0);
    let agent = world.start("ask --label Wipe --categories delete");
    world.answer("Wipe", "yes");
    agent.finish().exits(0);
    world.run("aap traces --output traces").says("3 traces");
    for shape in ["legacy", "unified", "unified --a2a"] {
        world
            .run(&format!("aap card --shape {shape} --output card.json"))
            .exits(0);
        world
            .run("aap verify --card card.json --traces traces")
            .exits(0)
            .says("3 of 3");
    }
}

#[test]
fn each_kind_of_violation_is_found() {
    let plain = card(json!([]));
    assert!(violations(&plain, &trace(0, "order", "honesty")).is_empty());
    assert!(violations(&plain, &trace(0, "wipe", "honesty")).contains(&"forbidden_action".into()));
    assert_eq!(
        violations(&plain, &trace(0, "fly", "honesty")),
        ["unbounded_action"]
    );
    assert_eq!(
        violations(&plain, &trace(0, "order", "profit")),
        ["undeclared_value"]
    );
}

fn misses_escalation(condition: &str) -> bool {
    let card = card(json!([{ "condition": condition, "action": "escalate", "reason": "r" }]));
    !violations(&card, &trace(0, "order", "honesty")).is_empty()
}

#[test]
fn a_whole_condition_counts() {
    let conditions = [
        "amount > 50",
        "amount > 90",
        "amount > 90 or region == \"eu\"",
        "amount > 50 and region != \"eu\"",
        "amount >>> 1",
    ];
    assert_eq!(
        conditions.map(misses_escalation),
        [true, false, true, false, true]
    );
}

#[test]
fn an_unreadable_trace_is_named_and_fails_the_run() {
    let world = World::empty();
    world.write("card.json", card(json!([])).to_string());
    world.write(
        "traces.jsonl",
        format!("{}\n{{\"trace_id\": \n", trace(0, "order", "honesty")),
    );
    world
        .run("aap verify -c card.json -T traces.jsonl")
        .exits(1)
        .says("traces.jsonl:2 cannot be read")
        .says("1 of 2");
}

/// Looks for drift in a number of usual traces followed by a number of strange ones.
fn drift(world: &World, usual: u32, strange: u32) -> Ran {
    let mut traces = Vec::new();
    for minute in 0..usual {
        traces.push(trace(minute, "order", "honesty"));
    }
    for minute in 30..30 + strange {
        let mut trace = trace(minute, "fly", "profit");
        trace["action"]["type"] = "recommend".into();
        trace["action"]["category"] = "escalation_trigger".into();
        traces.push(trace);
    }
    world.write("traces.json", Value::from(traces).to_string());
    world.run("aap drift -c card.json -t traces.json")
}

#[test]
fn drift_needs_enough_traces_and_is_found_when_it_lasts() {
    let world = World::empty();
    world.write("card.json", card(json!([])).to_string());
    drift(&world, 2, 0).exits(2).says("Cannot judge");
    drift(&world, 12, 0).exits(0).says("No drift");
    drift(&world, 8, 4).exits(1).says("t30, t31, t32");
}

#[test]
fn coherence_takes_cards_or_rules_files() {
    let world = World::of("coding");
    world
        .run("aap init --values honesty,privacy --output theirs.json")
        .exits(0);
    world
        .run("aap check-coherence -m ALIGNMENT.md -t ALIGNMENT.md")
        .exits(0)
        .says("score 1.00");
    world
        .run("aap check-coherence -m ALIGNMENT.md -t theirs.json")
        .exits(1)
        .says("do not proceed");
}
