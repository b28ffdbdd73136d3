//! Ops that combine many elements with a region.

use super::define::{MANY, op};
use super::site::{check_axes, check_same_shape, other_axes};
use super::{Inferred, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;
use crate::{ElementType, FunctionType, TensorType, Type};

op! {
    /// Operands: some tensors of one shape, then an initial value for each.
    ///
    /// The body takes the accumulators, then the elements. Its types may be wider than the tensors'.
    Reduce "stablehlo.reduce" {
        operands: 2..=MANY,
        regions: 1..=1,
        attributes: { dimensions: Vec<usize> },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: reduced_types,
    }
}

impl Reduce {
    /// The operand axes that the result keeps.
    pub fn kept_axes(&self, operand_rank: usize) -> Vec<usize> {
        other_axes(operand_rank, &[&self.dimensions])
    }
}

fn reduced_types(op: &Reduce, site: &Site) -> Inferred {
    let operands = site.operands_from(0)?;
    let (inputs, initial_values) = inputs_and_initial_values(&operands)?;
    check_axes("`dimensions`", &op.dimensions, inputs[0].rank())?;
    let kept = op.kept_axes(inputs[0].rank());
    let kept_sizes: Vec<i64> = kept.iter().map(|axis| inputs[0].dim(*axis)).collect();
    let accumulators = accumulators(inputs, initial_values, &site.regions[0], &kept_sizes)?;
    let results = accumulators.iter().zip(inputs);
    Ok(results.map(|(ty, input)| ty.with_shape(kept.iter().map(|axis| input.dim(*axis))).into()).collect())
}

type Tensors<'a> = &'a [&'a TensorType];

pub(super) fn inputs_and_initial_values(operands: Tensors<'_>) -> Result<(Tensors<'_>, Tensors<'_>), TypeError> {
    let count = operands.len();
    ensure!(count.is_multiple_of(2), "expects an initial value for each input, found {count} operands");
    let (inputs, initial_values) = operands.split_at(count / 2);
    inputs.iter().try_for_each(|input| check_same_shape(inputs[0], input))?;
    Ok((inputs, initial_values))
}

/// Checks a body that folds the elements of `inputs` into `initial_values`, and gives the types that it returns.
///
/// The specification wants those of rank 0. Upstream also reads a shape made of some of `sizes`, which nothing can run.
pub(super) fn accumulators<'a>(
    inputs: Tensors,
    initial_values: Tensors,
    body: &'a FunctionType,
    sizes: &[i64],
) -> Result<Vec<&'a TensorType>, TypeError> {
    ensure!(
        body.results.len() == inputs.len() && body.inputs == [&body.results[..], &body.results].concat(),
        "expects a body that returns a value for each input and takes those types twice, found {} -> {}",
        Type::display_list(&body.inputs),
        Type::display_list(&body.results)
    );
    let accumulator = |((input, initial), accumulator): ((&&TensorType, &&TensorType), &'a Type)| {
        let mut sizes = sizes.iter();
        let is_allowed = initial.shape().iter().all(|size| sizes.any(|allowed| sizes_agree(*size, *allowed)));
        ensure!(is_allowed, "expects an initial value of rank 0, found {initial}");
        let widens = |ty: &&TensorType| {
            ty.shape() == initial.shape()
                && promotes(input.element(), ty.element())
                && promotes(initial.element(), ty.element())
        };
        (accumulator.as_tensor().filter(widens))
            .ok_or_else(|| format!("cannot accumulate {input} from {initial} in {accumulator}").into())
    };
    inputs.iter().zip(initial_values).zip(&body.results).map(accumulator).collect()
}

/// Checks a region that takes two elements of each of `inputs` in turn, and returns a boolean.
pub(super) fn check_predicate(what: &str, inputs: Tensors, region: &FunctionType) -> Result<(), TypeError> {
    let elements: Vec<Type> = inputs.iter().flat_map(|input| [input; 2]).map(|ty| ty.with_shape([]).into()).collect();
    ensure!(
        region.inputs == elements && region.results == [TensorType::scalar(ElementType::Bool).into()],
        "expects {what} of type {} -> (tensor<i1>), found {} -> {}",
        Type::display_list(&elements),
        Type::display_list(&region.inputs),
        Type::display_list(&region.results)
    );
    Ok(())
}

pub(super) fn promotes(from: ElementType, to: ElementType) -> bool {
    (from.class() == to.class() || from.is_integer() && to.is_integer()) && from.bits() <= to.bits()
}
