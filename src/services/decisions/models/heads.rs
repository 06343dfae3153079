//! The two uses of an encoder: a vector for a text, and an inference over a pair of texts.
//!
//! A text that is too long must fail, and never be cut short.

use std::path::Path;

use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::{Linear, VarBuilder, linear};
use tokenizers::{EncodeInput, Tokenizer};

use super::encoder::{Config, Encoder};
use super::{Failure, Identity, Weights, load_failure, model_failure};

/// The tokenizer's own errors are boxed, and all of these end as one message.
type ModelResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The three files of a model, parsed.
struct ModelFiles {
    tokenizer: Tokenizer,
    config: Config,
    tensors: VarBuilder<'static>,
}

impl ModelFiles {
    fn open(folder: &Path, weights: Vec<u8>) -> ModelResult<Self> {
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
        // Truncation would leave the end of a part unread, without a word.
        tokenizer.with_padding(None).with_truncation(None)?;
        Ok(Self {
            tokenizer,
            config: serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?,
            tensors: VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?,
        })
    }
}

fn tokens<'a>(tokenizer: &Tokenizer, input: impl Into<EncodeInput<'a>>) -> ModelResult<Vec<u32>> {
    Ok(tokenizer.encode(input, true)?.get_ids().into())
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

    fn build(folder: &Path, weights: Weights) -> ModelResult<Self> {
        let files = ModelFiles::open(folder, weights.bytes)?;
        Ok(Self {
            identity: weights.identity,
            encoder: Encoder::load(&files.config, &files.tensors)?,
            tokenizer: files.tokenizer,
        })
    }

    /// The mean over the text's tokens, scaled to length one.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Failure> {
        self.unit_vector(text)
            .map_err(|error| model_failure("failed", error))
    }

    fn unit_vector(&self, text: &str) -> ModelResult<Vec<f32>> {
        let mean = self
            .encoder
            .forward(&[tokens(&self.tokenizer, text)?])?
            .mean(0)?;
        let length = mean.sqr()?.sum_all()?.sqrt()?;
        Ok(mean.broadcast_div(&length)?.to_vec1()?)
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

    fn build(folder: &Path, weights: Weights) -> ModelResult<Self> {
        let ModelFiles {
            tokenizer,
            config,
            tensors,
        } = ModelFiles::open(folder, weights.bytes)?;
        let (label, _) = config
            .id2label
            .iter()
            .find(|(_, name)| name.eq_ignore_ascii_case("contradiction"))
            .ok_or("it has no `contradiction` label")?;
        let hidden = config.hidden_size;
        Ok(Self {
            contradiction_label: label.parse()?,
            pooler: linear(hidden, hidden, tensors.pp("pooler.dense"))?,
            classifier: linear(hidden, config.id2label.len(), tensors.pp("classifier"))?,
            encoder: Encoder::load(&config, &tensors.pp("deberta"))?,
            tokenizer,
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
        rows.iter()
            .map(|probabilities| self.log_odds(probabilities))
            .collect()
    }

    fn label_probabilities(&self, pairs: &[(&str, &str)]) -> ModelResult<Vec<Vec<f32>>> {
        let mut texts = Vec::new();
        let mut starts = Vec::new();
        let mut token_count = 0;
        for pair in pairs {
            let text = tokens(&self.tokenizer, *pair)?;
            starts.push(token_count);
            token_count += text.len() as u32;
            texts.push(text);
        }
        let states = self.encoder.forward(&texts)?;
        // The classifier reads only the first token of each pair.
        let first_tokens = states.index_select(&Tensor::new(starts, states.device())?, 0)?;
        let pooled = self.pooler.forward(&first_tokens)?.gelu_erf()?;
        let logits = self.classifier.forward(&pooled)?;
        Ok(candle_nn::ops::softmax(&logits, D::Minus1)?.to_vec2()?)
    }

    fn log_odds(&self, probabilities: &[f32]) -> Result<f32, Failure> {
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
