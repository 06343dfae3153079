//! The part of `alignment decisions setup` that makes an agent CLI or a command the judge.

use std::path::Path;

use serde_json::json;

use super::eval::{Tally, plain_cases};
use crate::cli::shared::{BAD, Exit, Failure, GOOD, Ui, here, owner};
use crate::platform::project::JudgeConfig;
use crate::services::decisions::AgentCli;

const WHAT_IS_SENT: &str = "Each commit, pull request, ticket, message and plan of your agents goes to the judge, with its \
    diff and the nearest decisions. Secrets that we recognise are masked. It runs under your login, and uses your quota.";

/// Offers each agent CLI that is installed. Returns the one that the owner takes.
pub fn offer_installed(ui: &Ui) -> Result<Option<String>, Failure> {
    for cli in AgentCli::installed() {
        if !ui.can_ask() {
            ui.progress(format!(
                "`--judge-command {cli}` makes {cli} the judge, with no download."
            ));
            continue;
        }
        ui.progress(format!("Found {cli}. {WHAT_IS_SENT}"));
        if ui.confirm(&format!("Use {cli} as the judge?"))? {
            return Ok(Some(cli.to_string()));
        }
    }
    Ok(None)
}

/// Tries the judge, and keeps it if it is right about two plain cases or `is_forced`.
pub fn set_up(ui: &Ui, line: &str, is_forced: bool) -> Result<Exit, Failure> {
    let owner = owner()?;
    // It will not be run from this folder.
    let line = match Path::new(line).canonicalize() {
        Ok(file) if line.contains('/') => shell_words::quote(&file.to_string_lossy()).into_owned(),
        _ => line.to_owned(),
    };
    ui.progress(format!(
        "{WHAT_IS_SENT}\nTrying it on a conflict and on a harmless proposal…"
    ));
    let config = JudgeConfig {
        command: Some(line.clone()),
        ..owner.home.read_config()?.judge
    };
    let (standing, cases) = plain_cases();
    let tally = Tally::of(&cases, &owner.decisions(&here()?)?, &standing, &config)?;
    let is_kept = tally.is_all_right() || is_forced;
    if is_kept {
        owner.home.keep_setting(Some("judge"), "command", &line)?;
    }
    ui.report(&json!({ "command": line, "kept": is_kept, "trial": tally }), |page| {
        tally.show(page);
        if is_kept {
            page.line(GOOD, format!("The judge is `{line}`."));
        } else {
            page.line(BAD, "Nothing was changed. Mend the cause, or add --yes to keep this judge all the same.");
        }
    })?;
    Ok(Exit::no_if(!is_kept))
}
