//! What a call does that no copy covers: to a database, a cloud or another service, with money, or with a secret.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::file_lines::shown_path;
use super::messages::hosts_of;
use super::{Inspection, MAX_LINES, MAX_NAMED};
use crate::base::{join, on_one_line};
use crate::platform::project::{Tree, read_text};
use crate::records::{StakeLine, Topic, mask_prose, mask_secrets};
use crate::rules::policy::{Category, Fact};
use crate::tagger::{
    Call, EffectKind, ParsedCommand, Server, SqlEffect, Tagged, TaggedEffect, UNKNOWN,
};

const MAX_STATEMENT_CHARS: usize = 400;
const MAX_ARGUMENT_CHARS: usize = 80;
const MAX_KUBECONFIG_BYTES: usize = 1 << 20;

const KUBERNETES_CLIENTS: &[&str] = &["kubectl", "helm", "oc", "flux", "helmfile"];
/// The options by which tools choose what they act on, each with its name on the screen.
const TARGET_OPTIONS: &[(&str, &[&str])] = &[
    ("context", &["--context", "--kube-context"]),
    ("namespace", &["--namespace"]),
    ("profile", &["--profile"]),
    ("account", &["--account", "--subscription"]),
    ("project", &["--project", "--project-ref"]),
    ("region", &["--region"]),
    ("app", &["--app"]),
    ("environment", &["--env", "--environment", "--stage"]),
    ("stack", &["--stack"]),
];

