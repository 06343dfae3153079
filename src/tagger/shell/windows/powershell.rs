//! A PowerShell script, followed without running any of it. The commands in every group and block count.

use super::Dialect;
use super::cmdlets::{self, Argument, Bound};
use super::syntax::{self, Command, CommandKind, Part, Pipeline, Word};
use crate::base::Span;
use crate::tagger::catalogue;
use crate::tagger::effect::EffectKind;
use crate::tagger::shell::wrappers::Place;
use crate::tagger::shell::{Shell, Stream};
use crate::tagger::text::{Text, UNKNOWN};

const UNREADABLE: &str = "this PowerShell syntax cannot be read, or nests more than 64 levels";

impl Shell<'_, '_> {
    pub(super) fn powershell(&mut self, script: &Text) -> Stream {
        let (pipelines, fault) = syntax::parse(&script.text, self.depth);
        if let Some(span) = fault {
            self.recorder.unsure(script.locate(span), UNREADABLE);
        }
        self.statements(&pipelines, script)
    }

    /// Returns what they print.
    fn statements(&mut self, pipelines: &[Pipeline], source: &Text) -> Stream {
        let mut printed = Stream::Unknown;
        for pipeline in pipelines {
            printed = if pipeline.is_conditional || pipeline.ampersand.is_some() {
                self.perhaps(|shell| shell.stages(pipeline, source))
            } else {
                self.stages(pipeline, source)
            };
            // A failed `cd` stops nothing.
            self.state.allow_failed_cd();
            if let Some(ampersand) = pipeline.ampersand {
                self.recorder
                    .record(source.locate(ampersand), EffectKind::KeepsRunning);
            }
        }
        if pipelines.len() == 1 {
            printed
        } else {
            Stream::Unknown
        }
    }

    fn stages(&mut self, pipeline: &Pipeline, source: &Text) -> Stream {
        let first_effect = self.recorder.effects.len();
        let printed = self.as_separate_command(|shell| {
            let mut stream = Stream::Terminal;
            for command in &pipeline.commands {
                stream = shell.as_part_of_command(|shell| shell.stage(command, source, &stream));
            }
            stream
        });
        if let Some(first) = pipeline.commands.first()
            && !first.targets.is_empty()
        {
            self.assign_targets(&first.targets, &printed, source);
            self.share_reads_since(first_effect);
            return Stream::Unknown;
        }
        printed
    }

    fn assign_targets(&mut self, targets: &[Word], printed: &Stream, source: &Text) {
        for target in targets {
            let typed = self.value_of_word(target, source);
            let value = match printed {
                // The rest of a long value tells nothing, and a line may have many targets.
                Stream::Known(value) => {
                    typed.with(value.text.chars().take(256).collect::<String>())
                }
                _ => Text::unknown(typed.span),
            };
            for part in &target.parts {
                if let Part::Variable(name) = part {
                    self.set_windows_variable(without_scope(name), &value);
                }
            }
        }
    }

    fn stage(&mut self, command: &Command, source: &Text, input: &Stream) -> Stream {
        let mut arguments = Vec::new();
        for word in &command.words {
            arguments.push(Argument {
                value: self.value_of_word(word, source),
                is_bare: word.is_bare,
                follows_comma: word.follows_comma,
            });
        }
        let printed = match (command.kind, command.words.as_slice()) {
            (CommandKind::Expression, _) => printed_by_expression(&arguments),
            // The commands of `& { … }` have been followed already.
            (CommandKind::Call, [first, ..])
                if !matches!(first.parts.as_slice(), [Part::Block(_)]) =>
            {
                self.call(&arguments, input)
            }
            _ => Stream::Unknown,
        };
        for (access, target) in &command.redirections {
            let file = self.value_of_word(target, source);
            if !file.text.is_empty() {
                self.windows_redirection(&file, *access, &printed);
            }
        }
        printed
    }

    fn call(&mut self, words: &[Argument], input: &Stream) -> Stream {
        let Some((first, arguments)) = words.split_first() else {
            return Stream::Unknown;
        };
        let cmdlet = cmdlets::find(&first.value.text, arguments);
        let is_known =
            cmdlet.is_some() || catalogue::find(&first.value.text.to_lowercase()).is_some();
        if is_known && let Some(splat) = arguments.iter().find(|argument| argument.is_splat()) {
            self.unsure(splat.value.span, "its parameters come from a variable");
        }
        let words: Vec<Text> = words.iter().map(|word| word.value.clone()).collect();
        let Some(cmdlet) = cmdlet else {
            return self.native_command(&words, input);
        };
        let span = Text::joined(&words).unwrap_or_default().span;
        let bound = cmdlet.bind(arguments, input, span);
        match cmdlet.name {
            "invoke-expression" => self.invoke_expression(&bound, span),
            "start-process" => self.start_process(&bound, span),
            "where-object" => input.clone(),
            _ => {
                let printed = self.program(&bound.words(cmdlet, &first.value), input);
                bound.printed(cmdlet, span).unwrap_or(printed)
            }
        }
    }

