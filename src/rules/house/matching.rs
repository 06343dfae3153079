//! Whether a rule's conditions hold for one part of a call.
//!
//! A rule that tightens needs only some target to match, and asks where it cannot tell. A `may` needs every target to
//! match for certain. So each condition gives both answers.

use std::path::Path;

use super::rule::{DEFAULT_BRANCH, SIDE_BRANCH};
use super::{Condition, HouseRule, RuleAccess, paths};
use crate::base::{UNKNOWN, matches_wildcard};
use crate::rules::policy::{
    Branch, BranchKind, CallFacts, CallPart, Categories, PartPath, PathAccess,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// It depends on something that is only known once the call runs.
    Unreadable,
    Yes,
}

/// How a condition holds for the targets that it is about.
#[derive(Debug, Clone, Copy)]
pub struct Holds {
    pub for_some: Match,
    /// Whether there are targets, and it surely holds for each.
    pub for_all: bool,
}

impl Holds {
    const NOT: Self = Self {
        for_some: Match::No,
        for_all: false,
    };

    fn of(is_met: bool) -> Self {
        Self::from(if is_met { Match::Yes } else { Match::No })
    }

    /// For several targets, each with its own answer.
    fn over(targets: impl IntoIterator<Item = Self>) -> Self {
        let both = |first: Self, second: Self| Self {
            for_some: first.for_some.max(second.for_some),
            for_all: first.for_all && second.for_all,
        };
        targets.into_iter().reduce(both).unwrap_or(Self::NOT)
    }

    /// For one target and several patterns, of which any will do.
    fn by_any(patterns: &[String], test: impl Fn(&str) -> Self) -> Self {
        let mut best = Self::NOT;
        for pattern in patterns {
            let holds = test(pattern);
            best.for_some = best.for_some.max(holds.for_some);
            best.for_all |= holds.for_all;
        }
        best
    }
}

impl From<Match> for Holds {
    fn from(found: Match) -> Self {
        Self {
            for_some: found,
            for_all: found == Match::Yes,
        }
    }
}

/// One part of a call, with what is needed to read a rule against it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub call: &'a CallFacts,
    pub part: &'a CallPart,
    /// The folder of the rules file, from the root of the working tree. Its globs start there.
    pub folder: &'a Path,
}

impl Subject<'_> {
    /// For a rule that tightens.
    pub fn matches(self, rule: &HouseRule) -> Match {
        let mut weakest = self.undoable_holds(rule).for_some;
        for (condition, patterns) in &rule.conditions {
            if weakest == Match::No {
                break;
            }
            weakest = weakest.min(self.holds(rule, *condition, patterns).for_some);
        }
        weakest
    }

    /// For a `may`: whether it holds in full, leaving `path` aside.
    pub fn is_named_by(self, rule: &HouseRule) -> bool {
        let mut conditions = rule
            .conditions
            .iter()
            .filter(|(condition, _)| *condition != Condition::Path);
        self.undoable_holds(rule).for_all
            && conditions
                .all(|(condition, patterns)| self.holds(rule, *condition, patterns).for_all)
    }

    /// For a `may`: the categories of this part that it covers.
    pub fn covered_by(self, rule: &HouseRule) -> Categories {
        let wanted = rule.covers.shared_with(self.part.categories());
        if wanted.is_empty() || !self.is_named_by(rule) {
            return Categories::default();
        }
        if !rule.has(Condition::Path) {
            return wanted;
        }
        let mut uncovered = Categories::default();
        for path in &self.part.paths {
            if !is_about(rule, path) || !self.path_holds(rule, path).for_all {
                uncovered = uncovered.union(path.earns);
            }
        }
        // `path = "tmp/**"` must not cover what a command does to a bucket, only because it also writes to `tmp`.
        if !rule.names_an_action() || !self.has_only_paths_of(rule) {
            uncovered = uncovered.union(self.part.earns);
        }
        wanted.without_all(uncovered)
    }

    /// Whether the rule has no `path`, or it holds for each path that it is about.
    pub fn has_only_paths_of(self, rule: &HouseRule) -> bool {
        !rule.has(Condition::Path) || self.holds(rule, Condition::Path, &[]).for_all
    }

    fn undoable_holds(self, rule: &HouseRule) -> Holds {
        match rule.undoable {
            None => Holds::of(true),
            Some(_) if self.part.is_unreadable => Match::Unreadable.into(),
            wanted => Holds::of(self.part.undoable == wanted),
        }
    }

    fn holds(self, rule: &HouseRule, condition: Condition, patterns: &[String]) -> Holds {
        let part = self.part;
        match condition {
            Condition::Agent => Holds::of(self.call.agent.as_deref().is_some_and(|agent| {
                patterns
                    .iter()
                    .any(|pattern| matches_wildcard(&pattern.to_lowercase(), &agent.to_lowercase()))
            })),
            _ if part.is_unreadable => Match::Unreadable.into(),
            Condition::Command => Holds::by_any(patterns, |pattern| command_holds(pattern, part)),
            Condition::Mcp => Holds::by_any(patterns, |pattern| tool_holds(pattern, part)),
            Condition::Option => options_hold(patterns, part, rule.has(Condition::Command)),
            Condition::Env => variables_hold(patterns, part),
            Condition::Branch => {
                let checked_out = self.call.branch.as_slice();
                let branches = if part.branches.is_empty() {
                    checked_out
                } else {
                    &part.branches
                };
                Holds::over(
                    branches.iter().map(|branch| {
                        Holds::by_any(patterns, |pattern| branch_holds(pattern, branch))
                    }),
                )
            }
            Condition::Path => {
                let paths = part.paths.iter().filter(|path| is_about(rule, path));
                Holds::over(paths.map(|path| self.path_holds(rule, path)))
            }
            Condition::Domain => Holds::over(
                part.domains
                    .iter()
                    .map(|host| Holds::by_any(patterns, |pattern| domain_holds(pattern, host))),
            ),
        }
    }

    fn path_holds(self, rule: &HouseRule, path: &PartPath) -> Holds {
        Holds::by_any(rule.patterns(Condition::Path), |glob| {
            paths::holds(glob, path, self.call, self.folder)
        })
    }
}

