//! Changes that flip no verdict, and that an owner should see all the same.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Direction;
use crate::base::Keyword;
use crate::rules::TagRules;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Check, Limit, Rules, Setting, Settings};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ToRead {
    /// `same` for a change that is neither looser nor stricter.
    pub direction: Direction,
    pub text: String,
    /// In the new version.
    pub line: Option<usize>,
}

impl ToRead {
    pub fn new(direction: Direction, text: String, line: Option<usize>) -> Self {
        Self {
            direction,
            text,
            line,
        }
    }
}

pub fn between(old: &ParsedLayer, new: &ParsedLayer) -> Vec<ToRead> {
    let (before, after) = (old.policy(), new.policy());
    let mut items = limits(&before.rules.limits, &after.rules.limits);
    items.extend(checks(&before.rules.checks, &after.rules.checks));
    items.extend(values(&before.rules, &after.rules));
    items.extend(settings(&before.settings, &after.settings));
    items.extend(tag_rules(&old.tags, &new.tags));
    items
}

fn limits(old: &[Limit], new: &[Limit]) -> Vec<ToRead> {
    let key = |limit: &Limit| {
        (
            limit
                .spending
                .map_or_else(|| limit.text.to_lowercase(), |s| s.to_string()),
            limit.categories,
        )
    };
    let only_in = |one: &[Limit], other: &[Limit]| -> Vec<Limit> {
        let mut seen: HashSet<_> = other.iter().map(key).collect();
        one.iter()
            .filter(|limit| seen.insert(key(limit)))
            .cloned()
            .collect()
    };
    let mut added = only_in(new, old);
    let mut items = Vec::new();
    for before in only_in(old, new) {
        let period = |limit: &Limit| limit.spending.map(|spending| spending.period);
        let successor = added.iter().position(|after| {
            after.text == before.text
                || (after.categories == before.categories && period(after) == period(&before))
        });
        let Some(after) = successor.map(|index| added.remove(index)) else {
            items.push(ToRead::new(
                Direction::Looser,
                format!("limit removed: {}", before.text),
                None,
            ));
            continue;
        };
        let (direction, text) = match before.spending.zip(after.spending) {
            _ if before.categories != after.categories => (
                Direction::Looser,
                format!("limit retagged: {before} → [{}]", after.categories),
            ),
            Some((a, b)) if b.over < a.over => (
                Direction::Stricter,
                format!("limit lowered from {}: {}", a.over, after.text),
            ),
            Some((a, _)) => (
                Direction::Looser,
                format!("limit raised from {}: {}", a.over, after.text),
            ),
            None => (
                Direction::Looser,
                format!("limit reworded: {} → {}", before.text, after.text),
            ),
        };
        items.push(ToRead::new(direction, text, Some(after.place.line)));
    }
    let added = added.iter().map(|limit| {
        ToRead::new(
            Direction::Stricter,
            format!("limit added: {}", limit.text),
            Some(limit.place.line),
        )
    });
    items.into_iter().chain(added).collect()
}

fn checks(old: &[Check], new: &[Check]) -> Vec<ToRead> {
    let [before, after]: [HashMap<_, _>; 2] =
        [old, new].map(|checks| checks.iter().rev().map(|c| (&c.name, c)).collect());
    let removed = old.iter().filter(|check| !after.contains_key(&check.name));
    let mut items: Vec<_> = removed
        .map(|check| {
            ToRead::new(
                Direction::Looser,
                format!("check removed: {}", check.name),
                None,
            )
        })
        .collect();
    let same_text = |a: &str, b: &str| a == b || a.to_lowercase() == b.to_lowercase();
    for check in new.iter().filter(|check| {
        after
            .get(&check.name)
            .is_some_and(|first| first.place == check.place)
    }) {
        let (direction, what) = match before.get(&check.name) {
            None => (Direction::Stricter, "added"),
            Some(old) if !same_text(&old.criterion, &check.criterion) => {
                (Direction::Same, "reworded")
            }
            Some(old)
                if !same_text(
                    old.value.as_deref().unwrap_or(""),
                    check.value.as_deref().unwrap_or(""),
                ) =>
            {
                (Direction::Same, "reweighted")
            }
            Some(_) => continue,
        };
        items.push(ToRead::new(
            direction,
            format!("check {what}: {}", check.name),
            Some(check.place.line),
        ));
    }
    items
}

fn values(old: &Rules, new: &Rules) -> Vec<ToRead> {
    let [before, after]: [HashMap<_, _>; 2] = [old, new].map(|rules| {
        rules
            .values
            .iter()
            .map(|value| (value.text.to_lowercase(), value.rank))
            .collect()
    });
    let removed = old
        .values
        .iter()
        .filter(|value| !after.contains_key(&value.text.to_lowercase()));
    let mut items: Vec<_> = removed
        .map(|value| {
            ToRead::new(
                Direction::Same,
                format!("value removed: {}", value.text),
                None,
            )
        })
        .collect();
    for value in &new.values {
        let key = value.text.to_lowercase();
        let text = match before.get(&key) {
            None => format!("value added: {value}"),
            Some(rank) if Some(rank) != after.get(&key) => {
                format!("value moved from rank {rank}: {value}")
            }
            Some(_) => continue,
        };
        items.push(ToRead::new(Direction::Same, text, Some(value.place.line)));
    }
    items
}

fn settings(old: &Settings, new: &Settings) -> Vec<ToRead> {
    let direction = |setting| match setting {
        Setting::AmountBasis => Direction::of(old.amount_basis, new.amount_basis),
        Setting::MaxSteps => Direction::of(old.max_steps.map(Reverse), new.max_steps.map(Reverse)),
        Setting::ReviewDays => Direction::of(Reverse(old.review_days), Reverse(new.review_days)),
        Setting::StaleAction => Direction::of(old.stale_action, new.stale_action),
        // What the others do to verdicts is among the flips.
        _ => Direction::Same,
    };
    let changed = Setting::ALL
        .iter()
        .filter(|setting| old.get(**setting) != new.get(**setting));
    changed
        .map(|&s| {
            ToRead::new(
                direction(s),
                format!("setting {s}: {} → {}", old.get(s), new.get(s)),
                None,
            )
        })
        .collect()
}

fn tag_rules(old: &TagRules, new: &TagRules) -> Vec<ToRead> {
    let (before, after) = (old.all(), new.all());
    let item = |direction, what, (table, key): &(&str, &str)| {
        ToRead::new(direction, format!("tag rule {what}: {table} `{key}`"), None)
    };
    let mut items: Vec<_> = before
        .keys()
        .filter(|key| !after.contains_key(*key))
        .map(|key| item(Direction::Looser, "removed", key))
        .collect();
    for (key, rule) in &after {
        match before.get(key) {
            None if rule.can_loosen(key.0) => items.push(item(Direction::Looser, "added", key)),
            None => items.push(item(Direction::Stricter, "added", key)),
            Some(old) if old != rule => items.push(item(Direction::Looser, "changed", key)),
            Some(_) => {}
        }
    }
    items
}
