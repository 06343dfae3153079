//! BERT and DeBERTa-v3, which differ only in how they learn of positions.
//!
//! Texts are packed end to end instead of padded to the longest, and relative positions are projected once, at load.
//! That is several times faster than the usual way, which is what makes the large judge usable.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Slice, Zip};
use rayon::prelude::*;
use serde::Deserialize;

use super::layers::{LayerNorm, Linear, Matrix, gelu, softmax};
use super::tensors::{ModelError, Tensors};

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
    layer_norm_eps: f32,
    #[serde(default)]
    position_buckets: usize,
    #[serde(default)]
    share_att_key: bool,
    #[serde(default)]
    pub id2label: BTreeMap<String, String>,
}

pub struct Encoder {
    words: Matrix,
    /// BERT's, with its one token type added in.
    positions: Option<Matrix>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    max_tokens: usize,
    buckets: usize,
}

struct Layer {
    head_size: usize,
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
    as_queries: Matrix,
    as_keys: Matrix,
}

/// The tokens' states, projected for one layer's attention.
struct Projections {
    queries: Matrix,
    keys: Matrix,
    values: Matrix,
}

/// One of the texts that are packed end to end.
struct Text {
    /// The rows of its tokens.
    rows: Range<usize>,
    /// The relative positions that a text of its length can need.
    positions: Range<usize>,
    /// Which of those each pair of its tokens has, by query and key.
    position_of_pair: Array2<usize>,
}

fn block<'a>(
    matrix: &'a Matrix,
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> ArrayView2<'a, f32> {
    matrix
        .slice_axis(Axis(0), rows.clone().into())
        .slice_axis_move(Axis(1), columns.clone().into())
}

/// From each token's score for each relative position, its score for each other token.
fn by_pair(by_position: &Matrix, position_of_pair: ArrayView2<'_, usize>) -> Matrix {
    Zip::indexed(position_of_pair).map_collect(|(token, _), position| {
        // A result that is no number fails the check, where a made-up score could pass it.
        let score = by_position.get((token, *position));
        score.copied().unwrap_or(f32::NAN)
    })
}

fn load_table(
    config: &Config,
    tensors: &Tensors<'_>,
    name: &str,
    rows: usize,
) -> Result<Matrix, ModelError> {
    tensors
        .under(name)
        .matrix("weight", rows, config.hidden_size)
}

fn load_norm(config: &Config, tensors: &Tensors<'_>, name: &str) -> Result<LayerNorm, ModelError> {
    LayerNorm::load(
        &tensors.under(name).under("LayerNorm"),
        config.hidden_size,
        config.layer_norm_eps,
    )
}

impl Encoder {
    pub fn load(config: &Config, tensors: &Tensors<'_>) -> Result<Self, ModelError> {
        if config.hidden_size.checked_rem(config.num_attention_heads) != Some(0) {
            return Err(ModelError::Heads);
        }
        let embeddings = tensors.under("embeddings");
        let max_tokens = config.max_position_embeddings;
        let mut positions = None;
        let mut relative = None;
        match config.model_type.as_str() {
            "bert" => {
                let token_types = load_table(config, &embeddings, "token_type_embeddings", 2)?;
                let table = load_table(config, &embeddings, "position_embeddings", max_tokens)?;
                positions = Some(table + token_types.row(0));
            }
            "deberta-v2" if config.position_buckets > 1 && config.share_att_key => {
                let norm = load_norm(config, tensors, "encoder")?;
                let rows = config.position_buckets.saturating_mul(2);
                let table = load_table(config, tensors, "encoder.rel_embeddings", rows)?;
                relative = Some(norm.forward(table));
            }
            other => return Err(ModelError::Architecture(other.into())),
        }
        let mut layers = Vec::new();
        for index in 0..config.num_hidden_layers {
            let tensors = tensors.under(&format!("encoder.layer.{index}"));
            layers.push(Layer::load(config, &tensors, relative.as_ref())?);
        }
        Ok(Self {
            words: load_table(config, &embeddings, "word_embeddings", config.vocab_size)?,
            positions,
            norm: load_norm(config, tensors, "embeddings")?,
            layers,
            max_tokens,
            buckets: config.position_buckets,
        })
    }

    /// The states of all tokens of all texts, end to end.
    pub fn forward(&self, texts: &[Vec<usize>]) -> Result<Matrix, ModelError> {
        let mut states = Matrix::zeros((0, self.words.ncols()));
        let mut packed = Vec::new();
        for tokens in texts {
            let first_row = states.nrows();
            states.append(Axis(0), self.embed(tokens)?.view())?;
            packed.push(self.text_at(first_row..states.nrows()));
        }
        states = self.norm.forward(states);
        for layer in &self.layers {
            states = layer.forward(&states, &packed);
        }
        Ok(states)
    }

