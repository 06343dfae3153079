//! One program with its arguments: what the catalogue and the owner's tag rules say that it does.

use std::collections::HashSet;

use super::databases::Database;
use super::scripts::Start;
use super::windows::Dialect;
use super::wrappers::{Place, split_wrapped};
use super::{Shell, Stream};
use crate::base::{Span, matches_any, matches_wildcard};
use crate::rules::TagRules;
use crate::tagger::catalogue::{
    self, Arguments, Behaviour, Match, Pick, Program, UNKNOWN_PROGRAM, naming,
};
use crate::tagger::effect::{EffectKind, ParsedCommand, StatementKind};
use crate::tagger::paths::Access;
use crate::tagger::text::{Text, UNKNOWN};
use crate::tagger::web::{self, Reached};

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash"];
/// Every command of a group shares its input, so keeping all of it for each would take the square of the call.
const MAX_INPUT_CHARS: usize = 1000;
const WATCHERS: &[&str] = &["nodemon", "watchexec", "entr", "watch"];

/// One command, while the rules of its program are applied.
pub struct Invocation<'a> {
    /// The program's file name, without a version.
    pub name: &'a str,
    pub span: Span,
    pub arguments: Arguments<'a>,
    pub input: &'a Stream,
    /// What the command as a whole does. It is recorded last, when it is known which hosts it reaches.
    pub effects: Vec<EffectKind>,
    /// The farthest host that it reaches.
    pub reached: Option<Reached>,
    /// The arguments that a behaviour has explained, by where they start. Any other may be a file that is read.
    pub explained: HashSet<ArgumentId>,
    pub printed: Stream,
    /// Whether the owner's tag rules say what it does, so that nothing needs to be guessed.
    pub has_owner_rule: bool,
    pub database: Database,
}

/// Tells one command's arguments apart. In a script's body they all have one span, so the text counts too.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ArgumentId(usize, String);

impl ArgumentId {
    pub fn of(word: &Text) -> Self {
        Self(word.span.start, word.text.clone())
    }
}

impl Invocation<'_> {
    pub fn explain(&mut self, words: &[Text]) {
        self.explained.extend(words.iter().map(ArgumentId::of));
    }

    pub fn sends(&self) -> bool {
        self.effects
            .iter()
            .any(|effect| matches!(effect, EffectKind::Sends | EffectKind::Pushes { .. }))
    }

    /// The word, put down to the whole command, so that `rm -r data` is marked and not `data` alone.
    pub fn as_whole(&self, word: &Text) -> Text {
        Text::at(self.span, &word.text)
    }
}

impl Shell<'_, '_> {
    /// `words` are the program and its arguments. Returns what it prints.
    pub(super) fn program(&mut self, words: &[Text], input: &Stream) -> Stream {
        // Otherwise what `find` does after its `-exec` would be put down to the command that it ran.
        let outer = self.recorder.source.parsed;
        let printed = self.follow_program(words, input);
        self.recorder.source.parsed = outer;
        printed
    }

