//! What a file holds by the time a command reads it: what is on the disk, and what this same call wrote into it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::state::MAX_KNOWN;
use super::{MAX_BYTES, Shell, Stream};
use crate::tagger::FileContent;
use crate::tagger::effect::EffectKind;
use crate::tagger::paths::Access;
use crate::tagger::text::{Text, UNKNOWN};

/// What one look at the disk counts for, against the limit on how much is followed.
const WORK_OF_A_READ: usize = 256;

/// One thing that a file may hold.
#[derive(Debug, Clone, PartialEq)]
pub struct FileBody {
    /// Absolute.
    pub path: PathBuf,
    /// `Unreadable` if the call writes it with something that we cannot see, such as a download.
    pub content: FileContent,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Disk,
    /// An earlier command of the same call wrote it.
    Call,
}

/// Every version that the call gives a file is kept, since a write may be in a branch that is not taken.
#[derive(Debug, Default)]
pub struct WrittenFiles {
    versions: HashMap<PathBuf, Vec<FileContent>>,
    /// How many of the call's effects have been searched for other writes.
    effects_seen: usize,
}

impl WrittenFiles {
    fn add(&mut self, path: PathBuf, content: FileContent) {
        let versions = self.versions.entry(path).or_default();
        if versions.len() < MAX_KNOWN {
            versions.push(content);
        } else if versions.last() != Some(&FileContent::TooLarge) {
            versions.push(FileContent::TooLarge);
        }
    }

    fn append(&mut self, path: PathBuf, text: &str) {
        match self.versions.get_mut(&path).and_then(|all| all.last_mut()) {
            Some(FileContent::Text(last)) if last.len() <= MAX_BYTES => {
                last.push('\n');
                last.push_str(text);
            }
            _ => self.add(path, FileContent::Text(text.into())),
        }
    }
}

impl Shell<'_, '_> {
    /// Each thing that the file may hold, from wherever the shell may be. It is empty if there is no such file, or if
    /// its path cannot be told.
    pub(super) fn read_file(&mut self, word: &Text) -> Vec<FileBody> {
        self.note_other_writes();
        let mut bodies = Vec::new();
        for path in self.folders_named(&word.text) {
            for content in self.written.versions.get(&path).into_iter().flatten() {
                bodies.push(FileBody {
                    path: path.clone(),
                    content: content.clone(),
                    origin: Origin::Call,
                });
            }
            let content = self.read_from_disk(&path, word);
            if content != FileContent::Missing {
                bodies.push(FileBody {
                    path,
                    content,
                    origin: Origin::Disk,
                });
            }
        }
        // Otherwise a short call could have a large file read many thousands of times.
        let size = bodies
            .iter()
            .map(|body| body.content.text().map_or(0, str::len));
        if !self.can_afford(word.span, size.sum()) {
            return Vec::new();
        }
        bodies
    }

    /// The texts that this call wrote into the file. The disk is not looked at.
    pub(super) fn written_texts(&mut self, word: &Text) -> Vec<String> {
        let mut texts = Vec::new();
        for path in self.folders_named(&word.text) {
            let versions = self.written.versions.get(&path).into_iter().flatten();
            texts.extend(versions.filter_map(FileContent::text).map(String::from));
        }
        if !self.can_afford(word.span, texts.iter().map(String::len).sum()) {
            return Vec::new();
        }
        texts
    }

    fn read_from_disk(&mut self, path: &Path, word: &Text) -> FileContent {
        let is_here = !self.state.at.is_elsewhere && !path.to_string_lossy().contains(UNKNOWN);
        if !is_here || !self.can_afford(word.span, WORK_OF_A_READ) {
            return FileContent::Missing;
        }
        self.recorder.surroundings.disk.read(path, MAX_BYTES)
    }

    /// Remembers that the file is given what a command printed.
    pub(super) fn note_written(&mut self, file: &Text, access: Access, printed: &Stream) {
        if file.text.starts_with("/dev/") {
            return;
        }
        for path in self.folders_named(&file.text) {
            match (printed, access) {
                (_, Access::Read) => {}
                (Stream::Known(text), Access::Edit) => self.written.append(path, &text.text),
                (Stream::Known(text), _) => {
                    self.written.add(path, FileContent::Text(text.text.clone()));
                }
                _ => self.written.add(path, FileContent::Unreadable),
            }
        }
    }

    /// After `curl -o setup.sh …`, what the disk holds now says nothing of what will run.
    fn note_other_writes(&mut self) {
        let effects = &self.recorder.effects;
        for effect in effects.get(self.written.effects_seen..).unwrap_or_default() {
            if let EffectKind::File(file) = &effect.kind
                && matches!(file.access, Access::Put | Access::Overwrite)
                && !self.written.versions.contains_key(&file.path)
            {
                self.written.add(file.path.clone(), FileContent::Unreadable);
            }
        }
        self.written.effects_seen = effects.len();
    }
}
