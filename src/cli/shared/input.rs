//! What a command works on: the current folder, the owner's store and a rules file.

use std::path::{Path, PathBuf};

use super::{Failure, Ui};
use crate::base::{Code, count};
use crate::platform::project::{FileError, Home, RulesFile, read_input, today};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::wire;
use crate::rules::{Part, Sources};
use crate::services::owner::Owner;

/// The current folder, with its symlinks resolved.
pub fn here() -> Result<PathBuf, Failure> {
    let folder = std::env::current_dir().and_then(|folder| folder.canonicalize());
    folder.map_err(|error| {
        Failure::unavailable(format!(
            "cannot tell which folder this is ({error}): change to one that exists"
        ))
    })
}

/// The folders of the owner's config and store, as the environment gives them.
pub fn find_home() -> Result<Home, Failure> {
    Home::find().map_err(Failure::unavailable)
}

/// Opens the owner's store.
pub fn owner() -> Result<Owner, Failure> {
    Ok(Owner::open(find_home()?)?)
}

/// The ALIGNMENT.md in the current folder or the closest one above it.
pub fn nearest_file() -> Option<RulesFile> {
    RulesFile::nearest(&here().ok()?)
}

/// The file that was named, or else the nearest, which must exist.
pub fn rules_file(path: Option<&Path>) -> Result<RulesFile, Failure> {
    if let Some(path) = path {
        return Ok(RulesFile::at(path));
    }
    if let Some(file) = nearest_file() {
        return Ok(file);
    }
    let next_step = match RulesFile::misnamed_near(&here()?) {
        Some(file) => format!(
            "if {} holds your rules, rename it, since letter case counts",
            file.display()
        ),
        None => "run `alignment` or `alignment init` to write one".into(),
    };
    Err(Failure::not_found(format!(
        "there is no ALIGNMENT.md here or above: {next_step}"
    )))
}

/// The file that was named, or else the nearest, or else where a new one would go.
pub fn named_or_nearest(path: Option<&Path>) -> Result<RulesFile, Failure> {
    match path {
        Some(path) => Ok(RulesFile::at(path)),
        None => Ok(RulesFile::nearest_or_new(&here()?)),
    }
}

/// A rules file as it is written, with its settings and tag rules. It need not be the version in force.
pub struct RulesInput {
    /// It is `None` for standard input.
    pub file: Option<RulesFile>,
    /// What messages call the file.
    pub name: String,
    pub sources: Sources,
    pub parsed: ParsedLayer,
}

impl RulesInput {
    /// Reads the named or nearest file, and fails only if there is none. Every other fault becomes a finding.
    pub fn find(path: Option<&Path>) -> Result<Self, Failure> {
        let stdin = Path::new("-");
        let file = if path == Some(stdin) {
            None
        } else {
            Some(rules_file(path)?)
        };
        let (full_path, mut sources) = match &file {
            Some(file) => (file.path.as_path(), file.read_beside()),
            None => (stdin, Sources::default()),
        };
        // The path is read as it was typed, so that an error names it that way and a pipe can be read.
        let path_to_read = match path {
            Some(path) if !path.is_dir() => path,
            _ => full_path,
        };
        match read_input(path_to_read) {
            Err(error) if error.is_missing() => return Err(error.into()),
            read => sources.set(Part::Rules, read.map_err(|error| error.fault)),
        }
        Ok(Self {
            name: short_name(full_path, path),
            parsed: ParsedLayer::new(&sources, today()),
            file,
            sources,
        })
    }

    /// Like [`Self::find`], for a command whose result would be wrong if the file or its settings were unreadable.
    pub fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let input = Self::find(path)?;
        input.refuse(&[Code::UnreadableFile, Code::BadSettings, Code::NotARulesFile])?;
        Ok(input)
    }

    /// Like [`Self::read`], for a command that also works where there is no rules file.
    pub fn read_if_any(path: Option<&Path>) -> Result<Option<Self>, Failure> {
        if path.is_none() && nearest_file().is_none() {
            return Ok(None);
        }
        Ok(Some(Self::read(path)?))
    }

    /// Fails if the file is unreadable or is not a rules file at all. Its settings may still be broken.
    pub fn require_rules(&self) -> Result<(), Failure> {
        self.refuse(&[Code::UnreadableFile, Code::NotARulesFile])
    }

    /// Fails if the house rules cannot be read in full.
    pub fn require_house_rules(&self) -> Result<(), Failure> {
        match self.parsed.house.faults.first() {
            Some(fault) => Err(Failure::bad_file(format!(
                "{}: line {}: {}",
                Part::House.path(),
                fault.line,
                fault.message
            ))),
            None => Ok(()),
        }
    }

    /// Fails with the first finding that has one of these codes.
    fn refuse(&self, codes: &[Code]) -> Result<(), Failure> {
        let findings = &self.parsed.linted.findings;
        let Some(finding) = findings
            .iter()
            .find(|finding| codes.contains(&finding.code))
        else {
            return Ok(());
        };
        // This message already names the settings file, and the rules file is not at fault.
        if finding.code == Code::BadSettings {
            return Err(Failure::bad_file(&finding.message));
        }
        Err(FileError::content(self.name.as_ref(), &finding.message).into())
    }

    pub fn error_count(&self) -> usize {
        self.parsed.linted.counts.error
    }

    pub fn warn_of_errors(&self, ui: &Ui) {
        if self.error_count() > 0 {
            let errors = count(self.error_count(), "error");
            ui.progress(format!(
                "{} has {errors}, and is read as written: `alignment lint` shows them",
                self.name
            ));
        }
    }

    /// The result as JSON, with the key `file_error_count` added.
    pub fn with_error_count(
        &self,
        result: &impl serde::Serialize,
    ) -> Result<serde_json::Value, Failure> {
        let result = serde_json::to_value(result).map_err(Failure::unavailable)?;
        Ok(wire::with(
            result,
            serde_json::json!({ "file_error_count": self.error_count() }),
        ))
    }
}

/// The path from the current folder if the file is inside it, and otherwise as it was typed.
fn short_name(full_path: &Path, typed: Option<&Path>) -> String {
    if let Ok(folder) = here()
        && let Ok(relative) = full_path.strip_prefix(folder)
    {
        return relative.display().to_string();
    }
    typed.unwrap_or(full_path).display().to_string()
}
