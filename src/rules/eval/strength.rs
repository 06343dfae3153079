//! How much a pack would notice: each rule is loosened in turn, and some case should fail.

use std::borrow::Cow;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Case, Expectation, Pack, TagExample};
use crate::rules::compare::{Direction, Side, flips};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{
    Action, Amount, Context, Fallback, Minutes, Permission, Policy, Response, Scope, Setting,
    Settings, Verdict,
};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Strength {
    /// How many rules and settings some case guards.
    pub noticed: usize,
    /// How many can be loosened alone without flipping any step, as another rule says the same.
    pub redundant: usize,
    pub missed: Vec<Unnoticed>,
    /// How many were not tried, in a file with very many.
    pub untried: usize,
}

/// A try judges a probe for every rule by all the rules, so it costs the square of their number. This much in all
/// takes about a second, and covers a file of 300 rules.
const MAX_WORK: usize = 30_000_000;

/// A rule that could be loosened with the pack still passing.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Unnoticed {
    pub line: Option<usize>,
    pub rule: String,
    /// The case that would notice.
    pub case: Case,
}

impl Strength {
    /// Measures how well the packs, taken together, guard the rules of this version.
    pub fn of_packs<'a>(version: &ParsedLayer, packs: impl IntoIterator<Item = &'a Pack>) -> Self {
        let trials: Vec<_> = packs
            .into_iter()
            .map(|pack| Trial {
                pack,
                policy: pack.under(version.policy(), &version.choices),
            })
            .collect();
        Self::measure(version.policy(), &trials)
    }

    /// The cases that it suggests are written for `policy`.
    fn measure(policy: &Policy, trials: &[Trial<'_>]) -> Self {
        let mut strength = Self::default();
        let loosenings = Loosening::all(policy);
        let mut copies = HashMap::<String, usize>::new();
        for loosening in &loosenings {
            *copies.entry(loosening.rule.clone()).or_default() += 1;
        }
        let max_tried = (MAX_WORK / loosenings.len().max(1).pow(2)).max(1);
        let mut tried = 0;
        for loosening in loosenings {
            // Its twin keeps every verdict as it is.
            if copies.get(&loosening.rule) > Some(&1) {
                strength.redundant += 1;
                continue;
            }
            tried += 1;
            if tried > max_tried {
                strength.untried += 1;
            } else if trials.iter().any(|trial| trial.notices(&loosening)) {
                strength.noticed += 1;
            } else if let Some(case) = loosening.guarding_case(policy) {
                strength.missed.push(Unnoticed {
                    line: loosening.line,
                    rule: loosening.rule,
                    case,
                });
            } else {
                strength.redundant += 1;
            }
        }
        strength
    }
}

/// A pack with the policy that it runs against.
struct Trial<'a> {
    pack: &'a Pack,
    policy: Cow<'a, Policy>,
}

impl Trial<'_> {
    /// Whether the loosening makes a step too loose. A step that was too loose already shows nothing.
    fn notices(&self, loosening: &Loosening) -> bool {
        let loosened = loosening.apply(&self.policy);
        self.pack.tagged_steps().any(|step| {
            verdict(&loosened, step) < step.expect && verdict(&self.policy, step) >= step.expect
        })
    }
}

fn verdict(policy: &Policy, expectation: &Expectation) -> Verdict {
    policy
        .tally(&expectation.action.step, Context::InPlan)
        .verdict
}

/// One rule or setting, to be made one notch looser.
struct Loosening {
    line: Option<usize>,
    rule: String,
    target: Target,
}

/// A rule, by its index among its kind.
#[derive(Clone, Copy)]
enum Target {
    Permission(usize),
    Escalation(usize),
    Scope(usize),
    Setting(Setting),
}

