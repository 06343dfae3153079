//! Samples, and the worlds that they are taken in.

use std::time::{Duration, Instant};

use crate::support::World;

pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn percentile(times: &[Duration], share: usize) -> Duration {
    let mut times = times.to_vec();
    times.sort();
    times[(times.len() * share).div_ceil(100) - 1]
}

pub fn spread(times: &[Duration], share: usize) -> String {
    format!(
        "median {:.1?}, p{share} {:.1?}",
        percentile(times, 50),
        percentile(times, share)
    )
}

/// The most memory that a running process has had.
pub fn peak_memory(process: u32) -> String {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .replace("kB", "")
            .trim()
            .parse::<f64>()
            .ok()
    });
    match kilobytes {
        Some(kilobytes) => format!("{:.1} MB", kilobytes / 1024.0),
        None => "unknown memory".into(),
    }
}

/// Inserts `count` numbered rules under the heading.
fn add_rules(world: &World, count: usize, heading: &str, rule: fn(usize) -> String) {
    let rules: String = (0..count).map(rule).collect();
    world.edit(heading, &format!("{heading}{rules}"));
}

/// The coding starter, with rules of every kind added until it has that many lines.
pub fn with_lines(lines: usize) -> World {
    let world = World::of("coding");
    let third = lines
        .saturating_sub(world.read("ALIGNMENT.md").lines().count())
        .div_ceil(3);
    add_rules(&world, third, "## Limits\n", |n| {
        format!("- never touch the archive of site {n} [delete]\n")
    });
    add_rules(&world, third, "## Checks\n", |n| {
        format!("- check_{n} [lose no work]: site {n} is still whole\n")
    });
    add_rules(&world, third, "## Escalation\n", |n| {
        format!(
            "- {} over {}: stop and ask\n",
            ["spend", "send", "run_code"][n % 3],
            100 + n
        )
    });
    world.run("accept --yes").exits(0);
    world
}

/// 200 different real entries, copied until there are that many.
pub fn fill_ledger(world: &World, entries: usize) {
    for n in 0..200 {
        let category = ["run_code", "long_running", "agree", "agree"][n % 4];
        world.run(&format!(
            "ask --task t{n} --label 'step {n}' --categories {category} --domain site{n}.example --no-wait"
        ));
    }
    let database = world.database();
    let columns = "at, project, directory, agent, task, origin, label, outcome, decided_by, is_plan, categories, facts, steps";
    loop {
        let count: u32 = database
            .query_row("SELECT count(*) FROM entries", [], |row| row.get(0))
            .unwrap();
        let missing = entries - count as usize;
        if missing == 0 {
            break;
        }
        let copy = format!(
            "INSERT INTO entries ({columns}) SELECT {columns} FROM entries LIMIT {missing}"
        );
        database.execute(&copy, []).unwrap();
    }
}
