//! From a word of a call to the paths that it stands for: braces, `~`, globs and links.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::location::{
    MAX_FOLDER_BYTES, MAX_LEVELS, WILDCARDS, as_search, could_be_anywhere, fixed_start, is_known,
    name_of,
};
use super::{Access, Location, build_output, private, settings, tidy};
use crate::base::{Span, matches_any};
use crate::tagger::effect::{EffectKind, FileEffect};
use crate::tagger::recorder::Recorder;
use crate::tagger::text::{Text, UNKNOWN};

const DEVICES: &[&str] = &[
    "/dev/null",
    "/dev/zero",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/tty",
    "/dev/fd/*",
    "/proc/self/fd/*",
];
/// The most paths that one word is taken to stand for.
const MAX_MATCHES: usize = 64;
const MAX_READ_PATH_BYTES: usize = 1024;
pub const AS_A_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

impl Recorder<'_> {
    /// Records an effect on each path that the word may stand for.
    pub fn touch(&mut self, word: &Text, access: Access, at: &Location) {
        if word.text.is_empty() || (access == Access::Read && is_no_path(&word.text)) {
            return;
        }
        for text in self.spellings(&word.text, at) {
            for typed in at.paths(&text) {
                let path = tidy(&typed);
                if access != Access::Read && is_too_deep(&path, at) {
                    self.unread(
                        word.span,
                        "the path is past the limit of 128 levels, or its folder is too long",
                    );
                }
                if matches_any(DEVICES, &path.to_string_lossy())
                    || (self.is_in_script && is_left_to_script(&text, &path, at))
                {
                    continue;
                }
                let climbs_out =
                    text.starts_with("..") && typed.starts_with(self.surroundings.tree);
                for path in self.paths_behind(&typed, at) {
                    let file = FileEffect {
                        access,
                        path,
                        typed: typed.clone(),
                        is_elsewhere: at.is_elsewhere,
                        climbs_out,
                    };
                    self.record_file(word.span, file);
                }
            }
        }
    }

    /// Records that what is now at `source` will be at `destination`, by a move or through a link.
    pub fn record_move(&mut self, span: Span, source: &str, destination: &str, at: &Location) {
        if at.is_elsewhere {
            return;
        }
        // Where the source is one of several, it must not be taken for the harmless one.
        let from = match self.absolute_paths(source, at).as_slice() {
            [only] => tidy(only),
            _ => UNKNOWN.to_string().into(),
        };
        for typed in self.absolute_paths(destination, at) {
            let to = fixed_start(&self.surroundings.disk.resolve(&typed));
            self.record(
                span,
                EffectKind::Moves {
                    from: from.clone(),
                    to,
                },
            );
        }
    }

    /// The paths that a word spells once its braces and `~` are expanded.
    pub fn absolute_paths(&self, word: &str, at: &Location) -> Vec<PathBuf> {
        self.spellings(word, at)
            .iter()
            .flat_map(|text| at.paths(text))
            .collect()
    }

    /// Whether the word names our database, which a database client would change by opening it.
    pub fn names_store(&self, word: &Text, at: &Location) -> bool {
        let store = &self.surroundings.store;
        let disk = self.surroundings.disk;
        word.text.contains(&*name_of(store))
            && at
                .paths(&word.text)
                .iter()
                .any(|path| disk.kind(path).is_none() || disk.resolve(path) == *store)
    }

    fn record_file(&mut self, span: Span, file: FileEffect) {
        self.apply_path_rules(span, &file);
        self.record(span, EffectKind::File(file));
    }

    fn spellings(&self, word: &str, at: &Location) -> Vec<String> {
        let mut texts = expand_braces(word);
        let Some(home) = &self.surroundings.home else {
            return texts;
        };
        for text in &mut texts {
            if !at.is_elsewhere && (text == "~" || text.starts_with("~/")) {
                *text = text.replacen('~', &home.to_string_lossy(), 1);
            }
        }
        texts
    }

    /// A link named `notes` can point at a key, so the resolved path counts too.
    fn paths_behind(&self, typed: &Path, at: &Location) -> Vec<PathBuf> {
        if at.is_elsewhere {
            return vec![tidy(typed)];
        }
        let mut named = self.glob_matches(typed);
        named.push(typed.into());
        let mut paths = Vec::new();
        for path in &named {
            paths.push(tidy(path));
            paths.push(self.surroundings.disk.resolve(path));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// What a glob in the last part stands for now. Those that matter come first, so that a crowd cannot hide them.
    fn glob_matches(&self, typed: &Path) -> Vec<PathBuf> {
        let name = name_of(typed);
        if !name.contains(WILDCARDS) {
            return Vec::new();
        }
        let (Ok(pattern), Some(folder)) = (Pattern::new(&name), typed.parent()) else {
            return Vec::new();
        };
        let mut matches = Vec::new();
        for name in self.surroundings.disk.list(folder) {
            if pattern.matches_with(&name, AS_A_SHELL) {
                matches.push(folder.join(name));
            }
        }
        matches.sort_by_cached_key(|path| !self.matters(&tidy(path)));
        matches.truncate(MAX_MATCHES);
        matches
    }

    fn matters(&self, path: &Path) -> bool {
        let surroundings = self.surroundings;
        private::has_private_name(path)
            || settings::is_setting(path, surroundings)
            || surroundings.tree.starts_with(path)
            || surroundings.store.starts_with(path)
    }
}

/// No file has a name this long, or one with a line break that anyone means.
fn is_no_path(text: &str) -> bool {
    text.contains('\n') || tidy(Path::new(text)).as_os_str().len() > MAX_READ_PATH_BYTES
}

fn is_too_deep(path: &Path, at: &Location) -> bool {
    path.components().nth(MAX_LEVELS).is_some()
        || at
            .folders
            .iter()
            .any(|folder| folder.as_os_str().len() > MAX_FOLDER_BYTES)
}

/// Whether a path in a script's body says too little to count: `$OUT`, `./$NAME.tgz`, `build/$ARCH`.
/// `$HOME/$NAME`, `uploads/$ID` and what `find` gives still say where the harm would be.
fn is_left_to_script(text: &str, path: &Path, at: &Location) -> bool {
    if at.is_elsewhere {
        return text.starts_with(UNKNOWN);
    }
    if could_be_anywhere(path) {
        return true;
    }
    if is_known(path) || as_search(path).is_some() {
        return false;
    }
    let start = fixed_start(path);
    at.folders.contains(&start) || build_output::has_output_name(&start)
}

/// `a{b,c}` as `ab` and `ac`. Too many are unknown.
fn expand_braces(text: &str) -> Vec<String> {
    let mut done = Vec::new();
    let mut open = vec![text.to_owned()];
    while let Some(text) = open.pop() {
        if let Some((before_end, tail)) = text.split_once('}')
            && let Some((head, group)) = before_end.rsplit_once('{')
            && group.contains(',')
        {
            for choice in group.split(',') {
                if done.len() + open.len() > MAX_MATCHES {
                    done.append(&mut open);
                    done.push(UNKNOWN.into());
                    return done;
                }
                open.push(format!("{head}{choice}{tail}"));
            }
        } else {
            done.push(text);
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::tagger::tests::earned_by;

    #[test]
    fn a_script_answers_only_for_paths_that_say_where_they_are() {
        let at = Location::at(Path::new("/home/o/shop"));
        let cases = [
            ("?OUT", true),
            ("?OUT/a", true),
            ("./?NAME.tgz", true),
            ("build/?ARCH", true),
            ("/home/o/Documents/old", false),
            ("/home/o/?NAME", false),
            ("uploads/?ID", false),
            ("./?/?", false),
        ];
        for (text, expected) in cases {
            let text = text.replace('?', &UNKNOWN.to_string());
            let path = tidy(&at.paths(&text).remove(0));
            assert_eq!(is_left_to_script(&text, &path, &at), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_odd_path_in_the_project_is_removed_unseen(tail in "[a-z*?{},/\\[\\]é\u{fffd}]{0,40}") {
            let earned = earned_by(&format!("rm -r 'src/{tail}'"));
            prop_assert!(earned.contains("delete"), "{}", earned);
        }
    }
}
