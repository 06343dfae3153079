//! Yeses that were given before the call: grants, and passes.
//!
//! A pass is a yes to a step that names its exact command. It spares that command a second ask when it comes by a hook.

use chrono::Utc;

use super::CallContext;
use crate::platform::store::{Store, StoreError};
use crate::records::{
    Caller, Decider, Digest, Entry, EntryStep, Grant, Origin, Outcome, Time, may_hold_mask,
};
use crate::rules::policy::{Action, Fingerprint, Judgement, Verdict};

/// The grants that together answer an action.
pub(super) struct GrantCover {
    pub grants: Vec<Grant>,
    /// The judgement of what the grants leave of the step, with a reason that cites each of them.
    pub remainder: Judgement,
}

impl CallContext {
    /// None if the action needs no yes, or if the grants do not cover all of it that does.
    pub(super) fn covering_grants(
        &self,
        store: &Store,
        caller: &Caller,
        action: &Action,
    ) -> Result<Option<GrantCover>, StoreError> {
        let digest = text_digest(store, action.shown())?;
        let mut grants = store.grants(Some(&self.project.root), Utc::now())?;
        grants.retain(|grant| grant.reaches(action, &digest, caller.task.as_deref()));
        // Spare grants are dropped in this order, so one with few uses is not used up by what another covers.
        grants.sort_by_key(|grant| grant.term.uses_left.is_none());
        let spent = self.spend_totals(store, caller, action.step.spends())?;
        let Some((needed, remainder)) = self.rules.granted(action, &spent, &grants) else {
            return Ok(None);
        };
        grants.retain(|grant| needed.contains(&grant.id));
        Ok(Some(GrantCover { grants, remainder }))
    }

    /// Uses up the pass for this action, if a yes left one.
    pub(super) fn take_pass(
        &self,
        store: &Store,
        caller: &Caller,
        action: &Action,
        now: Time,
    ) -> Result<bool, StoreError> {
        if caller.origin != Origin::Hook {
            return Ok(false);
        }
        match pass_for(caller, &text_digest(store, action.shown())?) {
            Some(pass) => store.take_pass(&pass, now),
            None => Ok(false),
        }
    }

    /// Leaves a pass for each step that the owner said yes to, and whose exact text will come by a hook.
    pub(super) fn leave_passes(
        &self,
        store: &Store,
        entry: &Entry,
        now: Time,
    ) -> Result<(), StoreError> {
        if entry.decided_by != Some(Decider::Owner) {
            return Ok(());
        }
        for step in &entry.steps {
            let had_yes = step.outcome == Outcome::Permitted
                && step.judgement.verdict == Verdict::NeedsApproval;
            if had_yes
                && let Some(digest) = digest_of_coming_call(store, entry.origin, step)?
                && let Some(pass) = pass_for(&entry.caller(), &digest)
            {
                store.add_pass(&pass, now)?;
            }
        }
        Ok(())
    }
}

/// The keyed hash that binds a yes to a text. Hosts differ in the white space that they leave around a command.
pub(super) fn text_digest(store: &Store, unmasked: &str) -> Result<Digest, StoreError> {
    store.digest(unmasked.trim())
}

/// The patch in a shell command, which Codex passes on as a second call.
pub(super) fn patch_in(command: &str) -> Option<&str> {
    const END: &str = "*** End Patch";
    let start = command.find("*** Begin Patch")?;
    let end = command.rfind(END)? + END.len();
    command.get(start..end)
}

/// The call that a hook will bring for this step: a command that an agent named, or a patch in a shell command.
fn digest_of_coming_call(
    store: &Store,
    origin: Origin,
    step: &EntryStep,
) -> Result<Option<Digest>, StoreError> {
    let (stored_text, digest) = match (origin, &step.command) {
        (Origin::SelfReported, Some(command)) => (Some(command.as_str()), &step.digest),
        (Origin::Hook, None) => (patch_in(&step.label), &step.patch_digest),
        (Origin::SelfReported, None) | (Origin::Hook, Some(_)) => return Ok(None),
    };
    match (digest, stored_text) {
        (Some(digest), _) => Ok(Some(digest.clone())),
        // An ask from release 0.1.0 has no digest, and its text is what was typed only if nothing in it is masked.
        (None, Some(text)) if !may_hold_mask(text) => text_digest(store, text).map(Some),
        (None, _) => Ok(None),
    }
}

/// A pass holds for one text, in one task and directory.
fn pass_for(caller: &Caller, digest: &Digest) -> Option<String> {
    let named = serde_json::json!([
        caller.task.as_ref()?,
        caller.directory.to_string_lossy(),
        digest
    ]);
    Some(Fingerprint::of(&named.to_string()).to_string())
}
