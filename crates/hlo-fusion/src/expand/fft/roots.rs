//! Roots of unity. They are computed in `f64`, and rounded to the type of the signal.

use std::f64::consts::{FRAC_PI_2, PI};

use hlo_ir::Elementwise::{Complex, Cosine, Sine};
use hlo_ir::{ElementType, Literal, Scalar, TensorType};

use crate::expand::array::{Array, Writer};

/// A larger table is the product of two small ones.
const MAX_TABLE: i64 = 4096;

/// `exp(sign 2πi k / order)`, for any `order`.
#[derive(Clone, Copy)]
pub(super) struct Roots<'a> {
    pub writer: &'a Writer<'a>,
    pub element: ElementType,
    pub sign: f64,
}

impl<'a> Roots<'a> {
    /// Whole quarter turns are exact, and the angle that is left is at most an eighth of a turn.
    fn root(self, order: i64, k: i64) -> Scalar {
        let quarters = (4 * k + order / 2) / order;
        let (sine, cosine) = (FRAC_PI_2 * (4 * k - quarters * order) as f64 / order as f64).sin_cos();
        let (real, imag) = [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)][quarters as usize % 4];
        Scalar::from_parts(self.element, real, self.sign * imag)
    }

    /// At `[i, j]`, for `k = (i * stride) * columns[j]`.
    fn table(self, order: i64, rows: i64, stride: i64, columns: &[i64]) -> Array<'a> {
        let roots = (0..rows).flat_map(|i| columns.iter().map(move |j| self.root(order, i * stride * j)));
        let literal = Literal::from_elements(TensorType::new([rows, columns.len() as i64], self.element), roots);
        self.writer.constant(literal.expect("there is a root for each position"))
    }

    /// At `[i, j]`, for `k = i * columns[j]`.
    pub fn matrix(self, order: i64, rows: i64, columns: &[i64]) -> Array<'a> {
        self.strided(order, rows, 1, columns)
    }

    fn strided(self, order: i64, rows: i64, stride: i64, columns: &[i64]) -> Array<'a> {
        let width = columns.len() as i64;
        if rows * width <= MAX_TABLE {
            return self.table(order, rows, stride, columns);
        }
        let fine = ((rows.isqrt() as u64).next_power_of_two() as i64).min(1 << (MAX_TABLE / width).ilog2());
        // With a divisor, no index is divided.
        let fine = (fine / 2 + 1..=fine).rfind(|it| rows % it == 0).unwrap_or(fine);
        let coarse = (rows - 1) / fine + 1;
        let product = self.strided(order, coarse, stride * fine, columns).reshape(&[coarse, 1, width])
            * self.table(order, fine, stride, columns).reshape(&[1, fine, width]);
        product.reshape(&[coarse * fine, width]).slice([(0, 0..rows)])
    }

    /// For `k = position² / 2`. A kernel computes it, since no small table would hold it.
    pub fn chirp(self, order: i64, positions: Array<'a>) -> Array<'a> {
        let positions = positions.convert(ElementType::I64);
        let angle =
            ((positions * positions + order) % (2 * order) - order).convert(ElementType::F64) * (PI / order as f64);
        let [real, imag] =
            [angle.apply(Cosine), angle.apply(Sine) * self.sign].map(|it| it.convert(self.element.real_part()));
        real.with(Complex, imag)
    }
}
