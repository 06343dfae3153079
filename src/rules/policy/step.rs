//! The tagged facts that rules judge, and what the owner sees of them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::wire::{Flag, List, Scalar};
use super::{
    Amount, CallFacts, Categories, Category, Minutes, ScopeError, ScopeItem, ScopeKind, Tag,
    Verdict,
};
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
    /// For a call of several separate commands, the categories of each. It is empty for any other step.
    /// Only tags give it, so that no caller can split a step to get round a limit.
    #[serde(skip)]
    pub(crate) commands: Vec<Categories>,
    /// What house rules match. Only the tagger and the gate fill it in.
    #[serde(skip)]
    pub(crate) call: CallFacts,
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

    /// The same step, also using this tool, domain or data source.
    pub(crate) fn with_item(mut self, kind: ScopeKind, item: ScopeItem) -> Self {
        match kind {
            ScopeKind::Tools => self.tools.push(item),
            ScopeKind::Domains => self.domains.push(item),
            ScopeKind::Data => self.data.push(item),
        }
        self
    }

    /// The tools, domains or data sources that the step uses.
    pub(crate) fn items(&self, kind: ScopeKind) -> &[ScopeItem] {
        match kind {
            ScopeKind::Tools => &self.tools,
            ScopeKind::Domains => &self.domains,
            ScopeKind::Data => &self.data,
        }
    }

    /// Whether one of the step's commands has all of these categories. `all` are those of the whole step.
    pub(crate) fn has_in_one_command(&self, wanted: Categories, all: Categories) -> bool {
        if self.commands.is_empty() {
            return all.contains_all(wanted);
        }
        // A category that no single command earned belongs to each of them.
        let is_shared = |category: &Category| {
            self.commands
                .iter()
                .all(|command| !command.contains(*category))
        };
        let shared: Categories = all.iter().filter(is_shared).collect();
        self.commands
            .iter()
            .any(|command| command.union(shared).contains_all(wanted))
    }

    /// The amount, or zero if the step names none.
    pub(crate) fn spends(&self) -> Amount {
        self.amount.unwrap_or_default()
    }

    /// The step in one line: `spend · amount 120 · domain shop.example.org`.
    pub(crate) fn describe(&self) -> String {
        let mut parts = vec![self.describe_categories()];
        if let Some(amount) = self.amount {
            parts.push(format!("amount {amount}"));
        }
        if let Some(minutes) = self.minutes {
            parts.push(format!("{minutes} minutes"));
        }
        for &kind in ScopeKind::ALL {
            let items = self.items(kind);
            if !items.is_empty() {
                parts.push(format!("{} {}", kind.singular(), join(items, ", ")));
            }
        }
        if self.unsure {
            parts.push("unsure".into());
        }
        if self.crosses_limit {
            parts.push("crosses a limit".into());
        }
        parts.join(" · ")
    }

    fn describe_categories(&self) -> String {
        if !self.categories.is_empty() {
            self.categories.to_string()
        } else if self.routine {
            "routine".into()
        } else {
            "untagged".into()
        }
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
    #[serde(flatten, serialize_with = "serialize_without_defaults")]
    pub step: Step,
    /// What the tagger found. An agent that tags its own step gives none.
    #[serde(skip)]
    pub tags: Vec<Tag>,
    /// The folders that it writes to, whose rules apply too. No caller can name one.
    #[serde(skip)]
    pub writes: Vec<PathBuf>,
}

/// Leaves out what a step does not have, since people read and edit plans and packs.
fn serialize_without_defaults<S: Serializer>(
    step: &Step,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("categories", &step.categories)?;
    if let Some(amount) = &step.amount {
        map.serialize_entry("amount", amount)?;
    }
    if let Some(Minutes(minutes)) = &step.minutes {
        map.serialize_entry("minutes", minutes)?;
    }
    for &kind in ScopeKind::ALL {
        let items = step.items(kind);
        if !items.is_empty() {
            map.serialize_entry(&kind, items)?;
        }
    }
    let flags = [
        ("routine", step.routine),
        ("unsure", step.unsure),
        ("crosses_limit", step.crosses_limit),
    ];
    for (key, is_set) in flags {
        if is_set {
            map.serialize_entry(key, &true)?;
        }
    }
    map.end()
}

impl Action {
    /// The same action with the tags that it earned, which also tell its commands apart.
    pub fn with_tags(mut self, tags: Vec<Tag>) -> Self {
        self.step.commands = Tag::categories_by_command(&tags);
        self.tags = tags;
        self
    }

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
    // In an eval pack: the arguments of `tool`, and what a real call assumes of the disk.
    #[schemars(skip)]
    pub input: Option<serde_json::Value>,
    #[schemars(skip)]
    pub assumes: Option<serde_json::Value>,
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
        let step = Step {
            categories: wire.categories,
            amount: wire.amount,
            minutes: wire.minutes,
            tools: read_scope_items(ScopeKind::Tools, wire.tools)?,
            domains: read_scope_items(ScopeKind::Domains, wire.domains)?,
            data: read_scope_items(ScopeKind::Data, wire.data)?,
            routine: wire.routine.0,
            unsure: wire.unsure.0,
            crosses_limit: wire.crosses_limit.0,
            commands: Vec::new(),
            call: CallFacts::default(),
        };
        let label = match wire.label {
            Some(label) if !label.trim().is_empty() => label,
            // A blank label would leave the owner approving something with no name.
            _ => wire.command.clone().unwrap_or_else(|| step.describe()),
        };
        Ok(Self {
            command: wire.command,
            ..Self::new(label, step)
        })
    }
}

fn read_scope_items(kind: ScopeKind, List(texts): List) -> Result<Vec<ScopeItem>, ScopeError> {
    texts
        .iter()
        .map(|text| ScopeItem::in_step(kind, text))
        .collect()
}

impl TryFrom<WireStep> for Step {
    type Error = ScopeError;

    fn try_from(wire: WireStep) -> Result<Self, ScopeError> {
        Action::try_from(wire).map(|action| action.step)
    }
}
