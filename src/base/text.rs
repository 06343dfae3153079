//! Small helpers for reading and writing the words of owners and agents.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

/// Stands for text that cannot be known without running something. A variable's name follows it.
pub const UNKNOWN: char = '\u{fffd}';

/// The longest input, in bytes, that is still compared with known words as a possible typo.
const MAX_TYPO_BYTES: usize = 80;

/// How many characters of an input a message quotes.
const EXCERPT_CHARS: usize = 60;

/// Lowercases and treats `_`, `-` and any run of white space as one space.
pub fn fold(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c == '_' || c == '-');
    join(parts.filter(|part| !part.is_empty()), " ").to_lowercase()
}

/// The candidate whose name `typed` is plausibly a typo for, if exactly one is closest.
pub fn nearest<T>(
    typed: &str,
    candidates: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) -> Option<T> {
    // Edit distance is quadratic, so a long input could stall the caller.
    if typed.len() > MAX_TYPO_BYTES {
        return None;
    }
    let typed = fold(typed);
    let mut closest = None;
    let mut least_distance = usize::MAX;
    for (name, item) in candidates {
        let name = fold(name.as_ref());
        let distance = strsim::osa_distance(&typed, &name);
        let tolerance = (name.len() / 3).clamp(1, 3);
        if distance > tolerance {
            continue;
        }
        if distance < least_distance {
            least_distance = distance;
            closest = Some(item);
        } else if distance == least_distance {
            // `pend` is as near to `send` as to `spend`, and a wrong guess would become a wrong fix.
            closest = None;
        }
    }
    closest
}

/// Displays the items with a separator between them.
pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut joined = String::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            joined.push_str(separator);
        }
        // Writing to a string cannot fail.
        let _ = write!(joined, "{item}");
    }
    joined
}

/// Joins the items as alternatives: `a, b or c`.
pub fn one_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", join(rest, ", ")),
        _ => join(items, ""),
    }
}

/// A number with its noun in the singular or plural: `1 error`, `2 errors`, `3 entries`.
pub fn count(n: usize, noun: &str) -> String {
    if n == 1 {
        return format!("1 {noun}");
    }
    match noun.strip_suffix("ry") {
        Some(stem) => format!("{} {stem}ries", thousands(n)),
        None => format!("{} {noun}s", thousands(n)),
    }
}

/// A number with commas between its groups of three digits: `1,208,005`.
pub fn thousands(n: usize) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", thousands(n / 1000), n % 1000),
    }
}

/// A size in the largest decimal unit that it fills: `12 bytes`, `1.5 KB`, `100 MB`.
pub fn byte_size(bytes: u64) -> String {
    for (unit, name) in [(1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "KB")] {
        let whole = bytes / unit;
        let tenths = bytes % unit * 10 / unit;
        match whole {
            0 => {}
            1..10 if tenths > 0 => return format!("{whole}.{tenths} {name}"),
            _ => return format!("{whole} {name}"),
        }
    }
    count(bytes as usize, "byte")
}

/// The start of a long input, for quoting in a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    cut(text, EXCERPT_CHARS)
}

/// The text's first characters, with an ellipsis if it has more.
pub fn cut(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or(text)).into(),
        None => text.into(),
    }
}

/// The start of a text, with each run of white space as one space.
pub fn on_one_line(text: &str, max_chars: usize) -> String {
    join(cut(text.trim_start(), max_chars).split_whitespace(), " ")
}

/// A path's last two parts: `shop/ALIGNMENT.md`.
pub fn short_path(path: &Path) -> String {
    let leading_parts = path.iter().count().saturating_sub(2);
    let tail: PathBuf = path.iter().skip(leading_parts).collect();
    tail.display().to_string()
}

/// The last part of a path, or all of it if it has none. This is a project's name on screen.
pub fn last_part(path: &Path) -> Cow<'_, str> {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
}

/// Whether a terminal would act on the character, reorder text for it, or hide it.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            // The soft hyphen, Mongolian vowel separator, zero-width space and byte order mark.
            '\u{ad}' | '\u{180e}' | '\u{200b}' | '\u{feff}'
            // Direction marks.
            | '\u{61c}' | '\u{200e}' | '\u{200f}'
            // Line and paragraph separators, direction embeddings and overrides.
            | '\u{2028}'..='\u{202e}'
            // The word joiner, invisible operators and direction isolates.
            | '\u{2060}'..='\u{206f}'
            // Tag characters, which can spell a whole message invisibly.
            | '\u{e0000}'..='\u{e007f}'
        )
}

/// Spells out control, escape and direction characters, so that text stays text.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_hidden(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_between_two_words_is_not_guessed() {
        let words = [("send", 1), ("spend", 2), ("delete", 3)];
        assert_eq!(nearest("delte", words), Some(3));
        assert_eq!(nearest("pend", words), None);
        assert_eq!(nearest("purchase", words), None);
    }

    #[test]
    fn escapes_and_direction_marks_become_visible() {
        assert_eq!(visible("a\u{1b}[2J\u{202e}b\n"), r"a\u{1b}[2J\u{202e}b\n");
        assert_eq!(visible("naïve 日本"), "naïve 日本");
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!(count(1, "entry"), "1 entry");
        assert_eq!(count(1_208_005, "entry"), "1,208,005 entries");
        assert_eq!(count(2, "day"), "2 days");
    }
}
