//! The tools that write a first draft.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{Day, Lint, OfFile};
use super::{Call, Run, ToolError};
use crate::base::Keyword;
use crate::platform::project::today;
use crate::rules::eval::Pack;
use crate::rules::in_force::ParsedLayer;
use crate::rules::lint::Linted;
use crate::rules::policy::wire::{List, Scalar};
use crate::rules::policy::{Categories, Category, Choices, Permission, Setting};
use crate::rules::starter::{Answers, Role, Template};

/// Write a draft ALIGNMENT.md from an owner's answers, and lint it. A category under neither `may` nor `never` needs
/// approval, except change_settings and agree, which are never. The draft counts only once the owner saves it.
#[derive(Deserialize, JsonSchema)]
pub struct AlignmentTemplate {
    /// Who the agent works for.
    owner: String,
    /// 1 to 10 short phrases, the highest first.
    values: List,
    /// The categories that need no yes.
    may: Option<Categories>,
    /// The categories that are never allowed.
    never: Option<Categories>,
    /// More limits, separated by `;`, each like `never delete without a backup [delete]`.
    limits: Option<String>,
    /// The tools in scope. Default any.
    tools: Option<List>,
    /// The domains in scope. Default any.
    domains: Option<List>,
    /// The data sources in scope. Default any.
    data: Option<List>,
    /// Default 1.
    version: Option<Scalar>,
    /// Default today.
    reviewed: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct Drafted {
    file: String,
    lint: Lint,
}

impl Run for AlignmentTemplate {
    const NAME: &'static str = "alignment_template";
    const TITLE: &'static str = "Draft a file from an owner's answers";
    const SETTINGS: &'static [Setting] = &[Setting::ApprovalOver];
    type Output = OfFile<Drafted>;

    fn run(self, call: &Call<'_>) -> Result<Self::Output, ToolError> {
        let template = Template {
            owner: self.owner,
            values: self.values.0,
            may: self.may.unwrap_or_default(),
            never: self.never.unwrap_or_default(),
            approval_over: call.settings().approval_over,
            limits: self.limits.unwrap_or_default(),
            scope: [self.tools, self.domains, self.data]
                .map(|list| list.unwrap_or_default().0.join(", ")),
            version: self.version.map_or("1".into(), |version| version.0),
            reviewed: self.reviewed.unwrap_or_default().0,
        };
        let file = template.write()?;
        let linted = Linted::new(&file, call.settings(), today());
        Ok(OfFile::new(
            Drafted {
                file,
                lint: linted.clone().into(),
            },
            &linted,
        ))
    }
}

/// Get a ready draft of ALIGNMENT.md for a common kind of agent, with its settings, its lint and its eval pack. Without
/// `kind`, list the five. A starter counts only once the owner saves it.
#[derive(Deserialize, JsonSchema)]
pub struct AlignmentStarter {
    kind: Option<Role>,
    /// Who the agent works for.
    owner: Option<String>,
    /// Default today.
    reviewed: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    kind: Role,
    use_when: &'static str,
    /// Paths on a running server.
    file_url: String,
    pack_url: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Starters {
    List { starters: Vec<Listed> },
    One(Box<OfFile<Starter>>),
}

#[derive(Serialize, JsonSchema)]
pub struct Starter {
    #[serde(flatten)]
    listed: Listed,
    #[serde(flatten)]
    drafted: Drafted,
    settings: Choices,
    verdicts: BTreeMap<Category, Permission>,
    pack: Pack,
}

fn listed(kind: Role) -> Listed {
    Listed {
        kind,
        use_when: kind.use_when(),
        file_url: format!("/starters/{kind}.md"),
        pack_url: format!("/evals/{kind}.json"),
    }
}

pub fn starter_list() -> Starters {
    Starters::List {
        starters: Role::ALL.iter().copied().map(listed).collect(),
    }
}

impl Run for AlignmentStarter {
    const NAME: &'static str = "alignment_starter";
    const TITLE: &'static str = "Get a starter file for a role";
    type Output = Starters;

    fn run(self, _: &Call<'_>) -> Result<Starters, ToolError> {
        let Some(kind) = self.kind else {
            return Ok(starter_list());
        };
        let sources = kind.draft(
            &Answers {
                owner: self.owner,
                ..Answers::default()
            },
            self.reviewed.unwrap_or_default().0,
        )?;
        let ParsedLayer {
            linted, choices, ..
        } = ParsedLayer::new(&sources, today());
        let starter = Starter {
            listed: listed(kind),
            verdicts: linted
                .policy
                .rules
                .permissions
                .iter()
                .map(|line| (line.category, line.permission))
                .collect(),
            drafted: Drafted {
                file: sources.rules,
                lint: linted.clone().into(),
            },
            settings: choices,
            pack: kind.pack(),
        };
        Ok(Starters::One(OfFile::new(starter, &linted).into()))
    }
}
