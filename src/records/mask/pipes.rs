//! Finds a password that is piped to a program which says that it reads one: `echo x | sudo -S true`.

use std::ops::Range;

use super::source::Source;
use super::values::{is_stand_in, value_at};

const READERS: &[&str] = &["--password-stdin", "--with-token", "chpasswd", "sudo -S "];

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for (offset, echo) in source.text.match_indices("echo ") {
        let rest = source.after(offset + echo.len());
        let start = source.offset_of(rest.strip_prefix("-n ").unwrap_or(rest));
        let value = value_at(source, start);
        let after = source
            .after(value.range.end)
            .trim_start_matches(['"', '\'', ' ']);
        let Some(piped) = after.strip_prefix('|') else {
            continue;
        };
        let reader = source.run(source.offset_of(piped), |c| !"|;&\n".contains(c));
        let reads_secret = READERS
            .iter()
            .any(|sign| source.slice(&reader).contains(sign));
        // `echo reboot | sudo -S sh` can run what it is given.
        if reads_secret && !is_stand_in(source, &value) && !source.may_run(&value.range) {
            secrets.push(value.range);
        }
    }
    secrets
}
