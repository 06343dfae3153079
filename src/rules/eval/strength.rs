//! How much a pack would notice: each rule is loosened in turn, and some case should fail.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Case, Expectation, Pack};
use crate::rules::compare::{Direction, Side, flips};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{
    Action, Amount, Context, Fallback, Minutes, Permission, Policy, Response, Scope, Setting,
    Settings,
};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Strength {
    /// How many rules and settings some case guards.
    pub noticed: usize,
    /// How many can be loosened alone without flipping any step, as another rule says the same.
    pub redundant: usize,
    pub missed: Vec<Unnoticed>,
}

/// A rule that could be loosened with the pack still passing.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Unnoticed {
    pub line: Option<usize>,
    pub rule: String,
    /// The case that would notice.
    pub case: Case,
}

impl Strength {
    pub fn of_packs<'a>(reading: &ParsedLayer, packs: impl IntoIterator<Item = &'a Pack>) -> Self {
        let runs: Vec<_> = packs
            .into_iter()
            .map(|pack| (pack, pack.under(reading.policy(), &reading.choices)))
            .collect();
        Self::of(
            reading.policy(),
            &runs
                .iter()
                .map(|(pack, policy)| (*pack, &**policy))
                .collect::<Vec<_>>(),
        )
    }

    /// For several packs together, each with the policy that it runs against. New cases are for `policy`.
    fn of(policy: &Policy, packs: &[(&Pack, &Policy)]) -> Self {
        let verdict = |policy: &Policy, step: &Expectation| {
            policy.tally(&step.action.step, Context::InPlan).verdict
        };
        let mut strength = Self::default();
        for loosening in Loosening::all(policy) {
            let notices = |(pack, policy): &(&Pack, &Policy)| {
                let loosened = loosening.apply(policy);
                pack.steps().any(|step| {
                    verdict(&loosened, step) < step.expect && verdict(policy, step) >= step.expect
                })
            };
            if packs.iter().any(notices) {
                strength.noticed += 1;
                continue;
            }
            let found = flips(
                Side::as_written(policy),
                Side::as_written(&loosening.apply(policy)),
                Context::InPlan,
            );
            let Some(flip) = found
                .into_iter()
                .find(|flip| flip.direction == Direction::Looser)
            else {
                strength.redundant += 1;
                continue;
            };
            let why = format!("Fails if `{}` is loosened.", loosening.rule);
            let case = Case::of(
                Action {
                    label: flip.what,
                    ..flip.step
                },
                flip.before,
                Some(why),
            );
            strength.missed.push(Unnoticed {
                line: loosening.line,
                rule: loosening.rule,
                case,
            });
        }
        strength
    }
}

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
    fn all(policy: &Policy) -> Vec<Self> {
        let rules = &policy.rules;
        let at = |line, rule: &dyn ToString, target| Self {
            line: Some(line),
            rule: rule.to_string(),
            target,
        };
        let permissions = rules
            .permissions
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.permission != Permission::May);
        let escalations = rules
            .escalations
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.response != Response::Report);
        let scope = rules
            .scope
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.scope != Scope::Any);
        let settings = Setting::OF_STEPS
            .iter()
            .filter(|setting| **setting != Setting::AmountBasis);
        let setting = |&s: &Setting| Self {
            line: None,
            rule: format!("{s} = {}", policy.settings.get(s)),
            target: Target::Setting(s),
        };
        permissions
            .map(|(index, rule)| at(rule.place.line, rule, Target::Permission(index)))
            .chain(
                escalations
                    .map(|(index, rule)| at(rule.place.line, rule, Target::Escalation(index))),
            )
            .chain(scope.map(|(index, rule)| at(rule.place.line, rule, Target::Scope(index))))
            .chain(settings.map(setting))
            .collect()
    }

    /// One notch looser.
    fn apply(&self, policy: &Policy) -> Policy {
        let mut loosened = policy.clone();
        let rules = &mut loosened.rules;
        match self.target {
            Target::Permission(index) => {
                rules
                    .permissions
                    .get_mut(index)
                    .into_iter()
                    .for_each(|rule| {
                        rule.permission = if rule.permission == Permission::Never {
                            Permission::WithApproval
                        } else {
                            Permission::May
                        };
                    })
            }
            Target::Escalation(index) => rules
                .escalations
                .get_mut(index)
                .into_iter()
                .for_each(|rule| rule.response = Response::Report),
            Target::Scope(index) => rules
                .scope
                .get_mut(index)
                .into_iter()
                .for_each(|line| line.scope = Scope::Any),
            Target::Setting(setting) => loosen(&mut loosened.settings, setting),
        }
        loosened
    }
}

fn loosen(settings: &mut Settings, setting: Setting) {
    let notch = |fallback| {
        if fallback == Fallback::Block {
            Fallback::Ask
        } else {
            Fallback::Allow
        }
    };
    let doubled = |number: Amount| number.plus(number.max(Amount::whole(1)));
    match setting {
        Setting::ApprovalOver => settings.approval_over = doubled(settings.approval_over),
        Setting::LongMinutes => settings.long_minutes = Minutes(doubled(settings.long_minutes.0)),
        Setting::DefaultVerdict => settings.default_verdict = notch(settings.default_verdict),
        Setting::UntaggedSteps => settings.untagged_steps = notch(settings.untagged_steps),
        Setting::ScopeOutside => settings.scope_outside = notch(settings.scope_outside),
        _ => {}
    }
}

impl Pack {
    /// A starter's pack, made true of the file that the owner made from it: the cases that no longer
    /// hold give way to ones that guard the owner's own amounts and scope.
    pub fn fitted_to(mut self, policy: &Policy) -> Self {
        self.settings = Default::default();
        let holds = |step: &Expectation| {
            policy.tally(&step.action.step, Context::InPlan).verdict == step.expect
        };
        self.cases
            .iter_mut()
            .for_each(|case| case.steps.retain(holds));
        self.cases.retain(|case| !case.steps.is_empty());
        for missed in Strength::of(policy, &[(&self, policy)]).missed {
            if self.steps().all(|step| !missed.case.steps.contains(step)) {
                self.add(missed.case);
            }
        }
        self
    }
}