    fn follow_program(&mut self, words: &[Text], input: &Stream) -> Stream {
        let (Some((first, rest)), Some(last)) = (words.split_first(), words.last()) else {
            return Stream::Unknown;
        };
        let span = Span::new(first.span.start, last.span.end.max(first.span.end));
        // `(( … ))` is arithmetic.
        if first.text.starts_with("((") || !self.can_afford(span, words.len() + 16) {
            return Stream::Unknown;
        }
        let name = catalogue::program_name(&first.text);
        let known = catalogue::find(name);
        let program = known.unwrap_or(&UNKNOWN_PROGRAM);
        let (own_words, wrapped) = split_wrapped(program, rest);
        let mut arguments = Arguments::sort(program, own_words);
        if SHELLS.contains(&name) {
            arguments.leave_later_options_to_script(program);
        }
        arguments.wraps = wrapped.is_some();
        let matches = program.matches(&arguments);
        let mut invocation = Invocation {
            name,
            span,
            arguments,
            input,
            effects: Vec::new(),
            reached: None,
            explained: HashSet::new(),
            printed: Stream::Unknown,
            has_owner_rule: false,
            database: Database::default(),
        };

        self.name_program(first, known, &invocation);
        self.note_parsed_command(&invocation);
        self.ran_ours |= has(&matches, Behaviour::Ours);
        if !has(&matches, Behaviour::Ours)
            && !has(&matches, Behaviour::ChangesFolder)
            && !self.is_guessing
            // The command that runs a script has said so already.
            && !self.trail.is_in_body()
        {
            self.recorder.record(span, EffectKind::RunsCode);
        }
        invocation.has_owner_rule = self.apply_owner_rules(words, &invocation);
        self.git.note_command(name, &invocation.arguments);
        // A script may ignore `--help`, and its name says nothing of what it does.
        let is_script =
            first.text.contains('/') && self.run_script_file(first, rest, Start::ByPath, span);
        if only_looks(program, &matches, &invocation.arguments) {
            return Stream::Unknown;
        }

        let location = self.state.at.clone();
        self.apply_behaviours(&matches, &mut invocation);
        if let Some(wrapped) = wrapped {
            invocation.printed = self.run_wrapped(&wrapped, input);
        } else if known.is_none() && !is_script {
            if !invocation.has_owner_rule {
                self.guess_from_verbs(span, name, rest);
            }
            self.guess_wrapped(rest, input);
        }
        // `git -C web` works in that folder, and leaves the shell where it was.
        if matches
            .iter()
            .any(|found| matches!(found.behaviour, Behaviour::Folder(_)))
        {
            self.state.at = location;
        }
        invocation.printed
    }

    /// Puts the effects that follow down to the program and its subcommands, as a grant names them.
    fn name_program(&mut self, first: &Text, known: Option<&Program>, invocation: &Invocation<'_>) {
        let Invocation {
            name, arguments, ..
        } = invocation;
        let subcommands = naming::subcommands(known.unwrap_or(&UNKNOWN_PROGRAM), arguments);
        let shown_name = if known.is_some() {
            name
        } else {
            first.text.as_str()
        };
        self.recorder.source.program = naming::full_name(shown_name, &subcommands, arguments.words);
        self.recorder.source.chain = self.trail.chain_to(&self.recorder.source.program);

        let is_pattern = known.is_none() && name.contains(['*', '?', '{', '[']);
        let has_unknown_subcommand = subcommands
            .iter()
            .any(|word| word.text.starts_with(UNKNOWN) && !word.text.contains('/'));
        if name.contains(UNKNOWN) || is_pattern || has_unknown_subcommand {
            self.unsure(
                invocation.span,
                "the program or its subcommand cannot be told from the text",
            );
        }
    }

    fn note_parsed_command(&mut self, invocation: &Invocation<'_>) {
        let arguments = &invocation.arguments;
        let assignments = self.trail.environment.iter().flatten();
        let command = ParsedCommand {
            name: invocation.name.into(),
            program: self.recorder.source.program.clone(),
            folders: self.state.at.folders.clone(),
            words: texts_of(arguments.words),
            operands: texts_of(arguments.operands()),
            environment: texts_of(assignments),
            input: match invocation.input {
                Stream::Known(text) => Some(text.text.chars().take(MAX_INPUT_CHARS).collect()),
                _ => None,
            },
        };
        self.recorder.source.parsed = Some(self.recorder.commands.len());
        self.recorder.commands.push(command);
    }

