//! The real hook, then the real command in the test's own folder, then `undo`: the tree must be as it was.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{BINARY, Running, Server, Terminal, World, wait_until};

/// Each path with its mode, which tells its kind too, and its content or target.
type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn snapshot(folder: &Path) -> Snapshot {
    let mut paths = Snapshot::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        let mut content = Vec::new();
        if path.ends_with(".git") {
            continue;
        } else if metadata.is_symlink() {
            let target = path.read_link().unwrap();
            content = target.into_os_string().into_encoded_bytes();
        } else if metadata.is_dir() {
            paths.extend(snapshot(&path));
        } else {
            content = std::fs::read(&path).unwrap();
        }
        paths.insert(path, (metadata.permissions().mode(), content));
    }
    paths
}

#[track_caller]
fn assert_is_as(world: &World, before: &Snapshot, context: &str) {
    let now = snapshot(&world.project);
    let paths = before.keys().chain(now.keys());
    let differing: Vec<_> = paths
        .filter(|path| before.get(*path) != now.get(*path))
        .collect();
    assert!(differing.is_empty(), "{context}: {differing:?}");
}

/// A project whose rules let it delete, so that no host has to ask.
fn permissive() -> World {
    let world = World::of("coding");
    world.accept("delete: with approval", "delete: may");
    world
}

/// Commits, a branch, a tag, two stashes, changes and untracked files of every kind.
fn repository() -> World {
    let world = permissive();
    world
        .shell(
            r"mkdir src; echo 1 > src/a.js; echo 1 > src/b.js; echo 1 > old.txt
              git init -q -b main; git add .; git commit -qm one
              git checkout -qb side; echo side > src/b.js; git commit -qam side; git checkout -q main
              mkdir lib; echo 2 > lib/c.js; echo 2 > src/b.js; git rm -q old.txt; git add .; git commit -qm two
              git tag -am v1 v1
              echo s1 > src/a.js; git stash -q; echo s2 > src/a.js; git stash -q
              echo changed > src/a.js; rm lib/c.js
              mkdir -p notes/deep notes/empty; echo plan > notes/plan.md; printf '\0\377' > notes/deep/data.bin
              echo run > notes/run.sh; chmod 750 notes/run.sh notes/deep; chmod 600 notes/plan.md
              ln -s plan.md notes/link; ln -s nowhere notes/broken; ln -s notes shortcut
              echo x > x.txt; echo y > y.txt",
        )
        .exits(0);
    world
}

fn refs(world: &World) -> String {
    let script = "git for-each-ref; git stash list --format='%H %gs'; git symbolic-ref HEAD";
    world.shell(script).exits(0).out
}

/// Does what a host does: the hook, the call if it is not refused, and the report of its end.
#[track_caller]
fn call(world: &World, host: &str, mut payload: Value, run: impl FnOnce()) {
    let answer = world.feed(&format!("hook {host}"), &payload);
    assert_ne!(answer.decision(), "deny", "{payload}: {}", answer.out);
    run();
    payload["hook_event_name"] = "PostToolUse".into();
    world.feed(&format!("hook {host}"), &payload).exits(0);
}

#[track_caller]
fn agent_runs(world: &World, command: &str) {
    call(world, "claude", world.shell_call("claude", command), || {
        world.shell(command);
    });
}

#[track_caller]
fn each_is_undone(commands: &[&str]) {
    let world = repository();
    let files = snapshot(&world.project);
    let names = refs(&world);
    for command in commands {
        agent_runs(&world, command);
        let has_changed = snapshot(&world.project) != files || refs(&world) != names;
        assert!(has_changed, "{command} did nothing");
        let undo = world.run("undo");
        assert_eq!(undo.code, Some(0), "{command}: {undo:?}");
        assert_is_as(&world, &files, command);
        assert_eq!(refs(&world), names, "{command}");
    }
}

#[test]
fn what_is_removed_comes_back() {
    each_is_undone(&[
        "rm x.txt",
        "rm -r notes",
        "rm -rf src notes/deep",
        "rm *.txt",
        "rm -r notes/*",
        "rm shortcut",
        "rm notes/broken",
        "cd notes && rm plan.md",
        "rmdir notes/empty",
        "find notes -name '*.md' -delete",
        "find notes -delete",
    ]);
}

#[test]
fn what_is_replaced_comes_back() {
    each_is_undone(&[
        "echo new > x.txt",
        "echo new > notes/link",
        "cp x.txt y.txt",
        "cp x.txt src/a.js",
        "mv x.txt y.txt",
        "mv x.txt notes/run.sh",
        "echo new | tee x.txt y.txt",
        "truncate -s 0 x.txt",
    ]);
}

#[test]
fn what_git_discards_comes_back() {
    each_is_undone(&[
        "git checkout -- src/a.js",
        "git checkout .",
        "git restore src lib",
        "git reset --hard",
        "git reset --hard HEAD~1",
        "git reset --hard side && git clean -fd",
        "git clean -fd",
        "git branch -D side",
        "git tag -d v1",
        "git stash drop",
        "git stash clear",
    ]);
}

