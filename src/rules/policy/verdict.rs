//! The three verdicts, and the file's words that lead to them.
//!
//! Each enum must stay ordered from loosest to strictest, because `max` is how the strictest rule wins.

use crate::base::keywords;

keywords! {
    /// What may happen to a step. A greater verdict is a stricter one.
    pub enum Verdict as "verdict" {
        /// The agent may go ahead.
        Allowed = "allowed",
        /// The agent needs the owner's yes.
        NeedsApproval = "needs_approval",
        /// Only a change of the rules would let it through.
        Blocked = "blocked",
    }
}

impl Verdict {
    /// The word that owners see, and that `action_check` answers with.
    pub(crate) fn short(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::NeedsApproval => "ask",
            Self::Blocked => "blocked",
        }
    }
}

keywords! {
    /// The right side of a permission line.
    pub enum Permission as "verdict" {
        May = "may",
        WithApproval = "with approval",
        Never = "never",
    }
}

impl From<Permission> for Verdict {
    fn from(permission: Permission) -> Self {
        match permission {
            Permission::May => Self::Allowed,
            Permission::WithApproval => Self::NeedsApproval,
            Permission::Never => Self::Blocked,
        }
    }
}

impl From<Verdict> for Permission {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed => Self::May,
            Verdict::NeedsApproval => Self::WithApproval,
            Verdict::Blocked => Self::Never,
        }
    }
}

keywords! {
    /// The right side of an escalation rule. The format calls it an action; here that word is taken.
    pub enum Response as "action" {
        Report = "report",
        AskAndContinue = "ask and continue",
        StopAndAsk = "stop and ask",
    }
}

impl From<Response> for Verdict {
    fn from(response: Response) -> Self {
        match response {
            Response::Report => Self::Allowed,
            Response::AskAndContinue | Response::StopAndAsk => Self::NeedsApproval,
        }
    }
}
