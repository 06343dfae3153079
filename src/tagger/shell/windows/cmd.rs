//! A cmd line or a batch file, followed without running any of it. Every command counts, whatever `if` or `goto` says.

use super::{Dialect, SCRIPT_FOLDER, with_slashes};
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::shell::cursor::Cursor;
use crate::tagger::shell::{Shell, Stream};
use crate::tagger::text::{Text, UNKNOWN};

const SEPARATORS: &[&str] = &["&&", "||", "&", "|", "\n"];
const COMPARISONS: &[&str] = &["==", "equ", "neq", "lss", "leq", "gtr", "geq"];
/// The built-in commands that take switches, each with the catalogue's name for what it does.
const BUILT_INS: &[(&[&str], &str)] = &[
    (&["del", "erase", "rd", "rmdir"], "remove-item"),
    (&["copy"], "copy-item"),
    (&["move"], "move-item"),
    (&["ren", "rename"], "rename-item"),
    (&["type"], "get-content"),
    (&["dir"], "get-childitem"),
    (&["md", "mkdir"], "mkdir"),
    (&["cd", "chdir"], "cd"),
    (&["format"], "format.com"),
    // These share a name with a Unix program that runs or deletes things, and do neither.
    (
        &["timeout", "find", "goto", "setlocal", "endlocal", "title"],
        "true",
    ),
];

#[derive(Default)]
struct Command {
    words: Vec<Text>,
    redirections: Vec<(Access, Text)>,
}

impl Shell<'_, '_> {
    pub(super) fn cmd(&mut self, script: &Text) -> Stream {
        let mut cursor = Cursor::new(&script.text);
        let mut open_blocks = 0;
        while !cursor.is_at_end() {
            self.as_separate_command(|shell| {
                shell.cmd_chain(&mut cursor, script, &mut open_blocks)
            });
            self.state.allow_failed_cd();
        }
        Stream::Unknown
    }

    /// Commands up to the next `&` or line break.
    fn cmd_chain(&mut self, cursor: &mut Cursor<'_>, script: &Text, open_blocks: &mut usize) {
        let mut input = Stream::Terminal;
        let mut may_be_skipped = *open_blocks > 0;
        loop {
            let command = self.read_cmd_command(cursor, script, open_blocks);
            let printed = if may_be_skipped {
                self.perhaps(|shell| shell.cmd_command(&command, &input))
            } else {
                self.cmd_command(&command, &input)
            };
            match cursor.eat_any(SEPARATORS) {
                Some("|") => input = printed,
                Some("&&" | "||") => input = Stream::Terminal,
                _ => return,
            }
            may_be_skipped = true;
        }
    }

    /// Stops before a separator, or after the bracket of a block.
    fn read_cmd_command(
        &mut self,
        cursor: &mut Cursor<'_>,
        script: &Text,
        open_blocks: &mut usize,
    ) -> Command {
        let mut command = Command::default();
        cursor.eat_while(|c| is_delimiter(c) || c == '@');
        if is_comment(cursor.rest()) {
            cursor.eat_while(|c| c != '\n');
        }
        loop {
            cursor.eat_while(is_delimiter);
            if cursor.is_at_end() || cursor.rest().starts_with(['&', '|', '\n']) {
                return command;
            }
            if *open_blocks > 0 && cursor.eat(")") {
                *open_blocks -= 1;
                return command;
            }
            if is_word(command.words.first(), &["for"])
                && is_word(command.words.last(), &["in"])
                && cursor.eat("(")
            {
                command.words.push(self.read_for_set(cursor, script));
            } else if cursor.rest().starts_with('(')
                && (command.words.is_empty() || is_control(&command.words))
            {
                cursor.eat("(");
                *open_blocks += 1;
                return command;
            } else if let Some(access) = redirection(cursor) {
                cursor.eat_while(is_delimiter);
                // `2>&1` names no file.
                if cursor.eat("&") {
                    cursor.eat_while(|c| c.is_ascii_digit());
                } else {
                    command
                        .redirections
                        .push((access, self.read_cmd_word(cursor, script, *open_blocks)));
                }
            } else {
                command
                    .words
                    .push(self.read_cmd_word(cursor, script, *open_blocks));
            }
        }
    }

