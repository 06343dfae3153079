//! A standing yes covers what it names, and no more.

use serde_json::json;

use crate::support::World;

fn runs(world: &World, command: &str) -> bool {
    world
        .feed("hook codex", world.shell_call("codex", command))
        .decision()
        != "deny"
}

#[test]
fn a_grant_is_bounded_by_its_paths_and_its_uses() {
    let world = World::of("coding");
    world
        .run("grant add --categories delete --program rm --under out --uses 2")
        .exits(0)
        .says("for 2 uses");
    let commands = [
        "rm out/../src/a",
        "rm out/a src/b",
        "rm out/a && git push",
        "rm out/a",
        "rm -r out/b",
        "rm out/c",
    ];
    assert_eq!(
        commands.map(|command| runs(&world, command)),
        [false, false, false, true, true, false]
    );
    assert_eq!(world.log()[1]["decided_by"], "grant");
}

#[test]
fn a_grant_ends_with_its_time_or_when_revoked() {
    let world = World::of("coding");
    world
        .run("grant add --categories send,publish --minutes 0")
        .exits(0);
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
    world
        .run("grant add --categories delete,send,publish,change_settings")
        .exits(0);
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
    assert_eq!(
        world.json("grant list")["grants"].as_array().unwrap().len(),
        1
    );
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
    world
        .shell("cd ../fix; alignment check -- 'git push origin main'")
        .exits(3);
}

/// Turns the grants into what release 0.1.0 would have stored.
fn store_as_first_release(world: &World, shown: &str) {
    let sql = "UPDATE grants SET terms = json_set(json_remove(terms, '$.extent.digest'), '$.extent.command', ?)";
    world.database().execute(sql, [shown]).unwrap();
}

fn grant_command(world: &World, command: &str, shown: &str) {
    assert!(!runs(world, command));
    world
        .run(&format!("grant add --ask {}", world.item(shown)))
        .exits(0);
}

#[test]
fn a_grant_does_not_cover_a_command_that_is_masked_alike() {
    let world = World::of("coding");
    grant_command(
        &world,
        "API_TOKEN=staging1 npm publish",
        "API_TOKEN=******** npm publish",
    );
    assert!(runs(&world, "API_TOKEN=staging1 npm publish"));
    assert!(!runs(&world, "API_TOKEN=product1 npm publish"));
    assert!(!runs(&world, "API_TOKEN=******** npm publish"));
    world
        .shell("grep -r -e staging1 -e product1 ../state")
        .exits(1);
}

#[test]
fn an_old_grant_holds_only_if_nothing_in_it_is_masked() {
    let world = World::of("coding");
    grant_command(&world, "API_TOKEN=staging1 npm publish", "npm publish");
    store_as_first_release(&world, "API_TOKEN=******** npm publish");
    world.run("grant list").exits(0).says("npm publish");
    assert!(
        !runs(&world, "API_TOKEN=product1 npm publish")
            && !runs(&world, "API_TOKEN=******** npm publish")
    );

    let world = World::of("coding");
    grant_command(&world, "rm old/*.o", "rm old");
    store_as_first_release(&world, "rm old/*.o");
    assert!(runs(&world, "rm old/*.o"));
}

#[test]
fn the_owner_sees_what_a_command_acts_on() {
    let world = World::of("coding");
    for command in [
        "rm -rf sk-learn-experiments-old",
        "rm token=x",
        "timeout 5 rm data/password=1",
    ] {
        grant_command(&world, command, command);
    }
    assert!(
        runs(&world, "rm -rf sk-learn-experiments-old")
            && !runs(&world, "rm -rf sk-learn-experiments-new")
    );
}

