//! In a build without the `models` feature no model loads, so only an endpoint can judge.

use std::convert::Infallible;
use std::path::Path;

use super::Failure;
use crate::records::Doubt;

pub struct Absent {
    pub name: String,
    never: Infallible,
}

pub type Embedder = Absent;
pub type Nli = Absent;

impl Absent {
    pub(super) fn load(_: &Path, _: String) -> Result<Self, Failure> {
        Err(Failure(
            Doubt::NoJudge,
            "This build has no embedded models: name an endpoint in config.toml.".into(),
        ))
    }

    pub fn embed(&self, _: &str) -> Result<Vec<f32>, Failure> {
        match self.never {}
    }

    pub fn contradictions(&self, _: &[(&str, &str)]) -> Result<Vec<f32>, Failure> {
        match self.never {}
    }
}
