//! The store's schema beside release 0.1.0's, and which folders a hook takes its store and shared rules from.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value as SqlValue;
use serde_json::Value;

use crate::support::{Running, World};

/// A world whose store is the one that release 0.1.0 recorded.
fn with_released_store() -> World {
    let world = World::empty();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0/alignment.db");
    std::fs::create_dir(world.root.join("state")).unwrap();
    std::fs::write(world.store(), std::fs::read(released).unwrap()).unwrap();
    world
}

fn rows(database: &Connection, sql: &str) -> Vec<Vec<SqlValue>> {
    let mut statement = database.prepare(sql).unwrap();
    let width = statement.column_count();
    let rows = statement.query_map([], |row| (0..width).map(|index| row.get(index)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

fn tables(database: &Connection) -> Vec<Vec<SqlValue>> {
    rows(
        database,
        "SELECT name, wr FROM pragma_table_list WHERE name NOT LIKE 'sqlite_%' ORDER BY name",
    )
}

/// The columns and the rows of each of these tables, in order and with their rowids.
fn contents(database: &Connection, tables: &[Vec<SqlValue>]) -> Vec<Vec<SqlValue>> {
    let mut contents = Vec::new();
    for table in tables {
        let [SqlValue::Text(name), SqlValue::Integer(without_rowid)] = table.as_slice() else {
            panic!("{table:?}");
        };
        let columns = if *without_rowid == 1 { "*" } else { "rowid, *" };
        contents.extend(rows(
            database,
            &format!("SELECT name FROM pragma_table_info('{name}')"),
        ));
        contents.extend(rows(database, &format!("SELECT {columns} FROM {name}")));
    }
    contents
}

#[test]
fn the_upgrade_types_every_column_and_keeps_every_row_in_its_place() {
    let world = with_released_store();
    // Gaps in the rowids, and text that looks like a number, are what a careless copy would change.
    let awkward_rows =
        "INSERT INTO passes (rowid, digest, at) VALUES (70, '007', 1), (30, '1e3', 2)";
    world.database().execute_batch(awkward_rows).unwrap();
    let released_tables = tables(&world.database());
    let before = contents(&world.database(), &released_tables);

    // Unlike `log`, this opens the store without expiring its old asks.
    world.run("token list").exits(0);

    let database = world.database();
    assert_eq!(contents(&database, &released_tables), before);
    let untyped = "SELECT tables.name, columns.name FROM sqlite_schema tables, pragma_table_info(tables.name) columns
        WHERE tables.type = 'table' AND columns.type = ''";
    assert_eq!(rows(&database, untyped), Vec::<Vec<SqlValue>>::new());
    assert_eq!(
        rows(&database, "SELECT oldest_schema FROM meta"),
        [[SqlValue::Integer(1)]]
    );
}

#[test]
fn what_the_first_release_inserts_by_position_is_read_back() {
    let world = World::of("coding");
    world
        .run("ask --label First --categories delete --no-wait")
        .exits(3);
    let by_position = "
        INSERT INTO entries SELECT NULL, at, project, directory, 'old', NULL, origin, 'Second', outcome, NULL, NULL,
            NULL, 0, categories, facts, steps, NULL, NULL, NULL FROM entries;
        INSERT INTO asks VALUES (last_insert_rowid(), 'digest', 'open', 9000000000000, NULL, NULL, 0, NULL);";
    let database = world.database();
    database.execute_batch(by_position).unwrap();
    let open_asks =
        "SELECT * FROM asks INDEXED BY unused_asks JOIN entries ON id = entry WHERE NOT used";
    assert_eq!(rows(&database, open_asks).len(), 2);

    assert_eq!(world.queue().len(), 2);
    assert_eq!(world.log()[0]["agent"], "old");
}

#[test]
fn a_hosts_done_finds_its_call_behind_thousands_of_newer_entries() {
    let world = World::of("coding");
    let mut payload = world.shell_call("claude", "ls");
    world.feed("hook claude", &payload).exits(0);
    let newer_entries = "
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2500)
        INSERT INTO entries (at, project, directory, agent, task, origin, label, outcome, is_plan, categories, facts,
            steps, call)
        SELECT at, project, directory, agent, 'another task', origin, label, outcome, is_plan, categories, facts,
            steps, call FROM entries, numbers";
    world.database().execute_batch(newer_entries).unwrap();

    payload["hook_event_name"] = "PostToolUse".into();
    world.feed("hook claude", &payload).exits(0);

    let done = rows(
        &world.database(),
        "SELECT id FROM entries WHERE done_at IS NOT NULL",
    );
    assert_eq!(done, [[SqlValue::Integer(1)]]);
}

/// Gives the owner rules of their own that forbid deleting, which the project only asks about, and connects a host.
fn connect_with_own_rules(world: &World, config_folder: &str, setup: &str) {
    let script = format!(
        "{setup}
        mkdir -p {config_folder}
        git init -q
        alignment init --role coding --owner Tests
        alignment connect claude
        sed 's/delete: with approval/delete: never/' ALIGNMENT.md > {config_folder}/ALIGNMENT.md
        cd {config_folder}
        alignment accept --yes"
    );
    world.shell(&script).exits(0);
}

/// What the connected hook says to a delete, when its host starts it with that variable pointing at an empty folder.
fn decision_with(world: &World, variable: &str) -> String {
    let settings: Value = serde_json::from_str(&world.read(".claude/settings.local.json")).unwrap();
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let mut hook = world.program("sh");
    hook.args(["-c", line])
        .env_remove("ALIGNMENT_HOME")
        .env(variable, world.root.join("elsewhere"));
    Running::new(&mut hook, world.shell_call("claude", "rm one"))
        .finish()
        .decision()
}

#[test]
fn no_variable_drops_the_owners_rules_from_a_hook_that_names_its_folders() {
    let world = World::empty();
    connect_with_own_rules(&world, "../state", "");
    for variable in ["ALIGNMENT_HOME", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
        assert_eq!(decision_with(&world, variable), "deny", "{variable}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_in_the_usual_folders_follows_its_hosts_environment() {
    let world = World::empty();
    connect_with_own_rules(&world, "../home/.config/alignment", "unset ALIGNMENT_HOME");
    assert_eq!(decision_with(&world, "UNRELATED"), "deny");
    assert_eq!(decision_with(&world, "XDG_CONFIG_HOME"), "ask");
}
