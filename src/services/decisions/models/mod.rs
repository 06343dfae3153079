//! The embedded models. Each loads when first used, and stays for as long as the process does.

#[cfg(feature = "models")]
mod encoder;
#[cfg_attr(not(feature = "models"), path = "absent.rs")]
mod heads;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use heads::{Embedder, Nli};

use super::setup::{WEIGHTS, folders, is_complete};
use super::verdict::Failure;
use crate::platform::project::{Home, JudgeConfig};
use crate::platform::store::Store;
use crate::records::Doubt;
use crate::rules::policy::Fingerprint;

type Loaded<T> = Mutex<Option<(PathBuf, Arc<T>)>>;

fn loaded<T>(
    slot: &Loaded<T>,
    folder: &Path,
    load: fn(&Path, String) -> Result<T, Failure>,
) -> Result<Arc<T>, Failure> {
    let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
    match slot.as_ref().filter(|(from, _)| from == folder) {
        Some((_, model)) => Ok(model.clone()),
        None if !is_complete(folder) => Err(Failure(
            Doubt::NoJudge,
            "No judge is set up: the owner runs `alignment decisions setup`, or names an endpoint in config.toml."
                .into(),
        )),
        None => {
            let name =
                format!("{} {:?}", folder.display(), folder.join(WEIGHTS).metadata().map(|about| about.len()).ok());
            Ok(slot.insert((folder.into(), load(folder, name)?.into())).1.clone())
        }
    }
}

pub fn embedder(home: &Home, config: &JudgeConfig) -> Result<Arc<Embedder>, Failure> {
    static SLOT: Loaded<Embedder> = Mutex::new(None);
    loaded(&SLOT, &folders(home, config)[0], Embedder::load)
}

pub fn judge(home: &Home, config: &JudgeConfig) -> Result<Arc<Nli>, Failure> {
    static SLOT: Loaded<Nli> = Mutex::new(None);
    loaded(&SLOT, &folders(home, config)[1], Nli::load)
}

/// What a model gave for a decision's text is kept in the store. If that fails, it is only worked out again.
pub fn remembered(
    store: &Store,
    model: &str,
    text: &str,
    work: impl FnOnce() -> Result<Vec<f32>, Failure>,
) -> Result<Vec<f32>, Failure> {
    let key = Fingerprint::of(&format!("{model}\n{text}")).to_string();
    store.memo(&key).ok().flatten().map_or_else(
        || work().inspect(|numbers| _ = store.keep_memo(&key, numbers)),
        Ok,
    )
}
