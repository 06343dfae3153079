//! Reads a tool's arguments for what they are: SQL, shell text, code, paths and hosts. What is past a bound makes the
//! call unsure, or padding could hide the one argument that matters.

use serde_json::Value;

use super::Profile;
use super::entry::{Conduct, Place, Role};
use super::layout::{Field, Layout};
use super::names::Name;
use crate::base::{Span, matches_any};
use crate::tagger::effect::{EffectKind, Server};
use crate::tagger::paths::{Access, Location, tidy};
use crate::tagger::recorder::Recorder;
use crate::tagger::shell::{self, Language};
use crate::tagger::sql::Dialect;
use crate::tagger::text::Text;
use crate::tagger::web;

/// Each of these may cost a look at the disk, and a command may have whole scripts read.
const MAX_TARGETS: usize = 1000;
const MAX_COMMANDS: usize = 64;
const MAX_CODE_BYTES: usize = 256 << 10;
const MAX_PATH_BYTES: usize = 4096;

const SHELL_KEYS: &[&str] = &[
    "command",
    "commands",
    "*_command",
    "command_line",
    "commandline",
    "cmd",
    "cmdline",
    "argv",
    "script",
    "shell_script",
    "bash_script",
];
const SQL_KEYS: &[&str] = &["sql", "*_sql", "statement"];
const CODE_KEYS: &[&str] = &["code", "script", "function", "expression"];
const RECIPIENT_KEYS: &[&str] = &["to", "cc", "bcc", "recipient", "recipients"];
const PATH_KEYS: &[&str] = &[
    "path",
    "paths",
    "*_path",
    "file",
    "filename",
    "source",
    "destination",
];
/// Beside a command, as they are spelled in the call.
const FOLDER_NAMES: &[&str] = &[
    "cwd",
    "workdir",
    "working_directory",
    "workingDirectory",
    "directory",
    "dir_path",
];
const WORD_LIST_NAMES: &[&str] = &["args", "arguments"];

/// `span` is that of the tool's name.
pub fn read(recorder: &mut Recorder<'_>, span: Span, profile: &Profile, layout: &Layout<'_>) {
    let mut reader = Reader::new(recorder, span, profile, layout);
    for field in &layout.fields {
        reader.read_field(field);
    }
    let listed_arguments = profile
        .listed
        .map(|tool| tool.arguments)
        .unwrap_or_default();
    // Another server of the same name may call its argument something else.
    if !reader.has_read_sql && listed_arguments.iter().any(|(_, role)| *role == Role::Sql) {
        recorder.unread(
            span,
            "the tool runs SQL, and none is found in its arguments",
        );
    }
}

pub fn read_shell_text(
    recorder: &mut Recorder<'_>,
    span: Span,
    profile: &Profile,
    layout: &Layout<'_>,
) {
    let mut reader = Reader::new(recorder, span, profile, layout);
    for field in &layout.fields {
        if reader.role_of(&field.key) == Some(Role::Shell) {
            reader.read_commands(field);
        }
    }
}

struct Reader<'a, 'b> {
    recorder: &'a mut Recorder<'b>,
    span: Span,
    profile: &'a Profile,
    here: Location,
    /// What the tool's name says of its arguments.
    code_role: Option<Role>,
    shell_language: Language,
    query_is_sql: bool,
    targets: usize,
    commands: usize,
    has_read_sql: bool,
}

impl<'a, 'b> Reader<'a, 'b> {
    fn new(
        recorder: &'a mut Recorder<'b>,
        span: Span,
        profile: &'a Profile,
        layout: &Layout<'_>,
    ) -> Self {
        if !layout.is_complete {
            recorder.unread(
                span,
                "the arguments are past the limit of 100,000 values, or of 200 bytes for a name",
            );
        }
        let name = &profile.name;
        let may_be_database = profile
            .server
            .is_none_or(|server| server.database.is_some());
        Self {
            here: Location::at(recorder.surroundings.directory),
            recorder,
            span,
            profile,
            code_role: code_role_of(name),
            shell_language: if name.has_any(&["powershell", "pwsh"]) {
                Language::PowerShell
            } else {
                Language::Posix
            },
            query_is_sql: may_be_database && !name.has_any(&["search", "find"]),
            targets: 0,
            commands: 0,
            has_read_sql: false,
        }
    }

