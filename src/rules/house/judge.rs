//! What the house rules of one file say about a step.

use std::borrow::Cow;
use std::path::Path;

use super::matching::{Match, Subject};
use super::{Condition, HouseRule, HouseRules};
use crate::rules::Part;
use crate::rules::policy::{
    CallPart, Categories, Category, Lift, Permission, Reason, Step, Verdict,
};

/// The asks of the rules file that no longer count, and a reason for each house rule that applied.
#[derive(Debug, Default)]
pub struct Ruling {
    pub lift: Lift,
    pub reasons: Vec<Reason>,
}

impl HouseRules {
    /// `folder` is that of the rules file, from the root of the working tree.
    pub fn judge(&self, step: &Step, folder: &Path) -> Ruling {
        let mut ruling = Ruling::default();
        if self.rules.is_empty() {
            return ruling;
        }
        let parts = parts_of(step);
        let mut subjects = Vec::new();
        for part in parts.iter() {
            subjects.push(Subject {
                call: &step.call,
                part,
                folder,
            });
        }
        self.lift(step, &subjects, &mut ruling);
        for rule in self
            .rules
            .iter()
            .filter(|rule| rule.verdict != Permission::May)
        {
            match subjects.iter().map(|subject| subject.matches(rule)).max() {
                Some(Match::Yes) => ruling.reasons.push(cite(rule, rule.verdict.into(), "")),
                Some(Match::Unreadable) => {
                    let doubt = "the call does not show whether this applies: ";
                    ruling
                        .reasons
                        .push(cite(rule, Verdict::NeedsApproval, doubt));
                }
                Some(Match::No) | None => {}
            }
        }
        ruling
    }

    fn lift(&self, step: &Step, subjects: &[Subject<'_>], ruling: &mut Ruling) {
        let mut covered = Categories::default();
        let mut uncovered = Categories::default();
        let mut covering: Vec<(&HouseRule, Categories)> = Vec::new();
        for subject in subjects {
            let mut of_part = Categories::default();
            for rule in self.with_verdict(Permission::May) {
                let by_rule = subject.covered_by(rule);
                if !by_rule.is_empty() {
                    of_part = of_part.union(by_rule);
                    covering.push((rule, by_rule));
                }
            }
            covered = covered.union(of_part);
            uncovered = uncovered.union(subject.part.categories().without_all(of_part));
        }
        // The minutes belong to the whole call, so another part may be the one that takes long.
        if step.minutes.is_some() {
            uncovered = uncovered.with(Category::LongRunning);
        }
        ruling.lift.categories = covered.without_all(uncovered);
        covering.retain(|(_, categories)| categories.overlaps(ruling.lift.categories));

        let mut lifting: Vec<&HouseRule> = covering.into_iter().map(|(rule, _)| rule).collect();
        if step.categories.is_empty() && !step.routine {
            let mut rules = self.with_verdict(Permission::May);
            let naming = rules.find(|rule| names_the_tool(rule, subjects));
            ruling.lift.is_for_untagged = naming.is_some();
            lifting.extend(naming);
        }
        lifting.sort_by_key(|rule| rule.place.line);
        lifting.dedup_by_key(|rule| rule.place.line);
        ruling.reasons.extend(
            lifting
                .into_iter()
                .map(|rule| cite(rule, Verdict::Allowed, "")),
        );
    }
}

fn names_the_tool(rule: &HouseRule, subjects: &[Subject<'_>]) -> bool {
    rule.has(Condition::Mcp)
        && subjects
            .iter()
            .all(|subject| subject.is_named_by(rule) && subject.has_only_paths_of(rule))
}

/// A step that an agent tagged itself is one part, of which only the domains are known.
pub(super) fn parts_of(step: &Step) -> Cow<'_, [CallPart]> {
    if !step.call.has_no_parts() {
        return Cow::Borrowed(&step.call.parts);
    }
    Cow::Owned(vec![CallPart {
        domains: step.domains.iter().map(ToString::to_string).collect(),
        earns: step.categories,
        ..CallPart::default()
    }])
}

fn cite(rule: &HouseRule, verdict: Verdict, preface: &str) -> Reason {
    let text = match &rule.why {
        Some(why) => format!("{preface}{why} [{rule}]"),
        None => format!("{preface}{rule}"),
    };
    Reason::new(verdict, text)
        .at(rule.place.line)
        .in_part(Part::House)
}
