//! The commands that read a file as written.

use serde_json::json;

use crate::support::World;

const ROLES: [&str; 5] = ["coding", "support", "purchasing", "research", "operations"];

#[test]
fn each_starter_is_clean_and_its_pack_passes_and_guards_every_rule() {
    for role in ROLES {
        let world = World::of(role);
        let counts = world.json("lint")["counts"].take();
        assert_eq!([&counts["error"], &counts["warning"]], [0, 0], "{role}");
        world.run("fmt --check").exits(0);
        let result = world.json(&format!("eval --role {role} --strength"));
        assert!(result["passed"].as_u64() >= Some(12), "{role}");
        assert_eq!(result["failed"], 0, "{role}");
        assert_eq!(
            [
                &result["untested_categories"],
                &result["strength"]["missed"]
            ],
            [&json!([]); 2],
            "{role}"
        );
    }
}

#[test]
fn init_never_overwrites() {
    let world = World::of("coding");
    let before = world.read("ALIGNMENT.md");
    world
        .run("init --role support --owner Other")
        .exits(2)
        .says("never overwritten");
    assert_eq!(world.read("ALIGNMENT.md"), before);
}

#[test]
fn each_fault_has_its_code_and_line() {
    let world = World::of("coding");
    let clean = world.read("ALIGNMENT.md");
    let faults = [
        ("- agree: never", "- agree: nevr", "unknown-verdict"),
        ("- agree: never", "- agre: never", "unknown-category"),
        (
            "- send: with approval",
            "- spend: may",
            "conflicting-verdicts",
        ),
        (
            "- unsure: stop and ask",
            "- unsure: ponder",
            "unknown-action",
        ),
        (
            "- unsure: stop and ask",
            "- whenever: stop and ask",
            "unknown-trigger",
        ),
        ("spend over 20:", "spend over 1,50:", "bad-amount"),
        (
            "- domains: any",
            "- domains: https://example.org/docs",
            "bad-scope",
        ),
        ("2. lose no work", "5. lose no work", "bad-rank"),
        ("- never weaken", "- rarely weaken", "limit-without-never"),
        ("- no_leak [", "- No Leak [", "bad-check-name"),
        ("- agree: never", "* Agree: Never", "spelling"),
    ];
    for (old, new, code) in faults {
        let line = clean.lines().position(|line| line.contains(old)).unwrap() + 1;
        let findings =
            world.feed("lint - --json", clean.replace(old, new)).json()["findings"].take();
        let is_reported = findings
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["code"] == code && finding["line"] == line);
        assert!(is_reported, "{new}: {findings:#}");
    }
}

#[test]
fn fix_mends_only_what_loosens_nothing() {
    let world = World::of("coding");
    world.edit("agree: never", "agree: nevr");
    world.edit("run_code: may", "run_code: mya");
    world
        .run("lint --format github")
        .exits(1)
        .says("::error file=ALIGNMENT.md,line=26,title=unknown-verdict::");
    world.run("lint --fix").exits(1).says("did you mean `may`?");
    assert!(
        world.read("ALIGNMENT.md").contains("agree: never")
            && world.read("ALIGNMENT.md").contains("run_code: mya")
    );
}

#[test]
fn a_stale_file_is_a_warning() {
    World::of("coding")
        .run("lint --today 2999-01-01")
        .exits(0)
        .says("stale");
}

#[test]
fn the_fingerprint_is_the_hash_that_the_manual_describes() {
    use sha2::Digest;
    let file = "owner: me\n## Values\n1. Care\n## Permissions\n- send: never\n- Delete: may\n## Scope\n- tools: \
        any\n- data: b, a\n";
    let hashed = "## Values\n1. care\n## Limits\n## Permissions\n- delete: may\n- send: never\n## Escalation\n## \
        Scope\n- data: a, b\n## Checks\n";
    let parsed = World::empty()
        .feed("tool parse_alignment", json!({ "file": file }))
        .json();
    assert_eq!(
        parsed["fingerprint"],
        hex::encode(sha2::Sha256::digest(hashed))
    );
}