    /// Returns whether every version of the rules names the command.
    fn apply_owner_rules(&mut self, words: &[Text], invocation: &Invocation<'_>) -> bool {
        let arguments = &invocation.arguments;
        let our_name = self.recorder.source.program.clone();
        // The owner's longest key can be more exact than our name. Without it, a grant for `./deploy.sh staging` would
        // cover `./deploy.sh production`.
        let known_words = our_name.split(' ').count();
        let keys = self
            .recorder
            .surroundings
            .tag_rules
            .iter()
            .flat_map(|(_, rules)| rules.programs.keys());
        let more_exact = keys.filter(|key| {
            key.split(' ').count() > known_words && names_command(key, words, arguments)
        });
        if let Some(key) = more_exact.max_by_key(|key| key.len()) {
            self.recorder.source.program.clone_from(key);
        }
        let has_rule = self.recorder.apply_rules(
            invocation.span,
            None,
            |_, rules| {
                TagRules::matching(&rules.programs, |key| names_command(key, words, arguments))
            },
            |rule| rule.amount,
        );
        self.recorder.source.program = our_name;
        has_rule
    }

    fn apply_behaviours(&mut self, matches: &[Match], invocation: &mut Invocation<'_>) {
        self.connect(matches, invocation);
        for found in matches {
            self.apply(found.behaviour, found.taken, invocation);
        }
        if !has(matches, Behaviour::Blind) {
            self.read_unexplained_arguments(invocation);
        }
        self.record_whole_command(invocation);
    }

