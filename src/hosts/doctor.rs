//! Whether a host is really guarded. Installed does not mean running.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::connect::{TAIL, our_program};
use super::{Event, Host, Level};
use crate::owner::{Owner, OwnerError};
use crate::policy::wire;
use crate::project::{FileError, MAX_INPUT_BYTES, read_text};
use crate::record::Time;
use crate::system;
use crate::words::Keyword;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Health {
    pub host: Host,
    /// Whether there is any sign of the host on this machine.
    pub found: bool,
    /// Whether the owner connected it, whatever became of that since.
    pub connected: bool,
    pub guarded: bool,
    pub problems: Vec<Problem>,
    pub last_call: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Problem {
    pub what: String,
    pub remedy: String,
}

impl Problem {
    pub(super) fn new(what: impl ToString, remedy: impl ToString) -> Self {
        Self { what: what.to_string(), remedy: remedy.to_string() }
    }
}

/// Our hook, as it stands in a host's config.
pub(super) struct Installed<'a> {
    pub root: &'a Path,
    pub file: &'a Path,
    /// Its group, and its place in that.
    pub position: (usize, usize),
}

/// A missing file is an empty one.
pub(super) fn read_json(path: &Path) -> Result<Value, FileError> {
    match read_text(path, MAX_INPUT_BYTES) {
        Err(why) if why.is_missing() => Ok(Value::Null),
        text => wire::from_text(&text?).map_err(|why| FileError::content(path, why)),
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders)
        .map(|folder| folder.join(program))
        .chain([program.into()])
        .find(|path| system::is_executable(path))
}

/// For the project whose working tree is `root`.
pub fn examine(owner: &Owner, host: Host, root: &Path) -> Result<Health, OwnerError> {
    let (mut problems, mut working, mut broken, mut connected) = (Vec::new(), 0, Vec::new(), false);
    let reconnect = format!("run `alignment connect {host}`");
    for file in [Level::Project(root), Level::User].map(|level| host.hooks_file(level)) {
        let was_connected = owner.store.was_connected(host.name(), &file)?;
        let config = read_json(&file).unwrap_or_else(|why| {
            problems.push(Problem::new(why, "mend it: the host may skip the whole file"));
            Value::Null
        });
        problems.extend(malformed(&config).map(|entry| {
            Problem::new(
                format!("{}: `{entry}` is malformed, which can switch off every hook in the file", file.display()),
                "mend or remove that entry",
            )
        }));
        let found = ours(host, &config);
        connected |= was_connected || found.is_some();
        let own = match found {
            Some((position, group, hook)) => {
                let obstacles = (host.dialect().obstacles)(&Installed { root, file: &file, position });
                faults(host, group, hook)
                    .into_iter()
                    .map(|what| Problem::new(what, &reconnect))
                    .chain(obstacles)
                    .collect()
            }
            None if was_connected => {
                vec![Problem::new(format!("the hook is gone from {}", file.display()), &reconnect)]
            }
            None => continue,
        };
        working += usize::from(own.is_empty());
        broken.extend(own);
    }
    match (connected, working) {
        (false, _) => problems.push(Problem::new("it is not connected", &reconnect)),
        (true, 0) => problems.extend(broken),
        _ if owner.project_around(root)?.layers.is_empty() => {
            problems.push(Problem::new(
                "no ALIGNMENT.md applies here, so the hook says nothing",
                "run `alignment` to write one",
            ));
        }
        _ => {}
    }
    problems.dedup();
    let found = on_path(host.name()).is_some()
        || [Level::Project(root), Level::User].iter().any(|level| host.folder(*level).is_dir());
    Ok(Health {
        host,
        found,
        connected,
        guarded: problems.is_empty(),
        problems,
        last_call: owner.store.last_call(host.name(), root)?,
    })
}

fn items(value: Option<&Value>) -> impl Iterator<Item = (usize, &Value)> {
    value.and_then(Value::as_array).into_iter().flatten().enumerate()
}

fn ours(host: Host, config: &Value) -> Option<((usize, usize), &Value, &Value)> {
    let (event, _) = host.dialect().events.iter().find(|(_, event)| *event == Event::Before)?;
    items(config.get("hooks")?.get(event)).find_map(|(index, group)| {
        items(group.get("hooks"))
            .find(|(_, hook)| our_program(hook, host).is_some())
            .map(|(place, hook)| ((index, place), group, hook))
    })
}

fn faults(host: Host, group: &Value, hook: &Value) -> Vec<String> {
    let (program, usual) = (our_program(hook, host).unwrap_or_default(), (host.dialect().hook_fields)());
    let timeout = |hook: &Value| hook.get("timeout").and_then(Value::as_u64);
    let faults = [
        (on_path(&program).is_none(), format!("the hook's program {program} is missing")),
        (
            group.get("matcher").and_then(Value::as_str).is_some_and(|tools| !["", "*", ".*"].contains(&tools)),
            "a matcher keeps some tools from the hook".into(),
        ),
        (
            !hook.to_string().contains(TAIL.rsplit('"').next().unwrap_or(TAIL)),
            "a crash of the hook would let the call run".into(),
        ),
        (
            !(timeout(&usual)..Some(1 << 31)).contains(&timeout(hook)),
            "the host would not wait for an ask to be answered".into(),
        ),
    ];
    faults.into_iter().filter_map(|(applies, what)| applies.then_some(what)).collect()
}

/// The path of each hook entry, anyone's, that a host would choke on.
fn malformed(config: &Value) -> impl Iterator<Item = String> {
    let events = config.get("hooks").and_then(Value::as_object).into_iter().flatten();
    events.flat_map(|(event, groups)| {
        items(Some(groups)).filter_map(move |(index, group)| {
            let is_hook = |hook: &Value| {
                hook.get("type")
                    .is_some_and(|kind| kind != "command" || hook.get("command").is_some_and(Value::is_string))
            };
            let part = match (group.get("matcher"), group.get("hooks").and_then(Value::as_array)) {
                (Some(matcher), _) if !matcher.is_string() => "matcher",
                (_, Some(hooks)) if hooks.iter().all(is_hook) => return None,
                _ => "hooks",
            };
            Some(format!("hooks.{event}[{index}].{part}"))
        })
    })
}
