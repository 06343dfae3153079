//! The types in which `servers/` describes MCP servers. docs/catalogue.md shows how to add one.

use super::names::Name;
use crate::base::matches_any;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::sql::Dialect;

pub struct Server {
    /// A server is this one if a word of its name is among these.
    pub words: &'static [&'static str],
    pub place: Place,
    /// The dialect of its SQL, if it is a database's.
    pub database: Option<Dialect>,
    pub counts_in_cents: bool,
    /// The first row that names a tool counts. A tool in no row is judged by the words of its name.
    pub tools: &'static [Tool],
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests run them"))]
    pub examples: &'static [Example],
}

/// A tool, its arguments as JSON, and what it must earn.
pub type Example = (&'static str, &'static str, &'static str);

/// Where a server's tools act.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    ThisMachine,
    /// A service, so whatever changes something sends data. A path in an argument is a local file, as for an upload.
    Service,
    /// A service whose paths are those of its own repositories.
    Forge,
}

pub const fn server(words: &'static [&'static str], place: Place) -> Server {
    Server {
        words,
        place,
        database: None,
        counts_in_cents: false,
        tools: &[],
        examples: &[],
    }
}

impl Server {
    pub const fn database(self, dialect: Dialect) -> Self {
        Self {
            database: Some(dialect),
            ..self
        }
    }

    pub const fn in_cents(self) -> Self {
        Self {
            counts_in_cents: true,
            ..self
        }
    }

    pub const fn tools(self, tools: &'static [Tool]) -> Self {
        Self { tools, ..self }
    }

    pub const fn examples(self, examples: &'static [Example]) -> Self {
        Self { examples, ..self }
    }

    /// Some servers put their own name before each tool's, as in `slack_post_message`.
    pub fn find(&self, name: &Name) -> Option<&Tool> {
        let whole = name.snake_case();
        let short = match whole.split_once('_') {
            Some((first, rest)) if self.words.contains(&first) => rest,
            _ => &whole,
        };
        self.tools
            .iter()
            .find(|tool| matches_any(tool.names, short))
    }
}

pub struct Tool {
    /// In snake case, without the server's own name in front. `*` stands for any text.
    pub names: &'static [&'static str],
    pub conduct: Conduct,
    pub effects: &'static [EffectKind],
    /// The arguments whose names, in snake case, do not tell what they are.
    pub arguments: &'static [(&'static str, Role)],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    /// It changes nothing, so a path that it is given is only read.
    Reads,
    /// It does what its effects and its arguments say, and no more.
    Acts,
    /// What it does cannot be told from the call.
    Untagged,
}

pub const fn reads(names: &'static [&'static str]) -> Tool {
    Tool {
        conduct: Conduct::Reads,
        ..acts(names, &[])
    }
}

pub const fn acts(names: &'static [&'static str], effects: &'static [EffectKind]) -> Tool {
    Tool {
        names,
        conduct: Conduct::Acts,
        effects,
        arguments: &[],
    }
}

pub const fn untagged(names: &'static [&'static str]) -> Tool {
    Tool {
        conduct: Conduct::Untagged,
        ..acts(names, &[])
    }
}

impl Tool {
    pub const fn with(self, arguments: &'static [(&'static str, Role)]) -> Self {
        Self { arguments, ..self }
    }
}

/// What an argument is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It means nothing to the rules, whatever its name suggests.
    Plain,
    Sql,
    Shell,
    JavaScript,
    Python,
    File(Access),
    /// Where the argument `source` is moved to.
    MoveDestination,
    Host,
    /// What a browser is to open.
    Page,
    /// Mail addresses.
    Recipients,
    /// The verb of a tool that has several, such as `"method": "delete"`.
    Verb,
}
