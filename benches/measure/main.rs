//! Measures the release binary from outside, as its users meet it. `docs/performance.md` has the method and the
//! figures.
//!
//! `cargo bench` runs every measure of speed, and `cargo bench -- NAME` one. Those of accuracy take a labelled set.

#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

// The tests use more of it.
#[allow(unused)]
#[path = "../../tests/suite/support/mod.rs"]
mod support;

mod accuracy;
mod bulk;
mod console;
mod history;
mod hook;
mod incidents;
mod losses;
mod sample;
mod tasks;
mod undo;

const SPEEDS: [(&str, fn()); 12] = [
    ("hook", hook::cost),
    ("losses", losses::look_at_disk),
    ("undo", undo::keep_a_copy),
    ("history", history::judge_transcript),
    ("keys", console::key_to_frame),
    ("start", console::first_frame),
    ("tasks", tasks::list_and_story),
    ("asks", console::ask_and_answer),
    ("idle", console::idle),
    ("replay", bulk::replay),
    ("serve", bulk::serve),
    ("aap", bulk::verify_traces),
];

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments.as_slice() {
        ["tagger", path] => accuracy::tagger(path),
        ["incidents", path] => incidents::judge_all(path),
        ["decisions", path] => accuracy::decisions(path),
        names => measure_speeds(names),
    }
}

/// Runs the named measures of speed, or all of them if none is named.
fn measure_speeds(names: &[&str]) {
    let known = SPEEDS.map(|(name, _)| name);
    assert!(
        names.iter().all(|name| known.contains(name)),
        "name any of {known:?}, `tagger FILE`, `incidents FILE` or `decisions FILE`"
    );
    for (name, measure) in SPEEDS {
        if names.is_empty() || names.contains(&name) {
            println!("\n{name}");
            measure();
        }
    }
}
