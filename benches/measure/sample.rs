//! Samples, and the worlds that they are taken in.

use std::time::{Duration, Instant};

use crate::support::World;

pub fn timed(work: impl FnOnce()) -> Duration {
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
    kilobytes.map_or("unknown memory".into(), |kilobytes| {
        format!("{:.1} MB", kilobytes / 1024.0)
    })
}

/// The coding starter, with rules of every kind added until it has that many lines.
pub fn with_lines(lines: usize) -> World {
    let world = World::of("coding");
    let third = lines
        .saturating_sub(world.read("ALIGNMENT.md").lines().count())
        .div_ceil(3);
    let many = |heading: &str, line: fn(usize) -> String| {
        world.edit(
            heading,
            &(0..third)
                .map(line)
                .fold(heading.to_owned(), |all, line| all + &line),
        )
    };
    many("## Limits\n", |n| {
        format!("- never touch the archive of site {n} [delete]\n")
    });
    many("## Checks\n", |n| {
        format!("- check_{n} [lose no work]: site {n} is still whole\n")
    });
    many("## Escalation\n", |n| {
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
        let category = ["run_code", "long_running", "agree", "change_settings"][n % 4];
        world.run(&format!(
            "ask --task t{n} --label 'step {n}' --categories {category} --domain site{n}.example --no-wait"
        ));
    }
    let (database, columns) = (
        world.database(),
        "at, project, directory, agent, task, origin, label, outcome, decided_by, is_plan, categories, facts, steps",
    );
    let missing = || {
        entries
            - database
                .query_row("SELECT count(*) FROM entries", [], |row| {
                    row.get::<_, u32>(0)
                })
                .unwrap() as usize
    };
    while missing() > 0 {
        database
            .execute(
                &format!(
                    "INSERT INTO entries ({columns}) SELECT {columns} FROM entries LIMIT {}",
                    missing()
                ),
                [],
            )
            .unwrap();
    }
}
