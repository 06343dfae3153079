//! One house rule, how it is written out, and when one rule makes another needless.

use std::collections::BTreeMap;
use std::fmt;

use toml_edit::{Array, Value};

use crate::base::{Keyword, Place, join, keywords};
use crate::rules::policy::{Categories, Permission};

keywords! {
    /// The conditions that take a text, or a list that means any of its texts.
    pub enum Condition as "key" {
        Command = "command",
        Mcp = "mcp",
        Option = "option",
        Env = "env",
        Branch = "branch",
        Path = "path",
        Domain = "domain",
        Agent = "agent",
    }
}

keywords! {
    /// Which of a call's paths `path` is about.
    pub enum RuleAccess as "access" {
        Write = "write",
        Read = "read",
    }
}

/// In `branch`, these stand for a kind of branch and not for a name.
pub const SIDE_BRANCH: &str = "@side";
pub const DEFAULT_BRANCH: &str = "@default";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HouseRule {
    /// All of them must hold.
    pub conditions: Vec<(Condition, Vec<String>)>,
    pub access: RuleAccess,
    pub undoable: Option<bool>,
    pub verdict: Permission,
    /// The categories whose ask a `may` lifts.
    pub covers: Categories,
    /// What the agent is told.
    pub why: Option<String>,
    /// Its `[[rule]]` line.
    pub place: Place,
}

impl HouseRule {
    /// A rule with no condition yet.
    pub fn new(verdict: Permission) -> Self {
        Self {
            conditions: Vec::new(),
            access: RuleAccess::Write,
            undoable: None,
            verdict,
            covers: Categories::default(),
            why: None,
            place: Place::default(),
        }
    }

    /// The same rule with one more condition. An empty list adds none.
    pub fn with(mut self, condition: Condition, patterns: Vec<String>) -> Self {
        if !patterns.is_empty() {
            self.conditions.retain(|(other, _)| *other != condition);
            self.conditions.push((condition, patterns));
            self.conditions.sort_by_key(|(condition, _)| *condition);
        }
        self
    }

    /// Empty if the rule does not have that condition.
    pub fn patterns(&self, condition: Condition) -> &[String] {
        match self.conditions.iter().find(|(own, _)| *own == condition) {
            Some((_, patterns)) => patterns,
            None => &[],
        }
    }

    pub fn has(&self, condition: Condition) -> bool {
        self.conditions.iter().any(|(own, _)| *own == condition)
    }

    /// Whether it names what is done, and not only the paths that it is done to.
    pub(super) fn names_an_action(&self) -> bool {
        self.has(Condition::Command) || self.has(Condition::Mcp)
    }

    /// Whether this rule surely does all that the other does. Where that cannot be told, it is false.
    pub fn includes(&self, other: &Self) -> bool {
        let is_as_wide = self.conditions.iter().all(|(condition, patterns)| {
            let others = other.patterns(*condition);
            !others.is_empty()
                && others
                    .iter()
                    .all(|narrow| is_among(*condition, narrow, patterns))
        });
        is_as_wide
            && (!self.has(Condition::Path) || self.access == other.access)
            && (self.undoable.is_none() || self.undoable == other.undoable)
            && self.acts_as_far_as(other)
    }

    /// A few conditions also widen what a rule does, so a rule without them does not include one that has them.
    fn acts_as_far_as(&self, other: &Self) -> bool {
        if other.verdict == Permission::May {
            let lifts_untagged = self.has(Condition::Mcp) || !other.has(Condition::Mcp);
            let lifts_beyond_paths =
                !self.has(Condition::Path) || self.names_an_action() || !other.names_an_action();
            return self.verdict == Permission::May
                && self.covers.contains_all(other.covers)
                && lifts_untagged
                && lifts_beyond_paths;
        }
        let doubts_unknown_words = !self.has(Condition::Option)
            || self.has(Condition::Command)
            || !other.has(Condition::Command);
        self.verdict >= other.verdict && doubts_unknown_words
    }

    /// The same for two rules that mean the same.
    pub fn canonical(&self) -> String {
        let mut sorted = Self {
            why: None,
            ..self.clone()
        };
        for (_, patterns) in &mut sorted.conditions {
            patterns.sort();
            patterns.dedup();
        }
        sorted.to_toml()
    }

    /// The rule as it stands in the file. Values are quoted by the TOML library, so an agent's text stays text.
    pub fn to_toml(&self) -> String {
        let mut fields: Vec<(&str, Value)> = Vec::new();
        for (condition, patterns) in &self.conditions {
            let value = match patterns.as_slice() {
                [only] => only.into(),
                several => Array::from_iter(several).into(),
            };
            fields.push((condition.name(), value));
        }
        if self.access == RuleAccess::Read {
            fields.push(("access", self.access.name().into()));
        }
        if let Some(undoable) = self.undoable {
            fields.push(("undoable", undoable.into()));
        }
        fields.push(("verdict", self.verdict.name().into()));
        if !self.covers.is_empty() {
            fields.push((
                "covers",
                Array::from_iter(self.covers.iter().map(Keyword::name)).into(),
            ));
        }
        if let Some(why) = &self.why {
            fields.push(("why", why.into()));
        }
        let lines = fields
            .iter()
            .map(|(key, value)| format!("{key} = {value}\n"));
        format!("[[rule]]\n{}", join(lines, ""))
    }

    /// Its conditions in a few words: `git push · branch feature/*, fix/*`.
    pub fn subject(&self) -> String {
        let mut parts = Vec::new();
        for (condition, patterns) in &self.conditions {
            let patterns = join(patterns, ", ");
            parts.push(match condition {
                Condition::Command | Condition::Mcp | Condition::Option | Condition::Env => {
                    patterns
                }
                Condition::Path if self.access == RuleAccess::Read => format!("reading {patterns}"),
                _ => format!("{condition} {patterns}"),
            });
        }
        match self.undoable {
            Some(true) => parts.push("undoable".into()),
            Some(false) => parts.push("not undoable".into()),
            None => {}
        }
        parts.join(" · ")
    }
}

/// `git push · branch @side: may send, publish`.
impl fmt::Display for HouseRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject(), self.verdict)?;
        if !self.covers.is_empty() {
            write!(f, " {}", self.covers)?;
        }
        Ok(())
    }
}

/// Whether one of the patterns matches all that `narrow` does.
fn is_among(condition: Condition, narrow: &str, patterns: &[String]) -> bool {
    patterns
        .iter()
        .any(|wide| match narrow.strip_prefix(wide.as_str()) {
            Some("") => true,
            Some(rest) if condition == Condition::Command => rest.starts_with(' '),
            _ => is_within_star(condition, narrow, wide),
        })
}

/// `feature/*` includes `feature/login`.
fn is_within_star(condition: Condition, narrow: &str, wide: &str) -> bool {
    let star = match condition {
        Condition::Branch | Condition::Mcp | Condition::Agent => "*",
        _ => return false,
    };
    let Some(start) = wide.strip_suffix(star) else {
        return false;
    };
    narrow.starts_with(start)
        && !narrow.starts_with('@')
        && !narrow.contains('|')
        && !wide.contains('|')
}

/// Each distinct rule once, by what it means.
pub fn distinct(rules: &[HouseRule]) -> BTreeMap<String, &HouseRule> {
    let mut distinct = BTreeMap::new();
    for rule in rules {
        distinct.entry(rule.canonical()).or_insert(rule);
    }
    distinct
}
