//! Commands that change what the shell knows, or that run text: `cd`, `export`, `echo`, `sh`, `source`.

use std::path::{Path, PathBuf};

use super::command::assigned_name;
use super::program::Invocation;
use super::scripts::Start;
use super::state::MAX_KNOWN;
use super::wrappers::Place;
use super::{Shell, Stream};
use crate::base::matches_any;
use crate::tagger::Kind;
use crate::tagger::catalogue::{self, Pick};
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::{Access, tidy};
use crate::tagger::text::{Text, UNKNOWN};

const SECRET_VARIABLES: &[&str] = &[
    "*token",
    "*secret*",
    "*password*",
    "*passwd*",
    "*_key",
    "*apikey*",
    "*credentials",
];
/// With these, `printf` and `echo -e` could spell anything.
const NUMERIC_ESCAPES: &[&str] = &["\\x", "\\0", "\\1", "\\u"];
const MAX_MADE_FOLDERS: usize = 1000;
const RUNS_OUTPUT: &str = "it runs the output of another command";

impl Shell<'_, '_> {
    /// Each absolute path that the text may name, from wherever the shell may be.
    pub(super) fn folders_named(&self, text: &str) -> Vec<PathBuf> {
        self.state
            .at
            .paths(text)
            .iter()
            .map(|path| tidy(path))
            .collect()
    }

    pub(super) fn change_folder(&mut self, invocation: &Invocation<'_>) {
        let unknown = UNKNOWN.to_string();
        let target = match invocation.arguments.operands().next() {
            Some(folder) if folder.text != "-" => &folder.text,
            None if invocation.name == "cd" => self.state.home().unwrap_or(&unknown),
            // `cd -` and `popd` go back to a folder that is not tracked.
            _ => &unknown,
        };
        let folders = self.folders_named(target);
        let may_fail = !folders.iter().all(|folder| self.is_folder(folder));
        let before = std::mem::replace(&mut self.state.at.folders, folders);
        if may_fail {
            self.state
                .if_cd_failed
                .extend(before.into_iter().take(MAX_KNOWN));
        }
    }

    /// Whether it is there now, or this call has made it by then.
    pub(super) fn is_folder(&self, path: &Path) -> bool {
        self.made_folders.iter().any(|made| made.starts_with(path))
            || self.recorder.surroundings.disk.kind(path) == Some(Kind::Folder)
    }

    pub(super) fn note_made_folders(&mut self, invocation: &Invocation<'_>) {
        for word in invocation.arguments.operands() {
            if self.made_folders.len() < MAX_MADE_FOLDERS {
                self.made_folders.extend(self.folders_named(&word.text));
            }
        }
    }

    pub(super) fn declare_variables(&mut self, invocation: &Invocation<'_>) {
        let words: Vec<Text> = invocation.arguments.operands().cloned().collect();
        // One word that may have several values has become several texts.
        for texts in words
            .chunk_by(|a, b| a.span == b.span && assigned_name(&a.text) == assigned_name(&b.text))
        {
            self.note_variable(texts);
            self.set_variable(texts);
        }
    }

    pub(super) fn forget_variables(&mut self, invocation: &Invocation<'_>) {
        for name in invocation.arguments.words {
            self.assign(&name.text, Vec::new());
        }
    }

    pub(super) fn print(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let operands = invocation.arguments.pick(Pick::All, taken);
        // A script prints a secret to feed it to another program, as to `docker login`.
        let is_for_agent = !self.recorder.is_in_script;
        if is_for_agent
            && matches!(invocation.name, "echo" | "printf")
            && operands.iter().any(holds_secret_variable)
        {
            invocation.effects.push(EffectKind::ReadsSecret);
        }
        if invocation.name == "tee" {
            let access = if invocation.arguments.has(&["-a", "--append"]) {
                Access::Edit
            } else {
                Access::Overwrite
            };
            for file in &operands {
                self.note_written(file, access, invocation.input);
            }
        }
        invocation.printed = match (invocation.name, operands.as_slice(), invocation.input) {
            ("cat", [], Stream::Known(_) | Stream::File(Some(_)))
            | ("tee", _, Stream::Known(_)) => invocation.input.clone(),
            ("cat", [file], _) => Stream::File(Some(file.clone())),
            _ => match self.printed_text(&operands, invocation) {
                Some(text)
                    if !NUMERIC_ESCAPES
                        .iter()
                        .any(|escape| text.text.contains(escape)) =>
                {
                    Stream::Known(text)
                }
                _ => Stream::Unknown,
            },
        };
    }

    fn printed_text(&mut self, operands: &[Text], invocation: &Invocation<'_>) -> Option<Text> {
        let surroundings = self.recorder.surroundings;
        let path = match (invocation.name, operands) {
            ("printf", [format, rest @ ..]) if format.text == "%s" || format.text == "%s\\n" => {
                return Text::joined(rest);
            }
            ("echo", _) | ("printf", [_]) => return Text::joined(operands).map(with_line_breaks),
            ("mktemp", [template]) if template.text.starts_with('/') => {
                return Some(template.clone());
            }
            ("mktemp", []) if !invocation.arguments.has(&["-p", "--tmpdir"]) => {
                let made = surroundings.temp.first()?.join("tmp.made");
                self.made_folders.push(made.clone());
                made
            }
            ("dirname", [path]) => match Path::new(&path.text).parent()? {
                parent if parent.as_os_str().is_empty() && path.is_known() => PathBuf::from("."),
                parent if parent.as_os_str().is_empty() => return None,
                parent => parent.to_owned(),
            },
            ("pwd", _) => only(self.state.at.folders.clone())?,
            ("realpath", [path]) => only(self.folders_named(&path.text))?,
            // This is `git rev-parse --show-toplevel`.
            ("git", _) if self.state.at.folders == [surroundings.directory] => {
                surroundings.tree.to_owned()
            }
            _ => return None,
        };
        Some(Text::at(invocation.span, path.to_string_lossy()))
    }