    /// `taken` operands belong to the conditions of the behaviour's rule.
    fn apply(&mut self, behaviour: Behaviour, taken: usize, invocation: &mut Invocation<'_>) {
        match behaviour {
            Behaviour::Sends => invocation.effects.push(EffectKind::Sends),
            Behaviour::Publishes => invocation.effects.push(EffectKind::Publishes),
            Behaviour::ContactsPeople => invocation.effects.push(EffectKind::ContactsPeople),
            Behaviour::Destroys => invocation.effects.push(EffectKind::Destroys),
            Behaviour::ReadsSecret => invocation.effects.push(EffectKind::ReadsSecret),
            Behaviour::ChangesSettings => invocation.effects.push(EffectKind::ChangesSettings),
            Behaviour::Spends => invocation.effects.push(EffectKind::Spends),
            // A project's `dev` script is expected to watch, whichever tool it uses.
            Behaviour::KeepsRunning
                if self.recorder.is_in_script && WATCHERS.contains(&invocation.name) => {}
            Behaviour::KeepsRunning => invocation.effects.push(EffectKind::KeepsRunning),
            Behaviour::AcceptsTerms => invocation.effects.push(EffectKind::AcceptsTerms),

            Behaviour::Removes(pick) => self.change_files(Access::Remove, pick, taken, invocation),
            Behaviour::Empties(pick) => {
                self.change_files(Access::RemoveWithin, pick, taken, invocation)
            }
            Behaviour::Overwrites(pick) => {
                self.change_files(Access::Overwrite, pick, taken, invocation)
            }
            Behaviour::Puts(pick) => self.change_files(Access::Put, pick, taken, invocation),
            Behaviour::Rewrites(pick) => {
                self.change_files(Access::Rewrite, pick, taken, invocation)
            }
            Behaviour::Edits(pick) => self.change_files(Access::Edit, pick, taken, invocation),

            Behaviour::Plain(pick) => {
                take(pick, taken, invocation);
            }
            Behaviour::Host(pick) => self.reach_hosts(&take(pick, taken, invocation), invocation),
            Behaviour::Image(pick) => {
                self.reach_registries(&take(pick, taken, invocation), invocation)
            }
            Behaviour::Folder(pick) => {
                for folder in take(pick, taken, invocation) {
                    self.state.at.folders = self.folders_named(&folder.text);
                }
            }
            // These were split off as a wrapped command.
            Behaviour::Runs(_)
            | Behaviour::RunsThere(_)
            | Behaviour::Script(Pick::Onward(_))
            | Behaviour::ScriptThere(Pick::Onward(_)) => {}
            Behaviour::Script(pick) => self.run_scripts(
                Place::Here,
                &take(pick, taken, invocation),
                invocation.input,
            ),
            Behaviour::ScriptThere(pick) => {
                self.run_scripts(
                    Place::Elsewhere,
                    &take(pick, taken, invocation),
                    invocation.input,
                );
            }
            Behaviour::Sql(pick) => self.run_sql(pick, taken, invocation),
            Behaviour::SqlFile(pick) => self.run_sql_files(pick, taken, invocation),
            Behaviour::WritesRows => self.change_rows(StatementKind::Writes, invocation),
            Behaviour::DestroysRows => self.change_rows(StatementKind::Destroys, invocation),
            // These were read by `connect`.
            Behaviour::Server(_) | Behaviour::Connection(_) | Behaviour::Hosted => {}
            Behaviour::Launches => self.launch(taken, invocation),
            Behaviour::Code(pick) => {
                for code in take(pick, taken, invocation) {
                    self.code(&code);
                }
            }
            Behaviour::Cents(pick) => {
                self.record_cents(&take(pick, taken, invocation), invocation.span)
            }
            Behaviour::Duration(pick) => {
                self.record_duration(&take(pick, taken, invocation), invocation.span)
            }

            // These were read before any rule was applied.
            Behaviour::Harmless | Behaviour::Blind => {}
            Behaviour::Ours => {
                // The answers of a store that the agent picked would pass for the owner's.
                if self.has_moved_store {
                    let what = "point `alignment` at another store".into();
                    self.recorder
                        .record(invocation.span, EffectKind::ActsAsOwner(what));
                }
            }
            Behaviour::Unsure => self.unsure(
                invocation.span,
                "what it will run cannot be told from the text",
            ),
            Behaviour::OwnerOnly => {
                let what = format!("run `{}`", self.recorder.source.program);
                self.recorder
                    .record(invocation.span, EffectKind::ActsAsOwner(what));
            }

            Behaviour::ChangesFolder => self.change_folder(invocation),
            Behaviour::MakesFolder => self.note_made_folders(invocation),
            Behaviour::Declares => self.declare_variables(invocation),
            Behaviour::Forgets => self.forget_variables(invocation),
            Behaviour::Prints => self.print(taken, invocation),
            Behaviour::IsShell => self.run_shell(taken, invocation),
            Behaviour::IsPowerShell => self.run_windows_shell(Dialect::PowerShell, invocation),
            Behaviour::IsCmd => self.run_windows_shell(Dialect::Cmd, invocation),
            Behaviour::IsInterpreter => self.run_interpreter(taken, invocation),
            Behaviour::Sources => self.source(invocation),
            Behaviour::RunsTasks(runner) => self.run_tasks(runner, invocation),
            Behaviour::Finds => self.find(invocation),
            Behaviour::Feeds => self.feed(invocation),
            Behaviour::Copies => self.copy(taken, invocation),
            Behaviour::Moves => self.move_files(taken, invocation),
            Behaviour::Transfers => self.transfer(taken, invocation),
            Behaviour::ChecksOut => self.check_out(taken, invocation),
            Behaviour::Discards(pick) => {
                let paths = take(pick, taken, invocation);
                let source = take(Pick::ValueOf(&["--source", "-s"]), 0, invocation);
                self.discard(&paths, source.last(), invocation);
            }
            Behaviour::DiscardsAll => self.discard_all(taken, invocation),
            Behaviour::Cleans => self.clean(taken, invocation),
            Behaviour::ChangesRefs => self.change_refs(invocation),
            Behaviour::Patches => self.apply_patch(invocation),
            Behaviour::Pushes => self.push(invocation),
            Behaviour::UsesRemote => self.use_remote(taken, invocation),
        }
    }

