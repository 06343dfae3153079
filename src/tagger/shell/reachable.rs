//! The part of a project's shell script that its arguments can reach. `./dev.sh test` is not charged with the `deploy`
//! branch of its `case "$1"`, nor with functions that nothing calls. Every line keeps its number.

use std::collections::{HashMap, HashSet};

use super::command::assigned_name;
use super::lexer::{self, Token, Word};
use crate::base::{Span, matches_any};
use crate::tagger::text::UNKNOWN;

/// With more, comparing each with each pattern is not worth its time, and every branch counts.
const MAX_ARGUMENTS: usize = 32;

struct Function<'a> {
    name: &'a str,
    /// Between its braces.
    body: Span,
}

/// `called` are the names that the text which sources this script may call.
pub fn reachable_text(text: &str, arguments: &[String], called: &HashSet<&str>) -> String {
    let text = with_plain_expansions(text, arguments);
    let text = without_other_arguments(&text);
    let text = without_other_branches(&text, arguments);
    without_idle_functions(&text, arguments, called)
}

pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-:".contains(c))
}

/// Rewrites the common forms of `${…}` into what they give here, since the lexer takes each of them for unknown.
fn with_plain_expansions(text: &str, arguments: &[String]) -> String {
    let assignments = count_assignments(text);
    let mut pieces = text.split("${");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((inside, after)) = piece.split_once('}')
            && let Some(simple) = plain_expansion(inside, &plain, arguments, &assignments)
        {
            plain.extend([&simple, after]);
        } else {
            plain.extend(["${", piece]);
        }
    }
    plain
}

fn plain_expansion(
    inside: &str,
    before: &str,
    arguments: &[String],
    assignments: &HashMap<&str, usize>,
) -> Option<String> {
    if inside.starts_with("BASH_SOURCE") || inside == "0%/*" {
        let is_folder = inside.ends_with("%/*");
        return Some(if is_folder { "$(dirname $0)" } else { "${0}" }.into());
    }
    if inside == "@" {
        return Some("$@".into());
    }
    if let Some((name, _message)) = inside.split_once(":?") {
        return Some(format!("${{{name}}}"));
    }
    let (name, default) = inside.split_once(":-")?;
    let is_set = match name.parse::<usize>() {
        Ok(number) => number <= arguments.len(),
        Err(_) => {
            let sets_itself = before.trim_end_matches('"').ends_with(&format!("{name}="));
            assignments.get(name).copied().unwrap_or(0) > usize::from(sets_itself)
        }
    };
    if is_set {
        return Some(format!("${{{name}}}"));
    }
    // The environment may set it, and an empty default would turn `rm -r ${DIR:-}/x` into a path from the root.
    let is_usable = !default.is_empty() && !default.contains(['"', '\'', ';', '&', '|']);
    is_usable.then(|| default.into())
}

fn count_assignments(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for name in text
        .split([' ', '\t', '\n', ';', '('])
        .filter_map(assigned_name)
    {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

/// In a function, `$1` is the function's own argument, unless the function is only ever called with `"$@"`.
fn without_other_arguments(text: &str) -> String {
    let (tokens, _) = lexer::lex(text, 0);
    let mut has_own_arguments = HashSet::new();
    for pair in tokens.windows(2) {
        if let [Token::Word(name), next] = pair {
            let passes_all = matches!(next, Token::Word(word) if unquoted(word, text) == "$@");
            if !passes_all && !matches!(next, Token::Syntax("(" | "{" | ")" | "|", _)) {
                has_own_arguments.insert(name.span.of(text));
            }
        }
    }
    let mut bodies = Vec::new();
    for function in functions(&tokens, text) {
        if has_own_arguments.contains(function.name) {
            bodies.push(function.body);
        }
    }
    replace_each(text, bodies, |body| {
        let mut body = body.replace("$@", "$_");
        for number in 1..10 {
            body = body.replace(&format!("${number}"), "$_");
            body = body.replace(&format!("${{{number}}}"), "${_}");
        }
        body
    })
}

/// One `case`, while its tokens are read.
struct Case<'a> {
    /// What its subject may be. None if that is not known.
    values: Option<Vec<&'a str>>,
    patterns: Vec<&'a str>,
    /// Where the commands of the current branch start. None while its patterns are read.
    branch_start: Option<usize>,
}

impl Case<'_> {
    /// Returns the branch's commands if no value reaches them.
    fn end_branch(&mut self, end: usize) -> Option<Span> {
        let start = self.branch_start.take()?;
        let patterns = std::mem::take(&mut self.patterns);
        let values = self.values.as_mut()?;
        if patterns
            .iter()
            .any(|pattern| pattern.contains(['$', '[', '?', '(', '\\', '`']))
        {
            return None;
        }
        let count = values.len();
        // Only the first branch that fits runs.
        values.retain(|value| !matches_any(&patterns, value));
        (values.len() == count).then_some(Span::new(start, end))
    }
}

