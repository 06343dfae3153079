//! Hook calls that must look at the disk and at git, in a repository of 10,000 files.

use crate::sample::{spread, timed};
use crate::support::World;

const COMMANDS: [&str; 5] = [
    "rm -rf dist node_modules",
    "find . -name __pycache__ -exec rm -rf {} +",
    "git checkout src",
    "npm run build",
    "git push",
];

pub fn look_at_disk() {
    let world = World::within(env!("CARGO_TARGET_TMPDIR").as_ref());
    for number in 0..10_000 {
        world.write(&format!("src/{}/{number}.py", number % 200), "pass\n");
    }
    for number in 0..1000 {
        world.write(&format!("node_modules/{}/{number}.js", number % 50), "");
    }
    world.write("dist/app.js", "");
    world.write("src/0/__pycache__/0.pyc", "");
    world.write(".gitignore", "dist\nnode_modules\n__pycache__\n");
    world.write(
        "package.json",
        r#"{"scripts": {"build": "rm -rf dist && tsc"}}"#,
    );
    // Git reads a file again each time if it was written in the same second as the index.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    world.shell("git init -q; alignment init --role coding --owner Bench; git add -A; git commit -qm first").exits(0);
    for command in COMMANDS {
        let payload = world.shell_call("claude", command);
        let mut times = Vec::new();
        for _ in 0..100 {
            times.push(timed(|| {
                world.feed("hook claude", &payload).exits(0);
            }));
        }
        println!("  {command}: {}", spread(&times, 95));
    }
}
