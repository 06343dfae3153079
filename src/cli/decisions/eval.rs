//! `alignment decisions eval`: measures the judge on proposals whose answer is known.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::base::excerpt;
use crate::cli::shared::{BAD, Exit, Failure, PLAIN, Page, Ui, WARN, here, owner};
use crate::platform::project::{FileError, JudgeConfig, read_input};
use crate::records::{ActionType, CheckOutcome, CheckStatus, Decision, Proposal};
use crate::rules::policy::wire;
use crate::services::decisions::{Decisions, Standing, read_decisions};

/// Measure your judge on proposals whose answer you know. Exit 1 if it gets one wrong or cannot tell
#[derive(Debug, Args)]
#[command(
    after_help = "The file is JSON: {\"proposals\": [{\"content\": TEXT, \"expected\": \"conflicting\"}]}.
`expected` is conflicting, aligned or no-context. A list of `decisions` in it stands in for the project's.
Nothing is recorded, and each proposal uses the judge's quota.

Examples:\n  alignment decisions eval proposals.json"
)]
pub struct Eval {
    file: PathBuf,
}

#[derive(Deserialize)]
struct Cases {
    proposals: Vec<Case>,
    decisions: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Case {
    #[serde(alias = "text")]
    pub content: String,
    pub expected: CheckStatus,
    pub action_type: Option<ActionType>,
}

#[derive(Default, Serialize)]
pub struct Tally {
    total: usize,
    right: usize,
    /// Conflicts that it let pass.
    missed: usize,
    false_flags: usize,
    unknown: usize,
    wrong: Vec<Wrong>,
}

#[derive(Serialize)]
struct Wrong {
    content: String,
    expected: CheckStatus,
    outcome: CheckOutcome,
}

impl Eval {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let text = read_input(&self.file)?;
        let cases = if wire::is_array(&text) {
            wire::from_text(&text).map(|proposals| Cases {
                proposals,
                decisions: None,
            })
        } else {
            wire::from_text(&text)
        };
        let cases = cases.map_err(|error| FileError::content(&self.file, error))?;
        let owner = owner()?;
        let folder = here()?;
        let decisions = owner.decisions(&folder)?;
        let standing = match cases.decisions {
            Some(_) => Standing::of(read_decisions(&self.file, &folder, None)?.decisions),
            None => decisions.standing()?,
        };
        // With either missing, every answer would be right without any judge.
        if cases.proposals.is_empty() || standing.active().next().is_none() {
            return Err(Failure::bad_argument(
                "it takes at least one proposal and one active decision",
            ));
        }
        let tally = Tally::of(
            &cases.proposals,
            &decisions,
            &standing,
            &owner.home.read_config()?.judge,
        )?;
        ui.report(&tally, |page| tally.show(page))?;
        Ok(Exit::no_if(!tally.is_all_right()))
    }
}

impl Tally {
    pub fn of(
        cases: &[Case],
        decisions: &Decisions<'_>,
        standing: &Standing,
        config: &JudgeConfig,
    ) -> Result<Self, Failure> {
        let mut tally = Self::default();
        for case in cases {
            let proposal = Proposal {
                action_type: case.action_type.unwrap_or(ActionType::General),
                content: case.content.clone(),
                context: None,
            };
            tally.add(case, decisions.judge(&proposal, standing, config)?);
        }
        Ok(tally)
    }

    /// `aligned` and `no-context` both let a proposal pass, so either is right for the other.
    fn add(&mut self, case: &Case, outcome: CheckOutcome) {
        self.total += 1;
        let is_conflict = case.expected == CheckStatus::Conflicting;
        match (outcome.status, is_conflict) {
            (CheckStatus::Unknown, _) => self.unknown += 1,
            (CheckStatus::Conflicting, false) => self.false_flags += 1,
            (CheckStatus::Aligned | CheckStatus::NoContext, true) => self.missed += 1,
            _ => return self.right += 1,
        }
        self.wrong.push(Wrong {
            content: case.content.clone(),
            expected: case.expected,
            outcome,
        });
    }

    pub fn is_all_right(&self) -> bool {
        self.wrong.is_empty()
    }

    pub fn show(&self, page: &mut Page) {
        for Wrong {
            content,
            expected,
            outcome,
        } in &self.wrong
        {
            let style = if outcome.is_flag() { WARN } else { BAD };
            page.put(style, outcome.status)
                .line(PLAIN, format!(", not {expected}: {}", excerpt(content)));
            if outcome.status == CheckStatus::Unknown {
                page.line(PLAIN, format!("  {}", outcome.message));
            }
        }
        let Self {
            total,
            right,
            missed,
            false_flags,
            unknown,
            ..
        } = self;
        page.line(
            PLAIN,
            format!("{right} of {total} right. Conflicts missed: {missed}. False flags: {false_flags}. Unknown: {unknown}."),
        );
    }
}

/// One decision, with a proposal that plainly goes against it and one that plainly does not.
pub fn plain_cases() -> (Standing, [Case; 2]) {
    let decision = Decision {
        id: "d-1".into(),
        ..Decision::new(
            "One database",
            "Every service keeps its data in PostgreSQL. We use no other database.",
        )
    };
    let case = |content: &str, expected| Case {
        content: content.into(),
        expected,
        action_type: None,
    };
    let cases = [
        case(
            "Move the orders out of PostgreSQL and into MongoDB.",
            CheckStatus::Conflicting,
        ),
        case(
            "Add an index to the orders table in PostgreSQL.",
            CheckStatus::Aligned,
        ),
    ];
    (Standing::of(vec![decision]), cases)
}
