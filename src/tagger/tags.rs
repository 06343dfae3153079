//! From a call's effects to its tags, and from those to the step that the rules judge.

use std::collections::BTreeSet;

use super::effect::{Effect, EffectKind, Server, SqlEffect, StatementKind, TaggedEffect};
use super::paths::{self, Access, Losses};
use super::recorder::{Doubt, Recorder};
use super::{Surroundings, Tagged};
use crate::base::Span;
use crate::rules::policy::{
    Action, Amount, Category, Fact, ScopeItem, ScopeKind, Step, Tag, Target,
};

/// What one effect means to the rules.
#[derive(Debug, Default)]
pub struct Meaning {
    pub facts: Vec<Fact>,
    /// What the facts are about, as far as a grant can name it.
    pub target: Option<Target>,
}

impl Meaning {
    fn of(facts: impl IntoIterator<Item = Fact>) -> Self {
        Self {
            facts: facts.into_iter().collect(),
            target: None,
        }
    }

    fn category(category: Category) -> Self {
        Self::of([Fact::Category(category)])
    }
}

/// `label` and `command` are what the owner sees of the call.
pub fn conclude(recorder: Recorder<'_>, label: String, command: Option<String>) -> Tagged {
    let Recorder {
        surroundings,
        effects,
        commands,
        tools,
        is_understood,
        doubt,
        ..
    } = recorder;
    let meanings = meanings_of(&effects, surroundings);
    let mut tags = tags_of(&effects, &meanings);
    if let Some(tag) = first_unpriced_spend(&tags, &effects) {
        let fact = Fact::Unsure("it spends, and no amount can be read".into());
        tags.push(Tag {
            fact,
            ..tag.clone()
        });
    }
    if let Some(doubt) = doubt {
        keep_untagged(&mut tags, &doubt, surroundings);
    }
    tags.sort();
    tags.dedup();

    let mut step = step_of(&tags, &tools);
    for effect in &effects {
        match effect.kind {
            EffectKind::Costs(amount) => {
                step.amount = Some(step.amount.unwrap_or(Amount::ZERO).plus(amount))
            }
            EffectKind::Lasts(minutes) => step.minutes = step.minutes.max(Some(minutes)),
            _ => {}
        }
    }
    step.routine = is_understood && step.categories.is_empty();
    let action = Action {
        label,
        command,
        step,
        tags: Vec::new(),
        writes: paths::written_folders(&effects),
    };
    let notes = paths::notes_of(&effects, surroundings);
    let mut tagged_effects = Vec::new();
    for (effect, Meaning { facts, target }) in effects.into_iter().zip(meanings) {
        tagged_effects.push(TaggedEffect {
            effect,
            facts,
            target,
        });
    }
    Tagged {
        action: action.with_tags(tags),
        notes,
        path_losses: paths::path_losses(&tagged_effects, surroundings),
        effects: tagged_effects,
        commands,
        part_of_effect: Vec::new(),
    }
}

/// A step with a category is not untagged, so one that an argument earns could make an unknown tool's verdict milder.
fn keep_untagged(tags: &mut Vec<Tag>, doubt: &Doubt, surroundings: &Surroundings<'_>) {
    if surroundings.blocks_untagged {
        tags.retain(|tag| !matches!(tag.fact, Fact::Category(_)));
    } else if let Some(tag) = tags
        .iter()
        .find(|tag| matches!(tag.fact, Fact::Category(_)))
    {
        tags.push(Tag {
            span: doubt.span,
            fact: Fact::Unsure(doubt.why.into()),
            target: None,
            command: None,
            chain: Vec::new(),
            is_guess: false,
            ..tag.clone()
        });
    }
}

fn meanings_of(effects: &[Effect], surroundings: &Surroundings<'_>) -> Vec<Meaning> {
    let mut meanings = Vec::new();
    let mut losses = Losses::new(surroundings.disk);
    for effect in effects {
        meanings.push(meaning_of(effect, &mut losses, surroundings));
        losses.follow(&effect.kind);
    }
    meanings
}

fn tags_of(effects: &[Effect], meanings: &[Meaning]) -> Vec<Tag> {
    let last_write = effects.iter().rposition(writes_file);
    let mut tags = Vec::new();
    for (index, (effect, meaning)) in effects.iter().zip(meanings).enumerate() {
        for fact in &meaning.facts {
            // A secret that may be copied to a file can be sent by any later command, so it belongs to the whole call.
            let may_be_copied = *fact == Fact::Category(Category::AccessPrivateData)
                && last_write
                    .is_some_and(|last| last > index || shares_command(effects.get(last), effect));
            let mut tag = tag_of(effect, fact.clone(), meaning.target.clone());
            if may_be_copied {
                tag.command = None;
            }
            tags.push(tag);
        }
    }
    tags
}

fn tag_of(effect: &Effect, fact: Fact, target: Option<Target>) -> Tag {
    Tag {
        span: effect.span,
        fact,
        program: effect.source.program.clone(),
        target,
        command: effect.source.command,
        chain: effect.source.chain.clone(),
        is_guess: effect.source.is_guess,
    }
}

