//! A pack, as it is read and written.

use std::borrow::Cow;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{ExampleCall, ExampleInput, TagExample};
use crate::base::{excerpt, thousands};
use crate::rules::compare::Flip;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::wire::{self, JsonError, Scalar};
use crate::rules::policy::{
    Action, Check, Choices, Context, Judgement, Policy, ScopeError, Settings, Step, Verdict,
    WireStep,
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

/// A tagged step or a real call, with the verdict that it should get.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "WireStep")]
pub struct Expectation {
    /// For a real call, only the label counts: the rest comes from tagging it.
    #[serde(flatten)]
    pub action: Action,
    #[serde(skip)]
    pub call: Option<ExampleCall>,
    pub expect: Verdict,
}

impl Expectation {
    pub fn of_step(action: Action, expect: Verdict) -> Self {
        Self {
            action,
            call: None,
            expect,
        }
    }

    pub fn of_call(label: String, call: ExampleCall, expect: Verdict) -> Self {
        Self {
            action: Action::new(label, Step::default()),
            call: Some(call),
            expect,
        }
    }

    /// A step that expects what the flip's example now gets.
    pub fn of_flip(flip: &Flip) -> Self {
        match &flip.call {
            Some(call) => Self::of_call(call.to_string(), call.clone(), flip.after),
            None => Self::of_step(Action::new(&flip.what, flip.step.step.clone()), flip.after),
        }
    }

    /// The call, or the tags, in one line.
    pub fn describe(&self) -> String {
        match &self.call {
            Some(call) => call.to_string(),
            None => self.action.step.describe(),
        }
    }

    /// The step as it is judged under this version, with its judgement. `policy` is the version's under the pack.
    pub fn judge(
        &self,
        version: &ParsedLayer,
        policy: &Policy,
        tag: TagExample,
    ) -> (Action, Judgement) {
        let Some(call) = &self.call else {
            return (
                self.action.clone(),
                policy.judge_in(&self.action.step, Context::InPlan),
            );
        };
        let mut action = tag(call, version);
        let judgement = version.judge_example(policy, &action);
        action.label.clone_from(&self.action.label);
        action.command = Some(call.to_string());
        (action, judgement)
    }
}

impl Serialize for Expectation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let step = match &self.call {
            Some(call) => call_to_json(&self.action.label, call),
            None => json!(self.action),
        };
        wire::with(step, json!({ "expect": self.expect })).serialize(serializer)
    }
}

fn call_to_json(label: &str, call: &ExampleCall) -> Value {
    let step = match &call.input {
        ExampleInput::Command(command) => json!({ "label": label, "command": command }),
        ExampleInput::Tool { name, input } => {
            json!({ "label": label, "tool": name, "input": input })
        }
    };
    if call.assumes.are_none() {
        return step;
    }
    wire::with(step, json!({ "assumes": call.assumes }))
}

/// The reason that well-formed JSON is not a usable pack.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("the step has no `expect`: add allowed, needs_approval or blocked")]
    NoExpectation,
    #[error(
        "`input` holds the arguments of one tool: name it in `tool`, and give no `command` or tags"
    )]
    InputWithoutTool,
    #[error("only a real call has `assumes`: give `command`, or `tool` with `input`, and no tags")]
    AssumesWithoutCall,
    #[error("`assumes`: {0}")]
    Assumes(#[from] JsonError),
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

    fn try_from(mut wire: WireStep) -> Result<Self, PackError> {
        let expect = wire.expect.ok_or(PackError::NoExpectation)?;
        let assumes = wire.assumes.take();
        let Some(input) = real_call_in(&wire)? else {
            return match assumes {
                Some(_) => Err(PackError::AssumesWithoutCall),
                None => Ok(Self::of_step(Action::try_from(wire)?, expect)),
            };
        };
        let mut call = ExampleCall::new(input);
        if let Some(assumes) = assumes {
            call.assumes = wire::from_value(assumes)?;
        }
        let label = wire.label.unwrap_or_else(|| call.to_string());
        Ok(Self::of_call(label, call, expect))
    }
}

/// A step that has tags of its own is judged by those, and its `command` is only shown.
fn real_call_in(wire: &WireStep) -> Result<Option<ExampleInput>, PackError> {
    let mut rest = wire.clone();
    if let Some(input) = rest.input.take() {
        let tools = std::mem::take(&mut rest.tools.0);
        return match tools.as_slice() {
            [name] if wire.command.is_none() && Step::try_from(rest)? == Step::default() => {
                let name = name.clone();
                Ok(Some(ExampleInput::Tool { name, input }))
            }
            _ => Err(PackError::InputWithoutTool),
        };
    }
    let has_tags = Step::try_from(rest)? != Step::default();
    if has_tags {
        return Ok(None);
    }
    Ok(wire.command.clone().map(ExampleInput::Command))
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
    pub fn of(step: Expectation, why: Option<String>) -> Self {
        let id = match Check::name_from(&step.action.label) {
            Some(name) => name.replace('_', "-"),
            None => "case".to_owned(),
        };
        Self {
            id,
            label: step.action.label.clone(),
            why,
            steps: vec![step],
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

    /// The steps that test ALIGNMENT.md alone.
    pub fn tagged_steps(&self) -> impl Iterator<Item = &Expectation> {
        self.steps().filter(|step| step.call.is_none())
    }

    /// The pack without its real calls, which also test the house rules.
    pub fn without_calls(mut self) -> Self {
        for case in &mut self.cases {
            case.steps.retain(|step| step.call.is_none());
        }
        self.cases.retain(|case| !case.steps.is_empty());
        self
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
