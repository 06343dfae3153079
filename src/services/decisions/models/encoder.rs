//! BERT and DeBERTa-v3, which differ only in how they learn of positions.
//!
//! The stock modules pad every text to the longest, and project all 512 relative positions anew for each. Packing
//! texts end to end and projecting once at load is several times faster, which is what makes the large judge usable.

use std::collections::BTreeMap;
use std::path::Path;

use candle_core::{D, DType, Device, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear, VarBuilder, layer_norm, linear};
use serde::Deserialize;

use crate::services::decisions::setup::WEIGHTS;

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

pub fn weights(folder: &Path) -> Result<VarBuilder<'static>> {
    VarBuilder::from_buffered_safetensors(
        std::fs::read(folder.join(WEIGHTS))?,
        DType::F32,
        &Device::Cpu,
    )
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
    /// Query, key and value.
    projections: [Linear; 3],
    /// DeBERTa's relative positions, as queries and as keys.
    relative: Option<[Tensor; 2]>,
    output: Linear,
    up: Linear,
    down: Linear,
    norms: [LayerNorm; 2],
}

/// From `[tokens, hidden]` to `[heads, tokens, hidden / heads]`.
fn by_head(states: &Tensor, heads: usize) -> Result<Tensor> {
    states
        .reshape((states.dim(0)?, heads, ()))?
        .transpose(0, 1)?
        .contiguous()
}

impl Encoder {
    pub fn load(config: &Config, weights: &VarBuilder<'_>) -> Result<Self> {
        let (hidden, heads) = (config.hidden_size, config.num_attention_heads);
        let table =
            |name: &str, rows: usize| weights.get((rows, hidden), &format!("{name}.weight"));
        let norm = |weights: VarBuilder<'_>| {
            layer_norm(hidden, config.layer_norm_eps, weights.pp("LayerNorm"))
        };
        let (positions, relative, names) = match config.model_type.as_str() {
            _ if heads == 0 => bail!("it has no attention heads"),
            "bert" => {
                let kind = table("embeddings.token_type_embeddings", 2)?.get(0)?;
                (
                    Some(
                        table(
                            "embeddings.position_embeddings",
                            config.max_position_embeddings,
                        )?
                        .broadcast_add(&kind)?,
                    ),
                    None,
                    ["query", "key", "value"],
                )
            }
            "deberta-v2" if config.position_buckets > 1 && config.share_att_key => {
                let relative = norm(weights.pp("encoder"))?.forward(&table(
                    "encoder.rel_embeddings",
                    config.position_buckets * 2,
                )?)?;
                (
                    None,
                    Some(relative),
                    ["query_proj", "key_proj", "value_proj"],
                )
            }
            other => bail!("`{other}` is neither BERT nor DeBERTa-v3"),
        };
        let layer = |index: usize| {
            let weights = weights.pp(format!("encoder.layer.{index}"));
            let [query, key, value] =
                names.map(|name| linear(hidden, hidden, weights.pp("attention.self").pp(name)));
            let (query, key) = (query?, key?);
            let project = |relative: &Tensor| {
                Result::Ok([
                    by_head(&query.forward(relative)?, heads)?,
                    by_head(&key.forward(relative)?, heads)?,
                ])
            };
            Ok(Layer {
                heads,
                relative: relative.as_ref().map(project).transpose()?,
                projections: [query, key, value?],
                output: linear(hidden, hidden, weights.pp("attention.output.dense"))?,
                up: linear(
                    hidden,
                    config.intermediate_size,
                    weights.pp("intermediate.dense"),
                )?,
                down: linear(config.intermediate_size, hidden, weights.pp("output.dense"))?,
                norms: [
                    norm(weights.pp("attention.output"))?,
                    norm(weights.pp("output"))?,
                ],
            })
        };
        Ok(Self {
            words: table("embeddings.word_embeddings", config.vocab_size)?,
            norm: norm(weights.pp("embeddings"))?,
            layers: (0..config.num_hidden_layers)
                .map(layer)
                .collect::<Result<_>>()?,
            max_tokens: config.max_position_embeddings,
            buckets: config.position_buckets,
            positions,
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
        self.layers
            .iter()
            .try_fold(self.norm.forward(&states)?, |states, layer| {
                layer.forward(&states, &distances)
            })
    }

    fn distances(&self, tokens: usize) -> Result<Distances> {
        let (middle, longest) = (
            (self.buckets / 2).max(1) as f32,
            self.max_tokens as f32 - 1.0,
        );
        // Near distances have a bucket each, and far ones share by their logarithm.
        let bucket = |distance: f32| match distance.abs() {
            near if near <= middle => distance,
            far => (((far / middle).ln() / (longest / middle).ln() * (middle - 1.0)).ceil()
                + middle)
                .copysign(distance),
        };
        let reach = (bucket(tokens as f32 - 1.0) as usize).min(self.buckets.saturating_sub(1));
        let index = |at: usize| {
            (bucket((at / tokens) as f32 - (at % tokens) as f32) + reach as f32)
                .clamp(0.0, 2.0 * reach as f32) as u32
        };
        let indices = Tensor::from_iter((0..tokens * tokens).map(index), &Device::Cpu)?
            .reshape((1, tokens, tokens))?;
        let heads = self
            .layers
            .first()
            .filter(|layer| layer.relative.is_some())
            .map_or(1, |layer| layer.heads);
        let for_heads =
            |indices: Tensor| indices.broadcast_as((heads, tokens, tokens))?.contiguous();
        Ok(Distances {
            tokens,
            first: self.buckets.saturating_sub(reach),
            count: 2 * reach + 1,
            by_key: for_heads(indices.t()?)?,
            by_query: for_heads(indices)?,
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

impl Layer {
    fn forward(&self, states: &Tensor, texts: &[Distances]) -> Result<Tensor> {
        let [queries, keys, values] = self
            .projections
            .each_ref()
            .map(|projection| projection.forward(states));
        let (all, mut start, mut attended) = ([queries?, keys?, values?], 0, Vec::new());
        for text in texts {
            let [query, key, value] = all
                .each_ref()
                .map(|all| by_head(&all.narrow(0, start, text.tokens)?, self.heads));
            let (query, key) = (query?, key?);
            let (mut scores, mut terms) = (query.matmul(&key.t()?)?, 1);
            if let Some([as_queries, as_keys]) = &self.relative {
                let against = |own: &Tensor, positions: &Tensor, indices| {
                    own.matmul(
                        &positions
                            .narrow(1, text.first, text.count)?
                            .contiguous()?
                            .t()?,
                    )?
                    .gather(indices, D::Minus1)
                };
                (scores, terms) = (
                    ((scores + against(&query, as_keys, &text.by_query)?)?
                        + against(&key, as_queries, &text.by_key)?.t()?)?,
                    3,
                );
            }
            let shares = candle_nn::ops::softmax_last_dim(
                &(scores / ((query.dim(2)? * terms) as f64).sqrt())?,
            )?;
            attended.push(
                shares
                    .matmul(&value?)?
                    .transpose(0, 1)?
                    .reshape((text.tokens, ()))?,
            );
            start += text.tokens;
        }
        let [after_attention, at_end] = &self.norms;
        let states = after_attention
            .forward(&(self.output.forward(&Tensor::cat(&attended, 0)?)? + states)?)?;
        at_end.forward(&(self.down.forward(&self.up.forward(&states)?.gelu_erf()?)? + states)?)
    }
}
