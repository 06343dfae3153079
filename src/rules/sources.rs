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
    /// A rules file with no settings and no tag rules beside it.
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

    /// Stores the text of a part, or records the reason that it could not be read.
    pub fn set(&mut self, part: Part, read: Result<String, String>) {
        let text = match read {
            Ok(text) => text,
            Err(reason) => {
                self.unreadable.push((part, reason));
                String::new()
            }
        };
        match part {
            Part::Rules => self.rules = text,
            Part::Settings => self.settings = text,
            Part::Tags => self.tags = text,
        }
    }

    /// A fingerprint of these exact bytes. A fingerprint of the rules, by contrast, ignores their layout.
    pub fn digest(&self) -> Fingerprint {
        // Hashing each part first keeps text that moves from one file to the next from giving the same digest.
        let parts = Part::ALL.map(|part| Fingerprint::of(self.text(part)).to_string());
        Fingerprint::of(&parts.concat())
    }
}
