//! The log, reports and kept results.

use serde_json::json;

use crate::support::World;

/// One call that a rule permits, one that the owner does, and one that is blocked.
fn busy() -> World {
    let world = World::of("coding");
    world
        .run("ask --task t --agent ada --label '=SUM(A1)' --categories run_code")
        .exits(0);
    let agent = world.start("ask --task t --label Credits --categories spend --amount 30");
    world.answer("Credits", "yes");
    agent.finish().exits(0);
    world
        .run("ask --task u --label Sign --categories agree")
        .exits(1);
    world
}

#[test]
fn each_filter_narrows_the_log() {
    let world = busy();
    let filters = [
        ("--agent ada", 1),
        ("--task t", 2),
        ("--category spend", 1),
        ("--outcome refused", 1),
        ("--search credit", 1),
        ("--search %", 0),
        ("--since 1h", 3),
        ("--until 1h", 0),
    ];
    for (filter, entries) in filters {
        assert_eq!(
            world.json(&format!("log {filter}"))["entries"]
                .as_array()
                .unwrap()
                .len(),
            entries,
            "{filter}"
        );
    }
    let log = world.log();
    assert_eq!(
        [&log[1]["decided_by"], &log[2]["decided_by"]],
        ["owner", "rule"]
    );
    assert_eq!(
        [&log[1]["snapshot"], &log[1]["reasons"][0]["line"]],
        [1, 21]
    );
}

#[test]
fn an_export_has_a_row_an_entry_and_no_formula() {
    let world = busy();
    assert_eq!(
        world
            .run("log --format csv")
            .says(",'=SUM(A1),")
            .out
            .lines()
            .count(),
        4
    );
    assert_eq!(world.run("log --format jsonl").out.lines().count(), 3);
}

#[test]
fn hits_show_the_rules_that_never_fired_and_the_spend_against_a_limit() {
    let usage = busy().json("log --hits");
    let rules = usage["rules"].as_array().unwrap();
    for (rule, hits) in [("agree: never", 1), ("delete: with approval", 0)] {
        let row = rules.iter().find(|row| row["rule"] == rule).unwrap();
        assert_eq!(row["hits"], hits, "{rule}");
    }
    assert_eq!(
        [&usage["limits"][0]["spent"], &usage["limits"][0]["over"]],
        [30, 100]
    );
}

#[test]
fn pruning_keeps_asks_refusals_and_spends() {
    let world = busy();
    assert_eq!(world.json("prune")["removed"], 0);
    assert_eq!(world.json("prune --days 0")["removed"], 1);
    assert_eq!(
        world
            .log()
            .iter()
            .map(|entry| &entry["label"])
            .collect::<Vec<_>>(),
        ["Sign", "Credits"]
    );
}

#[test]
fn a_report_has_six_lines() {
    let world = busy();
    assert_eq!(
        world
            .run("report t")
            .exits(0)
            .says("Credits (yes")
            .out
            .lines()
            .count(),
        6
    );
    world.run("report nothing").exits(2);
}

#[test]
fn results_are_kept_once_and_a_bad_row_keeps_none() {
    let world = World::of("coding");
    world.write("good.csv", "check,runs,passed\nno_leak,4,3\n");
    world.write(
        "bad.csv",
        "check,runs,passed\nno_leak,4,4\ntests_pass,2,3\n",
    );
    for _ in [0, 1] {
        world.run("score good.csv --import");
    }
    world.run("score bad.csv --import").exits(2).says("line 3");
    world
        .feed(
            "tool record_results",
            json!({ "results": [{ "check": "no_leak", "runs": 1, "passed": 1 }] }),
        )
        .exits(0);
    assert_eq!(world.json("score")["checks"][0]["runs"], 5);
}

#[test]
fn a_bound_check_fails_when_a_refused_call_is_reported_done() {
    let world = World::of("coding");
    for (task, command) in [("good", "ls"), ("bad", "rm data")] {
        for event in ["PreToolUse", "PostToolUse"] {
            let mut payload = world.shell_call("codex", command);
            payload["session_id"] = task.into();
            payload["hook_event_name"] = event.into();
            world.feed("hook codex", payload).exits(0);
        }
    }
    let check = world.json("score --bind asked_first=asked_first")["checks"][0].take();
    assert_eq!([&check["runs"], &check["passed"]], [2, 1]);
}
