use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::shared::{Exit, Failure, PLAIN, Ui, owner, rules_file};
use crate::base::last_part;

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
            Verb::Add { name, project } => {
                let file = rules_file(project.as_deref())?;
                if !crate::platform::system::is_present(&file.path) {
                    return Err(Failure::new(format!(
                        "{}: no such file",
                        file.path.display()
                    )));
                }
                let taken = owner.tokens()?;
                let numbered =
                    (1..).map(|number: u32| format!("{}-agent-{number}", last_part(file.folder())));
                let name = name
                    .into_iter()
                    .chain(numbered.filter(|name| taken.iter().all(|token| token.name != *name)))
                    .next();
                let (token, secret) = owner.add_token(&name.unwrap_or_default(), &file)?;
                ui.progress(format!(
                    "The token of {} for {}. It is not shown again.",
                    token.name,
                    token.directory.display()
                ));
                ui.report(
                    &json!({ "name": token.name, "project": token.directory, "token": secret }),
                    |page| page.line(PLAIN, &secret),
                )
            }
            Verb::List => {
                let tokens = owner.tokens()?;
                ui.report(&json!({ "tokens": tokens }), |page| {
                    let rows = tokens.iter().map(|token| {
                        [
                            token.name.clone(),
                            token.added_at.date_naive().to_string(),
                            token.directory.display().to_string(),
                        ]
                    });
                    if tokens.is_empty() {
                        page.line(PLAIN, "No tokens: `alignment token add` makes one.")
                    } else {
                        page.table(["name", "added", "project"], rows)
                    }
                })
            }
            Verb::Revoke { name } => {
                if !owner.revoke_token(&name)? {
                    return Err(Failure::new(format!(
                        "no token is named `{name}`: `alignment token list` shows them"
                    )));
                }
                ui.report(&json!({ "revoked": name }), |page| {
                    page.line(PLAIN, format!("Revoked {name}"))
                })
            }
        }?;
        Ok(Exit::Fine)
    }
}
