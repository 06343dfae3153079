//! What the owner has typed and not yet saved, kept so that it outlives the console.
//!
//! Each console keeps its draft in a file of its own, so no console can overwrite or drop another's. They are files and
//! not rows, since a draft must be kept even when the store is full, locked or being replaced.
//!
//! A console's files share a stem, which is a digest of the rules file's path and a random part:
//!
//! | Name | Holds |
//! |---|---|
//! | `STEM.json` | the draft |
//! | `STEM.lock` | nothing: it is locked for as long as the console runs |
//! | `STEM.1.ALIGNMENT.md` | the copy that `$EDITOR` was given, numbered by visit |

mod keeper;
mod left;

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use keeper::{DraftKeeper, Keeping};
pub use left::{LeftDraft, TypedIn};

use crate::platform::project::{Home, RulesFile};
use crate::platform::system;
use crate::rules::Sources;
use crate::rules::policy::Fingerprint;

/// The content of `STEM.json`.
#[derive(Serialize, Deserialize)]
struct DraftFile {
    /// The digest of the files that it was typed over.
    base: String,
    rules: String,
    settings: String,
    tags: String,
    #[serde(default)]
    house: String,
}

impl DraftFile {
    fn new(base: &str, sources: &Sources) -> Self {
        let Sources {
            rules,
            settings,
            tags,
            house,
            ..
        } = sources.clone();
        Self {
            base: base.into(),
            rules,
            settings,
            tags,
            house,
        }
    }

    fn sources(&self) -> Sources {
        Sources {
            settings: self.settings.clone(),
            tags: self.tags.clone(),
            house: self.house.clone(),
            ..Sources::of_rules(&self.rules)
        }
    }
}

/// A folder that drafts are kept in.
#[derive(Debug, Clone)]
enum Place {
    Usual(PathBuf),
    /// For when the usual one cannot be written. It may be on another disk, and a restart may empty it.
    Spare(PathBuf),
}

impl Place {
    /// Every place for drafts, the best first.
    fn all(home: &Home) -> Vec<Self> {
        let name = format!("alignment-drafts-{}", short_digest(&home.data));
        let mut places = vec![
            Self::Usual(home.data.join("drafts")),
            Self::Spare(std::env::temp_dir().join(&name)),
        ];
        // The temporary folder is often on the disk that is full, and this one is in memory.
        if let Some(runtime) = directories::BaseDirs::new()
            .as_ref()
            .and_then(|folders| folders.runtime_dir())
        {
            places.push(Self::Spare(runtime.join(&name)));
        }
        places
    }

    fn folder(&self) -> &Path {
        match self {
            Self::Usual(folder) | Self::Spare(folder) => folder,
        }
    }

    /// Another user could make a spare folder first, to read the owner's drafts or to plant one.
    fn is_trusted(&self, home: &Home) -> bool {
        match self {
            Self::Usual(_) => true,
            Self::Spare(folder) => system::is_private_to_owner_of(folder, &home.data),
        }
    }

    fn create(&self, home: &Home) -> io::Result<()> {
        system::create_private_folder(self.folder())?;
        if self.is_trusted(home) {
            Ok(())
        } else {
            Err(io::Error::other("the folder is not private"))
        }
    }
}

/// What the stems of every draft of that file begin with.
fn stem_prefix(file: &RulesFile) -> String {
    format!("{}-", short_digest(&file.path))
}

fn short_digest(path: &Path) -> String {
    Fingerprint::of(&path.to_string_lossy())
        .to_string()
        .chars()
        .take(12)
        .collect()
}
