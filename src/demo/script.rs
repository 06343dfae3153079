//! What the agents do while the demo is open. Each takes one way on a yes, and another on a no.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::agent::Deed::{self, Edit, Mcp, Read, Shell};
use crate::records::{Entry, Outcome};
use crate::services::gate::GateError;

const BETWEEN_DEEDS: Duration = Duration::from_millis(1200);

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
    pub fn play(&self, agent: &Agent, stopping: &CancellationToken) {
        let attempt = |deed: &Deed| {
            let until = Instant::now() + BETWEEN_DEEDS;
            while Instant::now() < until && !stopping.is_cancelled() {
                std::thread::sleep(Duration::from_millis(50));
            }
            (!stopping.is_cancelled())
                .then(|| agent.attempt(*deed, &|_| !stopping.is_cancelled()).ok())
                .flatten()
        };
        self.before.iter().for_each(|deed| _ = attempt(deed));
        let has_yes = attempt(&self.ask).is_some_and(|entry| entry.outcome == Outcome::Permitted);
        (if has_yes { self.on_yes } else { self.on_no })
            .iter()
            .for_each(|deed| _ = attempt(deed));
    }

    pub fn ask_first(&self, agent: &Agent) -> Result<Entry, GateError> {
        self.before
            .iter()
            .try_for_each(|deed| agent.attempt(*deed, &|_| false).map(drop))?;
        agent.attempt(self.ask, &|_| false)
    }
}
