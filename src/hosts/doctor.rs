//! Whether a host is really guarded. Installed does not mean running, so only a call that arrived proves it.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::hooks::{InstalledHook, Layout, installed_hooks, read_hooks_file};
use super::line::Line;
use super::settings::{items, value_at};
use super::{Host, Level, local};
use crate::base::Keyword;
use crate::platform::project::Tree;
use crate::platform::system;
use crate::records::Time;
use crate::services::owner::{Owner, OwnerError};

/// Gemini CLI counts in milliseconds, and ends a hook at once if its timeout does not fit in 31 bits.
const TIMEOUT_LIMIT: u64 = 1 << 31;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Nothing is wrong, and a call has arrived since the host's settings last changed.
    Guarded,
    /// Nothing is known to be wrong, but hosts also skip a hook for reasons that we cannot see.
    NotSeenWorking,
    NotGuarded,
    NotConnected,
    NotFound,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::Guarded => "guarded",
            Self::NotSeenWorking => "set up, not seen working",
            Self::NotGuarded | Self::NotConnected => "not guarded",
            Self::NotFound => "not found on this machine",
        }
    }

    pub fn is_set_up(self) -> bool {
        matches!(self, Self::Guarded | Self::NotSeenWorking)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Health {
    pub host: Host,
    pub state: State,
    /// Whether there is any sign of the host on this machine.
    pub found: bool,
    /// Whether the owner connected it, whatever became of that since.
    pub connected: bool,
    pub guarded: bool,
    /// What keeps it from being guarded.
    pub problems: Vec<Problem>,
    /// What is worth mending, though the guard does not depend on it.
    pub warnings: Vec<Problem>,
    pub last_call: Option<Time>,
}

impl Health {
    /// All that there is to do, the most pressing first.
    pub fn advice(&self) -> Vec<Problem> {
        let mut advice = self.problems.clone();
        if self.state == State::NotSeenWorking {
            let what = "no call has come since its settings last changed";
            advice.push(Problem::new(what, self.host.profile().if_unseen));
        }
        advice.extend(self.warnings.iter().cloned());
        advice
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Problem {
    pub what: String,
    pub remedy: String,
}

impl Problem {
    pub(super) fn new(what: impl ToString, remedy: impl ToString) -> Self {
        Self {
            what: what.to_string(),
            remedy: remedy.to_string(),
        }
    }
}

/// Our hook, as it stands in a host's settings.
pub(super) struct Installed<'a> {
    pub tree: &'a Tree,
    pub file: &'a Path,
    pub settings: &'a Value,
    /// Its group, and its place in that.
    pub position: (usize, usize),
}

/// Whether the owner connected the host for this project. It reads none of the host's files.
pub fn was_connected(owner: &Owner, host: Host, tree: &Tree) -> Result<bool, OwnerError> {
    let recorded = owner.connections(host.name())?;
    let has_file = host
        .levels(tree)
        .iter()
        .any(|level| recorded.contains(&host.hooks_file(*level)));
    Ok(has_file || recorded.contains(&tree.main))
}

/// The hosts on this machine that nobody has connected for the project around that folder.
pub fn unconnected(owner: &Owner, folder: &Path) -> Result<Vec<Host>, OwnerError> {
    let mut hosts = Vec::new();
    for &host in Host::ALL {
        if examine(owner, host, folder)?.state == State::NotConnected {
            hosts.push(host);
        }
    }
    Ok(hosts)
}

/// For the project around that folder.
pub fn examine(owner: &Owner, host: Host, folder: &Path) -> Result<Health, OwnerError> {
    let project = owner.project_around(folder)?;
    let tree = project.trees();
    let examination = Examination {
        owner,
        host,
        folder,
        tree: &tree,
        recorded: owner.connections(host.name())?,
    };

    let mut connected = false;
    let mut has_working_hook = false;
    let mut problems = Vec::new();
    let mut warnings = Vec::new();
    for level in host.levels(&tree) {
        match examination.hook_at(level) {
            HookStatus::Working => {
                connected = true;
                has_working_hook = true;
            }
            HookStatus::Broken(faults) => {
                connected = true;
                problems.extend(faults);
            }
            HookStatus::Absent(faults) => warnings.extend(faults),
        }
    }
    // One working hook is enough, whatever is wrong with another.
    if has_working_hook {
        warnings.append(&mut problems);
    }
    if !connected {
        problems.push(examination.needs_connect("it is not connected"));
    } else if has_working_hook && project.layers.is_empty() {
        let what = "no ALIGNMENT.md applies here, so the hook says nothing";
        problems.push(Problem::new(what, "run `alignment` to write one"));
    }
    problems.dedup();
    warnings.extend(examination.server_faults());
    if !host.profile().is_tested {
        warnings.push(Problem::new(
            "support for it is untested, and was built from its documentation",
            "try a call that your rules block before you rely on it",
        ));
    }

    let found = is_installed(host, &tree);
    let state = match (connected, problems.is_empty()) {
        (true, true) if examination.has_seen_call()? => State::Guarded,
        (true, true) => State::NotSeenWorking,
        (true, false) => State::NotGuarded,
        (false, _) if found => State::NotConnected,
        (false, _) => State::NotFound,
    };
    let last_call = owner.last_call(host.name(), &tree.root)?;
    Ok(Health {
        host,
        state,
        found,
        connected,
        guarded: state == State::Guarded,
        problems,
        warnings,
        last_call,
    })
}

/// What one of a host's files holds of our hook.
enum HookStatus {
    Working,
    Broken(Vec<Problem>),
    /// None is there and none is missed. With what else is wrong in the file.
    Absent(Vec<Problem>),
}

struct Examination<'a> {
    owner: &'a Owner,
    host: Host,
    folder: &'a Path,
    tree: &'a Tree,
    /// The files that should hold our hook, and the projects that rely on the user's file.
    recorded: Vec<PathBuf>,
}

impl Examination<'_> {
    fn hook_at(&self, level: Level<'_>) -> HookStatus {
        let file = self.host.hooks_file(level);
        let mut faults = Vec::new();
        let settings = match read_hooks_file(&file, self.host) {
            Ok(settings) => settings,
            Err(error) => {
                faults.push(Problem::new(
                    error,
                    "mend it: the host may skip the whole file",
                ));
                Value::Null
            }
        };
        if matches!(self.host.profile().layout, Layout::Grouped(_)) {
            faults.extend(malformed_hooks(&file, &settings));
        }

        let Some(hook) = installed_hooks(&settings, self.host).into_iter().next() else {
            let is_relied_on = level == Level::User && self.recorded.contains(&self.tree.main);
            if !is_relied_on && !self.recorded.contains(&file) {
                return HookStatus::Absent(faults);
            }
            faults.push(self.needs_connect(format!("the hook is gone from {}", file.display())));
            return HookStatus::Broken(faults);
        };
        faults.extend(self.reach_fault(level, &file));
        faults.extend(self.hook_faults(&hook));
        let installed = Installed {
            tree: self.tree,
            file: &file,
            settings: &settings,
            position: hook.position,
        };
        if !matches!(level, Level::Project(_)) {
            faults.extend((self.host.profile().obstacles)(&installed));
        }
        if faults.is_empty() {
            HookStatus::Working
        } else {
            HookStatus::Broken(faults)
        }
    }

    /// A hook that some sessions in the project never call.
    fn reach_fault(&self, level: Level<'_>, file: &Path) -> Option<Problem> {
        let missed = match level {
            Level::User => return None,
            Level::Project(_) => "a subfolder or a worktree",
            Level::Local(root) => {
                if local::is_read_everywhere(self.tree)
                    && !local::is_in_other_repository(self.folder, root)
                {
                    return None;
                }
                "some folders of this project, such as a repository inside it"
            }
        };
        Some(self.needs_connect(format!(
            "the hook in {} can be skipped in {missed}",
            file.display()
        )))
    }

    fn hook_faults(&self, hook: &InstalledHook) -> Vec<Problem> {
        let mut faults = self.line_faults("the hook", &hook.line);
        if hook
            .matcher
            .as_deref()
            .is_some_and(|tools| !["", "*", ".*"].contains(&tools))
        {
            faults.push(self.needs_connect("a matcher keeps some tools from the hook"));
        }
        if !hook.blocks_on_failure {
            faults.push(self.needs_connect("a crash of the hook would let the call run"));
        }
        let usual_timeout = value_at(&(self.host.profile().hook_fields)(), &["timeout"]).as_u64();
        if !(usual_timeout..Some(TIMEOUT_LIMIT)).contains(&hook.timeout) {
            faults.push(self.needs_connect("the host would not wait for an ask to be answered"));
        }
        faults
    }

    fn line_faults(&self, name: &str, line: &Line) -> Vec<Problem> {
        let mut faults = Vec::new();
        if !is_program(&line.program) {
            faults
                .push(self.needs_connect(format!("{name}'s program {} is missing", line.program)));
        } else if line.runs_outdated_hook() {
            faults.push(self.needs_connect(format!(
                "{name}'s program {} is from another release",
                line.program
            )));
        }
        if let Some(home) = line.home()
            && !home.is_same_as(&self.owner.home)
        {
            faults.push(self.needs_connect(format!(
                "{name} points at another store or config ({} and {}), where you would not see its asks",
                home.store().display(),
                home.config_file().display()
            )));
        }
        faults
    }

    fn server_faults(&self) -> Vec<Problem> {
        let mut faults = Vec::new();
        for level in self.host.levels(self.tree) {
            let servers = self.host.servers(level);
            let Some(line) = servers.ours() else { continue };
            if matches!(level, Level::Project(_)) && line.names_this_machine() {
                let file = servers.file.display();
                faults.push(self.needs_connect(format!(
                    "{file} names a path of this machine, and git can share it"
                )));
            }
            faults.extend(self.line_faults("the MCP server", &line));
        }
        faults
    }

    /// Any change to the settings can switch the hook off unseen: by a fault in them, or by cancelling Codex's trust.
    fn has_seen_call(&self) -> Result<bool, OwnerError> {
        let mut files = (self.host.profile().switch_files)(self.tree);
        files.extend(
            self.host
                .levels(self.tree)
                .into_iter()
                .map(|level| self.host.hooks_file(level)),
        );
        let Some(changed) = files.iter().filter_map(|file| last_change(file)).max() else {
            return Ok(false);
        };
        self.owner
            .has_hook_call_since(self.host.name(), &self.tree.root, changed)
    }

    fn needs_connect(&self, what: impl ToString) -> Problem {
        Problem::new(what, format!("run `alignment connect {}`", self.host))
    }
}

