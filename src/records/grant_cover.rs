//! Decides whether grants answer an ask. They do if the step needs no yes once the tags that they cover are taken away.
//!
//! A grant must never lift a block, a limit or a doubt.

use crate::base::Keyword;
use crate::records::{Grant, GrantId};
use crate::rules::in_force::{InForce, SpendTotals};
use crate::rules::policy::{
    Action, Category, Fact, Judgement, Reason, ScopeItem, ScopeKind, Step, Tag, Verdict,
};

impl InForce {
    /// Returns the grants that are needed and the judgement of what they leave, or `None` if the owner must still be
    /// asked. `grants` are those that reach the action.
    pub fn granted(
        &self,
        action: &Action,
        totals: &SpendTotals,
        grants: &[Grant],
    ) -> Option<(Vec<GrantId>, Judgement)> {
        let step = &action.step;
        // The owner gave the grant without seeing this doubt or this crossed limit.
        if step.unsure || self.versions().any(|layer| layer.crosses_a_limit(step)) {
            return None;
        }
        // An allowed step must not use up a grant, and a blocked one must stay blocked.
        if self.judge(step, totals).verdict != Verdict::NeedsApproval {
            return None;
        }

        let mut needed: Vec<&Grant> = grants.iter().collect();
        let mut judgement = self.judge(&uncovered_part(action, &needed), totals);
        if judgement.verdict != Verdict::Allowed {
            return None;
        }
        // Leave out each grant that the rest can do without, so that its uses are not spent for nothing.
        for candidate in grants {
            let others: Vec<&Grant> = needed
                .iter()
                .copied()
                .filter(|grant| grant.id != candidate.id)
                .collect();
            let without_candidate = self.judge(&uncovered_part(action, &others), totals);
            if without_candidate.verdict == Verdict::Allowed {
                needed = others;
                judgement = without_candidate;
            }
        }

        for grant in &needed {
            let citation = format!("grant {}: {grant}", grant.id.0);
            judgement = judgement.raised_by(Reason::new(Verdict::Allowed, citation));
        }
        let ids = needed.iter().map(|grant| grant.id).collect();
        Some((ids, judgement))
    }

    /// What a grant must name to answer this ask: each part of the step that would ask by itself.
    pub fn asking_part(&self, step: &Step) -> Step {
        let categories = step
            .categories
            .iter()
            .filter(|category| !self.allows_alone(&category_alone(step, *category)));
        let mut part = Step::new(categories);
        part.amount = if part.categories.contains(Category::Spend) {
            step.amount
        } else {
            None
        };
        for &kind in ScopeKind::ALL {
            for item in step.items(kind) {
                if !self.allows_alone(&Step::routine().with_item(kind, item.clone())) {
                    part = part.with_item(kind, item.clone());
                }
            }
        }
        part
    }

    /// Whether the step is allowed when nothing has been spent before it.
    fn allows_alone(&self, step: &Step) -> bool {
        self.judge(step, &SpendTotals::default()).verdict == Verdict::Allowed
    }
}

/// One category of a step as a step of its own. The amount goes with `spend`.
fn category_alone(step: &Step, category: Category) -> Step {
    let mut alone = Step::new([category]);
    if category == Category::Spend {
        alone.amount = step.amount;
    }
    alone
}

/// The action's step without the categories, domains and data that the grants cover.
fn uncovered_part(action: &Action, grants: &[&Grant]) -> Step {
    let step = &action.step;
    let categories = step
        .categories
        .iter()
        .filter(|category| !is_category_covered(*category, action, grants));
    let mut rest = Step::new(categories);
    rest.minutes = step.minutes;
    // A house rule that asks must still be heard, or any grant at all would silence it.
    rest.call = step.call.clone();
    // A step whose categories are all covered must not be judged as one that was never tagged.
    rest.routine = step.routine || !step.categories.is_empty();

    let is_spend_covered = step.categories.contains(Category::Spend)
        && is_category_covered(Category::Spend, action, grants);
    rest.amount = if is_spend_covered { None } else { step.amount };

    for &kind in ScopeKind::ALL {
        for item in step.items(kind) {
            if !is_item_covered(kind, item, action, grants) {
                rest = rest.with_item(kind, item.clone());
            }
        }
    }
    rest
}

/// Whether a grant names the category, and every tag that earned it is covered. A step that an agent tagged itself has
/// no such tags, so naming is enough there.
fn is_category_covered(category: Category, action: &Action, grants: &[&Grant]) -> bool {
    let is_named = grants
        .iter()
        .any(|grant| grant.covers.categories.contains(category));
    let mut tags = action
        .tags
        .iter()
        .filter(|tag| tag.fact == Fact::Category(category));
    is_named && tags.all(|tag| is_tag_covered(tag, grants))
}

/// The same as [`is_category_covered`], for a domain or a kind of data.
fn is_item_covered(kind: ScopeKind, item: &ScopeItem, action: &Action, grants: &[&Grant]) -> bool {
    let is_named = grants
        .iter()
        .any(|grant| grant.covers.items(kind).contains(item));
    let mut tags = action
        .tags
        .iter()
        .filter(|tag| is_about_item(&tag.fact, kind, item));
    is_named && tags.all(|tag| is_tag_covered(tag, grants))
}

fn is_tag_covered(tag: &Tag, grants: &[&Grant]) -> bool {
    grants.iter().any(|grant| grant.covers_tag(tag))
}

fn is_about_item(fact: &Fact, kind: ScopeKind, item: &ScopeItem) -> bool {
    let name = match fact {
        Fact::Domain(name) if kind == ScopeKind::Domains => name,
        Fact::Data(name) if kind == ScopeKind::Data => name,
        _ => return false,
    };
    ScopeItem::in_step(kind, name).is_ok_and(|tagged| tagged == *item)
}
