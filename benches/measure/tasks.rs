//! The task list and one task's story, in a large ledger.

use std::time::{Duration, Instant};

use crate::support::{Terminal, World};

const TASKS: u32 = 5000;
const ENTRIES: u32 = 1_000_000;
const ROUNDS: usize = 20;

/// Spreads copies of one call over the tasks, by turns, so that no task's entries lie together.
fn fill(world: &World) {
    world.feed("hook claude", world.shell_call("claude", "cargo test"));
    let columns = "project, directory, agent, origin, label, outcome, decided_by, snapshot, is_plan, categories, facts, steps";
    let sql = format!(
        "CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {ENTRIES})
            SELECT i FROM n;
        INSERT INTO entries (at, task, call, {columns})
            SELECT at, 'task-' || (i % {TASKS}), i, {columns} FROM n, entries WHERE id = 1;
        INSERT INTO tasks (task, agent, directory, first_entry, last_at)
            SELECT 'task-' || i, agent, directory, i + 2, at + {TASKS} - i FROM n, entries WHERE id = 1 AND i < {TASKS};
        INSERT INTO task_details (task, agent, project, title, branch)
            SELECT 'task-' || i, agent, project, 'job ' || i, 'main' FROM n, entries WHERE id = 1 AND i < {TASKS};"
    );
    world.database().execute_batch(&sql).unwrap();
}

fn time_until(console: &mut Terminal, keys: &str, text: &str) -> Duration {
    let began = Instant::now();
    console.press(keys).shows(text);
    began.elapsed()
}

pub fn list_and_story() {
    let world = World::of("coding");
    fill(&world);
    let mut lists = Vec::new();
    let mut stories = Vec::new();
    for _ in 0..ROUNDS {
        let mut console = Terminal::console(&world, &[]);
        console.shows("BROWSING").reads_it();
        lists.push(time_until(&mut console, "5", "job 0 · 200 calls"));
        stories.push(time_until(&mut console, "j", "job 1 · 200 calls"));
    }
    for (name, mut times) in [("the task list", lists), ("a story", stories)] {
        times.sort();
        println!(
            "{name}: median {:.1?}, slowest {:.1?}",
            times[ROUNDS / 2],
            times[ROUNDS - 1]
        );
    }
}
