//! Our hooks in a host's settings: finding them, putting them in and taking them out.

use std::path::Path;

use serde_json::{Value, json};

use super::json::{Dialect, Object, within};
use super::line::{Launch, Line};
use super::settings::{Edit, EditError, items, text_or_empty, value_at};
use super::{Event, Host};
use crate::platform::project::FileError;
use crate::rules::policy::wire;

/// How a host keeps its hooks.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// For each event a list of groups, each with a matcher and a list of hooks.
    Grouped(Dialect),
    /// For each event a list of hooks, in a file that has a `version`.
    Flat(Dialect),
    /// A program of ours that the host loads. This is its source, with an empty [`PLUGIN_COMMAND`].
    Plugin(&'static str),
}

/// Starts the line of a plugin that names the hook's words, as a JSON list.
const PLUGIN_COMMAND: &str = "const COMMAND = ";

/// Our hook for the event before a call, as it stands in a host's settings.
pub(super) struct InstalledHook {
    pub line: Line,
    /// Its group, and its place in that.
    pub position: (usize, usize),
    pub matcher: Option<String>,
    pub timeout: Option<u64>,
    pub blocks_on_failure: bool,
}

/// As the host reads the file. A plugin is its text, and a missing file is null.
pub(super) fn read_hooks_file(file: &Path, host: Host) -> Result<Value, FileError> {
    let text = text_or_empty(file)?;
    match host.profile().layout {
        Layout::Grouped(dialect) | Layout::Flat(dialect) => dialect
            .read(&text)
            .map_err(|error| FileError::content(file, error)),
        Layout::Plugin(_) => Ok(text.into()),
    }
}

/// Those in a file. One that cannot be read has none.
pub(super) fn hooks_in(file: &Path, host: Host) -> Vec<InstalledHook> {
    installed_hooks(&read_hooks_file(file, host).unwrap_or_default(), host)
}

pub(super) fn installed_hooks(settings: &Value, host: Host) -> Vec<InstalledHook> {
    let profile = host.profile();
    let before = profile
        .events
        .iter()
        .find(|(_, event)| *event == Event::Before);
    let listed = value_at(settings, &["hooks", before.map_or("", |(name, _)| name)]);
    let mut found = Vec::new();
    match profile.layout {
        Layout::Grouped(_) => {
            for (index, group) in items(listed) {
                for (place, hook) in items(&group["hooks"]) {
                    found.extend(installed(hook, &group["matcher"], (index, place), host));
                }
            }
        }
        Layout::Flat(_) => {
            for (index, hook) in items(listed) {
                found.extend(installed(hook, &hook["matcher"], (index, 0), host));
            }
        }
        Layout::Plugin(source) => {
            found.extend(installed_plugin(
                settings.as_str().unwrap_or_default(),
                source,
            ));
        }
    }
    found
}

fn installed(
    hook: &Value,
    matcher: &Value,
    position: (usize, usize),
    host: Host,
) -> Option<InstalledHook> {
    let line = Line::of_hook(hook, host)?;
    // Where the host has such a switch, only that blocks a call whose hook it had to kill.
    let wanted_switch = (host.profile().hook_fields)().get("failClosed").cloned();
    Some(InstalledHook {
        blocks_on_failure: line.blocks_on_failure()
            && hook.get("failClosed") == wanted_switch.as_ref(),
        line,
        position,
        matcher: matcher.as_str().map(String::from),
        timeout: hook["timeout"].as_u64(),
    })
}

fn installed_plugin(text: &str, source: &str) -> Option<InstalledHook> {
    let listed = text
        .lines()
        .find_map(|line| line.strip_prefix(PLUGIN_COMMAND))?;
    let words: Vec<String> = serde_json::from_str(listed).ok()?;
    let (program, arguments) = words.split_first()?;
    Some(InstalledHook {
        line: Line {
            program: program.clone(),
            arguments: arguments.to_vec(),
        },
        position: (0, 0),
        matcher: None,
        timeout: None,
        // A plugin that does not load is skipped without a word, and any edit may have that effect.
        blocks_on_failure: text == plugin_text(source, &words),
    })
}

