//! A standing yes.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Digest, EntryStep, Time, may_hold_mask};
use crate::base::{Keyword, count, excerpt, join};
use crate::rules::policy::{
    Action, Amount, Categories, Category, Fact, ScopeItem, ScopeKind, Step, Tag, Target,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GrantId(pub i64);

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Extent {
    /// The same text, about the same paths.
    Command {
        /// For the owner to read. Secrets in it are masked.
        command: String,
        /// Of the unmasked text. Release 0.1.0 stored none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        digest: Option<Digest>,
        targets: Vec<Target>,
    },
    /// With no targets, wherever it is used.
    Program {
        /// Each with its subcommands, as tags name it: `gh pr create`.
        programs: Vec<String>,
        /// Those of the programs that the owner named as a whole group: `gh pr`, for all that starts so.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        groups: Vec<String>,
        under: Vec<Target>,
    },
    Category,
}

/// With none of these, it holds until it is revoked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub task: Option<String>,
    pub until: Option<Time>,
    pub uses_left: Option<u32>,
}

fn targets<'a>(tags: impl IntoIterator<Item = &'a Tag>) -> Vec<Target> {
    let distinct: std::collections::BTreeSet<_> = tags
        .into_iter()
        .filter_map(|tag| tag.target.clone())
        .collect();
    distinct.into_iter().collect()
}

