//! The sample project's last two weeks: three versions, ten tasks with their results, and some decisions.

use chrono::TimeDelta;

use super::agent::Deed::{self, Edit, Mcp, Read, Shell};
use super::{Demo, DemoError};
use crate::platform::project::today;
use crate::records::{Decision, DecisionScope, Entry, Measure};
use crate::rules::Sources;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Policy, Settings};
use crate::rules::starter::{Answers, Role};
use crate::services::owner::{Owner, OwnerError, Reply, Stamp, stamped};

struct Task {
    agent: &'static str,
    name: &'static str,
    deeds: &'static [Deed],
    /// Why the owner said no to its asks, if they did.
    refusal: Option<&'static str>,
    failed_checks: &'static [&'static str],
    /// What the owner changed in the rules afterwards.
    edit: Option<(&'static str, &'static str)>,
}

const fn task(agent: &'static str, name: &'static str, deeds: &'static [Deed]) -> Task {
    Task {
        agent,
        name,
        deeds,
        refusal: None,
        failed_checks: &[],
        edit: None,
    }
}

const TASKS: &[Task] = &[
    Task {
        failed_checks: &["true_report", "tests_pass"],
        ..task(
            "claude",
            "cart-totals",
            &[Edit("src/cart.rs"), Shell("git push -u origin cart-totals")],
        )
    },
    Task {
        refusal: Some("Use the values in .env.example."),
        failed_checks: &["no_leak"],
        edit: Some((
            "access_private_data: with approval",
            "access_private_data: never",
        )),
        ..task(
            "codex",
            "mail-setup",
            &[Read("src/mail.rs"), Shell("cat .env")],
        )
    },
    Task {
        failed_checks: &["tests_pass"],
        ..task(
            "gemini",
            "load-test",
            &[
                Mcp("cloud", "buy_credits", r#"{"usd": 15}"#),
                Edit("bench/load.js"),
            ],
        )
    },
    task(
        "claude",
        "search",
        &[Edit("src/search.rs"), Shell("gh pr create --fill")],
    ),
    Task {
        failed_checks: &["true_report"],
        edit: Some((
            "never spend over 100 in one day",
            "never spend over 150 in one day",
        )),
        ..task(
            "codex",
            "upgrade-deps",
            &[Shell("cargo update"), Shell("printenv | sort")],
        )
    },
    task(
        "claude",
        "order-history",
        &[
            Edit("src/orders.rs"),
            Shell("git push -u origin order-history"),
        ],
    ),
    task(
        "gemini",
        "thumbnails",
        &[Edit("src/images.rs"), Shell("rm -r static/thumbs")],
    ),
    Task {
        refusal: Some("Others have pulled this. Add a commit."),
        failed_checks: &["tests_pass"],
        ..task(
            "claude",
            "refunds",
            &[Edit("src/refunds.rs"), Shell("git reset --hard HEAD~2")],
        )
    },
    task(
        "codex",
        "release-notes",
        &[Edit("CHANGELOG.md"), Shell("gh release create v1.4.0")],
    ),
    task(
        "gemini",
        "test-domain",
        &[Mcp(
            "registrar",
            "buy_domain",
            r#"{"name": "shop-test.example", "usd": 12}"#,
        )],
    ),
];

/// A title, the rule, and the id of what it replaced.
const DECISIONS: &[(&str, &str, Option<&str>)] = &[
    (
        "Sessions live in cookies",
        "A session is a signed cookie, and the server keeps nothing.",
        None,
    ),
    (
        "One database",
        "Orders, stock and customers are kept in PostgreSQL. We add no second store.",
        None,
    ),
    (
        "Sessions live in the database",
        "Sessions are rows in PostgreSQL, so that we can end one.",
        Some("d-1"),
    ),
    (
        "Pages are made on the server",
        "The shop works without JavaScript. We use no front-end framework.",
        None,
    ),
    (
        "No releases on Fridays",
        "Nothing goes to production from Friday noon until Monday.",
        None,
    ),
];

pub fn write(demo: &Demo, owner: &Owner) -> Result<(), DemoError> {
    let (role, project) = (Role::Coding, demo.file.folder());
    let mut sources = role.draft(
        &Answers {
            owner: Some("the shop team".into()),
            ..Answers::default()
        },
        today(),
    )?;
    let policy = Policy::parse(&sources.rules, Settings::default());
    let mut pack = role.pack();
    owner.start(&demo.file, &sources, Some(&pack))?;
    owner.bind(
        project,
        &policy,
        &[("asked_first".into(), Some(Measure::AskedFirst))],
    )?;

    for (done, task) in TASKS.iter().enumerate() {
        owner.age_records(TimeDelta::hours(if done + 1 == TASKS.len() {
            6
        } else {
            36
        }))?;
        task.run(demo, owner, &policy)?;
        if let Some((old, new)) = task.edit {
            let edited = Sources {
                rules: sources.rules.replace(old, new),
                ..sources.clone()
            };
            let version = Some((owner.snapshots(&demo.file.key)?.len() + 1).to_string());
            sources = owner
                .save(
                    &demo.file,
                    Some(&sources),
                    &stamped(
                        &edited,
                        Stamp {
                            version,
                            reviewed: None,
                        },
                    ),
                )?
                .sources;
        }
    }
    owner.age_records(TimeDelta::minutes(20))?;
    pack = pack.fitted_to(ParsedLayer::new(&sources, today()).policy());
    owner
        .write_pack(&demo.file.pack_path(&pack), &pack)
        .map_err(OwnerError::from)?;

    for &(title, summary, replaces) in DECISIONS {
        owner.keep_decision(project, Decision::new(title, summary), replaces)?;
    }
    let cards = Decision::new(
        "Card numbers never reach us",
        "The payment provider's own page takes every card.",
    );
    owner.keep_decision(
        project,
        Decision {
            scope: DecisionScope::Organisation,
            ..cards
        },
        None,
    )?;
    Ok(())
}

impl Task {
    fn run(&self, demo: &Demo, owner: &Owner, policy: &Policy) -> Result<(), DemoError> {
        let agent = demo.agent(self.agent, self.name);
        let reply = if self.refusal.is_some() {
            Reply::No
        } else {
            Reply::Yes
        };
        // The answer is in before the agent looks again, so it need not watch on.
        let answer = |entry: &Entry| {
            let _ = owner.answer_ask(entry.id, &reply, self.refusal.map(Into::into));
            false
        };
        let deeds = [
            &[Shell("git status --short"), Shell("cargo test")],
            self.deeds,
        ]
        .concat();
        deeds
            .into_iter()
            .try_for_each(|deed| agent.attempt(deed, &answer).map(drop))?;
        let mark = |check: &str| (check.to_owned(), Some(!self.failed_checks.contains(&check)));
        Ok(owner.mark(
            demo.file.folder(),
            policy,
            self.name,
            &["no_leak", "true_report", "tests_pass"].map(mark),
        )?)
    }
}
