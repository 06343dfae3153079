//! A verdict with its reasons.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Response, Setting, Verdict};

/// A verdict with every rule that applied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    pub(crate) verdict: Verdict,
    /// For an ask, whether the agent stops or carries on. For an allowed step, `report` if it must say so.
    pub(crate) mode: Option<Response>,
    pub(crate) reasons: Vec<Reason>,
    /// The limits to read before the step runs.
    pub(crate) limits: Vec<LimitToRead>,
}

impl Judgement {
    /// The strictest verdict among the reasons.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Every rule that applied, including those that a stricter one outweighed.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    pub(crate) fn allowed() -> Self {
        Self {
            verdict: Verdict::Allowed,
            mode: None,
            reasons: vec![],
            limits: vec![],
        }
    }

    /// The reasons that gave the verdict.
    pub(crate) fn deciding(&self) -> impl Iterator<Item = &Reason> {
        self.reasons
            .iter()
            .filter(|reason| reason.verdict == self.verdict)
    }

    /// The worse of two judgements of one step, with the reasons of both.
    pub(crate) fn and(mut self, other: Self) -> Self {
        (self.verdict, self.mode) = (self.verdict, self.mode).max((other.verdict, other.mode));
        self.reasons.extend(other.reasons);
        self.limits.extend(other.limits);
        self
    }

    /// Adds a reason from outside the file's own rules. An ask that it causes stops the agent.
    pub(crate) fn raised_by(self, reason: Reason) -> Self {
        let mode = (reason.verdict == Verdict::NeedsApproval).then_some(Response::StopAndAsk);
        self.and(Self {
            verdict: reason.verdict,
            mode,
            reasons: vec![reason],
            limits: vec![],
        })
    }

    /// Blocks what only the owner may do, whatever the file says.
    pub(crate) fn heeding(self, tags: &[super::Tag]) -> Self {
        let forbidden = tags
            .iter()
            .filter(|tag| matches!(tag.fact, super::Fact::Forbidden(_)));
        forbidden.fold(self, |judgement, tag| {
            judgement.raised_by(Reason::new(Verdict::Blocked, &tag.fact))
        })
    }

    /// With each reason and limit once.
    pub(crate) fn distinct(mut self) -> Self {
        let (mut reasons, mut limits) = (HashSet::new(), HashSet::new());
        self.reasons.retain(|reason| reasons.insert(reason.clone()));
        self.limits.retain(|limit| limits.insert(limit.clone()));
        self
    }

    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.reasons
            .iter_mut()
            .for_each(|reason| reason.file = Some(file.into()));
        self.limits
            .iter_mut()
            .for_each(|limit| limit.file = Some(file.into()));
        self
    }
}

/// One rule that applied to a step.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    /// What this rule alone would give.
    pub(crate) verdict: Verdict,
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) setting: Option<Setting>,
    pub(crate) text: String,
}

impl Reason {
    pub(crate) fn new(verdict: Verdict, text: impl ToString) -> Self {
        Self {
            verdict,
            file: None,
            line: None,
            setting: None,
            text: text.to_string(),
        }
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }

    pub(crate) fn by(self, setting: Setting) -> Self {
        Self {
            setting: Some(setting),
            ..self
        }
    }

    /// The line of the rule, unless a setting alone is behind it.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The rule, in the owner's words.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// `line 21`, `approval_over`, or nothing.
    pub(crate) fn source(&self) -> String {
        match (self.line, self.setting) {
            (Some(line), _) => format!("line {line}"),
            (None, Some(setting)) => setting.to_string(),
            (None, None) => String::new(),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        match (&self.file, self.line, self.setting) {
            (Some(file), Some(line), _) => write!(f, " ({file} line {line})"),
            (_, None, None) => Ok(()),
            _ => write!(f, " ({})", self.source()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LimitToRead {
    pub file: Option<String>,
    pub line: usize,
    pub text: String,
}
