//! `alignment decisions check`: checks a proposal against the recorded decisions. Unknown never exits 0.

use clap::Args;
use serde_json::json;

use crate::base::join;
use crate::cli::shared::{BAD, DIM, Exit, Failure, GOOD, PLAIN, Page, Ui, WARN, here, owner};
use crate::platform::project::{JudgeConfig, read_input};
use crate::records::{ActionType, CheckOutcome, CheckStatus, ConflictSeverity, Doubt, Proposal};
use crate::services::decisions::changes_since;

/// Check a proposal or a branch's diff. Exit 1 on a conflict, and 2 if it is unknown
#[derive(Debug, Args)]
#[command(after_help = "Unknown is never a pass.

Examples:
  alignment decisions check \"Keep sessions in a document store\"
  alignment decisions check --ci --base origin/main --block-on-critical")]
pub struct Check {
    /// The proposal, or `-` for standard input [default: the diff from --base]
    text: Option<String>,
    /// general, jira_ticket, pull_request, slack_message or commit_message
    #[arg(long = "type", alias = "action-type", value_name = "KIND")]
    kind: Option<ActionType>,
    /// The team, the project or a related ticket
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// Check what has changed since the branch left this revision [default: HEAD]
    #[arg(long, value_name = "REV", conflicts_with = "text")]
    base: Option<String>,
    /// Print one line of JSON, and nothing for an empty diff
    #[arg(long)]
    ci: bool,
    /// Exit 1 only for a critical conflict. Unknown still exits 2
    #[arg(long)]
    block_on_critical: bool,
    /// An OpenAI-compatible endpoint as the judge, in place of the one in config.toml
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// claude, codex, gemini or a command as the judge, in place of the one in config.toml
    #[arg(long, value_name = "COMMAND", conflicts_with = "endpoint")]
    judge_command: Option<String>,
    /// The model to ask for there
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl Check {
    pub fn run(self, ui: &Ui) -> Result<Exit, Failure> {
        let outcome = match self.outcome() {
            Ok(Some(outcome)) => outcome,
            Ok(None) => {
                ui.progress("There are no changes to check.");
                return Ok(Exit::Fine);
            }
            // A CI job parses one line of JSON, so a failure is given in that shape too.
            Err(Failure(error)) if self.ci => {
                CheckOutcome::unknown(Doubt::Error, &format!("{error}."))
            }
            Err(failure) => return Err(failure),
        };
        if self.ci {
            ui.raw(&format!("{}\n", json!(outcome)))?;
        } else {
            ui.report(&outcome, |page| show_outcome(page, &outcome))?;
        }
        Ok(self.exit_for(&outcome))
    }

    fn exit_for(&self, outcome: &CheckOutcome) -> Exit {
        let is_tolerated = self.block_on_critical && has_only_minor_conflicts(outcome);
        if outcome.status == CheckStatus::Conflicting && !is_tolerated {
            return Exit::No;
        }
        // What went unchecked beside a minor conflict could hold a critical one.
        if outcome.reason.is_some() {
            return Exit::CouldNotRun;
        }
        Exit::Fine
    }

    /// Checks the text or the diff. An empty diff gives `None`.
    fn outcome(&self) -> Result<Option<CheckOutcome>, Failure> {
        if self.ci {
            require_named_decisions()?;
        }
        let outcome = match self.text.as_deref() {
            Some("-") => self.judge(read_input("-".as_ref())?, ActionType::General)?,
            Some(text) => self.judge(text.into(), ActionType::General)?,
            None => match changes_since(&here()?, self.base.as_deref().unwrap_or("HEAD")) {
                Ok(diff) if diff.trim().is_empty() => return Ok(None),
                Ok(diff) => self.judge(diff, ActionType::PullRequest)?,
                Err(error) => CheckOutcome::unknown(Doubt::BadBaseRef, &format!("{error}.")),
            },
        };
        Ok(Some(outcome))
    }

    /// The owner's setting, with what the flags choose in its place.
    fn with_chosen_judge(&self, mut config: JudgeConfig) -> JudgeConfig {
        if let Some(url) = &self.endpoint {
            config.url = Some(url.clone());
            // A command in the owner's setting would otherwise come before this endpoint.
            config.command = None;
        }
        if let Some(command) = &self.judge_command {
            config.command = Some(command.clone());
        }
        if let Some(model) = &self.model {
            config.model = Some(model.clone());
        }
        config
    }

    fn judge(&self, content: String, default_kind: ActionType) -> Result<CheckOutcome, Failure> {
        let owner = owner()?;
        let config = self.with_chosen_judge(owner.home.read_config()?.judge);
        let proposal = Proposal {
            action_type: self.kind.unwrap_or(default_kind),
            content,
            context: self.context.clone(),
        };
        let outcome = owner
            .decisions(&here()?)?
            .check("command line", proposal, &config)?;
        Ok(outcome)
    }
}

/// A job whose checkout lacks the records, or whose settings mistype a path, would otherwise pass for ever.
fn require_named_decisions() -> Result<(), Failure> {
    let empty = owner()?.decisions(&here()?)?.standing()?.empty_sources;
    if empty.is_empty() {
        return Ok(());
    }
    let names = join(empty.iter().map(|source| source.display()), ", ");
    Err(Failure::not_found(format!(
        "the settings name {names}, and no decision was found there"
    )))
}

/// Whether there are conflicts, all of them are warnings, and the flag is not certain.
fn has_only_minor_conflicts(outcome: &CheckOutcome) -> bool {
    !outcome.conflicts.is_empty()
        && outcome
            .conflicts
            .iter()
            .all(|conflict| conflict.severity == ConflictSeverity::Warning)
        && outcome.confidence < 1.0
}

fn show_outcome(page: &mut Page, outcome: &CheckOutcome) {
    let style = match outcome.status {
        CheckStatus::Conflicting => BAD,
        CheckStatus::Unknown => WARN,
        CheckStatus::Aligned | CheckStatus::NoContext => GOOD,
    };
    page.put(style, outcome.status)
        .line(PLAIN, format!(": {}", outcome.message));
    for conflict in &outcome.conflicts {
        page.put(BAD, format!("  {} ", conflict.severity)).line(
            PLAIN,
            format!(
                "{} ({}): {}",
                conflict.title, conflict.decision_id, conflict.reason
            ),
        );
        if !conflict.quote.is_empty() {
            page.line(DIM, format!("    here: {}", conflict.quote));
        }
    }
    for near in outcome.relevant_decisions.iter().take(5) {
        let decision = &near.decision;
        page.line(
            DIM,
            format!(
                "  near {}: {} ({})",
                decision.id, decision.title, decision.status
            ),
        );
    }
    if outcome.is_flag()
        && let Some(id) = &outcome.check_event_id
    {
        page.line(
            DIM,
            format!("It waits in the owner's queue as decision-{id}"),
        );
    }
}
