//! An ask is settled once, and silence is never a yes.

use crate::support::{Ran, World, eventually, wait_until};

const ASK: &str = "ask --task t --label Wipe --categories delete --json";

fn ask_without_waiting(world: &World, flags: &str) -> Ran {
    world.run(&format!("{ASK} --no-wait {flags}"))
}

fn wait_for_agent_state(world: &World, state: &str) {
    wait_until(&format!("`{state}`"), || {
        world.queue().iter().any(|ask| ask["agent_state"] == state)
    });
}

#[test]
fn a_rule_answers_at_once_and_a_check_records_nothing() {
    let world = World::of("coding");
    world.run("check --categories run_code").exits(0);
    assert!(world.log().is_empty());
    assert_eq!(
        world
            .run("ask --label Sign --categories agree --json")
            .exits(1)
            .json()["decided_by"],
        "rule"
    );
    world
        .run("ask --categories run_code")
        .exits(2)
        .says("--label");
}

#[test]
fn an_answer_is_final() {
    let world = World::of("coding");
    let agent = world.start(ASK);
    let id = world.item("Wipe");
    world
        .run(&format!("answer {id} no --note 'Back it up first'"))
        .exits(0);
    assert_eq!(agent.finish().exits(1).json()["note"], "Back it up first");
    world.run(&format!("answer {id} no")).exits(0);
    world
        .run(&format!("answer {id} yes"))
        .exits(2)
        .says("final");
}

#[test]
fn a_yes_covers_its_own_action_once() {
    let world = World::of("coding");
    let first = ask_without_waiting(&world, "").exits(3).json();
    let retry = ask_without_waiting(&world, "").exits(3).json();
    assert_eq!(first["id"], retry["id"]);
    world.answer("Wipe", "yes");
    ask_without_waiting(&world, "--command 'rm -r /'").exits(3);
    ask_without_waiting(&world, "").exits(0);
    ask_without_waiting(&world, "").exits(3);
}

#[test]
fn silence_expires_and_a_late_yes_serves_the_retry() {
    let world = World::of("coding");
    let expired = world.run(&format!("{ASK} --timeout 0.2")).exits(3).json();
    assert_eq!(
        [&expired["outcome"], &expired["decided_by"]],
        ["expired", "clock"]
    );
    world
        .run(&format!("answer {} yes", expired["id"].as_str().unwrap()))
        .exits(0);
    world.run(ASK).exits(0);
}

#[test]
fn a_never_saved_meanwhile_wins_over_a_yes() {
    let world = World::of("coding");
    let agent = world.start(ASK);
    let id = world.item("Wipe");
    world.edit("delete: with approval", "delete: never");
    world.run(&format!("answer {id} yes")).exits(0);
    assert_eq!(agent.finish().exits(1).json()["decided_by"], "rule");
}

#[test]
fn an_ask_outlives_its_agent() {
    let world = World::of("coding");
    let agent = world.start(ASK);
    wait_for_agent_state(&world, "stopped and waiting");
    drop(agent);
    wait_for_agent_state(&world, "agent has gone");
    let id = world.item("Wipe");
    world.answer("Wipe", "yes");
    world.run(&format!("wait {id}")).exits(0);
}

#[test]
fn a_withdrawn_ask_cannot_be_answered() {
    let world = World::of("coding");
    world.run(&format!("{ASK} --no-wait")).exits(3);
    let id = world.item("Wipe");
    world
        .run(&format!("wait {id} --withdraw"))
        .exits(3)
        .says("withdrawn");
    world.run(&format!("answer {id} yes")).exits(2);
}

#[test]
fn a_step_that_names_its_command_spares_it_a_second_ask() {
    let world = World::of("coding");
    world.write(
        "plan.json",
        r#"[{"label":"Clean","categories":"delete","command":"rm -r old"}]"#,
    );
    let agent = world.start("ask --plan plan.json --task s1");
    world.answer("plan", "yes");
    agent.finish().exits(0);
    let call = world.shell_call("claude", "rm -r old");
    for expected in ["allow", "deny"] {
        let ran = world.feed("hook claude --unattended deny", &call);
        assert_eq!(ran.decision(), expected);
    }
}

#[test]
fn the_notify_command_gets_each_new_ask_as_json() {
    let world = World::of("coding");
    world.configure("notify_command = 'cat > heard.json'");
    world
        .run("ask --label '$(touch pwned)' --categories delete --no-wait")
        .exits(3);
    let notice: serde_json::Value = eventually(
        || "the notice".into(),
        || {
            let bytes = std::fs::read(world.root.join("state/heard.json")).ok()?;
            serde_json::from_slice(&bytes).ok()
        },
    );
    assert_eq!(notice["label"], "$(touch pwned)");
    assert_eq!(world.shell("find .. -name pwned").out, "");
}
