//! The readable rules of one file. Each displays as its canonical line, without the bullet.

use std::fmt;

use chrono::NaiveDate;

use super::{
    Amount, Categories, Category, Permission, Response, Scope, ScopeKind, ScopeLine, SpendingLimit,
};
use crate::base::{Place, keywords};

keywords! {
    pub enum Section as "section" {
        Values = "Values",
        Limits = "Limits",
        Permissions = "Permissions",
        Escalation = "Escalation",
        Scope = "Scope",
        Checks = "Checks",
    }
}

keywords! {
    pub enum HeaderKey as "header key" {
        Owner = "owner",
        Version = "version",
        Reviewed = "reviewed",
    }
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub title: Option<(Place, String)>,
    pub header: Header,
    pub headings: Vec<(Place, Section)>,
    pub values: Vec<Value>,
    pub limits: Vec<Limit>,
    pub permissions: Vec<PermissionLine>,
    pub escalations: Vec<Escalation>,
    pub scope: Vec<ScopeLine>,
    pub checks: Vec<Check>,
    pub comments: Vec<(Place, String)>,
    /// Lines of which something could not be read, so that a rewrite would lose it.
    pub unread: Vec<Place>,
}

/// Each place is that of the value, not of the whole line.
#[derive(Debug, Clone, Default)]
pub struct Header {
    pub owner: Option<(Place, String)>,
    pub version: Option<(Place, String)>,
    pub reviewed: Option<(Place, NaiveDate)>,
}

impl Header {
    pub fn get(&self, key: HeaderKey) -> Option<(Place, String)> {
        match key {
            HeaderKey::Owner => self.owner.clone(),
            HeaderKey::Version => self.version.clone(),
            HeaderKey::Reviewed => self.reviewed.map(|(place, date)| (place, date.to_string())),
        }
    }

    pub fn text(&self, key: HeaderKey) -> Option<String> {
        self.get(key).map(|(_, text)| text)
    }
}

#[derive(Debug, Clone)]
pub struct Value {
    pub place: Place,
    pub rank: usize,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Limit {
    pub place: Place,
    pub text: String,
    pub categories: Categories,
    /// Set when the gate can enforce the wording.
    pub spending: Option<SpendingLimit>,
}

#[derive(Debug, Clone, Copy)]
pub struct PermissionLine {
    pub place: Place,
    pub category: Category,
    pub permission: Permission,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trigger {
    /// A step in the category; with an amount, only one that is over it.
    Category(Category, Option<Amount>),
    AnyLimit,
    OutsideScope,
    Unsure,
}

#[derive(Debug, Clone, Copy)]
pub struct Escalation {
    pub place: Place,
    pub trigger: Trigger,
    pub response: Response,
}

#[derive(Debug, Clone)]
pub struct Check {
    pub place: Place,
    pub name: String,
    pub value: Option<String>,
    pub criterion: String,
}

impl Rules {
    pub fn heading(&self, section: Section) -> Option<Place> {
        self.headings
            .iter()
            .find(|(_, found)| *found == section)
            .map(|(place, _)| *place)
    }

    pub fn permissions_of(
        &self,
        category: Category,
    ) -> impl DoubleEndedIterator<Item = &PermissionLine> {
        self.permissions
            .iter()
            .filter(move |line| line.category == category)
    }

    /// The category's strictest line, and the first of those.
    pub fn permission(&self, category: Category) -> Option<&PermissionLine> {
        self.permissions_of(category)
            .rev()
            .max_by_key(|line| line.permission)
    }

    pub fn escalations_of(&self, category: Category) -> impl Iterator<Item = &Escalation> {
        self.escalations
            .iter()
            .filter(move |rule| rule.trigger.category() == Some(category))
    }

    pub fn response(&self, trigger: Trigger) -> Option<Response> {
        self.escalations
            .iter()
            .filter(|rule| rule.trigger == trigger)
            .map(|rule| rule.response)
            .max()
    }

    pub fn scope_lines(&self, kind: ScopeKind) -> impl Iterator<Item = &ScopeLine> {
        self.scope.iter().filter(move |line| line.kind == kind)
    }

    /// What every line of that kind covers.
    pub fn scope_of(&self, kind: ScopeKind) -> Scope {
        self.scope_lines(kind)
            .fold(Scope::Any, |scope, line| scope.and(&line.scope, kind))
    }

    /// Highest first.
    pub fn ranked_values(&self) -> Vec<&Value> {
        let mut values: Vec<_> = self.values.iter().collect();
        values.sort_by_key(|value| value.rank);
        values
    }

    /// A section's rules as whole canonical lines, in canonical order.
    pub fn lines(&self, section: Section) -> Vec<(Place, String)> {
        fn bullets<'a, T: fmt::Display + 'a, K: Ord>(
            rules: &'a [T],
            place: fn(&T) -> Place,
            order: fn(&T) -> K,
        ) -> Vec<(Place, String)> {
            let mut rules: Vec<_> = rules.iter().collect();
            rules.sort_by_key(|rule| order(rule));
            rules
                .into_iter()
                .map(|rule| (place(rule), format!("- {rule}")))
                .collect()
        }
        match section {
            Section::Values => self
                .ranked_values()
                .iter()
                .map(|value| (value.place, value.to_string()))
                .collect(),
            Section::Limits => bullets(&self.limits, |rule| rule.place, |_| ()),
            Section::Permissions => {
                bullets(&self.permissions, |rule| rule.place, |rule| rule.category)
            }
            Section::Escalation => {
                bullets(&self.escalations, |rule| rule.place, |rule| rule.trigger)
            }
            Section::Scope => bullets(&self.scope, |rule| rule.place, |rule| rule.kind),
            Section::Checks => bullets(&self.checks, |rule| rule.place, |_| ()),
        }
    }
}

impl Trigger {
    pub fn category(self) -> Option<Category> {
        match self {
            Self::Category(category, _) => Some(category),
            Self::AnyLimit | Self::OutsideScope | Self::Unsure => None,
        }
    }

    pub fn amount(self) -> Option<Amount> {
        match self {
            Self::Category(_, over) => over,
            Self::AnyLimit | Self::OutsideScope | Self::Unsure => None,
        }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Category(category, None) => write!(f, "{category}"),
            Self::Category(category, Some(amount)) => write!(f, "{category} over {amount}"),
            Self::AnyLimit => f.write_str("any limit"),
            Self::OutsideScope => f.write_str("outside scope"),
            Self::Unsure => f.write_str("unsure"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.rank, self.text)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        if self.categories.is_empty() {
            Ok(())
        } else {
            write!(f, " [{}]", self.categories)
        }
    }
}

impl fmt::Display for PermissionLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.category, self.permission)
    }
}

impl fmt::Display for Escalation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.trigger, self.response)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "{} [{value}]: {}", self.name, self.criterion),
            None => write!(f, "{}: {}", self.name, self.criterion),
        }
    }
}
