//! `connect`, `disconnect` and `doctor`.

use serde_json::Value;

use crate::support::{BINARY, Running, World};

/// These projects are no repositories, so the hook goes to the user's settings.
const CLAUDE: &str = "../home/.claude/settings.json";
const OWN: &str =
    "{\n    \"model\": \"mine\",\n    \"hooks\": {\n        \"Notification\": []\n    }\n}\n";

#[test]
fn connecting_twice_and_disconnecting_keeps_all_else() {
    for (host, file) in [
        ("claude", CLAUDE),
        ("codex", "../home/.codex/hooks.json"),
        ("gemini", "../home/.gemini/settings.json"),
    ] {
        let world = World::of("coding");
        world.write(file, OWN);
        world
            .run(&format!("connect {host} --dry-run"))
            .says("Nothing was changed");
        assert_eq!(world.read(file), OWN);
        world
            .run(&format!("connect {host}"))
            .exits(0)
            .says(&format!("{BINARY} hook {host}"));
        world
            .run(&format!("connect {host}"))
            .exits(0)
            .says("already connected");
        world.run(&format!("disconnect {host}")).exits(0);
        assert_eq!(world.read(file), OWN);
    }
}

#[test]
fn a_config_that_cannot_be_read_is_left_alone() {
    let world = World::of("coding");
    world.write(CLAUDE, "{ // mine\n}");
    world
        .run("connect claude")
        .exits(2)
        .says("Nothing was changed");
    assert_eq!(world.read(CLAUDE), "{ // mine\n}");
}

#[test]
fn a_missing_program_blocks_the_call_and_the_doctor_says_so() {
    let world = World::of("coding");
    world.run("connect claude").exits(0);
    world
        .feed("hook claude", world.shell_call("claude", "ls"))
        .exits(0);
    world.run("doctor claude").exits(0).says("guarded");
    world.write(
        CLAUDE,
        world.read(CLAUDE).replace(BINARY, "/gone/alignment"),
    );
    world
        .run("doctor claude")
        .exits(1)
        .says("/gone/alignment is missing");
    let settings: Value = serde_json::from_str(&world.read(CLAUDE)).unwrap();
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    Running::new(world.program("sh").args(["-c", line]), "")
        .finish()
        .exits(2);
}

#[test]
fn the_doctor_names_what_switches_the_hook_off() {
    let world = World::of("coding");
    for host in ["claude", "codex", "gemini"] {
        world.run(&format!("connect {host}")).exits(0);
    }
    world
        .run("doctor")
        .exits(1)
        .says("Codex does not trust the hook")
        .says("Gemini CLI does not trust this folder");
    world
        .feed("hook claude", world.shell_call("claude", "ls"))
        .exits(0);
    world.write(
        ".claude/settings.json",
        r#"{"disableAllHooks": true, "hooks": {"Stop": [{"matcher": 3, "hooks": []}]}}"#,
    );
    world
        .run("doctor claude")
        .exits(1)
        .says("switches all hooks off")
        .says("hooks.Stop[0].matcher")
        .says("last call");
}
