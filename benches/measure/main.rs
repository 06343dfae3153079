//! Measures the release binary from outside, as its users meet it. `docs/performance.md` has the method and the
//! figures.
//!
//! `cargo bench` runs every measure of speed, and `cargo bench -- NAME` one. The two of accuracy take a labelled set.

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
mod hook;
mod sample;

const SPEEDS: [(&str, fn()); 8] = [
    ("hook", hook::cost),
    ("keys", console::key_to_frame),
    ("start", console::first_frame),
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
    match arguments
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .as_slice()
    {
        ["tagger", path] => accuracy::tagger(path),
        ["decisions", path] => accuracy::decisions(path),
        names => {
            let is_known = |name: &&str| SPEEDS.iter().any(|(known, _)| known == name);
            assert!(
                names.iter().all(is_known),
                "name any of {:?}, `tagger FILE` or `decisions FILE`",
                SPEEDS.map(|(name, _)| name)
            );
            for (name, measure) in SPEEDS
                .iter()
                .filter(|(name, _)| names.is_empty() || names.contains(name))
            {
                println!("\n{name}");
                measure();
            }
        }
    }
}
