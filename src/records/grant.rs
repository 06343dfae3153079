//! A grant is a standing yes, which answers asks without the owner.
//!
//! It must never cover more than the owner was shown when they gave it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Digest, EntryStep, Time, may_hold_mask};
use crate::base::{Keyword, count, excerpt, join};
use crate::rules::house::{Condition, HouseRule, RuleAccess, SIDE_BRANCH};
use crate::rules::policy::{
    Action, Amount, Category, Fact, Permission, ScopeItem, ScopeKind, Step, Tag, Target,
};

/// The number by which the owner revokes a grant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GrantId(pub i64);

/// A standing yes in one project: what it covers, by which means, and for how long.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: GrantId,
    pub project: PathBuf,
    /// The tags that it covers, and the most that one use may spend.
    pub covers: Step,
    pub extent: Extent,
    #[serde(flatten)]
    pub term: Term,
}

/// The means by which a grant's categories may be used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Extent {
    /// Only by the same command text, about the same paths.
    Command {
        /// For the owner to read. Secrets in it are masked.
        command: String,
        /// Of the unmasked text. Release 0.1.0 stored none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        digest: Option<Digest>,
        targets: Vec<Target>,
    },
    /// Only by these programs, under these targets. With no targets, it holds wherever they are used.
    Program {
        /// Each with its subcommands, as tags name it: `gh pr create`.
        programs: Vec<String>,
        /// Those of the programs that the owner named as a whole group: `gh pr`, for all that starts so.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        groups: Vec<String>,
        under: Vec<Target>,
    },
    /// By any means.
    Category,
}

/// How long a grant holds. With no field set, it holds until it is revoked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub task: Option<String>,
    pub until: Option<Time>,
    pub uses_left: Option<u32>,
}

/// The folders that builds and package managers can make again.
const BUILD_OUTPUT: [&str; 9] = [
    "target",
    "build",
    "dist",
    "out",
    "coverage",
    ".next",
    ".pytest_cache",
    "**/node_modules",
    "**/__pycache__",
];

impl Grant {
    /// The house rule that says the same for good, and for the whole team. None where no rule can name as little.
    pub fn to_house_rule(&self) -> Option<HouseRule> {
        let Extent::Program {
            programs,
            groups,
            under,
        } = &self.extent
        else {
            return None;
        };
        let mut rule = HouseRule::new(Permission::May);
        rule.covers = self.covers.categories;
        rule = rule.with(Condition::Command, [programs.as_slice(), groups].concat());
        let mut globs = Vec::new();
        for target in under {
            match target {
                Target::SideBranch => rule = rule.with(Condition::Branch, vec![SIDE_BRANCH.into()]),
                Target::Path(path) => globs.push(format!("{path}/**")),
            }
        }
        if rule.covers == Category::AccessPrivateData.into() && !globs.is_empty() {
            rule.access = RuleAccess::Read;
        }
        Some(rule.with(Condition::Path, globs)).filter(|rule| !rule.covers.is_empty())
    }
}

impl Extent {
    /// The extent of exactly this step's command, if it can be told.
    pub fn command_of(step: &EntryStep) -> Option<Self> {
        let command = step.command.as_ref().unwrap_or(&step.label).clone();
        // If only masked text was stored, nothing tells what the owner would be granting.
        if step.digest.is_none() && may_hold_mask(&command) {
            return None;
        }
        Some(Self::Command {
            command,
            digest: step.digest.clone(),
            targets: distinct_targets(&step.tags),
        })
    }

    /// The programs that earned the covered tags, under the folders that they touched. Returns `None` for an untagged
    /// action.
    pub fn programs_of(action: &Action, covers: &Step) -> Option<Self> {
        let tags: Vec<&Tag> = action
            .tags
            .iter()
            .filter(|tag| names_fact(covers, &tag.fact))
            .collect();
        if tags.is_empty() {
            return None;
        }
        let programs: BTreeSet<String> = tags.iter().map(|tag| tag.program.clone()).collect();

        // A grant that is limited to folders would never cover a tag that has no target.
        let all_have_targets = tags
            .iter()
            .all(|tag| tag.target.is_some() || matches!(tag.fact, Fact::Domain(_)));
        let mut under = Vec::new();
        if all_have_targets {
            under.extend(distinct_targets(tags).into_iter().map(enclosing_folder));
            under.dedup();
        }
        Some(Self::Program {
            programs: programs.into_iter().collect(),
            groups: Vec::new(),
            under,
        })
    }

