//! One program with its arguments, tagged by the catalogue and by the owner's rules.

use super::{Input, Shell, State};
use crate::base::Span;
use crate::rules::TagRules;
use crate::rules::policy::{Amount, Categories, Category, Fact};
use crate::tagger::catalogue::{Arguments, Effect, Match, Program, Role, Special, fits};
use crate::tagger::paths::{Touch, Whereabouts};
use crate::tagger::subcommand::{full_name, subcommands};
use crate::tagger::tags::{Text, UNKNOWN};
use crate::tagger::web::{self, Reached};

/// What is known of one command while its rules are applied.
pub struct Run<'a> {
    pub name: &'a str,
    pub span: Span,
    pub arguments: Arguments<'a>,
    pub input: &'a Input,
    pub categories: Categories,
    /// The farthest host that it reaches.
    pub reached: Option<Reached>,
    /// The arguments that a role has explained, by where they start. Any other may be a file that is read.
    pub explained: std::collections::BTreeSet<usize>,
    pub printed: Input,
}

/// The name in `NAME=value`.
pub fn assignment(word: &str) -> Option<&str> {
    let name = word.split_once('=')?.0.trim_end_matches('+');
    let name = name
        .split_once('[')
        .filter(|_| name.ends_with(']'))
        .map_or(name, |(name, _)| name);
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some(name)
}

/// `--accept-licenses`, `--agree-tos`, `ACCEPT_EULA=Y`.
fn accepts_terms(word: &str) -> bool {
    let lower = word.to_lowercase();
    let is_setting = (word.starts_with('-') || assignment(word).is_some()) && !word.contains(' ');
    let agrees = fits("*accept*|*agree*", &lower)
        && fits("*eula*|*licen*|*tos|*tos=*|*terms*|*agreement*", &lower);
    is_setting
        && (agrees || fits("eula=true|*_eula=y*|*_eula=true|*_eula=1", &lower))
        && !fits("*=n|*=no|*=0|*=false", &lower)
}

impl Shell<'_, '_> {
    /// `texts` are the values that one `NAME=value` may have.
    pub(super) fn declare(&mut self, texts: &[Text], lasts: bool) {
        let Some((word, name)) = texts
            .first()
            .and_then(|word| Some((word, assignment(&word.text)?)))
        else {
            return;
        };
        self.git.note_variable(name);
        if accepts_terms(&word.text) {
            self.tagger.add(word.span, Fact::Category(Category::Agree));
        }
        if lasts {
            let values = texts
                .iter()
                .filter_map(|text| text.text.strip_prefix(name)?.strip_prefix('='));
            self.assign(name, values.map(Into::into).collect());
        }
    }