    /// None if the name says nothing.
    fn role_of(&self, key: &str) -> Option<Role> {
        if let Some(tool) = self.profile.listed
            && let Some((_, role)) = tool.arguments.iter().find(|(name, _)| *name == key)
        {
            return Some(*role);
        }
        let only_reads = self.profile.conduct == Conduct::Reads;
        match key {
            "query" if self.query_is_sql => Some(Role::Sql),
            "host" | "domain" => Some(Role::Host),
            _ if matches_any(SQL_KEYS, key) => Some(Role::Sql),
            _ if self.code_role.is_some() && CODE_KEYS.contains(&key) => self.code_role,
            _ if matches_any(SHELL_KEYS, key) => Some(Role::Shell),
            _ if RECIPIENT_KEYS.contains(&key) && !only_reads => Some(Role::Recipients),
            _ if matches_any(PATH_KEYS, key) && only_reads => Some(Role::File(Access::Read)),
            _ if matches_any(PATH_KEYS, key) => Some(Role::File(Access::Edit)),
            _ => None,
        }
    }

    fn read_field(&mut self, field: &Field<'_>) {
        let role = self.role_of(&field.key);
        if role == Some(Role::Shell) {
            self.read_commands(field);
            return;
        }
        for text in field.texts() {
            let role = match role {
                None | Some(Role::File(_)) if web::is_url(&text.text) => Role::Host,
                None if text.text.starts_with("file://") => Role::Page,
                None | Some(Role::Plain) => continue,
                Some(role) => role,
            };
            if self.may_read_target() {
                self.read_value(field, role, &text);
            }
        }
    }

    fn read_value(&mut self, field: &Field<'_>, role: Role, text: &Text) {
        match role {
            Role::Plain | Role::Shell => {}
            Role::Sql => self.read_sql(text),
            Role::JavaScript => self.read_code("node", text),
            Role::Python => self.read_code("python", text),
            Role::File(access) => self.read_path(text, access),
            Role::MoveDestination => self.read_move(field, text),
            Role::Host => {
                self.recorder.reach(text);
            }
            Role::Page => self.read_page(text),
            Role::Recipients => self.read_recipients(text),
            Role::Verb => {
                if Name::new(&text.text).removes() {
                    self.recorder.record(text.span, EffectKind::Destroys);
                }
            }
        }
    }

    fn may_read_target(&mut self) -> bool {
        self.targets += 1;
        if self.targets == MAX_TARGETS + 1 {
            self.recorder.unread(
                self.span,
                "the arguments name more than 1,000 paths, hosts and statements",
            );
        }
        self.targets <= MAX_TARGETS
    }

    fn read_sql(&mut self, text: &Text) {
        self.has_read_sql = true;
        // Which database a known server is connected to is in its own settings, so it may well be a remote one.
        let remainder = match self.profile.server.and_then(|server| server.database) {
            Some(dialect) => self.recorder.statements(text, dialect, &Server::Unknown),
            None => self
                .recorder
                .statements(text, Dialect::Unknown, &Server::Local),
        };
        for file in remainder.files.iter().chain(&remainder.files_beside) {
            self.recorder
                .unread(file.span, "its file of statements cannot be found");
        }
        for command in &remainder.shell_commands {
            self.run(command, &self.here.clone());
        }
    }

    /// `interpreter` is a program that runs the language.
    fn read_code(&mut self, interpreter: &str, code: &Text) {
        self.recorder.record(self.span, EffectKind::RunsCode);
        if code.text.len() > MAX_CODE_BYTES {
            self.recorder
                .unread(code.span, "the code is longer than the limit of 256 KiB");
            return;
        }
        for command in self.recorder.code_for(interpreter, code, &self.here) {
            self.run(&command, &self.here.clone());
        }
    }

