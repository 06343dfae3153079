//! The types in which the catalogue is written. docs/catalogue.md shows how to add a program.

/// One program, or several that behave alike.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    pub names: &'static [&'static str],
    /// The options that take the next word as their value. Without this, that word would pass for an operand.
    /// `-p*` is an option whose value can only be attached, as in `mysql -psecret`.
    pub value_options: &'static [&'static str],
    /// How many of its first operands are always subcommands, where its rules do not show that.
    pub subcommand_levels: usize,
    /// Every rule that fits a command counts.
    pub rules: &'static [Rule],
    #[cfg(test)]
    pub examples: &'static [(&'static str, &'static str)],
}

pub const fn program(names: &'static [&'static str]) -> Program {
    Program {
        names,
        value_options: &[],
        subcommand_levels: 0,
        rules: &[],
        #[cfg(test)]
        examples: &[],
    }
}

impl Program {
    pub const fn value_options(mut self, options: &'static [&'static str]) -> Self {
        self.value_options = options;
        self
    }

    pub const fn subcommand_levels(mut self, levels: usize) -> Self {
        self.subcommand_levels = levels;
        self
    }

    pub const fn rules(mut self, rules: &'static [Rule]) -> Self {
        self.rules = rules;
        self
    }

    /// Commands, each with what it must earn beside `run_code`. A test runs them all.
    #[cfg(test)]
    pub const fn examples(mut self, examples: &'static [(&'static str, &'static str)]) -> Self {
        self.examples = examples;
        self
    }

    /// The examples stay out of the binary.
    #[cfg(not(test))]
    pub const fn examples(self, _: &'static [(&'static str, &'static str)]) -> Self {
        self
    }
}

/// What a program does when a command meets all of the conditions.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    pub conditions: &'static [Condition],
    pub behaviours: &'static [Behaviour],
}

pub const fn when(conditions: &'static [Condition], behaviours: &'static [Behaviour]) -> Rule {
    Rule {
        conditions,
        behaviours,
    }
}

pub const fn always(behaviours: &'static [Behaviour]) -> Rule {
    when(&[], behaviours)
}

/// Any one of these, where `*` stands for any text. Operands and values are compared in lower case.
pub type Choices = &'static [&'static str];

pub const ANY: Choices = &["*"];

/// The conditions on words go through the operands in order, and each `Word`, `OtherWord` and `LaterWord` takes one.
/// A choice that starts with a letter is a subcommand, and becomes part of the name by which a grant knows the command.
#[derive(Debug, Clone, Copy)]
pub enum Condition {
    /// The next operand is one of these.
    Word(Choices),
    /// There is a next operand, and it is none of these. This is how a tool is judged by its reading verbs.
    OtherWord(Choices),
    /// Some later operand is one of these.
    LaterWord(Choices),
    /// Some later operand is one of these, and none is taken. This is for switches such as `/mir`.
    HasWord(Choices),
    /// No later operand is one of these.
    NoWord(Choices),
    /// The next operand, if there is one, is none of these. It is not taken.
    NextIsNot(Choices),
    /// The verb, after however many groups, is one of these. `cloud_verbs.rs` says how it is found.
    Verb(Choices),
    /// The verb, after however many groups, is not one that only reads. It takes no operand.
    ChangingVerb,
    /// No operand is left.
    NoMoreWords,
    /// One of these options is given, and is not set to `false` or `none`.
    Flag(Choices),
    NoFlag(Choices),
    /// An option is given that is in none of these lists. This is how options are put on an allow list.
    OtherFlag(&'static [Choices]),
    /// One of these options is given, with one of these values.
    FlagIs(Choices, Choices),
    FlagIsNot(Choices, Choices),
}

/// Which arguments a behaviour is about. Operands are counted from 1, after those that the conditions took.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    All,
    Nth(usize),
    /// That operand and all after it.
    Onward(usize),
    Last,
    /// The value of any of these options.
    ValueOf(Choices),
    /// The value in an argument `KEY=value`.
    Key(&'static str),
    /// What a pipe or a heredoc gives it.
    Stdin,
    /// The words after `--`.
    AfterDashes,
}

/// An argument that no behaviour explains is taken for a file that is read, or for a URL, unless the program is `Blind`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    // What the command as a whole does. Each is the effect of the same name.
    Sends,
    Publishes,
    ContactsPeople,
    Destroys,
    ReadsSecret,
    ChangesSettings,
    Spends,
    KeepsRunning,
    AcceptsTerms,

