//! Gathers the agent's side of the story for an ask. None of it may move a verdict.

use crate::base::on_one_line;
use crate::platform::project::Config;
use crate::platform::store::{Store, StoreError};
use crate::records::{AskContext, Caller, Entry, Outcome};

const EARLIER_CALLS: u32 = 3;
const MAX_LABEL_CHARS: usize = 40;

/// `told` is what came with the call.
pub(super) fn context_of_ask(
    store: &Store,
    caller: &Caller,
    told: &AskContext,
    config: &Config,
) -> Result<AskContext, StoreError> {
    let mut context = told.clone();
    if !config.keep_prompts {
        context.prompt = None;
    }
    let Some(task) = &caller.task else {
        return Ok(context);
    };
    if config.keep_prompts {
        // A transcript can lag behind the call, so the prompt that the host reported comes first.
        match (store.last_prompt(task, &caller.agent)?, &told.prompt) {
            (Some(reported), _) => context.prompt = Some(reported),
            (None, Some(from_transcript)) => {
                store.name_task(task, &caller.agent, from_transcript)?
            }
            (None, None) => {}
        }
    }
    for entry in store.latest_of_task(task, EARLIER_CALLS)?.iter().rev() {
        // Another agent's token must not learn of a task by naming it.
        if entry.agent == caller.agent {
            context.earlier_calls.push(in_short(entry));
        }
    }
    Ok(context)
}

fn in_short(entry: &Entry) -> String {
    let directory = format!("{}/", entry.directory.display());
    let label = on_one_line(&entry.label.replace(&directory, ""), MAX_LABEL_CHARS);
    match entry.outcome {
        _ if entry.has_failed => format!("{label} (failed)"),
        Outcome::Permitted | Outcome::HandedOff => label,
        outcome => format!("{label} ({outcome})"),
    }
}
