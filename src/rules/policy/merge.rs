//! Merges several files into the one that an agent runs under, and explains each choice.
//!
//! The strictest rule wins: the result must never be looser than any of the files.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Amount, Category, Escalation, Fallback, Header, HeaderKey, Permission, PermissionLine,
    Response, Rules, Scope, ScopeKind, ScopeLine, Trigger, Value, Verdict,
};
use crate::base::{Keyword, Place, join};

/// One choice that the merge made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Resolution {
    /// The category, trigger, scope line or other part that was merged.
    pub subject: String,
    /// What the merged file says.
    pub result: String,
    /// What each file said. Files count from 1.
    pub why: String,
}

/// Merges files, highest level first. Under `default_verdict`, no step gets a lower verdict than from any of them.
pub fn merge(files: &[&Rules], default_verdict: Fallback) -> (Rules, Vec<Resolution>) {
    let mut merger = Merger {
        files,
        merged: Rules::default(),
        resolutions: Vec::new(),
    };
    merger.merge_header();
    merger.merge_values();
    merger.merge_limits();
    merger.merge_permissions(Permission::from(Verdict::from(default_verdict)));
    merger.merge_escalations();
    merger.merge_scope();
    merger.merge_checks();
    merger.report_unread_lines();
    (merger.merged, merger.resolutions)
}

/// A merge in progress.
struct Merger<'a> {
    files: &'a [&'a Rules],
    merged: Rules,
    resolutions: Vec<Resolution>,
}

