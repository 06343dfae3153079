//! Git commands that throw away changes in the working tree.

use std::path::Path;

use super::Shell;
use super::program::{Invocation, take};
use crate::tagger::Kind;
use crate::tagger::catalogue::Pick;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::{Access, tidy};
use crate::tagger::pattern::matches_any;
use crate::tagger::text::Text;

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
        if !paths.is_empty() {
            self.discard(paths, invocation);
        }
    }

    /// With no paths, the changes in the whole tree are at stake.
    pub(super) fn discard(&mut self, words: &[Text], invocation: &mut Invocation<'_>) {
        let at = &self.state.at;
        let mut paths = Vec::new();
        for word in words {
            self.recorder
                .touch(&invocation.as_whole(word), Access::Rewrite, at);
            paths.extend(
                self.recorder
                    .absolute_paths(&word.text, at)
                    .iter()
                    .map(|path| tidy(path)),
            );
        }
        invocation.effects.push(EffectKind::DiscardsWork {
            folders: at.folders.clone(),
            paths,
        });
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
