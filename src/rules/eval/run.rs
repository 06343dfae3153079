//! Runs a pack against a policy.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Case, Expectation, Pack, TagExample};
use crate::base::Keyword;
use crate::rules::Part;
use crate::rules::compare::{Direction, Flip};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Categories, Category, Context, Policy, Rules, Scope, Step, Verdict};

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
    /// Whether any step got a looser verdict than expected.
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
    /// Judges every step by the version as written, and compares the verdicts with the expected ones.
    pub fn run(&self, version: &ParsedLayer, tag: TagExample) -> PackResult {
        let policy = self.under(version.policy(), &version.choices);
        let mut run = PackRun {
            version,
            tag,
            policy: &policy,
            flips: Vec::new(),
            tested: Categories::default(),
            reached_lines: HashSet::new(),
        };
        let mut cases = Vec::new();
        for case in &self.cases {
            cases.push(run.judge_case(case));
        }
        run.flips.sort_by_key(|flip| flip.direction);

        let passed = cases
            .iter()
            .filter(|case| case.direction == Direction::Same)
            .count();
        let untested_categories = Category::ALL
            .iter()
            .copied()
            .filter(|category| !run.tested.contains(*category))
            .collect();
        let unreached_lines = run.unreached_lines(&policy.rules);
        PackResult {
            passed,
            failed: cases.len() - passed,
            flips: run.flips,
            cases,
            untested_categories,
            unreached_lines,
        }
    }
}

/// What the cases that were judged so far have shown.
struct PackRun<'a> {
    version: &'a ParsedLayer,
    tag: TagExample,
    /// The version's policy under the pack's settings.
    policy: &'a Policy,
    flips: Vec<Flip>,
    tested: Categories,
    reached_lines: HashSet<usize>,
}

impl PackRun<'_> {
    fn judge_case(&mut self, case: &Case) -> CaseResult {
        let mut direction = Direction::Same;
        let mut verdicts = Vec::new();
        for expectation in &case.steps {
            let verdict = match expectation.call {
                Some(_) => self.judge_call(expectation),
                None => self.judge_step(&expectation.action.step),
            };
            verdicts.push(verdict);
            direction = direction.and(Direction::of(expectation.expect, verdict));
            if verdict != expectation.expect {
                let (action, judgement) = expectation.judge(self.version, self.policy, self.tag);
                let mut flip =
                    Flip::new(action.label.clone(), expectation.expect, action, &judgement);
                flip.call.clone_from(&expectation.call);
                flip.case = Some(case.id.clone());
                self.flips.push(flip);
            }
        }
        CaseResult {
            id: case.id.clone(),
            label: case.label.clone(),
            direction,
            verdicts,
        }
    }

    fn judge_call(&mut self, expectation: &Expectation) -> Verdict {
        let (action, judgement) = expectation.judge(self.version, self.policy, self.tag);
        self.tested = self.tested.union(action.step.categories);
        let in_the_file = judgement
            .reasons
            .iter()
            .filter(|reason| reason.part() == Part::Rules);
        self.reached_lines
            .extend(in_the_file.filter_map(|reason| reason.line));
        judgement.verdict
    }

    /// Gives the step's verdict, and notes the categories and lines that it brings into play.
    fn judge_step(&mut self, step: &Step) -> Verdict {
        let policy = self.policy;
        self.tested = self.tested.union(policy.categories_of(step));
        // An item that is in scope cites no line, but it has still tested that line.
        for line in &policy.rules.scope {
            if !step.items(line.kind).is_empty() {
                self.reached_lines.insert(line.place.line);
            }
        }
        let tally = policy.tally_with(step, Context::InPlan, |line| {
            self.reached_lines.insert(line);
        });
        tally.verdict
    }

    fn unreached_lines(&self, rules: &Rules) -> Vec<usize> {
        let mut lines: Vec<_> = rules
            .permissions
            .iter()
            .map(|rule| rule.place.line)
            .collect();
        lines.extend(rules.escalations.iter().map(|rule| rule.place.line));
        for rule in &rules.scope {
            if rule.scope != Scope::Any {
                lines.push(rule.place.line);
            }
        }
        for limit in &rules.limits {
            if !limit.categories.is_empty() && !limit.categories.overlaps(self.tested) {
                lines.push(limit.place.line);
            }
        }
        lines.retain(|line| !self.reached_lines.contains(line));
        lines.sort_unstable();
        lines.dedup();
        lines
    }
}
