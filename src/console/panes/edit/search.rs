//! Searching the draft, in any letter case.

use crate::base::Span;
use crate::console::intent::Intent;
use crate::console::widgets::{Buffer, Edit};

/// Every place where the query stands in the text.
pub fn matches<'a>(text: &'a str, query: &'a str) -> impl DoubleEndedIterator<Item = Span> + 'a {
    text.char_indices()
        .filter_map(move |(start, _)| match_at(text, start, query))
}

fn match_at(text: &str, start: usize, query: &str) -> Option<Span> {
    let span = Span::new(start, start + query.len());
    let candidate = text.get(span.range())?;
    if query.is_empty() || !lowercase(candidate).eq(lowercase(query)) {
        return None;
    }
    Some(span)
}

fn lowercase(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

/// Goes to the first match at or after `from`, or round to the text's first.
pub fn forward(buffer: &Buffer, query: &str, from: usize) -> Intent {
    let next = matches(buffer.text(), query).find(|span| span.start >= from);
    go_to(next.or_else(|| matches(buffer.text(), query).next()), query)
}

/// Goes to the last match before the cursor, or round to the text's last.
pub fn backward(buffer: &Buffer, query: &str) -> Intent {
    let previous = matches(buffer.text(), query).rfind(|span| span.start < buffer.cursor());
    go_to(
        previous.or_else(|| matches(buffer.text(), query).next_back()),
        query,
    )
}

fn go_to(found: Option<Span>, query: &str) -> Intent {
    match found {
        Some(span) => Intent::Edit(Edit::move_to(span.start)),
        None if query.is_empty() => Intent::Nothing,
        None => Intent::say("No match."),
    }
}
