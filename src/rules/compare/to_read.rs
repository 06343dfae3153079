//! Changes that flip no verdict, and that an owner should see all the same.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Direction;
use crate::base::Keyword;
use crate::rules::in_force::{Enforcement, ParsedLayer};
use crate::rules::policy::{Categories, Check, Limit, Rules, Setting, Settings};
use crate::rules::{Part, TagRules};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ToRead {
    /// `same` for a change that is neither looser nor stricter.
    pub direction: Direction,
    pub text: String,
    /// In the new version.
    pub line: Option<usize>,
    /// The file that the line is in.
    pub file: Part,
}

impl ToRead {
    pub fn new(direction: Direction, text: String, line: Option<usize>) -> Self {
        Self {
            direction,
            text,
            line,
            file: Part::Rules,
        }
    }
}

/// The changes to limits, checks, values, settings and tag rules.
pub fn between(old: &ParsedLayer, new: &ParsedLayer) -> Vec<ToRead> {
    let before = old.policy();
    let after = new.policy();
    let mut items = limit_changes(&before.rules.limits, new);
    items.extend(check_changes(&before.rules.checks, &after.rules.checks));
    items.extend(value_changes(&before.rules, &after.rules));
    items.extend(setting_changes(&before.settings, &after.settings));
    items.extend(tag_rule_changes(&old.tags, &new.tags));
    items.extend(decision_source_changes(
        &old.decision_sources,
        &new.decision_sources,
    ));
    items
}

fn decision_source_changes(old: &[String], new: &[String]) -> Vec<ToRead> {
    let mut items = Vec::new();
    for source in old.iter().filter(|source| !new.contains(source)) {
        let text = format!("decisions no longer read from {source}");
        items.push(ToRead::new(Direction::Looser, text, None));
    }
    for source in new.iter().filter(|source| !old.contains(source)) {
        let text = format!("decisions also read from {source}");
        items.push(ToRead::new(Direction::Stricter, text, None));
    }
    items
}

fn limit_changes(old: &[Limit], version: &ParsedLayer) -> Vec<ToRead> {
    let new = &version.policy().rules.limits;
    let mut added = limits_only_in(new, old);
    let mut items = Vec::new();
    for before in limits_only_in(old, new) {
        match added.iter().position(|after| is_successor(before, after)) {
            Some(index) => items.push(edited_limit(before, added.remove(index))),
            None => {
                let text = format!("limit removed: {}", before.text);
                items.push(ToRead::new(Direction::Looser, text, None));
            }
        }
    }
    for limit in added {
        let mut text = format!("limit added: {}", limit.text);
        if version.enforcement(limit) == Enforcement::OnlyShown {
            text.push_str(" (only shown to agents: a house rule can enforce it)");
        }
        items.push(ToRead::new(
            Direction::Stricter,
            text,
            Some(limit.place.line),
        ));
    }
    items
}

/// What makes two limits the same. A spending limit counts by its meaning, and any other by its words.
#[derive(PartialEq, Eq, Hash)]
struct LimitKey {
    meaning: String,
    categories: Categories,
}

impl LimitKey {
    fn new(limit: &Limit) -> Self {
        let meaning = match limit.spending {
            Some(spending) => spending.to_string(),
            None => limit.text.to_lowercase(),
        };
        Self {
            meaning,
            categories: limit.categories,
        }
    }
}

/// The limits that `others` lacks, each once.
fn limits_only_in<'a>(limits: &'a [Limit], others: &[Limit]) -> Vec<&'a Limit> {
    let mut seen: HashSet<_> = others.iter().map(LimitKey::new).collect();
    let mut unique = Vec::new();
    for limit in limits {
        if seen.insert(LimitKey::new(limit)) {
            unique.push(limit);
        }
    }
    unique
}

/// Whether an added limit looks like an edit of a removed one.
fn is_successor(before: &Limit, after: &Limit) -> bool {
    let old_period = before.spending.map(|spending| spending.period);
    let new_period = after.spending.map(|spending| spending.period);
    after.text == before.text || (after.categories == before.categories && old_period == new_period)
}

/// Describes an edit. Only a lower amount is surely stricter, so any other edit is shown as looser.
fn edited_limit(before: &Limit, after: &Limit) -> ToRead {
    let line = Some(after.place.line);
    if before.categories != after.categories {
        let text = format!("limit retagged: {before} → [{}]", after.categories);
        return ToRead::new(Direction::Looser, text, line);
    }
    let (Some(old), Some(new)) = (before.spending, after.spending) else {
        let text = format!("limit reworded: {} → {}", before.text, after.text);
        return ToRead::new(Direction::Looser, text, line);
    };
    if new.over < old.over {
        let text = format!("limit lowered from {}: {}", old.over, after.text);
        ToRead::new(Direction::Stricter, text, line)
    } else {
        let text = format!("limit raised from {}: {}", old.over, after.text);
        ToRead::new(Direction::Looser, text, line)
    }
}

