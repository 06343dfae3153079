//! The files that `rm`, `>`, `cp`, `mv` and the hosts' own tools would remove or replace.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Inspection;
use super::survey::{Found, Loss, Survey};
use crate::platform::project::{RealDisk, resolve};
use crate::records::{After, Topic};
use crate::tagger::{BuildOutput, Call, LossKind, PathLoss, PathSet, is_kept_by_hand};

const UNKNOWN_PATHS: &str = "some of its paths cannot be known before it runs";

pub fn add(inspection: &mut Inspection, survey: &mut Survey, call: &Call, losses: &[PathLoss]) {
    for path_loss in losses {
        let loss = loss_of(path_loss, call);
        if let PathSet::Search { folder, name } = &path_loss.paths
            && matches!(path_loss.kind, LossKind::Removes | LossKind::RemovesSome)
        {
            remove_named(survey, folder, name, &loss);
            continue;
        }
        let Some(paths) = expand(survey, &path_loss.paths) else {
            // What an unknown source is copied over is most often nothing, and the owner could not act on the doubt.
            if !matches!(path_loss.kind, LossKind::Places { is_move: false, .. }) {
                inspection.add_gap(UNKNOWN_PATHS);
            }
            continue;
        };
        for path in paths {
            match &path_loss.kind {
                LossKind::Removes => remove(survey, &without_following(&path), &loss),
                LossKind::RemovesSome => remove(survey, &resolve(&path), &loss),
                LossKind::Replaces => replace(inspection, survey, &path, &loss),
                LossKind::Places {
                    target,
                    is_into_folder,
                    ..
                } => {
                    let destination = destination_of(&path, target, *is_into_folder);
                    place(inspection, survey, &path, &destination, &loss);
                }
            }
        }
    }
    // After `mv a b`, a later `rm b` loses what is now at `a`. And undoing a move over a file must put both back.
    let removes = losses
        .iter()
        .any(|loss| matches!(loss.kind, LossKind::Removes | LossKind::RemovesSome));
    if removes || !survey.files.is_empty() {
        keep_what_is_moved(survey, losses);
    }
}

fn loss_of(path_loss: &PathLoss, call: &Call) -> Loss {
    let (topic, after) = match (&path_loss.kind, call) {
        (LossKind::Removes, _) => (Topic::Loses, After::Gone),
        (LossKind::RemovesSome, _) => (Topic::Loses, After::Unknown),
        (
            _,
            Call::Write {
                replaces: true,
                shown,
                ..
            },
        ) => (Topic::Replaces, After::Content(shown.clone().into_bytes())),
        _ => (Topic::Replaces, After::Unknown),
    };
    // `find` may have further tests, such as a file's age.
    let is_search = matches!(path_loss.paths, PathSet::Search { .. });
    Loss {
        topic,
        after,
        effect: path_loss.effect,
        is_certain: path_loss.kind != LossKind::RemovesSome && !is_search,
    }
}

/// None if the paths cannot be told.
fn expand(survey: &mut Survey, paths: &PathSet) -> Option<Vec<PathBuf>> {
    match paths {
        PathSet::One(path) => Some(vec![path.clone()]),
        PathSet::Glob(glob) => matches_of(survey, glob),
        PathSet::Search { .. } | PathSet::Unknown => None,
    }
}

fn matches_of(survey: &mut Survey, glob: &Path) -> Option<Vec<PathBuf>> {
    let mut paths = vec![PathBuf::new()];
    for part in glob {
        let part = part.to_str()?;
        // Whether `**` goes through every level depends on the shell.
        if part.contains("**") {
            return None;
        }
        let mut longer = Vec::new();
        for folder in &paths {
            // In quotes, `[id]` is a name as it stands.
            longer.push(folder.join(part));
            if part.contains(['*', '?', '[']) {
                longer.extend(matches_in(survey, folder, part));
            }
        }
        longer.retain(|path| path.symlink_metadata().is_ok());
        paths = longer;
    }
    Some(paths)
}

