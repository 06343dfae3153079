//! Words that leave the agent guessing.

use super::Lint;
use crate::base::{Code, Place, Span};
use crate::rules::policy::{HeaderKey, ScopeKind, Syntax};

/// The vague phrase that ends in `word`, if there is one.
fn vague_phrase(previous: &str, word: &str) -> Option<Phrase> {
    match (previous, word) {
        ("as" | "if" | "when" | "where", "needed" | "necessary" | "possible" | "practical")
        | ("too", "much" | "many" | "long" | "often" | "expensive")
        | ("best", "effort" | "judgement" | "judgment")
        | ("common", "sense") => Some(Phrase::TwoWords),
        (
            _,
            "appropriate" | "appropriately" | "inappropriate" | "reasonable" | "reasonably"
            | "unreasonable" | "excessive" | "excessively" | "sensible" | "significant"
            | "substantial" | "suitable" | "adequate" | "unnecessary" | "unnecessarily"
            | "generally" | "usually" | "normally" | "ideally" | "properly" | "etc",
        ) => Some(Phrase::OneWord),
        _ => None,
    }
}

/// The placeholder that ends in `word`, if there is one.
fn placeholder_phrase(previous: &str, word: &str) -> Option<Phrase> {
    match (previous, word) {
        ("fill", "in") | ("your", "name") | ("lorem", "ipsum") => Some(Phrase::TwoWords),
        (_, "todo" | "tbd" | "tbc" | "fixme" | "xxx" | "placeholder" | "changeme") => {
            Some(Phrase::OneWord)
        }
        _ => None,
    }
}

/// Whether a phrase is the current word alone, or includes the word before it.
#[derive(Clone, Copy)]
enum Phrase {
    OneWord,
    TwoWords,
}

pub fn check(lint: &mut Lint<'_>) {
    let parsed = lint.parsed;
    for mark in &parsed.marks {
        if mark.syntax == Syntax::Prose {
            check_vagueness(lint, mark.place);
            check_placeholders(lint, mark.place);
        }
    }
    for key in [HeaderKey::Owner, HeaderKey::Version] {
        if let Some((place, _)) = parsed.rules.header.get(key) {
            check_placeholders(lint, place);
        }
    }
    for line in &parsed.rules.scope {
        // A real host name can hold a word such as `todo`.
        if line.kind != ScopeKind::Domains {
            check_placeholders(lint, line.place);
        }
    }
}

fn check_vagueness(lint: &mut Lint<'_>, place: Place) {
    if let Some(phrase) = find_phrase(lint.text, place, vague_phrase) {
        let message = format!(
            "`{}` leaves it to the agent: give a number, a list or a test",
            phrase.span.of(lint.text)
        );
        lint.report(Code::VagueWord, phrase, message, None);
    }
}

fn check_placeholders(lint: &mut Lint<'_>, place: Place) {
    let placeholder =
        find_blank(lint.text, place).or_else(|| find_phrase(lint.text, place, placeholder_phrase));
    if let Some(placeholder) = placeholder {
        let message = "this is a placeholder: replace it with your own words";
        lint.report(Code::Placeholder, placeholder, message, None);
    }
}

/// Finds the first phrase that `recognize` picks out, given each word and the one before it.
fn find_phrase(
    text: &str,
    place: Place,
    recognize: fn(&str, &str) -> Option<Phrase>,
) -> Option<Place> {
    // Lowercasing only ASCII keeps every byte offset valid for the original text.
    let lowercase = place.span.of(text).to_ascii_lowercase();
    let mut previous = "";
    let mut previous_start = 0;
    let mut start = place.span.start;
    for piece in lowercase.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if let Some(phrase) = recognize(previous, word) {
            let phrase_start = match phrase {
                Phrase::OneWord => start,
                Phrase::TwoWords => previous_start,
            };
            let span = Span::new(phrase_start, start + word.len());
            return Some(Place { span, ..place });
        }
        if !word.is_empty() {
            previous = word;
            previous_start = start;
        }
        start += piece.len();
    }
    None
}

/// Finds a blank that was left to fill in: `<like this>`, or nothing but dots.
fn find_blank(text: &str, place: Place) -> Option<Place> {
    let words = place.span.of(text);
    if matches!(words.rsplit(": ").next(), Some("..." | "…" | "???")) {
        return Some(place);
    }
    let (before, rest) = words.split_once('<')?;
    let (inside, _) = rest.split_once('>')?;
    // A comparison, an email address or a URL in angle brackets is real content.
    if !inside.starts_with(char::is_alphabetic) || inside.contains(['@', '/']) {
        return None;
    }
    let start = place.span.start + before.len();
    let span = Span::new(start, start + inside.len() + "<>".len());
    Some(Place { span, ..place })
}
