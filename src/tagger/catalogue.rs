//! What programs do, read from `catalogue.txt`, which explains its own format.
//!
//! The hook looks up one or two programs and exits, so nothing is parsed but the entries that are asked for.

use memchr::memmem;

use super::paths::Touch;
use super::tags::Text;
use crate::base::{Keyword, Span, keywords};
use crate::rules::policy::Category;

const CATALOGUE: &str = include_str!("catalogue.txt");

/// The entry in which that offset lies: its names, and all that follows them.
fn entry_at(offset: usize) -> Option<(&'static str, &'static str)> {
    let start = memmem::rfind(CATALOGUE.as_bytes().get(..offset)?, b"\n[")?;
    CATALOGUE.get(start + 2..)?.split_once(']')
}

fn body_of(rest: &str) -> &str {
    rest.split("\n[").next().unwrap_or(rest)
}

pub use crate::base::matches_wildcard as fits;

keywords! {
    /// What some of a program's arguments are.
    pub enum Role as "role" {
        Removes = "removes",
        Empties = "empties",
        Overwrites = "overwrites",
        Puts = "puts",
        Rewrites = "rewrites",
        Edits = "edits",
        Plain = "text",
        Host = "host",
        Image = "image",
        Folder = "in",
        Runs = "runs",
        RunsThere = "runs_there",
        Shell = "shell",
        ShellThere = "shell_there",
        Sql = "sql",
        Code = "code",
        Amount = "amount",
        Cents = "cents",
    }
}

impl Role {
    /// Whether it takes all the rest of the command, options included.
    pub fn wraps(self, which: &str) -> bool {
        matches!(self, Self::Runs | Self::RunsThere)
            || (matches!(self, Self::Shell | Self::ShellThere) && which.ends_with('+'))
    }

    pub fn touch(self) -> Option<Touch> {
        match self {
            Self::Removes => Some(Touch::Remove),
            Self::Empties => Some(Touch::RemoveWithin),
            Self::Overwrites => Some(Touch::Overwrite),
            Self::Puts => Some(Touch::Put),
            Self::Rewrites => Some(Touch::Rewrite),
            Self::Edits => Some(Touch::Edit),
            _ => None,
        }
    }
}

