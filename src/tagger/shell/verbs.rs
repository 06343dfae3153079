//! Guesses from plain verbs, for programs that we do not know and for scripts whose body cannot be read.

use super::Shell;
use super::wrappers::looks_like_program;
use crate::base::Span;
use crate::tagger::effect::EffectKind;
use crate::tagger::text::Text;

const DESTROYING: &[&str] = &["destroy", "purge", "wipe", "nuke", "teardown"];
/// In a name, these count only alone or with one of `STORES`: `reset_db.py` destroys, and `drop_shadow.py` does not.
const MAY_DESTROY: &[&str] = &[
    "drop",
    "reset",
    "delete",
    "prune",
    "truncate",
    "erase",
    "flush",
    "terminate",
    "dropdb",
    "resetdb",
    "flushall",
    "flushdb",
];
const PUBLISHING: &[&str] = &["deploy", "redeploy", "publish", "unpublish"];
const MAY_PUBLISH: &[&str] = &["release", "ship", "promote"];
const STORES: &[&str] = &[
    "db",
    "database",
    "databases",
    "data",
    "table",
    "tables",
    "schema",
    "all",
    "everything",
    "hard",
    "prod",
    "production",
    "staging",
    "dev",
    "users",
    "accounts",
    "records",
    "bucket",
    "buckets",
    "volumes",
    "cluster",
    "stack",
    "backups",
    "prisma",
    "migrate",
    "redis",
    "postgres",
    "mongo",
    "supabase",
    "npm",
    "patch",
    "minor",
    "major",
    "beta",
    "canary",
];
/// With one of these beside it, the verb is only talked about, or is aimed at something that does not matter.
const HARMLESS: &[&str] = &[
    "test", "tests", "spec", "check", "lint", "build", "compile", "dry", "dryrun", "plan", "diff",
    "list", "ls", "get", "show", "view", "describe", "status", "info", "log", "logs", "help",
    "search", "find", "explain", "notes", "verify", "validate", "generate", "gen", "new", "add",
    "init", "prepare", "cache", "caches",
];
/// `db:deploy` and `migrate deploy` apply migrations.
const NOT_PUBLISHED: &[&str] = &[
    "db",
    "migrate",
    "migration",
    "migrations",
    "prisma",
    "local",
    "localhost",
];
/// Any other option may take the next word as its value, as in `-k reset`.
const PLAIN_FLAGS: &[&str] = &[
    "-y",
    "--yes",
    "--force",
    "-v",
    "--verbose",
    "-q",
    "--quiet",
    "--all",
    "--debug",
];
const ONLY_LOOKS: &[&str] = &[
    "--help",
    "-h",
    "--dry-run",
    "--dryrun",
    "--dry",
    "--dry-run=true",
    "--version",
];
const MAX_SUBCOMMANDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Guess {
    Destroys,
    Publishes,
}

impl Shell<'_, '_> {
    /// `name` is that of a program, a script or a target, and `arguments` are the words after it.
    pub(super) fn guess_from_verbs(&mut self, span: Span, name: &str, arguments: &[Text]) {
        if self.is_guessing
            || arguments
                .iter()
                .any(|word| ONLY_LOOKS.contains(&word.text.as_str()))
        {
            return;
        }
        let Some(guess) = guess(name, arguments) else {
            return;
        };
        self.recorder.source.is_guess = true;
        match guess {
            Guess::Destroys => self.recorder.record(span, EffectKind::Destroys),
            Guess::Publishes => {
                self.recorder.record(span, EffectKind::Publishes);
                self.recorder.record(span, EffectKind::Sends);
                self.recorder.reach_unknown(span);
            }
        }
        self.recorder.source.is_guess = false;
    }
}

fn guess(name: &str, arguments: &[Text]) -> Option<Guess> {
    let name = parts_of(without_extension(name));
    let subcommands = subcommands(arguments);
    let is_harmless = subcommands
        .first()
        .is_some_and(|parts| has_any(parts, HARMLESS));
    if !is_harmless && let Some(guess) = guess_from_name(&name) {
        return Some(guess);
    }
    let mut before: Vec<String> = Vec::new();
    for (index, parts) in subcommands.iter().enumerate() {
        before.extend_from_slice(parts);
        if has_any(&before, HARMLESS) {
            return None;
        }
        // A subcommand that starts with its verb needs nothing beside it: `delete-project`.
        let guess = guess_from_name(parts).or(guess_from_name(parts.get(..1)?));
        let next = subcommands
            .get(index + 1)
            .map(Vec::as_slice)
            .unwrap_or_default();
        match guess {
            // In `release list` the word is a noun, while `drop test` drops something named `test`.
            Some(Guess::Publishes)
                if has_any(next, HARMLESS) || has_any(&before, NOT_PUBLISHED) =>
            {
                return None;
            }
            Some(_) if has_any(next, &["cache", "caches", "help"]) => return None,
            Some(guess) => return Some(guess),
            None => {}
        }
    }
    None
}

fn guess_from_name(parts: &[String]) -> Option<Guess> {
    // `deploy:test` deploys to a place named `test`, while `test:deploy` tests.
    if let [verb, place] = parts
        && PUBLISHING.contains(&verb.as_str())
        && place == "test"
    {
        return Some(Guess::Publishes);
    }
    if has_any(parts, HARMLESS) {
        return None;
    }
    let is_plain = parts.len() == 1 || has_any(parts, STORES);
    if has_any(parts, DESTROYING) || (is_plain && has_any(parts, MAY_DESTROY)) {
        return Some(Guess::Destroys);
    }
    let publishes = has_any(parts, PUBLISHING) || (is_plain && has_any(parts, MAY_PUBLISH));
    (publishes && !has_any(parts, NOT_PUBLISHED)).then_some(Guess::Publishes)
}

/// The first operands, each in its parts, for as long as they look like subcommands.
fn subcommands(arguments: &[Text]) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    let mut may_be_value = false;
    for word in arguments {
        let word = word.text.as_str();
        if word.starts_with('-') {
            may_be_value = word != "--" && !word.contains('=') && !PLAIN_FLAGS.contains(&word);
        } else if !std::mem::take(&mut may_be_value) {
            let is_word = word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == ':');
            // The words after a program that we know are that program's.
            if !is_word || found.len() == MAX_SUBCOMMANDS || is_wrapped_program(word) {
                break;
            }
            found.push(parts_of(word));
        }
    }
    found
}

fn is_wrapped_program(word: &str) -> bool {
    let word_lists = [DESTROYING, MAY_DESTROY, PUBLISHING, MAY_PUBLISH, STORES];
    !word_lists.iter().any(|words| words.contains(&word)) && looks_like_program(word)
}

fn without_extension(path: &str) -> &str {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    file_name
        .rsplit_once('.')
        .map_or(file_name, |(stem, _)| stem)
}

/// `db:reset`, `reset_db` and `resetDb` each have two.
fn parts_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if follows_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = letter.is_lowercase();
        spaced.push(letter.to_ascii_lowercase());
    }
    let parts = spaced.split(|c: char| !c.is_alphanumeric());
    parts
        .filter(|part| !part.is_empty())
        .map(String::from)
        .collect()
}

fn has_any(parts: &[String], words: &[&str]) -> bool {
    parts.iter().any(|part| words.contains(&part.as_str()))
}
