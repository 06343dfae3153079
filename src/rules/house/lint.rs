//! House rules that can be read, and still will not do what the owner meant. The gate never runs this.

use super::rule::{DEFAULT_BRANCH, SIDE_BRANCH};
use super::{Condition, HouseRule, HouseRules, paths};
use crate::base::{Code, Finding, Keyword, Place, Span, excerpt, matches_wildcard};
use crate::rules::policy::{Category, Context, Permission, Policy, Step, Verdict};

/// The programs that run whatever they are given.
const INTERPRETERS: &str = "sh|bash|zsh|dash|ksh|ash|fish|pwsh|powershell|cmd|eval|exec|source|env|sudo|xargs|ssh|\
    python*|node|deno|bun|ruby|perl|php|npx|bunx|uvx";
/// Each rule is compared with every other, which must not hold up typing.
const MAX_RULES_COMPARED: usize = 1000;

impl HouseRules {
    /// The faults and the doubts, in the order of the text. `policy` is that of the file beside these rules.
    pub fn findings(&self, text: &str, policy: &Policy) -> Vec<Finding> {
        let mut findings = self.faults.clone();
        if !findings.is_empty() {
            return findings;
        }
        for (index, rule) in self.rules.iter().enumerate() {
            let lint = RuleLint { rule, text };
            findings.extend(lint.never_matches());
            findings.extend(lint.may_for_interpreter());
            findings.extend(lint.covers_never(policy));
            if self.rules.len() <= MAX_RULES_COMPARED {
                findings.extend(self.hidden(index, rule));
            }
        }
        findings.sort_by_key(|finding| finding.line);
        findings
    }

    fn hidden(&self, index: usize, rule: &HouseRule) -> Option<Finding> {
        for (other_index, other) in self.rules.iter().enumerate() {
            let line = other.place.line;
            // Of two equal rules, only the later one is reported.
            let is_repeat = other.includes(rule) && (other_index < index || !rule.includes(other));
            let message = if is_repeat {
                format!(
                    "the rule at line {line} already does all that this one does: remove one of them"
                )
            } else if overrules(other, rule) {
                format!(
                    "this `may` never applies, because the stricter rule at line {line} matches the same calls"
                )
            } else {
                continue;
            };
            return Some(Finding::new(Code::HiddenRule, rule.place, message));
        }
        None
    }
}

impl HouseRule {
    /// The first of its commands that is a shell or an interpreter, with no script after it.
    pub(super) fn interpreter(&self) -> Option<&String> {
        self.patterns(Condition::Command).iter().find(|command| {
            let mut words = command.split_whitespace();
            let program = words.next().unwrap_or_default();
            (program == "*" || matches_wildcard(INTERPRETERS, program))
                && words.all(|word| word.starts_with('-'))
        })
    }
}

fn overrules(strict: &HouseRule, rule: &HouseRule) -> bool {
    rule.verdict == Permission::May
        && strict.verdict != Permission::May
        && strict.includes(&HouseRule {
            verdict: strict.verdict,
            ..rule.clone()
        })
}

struct RuleLint<'a> {
    rule: &'a HouseRule,
    text: &'a str,
}

impl RuleLint<'_> {
    fn never_matches(&self) -> Option<Finding> {
        let rule = self.rule;
        for of_commands in [Condition::Command, Condition::Option, Condition::Env] {
            if rule.has(Condition::Mcp) && rule.has(of_commands) {
                let message = format!(
                    "no call is both a tool and a command: put `mcp` and `{of_commands}` in two rules"
                );
                return Some(self.finding(Code::NeverMatches, of_commands.name(), message));
            }
        }
        for (condition, patterns) in &rule.conditions {
            for pattern in patterns {
                if let Some(advice) = why_nothing_matches(*condition, pattern) {
                    let message = format!("`{}` can never match: {advice}", excerpt(pattern));
                    return Some(self.finding(Code::NeverMatches, condition.name(), message));
                }
            }
        }
        None
    }

    fn may_for_interpreter(&self) -> Option<Finding> {
        if self.rule.verdict != Permission::May {
            return None;
        }
        let command = self.rule.interpreter()?;
        let message = format!(
            "`{}` runs whatever it is given, so this allows far more than it seems to: name the program behind it",
            excerpt(command)
        );
        Some(self.finding(Code::MayForInterpreter, "command", message))
    }

    fn covers_never(&self, policy: &Policy) -> Option<Finding> {
        let is_blocked = |category: &Category| {
            policy
                .tally(&Step::new([*category]), Context::FIRST)
                .verdict
                == Verdict::Blocked
        };
        let category = self.rule.covers.iter().find(is_blocked)?;
        let message = format!(
            "ALIGNMENT.md blocks `{category}`, and a `may` only lifts an ask: make it `with approval` there, or drop it here"
        );
        Some(self.finding(Code::CoversNever, "covers", message))
    }

    /// At the line of one of the rule's keys.
    fn finding(&self, code: Code, key: &str, message: String) -> Finding {
        let header = self.rule.place;
        let mut start = header.span.start;
        let rest = Span::new(start, self.text.len()).of(self.text);
        for (offset, line) in rest.split_inclusive('\n').enumerate() {
            if line
                .split('=')
                .next()
                .is_some_and(|before| before.trim() == key)
            {
                let place = Place {
                    line: header.line + offset,
                    span: Span::new(start, start + line.trim_end().len()),
                };
                return Finding::new(code, place, message);
            }
            start += line.len();
        }
        Finding::new(code, header, message)
    }
}

fn why_nothing_matches(condition: Condition, pattern: &str) -> Option<&'static str> {
    let is_kind = pattern == SIDE_BRANCH || pattern == DEFAULT_BRANCH;
    match condition {
        Condition::Command if pattern.contains([';', '&', '>', '<']) || pattern.contains(" | ") => {
            Some("a rule is about one command, so leave out pipes, chains and redirections")
        }
        Condition::Command
            if pattern
                .split(' ')
                .next()
                .is_some_and(|first| first.contains('=')) =>
        {
            Some("put the variable under `env`")
        }
        Condition::Command if pattern.starts_with('-') => Some("start with the program's name"),
        Condition::Option if !pattern.starts_with('-') => {
            Some("an option starts with `-`, and a subcommand belongs in `command`")
        }
        Condition::Env if pattern.starts_with('$') => {
            Some("write `NAME` or `NAME=value`, without `$`")
        }
        Condition::Branch if pattern.starts_with('@') && !is_kind => {
            Some("the kinds of branch are `@side` and `@default`")
        }
        Condition::Branch if pattern.contains(' ') => {
            Some("a branch has no spaces, so write several as a list")
        }
        Condition::Path if !paths::is_valid(pattern) => Some("it is no valid glob"),
        Condition::Domain if pattern.contains(['/', ':', ' ', '@']) => {
            Some("write only the host, such as `db.example.org`")
        }
        Condition::Mcp if pattern.contains(' ') => Some("write `server/tool`"),
        _ => None,
    }
}