fn without_other_branches(text: &str, arguments: &[String]) -> String {
    if arguments.len() > MAX_ARGUMENTS || arguments.iter().any(|word| word.contains(UNKNOWN)) {
        return text.into();
    }
    let (tokens, _) = lexer::lex(text, 0);
    let subjects = subjects(&tokens, text, arguments);
    let mut open: Vec<Case<'_>> = Vec::new();
    let mut unreached = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if let Token::Syntax("case", _) = token {
            let values = match tokens.get(index + 1) {
                Some(Token::Word(word)) => subjects.get(variable_name(unquoted(word, text))),
                _ => None,
            };
            open.push(Case {
                values: values.cloned(),
                patterns: Vec::new(),
                branch_start: None,
            });
        }
        let Some(case) = open.last_mut() else {
            continue;
        };
        match (token, case.branch_start) {
            (Token::Syntax("in", _), None) => case.patterns.clear(),
            (Token::Word(pattern), None) => case.patterns.push(unquoted(pattern, text)),
            (Token::Syntax(")", span), None) => case.branch_start = Some(span.end),
            (Token::Syntax(";;", span), _) => unreached.extend(case.end_branch(span.start)),
            // These fall through to later branches.
            (Token::Syntax(";&" | ";;&", _), _) => {
                case.values = None;
                case.branch_start = None;
            }
            (Token::Syntax("esac", span), _) => {
                let last = case.end_branch(span.start);
                unreached.extend(last.filter(|branch| {
                    branch
                        .of(text)
                        .trim_end_matches([' ', '\t'])
                        .ends_with('\n')
                }));
                open.pop();
            }
            _ => {}
        }
    }
    replace_each(text, unreached, blank)
}

/// `1`, and each variable that is only ever set to `$1`, with what it may be.
fn subjects<'a>(
    tokens: &[Token],
    text: &'a str,
    arguments: &'a [String],
) -> HashMap<&'a str, Vec<&'a str>> {
    let mut first = vec![arguments.first().map_or("", String::as_str)];
    // After a `shift`, any argument may be the first, or none.
    if names_in(text).any(|name| name == "shift") {
        first.extend(arguments.iter().map(String::as_str));
        first.push("");
    }
    let mut subjects = HashMap::new();
    // `set -- x` gives the script other arguments.
    if text.contains("set --") {
        return subjects;
    }
    let assignments = count_assignments(text);
    let is_read = names_in(text).any(|name| name == "read");
    for token in tokens {
        if let Token::Word(word) = token
            && let Some((name, value)) = word.span.of(text).split_once('=')
            && assignments.get(name) == Some(&1)
        {
            let value = value.trim_matches(['"', '\'']);
            if variable_name(value) == "1" && !(is_read && arguments.is_empty()) {
                subjects.insert(name, first.clone());
            } else if !is_read && !value.is_empty() && value.chars().all(char::is_alphabetic) {
                subjects.insert(name, vec![value]);
            }
        }
    }
    subjects.insert("1", first);
    subjects
}

/// `x` for `$x`, `${x}` and `${x:-}`. It is empty for any other text.
fn variable_name(text: &str) -> &str {
    let name = text.strip_prefix('$').unwrap_or_default();
    name.trim_matches(['{', '}']).trim_end_matches(":-")
}

