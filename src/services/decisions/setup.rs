//! Gets the embedded models, from the Hugging Face hub or from a folder.
//!
//! It must never leave a partial file, or take other weights for the ones that were measured.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::platform::http;
use crate::platform::project::{FileError, Home, JudgeConfig, MAX_INPUT_BYTES, read_text};

pub(super) const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS];

/// A model on the hub.
#[derive(Debug, Clone, Copy)]
pub struct Download<'a> {
    pub name: &'a str,
    /// It is set for the two models that the screen was measured with.
    pub known: Option<Known>,
}

/// The weights of a model that the screen was measured with.
#[derive(Debug, Clone, Copy)]
pub struct Known {
    pub bytes: u64,
    pub licence: &'static str,
    sha256: &'static str,
}

pub const EMBEDDER: Download<'static> = Download {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    known: Some(Known {
        bytes: 90_868_376,
        licence: "Apache-2.0",
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    }),
};
pub const JUDGE: Download<'static> = Download {
    name: "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    known: Some(Known {
        bytes: 870_182_606,
        licence: "MIT; it was trained on ANLI among others, whose own licence is non-commercial",
        sha256: "c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b",
    }),
};

#[derive(Debug, thiserror::Error)]
enum DownloadError {
    #[error(transparent)]
    Address(#[from] url::ParseError),
    #[error(transparent)]
    Http(#[from] ureq::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the hub answered {0}")]
    Status(ureq::http::StatusCode),
    #[error("its checksum is not that of the model that was measured")]
    Checksum,
}

impl Known {
    /// Whether these are the very weights that were measured. Weights of another size need no hashing.
    pub(super) fn matches(&self, weights: &[u8]) -> bool {
        weights.len() as u64 == self.bytes && hex::encode(Sha256::digest(weights)) == self.sha256
    }
}

pub(super) fn embedder_folder(home: &Home, config: &JudgeConfig) -> PathBuf {
    match &config.embedder {
        Some(folder) => home.config.join(folder),
        None => EMBEDDER.folder(home),
    }
}

pub(super) fn judge_folder(home: &Home, config: &JudgeConfig) -> PathBuf {
    match &config.screen {
        Some(folder) => home.config.join(folder),
        None => JUDGE.folder(home),
    }
}

/// Whether the folder has every file of a model.
pub(super) fn is_complete(folder: &Path) -> bool {
    FILES.iter().all(|file| folder.join(file).is_file())
}

/// Whether there is any judge.
pub fn is_ready(home: &Home, config: &JudgeConfig) -> bool {
    if config.has_language_model() {
        return true;
    }
    cfg!(feature = "models")
        && is_complete(&embedder_folder(home, config))
        && is_complete(&judge_folder(home, config))
}

/// Notes in config.toml each model in the folder, or in one just under it, and returns their folders.
pub fn use_folder(home: &Home, folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let folder = folder
        .canonicalize()
        .map_err(|error| FileError::content(folder, error))?;
    let mut candidates = Vec::new();
    if let Ok(entries) = std::fs::read_dir(&folder) {
        candidates.extend(entries.flatten().map(|entry| entry.path()));
    }
    candidates.push(folder.clone());

    let mut models = Vec::new();
    for candidate in candidates {
        if is_complete(&candidate)
            && let Some(key) = setting_for(&candidate)?
        {
            home.keep_setting(Some("judge"), key, &candidate.to_string_lossy())?;
            models.push(candidate);
        }
    }
    if models.is_empty() {
        let message = format!(
            "no BERT or DeBERTa model is there: each needs {}",
            FILES.join(", ")
        );
        return Err(FileError::content(&folder, message));
    }
    Ok(models)
}

/// The key in config.toml for a model of this architecture.
fn setting_for(model: &Path) -> Result<Option<&'static str>, FileError> {
    let text = read_text(&model.join("config.json"), MAX_INPUT_BYTES)?;
    let config: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    Ok(
        match config.get("model_type").and_then(serde_json::Value::as_str) {
            Some("bert") => Some("embedder"),
            Some("deberta-v2") => Some("screen"),
            _ => None,
        },
    )
}

impl Download<'_> {
    pub fn folder(&self, home: &Home) -> PathBuf {
        home.data
            .join("models")
            .join(self.name.replace(['/', '\\'], "--"))
    }

    pub fn is_there(&self, home: &Home) -> bool {
        is_complete(&self.folder(home))
    }

    /// Tells `progress` how much of the weights has come, and of how much. A file is only ever there whole.
    pub fn fetch(
        &self,
        home: &Home,
        mut progress: impl FnMut(u64, Option<u64>),
    ) -> Result<(), FileError> {
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        for file in FILES {
            let address = format!(
                "{}/{}/resolve/main/{file}",
                hub.trim_end_matches('/'),
                self.name
            );
            if let Err(error) = self.fetch_file(&address, &self.folder(home), file, &mut progress) {
                let message = format!(
                    "{error}. Try again, or fetch the model yourself and give --from FOLDER"
                );
                return Err(FileError::content(Path::new(&address), message));
            }
        }
        Ok(())
    }

    fn fetch_file(
        &self,
        address: &str,
        folder: &Path,
        file: &str,
        progress: &mut impl FnMut(u64, Option<u64>),
    ) -> Result<(), DownloadError> {
        let mut body = get(address)?;
        let total = body.content_length();
        std::fs::create_dir_all(folder)?;
        let mut target = atomic_write_file::AtomicWriteFile::open(folder.join(file))?;
        let mut source = body.as_reader();
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        let mut received = 0;
        loop {
            let length = source.read(&mut buffer)?;
            if length == 0 {
                break;
            }
            let chunk = buffer.get(..length).unwrap_or_default();
            target.write_all(chunk)?;
            hasher.update(chunk);
            received += length as u64;
            if file == WEIGHTS {
                progress(received, total);
            }
        }
        // A hub can serve other weights under the same name.
        if file == WEIGHTS
            && let Some(known) = self.known
            && hex::encode(hasher.finalize()) != known.sha256
        {
            return Err(DownloadError::Checksum);
        }
        Ok(target.commit()?)
    }
}

fn get(address: &str) -> Result<ureq::Body, DownloadError> {
    let response = http::client(&address.parse()?, None, 8)
        .get(address)
        .config()
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .timeout_connect(Some(Duration::from_secs(20)))
        .build()
        .call()?;
    if !response.status().is_success() {
        return Err(DownloadError::Status(response.status()));
    }
    Ok(response.into_body())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_of_the_same_size_are_not_taken_for_the_measured_ones() {
        let known = Known {
            bytes: 3,
            licence: "",
            sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        };
        assert!(known.matches(b"abc"));
        assert!(!known.matches(b"abd"));
    }
}
