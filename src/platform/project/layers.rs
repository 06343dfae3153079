//! Which project a folder belongs to, and which rules files apply there. A file that the owner accepted must never
//! stop applying because it was deleted, or because a repository was made below it.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use super::git::Tree;
use super::{Config, Home, RulesFile};
use crate::platform::store::{Store, StoreError};
use crate::records::Snapshot;
use crate::rules::in_force::{InForce, Layer, Reach};
use crate::rules::{Part, Sources};

/// One file that applies, as it is on disk and as it was accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LayerFile {
    pub file: RulesFile,
    pub reach: Reach,
    pub disk: Option<Sources>,
    pub accepted: Option<Snapshot>,
}

impl LayerFile {
    pub fn read(file: RulesFile, reach: Reach, store: &Store) -> Result<Self, StoreError> {
        let accepted = store
            .latest_snapshot(&file.key)?
            .filter(|snapshot| !snapshot.is_removal());
        Ok(Self {
            disk: file.read(),
            accepted,
            file,
            reach,
        })
    }

    pub fn accepted_sources(&self) -> Option<&Sources> {
        self.accepted.as_ref().map(|snapshot| &snapshot.sources)
    }

    pub fn is_accepted(&self) -> bool {
        self.disk.as_ref() == self.accepted_sources()
    }

    fn exists(&self) -> bool {
        self.disk.is_some() || self.accepted.is_some()
    }
}

/// A project, with the rules files that apply in one of its folders.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// The main working tree of its repository, else the folder of its topmost file.
    pub root: PathBuf,
    /// The root of the worktree that the folder is in.
    pub tree: PathBuf,
    /// The files that apply, from the organisation's down to the nearest.
    pub layers: Vec<LayerFile>,
}

impl Project {
    /// Finds the project that a folder belongs to. The folder must be absolute and resolved.
    pub fn containing(
        folder: &Path,
        home: &Home,
        config: &Config,
        store: &Store,
    ) -> Result<Self, StoreError> {
        let mut project_files = files_above(folder, store)?;
        let tree = project_tree(folder, &project_files);
        // Only an accepted file stands in for one among the skills, or an agent could write one to be rid of that.
        if project_files.iter().all(|layer| layer.accepted.is_none()) {
            project_files.extend(file_among_skills(&tree, store)?);
        }
        let mut project = Self {
            root: tree.main,
            tree: tree.root,
            layers: shared_files(home, config, store)?,
        };
        project.add(project_files);
        Ok(project)
    }

    /// The worktree that the folder is in, and the main one.
    pub fn trees(&self) -> Tree {
        Tree {
            root: self.tree.clone(),
            main: self.root.clone(),
        }
    }

    /// Also applies the files of another folder: one that a call writes to, or has moved to.
    pub fn extend_to(&mut self, folder: &Path, store: &Store) -> Result<(), StoreError> {
        self.add(files_above(folder, store)?);
        Ok(())
    }

    /// Adds the files that do not apply yet. Two worktrees' copies of one file both apply if their text differs.
    fn add(&mut self, files: Vec<LayerFile>) {
        for new in files {
            let is_known = self
                .layers
                .iter()
                .any(|layer| layer.file.key == new.file.key && layer.disk == new.disk);
            if !is_known {
                self.layers.push(new);
            }
        }
    }

    /// The name by which a verdict's reasons refer to the file.
    pub fn name_of(&self, file: &RulesFile) -> String {
        let inside = file
            .path
            .strip_prefix(&self.tree)
            .or_else(|_| file.key.strip_prefix(&self.root));
        inside.unwrap_or(&file.path).display().to_string()
    }

    /// The project's topmost file. An entry's version is one of its snapshots.
    pub fn topmost_file(&self) -> Option<&LayerFile> {
        self.layers
            .iter()
            .find(|layer| layer.reach == Reach::Project && layer.file.key.starts_with(&self.root))
    }

    /// The number of the accepted version of the project's topmost file.
    pub fn snapshot(&self) -> Option<u32> {
        self.topmost_file()?
            .accepted
            .as_ref()
            .map(|snapshot| snapshot.number)
    }

    /// Parses the files into the rules that the gate applies.
    pub fn in_force(&self, today: NaiveDate) -> InForce {
        let layers = self.layers.iter().filter_map(|layer| {
            Layer::new(
                self.name_of(&layer.file),
                layer.reach,
                layer.disk.as_ref(),
                layer.accepted_sources(),
                today,
            )
        });
        InForce::new(layers.collect())
    }
}

/// Lists the rules files in the folder and above it, topmost first. Above the repository, only a file that the owner
/// accepted counts.
fn files_above(folder: &Path, store: &Store) -> Result<Vec<LayerFile>, StoreError> {
    let tree = Tree::containing(folder);
    let mut files = Vec::new();
    for above in folder.ancestors() {
        let file = RulesFile::in_tree(tree.as_ref(), above.join(Part::Rules.path()));
        let layer = LayerFile::read(file, Reach::Project, store)?;
        let is_inside = tree
            .as_ref()
            .is_none_or(|tree| above.starts_with(&tree.root));
        if layer.accepted.is_some() || (is_inside && layer.exists()) {
            files.insert(0, layer);
        }
    }
    Ok(files)
}

/// The first rules file among the project's skills, or else among the user's.
fn file_among_skills(tree: &Tree, store: &Store) -> Result<Option<LayerFile>, StoreError> {
    let roots = [Some(tree.root.clone()), std::env::home_dir()];
    for path in roots
        .iter()
        .flatten()
        .flat_map(|root| RulesFile::among_skills(root))
    {
        let layer = LayerFile::read(RulesFile::at(&path), Reach::Project, store)?;
        if layer.exists() {
            return Ok(Some(layer));
        }
    }
    Ok(None)
}

/// Finds the working tree of the project that these files make up.
fn project_tree(folder: &Path, files: &[LayerFile]) -> Tree {
    // A repository made inside a project, by a clone or by an agent, does not leave that project's rules behind.
    let anchor = match files.iter().rfind(|layer| layer.accepted.is_some()) {
        Some(nearest_accepted) => nearest_accepted.file.folder(),
        None => folder,
    };
    if let Some(tree) = Tree::containing(anchor) {
        return tree;
    }
    let topmost = files.first().map_or(folder, |layer| layer.file.folder());
    Tree {
        root: topmost.into(),
        main: topmost.into(),
    }
}

/// Lists the files that apply to every project: the organisation's and the owner's own.
fn shared_files(home: &Home, config: &Config, store: &Store) -> Result<Vec<LayerFile>, StoreError> {
    let mut files = Vec::new();
    if let Some(path) = &config.organisation {
        files.push(organisation_file(&home.config.join(path), store)?);
    }
    let own_file = RulesFile::at(&home.config.join(Part::Rules.path()));
    let own_layer = LayerFile::read(own_file, Reach::Everywhere, store)?;
    if own_layer.exists() {
        files.push(own_layer);
    }
    Ok(files)
}

fn organisation_file(path: &Path, store: &Store) -> Result<LayerFile, StoreError> {
    let mut layer = LayerFile::read(RulesFile::at(path), Reach::Everywhere, store)?;
    // A missing file counts as unreadable, or a mistyped path would drop the organisation's rules in silence.
    if layer.disk.is_none() {
        let cause = "config.toml names this file, but it is missing";
        layer.disk = Some(Sources {
            unreadable: vec![(Part::Rules, cause.into())],
            ..Sources::default()
        });
    }
    Ok(layer)
}
