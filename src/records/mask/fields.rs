//! Finds the secrets that follow their names: `TOKEN=x`, `password: x`, `--password x`, `<password>x</password>`.

use std::ops::Range;

use super::names::{Strength, strength};
use super::source::{Source, in_name, is_one_of};
use super::values::{
    QUOTES, Value, inert_part, is_code, is_mixed, is_stand_in, looks_generated, value_at, word_at,
};

/// Options such as `--no-password` take no value, so the word after one is an operand.
const SWITCH_PREFIXES: &[&str] = &[
    "--no-",
    "--with-",
    "--show-",
    "--ask-",
    "--use-",
    "--skip-",
    "--include-",
];

/// What joins a name to its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// `NAME=value`
    Assignment,
    /// `--name value`
    Option,
    /// `name: value` or `name = value` at the start of a line. The value is the rest of the line.
    Line,
    /// The same after a quote, a brace or a comma, as in JSON or a header.
    Field,
    /// The same in the middle of a sentence, where a colon seldom introduces a value.
    Sentence,
    /// `<name>value</name>`
    Element,
}

pub fn secrets(source: &Source<'_>) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    // No value is read twice, or `token=token=token=…` would take quadratic time.
    let mut read_to = 0;
    for name in source.names() {
        if name.start < read_to {
            continue;
        }
        let word = source.slice(&name);
        if is_one_of(word, &["cookie", "set-cookie", "--cookie"]) {
            let start = source.run(name.end, |c| ": \"'".contains(c)).end;
            read_to = read_cookies(source, start, &mut secrets);
        } else if let Some(strength) = strength(word)
            && let Some((joint, start)) = joint_after(source, &name)
        {
            if let Some(block) = block_after(source, &name, start) {
                read_to = block.last().map_or(start, |line| line.end);
                secrets.extend(block);
                continue;
            }
            let value = read_value(source, joint, start);
            read_to = value.range.end;
            if is_secret(source, word, strength, joint, &value) {
                secrets.push(widened(source, strength, joint, value));
                read_to = secrets.last().map_or(read_to, |secret| secret.end);
            }
        }
    }
    secrets
}

/// The words that can stand before the secret in an `Authorization` header.
pub fn is_scheme(word: &str) -> bool {
    is_one_of(
        word,
        &["bearer", "basic", "token", "bot", "apikey", "key", "ssws"],
    )
}

/// How the name is joined to a value, and where that value starts.
fn joint_after(source: &Source<'_>, name: &Range<usize>) -> Option<(Joint, usize)> {
    let word = source.slice(name);
    let before = source.before(name.start);
    let after = source.after(name.end);
    if before.ends_with('<') && after.starts_with('>') {
        return Some((Joint::Element, name.end + 1));
    }
    // `${TOKEN:?is not set}` and `$TOKEN = x` read a variable. PowerShell sets one with `$token = "x"`.
    if before.ends_with("${") {
        return None;
    }
    let unquoted = after.trim_start_matches(['"', '\'', '\\', ']']);
    if let Some(value) = paired_value(unquoted) {
        return Some((Joint::Field, source.offset_of(value)));
    }
    let spaced = unquoted.trim_start_matches([' ', '\t']);
    if spaced.starts_with("==") || spaced.starts_with("::") {
        return None;
    }
    if let Some(value) = unquoted.strip_prefix('=')
        && !value.starts_with('>')
    {
        // Spaces are not skipped, since the word after `TOKEN= ` is a command.
        return Some((Joint::Assignment, source.offset_of(value)));
    }
    for operator in [":=", "=>", "?=", "=", ":"] {
        if let Some(value) = spaced.strip_prefix(operator) {
            let value = skip_type(value.trim_start_matches([' ', '\t']));
            return Some((place_of(before, word, operator), source.offset_of(value)));
        }
    }
    let is_switch = SWITCH_PREFIXES
        .iter()
        .any(|prefix| word.starts_with(prefix));
    if word.starts_with('-') && !is_switch && after.starts_with(' ') && !spaced.starts_with('-') {
        return Some((Joint::Option, source.offset_of(spaced)));
    }
    None
}

/// The value of a name that is itself a value: `name: TOKEN` above `value: x`.
fn paired_value(after: &str) -> Option<&str> {
    let next = after.trim_start_matches([' ', '\r', '\n', '+', ',', '"']);
    let value = next.strip_prefix("value")?.trim_start_matches('"');
    value.strip_prefix(": ").or(value.strip_prefix('='))
}

/// Skips the `str = ` in `password: str = "x"`.
fn skip_type(value: &str) -> &str {
    let after_type = value.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '&');
    match after_type.strip_prefix(" = ") {
        Some(default) if default.starts_with(QUOTES) => default,
        _ => value,
    }
}

fn place_of(before: &str, name: &str, operator: &str) -> Joint {
    // A tool's nested argument is named `database.password`. A diff and a list put a sign before the line.
    let before_path = before.trim_end_matches(|c| in_name(c) || c == '.');
    let outside = before_path.trim_end_matches([' ', '\t', '-', '+']);
    let starts_line = outside.is_empty() || (outside.ends_with('\n') && !outside.ends_with("\\\n"));
    let is_header = is_one_of(name, &["authorization"]) || name.starts_with("X-");
    if starts_line {
        Joint::Line
    } else if operator != ":" || is_header || outside.ends_with(['"', '\'', '{', ',', '(']) {
        Joint::Field
    } else {
        Joint::Sentence
    }
}