fn is_about(rule: &HouseRule, path: &PartPath) -> bool {
    (path.access == PathAccess::Read) == (rule.access == RuleAccess::Read)
}

/// Compares a word, of which the end may not be known.
fn word_matches(pattern: &str, word: &str) -> Match {
    let Some((known, _)) = word.split_once(UNKNOWN) else {
        return Holds::of(matches_wildcard(pattern, word)).for_some;
    };
    let could_match = pattern
        .split('|')
        .any(|choice| match choice.split_once('*') {
            Some((start, _)) => start.starts_with(known) || known.starts_with(start),
            None => choice.starts_with(known),
        });
    if could_match {
        Match::Unreadable
    } else {
        Match::No
    }
}

fn command_holds(pattern: &str, part: &CallPart) -> Holds {
    let mut wanted = pattern.split_whitespace();
    let mut holds = program_holds(wanted.next().unwrap_or_default(), part);
    let mut next_operand = 0;
    for word in wanted {
        if holds.for_some == Match::No {
            break;
        }
        // People write `git push --force`, and a `never` that then matched nothing would be a trap.
        let found = if word.starts_with('-') {
            options_hold(&[word.into()], part, true)
        } else {
            operand_holds(word, part, &mut next_operand)
        };
        holds.for_some = holds.for_some.min(found.for_some);
        holds.for_all &= found.for_all;
    }
    holds
}

