//! A call as house rules see it: parsed into parts, each with its targets and the categories that it earns.
//!
//! The ledger stores these, and a hook sends them to a gate on another machine, so their keys must not change.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Categories;
use crate::base::{UNKNOWN, keywords};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CallFacts {
    /// The gate fills this in, so that a call cannot claim to be another agent's.
    #[serde(skip)]
    pub agent: Option<String>,
    /// The branch that is checked out where the call runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<Branch>,
    /// The root of the working tree, where relative paths start. It is left out if no part has a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<PathBuf>,
    /// A step that an agent tagged itself has none.
    pub parts: Vec<CallPart>,
}

/// One command once launchers, wrappers and scripts are seen through, one redirection, or one use of a tool.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CallPart {
    /// The program with its subcommands, such as `gh pr create` or `./deploy.sh`. Only a command has one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub program: String,
    /// All that follows the program's own name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// The indexes of the words that are no options, nor known to be the values of options.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<usize>,
    /// The `NAME=value` words that are set on the command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// `server/tool`, or the name of a host's own tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The branches that it pushes to or changes. With none, it acts on the one that is checked out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PartPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub domains: Vec<String>,
    /// What it earns other than by its paths.
    #[serde(skip_serializing_if = "is_empty")]
    pub earns: Categories,
    /// None if it does nothing that would need undoing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoable: Option<bool>,
    /// Set where it stands for parts that are not known, so that no condition can be read from it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unreadable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    pub name: String,
    pub kind: BranchKind,
}

keywords! {
    pub enum BranchKind as "kind of branch" {
        /// Neither the default branch nor a long-lived one.
        Side = "side",
        Default = "default",
        Other = "other",
        /// What else a push carries, such as tags or an option that tells the server to merge. It has no name.
        Extras = "extras",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct PartPath {
    /// From the root of the working tree if it is inside, and else absolute.
    pub path: String,
    pub access: PathAccess,
    #[serde(default, skip_serializing_if = "is_empty")]
    pub earns: Categories,
}

keywords! {
    pub enum PathAccess as "access" {
        Read = "read",
        Change = "change",
        /// It goes away, with all that is under it.
        Remove = "remove",
        /// The call does not name it, and an inspection found that it would be lost.
        Lose = "lose",
    }
}

fn is_empty(categories: &Categories) -> bool {
    categories.is_empty()
}

impl CallFacts {
    pub fn has_no_parts(&self) -> bool {
        self.parts.is_empty()
    }
}

impl CallPart {
    /// Stands for the parts that earned these categories, and of which nothing else is known.
    pub fn unreadable(earns: Categories) -> Self {
        Self {
            earns,
            is_unreadable: true,
            ..Self::default()
        }
    }

    pub fn categories(&self) -> Categories {
        let mut all = self.earns;
        for path in &self.paths {
            all = all.union(path.earns);
        }
        all
    }
}

impl Branch {
    pub fn unknown() -> Self {
        Self {
            name: UNKNOWN.into(),
            kind: BranchKind::Other,
        }
    }
}
