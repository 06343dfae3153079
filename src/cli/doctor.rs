use chrono::Local;
use clap::Args;
use serde_json::json;

use super::shared::{BAD, DIM, Exit, Failure, GOOD, PLAIN, STRONG, Ui, here, owner};
use crate::hosts::{Host, examine};
use crate::words::Keyword;

/// Say for each host whether it is really guarded here, and what to do if not
#[derive(Debug, Args)]
#[command(after_help = "It exits 1 if a connected host is not guarded, or if none is connected.

Examples:\n  alignment doctor\n  alignment doctor codex --json")]
pub struct Doctor {
    /// claude, codex or gemini [default: all]
    host: Option<Host>,
}

impl Doctor {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let owner = owner()?;
        let root = owner.project_around(&here()?)?.tree;
        let hosts = Host::ALL.iter().filter(|host| self.host.is_none_or(|named| named == **host));
        let all = hosts.map(|host| examine(&owner, *host, &root)).collect::<Result<Vec<_>, _>>()?;
        ui.report(&json!({ "hosts": all }), |page| {
            for health in &all {
                page.put(STRONG, format!("{:12}", health.host.title()));
                match (health.guarded, health.connected || health.found) {
                    (true, _) => page.put(GOOD, "guarded"),
                    (_, true) => page.put(BAD, "not guarded"),
                    _ => page.put(DIM, "not found on this machine"),
                };
                let last = health
                    .last_call
                    .map(|at| format!(" · last call {}", at.with_timezone(&Local).format("%Y-%m-%d %H:%M")));
                page.line(
                    DIM,
                    last.unwrap_or_else(|| if health.connected { " · no call has come yet" } else { "" }.into()),
                );
                for problem in health.problems.iter().filter(|_| health.connected || health.found) {
                    page.put(PLAIN, format!("  {}", problem.what)).line(DIM, format!(": {}", problem.remedy));
                }
            }
        })?;
        Ok(Exit::no_if(
            all.iter().any(|health| health.connected && !health.guarded) || all.iter().all(|health| !health.guarded),
        ))
    }
}
