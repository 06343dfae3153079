//! Programs that run another command: `sudo`, `ssh`, `docker exec`, `bash -c`, and those that we do not know.

use super::command::assigned_name;
use super::program::Invocation;
use super::state::State;
use super::{Shell, Stream};
use crate::tagger::catalogue::{self, Arguments, Behaviour, Pick, Program};
use crate::tagger::text::Text;

/// How far into an unknown program's arguments a command is looked for.
const MAX_WRAPPER_WORDS: usize = 16;
const SCRIPT_OPTIONS: &[&str] = &["-c", "--command", "--cmd", "--run", "--exec"];
/// Programs whose names are everyday words, and more likely a subcommand of the unknown program.
const EVERYDAY_WORDS: &[&str] = &[
    "at", "set", "env", "export", ".", "source", "install", "patch", "eval", "test", "next",
    "task", "script", "service", "batch", "watch", "history", "exec", "command", "pass", "mail",
    "security", "copilot", "sleep", "timeout", "shutdown", "reboot", "halt", "k", "tf", "cap",
    "salt", "sky", "modal", "convex", "flux", "surge",
];
/// After one of these, a program's name is a thing to fetch and is not run: `asdf install kubectl 1.30`.
const INSTALLING_VERBS: &[&str] = &["install", "use", "plugin", "global"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Here,
    /// In a container or on another host.
    Elsewhere,
}

/// The command that a wrapper runs.
pub struct Wrapped<'a> {
    pub words: &'a [Text],
    pub place: Place,
    /// Whether the words are joined and read by a shell once more, as `ssh` and `eval` do.
    pub is_script: bool,
}

/// A wrapper's own words, and the command that it runs. The options of that command are not the wrapper's.
pub fn split_wrapped<'a>(
    program: &Program,
    words: &'a [Text],
) -> (&'a [Text], Option<Wrapped<'a>>) {
    if let Some(wrapping) = find_wrapping(program, words)
        && let Some((own, rest)) = wrapping.start.and_then(|start| words.split_at_checked(start))
        // An option that made it a wrapper must be its own: `python tool.py -m` runs no module.
        && find_wrapping(program, own).is_some()
    {
        let wrapped = Wrapped {
            words: rest,
            place: wrapping.place,
            is_script: wrapping.is_script,
        };
        return (own, Some(wrapped));
    }
    (words, None)
}

struct Wrapping {
    /// None if no command follows.
    start: Option<usize>,
    place: Place,
    is_script: bool,
}

fn find_wrapping(program: &Program, words: &[Text]) -> Option<Wrapping> {
    let arguments = Arguments::sort(program, words);
    for found in program.matches(&arguments) {
        let (pick, place, is_script) = match found.behaviour {
            Behaviour::Runs(pick) => (pick, Place::Here, false),
            Behaviour::RunsThere(pick) => (pick, Place::Elsewhere, false),
            Behaviour::Script(pick @ Pick::Onward(_)) => (pick, Place::Here, true),
            Behaviour::ScriptThere(pick @ Pick::Onward(_)) => (pick, Place::Elsewhere, true),
            _ => continue,
        };
        return Some(Wrapping {
            start: arguments.start_of(pick, found.taken),
            place,
            is_script,
        });
    }
    None
}

impl Shell<'_, '_> {
    /// Returns what the wrapped command prints.
    pub(super) fn run_wrapped(&mut self, wrapped: &Wrapped<'_>, input: &Stream) -> Stream {
        if wrapped.is_script
            && let Some(script) = Text::joined(wrapped.words)
        {
            return self.in_child(wrapped.place, |shell| shell.script(&script, input));
        }
        self.run_words(wrapped.place, wrapped.words, input)
    }

    /// Runs a command that may start with `NAME=value` words, as after `env` or `sudo`.
    pub(super) fn run_words(&mut self, place: Place, words: &[Text], input: &Stream) -> Stream {
        let settings = words
            .iter()
            .take_while(|word| assigned_name(&word.text).is_some() || word.text == "--");
        let (settings, command) = words.split_at_checked(settings.count()).unwrap_or_default();
        self.note_variable(settings);
        // To `uvx`, `twine==6.0` is a package and sets nothing. Which reading holds depends on the wrapper, so both count.
        if let Some(first) = settings.first()
            && first.text.contains("==")
        {
            self.in_child(place, |shell| shell.program(words, input));
        }
        // `command cd x` and `builtin cd x` do change this shell's folder, while `sudo cd x` does not.
        if command
            .first()
            .is_some_and(|name| name.text == "cd" || name.text == "pushd")
        {
            let before = self.state.at.folders.clone();
            self.program(command, input);
            self.state.add_folders(&before);
        }
        let assignments: Vec<Vec<Text>> = settings.iter().map(|word| vec![word.clone()]).collect();
        self.with_assignments(&assignments, |shell| {
            shell.in_child(place, |shell| shell.program(command, input))
        })
    }

    /// `php artisan migrate` runs the entry named `artisan`, which is the last operand that the rule took.
    pub(super) fn launch(&mut self, taken: usize, invocation: &Invocation<'_>) {
        let arguments = &invocation.arguments;
        if let Some(start) = arguments.start_of(Pick::Nth(0), taken)
            && let Some(words) = arguments.words.get(start..)
        {
            self.run_words(Place::Here, words, invocation.input);
        }
    }

    pub(super) fn run_scripts(&mut self, place: Place, scripts: &[Text], input: &Stream) {
        for script in scripts {
            // A trap's script runs at the very end.
            self.out_of_order(|shell| shell.in_child(place, |shell| shell.script(script, input)));
        }
    }

    /// For a child process: what it changes stays inside, and its effects are put down to its own program.
    pub(super) fn in_child<T>(&mut self, place: Place, run: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.recorder.source.program.clone();
        let parent_chain = self.recorder.source.chain.clone();
        let result = self.in_subshell(|shell| {
            if place == Place::Elsewhere {
                shell.state = State::elsewhere();
            }
            run(shell)
        });
        self.recorder.source.program = parent;
        self.recorder.source.chain = parent_chain;
        result
    }

    /// An unknown program may be a wrapper. If it is given a known program with arguments, that counts too.
    pub(super) fn guess_wrapped(&mut self, words: &[Text], input: &Stream) {
        let installs = words
            .first()
            .is_some_and(|word| INSTALLING_VERBS.contains(&word.text.as_str()));
        if installs && !words.iter().any(|word| word.text == "--") {
            return;
        }
        let was_guessing = std::mem::replace(&mut self.is_guessing, true);
        for start in 0..words.len().min(MAX_WRAPPER_WORDS) {
            let rest = words.get(start..).unwrap_or_default();
            let [word, next, ..] = rest else { break };
            // The values that one variable may have are not a program and its arguments.
            if next.span == word.span && !self.trail.is_in_body() {
                continue;
            }
            if SCRIPT_OPTIONS.contains(&word.text.as_str()) {
                self.run_scripts(Place::Here, std::slice::from_ref(next), input);
            } else if looks_like_program(&word.text) {
                self.run_words(Place::Here, rest, input);
                break;
            }
        }
        self.is_guessing = was_guessing;
    }
}

pub fn looks_like_program(word: &str) -> bool {
    let name = word.trim_start_matches("/usr").trim_start_matches("/bin/");
    !EVERYDAY_WORDS.contains(&word) && catalogue::find(name).is_some()
}