#[test]
fn what_the_hosts_own_tools_replace_comes_back() {
    let world = repository();
    let before = snapshot(&world.project);

    // With no report of its end, the write's own content tells it from newer work.
    let input = json!({ "file_path": world.project.join("notes/plan.md"), "content": "new" });
    let write = world.payload("claude", "Write", input);
    assert_eq!(world.feed("hook claude", write).decision(), "");
    world.write("notes/plan.md", "new");
    world.run("undo").exits(0);
    assert_is_as(&world, &before, "Write");

    let patch = "*** Begin Patch\n*** Delete File: x.txt\n*** Add File: y.txt\n+new\n*** End Patch";
    let payload = world.payload("codex", "apply_patch", json!({ "command": patch }));
    call(&world, "codex", payload, || {
        world.shell("rm x.txt; echo new > y.txt").exits(0);
    });
    world.run("undo").exits(0);
    assert_is_as(&world, &before, "apply_patch");
}

#[test]
fn a_call_that_the_host_asks_about_has_a_copy_and_a_refused_one_has_none() {
    let world = World::of("coding");
    world.write("a", "1");
    world.run("undo").exits(1).says("no copy is kept");
    let payload = world.shell_call("claude", "rm a");
    let refusal = world.feed("hook claude --unattended deny", &payload);
    assert_eq!(refusal.decision(), "deny");
    world.run("undo").exits(1);

    assert_eq!(world.feed("hook claude", &payload).decision(), "ask");
    world.shell("rm a").exits(0);
    let id = world.log()[0]["id"].take();
    assert_eq!(world.json("undo --list")["copies"][0]["id"], id);
    let undo = format!("undo {}", id.as_str().unwrap());
    world.run(&undo).exits(0).says("restore  a");
    assert_eq!(world.read("a"), "1");
    world.run(&undo).exits(0).says("already");
    world.run("undo").exits(1);
}

#[test]
fn newer_work_needs_a_yes_and_is_kept() {
    let world = permissive();
    world.write("a", "old");
    agent_runs(&world, "rm a");
    world.write("a", "newer");
    world.run("undo").exits(3).says("a has changed since");
    let refused = world.json("undo");
    assert_eq!(refused["in_the_way"][0]["kind"], "newer_file");
    world.run("undo --yes --dry-run").exits(0);
    world.run("undo --to ../rescued").exits(0);
    assert_eq!(world.read("../rescued/a"), "old");
    assert_eq!(world.read("a"), "newer");

    Terminal::start(&world, &[BINARY, "undo"])
        .shows("Replace the newer work?")
        .press("y\r")
        .shows("alignment undo --copy 2");
    assert_eq!(world.read("a"), "old");
    world.run("undo --copy 2").exits(0);
    assert_eq!(world.read("a"), "newer");
}

#[test]
fn undo_never_writes_through_a_link_that_has_appeared() {
    let world = permissive();
    world.write("notes/a", "kept");
    world.write("b", "kept");
    world.write("../other/a", "theirs");
    agent_runs(&world, "rm notes/a b");
    world
        .shell("rmdir notes; ln -s ../other notes; ln -s ../other/a b")
        .exits(0);
    world.run("undo --yes").exits(3).says("symbolic link");
    world.shell("rm notes").exits(0);
    world.run("undo --yes").exits(0);
    assert_eq!(world.read("../other/a"), "theirs");
    assert_eq!(world.read("b") + &world.read("notes/a"), "keptkept");
}

#[test]
fn odd_names_come_back_and_stay_text() {
    let world = permissive();
    let script =
        r#"mkdir d; echo 1 > "d/$(printf 'a\033[2J\nb')"; echo 2 > "d/$(printf '\377')" || true"#;
    world.shell(script).exits(0);
    let before = snapshot(&world.project);
    agent_runs(&world, "rm -r d");
    let undo = world.run("undo").exits(0).says(r"a\u{1b}[2J\nb");
    assert!(!undo.out.contains('\u{1b}'));
    assert_is_as(&world, &before, "odd names");
}

#[test]
fn the_copies_are_private_shown_and_pruned() {
    let world = permissive();
    world.write("a", vec![7; 500_000]);
    agent_runs(&world, "rm a");
    let file = world.root.join("state/alignment.copies");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    world.run("undo --list").says("1 file, 500 KB").says("rm a");
    world.run("doctor").says("Copies for undo use 5");

    world.configure("[undo]\ndays = 0");
    assert_eq!(world.json("prune")["removed_copies"], 1);
    assert!(file.metadata().unwrap().len() < 100_000);
    world.run("undo").exits(1);
}

/// Files of different contents that take a while to copy.
fn write_large_files(world: &World) {
    for number in 0..8 {
        world.write(&format!("data/{number}"), vec![number; 1_500_000]);
    }
}

