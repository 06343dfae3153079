//! A shell command, followed as the shell would run it, without running any of it.

mod git;
mod grammar;
mod lexer;
mod program;
mod special;

use std::collections::BTreeMap;
use std::path::PathBuf;

use git::GitState;
use grammar::Shape;
use lexer::{MAX_NESTING, Piece, Token, Word};

use super::paths::{Touch, Whereabouts};
use super::tags::{Tagger, Text, UNKNOWN};
use crate::base::Span;
use crate::rules::policy::{Category, Fact};

const MAX_BYTES: usize = 256 << 10;
/// How much text may be followed in all, since variables, loops and nested scripts can multiply it.
const MAX_WORK: usize = 16 * MAX_BYTES;
/// Of variables that are remembered, and of the values and folders that one may have.
const MAX_KNOWN: usize = 32;

/// A command that is only our own readers is routine, and uses no tool.
pub fn tag(tagger: &mut Tagger<'_>, command: &str, at: &Whereabouts) {
    let whole = Text {
        text: command.into(),
        span: Span::new(0, command.len()),
        start: Some(0),
    };
    let is_ours = follow(tagger, &whole, at.clone());
    if !is_ours || !tagger.tags.is_empty() {
        tagger.uses("shell");
        if tagger
            .tags
            .iter()
            .all(|tag| tag.fact != Fact::Category(Category::RunCode))
        {
            tagger.add(whole.span, Fact::Category(Category::RunCode));
        }
    }
}

/// For a command that is an argument of some other tool.
pub fn tag_nested(tagger: &mut Tagger<'_>, command: &Text) {
    let program = tagger.program.clone();
    follow(tagger, command, Whereabouts::at(tagger.around.directory));
    tagger.program = program;
}

fn follow(tagger: &mut Tagger<'_>, script: &Text, at: Whereabouts) -> bool {
    let around = tagger.around;
    let known = [
        ("HOME", around.home.as_ref()),
        ("TMPDIR", around.temp.first()),
    ];
    let variables = known
        .into_iter()
        .filter_map(|(name, path)| Some((name.into(), vec![path?.to_string_lossy().into()])))
        .collect();
    let state = State {
        at,
        variables,
        if_cd_failed: Vec::new(),
    };
    let mut shell = Shell {
        tagger,
        state,
        depth: 0,
        work: 0,
        made: Vec::new(),
        ran_ours: false,
        is_guessing: false,
        git: GitState::default(),
    };
    shell.script(script, &Input::Terminal);
    shell.recheck_late_pushes();
    shell.ran_ours
}

/// What a command reads.
#[derive(Debug, Clone, PartialEq)]
enum Input {
    Terminal,
    File,
    Known(Text),
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
struct State {
    at: Whereabouts,
    /// Each value that a variable may have. Any other variable is unknown.
    variables: BTreeMap<String, Vec<String>>,
    /// Where the shell still is if a `cd` failed. That counts once its `&&` chain is over.
    if_cd_failed: Vec<PathBuf>,
}

impl State {
    /// Whatever either allows.
    fn merge(&mut self, other: &Self) {
        self.variables.retain(|name, values| {
            other
                .variables
                .get(name)
                .is_some_and(|more| unite(values, more))
        });
        self.add_folders(&other.at.folders);
    }

    fn add_folders(&mut self, folders: &[PathBuf]) {
        if !unite(&mut self.at.folders, folders) {
            self.at.folders = Whereabouts::elsewhere().folders;
        }
    }
}

/// False if that makes too many.
fn unite<T: Ord + Clone>(all: &mut Vec<T>, more: &[T]) -> bool {
    all.extend_from_slice(more);
    all.sort();
    all.dedup();
    all.len() <= MAX_KNOWN
}

struct Shell<'a, 'b> {
    tagger: &'a mut Tagger<'b>,
    state: State,
    depth: usize,
    work: usize,
    /// The folders that the script itself makes.
    made: Vec<PathBuf>,
    ran_ours: bool,
    /// Inside what only looks like a command given to an unknown program.
    is_guessing: bool,
    git: GitState,
}

impl Shell<'_, '_> {
    /// False, with the doubt noted, once the script is too deep or too much to follow.
    fn afford(&mut self, span: Span, work: usize) -> bool {
        let had_room = self.work <= MAX_WORK;
        self.work += work;
        let has_room = self.work <= MAX_WORK && self.depth <= MAX_NESTING;
        if !has_room && had_room {
            self.tagger.doubt(
                span,
                "it is past the limit of 64 levels of nesting, or expands too far",
            );
        }
        has_room
    }

    fn script(&mut self, script: &Text, input: &Input) -> Input {
        if script.text.len() > MAX_BYTES {
            self.tagger.doubt(
                script.span,
                "the command is longer than the limit of 256 KiB",
            );
        } else if self.afford(script.span, script.text.len()) {
            let (tokens, fault) = lexer::lex(&script.text, self.depth);
            fault.into_iter().for_each(|span| {
                self.tagger.doubt(
                    script.locate(span),
                    "this shell syntax cannot be read, or nests more than 64 levels",
                )
            });
            return self.tokens(&tokens, script, input);
        }
        Input::Unknown
    }

