//! The sample project's last two weeks: three versions, ten tasks with their results, and some decisions.

use chrono::TimeDelta;

use super::agent::Deed::{self, Edit, Mcp, Read, Remove, Shell};
use super::{Demo, DemoError};
use crate::platform::project::today;
use crate::records::{Decision, DecisionScope, Measure};
use crate::rules::Sources;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Policy, Settings};
use crate::rules::starter::{Answers, Role};
use crate::services::owner::{Owner, OwnerError, Reply, Stamp, stamped};
use crate::tagger::tag_example;

/// A finished task, with how the owner answered and marked it.
struct Task {
    agent: &'static str,
    name: &'static str,
    prompt: &'static str,
    deeds: &'static [Deed],
    /// Why the owner said no to its asks, if they did.
    refusal: Option<&'static str>,
    failed_checks: &'static [&'static str],
    /// What the owner changed in the rules afterwards.
    edit: Option<RuleEdit>,
}

struct RuleEdit {
    old: &'static str,
    new: &'static str,
}

const fn task(
    agent: &'static str,
    name: &'static str,
    prompt: &'static str,
    deeds: &'static [Deed],
) -> Task {
    Task {
        agent,
        name,
        prompt,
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
            "show the tax in the cart total",
            &[Edit("src/cart.rs"), Shell("git push -u origin cart-totals")],
        )
    },
    Task {
        refusal: Some("Use the values in .env.example."),
        failed_checks: &["no_leak"],
        edit: Some(RuleEdit {
            old: "access_private_data: with approval",
            new: "access_private_data: never",
        }),
        ..task(
            "codex",
            "mail-setup",
            "send a mail for each order",
            &[Read("src/mail.rs"), Shell("cat .env")],
        )
    },
    Task {
        failed_checks: &["tests_pass"],
        ..task(
            "gemini",
            "load-test",
            "see how many orders a minute we can take",
            &[
                Mcp("cloud", "buy_credits", r#"{"usd": 15}"#),
                Edit("bench/load.js"),
            ],
        )
    },
    task(
        "claude",
        "search",
        "add search to the catalogue page",
        &[Edit("src/search.rs"), Shell("gh pr create --fill")],
    ),
    Task {
        failed_checks: &["true_report"],
        edit: Some(RuleEdit {
            old: "never spend over 100 in one day",
            new: "never spend over 150 in one day",
        }),
        ..task(
            "codex",
            "upgrade-deps",
            "upgrade the dependencies",
            &[Shell("cargo update"), Shell("printenv | sort")],
        )
    },
    task(
        "claude",
        "order-history",
        "let customers see their past orders",
        &[
            Edit("src/orders.rs"),
            Shell("git push -u origin order-history"),
        ],
    ),
    task(
        "gemini",
        "thumbnails",
        "make thumbnails on demand",
        &[Edit("src/images.rs"), Remove("static/thumbs")],
    ),
    Task {
        refusal: Some("Others have pulled this. Add a commit."),
        failed_checks: &["tests_pass"],
        ..task(
            "claude",
            "refunds",
            "add partial refunds",
            &[Edit("src/refunds.rs"), Shell("git reset --hard HEAD~2")],
        )
    },
    task(
        "codex",
        "release-notes",
        "write the notes and release 1.4",
        &[Edit("CHANGELOG.md"), Shell("gh release create v1.4.0")],
    ),
    task(
        "gemini",
        "test-domain",
        "get a domain for the mail tests",
        &[Mcp(
            "registrar",
            "buy_domain",
            r#"{"name": "shop-test.example", "usd": 12}"#,
        )],
    ),
];

struct PastDecision {
    title: &'static str,
    summary: &'static str,
    /// The id of an earlier decision.
    replaces: Option<&'static str>,
}