/// Of the file, or of the link that leads to it. None if it is missing.
fn last_change(file: &Path) -> Option<Time> {
    let target = system::changed_at(&file.metadata().ok()?);
    let link = system::changed_at(&file.symlink_metadata().ok()?);
    let (seconds, nanoseconds) = target.max(link);
    Time::from_timestamp(seconds, nanoseconds.try_into().ok()?)
}

fn is_installed(host: Host, tree: &Tree) -> bool {
    // Copilot's folder in a project is `.github`, which says nothing by itself.
    let project_file = host.hooks_file(Level::Project(&tree.root));
    is_program(host.name())
        || project_file.parent().is_some_and(Path::is_dir)
        || host.folder(Level::User).is_dir()
}

fn is_program(name: &str) -> bool {
    system::is_on_path(name) || system::is_executable(name.as_ref())
}

/// Each hook entry, anyone's, that a host would choke on.
fn malformed_hooks(file: &Path, settings: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (index, group) in items(groups) {
            let Some(part) = malformed_part(group) else {
                continue;
            };
            let what = format!(
                "{}: `hooks.{event}[{index}].{part}` is malformed, which can switch off every hook in the file",
                file.display()
            );
            problems.push(Problem::new(what, "mend or remove that entry"));
        }
    }
    problems
}

fn malformed_part(group: &Value) -> Option<&'static str> {
    if group
        .get("matcher")
        .is_some_and(|matcher| !matcher.is_string())
    {
        return Some("matcher");
    }
    match group["hooks"].as_array() {
        Some(hooks) if hooks.iter().all(is_well_formed) => None,
        _ => Some("hooks"),
    }
}

fn is_well_formed(hook: &Value) -> bool {
    hook.get("type")
        .is_some_and(|kind| kind != "command" || hook["command"].is_string())
}
