//! BERT and DeBERTa-v3, which differ only in how they learn of positions.
//!
//! The stock modules pad every text to the longest, and project all 512 relative positions anew for each. Packing
//! texts end to end and projecting once at load is several times faster, which is what makes the large judge usable.

use std::collections::BTreeMap;

use candle_core::{D, Device, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear, VarBuilder, layer_norm, linear};
use serde::Deserialize;

/// A model's `config.json`.
#[derive(Debug, Deserialize)]
pub struct Config {
    model_type: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    vocab_size: usize,
    layer_norm_eps: f64,
    #[serde(default)]
    position_buckets: usize,
    #[serde(default)]
    share_att_key: bool,
    #[serde(default)]
    pub id2label: BTreeMap<String, String>,
}

pub struct Encoder {
    words: Tensor,
    /// BERT's, with its one token type added in.
    positions: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    max_tokens: usize,
    buckets: usize,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    relative: Option<RelativePositions>,
    output: Linear,
    attention_norm: LayerNorm,
    up: Linear,
    down: Linear,
    output_norm: LayerNorm,
}

/// DeBERTa's relative positions, projected for one layer.
struct RelativePositions {
    as_queries: Tensor,
    as_keys: Tensor,
}

/// From `[tokens, hidden]` to `[heads, tokens, hidden / heads]`.
fn by_head(states: &Tensor, heads: usize) -> Result<Tensor> {
    states
        .reshape((states.dim(0)?, heads, ()))?
        .transpose(0, 1)?
        .contiguous()
}

fn load_table(
    config: &Config,
    weights: &VarBuilder<'_>,
    name: &str,
    rows: usize,
) -> Result<Tensor> {
    weights.get((rows, config.hidden_size), &format!("{name}.weight"))
}

fn load_norm(config: &Config, weights: &VarBuilder<'_>, name: &str) -> Result<LayerNorm> {
    layer_norm(
        config.hidden_size,
        config.layer_norm_eps,
        weights.pp(name).pp("LayerNorm"),
    )
}

impl Encoder {
    pub fn load(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        if config.num_attention_heads == 0 {
            bail!("it has no attention heads");
        }
        let mut positions = None;
        let mut relative = None;
        match config.model_type.as_str() {
            "bert" => {
                let token_type =
                    load_table(config, weights, "embeddings.token_type_embeddings", 2)?.get(0)?;
                let table = load_table(
                    config,
                    weights,
                    "embeddings.position_embeddings",
                    config.max_position_embeddings,
                )?;
                positions = Some(table.broadcast_add(&token_type)?);
            }
            "deberta-v2" if config.position_buckets > 1 && config.share_att_key => {
                let norm = load_norm(config, weights, "encoder")?;
                let table = load_table(
                    config,
                    weights,
                    "encoder.rel_embeddings",
                    config.position_buckets * 2,
                )?;
                relative = Some(norm.forward(&table)?);
            }
            other => bail!("`{other}` is neither BERT nor DeBERTa-v3"),
        }
        let words = load_table(
            config,
            weights,
            "embeddings.word_embeddings",
            config.vocab_size,
        )?;
        let norm = load_norm(config, weights, "embeddings")?;
        let mut layers = Vec::new();
        for index in 0..config.num_hidden_layers {
            let weights = weights.pp(format!("encoder.layer.{index}"));
            layers.push(Layer::load(config, &weights, relative.as_ref())?);
        }
        Ok(Self {
            words,
            positions,
            norm,
            layers,
            max_tokens: config.max_position_embeddings,
            buckets: config.position_buckets,
        })
    }

    /// The states of all tokens of all texts, end to end.
    pub fn forward(&self, texts: &[Vec<u32>]) -> Result<Tensor> {
        if texts
            .iter()
            .any(|text| text.len() > self.max_tokens || text.is_empty())
        {
            bail!(
                "a part is longer than the {} tokens that it reads",
                self.max_tokens
            );
        }
        let mut states = self
            .words
            .index_select(&Tensor::new(texts.concat(), &Device::Cpu)?, 0)?;
        if let Some(positions) = &self.positions {
            let places: Vec<_> = texts.iter().flat_map(|text| 0..text.len() as u32).collect();
            states = (states + positions.index_select(&Tensor::new(places, &Device::Cpu)?, 0)?)?;
        }
        let distances = texts
            .iter()
            .map(|text| self.distances(text.len()))
            .collect::<Result<Vec<_>>>()?;
        states = self.norm.forward(&states)?;
        for layer in &self.layers {
            states = layer.forward(&states, &distances)?;
        }
        Ok(states)
    }

    /// Near distances have a bucket each, and far ones share by their logarithm.
    fn bucket(&self, distance: f32) -> f32 {
        let middle = (self.buckets / 2).max(1) as f32;
        if distance.abs() <= middle {
            return distance;
        }
        let longest = self.max_tokens as f32 - 1.0;
        let share = (distance.abs() / middle).ln() / (longest / middle).ln();
        ((share * (middle - 1.0)).ceil() + middle).copysign(distance)
    }

