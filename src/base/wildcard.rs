//! The patterns with which an owner names programs and tools.

/// Whether the text is one of the `|`-separated choices, in which `*` stands for anything.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    pattern.split('|').any(|choice| {
        let Some((head, tail)) = choice.split_once('*') else {
            return choice == text;
        };
        let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
        let rest = text
            .strip_prefix(head)
            .and_then(|rest| rest.strip_suffix(end));
        middle
            .split('*')
            .fold(rest, |rest, part| Some(rest?.split_once(part)?.1))
            .is_some()
    })
}
