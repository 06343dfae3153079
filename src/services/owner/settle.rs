//! Answers the waiting asks that newly accepted rules, or a new grant, have settled.

use chrono::Utc;

use super::{Owner, OwnerError, Reply};
use crate::base::{count, join};
use crate::platform::project::today;
use crate::records::{Entry, EntryStep};
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{Amount, Verdict};

impl Owner {
    /// Returns how many asks it answered.
    pub fn settle_covered_asks(&self) -> Result<usize, OwnerError> {
        let mut settled = 0;
        for ask in self.store.open_asks()? {
            // A plan is answered step by step, and what several spends add up to is for the owner to see.
            let [step] = ask.entry.steps.as_slice() else {
                continue;
            };
            if ask.entry.is_plan || step.step.spends() > Amount::ZERO || ask.deadline <= Utc::now()
            {
                continue;
            }
            let Some((reply, note)) = self.reply_by_rules(&ask.entry, step)? else {
                continue;
            };
            match self.answer_ask(ask.entry.id, &reply, note) {
                Ok(_) => settled += 1,
                // Another console has answered it meanwhile, and that answer stands.
                Err(OwnerError::Conflict(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(settled)
    }

    /// None while it still needs the owner.
    fn reply_by_rules(
        &self,
        entry: &Entry,
        step: &EntryStep,
    ) -> Result<Option<(Reply, Option<String>)>, OwnerError> {
        // No rule or grant says anything about what the team decided.
        if entry.context.check_event_id.is_some() {
            return Ok(None);
        }
        let rules = self.rules_for_waiting(entry, step)?;
        let action = step.action(&entry.agent);
        let nothing_spent = SpendTotals::default();
        let judgement = rules.judge(&action.step, &nothing_spent);
        match judgement.verdict {
            // An ask of release 0.1.0 has no parts, so the house rules could not be checked.
            Verdict::Allowed if step.call.has_no_parts() && !step.tags.is_empty() => Ok(None),
            Verdict::Allowed => Ok(Some((Reply::Yes, None))),
            Verdict::Blocked => {
                let reasons = join(judgement.deciding(), "; ");
                Ok(Some((
                    Reply::No,
                    Some(format!("The rules now block this: {reasons}")),
                )))
            }
            Verdict::NeedsApproval => {
                let Some(digest) = &step.digest else {
                    return Ok(None);
                };
                let mut grants = self.store.grants(Some(&entry.project), Utc::now())?;
                grants.retain(|grant| grant.reaches(&action, digest, entry.task.as_deref()));
                // A grant for a number of uses is meant for the calls to come.
                grants.retain(|grant| grant.term.uses_left.is_none());
                let is_granted = rules.granted(&action, &nothing_spent, &grants).is_some();
                Ok(is_granted.then_some((Reply::Yes, None)))
            }
        }
    }

    fn rules_for_waiting(&self, entry: &Entry, step: &EntryStep) -> Result<InForce, OwnerError> {
        let mut project = self.project_around(&entry.directory)?;
        for folder in std::iter::once(&entry.project).chain(&step.writes) {
            project.extend_to(folder, &self.store)?;
        }
        // A worktree that merely lags behind has no objection of its own to what the owner has just accepted.
        for layer in &mut project.layers {
            if let Some(disk) = &layer.disk
                && layer.file.path != layer.file.key
                && self.store.was_ever_accepted(&layer.file.key, disk)?
            {
                layer.disk = layer.accepted_sources().cloned();
            }
        }
        Ok(project.in_force(today()))
    }
}

/// For the end of a sentence about what was saved or granted. It is empty if no ask was settled.
pub fn settled_clause(settled: usize) -> String {
    if settled == 0 {
        return String::new();
    }
    format!(", which settled {}", count(settled, "waiting ask"))
}