#[test]
fn a_plans_yes_passes_only_the_unmasked_command() {
    let world = World::of("coding");
    let step = json!({ "label": "ship", "command": "API_TOKEN=staging1 npm publish", "categories": ["publish"] });
    world.write("plan.json", json!([step]).to_string());
    let asking = world.start("ask --plan plan.json --task s1");
    world.answer("", "yes");
    asking.finish().exits(0);
    assert!(!runs(&world, "API_TOKEN=product1 npm publish"));
    assert!(runs(&world, "API_TOKEN=staging1 npm publish"));
    world.shell("grep -r staging1 ../state").exits(1);
}

#[test]
fn a_yes_answers_the_hosts_prompt_only_for_the_same_unmasked_call() {
    let world = World::of("coding");
    let command = "API_TOKEN=staging1 npm publish";
    assert!(!runs(&world, command));
    world.answer("npm publish", "yes");
    assert!(runs(&world, command));
    for (prompted, is_answered) in [("API_TOKEN=product1 npm publish", false), (command, true)] {
        let mut prompt = world.shell_call("codex", prompted);
        prompt["hook_event_name"] = "PermissionRequest".into();
        assert_eq!(
            world
                .feed("hook codex", prompt)
                .exits(0)
                .out
                .contains("allow"),
            is_answered,
            "{prompted}"
        );
    }
}

#[test]
fn a_grant_to_a_subcommand_does_not_cover_its_siblings() {
    for (program, covered, sibling) in [
        (
            "gh pr create",
            "gh -R o/shop pr create --fill",
            "gh pr merge --admin",
        ),
        ("git stash drop", "git stash drop -q", "git stash clear"),
        (
            "docker image prune",
            "docker image prune -f",
            "docker image rm app",
        ),
        ("aws s3 rm", "aws s3 rm s3://b/k", "aws s3 rb s3://b"),
        (
            "gcloud compute disks delete",
            "gcloud compute disks delete d",
            "gcloud compute instances delete i",
        ),
        (
            "npm run deploy:test",
            "npm run deploy:test",
            "npm run deploy:live",
        ),
        ("./ship.sh test", "./ship.sh test", "./ship.sh live"),
    ] {
        let world = World::of("coding");
        let rules = "[programs]\n'./ship.sh test'.categories = ['publish']\n'./ship.sh live'.categories = ['publish']";
        world.write(".alignment/tags.toml", rules);
        world.run("accept --yes").exits(0);
        // "This program" in the console grants the name that the ask's tags carry.
        let tags = world.json(&format!("check -- '{covered}'"))["tags"].take();
        assert!(
            tags.as_array()
                .unwrap()
                .iter()
                .any(|tag| tag["program"] == program),
            "{tags}"
        );
        assert!(!runs(&world, covered), "{covered}");
        world
            .run(&format!(
                "grant add --categories send,publish,delete --program '{program}'"
            ))
            .exits(0);
        assert!(runs(&world, covered) && !runs(&world, sibling), "{program}");
    }
}

#[test]
fn a_group_of_subcommands_is_granted_only_by_naming_it() {
    let world = World::of("coding");
    world
        .run("grant add --categories send,publish --program 'gh pr'")
        .exits(0)
        .says("gh pr with any subcommand");
    assert!(
        runs(&world, "gh pr merge")
            && !runs(&world, "gh release create v1")
            && !runs(&world, "gh pr $VERB")
    );
    // Release 0.1.0 stored this for a yes to `gh pr create`.
    world
        .database()
        .execute(
            "UPDATE grants SET terms = json_remove(terms, '$.extent.groups')",
            [],
        )
        .unwrap();
    assert!(!runs(&world, "gh pr merge"));
}

#[test]
fn a_program_that_could_never_match_is_refused() {
    let world = World::of("coding");
    for (typed, instead) in [
        ("rm -rf", "rm"),
        ("/bin/rm", "rm"),
        ("git push origin", "git push"),
        ("gh pr create --fill", "gh pr create"),
    ] {
        let ran = world.run(&format!(
            "grant add --categories delete --program '{typed}'"
        ));
        ran.exits(2).says(&format!("as `{instead}`"));
    }
    assert_eq!(world.json("grant list")["grants"], json!([]));
}
