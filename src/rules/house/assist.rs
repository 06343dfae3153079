//! Help with typing `rules.toml`: colours, completion, and what the line under the cursor means.
//!
//! These go line by line and not by the parser, since the text is most often half typed.

use super::read::OTHER_KEYS;
use super::rule::{DEFAULT_BRANCH, SIDE_BRANCH};
use super::{Condition, HouseRule, HouseRules, RuleAccess};
use crate::base::{Keyword, Place, Span};
use crate::rules::assist::{Candidate, Completion};
use crate::rules::policy::{Category, Mark, Permission, Syntax};

const HEADER: &str = "[[rule]]";

fn hint_for(key: &str) -> &'static str {
    match key {
        "command" => "a program and its first subcommands",
        "mcp" => "server/tool, where * stands for anything",
        "option" => "such as --force or --context=prod*",
        "env" => "a variable that is set on the command",
        "branch" => "where a push goes, else the current branch",
        "path" => "globs of what is written or removed",
        "domain" => "a host, with its subdomains",
        "agent" => "such as claude or codex",
        "access" => "\"read\" makes path about reading",
        "undoable" => "whether a copy covers all that is lost",
        "verdict" => "may, with approval or never",
        "covers" => "the categories that a may allows",
        "why" => "what the agent is told",
        _ => "",
    }
}

/// The colours of the text, in its order.
pub fn marks(text: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut start = 0;
    for (index, line) in text.split('\n').enumerate() {
        for (range, syntax) in syntax_of(line) {
            let span = Span::new(start + range.start, start + range.end);
            let place = Place {
                line: index + 1,
                span,
            };
            marks.push(Mark { place, syntax });
        }
        start += line.len() + 1;
    }
    marks
}

fn syntax_of(line: &str) -> Vec<(Span, Syntax)> {
    let whole = Span::new(0, line.len());
    if line.trim_start().starts_with('#') {
        return vec![(whole, Syntax::Comment)];
    }
    if line.trim_start().starts_with("[[") {
        return vec![(whole, Syntax::Heading)];
    }
    let Some((key, value)) = line.split_once('=').filter(|(key, _)| !key.contains('"')) else {
        return Vec::new();
    };
    let mut found = vec![(Span::new(0, key.len()), Syntax::Key)];
    let value_span = Span::new(key.len() + 1, line.len());
    let verdict = Permission::read(value.trim().trim_matches(['"', '\'']));
    match (key.trim(), verdict) {
        ("verdict", Some(verdict)) => found.push((value_span, Syntax::Verdict(verdict.into()))),
        ("covers", _) => found.push((value_span, Syntax::Category)),
        _ => {}
    }
    found
}

/// What could be typed at the cursor: a key at the start of a line, or one of the fixed words after a key.
pub fn complete(text: &str, cursor: usize) -> Option<Completion> {
    let line = Span::at(cursor).lines_in(text);
    let head = Span::new(line.start, cursor).of(text);
    let tail = Span::new(cursor, line.end).of(text);
    let (typed, mut candidates) = match head.split_once('=') {
        None if tail.trim().is_empty() => (head.trim_start(), keys()),
        None => return None,
        Some((key, value)) => values(key.trim(), value, tail)?,
    };
    let begun = typed.trim_start_matches('"');
    candidates.retain(|candidate| candidate.word.starts_with(begun));
    if candidates.is_empty() {
        return None;
    }
    // A candidate brings its own closing quote.
    let closing_quote = usize::from(typed.starts_with('"') && tail.starts_with('"'));
    Some(Completion {
        span: Span::new(cursor - typed.len(), cursor + closing_quote),
        is_begun: !typed.is_empty(),
        candidates,
    })
}

fn keys() -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for key in Condition::names().chain(OTHER_KEYS.iter().copied()) {
        candidates.push(Candidate {
            word: key.into(),
            hint: hint_for(key),
            text: format!("{key} = "),
        });
    }
    candidates.push(Candidate {
        word: HEADER.into(),
        hint: "starts a new rule",
        text: format!("{HEADER}\n"),
    });
    candidates
}

/// The word that is being typed, with its opening quote, and the words that fit there.
fn values<'t>(key: &str, value: &'t str, tail: &str) -> Option<(&'t str, Vec<Candidate>)> {
    let words: Vec<(&str, &'static str)> = match key {
        "verdict" => Permission::ALL
            .iter()
            .map(|verdict| (verdict.name(), verdict_hint(*verdict)))
            .collect(),
        "covers" => Category::ALL
            .iter()
            .map(|category| (category.name(), category.meaning()))
            .collect(),
        "access" => RuleAccess::names().map(|name| (name, "")).collect(),
        "undoable" => vec![("true", ""), ("false", "")],
        "branch" => vec![
            (SIDE_BRANCH, "neither the default nor a long-lived one"),
            (DEFAULT_BRANCH, "the remote's default branch"),
        ],
        _ => return None,
    };
    let typed = value
        .rsplit([',', '['])
        .next()
        .unwrap_or(value)
        .trim_start();
    let is_finished = typed.matches('"').count() > 1 || value.contains(']');
    if is_finished || tail.starts_with(char::is_alphanumeric) {
        return None;
    }
    let mut candidates = Vec::new();
    for (word, hint) in words {
        let text = if key == "undoable" {
            word.into()
        } else {
            format!("\"{word}\"")
        };
        if text != typed {
            candidates.push(Candidate {
                word: word.into(),
                hint,
                text,
            });
        }
    }
    Some((typed, candidates))
}

fn verdict_hint(verdict: Permission) -> &'static str {
    match verdict {
        Permission::May => "no ask for what it covers",
        Permission::WithApproval => "always ask",
        Permission::Never => "block",
    }
}

/// The rule that the line belongs to, in a sentence.
pub fn meaning(rules: &HouseRules, line: usize) -> String {
    match rules.rules.iter().rfind(|rule| rule.place.line <= line) {
        Some(rule) if rules.faults.is_empty() => sentence_for(rule),
        Some(_) => "The accepted house rules stay in force until the errors are mended.".into(),
        None => format!(
            "A house rule is about particular calls. Each starts with {HEADER}, and Tab lists its keys."
        ),
    }
}

fn sentence_for(rule: &HouseRule) -> String {
    let example = rule.example();
    match rule.verdict {
        Permission::May if rule.covers.is_empty() => {
            format!("A call like `{example}` needs no yes for being untagged.")
        }
        Permission::May => format!("A call like `{example}` needs no yes for {}.", rule.covers),
        Permission::WithApproval => format!("A call like `{example}` always needs your yes."),
        Permission::Never => format!("A call like `{example}` is blocked."),
    }
}
