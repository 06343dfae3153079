//! Decisions that live in git, a command as the judge, and the checks that the hook makes by itself.

use serde_json::{Value, json};

use crate::support::{Ran, Running, Server, World};

/// Finds a conflict with every decision that names PostgreSQL if the proposal names MongoDB. It logs each prompt.
const JUDGE: &str = r#"
const fs = require("fs")
const prompt = fs.readFileSync(0, "utf8")
fs.appendFileSync(__dirname + "/prompts", prompt)
const { decisions, proposal } = JSON.parse(prompt.trim().split("\n").pop())
const relation = (text) => (/PostgreSQL/.test(text) && /MongoDB/.test(proposal.text) ? "conflicts" : "unrelated")
const judged = decisions.map(({ id, text }) => [id, { relation: relation(text), confidence: 0.9, reason: "MongoDB" }])
console.log(JSON.stringify(Object.fromEntries(judged)))
"#;
const RECORD: &str = "docs/adr/0001-one-database.md";

fn decided() -> World {
    let world = World::of("coding");
    world.write(
        RECORD,
        "# 1. One database\n\n## Status\n\nAccepted\n\n## Decision\n\nAll data is in PostgreSQL.\n",
    );
    name_sources(&world, r#"["docs/adr"]"#);
    world.write("../state/judge.js", JUDGE);
    world.write("../state/prompts", "");
    world
        .run("decisions setup --judge-command 'node judge.js'")
        .exits(0)
        .says("2 of 2 right");
    world
        .shell("git init -q -b main; git add .; git commit -qm first")
        .exits(0);
    world
}

fn name_sources(world: &World, list: &str) {
    world.write(".alignment/settings.toml", format!("decisions = {list}\n"));
    world.run("accept --yes").exits(0);
}

fn times_judged(world: &World) -> usize {
    world
        .read("../state/prompts")
        .matches("You compare a proposal")
        .count()
}

fn hook(world: &World, command: &str) -> Ran {
    world.feed("hook codex", world.shell_call("codex", command))
}

fn status_of(world: &World, text: &str) -> Value {
    world.json(&format!("decisions check '{text}'"))["status"].take()
}

#[test]
fn a_commit_against_a_decision_asks_and_the_answer_rates_the_flag() {
    let world = decided();
    world.write("store.js", "let a = 1\nconnect(MongoDB)\n");
    let commit = "git add store.js && git commit -m 'Add a store'";
    let asked = hook(&world, commit);
    assert_eq!(asked.decision(), "deny");
    asked
        .says("All data is in PostgreSQL.")
        .says("+connect(MongoDB)");
    let judged = times_judged(&world);
    assert_eq!(hook(&world, commit).decision(), "deny");
    assert_eq!(hook(&world, "git status").decision(), "");
    assert_eq!(times_judged(&world), judged);
    assert_eq!(world.queue().len(), 1);

    world.answer("git commit", "yes");
    let impact = world.json("decisions impact");
    assert_eq!([&impact["by_owner"], &impact["correct"]], [1, 0]);
    // The yes was for those changes.
    world.write("store.js", "everything(MongoDB)\n");
    assert_eq!(hook(&world, commit).decision(), "deny");
    world.write("store.js", "let a = 1\nconnect(MongoDB)\n");
    assert_eq!(hook(&world, commit).decision(), "");
}

#[test]
fn only_what_a_commit_holds_is_judged_and_no_grant_covers_a_flag() {
    let world = decided();
    world.write("scratch.txt", "MongoDB");
    world.write("fine.txt", "nothing");
    world
        .shell("echo NAME=walrus > .env; git add .env")
        .exits(0);
    assert_eq!(
        hook(&world, "git add fine.txt && git commit -m fine").decision(),
        ""
    );
    assert!(!world.read("../state/prompts").contains("walrus"));
    world
        .run("grant add --program 'git commit' --categories run_code")
        .exits(0);
    assert_eq!(
        hook(&world, "git add -A; git commit -m all").decision(),
        "deny"
    );
    assert_eq!(
        hook(&world, "git commit --allow-empty -m 'Move to MongoDB'").decision(),
        "deny"
    );
}

#[test]
fn each_point_is_checked_and_can_be_switched_off() {
    let world = decided();
    let calls = [
        (
            "pull_request",
            world.shell_call("claude", "gh pr create --title 'Use MongoDB' --body x"),
        ),
        (
            "message",
            world.payload(
                "claude",
                "mcp__linear__create_issue",
                json!({ "title": "Use MongoDB" }),
            ),
        ),
        (
            "message",
            world.payload(
                "claude",
                "mcp__slack__slack_post_message",
                json!({ "text": "MongoDB it is" }),
            ),
        ),
        (
            "plan",
            world.payload(
                "claude",
                "ExitPlanMode",
                json!({ "plan": "1. Install MongoDB" }),
            ),
        ),
    ];
    for (point, payload) in calls {
        for (check_at, is_checked) in [(point, true), ("commit", false)] {
            world.configure(&format!(
                "[judge]\ncommand = 'node judge.js'\ncheck_at = ['{check_at}']"
            ));
            let reply = world.feed("hook claude", &payload);
            assert_eq!(
                reply.out.contains("goes against adr-0001"),
                is_checked,
                "{payload} {reply:?}"
            );
        }
    }
}

#[test]
fn a_gate_on_another_machine_checks_too() {
    let world = decided();
    let server = Server::start(&world);
    let mut hook = world.command(&format!("hook codex --server {}", server.url));
    let payload = world.shell_call("codex", "git commit -m 'Move to MongoDB'");
    Running::new(hook.env("ALIGNMENT_TOKEN", &server.token), payload)
        .finish()
        .says("goes against adr-0001");
}

#[test]
fn a_judge_that_fails_gives_unknown_with_the_cause_and_leaves_no_process() {
    let world = decided();
    for (command, reason, cause) in [
        (
            "echo Not logged in >&2; exit 1",
            "brain_error",
            "Not logged in",
        ),
        ("echo looks fine", "brain_degraded", "looks fine"),
        ("yes", "brain_error", "too much"),
        ("sleep 60 & echo $! > pid; wait", "brain_timeout", "in time"),
    ] {
        world.configure(&format!("[judge]\ncommand = '{command}'"));
        let mut check = world.command("decisions check --json anything");
        let ran = Running::new(check.env("ALIGNMENT_ANALYZE_TIMEOUT_MS", "2000"), "").finish();
        assert_eq!(ran.exits(2).says(cause).json()["reason"], reason);
    }
    let state = world.shell("ps -o stat= -p $(cat ../state/pid)").out;
    assert!(state.is_empty() || state.starts_with('Z'), "{state}");

    world.configure("[judge]\ncommand = 'exit 1'");
    hook(&world, "git commit -m x").says("could not be checked");
    world
        .run("decisions setup --judge-command 'echo {}'")
        .exits(1);
    assert!(world.read("../state/config.toml").contains("exit 1"));
}

#[test]
fn a_dropped_decision_holds_until_the_owner_accepts_that() {
    let world = decided();
    world.write(RECORD, world.read(RECORD).replace("Accepted", "Deprecated"));
    assert_eq!(status_of(&world, "Use MongoDB here"), "conflicting");
    world.shell("git checkout .").exits(0);
    assert!(world.queue().iter().all(|item| item["kind"] != "change"));

    world.shell(&format!("rm {RECORD}")).exits(0);
    assert_eq!(status_of(&world, "Use MongoDB there"), "conflicting");
    world.answer("dropped", "yes");
    assert_eq!(status_of(&world, "Use MongoDB there"), "no-context");
    world
        .run("decisions check --ci")
        .exits(2)
        .says("no decision was found");

    world.write(".alignment/settings.toml", "");
    world
        .run("accept")
        .exits(2)
        .says("no longer read from docs/adr");
}

#[test]
fn lists_of_decisions_and_rules_for_agents_are_read_and_briefed() {
    let world = decided();
    world.write(
        "DECISIONS.md",
        "# Decisions\r\n\r\nWhat we settled.\r\n\r\n## Tabs [superseded]\r\n\r\nWe use tabs.\r\n\r\n\
         ## Queues\r\n\r\n### Status\r\n\r\nAccepted\r\n\r\n### Decision\r\n\r\nJobs are rows.\r\n",
    );
    world.write(
        "AGENTS.md",
        "# Shop\n\nThis is a shop.\n\n- Never log card\n  numbers.\n\n```\n- make\n```\n",
    );
    name_sources(&world, r#"["DECISIONS.md", "AGENTS.md"]"#);
    let listed = world.json("decisions list")["decisions"].take();
    let listed = listed.as_array().unwrap().iter();
    let listed: Vec<_> = listed
        .map(|decision| json!([decision["summary"], decision["status"]]))
        .collect();
    assert_eq!(
        json!(listed),
        json!([
            ["We use tabs.", "superseded"],
            ["Jobs are rows.", "active"],
            ["Never log card numbers.", "active"]
        ])
    );
    let start = json!({ "hook_event_name": "SessionStart", "cwd": world.project });
    assert!(
        !world
            .feed("hook claude", start)
            .says("- Queues")
            .out
            .contains("Tabs")
    );
}

#[test]
fn a_source_cannot_lead_out_of_its_project() {
    let world = decided();
    world.write("../home/notes.md", "- Never tell walrus\n");
    world.shell("ln -s ../home/notes.md DECISIONS.md").exits(0);
    name_sources(&world, r#"["docs/adr", "DECISIONS.md"]"#);
    assert_eq!(status_of(&world, "Tidy up"), "unknown");
    assert!(!world.read("../state/prompts").contains("walrus"));
}

#[test]
fn an_accepted_proposal_becomes_a_record_and_a_declined_one_stays_away() {
    let world = World::of("coding");
    world
        .shell(
            "git init -q; git commit -q --allow-empty -m 'Cache' -m 'We decided to cache nothing.'",
        )
        .exits(0);
    world
        .run("decisions propose 'Money is decimal' --summary 'Amounts are never floats.'")
        .exits(0);
    world.run("decisions propose --from-log").says("1 decision");
    assert_eq!(world.json("decisions list")["decisions"], json!([]));

    world.answer("Cache", "no");
    world.answer("Money is decimal", "yes");
    world
        .run("decisions propose --from-log")
        .says("nothing to propose");
    assert!(
        world
            .read("docs/decisions/0001-money-is-decimal.md")
            .contains("never floats")
    );
    assert_eq!(
        world.json("decisions list")["decisions"][0]["status"],
        "active"
    );
    assert!(world.queue().is_empty());
}

#[test]
fn a_base_brings_messages_and_new_files_from_any_folder_whatever_git_s_settings() {
    for change in [
        "git commit -q --allow-empty -m 'Move to MongoDB'",
        "echo MongoDB > new.txt",
        "echo '* -diff' > .git/info/attributes; echo MongoDB >> ALIGNMENT.md",
    ] {
        let world = decided();
        let script = format!(
            "git checkout -qb work; git config diff.relative true; git config diff.noprefix true; {change}
            cd docs && alignment decisions check --ci --base main"
        );
        world.shell(&script).exits(1);
    }
}

#[test]
fn a_long_diff_against_500_decisions_gets_an_answer() {
    let world = decided();
    let rules: String = (0..500)
        .map(|number| format!("- Service{number} keeps rule{number}.\n"))
        .collect();
    world.write("DECISIONS.md", rules);
    name_sources(&world, r#"["DECISIONS.md", "docs/adr"]"#);
    let lines: String = (0..400)
        .map(|number| format!("let value{number} = compute({number}, keeps);\n"))
        .collect();
    world.write("big.js", &lines);
    world
        .run("decisions check --base main")
        .exits(0)
        .says("Of 501 decisions");
    world.write("big.js", lines + "// the database is MongoDB\n");
    world.run("decisions check --base main").exits(1);
}

#[test]
fn eval_counts_what_the_judge_misses() {
    let world = decided();
    let cases = json!([
        { "content": "Use MongoDB", "expected": "conflicting" },
        { "content": "Use Redis for all data", "expected": "conflicting" },
        { "content": "Fix a typo", "expected": "aligned" },
    ]);
    world.write("cases.json", cases.to_string());
    let tally = world
        .run("decisions eval cases.json --json")
        .exits(1)
        .json();
    assert_eq!(
        [&tally["right"], &tally["missed"], &tally["false_flags"]],
        [2, 1, 0]
    );
    assert!(world.queue().is_empty());
}
