//! Puts the surveyed files into words, by what git knows of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::survey::{LostFile, Survey};
use super::{Inspection, MAX_LISTED, MAX_NAMED};
use crate::base::{byte_size, count};
use crate::platform::project::{LineCounts, Tree};
use crate::records::{FileAtStake, FileState, StakeLine, Topic};
use crate::tagger::{EffectKind, LossKind, Tagged};

/// With more paths than this, asking git about the whole tree is quicker.
const MAX_PATHSPECS: usize = 200;

/// The files that share a line.
#[derive(Default)]
struct Group {
    paths: Vec<PathBuf>,
    bytes: u64,
    lines: LineCounts,
    is_upper_bound: bool,
}

/// Returns how many bytes a copy would take.
pub fn add(inspection: &mut Inspection, mut survey: Survey, tagged: &Tagged, tree: &Tree) -> u64 {
    let line_counts = ask_git(inspection, &mut survey);
    add_repositories(inspection, &mut survey);

    let mut groups: BTreeMap<(Topic, FileState), Group> = BTreeMap::new();
    for (path, file) in &survey.files {
        inspection.lost_files.push((path.clone(), file.loss.effect));
        let state = state_of(file);
        if file.loss.topic == Topic::Replaces && state != FileState::Committed {
            inspection.unsaved_replacements.insert(file.loss.effect);
        }
        let group = groups.entry((file.loss.topic, state)).or_default();
        group.paths.push(shown_path(path, tree));
        group.bytes += file.bytes;
        group.is_upper_bound |= !file.loss.is_certain;
        if let Some(lines) = line_counts.get(path) {
            group.lines.added += lines.added;
            group.lines.removed += lines.removed;
        }
    }
    for ((topic, state), group) in groups {
        inspection.bytes += group.bytes;
        inspection.add_line(line_of(topic, state, &group, survey.has_stopped_early));
        let files = group.paths.into_iter().take(MAX_LISTED);
        inspection
            .files
            .extend(files.map(|path| FileAtStake { path, state }));
    }
    inspection.files.sort_by_key(|file| file.state);
    inspection.files.truncate(MAX_LISTED);

    add_what_is_not_known(inspection, &survey, tagged);
    inspection.to_keep.paths = survey.paths_to_keep();
    let unlisted_bytes: u64 = survey.also_kept.values().map(|(_, bytes)| bytes).sum();
    inspection.bytes + unlisted_bytes
}

/// A file that git does not vouch for must not pass for a committed one.
fn state_of(file: &LostFile) -> FileState {
    file.state.unwrap_or(FileState::Untracked)
}

/// Gives each file its state, and returns how the changed ones differ from their last commit.
fn ask_git(inspection: &mut Inspection, survey: &mut Survey) -> BTreeMap<PathBuf, LineCounts> {
    let mut line_counts = BTreeMap::new();
    let roots: BTreeSet<_> = survey
        .files
        .values()
        .filter_map(|file| file.tree.clone())
        .collect();
    for root in roots {
        let pathspecs = literal_pathspecs(survey.named.get(&*root), &root);
        let work_tree = survey.work_tree(&root);
        let mut files: Vec<_> = survey
            .files
            .iter_mut()
            .filter(|(_, file)| file.tree.as_ref() == Some(&root))
            .collect();
        if files.iter().any(|(_, file)| file.state.is_none()) {
            let Some(states) = work_tree.as_ref().and_then(|tree| tree.states(&pathspecs)) else {
                inspection.is_cut_short = true;
                inspection.say(
                    Topic::Unknown,
                    "git could not say which of the files it has",
                );
                continue;
            };
            for (path, file) in &mut files {
                // Git has no record of its own settings and hooks.
                if !path.starts_with(root.join(".git")) {
                    file.state.get_or_insert(states.of(path));
                }
            }
        }
        if files
            .iter()
            .any(|(_, file)| file.state == Some(FileState::Changed))
            && let Some(counts) = work_tree.and_then(|tree| tree.line_counts(&pathspecs))
        {
            line_counts.extend(counts);
        }
    }
    line_counts
}

fn literal_pathspecs(paths: Option<&BTreeSet<PathBuf>>, root: &Path) -> Vec<String> {
    let mut pathspecs = Vec::new();
    for path in paths.into_iter().flatten() {
        match path.strip_prefix(root).ok().and_then(Path::to_str) {
            Some(inside) if !inside.is_empty() && pathspecs.len() < MAX_PATHSPECS => {
                pathspecs.push(format!(":(literal){inside}"));
            }
            _ => return Vec::new(),
        }
    }
    pathspecs
}

fn add_repositories(inspection: &mut Inspection, survey: &mut Survey) {
    for root in std::mem::take(&mut survey.removed_repositories) {
        inspection.say(
            Topic::Loses,
            format!("the git repository of {}", root.display()),
        );
        let unpushed = survey
            .work_tree(&root)
            .and_then(|tree| tree.commits(&["--all", "--not", "--remotes"]));
        if let Some(commits) = unpushed
            && !commits.is_empty()
        {
            inspection.add_commits(Topic::Loses, commits, "that no remote has");
        }
    }
}

fn line_of(topic: Topic, state: FileState, group: &Group, is_lower_bound: bool) -> StakeLine {
    let bound = match (is_lower_bound, group.is_upper_bound) {
        (true, _) => "at least ",
        (false, true) => "up to ",
        (false, false) => "",
    };
    let number = group.paths.len();
    let LineCounts { added, removed } = group.lines;
    let text = match state {
        FileState::Changed if added + removed > 0 => {
            format!(
                "changes in {bound}{} (+{added} −{removed})",
                count(number, "file")
            )
        }
        _ => format!(
            "{bound}{}, {}",
            count(number, &format!("{state} file")),
            byte_size(group.bytes)
        ),
    };
    let named = group.paths.iter().take(MAX_NAMED);
    let mut items: Vec<String> = named.map(|path| path.display().to_string()).collect();
    if number > MAX_NAMED {
        items.push("…".into());
    }
    StakeLine { topic, text, items }
}

/// It is Unicode, since a record goes out as JSON.
pub fn shown_path(path: &Path, tree: &Tree) -> PathBuf {
    let shown = path.strip_prefix(&tree.root).unwrap_or(path);
    shown.to_string_lossy().into_owned().into()
}

fn add_what_is_not_known(inspection: &mut Inspection, survey: &Survey, tagged: &Tagged) {
    if survey.has_stopped_early {
        inspection.is_cut_short = true;
        inspection.say(
            Topic::Unknown,
            "there are more files than could be looked at",
        );
        inspection.cannot_keep("it has too many files to copy");
    }
    if survey.has_unreadable_folder {
        inspection.add_gap("one of its folders cannot be read");
    }
    if !inspection.lines.is_empty() {
        return;
    }
    let mut effects = tagged.effects.iter();
    let mut losses = tagged.path_losses.iter();
    if survey.removed_folders > 0 {
        let folders = count(survey.removed_folders, "folder");
        inspection.say(Topic::Loses, format!("{folders} with no file that matters"));
    } else if effects.any(|tagged| matches!(tagged.effect.kind, EffectKind::Git(_))) {
        inspection.say(Topic::Loses, "nothing that is in no commit now");
    } else if losses.any(|loss| matches!(loss.kind, LossKind::Removes | LossKind::RemovesSome)) {
        inspection.say(Topic::Loses, "nothing that is there now");
    } else if !survey.also_kept.is_empty() {
        inspection.say(Topic::Replaces, "a symbolic link");
    }
}
