//! Enums whose variants are fixed words, spelled once for files, JSON, flags and schemas.

use super::{excerpt, fold, nearest, one_of};

/// An enum whose variants are fixed words. Declare one with [`keywords!`].
pub(crate) trait Keyword: Copy + 'static {
    /// What the user calls one of these, for messages.
    const NOUN: &'static str;
    /// Every variant, in the order of its declaration.
    const ALL: &'static [Self];

    /// The canonical spelling.
    fn name(self) -> &'static str;

    /// Reads the word in any letter case, with spaces, `_` or `-` between its parts.
    fn read(text: &str) -> Option<Self> {
        // Stored and canonical text matches exactly, which spares the allocations of folding.
        if let Some(word) = Self::ALL.iter().find(|word| word.name() == text) {
            return Some(*word);
        }
        let folded = fold(text);
        Self::ALL
            .iter()
            .copied()
            .find(|word| word.name().len() == folded.len() && fold(word.name()) == folded)
    }

    /// The one word that the text is plausibly a typo for.
    fn guess(text: &str) -> Option<Self> {
        nearest(text, Self::ALL.iter().map(|word| (word.name(), *word)))
    }

    fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|word| word.name())
    }

    /// Every word in backticks, joined as alternatives for a message.
    fn quoted_alternatives() -> String {
        one_of(Self::names().map(|name| format!("`{name}`")))
    }

    /// The error for a text that is none of the words. It suggests the nearest, or lists them all.
    fn unknown(text: &str) -> UnknownWordError {
        let advice = match Self::guess(text) {
            Some(word) => format!("did you mean `{}`?", word.name()),
            None => format!("use {}", Self::quoted_alternatives()),
        };
        UnknownWordError {
            noun: Self::NOUN,
            word: excerpt(text).into_owned(),
            advice,
        }
    }
}

/// A word that is not one of the fixed choices.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown {noun} `{word}`: {advice}")]
pub struct UnknownWordError {
    noun: &'static str,
    word: String,
    advice: String,
}

/// Declares a [`Keyword`] enum. Variants are ordered as they are listed.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident as $noun:literal {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::base::Keyword for $name {
            const NOUN: &'static str = $noun;
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::base::Keyword::name(*self))
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::base::UnknownWordError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                use $crate::base::Keyword;
                Self::read(text).ok_or_else(|| <Self as Keyword>::unknown(text))
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str($crate::base::Keyword::name(*self))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": [$($word),+] })
            }
        }
    };
}

pub(crate) use keywords;