    pub(super) fn program(&mut self, words: &[Text], input: &Input) -> Input {
        let Some((first, rest)) = words
            .split_first()
            .filter(|(first, _)| !first.text.starts_with("(("))
        else {
            return Input::Unknown;
        };
        let span = Span::new(
            first.span.start,
            words
                .last()
                .map_or(0, |last| last.span.end)
                .max(first.span.end),
        );
        let name = first.text.rsplit('/').next().unwrap_or_default();
        // `npx vercel@latest` runs `vercel`.
        let name = name.rsplit_once('@').map_or(name, |(name, _)| name);
        if !self.afford(span, words.len() + 16) {
            return Input::Unknown;
        }
        let known = Program::named(name);
        let program = known.unwrap_or_default();
        let (own, wrapped) = split_wrapped(program, rest);
        let mut arguments = program.sort(own);
        arguments.wraps = wrapped.is_some();
        let matches = program.matches(&arguments);
        let has = |special| {
            matches
                .iter()
                .any(|one| one.effects.contains(&Effect::Special(special)))
        };
        let subcommands = subcommands(program, &arguments);
        self.tagger.program = full_name(
            if known.is_some() { name } else { &first.text },
            &subcommands,
            own,
        );
        if name.contains(UNKNOWN)
            || (name.contains(['*', '?', '{', '[']) && known.is_none())
            || subcommands
                .iter()
                .any(|verb| verb.text.starts_with(UNKNOWN) && !verb.text.contains('/'))
        {
            self.doubt(
                span,
                "the program or its subcommand cannot be told from the text",
            );
        }
        self.ran_ours |= has(Special::Ours);
        if !has(Special::Ours) && !has(Special::ChangesFolder) && !self.is_guessing {
            self.tagger.add(span, Fact::Category(Category::RunCode));
        }
        let is_named = |key: &str| names_command(key, words, &arguments);
        let catalogue_name = self.tagger.program.clone();
        if let Some(owner_name) = self.owner_subcommand(is_named) {
            self.tagger.program = owner_name;
        }
        self.tagger.apply_rules(
            span,
            None,
            |_, rules| TagRules::matching(&rules.programs, is_named),
            |rule| rule.amount,
        );
        self.tagger.program = catalogue_name;
        self.git.note_command(name, &arguments);
        let only_looks =
            program.has_verbs() && arguments.has("--help|--dry-run|--dryrun") && wrapped.is_none();
        // Git lets a later option undo a dry run.
        if (has(Special::Harmless) || only_looks) && !arguments.has("--no-dr*") {
            return Input::Unknown;
        }
        let mut run = Run {
            name,
            span,
            arguments,
            input,
            categories: Categories::default(),
            reached: None,
            explained: Default::default(),
            printed: Input::Unknown,
        };
        let before = self.state.at.clone();
        for Match { effects, taken } in &matches {
            for effect in effects {
                match *effect {
                    Effect::Category(category) => run.categories = run.categories.with(category),
                    Effect::Special(special) => self.special(special, &mut run, *taken),
                    Effect::Role(role, which) => self.role(role, which, &mut run, *taken),
                }
            }
        }
        if !has(Special::Blind) {
            self.other_arguments(&mut run);
        }
        self.settle(&run);
        match (wrapped, known) {
            (Some((role, words)), _) => run.printed = self.wrapped(role, words, input),
            (_, None) => self.guess_wrapped(rest, input),
            _ => {}
        }
        if matches
            .iter()
            .flat_map(|one| &one.effects)
            .any(|effect| matches!(effect, Effect::Role(Role::Folder, _)))
        {
            self.state.at = before;
        }
        run.printed
    }

    /// The longest of the owner's keys that names this command with a subcommand, where that is more exact than our
    /// own name for it. Without it, a grant for `./deploy.sh staging` would cover `./deploy.sh production`.
    fn owner_subcommand(&self, is_named: impl Fn(&str) -> bool) -> Option<String> {
        let known_words = self.tagger.program.split(' ').count();
        let keys = self
            .tagger
            .around
            .tag_rules
            .iter()
            .flat_map(|(_, rules)| rules.programs.keys());
        keys.filter(|key| key.split(' ').count() > known_words && is_named(key))
            .max_by_key(|key| key.len())
            .cloned()
    }

    pub(super) fn doubt(&mut self, span: Span, why: &str) {
        if !self.is_guessing {
            self.tagger.doubt(span, why);
        }
    }

    fn role(&mut self, role: Role, which: &str, run: &mut Run<'_>, taken: usize) {
        let picked = match (which, run.input) {
            _ if role.wraps(which) => return,
            ("stdin", Input::Known(text)) => vec![text.clone()],
            _ => run.arguments.pick(which, taken),
        };
        if !matches!(role, Role::Rewrites | Role::Amount | Role::Cents) {
            run.explained
                .extend(picked.iter().map(|word| word.span.start));
        }
        match role {
            Role::Shell | Role::ShellThere => picked
                .iter()
                .for_each(|script| self.nested_script(role, script, run.input)),
            _ => picked
                .iter()
                .for_each(|word| self.argument(role, word, run)),
        }
    }

    fn argument(&mut self, role: Role, word: &Text, run: &mut Run<'_>) {
        match role {
            _ if role.touch().is_some() && word.text == "-" => {}
            _ if let Some(touch) = role.touch() => {
                self.tagger.touch(
                    &Text {
                        span: run.span,
                        ..word.clone()
                    },
                    touch,
                    &self.state.at,
                );
            }
            Role::Host if let Some(path) = word.text.strip_prefix("file://") => {
                self.tagger
                    .touch(&word.with(path), Touch::Read, &self.state.at)
            }
            Role::Host if word.text.starts_with('/') => {}
            Role::Host => self.reach(word, run),
            Role::Image
                if word
                    .text
                    .split_once('/')
                    .is_some_and(|(host, _)| host.contains(['.', ':']) || host == "localhost") =>
            {
                self.reach(word, run)
            }
            Role::Folder => self.state.at.folders = self.folders(word),
            Role::Sql => self.tagger.sql(word),
            Role::Code => self.code(word),
            Role::Amount | Role::Cents => {
                let scale = if role == Role::Cents { "0.01" } else { "1" }
                    .parse::<Amount>()
                    .ok();
                let amount = word
                    .text
                    .parse::<Amount>()
                    .ok()
                    .zip(scale)
                    .and_then(|(amount, scale)| amount.times(scale));
                amount
                    .into_iter()
                    .for_each(|amount| self.tagger.costs(run.span, amount));
            }
            _ => {}
        }
    }

