//! `alignment token`: manages the tokens of remote agents. A token's secret is printed only when it is made.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;

use super::shared::{Exit, Failure, PLAIN, Ui, owner, rules_file};
use crate::base::last_part;
use crate::platform::project::RulesFile;
use crate::platform::system::is_present;
use crate::services::owner::Owner;

/// Manage the tokens that let agents use the gate over HTTP
#[derive(clap::Args)]
#[command(
    after_help = "A token can check and ask in one project. It can never answer.

Examples:\n  export ALIGNMENT_TOKEN=$(alignment token add build-bot)\n  alignment token revoke build-bot"
)]
pub struct Token {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Make a token and print it, once
    Add {
        /// The agent's name in the queue and the ledger [default: after the project]
        name: Option<String>,
        /// The project's rules file or folder [default: the nearest ALIGNMENT.md]
        #[arg(long, value_name = "PATH")]
        project: Option<PathBuf>,
    },
    /// List the tokens, without their secrets
    List,
    /// End a token at once
    Revoke {
        /// As `alignment token list` shows it
        name: String,
    },
}

impl Token {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        match self.verb {
            Verb::Add { name, project } => add(ui, &owner, name, project.as_deref())?,
            Verb::List => list(ui, &owner)?,
            Verb::Revoke { name } => revoke(ui, &owner, &name)?,
        }
        Ok(Exit::Fine)
    }
}

fn add(
    ui: &Ui,
    owner: &Owner,
    name: Option<String>,
    project: Option<&Path>,
) -> Result<(), Failure> {
    let file = rules_file(project)?;
    // A mistyped path would give a token for a project that has no rules.
    if !is_present(&file.path) {
        return Err(Failure::not_found(format!(
            "{}: no such file",
            file.path.display()
        )));
    }
    let name = match name {
        Some(name) => name,
        None => unused_name(owner, &file)?,
    };
    let (token, secret) = owner.add_token(&name, &file)?;
    ui.progress(format!(
        "The token of {} for {}. It is not shown again.",
        token.name,
        token.directory.display()
    ));
    let result = json!({ "name": token.name, "project": token.directory, "token": secret });
    ui.report_line(&result, &secret)
}

/// The first of `PROJECT-agent-1`, `PROJECT-agent-2` and so on that no token has.
fn unused_name(owner: &Owner, file: &RulesFile) -> Result<String, Failure> {
    let tokens = owner.tokens()?;
    let mut number = 1;
    loop {
        let name = format!("{}-agent-{number}", last_part(file.folder()));
        if tokens.iter().all(|token| token.name != name) {
            return Ok(name);
        }
        number += 1;
    }
}

fn list(ui: &Ui, owner: &Owner) -> Result<(), Failure> {
    let tokens = owner.tokens()?;
    ui.report(&json!({ "tokens": tokens }), |page| {
        if tokens.is_empty() {
            page.line(PLAIN, "No tokens: `alignment token add` makes one.");
            return;
        }
        let rows = tokens.iter().map(|token| {
            [
                token.name.clone(),
                token.added_at.date_naive().to_string(),
                token.directory.display().to_string(),
            ]
        });
        page.table(["name", "added", "project"], rows);
    })
}

fn revoke(ui: &Ui, owner: &Owner, name: &str) -> Result<(), Failure> {
    if !owner.revoke_token(name)? {
        return Err(Failure::not_found(format!(
            "no token is named `{name}`: `alignment token list` shows them"
        )));
    }
    ui.report_line(&json!({ "revoked": name }), format!("Revoked {name}"))
}