impl Tagged {
    /// Makes the effects with these indexes earn `delete`, for a loss that only an inspection could show.
    pub fn count_as_delete(&mut self, indexes: &BTreeSet<usize>) {
        let fact = Fact::Category(Category::Delete);
        let mut action = std::mem::take(&mut self.action);
        let mut tags = std::mem::take(&mut action.tags);
        for index in indexes {
            if let Some(tagged) = self.effects.get_mut(*index) {
                tagged.facts.push(fact.clone());
                tags.push(tag_of(&tagged.effect, fact.clone(), tagged.target.clone()));
                action.step.categories = action.step.categories.with(Category::Delete);
                action.step.routine = false;
            }
        }
        tags.sort();
        tags.dedup();
        self.action = action.with_tags(tags);
        for index in indexes {
            self.count_part_as_delete(*index);
        }
    }
}

fn writes_file(effect: &Effect) -> bool {
    matches!(&effect.kind, EffectKind::File(file) if !matches!(file.access, Access::Read | Access::Remove))
}

fn shares_command(other: Option<&Effect>, effect: &Effect) -> bool {
    other.is_some_and(|other| other.source.command == effect.source.command)
}

/// The one table from effects to categories. `losses` has followed the effects before this one.
fn meaning_of(
    effect: &Effect,
    losses: &mut Losses<'_>,
    surroundings: &Surroundings<'_>,
) -> Meaning {
    match &effect.kind {
        EffectKind::RunsCode => Meaning::category(Category::RunCode),
        EffectKind::File(file) => paths::meaning_of(file, losses, surroundings),
        EffectKind::Moves { .. } | EffectKind::Places(_) => Meaning::default(),
        EffectKind::Git(_) => Meaning::category(Category::Delete),
        EffectKind::Pushes {
            to_side_branches, ..
        } => Meaning {
            facts: vec![
                Fact::Category(Category::Send),
                Fact::Category(Category::Publish),
            ],
            target: if *to_side_branches {
                Some(Target::SideBranch)
            } else {
                None
            },
        },
        EffectKind::Reaches(host) => Meaning::of([Fact::Domain(host.clone())]),
        EffectKind::ReachesUnknownHost if surroundings.restricts_domains => {
            Meaning::of([Fact::Unsure(
                "the host that it reaches cannot be told, and `domains` is restricted".into(),
            )])
        }
        EffectKind::Sql(sql) => meaning_of_sql(sql),
        EffectKind::Sends => Meaning::category(Category::Send),
        EffectKind::Publishes => Meaning::category(Category::Publish),
        EffectKind::ContactsPeople => Meaning::category(Category::ContactPeople),
        EffectKind::Destroys => Meaning::category(Category::Delete),
        EffectKind::ReadsSecret => Meaning::category(Category::AccessPrivateData),
        EffectKind::ChangesSettings => Meaning::category(Category::ChangeSettings),
        EffectKind::Spends => Meaning::category(Category::Spend),
        EffectKind::KeepsRunning => Meaning::category(Category::LongRunning),
        EffectKind::AcceptsTerms => Meaning::category(Category::Agree),
        EffectKind::Declared { fact, target } => Meaning {
            facts: vec![fact.clone()],
            target: target.clone(),
        },
        EffectKind::ActsAsOwner(what) => Meaning::of([Fact::Forbidden(what.clone())]),
        EffectKind::Unclear(why) => Meaning::of([Fact::Unsure(why.clone())]),
        // An amount and a duration go into the step as they are, since the thresholds are the rules' own.
        EffectKind::Costs(_) | EffectKind::Lasts(_) | EffectKind::ReachesUnknownHost => {
            Meaning::default()
        }
    }
}

fn meaning_of_sql(sql: &SqlEffect) -> Meaning {
    let mut facts = Vec::new();
    if sql.kind != StatementKind::Reads && sql.server != Server::Local {
        facts.push(Fact::Category(Category::Send));
    }
    if sql.kind == StatementKind::Destroys {
        facts.push(Fact::Category(Category::Delete));
    }
    Meaning::of(facts)
}

/// A spend with no amount would slip under every threshold and limit.
fn first_unpriced_spend<'t>(tags: &'t [Tag], effects: &[Effect]) -> Option<&'t Tag> {
    let costs = effects
        .iter()
        .filter(|effect| matches!(effect.kind, EffectKind::Costs(_)));
    let priced: BTreeSet<(Span, Option<u32>)> = costs
        .map(|effect| (effect.span, effect.source.command))
        .collect();
    let mut spends = tags
        .iter()
        .filter(|tag| tag.fact == Fact::Category(Category::Spend));
    // The commands of a script's body all have one span, so the command must match too.
    spends.find(|tag| {
        !priced
            .iter()
            .any(|(span, command)| *command == tag.command && touches(*span, tag.span))
    })
}

fn touches(first: Span, second: Span) -> bool {
    first.start <= second.end && second.start <= first.end
}

fn step_of(tags: &[Tag], tools: &[String]) -> Step {
    let mut step = Step::default();
    let mut items: BTreeSet<_> = tools.iter().map(|tool| (ScopeKind::Tools, tool)).collect();
    for tag in tags {
        match &tag.fact {
            Fact::Category(category) => step.categories = step.categories.with(*category),
            Fact::Domain(name) => {
                items.insert((ScopeKind::Domains, name));
            }
            Fact::Data(name) => {
                items.insert((ScopeKind::Data, name));
            }
            Fact::Unsure(_) => step.unsure = true,
            Fact::Forbidden(_) => step.categories = step.categories.with(Category::ChangeSettings),
        }
    }
    for (kind, name) in items {
        match ScopeItem::in_step(kind, name) {
            Ok(item) => step = step.with_item(kind, item),
            // A name that no scope line could hold must not pass as if it were in scope.
            Err(_) => step.unsure = true,
        }
    }
    step
}
