//! The readable rules of one file. Each displays as its canonical line, without the bullet.

use std::fmt;

use chrono::NaiveDate;

use super::{
    Amount, Categories, Category, Permission, Response, Scope, ScopeKind, ScopeLine, SpendingLimit,
};
use crate::base::{Place, keywords};

keywords! {
    /// The six sections, in the order that a file must have them.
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
    /// The keys of the lines above the first section.
    pub enum HeaderKey as "header key" {
        Owner = "owner",
        Version = "version",
        Reviewed = "reviewed",
    }
}

/// Everything that could be read from one file. Each list is in the order of the text.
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

/// The lines above the first section. Each place is that of the value, not of the whole line.
#[derive(Debug, Clone, Default)]
pub struct Header {
    pub owner: Option<(Place, String)>,
    pub version: Option<(Place, String)>,
    pub reviewed: Option<(Place, NaiveDate)>,
}

impl Header {
    /// A key's value as canonical text, with its place.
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

/// One line of the Values section: `1. keep data private`.
#[derive(Debug, Clone)]
pub struct Value {
    pub place: Place,
    pub rank: usize,
    pub text: String,
}

/// One line of the Limits section: `never delete data without a backup [delete]`.
#[derive(Debug, Clone)]
pub struct Limit {
    pub place: Place,
    pub text: String,
    pub categories: Categories,
    /// Set when the gate can enforce the wording.
    pub spending: Option<SpendingLimit>,
}

/// One line of the Permissions section: `delete: with approval`.
#[derive(Debug, Clone, Copy)]
pub struct PermissionLine {
    pub place: Place,
    pub category: Category,
    pub permission: Permission,
}

/// The left side of an escalation rule, which says when it applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trigger {
    /// A step in the category; with an amount, only one that is over it.
    Category(Category, Option<Amount>),
    AnyLimit,
    OutsideScope,
    Unsure,
}

/// One line of the Escalation section: `spend over 50: stop and ask`.
#[derive(Debug, Clone, Copy)]
pub struct Escalation {
    pub place: Place,
    pub trigger: Trigger,
    pub response: Response,
}

/// One line of the Checks section: `no_leak [keep data private]: no secret left the project`.
#[derive(Debug, Clone)]
pub struct Check {
    pub place: Place,
    pub name: String,
    pub value: Option<String>,
    pub criterion: String,
}

impl Rules {
    /// Where the section's first heading stands.
    pub fn heading(&self, section: Section) -> Option<Place> {
        self.headings
            .iter()
            .find(|(_, heading)| *heading == section)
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

    /// The category's strictest line. Among equally strict lines it is the first.
    pub fn permission(&self, category: Category) -> Option<&PermissionLine> {
        // `max_by_key` returns the last of equals, hence the reversal.
        self.permissions_of(category)
            .rev()
            .max_by_key(|line| line.permission)
    }

    pub fn escalations_of(&self, category: Category) -> impl Iterator<Item = &Escalation> {
        self.escalations
            .iter()
            .filter(move |rule| rule.trigger.category() == Some(category))
    }

    /// The strictest response among the rules with exactly this trigger.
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
        let mut scope = Scope::Any;
        for line in self.scope_lines(kind) {
            scope = scope.and(&line.scope, kind);
        }
        scope
    }

    /// The values from the highest to the lowest.
    pub fn ranked_values(&self) -> Vec<&Value> {
        sorted_by(&self.values, |value| value.rank)
    }

    /// A section's rules as whole canonical lines, in canonical order.
    pub fn lines(&self, section: Section) -> Vec<(Place, String)> {
        match section {
            Section::Values => {
                let values = self.ranked_values();
                values
                    .iter()
                    .map(|value| (value.place, value.to_string()))
                    .collect()
            }
            Section::Limits => bulleted(&self.limits, |limit| limit.place),
            Section::Permissions => {
                let permissions = sorted_by(&self.permissions, |line| line.category);
                bulleted(&permissions, |line| line.place)
            }
            Section::Escalation => {
                let escalations = sorted_by(&self.escalations, |rule| rule.trigger);
                bulleted(&escalations, |rule| rule.place)
            }
            Section::Scope => {
                let scope_lines = sorted_by(&self.scope, |line| line.kind);
                bulleted(&scope_lines, |line| line.place)
            }
            Section::Checks => bulleted(&self.checks, |check| check.place),
        }
    }
}

/// The rules in the order of a key. Rules with equal keys keep the order of the text.
fn sorted_by<T, K: Ord>(rules: &[T], key: impl Fn(&T) -> K) -> Vec<&T> {
    let mut sorted: Vec<&T> = rules.iter().collect();
    sorted.sort_by_key(|rule| key(rule));
    sorted
}

/// Each rule as a list item, with its place.
fn bulleted<T: fmt::Display>(rules: &[T], place: impl Fn(&T) -> Place) -> Vec<(Place, String)> {
    rules
        .iter()
        .map(|rule| (place(rule), format!("- {rule}")))
        .collect()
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
