//! A pack, as it is read and written.

use std::borrow::Cow;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{excerpt, thousands};
use crate::rules::policy::wire::{self, JsonError, Scalar};
use crate::rules::policy::{
    Action, Check, Choices, Policy, ScopeError, Settings, Verdict, WireStep,
};

const MAX_STEPS: usize = 10_000;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WirePack")]
pub struct Pack {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The settings that the cases assume. The caller's own override them.
    #[serde(skip_serializing_if = "Choices::is_empty")]
    pub settings: Choices,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Case {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub steps: Vec<Expectation>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WireStep")]
pub struct Expectation {
    #[serde(flatten)]
    pub action: Action,
    pub expect: Verdict,
}

/// The reason that well-formed JSON is not a usable pack.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("the step has no `expect`: add allowed, needs_approval or blocked")]
    NoExpectation,
    #[error(transparent)]
    Scope(#[from] ScopeError),
    #[error("case `{}` has no steps: add one, or remove the case", excerpt(.0))]
    EmptyCase(String),
    #[error("two cases have the id `{}`: rename one", excerpt(.0))]
    RepeatedId(String),
    #[error("the pack has no cases, so it would pass any file: add one")]
    NoCases,
    #[error("the pack has {} steps, and the limit is {}: split it", thousands(*.0), thousands(MAX_STEPS))]
    TooManySteps(usize),
}

impl TryFrom<WireStep> for Expectation {
    type Error = PackError;

    fn try_from(wire: WireStep) -> Result<Self, PackError> {
        let expect = wire.expect.ok_or(PackError::NoExpectation)?;
        let action = Action::try_from(wire)?;
        Ok(Self { action, expect })
    }
}

/// Cases whose steps each say what verdict they expect.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a pack, as an object with `cases`")]
struct WirePack {
    #[serde(alias = "role")]
    name: Option<String>,
    description: Option<String>,
    #[serde(default)]
    settings: Choices,
    cases: Vec<WireCase>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a case, as an object with `steps`")]
struct WireCase {
    id: Option<Scalar>,
    label: Option<String>,
    why: Option<String>,
    steps: Vec<Expectation>,
}

impl WireCase {
    /// `number` counts from 1, and names a case that has no id.
    fn into_case(self, number: usize) -> Result<Case, PackError> {
        let id = match self.id {
            Some(Scalar(id)) => id,
            None => format!("case-{number}"),
        };
        if self.steps.is_empty() {
            return Err(PackError::EmptyCase(id));
        }
        Ok(Case {
            label: self.label.unwrap_or_else(|| id.clone()),
            id,
            why: self.why,
            steps: self.steps,
        })
    }
}

impl TryFrom<WirePack> for Pack {
    type Error = PackError;

    fn try_from(wire: WirePack) -> Result<Self, PackError> {
        let mut cases = Vec::new();
        let mut ids = HashSet::new();
        for (index, case) in wire.cases.into_iter().enumerate() {
            let case = case.into_case(index + 1)?;
            if !ids.insert(case.id.clone()) {
                return Err(PackError::RepeatedId(case.id));
            }
            cases.push(case);
        }
        let pack = Self {
            name: wire.name,
            description: wire.description,
            settings: wire.settings,
            cases,
        };
        match pack.steps().count() {
            0 => Err(PackError::NoCases),
            1..=MAX_STEPS => Ok(pack),
            count => Err(PackError::TooManySteps(count)),
        }
    }
}

impl Case {
    /// A case of one step, with an id made from its label.
    pub fn of(action: Action, expect: Verdict, why: Option<String>) -> Self {
        let id = match Check::name_from(&action.label) {
            Some(name) => name.replace('_', "-"),
            None => "case".to_owned(),
        };
        Self {
            id,
            label: action.label.clone(),
            why,
            steps: vec![Expectation { action, expect }],
        }
    }
}

impl Pack {
    pub fn read(text: &str) -> Result<Self, JsonError> {
        wire::from_text(text)
    }

    pub fn write(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn steps(&self) -> impl Iterator<Item = &Expectation> {
        self.cases.iter().flat_map(|case| &case.steps)
    }

    /// Adds the case under an id that no other has.
    pub fn add(&mut self, mut case: Case) {
        let wanted_id = case.id.clone();
        let mut number: usize = 1;
        while self.cases.iter().any(|other| other.id == case.id) {
            number += 1;
            case.id = format!("{wanted_id}-{number}");
        }
        self.cases.push(case);
    }

    /// Replaces the case that has this id, or removes it if given `None`.
    pub fn with_case(mut self, id: &str, case: Option<Case>) -> Self {
        if let Some(index) = self.cases.iter().position(|case| case.id == id) {
            self.cases.splice(index..=index, case);
        }
        self
    }

    /// The policy that the pack runs against: its own settings, overridden by the ones that were chosen.
    pub fn under<'a>(&self, policy: &'a Policy, chosen: &Choices) -> Cow<'a, Policy> {
        let settings = Settings::default().with_choices(&self.settings.then(chosen));
        if settings == policy.settings {
            Cow::Borrowed(policy)
        } else {
            Cow::Owned(Policy {
                rules: policy.rules.clone(),
                settings,
            })
        }
    }
}
