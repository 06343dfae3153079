//! Each of our own commands is either open to agents or blocked, and someone has decided which.

use crate::support::World;

/// A new command goes into one of these lists. To open it, also name it in `src/tagger/catalogue/families/ours.rs`.
const OPEN_TO_AGENTS: &[&str] = &[
    "aap card",
    "aap check-coherence",
    "aap drift",
    "aap init",
    "aap traces",
    "aap verify",
    "ask",
    "check",
    "completions",
    "connect",
    "coverage",
    "decisions check",
    "decisions impact",
    "decisions list",
    "decisions propose",
    "diff",
    "doctor",
    "eval",
    "fmt",
    "grant list",
    "lint",
    "log",
    "man",
    "mcp",
    "merge",
    "queue",
    "report",
    "rules list",
    "score",
    "settings set",
    "skill",
    "snapshots",
    "tasks",
    "token list",
    "tool",
    "wait",
];

const OWNER_ONLY: &[&str] = &[
    "accept",
    "answer",
    "decisions add",
    "decisions eval",
    "decisions import",
    "decisions rate",
    "decisions setup",
    "demo",
    "disconnect",
    "grant add",
    "grant revoke",
    "history",
    "hook",
    "init",
    "open",
    "pause",
    "prune",
    "resume",
    "tell",
    "rules add",
    "rules import",
    "rules suggest",
    "serve",
    "token add",
    "token revoke",
    "undo",
    "void",
];

/// The commands that `--help` lists under `parent`, down to those that have none of their own.
fn commands_under(world: &World, parent: &str) -> Vec<String> {
    let help = world.run(format!("{parent} --help").trim()).exits(0).out;
    let Some((_, listing)) = help.split_once("\nCommands:\n") else {
        return vec![parent.into()];
    };
    let mut commands = Vec::new();
    for line in listing.lines().take_while(|line| !line.is_empty()) {
        // A description that wraps is indented further.
        if line.starts_with("   ") {
            continue;
        }
        let name = line.split_whitespace().next().unwrap();
        if name != "help" {
            commands.extend(commands_under(world, format!("{parent} {name}").trim()));
        }
    }
    commands
}

/// Its rules let agents change settings, so that only what is the owner's alone is denied.
fn lenient_world() -> World {
    let world = World::of("coding");
    world.accept("change_settings: with approval", "change_settings: may");
    world
}

fn is_denied(world: &World, command: &str) -> bool {
    let call = world.shell_call("claude", command);
    world.feed("hook claude", call).decision() == "deny"
}

#[test]
fn every_command_is_deliberately_open_or_blocked() {
    let world = lenient_world();
    let mut commands = commands_under(&world, "");
    commands.sort();
    let mut decided = [OPEN_TO_AGENTS, OWNER_ONLY].concat();
    decided.sort_unstable();
    assert_eq!(
        commands, decided,
        "decide whether agents may run each command"
    );

    for command in decided {
        let line = format!("alignment --format json {command}");
        assert_eq!(
            is_denied(&world, &line),
            OWNER_ONLY.contains(&command),
            "{line}"
        );
        assert!(
            !is_denied(&world, &format!("{line} --help")),
            "{line} --help"
        );
    }
}

#[test]
fn what_is_not_on_the_allow_list_is_blocked() {
    let world = lenient_world();
    for line in [
        "alignment not-yet-written",
        "alignment grant not-yet-written",
        "alignment --not-yet-written lint",
        "alignment \"$COMMAND\"",
        "alignment mcp --data-dir ../mine",
        "ALIGNMENT_HOME=../mine alignment ask --routine",
    ] {
        assert!(is_denied(&world, line), "{line}");
    }
}