fn read_value(source: &Source<'_>, joint: Joint, start: usize) -> Value {
    if joint == Joint::Element {
        let content = source.run(start, |c| c != '<' && (c != '\n' || source.is_prose()));
        // With no closing tag, `<password>` is a placeholder in a usage line.
        let is_closed = source.after(content.end).starts_with("</");
        let range = if is_closed {
            element_content(source, content)
        } else {
            start..start
        };
        return Value {
            range,
            quote: Some('"'),
        };
    }
    let mut value = value_at(source, start);
    let first = word_at(source, value.range.start);
    // The word after `TOKEN=token ` is a command, so a scheme needs a header or quotes around it.
    let can_have_scheme =
        matches!(joint, Joint::Line | Joint::Field) || value.range.end > first.end;
    if can_have_scheme
        && is_scheme(source.slice(&first))
        && source.after(first.end).starts_with(' ')
    {
        value.range = word_at(source, first.end + 1);
    }
    value
}

/// A tag is no quote to a shell, so in a command an operator ends the value.
fn element_content(source: &Source<'_>, content: Range<usize>) -> Range<usize> {
    let start = source
        .run(content.start, char::is_whitespace)
        .end
        .min(content.end);
    if source.is_prose() {
        return start..start + source.slice(&(start..content.end)).trim_end().len();
    }
    if source.is_quoted(start) {
        plain_words(source, start)
    } else {
        word_at(source, start)
    }
}

fn is_secret(
    source: &Source<'_>,
    name: &str,
    strength: Strength,
    joint: Joint,
    value: &Value,
) -> bool {
    let text = source.slice(&value.range);
    if is_stand_in(source, value) || (value.quote.is_none() && is_code(source, &value.range)) {
        return false;
    }
    // In gcloud this option says which secret is meant, and never what it holds.
    if name == "--secret" && source.text.starts_with("gcloud ") {
        return false;
    }
    let is_count = text.len() < 8 && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_count && strength != Strength::Password {
        return false;
    }
    if strength == Strength::Ambiguous {
        let is_key_variable = joint == Joint::Assignment && name.ends_with("_key");
        return is_key_variable || looks_generated(text);
    }
    match joint {
        Joint::Sentence if source.is_prose() && strength == Strength::Password => true,
        Joint::Sentence => value.quote.is_some() || is_mixed(text),
        Joint::Line | Joint::Field if value.quote.is_none() => {
            !is_variable_in_code(source, &value.range)
        }
        _ => true,
    }
}

/// `fresh` in `let token = fresh;` or `{ token: user.token, … }`.
fn is_variable_in_code(source: &Source<'_>, word: &Range<usize>) -> bool {
    let text = source.slice(word);
    let is_identifier = text
        .chars()
        .all(|c| c.is_ascii_alphabetic() || c == '_' || c == '.');
    let is_named_alike = text.contains(['.', '_']) && strength(text).is_some();
    let after = source.after(word.end);
    let ends_statement = after == ";" || after.starts_with(";\n") || after.starts_with([',', ')']);
    is_identifier && (is_named_alike || ends_statement)
}

/// A password on a line of its own needs no quotes to have spaces in it.
fn widened(source: &Source<'_>, strength: Strength, joint: Joint, value: Value) -> Range<usize> {
    if joint != Joint::Line || value.quote.is_some() || strength != Strength::Password {
        return value.range;
    }
    plain_words(source, value.range.start)
}

/// The words up to a comment, the end of the line or, in a command, the first piece of shell syntax.
fn plain_words(source: &Source<'_>, start: usize) -> Range<usize> {
    let mut end = start;
    loop {
        end = if source.is_prose() {
            source.run(end, |c| !c.is_whitespace()).end
        } else {
            word_at(source, end).end
        };
        let next = source.after(end).strip_prefix(' ');
        let starts_word =
            |c: char| c.is_alphanumeric() || (source.is_prose() && c != '#' && !c.is_whitespace());
        if !next.is_some_and(|next| next.starts_with(starts_word)) {
            return inert_part(source, start..end);
        }
        end += 1;
    }
}

/// The lines of a YAML block, which stand indented below `password: |`. In a command that `|` is a pipe.
fn block_after(
    source: &Source<'_>,
    name: &Range<usize>,
    start: usize,
) -> Option<Vec<Range<usize>>> {
    let mut rest = source
        .after(start)
        .strip_prefix(['|', '>'])?
        .trim_start_matches(['-', '+', '\r'])
        .strip_prefix('\n')?;
    let before = source.before(name.start);
    let name_indent = before.len() - before.trim_end_matches(' ').len();
    let mut lines = Vec::new();
    loop {
        let indent = source.run(source.offset_of(rest), |c| c == ' ');
        if indent.len() <= name_indent {
            return Some(lines);
        }
        let line = source.run(indent.end, |c| c != '\n');
        rest = source.after(line.end + 1);
        let is_one_word = word_at(source, line.start) == line;
        if source.is_prose() || (is_one_word && looks_generated(source.slice(&line))) {
            lines.push(line);
        } else {
            return Some(lines);
        }
    }
}

/// Adds the values of `a=1; b=2`, and returns where they end.
pub fn read_cookies(source: &Source<'_>, start: usize, secrets: &mut Vec<Range<usize>>) -> usize {
    const ATTRIBUTES: &[&str] = &["path", "domain", "expires", "max-age", "samesite"];
    let mut offset = start;
    loop {
        let name = source.run(offset, |c| in_name(c) || c == '.');
        if name.is_empty() || !source.after(name.end).starts_with('=') {
            return offset;
        }
        let value = Value {
            range: word_at(source, name.end + 1),
            quote: None,
        };
        offset = value.range.end;
        if !is_one_of(source.slice(&name), ATTRIBUTES) && !is_stand_in(source, &value) {
            secrets.push(value.range);
        }
        if !source.after(offset).starts_with(';') {
            return offset;
        }
        offset = source.run(offset + 1, |c| c == ' ').end;
    }
}
