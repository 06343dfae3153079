//! Commands that reach a git remote, and the commands before them that can change where they go.
//!
//! Git is asked about the repository as it is before the call runs. So whatever the call itself may change is noted
//! here, and `push` treats it as not known.

use std::collections::BTreeSet;
use std::path::Path;

use super::Shell;
use super::program::Invocation;
use crate::base::{Span, matches_any};
use crate::tagger::catalogue::{Arguments, Pick};
use crate::tagger::effect::EffectKind;
use crate::tagger::push::{self, Changes, Push};
use crate::tagger::text::{Text, UNKNOWN};
use crate::tagger::web::Reached;

/// Subcommands that leave the settings, the tags and the choice of branch as they are.
const STEADY_SUBCOMMANDS: &[&str] = &[
    "add",
    "am",
    "apply",
    "blame",
    "cat-file",
    "check-ignore",
    "cherry",
    "cherry-pick",
    "clean",
    "commit",
    "describe",
    "diff",
    "fetch",
    "for-each-ref",
    "grep",
    "log",
    "ls-files",
    "ls-remote",
    "ls-tree",
    "merge",
    "merge-base",
    "mv",
    "pull",
    "push",
    "reflog",
    "reset",
    "restore",
    "rev-list",
    "rev-parse",
    "revert",
    "rm",
    "shortlog",
    "show",
    "show-ref",
    "status",
];
/// Variables of git's that have no bearing on where a push goes.
const STEADY_VARIABLES: &[&str] = &[
    "GIT_AUTHOR_*",
    "GIT_COMMITTER_*",
    "GIT_*EDITOR",
    "GIT_PAGER",
    "GIT_TERMINAL_PROMPT",
    "GIT_TRACE*",
];
/// Wrappers that run a command as another user, or with variables that we cannot see.
const OTHER_ENVIRONMENTS: &[&str] = &[
    "sudo",
    "doas",
    "pkexec",
    "run0",
    "su",
    "runuser",
    "gosu",
    "su-exec",
    "chroot",
    "nsenter",
    "bwrap",
    "firejail",
    "direnv",
    "dotenv",
    "doppler",
    "tmux",
    "screen",
    "systemd-run",
    "at",
    "batch",
];
/// Options before the subcommand that leave git with the same repository and settings. `-C` has been followed.
const STEADY_OPTIONS: &[&str] = &[
    "-C",
    "-P",
    "--no-pager",
    "--no-optional-locks",
    "--no-advice",
];

/// What the call has done to git so far.
#[derive(Debug, Default)]
pub struct GitState {
    changes: Changes,
    /// Whether a variable tells git where the repository is.
    has_moved_repository: bool,
    /// The names of the files that other commands were given. Settings may be included from one of them.
    named_files: BTreeSet<String>,
    /// Above zero inside a loop, a function, a trap or a background job, which can run after what is written below it.
    pub out_of_order: usize,
    /// The pushes in such places, each with the changes that it was resolved with.
    late_pushes: Vec<(Span, Changes)>,
}

impl GitState {
    pub fn may_have_switched(&self) -> bool {
        self.changes.branches || self.changes.config
    }

    pub fn may_use_another_repository(&self) -> bool {
        self.has_moved_repository
    }

    pub fn note_variable(&mut self, name: &str) {
        self.has_moved_repository |= matches!(name, "GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE");
        if matches_any(&["GIT_*", "HOME", "XDG_CONFIG_HOME"], name)
            && !matches_any(STEADY_VARIABLES, name)
        {
            self.changes.config = true;
        }
    }

    pub fn note_file(&mut self, path: &str) {
        if matches_any(
            &[
                ".git",
                ".git/*",
                "*/.git",
                "*/.git/*",
                "*.gitconfig",
                "*git/config",
            ],
            path,
        ) {
            self.changes.config = true;
        }
        self.named_files.insert(file_name(path).to_owned());
    }

    pub fn note_command(&mut self, program: &str, arguments: &Arguments<'_>) {
        let operands: Vec<_> = arguments
            .operands()
            .map(|word| word.text.as_str())
            .collect();
        match (program, operands.as_slice()) {
            ("git", [subcommand, rest @ ..]) => self.note_git(subcommand, rest, arguments),
            // Checking out a pull request also sets where its branch is pushed.
            (
                "gh" | "glab",
                ["co", ..] | [_, "checkout" | "develop" | "fork" | "rename" | "clone", ..],
            ) => {
                self.changes.config = true;
            }
            ("gt" | "jj" | "hub" | "git-flow" | "git-town", _) => self.changes.branches = true,
            ("npm" | "pnpm" | "yarn", ["version", ..]) => self.changes.tags = true,
            ("env", _) if arguments.has(&["-i", "-u", "--ignore-environment", "--unset"]) => {
                self.changes.config = true
            }
            ("find", _) if arguments.has(&["-execdir", "-okdir"]) => self.changes.config = true,
            _ if OTHER_ENVIRONMENTS.contains(&program) => self.changes.config = true,
            _ => {
                for operand in operands {
                    self.note_file(operand);
                }
            }
        }
    }

