//! The rules that would have settled one ask, from the narrowest to the widest.

use std::path::Path;

use super::judge::parts_of;
use super::rule::{DEFAULT_BRANCH, SIDE_BRANCH};
use super::{Condition, HouseRule, HouseRules, RuleAccess, paths};
use crate::base::{UNKNOWN, join};
use crate::rules::eval::TagExample;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{
    BranchKind, CallPart, Categories, Category, Context, PartPath, PathAccess, Permission, Step,
    Verdict,
};

/// With more targets than this, a rule that lists them is no longer one to read.
const MAX_LISTED: usize = 4;

/// How much a proposed rule takes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// This command, with these very branches, paths and hosts.
    Exact,
    /// Their neighbours too: `fix/*`, `notes/**`.
    Family,
    /// All of their kind: every side branch, whatever can be undone, every tool of the server.
    Kind,
    /// This command, whatever it is aimed at.
    Command,
}

/// The rules that together settle one call. It takes several if several of its parts ask.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    pub rules: Vec<HouseRule>,
    pub width: Width,
}

impl Candidate {
    pub fn to_toml(&self) -> String {
        join(self.rules.iter().map(HouseRule::to_toml), "\n")
    }

    pub fn title(&self) -> String {
        join(&self.rules, "; ")
    }

    /// The verdict that the rules are to give.
    pub fn verdict(&self) -> Verdict {
        let strictest = self.rules.iter().map(|rule| rule.verdict).max();
        strictest.unwrap_or(Permission::WithApproval).into()
    }

    /// The version as it would be with these rules.
    pub fn added_to(&self, version: &ParsedLayer) -> ParsedLayer {
        let mut with_rules = version.clone();
        with_rules.house.rules.extend(self.rules.iter().cloned());
        with_rules
    }
}

/// The candidates that really give the step that verdict under this version, the narrowest first.
pub fn candidates(step: &Step, version: &ParsedLayer, verdict: Permission) -> Vec<Candidate> {
    let asking = asking_categories(step, version);
    let mut found: Vec<Candidate> = Vec::new();
    for width in [Width::Exact, Width::Family, Width::Kind, Width::Command] {
        let mut rules: Vec<HouseRule> = Vec::new();
        for part in parts_of(step).iter() {
            let covers = part.categories().shared_with(asking);
            let is_untagged_tool = part.tool.is_some() && step.categories.is_empty();
            if (!covers.is_empty() || is_untagged_tool)
                && let Some(rule) = rule_for(part, covers, verdict, width)
                && !rules.iter().any(|other| other.includes(&rule))
            {
                rules.push(rule);
            }
        }
        let is_new = !rules.is_empty() && found.iter().all(|other| other.rules != rules);
        if is_new && verdict_with(&rules, step, version) == verdict.into() {
            found.push(Candidate { rules, width });
        }
    }
    found
}

/// Completes a `may` that names calls and no categories, as a host's list does, with those that its example asks for.
/// With `is_exact` it is meant for that very command, and not for all that start so. The error says why there is none.
pub fn covering(
    mut rule: HouseRule,
    is_exact: bool,
    version: &ParsedLayer,
    tag: TagExample,
) -> Result<Vec<HouseRule>, &'static str> {
    if rule.interpreter().is_some() {
        return Err("it runs whatever it is given, so each command is judged by itself");
    }
    let step = tag(&rule.example(), version).step;
    match verdict_with(&[], &step, version) {
        Verdict::Allowed if !rule.has(Condition::Mcp) || !rule.subject().contains('*') => {
            return Err("your rules already allow it, and its riskier forms should still ask");
        }
        Verdict::Blocked => return Err("your rules block it, and a house rule lifts no block"),
        _ => {}
    }
    if is_exact {
        let narrowest = candidates(&step, version, Permission::May)
            .into_iter()
            .next();
        let has_targets = |rule: &HouseRule| rule.conditions.len() > 1;
        return match narrowest {
            Some(found) if found.width == Width::Exact && found.rules.iter().all(has_targets) => {
                Ok(found.rules)
            }
            _ => Err("it allows one exact command, and a house rule would allow more"),
        };
    }
    rule.covers = asking_categories(&step, version);
    if verdict_with(std::slice::from_ref(&rule), &step, version) != Verdict::Allowed {
        return Err(
            "it asks for a reason that no house rule lifts, such as a limit, an amount or a doubt",
        );
    }
    Ok(vec![rule])
}

fn verdict_with(rules: &[HouseRule], step: &Step, version: &ParsedLayer) -> Verdict {
    let house = HouseRules {
        rules: [&version.house.rules, rules].concat(),
        faults: Vec::new(),
    };
    version
        .judge_as_written(
            version.policy(),
            &house,
            step,
            Context::InPlan,
            Path::new(""),
        )
        .verdict
}

/// Those of the step's categories that would ask by themselves, and that no house rule covers yet.
fn asking_categories(step: &Step, version: &ParsedLayer) -> Categories {
    let lifted = version.house.judge(step, Path::new("")).lift.categories;
    let asks = |category: &Category| {
        version
            .policy()
            .tally(&Step::new([*category]), Context::InPlan)
            .verdict
            != Verdict::Allowed
    };
    step.categories
        .without_all(lifted)
        .iter()
        .filter(asks)
        .collect()
}

