//! Keeps one console's draft of one file. It never removes a text before what replaces it is kept.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::{DraftFile, Place, stem_prefix};
use crate::base::last_part;
use crate::platform::project::{Home, RulesFile};
use crate::platform::system;
use crate::rules::{Part, Sources};
use crate::services::owner::{OwnerError, no_randomness};

/// How safe the latest text of a draft is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Keeping {
    Safe,
    /// `why` is what went wrong in the usual folder.
    Elsewhere {
        folder: PathBuf,
        why: String,
    },
    Nowhere {
        why: String,
    },
}

/// Writes one console's draft to disk as it changes.
pub struct DraftKeeper {
    home: Home,
    places: Vec<Place>,
    stem: String,
    /// The open lock files, by their paths. They tell other consoles that this draft is still in use.
    locks: BTreeMap<PathBuf, File>,
    editor_visits: u32,
    /// Editor copies whose text is in the draft, to remove once the draft is kept.
    read_copies: Vec<PathBuf>,
}

impl DraftKeeper {
    pub fn new(home: &Home, file: &RulesFile) -> Result<Self, OwnerError> {
        let random = getrandom::u32().map_err(no_randomness)?;
        Ok(Self {
            home: home.clone(),
            places: Place::all(home),
            stem: format!("{}{random:08x}", stem_prefix(file)),
            locks: BTreeMap::new(),
            editor_visits: 0,
            read_copies: Vec::new(),
        })
    }

    /// Writes the draft to the best place that takes it. If none does, the text that was kept before stays.
    pub fn keep(&mut self, base: &str, sources: &Sources) -> Keeping {
        let draft = DraftFile::new(base, sources);
        let mut first_failure: Option<String> = None;
        for (rank, place) in self.places.clone().iter().enumerate() {
            if let Err(error) = self.write_draft(place, &draft) {
                first_failure.get_or_insert(error.to_string());
                continue;
            }
            // An older text in a better place stays, since a restart may empty this one.
            self.remove_from(rank + 1);
            return match first_failure {
                None => Keeping::Safe,
                Some(why) => Keeping::Elsewhere {
                    folder: place.folder().into(),
                    why,
                },
            };
        }
        Keeping::Nowhere {
            why: first_failure.unwrap_or_default(),
        }
    }

    /// Removes the draft, once it has been saved or discarded.
    pub fn forget(&mut self) {
        self.remove_from(0);
    }

    /// Writes a copy of one part for `$EDITOR`, and returns its path. The draft is kept beside the copy, since an
    /// editor's text alone has no settings and no base.
    pub fn copy_for_editor(
        &mut self,
        base: &str,
        sources: &Sources,
        part: Part,
    ) -> Result<PathBuf, OwnerError> {
        // A new name each time, so that no earlier copy is overwritten unread.
        self.editor_visits += 1;
        let ending = format!("{}.{}", self.editor_visits, last_part(part.path().as_ref()));
        let draft = DraftFile::new(base, sources);
        let mut first_failure: Option<String> = None;
        for place in self.places.clone() {
            let written = self.write_draft(&place, &draft);
            match written.and_then(|_| self.write(&place, &ending, sources.text(part).as_bytes())) {
                Ok(copy) => return Ok(copy),
                Err(error) => first_failure.get_or_insert(error.to_string()),
            };
        }
        let why = first_failure.unwrap_or_default();
        Err(OwnerError::Refused(format!(
            "The editor needs a copy of the draft, and none can be written: {why}"
        )))
    }

    pub fn mark_copy_as_read(&mut self, copy: PathBuf) {
        self.read_copies.push(copy);
    }

    fn write_draft(&mut self, place: &Place, draft: &DraftFile) -> io::Result<PathBuf> {
        self.write(place, "json", &serde_json::to_vec(draft)?)
    }

    /// Writes a file whole or not at all. It runs on every key, so it does not wait for the disk.
    fn write(&mut self, place: &Place, ending: &str, content: &[u8]) -> io::Result<PathBuf> {
        place.create(&self.home)?;
        self.lock(place)?;
        let path = self.path(place, ending);
        let mut partial = tempfile::NamedTempFile::new_in(place.folder())?;
        partial.as_file_mut().write_all(content)?;
        partial.persist(&path)?;
        Ok(path)
    }

    fn lock(&mut self, place: &Place) -> io::Result<()> {
        let path = self.path(place, "lock");
        if self.locks.contains_key(&path) {
            return Ok(());
        }
        let lock = system::open_private_file(&path)?;
        // On a file system with no locks, the draft must still be kept.
        let _ = lock.lock();
        self.locks.insert(path, lock);
        Ok(())
    }

    /// Removes the draft from the place of that rank and from all worse ones, and the editor copies that were read.
    /// A file that cannot be removed is only offered once more, so that is no error.
    fn remove_from(&mut self, rank: usize) {
        for place in self.places.iter().skip(rank) {
            let _ = std::fs::remove_file(self.path(place, "json"));
        }
        for copy in self.read_copies.drain(..) {
            let _ = std::fs::remove_file(copy);
        }
    }

    fn path(&self, place: &Place, ending: &str) -> PathBuf {
        place.folder().join(format!("{}.{ending}", self.stem))
    }
}

impl Drop for DraftKeeper {
    /// The draft stays, for the next console to offer.
    fn drop(&mut self) {
        for lock in self.locks.keys() {
            let _ = std::fs::remove_file(lock);
        }
    }
}
