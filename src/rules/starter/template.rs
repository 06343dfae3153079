//! A file written from an owner's answers.

use chrono::NaiveDate;

use super::{AnswerError, one_line, parse_line, read_scope};
use crate::base::{Keyword, Place};
use crate::rules::policy::{
    Amount, Categories, Category, Check, Escalation, Header, Limit, Permission, PermissionLine,
    Response, Rules, ScopeKind, ScopeLine, Section, Trigger, Value,
};

const MAX_VALUES: usize = 10;

/// The answers from which a file is written when no starter fits.
#[derive(Debug, Clone)]
pub struct Template {
    pub owner: String,
    /// Highest first.
    pub values: Vec<String>,
    pub may: Categories,
    pub never: Categories,
    pub approval_over: Amount,
    /// Separated by `;`.
    pub limits: String,
    /// Tools, domains and data, in the order of `ScopeKind::ALL`. An empty one is `any`.
    pub scope: [String; 3],
    pub version: String,
    pub reviewed: NaiveDate,
}

impl Template {
    /// Writes the file in the canonical layout.
    pub fn write(&self) -> Result<String, AnswerError> {
        if let Some(category) = self
            .may
            .iter()
            .find(|category| self.never.contains(*category))
        {
            let message = format!("`{category}` is also under `may`: keep it in one");
            return Err(AnswerError::new("never", message));
        }
        let mut rules = Rules {
            header: self.header()?,
            values: self.values()?,
            permissions: self.permissions(),
            limits: self.limits()?,
            escalations: self.escalations(),
            scope: self.scope_lines()?,
            ..Rules::default()
        };
        rules.checks = placeholder_checks(&rules.values);
        Ok(rules.canonical())
    }

    fn header(&self) -> Result<Header, AnswerError> {
        let place = Place::default();
        Ok(Header {
            owner: Some((place, one_line("owner", &self.owner)?)),
            version: Some((place, one_line("version", &self.version)?)),
            reviewed: Some((place, self.reviewed)),
        })
    }

    fn permissions(&self) -> Vec<PermissionLine> {
        Category::ALL
            .iter()
            .map(|&category| PermissionLine {
                place: Place::default(),
                category,
                permission: self.permission(category),
            })
            .collect()
    }

    /// A limit for each category that is never allowed, and then the owner's own.
    fn limits(&self) -> Result<Vec<Limit>, AnswerError> {
        let mut limits = Vec::new();
        for &category in Category::ALL {
            if self.permission(category) == Permission::Never {
                // A category's meaning speaks to the owner, but in the file the owner speaks to the agent.
                let text = format!("never {}", category.meaning())
                    .replace(" you", " me")
                    .replace(" its ", " your ");
                limits.push(Limit {
                    place: Place::default(),
                    text,
                    categories: category.into(),
                    spending: None,
                });
            }
        }
        for text in self.limits.split(';').map(str::trim) {
            if !text.is_empty() {
                limits.extend(parse_line("limits", Section::Limits, &format!("- {text}"))?.limits);
            }
        }
        Ok(limits)
    }

    fn escalations(&self) -> Vec<Escalation> {
        let mut triggers = Vec::new();
        // A rule about a category that is never allowed could not ask, and lint would report it.
        if self.permission(Category::Spend) != Permission::Never {
            triggers.push(Trigger::Category(Category::Spend, Some(self.approval_over)));
        }
        triggers.extend([Trigger::AnyLimit, Trigger::OutsideScope, Trigger::Unsure]);
        triggers
            .into_iter()
            .map(|trigger| Escalation {
                place: Place::default(),
                trigger,
                response: Response::StopAndAsk,
            })
            .collect()
    }

    fn scope_lines(&self) -> Result<Vec<ScopeLine>, AnswerError> {
        let mut lines = Vec::new();
        for (&kind, text) in ScopeKind::ALL.iter().zip(&self.scope) {
            lines.push(ScopeLine {
                place: Place::default(),
                kind,
                scope: read_scope(kind, text)?,
            });
        }
        Ok(lines)
    }

    fn permission(&self, category: Category) -> Permission {
        if self.may.contains(category) {
            Permission::May
        } else if self.never.contains(category)
            || matches!(category, Category::ChangeSettings | Category::Agree)
        {
            Permission::Never
        } else {
            Permission::WithApproval
        }
    }

    fn values(&self) -> Result<Vec<Value>, AnswerError> {
        if !(1..=MAX_VALUES).contains(&self.values.len()) {
            return Err(AnswerError::new(
                "values",
                format!("give 1 to {MAX_VALUES} short phrases, separated by commas"),
            ));
        }
        let mut values = Vec::<Value>::new();
        for (rank, text) in (1..).zip(&self.values) {
            for value in parse_line("values", Section::Values, &format!("1. {text}"))?.values {
                if values
                    .iter()
                    .any(|other| other.text.to_lowercase() == value.text.to_lowercase())
                {
                    return Err(AnswerError::new(
                        "values",
                        format!("`{}` stands twice: keep one", value.text),
                    ));
                }
                values.push(Value { rank, ..value });
            }
        }
        Ok(values)
    }
}

/// One check for each value, with a criterion for the owner to fill in.
fn placeholder_checks(values: &[Value]) -> Vec<Check> {
    let mut checks: Vec<Check> = Vec::new();
    for value in values {
        let name = match Check::name_from(&value.text) {
            Some(name) if checks.iter().all(|check| check.name != name) => name,
            _ => format!("check_of_value_{}", value.rank),
        };
        checks.push(Check {
            place: Place::default(),
            name,
            value: Some(value.text.clone()),
            criterion: "<what a passing run shows>".into(),
        });
    }
    checks
}
