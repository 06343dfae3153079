//! `alignment grant`: gives, lists and revokes grants, which are yeses given in advance.

use chrono::{TimeDelta, Utc};
use clap::{Args, Subcommand};
use serde_json::json;

use super::shared::{Exit, Failure, PLAIN, Ui, here, owner};
use crate::base::{excerpt, join, last_part};
use crate::platform::project::{Project, today};
use crate::records::{self as record, EntryId, Extent, GrantId, Term, Time};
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
    /// Gives the grants and returns them. A dry run only returns them.
    fn give(&self, owner: &Owner) -> Result<Vec<record::Grant>, Failure> {
        let project = owner.project_around(&here()?)?;
        let term = self.term();
        let mut grants = Vec::new();
        for mut grant in self.describe(owner, &project)? {
            grant.term = term.clone();
            if !self.dry_run {
                grant = owner.grant(grant)?;
            }
            grants.push(grant);
        }
        if !self.dry_run {
            owner.settle_covered_asks()?;
        }
        Ok(grants)
    }

    fn term(&self) -> Term {
        Term {
            task: self.task.clone(),
            until: self
                .minutes
                .map(|minutes| Utc::now() + TimeDelta::minutes(minutes.into())),
            uses_left: self.uses.map(Into::into),
        }
    }

    /// The grants that the flags describe, still without their term.
    fn describe(&self, owner: &Owner, project: &Project) -> Result<Vec<record::Grant>, Failure> {
        if let Some(id) = self.ask {
            // The first of the possible grants is the narrowest: exactly that command.
            return Ok(owner.grants_for(id)?.into_iter().take(1).collect());
        }
        let Some(categories) = &self.categories else {
            return Ok(record::Grant::usual(&project.root).into());
        };
        let extent = if self.program.is_empty() {
            Extent::Category
        } else {
            let under = self.under.iter().map(|path| path_target(path)).collect();
            program_extent(&self.program, under, project)?
        };
        Ok(vec![record::Grant {
            id: GrantId::default(),
            project: project.root.clone(),
            covers: Step {
                amount: self.amount,
                ..Step::new(categories.iter())
            },
            extent,
            term: Term::default(),
        }])
    }
}

/// A path as tags write it, so that `./out/` matches `out`.
fn path_target(path: &str) -> Target {
    Target::Path(path.trim_start_matches("./").trim_end_matches('/').into())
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
            return Err(Failure::bad_argument(
                "--program is empty: name a program, such as `rm` or `gh pr create`",
            ));
        }
        match look_up(&name, rules.versions().map(|layer| &layer.tags)) {
            Named::Command => {}
            Named::Group => groups.push(name.clone()),
            Named::Nothing { instead } => {
                return Err(Failure::bad_argument(format!(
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
        let owner = owner()?;
        let now = Utc::now();
        match self.verb {
            Verb::Add(add) => report_grants(ui, &add.give(&owner)?, now)?,
            Verb::List => report_grants(ui, &owner.grants(None, now)?, now)?,
            Verb::Revoke { id } => {
                owner.revoke(GrantId(id))?;
                ui.report_line(&json!({ "revoked": id }), format!("Revoked grant {id}"))?;
            }
        }
        Ok(Exit::Fine)
    }
}

fn report_grants(ui: &Ui, grants: &[record::Grant], now: Time) -> Result<(), Failure> {
    ui.report(&json!({ "grants": grants }), |page| {
        if grants.is_empty() {
            page.line(
                PLAIN,
                "No grants: give one from an ask in the Queue, or with `alignment grant add`.",
            );
        } else {
            let rows = grants.iter().map(|grant| grant_row(grant, now));
            page.table(["id", "project", "says yes to", "lasts"], rows);
        }
    })
}

fn grant_row(grant: &record::Grant, now: Time) -> [String; 4] {
    [
        grant.id.0.to_string(),
        last_part(&grant.project).into(),
        grant.to_string(),
        grant.lasts(now),
    ]
}
