//! The audience, title and text of a pull request, a comment, a mail or a chat message.

use serde_json::Value;

use super::Inspection;
use crate::base::{cut, join};
use crate::platform::project::{Tree, read_text, resolve};
use crate::records::{Topic, mask_prose};
use crate::rules::policy::{Category, Fact};
use crate::tagger::{
    Call, EffectKind, ParsedCommand, Tagged, TaggedEffect, UNKNOWN, has_private_name,
};

const MAX_TEXT_CHARS: usize = 2000;
const MAX_FILE_BYTES: usize = 64 << 10;

const FORGES: &[&str] = &["gh", "glab", "hub", "tea"];
const TITLE_OPTIONS: &[&str] = &["--title", "--subject"];
const TEXT_OPTIONS: &[&str] = &[
    "--body",
    "--message",
    "--notes",
    "--description",
    "--text",
    "--comment",
];
const DATA_OPTIONS: &[&str] = &["-d", "--data", "--data-raw", "--data-binary", "--json"];
const AUDIENCE_OPTIONS: &[&str] = &["--to", "--channel", "--reviewer", "--mail-rcpt"];

/// The names that tools and chat services give these parts.
const AUDIENCE_KEYS: &[&str] = &[
    "to",
    "cc",
    "bcc",
    "recipient",
    "recipients",
    "channel",
    "channel_id",
    "chat_id",
    "owner",
    "repo",
    "team",
];
const TITLE_KEYS: &[&str] = &["title", "subject"];
const TEXT_KEYS: &[&str] = &[
    "body",
    "text",
    "message",
    "content",
    "comment",
    "description",
];

#[derive(Default)]
struct Message {
    audience: Vec<String>,
    title: Option<String>,
    text: Option<String>,
}

pub fn add(inspection: &mut Inspection, call: &Call, tagged: &Tagged, tree: &Tree) {
    let mut seen = Vec::new();
    for tagged_effect in tagged
        .effects
        .iter()
        .filter(|tagged| is_read_by_people(tagged))
    {
        let parsed = tagged_effect.effect.source.parsed;
        if seen.contains(&parsed) || seen.len() > super::MAX_LINES {
            continue;
        }
        seen.push(parsed);
        let mut message = match (parsed.and_then(|index| tagged.commands.get(index)), call) {
            (Some(command), _) => of_command(command, tree),
            (None, Call::Mcp { arguments, .. } | Call::HostTool { arguments, .. }) => {
                of_arguments(arguments)
            }
            (None, _) => continue,
        };
        if message.title.is_none() && message.text.is_none() {
            continue;
        }
        if message.audience.is_empty() {
            message.audience = hosts_of(parsed, tagged);
        }
        let audience = Some(join(&message.audience, ", ")).filter(|all| !all.is_empty());
        for (topic, part) in [
            (Topic::To, audience),
            (Topic::Title, message.title),
            (Topic::Says, message.text),
        ] {
            if let Some(text) = part {
                let masked = mask_prose(text.trim()).replace(UNKNOWN, "$");
                inspection.say(topic, cut(&masked, MAX_TEXT_CHARS));
            }
        }
    }
}

fn is_read_by_people(tagged: &TaggedEffect) -> bool {
    let is_push = matches!(tagged.effect.kind, EffectKind::Pushes { .. });
    !is_push && (tagged.earns(Category::ContactPeople) || tagged.earns(Category::Publish))
}

fn of_command(command: &ParsedCommand, tree: &Tree) -> Message {
    if let Some(data) = command.option(DATA_OPTIONS)
        && !FORGES.contains(&command.name.as_str())
    {
        let mut message = serde_json::from_str(data)
            .map(|json| of_arguments(&json))
            .unwrap_or_default();
        message.text.get_or_insert(data.into());
        return message;
    }
    let mut message = Message {
        audience: command
            .option(AUDIENCE_OPTIONS)
            .map(String::from)
            .into_iter()
            .collect(),
        title: command.option(TITLE_OPTIONS).map(String::from),
        text: command
            .option(TEXT_OPTIONS)
            .map(String::from)
            .or(command.input.clone()),
    };
    if FORGES.contains(&command.name.as_str()) {
        complete_for_forge(&mut message, command, tree);
    } else if command.name.contains("mail") || command.name.contains("mutt") {
        let addresses = command.operands.iter().filter(|word| word.contains('@'));
        message.audience.extend(addresses.cloned());
        message.title = message.title.or(command.option(&["-s"]).map(String::from));
    }
    message
}

fn complete_for_forge(message: &mut Message, command: &ParsedCommand, tree: &Tree) {
    let repository = command
        .option(&["--repo", "-R"])
        .unwrap_or("the repository");
    message
        .audience
        .insert(0, format!("everyone who can see {repository}"));
    if let Some(title) = command.option(&["-t"]) {
        message.title = Some(title.into());
    }
    // `gh api` gives its fields as `-f body=TEXT`.
    let field = command
        .words
        .iter()
        .find_map(|word| word.strip_prefix("body="));
    if let Some(text) = command.option(&["-b"]).or(field) {
        message.text = Some(text.into());
    } else if let Some(file) = command.option(&["--body-file", "--notes-file", "-F"])
        && file != "-"
    {
        message.text =
            Some(text_of_file(file, tree).unwrap_or_else(|| format!("what is in {file}")));
    } else if command.words.iter().any(|word| word.starts_with("--fill")) {
        message.text.get_or_insert("what its commits say".into());
    }
}

fn text_of_file(typed: &str, tree: &Tree) -> Option<String> {
    let path = resolve(&tree.root.join(typed));
    // An agent could otherwise have a secret copied into the ledger by naming its file here.
    if has_private_name(&path) || !path.starts_with(&tree.root) || !path.is_file() {
        return None;
    }
    read_text(&path, MAX_FILE_BYTES).ok()
}

fn of_arguments(arguments: &Value) -> Message {
    let mut message = Message::default();
    for (key, value) in arguments.as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => join(items.iter().filter_map(Value::as_str).take(20), ", "),
            _ => continue,
        };
        if AUDIENCE_KEYS.contains(&key.as_str()) {
            message.audience.push(if key == "to" {
                text
            } else {
                format!("{key} {text}")
            });
        } else if TITLE_KEYS.contains(&key.as_str()) {
            message.title = Some(text);
        } else if TEXT_KEYS.contains(&key.as_str()) {
            message.text = Some(text);
        }
    }
    message
}

/// The hosts that one parsed command reaches.
pub fn hosts_of(parsed: Option<usize>, tagged: &Tagged) -> Vec<String> {
    let mut hosts = Vec::new();
    for tagged_effect in &tagged.effects {
        for fact in &tagged_effect.facts {
            if let Fact::Domain(host) = fact
                && tagged_effect.effect.source.parsed == parsed
                && hosts.len() < super::MAX_NAMED
                && !hosts.contains(host)
            {
                hosts.push(host.clone());
            }
        }
    }
    hosts
}