fn program_holds(pattern: &str, part: &CallPart) -> Holds {
    let program = part.program.split(' ').next().unwrap_or_default();
    // A call whose program cannot be told is unsure already, and real build scripts are full of `$CC`.
    if program.is_empty() || !matches_wildcard(file_name(pattern), file_name(program)) {
        return Holds::NOT;
    }
    Holds {
        for_some: Match::Yes,
        // A yes to `./deploy.sh` is no yes to a script of that name in another folder.
        for_all: matches_wildcard(
            pattern.trim_start_matches("./"),
            program.trim_start_matches("./"),
        ),
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Matches the operand at `next`, and moves `next` past it.
fn operand_holds(pattern: &str, part: &CallPart, next: &mut usize) -> Holds {
    let first = *next;
    while let Some(&index) = part.operands.get(*next) {
        *next += 1;
        let word = part.words.get(index).map_or("", String::as_str);
        let found = word_matches(&pattern.to_lowercase(), &word.to_lowercase());
        // In `tool --env prod deploy`, we may not know that `prod` belongs to the option.
        let before = index
            .checked_sub(1)
            .and_then(|before| part.words.get(before));
        let may_be_a_value =
            before.is_some_and(|word| word.starts_with('-') && !word.contains('='));
        if found != Match::No || !may_be_a_value {
            // An unknown word may stand for several, so whatever follows it cannot be told either.
            if found == Match::Unreadable {
                *next -= 1;
                return found.into();
            }
            return Holds {
                for_some: found,
                for_all: found == Match::Yes && *next == first + 1,
            };
        }
    }
    Holds::NOT
}

fn tool_holds(pattern: &str, part: &CallPart) -> Holds {
    let Some(tool) = &part.tool else {
        return Holds::NOT;
    };
    // Hosts and owners spell the same tool as `mcp__github__merge` too.
    let pattern = match pattern.strip_prefix("mcp__") {
        Some(rest) => rest.replacen("__", "/", 1),
        None => pattern.to_owned(),
    };
    let pattern = pattern.to_lowercase();
    let tool = tool.to_lowercase();
    let server = tool.split('/').next().unwrap_or_default();
    Holds::of(matches_wildcard(&pattern, &tool) || matches_wildcard(&pattern, server))
}

/// Every use of the option counts, since a later one overrides an earlier one. With `doubts_unknown_words`, a word such
/// as `$FLAGS` may be the option too.
fn options_hold(patterns: &[String], part: &CallPart, doubts_unknown_words: bool) -> Holds {
    let mut uses = Vec::new();
    let mut has_unknown_word = false;
    for (index, word) in part.words.iter().enumerate() {
        has_unknown_word |= word.starts_with(UNKNOWN);
        let next = part.words.get(index + 1).map(String::as_str);
        if patterns
            .iter()
            .any(|pattern| option_holds(pattern, word, next).is_some())
        {
            uses.push(Holds::by_any(patterns, |pattern| {
                option_holds(pattern, word, next).unwrap_or(Holds::NOT)
            }));
        }
    }
    let mut holds = Holds::over(uses);
    if has_unknown_word {
        holds.for_all = false;
        if doubts_unknown_words {
            holds.for_some = holds.for_some.max(Match::Unreadable);
        }
    }
    holds
}

/// None if the word is not that option.
fn option_holds(pattern: &str, word: &str, next: Option<&str>) -> Option<Holds> {
    let (name, attached) = split_at_first(word, &['=']);
    let (wanted_name, wanted_value) = split_at_first(pattern, &['=', ' ']);
    if !word.starts_with('-') {
        return None;
    }
    let is_short = wanted_name.len() == 2 && !word.starts_with("--");
    match (word_matches(wanted_name, name), wanted_value) {
        (Match::Unreadable, _) => Some(Match::Unreadable.into()),
        (Match::Yes, None) => Some(Holds::of(true)),
        (Match::Yes, Some(wanted)) => {
            Some(word_matches(wanted, attached.or(next).unwrap_or_default()).into())
        }
        // `-nprod` is `-n prod`.
        (Match::No, Some(wanted)) if is_short => {
            Some(word_matches(wanted, word.strip_prefix(wanted_name)?).into())
        }
        (Match::No, None) if has_letters(word, wanted_name) => Some(Holds {
            for_some: Match::Yes,
            for_all: false,
        }),
        (Match::No, _) => None,
    }
}

/// Whether a word such as `-rf` holds each of the short options in `wanted`.
fn has_letters(word: &str, wanted: &str) -> bool {
    let are_short = !word.starts_with("--") && wanted.starts_with('-') && !wanted.starts_with("--");
    are_short && wanted.len() > 1 && wanted.chars().all(|letter| word.contains(letter))
}

fn split_at_first<'t>(text: &'t str, separators: &[char]) -> (&'t str, Option<&'t str>) {
    match text.split_once(separators) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

fn variables_hold(patterns: &[String], part: &CallPart) -> Holds {
    let mut uses = Vec::new();
    for assignment in &part.env {
        let (name, value) = split_at_first(assignment, &['=']);
        let mut found = None;
        for pattern in patterns {
            let (wanted_name, wanted_value) = split_at_first(pattern, &['=']);
            if matches_wildcard(wanted_name, name) {
                let of_value =
                    wanted_value.map(|wanted| word_matches(wanted, value.unwrap_or_default()));
                found = found.max(Some(of_value.unwrap_or(Match::Yes)));
            }
        }
        uses.extend(found.map(Holds::from));
    }
    Holds::over(uses)
}

fn branch_holds(pattern: &str, branch: &Branch) -> Holds {
    // The shell may turn a glob or braces into any name.
    if branch.name.contains([UNKNOWN, '*', '?', '[', '{']) {
        return Match::Unreadable.into();
    }
    Holds::of(match (pattern, branch.kind) {
        (_, BranchKind::Extras) => false,
        (SIDE_BRANCH, kind) => kind == BranchKind::Side,
        (DEFAULT_BRANCH, kind) => kind == BranchKind::Default,
        _ => matches_wildcard(pattern.trim_start_matches("refs/heads/"), &branch.name),
    })
}

/// A domain covers its subdomains, as in the `Scope` section.
fn domain_holds(pattern: &str, host: &str) -> Holds {
    if host.contains(UNKNOWN) {
        return Match::Unreadable.into();
    }
    let pattern = pattern.to_lowercase();
    let host = host.trim_end_matches('.').to_lowercase();
    let mut parents = host
        .match_indices('.')
        .filter_map(|(dot, _)| host.get(dot + 1..));
    Holds::of(
        matches_wildcard(&pattern, &host)
            || parents.any(|parent| matches_wildcard(&pattern, parent)),
    )
}
