//! What differs between two versions, and which way.

mod classes;
mod flips;
mod hits;
mod replay;
mod rule_changes;
mod to_read;

use schemars::JsonSchema;
use serde::Serialize;

pub use flips::{Flip, Side, flips};
pub use hits::{Hits, hits};
pub use replay::{Recorded, Replay, replay};
pub use rule_changes::RuleChange;
pub use to_read::ToRead;

use crate::base::{Keyword, keywords};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::{Context, Fingerprint, Section};

keywords! {
    pub enum Direction as "direction" {
        Looser = "looser",
        Mixed = "mixed",
        Stricter = "stricter",
        Same = "same",
    }
}

impl Direction {
    /// For any scale on which greater is stricter.
    pub fn of<T: Ord>(before: T, after: T) -> Self {
        match after.cmp(&before) {
            std::cmp::Ordering::Less => Self::Looser,
            std::cmp::Ordering::Equal => Self::Same,
            std::cmp::Ordering::Greater => Self::Stricter,
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Same, one) | (one, Self::Same) => one,
            (a, b) if a == b => a,
            _ => Self::Mixed,
        }
    }

    /// So that colour never carries the meaning alone.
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
    /// Every class of step whose verdict differs, looser ones first.
    pub flips: Vec<Flip>,
    /// Changes that flip no verdict.
    pub to_read: Vec<ToRead>,
}

impl Comparison {
    pub fn between(old: &ParsedLayer, new: &ParsedLayer) -> Self {
        Self::of(old, new, Side::of(old), Side::of(new))
    }

    /// For a draft that is being typed: while it has errors, the floor would hide what its readable rules loosen.
    pub fn with_draft(saved: &ParsedLayer, draft: &ParsedLayer) -> Self {
        if draft.linted.has_errors() {
            Self::of(
                saved,
                draft,
                Side::as_written(saved.policy()),
                Side::as_written(draft.policy()),
            )
        } else {
            Self::between(saved, draft)
        }
    }

    fn of(old: &ParsedLayer, new: &ParsedLayer, before: Side<'_>, after: Side<'_>) -> Self {
        let (old_rules, new_rules) = (&old.policy().rules, &new.policy().rules);
        let (flips, mut to_read) = flips::compare(before, after, Context::FIRST);
        to_read.extend(to_read::between(old, new));
        to_read.sort_by_key(|item| item.direction);

        let distinct: Vec<_> = Section::ALL
            .iter()
            .map(|&s| (s, old_rules.distinct(s), new_rules.distinct(s)))
            .collect();
        let sections = distinct
            .iter()
            .map(|(section, old, new)| SectionFingerprints {
                section: *section,
                fingerprints: Fingerprints {
                    old: Fingerprint::of_sections([old]),
                    new: Fingerprint::of_sections([new]),
                },
            });
        let directions = flips
            .iter()
            .map(|flip| flip.direction)
            .chain(to_read.iter().map(|item| item.direction));
        Self {
            direction: directions.fold(Direction::Same, Direction::and),
            fingerprints: Fingerprints {
                old: Fingerprint::of_sections(distinct.iter().map(|(_, old, _)| old)),
                new: Fingerprint::of_sections(distinct.iter().map(|(_, _, new)| new)),
            },
            sections: sections.collect(),
            errors: ErrorCounts {
                old: old.linted.counts.error,
                new: new.linted.counts.error,
            },
            rules: distinct
                .iter()
                .flat_map(|(_, old, new)| rule_changes::between(old, new))
                .collect(),
            flips,
            to_read,
        }
    }

    /// How many rows go that way.
    pub fn count(&self, direction: Direction) -> usize {
        self.flips
            .iter()
            .filter(|flip| flip.direction == direction)
            .count()
            + self
                .to_read
                .iter()
                .filter(|item| item.direction == direction)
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
