//! What git itself would throw away: changes, untracked files, stashes, and the names of commits.

use std::path::{Path, PathBuf};

use super::Inspection;
use super::survey::{Loss, Survey};
use crate::base::count;
use crate::platform::project::{Tree, WorkTree, resolve};
use crate::records::{After, Commit, FileState, RefToKeep, StakeLine, Topic, mask_prose};
use crate::tagger::{EffectKind, GitChange, GitEffect, IgnoredFiles, Tagged, UNKNOWN};

const GIT_CANNOT_TELL: &str = "git cannot tell beforehand what it would throw away";

pub fn add(
    inspection: &mut Inspection,
    survey: &mut Survey,
    git: &GitEffect,
    effect: usize,
    tagged: &Tagged,
) {
    if git.folders.is_empty() {
        inspection.add_gap(GIT_CANNOT_TELL);
    }
    for folder in &git.folders {
        let mut losses = GitLosses {
            inspection,
            survey,
            effect,
        };
        if losses.add(folder, &git.change, tagged).is_none() {
            inspection.add_gap(GIT_CANNOT_TELL);
        }
    }
}

/// Each method returns None if git could not tell.
struct GitLosses<'a> {
    inspection: &'a mut Inspection,
    survey: &'a mut Survey,
    effect: usize,
}