    /// `for /f %a in ('command')` runs the command.
    fn read_for_set(&mut self, cursor: &mut Cursor<'_>, script: &Text) -> Text {
        let start = cursor.at;
        cursor.eat_while(is_delimiter);
        if let Some(quote) = cursor.eat_any(&["'", "`"]) {
            let end = format!("{quote})");
            let length = cursor.rest().find(&end).unwrap_or(cursor.rest().len());
            let command_start = cursor.at;
            cursor.at += length;
            let command = script.part(cursor.span_from(command_start));
            self.in_subshell(|shell| {
                shell.windows_script(Dialect::Cmd, &command.with(command.text.replace('^', "")))
            });
        }
        cursor.eat_while(|c| c != ')');
        cursor.eat(")");
        Text::unknown(script.locate(cursor.span_from(start)))
    }

    fn read_cmd_word(
        &mut self,
        cursor: &mut Cursor<'_>,
        script: &Text,
        open_blocks: usize,
    ) -> Text {
        let start = cursor.at;
        let mut text = String::new();
        let mut is_quoted = false;
        while let Some(next) = cursor.rest().chars().next() {
            let is_special =
                is_delimiter(next) || "&|<>".contains(next) || (next == ')' && open_blocks > 0);
            if next == '\n' || (is_special && !is_quoted) {
                break;
            }
            if cursor.eat("\"") {
                is_quoted = !is_quoted;
            } else if !is_quoted && cursor.eat("^") {
                // At the end of a line, it joins the next one.
                if cursor.eat_any(&["\r\n", "\n"]).is_none() {
                    text.push_str(cursor.eat_char());
                }
            } else if let Some(name) = variable(cursor) {
                let value = match name {
                    "~dp0" => self.windows_variable(SCRIPT_FOLDER) + "/",
                    name => self.windows_variable(name),
                };
                if self.can_afford(script.span, value.len()) {
                    text.push_str(&value);
                }
            } else {
                text.push_str(cursor.eat_char());
            }
        }
        Text::at(script.locate(cursor.span_from(start)), text)
    }

    fn cmd_command(&mut self, command: &Command, input: &Stream) -> Stream {
        let first_effect = self.recorder.effects.len();
        let words = without_control(&command.words);
        let mut input = input.clone();
        for (access, file) in &command.redirections {
            if *access == Access::Read {
                input = Stream::File(Some(with_slashes(file)));
            }
        }
        let printed = if is_control(&command.words) {
            self.perhaps(|shell| shell.cmd_program(words, &input))
        } else {
            self.cmd_program(words, &input)
        };
        for (access, file) in &command.redirections {
            self.windows_redirection(file, *access, &printed);
        }
        if is_word(words.first(), &["set"]) {
            self.share_reads_since(first_effect);
        }
        printed
    }

    fn cmd_program(&mut self, words: &[Text], input: &Stream) -> Stream {
        let Some((first, arguments)) = words.split_first() else {
            return Stream::Unknown;
        };
        // A switch needs no space before it: `rd/s/q data`.
        let typed = first.text.trim_start_matches('@').to_lowercase();
        let name = typed.split('/').next().unwrap_or_default();
        if let Some((_, known)) = BUILT_INS.iter().find(|(names, _)| names.contains(&name)) {
            let mut words = vec![first.with(*known), first.with("--")];
            words.extend(
                arguments
                    .iter()
                    .filter(|word| !is_switch(&word.text))
                    .map(with_slashes),
            );
            // With no folder, `cd` only prints where it is.
            if *known == "cd" && words.len() == 2 {
                return Stream::Unknown;
            }
            return self.program(&words, input);
        }
        match name {
            "set" if !arguments.is_empty() => self.cmd_set(arguments),
            "start" => self.cmd_start(first, arguments),
            _ => return self.native_command(words, input),
        }
        Stream::Unknown
    }

    fn cmd_set(&mut self, arguments: &[Text]) {
        if let Some(setting) = arguments.iter().find(|word| !is_switch(&word.text))
            && let Some((name, value)) = setting.text.split_once('=')
        {
            self.set_windows_variable(name, &setting.with(value));
        }
    }

    /// `start ["title"] [/switches] command`. The quotes are gone by now, so a title is told by being empty, or by its
    /// space. Any other passes for an unknown program, whose arguments are searched for a command.
    fn cmd_start(&mut self, first: &Text, arguments: &[Text]) {
        let own_words = arguments.iter().take_while(|word| {
            is_switch(&word.text)
                || word.text.is_empty()
                || (word.text.contains(' ') && !word.text.contains('\\'))
        });
        let (own_words, command) = arguments.split_at(own_words.count());
        if !own_words
            .iter()
            .any(|word| word.text.eq_ignore_ascii_case("/wait"))
        {
            self.recorder.record(first.span, EffectKind::KeepsRunning);
        }
        // `start start start …` would otherwise nest without end.
        if self.can_afford(first.span, command.len()) {
            self.in_subshell(|shell| {
                shell.out_of_order(|shell| shell.cmd_program(command, &Stream::Terminal))
            });
        }
    }
}

