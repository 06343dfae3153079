//! Asks the real git about a repository, for a call that reaches a remote or removes files.
//!
//! Only git knows all of its ref formats, config files and includes. The commands used here read settings, refs
//! and the index: none runs a hook, a filter or a file monitor, or uses the network. Any failure means "not known".

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::MAX_INPUT_BYTES;
use crate::tagger::{GitConfig, GitFiles, Ref, Repository};

/// The time for all the questions about one call. A host lets the call run if our hook hangs.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Reading the index would otherwise start the file monitor that the repository names.
const INDEX_OPTIONS: &[&str] = &[
    "-c",
    "core.fsmonitor=",
    "-c",
    "core.hooksPath=/dev/null",
    "--no-optional-locks",
    "--git-dir=.git",
    "--work-tree=.",
];

/// A cache of git's answers, which lives for one call.
#[derive(Default)]
pub struct GitReader {
    time_used: Cell<Duration>,
    /// Settings that override the repository's own.
    overrides: Vec<(String, &'static str)>,
    configs: RefCell<HashMap<PathBuf, Option<GitConfig>>>,
    repositories: RefCell<HashMap<PathBuf, Option<Repository>>>,
}

struct Answer {
    exit_code: i32,
    bytes: Vec<u8>,
}

impl GitReader {
    /// For commands that compare files with the index, which would run the filters that the repository names.
    pub(super) fn without_filters(tree: &Path, time_limit: Duration) -> Option<Self> {
        let mut reader = Self::default();
        reader.time_used.set(TIME_LIMIT.saturating_sub(time_limit));
        let keys = reader.output(
            tree,
            &["config", "--list", "-z", "--name-only", "--includes"],
        )?;
        for key in keys.split('\0') {
            if key.starts_with("filter.") {
                let value = if key.ends_with(".required") {
                    "false"
                } else {
                    ""
                };
                reader.overrides.push((key.to_owned(), value));
            }
        }
        Some(reader)
    }

    /// What a command prints that is run at the root of a working tree. Names in it need not be Unicode.
    pub(super) fn bytes_in_tree(&self, tree: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
        let answer = self.ask(tree, &[INDEX_OPTIONS, arguments].concat())?;
        if answer.exit_code != 0 {
            return None;
        }
        Some(answer.bytes)
    }

    pub fn config(&self, folder: &Path) -> Option<GitConfig> {
        self.configs
            .borrow_mut()
            .entry(folder.into())
            .or_insert_with(|| self.read_config(folder))
            .clone()
    }

    pub fn repository(&self, folder: &Path) -> Option<Repository> {
        self.repositories
            .borrow_mut()
            .entry(folder.into())
            .or_insert_with(|| self.read_repository(folder))
            .clone()
    }

    /// `tree` is the root of a working tree.
    pub fn files(&self, tree: &Path) -> Option<GitFiles> {
        let command = [
            "ls-files",
            "-z",
            "-t",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        let listing = self.output(tree, &[INDEX_OPTIONS, &command].concat())?;
        Some(GitFiles::from_listing(&listing))
    }

    pub fn ignores_any(&self, tree: &Path, paths: &[PathBuf]) -> bool {
        // After `./`, git takes no name for an option or for a pathspec's magic.
        let paths: Vec<String> = paths
            .iter()
            .map(|path| format!("./{}", path.display()))
            .collect();
        let mut arguments = [INDEX_OPTIONS, &["check-ignore", "--no-index"]].concat();
        arguments.extend(paths.iter().map(String::as_str));
        self.output(tree, &arguments).is_some()
    }

    fn read_config(&self, folder: &Path) -> Option<GitConfig> {
        let listing = self.output(folder, &["config", "--list", "-z", "--includes"])?;
        Some(GitConfig::from_listing(&listing))
    }

    fn read_repository(&self, folder: &Path) -> Option<Repository> {
        let git_folder = folder.join(
            self.output(folder, &["rev-parse", "--git-common-dir"])?
                .trim_end_matches('\n'),
        );
        // Git still honours remotes that are defined by files in these folders, and the settings do not show them.
        if has_entries(&git_folder.join("remotes")) || has_entries(&git_folder.join("branches")) {
            return None;
        }
        let head = self.ask(folder, &["symbolic-ref", "--quiet", "HEAD"])?;
        let branch = match head.exit_code {
            0 => Some(
                String::from_utf8_lossy(&head.bytes)
                    .trim_end_matches('\n')
                    .strip_prefix("refs/heads/")?
                    .to_owned(),
            ),
            // HEAD is detached.
            1 => None,
            _ => return None,
        };
        let refs = self.read_refs(folder)?;
        Some(Repository {
            config: self.config(folder)?,
            branch,
            refs,
        })
    }

    fn read_refs(&self, folder: &Path) -> Option<Vec<Ref>> {
        let listing = self.output(folder, &["for-each-ref", "--format=%(refname) %(symref)"])?;
        let mut refs = Vec::new();
        for line in listing.lines() {
            let (name, target) = line.split_once(' ')?;
            let points_to = if target.is_empty() {
                None
            } else {
                Some(target.to_owned())
            };
            refs.push(Ref {
                name: name.to_owned(),
                points_to,
            });
        }
        Some(refs)
    }

    /// Returns what a git command printed, if it succeeded.
    fn output(&self, folder: &Path, arguments: &[&str]) -> Option<String> {
        let answer = self.ask(folder, arguments)?;
        if answer.exit_code != 0 {
            return None;
        }
        Some(String::from_utf8_lossy(&answer.bytes).into_owned())
    }

    /// Runs git within the time that this call has left.
    fn ask(&self, folder: &Path, arguments: &[&str]) -> Option<Answer> {
        let time_left = TIME_LIMIT.checked_sub(self.time_used.get())?;
        let started = Instant::now();
        let answer = run_within(self.command(folder, arguments), time_left);
        self.time_used.set(self.time_used.get() + started.elapsed());
        answer
    }

    fn command(&self, folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args(arguments)
            .current_dir(folder)
            // This variable redirects `git config` alone, and a push ignores it.
            .env_remove("GIT_CONFIG")
            .env("GIT_NO_LAZY_FETCH", "1");
        if !self.overrides.is_empty() {
            // Unlike `-c`, these variables can carry a key that has `=` in it.
            command
                .env_remove("GIT_CONFIG_PARAMETERS")
                .env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        }
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command
    }
}

fn has_entries(folder: &Path) -> bool {
    std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}

fn run_within(mut command: Command, time_limit: Duration) -> Option<Answer> {
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let stdout = child.stdout.take();
    let (sender, receiver) = mpsc::channel();
    // If the thread cannot start, the sender is dropped and the wait below ends at once.
    let _ = std::thread::Builder::new().spawn(move || sender.send(stdout.and_then(read_whole)));
    let bytes = receiver.recv_timeout(time_limit).ok().flatten();
    if bytes.is_none() {
        let _ = child.kill();
    }
    let exit_code = child.wait().ok()?.code()?;
    Some(Answer {
        exit_code,
        bytes: bytes?,
    })
}

/// Reads all of the output, or none if there is too much: a list cut short could leave out the setting that matters.
fn read_whole(output: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    output
        .take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .ok()?;
    if bytes.len() > MAX_INPUT_BYTES {
        return None;
    }
    Some(bytes)
}
