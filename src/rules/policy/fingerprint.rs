//! Fingerprints of rules. `docs/format.md` gives the algorithm, and a test pins it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::{Limit, Rules, Scope, ScopeLine, Section};
use crate::base::{Keyword, Place, join};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

/// A section's rules, each once.
#[derive(Debug, Clone)]
pub struct Distinct {
    pub section: Section,
    /// By the one spelling that is hashed: where the rule first stands, and its canonical line.
    pub rules: BTreeMap<String, (Place, String)>,
}

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    pub fn of_sections<D: std::borrow::Borrow<Distinct>>(
        sections: impl IntoIterator<Item = D>,
    ) -> Self {
        let mut hasher = Sha256::new();
        for distinct in sections {
            let Distinct { section, rules } = distinct.borrow();
            hasher.update(format!("## {section}\n"));
            rules
                .keys()
                .flat_map(|line| [line.as_str(), "\n"])
                .for_each(|text| hasher.update(text));
        }
        Self(hasher.finalize().into())
    }

    /// Enough to tell versions apart on screen.
    pub fn short(self) -> String {
        format!("{self:.6}")
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl JsonSchema for Fingerprint {
    fn schema_name() -> Cow<'static, str> {
        "Fingerprint".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl Rules {
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_sections(Section::ALL.iter().map(|section| self.distinct(*section)))
    }

    pub fn distinct(&self, section: Section) -> Distinct {
        let spelled: Vec<(Place, String, String)> = match section {
            Section::Scope => self.scope.iter().filter_map(sorted_scope).collect(),
            Section::Limits => self.limits.iter().map(plain_limit).collect(),
            _ => self
                .lines(section)
                .into_iter()
                .map(|(place, line)| (place, line.to_lowercase(), line))
                .collect(),
        };
        Distinct {
            section,
            rules: spelled
                .into_iter()
                .rev()
                .map(|(place, key, line)| (key, (place, line)))
                .collect(),
        }
    }
}

/// `any` is left out, since a missing line means the same.
fn sorted_scope(line: &ScopeLine) -> Option<(Place, String, String)> {
    let mut items: Vec<_> = line.scope.items().iter().collect();
    items.sort();
    let items = if items.is_empty() {
        "none".into()
    } else {
        join(items, ", ")
    };
    (line.scope != Scope::Any).then(|| {
        (
            line.place,
            format!("- {}: {items}", line.kind),
            format!("- {line}"),
        )
    })
}

/// Every wording of one spending limit is the same rule.
fn plain_limit(limit: &Limit) -> (Place, String, String) {
    let line = format!("- {limit}");
    let plain = limit.spending.map(|spending| {
        format!(
            "- {}",
            Limit {
                text: spending.to_string(),
                ..*limit
            }
        )
    });
    (
        limit.place,
        plain.unwrap_or_else(|| line.to_lowercase()),
        line,
    )
}
