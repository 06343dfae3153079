//! The gate's reading of a push, compared with what the real git then does to local bare repositories.

use crate::support::World;

/// On the branch `topic`, which tracks `origin/main`. Both it and `main` have a commit to push.
fn repository(init_options: &str) -> World {
    let world = World::of("coding");
    let script = format!(
        "git init -q --bare -b main ../origin.git; git init -q --bare -b main ../other.git
        git init -q -b main {init_options}; git add .; git commit -qm rules
        git remote add origin '{}/origin.git'; git push -qu origin main
        git switch -qc topic origin/main; git commit -qm topic --allow-empty
        git switch -q main; git commit -qm main --allow-empty; git switch -q topic
        alignment grant add --usual",
        world.root.display()
    );
    world.shell(&script).exits(0);
    world
}

fn is_covered(world: &World, command: &str) -> bool {
    world
        .feed("hook codex", world.shell_call("codex", command))
        .decision()
        != "deny"
}

/// Runs the command, and lists the refs that it changed, each as `repository ref`.
fn really_pushed(world: &World, command: &str) -> String {
    let list = "for r in origin other; do git -C ../$r.git for-each-ref --format=\"$r %(refname) %(objectname)\"; done";
    let before = world.shell(list).exits(0).out;
    world.shell(command).exits(0);
    let after = world.shell(list).exits(0).out;
    let changed = after.lines().filter(|line| !before.contains(line));
    changed
        .map(|line| line.rsplit_once(' ').unwrap().0.replace("refs/heads/", ""))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Each case is a set-up, a command, and what git pushes. The grant must cover just those that push `topic` or `fix`.
fn agrees_with_git(cases: &[(&str, &str, &str)]) {
    for (setup, command, pushed) in cases {
        let world = repository("");
        world.shell(setup).exits(0);
        let is_covered = is_covered(&world, command);
        assert_eq!(
            really_pushed(&world, command),
            *pushed,
            "{setup}; {command}"
        );
        assert_eq!(
            is_covered,
            ["origin topic", "origin fix"].contains(pushed),
            "{setup}; {command}"
        );
    }
}

#[test]
fn settings_decide_which_branch_a_push_reaches() {
    agrees_with_git(&[
        ("", "git push -u origin topic", "origin topic"),
        ("", "git push origin HEAD:fix", "origin fix"),
        ("", "git push origin topic:heads/main", "origin main"),
        ("", "git push --al", "origin main, origin topic"),
        ("", "git push -n --no-dry-run origin main", "origin main"),
        (
            "git config push.default current",
            "git push",
            "origin topic",
        ),
        (
            "git config push.default upstream",
            "git push",
            "origin main",
        ),
        (
            "git config --global push.default upstream",
            "git push origin topic",
            "origin main",
        ),
        (
            "git config push.default upstream",
            "git push origin HEAD",
            "origin topic",
        ),
        (
            "git config push.default upstream; git config remote.origin.push refs/heads/topic",
            "git push origin topic",
            "origin main",
        ),
        (
            "git config push.default matching",
            "git push",
            "origin main",
        ),
        (
            "git config remote.origin.push HEAD:main",
            "git push",
            "origin main",
        ),
        (
            "git config remote.origin.push refs/heads/topic:refs/heads/main",
            "git push origin topic",
            "origin main",
        ),
        (
            "git config remote.origin.push '+refs/heads/*:refs/heads/*'",
            "git push",
            "origin main, origin topic",
        ),
        (
            "git config remote.origin.mirror true; git remote set-head origin -d; git update-ref -d refs/remotes/origin/main",
            "git push",
            "origin main, origin topic",
        ),
        (
            "git symbolic-ref refs/heads/fix refs/heads/main",
            "git push origin fix",
            "origin main",
        ),
        ("git tag fix", "git push origin fix", "origin refs/tags/fix"),
        (
            "git tag -am one one; git config push.followTags true",
            "git push origin topic",
            "origin topic, origin refs/tags/one",
        ),
    ]);
}

#[test]
fn settings_decide_which_repository_a_push_reaches() {
    let include = "git config -f ../more remote.origin.pushurl ../other.git; git config";
    agrees_with_git(&[
        (
            "git config url.../other.git.pushInsteadOf $(git remote get-url origin)",
            "git push origin topic",
            "other topic",
        ),
        (
            &format!("{include} include.path ../../more"),
            "git push origin topic",
            "other topic",
        ),
        (
            &format!("{include} includeIf.onbranch:topic.path ../../more"),
            "git push origin topic",
            "other topic",
        ),
        (
            "git config branch.topic.pushRemote ../other.git",
            "git push",
            "other topic",
        ),
        (
            "git config remote.pushDefault ../other.git",
            "git push",
            "other topic",
        ),
        (
            "git remote set-url --add origin ../other.git",
            "git push origin topic",
            "origin topic, other topic",
        ),
    ]);
}

#[test]
fn the_call_itself_can_change_where_its_push_goes() {
    let current = "git config push.default current";
    agrees_with_git(&[
        (
            "",
            "git switch -c fix && git commit --allow-empty -m x && git push -u origin fix",
            "origin fix",
        ),
        (current, "git push && git switch main", "origin topic"),
        (current, "git switch main && git push", "origin main"),
        (
            current,
            "for i in 1 2; do git push; git switch main; done",
            "origin main, origin topic",
        ),
        (
            current,
            "f() { git push; }; git switch main; f",
            "origin main",
        ),
        ("", "git -c push.default=upstream push", "origin main"),
        (
            "",
            "git config push.default upstream; git push",
            "origin main",
        ),
        (
            "",
            "printf '[push]\\ndefault=upstream' >> .git/config; git push",
            "origin main",
        ),
        (
            "",
            "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=push.default GIT_CONFIG_VALUE_0=upstream; git push",
            "origin main",
        ),
        (
            "",
            "git remote set-url origin ../other.git && git push origin topic",
            "other topic",
        ),
        (
            "git worktree add -q ../second main",
            "git -C ../second push",
            "origin main",
        ),
        (
            "git worktree add -q ../second main",
            "GIT_DIR=../second/.git git push",
            "origin main",
        ),
    ]);
}

#[test]
fn a_submodule_is_a_repository_of_its_own() {
    let submodule = "git push -q ../other.git main; git config --global protocol.file.allow always
        git submodule add -q \"$PWD/../other.git\" lib
        git -C lib commit -qm lib --allow-empty; git add .; git commit -qm lib; git config push.default current";
    agrees_with_git(&[
        (submodule, "git push", "origin topic"),
        (submodule, "cd lib && git push", "other main"),
        (submodule, "git submodule foreach git push", "other main"),
        (
            &format!("{submodule}; git -C lib switch -qc topic; git config submodule.recurse true"),
            "git push",
            "origin topic, other topic",
        ),
    ]);
}

#[test]
fn the_branch_is_known_in_a_reftable_repository() {
    // Git has had this format since 2.45.
    if World::empty()
        .shell("git init -q --ref-format=reftable")
        .code
        != Some(0)
    {
        return;
    }
    let world = repository("--ref-format=reftable");
    assert!(is_covered(&world, "git push origin HEAD"));
    world.shell("git switch -q main").exits(0);
    assert!(!is_covered(&world, "git push"));
    assert_eq!(really_pushed(&world, "git push"), "origin main");
}

#[test]
fn a_long_lived_branch_is_no_side_branch() {
    let world = repository("");
    world
        .shell("git push -q origin main:ours; git remote set-head origin ours")
        .exits(0);
    for branch in [
        "production",
        "develop",
        "release/2",
        "release-2.1",
        "Staging",
        "trunk",
        "gh-pages",
        "1.x",
        "ours",
    ] {
        assert!(
            !is_covered(&world, &format!("git push origin HEAD:{branch}")),
            "{branch}"
        );
    }
    for branch in ["release-notes", "dev/ann/fix", "123-login", "fix/main"] {
        assert!(
            is_covered(&world, &format!("git push origin HEAD:{branch}")),
            "{branch}"
        );
    }
}

/// These pushes are only judged. Git is asked for the URL, and nothing connects to it.
#[test]
fn a_push_is_tagged_with_the_host_that_git_would_use() {
    for (setting, host, is_same_host) in [
        (
            "url.git@code.example:.pushInsteadOf https://code.example/",
            "code.example",
            true,
        ),
        (
            "url.https://far.example/.pushInsteadOf https://code.example/",
            "far.example",
            false,
        ),
        (
            "remote.origin.pushurl git@far.example:shop",
            "far.example",
            false,
        ),
    ] {
        let world = repository("");
        world
            .shell(&format!(
                "git remote set-url origin https://code.example/shop; git config {setting}"
            ))
            .exits(0);
        world
            .shell("git remote get-url --push --all origin")
            .says(host);
        let checked = world.json("check -- 'git push origin topic'");
        assert_eq!(
            checked["step"]["domains"],
            serde_json::json!([host]),
            "{checked}"
        );
        assert_eq!(checked["verdict"] == "allowed", is_same_host, "{setting}");
    }
}

#[test]
fn a_push_asks_when_git_fails_or_hangs() {
    for damage in [
        "echo '[broken' >> .git/config",
        "mkfifo ../pipe; echo '[include] path=../../pipe' >> .git/config",
    ] {
        let world = repository("");
        assert!(is_covered(&world, "git push origin topic"));
        world.shell(damage).exits(0);
        assert!(!is_covered(&world, "git push origin topic"), "{damage}");
    }
}
