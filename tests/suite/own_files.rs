//! Our own files are replaced, lost or linked to nowhere, and nothing is wrongly permitted.

use std::fs;

use serde_json::json;

use crate::support::{Mcp, Running, Server, Terminal, World, eventually};

const DESKS: &str = "ask --task t --label Desks --categories spend --amount 900 --no-wait";
const WIPE: &str = "ask --task t --label Wipe --categories delete --no-wait";
const LOSE_LOG: &str = "rm -f ../state/alignment.db-wal ../state/alignment.db-shm";

/// Ways in which people put the store in `../copy` in the place of the one in use.
const RESTORES: [&str; 5] = [
    "cp ../copy/alignment.db ../state/alignment.db",
    "mv ../copy/alignment.db ../state/alignment.db",
    "rm ../state/alignment.db*; cp ../copy/alignment.db ../state",
    "cp ../copy/alignment.db* ../state",
    "mv ../state ../earlier; mv ../copy ../state",
];

fn copy_store(world: &World) {
    world.shell("cp -R ../state ../copy").exits(0);
}

fn in_copy(world: &World, arguments: &str) {
    world
        .shell(&format!("ALIGNMENT_HOME=../copy alignment {arguments}"))
        .exits(0);
}

fn ask_to_build(server: &Server) -> u16 {
    server
        .post(
            "/api/v1/gate_ask",
            &json!({ "label": "Build", "categories": ["run_code"] }),
        )
        .0
}

/// A reader that keeps every later write from leaving the log, until it is dropped.
fn hold_log(world: &World) -> rusqlite::Connection {
    let reader = world.database();
    reader
        .set_db_config(
            rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
            true,
        )
        .unwrap();
    reader
        .execute_batch("BEGIN; SELECT count(*) FROM entries")
        .unwrap();
    reader
}

fn spend_on_desks(world: &World) {
    world.run(DESKS).exits(3);
    world.answer("Desks", "yes");
    world.run(DESKS).exits(0);
}

#[test]
fn a_server_uses_the_store_that_replaced_its_own() {
    for restore in RESTORES {
        let world = World::of("coding");
        let server = Server::at(&world, "127.0.0.1:0", world.run("token add bot").out.trim());
        copy_store(&world);
        in_copy(&world, "token revoke bot");
        assert_eq!(ask_to_build(&server), 200);
        world.shell(restore).exits(0);
        assert!(world.log().is_empty(), "{restore}");
        assert_eq!(ask_to_build(&server), 401, "{restore}");
        let check: String = world
            .database()
            .query_row("PRAGMA integrity_check", [], |row| row.get(0))
            .unwrap();
        assert_eq!(check, "ok", "{restore}");
    }
}

#[test]
fn a_server_refuses_while_its_store_is_gone() {
    let world = World::of("coding");
    let server = Server::start(&world);
    assert_eq!(ask_to_build(&server), 200);
    world.shell("mv ../state ../away").exits(0);
    assert_eq!(ask_to_build(&server), 503);
    world.shell("mv ../away ../state").exits(0);
    assert_eq!(ask_to_build(&server), 200);
    assert_eq!(world.log().len(), 2);
}

#[test]
fn a_waiter_does_not_take_the_answer_to_another_ask_with_its_id() {
    for restore in RESTORES {
        let world = World::of("coding");
        copy_store(&world);
        world
            .shell(&format!("ALIGNMENT_HOME=../copy alignment {WIPE}"))
            .exits(3);
        in_copy(&world, "answer 1 yes");
        let agent = world.start("ask --label Everything --categories delete");
        assert_eq!(world.item("Everything"), "1");
        world.shell(restore).exits(0);
        agent.finish().exits(2).says("store");
        world.run(WIPE).exits(0);
    }
}

#[test]
fn a_client_that_comes_back_with_an_id_does_not_take_another_answer() {
    let world = World::of("coding");
    let mut mcp = Mcp::start(&world, "2025-06-18");
    let asked = mcp.call(
        "gate_ask",
        &json!({ "label": "Everything", "categories": ["delete"], "wait": 0 }),
    );
    world
        .shell("rm -r ../state; alignment accept --yes")
        .exits(0);
    world.run(WIPE).exits(3);
    assert_eq!(asked["id"], world.item("Wipe"));
    world.answer("Wipe", "yes");
    let reply = mcp.request(
        "tools/call",
        json!({ "name": "gate_wait", "arguments": { "id": asked["id"] } }),
    );
    assert!(
        reply["isError"] == true && reply.to_string().contains("ask again"),
        "{reply}"
    );
    world.run(WIPE).exits(0);
}

