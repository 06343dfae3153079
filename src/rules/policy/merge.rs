//! Several files as the one that an agent runs under. The strictest rule wins.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Category, Escalation, Fallback, Header, HeaderKey, Permission, PermissionLine, Response, Rules,
    Scope, ScopeKind, ScopeLine, Trigger, Value, Verdict,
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
    let mut merge = Merge {
        files,
        merged: Rules::default(),
        resolutions: Vec::new(),
    };
    merge.header();
    merge.values();
    merge.limits();
    merge.permissions(Verdict::from(default_verdict).into());
    merge.escalations();
    merge.scope();
    merge.checks();
    for (number, file) in merge.numbered() {
        for place in &file.unread {
            merge.resolve(
                format!("file {number}, line {}", place.line),
                "not used",
                "it cannot be read in full: lint it",
            );
        }
    }
    (merge.merged, merge.resolutions)
}

struct Merge<'a> {
    files: &'a [&'a Rules],
    merged: Rules,
    resolutions: Vec<Resolution>,
}

impl<'a> Merge<'a> {
    fn numbered(&self) -> impl Iterator<Item = (usize, &'a Rules)> + use<'a> {
        (1..).zip(self.files.iter().copied())
    }

    fn resolve(&mut self, subject: impl ToString, result: impl ToString, why: impl Into<String>) {
        self.resolutions.push(Resolution {
            subject: subject.to_string(),
            result: result.to_string(),
            why: why.into(),
        });
    }

    /// `file 1: never; file 2: no line`.
    fn each(&self, said: impl Fn(&Rules) -> Option<String>) -> String {
        let said = |(n, file)| {
            format!(
                "file {n}: {}",
                said(file).unwrap_or_else(|| "no line".into())
            )
        };
        join(self.numbered().map(said), "; ")
    }

    fn header(&mut self) {
        let all = |key| {
            let texts: Vec<_> = self
                .files
                .iter()
                .filter_map(|file| file.header.text(key))
                .collect();
            (!texts.is_empty()).then(|| (Place::default(), texts.join(" + ")))
        };
        let reviewed = self
            .files
            .iter()
            .filter_map(|file| file.header.reviewed)
            .min_by_key(|(_, date)| *date);
        self.merged.header = Header {
            owner: all(HeaderKey::Owner),
            version: all(HeaderKey::Version),
            reviewed,
        };
        if let Some((_, date)) = reviewed {
            let why = self.each(|file| file.header.text(HeaderKey::Reviewed));
            self.resolve("reviewed", date, format!("the oldest of {why}"));
        }
    }

    fn values(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered() {
            for value in file
                .ranked_values()
                .into_iter()
                .filter(|value| seen.insert(value.text.to_lowercase()))
            {
                let rank = self.merged.values.len() + 1;
                self.merged.values.push(Value {
                    rank,
                    ..value.clone()
                });
                self.resolve(
                    format!("value {}", value.text),
                    format!("rank {rank}"),
                    format!("first in file {number}"),
                );
            }
        }
    }

    fn limits(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered() {
            for limit in file
                .limits
                .iter()
                .filter(|limit| seen.insert(limit.to_string().to_lowercase()))
            {
                self.merged.limits.push(limit.clone());
                self.resolve("limit", limit, format!("kept from file {number}"));
            }
        }
    }

    fn permissions(&mut self, unlisted: Permission) {
        for &category in Category::ALL {
            let said = |file: &Rules| file.permission(category).map(|line| line.permission);
            let permission = self
                .files
                .iter()
                .map(|file| said(file).unwrap_or(unlisted))
                .max()
                .unwrap_or(unlisted);
            self.merged.permissions.push(PermissionLine {
                place: Place::default(),
                category,
                permission,
            });
            let why = self.each(|file| {
                Some(said(file).map_or(format!("no line, so {unlisted}"), |p| p.to_string()))
            });
            self.resolve(category, permission, why);
        }
    }

    fn escalations(&mut self) {
        // `spend` and `spend over N` are separate triggers, but all amounts of one category are one.
        let family = |trigger: Trigger| match trigger {
            Trigger::Category(category, over) => {
                Trigger::Category(category, over.map(|_| Default::default()))
            }
            other => other,
        };
        let mut strictest = BTreeMap::<Trigger, Escalation>::new();
        for rule in self.files.iter().flat_map(|file| &file.escalations) {
            let kept = strictest.entry(family(rule.trigger)).or_insert(*rule);
            kept.trigger = kept.trigger.min(rule.trigger);
            kept.response = kept.response.max(rule.response);
        }
        for (key, mut rule) in strictest {
            // A file that is silent on these two means stop and ask.
            let silence_stops = matches!(key, Trigger::Unsure | Trigger::AnyLimit);
            if silence_stops && self.files.iter().any(|file| file.response(key).is_none()) {
                rule.response = Response::StopAndAsk;
            }
            self.merged.escalations.push(rule);
            let why = self.each(|file| {
                let own = file
                    .escalations
                    .iter()
                    .filter(|rule| family(rule.trigger) == key);
                Some(join(own, ", ")).filter(|text| !text.is_empty())
            });
            self.resolve(rule.trigger, rule.response, why);
        }
    }

    fn scope(&mut self) {
        for &kind in ScopeKind::ALL {
            let scope = self.files.iter().fold(Scope::Any, |scope, file| {
                scope.and(&file.scope_of(kind), kind)
            });
            self.resolve(
                kind,
                &scope,
                self.each(|file| Some(file.scope_of(kind).to_string())),
            );
            self.merged.scope.push(ScopeLine {
                place: Place::default(),
                kind,
                scope,
            });
        }
    }

    fn checks(&mut self) {
        let mut seen = HashSet::new();
        for (number, file) in self.numbered() {
            for check in &file.checks {
                let subject = format!("check {}", check.name);
                if seen.insert(&check.name) {
                    self.merged.checks.push(check.clone());
                    self.resolve(subject, "kept", format!("first in file {number}"));
                } else {
                    self.resolve(
                        subject,
                        "not used",
                        format!("file {number} defines it again"),
                    );
                }
            }
        }
    }
}
