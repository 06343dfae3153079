//! Whether standing yeses answer an ask: they do if the step, less the tags that they cover, needs none.

use crate::base::Keyword;
use crate::records::{Grant, GrantId};
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{
    Action, Category, Fact, Judgement, Reason, ScopeItem, ScopeKind, Step, Verdict,
};

impl InForce {
    /// The grants that are needed, and the judgement of what they leave. `grants` are those that reach the action.
    pub fn granted(
        &self,
        action: &Action,
        standing: &SpendTotals,
        grants: &[Grant],
    ) -> Option<(Vec<GrantId>, Judgement)> {
        let step = &action.step;
        let is_beyond_grants =
            step.unsure || self.readings().any(|reading| reading.crosses_a_limit(step));
        if is_beyond_grants || self.judge(step, standing).verdict != Verdict::NeedsApproval {
            return None;
        }
        let judge = |grants: &[&Grant]| {
            Some(self.judge(&uncovered(action, grants), standing))
                .filter(|left| left.verdict == Verdict::Allowed)
        };
        let mut needed: Vec<_> = grants.iter().collect();
        judge(&needed)?;
        // So that a grant with few uses is not used up by what another covers.
        for spare in grants {
            let others: Vec<_> = needed
                .iter()
                .copied()
                .filter(|grant| grant.id != spare.id)
                .collect();
            needed = if judge(&others).is_some() {
                others
            } else {
                needed
            };
        }
        let cite = |judgement: Judgement, grant: &&Grant| {
            judgement.raised_by(Reason::new(
                Verdict::Allowed,
                format!("grant {}: {grant}", grant.id.0),
            ))
        };
        Some((
            needed.iter().map(|grant| grant.id).collect(),
            needed.iter().fold(judge(&needed)?, cite),
        ))
    }

    /// What a grant must name to answer this ask: each part of the step that would ask by itself.
    pub fn asking_part(&self, step: &Step) -> Step {
        let asks =
            |part: &Step| self.judge(part, &SpendTotals::default()).verdict != Verdict::Allowed;
        let alone = |category: &Category| Step {
            amount: step.amount.filter(|_| *category == Category::Spend),
            ..Step::new([*category])
        };
        let mut part = Step::new(
            step.categories
                .iter()
                .filter(|category| asks(&alone(category))),
        );
        part.amount = step
            .amount
            .filter(|_| part.categories.contains(Category::Spend));
        let items = ScopeKind::ALL.iter().flat_map(|&kind| {
            step.items(kind)
                .iter()
                .map(move |item| (kind, item.clone()))
        });
        items
            .filter(|(kind, item)| asks(&Step::routine().with_item(*kind, item.clone())))
            .fold(part, |part, (kind, item)| part.with_item(kind, item))
    }
}

fn uncovered(action: &Action, grants: &[&Grant]) -> Step {
    let step = &action.step;
    // Something that no tag earned, as when an agent tagged its own step, is covered by being named.
    let is_covered = |is_it: &dyn Fn(&Fact) -> bool, is_named: &dyn Fn(&Step) -> bool| {
        let mut tags = action.tags.iter().filter(|tag| is_it(&tag.fact));
        grants.iter().any(|grant| is_named(&grant.covers))
            && tags.all(|tag| grants.iter().any(|grant| grant.covers_tag(tag)))
    };
    let remains = |category: &Category| {
        !is_covered(&|fact| *fact == Fact::Category(*category), &|covers| {
            covers.categories.contains(*category)
        })
    };
    let mut left = Step {
        minutes: step.minutes,
        ..Step::new(step.categories.iter().filter(remains))
    };
    left.routine = step.routine || !step.categories.is_empty();
    left.amount = step
        .amount
        .filter(|_| !step.categories.contains(Category::Spend) || remains(&Category::Spend));
    for &kind in ScopeKind::ALL {
        for item in step.items(kind) {
            let is_it = |fact: &Fact| match (fact, kind) {
                (Fact::Domain(name), ScopeKind::Domains) | (Fact::Data(name), ScopeKind::Data) => {
                    ScopeItem::in_step(kind, name).as_ref() == Ok(item)
                }
                _ => false,
            };
            if !is_covered(&is_it, &|covers| covers.items(kind).contains(item)) {
                left = left.with_item(kind, item.clone());
            }
        }
    }
    left
}
