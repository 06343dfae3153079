//! PowerShell and cmd. Each has a small reader that hands its commands to the same catalogue as a POSIX shell's.
//!
//! `syntax` reads PowerShell's text and `powershell` follows it, with `cmdlets` for parameters and `methods` for .NET.
//! `cmd` does both for cmd. `launch` reads the arguments of `pwsh` and `cmd` themselves.

mod cmd;
mod cmdlets;
mod launch;
mod methods;
mod powershell;
mod syntax;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::{MAX_BYTES, Shell, Stream};
use crate::tagger::paths::Access;
use crate::tagger::text::{Text, UNKNOWN};
use crate::tagger::{FileContent, catalogue};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    PowerShell,
    Cmd,
}

impl Dialect {
    fn of_file(path: &str) -> Option<Self> {
        match Path::new(path).extension()?.to_ascii_lowercase().to_str()? {
            "ps1" | "psm1" => Some(Self::PowerShell),
            "bat" | "cmd" => Some(Self::Cmd),
            _ => None,
        }
    }
}

impl Shell<'_, '_> {
    /// Returns what the script prints.
    pub(super) fn windows_script(&mut self, dialect: Dialect, script: &Text) -> Stream {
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
        self.depth += 1;
        let printed = match dialect {
            Dialect::PowerShell => self.powershell(script),
            Dialect::Cmd => self.cmd(script),
        };
        self.depth -= 1;
        printed
    }

    /// A command that is no part of the shell: a program, or a script file. Returns what it prints.
    fn native_command(&mut self, words: &[Text], input: &Stream) -> Stream {
        let mut words: Vec<Text> = words.iter().map(with_slashes).collect();
        let Some(first) = words.first_mut() else {
            return Stream::Unknown;
        };
        if let Some(name) = known_program(&first.text) {
            *first = first.with(name);
        }
        let first = first.clone();
        let printed = self.program(&words, input);
        if let Some(dialect) = Dialect::of_file(&first.text) {
            self.run_windows_file(dialect, &first);
        }
        printed
    }

    fn run_windows_file(&mut self, dialect: Dialect, file: &Text) {
        for body in self.read_file(file) {
            let FileContent::Text(text) = &body.content else {
                self.recorder
                    .unread(file.span, "the script that it runs cannot be read");
                continue;
            };
            let was_in_script = std::mem::replace(&mut self.recorder.is_in_script, true);
            self.recorder.source.chain.push(file.text.clone());
            self.in_subshell(|shell| {
                if let Some(folder) = body.path.parent() {
                    shell
                        .state
                        .assign(SCRIPT_FOLDER, vec![folder.to_string_lossy().into_owned()]);
                }
                shell.windows_script(dialect, &file.with(text.trim_start_matches('\u{feff}')))
            });
            self.recorder.source.chain.pop();
            self.recorder.is_in_script = was_in_script;
        }
    }

    /// For what may not run: afterwards the shell may be where it was, or where `run` left it.
    fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let if_skipped = self.state.clone();
        let result = self.out_of_order(run);
        self.state.merge(&if_skipped);
        result
    }

    /// Only the variables that name well-known folders have a value. Any other is unknown, under its name.
    fn windows_variable(&self, name: &str) -> String {
        let value = match name.to_lowercase().as_str() {
            "pwd" | "cd" => match self.state.at.folders.as_slice() {
                [only] => only.to_str(),
                _ => None,
            },
            name => match tracked_variable(name).and_then(|name| self.state.values_of(name)) {
                Some([only]) => Some(only.as_str()),
                _ => None,
            },
        };
        match value {
            Some(value) => value.into(),
            None => format!("{UNKNOWN}{name}"),
        }
    }

    /// Records what setting the variable does. If it named a well-known folder, it no longer does.
    fn set_windows_variable(&mut self, name: &str, value: &Text) {
        self.note_variable(&[value.with(format!("{}={}", name.to_uppercase(), value.text))]);
        if let Some(name) = tracked_variable(&name.to_lowercase()) {
            self.assign(name, Vec::new());
        }
    }

    fn windows_redirection(&mut self, file: &Text, access: Access, printed: &Stream) {
        let file = with_slashes(file);
        if file.text.eq_ignore_ascii_case("nul") {
            return;
        }
        self.git.note_file(&file.text);
        self.recorder.touch(&file, access, &self.state.at);
        self.note_written(&file, access, printed);
    }
}

/// The name under which the shell's state keeps the folder of the script that is being read.
const SCRIPT_FOLDER: &str = "PSScriptRoot";

/// From a name in lower case to the one that the shell's state knows.
fn tracked_variable(name: &str) -> Option<&'static str> {
    match name {
        "home" | "userprofile" => Some("HOME"),
        "temp" | "tmp" | "tmpdir" => Some("TMPDIR"),
        "psscriptroot" => Some(SCRIPT_FOLDER),
        _ => None,
    }
}

/// `C:/Tools/Git.EXE` is `git`, and `npm.cmd` is `npm`.
fn known_program(path: &str) -> Option<String> {
    let file_name = path.rsplit('/').next()?.to_lowercase();
    let mut name = file_name.trim_end_matches(".exe");
    // `./install.cmd` is the project's own script, and not the program `install`.
    if let Some(stem) = name.strip_suffix(".cmd")
        && matches!(
            stem,
            "npm"
                | "npx"
                | "pnpm"
                | "yarn"
                | "az"
                | "gcloud"
                | "gsutil"
                | "mvn"
                | "vercel"
                | "firebase"
        )
    {
        name = stem;
    }
    catalogue::find(name).map(|_| name.into())
}

/// A Windows path as the rest of the tagger spells paths. A drive is where WSL mounts it: `C:\a` is `/mnt/c/a`.
fn with_slashes(word: &Text) -> Text {
    // In code, SQL or JSON, a backslash is an escape.
    if word.text.contains(['"', '\'', '\n']) {
        return word.clone();
    }
    let path = word.text.replace('\\', "/");
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    match path.split_once(':') {
        Some((drive, rest)) if is_drive(drive) && (rest.is_empty() || rest.starts_with('/')) => {
            word.with(format!("/mnt/{}{rest}", drive.to_lowercase()))
        }
        _ if path == word.text => word.clone(),
        _ => word.with(path),
    }
}

fn is_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}
