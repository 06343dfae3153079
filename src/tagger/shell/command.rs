//! One simple command: its words are expanded, its variables set and its redirections followed.

use super::lexer::{Piece, Token, Word};
use super::state::MAX_KNOWN;
use super::{Shell, Stream};
use crate::base::matches_any;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::text::{Text, UNKNOWN};
use crate::tagger::web::Reached;

/// Variables that switch a project's git hooks off, as `NAME=value` in lower case.
const SKIPS_CHECKS: &[&str] = &[
    "husky=0",
    "husky_skip_hooks=1",
    "husky_skip_hooks=true",
    "lefthook=0",
    "lefthook=false",
    "lefthook_exclude=*",
    "skip_simple_git_hooks=1",
    "overcommit_disable=1",
    "git_config_key_*=core.hookspath",
    "git_config_parameters=*core.hookspath*",
];

/// The variables by which this program finds its store and its config.
const STORE_VARIABLES: &[&str] = &["ALIGNMENT_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HOME"];

/// A command with its words expanded.
struct Expanded {
    /// The program and its arguments.
    words: Vec<Text>,
    /// For each `NAME=value` before the program, the texts that it may stand for.
    assignments: Vec<Vec<Text>>,
    redirections: Vec<Redirection>,
    input: Stream,
}

struct Redirection {
    file: Text,
    access: Access,
}

/// The name in `NAME=value`, `NAME+=value` or `NAME[0]=value`.
pub fn assigned_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    let mut name = name.trim_end_matches('+');
    if name.ends_with(']')
        && let Some((array, _)) = name.split_once('[')
    {
        name = array;
    }
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some(name)
}

/// `--accept-licenses`, `--agree-tos`, `ACCEPT_EULA=Y`.
pub fn accepts_terms(word: &str) -> bool {
    let is_setting =
        (word.starts_with('-') || assigned_name(word).is_some()) && !word.contains(' ');
    if !is_setting {
        return false;
    }
    let word = word.to_lowercase();
    if matches_any(&["*=n", "*=no", "*=0", "*=false"], &word) {
        return false;
    }
    let says_yes = matches_any(&["*accept*", "*agree*"], &word);
    let names_terms = matches_any(
        &[
            "*eula*",
            "*licen*",
            "*tos",
            "*tos=*",
            "*terms*",
            "*agreement*",
        ],
        &word,
    );
    (says_yes && names_terms)
        || matches_any(
            &["eula=true", "*_eula=y*", "*_eula=true", "*_eula=1"],
            &word,
        )
}

impl Shell<'_, '_> {
    /// Returns what the command prints.
    pub(super) fn command(&mut self, tokens: &[&Token], source: &Text, input: &Stream) -> Stream {
        let first_effect = self.recorder.effects.len();
        self.note_line(tokens.first().copied());
        let mut command = Expanded {
            words: Vec::new(),
            assignments: Vec::new(),
            redirections: Vec::new(),
            input: input.clone(),
        };
        for token in tokens {
            match token {
                Token::Word(word) => self.add_word(&mut command, word, source),
                Token::Redirection(operator, target) => {
                    self.add_redirection(&mut command, operator, target, source)
                }
                Token::Syntax(..) => {}
            }
        }

        for texts in &command.assignments {
            self.note_variable(texts);
            // `A=1 make` sets it for that command only.
            if command.words.is_empty() {
                self.set_variable(texts);
            }
        }
        let outer_location = self.input_location.clone();
        if command.input != *input || outer_location.is_none() {
            self.input_location =
                matches!(command.input, Stream::File(Some(_))).then(|| self.state.at.clone());
        }
        let printed = self.with_assignments(&command.assignments, |shell| {
            shell.program(&command.words, &command.input)
        });
        self.input_location = outer_location;
        for redirection in &command.redirections {
            self.follow_redirection(redirection);
            self.note_written(&redirection.file, redirection.access, &printed);
        }
        if sets_variables(&command) {
            self.share_reads_since(first_effect);
        }
        let is_redirected = command
            .redirections
            .iter()
            .any(|redirection| redirection.access != Access::Read);
        if is_redirected {
            Stream::Unknown
        } else {
            printed
        }
    }

