//! Collects a call's tags, and sums them up as a step.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Surroundings;
use crate::base::{Span, join};
use crate::rules::TagRule;
use crate::rules::policy::{
    Action, Amount, Category, Fact, ScopeItem, ScopeKind, Step, Tag, Target,
};

/// Stands for text that cannot be known without running something. A variable's name follows it.
pub const UNKNOWN: char = '\u{fffd}';

/// A word or a nested script, with where it stands in the call.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub text: String,
    pub span: Span,
    /// Where it starts, if the call holds it letter for letter.
    pub start: Option<usize>,
}

impl Text {
    pub fn found_in(shown: &str, text: &str) -> Self {
        let start = shown.find(text);
        Self {
            text: text.into(),
            span: start.map_or(Span::at(0), |start| Span::new(start, start + text.len())),
            start,
        }
    }

    /// Where a part of it stands in the call, or else where all of it does.
    pub fn locate(&self, part: Span) -> Span {
        self.start.map_or(self.span, |start| {
            Span::new(start + part.start, start + part.end)
        })
    }

    pub fn part(&self, part: Span) -> Self {
        Self {
            text: part.of(&self.text).into(),
            span: self.locate(part),
            start: self.start.map(|start| start + part.start),
        }
    }

    /// Other text, from the same place.
    pub fn with(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            span: self.span,
            start: None,
        }
    }

    pub fn joined(parts: &[Self]) -> Option<Self> {
        match parts {
            [] | [_] => parts.first().cloned(),
            [first, .., last] => {
                let text = join(parts.iter().map(|part| &part.text), " ");
                Some(Self {
                    text,
                    span: Span::new(first.span.start, last.span.end.max(first.span.end)),
                    start: None,
                })
            }
        }
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(UNKNOWN)
    }
}

pub struct Tagger<'a> {
    pub around: &'a Surroundings<'a>,
    /// What new tags are put down to.
    pub program: String,
    /// False for a call that is untagged, as opposed to routine, when it earns no category.
    pub is_understood: bool,
    pub tags: Vec<Tag>,
    pub written: BTreeSet<PathBuf>,
    tools: Vec<String>,
    amount: Option<Amount>,
    /// The spans whose cost is known.
    priced: Vec<Span>,
}

impl<'a> Tagger<'a> {
    pub fn new(around: &'a Surroundings<'a>) -> Self {
        let (tags, written, tools, priced) = Default::default();
        Self {
            around,
            program: String::new(),
            is_understood: true,
            tags,
            written,
            tools,
            amount: None,
            priced,
        }
    }

    pub fn add(&mut self, span: Span, fact: Fact) {
        self.add_about(span, fact, None);
    }

    pub fn add_about(&mut self, span: Span, fact: Fact, target: Option<Target>) {
        self.tags.push(Tag {
            span,
            fact,
            program: self.program.clone(),
            target,
        });
    }

    pub fn doubt(&mut self, span: Span, why: &str) {
        self.add(span, Fact::Unsure(why.into()));
    }

    pub fn uses(&mut self, tool: &str) {
        self.tools.push(tool.into());
    }

    pub fn costs(&mut self, span: Span, amount: Amount) {
        self.amount = Some(self.amount.unwrap_or_default().plus(amount));
        self.priced.push(span);
    }

    pub fn is_priced(&self, span: Span) -> bool {
        self.priced
            .iter()
            .any(|priced| span.start <= priced.end && priced.start <= span.end)
    }

    /// Applies the rules that `find` picks from each version in force. Any of them can add a tag, but a price is
    /// trusted only if all give one, so that no layer or unaccepted edit makes a call cheaper. True if all had a rule.
    pub fn apply_rules(
        &mut self,
        span: Span,
        target: Option<&Target>,
        find: impl Fn(&std::path::Path, &'a super::TagRules) -> Vec<&'a TagRule>,
        price: impl Fn(&TagRule) -> Option<Amount>,
    ) -> bool {
        let found: Vec<_> = self
            .around
            .tag_rules
            .iter()
            .map(|(folder, rules)| find(folder, rules))
            .collect();
        for rule in found.iter().flatten() {
            let facts = rule
                .categories
                .iter()
                .map(Fact::Category)
                .chain(rule.data.clone().map(Fact::Data));
            facts.for_each(|fact| self.add_about(span, fact, target.cloned()));
        }
        let prices: Vec<_> = found
            .iter()
            .map(|rules| rules.iter().filter_map(|rule| price(rule)).max())
            .collect();
        if let Some(highest) = prices.iter().flatten().max() {
            self.add(span, Fact::Category(Category::Spend));
            self.costs(span, *highest);
            let is_disputed = |rules: &Vec<&TagRule>| {
                rules
                    .iter()
                    .any(|rule| rule.categories.contains(Category::Spend))
            };
            if found
                .iter()
                .zip(&prices)
                .any(|(rules, price)| price.is_none() && is_disputed(rules))
            {
                self.doubt(span, "not every version of the tag rules gives its price");
            }
        }
        !found.is_empty() && found.iter().all(|rules| !rules.is_empty())
    }

    pub fn finish(mut self, label: String, command: Option<String>) -> Action {
        let is_unpriced =
            |tag: &&Tag| tag.fact == Fact::Category(Category::Spend) && !self.is_priced(tag.span);
        if let Some(tag) = self.tags.iter().find(is_unpriced).cloned() {
            self.tags.push(Tag {
                fact: Fact::Unsure("it spends, and no amount can be read".into()),
                ..tag
            });
        }
        self.tags.sort();
        self.tags.dedup();
        let (mut step, mut items) = (
            Step {
                amount: self.amount,
                ..Step::default()
            },
            BTreeSet::new(),
        );
        items.extend(self.tools.iter().map(|tool| (ScopeKind::Tools, tool)));
        for tag in &self.tags {
            match &tag.fact {
                Fact::Category(category) => step.categories = step.categories.with(*category),
                Fact::Domain(name) => _ = items.insert((ScopeKind::Domains, name)),
                Fact::Data(name) => _ = items.insert((ScopeKind::Data, name)),
                Fact::Unsure(_) => step.unsure = true,
                Fact::Forbidden(_) => {
                    step.categories = step.categories.with(Category::ChangeSettings)
                }
            }
        }
        for (kind, name) in items {
            match ScopeItem::in_step(kind, name) {
                Ok(item) => step = step.with_item(kind, item),
                Err(_) => step.unsure = true,
            }
        }
        step.routine = self.is_understood && step.categories.is_empty();
        Action {
            label,
            command,
            step,
            tags: self.tags,
            writes: self.written.into_iter().collect(),
        }
    }
}
