//! A rules file with its settings, tag rules and house rules, as text.

use std::error::Error;

use super::policy::Fingerprint;
use crate::base::{Keyword, keywords};

keywords! {
    /// The files that make up one layer, each with its usual path from the folder of the rules file.
    #[derive(Default)]
    pub enum Part as "file" {
        #[default]
        Rules = "ALIGNMENT.md",
        Settings = ".alignment/settings.toml",
        Tags = ".alignment/tags.toml",
        House = ".alignment/rules.toml",
    }
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Rules, Self::Settings, Self::Tags, Self::House];

    /// The part that a reason's file name stands for. Only these two have lines that a reason cites.
    pub fn named_by(file_name: &str) -> Self {
        if file_name.ends_with(Self::House.path()) {
            Self::House
        } else {
            Self::Rules
        }
    }

    pub fn path(self) -> &'static str {
        self.name()
    }
}

/// The exact text of each part. A missing or unreadable part is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sources {
    pub rules: String,
    pub settings: String,
    pub tags: String,
    pub house: String,
    /// The parts that exist but could not be read, each with why. Such sources cannot be accepted.
    pub unreadable: Vec<(Part, String)>,
}

impl Sources {
    /// A rules file with nothing beside it.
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
            Part::House => &self.house,
        }
    }

    /// Stores the text of a part, or records the reason that it could not be read.
    pub fn set(&mut self, part: Part, read: Result<String, impl Error>) {
        let text = match read {
            Ok(text) => text,
            Err(error) => {
                self.unreadable.push((part, error.to_string()));
                String::new()
            }
        };
        *self.text_mut(part) = text;
    }

    /// The same sources with another text for one part.
    pub fn with(mut self, part: Part, text: String) -> Self {
        *self.text_mut(part) = text;
        self
    }

    fn text_mut(&mut self, part: Part) -> &mut String {
        match part {
            Part::Rules => &mut self.rules,
            Part::Settings => &mut self.settings,
            Part::Tags => &mut self.tags,
            Part::House => &mut self.house,
        }
    }

    /// A fingerprint of these exact bytes. A fingerprint of the rules, by contrast, ignores their layout.
    pub fn digest(&self) -> Fingerprint {
        // Hashing each part first keeps text that moves from one file to the next from giving the same digest.
        let mut digests = String::new();
        for part in Part::ALL {
            // Drafts of release 0.1.0 name their base by a digest that knows no house rules.
            if part != Part::House || !self.house.is_empty() {
                digests.push_str(&Fingerprint::of(self.text(part)).to_string());
            }
        }
        Fingerprint::of(&digests)
    }
}
