//! The rules file that a command works on.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::base::{Code, count};
use crate::platform::project::{FileError, Home, RulesFile, read_input, today};
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::wire;
use crate::rules::{Part, Sources};
use crate::services::owner::Owner;

pub fn here() -> Result<PathBuf, Failure> {
    let folder = std::env::current_dir().and_then(|folder| folder.canonicalize());
    folder.map_err(|error| {
        Failure::new(format!(
            "cannot tell which folder this is ({error}): change to one that exists"
        ))
    })
}

pub fn owner() -> Result<Owner, Failure> {
    Ok(Owner::open(Home::find()?)?)
}

pub fn nearest_file() -> Option<RulesFile> {
    RulesFile::nearest(&here().ok()?)
}

/// The file that was named, or the nearest.
pub fn rules_file(path: Option<&Path>) -> Result<RulesFile, Failure> {
    let hint =
        "there is no ALIGNMENT.md here or above: run `alignment` or `alignment init` to write one";
    path.map(RulesFile::at)
        .or_else(nearest_file)
        .ok_or_else(|| Failure::new(hint))
}

pub struct RulesInput {
    /// None for standard input.
    pub file: Option<RulesFile>,
    /// Its path, as short as it can be said from here.
    pub name: String,
    pub sources: Sources,
    pub reading: ParsedLayer,
}

impl RulesInput {
    /// Fails only if there is no such file. Every other fault is a finding.
    pub fn find(path: Option<&Path>) -> Result<Self, Failure> {
        let file = if path == Some("-".as_ref()) {
            None
        } else {
            Some(rules_file(path)?)
        };
        let full = file
            .as_ref()
            .map_or("-".as_ref(), |file| file.path.as_path());
        let shown = here()
            .ok()
            .and_then(|here| full.strip_prefix(here).ok())
            .or(path)
            .unwrap_or(full);
        let mut sources = file
            .as_ref()
            .map(RulesFile::read_beside)
            .unwrap_or_default();
        match read_input(path.filter(|path| !path.is_dir()).unwrap_or(full)) {
            Err(error) if error.is_missing() => return Err(error.into()),
            read => sources.set(Part::Rules, read.map_err(|error| error.fault.to_string())),
        }
        Ok(Self {
            name: shown.display().to_string(),
            reading: ParsedLayer::new(&sources, today()),
            file,
            sources,
        })
    }

    /// For a command that would give a wrong result from a file that it cannot read, or from half of its settings.
    pub fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let input = Self::find(path)?;
        input.refuse(&[Code::UnreadableFile, Code::BadSettings, Code::NotARulesFile])?;
        Ok(input)
    }

    pub fn refuse(&self, codes: &[Code]) -> Result<(), Failure> {
        match self
            .reading
            .linted
            .findings
            .iter()
            .find(|finding| codes.contains(&finding.code))
        {
            Some(finding) if finding.code == Code::BadSettings => {
                Err(Failure::new(&finding.message))
            }
            Some(finding) => Err(FileError::content(self.name.as_ref(), &finding.message).into()),
            None => Ok(()),
        }
    }

    pub fn errors(&self) -> usize {
        self.reading.linted.counts.error
    }

    pub fn warn_of_errors(&self, ui: &super::Ui) {
        if self.errors() > 0 {
            let errors = count(self.errors(), "error");
            ui.progress(format!(
                "{} has {errors}, and is read as written: `alignment lint` shows them",
                self.name
            ));
        }
    }

    /// The result with `file_error_count` beside it.
    pub fn beside(&self, result: &impl serde::Serialize) -> Result<serde_json::Value, Failure> {
        Ok(wire::with(
            serde_json::to_value(result)?,
            serde_json::json!({ "file_error_count": self.errors() }),
        ))
    }
}