#[test]
fn a_console_shows_and_answers_the_asks_of_a_new_store() {
    let world = World::of("coding");
    world.configure("unattended = \"deny\"\n");
    copy_store(&world);
    let mut console = Terminal::console(&world, &["open", "--pane", "queue"]);
    world.run(WIPE).exits(3);
    console.shows("Wipe");
    world
        .shell("mv ../state ../earlier; mv ../copy ../state")
        .exits(0);
    console.until("the old ask to go", |screen| {
        !screen.contents().contains("Queue (1)")
    });
    eventually(
        || "the console's lock".into(),
        || {
            world
                .root
                .join("state/alignment.console")
                .exists()
                .then_some(())
        },
    );
    let hook = Running::new(
        &mut world.command("hook claude"),
        world.shell_call("claude", "git push origin main"),
    );
    console.shows("git push origin main").reads_it().press("y");
    assert_ne!(hook.finish().decision(), "deny");
    assert_eq!(world.log()[0]["decided_by"], "owner");
}

#[test]
fn losing_the_log_frees_no_spend_and_revives_no_token() {
    for loss in [LOSE_LOG, "echo damaged > ../state/alignment.db-wal"] {
        let world = World::of("purchasing");
        let token = world.run("token add bot").out;
        spend_on_desks(&world);
        world.shell(loss).exits(0);
        world.run(DESKS).exits(1);
        world.run("token revoke bot").exits(0);
        world.shell(loss).exits(0);
        assert_eq!(
            ask_to_build(&Server::at(&world, "127.0.0.1:0", token.trim())),
            401
        );
    }
}

#[test]
fn losing_the_log_revives_no_used_yes() {
    let world = World::of("coding");
    world.run(WIPE).exits(3);
    world.answer("Wipe", "yes");
    world.run(WIPE).exits(0);
    world.shell(LOSE_LOG).exits(0);
    world.run(WIPE).exits(3);
}

#[test]
fn a_spend_that_a_reader_kept_in_the_log_is_missed_when_the_log_is_lost() {
    for loss in [LOSE_LOG, "echo damaged > ../state/alignment.db-wal"] {
        let world = World::of("purchasing");
        let reader = hold_log(&world);
        spend_on_desks(&world);
        drop(reader);
        world
            .shell(&format!("cp ../state/alignment.db-wal ../log; {loss}"))
            .exits(0);
        world
            .run(DESKS)
            .exits(2)
            .says("has lost recent spends")
            .says("alignment.db-mark");
        world
            .feed("hook claude", world.shell_call("claude", "ls"))
            .exits(2)
            .says("has lost");

        copy_store(&world);
        world.shell("cp ../log ../state/alignment.db-wal").exits(0);
        world.run(DESKS).exits(1);
        world
            .shell(&format!(
                "rm ../copy/alignment.db-mark; ALIGNMENT_HOME=../copy alignment {DESKS}"
            ))
            .exits(3);
    }
}

#[test]
fn a_broken_link_at_the_config_or_the_store_permits_nothing() {
    for path in ["../state/config.toml", "../state/alignment.db", "../state"] {
        let world = World::of("coding");
        world
            .shell(&format!("rm -rf {path}; ln -s nowhere {path}"))
            .exits(0);
        world
            .run("ask --label Build --categories run_code")
            .exits(2)
            .says("symbolic link to nowhere");
        world
            .feed("hook claude", world.shell_call("claude", "ls"))
            .exits(2)
            .says("symbolic link to nowhere");
        assert!(
            world.project.join(path).is_symlink() && !world.project.join(path).exists(),
            "{path}"
        );
    }
}

#[test]
fn a_broken_link_at_any_rules_is_not_taken_for_no_rules() {
    for path in [
        "../state/ALIGNMENT.md",
        "sub/ALIGNMENT.md",
        ".alignment/tags.toml",
        ".alignment",
    ] {
        let world = World::of("coding");
        let check = "cd sub; alignment check --categories run_code";
        world.shell(&format!("mkdir sub; {check}")).exits(0);
        world
            .shell(&format!("rm -rf {path}; ln -s nowhere {path}"))
            .exits(0);
        let checked = world.shell(check);
        assert_ne!(checked.code, Some(0), "{path}: {checked:?}");
    }
}

#[test]
fn connect_leaves_a_broken_link_as_it_is() {
    for path in ["../home/.claude/settings.json", "../home/.claude"] {
        let world = World::of("coding");
        world
            .shell(&format!("mkdir -p $(dirname {path}); ln -s nowhere {path}"))
            .exits(0);
        world
            .run("connect claude --user")
            .exits(2)
            .says("symbolic link to nowhere");
        assert_eq!(
            fs::read_link(world.project.join(path)).unwrap().to_str(),
            Some("nowhere")
        );
    }
}
