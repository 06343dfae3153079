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

/// As written in config.toml, and as shown.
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
        self.code.as_char().filter(|_| types)
    }

    pub fn read(text: &str) -> Result<Self, String> {
        let prefixes = [
            ("ctrl", KeyModifiers::CONTROL),
            ("alt", KeyModifiers::ALT),
            ("shift", KeyModifiers::SHIFT),
        ];
        let (mut rest, mut held) = (text, KeyModifiers::NONE);
        while let Some((head, tail)) = rest.split_once(['-', '+'])
            && let Some((_, modifier)) = prefixes
                .iter()
                .find(|(name, _)| head.eq_ignore_ascii_case(name))
        {
            (rest, held) = (tail, held | *modifier);
        }
        let lower = rest.to_lowercase();
        let code = match (
            rest.parse::<char>(),
            NAMED.iter().find(|(name, ..)| *name == lower),
        ) {
            (Ok(c), _) if held.contains(KeyModifiers::CONTROL) => {
                Some(KeyCode::Char(c.to_ascii_lowercase()))
            }
            (Ok(c), _) if held.contains(KeyModifiers::SHIFT) => {
                Some(KeyCode::Char(c.to_ascii_uppercase()))
            }
            (Ok(c), _) => Some(KeyCode::Char(c)),
            (_, Some((.., code))) => Some(*code),
            _ => lower
                .strip_prefix('f')
                .and_then(|number| number.parse().ok())
                .map(KeyCode::F),
        };
        let unknown = || {
            format!(
                "`{}` is not a key: write it like `x`, `ctrl-s`, `alt-up` or `f2`",
                excerpt(text)
            )
        };
        code.map(|code| Self::new(code, held)).ok_or_else(unknown)
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self::new(event.code, event.modifiers)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (KeyCode::Char(c), KeyModifiers::CONTROL) = (self.code, self.held) {
            return write!(f, "^{}", c.to_ascii_uppercase());
        }
        for (modifier, name) in [
            (KeyModifiers::CONTROL, "Ctrl-"),
            (KeyModifiers::ALT, "Alt-"),
            (KeyModifiers::SHIFT, "Shift-"),
        ] {
            f.write_str(if self.held.contains(modifier) {
                name
            } else {
                ""
            })?;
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
    type Error = String;

    fn try_from(keys: WireKeys) -> Result<Self, String> {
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
    /// From the text of config.toml.
    pub fn read(config: &str) -> Result<Self, String> {
        let keys = |command: Command| {
            command
                .default_keys()
                .iter()
                .flat_map(|name| Key::read(name))
                .collect()
        };
        Ok(Self {
            defaults: Command::ALL
                .iter()
                .map(|&command| (command, keys(command)))
                .collect(),
            ..wire::from_toml(config).map_err(|error| error.to_string())?
        })
    }

    pub fn keys(&self, command: Command) -> &[Key] {
        self.rebound
            .get(&command)
            .map(|keys| &keys.0)
            .or(self.defaults.get(&command))
            .map_or(&[], Vec::as_slice)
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

    /// How to give the command, for a sentence on screen.
    pub fn name(&self, command: Command) -> String {
        self.keys(command)
            .first()
            .map_or_else(|| format!(":{command}"), Key::to_string)
    }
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
                .starts_with("line 3: `hyper-q` is not a key")
        );
        assert!(
            Keymap::read("[keys]\nqiut = \"x\"")
                .unwrap_err()
                .contains("did you mean `quit`?")
        );
    }
}
