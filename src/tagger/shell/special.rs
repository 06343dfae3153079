//! The programs whose effect takes code to work out.

use std::path::PathBuf;

use super::program::{Run, assignment};
use super::{Input, Shell};
use crate::rules::policy::{Category, Fact};
use crate::tagger::Kind;
use crate::tagger::catalogue::{Role, Special, fits};
use crate::tagger::paths::{Touch, tidy};
use crate::tagger::tags::{Text, UNKNOWN};
use crate::tagger::web;

const SECRET_VARIABLES: &str = "*token|*secret*|*password*|*passwd*|*_key|*apikey*|*credentials";

impl Shell<'_, '_> {
    pub(super) fn special(&mut self, special: Special, run: &mut Run<'_>, taken: usize) {
        let operands = run.arguments.pick("*", taken);
        match special {
            Special::Harmless | Special::Blind | Special::Ours => {}
            Special::Unsure => {
                self.doubt(run.span, "what it will run cannot be told from the text")
            }
            Special::Forbidden => self.tagger.add(
                run.span,
                Fact::Forbidden(format!("run `{}`", self.tagger.program)),
            ),
            Special::ChangesFolder => self.change_folder(run, operands.first()),
            Special::MakesFolder => self.made.extend(
                operands
                    .iter()
                    .take(16)
                    .flat_map(|word| self.state.at.paths(&word.text))
                    .map(|path| tidy(&path)),
            ),
            Special::Declares => {
                let each =
                    operands.chunk_by(|a, b| a.span == b.span && assignment(&b.text).is_some());
                each.for_each(|texts| self.declare(texts, true));
            }
            Special::Forgets => run
                .arguments
                .words
                .iter()
                .for_each(|name| self.assign(&name.text, Vec::new())),
            Special::Prints => self.print(run, &operands),
            Special::IsShell | Special::IsInterpreter => {
                self.interpret(special, run, operands.first())
            }
            Special::Sources
                if operands
                    .first()
                    .is_some_and(|file| fits("\u{fffd}|/dev/*", &file.text)) =>
            {
                self.interpret(Special::IsShell, run, operands.first())
            }
            Special::Sources => {}
            Special::Finds => self.find(run),
            Special::Feeds => {
                // What `xargs` reads becomes more arguments, or takes the place of its marker.
                let fed = match run.input {
                    Input::Known(text) if text.text.len() < 4096 => text
                        .text
                        .split_whitespace()
                        .map(|part| text.with(part))
                        .collect(),
                    _ => vec![Text {
                        text: UNKNOWN.into(),
                        span: run.span,
                        start: None,
                    }],
                };
                let marker = run
                    .arguments
                    .pick("-I|-J|--replace", 0)
                    .pop()
                    .map_or("{}".into(), |marker| marker.text);
                let command = run
                    .arguments
                    .start_of("1", 0)
                    .and_then(|start| run.arguments.words.get(start..))
                    .unwrap_or_default();
                run.explained
                    .extend(command.iter().map(|word| word.span.start));
                self.run_for_each(
                    command,
                    &marker,
                    &fed,
                    run.name == "parallel"
                        || !command.iter().any(|word| word.text.contains(&marker)),
                );
            }
            Special::Copies | Special::Moves => self.copy(run, operands, special == Special::Moves),
            Special::Transfers => self.transfer(run, operands),
            Special::Patches => match (operands.first(), run.input) {
                (Some(patch), _) | (_, Input::Known(patch)) => {
                    self.tagger.patch(patch, &self.state.at)
                }
                _ => self.doubt(run.span, "the patch cannot be read"),
            },
            Special::UsesRemote => {
                self.use_remote(run, operands.first().filter(|_| run.name == "git"))
            }
            Special::Pushes => self.push(run),
        }
    }

    pub(super) fn folders(&self, word: &Text) -> Vec<PathBuf> {
        self.state
            .at
            .paths(&word.text)
            .iter()
            .map(|path| tidy(path))
            .collect()
    }

    fn change_folder(&mut self, run: &Run<'_>, to: Option<&Text>) {
        let home = self
            .state
            .variables
            .get("HOME")
            .and_then(|home| home.first())
            .filter(|_| run.name == "cd");
        let to = to
            .map(|to| &to.text)
            .or(home)
            .filter(|to| *to != "-")
            .map_or(UNKNOWN.into(), String::clone);
        let folders = self.folders(&Text {
            text: to,
            ..Text::default()
        });
        let exists = |folder: &PathBuf| {
            self.made.iter().any(|made| made.starts_with(folder))
                || self.tagger.around.disk.kind(folder) == Some(Kind::Folder)
        };
        let may_fail = !folders.iter().all(exists);
        let before = std::mem::replace(&mut self.state.at.folders, folders);
        self.state.if_cd_failed.extend(
            before
                .into_iter()
                .filter(|_| may_fail)
                .take(super::MAX_KNOWN),
        );
    }

