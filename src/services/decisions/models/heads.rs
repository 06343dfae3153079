//! The two uses of an encoder: a vector for a text, and an inference over a pair.

use std::path::Path;

use candle_core::{D, Module, Tensor};
use candle_nn::{Linear, linear};
use tokenizers::{EncodeInput, Tokenizer};

use super::Failure;
use super::encoder::{Config, Encoder, weights};
use crate::records::Doubt;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn checked<T>(what: &str, result: Fallible<T>) -> Result<T, Failure> {
    result.map_err(|why| {
        Failure(
            Doubt::Error,
            format!(
                "The model {what}: {}.",
                why.to_string().lines().next().unwrap_or_default()
            ),
        )
    })
}

/// With no padding, and no silent cutting of what is too long.
fn open(folder: &Path) -> Fallible<(Config, Tokenizer)> {
    let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
    tokenizer.with_padding(None).with_truncation(None)?;
    Ok((
        serde_json::from_slice(&std::fs::read(folder.join("config.json"))?)?,
        tokenizer,
    ))
}

fn tokens<'a>(tokenizer: &Tokenizer, input: impl Into<EncodeInput<'a>>) -> Fallible<Vec<u32>> {
    Ok(tokenizer.encode(input, true)?.get_ids().into())
}

pub struct Embedder {
    pub name: String,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Embedder {
    pub(super) fn load(folder: &Path, name: String) -> Result<Self, Failure> {
        let load = || {
            let (config, tokenizer) = open(folder)?;
            Ok(Self {
                name,
                tokenizer,
                encoder: Encoder::load(&config, &weights(folder)?)?,
            })
        };
        checked(&format!("in {} cannot be loaded", folder.display()), load())
    }

    /// The mean over its tokens, at length one.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>, Failure> {
        let embed = || {
            let mean = self
                .encoder
                .forward(&[tokens(&self.tokenizer, text)?])?
                .mean(0)?;
            Ok(mean
                .broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?
                .to_vec1()?)
        };
        checked("failed", embed())
    }
}

pub struct Nli {
    pub name: String,
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
    /// Models order their labels differently.
    contradiction: usize,
}

impl Nli {
    pub(super) fn load(folder: &Path, name: String) -> Result<Self, Failure> {
        let load = || {
            let ((config, tokenizer), weights) = (open(folder)?, weights(folder)?);
            let label = config
                .id2label
                .iter()
                .find(|(_, label)| label.eq_ignore_ascii_case("contradiction"));
            Ok(Self {
                contradiction: label.ok_or("it has no `contradiction` label")?.0.parse()?,
                pooler: linear(
                    config.hidden_size,
                    config.hidden_size,
                    weights.pp("pooler.dense"),
                )?,
                classifier: linear(
                    config.hidden_size,
                    config.id2label.len(),
                    weights.pp("classifier"),
                )?,
                encoder: Encoder::load(&config, &weights.pp("deberta"))?,
                tokenizer,
                name,
            })
        };
        checked(&format!("in {} cannot be loaded", folder.display()), load())
    }

    /// For each premise and hypothesis, the log-odds that they contradict each other.
    pub fn contradictions(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>, Failure> {
        let read = || {
            let texts = pairs
                .iter()
                .map(|pair| tokens(&self.tokenizer, *pair))
                .collect::<Fallible<Vec<_>>>()?;
            let starts: Vec<_> = texts
                .iter()
                .scan(0, |next, text| {
                    Some(std::mem::replace(next, *next + text.len() as u32))
                })
                .collect();
            let hidden = self.encoder.forward(&texts)?;
            let firsts = hidden.index_select(&Tensor::new(starts, hidden.device())?, 0)?;
            let logits = self
                .classifier
                .forward(&self.pooler.forward(&firsts)?.gelu_erf()?)?;
            let inference = |shares: Vec<f32>| {
                let (own, rest): (Vec<_>, Vec<_>) = shares
                    .into_iter()
                    .enumerate()
                    .partition(|(label, _)| *label == self.contradiction);
                let [own, rest] =
                    [own, rest].map(|shares| shares.iter().map(|(_, share)| share).sum::<f32>());
                Some((own / rest).ln())
                    .filter(|odds| odds.is_finite())
                    .ok_or("it gave no number".into())
            };
            candle_nn::ops::softmax(&logits, D::Minus1)?
                .to_vec2()?
                .into_iter()
                .map(inference)
                .collect()
        };
        if pairs.is_empty() {
            Ok(Vec::new())
        } else {
            checked("failed", read())
        }
    }
}
