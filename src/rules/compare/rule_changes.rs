//! The rules that one version has and the other lacks.

use std::collections::{BTreeMap, VecDeque};

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::keywords;
use crate::rules::policy::{DistinctRules, Fingerprint, Section};

keywords! {
    pub enum RuleChangeKind as "change" {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RuleChange {
    pub section: Section,
    pub change: RuleChangeKind,
    pub old: Option<RuleText>,
    pub new: Option<RuleText>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RuleText {
    pub line: usize,
    pub text: String,
    pub fingerprint: Fingerprint,
}

/// The rules of one section that were added, removed or changed, in the order of their lines.
pub fn between(old: &DistinctRules, new: &DistinctRules) -> Vec<RuleChange> {
    let section = old.section;
    let mut removed = BTreeMap::<String, VecDeque<RuleText>>::new();
    for rule in only_in(old, new) {
        removed
            .entry(subject(section, &rule.text))
            .or_default()
            .push_back(rule);
    }
    let mut changes = Vec::new();
    for rule in only_in(new, old) {
        let old = removed
            .get_mut(&subject(section, &rule.text))
            .and_then(VecDeque::pop_front);
        let change = if old.is_some() {
            RuleChangeKind::Changed
        } else {
            RuleChangeKind::Added
        };
        changes.push(RuleChange {
            section,
            change,
            old,
            new: Some(rule),
        });
    }
    for rule in removed.into_values().flatten() {
        changes.push(RuleChange {
            section,
            change: RuleChangeKind::Removed,
            old: Some(rule),
            new: None,
        });
    }
    changes.sort_by_key(RuleChange::line);
    changes
}

impl RuleChange {
    /// The rule's line in the new version, or in the old one if it was removed.
    fn line(&self) -> Option<usize> {
        let rule = self.new.as_ref().or(self.old.as_ref())?;
        Some(rule.line)
    }
}

/// The rules of `version` that `other` lacks.
fn only_in(version: &DistinctRules, other: &DistinctRules) -> Vec<RuleText> {
    let mut rules = Vec::new();
    for (key, (place, text)) in &version.rules {
        if !other.rules.contains_key(key) {
            rules.push(RuleText {
                line: place.line,
                text: text.trim_start_matches("- ").into(),
                fingerprint: Fingerprint::of(key),
            });
        }
    }
    rules
}

/// What a rule is about. A removed and an added rule about the same thing are one changed rule.
fn subject(section: Section, text: &str) -> String {
    match section {
        Section::Values => match text.split_once(' ') {
            Some((_rank, value)) => value.to_lowercase(),
            None => text.to_lowercase(),
        },
        Section::Limits => match text.rsplit_once('[') {
            Some((_, tags)) => tags.into(),
            None => String::new(),
        },
        // The amount is left out, so that `spend over 20` and `spend over 50` are one rule.
        Section::Escalation => text_before(text, &[':'])
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .into(),
        Section::Permissions | Section::Scope | Section::Checks => {
            text_before(text, &[':', '[']).into()
        }
    }
}

fn text_before<'a>(text: &'a str, delimiters: &[char]) -> &'a str {
    text.split(delimiters).next().unwrap_or(text).trim()
}
