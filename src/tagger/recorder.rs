//! Collects the effects of one call, as the readers find them. It decides nothing about categories.

use std::path::Path;

use super::Surroundings;
use super::effect::{Effect, EffectKind, ParsedCommand, Source};
use crate::base::Span;
use crate::rules::policy::{Amount, Category, Fact, Minutes, Target};
use crate::rules::{TagRule, TagRules};

pub struct Recorder<'a> {
    pub surroundings: &'a Surroundings<'a>,
    /// What new effects are put down to.
    pub source: Source,
    /// Inside the body of one of the project's scripts. Real ones are full of what cannot be resolved, so only the
    /// effects that can be read count there.
    pub is_in_script: bool,
    /// False for a call that is untagged, as opposed to routine, when it earns no category.
    pub is_understood: bool,
    /// Set for a tool that is untagged whatever its arguments earn.
    pub doubt: Option<Doubt>,
    pub effects: Vec<Effect>,
    pub commands: Vec<ParsedCommand>,
    /// The tools of the rules' `Scope` section that the call uses.
    pub tools: Vec<String>,
}

/// Why it is not known what a tool does.
pub struct Doubt {
    pub span: Span,
    pub why: &'static str,
}

impl<'a> Recorder<'a> {
    pub fn new(surroundings: &'a Surroundings<'a>) -> Self {
        Self {
            surroundings,
            source: Source::default(),
            is_in_script: false,
            is_understood: true,
            doubt: None,
            effects: Vec::new(),
            commands: Vec::new(),
            tools: Vec::new(),
        }
    }

    pub fn record(&mut self, span: Span, kind: EffectKind) {
        self.effects.push(Effect {
            kind,
            span,
            source: self.source.clone(),
        });
    }

    /// For what cannot be told from the text. It does not count in a script's body.
    pub fn unsure(&mut self, span: Span, why: &str) {
        if !self.is_in_script {
            self.record(span, EffectKind::Unclear(why.into()));
        }
    }

    /// For what was not read at all, such as text past a limit. It counts everywhere, or padding could hide a command.
    pub fn unread(&mut self, span: Span, why: &str) {
        self.record(span, EffectKind::Unclear(why.into()));
    }

    pub fn wait(&mut self, span: Span, seconds: f64) {
        // Most waits are a few seconds, and would only clutter the step.
        if seconds < 60.0 {
            return;
        }
        let minutes = (seconds / 60.0).ceil().min(1_000_000.0);
        if let Ok(minutes) = minutes.to_string().parse::<Minutes>() {
            self.record(span, EffectKind::Lasts(minutes));
        }
    }

    pub fn uses(&mut self, tool: &str) {
        self.tools.push(tool.into());
    }

    /// Records what the owner's tag rules say. `find` picks the rules from each version of each layer in force, given
    /// its folder. Returns whether every version had a rule.
    pub fn apply_rules(
        &mut self,
        span: Span,
        target: Option<&Target>,
        find: impl Fn(&Path, &'a TagRules) -> Vec<&'a TagRule>,
        price: impl Fn(&TagRule) -> Option<Amount>,
    ) -> bool {
        let versions = &self.surroundings.tag_rules;
        let mut all_have_rule = !versions.is_empty();
        let mut highest_price = None;
        let mut lacks_price = false;
        for (folder, version) in versions {
            let rules = find(folder, version);
            all_have_rule &= !rules.is_empty();
            for rule in &rules {
                self.declare(span, rule, target);
            }
            let own_price = rules.iter().filter_map(|rule| price(rule)).max();
            let spends = rules
                .iter()
                .any(|rule| rule.categories.contains(Category::Spend));
            lacks_price |= spends && own_price.is_none();
            highest_price = highest_price.max(own_price);
        }
        if let Some(amount) = highest_price {
            self.record(span, EffectKind::Spends);
            self.record(span, EffectKind::Costs(amount));
            // Otherwise an unaccepted edit, or one layer, could make a call cheaper by naming a price.
            if lacks_price {
                self.unread(span, "not every version of the tag rules gives its price");
            }
        }
        all_have_rule
    }

    fn declare(&mut self, span: Span, rule: &TagRule, target: Option<&Target>) {
        let mut facts: Vec<Fact> = rule.categories.iter().map(Fact::Category).collect();
        if let Some(data) = &rule.data {
            facts.push(Fact::Data(data.clone()));
        }
        for fact in facts {
            self.record(
                span,
                EffectKind::Declared {
                    fact,
                    target: target.cloned(),
                },
            );
        }
    }
}
