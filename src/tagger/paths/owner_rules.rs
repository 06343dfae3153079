//! The owner's tag rules for paths.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::expand::AS_A_SHELL;
use super::location::{fixed_start, name_of, top_levels};
use super::tidy;
use super::zone::Zone;
use crate::base::Span;
use crate::rules::TagRules;
use crate::tagger::Surroundings;
use crate::tagger::effect::FileEffect;
use crate::tagger::recorder::Recorder;

/// An owner who writes `crm/*` means the hidden files too.
const AS_AN_OWNER: MatchOptions = MatchOptions {
    require_literal_leading_dot: false,
    ..AS_A_SHELL
};

impl Recorder<'_> {
    pub(super) fn apply_path_rules(&mut self, span: Span, file: &FileEffect) {
        let surroundings = self.surroundings;
        if surroundings
            .tag_rules
            .iter()
            .all(|(_, rules)| rules.paths.is_empty())
        {
            return;
        }
        let target = Zone::of(file, surroundings).target(file);
        self.apply_rules(
            span,
            target.as_ref(),
            |folder, rules| {
                TagRules::matching(&rules.paths, |glob| {
                    covers(glob, folder, &file.path, surroundings)
                })
            },
            |rule| rule.amount,
        );
    }
}

/// `folder` is the one that the glob starts from.
fn covers(glob: &str, folder: &Path, path: &Path, surroundings: &Surroundings<'_>) -> bool {
    match (glob.strip_prefix("~/"), &surroundings.home) {
        (Some(in_home), Some(home)) => covers_from(in_home, home, path, surroundings),
        _ => covers_from(glob, folder, path, surroundings),
    }
}

fn covers_from(glob: &str, folder: &Path, path: &Path, surroundings: &Surroundings<'_>) -> bool {
    // A glob without a slash stands for that name anywhere.
    if !glob.contains('/')
        && Pattern::new(glob).is_ok_and(|glob| glob.matches_with(&name_of(path), AS_AN_OWNER))
    {
        return true;
    }
    let glob = Path::new(glob);
    let fixed = fixed_start(glob);
    let rest = glob.strip_prefix(&fixed).unwrap_or(glob).to_string_lossy();
    let base = folder.join(&fixed);
    // The glob's fixed part may be a link, and the file may be named by its real path.
    is_under(&tidy(&base), &rest, path) || is_under(&surroundings.disk.resolve(&base), &rest, path)
}

/// Whether the path, or a folder above it, matches the glob from `base` on.
fn is_under(base: &Path, glob: &str, path: &Path) -> bool {
    let Ok(inside) = path.strip_prefix(base) else {
        return false;
    };
    if glob.is_empty() {
        return true;
    }
    let Ok(pattern) = Pattern::new(glob) else {
        return false;
    };
    pattern.matches_path_with(inside, AS_AN_OWNER)
        || top_levels(inside)
            .ancestors()
            .any(|folder| pattern.matches_path_with(folder, AS_AN_OWNER))
}