fn check_changes(old: &[Check], new: &[Check]) -> Vec<ToRead> {
    let before = first_check_by_name(old);
    let after = first_check_by_name(new);
    let mut items = Vec::new();
    for check in old {
        if !after.contains_key(check.name.as_str()) {
            let text = format!("check removed: {}", check.name);
            items.push(ToRead::new(Direction::Looser, text, None));
        }
    }
    for check in new {
        let name = check.name.as_str();
        // A name that stands twice would otherwise be listed twice.
        if after
            .get(name)
            .is_none_or(|first| first.place != check.place)
        {
            continue;
        }
        let line = Some(check.place.line);
        let Some(old_check) = before.get(name) else {
            items.push(ToRead::new(
                Direction::Stricter,
                format!("check added: {name}"),
                line,
            ));
            continue;
        };
        if let Some(edit) = check_edit(old_check, check) {
            items.push(ToRead::new(
                Direction::Same,
                format!("check {edit}: {name}"),
                line,
            ));
        }
    }
    items
}

fn first_check_by_name(checks: &[Check]) -> HashMap<&str, &Check> {
    let mut by_name = HashMap::new();
    for check in checks {
        by_name.entry(check.name.as_str()).or_insert(check);
    }
    by_name
}

/// The word for how a check was edited, if it was.
fn check_edit(old: &Check, new: &Check) -> Option<&'static str> {
    let old_value = old.value.as_deref().unwrap_or_default();
    let new_value = new.value.as_deref().unwrap_or_default();
    if !same_ignoring_case(&old.criterion, &new.criterion) {
        Some("reworded")
    } else if !same_ignoring_case(old_value, new_value) {
        Some("reweighted")
    } else {
        None
    }
}

fn same_ignoring_case(left: &str, right: &str) -> bool {
    left == right || left.to_lowercase() == right.to_lowercase()
}

fn value_changes(old: &Rules, new: &Rules) -> Vec<ToRead> {
    let before = rank_by_value(old);
    let after = rank_by_value(new);
    let mut items = Vec::new();
    for value in &old.values {
        if !after.contains_key(&value.text.to_lowercase()) {
            let text = format!("value removed: {}", value.text);
            items.push(ToRead::new(Direction::Same, text, None));
        }
    }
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

fn rank_by_value(rules: &Rules) -> HashMap<String, usize> {
    rules
        .values
        .iter()
        .map(|value| (value.text.to_lowercase(), value.rank))
        .collect()
}

fn setting_changes(old: &Settings, new: &Settings) -> Vec<ToRead> {
    let mut items = Vec::new();
    for &setting in Setting::ALL {
        let before = old.get(setting);
        let after = new.get(setting);
        if before != after {
            let text = format!("setting {setting}: {before} → {after}");
            items.push(ToRead::new(
                setting_direction(setting, old, new),
                text,
                None,
            ));
        }
    }
    items
}

fn setting_direction(setting: Setting, old: &Settings, new: &Settings) -> Direction {
    match setting {
        Setting::AmountBasis => Direction::of(old.amount_basis, new.amount_basis),
        Setting::MaxSteps => Direction::of(old.max_steps.map(Reverse), new.max_steps.map(Reverse)),
        Setting::ReviewDays => Direction::of(Reverse(old.review_days), Reverse(new.review_days)),
        Setting::StaleAction => Direction::of(old.stale_action, new.stale_action),
        // What the other settings do to verdicts is already among the flips.
        _ => Direction::Same,
    }
}

fn tag_rule_changes(old: &TagRules, new: &TagRules) -> Vec<ToRead> {
    let before = old.all();
    let after = new.all();
    let mut items = Vec::new();
    for &(table, key) in before.keys() {
        if !after.contains_key(&(table, key)) {
            items.push(tag_rule_item(Direction::Looser, "removed", table, key));
        }
    }
    for (&(table, key), rule) in &after {
        let item = match before.get(&(table, key)) {
            None if rule.can_loosen(table) => tag_rule_item(Direction::Looser, "added", table, key),
            None => tag_rule_item(Direction::Stricter, "added", table, key),
            Some(old_rule) if old_rule != rule => {
                tag_rule_item(Direction::Looser, "changed", table, key)
            }
            Some(_) => continue,
        };
        items.push(item);
    }
    items
}

fn tag_rule_item(direction: Direction, verb: &str, table: &str, key: &str) -> ToRead {
    ToRead::new(direction, format!("tag rule {verb}: {table} `{key}`"), None)
}