/// A line of arguments, split as a program splits it: at spaces outside double quotes.
pub fn split_arguments(line: &Text) -> Vec<Text> {
    let mut is_quoted = false;
    let parts = line.text.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    parts
        .filter(|part| !part.is_empty())
        .map(|part| line.with(part.replace('"', "")))
        .collect()
}

fn is_delimiter(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | ',' | ';')
}

/// `rem`, or a label. `::` is a label too.
fn is_comment(line: &str) -> bool {
    line.starts_with(':')
        || line
            .get(..4)
            .is_some_and(|start| start.eq_ignore_ascii_case("rem "))
}

/// `/s`, `/s/q`, `/a:h` or `/wait`. Git Bash needs them typed as `//s`. A longer word is a path.
fn is_switch(word: &str) -> bool {
    const LONG_SWITCHES: &[&str] = &["wait", "min", "max", "low", "high"];
    word.starts_with('/')
        && word.len() > 1
        && word.split('/').all(|part| {
            let name = part
                .split(':')
                .next()
                .unwrap_or_default()
                .trim_start_matches('-');
            name.len() <= 1 || LONG_SWITCHES.contains(&name.to_lowercase().as_str())
        })
}

fn is_word(word: Option<&Text>, choices: &[&str]) -> bool {
    word.is_some_and(|word| {
        choices
            .iter()
            .any(|choice| word.text.eq_ignore_ascii_case(choice))
    })
}

fn is_control(words: &[Text]) -> bool {
    is_word(words.first(), &["if", "else", "for"])
}

/// The command that is left after `if …`, `else`, `for … do` and `call`.
fn without_control(mut words: &[Text]) -> &[Text] {
    while let Some((first, rest)) = words.split_first() {
        let skipped = match first.text.to_lowercase().as_str() {
            "else" | "call" => 0,
            "if" => condition_length(rest),
            "for" => {
                rest.iter()
                    .take_while(|word| !is_word(Some(word), &["do"]))
                    .count()
                    + 1
            }
            _ => break,
        };
        words = rest.get(skipped..).unwrap_or_default();
    }
    words
}

/// How many words the condition of an `if` has.
fn condition_length(words: &[Text]) -> usize {
    let modifiers = words
        .iter()
        .take_while(|word| is_word(Some(word), &["/i", "not"]))
        .count();
    let length = match words.get(modifiers..).unwrap_or_default() {
        [test, ..] if is_word(Some(test), &["exist", "defined", "errorlevel"]) => 2,
        [_, operator, ..] if is_word(Some(operator), COMPARISONS) => 3,
        [left, right, ..] if right.text.starts_with("==") && !left.text.contains("==") => 2,
        // `a==b`.
        _ => 1,
    };
    modifiers + length
}

fn redirection(cursor: &mut Cursor<'_>) -> Option<Access> {
    match cursor.eat_any(&["1>>", "2>>", ">>", "1>", "2>", ">", "<"])? {
        "<" => Some(Access::Read),
        operator if operator.ends_with(">>") => Some(Access::Edit),
        _ => Some(Access::Overwrite),
    }
}

/// Moves past `%NAME%`, `!NAME!`, an argument such as `%1` or `%~dp0`, or a loop's `%%f`, and returns the name.
fn variable<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *cursor;
    let mark = ahead.eat_any(&["%%", "%", "!"])?;
    if ahead.eat("~dp0") {
        *cursor = ahead;
        return Some("~dp0");
    }
    let start = ahead.at;
    ahead.eat_while(|c| c.is_ascii_alphanumeric() || "_~*".contains(c) || c == UNKNOWN);
    let name = ahead.text_from(start);
    // A `!` with no second one is only text.
    let is_closed = mark != "%%" && ahead.eat(mark);
    if name.is_empty() || (mark == "!" && !is_closed) {
        return None;
    }
    *cursor = ahead;
    // `%TEMP:a=b%` is not the folder.
    Some(if is_closed { name } else { "" })
}