    // What it does to the files that it names.
    Removes(Pick),
    /// Removes some of what is in the file or under the folder.
    Empties(Pick),
    /// Empties the file and writes it, as `>` does.
    Overwrites(Pick),
    /// Writes the file whole, whether or not it is there.
    Puts(Pick),
    /// Changes what is in the file, in place.
    Rewrites(Pick),
    /// Adds to the file, or changes how it is kept.
    Edits(Pick),
    /// Has git throw away the changes to these paths, or to all if none is named.
    Discards(Pick),
    DiscardsAll,

    // What its other arguments are.
    /// A message, a pattern, or a file that it uses without showing it.
    Plain(Pick),
    /// A host or a URL that it reaches.
    Host(Pick),
    /// A container image, whose name may start with a registry.
    Image(Pick),
    /// The folder that it works in.
    Folder(Pick),
    /// The start of a command that it runs. All later words are that command's.
    Runs(Pick),
    /// The same, in a container or on another host.
    RunsThere(Pick),
    /// Shell text that it runs.
    Script(Pick),
    ScriptThere(Pick),
    /// Statements for a database, in its client's own language.
    Sql(Pick),
    /// A file of such statements.
    SqlFile(Pick),
    /// The host of its database.
    Server(Pick),
    /// A connection string, or else the name of a database.
    Connection(Pick),
    /// Python, JavaScript and their like.
    Code(Pick),
    /// What it spends, in hundredths.
    Cents(Pick),
    /// How long it takes, or may take: `90`, `45m`.
    Duration(Pick),

    // What it does to a database, other than by statements that we can read.
    /// Adds or changes rows or tables, which is `send` if the server is not this machine.
    WritesRows,
    /// The same, and some are lost.
    DestroysRows,
    /// Its database is a service's, and never on this machine.
    Hosted,

    // How the rest is read.
    /// A dry run. No other rule counts.
    Harmless,
    /// It shows the content of no file that it names.
    Blind,
    /// What it will run cannot be told.
    Unsure,
    /// It is this program, so it is not `run_code`.
    Ours,
    /// Only the owner may run it.
    OwnerOnly,

    // What takes code to work out. See `shell/builtins.rs`, `shell/files.rs` and `shell/git.rs`.
    ChangesFolder,
    MakesFolder,
    /// It sets variables.
    Declares,
    /// It gives variables values that we cannot see.
    Forgets,
    /// What it prints may be known, and may become a path or a script.
    Prints,
    /// It runs a script, or else what it reads.
    IsShell,
    IsPowerShell,
    IsCmd,
    IsInterpreter,
    /// The operand that the rule took is a program with an entry of its own, as `artisan` is after `php`.
    Launches,
    Sources,
    /// It runs the project's own scripts, by name.
    RunsTasks(Runner),
    Finds,
    /// It runs a command on what it reads, as `xargs` does.
    Feeds,
    Copies,
    Moves,
    /// A copy that may cross machines.
    Transfers,
    Patches,
    /// Its operands are a branch or paths, by what exists.
    ChecksOut,
    Cleans,
    /// It deletes or moves branches, tags or stashes.
    ChangesRefs,
    Pushes,
    /// It reaches the repository's remotes.
    UsesRemote,
}

/// How a program finds the script that it is asked for. See `shell/tasks.rs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    /// npm and its like.
    Package,
    /// Several scripts of package.json, by pattern.
    RunAll,
    Concurrently,
    /// The script of that name in each member of a workspace.
    Monorepo,
    Composer,
    Deno,
    Make,
    Just,
    Task,
}
