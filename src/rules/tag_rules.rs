//! The owner's own tags, from `.alignment/tags.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::rules::policy::{Amount, Categories, wire};

/// The tags that the owner gives to programs, MCP tools, paths and domains.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TagRules {
    /// By a program's name or path, and the words that follow it: `"./deploy.sh prod"`.
    pub programs: BTreeMap<String, TagRule>,
    /// By `server/tool`, where `*` stands for any text.
    pub mcp: BTreeMap<String, TagRule>,
    /// By glob, from the folder of the rules file.
    pub paths: BTreeMap<String, TagRule>,
    /// By host, subdomains included.
    pub domains: BTreeMap<String, TagRule>,
}

/// What the owner says about the calls that match one key.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TagRule {
    pub categories: Categories,
    /// The data source that it reads or writes.
    pub data: Option<String>,
    /// What each use costs.
    pub amount: Option<Amount>,
    /// The argument of an MCP tool that holds the amount.
    pub amount_from: Option<String>,
    /// What to multiply that argument by: 0.01 for cents.
    pub scale: Option<Amount>,
}

impl TagRules {
    pub fn read(text: &str) -> Result<Self, wire::TomlError> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        wire::from_toml(text)
    }

    /// The rules of one table whose keys pass the test.
    pub fn matching(
        table: &BTreeMap<String, TagRule>,
        matches_key: impl Fn(&str) -> bool,
    ) -> Vec<&TagRule> {
        table
            .iter()
            .filter(|(key, _)| matches_key(key))
            .map(|(_, rule)| rule)
            .collect()
    }

    /// The rules for the MCP tool that is named `server/tool`.
    pub fn mcp_rules(&self, name: &str) -> Vec<&TagRule> {
        Self::matching(&self.mcp, |key| crate::base::matches_wildcard(key, name))
    }

    /// Every rule, by the table that it stands in and its key.
    pub fn all(&self) -> BTreeMap<(&'static str, &str), &TagRule> {
        let tables = [
            ("programs", &self.programs),
            ("mcp", &self.mcp),
            ("paths", &self.paths),
            ("domains", &self.domains),
        ];
        let mut all = BTreeMap::new();
        for (table, rules) in tables {
            for (key, rule) in rules {
                all.insert((table, key.as_str()), rule);
            }
        }
        all
    }
}

impl TagRule {
    /// What to do about a rule under that key, if no call could ever match it.
    pub fn why_idle(table: &str, key: &str) -> Option<&'static str> {
        let program = key.split_whitespace().next().unwrap_or_default();
        match table {
            _ if program.is_empty() => Some("its key is empty"),
            "programs" if key.contains([';', '&', '<', '>']) || key.contains(" | ") => {
                Some("name one program, without pipes, chains or redirections")
            }
            "programs" if program.contains('=') || program.starts_with('-') => {
                Some("start with the program's name")
            }
            "mcp" if key.starts_with("mcp__") || !key.contains(['/', '*']) => {
                Some("write `server/tool`, or `server/*`")
            }
            "paths" if glob::Pattern::new(key).is_err() => Some("it is no valid glob"),
            "domains" if key.contains(['/', ':', ' ', '@']) => {
                Some("write only the host, such as `api.example.org`")
            }
            _ => None,
        }
    }

    /// Whether it can make a call's verdict lower than no rule would. A name for an unknown tool can, and so can a
    /// price.
    pub fn can_loosen(&self, table: &str) -> bool {
        table == "mcp" || self.amount.is_some()
    }
}
