//! What each release stored still opens whole, and each key that it gave is still given.
//!
//! `tests/released/record.sh` writes a release's folder. Those folders never change.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::World;

/// Where the project lay when the fixtures were made.
const RECORDED_ROOT: &str = "/tmp/alignment-release";

fn releases() -> Vec<PathBuf> {
    let folders =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")).unwrap();
    folders
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect()
}

/// Every key of the old value, with a value of the same kind. `exactly` also wants the same values.
fn keeps(old: &Value, new: &Value, exactly: bool, at: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                keeps(
                    old,
                    new.get(key).unwrap_or_else(|| panic!("{at}.{key} is gone")),
                    exactly,
                    &format!("{at}.{key}"),
                );
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            assert!(
                !exactly || old.len() == new.len(),
                "{at} has {} items, and had {}",
                new.len(),
                old.len()
            );
            old.iter()
                .zip(new)
                .take(if exactly { usize::MAX } else { 1 })
                .for_each(|(old, new)| keeps(old, new, exactly, at));
        }
        _ if exactly => assert_eq!(old, new, "{at}"),
        _ => assert!(
            old.is_null() || std::mem::discriminant(old) == std::mem::discriminant(new),
            "{at}: {old} is now {new}"
        ),
    }
}

/// The release's project and database, moved to a folder of our own.
fn restore(release: &Path) -> World {
    let world = World::empty();
    world
        .shell(&format!(
            "cp -R '{0}/shop/.' .; mkdir ../state; cp '{0}/alignment.db' ../state",
            release.display()
        ))
        .exits(0);
    let database = world.database();
    let names = "SELECT m.name, c.name FROM sqlite_schema m, pragma_table_info(m.name) c WHERE m.type = 'table'";
    let mut names = database.prepare(names).unwrap();
    for (table, column) in names
        .query_map([], |row| <(String, String)>::try_from(row))
        .unwrap()
        .map(Result::unwrap)
    {
        let sql = format!(
            "UPDATE {table} SET {column} = replace({column}, ?1, ?2) WHERE typeof({column}) = 'text'"
        );
        database
            .execute(&sql, (RECORDED_ROOT, world.root.to_str()))
            .unwrap();
    }
    world
}

#[test]
fn each_releases_store_opens_whole_and_its_json_is_still_given() {
    assert!(!releases().is_empty());
    for release in releases() {
        let world = restore(&release);
        let outputs = std::fs::read_to_string(release.join("outputs.jsonl")).unwrap();
        for output in outputs
            .replace(RECORDED_ROOT, world.root.to_str().unwrap())
            .lines()
        {
            let output: Value = serde_json::from_str(output).unwrap();
            let line = output["command"].as_str().unwrap();
            let ran = world.shell(line);
            assert_eq!(ran.code.map(i64::from), output["exit"].as_i64(), "{line}");
            keeps(
                &output["result"],
                &ran.json(),
                output["stored"] == true,
                line,
            );
        }
    }
}
