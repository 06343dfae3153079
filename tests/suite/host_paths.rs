//! The hook judges what the host will do, which is not always what the payload spells.

use serde_json::{Value, json};

use crate::support::World;

fn decision(world: &World, host: &str, tool: &str, input: Value) -> String {
    world
        .feed(&format!("hook {host}"), world.payload(host, tool, input))
        .decision()
}

fn shell(world: &World, command: &str) -> String {
    world
        .feed("hook claude", world.shell_call("claude", command))
        .decision()
}

#[test]
fn a_known_tool_with_unknown_arguments_asks_and_shows_them() {
    let world = World::of("coding");
    let calls = [
        (
            "claude",
            "Grep",
            json!({ "pattern": "KEY", "paths": "~/.ssh" }),
        ),
        (
            "claude",
            "Glob",
            json!({ "pattern": "*", "paths": "~/.ssh" }),
        ),
        (
            "claude",
            "Read",
            json!({ "file_path": "notes.md", "path": "~/.ssh" }),
        ),
        (
            "claude",
            "Bash",
            json!({ "command": "cat config", "workdir": "~/.ssh" }),
        ),
        (
            "gemini",
            "grep_search",
            json!({ "pattern": "KEY", "path": "~/.ssh" }),
        ),
    ];
    for (host, tool, input) in calls {
        assert_eq!(decision(&world, host, tool, input), "ask", "{tool}");
        let step = world.log()[0]["steps"][0].take();
        assert!(
            step["command"].as_str().unwrap().contains("~/.ssh"),
            "{step}"
        );
    }
    let known = json!({ "pattern": "KEY", "path": "src", "-i": true, "output_mode": "content", "paths": null });
    assert_eq!(decision(&world, "claude", "Grep", known), "");
}

#[test]
fn an_unknown_argument_does_not_turn_a_block_into_an_ask() {
    let world = World::of("coding");
    let input = json!({ "file_path": "ALIGNMENT.md", "content": "", "mode": "append" });
    assert_eq!(decision(&world, "claude", "Write", input), "deny");
}

#[test]
fn a_known_argument_of_another_type_blocks_the_call() {
    let world = World::of("coding");
    for input in [
        json!({ "pattern": "KEY", "path": ["~/.ssh"] }),
        json!("KEY ~/.ssh"),
    ] {
        world
            .feed("hook claude", world.payload("claude", "Grep", input))
            .exits(2)
            .says("tool_input");
    }
}

#[test]
fn a_path_is_judged_as_gemini_will_rewrite_it() {
    let world = World::of("coding");
    let spellings = [
        "@ALIGNMENT.md",
        "@/ALIGNMENT.md",
        "@.alignment/settings.toml",
        "%41LIGNMENT.md",
        "src/%2e%2e/%2ealignment/tags.toml",
        "ALIGN\0MENT.md",
    ];
    for path in spellings {
        let input = json!({ "file_path": path, "content": "x" });
        assert_eq!(
            decision(&world, "gemini", "write_file", input),
            "deny",
            "{path:?}"
        );
    }
    assert_eq!(
        decision(
            &world,
            "gemini",
            "read_file",
            json!({ "file_path": "@.env" })
        ),
        "ask"
    );
    let ordinary = json!({ "file_path": "@types/100%.d.ts", "content": "x" });
    assert_eq!(decision(&world, "gemini", "write_file", ordinary), "");
}

#[test]
fn a_bare_name_is_judged_as_the_file_that_gemini_will_find() {
    let world = World::of("coding");
    world.write("src/cart.js", "one");
    let replace = |path: &str, old: &str| {
        decision(
            &world,
            "gemini",
            "replace",
            json!({ "file_path": path, "old_string": old, "new_string": "two" }),
        )
    };
    assert_eq!(replace("settings.toml", "one"), "deny");
    assert_eq!(replace("@ment/settings.toml", "one"), "deny");
    assert_eq!(replace("cart.js", "one"), "");
    assert_eq!(replace("nowhere.js", "one"), "ask");
    assert_eq!(replace("settings.toml", ""), "");
}

#[test]
fn the_shell_text_of_a_monitor_is_read() {
    let world = World::of("coding");
    let input =
        json!({ "command": "echo x >> ALIGNMENT.md", "description": "watch", "timeout_ms": 1000 });
    assert_eq!(decision(&world, "claude", "Monitor", input), "deny");
}

#[test]
fn every_kind_of_git_folder_has_settings() {
    let world = World::of("coding");
    world.accept("change_settings: with approval", "change_settings: never");
    let settings = [
        ".git/modules/lib/hooks/pre-commit",
        ".git/modules/lib/modules/inner/config",
        ".git/worktrees/fix/config.worktree",
        ".git/worktrees/fix/modules/lib/hooks/post-checkout",
        ".alignment/worktrees/x",
    ];
    for path in settings {
        assert_eq!(shell(&world, &format!("echo x > {path}")), "deny", "{path}");
    }
    for path in ["src/hooks/use_cart.js", ".claude/worktrees/fix/src/config"] {
        assert_eq!(shell(&world, &format!("echo x > {path}")), "", "{path}");
    }
}

#[test]
fn another_project_in_a_temp_folder_is_still_protected() {
    let world = World::of("coding");
    let script = "mkdir -p $TMPDIR/work/api/src $TMPDIR/scratch; cd $TMPDIR/work/api; \
        alignment init --role coding --owner Tests";
    world.shell(script).exits(0);
    assert_eq!(
        shell(&world, "echo x >> $TMPDIR/work/api/ALIGNMENT.md"),
        "deny"
    );
    assert_eq!(shell(&world, "rm -r $TMPDIR/work/api/src"), "ask");
    assert_eq!(shell(&world, "rm -r $TMPDIR/work"), "ask");
    assert_eq!(shell(&world, "rm -r $TMPDIR/scratch"), "");
}