fn without_idle_functions(text: &str, arguments: &[String], called: &HashSet<&str>) -> String {
    let (tokens, _) = lexer::lex(text, 0);
    let functions = functions(&tokens, text);
    // By the name of the function that holds them. The script's own commands are under the empty name.
    let mut mentions: HashMap<&str, Vec<&str>> = HashMap::new();
    for (index, token) in tokens.iter().enumerate() {
        let (Token::Word(word) | Token::Redirection(_, word)) = token else {
            continue;
        };
        let started = functions.partition_point(|function| function.body.start <= word.span.start);
        let holder = functions.get(..started).and_then(<[_]>::last);
        let holder = holder.filter(|function| word.span.start < function.body.end);
        let names = mentions
            .entry(holder.map_or("", |function| function.name))
            .or_default();
        names.extend(called_names(
            word,
            tokens.get(..index).unwrap_or_default(),
            tokens.get(index + 1),
            text,
        ));
    }

    let mut pending = vec![""];
    for function in &functions {
        // A script may call the function that its argument names: `"$@"` or `cmd_$1`.
        let is_named = arguments.iter().take(MAX_ARGUMENTS).any(|word| {
            !word.is_empty() && function.name.ends_with(word.as_str()) || word.contains(UNKNOWN)
        });
        if is_named || called.contains(function.name) {
            pending.push(function.name);
        }
    }
    let mut reached = HashSet::new();
    while let Some(name) = pending.pop() {
        if reached.insert(name) {
            pending.extend(mentions.remove(name).unwrap_or_default());
        }
    }
    let idle = functions
        .iter()
        .filter(|function| !reached.contains(function.name));
    replace_each(text, idle.map(|function| function.body).collect(), |body| {
        // The closing brace must start a command.
        if body.contains('\n') {
            blank(body)
        } else {
            " :; ".into()
        }
    })
}

/// The functions that a word may call. A definition, a pattern and a usage message call none.
fn called_names<'a>(
    word: &Word,
    before: &[Token],
    next: Option<&Token>,
    text: &'a str,
) -> Vec<&'a str> {
    let typed = word.span.of(text);
    let is_pattern = matches!(next, Some(Token::Syntax(")" | "|", _))) && starts_branch(before);
    let is_defined = matches!(next, Some(Token::Syntax("(", _)))
        || matches!(before.last(), Some(Token::Syntax("function", _)));
    let is_script = matches!(before.last(), Some(Token::Word(last)) if matches!(last.span.of(text), "trap" | "eval" | "-c"));
    if is_script || typed.contains("$(") || typed.contains("<(") || typed.contains('`') {
        names_in(typed).collect()
    } else if is_defined || is_pattern {
        Vec::new()
    } else {
        vec![unquoted(word, text)]
    }
}

/// Whether only the patterns of a `case` branch stand between the start of that branch and here.
fn starts_branch(before: &[Token]) -> bool {
    const MAX_PATTERN_TOKENS: usize = 32;
    let mut earlier = before.iter().rev().take(MAX_PATTERN_TOKENS);
    let start =
        earlier.find(|token| !matches!(token, Token::Word(_) | Token::Syntax("|" | "\n", _)));
    matches!(start, Some(Token::Syntax("in" | ";;" | ";&" | ";;&", _)))
}

/// The outermost ones, in order.
fn functions<'a>(tokens: &[Token], text: &'a str) -> Vec<Function<'a>> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    let mut open = None;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Syntax("{", span) => {
                if open.is_none()
                    && let Some(name) = defined_name(tokens.get(..index).unwrap_or_default())
                {
                    open = Some((name.span.of(text), span.end, depth));
                }
                depth += 1;
            }
            Token::Syntax("}", span) => {
                depth = depth.saturating_sub(1);
                if let Some((name, start, _)) = open.take_if(|(_, _, level)| *level == depth) {
                    let body = Span::new(start, span.start);
                    found.push(Function { name, body });
                }
            }
            _ => {}
        }
    }
    found
}

/// The function's name, if these tokens end in the head of a definition.
fn defined_name(tokens: &[Token]) -> Option<&Word> {
    let tokens = match tokens {
        [head @ .., Token::Syntax("\n", _)] => head,
        _ => tokens,
    };
    match tokens {
        [
            ..,
            Token::Word(name),
            Token::Syntax("(", _),
            Token::Syntax(")", _),
        ]
        | [.., Token::Syntax("function", _), Token::Word(name)] => Some(name),
        _ => None,
    }
}

fn unquoted<'a>(word: &Word, text: &'a str) -> &'a str {
    word.span.of(text).trim_matches(['"', '\''])
}

/// A command that does nothing, over as many lines.
fn blank(commands: &str) -> String {
    format!(" : {}", "\n".repeat(commands.matches('\n').count()))
}

/// A part that lies within another one goes with it.
fn replace_each(text: &str, mut parts: Vec<Span>, replace: impl Fn(&str) -> String) -> String {
    parts.sort();
    let mut replaced = String::new();
    let mut done = 0;
    for part in parts {
        if part.start >= done {
            replaced += Span::new(done, part.start).of(text);
            replaced += &replace(part.of(text));
            done = part.end;
        }
    }
    replaced + Span::new(done, text.len()).of(text)
}