    fn names_program(&self, program: &str) -> bool {
        let Self::Program {
            programs, groups, ..
        } = self
        else {
            return false;
        };
        programs.iter().any(|named| named == program)
            || groups.iter().any(|group| is_in_group(program, group))
    }

    /// Whether the action is the granted command, or runs a granted program.
    fn includes(&self, action: &Action, action_digest: &Digest) -> bool {
        match self {
            Self::Command {
                command,
                digest,
                targets,
            } => {
                let is_same_text = match digest {
                    Some(digest) => digest == action_digest,
                    // A mask could stand for any text, and read as a glob it is yet another command.
                    None => command == action.shown() && !may_hold_mask(command),
                };
                // The same text touches other files when it runs in another folder.
                is_same_text && *targets == distinct_targets(&action.tags)
            }
            Self::Program { .. } => action
                .tags
                .iter()
                .any(|tag| self.names_program(&tag.program)),
            Self::Category => true,
        }
    }
}

/// The targets of the tags, sorted and each once.
fn distinct_targets<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> Vec<Target> {
    let targets: BTreeSet<Target> = tags
        .into_iter()
        .filter_map(|tag| tag.target.clone())
        .collect();
    targets.into_iter().collect()
}

/// Widens a path to a glob that matches just its folder.
fn enclosing_folder(target: Target) -> Target {
    let Target::Path(path) = &target else {
        return target;
    };
    let path = Path::new(path);
    let folder = match path.parent() {
        // A parent with no name is the whole project or disk, which is far more than was touched.
        Some(parent) if parent.file_name().is_some() => parent,
        _ => path,
    };
    Target::Path(glob::Pattern::escape(&folder.to_string_lossy()))
}

/// Whether `program` is a subcommand of `group`, as `gh pr create` is of `gh pr`.
fn is_in_group(program: &str, group: &str) -> bool {
    program
        .strip_prefix(group)
        .is_some_and(|subcommand| subcommand.starts_with(' '))
}

/// Whether `covers` lists the fact's category, domain or data.
fn names_fact(covers: &Step, fact: &Fact) -> bool {
    match fact {
        Fact::Category(category) => covers.categories.contains(*category),
        Fact::Domain(name) => names_item(covers, ScopeKind::Domains, name),
        Fact::Data(name) => names_item(covers, ScopeKind::Data, name),
        // A standing yes must not reach what could not be checked, or what is never allowed.
        Fact::Unsure(_) | Fact::Forbidden(_) => false,
    }
}

fn names_item(covers: &Step, kind: ScopeKind, name: &str) -> bool {
    ScopeItem::in_step(kind, name).is_ok_and(|item| covers.items(kind).contains(&item))
}

/// Whether the granted glob matches the target or a folder above it.
fn is_under(target: &Target, granted: &Target) -> bool {
    let (Target::Path(path), Target::Path(glob)) = (target, granted) else {
        return target == granted;
    };
    // A relative glob is about the project alone, so `**/node_modules` must not match a path outside it.
    if path.starts_with('/') != glob.starts_with('/') {
        return false;
    }
    if glob == "." {
        return true;
    }
    let Ok(pattern) = glob::Pattern::new(glob) else {
        return false;
    };
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    Path::new(path)
        .ancestors()
        .any(|ancestor| pattern.matches_path_with(ancestor, options))
}

impl Grant {
    /// The two grants that spare the most asks: removing build output, and pushing to a side branch.
    pub fn usual(project: &Path) -> [Self; 2] {
        let build_output = BUILD_OUTPUT.map(|glob| Target::Path(glob.into()));
        [
            Self::for_program(project, &[Category::Delete], "rm", build_output.into()),
            Self::for_program(
                project,
                &[Category::Send, Category::Publish],
                "git push",
                vec![Target::SideBranch],
            ),
        ]
    }

