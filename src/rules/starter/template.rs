//! A file written from an owner's answers.

use chrono::NaiveDate;

use super::{AnswerError, one_line, parse_line, read_scope};
use crate::base::{Keyword, Place};
use crate::rules::policy::{
    Amount, Categories, Category, Check, Escalation, Header, Limit, Permission, PermissionLine,
    Response, Rules, ScopeKind, ScopeLine, Section, Trigger, Value,
};

const MAX_VALUES: usize = 10;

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
    /// Tools, domains and data. An empty one is `any`.
    pub scope: [String; 3],
    pub version: String,
    pub reviewed: NaiveDate,
}

impl Template {
    pub fn write(&self) -> Result<String, AnswerError> {
        if let Some(category) = self
            .may
            .iter()
            .find(|category| self.never.contains(*category))
        {
            return Err(AnswerError::new(
                "never",
                format!("`{category}` is also under `may`: keep it in one"),
            ));
        }
        let place = Place::default();
        let mut rules = Rules {
            header: Header {
                owner: Some((place, one_line("owner", &self.owner)?)),
                version: Some((place, one_line("version", &self.version)?)),
                reviewed: Some((place, self.reviewed)),
            },
            values: self.values()?,
            ..Rules::default()
        };
        for &category in Category::ALL {
            let permission = self.permission(category);
            rules.permissions.push(PermissionLine {
                place,
                category,
                permission,
            });
            if permission == Permission::Never {
                let text = format!("never {}", category.meaning())
                    .replace(" you", " me")
                    .replace(" its ", " your ");
                rules.limits.push(Limit {
                    place,
                    text,
                    categories: category.into(),
                    spending: None,
                });
            }
        }
        for limit in self
            .limits
            .split(';')
            .filter(|limit| !limit.trim().is_empty())
        {
            rules.limits.extend(
                parse_line("limits", Section::Limits, &format!("- {}", limit.trim()))?.limits,
            );
        }

        let spend = Trigger::Category(Category::Spend, Some(self.approval_over));
        let spend = (self.permission(Category::Spend) != Permission::Never).then_some(spend);
        let triggers =
            spend
                .into_iter()
                .chain([Trigger::AnyLimit, Trigger::OutsideScope, Trigger::Unsure]);
        rules.escalations = triggers
            .map(|trigger| Escalation {
                place,
                trigger,
                response: Response::StopAndAsk,
            })
            .collect();
        for (&kind, text) in ScopeKind::ALL.iter().zip(&self.scope) {
            rules.scope.push(ScopeLine {
                place,
                kind,
                scope: read_scope(kind, text)?,
            });
        }
        for value in &rules.values {
            let name = Check::name_from(&value.text)
                .filter(|name| rules.checks.iter().all(|check| check.name != *name));
            let name = name.unwrap_or_else(|| format!("check_of_value_{}", value.rank));
            let criterion = "<what a passing run shows>".into();
            rules.checks.push(Check {
                place,
                name,
                value: Some(value.text.clone()),
                criterion,
            });
        }
        Ok(rules.canonical())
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
