//! Finds the body of a private key in PEM form.

use std::ops::Range;

use super::source::Source;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut is_in_key = false;
    let mut label_end = 0;
    for run in source.runs(|c| c.is_ascii_alphanumeric() || "+/=".contains(c)) {
        let marker = source.after(run.start.saturating_sub("-----".len()));
        if marker.starts_with(BEGIN) || marker.starts_with(END) {
            let label = source.run(run.end, |c| c.is_ascii_alphanumeric() || c == ' ');
            is_in_key = marker.starts_with(BEGIN) && source.slice(&label).contains("PRIVATE KEY");
            label_end = label.end;
        } else if run.start >= label_end {
            let line = without_escape(source, run);
            let is_secret = if is_in_key {
                is_key_line(source, &line)
            } else {
                is_stray_line(source, &line)
            };
            if is_secret {
                secrets.push(line);
            }
        }
    }
    secrets
}

/// Leaves out the `n` of a `\n`, with which JSON and `printf` break a key's lines.
fn without_escape(source: &Source<'_>, run: Range<usize>) -> Range<usize> {
    let is_escape = source.before(run.start).ends_with('\\') && source.slice(&run).starts_with('n');
    run.start + usize::from(is_escape)..run.end
}

/// Anyone can put the two marker lines around commands, so each line must look like part of a key.
fn is_key_line(source: &Source<'_>, line: &Range<usize>) -> bool {
    let text = source.slice(line);
    let next = source.after(line.end);
    let is_last = next
        .strip_prefix("\\n")
        .unwrap_or(next)
        .trim_start_matches(['\r', '\n', ' ', '+'])
        .starts_with(END);
    let is_unlike_command = text.ends_with('=') || is_encoded(text);
    (text.len() >= 16 && is_encoded(text)) || (is_last && (source.is_prose() || is_unlike_command))
}

/// A diff or an excerpt can show lines of a key without its first line.
fn is_stray_line(source: &Source<'_>, line: &Range<usize>) -> bool {
    let before = source.before(line.start).trim_end_matches([' ', '-']);
    let after = source.after(line.end);
    let is_whole_line = (before.is_empty() || before.ends_with('\n'))
        && (after.is_empty() || after.starts_with(['\r', '\n']));
    source.is_prose() && is_whole_line && line.len() >= 60 && is_encoded(source.slice(line))
}

/// Two in five characters of base64 are capitals. A path or a program has few.
fn is_encoded(text: &str) -> bool {
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    capitals > 0 && capitals * 6 >= text.len()
}
