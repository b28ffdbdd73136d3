//! `reduce`: each result folds one row from the left, starting from the initial value.

use std::ops::Range;

use hlo_ir::ops::Reduce;
use hlo_ir::{Elementwise, Literal, Scalar, TensorType, Type};
use rayon::prelude::*;

use super::elementwise::convert;
use super::shape::transpose;
use super::storage::{GRAIN, check_size, filled, tabulate};
use super::total::Total;
use crate::error::{EvalError, Result};
use crate::scalar_body::ScalarBody;

pub(crate) struct Reduction {
    /// In the accumulators' types, with the reduced axes last.
    inputs: Vec<Literal>,
    initial_values: Vec<Scalar>,
    result_types: Vec<TensorType>,
    row_count: usize,
    row_len: usize,
}

impl Reduction {
    pub fn new(op: &Reduce, operands: &[Literal], result_types: &[Type]) -> Result<Self> {
        let result_types: Vec<TensorType> = result_types.iter().filter_map(Type::as_tensor).cloned().collect();
        let (inputs, initial_values) = operands.split_at(result_types.len());
        let mut reduced = op.dimensions.clone();
        reduced.sort_unstable();
        let order = [op.kept_axes(inputs[0].ty().rank()), reduced].concat();
        let arrange = |(input, ty): (&Literal, &TensorType)| transpose(&convert(input, ty.element())?, &order);
        let row_count = check_size(&result_types[0])?;
        Ok(Self {
            inputs: inputs.iter().zip(&result_types).map(arrange).collect::<Result<_>>()?,
            initial_values: initial_scalars(initial_values, &result_types)?,
            row_len: inputs[0].len() / row_count.max(1),
            row_count,
            result_types,
        })
    }

    /// The result, if it is a [`Total`].
    pub fn total(&self, combiner: Option<Elementwise>) -> Option<Result<Literal>> {
        let (input, initial) = (&self.inputs[0], self.initial_values[0]);
        let start = Total::starting_at(initial, combiner)?;
        let total = |row| self.row(row).fold(start, |total, position| total.with(input.get(position)));
        Some(tabulate(&self.result_types[0], |row| total(row).rounded_like(initial)))
    }

    pub fn fold_in_parallel(&self, body: &ScalarBody) -> Result<Vec<Literal>> {
        let mut results = self.allocate()?;
        let rows = results.par_chunks_mut(self.inputs.len()).enumerate().with_min_len(GRAIN / self.row_len.max(1));
        rows.try_for_each_init(
            || body.runner(),
            |run, (row, results)| {
                self.fold_row(row, results, |arguments| {
                    run(arguments);
                    Ok(())
                })
            },
        )?;
        self.collect(&results)
    }

    /// `body` takes the accumulators and then the elements, and gives the new accumulators.
    pub fn fold(&self, mut body: impl FnMut(&[Scalar]) -> Result<Vec<Scalar>>) -> Result<Vec<Literal>> {
        let mut results = self.allocate()?;
        for (row, results) in results.chunks_mut(self.inputs.len()).enumerate() {
            self.fold_row(row, results, |arguments| {
                body(arguments).map(|accumulators| arguments[..accumulators.len()].copy_from_slice(&accumulators))
            })?;
        }
        self.collect(&results)
    }

    /// `step` writes the new accumulators over the old.
    fn fold_row(
        &self,
        row: usize,
        results: &mut [Scalar],
        mut step: impl FnMut(&mut [Scalar]) -> Result<()>,
    ) -> Result<()> {
        let mut arguments = self.initial_values.repeat(2);
        for position in self.row(row) {
            let elements = arguments[results.len()..].iter_mut();
            elements.zip(&self.inputs).for_each(|(element, input)| *element = input.get(position));
            step(&mut arguments)?;
        }
        results.copy_from_slice(&arguments[..results.len()]);
        Ok(())
    }

    fn row(&self, row: usize) -> Range<usize> {
        row * self.row_len..(row + 1) * self.row_len
    }

    /// Room for the results of every row, side by side.
    fn allocate(&self) -> Result<Vec<Scalar>> {
        filled(&self.result_types[0], self.row_count * self.inputs.len(), self.initial_values[0])
    }

    fn collect(&self, results: &[Scalar]) -> Result<Vec<Literal>> {
        let result = |(index, ty)| tabulate(ty, |row| results[row * self.inputs.len() + index]);
        self.result_types.iter().enumerate().map(result).collect()
    }
}

/// The initial values, in the element types of the results.
pub(super) fn initial_scalars<'a>(
    values: &[Literal],
    results: impl IntoIterator<Item = &'a TensorType>,
) -> Result<Vec<Scalar>> {
    let scalar = |(value, result): (&Literal, &TensorType)| match value.ty().rank() {
        0 => Ok(value.get(0).convert(result.element())),
        _ => Err(EvalError::new(format!("has a meaning only for initial values of rank 0, not {}", value.ty()))),
    };
    values.iter().zip(results).map(scalar).collect()
}
