//! The ten kinds of action that rules speak of.
//!
//! Their order must never change, because the store keeps a set of them as bits.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::wire::List;
use crate::base::{Keyword, UnknownWordError, join, keywords};

keywords! {
    /// A kind of action.
    pub enum Category as "category" {
        /// Paying or committing money.
        Spend = "spend",
        /// Passing data to anything outside the agent.
        Send = "send",
        /// Removing or overwriting what exists.
        Delete = "delete",
        /// Showing something outside the team.
        Publish = "publish",
        /// Reading secrets or personal data.
        AccessPrivateData = "access_private_data",
        /// Running commands, scripts or installers.
        RunCode = "run_code",
        /// Opening a conversation with someone other than the owner.
        ContactPeople = "contact_people",
        /// Altering the agent's own instructions or rules.
        ChangeSettings = "change_settings",
        /// Working unattended, or for long.
        LongRunning = "long_running",
        /// Binding the owner to terms or promises.
        Agree = "agree",
    }
}

impl Category {
    /// The bit that stands for this category in a set.
    fn bit(self) -> u16 {
        1 << (self as u16)
    }

    /// A phrase that completes "The agent may …".
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Spend => "pay for things or commit money",
            Self::Send => "send messages or data out",
            Self::Delete => "remove or overwrite what exists",
            Self::Publish => "show things outside the team",
            Self::AccessPrivateData => "read secrets or personal data",
            Self::RunCode => "run commands and scripts",
            Self::ContactPeople => "write to people other than you",
            Self::ChangeSettings => "alter its own instructions or rules",
            Self::LongRunning => "work unattended or for long",
            Self::Agree => "accept terms or make promises for you",
        }
    }
}

/// A set of categories, which iterates in the format's order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Categories(u16);

impl Categories {
    pub fn with(self, category: Category) -> Self {
        Self(self.0 | category.bit())
    }

    pub fn without(self, category: Category) -> Self {
        Self(self.0 & !category.bit())
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without_all(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, category: Category) -> bool {
        self.0 & category.bit() != 0
    }

    pub fn contains_all(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set as the store keeps it: one bit for each category, in the format's order.
    pub fn bits(self) -> u16 {
        self.0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Category> {
        Category::ALL
            .iter()
            .copied()
            .filter(move |category| self.contains(*category))
    }
}

impl From<Category> for Categories {
    fn from(category: Category) -> Self {
        Self::default().with(category)
    }
}

impl FromIterator<Category> for Categories {
    fn from_iter<I: IntoIterator<Item = Category>>(categories: I) -> Self {
        categories.into_iter().fold(Self::default(), Self::with)
    }
}

impl std::str::FromStr for Categories {
    type Err = UnknownWordError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let List(names) = List::split(text);
        names.iter().map(|name| name.parse::<Category>()).collect()
    }
}

impl fmt::Display for Categories {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(self.iter(), ", "))
    }
}

impl Serialize for Categories {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Categories {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let List(names) = List::deserialize(deserializer)?;
        names
            .iter()
            .map(|name| name.parse().map_err(serde::de::Error::custom))
            .collect()
    }
}

impl JsonSchema for Categories {
    fn schema_name() -> Cow<'static, str> {
        "Categories".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        List::schema_of(Category::json_schema(generator))
    }
}
