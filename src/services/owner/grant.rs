//! Giving and ending standing yeses.

use chrono::Utc;

use super::{Owner, OwnerError};
use crate::platform::project::today;
use crate::platform::store::Durability;
use crate::records::{EntryId, Extent, Grant, GrantId, Term};
use crate::rules::in_force::SpendTotals;
use crate::rules::policy::{Category, Step};

impl Owner {
    /// The grants that would answer this ask from now on, the narrowest first.
    pub fn grants_for(&self, id: EntryId) -> Result<Vec<Grant>, OwnerError> {
        let Some(entry) = self.store.entry(id)? else {
            return Err(OwnerError::NotFound(
                "there is no such ask: `alignment queue` lists them".into(),
            ));
        };
        let step = match entry.steps.first() {
            Some(step) if !entry.is_plan => step,
            _ => {
                return Err(OwnerError::Refused(
                    "a plan is answered step by step, and cannot be granted".into(),
                ));
            }
        };
        let action = step.action(&entry.agent);
        let rules = self.project_around(&entry.directory)?.in_force(today());
        let asking = rules.asking_part(&action.step);
        let extents = [
            Extent::command_of(step),
            Extent::programs_of(&action, &asking),
            Some(Extent::Category),
        ];

        let mut grants = Vec::new();
        for extent in extents.into_iter().flatten() {
            let grant = Grant {
                id: GrantId::default(),
                project: entry.project.clone(),
                covers: covered_by(&extent, &asking),
                extent,
                term: Term::default(),
            };
            // The owner must not be offered a grant after which the same call would ask again.
            if rules
                .granted(
                    &action,
                    &SpendTotals::default(),
                    std::slice::from_ref(&grant),
                )
                .is_some()
            {
                grants.push(grant);
            }
        }
        if grants.is_empty() {
            return Err(OwnerError::Refused(
                "no grant can cover this: it is blocked, unsure or untagged, or it crosses a limit"
                    .into(),
            ));
        }
        Ok(grants)
    }

    /// Stores a grant, and returns it with its id.
    pub fn grant(&self, grant: Grant) -> Result<Grant, OwnerError> {
        // With no amount, the owner would not have said how much they agree to.
        if grant.covers.categories.contains(Category::Spend) && grant.covers.amount.is_none() {
            return Err(OwnerError::Invalid(
                "a grant to spend needs the most that one use may spend: add --amount".into(),
            ));
        }
        Ok(self
            .store
            .write(Durability::Full, || self.store.add_grant(grant, Utc::now()))?)
    }

    /// Ends a grant that still holds.
    pub fn revoke(&self, id: GrantId) -> Result<(), OwnerError> {
        let was_revoked = self
            .store
            .write(Durability::Full, || self.store.revoke_grant(id))?;
        if !was_revoked {
            return Err(OwnerError::NotFound(format!(
                "no grant {} holds: `alignment grant list` shows them",
                id.0
            )));
        }
        Ok(())
    }
}

/// What a grant of this extent names. One for whole categories leaves out the ask's domains and data.
fn covered_by(extent: &Extent, asking: &Step) -> Step {
    if *extent == Extent::Category {
        Step {
            amount: asking.amount,
            ..Step::new(asking.categories.iter())
        }
    } else {
        asking.clone()
    }
}