impl GitLosses<'_> {
    fn add(&mut self, folder: &Path, change: &GitChange, tagged: &Tagged) -> Option<()> {
        if folder.to_string_lossy().contains(UNKNOWN) {
            return None;
        }
        let folder = resolve(folder);
        let tree = self.survey.work_tree(&Tree::containing(&folder)?.root)?;
        match change {
            GitChange::Discards { paths, revision } => {
                self.discard(&tree, paths, revision.as_deref())
            }
            GitChange::Cleans {
                paths,
                ignored,
                takes_folders,
            } => {
                let paths = if paths.is_empty() {
                    &[folder]
                } else {
                    paths.as_slice()
                };
                self.clean(&tree, paths, *ignored, *takes_folders)
            }
            GitChange::MovesRef { name, to } => self.move_ref(&tree, name, to.as_deref(), tagged),
            GitChange::DropsStashes(which) => self.drop_stashes(&tree, which.as_deref()),
        }
    }

    fn loss(&self, after: After) -> Loss {
        Loss {
            topic: Topic::Loses,
            after,
            effect: self.effect,
            is_certain: true,
        }
    }

    fn discard(
        &mut self,
        tree: &WorkTree,
        paths: &[PathBuf],
        revision: Option<&str>,
    ) -> Option<()> {
        let pathspecs = pathspecs_of(paths, &tree.root);
        let states = tree.states(&pathspecs)?;
        let mut touched: Vec<PathBuf> = states.changed().cloned().collect();
        // Another revision may also have a file that is untracked here.
        if let Some(commit) = revision.and_then(|revision| tree.id_of(revision)) {
            touched.extend(tree.differing_from(&commit, &pathspecs)?);
        }
        touched.sort();
        touched.dedup();
        for path in touched {
            let state = states.of(&path);
            // When the whole tree goes to another commit, the name of this one is enough to bring these back.
            if state == FileState::Committed && paths.is_empty() {
                continue;
            }
            match self.survey.look_at(&path) {
                None => {
                    // The folder may be empty now, and git would then remove it.
                    if let Some(folder) =
                        path.parent().and_then(|folder| self.survey.look_at(folder))
                        && folder.path != tree.root
                    {
                        self.survey.keep(&folder, After::Unknown);
                    }
                    self.survey.keep_absent(path, After::AsInGit);
                }
                Some(found) if state == FileState::Committed => {
                    self.survey.keep(&found, After::AsInGit)
                }
                Some(found) => self
                    .survey
                    .add(found, &self.loss(After::AsInGit), Some(state)),
            }
        }
        Some(())
    }

    fn clean(
        &mut self,
        tree: &WorkTree,
        paths: &[PathBuf],
        ignored: IgnoredFiles,
        takes_folders: bool,
    ) -> Option<()> {
        let pathspecs = pathspecs_of(paths, &tree.root);
        let states = tree.states(&pathspecs)?;
        for top in tree.others(&pathspecs)? {
            // An ignored folder can be huge, so it is not walked unless it goes.
            if ignored == IgnoredFiles::Stay && states.of(&top) == FileState::Ignored {
                continue;
            }
            // `-X` finds ignored files in untracked folders even without `-d`.
            let is_folder = top.symlink_metadata().is_ok_and(|about| about.is_dir());
            if is_folder
                && !takes_folders
                && ignored != IgnoredFiles::GoAlone
                && !paths.contains(&top)
            {
                continue;
            }
            for found in self.survey.walk(&top) {
                let state = match states.of(&found.path) {
                    FileState::Ignored => FileState::Ignored,
                    _ => FileState::Untracked,
                };
                let goes = match ignored {
                    IgnoredFiles::Stay => state == FileState::Untracked,
                    IgnoredFiles::GoToo => true,
                    IgnoredFiles::GoAlone => state == FileState::Ignored,
                };
                if goes {
                    self.survey.add(found, &self.loss(After::Gone), Some(state));
                }
            }
        }
        Some(())
    }

    fn move_ref(
        &mut self,
        tree: &WorkTree,
        name: &str,
        to: Option<&str>,
        tagged: &Tagged,
    ) -> Option<()> {
        if name.contains([UNKNOWN, '*']) {
            return None;
        }
        let name = full_name(tree, name);
        let Some(tip) = tree.id_of(&name) else {
            return Some(());
        };
        let new_tip = to.and_then(|revision| tree.id_of(revision));

        // A commit is safe only under a name that the call leaves alone.
        let mut selection = vec![tip.clone(), "--not".into(), "--exclude=refs/stash".into()];
        for moved in moved_refs(tagged) {
            selection.push(format!("--exclude={}", full_name(tree, moved)));
        }
        selection.push("--glob=refs/*".into());
        selection.extend(new_tip);
        let selection: Vec<&str> = selection.iter().map(String::as_str).collect();
        let lost = tree.commits(&selection)?;

        let subject = lost.first().map(|commit| mask_prose(&commit.subject));
        if !lost.is_empty() {
            self.inspection
                .add_commits(Topic::Loses, lost, "that no remote has");
        } else if to.is_none() {
            let short_name = name.splitn(3, '/').last().unwrap_or(&name);
            self.inspection.say(
                Topic::Loses,
                format!("the name {short_name}, and no commit"),
            );
        }
        self.inspection.to_keep.refs.push(RefToKeep {
            tree: tree.root.clone(),
            name,
            commit: tip,
            subject: subject.unwrap_or_default(),
        });
        Some(())
    }

    fn drop_stashes(&mut self, tree: &WorkTree, which: Option<&str>) -> Option<()> {
        let mut stashes = tree.stashes()?;
        if let Some(name) = which {
            let number = name.trim_start_matches("stash@{").trim_end_matches('}');
            let index: usize = number.parse().ok()?;
            stashes = stashes.into_iter().nth(index).into_iter().collect();
        }
        for Commit { id, subject } in stashes.iter().rev() {
            self.inspection.to_keep.refs.push(RefToKeep {
                tree: tree.root.clone(),
                name: "refs/stash".into(),
                commit: id.clone(),
                subject: mask_prose(subject),
            });
        }
        if !stashes.is_empty() {
            let line = StakeLine::new(Topic::Loses, count(stashes.len(), "stash entry"));
            self.inspection.add_subjects(line, stashes);
        }
        Some(())
    }
}

fn full_name(tree: &WorkTree, name: &str) -> String {
    if name == "HEAD" {
        tree.head_name()
    } else {
        name.into()
    }
}

fn moved_refs(tagged: &Tagged) -> Vec<&str> {
    let mut names = Vec::new();
    for tagged_effect in &tagged.effects {
        if let EffectKind::Git(git) = &tagged_effect.effect.kind
            && let GitChange::MovesRef { name, .. } = &git.change
        {
            names.push(name.as_str());
        }
    }
    names.sort();
    names.dedup();
    names
}

/// Where one of the paths cannot be told, it may be anything in the tree, which no pathspec stands for.
fn pathspecs_of(paths: &[PathBuf], root: &Path) -> Vec<String> {
    let mut pathspecs = Vec::new();
    for path in paths {
        match path.strip_prefix(root).ok().and_then(Path::to_str) {
            Some(inside) if !inside.is_empty() && !inside.contains(UNKNOWN) => {
                pathspecs.push(format!("./{inside}"));
            }
            _ => return Vec::new(),
        }
    }
    pathspecs
}
