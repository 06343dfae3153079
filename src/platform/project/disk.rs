//! The real disk, as the tagger sees it.

use std::path::{Path, PathBuf};

use super::Home;
use super::git::Tree;
use super::repository::GitReader;
use crate::rules::Sources;
use crate::rules::in_force::InForce;
use crate::rules::policy::{Action, Fallback, Scope, ScopeKind};
use crate::tagger::{self, Call, Disk, GitConfig, Kind, Repository, Surroundings};

/// Tags a call that runs in `directory`, for the project whose working tree and main tree these are.
pub fn tag(
    call: &Call,
    directory: &Path,
    (tree, root): (&Path, &Path),
    rules: &InForce,
    home: &Home,
) -> Action {
    let policies = || rules.readings().map(|reading| reading.policy());
    let temp = [
        std::env::temp_dir(),
        "/tmp".into(),
        "/var/tmp".into(),
        "/private/tmp".into(),
        "/dev/shm".into(),
    ];
    let folders: Vec<_> = rules
        .layers()
        .iter()
        .map(|layer| {
            if layer.is_shared() {
                tree.into()
            } else {
                tree.join(&layer.name).with_file_name("")
            }
        })
        .collect();
    let tag_rules = rules
        .layers()
        .iter()
        .zip(&folders)
        .flat_map(|(layer, folder)| {
            layer
                .readings()
                .map(move |reading| (folder.as_path(), &reading.tags))
        });
    let around = Surroundings {
        directory,
        tree,
        root,
        home: std::env::home_dir(),
        temp: temp
            .into_iter()
            .filter(|folder| folder.parent().is_some())
            .collect(),
        store: home.store(),
        config: home.config_file(),
        tag_rules: tag_rules.collect(),
        restricts_domains: policies()
            .any(|policy| policy.rules.scope_of(ScopeKind::Domains) != Scope::Any),
        blocks_untagged: policies().any(|policy| policy.settings.untagged_steps == Fallback::Block),
        disk: &RealDisk::default(),
    };
    tagger::tag(call, &around)
}

/// Tags a call by texts that need not be this project's own: a draft, or those of a gate elsewhere.
pub fn tag_by<'a>(
    call: &Call,
    directory: &Path,
    layers: impl IntoIterator<Item = &'a Sources>,
    home: &Home,
) -> Action {
    use crate::rules::in_force::{Layer, Reach};
    let layer = |sources| {
        Layer::new(
            String::new(),
            Reach::Everywhere,
            Some(sources),
            None,
            super::today(),
        )
    };
    let (tree, root) = RealDisk::default()
        .trees(directory)
        .unwrap_or_else(|| (directory.into(), directory.into()));
    tag(
        call,
        directory,
        (&tree, &root),
        &InForce::new(layers.into_iter().filter_map(layer).collect()),
        home,
    )
}

/// With links followed, as far as the path exists. A link to nothing is followed too, since a write goes through it.
pub fn resolve(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 16;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let real = path
            .ancestors()
            .find_map(|above| Some((above.canonicalize().ok()?, path.strip_prefix(above).ok()?)));
        let Some((mut real, rest)) = real else { break };
        let mut rest = rest.components();
        let Some(next) = rest.next() else { return real };
        match real.join(next).read_link() {
            Ok(target) => real.push(target),
            Err(_) => return tagger::tidy(&real.join(next).join(rest)),
        }
        real.extend(rest);
        path = real;
    }
    tagger::tidy(&path)
}

#[derive(Default)]
struct RealDisk {
    git: GitReader,
}

impl Disk for RealDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        path.metadata().ok().map(|about| {
            if about.is_dir() {
                Kind::Folder
            } else {
                Kind::File
            }
        })
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(100_000);
        entries
            .map(|entry| entry.file_name().to_string_lossy().into())
            .collect()
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        Tree::around(path).map(|tree| (tree.root, tree.main))
    }

    fn git_config(&self, folder: &Path) -> Option<GitConfig> {
        self.git.config(folder)
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        self.git.repository(folder)
    }
}