    pub(super) fn reach(&mut self, address: &Text, run: &mut Run<'_>) {
        run.reached = run.reached.max(Some(self.tagger.reach(address)));
    }

    pub(super) fn code(&mut self, script: &Text) {
        for command in self.tagger.code(script, &self.state.at) {
            self.nested_script(Role::Shell, &command, &Input::File);
        }
    }

    /// What no role explains may name a file that is read, a URL, or terms that are accepted.
    fn other_arguments(&mut self, run: &mut Run<'_>) {
        let values = run
            .arguments
            .options
            .iter()
            .filter_map(|(_, value)| value.as_ref());
        let words: Vec<_> = run
            .arguments
            .operands()
            .chain(values)
            .filter(|word| !run.explained.contains(&word.span.start))
            .cloned()
            .collect();
        for word in words.iter().filter(|word| word.text.len() < 1024) {
            let value = word
                .text
                .split_once('=')
                .filter(|(name, _)| !name.contains("://"))
                .map_or(word.text.as_str(), |(_, value)| value);
            if web::is_url(&word.text)
                || (word.text.starts_with("git@") && web::is_remote_path(&word.text))
            {
                self.reach(word, run);
            } else if self.tagger.names_store(word, &self.state.at) {
                self.tagger
                    .add(word.span, Fact::Forbidden("open the store".into()));
            } else if !word.text.contains(' ') || word.text.starts_with(['/', '.']) {
                // `@file` is how HTTP clients name one, and `file:/mount` or `HEAD:file` how others do.
                let parts = value
                    .rsplit('@')
                    .next()
                    .unwrap_or(value)
                    .split([':', ';'])
                    .take(3);
                parts.for_each(|part| {
                    self.tagger
                        .touch(&word.with(part), Touch::Read, &self.state.at)
                });
            }
        }
        if run
            .arguments
            .words
            .iter()
            .any(|word| accepts_terms(&word.text))
        {
            run.categories = run.categories.with(Category::Agree);
        }
    }

    /// Nothing is sent or published by reaching this machine.
    fn settle(&mut self, run: &Run<'_>) {
        let (mut categories, sends) = (run.categories, run.categories.contains(Category::Send));
        let addresses = || {
            run.arguments
                .operands()
                .map(|word| word.text.as_str())
                .filter(|text| web::is_url(text) || text.starts_with(UNKNOWN))
        };
        if sends && run.reached.is_none() {
            self.tagger.reach_unknown(run.span);
        }
        if sends
            && run
                .reached
                .is_some_and(|reached| reached != Reached::Loopback)
        {
            categories = categories.union(
                addresses()
                    .any(web::reaches_people)
                    .then_some(Category::ContactPeople)
                    .into_iter()
                    .collect(),
            );
            categories = categories.union(
                addresses()
                    .any(web::takes_payment)
                    .then_some(Category::Spend)
                    .into_iter()
                    .collect(),
            );
        }
        let stays_here = |category: &Category| {
            run.reached == Some(Reached::Loopback)
                && matches!(category, Category::Send | Category::Publish)
        };
        categories
            .iter()
            .filter(|category| !stays_here(category))
            .for_each(|category| self.tagger.add(run.span, Fact::Category(category)));
    }

    /// In a container or on another host, nothing that is known of this shell holds.
    fn inside<T>(&mut self, role: Role, run: impl FnOnce(&mut Self) -> T) -> T {
        let program = self.tagger.program.clone();
        let result = self.apart(|shell| {
            if matches!(role, Role::RunsThere | Role::ShellThere) {
                shell.state = State {
                    at: Whereabouts::elsewhere(),
                    variables: Default::default(),
                    if_cd_failed: Vec::new(),
                };
            }
            run(shell)
        });
        self.tagger.program = program;
        result
    }

