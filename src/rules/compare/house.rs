//! What a change of the house rules loosens and tightens.
//!
//! Calls cannot all be listed, as the steps of ALIGNMENT.md can. So the direction comes from the rules alone, and errs
//! one way: what is not surely no looser is looser. An example call only illustrates it.

use schemars::JsonSchema;
use serde::Serialize;

use super::rule_changes::RuleChangeKind;
use super::{Direction, Flip, ToRead};
use crate::rules::Part;
use crate::rules::eval::TagExample;
use crate::rules::house::{HouseRule, distinct};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Permission, Response, Trigger};

/// Tagging an example for each of a thousand pasted rules would hold up typing.
const MAX_EXAMPLES: usize = 100;

/// A house rule that one version has and the other lacks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HouseChange {
    pub change: RuleChangeKind,
    pub direction: Direction,
    /// In the version that has it.
    pub line: usize,
    pub text: String,
}

impl HouseChange {
    pub fn sign(&self) -> char {
        if self.change == RuleChangeKind::Removed {
            '-'
        } else {
            '+'
        }
    }
}

#[derive(Default)]
pub struct HouseChanges {
    pub rules: Vec<HouseChange>,
    pub flips: Vec<Flip>,
    pub to_read: Vec<ToRead>,
}

pub fn between(old: &ParsedLayer, new: &ParsedLayer, tag: TagExample) -> HouseChanges {
    let mut changes = HouseChanges::default();
    // Rules with faults are never accepted. Half a rule would otherwise show as the removal of all that follow it.
    if !new.house.faults.is_empty() {
        let text = "the house rules have errors, so the accepted ones stay in force".into();
        let mut item = ToRead::new(
            Direction::Same,
            text,
            new.house.faults.first().map(|fault| fault.line),
        );
        item.file = Part::House;
        changes.to_read.push(item);
    } else if old.house.rules != new.house.rules {
        let before = distinct(&old.house.rules);
        let after = distinct(&new.house.rules);
        let sides = [
            (RuleChangeKind::Removed, &before, &after, new),
            (RuleChangeKind::Added, &after, &before, old),
        ];
        for (kind, rules, others, other_version) in sides {
            for (_, rule) in rules
                .iter()
                .filter(|(meaning, _)| !others.contains_key(*meaning))
            {
                let direction = direction_of(kind, rule, other_version);
                changes.add(kind, rule, direction, [old, new], tag);
            }
        }
        changes.rules.sort_by_key(|change| change.line);
    }
    changes.to_read.extend(uncovered_amounts(old, new));
    changes
}

/// `other` is the version that lacks the rule.
fn direction_of(kind: RuleChangeKind, rule: &HouseRule, other: &ParsedLayer) -> Direction {
    if other.house.include(rule) {
        return Direction::Same;
    }
    match (kind, rule.verdict) {
        (RuleChangeKind::Added, Permission::May) => Direction::Looser,
        (RuleChangeKind::Added, _) | (_, Permission::May) => Direction::Stricter,
        _ => Direction::Looser,
    }
}

impl HouseChanges {
    fn add(
        &mut self,
        kind: RuleChangeKind,
        rule: &HouseRule,
        direction: Direction,
        versions: [&ParsedLayer; 2],
        tag: TagExample,
    ) {
        self.rules.push(HouseChange {
            change: kind,
            direction,
            line: rule.place.line,
            text: rule.to_string(),
        });
        let line = (kind == RuleChangeKind::Added).then_some(rule.place.line);
        if self.rules.len() <= MAX_EXAMPLES
            && let Some(mut flip) = example_flip(rule, versions, tag)
            && flip.direction == direction
        {
            flip.file = Part::House;
            flip.lines = line.into_iter().collect();
            self.flips.push(flip);
        } else {
            let mut item = ToRead::new(direction, format!("house rule {kind}: {rule}"), line);
            item.file = Part::House;
            self.to_read.push(item);
        }
    }
}

/// None if the rule's example gets the same verdict under both versions.
fn example_flip(rule: &HouseRule, [old, new]: [&ParsedLayer; 2], tag: TagExample) -> Option<Flip> {
    let example = rule.example();
    let before = old.judge_example(old.policy(), &tag(&example, old));
    let mut action = tag(&example, new);
    let after = new.judge_example(new.policy(), &action);
    if before.verdict == after.verdict {
        return None;
    }
    action.command = Some(example.to_string());
    let mut flip = Flip::new(rule.subject(), before.verdict, action, &after);
    flip.reasons_before = before.deciding().cloned().collect();
    flip.call = Some(example);
    Some(flip)
}

/// Under `spend: with approval`, removing `spend over 20` flips nothing in the file alone. Beside a `may` that covers
/// `spend`, that line was all that still asked.
fn uncovered_amounts(old: &ParsedLayer, new: &ParsedLayer) -> Vec<ToRead> {
    let asking = |version: &ParsedLayer| {
        let mut thresholds = Vec::new();
        for rule in &version.policy().rules.escalations {
            if let Trigger::Category(category, Some(amount)) = rule.trigger
                && rule.response != Response::Report
            {
                thresholds.push((category, amount));
            }
        }
        thresholds
    };
    let kept = asking(new);
    let mut items = Vec::new();
    for (category, amount) in asking(old) {
        let is_covered = new
            .house
            .with_verdict(Permission::May)
            .any(|rule| rule.covers.contains(category));
        if is_covered
            && !kept
                .iter()
                .any(|(own, threshold)| *own == category && *threshold <= amount)
        {
            let text = format!(
                "`{category} over {amount}` no longer asks where a house rule covers {category}"
            );
            items.push(ToRead::new(Direction::Looser, text, None));
        }
    }
    items
}
