//! The errors of sums, which follow the sizes of the terms and not that of the result.

use hlo_ir::{ElementType, Literal, OpKind, Scalar};

use super::Run;
use super::noise::{Noise, Precision, last_place};
use crate::error::Result;
use crate::tensor::{splat, tabulate};

/// Moves `sum` by a last place of its largest term.
pub(super) fn addition_with_error(operands: &[Literal], sum: Literal, noise: Noise) -> Result<Literal> {
    let Some(precision) = Precision::of(sum.ty().element()) else { return Ok(sum) };
    let terms = Vec::from_iter(operands.iter().chain([&sum]).filter(|term| term.len() == sum.len()));
    let size = |position| terms.iter().map(|term| size_of(term.get(position))).fold(0.0, f64::max);
    let error = |position, _| size(position).is_normal().then(|| last_place(precision.stored, size(position)));
    add_by_position(&sum, terms.iter().all(|term| term.as_splat().is_some()), noise, error)
}

/// The probabilistic bound of Higham and Mary: `n` terms in any order err by about `sqrt(n) * u * sum(|terms|)`.
pub(super) fn sum_with_error(
    kind: &OpKind,
    mut operands: Vec<Literal>,
    factor_bits: Option<u32>,
    noise: Noise,
    run: Run,
) -> Result<Literal> {
    let is_product = !matches!(kind, OpKind::Reduce(_) | OpKind::ReduceWindow(_) | OpKind::Scatter(_));
    // The other operands are indices and sizes.
    let holds_terms =
        |index: usize| if is_product { index < 2 } else { index != 1 || !matches!(kind, OpKind::Scatter(_)) };
    let with_terms = |operands: &[Literal], change: &dyn Fn(usize, &Literal) -> Result<Literal>| {
        let changed =
            |(index, it): (usize, &Literal)| if holds_terms(index) { change(index, it) } else { Ok(it.clone()) };
        operands.iter().enumerate().map(changed).collect::<Result<Vec<_>>>()
    };
    if let Some(bits) = factor_bits {
        let rounded = |index: usize, factor: &Literal| match factor.ty().element() {
            ElementType::F32 => noise.other(index as u64).add_to(factor, |_, size| size / f64::from(2 << bits)),
            _ => Ok(factor.clone()),
        };
        operands = with_terms(&operands, &rounded)?;
    }
    let sum = run(operands.clone())?.remove(0);
    let Some(mut precision) = Precision::of(sum.ty().element()).filter(|_| !sum.is_empty()) else { return Ok(sum) };
    if matches!(kind, OpKind::Scatter(_)) {
        precision.working = precision.stored;
    }
    let magnitudes = run(with_terms(&operands, &|_, terms| sizes(terms))?)?.remove(0);
    let counts = match term_count(kind, &operands, &sum) {
        Some(count) => Scalar::from(count as f64).into(),
        None => {
            let ones = |_, terms: &Literal| splat(terms.ty(), Scalar::from_int(terms.ty().element(), 1));
            run(with_terms(&operands, &ones)?)?.remove(0)
        }
    };
    let are_whole = operands.iter().all(is_whole);
    let (largest, may_overflow) = (precision.stored.largest_finite(), precision.stored.exponent_bits >= 8);
    let error = |position: usize, value: f64| match magnitudes.get(position).to_f64() {
        magnitude if !magnitude.is_finite() && may_overflow => Some(f64::INFINITY),
        0.0 => Some(0.0),
        // Whole numbers add up exactly, until their gaps are more than 1.
        magnitude if are_whole && last_place(precision.working, magnitude.min(largest)) <= 1.0 => {
            (value == 0.0).then_some(0.0)
        }
        magnitude => {
            let places = 1.0 + counts.get(position).to_f64().min(f64::from(u32::MAX)).sqrt();
            Some(precision.error(places, magnitude.min(largest), value))
        }
    };
    let stays_splat = false;
    add_by_position(&sum, stays_splat, noise, error)
}

/// The most terms of one element, where the shapes tell.
fn term_count(kind: &OpKind, operands: &[Literal], sum: &Literal) -> Option<usize> {
    let size = |operand: &Literal, axis: usize| operand.ty().dim(axis) as usize;
    match kind {
        OpKind::Reduce(_) => Some(operands[0].len() / sum.len()),
        OpKind::DotGeneral(dot) => {
            let [left, _] = dot.dot_dimension_numbers.axes([operands[0].ty().rank(), operands[1].ty().rank()]);
            Some(left.contracting.iter().map(|axis| size(&operands[0], *axis)).product())
        }
        OpKind::Convolution(op) => {
            Some(operands[1].len() / size(&operands[1], op.dimension_numbers.kernel_output_feature_dimension).max(1))
        }
        _ => None,
    }
}

fn sizes(tensor: &Literal) -> Result<Literal> {
    let size = |position| Scalar::from_f64(tensor.ty().element(), size_of(tensor.get(position)));
    if tensor.as_splat().is_some() { splat(tensor.ty(), size(0)) } else { tabulate(tensor.ty(), size) }
}

fn is_whole(tensor: &Literal) -> bool {
    let is_whole = |element: Scalar| element.to_f64().fract() == 0.0 && size_of(element).fract() == 0.0;
    tensor.as_splat().map_or_else(|| tensor.elements().all(is_whole), is_whole)
}

/// Moves each finite part by up to `error(position, part)`. Equal sums may have been added in other orders.
///
/// An error of zero leaves the sign of a zero open, and an infinite one stands for partial sums that overflow.
fn add_by_position(
    tensor: &Literal,
    stays_splat: bool,
    noise: Noise,
    error: impl Fn(usize, f64) -> Option<f64> + Sync,
) -> Result<Literal> {
    let moved = |position: usize| {
        let (element, draw) = (tensor.get(position), position as u64);
        let part = |value: f64, draw: u64| match (error(position, value).filter(|_| !value.is_nan()), noise.unit(draw))
        {
            (Some(f64::INFINITY), unit) if unit.abs() > 0.85 => f64::NAN,
            (Some(f64::INFINITY), unit) => unit * f64::INFINITY,
            (Some(0.0), unit) if value == 0.0 => value.copysign(unit),
            (Some(error), unit) => value + unit * error,
            (None, _) => value,
        };
        match element.ty() {
            ty if ty.is_complex() => {
                Scalar::from_parts(ty, part(element.to_f64(), draw), part(element.parts().1.to_f64(), !draw))
            }
            ty => Scalar::from_f64(ty, part(element.to_f64(), draw)),
        }
    };
    if stays_splat { splat(tensor.ty(), moved(0)) } else { tabulate(tensor.ty(), moved) }
}

fn size_of(element: Scalar) -> f64 {
    let imaginary = if element.ty().is_complex() { element.parts().1.to_f64() } else { 0.0 };
    element.to_f64().abs() + imaginary.abs()
}
