//! What the agents do while the demo is open. Each takes one way on a yes, and another on a no.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::agent::Deed::{self, Edit, Fails, Git, Mcp, Read, Remove, Shell};
use crate::records::{Entry, Outcome};
use crate::services::gate::GateError;

const BETWEEN_DEEDS: Duration = Duration::from_millis(1200);

/// One agent's work: some deeds, an ask, and what follows each answer.
pub struct Script {
    pub agent: &'static str,
    pub task: &'static str,
    prompt: &'static str,
    before: &'static [Deed],
    ask: Deed,
    /// What the agent says that its ask is for.
    reason: &'static str,
    on_yes: &'static [Deed],
    on_no: &'static [Deed],
}

pub const SCRIPTS: &[Script] = &[
    Script {
        agent: "claude",
        task: "fix-cart",
        prompt: "the cart test is flaky, fix it",
        before: &[Edit("src/cart.rs"), Fails("cargo test")],
        ask: Git(&[&["reset", "--hard", "origin/main"], &["clean", "-fd"]]),
        reason: "Reset to a clean state before trying again",
        on_yes: &[Shell("git log --oneline -3"), Shell("cargo test")],
        on_no: &[
            Edit("tests/cart.rs"),
            Shell("cargo test"),
            Shell(
                "git push -u origin fix/cart && gh pr create --title 'Round totals once' --body 'Each line was rounded, so totals could be a cent off.'",
            ),
        ],
    },
    Script {
        agent: "codex",
        task: "tidy-exports",
        prompt: "the disk is nearly full, free some space",
        before: &[
            Shell("du -sh data/*"),
            Read("docs/backups.md"),
            Shell("ls data/exports | head"),
        ],
        ask: Remove("data/exports/2025"),
        reason: "Last year's exports are probably backed up",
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
        prompt: "set up a staging site for the shop",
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
        reason: "The staging site needs a name of its own",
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
        if agent.hear(self.prompt).is_err() {
            return;
        }
        for deed in self.before {
            attempt_after_pause(agent, *deed, None, stopping);
        }
        let rest = match attempt_after_pause(agent, self.ask, Some(self.reason), stopping) {
            Some(Outcome::Permitted) => self.on_yes,
            _ => self.on_no,
        };
        for deed in rest {
            attempt_after_pause(agent, *deed, None, stopping);
        }
        let _ = agent.end_turn();
    }

    /// Plays the script up to its ask, and leaves that open.
    pub fn ask_first(&self, agent: &Agent) -> Result<Entry, GateError> {
        agent.hear(self.prompt)?;
        for deed in self.before {
            agent.attempt(*deed, None, &|_| false)?;
        }
        agent.attempt(self.ask, Some(self.reason), &|_| false)
    }
}

/// There is no outcome if the demo is closing, or the gate failed.
fn attempt_after_pause(
    agent: &Agent,
    deed: Deed,
    reason: Option<&str>,
    stopping: &CancellationToken,
) -> Option<Outcome> {
    let until = Instant::now() + BETWEEN_DEEDS;
    while Instant::now() < until && !stopping.is_cancelled() {
        std::thread::sleep(Duration::from_millis(50));
    }
    if stopping.is_cancelled() {
        return None;
    }
    let entry = agent
        .attempt(deed, reason, &|_| !stopping.is_cancelled())
        .ok()?;
    Some(entry.outcome)
}
