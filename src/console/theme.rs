//! Themes: a style for each role. The built-in ones are files in the user's own format.

use std::collections::BTreeMap;

use ratatui::style::{Color, Modifier, Style};
use serde::Deserialize;

use crate::base::{Severity, excerpt, keywords, one_of};
use crate::platform::project::{FileError, Home, MAX_INPUT_BYTES, read_text};
use crate::records::Outcome;
use crate::rules::compare::Direction;
use crate::rules::policy::{Verdict, wire};

keywords! {
    /// What a piece of text is for.
    pub enum ThemeRole as "role" {
        Text = "text",
        Dim = "dim",
        Strong = "strong",
        Accent = "accent",
        Border = "border",
        Focus = "focus",
        Selected = "selected",
        Badge = "badge",
        Heading = "heading",
        Key = "key",
        Category = "category",
        Amount = "amount",
        Allowed = "allowed",
        Ask = "ask",
        Blocked = "blocked",
        Looser = "looser",
        Stricter = "stricter",
        Error = "error",
        Warning = "warning",
        Note = "note",
        Mark = "mark",
    }
}

const BUILT_IN: [(&str, &str); 6] = [
    ("default", include_str!("../../themes/default.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    (
        "high-contrast",
        include_str!("../../themes/high-contrast.toml"),
    ),
    (
        "colour-blind",
        include_str!("../../themes/colour-blind.toml"),
    ),
    ("colourless", include_str!("../../themes/colourless.toml")),
];

#[derive(Debug, Clone)]
pub struct Theme {
    pub name: String,
    styles: BTreeMap<ThemeRole, ParsedStyle>,
}

#[derive(Debug, thiserror::Error)]
pub enum ThemeError {
    #[error("there is no theme `{}`: use {}", excerpt(.name), one_of(.known.clone()))]
    Unknown { name: String, known: Vec<String> },
    #[error("`{}` is no colour or effect: write it like `blue on #102030 bold`", excerpt(.0))]
    BadColour(String),
    #[error(transparent)]
    File(#[from] FileError),
}

/// A style read from text such as `yellow on #202020 bold`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct ParsedStyle(Style);

impl TryFrom<String> for ParsedStyle {
    type Error = ThemeError;

    fn try_from(text: String) -> Result<Self, ThemeError> {
        let mut style = Style::new();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            style = match Modifier::from_name(&word.to_uppercase()) {
                Some(effect) => style.add_modifier(effect),
                None if word == "on" => style.bg(parse_colour(words.next().unwrap_or(word))?),
                None => style.fg(parse_colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

impl Theme {
    /// The built-in ones, then the user's own.
    pub fn names(home: &Home) -> Vec<String> {
        let files = std::fs::read_dir(home.themes())
            .into_iter()
            .flatten()
            .flatten();
        let mut own: Vec<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned()))
            .collect();
        own.retain(|name| built_in(name).is_none());
        own.sort();
        BUILT_IN
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .chain(own)
            .collect()
    }

    /// Loads the user's file of that name, or else the built-in theme. Roles that it leaves out keep their default.
    pub fn load(name: &str, home: &Home) -> Result<Self, ThemeError> {
        let path = home.themes().join(format!("{name}.toml"));
        let text = match read_text(&path, MAX_INPUT_BYTES) {
            Ok(text) => text,
            Err(error) if error.is_missing() => {
                let Some(text) = built_in(name) else {
                    return Err(ThemeError::Unknown {
                        name: name.into(),
                        known: Self::names(home),
                    });
                };
                text.into()
            }
            Err(error) => return Err(error.into()),
        };
        let overrides: BTreeMap<_, _> =
            wire::from_toml(&text).map_err(|error| FileError::content(&path, error.to_string()))?;
        let mut styles = Self::fallback().styles;
        styles.extend(overrides);
        Ok(Self {
            name: name.into(),
            styles,
        })
    }

    /// Under `NO_COLOR` the terminal library drops effects along with colours, so only a theme with none reads well.
    pub fn is_colour_off() -> bool {
        std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
    }

    pub fn fallback() -> Self {
        let name = if Self::is_colour_off() {
            "colourless"
        } else {
            "default"
        };
        Self {
            name: name.into(),
            styles: built_in(name)
                .and_then(|text| wire::from_toml(text).ok())
                .unwrap_or_default(),
        }
    }

    pub fn style(&self, role: ThemeRole) -> Style {
        self.styles
            .get(&role)
            .map(|style| style.0)
            .unwrap_or_default()
    }
}

fn parse_colour(word: &str) -> Result<Color, ThemeError> {
    if word == "default" {
        return Ok(Color::Reset);
    }
    word.parse().map_err(|_| ThemeError::BadColour(word.into()))
}

/// The text of a built-in theme. The spelling "color" and the suffix "-safe" are accepted too.
fn built_in(name: &str) -> Option<&'static str> {
    let name = name.replace("color", "colour");
    BUILT_IN
        .iter()
        .find(|(known, _)| *known == name.trim_end_matches("-safe"))
        .map(|(_, text)| *text)
}

impl From<Verdict> for ThemeRole {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allowed => Self::Allowed,
            Verdict::NeedsApproval => Self::Ask,
            Verdict::Blocked => Self::Blocked,
        }
    }
}

impl From<Direction> for ThemeRole {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Looser | Direction::Mixed => Self::Looser,
            Direction::Stricter => Self::Stricter,
            Direction::Same => Self::Dim,
        }
    }
}

impl From<Severity> for ThemeRole {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            Severity::Note => Self::Note,
        }
    }
}

impl From<Outcome> for ThemeRole {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Permitted => Self::Allowed,
            Outcome::Refused => Self::Blocked,
            Outcome::Pending | Outcome::HandedOff => Self::Ask,
            Outcome::Expired | Outcome::Withdrawn => Self::Dim,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Keyword;

    #[test]
    fn every_built_in_theme_styles_every_role() {
        for (name, text) in BUILT_IN {
            let styles: BTreeMap<ThemeRole, ParsedStyle> = wire::from_toml(text).unwrap();
            assert_eq!(styles.len(), ThemeRole::ALL.len(), "{name}");
            let has_colour = styles
                .values()
                .any(|style| style.0.fg.or(style.0.bg).is_some());
            assert_eq!(has_colour, name != "colourless");
        }
    }
}