pub fn add(inspection: &mut Inspection, call: &Call, tagged: &Tagged, tree: &Tree) {
    // A push and a message have said what they do already.
    let has_message = inspection.lines.iter().any(|line| line.topic == Topic::To);
    let mut described = BTreeSet::new();
    for tagged_effect in &tagged.effects {
        if matches!(tagged_effect.effect.kind, EffectKind::Pushes { .. }) {
            described.insert(tagged_effect.effect.source.parsed);
        }
    }
    for tagged_effect in &tagged.effects {
        let effect = &tagged_effect.effect;
        if let Some(why) = why_it_lasts(tagged_effect) {
            inspection.lasting_effect.get_or_insert(why);
        }
        if tagged_effect.earns(Category::AccessPrivateData) {
            inspection.say(Topic::Reads, name_of_secret(tagged_effect, tree));
        }
        match &effect.kind {
            EffectKind::Sql(sql) if !tagged_effect.facts.is_empty() => {
                add_sql(inspection, sql, tagged_effect)
            }
            EffectKind::File(_) | EffectKind::Git(_) => {}
            _ if acts_elsewhere(tagged_effect) && described.len() <= MAX_LINES => {
                let is_new = described.insert(effect.source.parsed);
                let command = effect
                    .source
                    .parsed
                    .and_then(|index| tagged.commands.get(index));
                match command {
                    Some(command) if is_new && !has_message => {
                        add_command(inspection, command, tagged_effect, tagged);
                    }
                    None if is_new && !has_message => add_tool(inspection, call),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    if let Some(amount) = tagged.action.step.amount {
        inspection.say(Topic::Spends, amount);
    }
}

fn acts_elsewhere(tagged: &TaggedEffect) -> bool {
    [
        Category::Delete,
        Category::Send,
        Category::Publish,
        Category::Spend,
    ]
    .into_iter()
    .any(|category| tagged.earns(category))
}

fn why_it_lasts(tagged: &TaggedEffect) -> Option<&'static str> {
    match &tagged.effect.kind {
        EffectKind::File(file) if !file.is_elsewhere => None,
        EffectKind::Git(_) => None,
        EffectKind::Sql(_) => Some("no copy of a database is kept"),
        _ if tagged.earns(Category::Delete) => Some("what it removes is no local file"),
        _ if tagged.earns(Category::Spend) => Some("money that is spent cannot be taken back"),
        _ if acts_elsewhere(tagged) || tagged.earns(Category::ContactPeople) => {
            Some("what is sent cannot be taken back")
        }
        _ if tagged
            .facts
            .iter()
            .any(|fact| matches!(fact, Fact::Unsure(_))) =>
        {
            Some("not all that it does could be checked")
        }
        _ => None,
    }
}

fn name_of_secret(tagged: &TaggedEffect, tree: &Tree) -> String {
    match &tagged.effect.kind {
        EffectKind::File(file) => shown_path(&file.path, tree)
            .to_string_lossy()
            .replace(UNKNOWN, "$"),
        _ => format!("secrets, through `{}`", tagged.effect.source.program),
    }
}

fn add_sql(inspection: &mut Inspection, sql: &SqlEffect, tagged: &TaggedEffect) {
    if sql.statement.is_empty() {
        let program = &tagged.effect.source.program;
        if tagged.earns(Category::Delete) {
            inspection.say(Topic::Loses, format!("the rows that `{program}` removes"));
        } else {
            inspection.say(Topic::Runs, program);
        }
    } else {
        let statement = mask_prose(&sql.statement).replace(UNKNOWN, "$");
        inspection.say(Topic::Runs, on_one_line(&statement, MAX_STATEMENT_CHARS));
    }
    let server = match &sql.server {
        Server::Local => "a database whose host the call does not name, or on this machine",
        Server::Named(host) => host,
        Server::Unknown => "a hosted database",
    };
    inspection.say(Topic::On, server);
}

fn add_command(
    inspection: &mut Inspection,
    command: &ParsedCommand,
    tagged_effect: &TaggedEffect,
    tagged: &Tagged,
) {
    let words = shell_words::join(std::iter::once(&command.name).chain(&command.words));
    let masked = mask_secrets(&words).replace(UNKNOWN, "$");
    inspection.say(Topic::Runs, on_one_line(&masked, MAX_STATEMENT_CHARS));

    let mut targets = hosts_of(tagged_effect.effect.source.parsed, tagged);
    for (name, options) in TARGET_OPTIONS {
        // To `docker run`, `--env` gives a variable, whose value may be a secret.
        if let Some(value) = command.option(options).filter(|value| !value.contains('=')) {
            targets.push(format!("{name} {value}"));
        }
    }
    targets.extend(implied_targets(command));
    if !targets.is_empty() {
        inspection.say(Topic::On, join(targets, " · ").replace(UNKNOWN, "$"));
    }
}

/// What the command acts on without saying so, which is where an accident with production begins.
fn implied_targets(command: &ParsedCommand) -> Vec<String> {
    let mut targets = Vec::new();
    if KUBERNETES_CLIENTS.contains(&command.name.as_str()) {
        if command.option(&["--context", "--kube-context"]).is_none()
            && let Some(context) = current_kubernetes_context(command)
        {
            targets.push(format!("context {context}, the current one"));
        }
        targets.extend(
            command
                .option(&["-n"])
                .map(|namespace| format!("namespace {namespace}")),
        );
    }
    if command.name == "aws" && command.option(&["--profile"]).is_none() {
        let profile = variable("AWS_PROFILE", command).unwrap_or_else(|| "default".into());
        targets.push(format!("profile {profile}"));
    }
    targets
}

fn variable(name: &str, command: &ParsedCommand) -> Option<String> {
    match command.variable(name) {
        Some(value) => Some(value.into()),
        None => std::env::var(name).ok(),
    }
}

fn current_kubernetes_context(command: &ParsedCommand) -> Option<String> {
    let named = command.option(&["--kubeconfig"]).map(String::from);
    let file: PathBuf = match named.or_else(|| variable("KUBECONFIG", command)) {
        Some(list) => std::env::split_paths(&list).next()?,
        None => std::env::home_dir()?.join(".kube/config"),
    };
    if !file.is_absolute() || !file.is_file() {
        return None;
    }
    let config = read_text(&file, MAX_KUBECONFIG_BYTES).ok()?;
    let context = config
        .lines()
        .find_map(|line| line.strip_prefix("current-context:"))?;
    Some(context.trim().trim_matches(['"', '\'']).into())
}

fn add_tool(inspection: &mut Inspection, call: &Call) {
    let (Call::Mcp { .. } | Call::HostTool { .. }, (label, Some(whole))) = (call, call.shown())
    else {
        return;
    };
    let mut line = StakeLine::new(Topic::Runs, label);
    let start: String = whole
        .chars()
        .take(MAX_NAMED * MAX_STATEMENT_CHARS)
        .collect();
    for argument in mask_prose(&start).lines().skip(1).take(MAX_NAMED) {
        line.items.push(on_one_line(argument, MAX_ARGUMENT_CHARS));
    }
    inspection.add_line(line);
}
