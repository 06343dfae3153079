//! Readers for the files in which a project names its scripts. Each turns a request, such as `make test`, into the shell
//! text that would run. They see only text, and what they cannot work out becomes an unknown part of that text.

pub mod justfile;
pub mod makefile;
pub mod manifest;
pub mod taskfile;
mod yaml;

use std::collections::{HashSet, VecDeque};

use super::text::UNKNOWN;

/// Variables and shared prerequisites can multiply a small file, so what comes out of one is limited too.
const MAX_WORK: usize = 4 << 20;
/// What following one name counts for.
const WORK_OF_A_NAME: usize = 64;
/// How deep one variable may be defined by others.
const MAX_DEPTH: usize = 12;

/// Shell text that one shell runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The name of the file that holds it.
    pub file: String,
    /// Where it starts, counted from 1.
    pub line: usize,
    pub text: String,
}

/// What a request would run.
#[derive(Debug, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// The names that were asked for, and that the file has no body for.
    pub missing: Vec<String>,
    work: usize,
}

impl Plan {
    /// Whether a part was left out, because it is past the limit.
    pub fn is_cut(&self) -> bool {
        self.work > MAX_WORK
    }

    fn can_afford(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        !self.is_cut()
    }

    fn add(&mut self, file: &str, line: usize, text: String) {
        if !text.trim().is_empty() && self.can_afford(text.len() + WORK_OF_A_NAME) {
            self.steps.push(Step {
                file: file.into(),
                line,
                text,
            });
        }
    }
}

/// The names that are still to be followed. Each is followed once, so a circle ends.
#[derive(Default)]
struct Pending {
    seen: HashSet<String>,
    queue: VecDeque<String>,
}

impl Pending {
    fn add(&mut self, name: &str, plan: &mut Plan) {
        if plan.can_afford(WORK_OF_A_NAME) && self.seen.insert(name.into()) {
            self.queue.push_back(name.into());
        }
    }

    fn take(&mut self) -> Option<String> {
        self.queue.pop_front()
    }
}

/// The text as one shell word.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// Whether a first line such as `#!/usr/bin/env bash` names a shell.
pub fn names_shell(shebang: &str) -> bool {
    const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash"];
    let mut words = shebang.split(['/', ' ', '\t', '\r', '!']);
    words.any(|word| SHELLS.contains(&word))
}

/// Replaces each `{{ … }}`, as justfiles and Taskfiles write them.
fn fill_braces(text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("{{")
        && let Some((expression, after)) = opened.split_once("}}")
    {
        filled.push_str(before);
        match value_of(expression.trim()) {
            Some(value) => filled.push_str(&value),
            None => filled.push(UNKNOWN),
        }
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests;
