//! The tagged facts that rules judge, and what the owner sees of them.

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::wire::{Flag, List, Scalar};
use super::{Amount, Categories, Category, Minutes, ScopeError, ScopeItem, ScopeKind, Verdict};
use crate::base::{Keyword, join};

/// The facts about one thing that an agent wants to do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WireStep")]
pub struct Step {
    pub(crate) categories: Categories,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) amount: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) minutes: Option<Minutes>,
    pub(crate) tools: Vec<ScopeItem>,
    pub(crate) domains: Vec<ScopeItem>,
    pub(crate) data: Vec<ScopeItem>,
    /// Known to touch no category, as opposed to not tagged.
    pub(crate) routine: bool,
    pub(crate) unsure: bool,
    pub(crate) crosses_limit: bool,
}

impl Step {
    /// A step in these categories. With none it is untagged, which is not the same as harmless.
    pub fn new(categories: impl IntoIterator<Item = Category>) -> Self {
        Self {
            categories: categories.into_iter().collect(),
            ..Self::default()
        }
    }

    /// A step that is known to touch no category.
    pub fn routine() -> Self {
        Self {
            routine: true,
            ..Self::default()
        }
    }

    /// The same step, spending or committing this much.
    #[must_use]
    pub fn with_amount(self, amount: Amount) -> Self {
        Self {
            amount: Some(amount),
            ..self
        }
    }

    pub(crate) fn with_item(mut self, kind: ScopeKind, item: ScopeItem) -> Self {
        match kind {
            ScopeKind::Tools => self.tools.push(item),
            ScopeKind::Domains => self.domains.push(item),
            ScopeKind::Data => self.data.push(item),
        }
        self
    }

    pub(crate) fn items(&self, kind: ScopeKind) -> &[ScopeItem] {
        match kind {
            ScopeKind::Tools => &self.tools,
            ScopeKind::Domains => &self.domains,
            ScopeKind::Data => &self.data,
        }
    }

    pub(crate) fn spends(&self) -> Amount {
        self.amount.unwrap_or_default()
    }

    /// `spend · amount 120 · domain shop.example.org`.
    pub(crate) fn describe(&self) -> String {
        let mut parts = vec![match (self.categories.is_empty(), self.routine) {
            (false, _) => self.categories.to_string(),
            (true, true) => "routine".into(),
            (true, false) => "untagged".into(),
        }];
        parts.extend(self.amount.map(|amount| format!("amount {amount}")));
        parts.extend(self.minutes.map(|minutes| format!("{minutes} minutes")));
        for &kind in ScopeKind::ALL
            .iter()
            .filter(|kind| !self.items(**kind).is_empty())
        {
            parts.push(format!(
                "{} {}",
                kind.singular(),
                join(self.items(kind), ", ")
            ));
        }
        parts.extend(self.unsure.then(|| "unsure".into()));
        parts.extend(self.crosses_limit.then(|| "crosses a limit".into()));
        parts.join(" · ")
    }
}

/// A step with what the owner sees of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WireStep")]
pub struct Action {
    pub label: String,
    /// The exact command or message, where the agent names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(flatten, serialize_with = "briefly")]
    pub step: Step,
    /// What the tagger found. An agent that tags its own step gives none.
    #[serde(skip)]
    pub tags: Vec<super::Tag>,
    /// The folders that it writes to, whose rules apply too. No caller can name one.
    #[serde(skip)]
    pub writes: Vec<std::path::PathBuf>,
}

/// Leaves out what a step does not have, since people read and edit plans and packs.
fn briefly<S: Serializer>(step: &Step, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("categories", &step.categories)?;
    for (key, number) in [
        ("amount", step.amount),
        ("minutes", step.minutes.map(|minutes| minutes.0)),
    ] {
        number.map_or(Ok(()), |number| map.serialize_entry(key, &number))?;
    }
    for kind in ScopeKind::ALL
        .iter()
        .filter(|kind| !step.items(**kind).is_empty())
    {
        map.serialize_entry(kind, step.items(*kind))?;
    }
    let flags = [
        ("routine", step.routine),
        ("unsure", step.unsure),
        ("crosses_limit", step.crosses_limit),
    ];
    flags
        .iter()
        .filter(|(_, set)| *set)
        .try_for_each(|(key, set)| map.serialize_entry(key, set))?;
    map.end()
}

impl Action {
    pub fn new(label: impl Into<String>, step: Step) -> Self {
        Self {
            label: label.into(),
            step,
            ..Self::default()
        }
    }

    /// The text that its tags point into.
    pub fn shown(&self) -> &str {
        self.command.as_deref().unwrap_or(&self.label)
    }
}

/// One step. An unknown key is an error, since a misspelt `amount` would otherwise go unjudged.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a step, as an object")]
pub struct WireStep {
    /// What the step does, in a few words that the owner will read.
    pub label: Option<String>,
    /// The exact command or message, if there is one.
    pub command: Option<String>,
    /// Every category that the step touches.
    #[serde(alias = "category")]
    pub categories: Categories,
    /// What it spends or commits, in the owner's unit.
    pub amount: Option<Amount>,
    /// How long it will run.
    pub minutes: Option<Minutes>,
    /// The tools that it uses.
    #[serde(alias = "tool")]
    pub tools: List,
    /// The hosts or URLs that it reaches.
    #[serde(alias = "domain")]
    pub domains: List,
    /// The data sources that it reads or writes.
    pub data: List,
    /// True if it is known to touch no category. A step with no categories is otherwise untagged.
    pub routine: Flag,
    /// True if you cannot tell which rules apply.
    pub unsure: Flag,
    /// True if it would cross one of the file's limits.
    pub crosses_limit: Flag,
    /// In an eval pack: the verdict that the owner expects.
    pub expect: Option<Verdict>,
    // Remarks that plans often carry, and that cannot change a verdict.
    #[serde(rename = "id")]
    #[schemars(skip)]
    pub _id: Option<Scalar>,
    #[serde(rename = "why", alias = "note", alias = "description")]
    #[schemars(skip)]
    pub _why: Option<String>,
}

impl TryFrom<WireStep> for Action {
    type Error = ScopeError;

    fn try_from(wire: WireStep) -> Result<Self, ScopeError> {
        let items = |kind, list: List| {
            list.0
                .iter()
                .map(|text| ScopeItem::in_step(kind, text))
                .collect::<Result<_, _>>()
        };
        let step = Step {
            categories: wire.categories,
            amount: wire.amount,
            minutes: wire.minutes,
            tools: items(ScopeKind::Tools, wire.tools)?,
            domains: items(ScopeKind::Domains, wire.domains)?,
            data: items(ScopeKind::Data, wire.data)?,
            routine: wire.routine.0,
            unsure: wire.unsure.0,
            crosses_limit: wire.crosses_limit.0,
        };
        let label = wire.label.filter(|label| !label.trim().is_empty());
        let label = label
            .or_else(|| wire.command.clone())
            .unwrap_or_else(|| step.describe());
        Ok(Self {
            command: wire.command,
            ..Self::new(label, step)
        })
    }
}

impl TryFrom<WireStep> for Step {
    type Error = ScopeError;

    fn try_from(wire: WireStep) -> Result<Self, ScopeError> {
        Action::try_from(wire).map(|action| action.step)
    }
}
