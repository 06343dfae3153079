//! The console in a pseudo-terminal: from what is done to it, until its screen shows that.

use std::time::Duration;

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
        let key = |n: usize| {
            let (key, shown) = if n.is_multiple_of(2) {
                ("1", "spend over 210:")
            } else {
                ("\x7f", "spend over 20:")
            };
            std::thread::sleep(Duration::from_millis(40));
            timed(|| {
                _ = console.press(key).until(shown, |screen| {
                    screen
                        .rows(0, 40)
                        .nth(screen.cursor_position().0.into())
                        .is_some_and(|row| row.contains(shown))
                })
            })
        };
        println!(
            "  {lines} lines, {packs} x the pack: {}",
            spread(&(0..500).map(key).collect::<Vec<_>>(), 99)
        );
    }
}

pub fn first_frame() {
    let world = World::of("coding");
    fill_ledger(&world, 1_000_000);
    let start = |_| {
        let mut console = None;
        timed(|| {
            _ = console
                .insert(Terminal::console(&world, &[]))
                .shows("BROWSING")
        })
    };
    println!(
        "  to the first frame, 1,000,000 entries: {}",
        spread(&(0..40).map(start).collect::<Vec<_>>(), 95)
    );
    let mut console = Terminal::console(&world, &["open", "--pane", "activity"]);
    console.shows("· 1000000 ·");
    let jump = |n: usize| {
        timed(|| {
            _ = console
                .press(["G", "\x1b[H"][n % 2])
                .shows(["· 1 ·", "· 1000000 ·"][n % 2])
        })
    };
    println!(
        "  to the other end of Activity: {}",
        spread(&(0..40).map(jump).collect::<Vec<_>>(), 95)
    );
}

pub fn ask_and_answer() {
    for waiting in [19, 199] {
        let world = World::of("coding");
        let _agents = waiting_agents(&world, waiting);
        let mut console = in_queue(&world);
        let (mut to_screen, mut to_agent) = (Vec::new(), Vec::new());
        for n in 0..60 {
            console.shows(&format!("Queue ({waiting})"));
            std::thread::sleep(Duration::from_millis(n));
            let mut agent = None;
            to_screen.push(timed(|| {
                agent = Some(world.start(&format!("ask --label timed-{n} --categories delete")));
                console.shows(&format!("Queue ({})", waiting + 1));
            }));
            console
                .press(&format!("\x1b[H{}", "j".repeat(waiting)))
                .shows("delete: with approval")
                .reads_it();
            std::thread::sleep(Duration::from_millis(n));
            to_agent.push(timed(|| {
                _ = (console.press("y"), agent.unwrap().finish().exits(0))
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

/// The share of a core that all of a process's threads take over ten seconds.
fn load(process: u32) -> String {
    let nanoseconds = || -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{process}/task"))
            .unwrap()
            .flatten();
        threads
            .filter_map(|thread| {
                std::fs::read_to_string(thread.path().join("schedstat"))
                    .ok()?
                    .split(' ')
                    .next()?
                    .parse::<f64>()
                    .ok()
            })
            .sum()
    };
    std::thread::sleep(Duration::from_secs(12));
    let before = nanoseconds();
    std::thread::sleep(Duration::from_secs(10));
    format!(
        "{:.2}% of a core, {}",
        (nanoseconds() - before) / 1e8,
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