    fn embed(&self, tokens: &[usize]) -> Result<Matrix, ModelError> {
        if tokens.len() > self.max_tokens || tokens.is_empty() {
            return Err(ModelError::TooLong(self.max_tokens));
        }
        // A folder can hold one model's tokenizer beside another's weights.
        if tokens.iter().any(|token| *token >= self.words.nrows()) {
            return Err(ModelError::UnknownToken);
        }
        let mut states = self.words.select(Axis(0), tokens);
        if let Some(positions) = &self.positions {
            states += &positions.slice_axis(Axis(0), Slice::from(..tokens.len()));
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

    fn text_at(&self, rows: Range<usize>) -> Text {
        let tokens = rows.len();
        let farthest = self.bucket(tokens as f32 - 1.0) as usize;
        let reach = farthest.min(self.buckets.saturating_sub(1));
        let position_of_pair = Array2::from_shape_fn((tokens, tokens), |(query, key)| {
            let position = self.bucket(query as f32 - key as f32) + reach as f32;
            (position as usize).min(2 * reach)
        });
        Text {
            rows,
            positions: self.buckets - reach..self.buckets.saturating_add(reach + 1),
            position_of_pair,
        }
    }
}

impl Layer {
    fn load(
        config: &Config,
        tensors: &Tensors<'_>,
        relative_table: Option<&Matrix>,
    ) -> Result<Self, ModelError> {
        let hidden = config.hidden_size;
        let wide = config.intermediate_size;
        // DeBERTa has its own names for the three projections.
        let suffix = match relative_table {
            Some(_) => "_proj",
            None => "",
        };
        let projection = |name| {
            let tensors = tensors.under(&format!("attention.self.{name}{suffix}"));
            Linear::load(&tensors, hidden, hidden)
        };
        let query = projection("query")?;
        let key = projection("key")?;
        let relative = relative_table.map(|table| RelativePositions {
            as_queries: query.forward(table),
            as_keys: key.forward(table),
        });
        Ok(Self {
            head_size: hidden / config.num_attention_heads,
            query,
            key,
            value: projection("value")?,
            relative,
            output: Linear::load(&tensors.under("attention.output.dense"), hidden, hidden)?,
            up: Linear::load(&tensors.under("intermediate.dense"), hidden, wide)?,
            down: Linear::load(&tensors.under("output.dense"), wide, hidden)?,
            attention_norm: load_norm(config, tensors, "attention.output")?,
            output_norm: load_norm(config, tensors, "output")?,
        })
    }

    fn forward(&self, states: &Matrix, texts: &[Text]) -> Matrix {
        let attended = self.output.forward(&self.attend(states, texts));
        let states = self.attention_norm.forward(attended + states);
        let expanded = gelu(self.up.forward(&states));
        self.output_norm
            .forward(self.down.forward(&expanded) + states)
    }

    /// Self-attention, with the heads shared among the cores. Each head has a run of the columns.
    fn attend(&self, states: &Matrix, texts: &[Text]) -> Matrix {
        let projections = Projections {
            queries: self.query.forward(states),
            keys: self.key.forward(states),
            values: self.value.forward(states),
        };
        let mut attended = Matrix::zeros(states.dim());
        let outputs = attended.axis_chunks_iter_mut(Axis(1), self.head_size);
        outputs
            .into_par_iter()
            .enumerate()
            .for_each(|(head, output)| self.attend_with_head(head, &projections, texts, output));
        attended
    }

    /// Each text sees only its own tokens.
    fn attend_with_head(
        &self,
        head: usize,
        projections: &Projections,
        texts: &[Text],
        mut output: ArrayViewMut2<'_, f32>,
    ) {
        let columns = head * self.head_size..(head + 1) * self.head_size;
        for text in texts {
            let queries = block(&projections.queries, &text.rows, &columns);
            let keys = block(&projections.keys, &text.rows, &columns);
            let values = block(&projections.values, &text.rows, &columns);
            let weights = self.attention_weights(queries, keys, text, &columns);
            output
                .slice_axis_mut(Axis(0), text.rows.clone().into())
                .assign(&weights.dot(&values));
        }
    }

    fn attention_weights(
        &self,
        queries: ArrayView2<'_, f32>,
        keys: ArrayView2<'_, f32>,
        text: &Text,
        columns: &Range<usize>,
    ) -> Matrix {
        let mut scores = queries.dot(&keys.t());
        let mut terms = 1;
        if let Some(relative) = &self.relative {
            let of_queries = queries.dot(&block(&relative.as_keys, &text.positions, columns).t());
            let of_keys = keys.dot(&block(&relative.as_queries, &text.positions, columns).t());
            scores += &by_pair(&of_queries, text.position_of_pair.view());
            scores += &by_pair(&of_keys, text.position_of_pair.t()).t();
            terms = 3;
        }
        softmax(scores / ((self.head_size * terms) as f32).sqrt())
    }
}
