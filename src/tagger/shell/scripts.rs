//! Follows a call into the body of a script, and keeps the chain that leads there.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::bodies::{FileBody, Origin};
use super::lexer::Token;
use super::reachable::{names_in, reachable_text};
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::base::{Span, matches_any};
use crate::tagger::FileContent;
use crate::tagger::scripts::{Step, names_shell};
use crate::tagger::text::Text;

const MAX_LEVELS: usize = 5;
const MAX_LINK_CHARS: usize = 60;
const SHELL_FILES: &[&str] = &["*.sh", "*.bash", "*.zsh", "*.command"];
/// Scripts that tools install or generate. They are programs like any other, and no script of the project.
const TOOL_NAMES: &[&str] = &[
    "gradlew",
    "mvnw",
    "activate",
    "activate.*",
    "config.status",
    "libtool",
];
const TOOL_FOLDERS: &[&str] = &[
    "/bin/*",
    "/sbin/*",
    "/usr/*",
    "/etc/*",
    "/opt/*",
    "/nix/*",
    "/snap/*",
    "*/node_modules/*",
    "*/vendor/bin/*",
    "*venv/bin/*",
    "*conda*/bin/*",
    "*conda*/etc/*",
    "*/google-cloud-sdk/*",
];

/// The way from the call to the text that is being followed.
#[derive(Debug, Default)]
pub struct Trail {
    levels: Vec<Level>,
    /// The shell texts that are open, outermost first.
    pub texts: Vec<String>,
    /// The `NAME=value` words before the current command, which a script that it runs will see.
    pub environment: Vec<Vec<Text>>,
}

#[derive(Debug)]
struct Level {
    request: Request,
    file: String,
    first_line: usize,
    line: usize,
    /// Where each line of the body ends.
    line_ends: Vec<usize>,
    /// How many texts are open while the body's own commands run.
    open_texts: usize,
    ends_its_jobs: bool,
}

/// One use of a script.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// How the chain shows it: `npm run fresh`.
    pub label: String,
    pub span: Span,
    pub path: PathBuf,
    pub origin: Origin,
    /// What else tells it from another use of the same file.
    pub words: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// As a program, so its first line says what runs it.
    ByPath,
    ByShell,
    /// In this same shell.
    Sourced,
}

impl Trail {
    pub fn is_in_body(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Whether a script that is being followed waits for, or stops, what it starts in the background.
    pub fn ends_its_jobs(&self) -> bool {
        self.levels.iter().any(|level| level.ends_its_jobs)
    }

    /// Empty outside a script.
    pub fn chain_to(&self, program: &str) -> Vec<String> {
        let mut chain = Vec::new();
        for level in &self.levels {
            chain.push(link(&level.request.label));
            chain.push(format!("{}:{}", link(&level.file), level.line));
        }
        if self.is_in_body() && !program.is_empty() {
            chain.push(link(program));
        }
        chain
    }
}

/// Chains are stored and shown, so a link is short and holds no control character.
fn link(text: &str) -> String {
    let letters = text.chars().filter(|letter| !letter.is_control());
    letters.take(MAX_LINK_CHARS).collect()
}

impl Shell<'_, '_> {
    /// Moves the chain on to the line of the command that starts with this token.
    pub(super) fn note_line(&mut self, first: Option<&Token>) {
        let open_texts = self.trail.texts.len();
        if let Some(level) = self.trail.levels.last_mut()
            && level.open_texts == open_texts
            && let Some(Token::Word(word) | Token::Redirection(_, word)) = first
        {
            level.line = level.first_line
                + level
                    .line_ends
                    .partition_point(|end| *end < word.span.start);
        }
        self.recorder.source.chain = self.trail.chain_to("");
    }

    /// Returns whether the file was read as a shell script.
    pub(super) fn run_script_file(
        &mut self,
        file: &Text,
        arguments: &[Text],
        start: Start,
        span: Span,
    ) -> bool {
        let arguments: Vec<String> = arguments.iter().map(|word| word.text.clone()).collect();
        let mut was_read = false;
        for body in self.read_file(file) {
            if body.origin == Origin::Disk && self.is_tool(&body) {
                continue;
            }
            if !is_shell_script(&body, start) {
                // `./tool.py` is inline code, if this call wrote it.
                if let (Origin::Call, Some(code)) = (body.origin, body.content.text()) {
                    self.code(&Text::at(span, code));
                }
                continue;
            }
            let Some(text) = self.text_of(&body, span) else {
                continue;
            };
            was_read = true;
            let request = Request {
                label: self.label_of(file, start),
                span,
                path: body.path.clone(),
                origin: body.origin,
                words: arguments.clone(),
            };
            if start == Start::Sourced {
                self.run_file_body(&request, &text, start);
            } else {
                self.in_child(Place::Here, |shell| {
                    shell.run_file_body(&request, &text, start)
                });
            }
        }
        was_read
    }

    fn label_of(&self, file: &Text, start: Start) -> String {
        let program = &self.recorder.source.program;
        match start {
            Start::ByPath => program.clone(),
            _ => format!("{program} {}", file_name(Path::new(&file.text))),
        }
    }