    fn print(&mut self, run: &mut Run<'_>, operands: &[Text]) {
        let secret = |word: &Text| {
            word.text.split(UNKNOWN).skip(1).any(|name| {
                fits(
                    SECRET_VARIABLES,
                    &name.split(' ').next().unwrap_or(name).to_lowercase(),
                )
            })
        };
        if fits("echo|printf", run.name) && operands.iter().any(secret) {
            run.categories = run.categories.with(Category::AccessPrivateData);
        }
        let here = |text: String| {
            Some(Text {
                text,
                span: run.span,
                start: None,
            })
        };
        let printed = match (run.name, operands) {
            ("cat" | "tee", _)
                if let (Input::Known(text), true) =
                    (run.input, operands.is_empty() || run.name == "tee") =>
            {
                Some(text.clone())
            }
            ("printf", [format, rest @ ..]) if fits("%s|%s\\n", &format.text) => Text::joined(rest),
            ("echo", _) | ("printf", [_]) => Text::joined(operands).map(|text| {
                if text.text.contains("\\n") {
                    text.with(text.text.replace("\\n", "\n"))
                } else {
                    text
                }
            }),
            ("pwd", _) if let [folder] = self.state.at.folders.as_slice() => {
                here(folder.to_string_lossy().into())
            }
            ("git", _)
                if self
                    .state
                    .at
                    .folders
                    .iter()
                    .all(|folder| folder == self.tagger.around.directory) =>
            {
                here(self.tagger.around.tree.to_string_lossy().into())
            }
            ("mktemp", []) if !run.arguments.has("-p|--tmpdir") => {
                self.tagger.around.temp.first().and_then(|temp| {
                    self.made.push(temp.join("tmp.made"));
                    here(temp.join("tmp.made").to_string_lossy().into())
                })
            }
            ("mktemp", [template]) if template.text.starts_with('/') => Some(template.clone()),
            _ => None,
        };
        // Other escapes could spell anything.
        let is_plain = |text: &Text| {
            run.name == "cat"
                || !["\\x", "\\0", "\\1", "\\u"]
                    .iter()
                    .any(|escape| text.text.contains(escape))
        };
        run.printed = printed
            .filter(is_plain)
            .map_or(Input::Unknown, Input::Known);
    }

    /// For a shell or an interpreter that was given no text to run.
    fn interpret(&mut self, kind: Special, run: &Run<'_>, script: Option<&Text>) {
        let reads_input = script.is_none_or(|script| fits("-|/dev/stdin", &script.text))
            || (kind == Special::IsShell && run.arguments.has("-s"));
        match run.input {
            _ if script.is_some_and(|script| fits("\u{fffd}|/dev/fd/*", &script.text)) => {
                self.doubt(run.span, "it runs the output of another command")
            }
            _ if !reads_input => {}
            Input::File => {}
            Input::Known(script)
                if kind == Special::IsInterpreter
                    && script.text.trim_start().starts_with(UNKNOWN) =>
            {
                self.doubt(run.span, "it runs text that cannot be read")
            }
            Input::Known(script) if kind == Special::IsInterpreter => self.code(script),
            Input::Known(script) => self.nested_script(
                if run.name == "ssh" {
                    Role::ShellThere
                } else {
                    Role::Shell
                },
                script,
                &Input::File,
            ),
            Input::Unknown => self.doubt(run.span, "it runs the output of another command"),
            Input::Terminal => self.doubt(run.span, "what is typed into it later cannot be seen"),
        }
    }

    fn run_for_each(&mut self, command: &[Text], marker: &str, items: &[Text], appends: bool) {
        let filled = |word: &Text| match word.text.contains(marker) {
            true => items
                .iter()
                .take(16)
                .map(|item| word.with(word.text.replace(marker, &item.text)))
                .collect(),
            false => vec![word.clone()],
        };
        let mut words: Vec<_> = command.iter().flat_map(filled).collect();
        if let Some(last) = command.last().filter(|_| appends) {
            words.extend(items.iter().map(|item| last.with(&item.text)));
        }
        self.wrapped(Role::Runs, &words, &Input::File);
    }

