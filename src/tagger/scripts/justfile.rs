//! The recipes in a justfile.

use std::collections::HashMap;

use super::{MAX_DEPTH, Pending, Plan, fill_braces};

#[derive(Default)]
struct Recipe<'a> {
    /// As written: `env='dev'`, `*rest`.
    parameters: Vec<&'a str>,
    needs: Vec<&'a str>,
    /// Each with its number.
    lines: Vec<(usize, &'a str)>,
}

#[derive(Default)]
struct Justfile<'a> {
    recipes: HashMap<&'a str, Recipe<'a>>,
    first_recipe: Option<&'a str>,
    aliases: HashMap<&'a str, &'a str>,
    /// Each with its expression.
    variables: HashMap<&'a str, &'a str>,
}

/// `words` are `NAME=value` settings, and then the names of recipes, each followed by its arguments.
pub fn plan(file: &str, text: &str, words: &[String]) -> Plan {
    let justfile = Justfile::parse(text);
    let mut plan = Plan::default();
    let mut pending = Pending::default();
    let mut given = HashMap::new();
    let mut words = words.iter().peekable();
    while let Some((name, value)) = words.peek().and_then(|word| word.split_once('=')) {
        given.insert(name, value.to_owned());
        words.next();
    }
    if words.peek().is_none()
        && let Some(first) = justfile.first_recipe
    {
        pending.add(first, &mut plan);
    }
    while let Some(word) = words.next() {
        let name = justfile.aliases.get(word.as_str()).copied().unwrap_or(word);
        let Some(recipe) = justfile.recipes.get(name) else {
            plan.missing.push(word.clone());
            continue;
        };
        pending.add(name, &mut plan);
        for parameter in &recipe.parameters {
            let is_list = parameter.starts_with(['*', '+']);
            let count = if is_list { usize::MAX } else { 1 };
            let values: Vec<&str> = words.by_ref().take(count).map(String::as_str).collect();
            if values.is_empty() {
                break;
            }
            given.insert(parameter_name(parameter), values.join(" "));
        }
    }
    while let Some(name) = pending.take() {
        if let Some(recipe) = justfile.recipes.get(name.as_str()) {
            for needed in &recipe.needs {
                pending.add(needed, &mut plan);
            }
            justfile.add_recipe(file, recipe, &given, &mut plan);
        }
    }
    plan
}

impl<'a> Justfile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut justfile = Self::default();
        let mut current = None;
        for (number, line) in (1..).zip(text.lines()) {
            if line.starts_with([' ', '\t']) {
                if let Some(recipe) = current.and_then(|name| justfile.recipes.get_mut(name)) {
                    recipe.lines.push((number, line.trim_start()));
                }
            } else if !line.is_empty() && !line.starts_with(['#', '[']) {
                current = justfile.add_item(line);
            }
        }
        justfile
    }

    /// Returns the name of the recipe that the line starts, if it starts one.
    fn add_item(&mut self, line: &'a str) -> Option<&'a str> {
        let (head, tail) = split_at_colon(line)?;
        if let Some(value) = tail.strip_prefix('=') {
            let name = head.split_whitespace().last()?;
            if head.starts_with("alias ") {
                self.aliases.insert(name, value.trim());
            } else {
                self.variables.insert(name, value.trim());
            }
            return None;
        }
        let mut words = head.split_whitespace();
        let name = words.next()?.trim_start_matches('@');
        self.first_recipe.get_or_insert(name);
        // A recipe may stand once for each operating system, and each version counts.
        let recipe = self.recipes.entry(name).or_default();
        recipe.parameters = words.collect();
        let needs = tail.split('#').next()?.split_whitespace();
        recipe
            .needs
            .extend(needs.map(|word| word.trim_matches(['(', ')'])));
        Some(name)
    }

    fn add_recipe(
        &self,
        file: &str,
        recipe: &Recipe<'a>,
        given: &HashMap<&str, String>,
        plan: &mut Plan,
    ) {
        let shebang = recipe
            .lines
            .first()
            .filter(|(_, line)| line.starts_with("#!"));
        if shebang.is_some_and(|(_, line)| !super::names_shell(line)) {
            return;
        }
        let mut start = None;
        let mut text = String::new();
        for (number, line) in &recipe.lines {
            let line = match start {
                None => line.trim_start_matches(['@', '-']),
                Some(_) => line,
            };
            let first_line = *start.get_or_insert(*number);
            text += &fill_braces(line, |expression| {
                let value = match given.get(expression) {
                    Some(value) => value.clone(),
                    None => self.value_of(default_of(recipe, expression, plan), 0)?,
                };
                plan.can_afford(value.len()).then_some(value)
            });
            text.push('\n');
            // With a shebang the recipe is one script. Otherwise each line has a shell of its own.
            if shebang.is_none() && !line.ends_with('\\') {
                plan.add(file, first_line, std::mem::take(&mut text));
                start = None;
            }
        }
        plan.add(file, start.unwrap_or_default(), text);
    }

    fn value_of(&self, expression: &str, depth: usize) -> Option<String> {
        if depth > MAX_DEPTH {
            return None;
        }
        for quote in ['"', '\'', '`'] {
            if let Some((inside, rest)) = expression
                .strip_prefix(quote)
                .and_then(|opened| opened.split_once(quote))
                && (rest.is_empty() || rest.trim_start().starts_with('#'))
            {
                return Some(match quote {
                    '`' => format!("$({inside})"),
                    _ => inside.into(),
                });
            }
        }
        match expression {
            "justfile_directory()" | "justfile_dir()" => Some("$PWD".into()),
            "just_executable()" => Some("just".into()),
            name => self.value_of(self.variables.get(name)?, depth + 1),
        }
    }
}

/// The expression that gives a parameter its default, or else the name itself.
fn default_of<'a>(recipe: &Recipe<'a>, name: &'a str, plan: &mut Plan) -> &'a str {
    if !plan.can_afford(recipe.parameters.len()) {
        return name;
    }
    let mut parameters = recipe.parameters.iter();
    match parameters.find(|parameter| parameter_name(parameter) == name) {
        Some(parameter) => match parameter.split_once('=') {
            Some((_, default)) => default,
            None if parameter.starts_with('*') => "''",
            None => name,
        },
        None => name,
    }
}

fn parameter_name(parameter: &str) -> &str {
    let name = parameter.split('=').next().unwrap_or(parameter);
    name.trim_start_matches(['*', '+', '$'])
}

/// At the first colon that is not in quotes, as in `serve url='http://x': build`.
fn split_at_colon(line: &str) -> Option<(&str, &str)> {
    let mut quote = None;
    for (index, letter) in line.char_indices() {
        match (quote, letter) {
            (None, ':') => return Some((line.get(..index)?, line.get(index + 1..)?)),
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
    }
    None
}
