//! The rules that one version has and the other lacks.

use std::collections::{BTreeMap, VecDeque};

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::{Place, keywords};
use crate::rules::policy::{Distinct, Fingerprint, Section};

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

pub fn between(old: &Distinct, new: &Distinct) -> Vec<RuleChange> {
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
    let gone = removed.into_values().flatten();
    changes.extend(gone.map(|rule| RuleChange {
        section,
        change: RuleChangeKind::Removed,
        old: Some(rule),
        new: None,
    }));
    changes.sort_by_key(|change| {
        change
            .new
            .as_ref()
            .or(change.old.as_ref())
            .map(|rule| rule.line)
    });
    changes
}

fn only_in<'a>(one: &'a Distinct, other: &'a Distinct) -> impl Iterator<Item = RuleText> + 'a {
    let text = |(key, (place, line)): (&String, &(Place, String))| RuleText {
        line: place.line,
        text: line.trim_start_matches("- ").into(),
        fingerprint: Fingerprint::of(key),
    };
    one.rules
        .iter()
        .filter(|(key, _)| !other.rules.contains_key(*key))
        .map(text)
}

/// What a rule is about. A removed and an added rule about the same thing are one changed rule.
fn subject(section: Section, text: &str) -> String {
    let before = |marks: &[char]| text.split(marks).next().unwrap_or(text).trim();
    match section {
        Section::Values => text
            .split_once(' ')
            .map_or(text, |(_, value)| value)
            .to_lowercase(),
        Section::Limits => text.rsplit_once('[').map_or("", |(_, tags)| tags).into(),
        Section::Escalation => before(&[':'])
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .into(),
        Section::Permissions | Section::Scope | Section::Checks => before(&[':', '[']).into(),
    }
}
