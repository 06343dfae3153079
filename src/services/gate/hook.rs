//! The one path of a host's tool call: it is tagged, judged, recorded, and held while the owner is asked.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::context::ContextSource;
use super::decision_points::deciding;
use super::safety_net::{CallDetails, SafetyNet};
use super::submit::Submission;
use super::tagging::TaggedCall;
use super::twins::{Delivery, once_per_call};
use super::{CallKey, Event, Gate, GateError, HostOptions, Remote, Request, Watch};
use crate::platform::project::{Tree, Unattended};
use crate::records::{AskContext, Caller, Entry};
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{Action, Amount, Category, Fact, Verdict};
use crate::tagger::Call;

/// A tool call that a host is about to make.
pub struct HookCall<'a> {
    pub caller: &'a Caller,
    pub call: &'a Call,
    /// The plan that the call presents to the user, if it does.
    pub plan: Option<&'a str>,
    /// Until when it may wait, whether on a pause or on an ask.
    pub deadline: Instant,
    /// Whether the host has a prompt of its own to hand an ask to.
    pub has_prompt: bool,
    /// None takes the owner's setting.
    pub unattended: Option<Unattended>,
    /// None for a call that cannot arrive twice.
    pub delivery: Option<Delivery<'a>>,
    /// Gives the agent's reason and the user's prompt. It may read a transcript, so an allowed call does without.
    pub read_context: &'a dyn Fn() -> AskContext,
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
        let TaggedCall {
            mut tagged,
            context,
        } = self.tag(hook.caller, hook.call)?;
        // A hook in the user's own settings runs in every folder, and must not nag where the owner wrote no rules.
        // Even there, an agent may not act as the owner.
        if context.rules.layers().is_empty() && !is_forbidden(&tagged.action) {
            tracing::debug!(directory = ?hook.caller.directory, "no rules apply, so the hook says nothing");
            return Ok(Handled::NoRules);
        }
        let rules = Arc::clone(&context.rules);
        // A routine call that arrives twice costs the owner nothing, so most calls skip the search for a twin. Where
        // twins are the rule, they would double every row of the ledger.
        let verdict = forecast(&tagged.action, &rules);
        let is_routine = verdict == Verdict::Allowed && !context.config.judge.has_language_model();
        let delivery = hook.delivery.as_ref();
        let delivery = delivery.filter(|delivery| !is_routine || delivery.route.is_some());
        let notes = std::mem::take(&mut tagged.notes);
        let config = context.config.clone();
        let entry = once_per_call(delivery, &context.project.trees(), &self.home, || {
            let is_blocked = verdict == Verdict::Blocked;
            let deciding = deciding(hook, &tagged, |point| {
                !is_blocked && config.judge.checks(point)
            });
            // A judge takes seconds, and the rules may have been tightened by then.
            let context = deciding.is_none().then(|| Box::new(context));
            let objection = match deciding {
                Some(deciding) => self.object(hook.caller, deciding, hook.time_left())?,
                None => None,
            };
            let net = SafetyNet {
                hook,
                home: &self.home,
                config: &config,
                tree: &Tree::around(&hook.caller.directory),
                objection,
            };
            let submit = |action, details: CallDetails| {
                let submission = Submission {
                    caller: hook.caller,
                    request: &Request::Action(action),
                    deadline: Some(hook.time_left()),
                    host: Some(&hook.host_options()),
                    details: &details,
                };
                let source = match context {
                    Some(context) => ContextSource::Tagging(context),
                    None => ContextSource::fresh(),
                };
                self.submit_and_wait(&submission, source, None, watch)
            };
            net.around(
                tagged,
                |action| forecast(action, &rules),
                submit,
                || {
                    // The call is blocked whether or not the ledger can be told.
                    let _ = self.report(hook.caller, Event::NotCopied(CallKey::of(hook.call)));
                },
            )
        })?;
        self.keep_notes(hook.caller, notes, entry.outcome)?;
        Ok(Handled::Judged(Box::new(entry)))
    }
}

impl Remote {
    /// The call is tagged, inspected and copied here, where its files are, and judged there.
    pub(super) fn handle_call(
        &self,
        hook: &HookCall<'_>,
        watch: Watch<'_>,
    ) -> Result<Handled, GateError> {
        let tagged = self.tag(hook.caller, hook.call)?;
        let tree = Tree::around(&hook.caller.directory);
        let entry = once_per_call(hook.delivery.as_ref(), &tree, self.home(), || {
            // Only that gate knows which calls it checks.
            let objection = match deciding(hook, &tagged, |_| true) {
                Some(deciding) => self.object(hook.caller, deciding)?,
                None => None,
            };
            let net = SafetyNet {
                hook,
                home: self.home(),
                config: &self.home().read_config()?,
                tree: &tree,
                objection,
            };
            let submit = |action: Action, details| {
                let event = Event::Before {
                    tags: action.tags.clone(),
                    call: Box::new(action.step.call.clone()),
                    action: Box::new(action),
                    host: hook.host_options(),
                    seconds: Some(hook.time_left().as_secs_f64()),
                    details: Box::new(details),
                };
                self.ask_for_hook(hook.caller, &event, watch)
            };
            net.around(tagged, forecast_from_afar, submit, || {
                // The call is blocked whether or not the gate can be told.
                let _ = self.report(hook.caller, Event::NotCopied(CallKey::of(hook.call)));
            })
        })?;
        Ok(Handled::Judged(Box::new(entry)))
    }
}

impl HookCall<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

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

/// The verdict that the call is likely to get. It permits nothing: the call is still judged.
fn forecast(action: &Action, rules: &InForce) -> Verdict {
    let judgement = rules.judge(&action.step, &SpendTotals::default());
    let verdict = judgement.blocking_forbidden(&action.tags).verdict;
    // What was spent before is not known here, and a twin must not spend a second time.
    if action.step.spends() == Amount::ZERO {
        verdict
    } else {
        verdict.max(Verdict::NeedsApproval)
    }
}

/// A gate elsewhere may know a grant or a version of the rules that we do not, so nothing is taken for blocked.
fn forecast_from_afar(action: &Action) -> Verdict {
    let step = &action.step;
    if step.categories.without(Category::RunCode).is_empty() && step.data.is_empty() && !step.unsure
    {
        Verdict::Allowed
    } else {
        Verdict::NeedsApproval
    }
}
