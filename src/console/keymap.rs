//! Which keys give which command.

use std::collections::BTreeMap;
use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

use super::command::Command;
use crate::base::{Keyword, excerpt};
use crate::rules::policy::wire;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub held: KeyModifiers,
}

#[derive(Debug, thiserror::Error)]
#[error("`{}` is not a key: write it like `x`, `ctrl-s`, `alt-up` or `f2`", excerpt(.0))]
pub struct UnknownKeyError(String);

/// What is wrong under `[keys]` in config.toml, with its line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KeymapError(String);

/// Each modifier as it is written in config.toml, and as it is shown.
const MODIFIERS: [(&str, &str, KeyModifiers); 3] = [
    ("ctrl", "Ctrl-", KeyModifiers::CONTROL),
    ("alt", "Alt-", KeyModifiers::ALT),
    ("shift", "Shift-", KeyModifiers::SHIFT),
];

/// Each named key as it is written in config.toml, and as it is shown.
const NAMED: [(&str, &str, KeyCode); 15] = [
    ("enter", "Enter", KeyCode::Enter),
    ("esc", "Esc", KeyCode::Esc),
    ("tab", "Tab", KeyCode::Tab),
    ("backtab", "Shift-Tab", KeyCode::BackTab),
    ("space", "Space", KeyCode::Char(' ')),
    ("backspace", "Bksp", KeyCode::Backspace),
    ("delete", "Del", KeyCode::Delete),
    ("up", "↑", KeyCode::Up),
    ("down", "↓", KeyCode::Down),
    ("left", "←", KeyCode::Left),
    ("right", "→", KeyCode::Right),
    ("home", "Home", KeyCode::Home),
    ("end", "End", KeyCode::End),
    ("pageup", "PgUp", KeyCode::PageUp),
    ("pagedown", "PgDn", KeyCode::PageDown),
];

impl Key {
    /// Shift is already part of a character.
    pub fn new(code: KeyCode, held: KeyModifiers) -> Self {
        let unshifted = held - KeyModifiers::SHIFT;
        match code {
            KeyCode::Tab if held != unshifted => Self {
                code: KeyCode::BackTab,
                held: unshifted,
            },
            KeyCode::Char(_) | KeyCode::BackTab => Self {
                code,
                held: unshifted,
            },
            _ => Self { code, held },
        }
    }

    pub fn without(self, modifier: KeyModifiers) -> Self {
        Self::new(self.code, self.held - modifier)
    }

    /// The character that it types, if it does. AltGr arrives as Ctrl with Alt.
    pub fn text(self) -> Option<char> {
        let types = self.held.is_empty() || self.held == KeyModifiers::CONTROL | KeyModifiers::ALT;
        if types { self.code.as_char() } else { None }
    }

    /// Parses a key as it is written in config.toml, such as `ctrl-s`.
    pub fn read(text: &str) -> Result<Self, UnknownKeyError> {
        let mut name = text;
        let mut held = KeyModifiers::NONE;
        while let Some((prefix, rest)) = name.split_once(['-', '+'])
            && let Some(modifier) = modifier_named(prefix)
        {
            name = rest;
            held |= modifier;
        }
        match code_named(name, held) {
            Some(code) => Ok(Self::new(code, held)),
            None => Err(UnknownKeyError(text.into())),
        }
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self::new(event.code, event.modifiers)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.held == KeyModifiers::CONTROL
            && let KeyCode::Char(c) = self.code
        {
            return write!(f, "^{}", c.to_ascii_uppercase());
        }
        for (_, shown, modifier) in MODIFIERS {
            if self.held.contains(modifier) {
                f.write_str(shown)?;
            }
        }
        match NAMED.iter().find(|(.., code)| *code == self.code) {
            Some((_, shown, _)) => f.write_str(shown),
            None => self.code.fmt(f),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a key such as \"ctrl-s\", or a list of keys")]
enum WireKeys {
    One(String),
    Several(Vec<String>),
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "WireKeys")]
struct Keys(Vec<Key>);

