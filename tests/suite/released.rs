//! What each release stored still opens whole, and each key that it gave is still given.
//!
//! `tests/released/record.sh` writes a release's folder. Those folders never change.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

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

/// How much of a release's output must still be given.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// Every key, with a value of the same kind.
    Shape,
    /// Every key, with the same value. This is for what was stored.
    Values,
}

/// Each place where the new output breaks the promise.
fn breaks(old: &Value, new: &Value, promise: Promise, at: &str) -> Vec<String> {
    let mut found = Vec::new();
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                match new.get(key) {
                    Some(new) => found.extend(breaks(old, new, promise, &format!("{at}.{key}"))),
                    None => found.push(format!("{at}.{key} is gone")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            // An emptied list has no item to compare, and would otherwise keep any shape.
            let is_emptied = new.is_empty() && !old.is_empty();
            if is_emptied || (promise == Promise::Values && old.len() != new.len()) {
                found.push(format!(
                    "{at} has {} items, and had {}",
                    new.len(),
                    old.len()
                ));
            }
            let compared = if promise == Promise::Values {
                old.len()
            } else {
                1
            };
            for (old, new) in old.iter().zip(new).take(compared) {
                found.extend(breaks(old, new, promise, at));
            }
        }
        _ => {
            let is_kept = match promise {
                Promise::Values => old == new,
                Promise::Shape => old.is_null() || discriminant(old) == discriminant(new),
            };
            if !is_kept {
                found.push(format!("{at}: {old} is now {new}"));
            }
        }
    }
    found
}

#[test]
fn the_comparison_notices_each_kind_of_break() {
    let old = json!({ "items": [{ "id": "1" }] });
    for new in [
        json!({}),
        json!({ "items": [] }),
        json!({ "items": [{}] }),
        json!({ "items": [{ "id": 1 }] }),
    ] {
        assert_eq!(breaks(&old, &new, Promise::Shape, "").len(), 1, "{new}");
    }
    let other_id = json!({ "items": [{ "id": "2", "added": true }] });
    assert_eq!(breaks(&old, &other_id, Promise::Shape, "").len(), 0);
    assert_eq!(breaks(&old, &other_id, Promise::Values, "").len(), 1);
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
            let promise = if output["stored"] == true {
                Promise::Values
            } else {
                Promise::Shape
            };
            let breaks = breaks(&output["result"], &ran.json(), promise, line);
            assert!(breaks.is_empty(), "{breaks:#?}");
        }
    }
}
