//! A standing yes covers what it names, and no more.

use crate::support::World;

fn runs(world: &World, command: &str) -> bool {
    world.feed("hook codex", world.shell_call("codex", command)).decision() != "deny"
}

#[test]
fn a_grant_is_bounded_by_its_paths_and_its_uses() {
    let world = World::of("coding");
    world.run("grant add --categories delete --program rm --under out --uses 2").exits(0).says("for 2 uses");
    let commands = ["rm out/../src/a", "rm out/a src/b", "rm out/a && git push", "rm out/a", "rm -r out/b", "rm out/c"];
    assert_eq!(commands.map(|command| runs(&world, command)), [false, false, false, true, true, false]);
    assert_eq!(world.log()[1]["decided_by"], "grant");
}

#[test]
fn a_grant_ends_with_its_time_or_when_revoked() {
    let world = World::of("coding");
    world.run("grant add --categories send,publish --minutes 0").exits(0);
    assert!(!runs(&world, "git push"));
    let id = world.json("grant add --categories send,publish --task s1")["grants"][0]["id"].take();
    assert!(runs(&world, "git push"));
    assert!(world.queue().is_empty());
    world.run("grant list").says("for the task s1");
    world.run(&format!("grant revoke {id}")).exits(0);
    assert!(!runs(&world, "git push"));
}

#[test]
fn a_grant_never_covers_a_block_a_doubt_or_a_crossed_limit() {
    let world = World::of("coding");
    world.run("grant add --categories delete,send,publish,change_settings").exits(0);
    for command in ["rm ALIGNMENT.md", "$TOOL --all", "git push --force"] {
        assert!(!runs(&world, command), "{command}");
    }
}

#[test]
fn a_grant_from_an_ask_matches_that_call_once_and_keeps_no_secret() {
    let world = World::of("coding");
    let command = "for f in a b; do API_TOKEN=hunter2hunter2 /opt/bin/rm old/$f; done";
    assert!(!runs(&world, "API_TOKEN=hunter2hunter2 /opt/bin/rm old/a"));
    let id = world.item("old/a");
    for _ in [0, 1] {
        world.run(&format!("grant add --ask {id}")).exits(0);
    }
    assert_eq!(world.json("grant list")["grants"].as_array().unwrap().len(), 1);
    assert!(runs(&world, "API_TOKEN=hunter2hunter2 /opt/bin/rm old/a") && !runs(&world, command));
    world.shell("grep -r hunter2 ../state").exits(1);
}

#[test]
fn the_usual_grants_hold_in_a_worktree_and_not_on_the_default_branch() {
    let world = World::of("coding");
    world
        .shell(
            "git init -qb main; git add .; git commit -qm rules; git worktree add -q ../fix; alignment grant \
        add --usual",
        )
        .exits(0);
    world.shell("cd ../fix; alignment check -- 'rm -r target'; alignment check -- 'git push origin fix'").exits(0);
    world.shell("cd ../fix; alignment check -- 'git push origin main'").exits(3);
}
