//! `ALIGNMENT_LOG` tells why a call got its verdict, and changes nothing that a host reads.

use crate::support::{Ran, Running, World};

fn hook(world: &World, level: &str, command: &str) -> Ran {
    let mut hook = world.command("hook claude");
    Running::new(
        hook.env("ALIGNMENT_LOG", level),
        world.shell_call("claude", command),
    )
    .finish()
}

#[test]
fn the_log_is_off_by_default_and_never_on_standard_output() {
    let world = World::of("coding");
    for command in ["ls", "echo x >> ALIGNMENT.md"] {
        let quiet = world.feed("hook claude", world.shell_call("claude", command));
        let logged = hook(&world, "debug", command);
        assert_eq!(quiet.err, "");
        assert_eq!(logged.out, quiet.out);
        assert!(logged.err.contains("judged"), "{}", logged.err);
    }
}

#[test]
fn the_log_names_the_tag_and_the_rule_and_holds_no_secret() {
    let world = World::of("coding");
    let log = hook(
        &world,
        "debug",
        "API_TOKEN=hunter2secret npm publish # \u{1b}[2J",
    )
    .err;
    for expected in [
        "npm publish",
        "Publish",
        "publish: with approval",
        "handed_off",
    ] {
        assert!(log.contains(expected), "no `{expected}` in {log}");
    }
    assert!(
        !log.contains("hunter2secret") && !log.contains('\u{1b}'),
        "{log}"
    );
}

#[test]
fn a_mistyped_level_is_named_and_blocks_nothing() {
    let world = World::of("coding");
    assert_eq!(
        hook(&world, "loud", "ls")
            .says("ALIGNMENT_LOG is ignored")
            .decision(),
        ""
    );
}
