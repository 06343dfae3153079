//! The user's own folders.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use directories::ProjectDirs;

use super::{Config, FileError, MAX_INPUT_BYTES, read_text, resolve};
use crate::platform::system;

/// The folder of the user's settings and rules, and the folder of the store.
#[derive(Debug, Clone)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Home {
    /// Finds the folders that this process's environment names.
    pub fn find() -> Result<Self, FileError> {
        if let Some(folder) = std::env::var_os("ALIGNMENT_HOME")
            && !folder.is_empty()
        {
            return Ok(Self::at(folder.as_ref()));
        }
        Self::by_system_convention().ok_or_else(|| {
            FileError::content("~".as_ref(), "there is no home folder: set ALIGNMENT_HOME")
        })
    }

    /// The operating system's places for such folders. On Linux the `XDG_` variables move them.
    fn by_system_convention() -> Option<Self> {
        let folders = ProjectDirs::from("", "", "alignment")?;
        Some(Self {
            config: folders.config_dir().into(),
            data: folders.data_dir().into(),
        })
    }

    /// The folders of a process that has none of the variables that move them.
    pub fn usual() -> Option<Self> {
        if cfg!(any(target_os = "macos", windows)) {
            return Self::by_system_convention();
        }
        let home = std::env::home_dir()?;
        Some(Self {
            config: home.join(".config/alignment"),
            data: home.join(".local/share/alignment"),
        })
    }

    pub fn is_usual(&self) -> bool {
        Self::usual().is_some_and(|usual| usual.is_same_as(self))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        resolve(&self.config) == resolve(&other.config)
            && resolve(&self.data) == resolve(&other.data)
    }

    /// Uses one folder for both the settings and the store.
    pub fn at(folder: &Path) -> Self {
        let folder = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .unwrap_or_else(|_| folder.into());
        Self {
            config: folder.clone(),
            data: folder,
        }
    }

    pub fn store(&self) -> PathBuf {
        self.data.join("alignment.db")
    }

    /// The copies that are kept for undo. The tagger guards it by this name, as a companion of the store.
    pub fn copies(&self) -> PathBuf {
        self.store().with_extension("copies")
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn console_lock(&self) -> PathBuf {
        self.store().with_extension("console")
    }

    /// Takes the lock by which others know that a console is open. It lasts until the file is dropped.
    pub fn hold_console_lock(&self) -> std::io::Result<File> {
        let lock = system::open_private_file(&self.console_lock())?;
        lock.lock_shared()?;
        Ok(lock)
    }

    pub fn has_open_console(&self) -> bool {
        let Ok(lock) = File::open(self.console_lock()) else {
            return false;
        };
        matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
    }

    pub fn themes(&self) -> PathBuf {
        self.config.join("themes")
    }

    /// Sets one key in `config.toml`, and leaves the rest of the file as the user wrote it.
    pub fn keep_setting(
        &self,
        table: Option<&str>,
        key: &str,
        value: &str,
    ) -> Result<(), FileError> {
        let path = self.config_file();
        let mut config: toml_edit::DocumentMut = self
            .read_config()?
            .text
            .parse()
            .map_err(|error| FileError::content(&path, error))?;
        let table = match table {
            Some(name) => config.entry(name).or_insert(toml_edit::table()),
            None => config.as_item_mut(),
        };
        if let Some(table) = table.as_table_like_mut() {
            table.insert(key, toml_edit::value(value));
        }
        super::write_text(&path, &config.to_string())
    }

    /// Reads `config.toml`. Without one, every setting has its default.
    pub fn read_config(&self) -> Result<Config, FileError> {
        let path = self.config_file();
        match read_text(&path, MAX_INPUT_BYTES) {
            Ok(text) => Config::parse(&path, text),
            Err(error) if error.is_missing() => Ok(Config::default()),
            Err(error) => Err(error),
        }
    }
}
