//! Finds how far a value reaches, and tells a secret from the harmless values that stand in the same places.

use std::ops::Range;

use super::operands::is_relative_path;
use super::source::{Source, is_one_of};

pub const QUOTES: [char; 2] = ['"', '\''];
/// A shell runs what follows these even between double quotes.
const SUBSTITUTIONS: [&str; 4] = ["$(", "${", "$[", "`"];
const OPERATORS: [char; 7] = [';', '&', '|', '<', '>', '(', ')'];
/// Constants, types and keywords, which stand where a value does in code and in settings.
const KEYWORDS: &[&str] = &[
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "null",
    "nil",
    "none",
    "undefined",
    "str",
    "string",
    "int",
    "bool",
    "boolean",
    "bytes",
    "number",
    "any",
    "await",
    "new",
    "required",
    "optional",
    "include",
    "inherit",
    "read",
    "write",
];

pub struct Value {
    pub range: Range<usize>,
    pub quote: Option<char>,
}

/// The value that starts at `start`, without its quotes.
pub fn value_at(source: &Source<'_>, start: usize) -> Value {
    let text = source.after(start);
    // The strings of JSON within double quotes are written `\"x\"`.
    let unescaped = text.strip_prefix('\\').unwrap_or(text);
    let Some(quote) = unescaped.chars().next().filter(|c| QUOTES.contains(c)) else {
        return Value {
            range: word_at(source, start),
            quote: None,
        };
    };
    let inside = source.offset_of(unescaped.trim_start_matches(quote));
    let is_one_quote = inside == start + 1;
    let range = match string_at(source, inside, quote) {
        Some(string) if is_one_quote && source.opens_string(start) => inert_part(source, string),
        _ => word_at(source, inside),
    };
    Value {
        range,
        quote: Some(quote),
    }
}

/// One word. In a command it ends before anything that a shell would read as syntax.
pub fn word_at(source: &Source<'_>, start: usize) -> Range<usize> {
    let mut characters = source.after(start).char_indices();
    while let Some((index, character)) = characters.next() {
        let rest = characters.as_str();
        let belongs = match character {
            '$' => !rest.starts_with(['(', '{', '[']),
            // In a query or a connection string, these start the next field.
            '&' | ';' => source.is_prose() && continues_word(rest),
            _ => character.is_alphanumeric() || "-_.+/=~%!#^*@:?".contains(character),
        };
        if !belongs {
            return start..start + index;
        }
    }
    start..source.text.len()
}

fn continues_word(rest: &str) -> bool {
    let after_name = rest.trim_start_matches(super::source::in_name);
    after_name.len() < rest.len() && !after_name.starts_with('=')
}

/// The content of a string that closes on the same line.
fn string_at(source: &Source<'_>, inside: usize, quote: char) -> Option<Range<usize>> {
    let mut is_escaped = false;
    for (index, character) in source.after(inside).char_indices() {
        if character == '\n' {
            return None;
        }
        if character == quote && !is_escaped {
            return Some(inside..inside + index);
        }
        // A shell knows no escapes between single quotes.
        is_escaped = character == '\\' && !is_escaped && (quote == '"' || source.is_prose());
    }
    None
}

/// As much of a value of several words or symbols as can be hidden without hiding a command.
pub fn inert_part(source: &Source<'_>, range: Range<usize>) -> Range<usize> {
    if source.is_prose() {
        return range;
    }
    let mut value = source.slice(&range);
    if source.may_run(&range) || value.starts_with([' ', '\t', ';', '&', '|']) {
        return word_at(source, range.start);
    }
    for substitution in SUBSTITUTIONS {
        value = value.split(substitution).next().unwrap_or_default();
    }
    // A generated password has symbols, and a chosen one has spaces. What has both reads like a script.
    if value.contains(char::is_whitespace) {
        value = value.split(OPERATORS).next().unwrap_or_default().trim_end();
    }
    range.start..range.start + value.len()
}

/// Whether the value is empty, or only says where the secret comes from.
pub fn is_stand_in(source: &Source<'_>, value: &Value) -> bool {
    let text = source.slice(&value.range);
    let is_template = ["${", "$(", "{{", "%(", "%s", "op://"]
        .iter()
        .any(|start| text.starts_with(start))
        || (text.starts_with('<') && text.ends_with('>'))
        || (text.starts_with('{') && text.ends_with('}') && !text.contains(':'))
        || (text.starts_with('%') && text.ends_with('%'));
    !text.contains(char::is_alphanumeric)
        || is_template
        || is_variable(text, value.quote)
        || is_path(text)
}

fn is_variable(text: &str, quote: Option<char>) -> bool {
    let Some(name) = text.strip_prefix('$') else {
        return false;
    };
    if quote == Some('\'') {
        // Nothing expands here, so `'$ecret'` is a password. A name in capitals is meant for another shell.
        return name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    }
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || "_:".contains(c))
}

/// A value that says where a secret is kept. Base64 can start with a slash too, but has capitals and no dots.
fn is_path(value: &str) -> bool {
    let could_be_base64 = !value.contains('.') && value.contains(|c: char| c.is_ascii_uppercase());
    let is_absolute = value
        .strip_prefix('/')
        .is_some_and(|rest| rest.contains('/'));
    is_relative_path(value) || (is_absolute && !could_be_base64)
}

/// Whether a word with no quotes is a keyword, a call or a lookup: `None`, `get_token()`, `process.env.TOKEN`.
pub fn is_code(source: &Source<'_>, word: &Range<usize>) -> bool {
    let text = source.slice(word);
    let after = source.after(word.end);
    let is_identifier = text
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_.:!?".contains(c));
    let is_lookup = [
        "self.",
        "this.",
        "process.env.",
        "os.",
        "var.",
        "config.",
        "settings.",
        "args.",
    ]
    .iter()
    .any(|start| text.starts_with(start));
    is_one_of(text, KEYWORDS)
        || is_lookup
        || after.starts_with("()")
        || (is_identifier && after.starts_with(['(', '[', '<']))
}

/// Whether a word mixes letters with digits or symbols, as a word of a sentence does not.
pub fn is_mixed(word: &str) -> bool {
    word.len() >= 6
        && word.contains(char::is_alphabetic)
        && word.contains(|c: char| c.is_ascii_digit() || "!@#$%^".contains(c))
}

/// Whether a program, and not a person, is likely to have made this up. A UUID's parts are too short to count.
pub fn looks_generated(value: &str) -> bool {
    const SHORTEST: usize = 16;
    value
        .split(['-', '_', '.', ' '])
        .any(|part| part.len() >= SHORTEST && is_mixed(part) && !is_folders(part))
}

fn is_folders(part: &str) -> bool {
    part.contains('/') && !part.contains(|c: char| c.is_ascii_uppercase())
}
