//! Finds the words that a command acts on, so that masking can leave them for the owner to read.
//!
//! This is a rough reading that also has to work on text that was never tagged, such as a step of a plan. It decides
//! only what is shown. No verdict and no yes depends on it.

use std::collections::HashSet;
use std::ops::Range;

use crate::rules::policy::{Tag, Target};

/// Programs whose every argument is a file or a name, and never a secret.
const FILE_PROGRAMS: &[&str] = &[
    "rm", "rmdir", "unlink", "shred", "trash", "rimraf", "mv", "cp", "ln", "mkdir", "touch",
    "truncate", "chmod", "chown", "cat", "head", "tail", "ls", "cd", "tee", "dropdb", "dropuser",
];
/// The subcommands of git whose operands are branches, tags and paths.
const GIT_SUBCOMMANDS: &[&str] = &[
    "add", "branch", "checkout", "clean", "merge", "mv", "push", "reset", "restore", "rm",
    "switch", "tag", "worktree",
];
/// Words that can stand before a command's program.
const LEADING_WORDS: &[&str] = &[
    "sudo", "env", "command", "xargs", "time", "nohup", "sh", "bash", "if", "then", "else", "do",
    "!", "{",
];
/// Programs that join their arguments, or take their input, and run that as a command.
const EVALUATORS: &[&str] = &[
    "eval", "sh", "bash", "zsh", "dash", "ssh", "su", "watch", "xargs", "parallel", "alias",
    "trap", "iex",
];
const COMMAND_ENDS: &[char] = &[';', '&', '|', '(', ')', '`', '\n'];
const QUOTES: &[char] = &['"', '\''];

/// How far one command has been read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Position {
    BeforeProgram,
    InFileProgram,
    BeforeGitSubcommand,
    InGitSubcommand,
    /// Any argument of this program could be a secret.
    InOtherProgram,
}

/// The names in the paths that the tagger saw a call touch.
pub struct TouchedNames<'a>(HashSet<&'a str>);

impl<'a> TouchedNames<'a> {
    pub fn of(tags: &'a [Tag]) -> Self {
        let mut names = HashSet::new();
        for tag in tags {
            if let Some(Target::Path(path)) = &tag.target {
                names.extend(path.split('/'));
            }
        }
        Self(names)
    }

    /// Whether the tagger saw the call touch this path.
    pub fn has_path(&self, path: &str) -> bool {
        let mut names = path
            .split('/')
            .filter(|name| !["", ".", "..", "~"].contains(name));
        let Some(last) = names.next_back() else {
            return false;
        };
        // A tag names a path from the project's root, so the folders above that are not among the names.
        self.0.contains(last) && (path.starts_with('/') || names.all(|name| self.0.contains(name)))
    }
}

/// What the commands in a text act on.
pub struct Operands {
    /// Where the files, branches and other names stand, in order.
    ranges: Vec<Range<usize>>,
    /// Whether a string or a variable may be read again as a command, so that quotes do not make a value harmless.
    pub has_evaluator: bool,
}

impl Operands {
    pub fn contains(&self, offset: usize) -> bool {
        let index = self.ranges.partition_point(|range| range.end <= offset);
        self.ranges
            .get(index)
            .is_some_and(|range| range.contains(&offset))
    }

    pub fn of(text: &str, touched: &TouchedNames<'_>) -> Self {
        let mut ranges = Vec::new();
        let mut has_evaluator = false;
        let mut position = Position::BeforeProgram;
        let mut previous = "";
        let mut start = 0;
        for piece in text.split_inclusive(ends_word) {
            let typed = piece.trim_end_matches(ends_word);
            let word = typed.trim_matches(QUOTES);
            if !word.is_empty() {
                if is_operand(word, previous, position) || touched.has_path(word) {
                    ranges.push(start..start + typed.len());
                }
                has_evaluator |= evaluates(word, position);
                position = position_after(word, previous, position);
                previous = word;
            }
            if piece.ends_with(COMMAND_ENDS) {
                position = Position::BeforeProgram;
                previous = "";
            }
            start += piece.len();
        }
        Self {
            ranges,
            has_evaluator,
        }
    }
}

fn evaluates(word: &str, position: Position) -> bool {
    let program = word.rsplit('/').next().unwrap_or(word);
    let is_variable = word
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '{'));
    // The first line of a script names its shell, and runs no string.
    let is_evaluator = EVALUATORS.contains(&program) && !word.starts_with("#!");
    is_evaluator || (is_variable && position == Position::BeforeProgram)
}

pub fn is_known_program(word: &str) -> bool {
    word == "git" || word == "sudo" || FILE_PROGRAMS.contains(&word)
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || COMMAND_ENDS.contains(&character)
}

fn is_operand(word: &str, previous: &str, position: Position) -> bool {
    // A URL can hold a password or a token wherever it stands.
    if word.contains("://") {
        return false;
    }
    match position {
        Position::InFileProgram => !word.starts_with("<<"),
        Position::InGitSubcommand => !word.starts_with('-'),
        _ => is_relative_path(word) && !previous.starts_with("--"),
    }
}

pub fn is_relative_path(word: &str) -> bool {
    ["./", "../", "~/"]
        .iter()
        .any(|start| word.starts_with(start))
}

/// Advances the reading of a command by one word.
fn position_after(word: &str, previous: &str, position: Position) -> Position {
    let program = word.rsplit('/').next().unwrap_or(word);
    match position {
        // What follows is a comment, or text that the program reads.
        _ if word.starts_with('#') || word.starts_with("<<") => Position::InOtherProgram,
        Position::BeforeProgram if word.contains('=') || word.starts_with('-') => position,
        Position::BeforeProgram if LEADING_WORDS.contains(&program) => position,
        Position::BeforeProgram if FILE_PROGRAMS.contains(&program) => Position::InFileProgram,
        Position::BeforeProgram if program == "git" => Position::BeforeGitSubcommand,
        Position::BeforeGitSubcommand
            if word.starts_with('-') || ["-C", "-c"].contains(&previous) =>
        {
            position
        }
        Position::BeforeGitSubcommand if GIT_SUBCOMMANDS.contains(&word) => {
            Position::InGitSubcommand
        }
        Position::BeforeProgram | Position::BeforeGitSubcommand => Position::InOtherProgram,
        Position::InGitSubcommand if starts_free_text(word) => Position::InOtherProgram,
        Position::InFileProgram | Position::InGitSubcommand | Position::InOtherProgram => position,
    }
}

/// A message or a push option can hold anything.
fn starts_free_text(option: &str) -> bool {
    ["-m", "-am", "-o", "--message", "--push-option"]
        .iter()
        .any(|start| option.starts_with(start))
}
