//! Drafts house rules from a host's own permission lists. A line is carried over only if it then allows no more.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Host;
use crate::platform::project::{FileError, Tree};
use crate::rules::house::{Condition, HouseRule, covering};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Permission;
use crate::tagger::tag_example;

/// One line of a host's list.
pub(super) struct Listed {
    pub file: PathBuf,
    /// As the host has it.
    pub line: String,
    pub verdict: Permission,
    pub reach: Reach,
    pub why: Option<String>,
}

/// What a line is about.
pub(super) enum Reach {
    /// Every command that starts with one of these texts.
    Prefixes(Vec<String>),
    /// That command and no longer one.
    Exact(String),
    /// What a rule with these conditions matches. Its verdict is not set yet.
    Conditions(HouseRule),
    /// With why no house rule can say the same.
    Inexpressible(&'static str),
}

pub(super) const WHOLE_TOOL: &str =
    "it is about a whole tool, which the categories in ALIGNMENT.md are for";

impl Listed {
    pub fn new(file: &Path, line: impl ToString, verdict: Permission, reach: Reach) -> Self {
        Self {
            file: file.into(),
            line: line.to_string(),
            verdict,
            reach,
            why: None,
        }
    }
}

impl Reach {
    pub fn of(condition: Condition, pattern: impl Into<String>) -> Self {
        Self::Conditions(HouseRule::new(Permission::Never).with(condition, vec![pattern.into()]))
    }
}

#[derive(Debug, Default)]
pub struct Import {
    pub rules: Vec<HouseRule>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub file: PathBuf,
    pub line: String,
    pub why: &'static str,
}

/// `version` is what the rules would be added to. It tells which categories an allowed command must cover.
pub fn import(host: Host, tree: &Tree, version: &ParsedLayer) -> Result<Import, FileError> {
    let mut import = Import::default();
    for listed in (host.profile().permissions)(tree)? {
        match rules_for(&listed, version) {
            Ok(rules) => {
                for rule in rules {
                    if !version.house.include(&rule)
                        && !import.rules.iter().any(|other| other.includes(&rule))
                    {
                        import.rules.push(rule);
                    }
                }
            }
            Err(why) => import.left_out.push(LeftOut {
                file: listed.file,
                line: listed.line,
                why,
            }),
        }
    }
    Ok(import)
}

fn rules_for(listed: &Listed, version: &ParsedLayer) -> Result<Vec<HouseRule>, &'static str> {
    let mut rule = match &listed.reach {
        Reach::Inexpressible(why) => return Err(why),
        Reach::Conditions(rule) => rule.clone(),
        Reach::Prefixes(commands) => rule_for_commands(commands)?,
        Reach::Exact(command) => rule_for_commands(std::slice::from_ref(command))?,
    };
    rule.verdict = listed.verdict;
    rule.why.clone_from(&listed.why);
    if listed.verdict != Permission::May {
        return Ok(vec![rule]);
    }
    // Each command may ask for other categories, and must not be given those of the next.
    let is_exact = matches!(listed.reach, Reach::Exact(_));
    let mut results = Vec::new();
    for (condition, patterns) in &rule.conditions {
        for pattern in patterns {
            let alone = rule.clone().with(*condition, vec![pattern.clone()]);
            results.push(covering(alone, is_exact, version, tag_example));
        }
    }
    if let Some(Err(why)) = results.first()
        && results.iter().all(Result::is_err)
    {
        return Err(why);
    }
    Ok(results.into_iter().flatten().flatten().collect())
}

fn rule_for_commands(commands: &[String]) -> Result<HouseRule, &'static str> {
    for command in commands {
        if command.contains([';', '&', '|', '<', '>', '$', '`', '"', '\'', '\n']) {
            return Err("it has shell syntax, and a house rule is about one parsed command");
        }
        if command.trim_end_matches('*').contains('*') {
            return Err("its `*` stands for any text, and in a house rule for part of one word");
        }
        if command
            .split(' ')
            .next()
            .is_none_or(|first| first.is_empty() || first.contains('='))
        {
            return Err("it does not start with a program's name");
        }
    }
    Ok(HouseRule::new(Permission::Never).with(Condition::Command, commands.to_vec()))
}

/// The files in a folder that have this extension, in the order of their names.
pub(super) fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    files
}