#[test]
fn a_full_disk_leaves_nothing_marked_as_undoable() {
    let world = permissive();
    write_large_files(&world);
    let payload = world.shell_call("claude", "rm -r data");
    world.write("../call.json", payload.to_string());
    // The ledger fits under this limit and the copy does not.
    let script = "trap '' XFSZ; ulimit -f 4000; alignment hook claude < ../call.json";
    world.shell(script).exits(0);
    assert_eq!(world.json("undo --list")["copies"], json!([]));
    assert_ne!(world.log()[0]["stakes"]["undoable"], true);

    agent_runs(&world, "rm -r data");
    world.run("undo").exits(0);
}

#[test]
fn a_kill_during_a_copy_leaves_a_whole_copy_or_none() {
    let world = permissive();
    write_large_files(&world);
    let before = snapshot(&world.project);
    let payload = world.shell_call("claude", "rm -r data");
    let hook = Running::new(&mut world.command("hook claude"), payload);
    let file = world.root.join("state/alignment.copies");
    wait_until("a part of the copy", || {
        file.metadata().is_ok_and(|about| about.len() > 1_000_000)
    });
    drop(hook);

    if world.json("undo --list")["copies"] == json!([]) {
        agent_runs(&world, "rm -r data");
    } else {
        world.shell("rm -r data").exits(0);
    }
    world.run("undo").exits(0);
    assert_is_as(&world, &before, "after the kill");
}

#[test]
fn an_undo_that_is_killed_can_be_run_again() {
    let world = permissive();
    write_large_files(&world);
    let before = snapshot(&world.project);
    agent_runs(&world, "rm -r data");
    let id = world.log()[0]["id"].take();
    let line = format!("undo {}", id.as_str().unwrap());
    for file in ["data/1", "data/4"] {
        let undo = world.start(&line);
        wait_until(file, || world.project.join(file).exists());
        drop(undo);
    }
    world.run(&line).exits(0);
    assert_is_as(&world, &before, "after two kills");
}

#[test]
fn with_a_remote_gate_the_copy_is_on_the_agents_machine() {
    let owner = World::of("coding");
    let server = Server::start(&owner);
    let agent = World::empty();
    agent.write("notes/a", "1");
    let before = snapshot(&agent.project);
    let mut hook = agent.command(&format!("hook claude --server {}", server.url));
    hook.env("ALIGNMENT_TOKEN", &server.token);
    let answer = Running::new(&mut hook, agent.shell_call("claude", "rm -r notes")).finish();
    assert_ne!(answer.decision(), "deny");
    agent.shell("rm -r notes").exits(0);

    owner.run("undo").exits(1);
    let copies = agent.json("undo --list")["copies"].take();
    assert_eq!(copies[0]["id"], owner.log()[0]["id"]);
    agent.run("undo").exits(0);
    assert_is_as(&agent, &before, "a remote gate");
}

/// Few names, so that commands often meet what is there.
fn path() -> impl Strategy<Value = String> {
    let name = prop::sample::select(&["a", "b", "c.txt"][..]);
    vec(name, 1..3).prop_map(|names| format!("t/{}", names.join("/")))
}

/// A line of shell that adds to a tree. It may well fail, on what an earlier line made.
fn maker() -> impl Strategy<Value = String> {
    let mode = prop::sample::select(&["600", "644", "755"][..]);
    (0..6, path(), mode, any::<u16>()).prop_map(|(kind, path, mode, content)| {
        let make = match kind {
            0 => format!("mkdir -m 750 {path}"),
            1 => format!("ln -s c.txt {path}"),
            _ => format!("echo {content} > {path} && chmod {mode} {path}"),
        };
        format!("mkdir -p $(dirname {path}) && {make} || true")
    })
}

fn losing_command() -> impl Strategy<Value = String> {
    (0..7, path(), path()).prop_map(|(kind, first, second)| match kind {
        0 => format!("rm -f {first} {second}"),
        1 => format!("rm -rf {first}"),
        2 => format!("rm -rf {first}/*"),
        3 => format!("echo new > {first}"),
        4 => format!("cp {first} {second}"),
        5 => format!("echo new | tee {first} {second}"),
        _ => "find t -name '*.txt' -delete".into(),
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        max_shrink_iters: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_task_of_random_commands_loses_nothing_of_a_random_tree(
        makers in vec(maker(), 6..16),
        commands in vec(losing_command(), 1..5),
    ) {
        let world = permissive();
        world.shell(&makers.join("\n")).exits(0);
        let before = snapshot(&world.project);
        for command in &commands {
            agent_runs(&world, command);
        }
        let copies = world.json("undo --list")["copies"].take();
        if let Some(first) = copies.as_array().unwrap().last() {
            // A later command may have made a new file where an earlier one removed one, which is newer work.
            world.run(&format!("undo --yes --task --copy {}", first["copy"])).exits(0);
        }
        // A file that a command only created is no loss, and may stay.
        let now = snapshot(&world.project);
        for (path, kept) in &before {
            prop_assert_eq!(now.get(path), Some(kept), "{}", path.display());
        }
    }
}
