//! Checks a call against the team's decisions where it decides something: a commit, a pull request, a message, a plan.
//!
//! INVARIANT: a check can only add an ask. Any other call never waits for a judge.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Gate, GateError, HookCall};
use crate::base::{UNKNOWN, on_one_line};
use crate::platform::project::{Tree, read_text, resolve};
use crate::platform::store::Store;
use crate::records::{ActionType, Caller, CheckOutcome, DecisionPoint, Proposal, mask_prose};
use crate::rules::policy::Category;
use crate::services::decisions::{
    DecisionError, Decisions, IS_JUDGING, Staging, changes_to_commit,
};
use crate::tagger::{Call, ParsedCommand, Tagged, has_private_name};

const MAX_QUOTED_CONFLICTS: usize = 3;
const MAX_DECISION_CHARS: usize = 300;
const MAX_FILE_BYTES: usize = 1 << 20;
const FORGES: &[&str] = &["gh", "glab", "hub", "tea"];
const WRITING_VERBS: &[&str] = &[
    "create", "edit", "update", "comment", "note", "save", "add", "post", "send", "reply",
];
const MESSAGE_WORDS: &[&str] = &["issue", "ticket", "comment", "message", "story", "jira"];

/// What a call would decide. Reading it may run git, so it is made only once it is known to be wanted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deciding {
    point: DecisionPoint,
    proposal: Proposal,
    /// Why a part of it could not be read.
    fault: Option<String>,
}

/// Why the decisions want the owner's yes for a call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Objection {
    pub reasons: Vec<String>,
    pub check_event_id: Option<String>,
}

/// `is_wanted` tells whether calls of that kind are checked.
pub(super) fn deciding(
    hook: &HookCall<'_>,
    tagged: &Tagged,
    is_wanted: impl Fn(DecisionPoint) -> bool,
) -> Option<Deciding> {
    let mut points: Vec<_> = tagged
        .commands
        .iter()
        .filter_map(point_of_command)
        .collect();
    points.extend(point_of_tool(hook.call, tagged));
    points.extend(hook.plan.map(|_| DecisionPoint::Plan));
    points.retain(|point| is_wanted(*point));
    let point = *points.iter().min()?;
    if std::env::var_os(IS_JUDGING).is_some() {
        return None;
    }

    // The whole call is judged. A message may come from a here-document, and the call may write a file before it commits.
    let mut content = match (hook.plan, hook.call) {
        (Some(plan), _) => plan.to_owned(),
        (
            None,
            Call::Mcp {
                tool, arguments, ..
            },
        ) => format!("{tool}\n{}", texts_in(arguments)),
        (None, _) => tagged.action.shown().to_owned(),
    };
    let mut fault = None;
    for command in tagged
        .commands
        .iter()
        .filter(|command| point_of_command(command).is_some())
    {
        let folder = command.folders.first().unwrap_or(&hook.caller.directory);
        content += &text_of_named_file(command, folder).unwrap_or_default();
        if command.program == "git commit" && point == DecisionPoint::Commit {
            match changes_to_commit(&git_folder(command, folder), &staging(&tagged.commands)) {
                Ok(changes) => content += &format!("\n{changes}"),
                Err(error) => fault = Some(format!("what it commits cannot be read: {error}")),
            }
        }
    }
    // No judge reads this much, and a gate on another machine would refuse the whole call for its size.
    if content.len() > MAX_FILE_BYTES {
        content.truncate(content.floor_char_boundary(MAX_FILE_BYTES));
        fault = Some("it is too long".into());
    }
    let action_type = match point {
        DecisionPoint::Commit => ActionType::CommitMessage,
        DecisionPoint::PullRequest => ActionType::PullRequest,
        DecisionPoint::Message | DecisionPoint::Plan => ActionType::General,
    };
    let proposal = Proposal {
        action_type,
        content,
        context: None,
    };
    Some(Deciding {
        point,
        proposal,
        fault,
    })
}

fn point_of_command(command: &ParsedCommand) -> Option<DecisionPoint> {
    if command
        .words
        .iter()
        .any(|word| word == "--help" || word == "--dry-run")
    {
        return None;
    }
    if command.program == "git commit" {
        return Some(DecisionPoint::Commit);
    }
    let mut words = command.operands.iter().map(String::as_str);
    let subject = words.next()?;
    let verb = words.next()?;
    match subject {
        _ if !FORGES.contains(&command.name.as_str()) || !WRITING_VERBS.contains(&verb) => None,
        "pr" | "mr" if verb != "comment" && verb != "note" => Some(DecisionPoint::PullRequest),
        "pr" | "mr" | "issue" => Some(DecisionPoint::Message),
        _ => None,
    }
}

fn point_of_tool(call: &Call, tagged: &Tagged) -> Option<DecisionPoint> {
    let Call::Mcp { server, tool, .. } = call else {
        return None;
    };
    let name = tool.to_lowercase().replace(['_', '-'], "");
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let step = &tagged.action.step;
    let writes = step.categories.contains(Category::ContactPeople)
        || (has_any(WRITING_VERBS) && !step.routine)
        || has_any(&["write"]);
    if server == "alignment" || !writes {
        None
    } else if has_any(&["pullrequest", "mergerequest"]) {
        Some(DecisionPoint::PullRequest)
    } else {
        has_any(MESSAGE_WORDS).then_some(DecisionPoint::Message)
    }
}

