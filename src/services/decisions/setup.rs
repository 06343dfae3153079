//! Getting the embedded models: from the Hugging Face hub, or from a folder.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::platform::http;
use crate::platform::project::{FileError, Home, JudgeConfig, MAX_INPUT_BYTES, read_text};

pub(super) const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS];

#[derive(Debug, Clone, Copy)]
pub struct Download<'a> {
    pub name: &'a str,
    /// For the two that the screen was measured with.
    pub known: Option<Known>,
}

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

/// The embedder's folder, and the judge's.
pub(super) fn folders(home: &Home, config: &JudgeConfig) -> [PathBuf; 2] {
    [(&config.embedder, EMBEDDER), (&config.screen, JUDGE)].map(|(chosen, usual)| {
        chosen
            .as_ref()
            .map_or_else(|| usual.folder(home), |chosen| home.config.join(chosen))
    })
}

pub(super) fn is_complete(folder: &Path) -> bool {
    FILES.iter().all(|file| folder.join(file).is_file())
}

/// By the size of their weights, since hashing them takes seconds.
pub(super) fn is_measured(home: &Home, config: &JudgeConfig) -> bool {
    let sizes = folders(home, config).map(|folder| {
        folder
            .join(WEIGHTS)
            .metadata()
            .ok()
            .map(|about| about.len())
    });
    sizes == [EMBEDDER, JUDGE].map(|model| model.known.map(|known| known.bytes))
}

/// Whether there is any judge.
pub fn is_ready(home: &Home, config: &JudgeConfig) -> bool {
    config.url.is_some()
        || (cfg!(feature = "models")
            && folders(home, config)
                .iter()
                .all(|folder| is_complete(folder)))
}

/// Notes in config.toml each model in the folder, or in one just under it. Returns those.
pub fn use_folder(home: &Home, folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let folder = folder
        .canonicalize()
        .map_err(|why| FileError::content(folder, why))?;
    let inside = std::fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut used = Vec::new();
    for model in inside
        .chain([folder.clone()])
        .filter(|model| is_complete(model))
    {
        let config: serde_json::Value =
            serde_json::from_str(&read_text(&model.join("config.json"), MAX_INPUT_BYTES)?)
                .unwrap_or_default();
        let key = match config.get("model_type").and_then(|kind| kind.as_str()) {
            Some("bert") => "embedder",
            Some("deberta-v2") => "screen",
            _ => continue,
        };
        home.keep_setting(Some("judge"), key, &model.to_string_lossy())?;
        used.push(model);
    }
    let none = || {
        FileError::content(
            &folder,
            format!(
                "no BERT or DeBERTa model is there: each needs {}",
                FILES.join(", ")
            ),
        )
    };
    (!used.is_empty()).then_some(used).ok_or_else(none)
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
            let (address, path) = (
                format!(
                    "{}/{}/resolve/main/{file}",
                    hub.trim_end_matches('/'),
                    self.name
                ),
                self.folder(home).join(file),
            );
            let mut save = || -> Result<(), Box<dyn std::error::Error>> {
                let request = http::client(&address.parse()?, None, 8)
                    .get(&address)
                    .config()
                    .timeout_recv_response(Some(std::time::Duration::from_secs(300)));
                let mut response = request
                    .timeout_connect(Some(std::time::Duration::from_secs(20)))
                    .build()
                    .call()?;
                response
                    .status()
                    .is_success()
                    .then_some(())
                    .ok_or(format!("the hub answered {}", response.status()))?;
                std::fs::create_dir_all(self.folder(home))?;
                let (total, mut hash, mut done) =
                    (response.body().content_length(), Sha256::new(), 0);
                let (mut from, mut to, mut buffer) = (
                    response.body_mut().as_reader(),
                    atomic_write_file::AtomicWriteFile::open(&path)?,
                    vec![0; 1 << 16],
                );
                while let Some(chunk) = from
                    .read(&mut buffer)
                    .map(|length| buffer.get(..length))?
                    .filter(|chunk| !chunk.is_empty())
                {
                    to.write_all(chunk)?;
                    hash.update(chunk);
                    done += chunk.len() as u64;
                    (file == WEIGHTS).then(|| progress(done, total));
                }
                let is_expected = self
                    .known
                    .filter(|_| file == WEIGHTS)
                    .is_none_or(|known| hex::encode(hash.finalize()) == known.sha256);
                is_expected
                    .then_some(())
                    .ok_or("its checksum is not that of the model that was measured")?;
                Ok(to.commit()?)
            };
            save().map_err(|why| {
                FileError::content(
                    address.as_ref(),
                    format!("{why}. Try again, or fetch the model yourself and give --from FOLDER"),
                )
            })?;
        }
        Ok(())
    }
}
