//! The parts that a transformer is built from. Each takes and gives a matrix with one row for each token.

use std::f32::consts::FRAC_1_SQRT_2;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::tensors::{ModelError, Tensors};

pub type Matrix = Array2<f32>;

pub struct Linear {
    /// One row for each output.
    weight: Matrix,
    bias: Array1<f32>,
}

impl Linear {
    pub fn load(tensors: &Tensors<'_>, inputs: usize, outputs: usize) -> Result<Self, ModelError> {
        Ok(Self {
            weight: tensors.matrix("weight", outputs, inputs)?,
            bias: tensors.vector("bias", outputs)?,
        })
    }

    /// Nearly all of a check's time goes here, so each core computes a share of the outputs.
    pub fn forward(&self, input: &Matrix) -> Matrix {
        let mut output = Matrix::zeros((input.nrows(), self.bias.len()));
        let share = self.bias.len().div_ceil(rayon::current_num_threads());
        let outputs = output.axis_chunks_iter_mut(Axis(1), share);
        let weights = self.weight.axis_chunks_iter(Axis(0), share);
        outputs
            .into_par_iter()
            .zip(weights)
            .for_each(|(mut output, weight)| {
                general_mat_mul(1.0, input, &weight.t(), 0.0, &mut output);
            });
        output + &self.bias
    }
}

pub struct LayerNorm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(tensors: &Tensors<'_>, size: usize, epsilon: f32) -> Result<Self, ModelError> {
        Ok(Self {
            weight: tensors.vector("weight", size)?,
            bias: tensors.vector("bias", size)?,
            epsilon,
        })
    }

    pub fn forward(&self, mut states: Matrix) -> Matrix {
        let size = states.ncols() as f32;
        for mut row in states.rows_mut() {
            row -= row.sum() / size;
            let variance = row.dot(&row) / size;
            row /= (variance + self.epsilon).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

pub fn gelu(mut states: Matrix) -> Matrix {
    states.par_mapv_inplace(|value| 0.5 * value * (1.0 + libm::erff(value * FRAC_1_SQRT_2)));
    states
}

/// Turns each row of scores into probabilities.
pub fn softmax(mut scores: Matrix) -> Matrix {
    for mut row in scores.rows_mut() {
        // Taking off the highest score changes no result, and keeps the powers from overflowing.
        let highest = row.fold(f32::NEG_INFINITY, |highest, score| highest.max(*score));
        row.mapv_inplace(|score| (score - highest).exp());
        row /= row.sum();
    }
    scores
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn assert_near(actual: &Matrix, expected: &Matrix) {
        assert_eq!(actual.dim(), expected.dim());
        let is_near = (actual - expected).iter().all(|gap| gap.abs() < 1e-4);
        assert!(is_near, "{actual} is not {expected}");
    }

    #[test]
    fn a_linear_layer_gives_every_output_however_the_cores_share_them() {
        let linear = Linear {
            weight: array![[1.0, 0.0], [0.0, 2.0], [1.0, 1.0]],
            bias: array![0.5, 0.0, -1.0],
        };
        let output = linear.forward(&array![[1.0, 2.0], [3.0, 4.0]]);
        assert_near(&output, &array![[1.5, 4.0, 2.0], [3.5, 8.0, 6.0]]);
    }

    #[test]
    fn each_row_is_normalised_by_itself() {
        let norm = LayerNorm {
            weight: array![1.0, 2.0],
            bias: array![0.0, 1.0],
            epsilon: 1e-7,
        };
        let output = norm.forward(array![[1.0, 3.0], [50.0, 10.0]]);
        assert_near(&output, &array![[-1.0, 3.0], [1.0, -1.0]]);
    }

    #[test]
    fn gelu_weighs_a_value_by_the_normal_distribution() {
        let output = gelu(array![[-1.0, 0.0, 1.0]]);
        assert_near(&output, &array![[-0.15866, 0.0, 0.84134]]);
    }

    #[test]
    fn softmax_takes_scores_whose_powers_would_overflow() {
        let output = softmax(array![[1000.0, 1000.0], [0.0, 3.0_f32.ln()]]);
        assert_near(&output, &array![[0.5, 0.5], [0.25, 0.75]]);
    }
}