    fn for_program(
        project: &Path,
        categories: &[Category],
        program: &str,
        under: Vec<Target>,
    ) -> Self {
        Self {
            id: GrantId::default(),
            project: project.into(),
            covers: Step::new(categories.iter().copied()),
            extent: Extent::Program {
                programs: vec![program.into()],
                groups: Vec::new(),
                under,
            },
            term: Term::default(),
        }
    }

    /// Whether it has both time and uses left.
    pub fn is_live(&self, now: Time) -> bool {
        self.term.until.is_none_or(|until| now < until) && self.term.uses_left != Some(0)
    }

    /// Whether it applies to this action at all. `digest` is that of the action's unmasked text.
    pub fn reaches(&self, action: &Action, digest: &Digest, task: Option<&str>) -> bool {
        let is_for_task = self.term.task.is_none() || self.term.task.as_deref() == task;
        is_for_task && self.affords(action.step.spends()) && self.extent.includes(action, digest)
    }

    /// Whether one use may spend this much. A grant that is not about spending sets no bound.
    fn affords(&self, amount: Amount) -> bool {
        amount == Amount::ZERO
            || !self.covers.categories.contains(Category::Spend)
            || amount <= self.covers.spends()
    }

    /// Whether it covers one tag of an action that it [reaches](Self::reaches).
    pub fn covers_tag(&self, tag: &Tag) -> bool {
        if !names_fact(&self.covers, &tag.fact) {
            return false;
        }
        let Extent::Program { under, .. } = &self.extent else {
            return true;
        };
        // Another program in the same command line must not ride on this one's grant.
        if !self.extent.names_program(&tag.program) {
            return false;
        }
        if under.is_empty() || matches!(tag.fact, Fact::Domain(_)) {
            return true;
        }
        match &tag.target {
            Some(target) => under.iter().any(|granted| is_under(target, granted)),
            // A target that is not known could be anywhere.
            None => false,
        }
    }

    /// Says how long it holds, such as `until revoked` or `for 14 minutes or 3 uses`.
    pub fn lasts(&self, now: Time) -> String {
        let mut bounds = Vec::new();
        if let Some(until) = self.term.until {
            let rounded_minutes = ((until - now).num_seconds() + 30) / 60;
            let minutes = usize::try_from(rounded_minutes).unwrap_or(0).max(1);
            bounds.push(count(minutes, "minute"));
        }
        if let Some(uses) = self.term.uses_left {
            bounds.push(count(uses as usize, "use"));
        }
        let bounds = bounds.join(" or ");
        match &self.term.task {
            None if bounds.is_empty() => "until revoked".into(),
            None => format!("for {bounds}"),
            Some(task) if bounds.is_empty() => format!("for the task {}", excerpt(task)),
            Some(task) => format!("for {bounds} in the task {}", excerpt(task)),
        }
    }
}

/// Says what the grant covers, such as `delete by rm, in out`.
impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut covered: Vec<String> = self
            .covers
            .categories
            .iter()
            .map(|category| category.to_string())
            .collect();
        for &kind in ScopeKind::ALL {
            covered.extend(self.covers.items(kind).iter().map(ToString::to_string));
        }
        f.write_str(&covered.join(", "))?;
        if let Some(amount) = self.covers.amount {
            write!(f, " up to {amount} a time")?;
        }
        match &self.extent {
            Extent::Command { command, .. } => write!(f, " by exactly `{}`", excerpt(command)),
            Extent::Program {
                programs,
                groups,
                under,
            } => {
                let programs = describe_programs(programs, groups);
                if under.is_empty() {
                    write!(f, " by {programs}, anywhere")
                } else {
                    write!(f, " by {programs}, in {}", join(under, ", "))
                }
            }
            Extent::Category => f.write_str(" by any means"),
        }
    }
}

fn describe_programs(programs: &[String], groups: &[String]) -> String {
    let mut names = Vec::new();
    for program in programs {
        if groups.contains(program) {
            names.push(format!("{program} with any subcommand"));
        } else {
            names.push(program.clone());
        }
    }
    names.join(" or ")
}
