//! Has a judge read a whole proposal: split, retrieve, judge.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::command::CommandJudge;
use super::endpoint::Endpoint;
use super::question::Question;
use super::retrieve::Index;
use super::screen::Screen;
use super::split::{self, Part};
use super::verdict::{Failure, Findings};
use super::{Decisions, models};
use crate::platform::project::JudgeConfig;
use crate::records::{Decision, DecisionStatus, Doubt, Proposal};

const USUAL_TIMEOUT: Duration = Duration::from_secs(20);
/// An agent CLI takes seconds to start, and its model may think first.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(90);
/// More would run into rate limits.
const SIDE_BY_SIDE: usize = 4;
/// One proposal must not use up the owner's quota. What is beyond this is unchecked, and said to be.
const MAX_QUESTIONS: usize = 24;

enum LanguageModel {
    Endpoint(Endpoint),
    Command(CommandJudge),
}

impl Decisions<'_> {
    pub(super) fn judge_parts(
        &self,
        proposal: &Proposal,
        decisions: &[Decision],
        config: &JudgeConfig,
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        let parts = split::parts(&proposal.content);
        let index = Index::new(decisions, models::embedder(self.home, config), self.store);
        let model = match (&config.command, &config.url) {
            (Some(line), _) => {
                LanguageModel::Command(CommandJudge::new(line, config, &self.home.config))
            }
            (None, Some(url)) => LanguageModel::Endpoint(Endpoint::new(url, config)?),
            (None, None) => return self.screen_parts(&parts, &index, config, findings),
        };
        let groups = split::groups(&parts);
        let mut questions = Vec::new();
        for group in groups.iter().take(MAX_QUESTIONS) {
            let candidates = index.candidates(group, config)?;
            findings.note_nearest(&candidates);
            let mut active: Vec<_> = candidates
                .iter()
                .map(|candidate| candidate.decision)
                .collect();
            active.retain(|decision| decision.status == DecisionStatus::Active);
            if !active.is_empty() {
                questions.push(Question::new(proposal, group, active));
            }
        }
        for (question, reply) in model.ask_all(&questions, Instant::now() + self.timeout(config)) {
            match reply {
                Ok(reply) => question.note_reply(&reply, findings),
                Err(failure) => findings.note_failure(failure),
            }
        }
        findings.caveat = index.caveat(config);
        if groups.len() > MAX_QUESTIONS {
            return Err(out_of_time(MAX_QUESTIONS, groups.len()));
        }
        Ok(())
    }

    fn screen_parts(
        &self,
        parts: &[Part],
        index: &Index<'_>,
        config: &JudgeConfig,
        findings: &mut Findings<'_>,
    ) -> Result<(), Failure> {
        // A screen that cannot open fails only further down, so that the answer still lists the nearest decisions.
        let screen = index
            .embedder()
            .and_then(|embedder| Screen::open(self.home, config, self.store, embedder));
        // Loading a model is not held against the time that a judge gets.
        let deadline = Instant::now() + self.timeout(config);
        for (done, part) in parts.iter().enumerate() {
            if done > 0 && Instant::now() > deadline {
                return Err(out_of_time(done, parts.len()));
            }
            let candidates = index.candidates(std::slice::from_ref(part), config)?;
            findings.note_nearest(&candidates);
            screen
                .as_ref()
                .map_err(Failure::clone)?
                .judge(part, &candidates, findings)?;
        }
        Ok(())
    }

    /// How long a judge gets. By the specification, a value that is not all digits is ignored.
    fn timeout(&self, config: &JudgeConfig) -> Duration {
        let mut timeout = if config.command.is_some() {
            COMMAND_TIMEOUT
        } else {
            USUAL_TIMEOUT
        };
        if let Ok(text) = std::env::var("ALIGNMENT_ANALYZE_TIMEOUT_MS")
            && text.bytes().all(|byte| byte.is_ascii_digit())
            && let Ok(milliseconds) = text.parse::<u32>()
        {
            timeout = Duration::from_millis(milliseconds.into());
        }
        timeout.min(self.patience)
    }
}

fn out_of_time(done: usize, all: usize) -> Failure {
    Failure::new(
        Doubt::UncheckedParts,
        format!("There was time for only {done} of its {all} parts."),
    )
}

impl LanguageModel {
    /// Gives each question with its reply, in their order.
    fn ask_all<'q, 'a>(
        &self,
        questions: &'q [Question<'a>],
        deadline: Instant,
    ) -> Vec<(&'q Question<'a>, Result<String, Failure>)> {
        let unasked = || {
            Err(Failure::new(
                Doubt::Timeout,
                "The judge did not get to every part in time.",
            ))
        };
        let mut replies: Vec<_> = questions
            .iter()
            .map(|question| (question, unasked()))
            .collect();
        let to_ask = Mutex::new(replies.iter_mut());
        let next = || to_ask.lock().ok()?.next();
        std::thread::scope(|scope| {
            for _ in 0..SIDE_BY_SIDE.min(questions.len()) {
                scope.spawn(|| {
                    while Instant::now() < deadline
                        && let Some((question, reply)) = next()
                    {
                        *reply = match self {
                            Self::Endpoint(endpoint) => endpoint.ask(question, deadline),
                            Self::Command(command) => command.ask(question, deadline),
                        };
                    }
                });
            }
        });
        replies
    }
}