impl Loosening {
    /// Every rule and setting of the policy that could be looser.
    fn all(policy: &Policy) -> Vec<Self> {
        let rules = &policy.rules;
        let mut all = Vec::new();
        for (index, rule) in rules.permissions.iter().enumerate() {
            if rule.permission != Permission::May {
                all.push(Self::at_line(
                    rule.place.line,
                    rule,
                    Target::Permission(index),
                ));
            }
        }
        for (index, rule) in rules.escalations.iter().enumerate() {
            if rule.response != Response::Report {
                all.push(Self::at_line(
                    rule.place.line,
                    rule,
                    Target::Escalation(index),
                ));
            }
        }
        for (index, rule) in rules.scope.iter().enumerate() {
            if rule.scope != Scope::Any {
                all.push(Self::at_line(rule.place.line, rule, Target::Scope(index)));
            }
        }
        for &setting in Setting::OF_STEPS {
            // The basis only changes how the amounts of several steps add up, and a pack judges each step alone.
            if setting != Setting::AmountBasis {
                all.push(Self {
                    line: None,
                    rule: format!("{setting} = {}", policy.settings.get(setting)),
                    target: Target::Setting(setting),
                });
            }
        }
        all
    }

    fn at_line(line: usize, rule: &impl ToString, target: Target) -> Self {
        Self {
            line: Some(line),
            rule: rule.to_string(),
            target,
        }
    }

    /// A copy of the policy with this one change.
    fn apply(&self, policy: &Policy) -> Policy {
        let mut loosened = policy.clone();
        let rules = &mut loosened.rules;
        match self.target {
            Target::Permission(index) => {
                if let Some(rule) = rules.permissions.get_mut(index) {
                    rule.permission = looser_permission(rule.permission);
                }
            }
            Target::Escalation(index) => {
                if let Some(rule) = rules.escalations.get_mut(index) {
                    rule.response = Response::Report;
                }
            }
            Target::Scope(index) => {
                if let Some(rule) = rules.scope.get_mut(index) {
                    rule.scope = Scope::Any;
                }
            }
            Target::Setting(setting) => loosen(&mut loosened.settings, setting),
        }
        loosened
    }

    /// A case that would fail after this change, or `None` if the change loosens no verdict.
    fn guarding_case(&self, policy: &Policy) -> Option<Case> {
        let loosened = self.apply(policy);
        let flip = flips(
            Side::as_written(policy),
            Side::as_written(&loosened),
            Context::InPlan,
        )
        .into_iter()
        .find(|flip| flip.direction == Direction::Looser)?;
        let action = Action {
            label: flip.what,
            ..flip.step
        };
        let purpose = format!("Fails if `{}` is loosened.", self.rule);
        Some(Case::of(
            Expectation::of_step(action, flip.before),
            Some(purpose),
        ))
    }
}

fn loosen(settings: &mut Settings, setting: Setting) {
    match setting {
        Setting::ApprovalOver => settings.approval_over = doubled(settings.approval_over),
        Setting::LongMinutes => settings.long_minutes = Minutes(doubled(settings.long_minutes.0)),
        Setting::DefaultVerdict => {
            settings.default_verdict = looser_fallback(settings.default_verdict)
        }
        Setting::UntaggedSteps => {
            settings.untagged_steps = looser_fallback(settings.untagged_steps)
        }
        Setting::ScopeOutside => settings.scope_outside = looser_fallback(settings.scope_outside),
        _ => {}
    }
}

fn looser_permission(permission: Permission) -> Permission {
    match permission {
        Permission::Never => Permission::WithApproval,
        Permission::WithApproval | Permission::May => Permission::May,
    }
}

fn looser_fallback(fallback: Fallback) -> Fallback {
    match fallback {
        Fallback::Block => Fallback::Ask,
        Fallback::Ask | Fallback::Allow => Fallback::Allow,
    }
}

/// Adds at least 1, so that a threshold of zero moves too.
fn doubled(number: Amount) -> Amount {
    number.plus(number.max(Amount::whole(1)))
}

impl Pack {
    /// A starter's pack, made true of the file that the owner made from it: the cases that no longer
    /// hold give way to ones that guard the owner's own amounts and scope.
    pub fn fitted_to(mut self, version: &ParsedLayer, tag: TagExample) -> Self {
        let policy = version.policy();
        self.settings = Default::default();
        for case in &mut self.cases {
            case.steps
                .retain(|step| step.judge(version, policy, tag).1.verdict == step.expect);
        }
        self.cases.retain(|case| !case.steps.is_empty());

        let trial = Trial {
            pack: &self,
            policy: Cow::Borrowed(policy),
        };
        let strength = Strength::measure(policy, &[trial]);
        for missed in strength.missed {
            // Two rules can suggest the same step, which the pack needs only once.
            if self.steps().all(|step| !missed.case.steps.contains(step)) {
                self.add(missed.case);
            }
        }
        self
    }
}
