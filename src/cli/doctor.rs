//! `alignment doctor`: whether each agent host is really guarded in this folder.

use std::path::Path;
use std::process::Command;

use clap::Args;
use serde_json::json;

use super::shared::{
    BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, STRONG, Ui, WARN, here, local_time, owner,
};
use super::undo::space_used;
use crate::base::Keyword;
use crate::hosts::{Health, Host, State, examine};
use crate::platform::project::RulesFile;
use crate::services::undo;

/// Say for each host whether it is really guarded here, and what to do if not
#[derive(Debug, Args)]
#[command(
    after_help = "It exits 1 if a connected host is not guarded, or if none is connected. A host that is set
up, but has made no call since its settings last changed, is \"not seen working\": that alone exits 0.

Examples:\n  alignment doctor\n  alignment doctor codex --json"
)]
pub struct Doctor {
    /// claude, codex, gemini, opencode, copilot or cursor [default: all]
    host: Option<Host>,
}

impl Doctor {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let folder = here()?;
        let mut hosts = Vec::new();
        for host in Host::ALL {
            if self.host.is_none_or(|named| named == *host) {
                hosts.push(examine(&owner, *host, &folder)?);
            }
        }
        // A mistake in config.toml must not keep the doctor from reporting on the hosts.
        let limits = owner.home.read_config().unwrap_or_default().undo;
        let kept = undo::list(&owner.home);
        let space = match &kept {
            Ok(kept) => json!({
                "copies": kept.copies.len(),
                "bytes": kept.bytes_on_disk,
                "max_bytes": limits.max_total_bytes(),
            }),
            Err(error) => json!({ "error": error.to_string() }),
        };
        let notes = notes(&folder);
        ui.report(
            &json!({ "hosts": hosts, "undo": space, "notes": notes }),
            |page| {
                page.lines(WARN, &notes);
                for health in &hosts {
                    show_health(page, health);
                }
                match &kept {
                    Ok(kept) => page.line(DIM, space_used(kept, &limits)),
                    Err(error) => page.line(WARN, format!("Nothing can be undone: {error}")),
                }
            },
        )?;
        // No call can have come straight after `connect`, and scripts run `connect && doctor`.
        let is_any_set_up = hosts.iter().any(|health| health.state.is_set_up());
        let is_any_broken = hosts.iter().any(|health| health.state == State::NotGuarded);
        Ok(Exit::no_if(is_any_broken || !is_any_set_up))
    }
}

/// What is worth knowing, and belongs to no host.
fn notes(folder: &Path) -> Vec<String> {
    let mut notes = Vec::new();
    if RulesFile::nearest(folder).is_none()
        && let Some(file) = RulesFile::misnamed_near(folder)
    {
        notes.push(format!(
            "{} is not read: the rules must be named ALIGNMENT.md, in that letter case.",
            file.display()
        ));
    }
    if std::env::var_os("TMUX").is_some() && !lets_notifications_through() {
        notes.push("Notifications do not pass through tmux: add `set -g allow-passthrough all` to its config.".into());
    }
    notes
}

fn lets_notifications_through() -> bool {
    let asked = Command::new("tmux")
        .args(["show-options", "-gv", "allow-passthrough"])
        .output();
    asked.is_ok_and(|output| matches!(output.stdout.trim_ascii(), b"on" | b"all"))
}

fn show_health(page: &mut Page, health: &Health) {
    let style = match health.state {
        State::Guarded => GOOD,
        State::NotSeenWorking => WARN,
        State::NotGuarded | State::NotConnected => BAD,
        State::NotFound => DIM,
    };
    let last_call = match health.last_call {
        Some(time) => format!(" · last call {}", local_time(time)),
        None if health.connected => " · no call has come yet".into(),
        None => String::new(),
    };
    page.put(STRONG, format!("{:12}", health.host.title()))
        .put(style, health.state.label())
        .line(DIM, last_call);
    if health.state == State::NotFound {
        return;
    }
    for problem in health.advice() {
        page.put(PLAIN, format!("  {}", problem.what))
            .line(DIM, format!(": {}", problem.remedy));
    }
}
