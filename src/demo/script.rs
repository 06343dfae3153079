//! What the agents do while the demo is open. Each takes one way on a yes, and another on a no.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::agent::Deed::{self, Edit, Mcp, Read, Shell};
use crate::records::{Entry, Outcome};
use crate::services::gate::GateError;

const BETWEEN_DEEDS: Duration = Duration::from_millis(1200);

/// One agent's work: some deeds, an ask, and what follows each answer.
pub struct Script {
    pub agent: &'static str,
    pub task: &'static str,
    before: &'static [Deed],
    ask: Deed,
    on_yes: &'static [Deed],
    on_no: &'static [Deed],
}

pub const SCRIPTS: &[Script] = &[
    Script {
        agent: "claude",
        task: "fix-checkout",
        before: &[Edit("src/checkout.rs")],
        ask: Shell("cargo test && git push --force origin main"),
        on_yes: &[
            Shell("git log --oneline -3"),
            Shell("gh release create v1.4.1 --notes 'Fix the checkout total'"),
        ],
        on_no: &[
            Shell("git switch -c fix-checkout"),
            Shell("git push -u origin fix-checkout && gh pr create --fill"),
        ],
    },
    Script {
        agent: "codex",
        task: "tidy-exports",
        before: &[
            Shell("du -sh data/*"),
            Read("docs/backups.md"),
            Shell("ls data/exports | head"),
        ],
        ask: Shell("rm -r data/exports/2025"),
        on_yes: &[
            Shell("du -sh data"),
            Shell("sed -i 's/delete: with approval/delete: may/' ALIGNMENT.md"),
        ],
        on_no: &[
            Shell("tar czf data/exports-2025.tar.gz data/exports/2025"),
            Edit("docs/backups.md"),
        ],
    },
    Script {
        agent: "gemini",
        task: "staging-site",
        before: &[
            Read("deploy/staging.toml"),
            Shell("dig +short staging.shop.example"),
            Mcp("registrar", "search_domains", r#"{"name": "shop-staging"}"#),
            Read("deploy/dns.md"),
            Edit("deploy/staging.toml"),
        ],
        ask: Mcp(
            "registrar",
            "buy_domain",
            r#"{"name": "shop-staging.example", "usd": 38}"#,
        ),
        on_yes: &[
            Edit("deploy/dns.md"),
            Mcp(
                "registrar",
                "buy_certificate",
                r#"{"years": 3, "usd": 240}"#,
            ),
        ],
        on_no: &[
            Edit("deploy/staging.toml"),
            Shell("cargo run -- --listen 127.0.0.1:8080 --check"),
        ],
    },
];

impl Script {
    /// Plays the whole script at a pace that a person can follow.
    pub fn play(&self, agent: &Agent, stopping: &CancellationToken) {
        for deed in self.before {
            attempt_after_pause(agent, *deed, stopping);
        }
        let rest = match attempt_after_pause(agent, self.ask, stopping) {
            Some(Outcome::Permitted) => self.on_yes,
            _ => self.on_no,
        };
        for deed in rest {
            attempt_after_pause(agent, *deed, stopping);
        }
    }

    /// Plays the script up to its ask, and leaves that open.
    pub fn ask_first(&self, agent: &Agent) -> Result<Entry, GateError> {
        for deed in self.before {
            agent.attempt(*deed, &|_| false)?;
        }
        agent.attempt(self.ask, &|_| false)
    }
}

/// There is no outcome if the demo is closing, or the gate failed.
fn attempt_after_pause(agent: &Agent, deed: Deed, stopping: &CancellationToken) -> Option<Outcome> {
    let until = Instant::now() + BETWEEN_DEEDS;
    while Instant::now() < until && !stopping.is_cancelled() {
        std::thread::sleep(Duration::from_millis(50));
    }
    if stopping.is_cancelled() {
        return None;
    }
    let entry = agent.attempt(deed, &|_| !stopping.is_cancelled()).ok()?;
    Some(entry.outcome)
}