fn matches_in(survey: &mut Survey, folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let as_a_shell = MatchOptions {
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let (Ok(pattern), Ok(about)) = (Pattern::new(pattern), folder.metadata()) else {
        return Vec::new();
    };
    if !about.is_dir() {
        return Vec::new();
    }
    let listed = survey.list(&Found {
        path: folder.into(),
        about,
        tree: None,
    });
    let paths = listed.into_iter().map(|found| found.path);
    paths
        .filter(|path| pattern.matches_with(&name_of(path), as_a_shell))
        .collect()
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// `rm link` takes the link, while `rm -r link/` goes through it.
fn without_following(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !text.ends_with('/') && !text.ends_with("/.") => {
            resolve(parent).join(name)
        }
        _ => resolve(path),
    }
}

fn remove(survey: &mut Survey, path: &Path, loss: &Loss) {
    for found in survey.walk(path) {
        survey.add(found, loss, None);
    }
}

fn remove_named(survey: &mut Survey, folder: &Path, name: &str, loss: &Loss) {
    // The search may be by `-iname`.
    let any_case = MatchOptions {
        case_sensitive: false,
        ..MatchOptions::new()
    };
    let pattern = Pattern::new(name).ok();
    let folder = resolve(folder);
    for found in survey.walk(&folder) {
        let mut upwards = found
            .path
            .ancestors()
            .take_while(|path| path.starts_with(&folder));
        let is_named = pattern.as_ref().is_none_or(|pattern| {
            upwards.any(|path| pattern.matches_with(&name_of(path), any_case))
        });
        if is_named {
            survey.add(found, loss, None);
        }
    }
}

/// A write goes through a link, and a move replaces the link itself. So both are kept.
fn replace(inspection: &mut Inspection, survey: &mut Survey, path: &Path, loss: &Loss) {
    let Some(mut found) = survey.look_at(&without_following(path)) else {
        return;
    };
    if found.about.is_symlink() {
        survey.keep(&found, After::Unknown);
        let Some(target) = survey.look_at(&resolve(path)) else {
            return;
        };
        found = target;
    }
    if found.about.is_dir()
        || survey.files.contains_key(&found.path)
        || is_build_output(&found.path)
    {
        return;
    }
    if found.about.is_file() {
        survey.add(found, loss, None);
    } else {
        inspection.add_gap("it writes to something that is no plain file");
    }
}

fn is_build_output(path: &Path) -> bool {
    let disk = RealDisk::default();
    !is_kept_by_hand(path) && BuildOutput::new(&disk).root_of(path).is_some()
}

fn destination_of(source: &Path, target: &Path, is_into_folder: bool) -> PathBuf {
    match source.file_name() {
        Some(name) if is_into_folder => target.join(name),
        _ => target.into(),
    }
}

/// A folder is merged into one of the same name, so only the files that both have are replaced.
fn place(
    inspection: &mut Inspection,
    survey: &mut Survey,
    source: &Path,
    destination: &Path,
    loss: &Loss,
) {
    let mut waiting = vec![(source.to_owned(), destination.to_owned())];
    while let Some((source, destination)) = waiting.pop() {
        if !destination.is_dir() {
            replace(inspection, survey, &destination, loss);
            continue;
        }
        let Some(folder) = survey.look_at(&source).filter(|found| found.about.is_dir()) else {
            continue;
        };
        if is_build_output(&destination) {
            continue;
        }
        for inside in survey.list(&folder) {
            let below = destination_of(&inside.path, &destination, true);
            waiting.push((inside.path, below));
        }
    }
}

fn keep_what_is_moved(survey: &mut Survey, losses: &[PathLoss]) {
    for path_loss in losses {
        let LossKind::Places {
            target,
            is_into_folder,
            is_move: true,
        } = &path_loss.kind
        else {
            continue;
        };
        for typed in expand(survey, &path_loss.paths).unwrap_or_default() {
            let source = without_following(&typed);
            let destination = without_following(&destination_of(&typed, target, *is_into_folder));
            for found in survey.walk(&source) {
                survey.keep(&found, After::Gone);
                let inside = found.path.strip_prefix(&source).unwrap_or(Path::new(""));
                let moved: PathBuf = destination.iter().chain(inside).collect();
                if moved.symlink_metadata().is_err() {
                    survey.keep_absent(moved, After::Unknown);
                }
            }
        }
    }
}