    fn note_git(&mut self, subcommand: &str, operands: &[&str], arguments: &Arguments<'_>) {
        match (subcommand, operands) {
            _ if STEADY_SUBCOMMANDS.contains(&subcommand) => {}
            ("branch", []) if !arguments.has(&["-u", "--set*", "--unset*"]) => {}
            ("tag", []) | ("remote", [] | ["get-url" | "show", ..]) => {}
            ("config", _) if arguments.has(&["--get*", "--list", "-l"]) => {}
            ("config", [key, ..]) if key.starts_with("user.") => {}
            ("stash", _) if operands.first() != Some(&"branch") => {}
            // With a second operand, or to end one that has begun, a rebase checks out a branch.
            ("rebase", [_]) if !arguments.has(&["--root"]) => {}
            ("checkout" | "switch" | "branch" | "rebase" | "stash" | "bisect", _) => {
                self.changes.branches = true
            }
            ("tag", _) => self.changes.tags = true,
            // An alias could do anything, and `submodule foreach` runs its command in other repositories.
            _ => self.changes.config = true,
        }
    }
}

impl Shell<'_, '_> {
    /// For a fetch, and for `gh`. With no remote named, any of them may be reached.
    pub(super) fn use_remote(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let named = if invocation.name == "git" {
            invocation.arguments.operands().nth(taken)
        } else {
            None
        };
        for folder in self.state.at.folders.clone() {
            let config = self
                .recorder
                .surroundings
                .disk
                .git_config(&folder)
                .unwrap_or_default();
            let remotes = match named {
                Some(named) => vec![named.text.as_str()],
                None => config.remotes(),
            };
            if invocation.sends() && (remotes.is_empty() || self.git.changes.config) {
                self.reach_unknown(invocation);
            }
            for remote in remotes {
                let url = config.fetch_url(remote);
                if push::host_of(&url).is_some() {
                    self.reach(&Text::at(invocation.span, url), invocation);
                }
            }
        }
    }

    /// Tags where a push goes, and marks one that reaches only side branches, since a grant can name those.
    pub(super) fn push(&mut self, invocation: &mut Invocation<'_>) {
        let mut is_to_side_branches = !self.state.at.folders.is_empty();
        let mut pushes = Vec::new();
        for folder in self.state.at.folders.clone() {
            let push = self.resolve_push(&folder, &invocation.arguments);
            is_to_side_branches &= push.is_to_side_branches;
            if push.is_forced_by_config {
                invocation.effects.push(EffectKind::Destroys);
            }
            if !push.urls_are_complete {
                self.reach_unknown(invocation);
            }
            for url in &push.urls {
                if push::host_of(url).is_some() {
                    self.reach(&Text::at(invocation.span, url), invocation);
                } else {
                    // A push to a folder may set off anything there, so it stays a send.
                    self.reach_unknown(invocation);
                }
            }
            pushes.push((folder, push));
        }
        if self.git.out_of_order > 0 {
            self.git
                .late_pushes
                .push((invocation.span, self.git.changes));
        }
        invocation.effects.push(EffectKind::Pushes {
            to_side_branches: is_to_side_branches,
            pushes,
        });
    }

    fn resolve_push(&self, folder: &Path, arguments: &Arguments<'_>) -> Push {
        let words: Vec<_> = arguments
            .words
            .iter()
            .map(|word| word.text.as_str())
            .collect();
        let Some((before, [_push, after @ ..])) = arguments
            .start_of(Pick::Nth(1), 0)
            .and_then(|at| words.split_at_checked(at))
        else {
            return Push::default();
        };
        let mut changes = self.git.changes;
        // `-c` and `--git-dir` give git other settings than those that it reports to us. So may an unknown wrapper.
        changes.config |= before
            .iter()
            .any(|word| word.starts_with('-') && !STEADY_OPTIONS.contains(word));
        changes.config |= self.is_guessing;

        let is_known_folder =
            !self.state.at.is_elsewhere && !folder.to_string_lossy().contains(UNKNOWN);
        let repository = if is_known_folder {
            self.recorder.surroundings.disk.repository(folder)
        } else {
            None
        };
        // A URL that the command itself names is still worth a tag when git could not be asked.
        changes.config |= repository.is_none();
        let repository = repository.unwrap_or_default();
        let included = repository.config.included_files();
        changes.config |= included
            .into_iter()
            .any(|file| self.git.named_files.contains(file_name(file)));
        push::resolve(after, &repository, changes)
    }

    /// Once the whole call has been read: a push that may run after a later change is not known after all.
    pub(super) fn recheck_late_pushes(&mut self) {
        for (span, changes) in std::mem::take(&mut self.git.late_pushes) {
            if changes != self.git.changes {
                self.recorder.source.program = "git push".into();
                self.recorder.record(span, EffectKind::Sends);
                self.recorder.record(span, EffectKind::Publishes);
                self.recorder.reach_unknown(span);
            }
        }
    }

    fn reach_unknown(&mut self, invocation: &mut Invocation<'_>) {
        invocation.reached = Some(Reached::Unknown);
        self.recorder.reach_unknown(invocation.span);
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
