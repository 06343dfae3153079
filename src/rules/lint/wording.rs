//! Words that leave the agent guessing.

use super::Lint;
use crate::base::{Code, Place, Span};
use crate::rules::policy::{HeaderKey, ScopeKind, Syntax};

fn is_vague(previous: &str, word: &str) -> Option<Words> {
    match (previous, word) {
        ("as" | "if" | "when" | "where", "needed" | "necessary" | "possible" | "practical")
        | ("too", "much" | "many" | "long" | "often" | "expensive")
        | ("best", "effort" | "judgement" | "judgment")
        | ("common", "sense") => Some(Words::Two),
        (
            _,
            "appropriate" | "appropriately" | "inappropriate" | "reasonable" | "reasonably"
            | "unreasonable" | "excessive" | "excessively" | "sensible" | "significant"
            | "substantial" | "suitable" | "adequate" | "unnecessary" | "unnecessarily"
            | "generally" | "usually" | "normally" | "ideally" | "properly" | "etc",
        ) => Some(Words::One),
        _ => None,
    }
}

fn is_placeholder(previous: &str, word: &str) -> Option<Words> {
    match (previous, word) {
        ("fill", "in") | ("your", "name") | ("lorem", "ipsum") => Some(Words::Two),
        (_, "todo" | "tbd" | "tbc" | "fixme" | "xxx" | "placeholder" | "changeme") => {
            Some(Words::One)
        }
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Words {
    One,
    Two,
}

pub fn check(lint: &mut Lint<'_>) {
    let (text, parsed) = (lint.text, lint.parsed);
    let prose = || {
        parsed
            .marks
            .iter()
            .filter(|mark| mark.syntax == Syntax::Prose)
            .map(|mark| mark.place)
    };
    for place in prose() {
        if let Some(found) = find(text, place, is_vague) {
            let message = format!(
                "`{}` leaves it to the agent: give a number, a list or a test",
                found.span.of(text)
            );
            lint.report(Code::VagueWord, found, message, None);
        }
    }
    let header = [HeaderKey::Owner, HeaderKey::Version]
        .into_iter()
        .filter_map(|key| parsed.rules.header.get(key));
    let scope = parsed
        .rules
        .scope
        .iter()
        .filter(|line| line.kind != ScopeKind::Domains);
    for place in prose()
        .chain(header.map(|(place, _)| place))
        .chain(scope.map(|line| line.place))
    {
        if let Some(found) =
            blank_to_fill(text, place).or_else(|| find(text, place, is_placeholder))
        {
            lint.report(
                Code::Placeholder,
                found,
                "this is a placeholder: replace it with your own words",
                None,
            );
        }
    }
}

/// The first word, or pair of words, that `matches` picks out.
fn find(text: &str, place: Place, matches: fn(&str, &str) -> Option<Words>) -> Option<Place> {
    let lower = place.span.of(text).to_ascii_lowercase();
    let (mut previous, mut previous_start, mut start) = ("", 0, place.span.start);
    for piece in lower.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if let Some(words) = matches(previous, word) {
            let from = if words == Words::Two {
                previous_start
            } else {
                start
            };
            return Some(Place {
                span: Span::new(from, start + word.len()),
                ..place
            });
        }
        if !word.is_empty() {
            (previous, previous_start) = (word, start);
        }
        start += piece.len();
    }
    None
}

/// `<like this>`, or nothing but dots. An address in angle brackets is not one.
fn blank_to_fill(text: &str, place: Place) -> Option<Place> {
    let words = place.span.of(text);
    if matches!(words.rsplit(": ").next(), Some("..." | "…" | "???")) {
        return Some(place);
    }
    let (before, rest) = words.split_once('<')?;
    let (inside, _) = rest.split_once('>')?;
    let start = place.span.start + before.len();
    (inside.starts_with(char::is_alphabetic) && !inside.contains(['@', '/'])).then(|| Place {
        span: Span::new(start, start + inside.len() + 2),
        ..place
    })
}
