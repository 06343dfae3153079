//! Which project a folder belongs to, and which files apply there.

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

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// The main working tree of its repository, else the folder of its topmost file.
    pub root: PathBuf,
    /// The root of the worktree that the folder is in.
    pub tree: PathBuf,
    /// Highest level first.
    pub layers: Vec<LayerFile>,
}

impl Project {
    /// The folder must be absolute and resolved.
    pub fn around(
        folder: &Path,
        home: &Home,
        config: &Config,
        store: &Store,
    ) -> Result<Self, StoreError> {
        let own = files_above(folder, store)?;
        // A repository made inside a project, by a clone or by an agent, does not leave that project's rules behind.
        let anchor = own
            .iter()
            .rfind(|found| found.accepted.is_some())
            .map_or(folder, |found| found.file.folder());
        let topmost = own.first().map_or(folder, |found| found.file.folder());
        let tree = Tree::around(anchor).unwrap_or_else(|| Tree {
            root: topmost.into(),
            main: topmost.into(),
        });
        let mut project = Self {
            root: tree.main,
            tree: tree.root,
            layers: shared_files(home, config, store)?,
        };
        project.add(own);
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
        files_above(folder, store).map(|found| self.add(found))
    }

    fn add(&mut self, files: Vec<LayerFile>) {
        for found in files {
            if self
                .layers
                .iter()
                .all(|layer| (&layer.file.key, &layer.disk) != (&found.file.key, &found.disk))
            {
                self.layers.push(found);
            }
        }
    }

    /// How reasons name the file.
    pub fn name_of(&self, file: &RulesFile) -> String {
        let inside = file
            .path
            .strip_prefix(&self.tree)
            .or_else(|_| file.key.strip_prefix(&self.root));
        inside.unwrap_or(&file.path).display().to_string()
    }

    /// The project's topmost file. An entry's version is one of its snapshots.
    pub fn numbered(&self) -> Option<&LayerFile> {
        self.layers
            .iter()
            .find(|found| found.reach == Reach::Project && found.file.key.starts_with(&self.root))
    }

    pub fn snapshot(&self) -> Option<u32> {
        self.numbered()?
            .accepted
            .as_ref()
            .map(|snapshot| snapshot.number)
    }

    pub fn in_force(&self, today: NaiveDate) -> InForce {
        let layer = |found: &LayerFile| {
            Layer::new(
                self.name_of(&found.file),
                found.reach,
                found.disk.as_ref(),
                found.accepted_sources(),
                today,
            )
        };
        InForce::new(self.layers.iter().filter_map(layer).collect())
    }
}

/// Topmost first. Above the repository, only a file that the owner accepted counts.
fn files_above(folder: &Path, store: &Store) -> Result<Vec<LayerFile>, StoreError> {
    let tree = Tree::around(folder);
    let mut files = Vec::new();
    for above in folder.ancestors() {
        let file = RulesFile::in_tree(tree.as_ref(), above.join(Part::Rules.path()));
        let found = LayerFile::read(file, Reach::Project, store)?;
        let is_inside = tree
            .as_ref()
            .is_none_or(|tree| above.starts_with(&tree.root));
        if found.accepted.is_some() || (is_inside && found.exists()) {
            files.insert(0, found);
        }
    }
    Ok(files)
}

/// The organisation's file and the owner's own.
fn shared_files(home: &Home, config: &Config, store: &Store) -> Result<Vec<LayerFile>, StoreError> {
    let mut files = Vec::new();
    if let Some(path) = &config.organisation {
        let mut found = LayerFile::read(
            RulesFile::at(&home.config.join(path)),
            Reach::Everywhere,
            store,
        )?;
        found.disk.get_or_insert_with(|| Sources {
            unreadable: vec![(
                Part::Rules,
                "config.toml names this file, but it is missing".into(),
            )],
            ..Sources::default()
        });
        files.push(found);
    }
    let own = LayerFile::read(
        RulesFile::at(&home.config.join(Part::Rules.path())),
        Reach::Everywhere,
        store,
    )?;
    files.extend(own.exists().then_some(own));
    Ok(files)
}