    fn find(&mut self, run: &mut Run<'_>) {
        let words = run.arguments.words;
        let is_root = |word: &&Text| !word.text.starts_with(['-', '(', '!']);
        let mut roots: Vec<_> = words
            .iter()
            .skip_while(|word| fits("-H|-L|-P", &word.text))
            .take_while(is_root)
            .cloned()
            .collect();
        if roots.is_empty() || run.name != "find" {
            roots = vec![Text {
                text: ".".into(),
                span: run.span,
                start: None,
            }];
        }
        // A name that is searched for says what is found. One that is left out does not.
        let is_negated = words.iter().any(|word| fits("!|-not|-prune", &word.text));
        let names = words.windows(2).filter(|pair| {
            !is_negated
                && pair
                    .first()
                    .is_some_and(|test| fits("-name|-iname", &test.text))
        });
        let names: Vec<_> = names
            .filter_map(|pair| pair.last())
            .map(|name| name.text.replace('*', &UNKNOWN.to_string()))
            .take(8)
            .collect();
        let names = if names.is_empty() {
            vec![UNKNOWN.to_string()]
        } else {
            names
        };
        let found: Vec<_> = roots
            .iter()
            .take(8)
            .flat_map(|root| {
                names.iter().map(|name| Text {
                    text: format!("{}/{name}", root.text),
                    span: run.span,
                    start: None,
                })
            })
            .collect();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            match word.text.as_str() {
                "-delete" => roots.iter().chain(&found).for_each(|path| {
                    self.tagger.touch(
                        &Text {
                            span: run.span,
                            ..path.clone()
                        },
                        Touch::RemoveWithin,
                        &self.state.at,
                    )
                }),
                "-fprint" | "-fprintf" | "-fls" => rest
                    .next()
                    .into_iter()
                    .for_each(|file| self.tagger.touch(file, Touch::Overwrite, &self.state.at)),
                action
                    if fits(
                        "-exec|-execdir|-ok|-okdir|-x|-X|--exec|--exec-batch",
                        action,
                    ) =>
                {
                    let command: Vec<_> = rest
                        .by_ref()
                        .take_while(|word| !fits(";|+", &word.text))
                        .cloned()
                        .collect();
                    self.run_for_each(&command, "{}", &found, run.name != "find");
                }
                _ => {}
            }
        }
    }

    fn copy(&mut self, run: &mut Run<'_>, mut sources: Vec<Text>, moves: bool) {
        let named = run
            .arguments
            .pick("-t|--target-directory", 0)
            .pop()
            .filter(|_| fits("cp|mv|ln|install", run.name));
        let Some(to) = named
            .clone()
            .or_else(|| sources.pop().filter(|_| !sources.is_empty()))
        else {
            return;
        };
        run.explained.insert(to.span.start);
        let is_folder = named.is_some()
            || to.text.ends_with('/')
            || self
                .folders(&to)
                .iter()
                .any(|path| self.tagger.around.disk.kind(path) == Some(Kind::Folder));
        for source in &sources {
            let name = source
                .text
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default();
            let (text, touch) = if is_folder {
                (format!("{}/{name}", to.text), Touch::Put)
            } else {
                (to.text.clone(), Touch::Overwrite)
            };
            let touch = if run.arguments.has("-n|--no-clobber")
                || (run.name == "ln" && !run.arguments.has("-f|--force"))
            {
                Touch::Edit
            } else {
                touch
            };
            let placed = |text: String| Text {
                text,
                span: run.span,
                start: None,
            };
            self.tagger.touch(&placed(text), touch, &self.state.at);
            if moves {
                self.tagger.touch(
                    &placed(source.text.clone()),
                    if to.text == "/dev/null" {
                        Touch::Remove
                    } else {
                        Touch::Move
                    },
                    &self.state.at,
                );
            } else if source.text == "/dev/null" {
                self.tagger.touch(
                    &placed(to.text.clone()),
                    Touch::RemoveWithin,
                    &self.state.at,
                );
            }
        }
    }

    /// A copy that may cross machines. It sends if its last operand is not here.
    fn transfer(&mut self, run: &mut Run<'_>, operands: Vec<Text>) {
        let is_away = |word: &Text| word.text.contains("://") || web::is_remote_path(&word.text);
        for word in operands.iter().filter(|word| {
            is_away(word) && fits("scp|rsync|sftp", run.name) && !word.text.contains("://")
        }) {
            self.reach(word, run);
        }
        match operands.split_last() {
            Some((to, [_, ..]))
                if is_away(to)
                    || (to.text.starts_with(UNKNOWN) && !operands.iter().any(is_away)) =>
            {
                run.categories = run.categories.with(Category::Send)
            }
            _ => self.copy(run, operands, false),
        }
    }
}