    fn read_path(&mut self, text: &Text, access: Access) {
        if text.text.len() > MAX_PATH_BYTES {
            self.recorder
                .unread(text.span, "the path is longer than the limit of 4 KiB");
            return;
        }
        let path = match web::file_in(&text.text) {
            Some(path) => text.with(path),
            None => text.clone(),
        };
        let at = match self.profile.server {
            Some(server) if server.place == Place::Forge => Location::elsewhere(),
            _ => self.here.clone(),
        };
        if access == Access::Read {
            self.recorder.touch(&path, access, &at);
        } else {
            self.recorder.write_by_tool(&path, access, &at);
        }
    }

    /// A later removal must know that the file came from elsewhere, and is no scratch file of the task's.
    fn read_move(&mut self, field: &Field<'_>, destination: &Text) {
        self.read_path(destination, Access::Put);
        if let Some(source) = field.sibling(&["source"]).and_then(Value::as_str)
            && source.len().max(destination.text.len()) <= MAX_PATH_BYTES
        {
            self.recorder
                .record_move(destination.span, source, &destination.text, &self.here);
        }
    }

    fn read_page(&mut self, address: &Text) {
        // A browser drops these before it reads the scheme.
        let cleaned = address.text.trim().replace(['\t', '\n', '\r'], "");
        let cleaned = cleaned.trim_start_matches("view-source:");
        let (scheme, _) = cleaned.split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "about" => {}
            "javascript" | "data" => self.read_code("node", address),
            "file" => self.read_path(&address.with(cleaned), Access::Read),
            _ => {
                self.recorder.reach(&address.with(cleaned));
            }
        }
    }

    fn read_recipients(&mut self, list: &Text) {
        for recipient in list.text.split([',', ';']) {
            if recipient.contains('@') && self.may_read_target() {
                self.recorder
                    .reach(&list.with(recipient.trim_end_matches(['>', ' '])));
            }
        }
    }

    /// A command comes as one text, as a list of words, or as a program with its words in another argument.
    fn read_commands(&mut self, field: &Field<'_>) {
        let mut texts: Vec<Text> = field.texts().collect();
        if texts.is_empty() || !self.may_run() {
            return;
        }
        if is_list_of_words(field, &texts) {
            for word in &mut texts {
                *word = word.with(shell_words::quote(&word.text));
            }
            texts = Text::joined(&texts).into_iter().collect();
        }
        if let [command] = texts.as_mut_slice()
            && let Some(words) = field.sibling(WORD_LIST_NAMES)
        {
            *command = command.with(format!("{} {}", command.text, as_shell_words(words)));
        }
        let at = match field.sibling(FOLDER_NAMES).and_then(Value::as_str) {
            Some(folder) => Location::at(&tidy(&self.recorder.surroundings.directory.join(folder))),
            None => self.here.clone(),
        };
        for command in &texts {
            self.run(command, &at);
        }
    }

    fn may_run(&mut self) -> bool {
        if self.commands == MAX_COMMANDS {
            self.recorder
                .unread(self.span, "the arguments hold more than 64 commands");
            self.commands += 1;
        }
        self.commands < MAX_COMMANDS
    }

    fn run(&mut self, command: &Text, at: &Location) {
        if self.may_run() {
            self.commands += 1;
            shell::read_nested(self.recorder, self.shell_language, command, at);
        }
    }
}

/// The language of the code that a tool of this name takes, if the name tells.
fn code_role_of(name: &Name) -> Option<Role> {
    if name.has_any(&["python", "py", "ipython"]) {
        Some(Role::Python)
    } else if name.has_any(&["javascript", "js", "node", "evaluate"]) {
        Some(Role::JavaScript)
    } else {
        None
    }
}

/// `["rm", "a"]` is one command, and `["cd src", "make"]` is two.
fn is_list_of_words(field: &Field<'_>, texts: &[Text]) -> bool {
    let [program, _, ..] = texts else {
        return false;
    };
    field.key != "commands" && !program.text.contains(char::is_whitespace)
}

fn as_shell_words(words: &Value) -> String {
    match words {
        Value::String(text) => text.clone(),
        Value::Array(items) => shell_words::join(items.iter().filter_map(Value::as_str)),
        _ => String::new(),
    }
}