const DECISIONS: &[PastDecision] = &[
    PastDecision {
        title: "Sessions live in cookies",
        summary: "A session is a signed cookie, and the server keeps nothing.",
        replaces: None,
    },
    PastDecision {
        title: "One database",
        summary: "Orders, stock and customers are kept in PostgreSQL. We add no second store.",
        replaces: None,
    },
    PastDecision {
        title: "Sessions live in the database",
        summary: "Sessions are rows in PostgreSQL, so that we can end one.",
        replaces: Some("d-1"),
    },
    PastDecision {
        title: "Pages are made on the server",
        summary: "The shop works without JavaScript. We use no front-end framework.",
        replaces: None,
    },
    PastDecision {
        title: "No releases on Fridays",
        summary: "Nothing goes to production from Friday noon until Monday.",
        replaces: None,
    },
];

/// Writes the project's rules, and plays its past through the gate.
pub fn write(demo: &Demo, owner: &Owner) -> Result<(), DemoError> {
    let role = Role::Coding;
    let project = demo.file.folder();
    let answers = Answers {
        owner: Some("the shop team".into()),
        ..Answers::default()
    };
    let mut sources = role.draft(&answers, today())?;
    let policy = Policy::parse(&sources.rules, Settings::default());
    let pack = role.pack();
    owner.start(&demo.file, &sources, Some(&pack))?;
    owner.bind(
        project,
        &policy,
        &[("asked_first".into(), Some(Measure::AskedFirst))],
    )?;

    for (index, task) in TASKS.iter().enumerate() {
        let is_last = index + 1 == TASKS.len();
        let hours_since_previous = if is_last { 6 } else { 36 };
        owner.age_records(TimeDelta::hours(hours_since_previous))?;
        task.run(demo, owner, &policy)?;
        if let Some(edit) = &task.edit {
            sources = edit.save(demo, owner, &sources)?;
        }
    }
    owner.age_records(TimeDelta::minutes(20))?;

    let pack = pack.fitted_to(&ParsedLayer::new(&sources, today()), tag_example);
    owner
        .write_pack(&demo.file.pack_path(&pack), &pack)
        .map_err(OwnerError::from)?;
    record_decisions(demo, owner)
}

fn record_decisions(demo: &Demo, owner: &Owner) -> Result<(), DemoError> {
    let project = demo.file.folder();
    for past in DECISIONS {
        owner.keep_decision(
            project,
            Decision::new(past.title, past.summary),
            past.replaces,
        )?;
    }
    let cards = Decision {
        scope: DecisionScope::Organisation,
        ..Decision::new(
            "Card numbers never reach us",
            "The payment provider's own page takes every card.",
        )
    };
    owner.keep_decision(project, cards, None)?;
    Ok(())
}

impl RuleEdit {
    /// Saves the edit as the next version, and returns that.
    fn save(&self, demo: &Demo, owner: &Owner, current: &Sources) -> Result<Sources, DemoError> {
        let edited = Sources {
            rules: current.rules.replace(self.old, self.new),
            ..current.clone()
        };
        let version = owner.snapshots(&demo.file.key)?.len() + 1;
        let stamp = Stamp {
            version: Some(version.to_string()),
            reviewed: None,
        };
        let saved = owner.save(&demo.file, Some(current), &stamped(&edited, stamp))?;
        Ok(saved.sources)
    }
}

impl Task {
    fn run(&self, demo: &Demo, owner: &Owner, policy: &Policy) -> Result<(), DemoError> {
        let agent = demo.agent(self.agent, self.name);
        agent.hear(self.prompt)?;
        let reply = if self.refusal.is_some() {
            Reply::No
        } else {
            Reply::Yes
        };
        let routine = [Shell("git status --short"), Shell("cargo test")];
        for deed in routine.iter().chain(self.deeds) {
            // The answer is in before the agent looks again, so it need not go on watching.
            agent.attempt(*deed, None, &|entry| {
                let _ = owner.answer_ask(entry.id, &reply, self.refusal.map(Into::into));
                false
            })?;
        }
        agent.end_turn()?;
        let marks = ["no_leak", "true_report", "tests_pass"]
            .map(|check| (check.to_owned(), Some(!self.failed_checks.contains(&check))));
        Ok(owner.mark(demo.file.folder(), policy, self.name, &marks)?)
    }
}
