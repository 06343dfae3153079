//! What inspecting and copying 100 files of 10 KB adds to a hook call.

use crate::sample::{spread, timed};
use crate::support::World;

pub fn keep_a_copy() {
    let world = World::within(env!("CARGO_TARGET_TMPDIR").as_ref());
    world
        .shell("git init -q; alignment init --role coding --owner Bench; git add -A; git commit -qm first")
        .exits(0);
    for command in ["ls notes", "rm -r notes"] {
        let payload = world.shell_call("claude", command);
        let mut times = Vec::new();
        for round in 0..100 {
            // New contents each time, because one that is kept already is not copied again.
            for number in 0..100 {
                let line = format!("{round:4} {number:4}\n");
                world.write(&format!("notes/{number}.md"), line.repeat(1000));
            }
            times.push(timed(|| {
                world.feed("hook claude", &payload).exits(0);
            }));
        }
        println!("  {command}: {}", spread(&times, 95));
    }
    let kept = world.json("undo --list");
    assert_eq!(kept["copies"][0]["files"], 100);
}
