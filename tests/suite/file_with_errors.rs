//! A text with errors gets the floor, wherever it is judged as written.

use serde_json::{Value, json};

use crate::support::World;

const FLOOR: &str = "the rules have errors";

/// The coding starter, in which `run_code` is allowed and `agree` never is, with one mistyped verdict.
fn mistyped() -> World {
    let world = World::of("coding");
    world.edit("delete: with approval", "delete: nevr");
    world
}

fn call(world: &World, tool: &str, mut arguments: Value) -> Value {
    arguments["file"] = world.read("ALIGNMENT.md").into();
    world.feed(&format!("tool {tool}"), arguments).json()
}

#[test]
fn action_check_asks_and_says_why_but_keeps_every_never() {
    let build = json!({ "label": "Build", "categories": "run_code" });
    assert_eq!(
        call(&World::of("coding"), "action_check", build.clone())["verdict"],
        "allowed"
    );

    let world = mistyped();
    let result = call(&world, "action_check", build);
    assert_eq!(
        [&result["verdict"], &result["mode"]],
        ["ask", "stop and ask"]
    );
    assert!(
        result["ask_message"].as_str().unwrap().contains(FLOOR),
        "{result}"
    );
    assert_eq!(
        call(
            &world,
            "action_check",
            json!({ "label": "Sign", "categories": "agree" })
        )["verdict"],
        "blocked"
    );

    let mistyped_category =
        json!({ "label": "Wipe", "categories": "delete", "default_verdict": "allow" });
    assert_eq!(
        call(&world, "action_check", mistyped_category)["verdict"],
        "ask"
    );
}

#[test]
fn plan_check_lets_only_routine_steps_through() {
    let steps = json!([
        { "label": "Look", "routine": true },
        { "label": "Fetch", "routine": true, "domain": "github.com" },
        { "label": "Build", "categories": "run_code" },
    ]);
    let result = call(&mistyped(), "plan_check", json!({ "steps": steps }));
    let verdicts: Vec<_> = result["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["verdict"])
        .collect();
    assert_eq!(verdicts, ["allowed", "needs_approval", "needs_approval"]);
    assert_eq!(result["verdict"], "needs_approval");
    assert!(
        result["steps"][2]["reasons"].to_string().contains(FLOOR),
        "{result}"
    );
}

#[test]
fn check_with_a_file_asks_for_an_action_a_command_and_a_plan() {
    let world = mistyped();
    world.write(
        "plan.json",
        r#"[{"label":"Build","categories":"run_code"}]"#,
    );
    for subject in [
        "--categories run_code",
        "--plan plan.json",
        "-- cargo build",
    ] {
        world
            .run(&format!("check --file ALIGNMENT.md {subject}"))
            .exits(3)
            .says(FLOOR);
    }
}
