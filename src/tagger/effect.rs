//! What a call will do, as typed facts. The readers in this folder find effects, and `tags.rs` derives the categories
//! from them, so each program is described once.

use std::path::PathBuf;

use super::paths::Access;
use super::push::Push;
use crate::base::Span;
use crate::rules::policy::{Amount, Category, Fact, Minutes, Target};

/// One thing that a call will do, and the part of the call that does it.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    /// In the call's text. For an effect in a script's body, it is the command that runs the script.
    pub span: Span,
    pub source: Source,
}

/// How an effect was found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Source {
    /// The program with its subcommands, or the tool.
    pub program: String,
    /// Which of the call's separate commands it belongs to. A pipeline is one command. None is the whole call.
    pub command: Option<u32>,
    /// The way from the call to the effect, through scripts: `npm run fresh`, `package.json:7`, `prisma migrate reset`.
    pub chain: Vec<String>,
    /// Whether it is only inferred from a verb, in a program that we do not know.
    pub is_guess: bool,
    /// The index of the parsed command that has it. A redirection and a tool's own effects have none.
    pub parsed: Option<usize>,
}

/// A program with its arguments, as it will run once launchers, wrappers and scripts are seen through.
#[derive(Debug, Clone, PartialEq)]
pub struct ParsedCommand {
    /// The program's file name, without a version.
    pub name: String,
    /// With its subcommands, as a tag names it.
    pub program: String,
    /// The folders that it may be running in.
    pub folders: Vec<PathBuf>,
    pub words: Vec<String>,
    /// Those of the words that are no options, nor the values of options.
    pub operands: Vec<String>,
    /// The `NAME=value` words that are set on the command.
    pub environment: Vec<String>,
    /// What it reads as its input, if the call spells that out.
    pub input: Option<String>,
}

impl ParsedCommand {
    /// The value of the last of these options, whether it is written `--name value` or `--name=value`.
    pub fn option(&self, names: &[&str]) -> Option<&str> {
        let mut value = None;
        let mut words = self.words.iter().peekable();
        while let Some(word) = words.next() {
            if names.contains(&word.as_str()) {
                value = words.peek().map(|next| next.as_str());
            } else if let Some((name, given)) = word.split_once('=')
                && names.contains(&name)
            {
                value = Some(given);
            }
        }
        value
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment
            .iter()
            .rev()
            .find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

/// An effect with what it means to the rules.
#[derive(Debug, Clone, PartialEq)]
pub struct TaggedEffect {
    pub effect: Effect,
    pub facts: Vec<Fact>,
    pub target: Option<Target>,
}

impl TaggedEffect {
    pub fn earns(&self, category: Category) -> bool {
        self.facts.contains(&Fact::Category(category))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum EffectKind {
    RunsCode,
    /// Reads, writes or removes a path.
    File(FileEffect),
    /// Puts what is at `from` at `to`, by a move or a link. A `File` effect beside it says what that earns.
    Moves {
        from: PathBuf,
        to: PathBuf,
    },
    /// Copies or moves files, over whatever has their names. A `File` effect beside it says what that earns.
    Places(Placing),
    /// Has git throw away work.
    Git(GitEffect),
    /// Changes what a database holds.
    Sql(SqlEffect),
    /// Updates a git remote.
    Pushes {
        to_side_branches: bool,
        /// Where it goes from each folder that git may be running in.
        pushes: Vec<(PathBuf, Push)>,
    },
    /// Connects to this host, which is not loopback.
    Reaches(String),
    ReachesUnknownHost,
    /// Data leaves the machine.
    Sends,
    Publishes,
    ContactsPeople,
    /// Removes something that is no local file: rows, containers, cloud resources, a remote's history.
    Destroys,
    /// Reads a secret that is in no file: a secret store, a token, the whole environment.
    ReadsSecret,
    /// Changes how agents or the project's checks are set up, other than by writing a file.
    ChangesSettings,
    /// Commits money. Without a `Costs` beside it, the amount is not known.
    Spends,
    Costs(Amount),
    /// Goes on after the call has returned.
    KeepsRunning,
    /// Takes this long.
    Lasts(Minutes),
    AcceptsTerms,
    /// What one of the owner's tag rules says of it.
    Declared {
        fact: Fact,
        target: Option<Target>,
    },
    /// Does what only the owner may do. With what that is.
    ActsAsOwner(String),
    /// Something that cannot be checked. With why.
    Unclear(String),
}

impl EffectKind {
    pub fn spends(&self) -> bool {
        matches!(
            self,
            Self::Spends
                | Self::Declared {
                    fact: Fact::Category(Category::Spend),
                    ..
                }
        )
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileEffect {
    pub access: Access,
    /// Absolute. A path counts both as typed and as resolved, so one word can give several effects.
    pub path: PathBuf,
    /// The same as the call spells it, with its globs and links still in it.
    pub typed: PathBuf,
    /// In a container or on another host, where only the path's name tells anything.
    pub is_elsewhere: bool,
    /// Whether it was reached by `..` from inside the project.
    pub climbs_out: bool,
}

/// Both paths are absolute, and as the call spells them.
#[derive(Debug, Clone, PartialEq)]
pub struct Placing {
    pub source: PathBuf,
    pub target: PathBuf,
    /// Whether the source goes into the target under its own name, and does not become the target.
    pub is_into_folder: bool,
    pub is_move: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct GitEffect {
    /// The folders that git may be running in. It is empty if the repository cannot be told.
    pub folders: Vec<PathBuf>,
    pub change: GitChange,
}

/// Paths are absolute, and may be git's own patterns.
#[derive(Debug, Clone, PartialEq)]
pub enum GitChange {
    /// Puts files back as the index or a revision has them. With no paths, it does so in the whole tree.
    Discards {
        paths: Vec<PathBuf>,
        revision: Option<String>,
    },
    /// Removes files that git does not track. With no paths, it does so in its own folder.
    Cleans {
        paths: Vec<PathBuf>,
        ignored: IgnoredFiles,
        takes_folders: bool,
    },
    /// `name` is `HEAD` or a ref's full name. With nothing to move to, the ref is deleted.
    MovesRef { name: String, to: Option<String> },
    /// One stash, such as `stash@{1}`, or else all.
    DropsStashes(Option<String>),
}

/// What `git clean` does with the files that git ignores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IgnoredFiles {
    Stay,
    GoToo,
    GoAlone,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SqlEffect {
    /// Its start. It is empty where a tool runs statements of its own.
    pub statement: String,
    pub kind: StatementKind,
    pub server: Server,
}

/// From the least harm to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StatementKind {
    Reads,
    /// Adds, or changes chosen rows.
    Writes,
    /// Removes, or changes every row.
    Destroys,
}

/// Where a database is.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Server {
    /// On this machine, as far as the call says.
    #[default]
    Local,
    Named(String),
    /// A service's, or named by a variable that cannot be read.
    Unknown,
}