    fn run_file_body(&mut self, request: &Request, text: &str, start: Start) {
        self.set_environment();
        let path = request.path.to_string_lossy().into_owned();
        let mut text = text.replace("\r\n", "\n");
        // What the agent has just written is judged whole, and with `$1` unknown, as if it had been typed.
        if request.origin == Origin::Disk {
            let inherits_arguments = start == Start::Sourced && request.words.is_empty();
            let mut arguments = request.words.clone();
            if inherits_arguments {
                arguments = self.state.values_of("@").unwrap_or_default().to_vec();
            } else {
                self.set_arguments(&arguments, &text);
            }
            if !self.can_afford(request.span, self.trail.texts.iter().map(String::len).sum()) {
                return;
            }
            let mut called = HashSet::new();
            if start == Start::Sourced {
                called.extend(self.trail.texts.iter().flat_map(|text| names_in(text)));
            }
            text = reachable_text(&self.with_known_defaults(&text), &arguments, &called);
        } else {
            self.set_arguments(&[], "shift");
        }
        let outer_script = self.state.values_of("0").map(<[_]>::to_vec);
        self.assign("0", vec![path.clone()]);
        self.assign("BASH_SOURCE", vec![path]);
        let step = Step {
            file: file_name(&request.path),
            line: 1,
            text,
        };
        self.run_step(request, &step);
        self.assign("0", outer_script.unwrap_or_default());
    }

    /// `${NAME:-default}` is `${NAME}` where the caller has set that variable.
    fn with_known_defaults(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if let Some((inside, after)) = piece.split_once('}')
                && let Some((name, _)) = inside.split_once(":-")
                && name.starts_with(char::is_alphabetic)
                && self.state.values_of(name).is_some()
            {
                plain.extend(["${", name, "}", after]);
            } else {
                plain.extend(["${", piece]);
            }
        }
        plain
    }

    pub(super) fn set_environment(&mut self) {
        for texts in self.trail.environment.clone() {
            self.set_variable(&texts);
        }
    }

    /// In a script that shifts its arguments, only `$@` and the first `$1` can be told.
    fn set_arguments(&mut self, arguments: &[String], text: &str) {
        self.assign("@", arguments.to_vec());
        let shifts = names_in(text).any(|name| name == "shift");
        for number in 1..10 {
            let value = if shifts && number > 1 {
                None
            } else {
                arguments.get(number - 1)
            };
            self.assign(&number.to_string(), value.cloned().into_iter().collect());
        }
    }

    /// None for a file that is no text. If it should have been, that is recorded.
    pub(super) fn text_of(&mut self, body: &FileBody, span: Span) -> Option<String> {
        match (&body.content, body.origin) {
            (FileContent::Text(text), _) => return Some(text.clone()),
            (FileContent::Missing | FileContent::Binary, _) => {}
            (FileContent::TooLarge, _) => {
                self.recorder
                    .unread(span, "the script is longer than the limit of 256 KiB");
            }
            (FileContent::Unreadable, Origin::Disk) => {
                self.recorder.unread(span, "the script cannot be read")
            }
            (FileContent::Unreadable, Origin::Call) => {
                self.unsure(
                    span,
                    "it runs a script that it first writes, with text that cannot be seen",
                );
            }
        }
        None
    }

    /// Judges the step's text as shell text, put down to the command that asked for it.
    pub(super) fn run_step(&mut self, request: &Request, step: &Step) {
        if self
            .trail
            .levels
            .iter()
            .any(|level| level.request.path == request.path && level.request.words == request.words)
        {
            return;
        }
        if self.trail.levels.len() >= MAX_LEVELS {
            self.recorder.unread(
                request.span,
                "its scripts call each other more than 5 levels deep",
            );
            return;
        }
        let is_projects = request.origin == Origin::Disk;
        self.trail.levels.push(Level {
            request: request.clone(),
            file: step.file.clone(),
            first_line: step.line,
            line: step.line,
            line_ends: step.text.match_indices('\n').map(|(at, _)| at).collect(),
            open_texts: self.trail.texts.len() + 1,
            ends_its_jobs: is_projects
                && names_in(&step.text).any(|name| matches!(name, "wait" | "kill" | "pkill")),
        });
        let source = self.recorder.source.clone();
        let environment = std::mem::take(&mut self.trail.environment);
        let was_in_script = std::mem::replace(&mut self.recorder.is_in_script, is_projects);
        let was_guessing = std::mem::replace(&mut self.is_guessing, false);
        self.script(&Text::at(request.span, &step.text), &Stream::File(None));
        self.is_guessing = was_guessing;
        self.recorder.is_in_script = was_in_script;
        self.trail.environment = environment;
        self.recorder.source = source;
        self.trail.levels.pop();
    }

    fn is_tool(&self, body: &FileBody) -> bool {
        let surroundings = self.recorder.surroundings;
        let name = file_name(&body.path);
        let is_generated = match body.content.text() {
            Some(text) => text
                .lines()
                .take(10)
                .any(|line| line.contains("Generated by GNU Autoconf")),
            None => name == "configure" && body.content == FileContent::TooLarge,
        };
        // The project itself may lie under /opt or /usr.
        let path = match body.path.strip_prefix(surroundings.tree) {
            Ok(inside) => Path::new("project").join(inside),
            Err(_) => body.path.clone(),
        };
        // `~/.nvm/nvm.sh`, `~/.cargo/env` and `~/.bashrc`.
        let in_home = surroundings
            .home
            .as_ref()
            .and_then(|home| path.strip_prefix(home).ok());
        let is_users_setup =
            in_home.is_some_and(|inside| inside.to_string_lossy().starts_with('.'));
        is_generated
            || is_users_setup
            || matches_any(TOOL_NAMES, &name)
            || matches_any(TOOL_FOLDERS, &path.to_string_lossy())
    }
}

fn is_shell_script(body: &FileBody, start: Start) -> bool {
    if start != Start::ByPath {
        return true;
    }
    let has_shell_name = matches_any(SHELL_FILES, &file_name(&body.path));
    let may_be_shell = has_shell_name || body.path.extension().is_none();
    match body.content.text().and_then(|text| text.lines().next()) {
        Some(first_line) if first_line.starts_with("#!") => names_shell(first_line),
        // What a call builds and then runs is a program.
        None if body.origin == Origin::Call => has_shell_name,
        _ => may_be_shell,
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
