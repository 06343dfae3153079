//! Which categories have a rule.

use schemars::JsonSchema;
use serde::Serialize;

use super::Linted;
use crate::base::{Code, Keyword};
use crate::rules::policy::{Category, Permission};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Coverage {
    /// The share of the ten categories with a readable permission line, from 0 to 1.
    pub coverage: f64,
    pub no_rule: Vec<Category>,
    pub one_rule: Vec<Category>,
    pub several_rules: Vec<Category>,
    pub categories: Vec<CategoryRules>,
    /// Permission lines whose verdict cannot be read.
    pub invalid_verdicts: Vec<Cited>,
    pub unknown_categories: Vec<Cited>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CategoryRules {
    pub category: Category,
    /// The strictest permission, or null if the category has none.
    pub verdict: Option<Permission>,
    pub line: Option<usize>,
    pub permission_lines: usize,
    pub escalations: Vec<Cited>,
    pub limits: Vec<Cited>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Cited {
    pub line: usize,
    pub text: String,
}

impl Coverage {
    pub fn of(linted: &Linted, text: &str) -> Self {
        let rules = &linted.policy.rules;
        let rules_for = |&category: &Category| {
            let limits = rules
                .limits
                .iter()
                .filter(|limit| limit.categories.contains(category));
            CategoryRules {
                category,
                verdict: rules.permission(category).map(|line| line.permission),
                line: rules.permission(category).map(|line| line.place.line),
                permission_lines: rules.permissions_of(category).count(),
                escalations: rules
                    .escalations_of(category)
                    .map(|r| Cited {
                        line: r.place.line,
                        text: r.to_string(),
                    })
                    .collect(),
                limits: limits
                    .map(|limit| Cited {
                        line: limit.place.line,
                        text: limit.text.clone(),
                    })
                    .collect(),
            }
        };
        let categories: Vec<_> = Category::ALL.iter().map(rules_for).collect();
        let with = |lines: std::ops::RangeInclusive<usize>| -> Vec<Category> {
            categories
                .iter()
                .filter(|c| lines.contains(&c.permission_lines))
                .map(|c| c.category)
                .collect()
        };
        let flagged = |code| {
            let findings = linted
                .findings
                .iter()
                .filter(|finding| finding.code == code);
            findings
                .map(|finding| Cited {
                    line: finding.line,
                    text: finding.span.of(text).into(),
                })
                .collect()
        };
        Self {
            coverage: with(1..=usize::MAX).len() as f64 / categories.len() as f64,
            no_rule: with(0..=0),
            one_rule: with(1..=1),
            several_rules: with(2..=usize::MAX),
            invalid_verdicts: flagged(Code::UnknownVerdict),
            unknown_categories: flagged(Code::UnknownCategory),
            categories,
        }
    }
}