impl TryFrom<WireKeys> for Keys {
    type Error = UnknownKeyError;

    fn try_from(keys: WireKeys) -> Result<Self, UnknownKeyError> {
        let names = match keys {
            WireKeys::One(name) => vec![name],
            WireKeys::Several(names) => names,
        };
        names
            .iter()
            .map(|name| Key::read(name))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// One key may serve several commands, as long as no pane has two of them.
#[derive(Debug, Default, Deserialize)]
pub struct Keymap {
    #[serde(default, rename = "keys")]
    rebound: BTreeMap<Command, Keys>,
    #[serde(skip)]
    defaults: BTreeMap<Command, Vec<Key>>,
}

impl Keymap {
    /// Reads the owner's bindings from the text of config.toml.
    pub fn read(config: &str) -> Result<Self, KeymapError> {
        let mut keymap: Self =
            wire::from_toml(config).map_err(|error| KeymapError(error.to_string()))?;
        for &command in Command::ALL {
            let keys = command
                .default_keys()
                .iter()
                .flat_map(|name| Key::read(name));
            keymap.defaults.insert(command, keys.collect());
        }
        Ok(keymap)
    }

    pub fn keys(&self, command: Command) -> &[Key] {
        if let Some(Keys(keys)) = self.rebound.get(&command) {
            return keys;
        }
        match self.defaults.get(&command) {
            Some(keys) => keys,
            None => &[],
        }
    }

    /// Those of the commands that have this key. The owner's own bindings come first.
    pub fn matching(&self, key: Key, commands: &[Command]) -> Vec<Command> {
        let mut matching: Vec<_> = commands
            .iter()
            .copied()
            .filter(|command| self.keys(*command).contains(&key))
            .collect();
        matching.sort_by_key(|command| !self.rebound.contains_key(command));
        matching
    }

    /// How to give the command, for a sentence on screen: its first key, or its name in the palette.
    pub fn name(&self, command: Command) -> String {
        match self.keys(command).first() {
            Some(key) => key.to_string(),
            None => format!(":{command}"),
        }
    }
}

fn modifier_named(name: &str) -> Option<KeyModifiers> {
    let (.., modifier) = MODIFIERS
        .iter()
        .find(|(known, ..)| name.eq_ignore_ascii_case(known))?;
    Some(*modifier)
}

fn code_named(name: &str, held: KeyModifiers) -> Option<KeyCode> {
    if let Ok(mut character) = name.parse::<char>() {
        // A terminal sends a letter in lower case with Ctrl, and in upper case with Shift.
        if held.contains(KeyModifiers::CONTROL) {
            character.make_ascii_lowercase();
        } else if held.contains(KeyModifiers::SHIFT) {
            character.make_ascii_uppercase();
        }
        return Some(KeyCode::Char(character));
    }
    let name = name.to_lowercase();
    if let Some((.., code)) = NAMED.iter().find(|(known, ..)| *known == name) {
        return Some(*code);
    }
    let number = name.strip_prefix('f')?.parse().ok()?;
    Some(KeyCode::F(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_is_readable() {
        let keymap = Keymap::read("").unwrap();
        assert!(
            Command::ALL
                .iter()
                .all(|command| keymap.keys(*command).len() == command.default_keys().len())
        );
    }

    #[test]
    fn a_rebound_key_wins_and_a_bad_one_names_its_line() {
        let keymap = Keymap::read("bell = false\n[keys]\nquit = [\"Ctrl+X\", \"n\"]\n").unwrap();
        assert_eq!(keymap.name(Command::Quit), "^X");
        assert_eq!(
            keymap.matching(Key::read("n").unwrap(), &[Command::No, Command::Quit])[0],
            Command::Quit
        );
        assert!(
            Keymap::read("[keys]\n\nquit = \"hyper-q\"")
                .unwrap_err()
                .to_string()
                .starts_with("line 3: `hyper-q` is not a key")
        );
        assert!(
            Keymap::read("[keys]\nqiut = \"x\"")
                .unwrap_err()
                .to_string()
                .contains("did you mean `quit`?")
        );
    }
}
