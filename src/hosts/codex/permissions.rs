//! Codex's `rules/*.rules`, with calls such as `prefix_rule(pattern=["git", "push"], decision="prompt")`.

use serde::Deserialize;

use crate::hosts::Host;
use crate::hosts::permissions::{Listed, Reach, files_in};
use crate::platform::project::{FileError, MAX_INPUT_BYTES, Tree, read_text};
use crate::rules::policy::{Permission, wire};

/// Each list of alternatives multiplies the commands.
const MAX_COMMANDS: usize = 64;

#[derive(Deserialize)]
struct Document {
    rule: PrefixRule,
}

#[derive(Deserialize)]
struct PrefixRule {
    pattern: Vec<Word>,
    decision: Option<String>,
    justification: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Word {
    One(String),
    AnyOf(Vec<String>),
}

pub fn read(tree: &Tree) -> Result<Vec<Listed>, FileError> {
    let mut lines = Vec::new();
    for level in Host::Codex.levels(tree) {
        for file in files_in(&Host::Codex.folder(level).join("rules"), "rules") {
            let text = read_text(&file, MAX_INPUT_BYTES)?;
            for statement in statements(&text) {
                let mut listed = Listed::new(
                    &file,
                    statement,
                    Permission::Never,
                    Reach::Inexpressible("it is no plain `prefix_rule`"),
                );
                if let Some(rule) = prefix_rule(statement)
                    && let Some(verdict) = verdict_of(rule.decision.as_deref())
                {
                    listed.verdict = verdict;
                    listed.reach = reach_of(&rule.pattern);
                    listed.why = rule.justification;
                }
                lines.push(listed);
            }
        }
    }
    Ok(lines)
}

/// A statement starts at the left margin, and goes on over indented lines and its closing bracket.
fn statements(text: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with(|c: char| c.is_alphabetic() || c == '#') {
            starts.push(offset);
        }
        offset += line.len();
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let all = starts
        .iter()
        .zip(ends)
        .filter_map(|(start, end)| text.get(*start..end));
    all.map(str::trim)
        .filter(|statement| !statement.starts_with('#'))
        .collect()
}

/// Named arguments with texts and lists for values are also the inside of a TOML table.
fn prefix_rule(statement: &str) -> Option<PrefixRule> {
    let (arguments, _) = statement.strip_prefix("prefix_rule(")?.rsplit_once(')')?;
    let document: Document = wire::from_toml(&format!("rule = {{{arguments}\n}}")).ok()?;
    Some(document.rule)
}

fn verdict_of(decision: Option<&str>) -> Option<Permission> {
    match decision {
        None | Some("allow") => Some(Permission::May),
        Some("prompt") => Some(Permission::WithApproval),
        Some("forbidden") => Some(Permission::Never),
        Some(_) => None,
    }
}

fn reach_of(pattern: &[Word]) -> Reach {
    let mut commands = vec![String::new()];
    for word in pattern {
        let choices = match word {
            Word::One(word) => std::slice::from_ref(word),
            Word::AnyOf(words) => words.as_slice(),
        };
        // There a star is only a star, and a word with a space is one word.
        if choices.is_empty() || choices.iter().any(|choice| choice.contains([' ', '*'])) {
            return Reach::Inexpressible(
                "one of its words is empty, or has a space or a `*` in it",
            );
        }
        if commands.len() * choices.len() > MAX_COMMANDS {
            return Reach::Inexpressible("it has too many alternatives");
        }
        let mut longer = Vec::new();
        for start in &commands {
            longer.extend(
                choices
                    .iter()
                    .map(|choice| format!("{start} {choice}").trim().to_owned()),
            );
        }
        commands = longer;
    }
    Reach::Prefixes(commands)
}