fn plugin_text(source: &str, words: &[String]) -> String {
    let line = format!("{PLUGIN_COMMAND}{}", json!(words));
    source.replacen(&format!("{PLUGIN_COMMAND}[]"), &line, 1)
}

pub(super) fn edit_hooks(text: &str, host: Host, edit: Edit<'_>) -> Result<String, EditError> {
    match host.profile().layout {
        Layout::Grouped(dialect) => {
            dialect.edit(text, |settings| edit_events(settings, host, edit))
        }
        Layout::Flat(dialect) => dialect.edit(text, |settings| {
            if matches!(edit, Edit::Put(_)) {
                settings.entry("version").or_insert(json!(1));
            }
            edit_events(settings, host, edit)?;
            if settings.keys().eq(["version"]) {
                settings.clear();
            }
            Ok(())
        }),
        Layout::Plugin(source) => Ok(edit_plugin(text, source, host, edit)),
    }
}

fn edit_plugin(text: &str, source: &str, host: Host, edit: Edit<'_>) -> String {
    match (edit, installed_plugin(text, source)) {
        (Edit::Put(launch), _) => plugin_text(source, &launch.hook_words(host)),
        (_, Some(hook)) if !edit.spares(&hook.line) => String::new(),
        _ => text.into(),
    }
}

fn edit_events(settings: &mut Object, host: Host, edit: Edit<'_>) -> Result<(), EditError> {
    within(settings, "hooks", |events| {
        for (name, event) in host.profile().events {
            edit_event(events, name, *event, host, edit)?;
        }
        Ok(())
    })
}

fn edit_event(
    events: &mut Object,
    name: &str,
    event: Event,
    host: Host,
    edit: Edit<'_>,
) -> Result<(), EditError> {
    let mut to_place = match edit {
        Edit::Put(launch) => Some(hook_entry(launch, host, event)),
        Edit::Remove | Edit::RemoveMachinePaths => None,
    };
    let was_empty = events.get(name) == Some(&json!([]));
    let Some(listed) = events.entry(name).or_insert(json!([])).as_array_mut() else {
        return Err(EditError::Shape(format!("hooks.{name}"), "a list"));
    };
    if matches!(host.profile().layout, Layout::Grouped(_)) {
        listed.retain_mut(|group| edit_group(group, host, edit, &mut to_place));
        listed.extend(to_place.map(|hook| json!({ "hooks": [hook] })));
    } else {
        replace_ours(listed, host, edit, &mut to_place);
        listed.extend(to_place);
    }
    if listed.is_empty() && !was_empty {
        events.shift_remove(name);
    }
    Ok(())
}

/// Returns whether the group stays.
fn edit_group(group: &mut Value, host: Host, edit: Edit<'_>, to_place: &mut Option<Value>) -> bool {
    let sees_all_tools = group.get("matcher").is_none();
    let Some(hooks) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
        return true;
    };
    if hooks.is_empty() {
        return true;
    }
    if sees_all_tools {
        replace_ours(hooks, host, edit, to_place);
    } else {
        replace_ours(hooks, host, edit, &mut None);
    }
    !hooks.is_empty()
}

/// Our hook keeps its place, since Codex's trust in each goes by its position.
fn replace_ours(hooks: &mut Vec<Value>, host: Host, edit: Edit<'_>, to_place: &mut Option<Value>) {
    for hook in std::mem::take(hooks) {
        if Line::of_hook(&hook, host).is_none_or(|line| edit.spares(&line)) {
            hooks.push(hook);
        } else {
            hooks.extend(to_place.take());
        }
    }
}

fn hook_entry(launch: &Launch, host: Host, event: Event) -> Value {
    let entry = json!({ "type": "command", "command": launch.hook_command(host, event) });
    if event == Event::Before {
        wire::with(entry, (host.profile().hook_fields)())
    } else {
        entry
    }
}