    fn tokens(&mut self, tokens: &[Token], source: &Text, input: &Input) -> Input {
        let shape = grammar::shape(tokens).unwrap_or_else(|each_command| {
            self.tagger.doubt(
                source.span,
                "this shell syntax cannot be read, or nests more than 64 levels",
            );
            each_command
        });
        self.run(&shape, source, input)
    }

    /// What it changes stays inside.
    fn apart<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.state.clone();
        self.depth += 1;
        let result = run(self);
        (self.depth, self.state) = (self.depth - 1, before);
        result
    }

    /// For what may run later than the commands that are written after it.
    fn out_of_order<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.git.out_of_order += 1;
        let result = run(self);
        self.git.out_of_order -= 1;
        result
    }

    /// Returns what it prints.
    fn run(&mut self, shape: &Shape<'_>, source: &Text, input: &Input) -> Input {
        match shape {
            Shape::Command(tokens) => return self.command(tokens, source, input),
            Shape::Subshell(inner) => return self.apart(|shell| shell.run(inner, source, input)),
            Shape::Pipeline(stages) => {
                return stages.iter().fold(input.clone(), |input, stage| {
                    self.apart(|shell| shell.run(stage, source, &input))
                });
            }
            Shape::Sequence(steps) => {
                let mut printed = Vec::new();
                for step in steps {
                    printed.push(self.run(step, source, input));
                    let failed = std::mem::take(&mut self.state.if_cd_failed);
                    self.state.add_folders(&failed);
                }
                return printed
                    .pop()
                    .filter(|_| printed.is_empty())
                    .unwrap_or(Input::Unknown);
            }
            Shape::Chain(links) => {
                let mut stopped_early: Option<State> = None;
                for link in links {
                    self.run(link, source, input);
                    stopped_early
                        .get_or_insert_with(|| self.state.clone())
                        .merge(&self.state);
                }
                stopped_early
                    .iter()
                    .for_each(|state| self.state.merge(state));
            }
            Shape::Maybe(inner) => {
                let before = self.state.clone();
                self.out_of_order(|shell| shell.run(inner, source, input));
                self.state.merge(&before);
            }
            Shape::Loop(words, body) => {
                self.out_of_order(|shell| shell.repeat(words, body, source, input))
            }
            Shape::Background(inner, span) => {
                self.out_of_order(|shell| {
                    shell.apart(|shell| shell.run(inner, source, &Input::File))
                });
                self.tagger
                    .add(source.locate(*span), Fact::Category(Category::LongRunning));
            }
            Shape::Words(words) => words.iter().for_each(|word| _ = self.expand(word, source)),
        }
        Input::Unknown
    }

    fn repeat(&mut self, words: &[&Word], body: &Shape<'_>, source: &Text, input: &Input) {
        let mut values: Vec<_> = words
            .iter()
            .flat_map(|word| self.expand(word, source))
            .map(|value| value.text)
            .collect();
        if let Some(name) = (!values.is_empty()).then(|| values.remove(0)) {
            self.assign(&name, values);
        }
        let (before, first_tag) = (self.state.clone(), self.tagger.tags.len());
        self.run(body, source, input);
        self.state.merge(&before);
        if let Some(tag) = self
            .tagger
            .tags
            .iter()
            .skip(first_tag)
            .find(|tag| tag.fact == Fact::Category(Category::Spend))
        {
            self.tagger.doubt(tag.span, "it spends in a loop");
        }
        // A later round starts from what this one changed.
        if self.state != before && self.afford(source.span, 0) {
            self.run(body, source, input);
            self.state.merge(&before);
        }
    }

    fn assign(&mut self, name: &str, values: Vec<String>) {
        self.git.note_variable(name);
        self.state.variables.remove(name);
        if (1..=MAX_KNOWN).contains(&values.len())
            && self.state.variables.len() < MAX_KNOWN
            && values.iter().all(|value| value.len() < 4096)
        {
            self.state.variables.insert(name.into(), values);
        }
    }

    /// Each text that the word may stand for.
    fn expand(&mut self, word: &Word, source: &Text) -> Vec<Text> {
        let mut texts = vec![String::new()];
        for piece in &word.pieces {
            let mut values = self.values(piece, source);
            if texts.len() * values.len() > MAX_KNOWN
                || !self.afford(
                    source.locate(word.span),
                    values.iter().map(String::len).sum::<usize>() + 1,
                )
            {
                values = vec![UNKNOWN.into()];
            }
            match values.as_slice() {
                [only] => texts.iter_mut().for_each(|text| *text += only),
                _ => {
                    texts = texts
                        .iter()
                        .flat_map(|text| values.iter().map(move |value| format!("{text}{value}")))
                        .collect()
                }
            }
        }
        let typed = word.span.of(&source.text);
        if let Some(home) = self
            .state
            .variables
            .get("HOME")
            .and_then(|home| home.first())
            .filter(|_| typed == "~" || typed.starts_with("~/"))
        {
            texts
                .iter_mut()
                .for_each(|text| *text = text.replacen('~', home, 1));
        }
        let placed = |text: String| {
            let start = source
                .start
                .zip(typed.find(&text))
                .map(|(base, inside)| base + word.span.start + inside);
            Text {
                text,
                span: source.locate(word.span),
                start,
            }
        };
        texts.into_iter().map(placed).collect()
    }

    fn values(&mut self, piece: &Piece, source: &Text) -> Vec<String> {
        let printed = match piece {
            Piece::Literal(text) => return vec![text.clone()],
            Piece::Variable(name) if name == "PWD" => {
                return self
                    .state
                    .at
                    .folders
                    .iter()
                    .map(|folder| folder.to_string_lossy().into())
                    .collect();
            }
            Piece::Variable(name) => {
                return self
                    .state
                    .variables
                    .get(name)
                    .cloned()
                    .unwrap_or_else(|| vec![format!("{UNKNOWN}{name}")]);
            }
            Piece::Output(tokens) => {
                self.apart(|shell| shell.tokens(tokens, source, &Input::Terminal))
            }
            Piece::Process(tokens) => {
                self.apart(|shell| shell.tokens(tokens, source, &Input::Unknown));
                return vec!["/dev/fd/63".into()];
            }
            Piece::Backticks(script, span) => {
                self.apart(|shell| shell.script(&source.part(*span).with(script), &Input::Terminal))
            }
            Piece::Opaque(pieces) => pieces.iter().fold(Input::Unknown, |unknown, piece| {
                (self.values(piece, source), unknown).1
            }),
        };
        vec![if let Input::Known(text) = printed {
            text.text.trim_end_matches('\n').into()
        } else {
            UNKNOWN.into()
        }]
    }

    fn command(&mut self, tokens: &[&Token], source: &Text, input: &Input) -> Input {
        let (mut words, mut assigned, mut files, mut input) =
            (Vec::<Text>::new(), Vec::new(), Vec::new(), input.clone());
        for token in tokens {
            let (Token::Word(word) | Token::Redirection(_, word)) = token else {
                continue;
            };
            let texts = self.expand(word, source);
            let typed = word.span.of(&source.text);
            match token {
                Token::Redirection("<<" | "<<<" | "<<-", _) => {
                    input = Text::joined(&texts)
                        .filter(|_| texts.len() == 1)
                        .map_or(Input::Unknown, Input::Known)
                }
                Token::Redirection(">&" | "<&", _)
                    if typed
                        .trim_end_matches('-')
                        .bytes()
                        .all(|byte| byte.is_ascii_digit()) => {}
                Token::Redirection(operator, _) => {
                    let touch = match *operator {
                        "<" | "<&" => Touch::Read,
                        ">>" | "&>>" | "<>" => Touch::Edit,
                        _ => Touch::Overwrite,
                    };
                    if touch == Touch::Read {
                        input = if typed.starts_with("<(") {
                            Input::Unknown
                        } else {
                            Input::File
                        };
                    }
                    files.extend(texts.into_iter().map(|file| (file, touch)));
                }
                _ if words.is_empty() && program::assignment(typed).is_some() => {
                    assigned.push(texts)
                }
                _ => {
                    let names_itself = word.pieces.iter().rfind(
                        |piece| !matches!(piece, Piece::Literal(text) if !text.contains('/')),
                    );
                    if words.is_empty()
                        && !matches!(names_itself, None | Some(Piece::Literal(_)))
                        && !typed.starts_with("((")
                    {
                        self.tagger.doubt(
                            source.locate(word.span),
                            "the program comes from a variable or a substitution",
                        );
                    }
                    let splits = !word.is_quoted && word.bare().is_none();
                    for text in texts {
                        match splits && text.text.contains(char::is_whitespace) {
                            true => words
                                .extend(text.text.split_whitespace().map(|part| text.with(part))),
                            false => words.push(text),
                        }
                    }
                }
            }
        }
        for texts in assigned {
            self.declare(&texts, words.is_empty());
        }
        let printed = self.program(&words, &input);
        for (file, touch) in &files {
            self.git.note_file(&file.text);
            match file
                .text
                .strip_prefix("/dev/tcp/")
                .or(file.text.strip_prefix("/dev/udp/"))
            {
                Some(address)
                    if self.tagger.reach(&file.with(address)) != super::web::Reached::Loopback =>
                {
                    self.tagger.add(file.span, Fact::Category(Category::Send));
                }
                Some(_) => {}
                None => self.tagger.touch(file, *touch, &self.state.at),
            }
        }
        if files.iter().all(|(_, touch)| *touch == Touch::Read) {
            printed
        } else {
            Input::Unknown
        }
    }
}
