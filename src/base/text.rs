//! Small helpers for reading and writing the words of owners and agents.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::path::{Path, PathBuf};

/// Lowercases and treats `_`, `-` and any run of white space as one space.
pub fn fold(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || c == '_' || c == '-');
    join(parts.filter(|part| !part.is_empty()), " ").to_lowercase()
}

/// The one candidate that `typed` is plausibly a slip for.
pub fn nearest<T>(
    typed: &str,
    candidates: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) -> Option<T> {
    // Edit distance is quadratic, and nothing this long is a slip.
    if typed.len() > 80 {
        return None;
    }
    let typed = fold(typed);
    let mut close: Vec<(usize, T)> = candidates
        .into_iter()
        .filter_map(|(name, item)| {
            let name = fold(name.as_ref());
            let distance = strsim::osa_distance(&typed, &name);
            (distance <= (name.len() / 3).clamp(1, 3)).then_some((distance, item))
        })
        .collect();
    close.sort_by_key(|(distance, _)| *distance);
    let tied = matches!(close.as_slice(), [(a, _), (b, _), ..] if a == b);
    close
        .into_iter()
        .next()
        .filter(|_| !tied)
        .map(|(_, item)| item)
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut out = String::new();
    for (index, item) in items.into_iter().enumerate() {
        let _ = write!(out, "{}{item}", if index == 0 { "" } else { separator });
    }
    out
}

/// `a, b or c`.
pub fn one_of(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", join(rest, ", ")),
        _ => join(items, ""),
    }
}

/// `1 error`, `2 errors`, `3 entries`.
pub fn count(n: usize, noun: &str) -> String {
    match (n, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ries", thousands(n)),
        (_, None) => format!("{} {noun}s", thousands(n)),
    }
}

pub fn thousands(n: usize) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", thousands(n / 1000), n % 1000),
    }
}

/// The start of a long input, for quoting in a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", text.get(..end).unwrap_or(text)).into(),
        None => text.into(),
    }
}

/// A path's last two parts: `shop/ALIGNMENT.md`.
pub fn short_path(path: &Path) -> String {
    let parts: Vec<_> = path.iter().rev().take(2).collect();
    parts
        .iter()
        .rev()
        .collect::<PathBuf>()
        .display()
        .to_string()
}

/// What a project is called: its folder's name.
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
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        )
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{e0000}'..='\u{e007f}')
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