fn rule_for(
    part: &CallPart,
    covers: Categories,
    verdict: Permission,
    width: Width,
) -> Option<HouseRule> {
    let mut rule = HouseRule::new(verdict);
    if verdict == Permission::May {
        rule.covers = covers;
    }
    if width == Width::Kind && verdict == Permission::May && part.undoable == Some(true) {
        rule.undoable = Some(true);
        return Some(rule.with(Condition::Path, vec!["./**".into()]));
    }
    if let Some(tool) = &part.tool {
        let pattern = match tool.split_once('/') {
            Some((server, _)) if width >= Width::Kind => format!("{server}/*"),
            _ => tool.clone(),
        };
        rule = rule.with(Condition::Mcp, vec![if_plain(pattern, tool)?]);
    } else if !part.program.is_empty() {
        rule = rule.with(
            Condition::Command,
            vec![if_plain(part.program.clone(), &part.program)?],
        );
    }
    if width != Width::Command {
        rule = with_targets(rule, part, covers, width)?;
    }
    Some(rule).filter(|rule| !rule.conditions.is_empty())
}

fn with_targets(
    mut rule: HouseRule,
    part: &CallPart,
    covers: Categories,
    width: Width,
) -> Option<HouseRule> {
    if !part.branches.is_empty() {
        let mut patterns = Vec::new();
        for branch in &part.branches {
            let pattern = match (width, branch.kind, branch.name.split_once('/')) {
                (_, BranchKind::Extras, _) => continue,
                (Width::Kind, BranchKind::Side, _) => SIDE_BRANCH.into(),
                (Width::Kind, BranchKind::Default, _) => DEFAULT_BRANCH.into(),
                (Width::Family, BranchKind::Side, Some((family, _))) => format!("{family}/*"),
                _ => branch.name.clone(),
            };
            patterns.push(if_plain(pattern, &branch.name)?);
        }
        return Some(rule.with(Condition::Branch, listed(patterns)?));
    }
    let earning: Vec<&PartPath> = part
        .paths
        .iter()
        .filter(|path| path.earns.overlaps(covers))
        .collect();
    if earning.iter().any(|path| path.access == PathAccess::Read) {
        rule.access = RuleAccess::Read;
    }
    let globs: Option<Vec<String>> = earning
        .iter()
        .map(|path| glob_for(&path.path, width))
        .collect();
    rule = rule.with(Condition::Path, listed(globs?)?);
    // A tool's own name says where it goes. A command such as `curl` can go anywhere.
    if width == Width::Exact || part.tool.is_none() {
        let known = part.domains.iter().filter(|host| !host.contains(UNKNOWN));
        rule = rule.with(Condition::Domain, listed(known.cloned().collect())?);
    }
    Some(rule)
}

fn glob_for(path: &str, width: Width) -> Option<String> {
    if path.contains(UNKNOWN) {
        return None;
    }
    match path.rsplit_once('/') {
        // The folder of a file outside the project may be the whole home.
        Some((folder, _)) if width != Width::Exact && !path.starts_with('/') => {
            Some(format!("{}/**", glob::Pattern::escape(folder)))
        }
        _ => Some(paths::literal(path)),
    }
}

/// An agent chose the name, and a wildcard in it would make the rule wider than it looks.
fn if_plain(pattern: String, name: &str) -> Option<String> {
    if name.contains([UNKNOWN, '*', '|']) || name.starts_with('@') {
        return None;
    }
    Some(pattern)
}

fn listed(mut patterns: Vec<String>) -> Option<Vec<String>> {
    patterns.sort();
    patterns.dedup();
    Some(patterns).filter(|patterns| patterns.len() <= MAX_LISTED)
}

/// A first draft of a house rule for a limit that is only shown. Where the words give no clue, the owner fills it in.
pub fn for_limit(limit: &str) -> HouseRule {
    let lowercase = limit.to_lowercase();
    let words: Vec<&str> = lowercase
        .split(|c: char| !c.is_alphanumeric() && !"/-_".contains(c))
        .collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let mut rule = HouseRule::new(Permission::Never);
    rule.why = Some(limit.into());

    let branches: Vec<String> = ["main", "master", "trunk", "develop", "production"]
        .into_iter()
        .filter(|branch| words.contains(branch))
        .map(String::from)
        .collect();
    if has(&["force-push", "force"]) && has(&["push", "force-push"]) {
        let options = ["--force*", "-f"].map(String::from);
        rule = rule.with(Condition::Command, vec!["git push".into()]);
        rule.with(Condition::Option, options.into())
            .with(Condition::Branch, branches)
    } else if let Some(verb) = ["push", "commit"]
        .into_iter()
        .find(|verb| words.contains(verb))
        && !branches.is_empty()
    {
        rule.with(Condition::Command, vec![format!("git {verb}")])
            .with(Condition::Branch, branches)
    } else if has(&["prod", "production"]) {
        let options = [
            "--context",
            "--profile",
            "--env",
            "--environment",
            "--stage",
            "--namespace",
        ];
        rule.with(
            Condition::Option,
            options.map(|option| format!("{option}=*prod*")).into(),
        )
    } else {
        rule.with(Condition::Command, vec![String::new()])
    }
}
