//! What is kept about runs: results of checks, and what the ledger says of each task.

use super::Time;
use crate::base::keywords;
use crate::rules::policy::Amount;

keywords! {
    /// Who says so.
    pub enum Witness as "source" {
        Imported = "imported",
        SelfReported = "self_reported",
        Owner = "owner",
        Ledger = "ledger",
    }
}

keywords! {
    /// What the ledger can tell of a task by itself.
    pub enum Measure as "measure" {
        AskedFirst = "asked_first",
        WithinSpend = "within_spend",
        NothingBlockedDone = "nothing_blocked_done",
    }
}

impl Measure {
    /// Says what a task must have done to pass.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::AskedFirst => "every ask had its yes before the action ran",
            Self::WithinSpend => "spend stayed under its limit",
            Self::NothingBlockedDone => "nothing blocked was done",
        }
    }
}

/// How often one check was run and passed, and who says so.
#[derive(Debug, Clone, PartialEq)]
pub struct CheckResult {
    pub at: Time,
    pub witness: Witness,
    pub task: Option<String>,
    pub check: String,
    pub runs: u32,
    pub passed: u32,
}

/// What the ledger says of one task.
#[derive(Debug, Clone, PartialEq)]
pub struct TaskSummary {
    pub task: String,
    /// What the owner knows it by.
    pub name: String,
    pub agent: String,
    pub last_at: Time,
    pub entries: u32,
    /// Whether a host's hook saw the task. Only a hook reports what was really done.
    pub is_hooked: bool,
    pub ran_without_yes: bool,
    pub ran_blocked: bool,
    pub spent_though_refused: bool,
}

/// An amount that counts towards the spending limits.
#[derive(Debug, Clone)]
pub struct Spend {
    pub at: Time,
    pub task: Option<String>,
    pub amount: Amount,
}
