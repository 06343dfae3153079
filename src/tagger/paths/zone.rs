//! Whether a path is in the project, in a temp folder or outside both.

use std::path::{Path, PathBuf};

use super::location::{could_be_anywhere, top_levels};
use super::settings::RULES_FILE;
use crate::rules::policy::Target;
use crate::tagger::effect::FileEffect;
use crate::tagger::{Disk, Surroundings};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Zone {
    /// With the path from the root of its working tree.
    Project(PathBuf),
    Temp,
    Outside,
    Unknown,
}

impl Zone {
    pub fn of(file: &FileEffect, surroundings: &Surroundings<'_>) -> Self {
        let path = file.path.as_path();
        if let Some(inside) = inside_project(path, surroundings) {
            return Self::Project(inside.into());
        }
        if could_be_anywhere(path) {
            return Self::Unknown;
        }
        if surroundings
            .temp
            .iter()
            .any(|temp| is_scratch(file, temp, surroundings))
        {
            return Self::Temp;
        }
        Self::Outside
    }

    pub fn is_project_root(&self) -> bool {
        matches!(self, Self::Project(inside) if inside.as_os_str().is_empty())
    }

    /// The path as a grant names it.
    pub fn target(&self, file: &FileEffect) -> Option<Target> {
        if file.is_elsewhere {
            return None;
        }
        let path = match self {
            Self::Unknown => return None,
            Self::Project(_) if self.is_project_root() => Path::new("."),
            Self::Project(inside) => inside,
            Self::Temp | Self::Outside => &file.path,
        };
        Some(Target::Path(path.to_string_lossy().into()))
    }
}

/// The path from the root of whichever of the project's working trees it is in.
fn inside_project<'p>(path: &'p Path, surroundings: &Surroundings<'_>) -> Option<&'p Path> {
    if let Some((tree, main)) = surroundings.disk.trees(&top_levels(path))
        && main == surroundings.root
        && let Ok(inside) = path.strip_prefix(tree)
    {
        return Some(inside);
    }
    path.strip_prefix(surroundings.tree).ok()
}

/// The path as house rules see it: from the root of its working tree if it is in the project, and else absolute.
pub fn place_of(path: &Path, surroundings: &Surroundings<'_>) -> String {
    match inside_project(path, surroundings) {
        Some(inside) if inside.as_os_str().is_empty() => ".".into(),
        Some(inside) => inside.to_string_lossy().into(),
        None => path.to_string_lossy().into(),
    }
}

/// A home folder or a project that lies in a temp folder is still what it is.
fn is_scratch(file: &FileEffect, temp: &Path, surroundings: &Surroundings<'_>) -> bool {
    let path = file.path.as_path();
    if !path.starts_with(temp) || file.climbs_out || surroundings.tree.starts_with(path) {
        return false;
    }
    if let Some(home) = &surroundings.home
        && home.starts_with(temp)
        && path.starts_with(home)
    {
        return false;
    }
    if is_in_guarded_project(&top_levels(path), temp, surroundings.disk) {
        return false;
    }
    let takes_from_folder = file.access.removes() || file.access.takes_all();
    !(takes_from_folder && holds_guarded_project(path, surroundings.disk))
}

/// A folder with a rules file is somebody's project, wherever it lies. So is a worktree of one.
fn is_in_guarded_project(path: &Path, temp: &Path, disk: &dyn Disk) -> bool {
    let mut above = path.ancestors().take_while(|folder| *folder != temp);
    above.any(|folder| has_rules_file(folder, disk))
        || disk
            .trees(path)
            .is_some_and(|(_, main)| main != temp && has_rules_file(&main, disk))
}

/// Removing `/tmp/work` removes the project in `/tmp/work/api`. The look is shallow, to keep the hook quick.
fn holds_guarded_project(path: &Path, disk: &dyn Disk) -> bool {
    const MAX_DEPTH: usize = 3;
    const MAX_PATHS_A_LEVEL: usize = 500;
    let mut level = vec![path.to_owned()];
    for _ in 0..MAX_DEPTH {
        let below = level
            .iter()
            .flat_map(|folder| disk.list(folder).into_iter().map(|name| folder.join(name)));
        level = below.take(MAX_PATHS_A_LEVEL).collect();
        if level.iter().any(|folder| has_rules_file(folder, disk)) {
            return true;
        }
    }
    false
}

fn has_rules_file(folder: &Path, disk: &dyn Disk) -> bool {
    disk.kind(&folder.join(RULES_FILE)).is_some()
}
