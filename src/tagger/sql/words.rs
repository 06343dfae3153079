//! Judges a statement by its keywords alone. This needs no grammar, so it errs towards finding too much.

use sqlparser::tokenizer::Token;

use crate::tagger::effect::StatementKind;

/// Stands for a string, a number, an operator or a quoted name.
const OTHER: &str = "?";
/// After these, `DELETE`, `UPDATE` and `TRUNCATE` name an event, a lock or a column: `ON DELETE CASCADE`.
const BEFORE_A_MENTION: &[&str] = &["ON", "FOR", "BEFORE", "AFTER", "OF", "OR", "KEY", "AS", "."];
const WRITES_ANYWHERE: &[&str] = &[
    "INSERT", "MERGE", "UPSERT", "INTO", "CREATE", "ALTER", "GRANT", "REVOKE", "SETVAL",
];
/// These are also the names of functions and columns, so they count only at the start.
const WRITES_AT_START: &[&str] = &[
    "CALL", "DO", "EXEC", "EXECUTE", "REPLACE", "RENAME", "COMMENT", "REFRESH", "LOAD", "IMPORT",
    "RESTORE", "VACUUM", "REINDEX", "CLUSTER", "OPTIMIZE", "KILL", "REASSIGN",
];

/// One word for each token, in upper case.
pub fn of_tokens(tokens: &[Token]) -> Vec<String> {
    let mut words = Vec::new();
    for token in tokens {
        words.push(match token {
            Token::Word(word) if word.quote_style.is_none() => word.value.to_uppercase(),
            Token::LParen | Token::RParen | Token::Period => token.to_string(),
            _ => OTHER.into(),
        });
    }
    words
}

/// For text that the tokenizer cannot be trusted with.
pub fn kind_of_text(text: &str) -> StatementKind {
    let words: Vec<String> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(str::to_uppercase)
        .collect();
    kind_of(&words)
}

pub fn kind_of(words: &[String]) -> StatementKind {
    let first = word_at(words, 0);
    if first == "SHOW" && word_at(words, 1) == "CREATE" {
        return StatementKind::Reads;
    }
    // The verbs in these are privileges.
    if first == "GRANT" || first == "REVOKE" || word_at(words, 2) == "PRIVILEGES" {
        return StatementKind::Writes;
    }
    let mut writes = WRITES_AT_START.contains(&first);
    let mut depth = 0_usize;
    // The depth of each `UPDATE` whose `WHERE` has not come yet. A subquery's `WHERE` does not count.
    let mut open_updates = Vec::new();
    let mut previous = "";
    for (index, word) in words.iter().enumerate() {
        let next = word_at(words, index + 1);
        if destroys(previous, word, next) {
            return StatementKind::Destroys;
        }
        match word.as_str() {
            "(" => depth += 1,
            ")" if open_updates.last() == Some(&depth) => return StatementKind::Destroys,
            ")" => depth = depth.saturating_sub(1),
            "WHERE" if open_updates.last() == Some(&depth) => {
                open_updates.pop();
            }
            // `UPDATE SET` is a part of an upsert or a merge, which has chosen its rows.
            "UPDATE" if !BEFORE_A_MENTION.contains(&previous) && next != "SET" => {
                writes = true;
                open_updates.push(depth);
            }
            "FROM" if first == "COPY" && depth == 0 => writes = true,
            other => writes |= WRITES_ANYWHERE.contains(&other),
        }
        previous = word;
    }
    if !open_updates.is_empty() && words.iter().any(|word| word == "SET") {
        StatementKind::Destroys
    } else if writes {
        StatementKind::Writes
    } else {
        StatementKind::Reads
    }
}

fn destroys(previous: &str, word: &str, next: &str) -> bool {
    match (previous, word, next) {
        (_, "DELETE", "FROM") | (_, "DROP" | "TRUNCATE", "TABLE") => true,
        // `ON COMMIT DROP` is about a temporary table, and `DROP NOT NULL` and `DROP DEFAULT` lose no data.
        ("COMMIT" | "." | "AS", "DROP", _) | (_, "DROP", "NOT" | "DEFAULT") => false,
        (_, "DROP", _) => true,
        // This one rounds a number.
        (_, "TRUNCATE", "(") => false,
        (_, "DELETE" | "TRUNCATE", _) => !BEFORE_A_MENTION.contains(&previous),
        ("OR", "REPLACE", "TABLE" | "DATABASE" | "SCHEMA") | ("INSERT", "OVERWRITE", _) => true,
        _ => false,
    }
}

fn word_at(words: &[String], index: usize) -> &str {
    words.get(index).map(String::as_str).unwrap_or_default()
}
