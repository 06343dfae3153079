//! What differs between two versions of the rules, and whether it is looser or stricter.

mod classes;
mod flips;
mod grouping;
mod hits;
mod house;
mod replay;
mod rule_changes;
mod side;
mod to_read;

use schemars::JsonSchema;
use serde::Serialize;

pub use flips::Flip;
pub use grouping::flips;
pub use hits::{Hits, hits};
pub use house::HouseChange;
pub use replay::{Recorded, Replay, replay};
pub use rule_changes::RuleChange;
pub use side::Side;
pub use to_read::ToRead;

use crate::base::{Keyword, keywords};
use crate::rules::eval::TagExample;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Context, DistinctRules, Fingerprint, Section};

keywords! {
    pub enum Direction as "direction" {
        Looser = "looser",
        Mixed = "mixed",
        Stricter = "stricter",
        Same = "same",
    }
}

impl Direction {
    /// The direction of a change on any scale where greater is stricter.
    pub fn of<T: Ord>(before: T, after: T) -> Self {
        match after.cmp(&before) {
            std::cmp::Ordering::Less => Self::Looser,
            std::cmp::Ordering::Equal => Self::Same,
            std::cmp::Ordering::Greater => Self::Stricter,
        }
    }

    /// The direction of two changes taken together.
    pub fn and(self, other: Self) -> Self {
        if self == Self::Same {
            other
        } else if other == Self::Same || other == self {
            self
        } else {
            Self::Mixed
        }
    }

    /// A symbol for the direction, so that colour never carries the meaning alone.
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Looser | Self::Mixed => "▲",
            Self::Stricter => "▼",
            Self::Same => "•",
        }
    }

    pub fn loosens(self) -> bool {
        matches!(self, Self::Looser | Self::Mixed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Fingerprints {
    pub old: Fingerprint,
    pub new: Fingerprint,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SectionFingerprints {
    pub section: Section,
    #[serde(flatten)]
    pub fingerprints: Fingerprints,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct ErrorCounts {
    pub old: usize,
    pub new: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Comparison {
    pub direction: Direction,
    pub fingerprints: Fingerprints,
    pub sections: Vec<SectionFingerprints>,
    /// A version with errors is compared by its readable rules and the floor.
    pub errors: ErrorCounts,
    pub rules: Vec<RuleChange>,
    /// None if neither version has house rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub house_fingerprints: Option<Fingerprints>,
    pub house_rules: Vec<HouseChange>,
    /// How many faults the new version's house rules have. With any, it cannot be accepted.
    pub house_faults: usize,
    /// Every class of step whose verdict differs, looser ones first.
    pub flips: Vec<Flip>,
    /// Changes that flip no verdict.
    pub to_read: Vec<ToRead>,
}

impl Comparison {
    /// Compares two versions as the gate would apply them, with the floor on one that has errors.
    pub fn between(old: &ParsedLayer, new: &ParsedLayer, tag: TagExample) -> Self {
        Self::from_sides(old, new, [Side::of(old), Side::of(new)], tag)
    }

    /// Compares a draft that is being typed. While it has errors, both sides are taken
    /// as written, since the floor would hide what its readable rules loosen.
    pub fn with_draft(saved: &ParsedLayer, draft: &ParsedLayer, tag: TagExample) -> Self {
        if draft.linted.has_errors() {
            Self::from_sides(
                saved,
                draft,
                [
                    Side::as_written(saved.policy()),
                    Side::as_written(draft.policy()),
                ],
                tag,
            )
        } else {
            Self::between(saved, draft, tag)
        }
    }

    fn from_sides(
        old: &ParsedLayer,
        new: &ParsedLayer,
        [before, after]: [Side<'_>; 2],
        tag: TagExample,
    ) -> Self {
        let grouping::StepChanges {
            mut flips,
            mut to_read,
        } = grouping::step_changes(before, after, Context::FIRST);
        to_read.extend(to_read::between(old, new));
        let house = house::between(old, new, tag);
        flips.extend(house.flips);
        to_read.extend(house.to_read);
        flips.sort_by_key(|flip| flip.direction);
        to_read.sort_by_key(|item| item.direction);

        let mut direction = Direction::Same;
        for flip in &flips {
            direction = direction.and(flip.direction);
        }
        for item in &to_read {
            direction = direction.and(item.direction);
        }

        let old_sections = distinct_sections(old);
        let new_sections = distinct_sections(new);
        let mut sections = Vec::new();
        let mut rules = Vec::new();
        for (old_section, new_section) in old_sections.iter().zip(&new_sections) {
            sections.push(SectionFingerprints {
                section: old_section.section,
                fingerprints: Fingerprints {
                    old: Fingerprint::of_sections([old_section]),
                    new: Fingerprint::of_sections([new_section]),
                },
            });
            rules.extend(rule_changes::between(old_section, new_section));
        }
        Self {
            direction,
            fingerprints: Fingerprints {
                old: Fingerprint::of_sections(&old_sections),
                new: Fingerprint::of_sections(&new_sections),
            },
            sections,
            errors: ErrorCounts {
                old: old.linted.counts.error,
                new: new.linted.counts.error,
            },
            rules,
            house_fingerprints: house_fingerprints(old, new),
            house_rules: house.rules,
            house_faults: new.house.faults.len(),
            flips,
            to_read,
        }
    }

    /// How many flips and other changes go in this direction.
    pub fn count(&self, direction: Direction) -> usize {
        let flips = self.flips.iter().map(|flip| flip.direction);
        let others = self.to_read.iter().map(|item| item.direction);
        flips
            .chain(others)
            .filter(|other| *other == direction)
            .count()
    }

    /// Whether a rule, a setting or a tag rule differs, as opposed to the header or the layout.
    pub fn changes_rules(&self) -> bool {
        !(self.rules.is_empty() && self.to_read.is_empty() && self.flips.is_empty())
    }

    /// `1 looser, 2 stricter`, or `nothing is looser`.
    pub fn summary(&self) -> String {
        match (
            self.count(Direction::Looser),
            self.count(Direction::Stricter),
        ) {
            (0, 0) => "nothing is looser".into(),
            (0, stricter) => format!("nothing is looser, {stricter} stricter"),
            (looser, 0) => format!("{looser} looser"),
            (looser, stricter) => format!("{looser} looser, {stricter} stricter"),
        }
    }
}

/// The distinct rules of every section, in the order of the sections.
fn distinct_sections(version: &ParsedLayer) -> Vec<DistinctRules> {
    let rules = &version.policy().rules;
    Section::ALL
        .iter()
        .map(|&section| rules.distinct(section))
        .collect()
}

fn house_fingerprints(old: &ParsedLayer, new: &ParsedLayer) -> Option<Fingerprints> {
    if old.house.rules.is_empty() && new.house.rules.is_empty() {
        return None;
    }
    Some(Fingerprints {
        old: old.house.fingerprint(),
        new: new.house.fingerprint(),
    })
}
