//! In a build without the `models` feature no model loads, so only an endpoint can judge.

use std::convert::Infallible;
use std::path::Path;

use super::{Failure, Identity, Weights};
use crate::records::Doubt;

pub struct Absent {
    pub identity: Identity,
    never: Infallible,
}

pub type Embedder = Absent;
pub type Nli = Absent;

impl Absent {
    pub(super) fn load(_: &Path, _: Weights) -> Result<Self, Failure> {
        Err(Failure::new(
            Doubt::NoJudge,
            "This build has no embedded models: name an endpoint in config.toml.",
        ))
    }

    pub fn embed(&self, _: &str) -> Result<Vec<f32>, Failure> {
        match self.never {}
    }

    pub fn contradictions(&self, _: &[(&str, &str)]) -> Result<Vec<f32>, Failure> {
        match self.never {}
    }
}
