//! Finds the secrets that only words introduce: "my password is x", `IDENTIFIED BY 'x'`, `Bearer x`.

use std::ops::Range;

use super::names::{Strength, strength};
use super::source::{Source, in_name, is_one_of};
use super::values::{Value, is_mixed, is_stand_in, looks_generated, value_at};

/// "The password for the staging database is" has this many words after its name.
const MOST_WORDS_TO_VERB: usize = 5;
/// What a sentence says about a password, when it does not say the password.
const DESCRIPTIONS: &[&str] = &[
    "a",
    "an",
    "the",
    "not",
    "no",
    "in",
    "on",
    "at",
    "to",
    "too",
    "now",
    "still",
    "also",
    "always",
    "never",
    "only",
    "wrong",
    "correct",
    "incorrect",
    "valid",
    "invalid",
    "empty",
    "blank",
    "weak",
    "strong",
    "long",
    "short",
    "set",
    "sent",
    "kept",
    "shown",
    "hidden",
    "optional",
    "null",
    "reset",
    "same",
    "what",
    "that",
    "this",
    "my",
    "your",
    "for",
];
/// After these words, a name and a space introduce a value even in a command.
const SETTERS: &[&str] = &["set", "setx", "env", "with", "encrypted", "login"];

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut read_to = 0;
    for name in source.names() {
        if name.start < read_to || !source.after(name.end).starts_with(' ') {
            continue;
        }
        if let Some(value) = secret_after(source, &name)
            && !is_stand_in(source, &value)
        {
            read_to = value.range.end;
            secrets.push(value.range);
        }
    }
    secrets
}

fn secret_after(source: &Source<'_>, name: &Range<usize>) -> Option<Value> {
    let word = source.slice(name);
    let previous = source.word_before(name.start);
    if is_one_of(word, &["by"]) && is_one_of(previous, &["identified", "mysql_native_password"]) {
        return Some(value_at(source, name.end + 1));
    }
    if is_one_of(word, &["ConvertTo-SecureString", "requirepass"])
        || (previous == "vault" && word == "login")
    {
        let value = value_at(source, name.end + 1);
        return is_plainly_secret(source, Strength::Password, &value).then_some(value);
    }
    if is_one_of(word, &["bearer"]) {
        let value = value_at(source, name.end + 1);
        return is_mixed(source.slice(&value.range)).then_some(value);
    }
    let is_api_key =
        is_one_of(word, &["key"]) && is_one_of(previous, &["api", "access", "secret", "license"]);
    let strength = if is_api_key {
        Strength::Secret
    } else {
        strength(word)?
    };
    if let Some(start) = after_verb(source, name.end) {
        let value = without_punctuation(source, value_at(source, start));
        let text = source.slice(&value.range);
        let is_chosen =
            source.is_prose() && strength == Strength::Password && !is_description(text);
        if is_chosen || is_plainly_secret(source, strength, &value) {
            return Some(value);
        }
    }
    // In `grep password "notes.txt"` and `kubectl delete secret db-2024`, the next word is an operand.
    let is_set = is_one_of(previous, SETTERS) || word == "PASSWORD" || word.ends_with("_authToken");
    let value = without_punctuation(source, value_at(source, name.end + 1));
    ((source.is_prose() || is_set) && is_plainly_secret(source, strength, &value)).then_some(value)
}

/// Where the text goes on after the "is" or "to" that follows a name.
fn after_verb(source: &Source<'_>, name_end: usize) -> Option<usize> {
    let mut offset = name_end;
    for count in 0..MOST_WORDS_TO_VERB {
        source.after(offset).strip_prefix(' ')?;
        let word = source.run(offset + 1, |c| in_name(c) || c == '.' || c == '@');
        let text = source.slice(&word);
        offset = word.end;
        if is_one_of(text, &["is", "was"])
            || (source.is_prose() && text == "to" && is_changed(source, name_end))
        {
            return Some(source.run(offset, |c| c == ':' || c == ' ').end);
        }
        if count == 0 && !is_one_of(text, &["for", "of", "on", "to"]) {
            return None;
        }
    }
    None
}

/// Tells "change the password to x" from "send the password to Ann".
fn is_changed(source: &Source<'_>, name_end: usize) -> bool {
    const NEAR: usize = 40;
    let start = source
        .text
        .floor_char_boundary(name_end.saturating_sub(NEAR));
    let mut words = source.slice(&(start..name_end)).split(' ');
    words.any(|word| {
        is_one_of(
            word,
            &["set", "reset", "change", "changed", "update", "updated"],
        )
    })
}

fn is_plainly_secret(source: &Source<'_>, strength: Strength, value: &Value) -> bool {
    let text = source.slice(&value.range);
    match strength {
        Strength::Ambiguous => looks_generated(text),
        Strength::Password | Strength::Secret => value.quote.is_some() || is_mixed(text),
    }
}

fn is_description(word: &str) -> bool {
    is_one_of(word, DESCRIPTIONS)
        || ["ed", "ing", "ly"]
            .iter()
            .any(|ending| word.ends_with(ending))
}

/// Leaves out a full stop after the value, and the backticks of Markdown around it.
fn without_punctuation(source: &Source<'_>, mut value: Value) -> Value {
    if value.quote.is_none()
        && source.after(value.range.start).starts_with('`')
        && source.is_prose()
    {
        value.range = source.run(value.range.start + 1, |c| c != '`' && c != '\n');
    } else if value.quote.is_none() {
        value.range.end = value.range.start
            + source
                .slice(&value.range)
                .trim_end_matches(['.', '?'])
                .len();
    }
    value
}
