//! Fingerprints, which tell whether two files hold the same rules however they are spelled.
//!
//! Fingerprints are stored, so the algorithm must never change. `docs/format.md` gives it, and a test pins it.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::{Limit, Rules, Scope, ScopeLine, Section};
use crate::base::{Keyword, Place, join};

/// A SHA-256 digest, which displays in hexadecimal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

/// A section's rules, each once.
#[derive(Debug, Clone)]
pub struct DistinctRules {
    pub section: Section,
    /// Each rule's first place and canonical line, keyed by the normalised spelling that is hashed.
    pub rules: BTreeMap<String, (Place, String)>,
}

impl Fingerprint {
    /// The digest of a text exactly as it is.
    pub fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    /// The digest of each section's heading followed by its normalised rules in sorted order.
    pub fn of_sections<D: Borrow<DistinctRules>>(sections: impl IntoIterator<Item = D>) -> Self {
        let mut hasher = Sha256::new();
        for distinct in sections {
            let DistinctRules { section, rules } = distinct.borrow();
            hasher.update(format!("## {section}\n"));
            for line in rules.keys() {
                hasher.update(line);
                hasher.update("\n");
            }
        }
        Self(hasher.finalize().into())
    }

    /// The first six digits, which are enough to tell versions apart on screen.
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
    /// The fingerprint of the six sections. The title, header and comments play no part.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of_sections(Section::ALL.iter().map(|section| self.distinct(*section)))
    }

    /// The section's rules, with different spellings of one rule counted once.
    pub fn distinct(&self, section: Section) -> DistinctRules {
        let mut rules = BTreeMap::new();
        match section {
            Section::Scope => {
                for line in &self.scope {
                    // `any` is left out, since a missing line means the same.
                    if line.scope != Scope::Any {
                        let key = normalized_scope_line(line);
                        rules
                            .entry(key)
                            .or_insert((line.place, format!("- {line}")));
                    }
                }
            }
            Section::Limits => {
                for limit in &self.limits {
                    let line = format!("- {limit}");
                    let key =
                        normalized_spending_limit(limit).unwrap_or_else(|| line.to_lowercase());
                    rules.entry(key).or_insert((limit.place, line));
                }
            }
            Section::Values | Section::Permissions | Section::Escalation | Section::Checks => {
                for (place, line) in self.lines(section) {
                    rules.entry(line.to_lowercase()).or_insert((place, line));
                }
            }
        }
        DistinctRules { section, rules }
    }
}

/// The line with its items sorted, since their order means nothing.
fn normalized_scope_line(line: &ScopeLine) -> String {
    let mut items: Vec<_> = line.scope.items().iter().collect();
    if items.is_empty() {
        return format!("- {}: none", line.kind);
    }
    items.sort();
    format!("- {}: {}", line.kind, join(items, ", "))
}

/// The line in its standard wording, if it is a spending limit. Every wording of one is the same rule.
fn normalized_spending_limit(limit: &Limit) -> Option<String> {
    let reworded = Limit {
        text: limit.spending?.to_string(),
        ..*limit
    };
    Some(format!("- {reworded}"))
}
