//! Each tool once, in one table. The command line, HTTP, OpenAPI and MCP all read it.

mod aap;
mod arguments;
mod changelog;
mod decisions;
mod drafts;
mod error;
mod evaluation;
mod gate;
mod parsed;
mod reading;
mod results;
mod settings;
mod table;
mod verdicts;

use std::sync::LazyLock;

pub use changelog::changelog;
pub use drafts::starter_list;
pub use error::{ErrorCode, ToolError};
pub use gate::CallerSession;
pub use settings::catalogue;
pub use table::{Access, Session, Tool};

use table::{Call, Run};

use crate::base::{excerpt, nearest, one_of};

/// The version of the ALIGNMENT.md format that the tools implement.
pub const FORMAT_VERSION: &str = "1.1";

pub const DISCLAIMER: &str = "This matches text and tags against rules. It can be wrong, and it does not show that \
    an agent or an action is safe.";

pub const TERMS: &str =
    "MIT licence, with no warranty. A running server has the full text at /terms.";

/// Every tool, in the order in which clients list them.
pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    vec![
        Tool::of::<gate::GateCheck>(),
        Tool::of::<gate::GateAsk>(),
        Tool::of::<gate::GateWait>(),
        Tool::of::<drafts::AlignmentTemplate>(),
        Tool::of::<drafts::AlignmentStarter>(),
        Tool::of::<reading::CheckAlignment>(),
        Tool::of::<reading::RuleCoverage>(),
        Tool::of::<verdicts::PlanCheck>(),
        Tool::of::<verdicts::ActionCheck>(),
        Tool::of::<evaluation::RunEvalPack>(),
        Tool::of::<evaluation::EvalScorecard>(),
        Tool::of::<reading::MergeAlignment>(),
        Tool::of::<parsed::ParseAlignment>(),
        Tool::of::<changelog::WhatsNew>(),
        Tool::of::<settings::BuildSettings>(),
        Tool::of::<results::RecordResults>(),
        Tool::of::<decisions::CheckProposedAction>(),
        Tool::of::<decisions::CheckDiff>(),
        Tool::of::<decisions::RateConflict>(),
        Tool::of::<decisions::ProposeDecision>(),
        Tool::of::<decisions::DecisionImpact>(),
        Tool::of::<aap::AapVerify>(),
        Tool::of::<aap::AapDrift>(),
        Tool::of::<aap::AapCheckCoherence>(),
    ]
});

/// Looks up a tool by its name. The error suggests the name that may have been meant.
pub fn find(name: &str) -> Result<&'static Tool, ToolError> {
    if let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) {
        return Ok(tool);
    }
    let advice = match nearest(name, TOOLS.iter().map(|tool| (tool.name, tool.name))) {
        Some(guess) => format!("did you mean `{guess}`?"),
        None => format!("use {}", one_of(TOOLS.iter().map(|tool| tool.name))),
    };
    let message = format!("unknown tool `{}`: {advice}", excerpt(name));
    Err(ToolError::new(ErrorCode::NotFound, message))
}

/// The tools that `connect` offers a host's agent. Its hook judges its calls, and the rest are for writing rules.
pub const GUARDED_TOOLS: &[&str] = &[
    "gate_ask",
    "gate_wait",
    "record_results",
    "check_proposed_action",
    "propose_decision",
];
