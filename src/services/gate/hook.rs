//! The one path of a host's tool call: it is tagged, judged, recorded, and held while the owner is asked.

use std::time::Duration;

use super::submit::Submission;
use super::tagging::TaggedCall;
use super::twins::{Delivery, once_per_call};
use super::{CallKey, Gate, GateError, HostOptions, Remote, Request, Watch};
use crate::platform::project::{Tree, Unattended};
use crate::records::{Caller, Entry};
use crate::rules::in_force::SpendTotals;
use crate::rules::policy::{Action, Amount, Fact, Verdict};
use crate::tagger::Call;

/// A tool call that a host is about to make.
pub struct HookCall<'a> {
    pub caller: &'a Caller,
    pub call: &'a Call,
    /// How long an ask about it stays open.
    pub deadline: Duration,
    /// Whether the host has a prompt of its own to hand an ask to.
    pub has_prompt: bool,
    /// None takes the owner's setting.
    pub unattended: Option<Unattended>,
    /// None for a call that cannot arrive twice.
    pub delivery: Option<Delivery<'a>>,
}

/// What became of a tool call.
#[derive(Debug)]
pub enum Handled {
    /// No rules apply where it runs, so it is left to the host and not recorded.
    NoRules,
    Judged(Box<Entry>),
}

impl Gate {
    /// Returns once the call has its outcome, which for an ask can take until its deadline.
    pub fn handle_call(&self, hook: &HookCall<'_>, watch: Watch<'_>) -> Result<Handled, GateError> {
        let tagged = self.tag(hook.caller, hook.call)?;
        // A hook in the user's own settings runs in every folder, and must not nag where the owner wrote no rules.
        // Even there, an agent may not act as the owner.
        if tagged.context.rules.layers().is_empty() && !is_forbidden(&tagged.action) {
            tracing::debug!(directory = ?hook.caller.directory, "no rules apply, so the hook says nothing");
            return Ok(Handled::NoRules);
        }
        // A routine call that arrives twice costs the owner nothing, so most calls skip the search for a twin.
        let delivery = if is_plainly_allowed(&tagged) {
            None
        } else {
            hook.delivery.as_ref()
        };
        let tree = tagged.context.project.trees();
        let entry = once_per_call(delivery, &tree, &self.home, || {
            let submission = Submission {
                caller: hook.caller,
                request: &Request::Action(tagged.action),
                deadline: Some(hook.deadline),
                host: Some(&hook.host_options()),
            };
            self.submit_and_wait(&submission, Some(tagged.context), None, watch)
        })?;
        self.keep_notes(hook.caller, tagged.notes, entry.outcome)?;
        Ok(Handled::Judged(Box::new(entry)))
    }
}

impl Remote {
    /// The call is tagged here, where its files are, and judged there.
    pub(super) fn handle_call(
        &self,
        hook: &HookCall<'_>,
        watch: Watch<'_>,
    ) -> Result<Handled, GateError> {
        let action = self.tag(hook.caller, hook.call)?;
        let directory = &hook.caller.directory;
        let tree = Tree::containing(directory).unwrap_or_else(|| Tree {
            root: directory.clone(),
            main: directory.clone(),
        });
        let entry = once_per_call(hook.delivery.as_ref(), &tree, self.home(), || {
            self.ask_for_hook(
                hook.caller,
                &action,
                &hook.host_options(),
                hook.deadline,
                watch,
            )
        })?;
        Ok(Handled::Judged(Box::new(entry)))
    }
}

impl HookCall<'_> {
    fn host_options(&self) -> HostOptions {
        HostOptions {
            key: CallKey::of(self.call),
            has_prompt: self.has_prompt,
            unattended: self.unattended,
        }
    }
}

fn is_forbidden(action: &Action) -> bool {
    action
        .tags
        .iter()
        .any(|tag| matches!(tag.fact, Fact::Forbidden(_)))
}

/// A forecast that the call will neither ask nor spend, so that it needs no check for a twin. It permits nothing: the
/// call is still judged.
fn is_plainly_allowed(tagged: &TaggedCall) -> bool {
    let step = &tagged.action.step;
    if step.spends() != Amount::ZERO || is_forbidden(&tagged.action) {
        return false;
    }
    tagged
        .context
        .rules
        .judge(step, &SpendTotals::default())
        .verdict
        == Verdict::Allowed
}
