//! Gemini CLI's `policies/*.toml`, and `tools.allowed` and `tools.exclude` in its settings.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::join;
use crate::hosts::permissions::{Listed, Reach, WHOLE_TOOL, files_in};
use crate::hosts::settings::{read_settings, value_at};
use crate::hosts::{Host, Level};
use crate::platform::project::{FileError, MAX_INPUT_BYTES, Tree, read_text};
use crate::rules::house::{Condition, HouseRule};
use crate::rules::policy::{Permission, wire};

const SHELL: &str = "run_shell_command";

#[derive(Deserialize)]
struct Policies {
    #[serde(default)]
    rule: Vec<Policy>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Policy {
    tool_name: Option<Texts>,
    command_prefix: Option<Texts>,
    mcp_name: Option<String>,
    decision: String,
    #[serde(alias = "deny_message")]
    deny_message: Option<String>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
enum Texts {
    One(String),
    Several(Vec<String>),
}

fn list(texts: Option<&Texts>) -> Vec<String> {
    match texts {
        None => Vec::new(),
        Some(Texts::One(text)) => vec![text.clone()],
        Some(Texts::Several(texts)) => texts.clone(),
    }
}

pub fn read(tree: &Tree) -> Result<Vec<Listed>, FileError> {
    let mut lines = Vec::new();
    // It ignores a project's policies.
    for file in files_in(&Host::Gemini.folder(Level::User).join("policies"), "toml") {
        let text = read_text(&file, MAX_INPUT_BYTES)?;
        let policies: Policies =
            wire::from_toml(&text).map_err(|error| FileError::content(&file, error))?;
        for policy in policies.rule {
            let (verdict, reach) = match policy.decision.as_str() {
                "allow" => (Permission::May, reach_of(&policy)),
                "ask_user" => (Permission::WithApproval, reach_of(&policy)),
                "deny" => (Permission::Never, reach_of(&policy)),
                _ => (
                    Permission::Never,
                    Reach::Inexpressible("its decision is not known"),
                ),
            };
            lines.push(Listed {
                why: policy.deny_message.clone(),
                ..Listed::new(&file, describe(&policy), verdict, reach)
            });
        }
    }
    for level in Host::Gemini.levels(tree) {
        let file = Host::Gemini.hooks_file(level);
        let settings = read_settings(&file)?;
        for (name, verdict) in [("exclude", Permission::Never), ("allowed", Permission::May)] {
            let list = value_at(&settings, &["tools", name]).as_array();
            for line in list.into_iter().flatten().filter_map(|line| line.as_str()) {
                lines.push(Listed::new(&file, line, verdict, reach_of_setting(line)));
            }
        }
    }
    Ok(lines)
}

fn describe(policy: &Policy) -> String {
    let mut words: Vec<String> = policy.mcp_name.iter().cloned().collect();
    words.extend(list(policy.tool_name.as_ref()));
    words.extend(list(policy.command_prefix.as_ref()));
    words.extend(
        policy
            .others
            .keys()
            .filter(|key| *key != "priority")
            .cloned(),
    );
    format!("{}: {}", policy.decision, join(words, ", "))
}

fn reach_of(policy: &Policy) -> Reach {
    // Priorities are dropped, since among house rules the strictest wins.
    if policy.others.keys().any(|key| key != "priority") {
        return Reach::Inexpressible(
            "house rules have no condition for a regular expression or a mode",
        );
    }
    let prefixes = list(policy.command_prefix.as_ref());
    if !prefixes.is_empty() {
        return Reach::Prefixes(prefixes);
    }
    let Some(server) = &policy.mcp_name else {
        return Reach::Inexpressible(WHOLE_TOOL);
    };
    let mut tools = list(policy.tool_name.as_ref());
    if tools.is_empty() {
        tools.push("*".into());
    }
    let patterns = tools
        .iter()
        .map(|tool| format!("{server}/{tool}"))
        .collect();
    Reach::Conditions(HouseRule::new(Permission::Never).with(Condition::Mcp, patterns))
}

fn reach_of_setting(line: &str) -> Reach {
    match line.strip_suffix(')').and_then(|line| line.split_once('(')) {
        Some((SHELL | "ShellTool", prefix)) => Reach::Prefixes(vec![prefix.trim().into()]),
        _ => Reach::Inexpressible(WHOLE_TOOL),
    }
}
