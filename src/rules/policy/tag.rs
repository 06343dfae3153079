//! Tags: the facts that the tagger found in a call, each tied to the text that shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Categories, Category};
use crate::base::{Span, join};

// One fact about a call, with the place and the program that it comes from.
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
    /// Which of the call's separate commands earned it. Without one, it belongs to the whole call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<u32>,
    /// The way to it through scripts: `npm run fresh`, `package.json:7`, `prisma migrate reset`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<String>,
    /// Whether it is only inferred from a verb, in a program that is not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
}

// What a tag says about a call.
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
            Self::Unsure(reason) => write!(f, "unsure: {reason}"),
            Self::Forbidden(action) => write!(f, "only the owner may {action}"),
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

/// The tags that one part of a call earned in one way, for the owner to read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TagGroup {
    pub span: Span,
    /// `delete, send`, or `delete (a guess)`.
    pub facts: String,
    /// `npm run fresh → package.json:7 → prisma migrate reset`. None if the call spells it out itself.
    pub chain: Option<String>,
    /// Whether it is a guess, or something that could not be checked.
    pub is_in_doubt: bool,
}

impl Tag {
    /// In the order of the text.
    pub fn grouped(tags: &[Self]) -> Vec<TagGroup> {
        let mut groups: BTreeMap<(Span, &[String], bool), BTreeSet<&Fact>> = BTreeMap::new();
        for tag in tags {
            // That a command runs code goes without saying, and would crowd out the other facts.
            if tag.fact != Fact::Category(Category::RunCode) {
                groups
                    .entry((tag.span, &tag.chain, tag.is_guess))
                    .or_default()
                    .insert(&tag.fact);
            }
        }
        let mut grouped = Vec::new();
        for ((span, chain, is_guess), facts) in groups {
            let is_in_doubt = is_guess || facts.iter().any(|fact| matches!(fact, Fact::Unsure(_)));
            let mut facts = join(facts, ", ");
            if is_guess {
                facts.push_str(" (a guess)");
            }
            let chain = if chain.is_empty() {
                None
            } else {
                Some(chain.join(" → "))
            };
            grouped.push(TagGroup {
                span,
                facts,
                chain,
                is_in_doubt,
            });
        }
        grouped
    }

    /// The categories of each separate command, with those of the whole call. Empty if there are not several.
    pub(super) fn categories_by_command(tags: &[Self]) -> Vec<Categories> {
        let mut of_whole_call = Categories::default();
        let mut by_command: BTreeMap<u32, Categories> = BTreeMap::new();
        for tag in tags {
            let Fact::Category(category) = tag.fact else {
                continue;
            };
            let categories = match tag.command {
                Some(command) => by_command.entry(command).or_default(),
                None => &mut of_whole_call,
            };
            *categories = categories.with(category);
        }
        if by_command.len() < 2 {
            return Vec::new();
        }
        by_command
            .into_values()
            .map(|own| own.union(of_whole_call))
            .collect()
    }
}
