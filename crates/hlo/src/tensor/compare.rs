//! Whether a tensor has the values that it is known to have.

use hlo_ir::{FloatFormat, Literal, Scalar};
use rayon::prelude::*;

use super::Tensor;

impl Tensor {
    /// Describes how this differs from `expected`, or gives `None` where each element is near its own expected value.
    ///
    /// Booleans and integers must be equal, and so must infinities. A NaN matches any NaN. Other floats may be off by a
    /// share of their size: 1e-9 in `f64`, 5e-4 in `f32`, 0.02 in `f16`, 0.05 in `bf16` and one last place in narrower
    /// types. That is too little for a sum that cancels: [`Module::compare`](crate::Module::compare) knows how each
    /// element was computed.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        let (found, expected) = (&self.0, &expected.0);
        if found.ty() != expected.ty() || found == expected {
            return type_difference(found, expected);
        }
        let tolerance = expected.ty().element().real_part().float_format().map(tolerance);
        let is_wrong = |position: &usize| {
            let (found, expected) = (found.get(*position), expected.get(*position));
            !tolerance.map_or(found == expected, |tolerance| is_close(found, expected, tolerance))
        };
        let wrong = (0..positions_to_compare(found, expected)).into_par_iter().filter(is_wrong);
        Some(describe_difference(found, expected, wrong.clone().find_first(|_| true)?, wrong.count()))
    }
}

/// Two splats differ everywhere or nowhere, and may be too large to walk.
pub(crate) fn positions_to_compare(found: &Literal, expected: &Literal) -> usize {
    if found.as_splat().and(expected.as_splat()).is_some() { 1 } else { found.len() }
}

pub(crate) fn type_difference(found: &Literal, expected: &Literal) -> Option<String> {
    (found.ty() != expected.ty()).then(|| format!("the type is {}, not {}", found.ty(), expected.ty()))
}

/// `count` of the [`positions_to_compare`] are wrong, and the first is at `position`.
pub(crate) fn describe_difference(found: &Literal, expected: &Literal, position: usize, count: usize) -> String {
    let (len, compared) = (found.len(), positions_to_compare(found, expected));
    let (first, expected) = (describe_element(found, position), show(expected.get(position)));
    format!("{first}, not {expected}; {} of {len} differ", count * (len / compared))
}

/// `element [1, 0] is 2.5`
pub(crate) fn describe_element(tensor: &Literal, position: usize) -> String {
    let (mut index, mut rest) = (Vec::from_iter(tensor.ty().shape().iter().map(|size| *size as usize)), position);
    for size in index.iter_mut().rev() {
        (rest, *size) = (rest / *size, rest % *size);
    }
    format!("element {index:?} is {}", show(tensor.get(position)))
}

fn tolerance(format: FloatFormat) -> f64 {
    match format.mantissa_bits {
        52 => 1e-9,
        23 => 5e-4,
        10 => 0.02,
        7 => 0.05,
        bits => 0.5f64.powi(bits as i32),
    }
}

fn parts(value: Scalar) -> [f64; 2] {
    [value.to_f64(), if value.ty().is_complex() { value.parts().1.to_f64() } else { 0.0 }]
}

fn is_close(found: Scalar, expected: Scalar, tolerance: f64) -> bool {
    let size = parts(expected).into_iter().filter(|part| part.is_finite()).map(f64::abs).fold(0.0, f64::max);
    let mut pairs = parts(found).into_iter().zip(parts(expected));
    pairs.all(|(a, b)| a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * size)
}

fn show(value: Scalar) -> String {
    let real = |part: f64| {
        if value.ty().real_part().bits() <= 32 { format!("{:?}", part as f32) } else { format!("{part:?}") }
    };
    match parts(value) {
        [re, im] if value.ty().is_complex() => format!("({}, {})", real(re), real(im)),
        [re, _] if value.ty().is_float() => real(re),
        _ => value.to_int().to_string(),
    }
}
