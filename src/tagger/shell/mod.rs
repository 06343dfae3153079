//! A shell command, followed as the shell would run it, without running any of it.
//!
//! `lexer` and `grammar` give the text its shape. This file walks that shape, `command` expands one command's words, and
//! `program` looks the program up in the catalogue.

mod bodies;
mod builtins;
mod checkout;
mod command;
mod cursor;
mod databases;
mod files;
mod git;
mod grammar;
mod lexer;
mod operands;
mod packages;
mod program;
mod reachable;
mod scripts;
mod state;
mod tasks;
mod verbs;
mod windows;
mod wrappers;

use std::path::PathBuf;

use bodies::WrittenFiles;
use git::GitState;
use grammar::Shape;
use lexer::{MAX_NESTING, Token, Word};
use scripts::Trail;
use state::State;
use windows::Dialect;

use super::effect::EffectKind;
use super::paths::{Access, Location};
use super::recorder::Recorder;
use super::text::Text;
use crate::base::Span;

const MAX_BYTES: usize = 256 << 10;
/// How much text may be followed in all, since variables, loops and nested scripts can multiply it.
const MAX_WORK: usize = 16 * MAX_BYTES;
const UNREADABLE: &str = "this shell syntax cannot be read, or nests more than 64 levels";

/// The language of a call's text.
#[derive(Debug, Clone, Copy)]
pub enum Language {
    Posix,
    PowerShell,
}

/// Records the effects of a call that is shell text.
pub fn read(recorder: &mut Recorder<'_>, language: Language, command: &str, at: &Location) {
    let whole = Text {
        text: command.into(),
        span: Span::new(0, command.len()),
        start: Some(0),
    };
    let ran_ours = follow(recorder, language, &whole, at.clone());
    // A command that is only our own readers is routine, so that an agent that may run no code can still ask.
    if ran_ours && recorder.effects.is_empty() {
        return;
    }
    recorder.uses("shell");
    if recorder
        .effects
        .iter()
        .all(|effect| effect.kind != EffectKind::RunsCode)
    {
        recorder.record(whole.span, EffectKind::RunsCode);
    }
}

/// For shell text that is an argument of some other tool.
pub fn read_nested(recorder: &mut Recorder<'_>, language: Language, command: &Text, at: &Location) {
    follow(recorder, language, command, at.clone());
}

/// Returns whether the text runs this program.
fn follow(recorder: &mut Recorder<'_>, language: Language, script: &Text, at: Location) -> bool {
    let source = recorder.source.clone();
    let mut shell = Shell {
        state: State::new(at, recorder.surroundings),
        recorder,
        depth: 0,
        work: 0,
        commands: 0,
        is_in_one_command: false,
        made_folders: Vec::new(),
        trail: Trail::default(),
        input_location: None,
        written: WrittenFiles::default(),
        ran_ours: false,
        has_moved_store: false,
        is_guessing: false,
        git: GitState::default(),
    };
    match language {
        Language::Posix => shell.script(script, &Stream::Terminal),
        Language::PowerShell => shell.windows_script(Dialect::PowerShell, script),
    };
    shell.recheck_late_pushes();
    let ran_ours = shell.ran_ours;
    recorder.source = source;
    ran_ours
}

/// What a command reads, or what it prints.
#[derive(Debug, Clone, PartialEq)]
enum Stream {
    Terminal,
    /// What a file holds. With the word that names it, if there is one.
    File(Option<Text>),
    Known(Text),
    Unknown,
}

struct Shell<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    state: State,
    depth: usize,
    /// How much has been followed so far, roughly in bytes.
    work: usize,
    /// How many separate commands have been met.
    commands: u32,
    /// Inside a pipeline or a substitution, whose parts feed each other and so count as one command.
    is_in_one_command: bool,
    /// The folders that the call itself makes, so that a later `cd` to one cannot fail.
    made_folders: Vec<PathBuf>,
    /// Where the file that the command reads as its input was named.
    input_location: Option<Location>,
    written: WrittenFiles,
    trail: Trail,
    ran_ours: bool,
    /// Whether the call has set a variable by which this program finds its store or its config.
    has_moved_store: bool,
    /// Inside what only looks like a command given to an unknown program.
    is_guessing: bool,
    git: GitState,
}

impl Shell<'_, '_> {
    /// Returns what the script prints.
    fn script(&mut self, script: &Text, input: &Stream) -> Stream {
        if script.text.len() > MAX_BYTES {
            self.recorder.unread(
                script.span,
                "the command is longer than the limit of 256 KiB",
            );
            return Stream::Unknown;
        }
        if !self.can_afford(script.span, script.text.len()) {
            return Stream::Unknown;
        }
        let (tokens, fault) = lexer::lex(&script.text, self.depth);
        if let Some(span) = fault {
            self.recorder.unsure(script.locate(span), UNREADABLE);
        }
        self.trail.texts.push(script.text.clone());
        let printed = self.tokens(&tokens, script, input);
        self.trail.texts.pop();
        printed
    }

    fn tokens(&mut self, tokens: &[Token], source: &Text, input: &Stream) -> Stream {
        let shape = match grammar::shape(tokens) {
            Ok(shape) => shape,
            // What is plain still counts, so that a syntax error cannot turn a block into an ask.
            Err(each_command) => {
                self.recorder.unsure(source.span, UNREADABLE);
                each_command
            }
        };
        self.run(&shape, source, input)
    }