    /// For the `NAME=value` words before a command, which hold for that command only.
    pub(super) fn with_assignments<T>(
        &mut self,
        assignments: &[Vec<Text>],
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.trail.environment.len();
        self.trail.environment.extend_from_slice(assignments);
        let result = run(self);
        self.trail.environment.truncate(outer_count);
        result
    }

    fn add_word(&mut self, command: &mut Expanded, word: &Word, source: &Text) {
        let texts = self.expand(word, source);
        let typed = word.span.of(&source.text);
        if command.words.is_empty() {
            if assigned_name(typed).is_some() {
                command.assignments.push(texts);
                return;
            }
            if !names_its_program(word) && !typed.starts_with("((") {
                self.recorder.unsure(
                    source.locate(word.span),
                    "the program comes from a variable or a substitution",
                );
            }
        }
        // The shell splits what an unquoted expansion gives: with `a="-rf src"`, `rm $a` has two arguments.
        let is_split = !word.is_quoted && word.bare().is_none();
        for text in texts {
            if is_split && text.text.contains(char::is_whitespace) {
                command
                    .words
                    .extend(text.text.split_whitespace().map(|part| text.with(part)));
            } else {
                command.words.push(text);
            }
        }
    }

    fn add_redirection(
        &mut self,
        command: &mut Expanded,
        operator: &str,
        target: &Word,
        source: &Text,
    ) {
        let texts = self.expand(target, source);
        let typed = target.span.of(&source.text);
        let access = match operator {
            "<<" | "<<<" | "<<-" => {
                command.input = match texts.as_slice() {
                    [only] => Stream::Known(only.clone()),
                    _ => Stream::Unknown,
                };
                return;
            }
            // `2>&1` and `3<&-` name a descriptor and no file.
            ">&" | "<&"
                if typed
                    .trim_end_matches('-')
                    .bytes()
                    .all(|byte| byte.is_ascii_digit()) =>
            {
                return;
            }
            "<" | "<&" => {
                command.input = match texts.as_slice() {
                    _ if typed.starts_with("<(") => Stream::Unknown,
                    [file] => Stream::File(Some(file.clone())),
                    _ => Stream::File(None),
                };
                Access::Read
            }
            ">>" | "&>>" | "<>" => Access::Edit,
            _ => Access::Overwrite,
        };
        command
            .redirections
            .extend(texts.into_iter().map(|file| Redirection { file, access }));
    }

    fn follow_redirection(&mut self, Redirection { file, access }: &Redirection) {
        self.git.note_file(&file.text);
        // Bash opens a socket for these paths.
        let Some(address) = file
            .text
            .strip_prefix("/dev/tcp/")
            .or(file.text.strip_prefix("/dev/udp/"))
        else {
            self.recorder.touch(file, *access, &self.state.at);
            return;
        };
        if self.recorder.reach(&file.with(address)) != Reached::Loopback {
            self.recorder.record(file.span, EffectKind::Sends);
        }
    }

    /// Records what one `NAME=value` does by being set, given the texts that it may stand for.
    pub(super) fn note_variable(&mut self, texts: &[Text]) {
        for word in texts {
            let Some(name) = assigned_name(&word.text) else {
                continue;
            };
            self.git.note_variable(name);
            self.has_moved_store |= STORE_VARIABLES.contains(&name);
            if accepts_terms(&word.text) {
                self.recorder.record(word.span, EffectKind::AcceptsTerms);
            }
            // A project's own script may switch its hooks off, as for an install.
            if !self.recorder.is_in_script && matches_any(SKIPS_CHECKS, &word.text.to_lowercase()) {
                self.recorder.record(word.span, EffectKind::ChangesSettings);
            }
        }
    }

    /// An assignment that is not plain, such as `A+=x`, makes the variable unknown.
    pub(super) fn set_variable(&mut self, texts: &[Text]) {
        let Some(name) = texts.first().and_then(|word| assigned_name(&word.text)) else {
            return;
        };
        let values = texts
            .iter()
            .filter_map(|word| word.text.strip_prefix(name)?.strip_prefix('='));
        self.assign(name, values.map(String::from).collect());
    }

