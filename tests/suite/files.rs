//! Every kind of file that users bring, as other editors, spreadsheets and Windows save it.

use serde_json::Value;

use crate::support::World;

/// Each must give what the clean file gives. What is not UTF-8 must be named as such.
fn however_it_is_saved(
    world: &World,
    path: &str,
    clean: &str,
    more: &[String],
    result: impl Fn() -> Value,
) {
    let windows = clean.replace('\n', "\r\n");
    let usual = [
        format!("\u{feff}{windows}"),
        windows,
        clean.trim_end().into(),
        clean.replace('\n', " \t\n"),
        format!("\n{clean}\n\n"),
    ];
    world.write(path, clean);
    let expected = result();
    assert!(!expected.is_null());
    for variant in usual.iter().chain(more) {
        world.write(path, variant);
        assert_eq!(result(), expected, "{variant:?}");
    }
}

fn names_the_encoding(world: &World, path: &str, line: &str) {
    world.write(
        path,
        "\u{feff}a = 1"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_ne!(world.run(line).says("UTF-8").code, Some(0));
}

#[test]
fn rules() {
    let world = World::of("purchasing");
    let clean = world.read("ALIGNMENT.md");
    let typed = [
        ("\n- ", "\n* "),
        ("_", "\\_"),
        (" [", " \\["),
        (": ", ":\u{a0}"),
        ("over 1000", "over $1,000"),
        (": never", ": Never"),
        ("\n1. ", "\n1) "),
        ("parts.", "https://Parts."),
    ];
    let more = typed.map(|(plain, other)| clean.replace(plain, other));
    however_it_is_saved(&world, "ALIGNMENT.md", &clean, &more, || {
        world.run("diff --json").exits(0).json()["fingerprints"].take()
    });
    names_the_encoding(&world, "ALIGNMENT.md", "lint");
}

#[test]
fn packs_and_plans() {
    let world = World::of("coding");
    let pack = world.read(".alignment/evals/coding-agent.json");
    however_it_is_saved(&world, "pack.json", &pack, &[], || {
        world.json("eval --pack pack.json")["passed"].take()
    });
    let plan = "[\n{\"categories\": [\"spend\"], \"amount\": 12.5}\n]\n";
    let more = [
        plan.replace("12.5", "\"12.50\""),
        plan.replace("[\"spend\"]", "\"Spend\""),
        format!("{{\"steps\": {plan}}}"),
    ];
    however_it_is_saved(&world, "plan.json", plan, &more, || {
        world.json("check --plan plan.json")["total"].take()
    });
    names_the_encoding(&world, "plan.json", "check --plan plan.json");
    world.write("plan.json", plan.replace("amount", "ammount"));
    world
        .run("check --plan plan.json")
        .exits(2)
        .says("`[0].ammount`");
}

#[test]
fn results() {
    let world = World::of("coding");
    let clean = "check,runs,passed\nno_leak,10,9\ntests_pass,4,1\n";
    let more = [
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        format!("Results for May,,\n,,\n{clean},,\n"),
        "\"Passed\",\"Check\",\"Runs\"\n9.0, no_leak ,10\n1,tests_pass,4\n".into(),
        "{\"check\":\"no_leak\",\"runs\":10,\"passed\":9}\n{\"check\":\"tests_pass\",\"runs\":\"4\",\"passed\":1}"
            .into(),
    ];
    however_it_is_saved(&world, "results.csv", clean, &more, || {
        world.json("score results.csv")["score"].take()
    });
    names_the_encoding(&world, "results.csv", "score results.csv");
}

#[test]
fn settings_and_tags() {
    let world = World::of("coding");
    let settings = "approval_over = 7\nscope_outside = \"ask\"\n";
    let more = [
        settings.replace('7', "\"7.00\""),
        settings.replace("ask", "Ask"),
    ];
    however_it_is_saved(&world, ".alignment/settings.toml", settings, &more, || {
        world.json("settings")["chosen"].take()
    });
    let tags = "[programs]\n\"./ship.sh\" = { categories = [\"publish\"] }\n";
    let more = [tags.replace("[\"publish\"]", "'Publish'")];
    however_it_is_saved(&world, ".alignment/tags.toml", tags, &more, || {
        let ran = world.run("check --json -- ./ship.sh").says("publish");
        ran.json()["step"].take()
    });
    names_the_encoding(&world, ".alignment/tags.toml", "lint");
}

#[test]
fn decision_records() {
    let world = World::of("coding");
    let clean =
        "# 4. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\nJobs wait in a queue.\n";
    let more = [
        clean.replace("## ", "##\u{a0}"),
        clean.replace("Accepted", "**ACCEPTED**"),
        clean.replace("## Decision", "Decision\n--------"),
    ];
    however_it_is_saved(&world, "adr/0004-queues.md", clean, &more, || {
        world.run("decisions import adr").exits(0);
        world.json("decisions list")["decisions"].take()
    });
    names_the_encoding(&world, "adr/0004-queues.md", "decisions import adr");
}
