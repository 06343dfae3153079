//! What the hook's own machine does around a judgement: it inspects the call, and keeps a copy of what would be lost.
//!
//! INVARIANT: a call is recorded as undoable only once its copy is whole, and it runs only with a copy of the files as
//! they are when it is let through.

use serde::{Deserialize, Serialize};

use super::decision_points::Objection;
use super::{CallKey, GateError, HookCall};
use crate::platform::copies::{Copies, CopyError};
use crate::platform::project::{Config, Home, Tree};
use crate::records::{AskContext, Caller, CopyId, Decider, Entry, KeptCall, Stakes, mask_tagged};
use crate::rules::policy::{Action, Verdict};
use crate::services::inspect::Inspection;
use crate::tagger::{Call, Tagged};

/// What only the hook's side can know of a call. It travels with the call to a gate on another machine.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallDetails {
    pub stakes: Stakes,
    pub context: AskContext,
    pub objection: Option<Objection>,
}

pub(super) struct SafetyNet<'a> {
    pub hook: &'a HookCall<'a>,
    pub home: &'a Home,
    pub config: &'a Config,
    /// The working tree that the call runs in.
    pub tree: &'a Tree,
    pub objection: Option<Objection>,
}

/// The stakes of a call that is only being checked. No copy is made, so whether one could be is a forecast.
pub(super) fn preview(call: &Call, tagged: &mut Tagged, tree: &Tree, config: &Config) -> Stakes {
    let mut inspection = Inspection::of(call, tagged, tree, &config.undo);
    inspection.report_to(tagged);
    inspection.add_diff(call);
    inspection.stakes()
}

impl SafetyNet<'_> {
    /// `forecast` gives the verdict that the call is likely to get, and only spares work. `submit` has it judged, and
    /// `take_back` tells the gate that a permitted call did not run after all.
    pub fn around(
        &self,
        mut tagged: Tagged,
        forecast: impl Fn(&Action) -> Verdict,
        submit: impl FnOnce(Action, CallDetails) -> Result<Entry, GateError>,
        take_back: impl FnOnce(),
    ) -> Result<Entry, GateError> {
        let mut inspection = self.inspect(&tagged);
        inspection.report_to(&mut tagged);
        let mut copy = None;
        if inspection.needs_copy() && forecast(&tagged.action) != Verdict::Blocked {
            match self.keep(&inspection, &tagged) {
                Ok(kept) => copy = Some(kept),
                Err(error) => {
                    inspection.cannot_keep(error);
                    inspection.report_to(&mut tagged);
                }
            }
        }
        let forecast = forecast(&tagged.action);
        let details = self.details(
            &mut inspection,
            forecast != Verdict::Allowed || self.objection.is_some(),
        );

        let entry = submit(tagged.action.clone(), details);
        match entry {
            Ok(entry) if entry.was_let_through() => {
                // The owner may have taken minutes, and the files may have changed meanwhile.
                let is_fresh =
                    entry.decided_by != Some(Decider::Owner) && forecast != Verdict::Blocked;
                let kept = if is_fresh {
                    Ok(copy)
                } else {
                    self.keep_again(copy, &tagged, &entry)
                };
                if let Err(error) = kept.and_then(|copy| confirm(copy, &entry)) {
                    take_back();
                    return Err(error);
                }
                Ok(entry)
            }
            not_let_through => {
                discard(copy);
                not_let_through
            }
        }
    }

    fn inspect(&self, tagged: &Tagged) -> Inspection {
        Inspection::of(self.hook.call, tagged, self.tree, &self.config.undo)
    }

    fn details(&self, inspection: &mut Inspection, will_be_read: bool) -> CallDetails {
        let mut context = AskContext::default();
        if will_be_read {
            inspection.add_diff(self.hook.call);
            context = (self.hook.read_context)();
        }
        if !self.config.keep_prompts {
            context.prompt = None;
        }
        context.branch = self.tree.branch();
        CallDetails {
            stakes: inspection.stakes(),
            context: context.for_the_record(),
            objection: self.objection.clone(),
        }
    }

    fn keep(&self, inspection: &Inspection, tagged: &Tagged) -> Result<KeptIn, CopyError> {
        let caller = self.hook.caller;
        let call = KeptCall {
            label: mask_tagged(&tagged.action.label, &tagged.action.tags),
            project: self.tree.main.clone(),
            agent: caller.agent.clone(),
            task: caller.task.clone(),
            key: CallKey::of(self.hook.call).to_string(),
        };
        let copies = Copies::open(self.home)?;
        let id = copies.keep(&call, &inspection.to_keep, &self.config.undo)?;
        Ok(KeptIn { copies, id })
    }

    /// Fails if the owner was told that the call could be undone, and now it cannot.
    fn keep_again(
        &self,
        earlier: Option<KeptIn>,
        tagged: &Tagged,
        entry: &Entry,
    ) -> Result<Option<KeptIn>, GateError> {
        let mut inspection = self.inspect(tagged);
        let mut copy = None;
        if inspection.needs_copy() {
            match self.keep(&inspection, tagged) {
                Ok(kept) => copy = Some(kept),
                Err(error) => inspection.cannot_keep(error),
            }
        }
        discard(earlier);
        match inspection.why_not_covered() {
            Some(why) if entry.was_taken_for_undoable() => {
                discard(copy);
                Err(GateError::NoCopy(why.into()))
            }
            _ => Ok(copy),
        }
    }
}

struct KeptIn {
    copies: Copies,
    id: CopyId,
}

fn confirm(copy: Option<KeptIn>, entry: &Entry) -> Result<(), GateError> {
    let Some(KeptIn { copies, id }) = copy else {
        return Ok(());
    };
    copies
        .confirm(id, entry.id)
        .map_err(|error| GateError::NoCopy(error.to_string()))
}

/// A copy that stays behind is never listed, and is pruned later.
fn discard(copy: Option<KeptIn>) {
    if let Some(KeptIn { copies, id }) = copy
        && let Err(error) = copies.discard(id)
    {
        tracing::warn!(%error, "cannot discard a copy");
    }
}

/// Remembers what a call left behind, so that an undo can tell that from newer work. Without this, an undo asks.
pub(super) fn note_result(home: &Home, caller: &Caller, entry: &Entry, key: &CallKey) {
    if entry.stakes.undo.is_empty() {
        return;
    }
    let noted = Copies::open_if_present(home).and_then(|copies| match copies {
        Some(copies) => copies.note_done(&caller.agent, caller.task.as_deref(), &key.to_string()),
        None => Ok(()),
    });
    if let Err(error) = noted {
        tracing::warn!(%error, "cannot note what a call left");
    }
}
