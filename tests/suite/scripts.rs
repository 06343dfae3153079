//! A project's own scripts, read from a real disk. They are only judged, never run.

use serde_json::{Value, json};

use crate::support::World;

fn tags(world: &World, command: &str) -> Vec<Value> {
    let checked = world.json(&format!("check -- {command}"));
    checked["tags"].as_array().unwrap().clone()
}

fn deletion(world: &World, command: &str) -> Option<Value> {
    let mut tags = tags(world, command).into_iter();
    tags.find(|tag| tag["category"] == "delete")
}

fn is_unsure(world: &World, command: &str) -> bool {
    tags(world, command)
        .iter()
        .any(|tag| tag["unsure"].is_string())
}

#[test]
fn a_tag_shows_the_chain_that_led_to_it() {
    let world = World::of("coding");
    world.write(
        "package.json",
        "\u{feff}{\n\"scripts\": {\n\"fresh\": \"rm -r data\"\n}\n}",
    );
    let tag = deletion(&world, "npm run fresh").unwrap();
    assert_eq!(
        tag["chain"],
        json!(["npm run fresh", "package.json:3", "rm"])
    );
}

#[test]
fn a_broken_package_file_leaves_a_guess_from_the_name() {
    let world = World::of("coding");
    world.write("package.json", "{\"scripts\": {");
    assert_eq!(
        deletion(&world, "npm run db:reset").unwrap()["is_guess"],
        true
    );
    assert_eq!(deletion(&world, "npm test"), None);
}

#[test]
fn latin_1_and_calling_itself_hide_nothing() {
    let world = World::of("coding");
    world.write("tidy.sh", b"# caf\xe9\n./tidy.sh\nrm -r data\n");
    assert!(deletion(&world, "./tidy.sh").is_some());
    assert!(!is_unsure(&world, "./tidy.sh"));
}

#[test]
fn a_binary_is_a_program_and_a_huge_script_is_unsure() {
    let world = World::of("coding");
    world.write("tool", b"\x7fELF\0\0\nrm -r data\n");
    world.write("huge.sh", "echo a\n".repeat(40_000));
    assert_eq!(deletion(&world, "./tool"), None);
    assert!(!is_unsure(&world, "./tool"));
    assert!(is_unsure(&world, "./huge.sh"));
}

#[cfg(unix)]
#[test]
fn a_named_pipe_or_an_unreadable_script_is_unsure() {
    let world = World::of("coding");
    // Not even root can read through a link to itself.
    world
        .shell("mkfifo pipe.sh; ln -s loop.sh loop.sh")
        .exits(0);
    assert!(is_unsure(&world, "bash pipe.sh"));
    assert!(is_unsure(&world, "bash loop.sh"));
}