    /// Each text that the word may stand for. The commands in its substitutions are followed on the way.
    pub(super) fn expand(&mut self, word: &Word, source: &Text) -> Vec<Text> {
        let span = source.locate(word.span);
        let mut texts = vec![String::new()];
        for piece in &word.pieces {
            let mut values = self.values_of(piece, source);
            let work = values.iter().map(String::len).sum::<usize>() + 1;
            // Each variable multiplies the texts, so a few could make millions.
            if texts.len() * values.len() > MAX_KNOWN || !self.can_afford(span, work) {
                values = vec![UNKNOWN.into()];
            }
            texts = with_each_ending(texts, &values);
        }

        let typed = word.span.of(&source.text);
        let home = if typed == "~" || typed.starts_with("~/") {
            self.state.home()
        } else {
            None
        };
        let mut expanded = Vec::new();
        for mut text in texts {
            if let Some(home) = home {
                text = text.replacen('~', home, 1);
            }
            let start = match (source.start, typed.find(&text)) {
                (Some(source_start), Some(offset)) => Some(source_start + word.span.start + offset),
                _ => None,
            };
            expanded.push(Text { text, span, start });
        }
        expanded
    }

    fn values_of(&mut self, piece: &Piece, source: &Text) -> Vec<String> {
        match piece {
            Piece::Literal(text) => vec![text.clone()],
            Piece::Variable(name) if name == "PWD" => self
                .state
                .at
                .folders
                .iter()
                .map(|folder| folder.to_string_lossy().into_owned())
                .collect(),
            Piece::Variable(name) => match self.state.values_of(name) {
                Some(values) => values.to_vec(),
                None => vec![format!("{UNKNOWN}{name}")],
            },
            Piece::VariableOr {
                name,
                fallback,
                replaces_empty,
            } => {
                let mut values = self.values_of(&Piece::Variable(name.clone()), source);
                let fallback = self.one_value_of(fallback, source);
                for value in &mut values {
                    if *replaces_empty && value.is_empty() {
                        value.clone_from(&fallback);
                    }
                }
                values
            }
            Piece::Output(tokens) => {
                vec![self.substitute(|shell| shell.tokens(tokens, source, &Stream::Terminal))]
            }
            Piece::Backticks(script, span) => {
                let script = source.part(*span).with(script);
                vec![self.substitute(|shell| shell.script(&script, &Stream::Terminal))]
            }
            Piece::Process(tokens) => {
                self.substitute(|shell| shell.tokens(tokens, source, &Stream::Unknown));
                vec!["/dev/fd/63".into()]
            }
            Piece::Opaque(pieces) => {
                for piece in pieces {
                    self.values_of(piece, source);
                }
                vec![UNKNOWN.into()]
            }
        }
    }

    /// A piece that may have several values is unknown here.
    fn one_value_of(&mut self, pieces: &[Piece], source: &Text) -> String {
        let mut text = String::new();
        for piece in pieces {
            match self.values_of(piece, source).as_slice() {
                [only] if self.can_afford(source.span, only.len()) => text.push_str(only),
                _ => text.push(UNKNOWN),
            }
        }
        text
    }

    /// The text that a substitution leaves in its place.
    fn substitute(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> String {
        match self.as_part_of_command(|shell| shell.in_subshell(run)) {
            Stream::Known(printed) => printed.text.trim_end_matches('\n').into(),
            _ => UNKNOWN.into(),
        }
    }
}

/// Whether the program's file name is spelled out. `$VENV/bin/python` names it, and `$CMD` does not.
fn names_its_program(word: &Word) -> bool {
    for piece in word.pieces.iter().rev() {
        match piece {
            Piece::Literal(text) if text.contains('/') => return true,
            Piece::Literal(_) => {}
            _ => return false,
        }
    }
    true
}

fn sets_variables(command: &Expanded) -> bool {
    const SETTERS: &[&str] = &[
        "export",
        "declare",
        "typeset",
        "local",
        "readonly",
        "read",
        "mapfile",
        "readarray",
        "source",
        ".",
        "eval",
        "exec",
    ];
    command
        .words
        .first()
        .is_none_or(|program| SETTERS.contains(&program.text.as_str()))
}

fn with_each_ending(mut starts: Vec<String>, endings: &[String]) -> Vec<String> {
    // Appending in place keeps a word of many pieces linear.
    if let [ending] = endings {
        for start in &mut starts {
            start.push_str(ending);
        }
        return starts;
    }
    let mut texts = Vec::new();
    for start in &starts {
        texts.extend(endings.iter().map(|ending| format!("{start}{ending}")));
    }
    texts
}
