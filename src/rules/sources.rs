//! A rules file with its settings and tag rules, as text.

use super::policy::Fingerprint;

/// The three files that make up one layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Rules,
    Settings,
    Tags,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Rules, Self::Settings, Self::Tags];

    /// Its usual path, from the folder of the rules file.
    pub fn path(self) -> &'static str {
        match self {
            Self::Rules => "ALIGNMENT.md",
            Self::Settings => ".alignment/settings.toml",
            Self::Tags => ".alignment/tags.toml",
        }
    }
}

/// The exact text of each part. A missing or unreadable part is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sources {
    pub rules: String,
    pub settings: String,
    pub tags: String,
    /// The parts that exist but could not be read, each with why. Such sources cannot be accepted.
    pub unreadable: Vec<(Part, String)>,
}

impl Sources {
    pub fn of_rules(rules: impl Into<String>) -> Self {
        Self {
            rules: rules.into(),
            ..Self::default()
        }
    }

    pub fn text(&self, part: Part) -> &str {
        match part {
            Part::Rules => &self.rules,
            Part::Settings => &self.settings,
            Part::Tags => &self.tags,
        }
    }

    pub fn set(&mut self, part: Part, read: Result<String, String>) {
        let text = read
            .map_err(|why| self.unreadable.push((part, why)))
            .unwrap_or_default();
        match part {
            Part::Rules => self.rules = text,
            Part::Settings => self.settings = text,
            Part::Tags => self.tags = text,
        }
    }

    /// Names these exact bytes, where a fingerprint of the rules ignores their layout.
    pub fn digest(&self) -> Fingerprint {
        Fingerprint::of(
            &Part::ALL
                .map(|part| Fingerprint::of(self.text(part)).to_string())
                .concat(),
        )
    }
}
