//! Runs a pack against a policy.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Pack;
use crate::base::Keyword;
use crate::rules::compare::{Direction, Flip};
use crate::rules::policy::{Categories, Category, Context, Policy, Scope, Verdict};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PackResult {
    /// How many cases gave every expected verdict.
    pub passed: usize,
    pub failed: usize,
    /// Every step with another verdict than expected, looser ones first.
    pub flips: Vec<Flip>,
    pub cases: Vec<CaseResult>,
    pub untested_categories: Vec<Category>,
    /// The lines of the rules that no step brought into play.
    pub unreached_lines: Vec<usize>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CaseResult {
    pub id: String,
    pub label: String,
    /// `same` if the case passes.
    pub direction: Direction,
    /// What each step got.
    pub verdicts: Vec<Verdict>,
}

impl PackResult {
    pub fn loosens(&self) -> bool {
        self.flips
            .iter()
            .any(|flip| flip.direction == Direction::Looser)
    }

    /// Two packs as one: what either tests is tested.
    pub fn and(mut self, other: Self) -> Self {
        self.passed += other.passed;
        self.failed += other.failed;
        self.flips.extend(other.flips);
        self.flips.sort_by_key(|flip| flip.direction);
        self.cases.extend(other.cases);
        self.untested_categories
            .retain(|category| other.untested_categories.contains(category));
        self.unreached_lines
            .retain(|line| other.unreached_lines.contains(line));
        self
    }

    /// `11 of 12 pass`.
    pub fn summary(&self) -> String {
        format!("{} of {} pass", self.passed, self.passed + self.failed)
    }
}

impl Pack {
    pub fn run(&self, policy: &Policy) -> PackResult {
        let (mut flips, mut cases) = (Vec::new(), Vec::new());
        let (mut tested, mut reached) = (Categories::default(), HashSet::new());
        for case in &self.cases {
            let (mut direction, mut verdicts) = (Direction::Same, Vec::new());
            for expectation in &case.steps {
                let action = &expectation.action;
                tested = tested.union(policy.categories_of(&action.step));
                let verdict = policy
                    .tally_with(&action.step, Context::InPlan, |line| reached.extend([line]))
                    .verdict;
                let in_play = policy
                    .rules
                    .scope
                    .iter()
                    .filter(|line| !action.step.items(line.kind).is_empty());
                reached.extend(in_play.map(|line| line.place.line));
                verdicts.push(verdict);
                direction = direction.and(Direction::of(expectation.expect, verdict));
                if verdict != expectation.expect {
                    let judgement = policy.judge_in(&action.step, Context::InPlan);
                    let flip = Flip::new(
                        action.label.clone(),
                        expectation.expect,
                        action.clone(),
                        &judgement,
                    );
                    flips.push(Flip {
                        case: Some(case.id.clone()),
                        ..flip
                    });
                }
            }
            cases.push(CaseResult {
                id: case.id.clone(),
                label: case.label.clone(),
                direction,
                verdicts,
            });
        }
        flips.sort_by_key(|flip| flip.direction);

        let rules = &policy.rules;
        let scope = rules
            .scope
            .iter()
            .filter(|line| line.scope != Scope::Any)
            .map(|line| line.place);
        let places = rules
            .permissions
            .iter()
            .map(|rule| rule.place)
            .chain(rules.escalations.iter().map(|rule| rule.place));
        let limits = rules
            .limits
            .iter()
            .filter(|limit| !limit.categories.is_empty() && !limit.categories.overlaps(tested));
        let lines = places
            .chain(scope)
            .chain(limits.map(|limit| limit.place))
            .map(|place| place.line);
        let mut unreached_lines: Vec<_> = lines.filter(|line| !reached.contains(line)).collect();
        unreached_lines.sort_unstable();
        unreached_lines.dedup();

        let passed = cases
            .iter()
            .filter(|case| case.direction == Direction::Same)
            .count();
        let untested_categories = Category::ALL
            .iter()
            .copied()
            .filter(|category| !tested.contains(*category))
            .collect();
        PackResult {
            passed,
            failed: cases.len() - passed,
            flips,
            cases,
            untested_categories,
            unreached_lines,
        }
    }
}