    fn invoke_expression(&mut self, bound: &Bound, span: Span) -> Stream {
        let scripts = bound.values("-command");
        if scripts.is_empty() || !scripts.iter().all(Text::is_known) {
            self.unsure(span, "it runs text that cannot be read");
        }
        self.run_joined(Dialect::PowerShell, &scripts)
    }

    fn start_process(&mut self, bound: &Bound, span: Span) -> Stream {
        let mut words = bound.values("-filepath");
        // The items are joined into one line, which the program splits again.
        if let Some(line) = Text::joined(&bound.values("-argumentlist")) {
            words.extend(super::cmd::split_arguments(&line));
        }
        self.in_child(Place::Here, |shell| {
            if let Some(folder) = bound.values("-workingdirectory").first() {
                shell.state.at.folders = shell.folders_named(&super::with_slashes(folder).text);
            }
            shell.out_of_order(|shell| shell.native_command(&words, &Stream::Terminal))
        });
        if !bound.has_switch("-wait") {
            self.recorder.record(span, EffectKind::KeepsRunning);
        }
        Stream::Unknown
    }

    /// The commands in its groups and blocks are followed on the way.
    fn value_of_word(&mut self, word: &Word, source: &Text) -> Text {
        let span = source.locate(word.span);
        let mut text = String::new();
        let mut previous: Option<&Part> = None;
        for part in &word.parts {
            let value = self.value_of_part(part, source, span);
            if let (Some(Part::Literal(callee)), Part::Group(_)) = (previous, part) {
                self.call_method(callee, &Text::at(span, &value));
            }
            // Nested groups could otherwise multiply a long value.
            if !self.can_afford(span, value.len() + 1) {
                return Text::unknown(span);
            }
            text.push_str(&value);
            previous = Some(part);
        }
        if reads_member(word, source) {
            return Text::unknown(span);
        }
        // A word that is spelled out keeps its exact place in the call.
        match word.span.of(&source.text).find(&text) {
            Some(offset) if source.start.is_some() => {
                let start = source.locate(word.span).start + offset;
                Text {
                    text,
                    span,
                    start: Some(start),
                }
            }
            _ => Text::at(span, text),
        }
    }

    fn value_of_part(&mut self, part: &Part, source: &Text, span: Span) -> String {
        match part {
            Part::Literal(text) => text.clone(),
            Part::Variable(name) => match name.to_lowercase().as_str() {
                "null" => String::new(),
                constant @ ("true" | "false") => constant.into(),
                // These are a script's own variables, and not the environment's.
                "temp" | "tmp" | "tmpdir" | "cd" | "userprofile" => UNKNOWN.into(),
                _ => self.windows_variable(without_scope(name)),
            },
            Part::Group(pipelines) => match self.statements(pipelines, source) {
                Stream::Known(printed) => printed.text,
                _ => UNKNOWN.into(),
            },
            Part::Table(pipelines) => {
                self.statements(pipelines, source);
                UNKNOWN.into()
            }
            Part::Block(pipelines) => {
                self.block(pipelines, source, span);
                UNKNOWN.into()
            }
        }
    }

    fn block(&mut self, pipelines: &[Pipeline], source: &Text, span: Span) {
        let first_effect = self.recorder.effects.len();
        self.perhaps(|shell| shell.statements(pipelines, source));
        // The amount of one round says nothing about the total.
        if self
            .recorder
            .effects
            .iter()
            .skip(first_effect)
            .any(|effect| effect.kind.spends())
        {
            self.recorder
                .unread(span, "it spends in a block, which may run many times");
        }
    }
}

/// `$env:TEMP` and `$global:HOME` are `TEMP` and `HOME`.
fn without_scope(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// `(Get-Item $env:TEMP).Parent` is not the text of its parts. Within quotes, a dot is only a dot.
fn reads_member(word: &Word, source: &Text) -> bool {
    let is_value = word
        .span
        .of(&source.text)
        .starts_with(['$', '(', '@', '"', '\'']);
    let has_call = word.parts.windows(2).any(
        |pair| matches!(pair, [Part::Literal(callee), Part::Group(_)] if callee.contains("::")),
    );
    let is_member = match word.parts.as_slice() {
        [Part::Variable(_) | Part::Group(_), Part::Literal(next), ..] => {
            next.starts_with(['.', '['])
        }
        [Part::Literal(_), ..] => word.span.of(&source.text).ends_with(')'),
        _ => false,
    };
    has_call || (is_value && is_member)
}

/// A list prints one item a line. An item with operators in it is unknown, unless they only join strings.
fn printed_by_expression(words: &[Argument]) -> Stream {
    let Some(first) = words.first() else {
        return Stream::Unknown;
    };
    let mut items = Vec::new();
    for item in words.chunk_by(|_, next| !next.follows_comma) {
        let mut operators = item.iter().skip(1).step_by(2);
        if operators.all(|operator| operator.value.text == "+") {
            items.push(
                item.iter()
                    .step_by(2)
                    .map(|word| word.value.text.as_str())
                    .collect(),
            );
        } else {
            items.push(UNKNOWN.to_string());
        }
    }
    Stream::Known(first.value.with(items.join("\n")))
}
