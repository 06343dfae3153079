//! The two uses of an encoder: a vector for a text, and an inference over a pair of texts.
//!
//! A text that is too long must fail, and never be cut short.

use std::path::Path;

use ndarray::{ArrayView1, Axis};
use safetensors::SafeTensors;
use tokenizers::{EncodeInput, Tokenizer};

use super::encoder::{Config, Encoder};
use super::layers::{Linear, Matrix, gelu, softmax};
use super::tensors::{ModelError, Tensors};
use super::{Failure, Identity, Weights, load_failure, model_failure};

/// The three files of a model, parsed.
struct ModelFiles<'a> {
    tokenizer: Tokenizer,
    config: Config,
    weights: SafeTensors<'a>,
}

impl<'a> ModelFiles<'a> {
    fn open(folder: &Path, weights: &'a [u8]) -> Result<Self, ModelError> {
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
        // Truncation would leave the end of a part unread, without a word.
        tokenizer.with_padding(None).with_truncation(None)?;
        Ok(Self {
            tokenizer,
            config: serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?,
            weights: SafeTensors::deserialize(weights)?,
        })
    }
}

fn tokens<'a>(
    tokenizer: &Tokenizer,
    input: impl Into<EncodeInput<'a>>,
) -> Result<Vec<usize>, ModelError> {
    let encoding = tokenizer.encode(input, true)?;
    Ok(encoding.get_ids().iter().map(|id| *id as usize).collect())
}

/// A model that gives similar texts similar vectors.
pub struct Embedder {
    pub identity: Identity,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub(super) fn load(folder: &Path, weights: Weights) -> Result<Self, Failure> {
        Self::build(folder, weights).map_err(|error| load_failure(folder, error))
    }

    fn build(folder: &Path, weights: Weights) -> Result<Self, ModelError> {
        let files = ModelFiles::open(folder, &weights.bytes)?;
        Ok(Self {
            identity: weights.identity,
            encoder: Encoder::load(&files.config, &Tensors::of(&files.weights))?,
            tokenizer: files.tokenizer,
        })
    }

    /// The mean over the text's tokens, scaled to length one.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Failure> {
        self.unit_vector(text)
            .map_err(|error| model_failure("failed", error))
    }

    fn unit_vector(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        let states = self.encoder.forward(&[tokens(&self.tokenizer, text)?])?;
        let sum = states.sum_axis(Axis(0));
        let length = sum.dot(&sum).sqrt();
        Ok((sum / length).to_vec())
    }
}

/// A natural language inference model, which says whether one text contradicts another.
pub struct Nli {
    pub identity: Identity,
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
    /// Models order their labels differently.
    contradiction_label: usize,
}

impl Nli {
    pub(super) fn load(folder: &Path, weights: Weights) -> Result<Self, Failure> {
        Self::build(folder, weights).map_err(|error| load_failure(folder, error))
    }

    fn build(folder: &Path, weights: Weights) -> Result<Self, ModelError> {
        let files = ModelFiles::open(folder, &weights.bytes)?;
        let config = &files.config;
        let tensors = Tensors::of(&files.weights);
        let contradiction_label = config
            .id2label
            .iter()
            .find(|(_, name)| name.eq_ignore_ascii_case("contradiction"))
            .and_then(|(label, _)| label.parse().ok())
            .ok_or(ModelError::NoContradictionLabel)?;
        let hidden = config.hidden_size;
        Ok(Self {
            contradiction_label,
            pooler: Linear::load(&tensors.under("pooler.dense"), hidden, hidden)?,
            classifier: Linear::load(&tensors.under("classifier"), hidden, config.id2label.len())?,
            encoder: Encoder::load(config, &tensors.under("deberta"))?,
            tokenizer: files.tokenizer,
            identity: weights.identity,
        })
    }

    /// For each premise and hypothesis, the log-odds that they contradict each other.
    pub fn contradictions(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>, Failure> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let rows = self
            .label_probabilities(pairs)
            .map_err(|error| model_failure("failed", error))?;
        rows.outer_iter()
            .map(|probabilities| self.log_odds(probabilities))
            .collect()
    }

    fn label_probabilities(&self, pairs: &[(&str, &str)]) -> Result<Matrix, ModelError> {
        let mut texts = Vec::new();
        let mut starts = Vec::new();
        let mut token_count = 0;
        for pair in pairs {
            let text = tokens(&self.tokenizer, *pair)?;
            starts.push(token_count);
            token_count += text.len();
            texts.push(text);
        }
        let states = self.encoder.forward(&texts)?;
        // The classifier reads only the first token of each pair.
        let first_tokens = states.select(Axis(0), &starts);
        let pooled = gelu(self.pooler.forward(&first_tokens));
        Ok(softmax(self.classifier.forward(&pooled)))
    }

    fn log_odds(&self, probabilities: ArrayView1<'_, f32>) -> Result<f32, Failure> {
        let mut contradiction = 0.0_f32;
        let mut others = 0.0_f32;
        for (label, probability) in probabilities.iter().enumerate() {
            if label == self.contradiction_label {
                contradiction += probability;
            } else {
                others += probability;
            }
        }
        let odds = (contradiction / others).ln();
        // Damaged weights can give minus infinity, which would pass every threshold.
        if !odds.is_finite() {
            return Err(model_failure("failed", "it gave no number"));
        }
        Ok(odds)
    }
}
