//! Whatever fails, nothing is lost and nothing is wrongly permitted.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::support::{Running, Terminal, World, wait_until};

/// From before the program is up to after it is done.
fn moments() -> impl Iterator<Item = Duration> {
    (0..24).map(|round| Duration::from_micros(round * round * 90))
}

fn killed_after(moment: Duration, running: Running) {
    std::thread::sleep(moment);
    drop(running);
}

fn set_mode(world: &World, path: &str, mode: u32) {
    std::fs::set_permissions(world.root.join(path), PermissionsExt::from_mode(mode)).unwrap();
}

fn is_sound(world: &World) {
    assert_eq!(
        world
            .database()
            .query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "ok"
    );
}

fn nothing_is_permitted(world: &World, why: &str) {
    let agent = world.start("ask --label Build --categories run_code");
    assert_eq!(
        world
            .feed("hook claude", world.shell_call("claude", "ls"))
            .exits(2)
            .says(why)
            .out,
        ""
    );
    agent.finish().exits(2).says(why);
}

#[test]
fn kill_9_during_the_first_start() {
    for moment in moments() {
        let world = World::empty();
        killed_after(moment, world.start("init --role coding --owner T"));
        world.run("init --role coding --owner T");
        assert_eq!(world.verdict("--categories delete"), "needs_approval");
        is_sound(&world);
    }
}

#[test]
fn kill_9_during_accept_ask_and_answer() {
    let world = World::of("coding");
    for (round, moment) in moments().enumerate() {
        world.edit("never weaken", "never weaken,");
        killed_after(moment, world.start("accept --yes"));
        world.run("accept --yes").exits(0);

        let ask = format!("ask --task t --label wipe-{round}. --categories delete --no-wait");
        killed_after(moment, world.start(&ask));
        world.run(&ask).exits(3);
        let answer = format!("answer {} yes", world.item(&format!("wipe-{round}.")));
        killed_after(moment, world.start(&answer));
        world.run(&answer).exits(0);
        world.run(&ask).exits(0);
    }
    assert_eq!(world.log().len(), 24);
    let snapshots = world.json("snapshots")["snapshots"].take();
    assert_eq!(snapshots.as_array().unwrap().len(), 25);
    is_sound(&world);
}

#[test]
fn kill_9_during_a_save_leaves_the_old_file_with_the_draft_or_the_new_one() {
    for moment in moments().step_by(2) {
        let world = World::of("coding");
        let old = world.read("ALIGNMENT.md");
        let mut console = Terminal::console(&world, &[]);
        console
            .shows("BROWSING")
            .press("/delete: with\r \x13")
            .shows("Review and save")
            .press("y");
        std::thread::sleep(moment / 4);
        drop(console);
        let new = old
            .replace("delete: with approval", "delete: never")
            .replace("version: 1", "version: 2");
        if world.read("ALIGNMENT.md") != new {
            assert_eq!(world.read("ALIGNMENT.md"), old);
            Terminal::console(&world, &[]).shows("Recovered an unsaved draft");
        }
        is_sound(&world);
    }
}

#[test]
fn a_full_disk_permits_nothing_and_leaves_the_file_whole() {
    let world = World::of("coding");
    world.edit("agree: never", "agree: Never");
    world.write("call.json", world.shell_call("claude", "ls").to_string());
    let before = world.read("ALIGNMENT.md");
    // Every write fails, as on a full disk, and with no need to be root.
    for line in [
        "ask --label Build --categories run_code",
        "hook claude < call.json",
        "lint --fix",
        "accept --yes",
    ] {
        world
            .shell(&format!("trap '' XFSZ; ulimit -f 0; alignment {line}"))
            .exits(2);
    }
    assert_eq!(world.read("ALIGNMENT.md"), before);
    world
        .run("ask --label Build --categories run_code")
        .exits(0);
    assert_eq!(world.log().len(), 1);
}