impl<'a> Merger<'a> {
    /// The files with their numbers, which count from 1.
    fn numbered_files(&self) -> impl Iterator<Item = (usize, &'a Rules)> + use<'a> {
        (1..).zip(self.files.iter().copied())
    }

    fn record(&mut self, subject: impl ToString, result: impl ToString, why: impl Into<String>) {
        self.resolutions.push(Resolution {
            subject: subject.to_string(),
            result: result.to_string(),
            why: why.into(),
        });
    }

    /// Lists what each file says on one subject: `file 1: never; file 2: no line`.
    fn describe_files(&self, describe: impl Fn(&Rules) -> Option<String>) -> String {
        let mut parts = Vec::new();
        for (number, file) in self.numbered_files() {
            match describe(file) {
                Some(description) => parts.push(format!("file {number}: {description}")),
                None => parts.push(format!("file {number}: no line")),
            }
        }
        parts.join("; ")
    }

    /// Joins the owners and versions, and takes the oldest review, so that a stale file stays stale.
    fn merge_header(&mut self) {
        let reviewed = self
            .files
            .iter()
            .filter_map(|file| file.header.reviewed)
            .min_by_key(|(_, date)| *date);
        self.merged.header = Header {
            owner: self.joined_header_value(HeaderKey::Owner),
            version: self.joined_header_value(HeaderKey::Version),
            reviewed,
        };
        if let Some((_, date)) = reviewed {
            let dates = self.describe_files(|file| file.header.text(HeaderKey::Reviewed));
            self.record("reviewed", date, format!("the oldest of {dates}"));
        }
    }

    fn joined_header_value(&self, key: HeaderKey) -> Option<(Place, String)> {
        let texts: Vec<String> = self
            .files
            .iter()
            .filter_map(|file| file.header.text(key))
            .collect();
        if texts.is_empty() {
            return None;
        }
        Some((Place::default(), texts.join(" + ")))
    }

    /// Ranks each value where it first appears, so that a higher file's values come first.
    fn merge_values(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered_files() {
            for value in file.ranked_values() {
                if !seen.insert(value.text.to_lowercase()) {
                    continue;
                }
                let rank = self.merged.values.len() + 1;
                self.merged.values.push(Value {
                    rank,
                    ..value.clone()
                });
                self.record(
                    format!("value {}", value.text),
                    format!("rank {rank}"),
                    format!("first in file {number}"),
                );
            }
        }
    }

    /// Keeps every limit, once.
    fn merge_limits(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered_files() {
            for limit in &file.limits {
                if seen.insert(limit.to_string().to_lowercase()) {
                    self.merged.limits.push(limit.clone());
                    self.record("limit", limit, format!("kept from file {number}"));
                }
            }
        }
    }

    /// Gives each category its strictest permission. A file with no line for it counts as `default`.
    fn merge_permissions(&mut self, default: Permission) {
        for &category in Category::ALL {
            let permissions = self
                .files
                .iter()
                .map(|file| match file.permission(category) {
                    Some(line) => line.permission,
                    None => default,
                });
            let permission = permissions.max().unwrap_or(default);
            self.merged.permissions.push(PermissionLine {
                place: Place::default(),
                category,
                permission,
            });
            let explanation = self.describe_files(|file| match file.permission(category) {
                Some(line) => Some(line.permission.to_string()),
                None => Some(format!("no line, so {default}")),
            });
            self.record(category, permission, explanation);
        }
    }

    /// Keeps one rule for each family of triggers, with its lowest amount and its strictest response.
    fn merge_escalations(&mut self) {
        let mut by_family: BTreeMap<Trigger, Escalation> = BTreeMap::new();
        for rule in self.files.iter().flat_map(|file| &file.escalations) {
            let strictest = by_family.entry(family_of(rule.trigger)).or_insert(*rule);
            strictest.trigger = strictest.trigger.min(rule.trigger);
            strictest.response = strictest.response.max(rule.response);
        }
        for (family, mut rule) in by_family {
            // A file with no rule for these two stops and asks, which another's `report` must not loosen.
            let stops_by_default = matches!(family, Trigger::Unsure | Trigger::AnyLimit);
            if stops_by_default
                && self
                    .files
                    .iter()
                    .any(|file| file.response(family).is_none())
            {
                rule.response = Response::StopAndAsk;
            }
            self.merged.escalations.push(rule);
            let explanation = self.describe_files(|file| describe_family(file, family));
            self.record(rule.trigger, rule.response, explanation);
        }
    }

    /// Keeps in scope only what every file covers.
    fn merge_scope(&mut self) {
        for &kind in ScopeKind::ALL {
            let mut scope = Scope::Any;
            for file in self.files {
                scope = scope.and(&file.scope_of(kind), kind);
            }
            let explanation = self.describe_files(|file| Some(file.scope_of(kind).to_string()));
            self.record(kind, &scope, explanation);
            self.merged.scope.push(ScopeLine {
                place: Place::default(),
                kind,
                scope,
            });
        }
    }

    /// Keeps the first check of each name.
    fn merge_checks(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered_files() {
            for check in &file.checks {
                let subject = format!("check {}", check.name);
                if seen.insert(&check.name) {
                    self.merged.checks.push(check.clone());
                    self.record(subject, "kept", format!("first in file {number}"));
                } else {
                    self.record(
                        subject,
                        "not used",
                        format!("file {number} defines it again"),
                    );
                }
            }
        }
    }

    /// Names the lines that the merge could not use, so that none is lost in silence.
    fn report_unread_lines(&mut self) {
        for (number, file) in self.numbered_files() {
            for place in &file.unread {
                let subject = format!("file {number}, line {}", place.line);
                self.record(subject, "not used", "it cannot be read in full: lint it");
            }
        }
    }
}

/// The trigger with its amount zeroed. `spend over 5` and `spend over 50` are one family, and `spend` another.
fn family_of(trigger: Trigger) -> Trigger {
    match trigger {
        Trigger::Category(category, Some(_)) => Trigger::Category(category, Some(Amount::ZERO)),
        other => other,
    }
}

/// Lists a file's escalation rules of one family, if it has any.
fn describe_family(file: &Rules, family: Trigger) -> Option<String> {
    let rules = file
        .escalations
        .iter()
        .filter(|rule| family_of(rule.trigger) == family);
    let description = join(rules, ", ");
    if description.is_empty() {
        None
    } else {
        Some(description)
    }
}
