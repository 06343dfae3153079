//! The globs in `path`. A glob covers what it names and all that is under it.
//!
//! One without a slash stands for that name anywhere under the rules file's folder. Any other starts at that folder,
//! at `~/` or at `/`.

use std::path::Path;

use glob::Pattern;

use super::matching::{Holds, Match};
use crate::base::UNKNOWN;
use crate::rules::policy::{CallFacts, PartPath, PathAccess};

const ANY_DEPTH: &str = "**";
const WILDCARDS: [char; 3] = ['*', '?', '['];

/// `folder` is that of the rules file.
pub fn holds(glob: &str, target: &PartPath, call: &CallFacts, folder: &Path) -> Holds {
    let root = call.root.as_deref().unwrap_or(Path::new("/"));
    let (base, rest) = match (glob.strip_prefix("~/"), &call.home) {
        (Some(in_home), Some(home)) => (home.clone(), in_home),
        _ if glob.starts_with('/') => ("/".into(), glob),
        _ => (root.join(folder), glob),
    };
    let base = base.to_string_lossy();
    let mut base: Vec<&str> = names_of(&base).collect();
    let mut pattern: Vec<&str> = Vec::new();
    if !glob.trim_end_matches('/').contains('/') && glob != "." {
        pattern.push(ANY_DEPTH);
    }
    for name in names_of(rest) {
        if name == ".." && pattern.is_empty() {
            base.pop();
        } else {
            pattern.push(name);
        }
    }
    while pattern.last() == Some(&ANY_DEPTH) {
        pattern.pop();
    }

    let full = root.join(&target.path);
    let full = full.to_string_lossy();
    let path: Vec<&str> = names_of(&full).collect();
    let found = match path.strip_prefix(base.as_slice()) {
        Some(inside) => walk(&pattern, inside),
        None if could_lead_into(&base, &path) => Match::Unreadable,
        None => Match::No,
    };
    let fixed = pattern.iter().take_while(|name| !name.contains(WILDCARDS));
    base.extend(fixed);
    // A glob that may match anywhere has no one place that could go with a folder. An inspection finds such files.
    let is_floating = pattern.first() == Some(&ANY_DEPTH);
    let goes_with_it =
        target.access == PathAccess::Remove && !is_floating && base.starts_with(&path);
    Holds {
        for_some: if goes_with_it { Match::Yes } else { found },
        // `scratch/$NAME` may be `scratch/../src`.
        for_all: found == Match::Yes && !target.path.contains(UNKNOWN),
    }
}

/// Whether the text could be a glob at all.
pub fn is_valid(glob: &str) -> bool {
    names_of(glob).all(|name| Pattern::new(name).is_ok())
}

/// A path as a glob that matches only that path.
pub fn literal(path: &str) -> String {
    let escaped = Pattern::escape(path);
    if path.contains('/') || path == "." {
        escaped
    } else {
        format!("./{escaped}")
    }
}

fn names_of(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .filter(|name| !name.is_empty() && *name != ".")
}

/// Whether the path is the same as the base up to a name that is not known.
fn could_lead_into(base: &[&str], path: &[&str]) -> bool {
    let first_difference = base.iter().zip(path).find(|(wanted, name)| wanted != name);
    first_difference
        .is_some_and(|(wanted, name)| name.contains(UNKNOWN) && starts_alike(wanted, name))
}

/// Follows the path name by name, keeping each place in the pattern that it may have reached. So no glob can make it
/// backtrack.
fn walk(pattern: &[&str], path: &[&str]) -> Match {
    let mut places = vec![0];
    let mut found = Match::No;
    let mut names = path.iter();
    loop {
        skip_any_depth(pattern, &mut places);
        if places.contains(&pattern.len()) {
            return Match::Yes;
        }
        let Some(name) = names.next() else {
            return found;
        };
        let mut next = Vec::new();
        for place in places {
            let wanted = pattern.get(place).copied().unwrap_or_default();
            if wanted == ANY_DEPTH {
                next.push(place);
            } else if name_matches(wanted, name) {
                next.push(place + 1);
            } else if could_become(pattern, place, name, names.as_slice()) {
                found = Match::Unreadable;
            }
        }
        places = next;
    }
}

fn skip_any_depth(pattern: &[&str], places: &mut Vec<usize>) {
    let mut index = 0;
    while let Some(&place) = places.get(index) {
        if pattern.get(place) == Some(&ANY_DEPTH) && !places.contains(&(place + 1)) {
            places.push(place + 1);
        }
        index += 1;
    }
    places.sort_unstable();
    places.dedup();
}

fn name_matches(wanted: &str, name: &str) -> bool {
    if wanted.contains(WILDCARDS) {
        Pattern::new(wanted).is_ok_and(|pattern| pattern.matches(name))
    } else {
        wanted == name
    }
}

/// Whether a name with a variable or a wildcard in it may turn out to match the pattern at that place.
fn could_become(pattern: &[&str], place: usize, name: &str, rest_of_path: &[&str]) -> bool {
    let wanted = pattern.get(place).copied().unwrap_or_default();
    let (before, rest_of_pattern) = pattern.split_at((place + 1).min(pattern.len()));
    if !starts_alike(wanted, name) || (rest_of_pattern.is_empty() && !ends_alike(wanted, name)) {
        return false;
    }
    // A variable may hold slashes, and so stand for all the rest.
    if name.contains(UNKNOWN) {
        return true;
    }
    // What a wildcard in the last name stands for has been looked up, and is among the call's paths.
    let is_open =
        name.contains(WILDCARDS) && !rest_of_path.is_empty() && !before.contains(&ANY_DEPTH);
    let skips_hidden = wanted.starts_with('.') && !name.starts_with('.');
    is_open && !skips_hidden && walk(rest_of_pattern, rest_of_path) != Match::No
}

fn is_not_literal(c: char) -> bool {
    c == UNKNOWN || c == ']' || WILDCARDS.contains(&c)
}

fn starts_alike(wanted: &str, name: &str) -> bool {
    let wanted_start = wanted.split(is_not_literal).next().unwrap_or_default();
    let start = name.split(is_not_literal).next().unwrap_or_default();
    wanted_start.starts_with(start) || (wanted_start != wanted && start.starts_with(wanted_start))
}

fn ends_alike(wanted: &str, name: &str) -> bool {
    let wanted_end = wanted.rsplit(is_not_literal).next().unwrap_or_default();
    let after_mark = name.rsplit(is_not_literal).next().unwrap_or_default();
    // A variable's own name follows its mark, and is no part of the path.
    let end = after_mark.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    wanted_end.ends_with(end) || (wanted_end != wanted && end.ends_with(wanted_end))
}
