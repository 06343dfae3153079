//! `connect`, `disconnect` and `doctor`.

use serde_json::Value;

use crate::support::{BINARY, HOOK_BINARY, Running, World};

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
            .says(&format!("{HOOK_BINARY} {host}"));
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
        .says("/gone/alignment-hook is missing");
    let settings: Value = serde_json::from_str(&world.read(CLAUDE)).unwrap();
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    Running::new(world.program("sh").args(["-c", line]), "")
        .finish()
        .exits(2);
}

#[test]
fn the_small_hook_program_answers_as_the_whole_one_does() {
    let world = World::of("coding");
    for (command, decision) in [
        ("ls", ""),
        ("git push", "ask"),
        ("alignment-hook claude", "deny"),
    ] {
        let call = world.shell_call("claude", command);
        let small = Running::new(world.program(HOOK_BINARY).arg("claude"), &call).finish();
        assert_eq!(small.decision(), decision, "{command}");
        assert_eq!(
            world.feed("hook claude", &call).decision(),
            decision,
            "{command}"
        );
    }
    let call = world.shell_call("claude", "git push");
    let with_option = ["claude", "--unattended", "deny"];
    let ran = Running::new(world.program(HOOK_BINARY).args(with_option), &call).finish();
    assert_eq!(ran.decision(), "deny");
    for arguments in [&[][..], &["nohost"], &["claude", "--no-option"]] {
        let ran = Running::new(world.program(HOOK_BINARY).args(arguments), &call).finish();
        assert_eq!(ran.exits(2).out, "");
    }
}

#[test]
fn a_hook_program_of_another_release_is_reported_and_not_used() {
    let world = World::of("coding");
    let install = format!("mkdir ../bin; cp '{BINARY}' '{HOOK_BINARY}' ../bin");
    world.shell(&install).exits(0);
    world
        .shell("../bin/alignment connect claude")
        .says("bin/alignment-hook claude");
    world.write(
        "../bin/alignment-hook",
        "#!/bin/sh\necho alignment-hook 0.0.1\n",
    );
    world
        .shell("../bin/alignment doctor claude")
        .exits(1)
        .says("alignment-hook is from another release");

    world.shell("../bin/alignment connect claude").exits(0);
    assert!(world.read(CLAUDE).contains("bin/alignment hook claude"));
    assert!(!world.read(CLAUDE).contains("alignment-hook"));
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