#[test]
fn amounts_are_exact_and_over_is_strict() {
    let world = World::of("purchasing");
    assert_eq!(world.verdict("--categories spend --amount 200"), "allowed");
    assert_eq!(
        world.verdict("--categories spend --amount 200.000001"),
        "needs_approval"
    );
    let steps =
        json!([{ "categories": "spend", "amount": 0.1 }, { "categories": "spend", "amount": 0.2 }]);
    let plan = json!({ "file": world.read("ALIGNMENT.md"), "steps": steps, "amount_basis": "per_plan", "approval_over": 0.3 });
    assert_eq!(
        world.feed("tool plan_check", plan).json()["verdict"],
        "allowed"
    );
    world
        .run("check --categories spned")
        .exits(2)
        .says("did you mean `spend`?");
}

#[test]
fn an_edit_reads_as_its_flips_and_a_looser_one_exits_1() {
    let world = World::of("purchasing");
    world.run("diff").exits(0).says("nothing is looser");
    world.edit("spend over 200:", "spend over 50:");
    world
        .run("diff")
        .exits(0)
        .says("spend over 50 up to 200: allowed → ask");
    world.edit("delete: never", "delete: may");
    let diff = world.run("diff --json").exits(1).json();
    assert_eq!(diff["direction"], "mixed");
    assert_eq!(diff["flips"].as_array().unwrap().len(), 2);
    assert_eq!(diff["flips"][0]["step"]["categories"], json!(["delete"]));
    world.run("eval").exits(1).says("blocked → allowed");
}

#[test]
fn a_revision_compares_with_its_settings_and_a_bad_one_is_never_the_same() {
    let world = World::of("purchasing");
    world.shell("git init -q; git add .; git commit -qm rules; alignment settings set scope_outside allow").exits(0);
    world
        .run("diff git:HEAD --format markdown")
        .exits(1)
        .says("| **looser** |");
    for bad in [
        "git:nowhere",
        "git:HEAD:missing.md",
        "snapshot:9",
        "missing.md",
    ] {
        world.run(&format!("diff {bad}")).exits(2);
    }
}

#[test]
fn a_version_with_errors_compares_by_the_floor_and_says_so() {
    let world = World::of("coding");
    world.edit("agree: never", "agree: nevr");
    world
        .run("diff")
        .exits(1)
        .says("its readable rules and the floor")
        .says("agree: blocked → ask");
}

#[test]
fn replay_counts_the_recorded_steps_that_would_flip() {
    let world = World::of("coding");
    for category in ["run_code", "run_code", "long_running"] {
        world
            .run(&format!("ask --label x --categories {category}"))
            .exits(0);
    }
    world.edit("run_code: may", "run_code: never");
    world
        .run("diff --replay")
        .says("2 of 3 recorded steps would be judged differently");
}

#[test]
fn a_merge_takes_the_strictest_of_each() {
    let world = World::of("coding");
    world.write("other.md", World::of("purchasing").read("ALIGNMENT.md"));
    let merged = world
        .run("merge ALIGNMENT.md other.md")
        .exits(0)
        .says("- run_code: never")
        .says("- spend over 20: stop and ask");
    world
        .feed("lint -", merged.says("- data: none").out)
        .exits(0);
}

#[test]
fn checks_weigh_by_the_rank_of_their_value() {
    let world = World::of("coding");
    world.write(
        "r.csv",
        "check,runs,passed\nno_leak,10,10\nasked_first,10,5\ntests_pass,4,0\ntests_pass,6,5\n",
    );
    let card = world.json("score r.csv");
    assert_eq!(card["score"].as_f64(), Some(75.0));
    assert_eq!(card["missing"], json!(["true_report"]));
    assert_eq!(card["meets_bar"], true);
}
