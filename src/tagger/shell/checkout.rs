//! Git commands that throw away work: changes in the working tree, untracked files, and the names of commits.

use std::path::{Path, PathBuf};

use super::Shell;
use super::program::{Invocation, take};
use crate::base::matches_any;
use crate::tagger::Kind;
use crate::tagger::catalogue::Pick;
use crate::tagger::effect::{EffectKind, GitChange, GitEffect, IgnoredFiles};
use crate::tagger::paths::{Access, tidy};
use crate::tagger::text::{Text, UNKNOWN};

/// No branch can be named like these.
const ONLY_PATHS: &[&str] = &[".*", "/*", "*/", ":*", "*.lock"];

impl Shell<'_, '_> {
    /// `git checkout` switches to a branch, or puts files back. Only what exists tells which.
    pub(super) fn check_out(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let operands = take(Pick::All, taken, invocation);
        let words = invocation.arguments.words;
        let paths = match (
            words.iter().position(|word| word.text == "--"),
            operands.as_slice(),
        ) {
            (Some(dashes), _) => words.get(dashes + 1..).unwrap_or_default(),
            (None, [first, ..]) if self.names_path(first) => operands.as_slice(),
            (None, [_revision, paths @ ..]) => paths,
            (None, []) => &[],
        };
        let revision = if operands.len() > paths.len() {
            operands.first()
        } else {
            None
        };
        if !paths.is_empty() {
            self.discard(paths, revision, invocation);
        }
    }

    /// With no paths, the changes in the whole tree are at stake.
    pub(super) fn discard(
        &mut self,
        words: &[Text],
        revision: Option<&Text>,
        invocation: &mut Invocation<'_>,
    ) {
        for word in words {
            self.recorder
                .touch(&invocation.as_whole(word), Access::Rewrite, &self.state.at);
        }
        let change = GitChange::Discards {
            paths: self.pathspecs(words),
            revision: revision.map(|word| word.text.clone()),
        };
        self.change_repository(change, invocation);
    }

    /// `git reset --hard` and `git checkout --force`. Given a revision, the first also moves the branch there.
    pub(super) fn discard_all(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let operands = invocation.arguments.pick(Pick::All, taken);
        let is_reset = subcommand(invocation) == "reset";
        let revision = operands
            .first()
            .filter(|word| is_reset || !self.names_path(word));
        self.discard(&[], revision, invocation);
        if let Some(revision) = revision
            && is_reset
        {
            // After `git switch`, HEAD is another branch than the one that git would name now.
            let name = if self.git.may_have_switched() {
                UNKNOWN.to_string()
            } else {
                "HEAD".into()
            };
            let to = Some(revision.text.clone());
            self.change_repository(GitChange::MovesRef { name, to }, invocation);
        }
    }

    pub(super) fn clean(&mut self, taken: usize, invocation: &mut Invocation<'_>) {
        let arguments = &invocation.arguments;
        // The pattern after `-e` would pass for a path, and narrow what is looked at.
        let words = if arguments.has(&["-e"]) {
            Vec::new()
        } else {
            arguments.pick(Pick::All, taken)
        };
        let ignored = if arguments.has(&["-X"]) {
            IgnoredFiles::GoAlone
        } else if arguments.has(&["-x"]) {
            IgnoredFiles::GoToo
        } else {
            IgnoredFiles::Stay
        };
        let change = GitChange::Cleans {
            paths: self.pathspecs(&words),
            ignored,
            takes_folders: arguments.has(&["-d", "-e"]) || !words.is_empty(),
        };
        self.change_repository(change, invocation);
    }

    pub(super) fn change_refs(&mut self, invocation: &mut Invocation<'_>) {
        let arguments = &invocation.arguments;
        let operands: Vec<String> = arguments.operands().map(|word| word.text.clone()).collect();
        let operands: Vec<&str> = operands.iter().map(String::as_str).collect();
        let deletes = arguments.has(&["-d", "-D", "--delete"]);
        let changes = match operands.as_slice() {
            ["stash", "clear", ..] => vec![GitChange::DropsStashes(None)],
            ["stash", _, which, ..] => vec![GitChange::DropsStashes(Some((*which).into()))],
            ["stash", _] => vec![GitChange::DropsStashes(Some("0".into()))],
            ["tag", names @ ..] => deletions("refs/tags/", names),
            ["branch", names @ ..] if deletes && arguments.has(&["-r", "--remotes"]) => {
                deletions("refs/remotes/", names)
            }
            ["branch", names @ ..] if deletes => deletions("refs/heads/", names),
            ["branch", name, start @ ..] if !arguments.has(&["-m", "-c", "--move", "--copy"]) => {
                vec![GitChange::MovesRef {
                    name: format!("refs/heads/{name}"),
                    to: Some(start.first().copied().unwrap_or("HEAD").into()),
                }]
            }
            _ => Vec::new(),
        };
        if changes.is_empty() {
            invocation.effects.push(EffectKind::Destroys);
        }
        for change in changes {
            self.change_repository(change, invocation);
        }
    }

    fn change_repository(&self, change: GitChange, invocation: &mut Invocation<'_>) {
        let at = &self.state.at;
        // A copy of the wrong repository's files would promise an undo that there cannot be.
        let is_another = invocation.arguments.has(&["--git-dir", "--work-tree"])
            || at.is_elsewhere
            || self.git.may_use_another_repository();
        let folders = if is_another {
            Vec::new()
        } else {
            at.folders.clone()
        };
        invocation
            .effects
            .push(EffectKind::Git(GitEffect { folders, change }));
    }

    fn pathspecs(&self, words: &[Text]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for word in words {
            // `:/` and `:(exclude)` may reach anything in the tree, as an unknown word may.
            let text = if word.text.starts_with(':') {
                UNKNOWN.to_string()
            } else {
                word.text.clone()
            };
            let named = self.recorder.absolute_paths(&text, &self.state.at);
            paths.extend(named.iter().map(|path| tidy(path)));
        }
        paths
    }

    fn names_path(&self, word: &Text) -> bool {
        if matches_any(ONLY_PATHS, &word.text) || word.text.contains(['*', '?', '[']) {
            return true;
        }
        if self.state.at.is_elsewhere {
            return false;
        }
        let disk = self.recorder.surroundings.disk;
        let paths = self.recorder.absolute_paths(&word.text, &self.state.at);
        if !word.is_known() {
            // `src/$file` is in a folder that exists, and `feature/$name` is not.
            let mut folders = paths.iter().filter_map(|path| path.parent());
            return word.text.contains('/')
                && folders.any(|folder| disk.kind(folder) == Some(Kind::Folder));
        }
        // Where a branch and a folder share a name, git takes the branch.
        paths.iter().any(|path| disk.kind(path).is_some())
            && !self
                .state
                .at
                .folders
                .iter()
                .all(|folder| self.has_branch(folder, &word.text))
    }

    fn has_branch(&self, folder: &Path, name: &str) -> bool {
        let Some(repository) = self.recorder.surroundings.disk.repository(folder) else {
            return false;
        };
        let branch = format!("refs/heads/{name}");
        repository.refs.iter().any(|known| known.name == branch)
    }
}

fn subcommand<'a>(invocation: &'a Invocation<'_>) -> &'a str {
    let operands = invocation.arguments.lowercase_operands();
    operands.first().map_or("", String::as_str)
}

fn deletions(prefix: &str, names: &[&str]) -> Vec<GitChange> {
    let mut changes = Vec::new();
    for name in names {
        changes.push(GitChange::MovesRef {
            name: format!("{prefix}{name}"),
            to: None,
        });
    }
    changes
}
