//! The scripts in package.json, composer.json and deno.json, and the members of a workspace.

use serde_json::Value;

use super::yaml::Document;
use super::{Pending, Plan, quoted};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Npm,
    Composer,
    Deno,
}

impl Format {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Npm => "package.json",
            Self::Composer => "composer.json",
            Self::Deno => "deno.json",
        }
    }

    fn key(self) -> &'static str {
        match self {
            Self::Npm | Self::Composer => "scripts",
            Self::Deno => "tasks",
        }
    }
}

pub struct Manifest {
    format: Format,
    text: String,
    json: Value,
}

impl Manifest {
    /// A broken file has no scripts, so that each is judged by its name.
    pub fn parse(format: Format, text: &str) -> Self {
        Self {
            format,
            text: text.into(),
            json: serde_json::from_str(text).unwrap_or_default(),
        }
    }

    pub fn package_name(&self) -> Option<&str> {
        self.json.get("name")?.as_str()
    }

    pub fn script_names(&self) -> impl Iterator<Item = &String> + Clone {
        let scripts = self.json.get(self.format.key()).and_then(Value::as_object);
        scripts.into_iter().flat_map(|scripts| scripts.keys())
    }

    pub fn has_script(&self, name: &str) -> bool {
        self.script(name).is_some()
    }

    fn script(&self, name: &str) -> Option<&Value> {
        self.json.get(self.format.key())?.get(name)
    }

    /// The patterns for the folders of the workspace's members.
    pub fn workspaces(&self) -> Vec<String> {
        let Some(workspaces) = self.json.get("workspaces") else {
            return Vec::new();
        };
        let patterns = strings(workspaces.get("packages").unwrap_or(workspaces));
        patterns.into_iter().map(String::from).collect()
    }

    /// `arguments` are added to the end of the script, and not to those that run before and after it.
    pub fn plan(&self, name: &str, arguments: &[String]) -> Plan {
        let mut plan = Plan::default();
        let mut pending = Pending::default();
        if self.format == Format::Npm {
            for stage in ["pre", "", "post"] {
                pending.add(&format!("{stage}{name}"), &mut plan);
            }
        } else {
            pending.add(name, &mut plan);
        }
        while let Some(next) = pending.take() {
            let arguments = if next == name { arguments } else { &[] };
            self.add_script(&next, arguments, &mut pending, &mut plan);
        }
        plan
    }

    fn add_script(&self, name: &str, arguments: &[String], pending: &mut Pending, plan: &mut Plan) {
        let Some(script) = self.script(name) else {
            return;
        };
        // Finding the line takes a search through the whole file.
        if !plan.can_afford(self.text.len() / 16) {
            return;
        }
        let line = self.line_of(name);
        for needed in script.get("dependencies").map(strings).unwrap_or_default() {
            pending.add(needed, plan);
        }
        for command in strings(script.get("command").unwrap_or(script)) {
            let mut text = command.to_owned();
            // In composer.json, `@php x` runs PHP and `@test` runs another script.
            if self.format == Format::Composer
                && let Some(reference) = command.strip_prefix('@')
            {
                let first_word = reference.split(' ').next().unwrap_or_default();
                if self.has_script(first_word) {
                    pending.add(first_word, plan);
                    continue;
                }
                text = reference.into();
            }
            for argument in arguments {
                text.push(' ');
                text.push_str(&quoted(argument));
            }
            plan.add(self.format.file_name(), line, text);
            if plan.is_cut() {
                return;
            }
        }
    }

    fn line_of(&self, name: &str) -> usize {
        let section = self.key_position(self.format.key(), 0).unwrap_or(0);
        let position = self.key_position(name, section).unwrap_or(section);
        let before = self.text.get(..position).unwrap_or_default();
        before.matches('\n').count() + 1
    }

    fn key_position(&self, key: &str, from: usize) -> Option<usize> {
        let key = Value::from(key).to_string();
        let text = self.text.get(from..)?;
        for (offset, _) in text.match_indices(&key) {
            if text
                .get(offset + key.len()..)?
                .trim_start()
                .starts_with(':')
            {
                return Some(from + offset);
            }
        }
        None
    }
}

/// The patterns in pnpm-workspace.yaml.
pub fn pnpm_workspaces(text: &str) -> Vec<String> {
    let document = Document::parse(text);
    let Some(packages) = document.root().and_then(|root| root.get("packages")) else {
        return Vec::new();
    };
    let patterns = packages.items().filter_map(|item| item.text());
    patterns.map(String::from).collect()
}

/// One string, or a list of them.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}
