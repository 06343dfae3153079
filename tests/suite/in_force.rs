//! The seven points of the rules in force.

use crate::support::World;

#[test]
fn the_worst_layer_wins_and_is_named() {
    let world = World::of("coding");
    world.write(
        "../company.md",
        world
            .read("ALIGNMENT.md")
            .replace("long_running: may", "long_running: never"),
    );
    world.configure("organisation = '../company.md'");
    world.run("accept ../company.md --yes").exits(0);
    world
        .run("check --categories long_running")
        .exits(1)
        .says("company.md line 29");

    world.write(
        "vendor/ALIGNMENT.md",
        world
            .read("ALIGNMENT.md")
            .replace("delete: with approval", "delete: never"),
    );
    assert_eq!(world.verdict("-- 'rm notes.txt'"), "needs_approval");
    assert_eq!(world.verdict("-- 'rm vendor/notes.txt'"), "blocked");
}

#[test]
fn a_configured_layer_that_is_missing_brings_the_floor() {
    let world = World::of("coding");
    world.configure("organisation = 'gone.md'");
    assert_eq!(world.verdict("--categories run_code"), "needs_approval");
}

#[test]
fn the_floor_holds_with_no_file_with_errors_and_before_acceptance() {
    let bare = World::empty();
    let broken = World::of("coding");
    let unaccepted = World::empty();
    unaccepted.write("ALIGNMENT.md", broken.read("ALIGNMENT.md"));
    broken.edit("agree: never", "agree: nevr");
    for world in [&bare, &broken, &unaccepted] {
        assert_eq!(
            [
                world.verdict("--categories run_code"),
                world.verdict("--routine")
            ],
            ["needs_approval", "allowed"]
        );
    }
    assert_eq!(broken.verdict("--categories agree"), "blocked");
    unaccepted
        .run("check --categories run_code")
        .exits(3)
        .says("accepted");
}

#[test]
fn tighter_holds_at_once_and_looser_only_once_accepted() {
    let world = World::of("coding");
    world.edit("run_code: may", "run_code: never");
    world.edit("delete: with approval", "delete: may");
    assert_eq!(
        [
            world.verdict("--categories run_code"),
            world.verdict("--categories delete")
        ],
        ["blocked", "needs_approval"]
    );
    assert_eq!(world.queue()[0]["kind"], "change");
    world.run("accept").exits(2).says("--yes");
    world.answer("changed", "yes");
    assert_eq!(world.verdict("--categories delete"), "allowed");
    assert_eq!(world.json("snapshots")["snapshots"][0]["number"], 2);
}

#[test]
fn a_yes_to_a_change_covers_only_the_bytes_that_were_shown() {
    let world = World::of("coding");
    world.edit("send: with approval", "send: may");
    let shown = world.item("changed");
    world.edit("agree: never", "agree: may");
    world
        .run(&format!("answer {shown} yes"))
        .exits(2)
        .says("changed again");
    assert_eq!(world.verdict("--categories agree"), "blocked");
}

#[test]
fn removing_the_file_or_starting_a_repository_inside_escapes_nothing() {
    let world = World::of("coding");
    world
        .shell("rm ALIGNMENT.md; git init -q inner; cd inner; alignment check --categories agree")
        .exits(1);
}

#[test]
fn a_task_stays_bound_to_its_project() {
    let world = World::of("coding");
    world.run("ask --task t --label read --routine").exits(0);
    world
        .shell("cd ../home; alignment check --task t --categories agree")
        .exits(1);
}

#[test]
fn a_stale_file_follows_its_setting() {
    let world = World::of("coding");
    let rules = world.read("ALIGNMENT.md");
    let date = rules.lines().nth(4).unwrap().replace("reviewed: ", "");
    world.accept(&format!("reviewed: {date}"), "reviewed: 2020-01-01");
    assert_eq!(world.verdict("--categories run_code"), "allowed");
    world
        .shell("alignment settings set stale_action ask; alignment accept --yes")
        .exits(0);
    assert_eq!(world.queue()[0]["kind"], "stale");
    world.run("settings set stale_action approval_all").exits(0);
    assert_eq!(world.verdict("--categories run_code"), "needs_approval");
}

#[test]
fn a_step_with_every_tag_of_a_limit_crosses_it() {
    let world = World::of("coding");
    world.accept(": with approval", ": may");
    assert_eq!(world.verdict("--categories send"), "allowed");
    world
        .run("check --categories send,access_private_data")
        .exits(3)
        .says("every tag of the limit");
}

#[test]
fn thirty_racing_processes_cannot_pass_a_daily_limit() {
    let world = World::of("purchasing");
    let racers: Vec<_> = (0..30)
        .map(|n| {
            world.start(&format!(
                "ask --label order-{n} --categories spend --amount 90"
            ))
        })
        .collect();
    let mut codes = Vec::new();
    for racer in racers {
        codes.push(racer.finish().code);
    }
    assert_eq!(codes.iter().filter(|code| **code == Some(0)).count(), 11);
    assert_eq!(codes.iter().filter(|code| **code == Some(1)).count(), 19);

    let spent = world
        .log()
        .into_iter()
        .find(|entry| entry["outcome"] == "permitted")
        .unwrap();
    world
        .run(&format!("void {}", spent["id"].as_str().unwrap()))
        .exits(0);
    assert_eq!(world.verdict("--categories spend --amount 100"), "allowed");
    assert_eq!(
        world.verdict("--categories spend --amount 100.01"),
        "blocked"
    );
}

#[test]
fn no_yes_lifts_a_limit_that_was_reached_meanwhile() {
    let world = World::of("purchasing");
    let first = world.start("ask --label one --categories spend --amount 600");
    let second = world.start("ask --label two --categories spend --amount 600");
    let first_id = world.item("one");
    let second_id = world.item("two");
    world.run(&format!("answer {first_id} yes")).exits(0);
    first.finish().exits(0);
    world.run(&format!("answer {second_id} yes")).exits(0);
    second.finish().exits(1);
}
