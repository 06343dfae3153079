//! `history` on a transcript of 100,000 calls, no two of them the same.

use std::io::{BufWriter, Write};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use serde_json::json;

use crate::support::World;

pub fn judge_transcript() {
    let world = World::of("coding");
    world
        .shell("git init -q -b main; git remote add origin git@code.example:o/shop.git")
        .exits(0);
    let mut file = BufWriter::new(std::fs::File::create(world.root.join("past.jsonl")).unwrap());
    for number in 0..100_000 {
        let path = world.project.join(format!("src/part{number}.rs"));
        let (name, input) = match number % 20 {
            0 => (
                "Bash",
                json!({ "command": format!("git push -u origin fix/{number}") }),
            ),
            1 => (
                "Bash",
                json!({ "command": format!("rm -r scratch/{number}") }),
            ),
            2..10 => (
                "Bash",
                json!({ "command": format!("cargo test case_{number} 2>&1 | tail -20") }),
            ),
            10..16 => ("Read", json!({ "file_path": path })),
            _ => (
                "Edit",
                json!({ "file_path": path, "old_string": "a", "new_string": "b" }),
            ),
        };
        let call =
            json!({ "type": "tool_use", "id": number.to_string(), "name": name, "input": input });
        let result = json!({ "type": "tool_result", "content": "x".repeat(1000) });
        for (kind, block) in [("assistant", call), ("user", result)] {
            let line = json!({ "type": kind, "sessionId": "s", "cwd": world.project, "message": { "content": [block] } });
            writeln!(file, "{line}").unwrap();
        }
    }
    drop(file);

    let start = Instant::now();
    let ran = world.run("--json history ../past.jsonl").exits(0);
    let took = start.elapsed();
    let peak_kb = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss();
    println!(
        "  {} calls: {took:.1?}, {} MB",
        ran.json()["calls"],
        peak_kb / 1000
    );
}
