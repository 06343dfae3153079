//! The rules in a Makefile. Both sides of a conditional count, and every target is taken to be out of date.

use std::collections::HashMap;

use super::{MAX_DEPTH, Pending, Plan, Step};
use crate::tagger::text::UNKNOWN;

const CONDITIONALS: &[&str] = &["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
const BUILT_IN: &[(&str, &str)] = &[
    ("MAKE", "make"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "c++"),
    ("CURDIR", "$${PWD}"),
];

#[derive(Default)]
struct Rule {
    needs: String,
    recipe: Vec<Step>,
}

#[derive(Default)]
pub struct Makefile {
    rules: Vec<Rule>,
    /// Indices into `rules`.
    by_target: HashMap<String, Vec<usize>>,
    patterns: Vec<(String, usize)>,
    first_target: Option<String>,
    variables: HashMap<String, String>,
    /// Those of the command line, which win over the file's.
    overrides: HashMap<String, String>,
    /// The files that `include` names, and that are still to be added.
    includes: Vec<String>,
    plan: Plan,
}

/// The values of `$@`, `$<`, `$*` and `$(1)`.
type Locals = HashMap<String, String>;

impl Makefile {
    pub fn set(&mut self, name: &str, value: &str) {
        self.overrides.insert(name.into(), value.into());
    }

    pub fn next_include(&mut self) -> Option<String> {
        self.includes.pop()
    }

    pub fn add_file(&mut self, file: &str, text: &str) {
        let mut lines = joined_lines(text).into_iter();
        let mut is_in_rule = false;
        while let Some((number, line)) = lines.next() {
            if is_in_rule && let Some(command) = line.strip_prefix('\t') {
                self.add_to_recipe(file, number, command);
                continue;
            }
            let line = line.replace("\\\n", " ");
            let line = line.split('#').next().unwrap_or_default().trim();
            let (first_word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if line.is_empty() || CONDITIONALS.contains(&first_word) {
                continue;
            }
            is_in_rule = false;
            match first_word {
                "define" => {
                    let body = lines.by_ref().map(|(_, line)| line);
                    let body: Vec<_> = body.take_while(|line| line.trim() != "endef").collect();
                    let name = rest.trim_matches([' ', ':', '=']);
                    self.variables.insert(name.into(), body.join("\n"));
                }
                "include" | "-include" | "sinclude" => {
                    let files = self.expand(rest, &Locals::new(), 0);
                    self.includes
                        .extend(files.split_whitespace().map(String::from));
                }
                _ => is_in_rule = self.add_statement(file, number, line),
            }
        }
    }

    fn add_to_recipe(&mut self, file: &str, line: usize, text: &str) {
        if let Some(rule) = self.rules.last_mut() {
            rule.recipe.push(Step {
                file: file.into(),
                line,
                text: text.into(),
            });
        }
    }

    /// Returns whether it is a rule.
    fn add_statement(&mut self, file: &str, number: usize, line: &str) -> bool {
        let Some((head, tail)) =
            find_outside_brackets(line, &[':', '=']).and_then(|at| line.split_at_checked(at))
        else {
            self.add_immediate(file, number, line);
            return false;
        };
        let after_colons = tail.trim_start_matches(':');
        if let Some(value) = after_colons.strip_prefix('=') {
            if tail.starts_with(':') {
                self.add_immediate(file, number, value);
            }
            self.assign(head, value.trim());
            return false;
        }
        let (needs, command) = after_colons.split_once(';').unwrap_or((after_colons, ""));
        // `deploy: ENV = prod` sets a variable for one target.
        if find_outside_brackets(needs, &['=']).is_some() {
            return false;
        }
        self.add_rule(head, needs);
        self.add_to_recipe(file, number, command);
        true
    }

    /// A `$(shell …)` here runs as the file is read, whatever the goal.
    fn add_immediate(&mut self, file: &str, number: usize, text: &str) {
        for (at, _) in text.match_indices("$(shell ") {
            let inside = text.get(at + "$(shell ".len()..).unwrap_or_default();
            if !self.plan.can_afford(inside.len()) {
                return;
            }
            let command = find_outside_brackets(inside, &[')']).and_then(|end| inside.get(..end));
            let command = self.expand(command.unwrap_or_default(), &Locals::new(), 0);
            self.plan.add(file, number, command);
        }
    }

    /// `head` is what stands before the `=`, such as `export NAME ?`.
    fn assign(&mut self, head: &str, value: &str) {
        let Some(name) = head
            .trim_end_matches(['?', '+', '!'])
            .split_whitespace()
            .last()
        else {
            return;
        };
        let is_set = self.variables.contains_key(name);
        let variable = self.variables.entry(name.into()).or_default();
        match head.chars().last() {
            Some('?') if is_set => {}
            Some('+') => {
                variable.push(' ');
                variable.push_str(value);
            }
            Some('!') => *variable = format!("$(shell {value})"),
            // `A := $(A) x` builds on the old value.
            _ if value.starts_with(&format!("$({name})")) => {
                variable.push_str(value.get(name.len() + "$()".len()..).unwrap_or_default());
            }
            _ => *variable = value.into(),
        }
    }

    fn add_rule(&mut self, targets: &str, needs: &str) {
        let index = self.rules.len();
        self.rules.push(Rule {
            needs: needs.into(),
            recipe: Vec::new(),
        });
        for target in self.expand(targets, &Locals::new(), 0).split_whitespace() {
            if target.contains('%') {
                self.patterns.push((target.into(), index));
                continue;
            }
            if !target.starts_with('.') {
                self.first_target.get_or_insert_with(|| target.into());
            }
            self.by_target.entry(target.into()).or_default().push(index);
        }
    }

    pub fn plan(mut self, goals: &[String]) -> Plan {
        let mut pending = Pending::default();
        let default_goal = self
            .variables
            .get(".DEFAULT_GOAL")
            .or(self.first_target.as_ref());
        if goals.is_empty()
            && let Some(goal) = default_goal
        {
            pending.add(goal, &mut self.plan);
        }
        for goal in goals {
            pending.add(goal, &mut self.plan);
        }
        let rules = std::mem::take(&mut self.rules);
        while let Some(target) = pending.take() {
            let is_goal = goals.contains(&target);
            let found = self.rules_for(&target, is_goal);
            if found.is_empty() && is_goal {
                self.plan.missing.push(target.clone());
            }
            for (index, stem) in found {
                if let Some(rule) = rules.get(index) {
                    self.follow(rule, &target, &stem, &mut pending);
                }
            }
        }
        self.plan
    }

    /// Each rule's index, with what the `%` of its pattern stands for.
    fn rules_for(&mut self, target: &str, is_goal: bool) -> Vec<(usize, String)> {
        if let Some(indices) = self.by_target.get(target) {
            return indices
                .iter()
                .map(|index| (*index, String::new()))
                .collect();
        }
        let mut found = Vec::new();
        if !self.plan.can_afford(self.patterns.len() + target.len()) {
            return found;
        }
        for (pattern, index) in &self.patterns {
            // A rule for any name at all would also fit its own prerequisites, without end.
            if (is_goal || pattern != "%")
                && let Some((prefix, suffix)) = pattern.split_once('%')
                && let Some(stem) = target
                    .strip_prefix(prefix)
                    .and_then(|rest| rest.strip_suffix(suffix))
            {
                found.push((*index, stem.into()));
            }
        }
        found
    }

    fn follow(&mut self, rule: &Rule, target: &str, stem: &str, pending: &mut Pending) {
        if !self.plan.can_afford(rule.recipe.len() + 1) {
            return;
        }
        let needs = self.expand(&rule.needs, &Locals::new(), 0);
        if !self
            .plan
            .can_afford(needs.matches('%').count() * stem.len())
        {
            return;
        }
        let needs = needs.replace('%', stem);
        for needed in needs.split_whitespace() {
            pending.add(needed, &mut self.plan);
        }
        let first_need = needs.split_whitespace().next().unwrap_or_default();
        let locals = Locals::from([
            ("@".into(), target.into()),
            ("*".into(), stem.into()),
            ("<".into(), first_need.into()),
            ("^".into(), needs.clone()),
        ]);
        let is_one_shell = self.by_target.contains_key(".ONESHELL");
        let mut steps: Vec<Step> = Vec::new();
        for step in &rule.recipe {
            // A variable made with `define` can hold several commands.
            let commands = joined_lines(&self.expand(&step.text, &locals, 0));
            for (_, command) in commands {
                let text = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
                match steps.last_mut() {
                    Some(last) if is_one_shell => last.text.extend(["\n", text]),
                    _ => steps.push(Step {
                        file: step.file.clone(),
                        line: step.line,
                        text: text.into(),
                    }),
                }
            }
        }
        for step in steps {
            self.plan.add(&step.file, step.line, step.text);
        }
    }

    /// The text as the shell gets it.
    fn expand(&mut self, text: &str, locals: &Locals, depth: usize) -> String {
        if depth > MAX_DEPTH || !self.plan.can_afford(text.len() + 1) {
            return UNKNOWN.into();
        }
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let Some((reference, after)) = split_reference(after) else {
                return expanded;
            };
            expanded += &self.value_of(reference, locals, depth + 1);
            rest = after;
        }
        expanded + rest
    }

    fn value_of(&mut self, reference: &str, locals: &Locals, depth: usize) -> String {
        if reference == "$" {
            return "$".into();
        }
        if let Some(value) = locals.get(reference) {
            return if self.plan.can_afford(value.len()) {
                value.clone()
            } else {
                UNKNOWN.into()
            };
        }
        match reference.split_once(' ') {
            Some(("shell", command)) => format!("$({})", self.expand(command, locals, depth)),
            Some(("strip" | "wildcard" | "abspath" | "realpath" | "sort", text)) => {
                self.expand(text, locals, depth)
            }
            Some(("info" | "warning" | "error" | "eval", _)) => String::new(),
            Some(("call", arguments)) => self.call(arguments, locals, depth),
            Some(_) => UNKNOWN.into(),
            None => {
                let name = self.expand(reference, locals, depth);
                self.variable(&name, locals, depth)
            }
        }
    }

    fn call(&mut self, arguments: &str, locals: &Locals, depth: usize) -> String {
        let arguments = self.expand(arguments, locals, depth);
        let mut arguments = arguments.split(',');
        let name = arguments.next().unwrap_or_default().trim();
        let mut inner = Locals::new();
        for (number, argument) in (1..10).zip(arguments) {
            inner.insert(number.to_string(), argument.into());
        }
        self.variable(name, &inner, depth)
    }

    fn variable(&mut self, name: &str, locals: &Locals, depth: usize) -> String {
        let built_in = BUILT_IN.iter().find(|(known, _)| *known == name);
        let value = self.overrides.get(name).or(self.variables.get(name));
        match value
            .map(String::as_str)
            .or(built_in.map(|(_, value)| *value))
        {
            // Checked before the copy, so that a long value is not copied many times past the limit.
            Some(_) if self.plan.is_cut() || depth > MAX_DEPTH => UNKNOWN.into(),
            Some(value) => {
                let value = value.to_owned();
                self.expand(&value, locals, depth)
            }
            // `$(Q)` and `$(SUDO)` before a command are commonly left unset.
            None if matches!(name, "Q" | "V" | "AT" | "QUIET" | "SILENT" | "SUDO") => String::new(),
            // Make takes what it does not define from the environment.
            None if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                format!("${{{name}}}")
            }
            None => UNKNOWN.into(),
        }
    }
}

/// Each line with its number. One that ends in a backslash is joined to the next, and keeps its line break.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        match lines.last_mut() {
            Some((_, last)) if last.ends_with('\\') => last.extend(["\n", line]),
            _ => lines.push((number, line.into())),
        }
    }
    lines
}

/// What follows a `$`, as the reference without its brackets, and the text after it.
fn split_reference(text: &str) -> Option<(&str, &str)> {
    let Some(inside) = text.strip_prefix(['(', '{']) else {
        return text.split_at_checked(text.chars().next()?.len_utf8());
    };
    let end = find_outside_brackets(inside, &[')', '}'])?;
    Some((inside.get(..end)?, inside.get(end + 1..)?))
}

fn find_outside_brackets(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, letter) in text.char_indices() {
        match letter {
            _ if depth == 0 && wanted.contains(&letter) => return Some(index),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
