//! House rules: the particular rules in `.alignment/rules.toml`, such as "side branches are fine, main never".
//!
//! `read` turns the text into rules, `matching` says whether a rule holds for one part of a call, and `judge` puts that
//! together for a step. The other files help the owner write them.
//!
//! INVARIANT: a `may` only ever takes away an ask for a category that it covers, and only if every part of the call
//! that earns the category is matched in full.

mod assist;
mod example;
mod judge;
mod lint;
mod matching;
mod paths;
mod propose;
mod read;
mod rule;
mod suggest;
#[cfg(test)]
mod tests;

pub use assist::{complete, marks, meaning};
pub use propose::{Candidate, candidates, covering, for_limit};
pub use rule::{Condition, HouseRule, RuleAccess, SIDE_BRANCH, distinct};
pub use suggest::{Suggestion, suggestions};

use crate::base::{Finding, join, line_break};
use crate::rules::policy::{Fingerprint, Permission};

/// The rules that nearly every owner of a coding agent ends up writing.
const USUAL: &str = include_str!("../../../starters/usual.rules.toml");

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HouseRules {
    pub rules: Vec<HouseRule>,
    /// What could not be read, in the order of the text. Rules with faults cannot be accepted.
    pub faults: Vec<Finding>,
}

impl HouseRules {
    /// Order, layout, comments and `why` leave it alone.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut lines: Vec<String> = self.rules.iter().map(HouseRule::canonical).collect();
        lines.sort();
        lines.dedup();
        Fingerprint::of(&join(lines, "\n"))
    }

    /// What applies while the text on disk has faults: the accepted rules, and those on disk that only tighten.
    pub fn fall_back_on(&mut self, accepted: &Self) {
        self.rules.retain(|rule| rule.verdict != Permission::May);
        self.rules
            .extend(accepted.with_verdict(Permission::May).cloned());
    }

    pub fn with_verdict(&self, verdict: Permission) -> impl Iterator<Item = &HouseRule> {
        self.rules
            .iter()
            .filter(move |rule| rule.verdict == verdict)
    }

    /// Whether some rule here already does all that this one would.
    pub fn include(&self, rule: &HouseRule) -> bool {
        self.rules.iter().any(|own| own.includes(rule))
    }
}

/// The text with more rules at its end. Nothing before them changes, so the owner's comments and line ends stay.
pub fn appended(text: &str, more: &str) -> String {
    let line_end = line_break(text);
    let mut whole = text.to_owned();
    if !text.trim().is_empty() {
        if !text.ends_with(line_end) {
            whole.push_str(line_end);
        }
        if !whole.ends_with(&line_end.repeat(2)) {
            whole.push_str(line_end);
        }
    }
    whole + &more.replace('\n', line_end)
}

/// The text with those of the usual rules that it lacks.
pub fn with_usual(text: &str) -> String {
    merged(text, USUAL)
}

/// The owner's text with those rules of a starter's that it lacks.
pub fn merged(text: &str, starter: &str) -> String {
    if text.is_empty() {
        return starter.into();
    }
    let present = HouseRules::read(text);
    let mut whole = text.to_owned();
    // Each paragraph is one rule with its comment.
    for paragraph in starter.split("\n\n") {
        let rules = HouseRules::read(paragraph).rules;
        if !rules.iter().all(|rule| present.include(rule)) {
            whole = appended(&whole, &format!("{}\n", paragraph.trim_end()));
        }
    }
    whole
}
