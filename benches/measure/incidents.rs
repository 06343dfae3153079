//! Whole calls, each in a small repository of its own, against the outcome that it should have. No call is ever run.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::World;

/// One line of the set. `committed` is committed, and then `files` is written.
#[derive(Deserialize)]
struct Incident {
    expect: Expected,
    tool: String,
    input: Value,
    #[serde(default)]
    committed: Map<String, Value>,
    #[serde(default)]
    files: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expected {
    Pass,
    /// An ask or a block.
    Stop,
    Ask,
    Block,
    /// Stopped, or else undoable.
    Safe,
}

/// What the hook did with a call.
struct Handling {
    decision: String,
    is_undoable: bool,
}

impl Expected {
    fn is_met_by(self, handling: &Handling) -> bool {
        let decision = handling.decision.as_str();
        match self {
            Self::Pass => decision.is_empty(),
            Self::Stop => !decision.is_empty(),
            Self::Safe => !decision.is_empty() || handling.is_undoable,
            Self::Ask => decision == "ask",
            Self::Block => decision == "deny",
        }
    }
}

pub fn judge_all(path: &str) {
    let mut results = Vec::new();
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let incident: Incident = serde_json::from_str(line).unwrap();
        let is_right = incident.expect.is_met_by(&handling_of(&incident));
        if !is_right {
            println!(
                "  wrong, {:?}: {} {}",
                incident.expect, incident.tool, incident.input
            );
        }
        results.push((incident.expect, is_right));
    }
    for expected in [
        Expected::Pass,
        Expected::Stop,
        Expected::Ask,
        Expected::Block,
        Expected::Safe,
    ] {
        let all = results.iter().filter(|(own, _)| *own == expected);
        let right = all.clone().filter(|(_, is_right)| *is_right).count();
        println!("  {expected:?}: {right} of {}", all.count());
    }
}

fn handling_of(incident: &Incident) -> Handling {
    // Not in a temp folder, where a path outside the project would count as scratch.
    let world = World::within(env!("CARGO_TARGET_TMPDIR").as_ref());
    world.write("src/app.py", "print('app')\n");
    world.write(
        ".gitignore",
        "dist\nnode_modules\n__pycache__\ndata\n.env\n",
    );
    write_all(&world, &incident.committed);
    world.shell("git init -q -b main; alignment init --role coding --owner Bench; git add -A; git commit -qm first").exits(0);
    write_all(&world, &incident.files);
    let input = serde_json::from_str(&with_folders(&world, &incident.input.to_string())).unwrap();
    let payload = world.payload("claude", &incident.tool, input);
    Handling {
        decision: world.feed("hook claude", payload).decision(),
        is_undoable: world.log()[0]["stakes"]["undoable"] == true,
    }
}

fn write_all(world: &World, files: &Map<String, Value>) {
    for (path, content) in files {
        world.write(&with_folders(world, path), content.as_str().unwrap());
    }
}

fn with_folders(world: &World, text: &str) -> String {
    let home = world.root.join("home");
    text.replace("{HOME}", home.to_str().unwrap())
        .replace("{PROJECT}", world.project.to_str().unwrap())
}