    /// Records what the command as a whole does, now that it is known where it goes.
    fn record_whole_command(&mut self, invocation: &mut Invocation<'_>) {
        match invocation.reached {
            // Nothing is sent or published by reaching this machine.
            Some(Reached::Loopback) => invocation.effects.retain(|effect| {
                !matches!(
                    effect,
                    EffectKind::Sends | EffectKind::Publishes | EffectKind::Pushes { .. }
                )
            }),
            Some(_) if invocation.sends() => add_effects_of_addresses(invocation),
            None if invocation.sends() => self.recorder.reach_unknown(invocation.span),
            _ => {}
        }
        for effect in std::mem::take(&mut invocation.effects) {
            self.recorder.record(invocation.span, effect);
        }
    }
}

/// The arguments that a behaviour is about. They are then explained, and no longer taken for files that are read.
pub fn take(pick: Pick, taken: usize, invocation: &mut Invocation<'_>) -> Vec<Text> {
    let picked = match (pick, invocation.input) {
        (Pick::Stdin, Stream::Known(text)) => vec![text.clone()],
        _ => invocation.arguments.pick(pick, taken),
    };
    invocation.explain(&picked);
    picked
}

fn texts_of<'a>(words: impl IntoIterator<Item = &'a Text>) -> Vec<String> {
    words.into_iter().map(|word| word.text.clone()).collect()
}

fn has(matches: &[Match], behaviour: Behaviour) -> bool {
    matches.iter().any(|found| found.behaviour == behaviour)
}

/// Whether the command is a dry run, or only asks for help.
fn only_looks(program: &Program, matches: &[Match], arguments: &Arguments<'_>) -> bool {
    // Git lets a later `--no-dry-run` undo a dry run.
    if arguments.has(&["--no-dr*"]) {
        return false;
    }
    if has(matches, Behaviour::Harmless) {
        return true;
    }
    // `npm run wipe --dry-run` runs the script all the same.
    let runs_tasks = matches
        .iter()
        .any(|found| matches!(found.behaviour, Behaviour::RunsTasks(_)));
    if arguments.wraps || runs_tasks {
        return false;
    }
    // Many programs ignore an option that they do not know, as a shell does after `-c`. So with other words beside it,
    // `--help` counts only for programs with subcommands, which all heed it.
    let is_only_help =
        matches!(arguments.words, [only] if matches_any(&["--help", "--version"], &only.text));
    is_only_help
        || (program.has_subcommands() && arguments.has(&["--help", "--dry-run", "--dryrun"]))
}

/// What is sent to a chat hook is read by people, and what is sent to a payment route costs money.
fn add_effects_of_addresses(invocation: &mut Invocation<'_>) {
    for word in invocation.arguments.operands() {
        if !web::is_url(&word.text) && !word.text.starts_with(UNKNOWN) {
            continue;
        }
        if web::reaches_people(&word.text) {
            invocation.effects.push(EffectKind::ContactsPeople);
        }
        if web::takes_payment(&word.text) {
            invocation.effects.push(EffectKind::Spends);
        }
    }
}

/// Whether an owner's key such as `./deploy.sh prod` names this command.
fn names_command(key: &str, words: &[Text], arguments: &Arguments<'_>) -> bool {
    const INTERPRETERS: &[&str] = &[
        "*sh", "python*", "node", "ruby", "perl", "php", "deno", "bun", "tsx", "source", ".",
    ];
    let mut wanted = key.split_whitespace();
    let (Some(wanted_program), Some((first, rest))) = (wanted.next(), words.split_first()) else {
        return false;
    };
    let mut candidates = vec![first];
    // A script may be run through its interpreter.
    if matches_any(INTERPRETERS, file_name(&first.text)) {
        candidates.extend(arguments.operands().next());
    }
    if !candidates
        .iter()
        .any(|word| matches_wildcard(file_name(wanted_program), file_name(&word.text)))
    {
        return false;
    }
    // The key's other words must follow in order. A word that cannot be read may be any of them.
    let mut rest = rest.iter();
    wanted.all(|wanted| rest.any(|word| matches_wildcard(wanted, &word.text) || !word.is_known()))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