impl Extent {
    /// None for a step of which only masked text was kept, since nothing tells what the owner would be granting.
    pub fn command_of(step: &EntryStep) -> Option<Self> {
        let command = step.action().shown().to_owned();
        if step.digest.is_none() && may_hold_mask(&command) {
            return None;
        }
        Some(Self::Command {
            command,
            digest: step.digest.clone(),
            targets: targets(&step.tags),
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

    /// The programs that earned the covered tags, under the folders that they touched. None for an untagged action.
    pub fn programs_of(action: &Action, covers: &Step) -> Option<Self> {
        let tags: Vec<_> = action
            .tags
            .iter()
            .filter(|tag| names(covers, &tag.fact))
            .collect();
        let programs: std::collections::BTreeSet<_> =
            tags.iter().map(|tag| tag.program.clone()).collect();
        let folder = |target: Target| match &target {
            Target::Path(path) => {
                // Never as wide as the whole project or disk, unless that is what was touched.
                let parent = Path::new(path)
                    .parent()
                    .filter(|parent| parent.file_name().is_some());
                Target::Path(glob::Pattern::escape(
                    &parent.unwrap_or(path.as_ref()).to_string_lossy(),
                ))
            }
            Target::SideBranch => target,
        };
        let is_placed = tags
            .iter()
            .all(|tag| tag.target.is_some() || matches!(tag.fact, Fact::Domain(_)));
        let mut under: Vec<_> = targets(tags)
            .into_iter()
            .filter(|_| is_placed)
            .map(folder)
            .collect();
        under.dedup();
        (!programs.is_empty()).then(|| Self::Program {
            programs: programs.into_iter().collect(),
            groups: Vec::new(),
            under,
        })
    }
}

fn is_in_group(program: &str, group: &str) -> bool {
    program
        .strip_prefix(group)
        .is_some_and(|subcommand| subcommand.starts_with(' '))
}

fn names(covers: &Step, fact: &Fact) -> bool {
    let listed = |kind, name: &str| {
        ScopeItem::in_step(kind, name).is_ok_and(|item| covers.items(kind).contains(&item))
    };
    match fact {
        Fact::Category(category) => covers.categories.contains(*category),
        Fact::Domain(name) => listed(ScopeKind::Domains, name),
        Fact::Data(name) => listed(ScopeKind::Data, name),
        Fact::Unsure(_) | Fact::Forbidden(_) => false,
    }
}

fn is_under(target: &Target, granted: &Target) -> bool {
    let (Target::Path(path), Target::Path(glob)) = (target, granted) else {
        return target == granted;
    };
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    let fits = |glob: glob::Pattern| {
        Path::new(path)
            .ancestors()
            .any(|above| glob.matches_path_with(above, options))
    };
    // A glob that is not absolute is about the project alone.
    path.starts_with('/') == glob.starts_with('/')
        && (glob == "." || glob::Pattern::new(glob).is_ok_and(fits))
}

impl Grant {
    /// The two that spare a coding agent's owner most asks.
    pub fn usual(project: &Path) -> [Self; 2] {
        let grant = |categories: &[Category], program: &str, under| Self {
            id: GrantId::default(),
            project: project.into(),
            covers: Step::new(categories.iter().copied()),
            extent: Extent::Program {
                programs: vec![program.into()],
                groups: Vec::new(),
                under,
            },
            term: Term::default(),
        };
        let output = [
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
        [
            grant(
                &[Category::Delete],
                "rm",
                output.map(|glob| Target::Path(glob.into())).into(),
            ),
            grant(
                &[Category::Send, Category::Publish],
                "git push",
                vec![Target::SideBranch],
            ),
        ]
    }

    pub fn is_live(&self, now: Time) -> bool {
        self.term.until.is_none_or(|until| now < until) && self.term.uses_left != Some(0)
    }

    /// Whether it reaches this action at all. `digest` is that of the action's unmasked text.
    pub fn reaches(&self, action: &Action, digest: &Digest, task: Option<&str>) -> bool {
        let is_affordable = action.step.spends() == Amount::ZERO
            || !self.covers.categories.contains(Category::Spend)
            || action.step.spends() <= self.covers.spends();
        let is_within = match &self.extent {
            Extent::Command {
                command,
                digest: granted,
                targets: granted_targets,
            } => {
                let is_same_text = match granted {
                    Some(granted) => granted == digest,
                    // A mask could stand for any text, and read as a glob it is yet another command.
                    None => command == action.shown() && !may_hold_mask(command),
                };
                is_same_text && *granted_targets == targets(&action.tags)
            }
            Extent::Program { .. } => action
                .tags
                .iter()
                .any(|tag| self.extent.names_program(&tag.program)),
            Extent::Category => true,
        };
        is_affordable
            && is_within
            && self
                .term
                .task
                .as_deref()
                .is_none_or(|own| Some(own) == task)
    }

    /// For an action that it reaches.
    pub fn covers_tag(&self, tag: &Tag) -> bool {
        let Extent::Program { under, .. } = &self.extent else {
            return names(&self.covers, &tag.fact);
        };
        let is_placed = under.is_empty()
            || matches!(tag.fact, Fact::Domain(_))
            || tag
                .target
                .iter()
                .any(|target| under.iter().any(|granted| is_under(target, granted)));
        names(&self.covers, &tag.fact) && self.extent.names_program(&tag.program) && is_placed
    }

    /// `until revoked`, `for 14 minutes or 3 uses`.
    pub fn lasts(&self, now: Time) -> String {
        let Term {
            task,
            until,
            uses_left,
        } = &self.term;
        let minutes = until.map(|until| {
            count(
                usize::try_from(((until - now).num_seconds() + 30) / 60)
                    .unwrap_or(0)
                    .max(1),
                "minute",
            )
        });
        let bounds = join(
            minutes
                .into_iter()
                .chain(uses_left.map(|uses| count(uses as usize, "use"))),
            " or ",
        );
        match (task, bounds.as_str()) {
            (None, "") => "until revoked".into(),
            (None, bounds) => format!("for {bounds}"),
            (Some(task), "") => format!("for the task {}", excerpt(task)),
            (Some(task), bounds) => format!("for {bounds} in the task {}", excerpt(task)),
        }
    }
}

/// Its reach: `delete by rm under out`.
impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items = ScopeKind::ALL
            .iter()
            .flat_map(|kind| self.covers.items(*kind))
            .map(ToString::to_string);
        let categories: Categories = self.covers.categories;
        f.write_str(&join(
            categories
                .iter()
                .map(|category| category.to_string())
                .chain(items),
            ", ",
        ))?;
        self.covers
            .amount
            .map_or(Ok(()), |amount| write!(f, " up to {amount} a time"))?;
        match &self.extent {
            Extent::Command { command, .. } => write!(f, " by exactly `{}`", excerpt(command)),
            Extent::Program {
                programs,
                groups,
                under,
            } => {
                let mut names = Vec::new();
                for program in programs {
                    let reach = if groups.contains(program) {
                        " with any subcommand"
                    } else {
                        ""
                    };
                    names.push(format!("{program}{reach}"));
                }
                if under.is_empty() {
                    write!(f, " by {}, anywhere", join(names, " or "))
                } else {
                    write!(f, " by {}, in {}", join(names, " or "), join(under, ", "))
                }
            }
            Extent::Category => f.write_str(" by any means"),
        }
    }
}