    /// For a shell that was given no text with `-c`.
    pub(super) fn run_shell(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let script = if invocation.arguments.has(&["-s"]) {
            None
        } else {
            script_operand(taken, invocation)
        };
        let place = if invocation.name == "ssh" {
            Place::Elsewhere
        } else {
            Place::Here
        };
        if let Some(text) = self.text_to_run(script.as_ref(), invocation) {
            self.run_scripts(place, &[text], &Stream::File(None));
            return;
        }
        match (&script, invocation.input) {
            _ if place == Place::Elsewhere => {}
            (Some(file), _) => self.run_file(
                file,
                words_after_operand(taken, invocation),
                Start::ByShell,
                invocation,
            ),
            (None, Stream::File(Some(file))) => {
                self.run_file(
                    file,
                    &invocation.arguments.pick(Pick::All, taken),
                    Start::ByShell,
                    invocation,
                );
            }
            (None, _) => {}
        }
    }

    fn run_file(
        &mut self,
        file: &Text,
        arguments: &[Text],
        start: Start,
        invocation: &Invocation<'_>,
    ) {
        let was_read = self.run_script_file(file, arguments, start, invocation.span);
        if !was_read && !invocation.has_owner_rule {
            self.guess_from_verbs(invocation.span, &file.text, arguments);
        }
    }

    /// For Python, Node and their like, when they were given no inline code.
    pub(super) fn run_interpreter(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let script = script_operand(taken, invocation);
        if let Some(file) = &script {
            self.run_code_file(file, words_after_operand(taken, invocation), invocation);
        }
        match self.text_to_run(script.as_ref(), invocation) {
            Some(code) if code.text.trim_start().starts_with(UNKNOWN) => {
                self.unsure(invocation.span, "it runs text that cannot be read");
            }
            Some(code) => self.code(&code),
            None => {}
        }
    }

    /// A file that this call wrote is inline code. Any other is not read, so only its name and its verbs tell anything.
    fn run_code_file(&mut self, file: &Text, arguments: &[Text], invocation: &Invocation<'_>) {
        let written = self.written_texts(file);
        for code in &written {
            self.code(&Text::at(invocation.span, code));
        }
        let is_known = catalogue::find(catalogue::program_name(&file.text)).is_some();
        if written.is_empty() && !is_known && !invocation.has_owner_rule {
            self.guess_from_verbs(invocation.span, &file.text, arguments);
        }
    }

    pub(super) fn source(&mut self, invocation: &mut Invocation<'_>) {
        let Some(file) = invocation.arguments.operands().next() else {
            return;
        };
        if file.text == UNKNOWN.to_string() || file.text.starts_with("/dev/") {
            self.run_shell(0, invocation);
            return;
        }
        // A script that loads `.env` shows none of it to the agent.
        if self.recorder.is_in_script {
            invocation.explain(std::slice::from_ref(file));
        }
        // The values in such a file are secret, and must not find their way into a tag.
        let holds_secrets = matches_any(&["*.env", "*.env.*", "*.envrc"], &file.text);
        if !holds_secrets || !self.written_texts(file).is_empty() {
            self.run_file(
                file,
                words_after_operand(0, invocation),
                Start::Sourced,
                invocation,
            );
        }
    }

    /// The text that a shell or an interpreter runs from its input. None if it runs a file, or text that is not known.
    fn text_to_run(&mut self, script: Option<&Text>, invocation: &Invocation<'_>) -> Option<Text> {
        if let Some(script) = script {
            // `bash <(curl …)` and `bash $(…)`.
            if script.text == UNKNOWN.to_string() || script.text.starts_with("/dev/fd/") {
                self.unsure(invocation.span, RUNS_OUTPUT);
            }
            return None;
        }
        match invocation.input {
            Stream::Known(text) => return Some(text.clone()),
            Stream::File(_) => {}
            Stream::Unknown => self.unsure(invocation.span, RUNS_OUTPUT),
            Stream::Terminal => self.unsure(
                invocation.span,
                "what is typed into it later cannot be seen",
            ),
        }
        None
    }
}

/// A script's own arguments. `taken` operands stand before the script.
fn words_after_operand<'a>(taken: usize, invocation: &Invocation<'a>) -> &'a [Text] {
    let arguments = &invocation.arguments;
    let script = arguments.start_of(Pick::Nth(1), taken);
    script
        .and_then(|script| arguments.words.get(script + 1..))
        .unwrap_or_default()
}

/// None if it reads its input.
fn script_operand(taken: usize, invocation: &Invocation<'_>) -> Option<Text> {
    let script = invocation.arguments.operands().nth(taken)?;
    if script.text == "-" || script.text == "/dev/stdin" {
        return None;
    }
    Some(script.clone())
}

fn holds_secret_variable(word: &Text) -> bool {
    let mut after_unknowns = word.text.split(UNKNOWN).skip(1);
    after_unknowns.any(|rest| {
        matches_any(
            SECRET_VARIABLES,
            &rest.split(' ').next().unwrap_or(rest).to_lowercase(),
        )
    })
}

fn with_line_breaks(text: Text) -> Text {
    if text.text.contains("\\n") {
        text.with(text.text.replace("\\n", "\n"))
    } else {
        text
    }
}

fn only(mut paths: Vec<PathBuf>) -> Option<PathBuf> {
    if paths.len() == 1 { paths.pop() } else { None }
}
