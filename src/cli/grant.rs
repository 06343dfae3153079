use chrono::{TimeDelta, Utc};
use clap::{Args, Subcommand};
use serde_json::json;

use super::shared::{Exit, Failure, PLAIN, Ui, here, owner};
use crate::base::{excerpt, join, last_part};
use crate::platform::project::{Project, today};
use crate::records::{self as record, EntryId, Extent, GrantId, Term};
use crate::rules::policy::{Amount, Categories, Step, Target};
use crate::services::owner::Owner;
use crate::tagger::{Named, look_up};

/// Manage standing yeses
#[derive(Debug, Args)]
#[command(
    after_help = "A grant covers only the tags that it names, and never a block, an unsure step or a crossed limit.

Examples:\n  alignment grant add --categories delete --program rm --under out --minutes 15 --uses 3
  alignment grant add --ask 12 --task release-7\n  alignment grant add --usual\n  alignment grant revoke 2"
)]
pub struct Grant {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Give one in this project
    Add(Box<Add>),
    /// List those that hold, in all projects
    List,
    /// End one at once
    Revoke {
        /// As `alignment grant list` shows it
        id: i64,
    },
}

#[derive(Debug, Args)]
struct Add {
    /// The categories that it covers
    #[arg(long, alias = "category", value_name = "A,B", required_unless_present_any = ["ask", "usual"])]
    categories: Option<Categories>,
    /// Only by this program and subcommand, such as "git push"
    #[arg(long, value_name = "NAME", requires = "categories")]
    program: Vec<String>,
    /// Only under this path or glob, from the project's root
    #[arg(long, alias = "path", value_name = "PATH", requires = "program")]
    under: Vec<String>,
    /// The most that one use may spend
    #[arg(long, value_name = "N", value_parser = Amount::read_written, requires = "categories")]
    amount: Option<Amount>,
    /// Exactly the command of this ask
    #[arg(long, value_name = "ID", conflicts_with = "categories")]
    ask: Option<EntryId>,
    /// Two for coding agents: removing build output, and pushing a branch other than the default without force
    #[arg(long, conflicts_with_all = ["categories", "ask"])]
    usual: bool,
    /// Only in this task
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only for so long
    #[arg(long, value_name = "N")]
    minutes: Option<u32>,
    /// Only so many times
    #[arg(long, value_name = "N")]
    uses: Option<std::num::NonZeroU32>,
    /// Show its reach, and do not give it
    #[arg(long)]
    dry_run: bool,
}

impl Add {
    fn grants(self, owner: &Owner) -> Result<Vec<record::Grant>, Failure> {
        let project = owner.project_around(&here()?)?;
        let until = self
            .minutes
            .map(|minutes| Utc::now() + TimeDelta::minutes(minutes.into()));
        let term = Term {
            task: self.task,
            until,
            uses_left: self.uses.map(Into::into),
        };
        let grants = match (self.ask, self.categories) {
            (Some(id), _) => owner.grants_for(id)?.into_iter().take(1).collect(),
            (_, Some(categories)) => {
                let path = |path: String| {
                    Target::Path(path.trim_start_matches("./").trim_end_matches('/').into())
                };
                let extent = match self.program.is_empty() {
                    true => Extent::Category,
                    false => program_extent(
                        &self.program,
                        self.under.into_iter().map(path).collect(),
                        &project,
                    )?,
                };
                let covers = Step {
                    amount: self.amount,
                    ..Step::new(categories.iter())
                };
                vec![record::Grant {
                    id: GrantId::default(),
                    project: project.root,
                    covers,
                    extent,
                    term: Term::default(),
                }]
            }
            _ => record::Grant::usual(&project.root).into(),
        };
        Ok(grants
            .into_iter()
            .map(|grant| record::Grant {
                term: term.clone(),
                ..grant
            })
            .collect())
    }
}

/// Refuses a name that no tag carries, since such a grant would be listed and never apply.
fn program_extent(
    typed: &[String],
    under: Vec<Target>,
    project: &Project,
) -> Result<Extent, Failure> {
    let rules = project.in_force(today());
    let mut programs = Vec::new();
    let mut groups = Vec::new();
    for name in typed {
        let name = join(name.split_whitespace(), " ");
        if name.is_empty() {
            return Err(Failure::new(
                "--program is empty: name a program, such as `rm` or `gh pr create`",
            ));
        }
        match look_up(&name, rules.readings().map(|reading| &reading.tags)) {
            Named::Command => {}
            Named::Group => groups.push(name.clone()),
            Named::Nothing { instead } => {
                return Err(Failure::new(format!(
                    "--program `{}` would never match, since a grant knows that command as `{}`. Give that name, \
                     or grant one exact command with --ask",
                    excerpt(&name),
                    excerpt(&instead)
                )));
            }
        }
        programs.push(name);
    }
    Ok(Extent::Program {
        programs,
        groups,
        under,
    })
}

impl Grant {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let (owner, now) = (owner()?, Utc::now());
        let grants = match self.verb {
            Verb::Add(add) if add.dry_run => add.grants(&owner)?,
            Verb::Add(add) => add
                .grants(&owner)?
                .into_iter()
                .map(|grant| owner.grant(grant))
                .collect::<Result<_, _>>()?,
            Verb::List => owner.grants(None, now)?,
            Verb::Revoke { id } => {
                owner.revoke(GrantId(id))?;
                return ui
                    .report(&json!({ "revoked": id }), |page| {
                        page.line(PLAIN, format!("Revoked grant {id}"))
                    })
                    .map(|()| Exit::Fine);
            }
        };
        ui.report(&json!({ "grants": grants }), |page| {
            let row = |grant: &record::Grant| {
                [
                    grant.id.0.to_string(),
                    last_part(&grant.project).into(),
                    grant.to_string(),
                    grant.lasts(now),
                ]
            };
            match grants.is_empty() {
                true => page.line(
                    PLAIN,
                    "No grants: give one from an ask in the Queue, or with `alignment grant add`.",
                ),
                false => page.table(
                    ["id", "project", "says yes to", "lasts"],
                    grants.iter().map(row),
                ),
            }
        })?;
        Ok(Exit::Fine)
    }
}
