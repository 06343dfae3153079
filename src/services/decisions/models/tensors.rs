//! Reads a model's named tensors from a safetensors file.
//!
//! INVARIANT: a tensor has the shape that was asked for, since arithmetic on unequal shapes would panic.

use half::{bf16, f16};
use ndarray::{Array1, Array2};
use safetensors::{Dtype, SafeTensors};

/// Why a model cannot be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Config(#[from] serde_json::Error),
    #[error(transparent)]
    Tokenizer(#[from] tokenizers::Error),
    #[error(transparent)]
    Weights(#[from] safetensors::SafeTensorError),
    #[error(transparent)]
    Shape(#[from] ndarray::ShapeError),
    #[error("`{0}` has another shape than config.json says")]
    WrongShape(String),
    #[error("`{0}` holds no floating-point numbers of a known kind")]
    WrongType(String),
    #[error("`{0}` is neither BERT nor DeBERTa-v3")]
    Architecture(String),
    #[error("its attention heads do not divide its hidden size")]
    Heads,
    #[error("it has no `contradiction` label")]
    NoContradictionLabel,
    #[error("its tokenizer gives a token that its weights do not have")]
    UnknownToken,
    #[error("a part is longer than the {0} tokens that it reads")]
    TooLong(usize),
}

/// The tensors whose names begin alike.
pub struct Tensors<'a> {
    file: &'a SafeTensors<'a>,
    prefix: String,
}

impl<'a> Tensors<'a> {
    pub fn of(file: &'a SafeTensors<'a>) -> Self {
        Self {
            file,
            prefix: String::new(),
        }
    }

    /// Those of one part of the model.
    pub fn under(&self, part: &str) -> Self {
        Self {
            file: self.file,
            prefix: format!("{}{part}.", self.prefix),
        }
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, ModelError> {
        Ok(self.numbers(name, &[length])?.into())
    }

    pub fn matrix(
        &self,
        name: &str,
        rows: usize,
        columns: usize,
    ) -> Result<Array2<f32>, ModelError> {
        let numbers = self.numbers(name, &[rows, columns])?;
        Ok(Array2::from_shape_vec((rows, columns), numbers)?)
    }

    fn numbers(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        let name = format!("{}{name}", self.prefix);
        let tensor = self.file.tensor(&name)?;
        if tensor.shape() != shape || shape.contains(&0) {
            return Err(ModelError::WrongShape(name));
        }
        let bytes = tensor.data();
        match tensor.dtype() {
            Dtype::F32 => Ok(decode(bytes, f32::from_le_bytes)),
            Dtype::F16 => Ok(decode(bytes, |half| f16::from_le_bytes(half).to_f32())),
            Dtype::BF16 => Ok(decode(bytes, |half| bf16::from_le_bytes(half).to_f32())),
            Dtype::F64 => Ok(decode(bytes, |double| f64::from_le_bytes(double) as f32)),
            _ => Err(ModelError::WrongType(name)),
        }
    }
}

fn decode<const WIDTH: usize>(bytes: &[u8], read: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().copied().map(read).collect()
}
