//! The embedded models. Each loads when first used, and stays for as long as the process does.

#[cfg(feature = "models")]
mod encoder;
#[cfg_attr(not(feature = "models"), path = "absent.rs")]
mod heads;
#[cfg(feature = "models")]
mod layers;
#[cfg(feature = "models")]
mod tensors;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use heads::{Embedder, Nli};

use super::setup::{self, Download, EMBEDDER, JUDGE, WEIGHTS};
use super::verdict::Failure;
use crate::platform::project::{Home, JudgeConfig};
use crate::platform::store::Store;
use crate::records::Doubt;
use crate::rules::policy::Fingerprint;

/// Which weights a loaded model has.
pub struct Identity {
    /// It keeps one model's stored results apart from another's.
    memo_prefix: String,
    /// Whether their SHA-256 is that of the weights that the screen was measured with.
    pub is_measured: bool,
}

/// A model's weights, read once.
#[cfg_attr(not(feature = "models"), expect(dead_code))]
struct Weights {
    bytes: Vec<u8>,
    identity: Identity,
}

impl Weights {
    fn read(folder: &Path, measured: Download<'_>) -> Result<Self, Failure> {
        let bytes =
            std::fs::read(folder.join(WEIGHTS)).map_err(|error| load_failure(folder, error))?;
        // The bytes that are hashed are the ones that run, so the file cannot be swapped in between.
        let is_measured = measured.known.is_some_and(|known| known.matches(&bytes));
        let memo_prefix = format!("{} {} {is_measured}", folder.display(), bytes.len());
        Ok(Self {
            bytes,
            identity: Identity {
                memo_prefix,
                is_measured,
            },
        })
    }
}

struct Loaded<T> {
    folder: PathBuf,
    model: Arc<T>,
}

type Cache<T> = Mutex<Option<Loaded<T>>>;

pub fn embedder(home: &Home, config: &JudgeConfig) -> Result<Arc<Embedder>, Failure> {
    static CACHE: Cache<Embedder> = Mutex::new(None);
    load_once(
        &CACHE,
        setup::embedder_folder(home, config),
        EMBEDDER,
        Embedder::load,
    )
}

pub fn judge(home: &Home, config: &JudgeConfig) -> Result<Arc<Nli>, Failure> {
    static CACHE: Cache<Nli> = Mutex::new(None);
    load_once(&CACHE, setup::judge_folder(home, config), JUDGE, Nli::load)
}

fn load_once<T>(
    cache: &Cache<T>,
    folder: PathBuf,
    measured: Download<'_>,
    load: fn(&Path, Weights) -> Result<T, Failure>,
) -> Result<Arc<T>, Failure> {
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(loaded) = cache.as_ref()
        && loaded.folder == folder
    {
        return Ok(loaded.model.clone());
    }
    if !setup::is_complete(&folder) {
        return Err(Failure::new(
            Doubt::NoJudge,
            "No judge is set up: the owner runs `alignment decisions setup`.",
        ));
    }
    let model = Arc::new(load(&folder, Weights::read(&folder, measured)?)?);
    *cache = Some(Loaded {
        folder,
        model: model.clone(),
    });
    Ok(model)
}

fn load_failure(folder: &Path, error: impl Display) -> Failure {
    model_failure(&format!("in {} cannot be loaded", folder.display()), error)
}

/// Only the error's first line is shown, since a backtrace can follow it.
fn model_failure(what_happened: &str, error: impl Display) -> Failure {
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    Failure::new(Doubt::Error, format!("The model {what_happened}: {cause}."))
}

/// What a model gives for a decision's text, from the store if it was computed before.
pub fn memoized(
    store: &Store,
    model: &Identity,
    text: &str,
    compute: impl FnOnce() -> Result<Vec<f32>, Failure>,
) -> Result<Vec<f32>, Failure> {
    let key = Fingerprint::of(&format!("{}\n{text}", model.memo_prefix)).to_string();
    if let Ok(Some(numbers)) = store.memo(&key) {
        return Ok(numbers);
    }
    let numbers = compute()?;
    // A result that cannot be stored is only computed again next time.
    if let Err(error) = store.keep_memo(&key, &numbers) {
        tracing::debug!(%error, "a model's result was not stored");
    }
    Ok(numbers)
}
