//! A hook call as a whole process, beside `/bin/true` and `opa eval`.

use std::fs::File;
use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::sample::{fill_ledger, peak_memory, with_lines};
use crate::support::{HOOK_BINARY, Running, World};

const COMMAND: &str = "cargo test --workspace 2>&1 | tail -20 && git status --short";

/// Less than ours does: it matches text, and records nothing.
const REGO: &str = r#"package gate
default verdict := "allow"
verdict := "ask" if regex.match(`\b(rm|git push|git reset|curl|ssh|npm publish)\b`, input.tool_input.command)
"#;

/// The CPU time of all finished child processes, in microseconds, user and system together.
fn children_cpu() -> i64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds()
}

/// The mean CPU time of one run of the command, in microseconds.
fn cpu_of(world: &World, command: &mut Command, runs: u32) -> f64 {
    let before = children_cpu();
    for _ in 0..runs {
        let payload = File::open(world.project.join("call.json")).unwrap();
        let status = command.stdin(payload).stdout(Stdio::null()).status();
        assert!(status.unwrap().success());
    }
    (children_cpu() - before) as f64 / f64::from(runs)
}

fn with_house_rules(count: usize) -> World {
    let world = World::of("coding");
    let mut rules = String::new();
    for number in 0..count {
        rules += &match number % 3 {
            0 => format!(
                "[[rule]]\ncommand = \"git push\"\nbranch = \"team{number}/*\"\nverdict = \"may\"\ncovers = [\"send\"]\n\n"
            ),
            1 => format!(
                "[[rule]]\ncommand = \"tool{number}\"\noption = \"--context=prod*\"\nverdict = \"never\"\n\n"
            ),
            _ => format!("[[rule]]\npath = \"area{number}/**\"\nverdict = \"with approval\"\n\n"),
        };
    }
    world.write(".alignment/rules.toml", rules);
    world.run("accept --yes").exits(0);
    world
}

pub fn cost() {
    let large = World::of("coding");
    fill_ledger(&large, 1_000_000);
    for (name, world) in [
        ("a new ledger", World::of("coding")),
        ("1,000,000 entries", large),
        ("100 house rules", with_house_rules(100)),
        ("a file of 500 lines", with_lines(500)),
    ] {
        world.write("call.json", world.shell_call("claude", COMMAND).to_string());
        // By turns, so that both meet the same machine.
        let mut nothing = 0.0;
        let mut hook = 0.0;
        let mut whole = 0.0;
        for _ in 0..20 {
            nothing += cpu_of(&world, &mut world.program("/bin/true"), 100) / 20.0;
            hook += cpu_of(&world, world.program(HOOK_BINARY).arg("claude"), 100) / 20.0;
            whole += cpu_of(&world, &mut world.command("hook claude"), 100) / 20.0;
        }
        println!(
            "  {name}: {:.1} x /bin/true ({hook:.0} and {nothing:.0} µs of CPU), and {:.1} x as `alignment hook`",
            hook / nothing,
            whole / nothing
        );

        if name == "a new ledger" {
            let mut waiting = Running::new(
                world
                    .program(HOOK_BINARY)
                    .args(["claude", "--unattended", "wait"]),
                world.shell_call("claude", "git push"),
            );
            world.item("git push");
            println!("  a hook that waits: {}", peak_memory(waiting.child().id()));
            world.write("gate.rego", REGO);
            if world.shell("command -v opa").code == Some(0) {
                let opa = cpu_of(
                    &world,
                    world.program("opa").args([
                        "eval",
                        "-I",
                        "-d",
                        "gate.rego",
                        "data.gate.verdict",
                    ]),
                    200,
                );
                println!("  opa eval: {:.1} x /bin/true", opa / nothing);
            } else {
                println!("  opa is not on PATH");
            }
        }
    }
}