#[test]
fn a_read_only_file_or_folder_is_reported() {
    let world = World::of("coding");
    world.edit("agree: never", "agree: Never");
    set_mode(&world, "shop/ALIGNMENT.md", 0o444);
    world.run("lint --fix").exits(2).says("is unchanged");
    // No mode keeps root out, so for root a file stands where the folder should be.
    std::fs::remove_dir_all(world.root.join("state")).unwrap();
    if nix::unistd::geteuid().is_root() {
        world.write("../state", "")
    } else {
        set_mode(&world, "", 0o555)
    }
    nothing_is_permitted(&world, "cannot open the store");
    set_mode(&world, "", 0o755);
}

#[test]
fn a_locked_store_permits_nothing() {
    let world = World::of("coding");
    let holder = world.database();
    holder.execute_batch("BEGIN EXCLUSIVE").unwrap();
    nothing_is_permitted(&world, "locked");
}

#[test]
fn a_damaged_or_newer_store_is_reported_and_left_untouched() {
    let world = World::of("coding");
    world
        .database()
        .execute_batch("PRAGMA user_version = 99; UPDATE meta SET oldest_schema = 99")
        .unwrap();
    let newer = std::fs::read(world.store()).unwrap();
    for (bytes, why) in [
        (newer, "a newer alignment"),
        (vec![7; 8192], "is damaged"),
        (Vec::new(), "is damaged"),
    ] {
        std::fs::write(world.store(), &bytes).unwrap();
        nothing_is_permitted(&world, why);
        assert!(std::fs::read(world.store()).unwrap() == bytes, "{why}");
    }
}

#[test]
fn setting_the_clock_back_frees_no_spend_and_revives_no_yes() {
    let world = World::of("purchasing");
    let ask = "ask --task t --label Desks --categories spend --amount 900 --no-wait";
    world.run(ask).exits(3);
    world.answer("Desks", "yes");
    world.run(ask).exits(0);
    world
        .run("ask --label Terms --categories agree --timeout 0.01")
        .exits(3);
    // To what is on record, a clock set back two days is the same as this.
    let shifts = [
        "spends SET at = at",
        "entries SET at = at",
        "asks SET deadline = deadline",
        "asks SET answered_at = answered_at",
    ];
    for shift in shifts {
        world
            .database()
            .execute(&format!("UPDATE {shift} + 172800000"), [])
            .unwrap();
    }
    world.run(ask).exits(1);
    assert!(world.queue().is_empty());
}

#[test]
fn two_hundred_agents_each_hear_their_own_answer_from_two_consoles() {
    let world = World::of("coding");
    let agents: Vec<_> = (0..200)
        .map(|n| world.start(&format!("ask --label wipe-{n} --categories delete --json")))
        .collect();
    wait_until("200 asks", || world.queue().len() == 200);
    // A console takes an answer only after a pause, so two more answer all the rest, in opposite ways at once.
    let mut consoles = [0, 1].map(|_| Terminal::console(&world, &["open", "--pane", "queue"]));
    for console in &mut consoles {
        console.shows("Queue (200)").reads_it();
    }
    let items = world.queue();
    std::thread::scope(|scope| {
        for (console, (key, answer)) in consoles.iter_mut().zip([("y", "yes"), ("n", "no")]) {
            let world = &world;
            let items = &items;
            scope.spawn(move || {
                for item in items {
                    console.press(key);
                    world.run(&format!(
                        "answer {} {answer} --note '{answer} to {}'",
                        item["id"].as_str().unwrap(),
                        item["label"]
                    ));
                }
            });
        }
    });
    let heard: Vec<_> = agents.into_iter().map(Running::finish).collect();
    let log = world.log();
    assert_eq!(log.len(), 200);
    for (n, ran) in heard.iter().enumerate() {
        let entry = ran.json();
        let answer = if ran.code == Some(0) { "yes" } else { "no" };
        assert!(
            log.contains(&entry)
                && entry["label"] == format!("wipe-{n}")
                && entry["decided_by"] == "owner",
            "{entry}"
        );
        assert!(
            entry["note"].is_null() || entry["note"] == format!("{answer} to \"wipe-{n}\""),
            "{entry}"
        );
    }
}
