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
        let refused = |why: &str| OwnerError::Refused(why.into());
        let entry = self.store.entry(id)?.ok_or_else(|| {
            OwnerError::NotFound("there is no such ask: `alignment queue` lists them".into())
        })?;
        let step = entry
            .steps
            .first()
            .filter(|_| !entry.is_plan)
            .ok_or_else(|| refused("a plan is answered step by step, and cannot be granted"))?;
        let action = step.action();
        let rules = self.project_around(&entry.directory)?.in_force(today());
        let covers = rules.asking_part(&action.step);
        let extents = [
            Extent::command_of(step),
            Extent::programs_of(&action, &covers),
            Some(Extent::Category),
        ];
        let grant = |extent: Extent| {
            let covers = if extent == Extent::Category {
                Step {
                    amount: covers.amount,
                    ..Step::new(covers.categories.iter())
                }
            } else {
                covers.clone()
            };
            Grant {
                id: GrantId::default(),
                project: entry.project.clone(),
                covers,
                extent,
                term: Term::default(),
            }
        };
        let answers = |grant: &Grant| {
            rules
                .granted(
                    &action,
                    &SpendTotals::default(),
                    std::slice::from_ref(grant),
                )
                .is_some()
        };
        let grants: Vec<_> = extents
            .into_iter()
            .flatten()
            .map(grant)
            .filter(answers)
            .collect();
        match grants.is_empty() {
            true => Err(refused(
                "no grant can cover this: it is blocked, unsure or untagged, or it crosses a limit",
            )),
            false => Ok(grants),
        }
    }

    pub fn grant(&self, grant: Grant) -> Result<Grant, OwnerError> {
        if grant.covers.categories.contains(Category::Spend) && grant.covers.amount.is_none() {
            return Err(OwnerError::Invalid(
                "a grant to spend needs the most that one use may spend: add --amount".into(),
            ));
        }
        Ok(self
            .store
            .write(Durability::Full, || self.store.add_grant(grant, Utc::now()))?)
    }

    pub fn revoke(&self, id: GrantId) -> Result<(), OwnerError> {
        let was_there = self
            .store
            .write(Durability::Full, || self.store.revoke_grant(id))?;
        was_there.then_some(()).ok_or_else(|| {
            OwnerError::NotFound(format!(
                "no grant {} holds: `alignment grant list` shows them",
                id.0
            ))
        })
    }
}
