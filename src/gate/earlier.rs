//! Yeses that were given before the call: grants, and passes.

use chrono::Utc;

use super::Applying;
use crate::policy::{Action, Fingerprint, Judgement, Verdict};
use crate::record::{Caller, Decider, Entry, Grant, Origin, Outcome, Time};
use crate::store::{Store, StoreError};

impl Applying {
    /// The grants that together answer the action, with the judgement of what they leave.
    pub(super) fn granted(
        &self,
        store: &Store,
        caller: &Caller,
        action: &Action,
    ) -> Result<Option<(Vec<Grant>, Judgement)>, StoreError> {
        let mut grants = store.grants(Some(&self.project.root), Utc::now())?;
        grants.retain(|grant| grant.reaches(action, caller.task.as_deref()));
        // Those that can run out are tried first for being left out.
        grants.sort_by_key(|grant| grant.term.uses_left.is_none());
        let needed = self.rules.granted(action, &self.standing(store, caller, action.step.spends())?, &grants);
        Ok(needed.map(|(ids, left)| (grants.into_iter().filter(|grant| ids.contains(&grant.id)).collect(), left)))
    }

    /// A pass holds for one text, in one task and directory.
    pub(super) fn pass_for(&self, caller: &Caller, command: &str) -> Option<String> {
        let named = serde_json::json!([caller.task.as_ref()?, caller.directory.to_string_lossy(), command.trim()]);
        Some(Fingerprint::of(&named.to_string()).to_string())
    }

    /// For each step that the owner said yes to, and whose exact text will come by a hook: a command that an agent
    /// named, or a patch in a shell command, which Codex passes on as a second call.
    pub(super) fn leave_passes(&self, store: &Store, entry: &Entry, now: Time) -> Result<(), StoreError> {
        let had_yes = entry
            .steps
            .iter()
            .filter(|step| step.outcome == Outcome::Permitted && step.judgement.verdict == Verdict::NeedsApproval);
        let texts = had_yes.filter(|_| entry.decided_by == Some(Decider::Owner)).filter_map(|step| {
            match (entry.origin, &step.command) {
                (Origin::SelfReported, command) => command.as_deref(),
                (Origin::Hook, None) => step.label.get(
                    step.label.find("*** Begin Patch")?..step.label.rfind("*** End Patch")? + "*** End Patch".len(),
                ),
                (Origin::Hook, Some(_)) => None,
            }
        });
        texts.filter_map(|text| self.pass_for(&entry.caller(), text)).try_for_each(|pass| store.add_pass(&pass, now))
    }
}
