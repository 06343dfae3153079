//! Which categories have a rule.

use schemars::JsonSchema;
use serde::Serialize;

use super::Linted;
use crate::base::{Code, Keyword};
use crate::rules::policy::{Category, Permission, Rules};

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
    /// Measures the coverage of `linted`, which must have been made from `text`.
    pub fn of(linted: &Linted, text: &str) -> Self {
        let categories: Vec<_> = Category::ALL
            .iter()
            .map(|&category| CategoryRules::new(&linted.policy.rules, category))
            .collect();
        let mut no_rule = Vec::new();
        let mut one_rule = Vec::new();
        let mut several_rules = Vec::new();
        for rules in &categories {
            match rules.permission_lines {
                0 => no_rule.push(rules.category),
                1 => one_rule.push(rules.category),
                _ => several_rules.push(rules.category),
            }
        }
        let covered = one_rule.len() + several_rules.len();
        Self {
            coverage: covered as f64 / categories.len() as f64,
            no_rule,
            one_rule,
            several_rules,
            categories,
            invalid_verdicts: cite_findings(linted, text, Code::UnknownVerdict),
            unknown_categories: cite_findings(linted, text, Code::UnknownCategory),
        }
    }
}

impl CategoryRules {
    fn new(rules: &Rules, category: Category) -> Self {
        let strictest = rules.permission(category);
        let escalations = rules
            .escalations_of(category)
            .map(|rule| Cited {
                line: rule.place.line,
                text: rule.to_string(),
            })
            .collect();
        let limits = rules
            .limits
            .iter()
            .filter(|limit| limit.categories.contains(category))
            .map(|limit| Cited {
                line: limit.place.line,
                text: limit.text.clone(),
            })
            .collect();
        Self {
            category,
            verdict: strictest.map(|rule| rule.permission),
            line: strictest.map(|rule| rule.place.line),
            permission_lines: rules.permissions_of(category).count(),
            escalations,
            limits,
        }
    }
}

/// The text that each finding with this code points at.
fn cite_findings(linted: &Linted, text: &str, code: Code) -> Vec<Cited> {
    linted
        .findings
        .iter()
        .filter(|finding| finding.code == code)
        .map(|finding| Cited {
            line: finding.line,
            text: finding.span.of(text).into(),
        })
        .collect()
}
