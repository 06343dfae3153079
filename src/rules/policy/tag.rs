//! What one part of a call earned.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Category;
use crate::base::{Span, join};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Tag {
    /// In the action's command, or in its label if it has none.
    pub span: Span,
    #[serde(flatten)]
    pub fact: Fact,
    /// The program with its subcommand, or the tool.
    pub program: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Category(Category),
    Domain(String),
    Data(String),
    /// With why.
    Unsure(String),
    /// Only the owner may do this, whatever the file says. With what it is.
    Forbidden(String),
}

/// What a tag is about, as far as a grant can name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// From the root of the working tree if it is inside one of the project's, else absolute.
    Path(String),
    /// A branch other than the default one.
    SideBranch,
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Category(category) => category.fmt(f),
            Self::Domain(name) | Self::Data(name) => f.write_str(name),
            Self::Unsure(why) => write!(f, "unsure: {why}"),
            Self::Forbidden(what) => write!(f, "only the owner may {what}"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Path(path) if path == "." => "the project",
            Self::Path(path) => path,
            Self::SideBranch => "branches other than the default",
        })
    }
}

impl Tag {
    /// Each marked stretch with what it earned, in words. That a command runs code goes without saying.
    pub fn by_span(tags: &[Self]) -> Vec<(Span, String)> {
        let mut spans =
            std::collections::BTreeMap::<Span, std::collections::BTreeSet<&Fact>>::new();
        for tag in tags
            .iter()
            .filter(|tag| tag.fact != Fact::Category(Category::RunCode))
        {
            spans.entry(tag.span).or_default().insert(&tag.fact);
        }
        spans
            .into_iter()
            .map(|(span, facts)| (span, join(facts, ", ")))
            .collect()
    }
}
