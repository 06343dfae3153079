//! A verdict with its reasons. Combining judgements must never lower a verdict.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fact, Response, Setting, Tag, Verdict};
use crate::rules::Part;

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

    /// A judgement that no rule has raised yet.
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
        // A mode belongs to its verdict, so modes only compete when the verdicts are equal.
        if other.verdict > self.verdict {
            self.verdict = other.verdict;
            self.mode = other.mode;
        } else if other.verdict == self.verdict {
            self.mode = self.mode.max(other.mode);
        }
        self.reasons.extend(other.reasons);
        self.limits.extend(other.limits);
        self
    }

    /// Adds a reason from outside the file's own rules. An ask that it causes stops the agent.
    pub(crate) fn raised_by(self, reason: Reason) -> Self {
        let mode = match reason.verdict {
            Verdict::NeedsApproval => Some(Response::StopAndAsk),
            Verdict::Allowed | Verdict::Blocked => None,
        };
        self.and(Self {
            verdict: reason.verdict,
            mode,
            reasons: vec![reason],
            limits: vec![],
        })
    }

    /// Blocks what only the owner may do, whatever the file says.
    pub(crate) fn blocking_forbidden(mut self, tags: &[Tag]) -> Self {
        for tag in tags {
            if matches!(tag.fact, Fact::Forbidden(_)) {
                self = self.raised_by(Reason::new(Verdict::Blocked, &tag.fact));
            }
        }
        self
    }

    /// Drops repeated reasons and limits, keeping the first of each.
    pub(crate) fn distinct(mut self) -> Self {
        let mut seen_reasons = HashSet::new();
        self.reasons
            .retain(|reason| seen_reasons.insert(reason.clone()));
        let mut seen_limits = HashSet::new();
        self.limits
            .retain(|limit| seen_limits.insert(limit.clone()));
        self
    }

    /// Names the file that every reason and limit comes from.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        for reason in &mut self.reasons {
            // A house rule names its own file, which lies beside this one.
            reason.file = Some(match &reason.file {
                Some(beside) => Path::new(file).with_file_name(beside).display().to_string(),
                None => file.into(),
            });
        }
        for limit in &mut self.limits {
            limit.file = Some(file.into());
        }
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

    /// Cites the line of the rule.
    pub(crate) fn at(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }

    /// Says that its line is in a file beside the rules.
    pub(crate) fn in_part(self, part: Part) -> Self {
        Self {
            file: Some(part.path().into()),
            ..self
        }
    }

    /// The file of its layer that its line is in.
    pub(crate) fn part(&self) -> Part {
        self.file.as_deref().map(Part::named_by).unwrap_or_default()
    }

    /// Cites the setting behind the reason.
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

    /// Where the reason comes from: `line 21`, a setting such as `approval_over`, or nothing.
    pub(crate) fn source(&self) -> String {
        if let Some(line) = self.line {
            format!("line {line}")
        } else if let Some(setting) = self.setting {
            setting.to_string()
        } else {
            String::new()
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        if let Some(file) = &self.file
            && let Some(line) = self.line
        {
            return write!(f, " ({file} line {line})");
        }
        let source = self.source();
        if !source.is_empty() {
            write!(f, " ({source})")?;
        }
        Ok(())
    }
}

// A limit that shares a category with the step, and that the agent is shown before it acts.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct LimitToRead {
    pub file: Option<String>,
    pub line: usize,
    pub text: String,
    /// Whether the step could not cross it. The owner is not shown such a limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_beside_the_point: bool,
}