    pub(super) fn nested_script(&mut self, role: Role, script: &Text, input: &Input) {
        // A trap's script runs at the very end.
        self.out_of_order(|shell| shell.inside(role, |shell| shell.script(script, input)));
    }

    pub(super) fn wrapped(&mut self, role: Role, words: &[Text], input: &Input) -> Input {
        if let Some(script) =
            Text::joined(words).filter(|_| matches!(role, Role::Shell | Role::ShellThere))
        {
            return self.inside(role, |shell| shell.script(&script, input));
        }
        let settings = words
            .iter()
            .take_while(|word| assignment(&word.text).is_some() || word.text == "--")
            .count();
        let (settings, command) = words.split_at_checked(settings).unwrap_or_default();
        settings
            .chunks(1)
            .for_each(|setting| self.declare(setting, false));
        // `command cd x` and `builtin cd x` do change this shell's folder.
        if command
            .first()
            .is_some_and(|name| fits("cd|pushd", &name.text))
        {
            let before = self.state.at.folders.clone();
            self.program(command, input);
            self.state.add_folders(&before);
        }
        self.inside(role, |shell| shell.program(command, input))
    }

    /// An unknown program may be a wrapper. If it is given a known program with arguments, that counts too.
    fn guess_wrapped(&mut self, words: &[Text], input: &Input) {
        let was_guessing = std::mem::replace(&mut self.is_guessing, true);
        for (index, word) in words.iter().enumerate().take(16) {
            // The values that one variable may have are not a program and its arguments.
            let rest = words
                .get(index..)
                .filter(|rest| rest.get(1).is_some_and(|next| next.span != word.span))
                .unwrap_or_default();
            if let ([_, script, ..], true) =
                (rest, fits("-c|--command|--cmd|--run|--exec", &word.text))
            {
                self.nested_script(Role::Shell, script, input);
            } else if !rest.is_empty()
                && Program::named(
                    word.text
                        .trim_start_matches("/usr")
                        .trim_start_matches("/bin/"),
                )
                .is_some_and(|_| {
                    !fits(
                        "at|set|env|export|.|source|install|patch|eval|test|next",
                        &word.text,
                    )
                })
            {
                self.wrapped(Role::Runs, rest, input);
                break;
            }
        }
        self.is_guessing = was_guessing;
    }
}

/// A wrapper's own words, and the command that it runs. The options of that are not the wrapper's.
fn split_wrapped(program: Program, words: &[Text]) -> (&[Text], Option<(Role, &[Text])>) {
    let wrapping = |arguments: &Arguments<'_>| {
        program.matches(arguments).into_iter().find_map(|one| {
            one.effects.iter().find_map(|effect| match *effect {
                Effect::Role(role, which) if role.wraps(which) => {
                    Some((role, arguments.start_of(which, one.taken)))
                }
                _ => None,
            })
        })
    };
    let split = wrapping(&program.sort(words))
        .and_then(|(role, at)| Some((role, words.split_at_checked(at?)?)));
    // An option that made it a wrapper must be its own: `python tool.py -m` runs no module.
    let split = split.filter(|(_, (own, _))| wrapping(&program.sort(own)).is_some());
    split.map_or((words, None), |(role, (own, wrapped))| {
        (own, Some((role, wrapped)))
    })
}

/// Whether an owner's key such as `./deploy.sh prod` names this command. A script may be run through its interpreter.
fn names_command(key: &str, words: &[Text], arguments: &Arguments<'_>) -> bool {
    let (mut wanted, base) = (key.split_whitespace(), |path: &'_ str| {
        path.rsplit('/').next().unwrap_or_default().to_owned()
    });
    let Some(name) = wanted.next().map(base) else {
        return false;
    };
    let is_interpreter = words.first().is_some_and(|first| {
        fits(
            "*sh|python*|node|ruby|perl|php|deno|bun|tsx|source|.",
            &base(&first.text),
        )
    });
    let script = arguments.operands().next().filter(|_| is_interpreter);
    let mut rest = words.iter().skip(1);
    let is_it = words
        .first()
        .into_iter()
        .chain(script)
        .any(|word| fits(&name, &base(&word.text)));
    is_it && wanted.all(|want| rest.any(|word| fits(want, &word.text) || !word.is_known()))
}
