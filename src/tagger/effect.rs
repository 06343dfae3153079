//! What a call will do, as typed facts. The readers in this folder find effects, and `tags.rs` derives the categories
//! from them, so each program is described once.

use std::path::PathBuf;

use super::paths::Access;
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
    /// Has git throw away changes that are in no commit: those under `paths`, or with none, those in the whole tree.
    DiscardsWork {
        /// The folders that git may be running in.
        folders: Vec<PathBuf>,
        paths: Vec<PathBuf>,
    },
    /// Changes what a database holds.
    Sql(SqlEffect),
    /// Updates a git remote.
    Pushes {
        to_side_branches: bool,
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
    /// In a container or on another host, where only the path's name tells anything.
    pub is_elsewhere: bool,
    /// Whether it was reached by `..` from inside the project.
    pub climbs_out: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SqlEffect {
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