fn texts_in(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(texts_in).collect(),
        Value::Object(fields) => fields.values().map(texts_in).collect(),
        _ => String::new(),
    }
}

fn text_of_named_file(command: &ParsedCommand, folder: &Path) -> Option<String> {
    let path = resolve(&folder.join(command.option(&["--body-file", "--file", "-F"])?));
    // An agent could otherwise have a secret sent to the judge by naming its file here.
    if has_private_name(&path) || !path.is_file() {
        return None;
    }
    Some(format!("\n{}", read_text(&path, MAX_FILE_BYTES).ok()?))
}

fn git_folder(command: &ParsedCommand, folder: &Path) -> std::path::PathBuf {
    let mut own_options = command.words.iter().take_while(|word| *word != "commit");
    match own_options
        .find(|word| *word == "-C")
        .and(own_options.next())
    {
        Some(named) if !folder.ends_with(named) => folder.join(named),
        _ => folder.into(),
    }
}

/// What `git add` and the commit's own words put into it. Where that is not known, it is everything.
fn staging(commands: &[ParsedCommand]) -> Staging {
    let everything = || ":/".to_owned();
    let mut staging = Staging::default();
    for command in commands {
        let verb = command.program.strip_prefix("git ").unwrap_or_default();
        let named: Vec<_> = command
            .operands
            .iter()
            .skip_while(|word| *word != verb)
            .skip(1)
            .cloned()
            .collect();
        let is_known = !named.iter().any(|word| word.contains(UNKNOWN));
        let folder = command.folders.first().cloned().unwrap_or_default();
        let tree = Tree::around(&folder).root;
        let mut paths: Vec<_> = named
            .iter()
            .map(|path| resolve(&folder.join(path)))
            .collect();
        paths.retain(|path| path.starts_with(&tree));
        let paths = paths.iter().map(|path| path.to_string_lossy().into_owned());
        let has_flag = |letter: char| {
            let mut short = command
                .words
                .iter()
                .filter(|word| word.starts_with('-') && !word.starts_with("--"));
            short.any(|word| word.contains(letter))
                || command.words.iter().any(|word| word == "--all")
        };
        match verb {
            "add" | "stage"
                if named.is_empty()
                    || !is_known
                    || command.words.iter().any(|word| word == "-C") =>
            {
                staging.with_new.push(everything());
            }
            "add" | "stage" => staging.with_new.extend(paths),
            "commit" if has_flag('a') => staging.tracked.push(everything()),
            "commit" => staging.tracked.extend(paths),
            _ => {}
        }
    }
    staging
}

impl Gate {
    /// `patience` is how long the call can wait for the judge.
    pub(super) fn object(
        &self,
        caller: &Caller,
        deciding: Deciding,
        patience: Duration,
    ) -> Result<Option<Objection>, GateError> {
        let context = self.context_of(caller)?;
        let config = &context.config.judge;
        if !config.checks(deciding.point) {
            return Ok(None);
        }
        // A judge takes seconds, so it gets its own connection and leaves the gate's free.
        let store = Store::open(&self.home.store())?;
        let decisions = Decisions {
            patience,
            ..Decisions::new(&self.home, &store, context.project)
        };
        let outcome = match decisions.check_call(&caller.agent, deciding.proposal, config) {
            Ok(Some(outcome)) => outcome,
            Ok(None) | Err(DecisionError::Empty) => return Ok(None),
            Err(error) => return Ok(Some(unchecked(&error.to_string()))),
        };
        if outcome.is_flag() {
            return Ok(Some(objection_of(&outcome)));
        }
        Ok(deciding.fault.map(|fault| unchecked(&fault)))
    }
}

fn unchecked(cause: &str) -> Objection {
    Objection {
        reasons: vec![format!(
            "it could not be checked against the team's decisions: {cause}"
        )],
        check_event_id: None,
    }
}

fn objection_of(outcome: &CheckOutcome) -> Objection {
    let mut reasons = Vec::new();
    for conflict in outcome.conflicts.iter().take(MAX_QUOTED_CONFLICTS) {
        let mut relevant = outcome
            .relevant_decisions
            .iter()
            .map(|relevant| &relevant.decision);
        let decision = relevant.find(|decision| decision.id == conflict.decision_id);
        let text = decision.map_or(&conflict.title, |decision| &decision.summary);
        reasons.push(format!(
            "it goes against {}, {}: \"{}\"",
            conflict.decision_id,
            conflict.title,
            on_one_line(&mask_prose(text), MAX_DECISION_CHARS)
        ));
        reasons.push(format!(
            "here: \"{}\" ({})",
            conflict.quote, conflict.reason
        ));
    }
    if reasons.is_empty() {
        let cause = outcome
            .message
            .split(" This is NOT a pass")
            .next()
            .unwrap_or_default();
        reasons = unchecked(cause).reasons;
    }
    Objection {
        reasons,
        check_event_id: outcome.check_event_id.clone(),
    }
}
