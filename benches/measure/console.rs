//! The console in a pseudo-terminal: from what is done to it, until its screen shows that.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sample::{fill_ledger, peak_memory, spread, timed, with_lines};
use crate::support::{Terminal, World};

fn waiting_agents(world: &World, count: usize) -> Vec<crate::support::Running> {
    (0..count)
        .map(|n| world.start(&format!("ask --label idle-{n} --categories send")))
        .collect()
}

fn in_queue(world: &World) -> Terminal {
    let mut console = Terminal::console(world, &["open", "--pane", "queue"]);
    console.shows("Waiting");
    console
}

/// Times a key from its press until the cursor's row shows the text.
fn time_key(console: &mut Terminal, key: &str, shown: &str) -> Duration {
    std::thread::sleep(Duration::from_millis(40));
    timed(|| {
        console.press(key).until(shown, |screen| {
            let (cursor_row, _) = screen.cursor_position();
            let row = screen.rows(0, 40).nth(cursor_row.into());
            row.is_some_and(|row| row.contains(shown))
        });
    })
}

pub fn key_to_frame() {
    for (lines, packs) in [(200, 1), (2000, 1), (200, 10)] {
        let world = with_lines(lines);
        let mut pack: Value =
            serde_json::from_str(&world.read(".alignment/evals/coding-agent.json")).unwrap();
        for copy in 1..packs {
            pack["name"] = format!("copy-{copy}").into();
            world.write(
                &format!(".alignment/evals/copy-{copy}.json"),
                pack.to_string(),
            );
        }
        let mut console = Terminal::console(&world, &[]);
        console
            .resize(140, 40)
            .shows("Verdicts")
            .press("/0: stop and ask\r/over 20:\rlllllli")
            .shows("TYPING")
            .reads_it();
        // Each key changes an amount, so lint, flips and the pack are all redone.
        let mut times = Vec::new();
        for _ in 0..250 {
            times.push(time_key(&mut console, "1", "spend over 210:"));
            times.push(time_key(&mut console, "\x7f", "spend over 20:"));
        }
        println!(
            "  {lines} lines, {packs} x the pack: {}",
            spread(&times, 99)
        );
    }
}

pub fn first_frame() {
    let world = World::of("coding");
    fill_ledger(&world, 1_000_000);
    let mut starts = Vec::new();
    for _ in 0..40 {
        let start = Instant::now();
        let mut console = Terminal::console(&world, &[]);
        console.shows("BROWSING");
        starts.push(start.elapsed());
    }
    println!(
        "  to the first frame, 1,000,000 entries: {}",
        spread(&starts, 95)
    );
    let mut console = Terminal::console(&world, &["open", "--pane", "activity"]);
    console.shows("Tasks").press("a").shows("· 1000000 ·");
    let mut jumps = Vec::new();
    for _ in 0..20 {
        jumps.push(timed(|| console.press("G").shows("· 1 ·")));
        jumps.push(timed(|| console.press("\x1b[H").shows("· 1000000 ·")));
    }
    println!("  to the other end of Activity: {}", spread(&jumps, 95));
}

pub fn ask_and_answer() {
    for waiting in [19, 199] {
        let world = World::of("coding");
        let _agents = waiting_agents(&world, waiting);
        let mut console = in_queue(&world);
        let mut to_screen = Vec::new();
        let mut to_agent = Vec::new();
        for n in 0..60 {
            console.shows(&format!("Queue ({waiting})"));
            std::thread::sleep(Duration::from_millis(n));
            let start = Instant::now();
            let agent = world.start(&format!("ask --label timed-{n} --categories delete"));
            console.shows(&format!("Queue ({})", waiting + 1));
            to_screen.push(start.elapsed());
            console
                .press(&format!("\x1b[H{}", "j".repeat(waiting)))
                .shows("delete: with approval")
                .reads_it();
            std::thread::sleep(Duration::from_millis(n));
            to_agent.push(timed(|| {
                console.press("y");
                agent.finish().exits(0);
            }));
        }
        println!(
            "  {} waiting: ask to screen {}; answer to agent {}",
            waiting + 1,
            spread(&to_screen, 95),
            spread(&to_agent, 95)
        );
    }
}

/// The CPU time that all of a process's threads have used so far.
fn cpu_nanoseconds(process: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let mut total = 0.0;
    for thread in threads.flatten() {
        // A thread may end between the listing and the read.
        let Ok(statistics) = std::fs::read_to_string(thread.path().join("schedstat")) else {
            continue;
        };
        if let Some(field) = statistics.split(' ').next()
            && let Ok(nanoseconds) = field.parse::<f64>()
        {
            total += nanoseconds;
        }
    }
    total
}

/// The share of a core that all of a process's threads take over ten seconds.
fn load(process: u32) -> String {
    std::thread::sleep(Duration::from_secs(12));
    let before = cpu_nanoseconds(process);
    std::thread::sleep(Duration::from_secs(10));
    format!(
        "{:.2}% of a core, {}",
        (cpu_nanoseconds(process) - before) / 1e8,
        peak_memory(process)
    )
}

pub fn idle() {
    let world = World::of("coding");
    println!(
        "  the console: {}",
        load(in_queue(&world).child.process_id().unwrap())
    );
    println!(
        "  a waiting agent: {}",
        load(waiting_agents(&world, 1)[0].child().id())
    );
}