    /// `source` is the text that the shape was read from. Returns what the shape prints.
    fn run(&mut self, shape: &Shape<'_>, source: &Text, input: &Stream) -> Stream {
        match shape {
            Shape::Command(tokens) => {
                return self.as_separate_command(|shell| shell.command(tokens, source, input));
            }
            Shape::Pipeline(stages) => {
                return self.as_separate_command(|shell| shell.pipeline(stages, source, input));
            }
            Shape::Subshell(inner) => {
                return self.in_subshell(|shell| shell.run(inner, source, input));
            }
            Shape::Sequence(steps) => return self.sequence(steps, source, input),
            Shape::Chain(links) => self.chain(links, source, input),
            Shape::Maybe(inner) => {
                let if_skipped = self.state.clone();
                self.out_of_order(|shell| shell.run(inner, source, input));
                self.state.merge(&if_skipped);
            }
            Shape::Loop(words, body) => {
                self.out_of_order(|shell| shell.repeat(words, body, source, input))
            }
            Shape::Background(inner, ampersand) => {
                self.out_of_order(|shell| {
                    shell.in_subshell(|shell| shell.run(inner, source, &Stream::File(None)))
                });
                if !self.trail.ends_its_jobs() {
                    self.recorder
                        .record(source.locate(*ampersand), EffectKind::KeepsRunning);
                }
            }
            Shape::Words(words) => {
                for word in words {
                    self.expand(word, source);
                }
            }
        }
        Stream::Unknown
    }

    fn pipeline(&mut self, stages: &[Shape<'_>], source: &Text, input: &Stream) -> Stream {
        let mut stream = input.clone();
        for stage in stages {
            stream = self.as_part_of_command(|shell| {
                shell.in_subshell(|shell| shell.run(stage, source, &stream))
            });
        }
        stream
    }

    fn sequence(&mut self, steps: &[Shape<'_>], source: &Text, input: &Stream) -> Stream {
        let mut printed = Stream::Unknown;
        for step in steps {
            printed = self.run(step, source, input);
            // `cd nowhere; rm x` goes on in the old folder.
            self.state.allow_failed_cd();
        }
        if steps.len() == 1 {
            printed
        } else {
            Stream::Unknown
        }
    }

    /// `a && b` can stop after any link, so afterwards the shell may be in the state that any of them left.
    fn chain(&mut self, links: &[Shape<'_>], source: &Text, input: &Stream) {
        let mut at_any_link: Option<State> = None;
        for link in links {
            self.run(link, source, input);
            match &mut at_any_link {
                Some(state) => state.merge(&self.state),
                None => at_any_link = Some(self.state.clone()),
            }
        }
        if let Some(state) = at_any_link {
            self.state.merge(&state);
        }
    }

    /// For a `for` loop, `words` are its variable's name and then its values.
    fn repeat(&mut self, words: &[&Word], body: &Shape<'_>, source: &Text, input: &Stream) {
        let first_effect = self.recorder.effects.len();
        let mut values = Vec::new();
        for word in words {
            values.extend(
                self.expand(word, source)
                    .into_iter()
                    .map(|value| value.text),
            );
        }
        self.share_reads_since(first_effect);
        if let Some((name, values)) = values.split_first() {
            self.assign(name, values.to_vec());
        }

        let before = self.state.clone();
        self.run(body, source, input);
        self.state.merge(&before);
        // The amount of one round says nothing about the total.
        if let Some(spend) = self
            .recorder
            .effects
            .iter()
            .skip(first_effect)
            .find(|effect| effect.kind.spends())
        {
            self.recorder.unread(spend.span, "it spends in a loop");
        }
        // A later round starts from what this one changed.
        if self.state != before && self.can_afford(source.span, 0) {
            self.run(body, source, input);
            self.state.merge(&before);
        }
    }

    fn assign(&mut self, name: &str, values: Vec<String>) {
        self.git.note_variable(name);
        self.state.assign(name, values);
    }

    /// False, with the doubt recorded, once the text is too deep or too much to follow.
    fn can_afford(&mut self, span: Span, work: usize) -> bool {
        let had_room = self.work <= MAX_WORK;
        self.work += work;
        let has_room = self.work <= MAX_WORK && self.depth <= MAX_NESTING;
        if had_room && !has_room {
            self.recorder.unread(
                span,
                "it is past the limit of 64 levels of nesting, or expands too far",
            );
        }
        has_room
    }

    /// Words that only look like a command are no reason to ask.
    fn unsure(&mut self, span: Span, why: &str) {
        if !self.is_guessing {
            self.recorder.unsure(span, why);
        }
    }

    /// The variables and the folder that `run` changes stay inside.
    fn in_subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.state.clone();
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        self.state = outside;
        result
    }

    /// For what may run later than the commands that are written after it.
    fn out_of_order<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.git.out_of_order += 1;
        let result = run(self);
        self.git.out_of_order -= 1;
        result
    }

    /// Gives the effects of `run` a command of their own, so that two unrelated commands cross no limit together.
    fn as_separate_command<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_in_one_command {
            return run(self);
        }
        self.commands += 1;
        let outer = self.recorder.source.command.replace(self.commands);
        let result = run(self);
        self.recorder.source.command = outer;
        result
    }

    fn as_part_of_command<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_in_one_command = std::mem::replace(&mut self.is_in_one_command, true);
        let result = run(self);
        self.is_in_one_command = was_in_one_command;
        result
    }

    /// What was read into a variable can be sent by any later command, so those reads belong to the whole call.
    fn share_reads_since(&mut self, first_effect: usize) {
        for effect in self.recorder.effects.iter_mut().skip(first_effect) {
            let reads = match &effect.kind {
                EffectKind::File(file) => file.access == Access::Read,
                kind => matches!(kind, EffectKind::ReadsSecret | EffectKind::Declared { .. }),
            };
            if reads && !effect.kind.spends() {
                effect.source.command = None;
            }
        }
    }
}
