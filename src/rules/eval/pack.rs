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

impl TryFrom<WireStep> for Expectation {
    type Error = String;

    fn try_from(wire: WireStep) -> Result<Self, String> {
        let expect = wire
            .expect
            .ok_or("the step has no `expect`: add allowed, needs_approval or blocked")?;
        Ok(Self {
            action: wire
                .try_into()
                .map_err(|error: ScopeError| error.to_string())?,
            expect,
        })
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

impl TryFrom<WirePack> for Pack {
    type Error = String;

    fn try_from(
        WirePack {
            name,
            description,
            settings,
            cases,
        }: WirePack,
    ) -> Result<Self, String> {
        let mut pack = Self {
            name,
            description,
            settings,
            cases: Vec::new(),
        };
        let mut ids = HashSet::new();
        for (
            number,
            WireCase {
                id,
                label,
                why,
                steps,
            },
        ) in (1..).zip(cases)
        {
            let id = id.map_or_else(|| format!("case-{number}"), |id| id.0);
            if steps.is_empty() {
                return Err(format!(
                    "case `{}` has no steps: add one, or remove the case",
                    excerpt(&id)
                ));
            }
            if !ids.insert(id.clone()) {
                return Err(format!(
                    "two cases have the id `{}`: rename one",
                    excerpt(&id)
                ));
            }
            pack.cases.push(Case {
                label: label.unwrap_or_else(|| id.clone()),
                id,
                why,
                steps,
            });
        }
        match pack.steps().count() {
            0 => Err("the pack has no cases, so it would pass any file: add one".into()),
            1..=MAX_STEPS => Ok(pack),
            n => Err(format!(
                "the pack has {} steps, and the limit is {}: split it",
                thousands(n),
                thousands(MAX_STEPS)
            )),
        }
    }
}

impl Case {
    pub fn of(action: Action, expect: Verdict, why: Option<String>) -> Self {
        let id =
            Check::name_from(&action.label).map_or("case".into(), |name| name.replace('_', "-"));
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
        let taken = |id: &String| self.cases.iter().any(|other| other.id == *id);
        let numbered = (2..).map(|n: usize| format!("{}-{n}", case.id));
        case.id = std::iter::once(case.id.clone())
            .chain(numbered)
            .find(|id| !taken(id))
            .unwrap_or_default();
        self.cases.push(case);
    }

    /// With the case of that id replaced, or removed.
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