keywords! {
    /// What takes code to work out.
    pub enum Special as "effect" {
        Harmless = "harmless",
        Unsure = "unsure",
        Blind = "blind",
        Ours = "ours",
        Forbidden = "forbidden",
        ChangesFolder = "cd",
        MakesFolder = "mkdir",
        Declares = "declares",
        Forgets = "forgets",
        Prints = "prints",
        IsShell = "is_shell",
        IsInterpreter = "is_interpreter",
        Sources = "sources",
        Finds = "finds",
        Feeds = "feeds",
        Copies = "copies",
        Moves = "moves",
        Transfers = "transfers",
        Patches = "patches",
        Pushes = "pushes",
        UsesRemote = "uses_remote",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    Category(Category),
    Special(Special),
    /// With which arguments.
    Role(Role, &'static str),
}

impl Effect {
    fn read(text: &'static str) -> Option<Self> {
        fn exactly<K: Keyword>(text: &str) -> Option<K> {
            K::ALL.iter().copied().find(|word| word.name() == text)
        }
        match text.split_once(':') {
            Some((role, which)) => exactly(role).map(|role| Self::Role(role, which)),
            None => exactly(text)
                .map(Self::Category)
                .or_else(|| exactly(text).map(Self::Special)),
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Program(&'static str);

/// A command's words after the program's name, sorted into options and operands.
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    pub words: &'a [Text],
    pub options: Vec<(String, Option<Text>)>,
    /// Indices into `words`.
    operands: Vec<usize>,
    /// Whether a command that it runs follows these words.
    pub wraps: bool,
}

/// A line of the catalogue that fits a command.
pub struct Match {
    pub effects: Vec<Effect>,
    /// How many operands its pattern took.
    pub taken: usize,
}

impl Program {
    /// `python3.12` is `python`.
    pub fn named(name: &str) -> Option<Self> {
        let find = |name: &str| {
            let is_edge = |at: usize| {
                CATALOGUE
                    .as_bytes()
                    .get(at)
                    .is_some_and(|byte| b"[ \n]".contains(byte))
            };
            let as_word = memmem::find_iter(CATALOGUE.as_bytes(), name)
                .filter(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + name.len()));
            let is_it =
                |(names, _): &(&str, _)| names.split_ascii_whitespace().any(|known| known == name);
            as_word
                .filter_map(entry_at)
                .find(is_it)
                .map(|(_, rest)| Self(body_of(rest)))
        };
        let stem = name
            .trim_end_matches(".exe")
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        find(name).or_else(|| {
            (stem != name && stem.len() > 1)
                .then(|| find(stem))
                .flatten()
        })
    }

    fn rules(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_once("=>"))
    }

    pub fn patterns(self) -> impl Iterator<Item = &'static str> {
        self.rules().map(|(pattern, _)| pattern)
    }

    /// How many of its first operands are always subcommands, where its patterns do not show that.
    pub fn least_levels(self) -> usize {
        self.0
            .lines()
            .find_map(|line| line.strip_prefix("levels ")?.parse().ok())
            .unwrap_or_default()
    }

    /// Whether its first operand is a subcommand.
    pub fn has_verbs(self) -> bool {
        self.rules()
            .any(|(pattern, _)| pattern.starts_with(|c: char| c.is_ascii_lowercase()))
    }

    pub fn sort(self, words: &[Text]) -> Arguments<'_> {
        let takes = |option: &str| {
            self.0
                .lines()
                .filter_map(|line| line.strip_prefix("takes "))
                .any(|all| all.split(' ').any(|one| one == option))
        };
        let (mut arguments, mut rest) = (
            Arguments {
                words,
                ..Arguments::default()
            },
            words.iter().enumerate(),
        );
        while let Some((index, word)) = rest.next() {
            let tail = |from: usize| word.part(Span::new(from, word.text.len()));
            match word.text.as_str() {
                "--" => {
                    arguments.options.push(("--".into(), None));
                    arguments
                        .operands
                        .extend(rest.by_ref().map(|(index, _)| index));
                }
                text if !text.starts_with('-') || text == "-" => arguments.operands.push(index),
                text if takes(text) => arguments
                    .options
                    .push((text.into(), rest.next().map(|(_, value)| value.clone()))),
                text => {
                    let (name, value) = text
                        .split_once('=')
                        .map_or((text, None), |(name, _)| (name, Some(tail(name.len() + 1))));
                    arguments.options.push((name.into(), value));
                    // `-rf` is also `-r` and `-f`, up to a letter that takes a value.
                    for (at, letter) in text
                        .char_indices()
                        .skip(1)
                        .take_while(|(_, c)| c.is_ascii_alphanumeric() && text.len() > 2)
                    {
                        let (short, attached) = (
                            format!("-{letter}"),
                            Some(tail(at + 1)).filter(|value| !value.text.is_empty()),
                        );
                        if takes(&short) {
                            arguments.options.push((
                                short,
                                attached.or_else(|| rest.next().map(|(_, value)| value.clone())),
                            ));
                            break;
                        }
                        arguments.options.push((short, None));
                    }
                }
            }
        }
        arguments
    }

    pub fn matches(self, arguments: &Arguments<'_>) -> Vec<Match> {
        let operands: Vec<_> = arguments
            .operands()
            .map(|word| word.text.to_lowercase())
            .collect();
        let matched = |(pattern, effects): (&str, &'static str)| {
            let taken = arguments.fit(pattern, &operands)?;
            Some(Match {
                effects: effects
                    .split_whitespace()
                    .filter_map(Effect::read)
                    .collect(),
                taken,
            })
        };
        self.rules().filter_map(matched).collect()
    }
}

impl<'a> Arguments<'a> {
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &'a Text> + Clone {
        self.operands
            .iter()
            .filter_map(|index| self.words.get(*index))
    }

    /// `-f|--force`, or with values `-X|--request=post|put`. An option that is set to false is not there.
    pub fn has(&self, pattern: &str) -> bool {
        let (names, wanted) = pattern
            .split_once('=')
            .map_or((pattern, None), |(names, wanted)| (names, Some(wanted)));
        self.options
            .iter()
            .filter(|(name, _)| fits(names, name))
            .any(|(_, value)| {
                let value = value
                    .as_ref()
                    .map(|value| value.text.to_lowercase())
                    .unwrap_or_default();
                wanted.map_or(!fits("false|none", &value), |wanted| fits(wanted, &value))
            })
    }

    /// How many operands the pattern takes, if it fits.
    fn fit(&self, pattern: &str, operands: &[String]) -> Option<usize> {
        let (mut taken, mut may_skip) = (0, false);
        for token in pattern.split_whitespace() {
            let mut rest = operands.iter().skip(taken);
            let holds = match token.strip_prefix('!') {
                Some(option) if option.starts_with('-') => !self.has(option),
                Some(operand) => !rest.any(|word| fits(operand, word)),
                None if token.starts_with('-') => self.has(token),
                None if token == "$" => rest.next().is_none() && !self.wraps,
                None if token == ".." => !std::mem::replace(&mut may_skip, true),
                None => {
                    let reach = if std::mem::take(&mut may_skip) {
                        usize::MAX
                    } else {
                        1
                    };
                    rest.take(reach)
                        .position(|word| fits(token, word))
                        .map(|at| taken += at + 1)
                        .is_some()
                }
            };
            holds.then_some(())?;
        }
        Some(taken)
    }

    /// The arguments that a role names, counting operands from those that its pattern took.
    pub fn pick(&self, which: &str, taken: usize) -> Vec<Text> {
        let rest = self.operands().skip(taken).cloned();
        let count = self.operands.len().saturating_sub(taken);
        let nth = |text: &str| text.parse::<usize>().ok().and_then(|n| n.checked_sub(1));
        match which {
            "*" => rest.collect(),
            "last" => rest.last().into_iter().collect(),
            "most" => rest.take(count.saturating_sub(1)).collect(),
            _ if which.starts_with('-') => self
                .options
                .iter()
                .filter(|(name, _)| fits(which, name))
                .filter_map(|(_, value)| value.clone())
                .collect(),
            _ if let Some(key) = which.strip_suffix('=') => {
                let values = rest.chain(self.options.iter().filter_map(|(_, value)| value.clone()));
                values
                    .filter_map(|word| {
                        Some(word.with(word.text.strip_prefix(key)?.strip_prefix('=')?))
                    })
                    .collect()
            }
            _ if let Some(first) = which.strip_suffix('+').and_then(nth) => {
                rest.skip(first).collect()
            }
            _ => nth(which)
                .and_then(|index| rest.into_iter().nth(index))
                .into_iter()
                .collect(),
        }
    }

    /// Where a wrapped command starts: at the operand with that number, or after `--`.
    pub fn start_of(&self, which: &str, taken: usize) -> Option<usize> {
        match which.trim_end_matches('+').parse::<usize>() {
            Ok(number) => self.operands.get((taken + number).checked_sub(1)?).copied(),
            Err(_) => self
                .words
                .iter()
                .position(|word| word.text == which)
                .map(|at| at + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_catalogue_means_something() {
        let mut names = std::collections::HashSet::new();
        for (header, body) in CATALOGUE
            .split("\n[")
            .skip(1)
            .map(|entry| entry.split_once(']').unwrap())
        {
            for name in header.split_ascii_whitespace() {
                assert!(names.insert(name), "{name} stands twice");
                assert_eq!(
                    Program::named(name).map(|program| program.0),
                    Some(body),
                    "{name}"
                );
            }
            for line in body.lines().filter(|line| {
                !line.is_empty() && !line.starts_with('#') && !line.starts_with("takes ")
            }) {
                if let Some(levels) = line.strip_prefix("levels ") {
                    assert!(levels.parse::<usize>().is_ok(), "{line}");
                    continue;
                }
                let (_, effects) = line
                    .split_once("=>")
                    .unwrap_or_else(|| panic!("no arrow: {line}"));
                effects
                    .split_whitespace()
                    .for_each(|effect| assert!(Effect::read(effect).is_some(), "{line}"));
            }
        }
    }

    #[test]
    fn a_star_stands_for_anything() {
        assert!(fits("a|*.pem|x*y*z", "k.pem") && fits("x*y*z", "x1y2z") && fits("*", ""));
        assert!(!fits("ab*ba", "aba") && !fits("x*y*z", "xz") && !fits("a|b", "ab"));
    }
}
