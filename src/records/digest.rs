//! What a yes is bound to.
//!
//! Stored text is masked, and two different commands can look the same once masked. So a yes is never compared with
//! stored text alone. It is compared with a hash of the unmasked text, made with the store's secret key so that nobody
//! can test guesses at a masked secret against a ledger that was exported.

use hmac::{Hmac, KeyInit, Mac};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

/// A keyed hash of unmasked text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Digest(String);

impl Digest {
    /// Hashes `text` with `key`. Returns `None` if the key cannot be used.
    pub fn of(key: &[u8], text: &str) -> Option<Self> {
        let mac = Hmac::<Sha256>::new_from_slice(key).ok()?;
        Some(Self(hex::encode(
            mac.chain_update(text).finalize().into_bytes(),
        )))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
