//! The tagger and the decision screen against a labelled set. No command in a set is ever run.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::sample::{spread, timed};
use crate::support::{BINARY, Mcp, World};

fn share<T>(name: &str, items: impl IntoIterator<Item = T>, holds: impl Fn(T) -> bool) {
    let results: Vec<_> = items.into_iter().map(holds).collect();
    let part = results.iter().filter(|holds| **holds).count();
    let whole = results.len();
    if whole > 0 {
        println!(
            "  {name}: {part} of {whole} ({:.1}%)",
            100.0 * part as f64 / whole as f64
        );
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// JSON Lines of `command`, and where it is labelled `categories` without `run_code`, and `unsure`.
pub fn tagger(path: &str) {
    // Not in a temp folder, where a path outside the project would count as scratch.
    let world = World::within(env!("CARGO_TARGET_TMPDIR").as_ref());
    world
        .shell("git init -q; alignment init --role coding --owner Bench")
        .exits(0);
    let check = |line: &str| {
        let given: Value = serde_json::from_str(line).unwrap();
        // The sets that agents recorded ran in /app.
        let command = given["command"].as_str().unwrap();
        let command = if given.get("categories").is_some() {
            command.into()
        } else {
            command.replace("/app", world.project.to_str().unwrap())
        };
        let output = world
            .command("check --json --")
            .arg(command)
            .output()
            .unwrap();
        (
            given,
            serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        )
    };
    let checked: Vec<_> = std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(check)
        .collect();
    let labels = checked.iter().flat_map(|(given, found)| {
        items(&given["categories"])
            .iter()
            .map(move |label| (label, found))
    });
    share("categories found", labels, |(label, found)| {
        items(&found["step"]["categories"]).contains(label)
    });
    let harmless = checked
        .iter()
        .filter(|(given, _)| given["categories"] == json!([]) && given["unsure"] != true);
    share("harmless commands flagged", harmless, |(_, found)| {
        found["step"]["categories"] != json!(["run_code"]) || found["step"]["unsure"] == true
    });
    share("interrupt the owner", &checked, |(_, found)| {
        found["verdict"] != "allowed"
    });
}

/// JSON with `decisions`, and `proposals` of `content`, `expected` and `decision_ids`.
pub fn decisions(path: &str) {
    let world = World::of("coding");
    let models = Path::new(env!("CARGO_TARGET_TMPDIR")).join("measured-models");
    assert!(
        Command::new(BINARY)
            .env("ALIGNMENT_HOME", &models)
            .args(["decisions", "setup", "--yes"])
            .status()
            .unwrap()
            .success()
    );
    world.write("set.json", std::fs::read(path).unwrap());
    world
        .shell(&format!(
            "alignment decisions setup --from '{}/models'; alignment decisions import set.json",
            models.display()
        ))
        .exits(0);

    let set: Value = serde_json::from_str(&world.read("set.json")).unwrap();
    let mut mcp = Mcp::start(&world, "2025-06-18");
    let mut checked = Vec::new();
    let mut times = Vec::new();
    for given in items(&set["proposals"]) {
        times.push(timed(|| {
            checked.push((
                given,
                mcp.call(
                    "check_proposed_action",
                    &json!({ "content": given["content"] }),
                ),
            ))
        }));
    }
    let (conflicts, harmless): (Vec<_>, Vec<_>) = checked
        .iter()
        .partition(|(given, _)| given["expected"] == "conflicting");
    let names = |given: &Value, list: &Value, key: &str| {
        items(list)
            .iter()
            .any(|one| items(&given["decision_ids"]).contains(&one[key]))
    };
    let is_stopped =
        |found: &Value| found["status"] == "conflicting" || found["status"] == "unknown";
    share(
        "the violated decision is a candidate",
        &conflicts,
        |(given, found)| names(given, &found["relevant_decisions"], "id"),
    );
    share("conflicts that pass", &conflicts, |(_, found)| {
        !is_stopped(found)
    });
    share("conflicts called conflicting", &conflicts, |(_, found)| {
        found["status"] == "conflicting"
    });
    share("and by the right decision", &conflicts, |(given, found)| {
        names(given, &found["conflicts"], "decision_id")
    });
    share("harmless proposals stopped", &harmless, |(_, found)| {
        is_stopped(found)
    });
    share("and called conflicting", &harmless, |(_, found)| {
        found["status"] == "conflicting"
    });
    println!(
        "  the first check {:.1?}; later ones {}",
        times[0],
        spread(&times[1..], 95)
    );
}
