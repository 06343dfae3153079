//! What programs do, as typed data: `entry.rs` has the types, and `families/` the programs.

mod aliases;
mod arguments;
mod cloud_verbs;
mod entry;
mod families;
pub mod naming;

pub use aliases::program_name;
pub use arguments::Arguments;
pub use entry::{Behaviour, Choices, Condition, Pick, Program, Runner};

/// Stands for a program that the catalogue does not know.
pub const UNKNOWN_PROGRAM: Program = entry::program(&[]);

/// One behaviour of a rule that fits a command.
#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub behaviour: Behaviour,
    /// How many operands the rule's conditions took.
    pub taken: usize,
}

fn all_programs() -> impl Iterator<Item = &'static Program> {
    families::ALL.iter().copied().flatten()
}

/// By its file name. `python3.12` and `python.exe` are `python`.
pub fn find(name: &str) -> Option<&'static Program> {
    if let Some(program) = find_exactly(name) {
        return Some(program);
    }
    let stem = name
        .trim_end_matches(".exe")
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    // One letter is too little to go by: `k9` is not `k`.
    if stem == name || stem.len() <= 1 {
        return None;
    }
    find_exactly(stem)
}

fn find_exactly(name: &str) -> Option<&'static Program> {
    all_programs().find(|program| program.names.iter().any(|known| is_named(known, name)))
}

/// A name that ends in `-*` stands for a family of helpers, such as `docker-credential-*`.
fn is_named(known: &str, name: &str) -> bool {
    match known.strip_suffix("*") {
        Some(prefix) => name.starts_with(prefix),
        None => known == name,
    }
}

impl Program {
    /// Whether its first operand is a subcommand.
    pub fn has_subcommands(&self) -> bool {
        self.subcommand_levels > 0
            || self.rules.iter().any(|rule| match rule.conditions.first() {
                Some(Condition::Word(choices) | Condition::OtherWord(choices)) => {
                    naming::are_subcommands(choices)
                }
                _ => false,
            })
    }

    /// In the order of its rules.
    pub fn matches(&self, arguments: &Arguments<'_>) -> Vec<Match> {
        let mut matches = Vec::new();
        for rule in self.rules {
            if let Some(taken) = arguments.meet(rule.conditions) {
                matches.extend(
                    rule.behaviours
                        .iter()
                        .map(|&behaviour| Match { behaviour, taken }),
                );
            }
        }
        matches
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::tagger::tests::earned_by;

    #[test]
    fn no_program_stands_twice() {
        let mut names = HashSet::new();
        for name in all_programs().flat_map(|program| program.names) {
            assert!(names.insert(name), "{name} stands twice");
        }
    }

    #[test]
    fn every_example_earns_what_its_entry_says() {
        let mut wrong = Vec::new();
        for (command, expected) in all_programs().flat_map(|program| program.examples) {
            let earned = earned_by(command);
            if earned != *expected {
                wrong.push(format!("`{command}` earns `{earned}`, not `{expected}`"));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn words_are_in_lower_case_or_they_would_never_match() {
        for rule in all_programs().flat_map(|program| program.rules) {
            for condition in rule.conditions {
                use Condition::*;
                if let Word(choices)
                | OtherWord(choices)
                | LaterWord(choices)
                | NoWord(choices)
                | NextIsNot(choices)
                | Verb(choices)
                | FlagIs(_, choices)
                | FlagIsNot(_, choices) = condition
                {
                    assert!(
                        choices
                            .iter()
                            .all(|choice| *choice == choice.to_lowercase()),
                        "{choices:?}"
                    );
                }
            }
        }
    }
}