    fn distances(&self, tokens: usize) -> Result<Distances> {
        let reach = (self.bucket(tokens as f32 - 1.0) as usize).min(self.buckets.saturating_sub(1));
        let mut indices = Vec::with_capacity(tokens * tokens);
        for query in 0..tokens {
            for key in 0..tokens {
                let index = self.bucket(query as f32 - key as f32) + reach as f32;
                indices.push(index.clamp(0.0, 2.0 * reach as f32) as u32);
            }
        }
        let indices = Tensor::from_vec(indices, (1, tokens, tokens), &Device::Cpu)?;
        let heads = match self.layers.first() {
            Some(layer) if layer.relative.is_some() => layer.heads,
            _ => 1,
        };
        let shape = (heads, tokens, tokens);
        Ok(Distances {
            tokens,
            first: self.buckets.saturating_sub(reach),
            count: 2 * reach + 1,
            by_key: indices.t()?.broadcast_as(shape)?.contiguous()?,
            by_query: indices.broadcast_as(shape)?.contiguous()?,
        })
    }
}

/// For one text: the run of buckets that it can need, and which of those each pair of its tokens has.
struct Distances {
    tokens: usize,
    first: usize,
    count: usize,
    by_query: Tensor,
    by_key: Tensor,
}

impl Distances {
    /// The score of each token against its position relative to each other token.
    fn scores(&self, content: &Tensor, positions: &Tensor, indices: &Tensor) -> Result<Tensor> {
        let needed = positions.narrow(1, self.first, self.count)?.contiguous()?;
        content.matmul(&needed.t()?)?.gather(indices, D::Minus1)
    }
}

impl Layer {
    fn load(
        config: &Config,
        weights: &VarBuilder<'_>,
        relative_table: Option<&Tensor>,
    ) -> Result<Self> {
        let hidden = config.hidden_size;
        let heads = config.num_attention_heads;
        let attention = weights.pp("attention.self");
        // DeBERTa has its own names for the three projections.
        let suffix = if relative_table.is_some() {
            "_proj"
        } else {
            ""
        };
        let query = linear(hidden, hidden, attention.pp(format!("query{suffix}")))?;
        let key = linear(hidden, hidden, attention.pp(format!("key{suffix}")))?;
        let value = linear(hidden, hidden, attention.pp(format!("value{suffix}")))?;
        let relative = match relative_table {
            Some(table) => Some(RelativePositions {
                as_queries: by_head(&query.forward(table)?, heads)?,
                as_keys: by_head(&key.forward(table)?, heads)?,
            }),
            None => None,
        };
        Ok(Self {
            heads,
            query,
            key,
            value,
            relative,
            output: linear(hidden, hidden, weights.pp("attention.output.dense"))?,
            up: linear(
                hidden,
                config.intermediate_size,
                weights.pp("intermediate.dense"),
            )?,
            down: linear(config.intermediate_size, hidden, weights.pp("output.dense"))?,
            attention_norm: load_norm(config, weights, "attention.output")?,
            output_norm: load_norm(config, weights, "output")?,
        })
    }

    fn forward(&self, states: &Tensor, texts: &[Distances]) -> Result<Tensor> {
        let attended = self.output.forward(&self.attend(states, texts)?)?;
        let states = self.attention_norm.forward(&(attended + states)?)?;
        let expanded = self.up.forward(&states)?.gelu_erf()?;
        self.output_norm
            .forward(&(self.down.forward(&expanded)? + states)?)
    }

    /// Self-attention, in which each text sees only its own tokens.
    fn attend(&self, states: &Tensor, texts: &[Distances]) -> Result<Tensor> {
        let queries = self.query.forward(states)?;
        let keys = self.key.forward(states)?;
        let values = self.value.forward(states)?;
        let mut attended = Vec::new();
        let mut start = 0;
        for text in texts {
            let query = by_head(&queries.narrow(0, start, text.tokens)?, self.heads)?;
            let key = by_head(&keys.narrow(0, start, text.tokens)?, self.heads)?;
            let value = by_head(&values.narrow(0, start, text.tokens)?, self.heads)?;
            let mixed = self.attention_weights(&query, &key, text)?.matmul(&value)?;
            attended.push(mixed.transpose(0, 1)?.reshape((text.tokens, ()))?);
            start += text.tokens;
        }
        Tensor::cat(&attended, 0)
    }

    fn attention_weights(&self, query: &Tensor, key: &Tensor, text: &Distances) -> Result<Tensor> {
        let mut scores = query.matmul(&key.t()?)?;
        let mut terms = 1;
        if let Some(relative) = &self.relative {
            scores = (scores + text.scores(query, &relative.as_keys, &text.by_query)?)?;
            scores = (scores + text.scores(key, &relative.as_queries, &text.by_key)?.t()?)?;
            terms = 3;
        }
        let scale = ((query.dim(2)? * terms) as f64).sqrt();
        candle_nn::ops::softmax_last_dim(&(scores / scale)?)
    }
}
