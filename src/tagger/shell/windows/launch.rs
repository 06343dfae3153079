//! The arguments of `pwsh`, `powershell` and `cmd`: which text or file they run.

use super::{Dialect, with_slashes};
use crate::tagger::shell::program::Invocation;
use crate::tagger::shell::wrappers::Place;
use crate::tagger::shell::{Shell, Stream};
use crate::tagger::text::Text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum HostOption {
    Command,
    EncodedCommand,
    File,
    WorkingDirectory,
    /// It takes a value that has no bearing on what runs.
    Setting,
    /// It prints something, and runs nothing.
    Information,
}

/// Any start of a name stands for it, and the first that fits counts. Options that take no value are left out.
const HOST_OPTIONS: &[(&str, HostOption)] = &[
    ("command", HostOption::Command),
    ("commandwithargs", HostOption::Command),
    ("cwa", HostOption::Command),
    ("encodedcommand", HostOption::EncodedCommand),
    ("ec", HostOption::EncodedCommand),
    ("file", HostOption::File),
    ("windowstyle", HostOption::Setting),
    ("workingdirectory", HostOption::WorkingDirectory),
    ("wd", HostOption::WorkingDirectory),
    ("executionpolicy", HostOption::Setting),
    ("ep", HostOption::Setting),
    ("outputformat", HostOption::Setting),
    ("of", HostOption::Setting),
    ("configurationname", HostOption::Setting),
    ("version", HostOption::Information),
    ("help", HostOption::Information),
    ("?", HostOption::Information),
];

impl Shell<'_, '_> {
    pub(in crate::tagger::shell) fn run_windows_shell(
        &mut self,
        dialect: Dialect,
        invocation: &mut Invocation<'_>,
    ) {
        invocation.printed = self.in_child(Place::Here, |shell| match dialect {
            Dialect::PowerShell => shell.launch_powershell(invocation),
            Dialect::Cmd => shell.launch_cmd(invocation),
        });
    }

    fn launch_powershell(&mut self, invocation: &Invocation<'_>) -> Stream {
        let mut words = invocation.arguments.words;
        while let Some((word, rest)) = words.split_first() {
            let Some(name) = option_name(&word.text) else {
                return self.run_first_operand(words, invocation);
            };
            words = rest;
            let Some((_, option)) = HOST_OPTIONS
                .iter()
                .find(|(known, _)| known.starts_with(&name))
            else {
                continue;
            };
            match (option, rest) {
                (HostOption::Information, []) => return Stream::Unknown,
                (_, []) => break,
                (HostOption::Command | HostOption::File, [dash, ..]) if dash.text == "-" => break,
                (HostOption::Command, _) => return self.run_joined(Dialect::PowerShell, rest),
                (HostOption::EncodedCommand, [encoded, ..]) => return self.run_encoded(encoded),
                (HostOption::File, [file, ..]) => {
                    self.run_windows_file(Dialect::PowerShell, &with_slashes(file));
                    return Stream::Unknown;
                }
                (HostOption::WorkingDirectory, [folder, after @ ..]) => {
                    self.state.at.folders = self.folders_named(&with_slashes(folder).text);
                    words = after;
                }
                // `-Version 2` picks an engine.
                (HostOption::Setting | HostOption::Information, [_, after @ ..]) => words = after,
            }
        }
        self.run_input(Dialect::PowerShell, invocation)
    }

    /// `pwsh` takes it for a file and `powershell` for a command. Read as a command, a script's name runs that script.
    fn run_first_operand(&mut self, words: &[Text], invocation: &Invocation<'_>) -> Stream {
        match words {
            [dash, ..] if dash.text == "-" => self.run_input(Dialect::PowerShell, invocation),
            _ => self.run_joined(Dialect::PowerShell, words),
        }
    }

    fn run_encoded(&mut self, encoded: &Text) -> Stream {
        match decode_command(&encoded.text) {
            Some(script) => self.windows_script(Dialect::PowerShell, &encoded.with(script)),
            None => {
                self.recorder
                    .unread(encoded.span, "the encoded command cannot be read");
                Stream::Unknown
            }
        }
    }

    fn launch_cmd(&mut self, invocation: &Invocation<'_>) -> Stream {
        let mut words = invocation.arguments.words.iter();
        while let Some(word) = words.next() {
            let Some(attached) = after_run_switch(&word.text) else {
                continue;
            };
            let mut line: Vec<Text> = words.cloned().collect();
            if !attached.is_empty() {
                line.insert(0, word.with(attached));
            }
            // Whoever starts cmd puts quotes around a word with a space, and cmd removes those around the whole line.
            if line.len() > 1 {
                for word in line.iter_mut().filter(|word| word.text.contains(' ')) {
                    *word = word.with(format!("\"{}\"", word.text));
                }
            }
            return self.run_joined(Dialect::Cmd, &line);
        }
        self.run_input(Dialect::Cmd, invocation)
    }

    pub(super) fn run_joined(&mut self, dialect: Dialect, words: &[Text]) -> Stream {
        match Text::joined(words) {
            Some(script) => self.windows_script(dialect, &script),
            None => Stream::Unknown,
        }
    }

    fn run_input(&mut self, dialect: Dialect, invocation: &Invocation<'_>) -> Stream {
        match invocation.input {
            Stream::Known(script) => return self.windows_script(dialect, script),
            Stream::File(Some(file)) => self.run_windows_file(dialect, file),
            Stream::File(None) | Stream::Unknown | Stream::Terminal => {
                self.unsure(
                    invocation.span,
                    "what it will run cannot be told from the text",
                );
            }
        }
        Stream::Unknown
    }
}

/// In lower case. PowerShell takes `-Command`, `--command` and `/Command` alike.
fn option_name(word: &str) -> Option<String> {
    let name = word.strip_prefix(['-', '/'])?.trim_start_matches('-');
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == '?');
    is_name.then(|| name.to_lowercase())
}

/// What follows `/c` in the same word. Git Bash needs it typed as `//c`, and switches may be joined: `/s/c`.
fn after_run_switch(word: &str) -> Option<&str> {
    let mut rest = word;
    loop {
        let switch = rest.strip_prefix('/')?.trim_start_matches('/');
        if let Some(attached) = switch.strip_prefix(['c', 'C', 'k', 'K', 'r', 'R']) {
            return Some(attached);
        }
        rest = switch.trim_start_matches(|c| c != '/');
    }
}

/// `-EncodedCommand` takes UTF-16 in Base64.
fn decode_command(encoded: &str) -> Option<String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut bytes = Vec::new();
    let mut bits = 0_usize;
    let mut bit_count = 0;
    for digit in encoded.trim_end_matches('=').chars() {
        bits = (bits << 6) | DIGITS.find(digit)?;
        bit_count += 6;
        if bit_count >= 8 {
            bit_count -= 8;
            bytes.push(u8::try_from(bits >> bit_count).ok()?);
            bits &= (1 << bit_count) - 1;
        }
    }
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return None;
    };
    let units: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    String::from_utf16(&units).ok()
}
