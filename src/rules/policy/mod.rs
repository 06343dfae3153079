//! What an ALIGNMENT.md says, and the verdict that it gives a step.
//!
//! `parse` turns text into [`Rules`], a [`Policy`] pairs those with [`Settings`], and `judge` gives a
//! [`Step`] its [`Judgement`]. Nothing here may read a file, the clock or the environment.

mod amount;
mod call_facts;
mod category;
mod date;
mod fingerprint;
mod judge;
mod judgement;
mod layout;
mod merge;
mod parse;
mod plan;
mod preset;
mod rules;
mod scope;
mod setting;
mod settings;
mod settings_file;
mod spending_limit;
mod step;
mod tag;
mod verdict;
pub mod wire;
mod written_amount;

pub use amount::{Amount, AmountError, Minutes};
pub use call_facts::{Branch, BranchKind, CallFacts, CallPart, PartPath, PathAccess};
pub use category::{Categories, Category};
pub use date::read_date;
pub use fingerprint::{DistinctRules, Fingerprint};
pub use judge::{Context, Lift, Tally};
pub use judgement::{Judgement, LimitToRead, Reason};
pub use merge::{Resolution, merge};
pub use parse::{Mark, Syntax};
pub use plan::{Plan, PlanJudgement};
pub use preset::Preset;
pub use rules::{
    Check, Escalation, Header, HeaderKey, Limit, PermissionLine, Rules, Section, Trigger, Value,
};
pub use scope::{Scope, ScopeError, ScopeItem, ScopeKind, ScopeLine};
pub use setting::{Choice, Choices, Kind, Range, Setting, SettingError};
pub use settings::{AmountBasis, Fallback, Settings, StaleAction, Strictness};
pub use settings_file::{
    read_decision_sources, read_settings, with_decision_source, write_settings,
};
pub use spending_limit::{Period, SpendingLimit};
pub use step::{Action, Step, WireStep};
pub use tag::{Fact, Tag, TagGroup, Target};
pub use verdict::{Permission, Response, Verdict};

pub(crate) use parse::{Parsed, parse};

/// The most bytes that a rules file may hold.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// Parsed rules with their settings.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) rules: Rules,
    pub(crate) settings: Settings,
}

impl Policy {
    /// Reads the rules that it can. Parsing never fails: [`lint`](crate::lint()) says what was left out.
    pub fn parse(text: &str, settings: Settings) -> Self {
        Self {
            rules: parse(text, &settings).rules,
            settings,
        }
    }

    /// The SHA-256 of the rules alone, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        self.rules.fingerprint().to_string()
    }
}
