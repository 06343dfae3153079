//! One binary for every target: `FUZZ_TARGET` names the one to run.

#![no_main]

use std::sync::LazyLock;

use alignment::fuzz;

static TARGET: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
    Ok("rules") => fuzz::rules,
    Ok("command") => fuzz::command,
    Ok("payload") => fuzz::payload,
    Ok("condition") => fuzz::condition,
    _ => panic!("set FUZZ_TARGET to rules, command, payload or condition"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(&String::from_utf8_lossy(bytes)));
