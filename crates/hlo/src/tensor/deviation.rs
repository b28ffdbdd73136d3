//! How far one tensor is from another, in a single pass over both.

use hlo_ir::{Literal, Scalar};
use rayon::prelude::*;

use super::Tensor;

impl Tensor {
    /// The largest error of an element, as a share of its `expected` size plus the root mean square of all of those.
    ///
    /// It is infinite where the types differ, where booleans or integers do, and where only one side has an infinity
    /// or a NaN. It is `None` if the tensors agree in all that and `expected` has no finite element.
    ///
    /// ```
    /// use hlo::Tensor;
    ///
    /// let expected = Tensor::from_slice(&[2], &[2.0f32, -2.0])?;
    /// assert_eq!(Tensor::from_slice(&[2], &[3.0f32, -2.0])?.deviation(&expected), Some(0.25));
    /// assert_eq!(Tensor::from_slice(&[2], &[f32::NAN, -2.0])?.deviation(&expected), Some(f64::INFINITY));
    /// # Ok::<(), hlo::Error>(())
    /// ```
    pub fn deviation(&self, expected: &Self) -> Option<f64> {
        let (found, expected) = (&self.0, &expected.0);
        if found.ty() != expected.ty() {
            return Some(f64::INFINITY);
        }
        if !expected.ty().element().real_part().is_float() {
            return (!expected.is_empty()).then(|| if found == expected { 0.0 } else { f64::INFINITY });
        }
        let count = if found.as_splat().and(expected.as_splat()).is_some() { 1 } else { found.len() };
        let typical = root_mean_square(expected, count);
        let error = |(found, expected): (f64, f64)| match (found - expected).abs() {
            _ if found == expected || found.is_nan() && expected.is_nan() => 0.0,
            error if error.is_finite() => error / (expected.abs() + typical.unwrap_or(0.0)),
            _ => f64::INFINITY,
        };
        let errors = |at: usize| parts(found.get(at)).zip(parts(expected.get(at))).map(error);
        let largest = (0..count).into_par_iter().flat_map_iter(errors).reduce(|| 0.0, f64::max);
        (typical.is_some() || largest > 0.0).then_some(largest)
    }
}

fn parts(value: Scalar) -> impl Iterator<Item = f64> {
    std::iter::once(value.to_f64()).chain(value.ty().is_complex().then(|| value.parts().1.to_f64()))
}

/// Of the finite parts of the first `count` elements, scaled so that no square overflows.
fn root_mean_square(tensor: &Literal, count: usize) -> Option<f64> {
    let sizes = (0..count).into_par_iter().flat_map_iter(|at| parts(tensor.get(at)).filter(|part| part.is_finite()));
    let scale = sizes.clone().map(f64::abs).reduce_with(f64::max)?.max(f64::MIN_POSITIVE);
    let (sum, terms) = sizes.map(|part| ((part / scale).powi(2), 1.0)).reduce_with(|a, b| (a.0 + b.0, a.1 + b.1))?;
    Some(f64::sqrt(sum / terms) * scale)
}
