//! The tasks in a Taskfile.

use std::collections::HashMap;

use super::yaml::{Document, Node};
use super::{MAX_DEPTH, Pending, Plan, WORK_OF_A_NAME, fill_braces, quoted};
use crate::tagger::text::UNKNOWN;

type Variables = HashMap<String, String>;

/// `words` are the names of tasks, and `NAME=value` settings. `passed_on` is what follows `--`.
pub fn plan(file: &str, text: &str, words: &[String], passed_on: &[String]) -> Plan {
    let document = Document::parse(text);
    let mut reader = Reader {
        file,
        plan: Plan::default(),
        pending: Pending::default(),
        variables: Variables::new(),
    };
    let root = document.root();
    let tasks = tasks_by_name(root, &mut reader.plan);
    reader.add_variables(root.and_then(|root| root.get("vars")));
    reader
        .variables
        .insert("CLI_ARGS".into(), passed_on.join(" "));
    reader.variables.insert("ROOT_DIR".into(), "$PWD".into());

    let mut names = Vec::new();
    for word in words {
        if let Some((name, value)) = word.split_once('=') {
            reader.variables.insert(name.into(), value.into());
        } else {
            names.push(word.as_str());
        }
    }
    if names.is_empty() {
        names.push("default");
    }
    for name in names {
        if !tasks.contains_key(name) {
            reader.plan.missing.push(name.into());
        }
        reader.pending.add(name, &mut reader.plan);
    }
    while let Some(name) = reader.pending.take() {
        if let Some(task) = tasks.get(name.as_str()) {
            reader.add_task(*task);
        }
    }
    reader.plan
}

fn tasks_by_name<'a>(root: Option<Node<'a>>, plan: &mut Plan) -> HashMap<&'a str, Node<'a>> {
    let mut by_name = HashMap::new();
    let tasks = root.and_then(|root| root.get("tasks"));
    for (name, task) in tasks.into_iter().flat_map(Node::pairs) {
        by_name.insert(name, task);
        if let Some(aliases) = task.get("aliases")
            && plan.can_afford(aliases.size())
        {
            for alias in aliases.items().filter_map(Node::text) {
                by_name.entry(alias).or_insert(task);
            }
        }
        if !plan.can_afford(task.size()) {
            break;
        }
    }
    by_name
}

struct Reader<'a> {
    file: &'a str,
    plan: Plan,
    pending: Pending,
    variables: Variables,
}

impl Reader<'_> {
    fn add_variables(&mut self, variables: Option<Node<'_>>) {
        for (name, value) in variables.into_iter().flat_map(Node::pairs) {
            if !self
                .plan
                .can_afford(WORK_OF_A_NAME + name.len() + value.size())
            {
                return;
            }
            let value = match (value.text(), value.get("sh").and_then(Node::text)) {
                (Some(text), _) => self.fill(text),
                (None, Some(command)) => format!("$({})", self.fill(command)),
                (None, None) => UNKNOWN.into(),
            };
            self.variables.insert(name.into(), value);
        }
    }

    fn add_task(&mut self, task: Node<'_>) {
        if !self.plan.can_afford(task.size()) {
            return;
        }
        self.add_variables(task.get("vars"));
        for needed in task.get("deps").into_iter().flat_map(Node::items) {
            if !self.plan.can_afford(needed.size()) {
                return;
            }
            self.add_call(needed.get("task").unwrap_or(needed));
        }
        let folder = task.get("dir").and_then(Node::text);
        let commands = task.get("cmds").or(task.get("cmd")).unwrap_or(task);
        self.add_command(commands, folder, 0);
        for command in commands.items() {
            self.add_command(command, folder, 0);
        }
    }

    fn add_call(&mut self, name: Node<'_>) {
        if let Some(name) = name.text() {
            let name = self.fill(name);
            self.pending
                .add(name.trim_start_matches(':'), &mut self.plan);
        }
    }

    fn add_command(&mut self, command: Node<'_>, folder: Option<&str>, depth: usize) {
        // An alias can make a command hold itself.
        if depth > MAX_DEPTH || !self.plan.can_afford(WORK_OF_A_NAME + command.size()) {
            return;
        }
        if let Some(text) = command.text() {
            let mut text = self.fill(text);
            if let Some(folder) = folder {
                text = format!("cd {} && {{ {text}\n}}", quoted(&self.fill(folder)));
            }
            self.plan.add(self.file, command.line(), text);
        } else if let Some(name) = command.get("task") {
            self.add_variables(command.get("vars"));
            self.add_call(name);
        } else if let Some(inner) = command.get("cmd").or(command.get("defer")) {
            self.add_command(inner, folder, depth + 1);
        }
    }

    fn fill(&mut self, text: &str) -> String {
        if !self.plan.can_afford(text.len()) {
            return String::new();
        }
        fill_braces(text, |expression| {
            let (name, default) = match expression.split_once("| default") {
                Some((name, default)) => (name, Some(default.trim().trim_matches('"'))),
                None => (expression, None),
            };
            let value = self.variables.get(name.trim().strip_prefix('.')?);
            let value = value.map(String::as_str).or(default)?;
            self.plan.can_afford(value.len()).then(|| value.into())
        })
    }
}
