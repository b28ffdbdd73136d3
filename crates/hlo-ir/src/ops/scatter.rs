//! `scatter`, the mirror image of `gather`.

use super::define::{MANY, op, record_attribute};
use super::indexing::check_starts_of_slices;
use super::reduction::accumulators;
use super::site::{check_axes, check_same_shape, other_axes};
use super::{GatherDimensions, Inferred, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;
use crate::{DYNAMIC, TensorType};

record_attribute! {
    ScatterDimensions "scatter" {
        update_window_dims: Vec<usize>,
        inserted_window_dims: Vec<usize>,
        input_batching_dims: Vec<usize>,
        scatter_indices_batching_dims: Vec<usize>,
        scatter_dims_to_operand_dims: Vec<usize>,
        index_vector_dim: usize,
    }
}

impl ScatterDimensions {
    /// Those of the gather that reads each update from the place where the scatter writes it.
    pub fn mirrored(&self) -> GatherDimensions {
        GatherDimensions {
            offset_dims: self.update_window_dims.clone(),
            collapsed_slice_dims: self.inserted_window_dims.clone(),
            operand_batching_dims: self.input_batching_dims.clone(),
            start_indices_batching_dims: self.scatter_indices_batching_dims.clone(),
            start_index_map: self.scatter_dims_to_operand_dims.clone(),
            index_vector_dim: self.index_vector_dim,
        }
    }
}

op! {
    /// Operands: some tensors of one shape, the indices, then updates for each tensor.
    ///
    /// The body takes the old elements, then the updates. A window that does not fit is dropped whole, as in XLA.
    Scatter "stablehlo.scatter" {
        operands: 3..=MANY,
        regions: 1..=1,
        attributes: {
            scatter_dimension_numbers: ScatterDimensions,
            indices_are_sorted: Option<bool>,
            unique_indices: Option<bool>,
        },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: scattered_types,
    }
}

impl Scatter {
    /// Splits a list with an item for each operand into the inputs, the indices and the updates.
    pub fn split<T>(operands: &[T]) -> (&[T], &T, &[T]) {
        let count = operands.len() / 2;
        (&operands[..count], &operands[count], &operands[count + 1..])
    }
}

fn scattered_types(op: &Scatter, site: &Site) -> Inferred {
    let operands = site.operands_from(0)?;
    let count = operands.len();
    ensure!(count % 2 == 1, "expects inputs, indices, and updates for each input, found {count} operands");
    let (inputs, indices, updates) = Scatter::split(&operands);
    for (input, update) in inputs.iter().zip(updates) {
        check_same_shape(inputs[0], input)?;
        check_same_shape(updates[0], update)?;
        check_windows(&op.scatter_dimension_numbers, input, indices, update)?;
    }
    let elements: Vec<_> = inputs.iter().map(|input| input.with_shape([])).collect();
    let accumulators = accumulators(updates, &elements.iter().collect::<Vec<_>>(), &site.regions[0], &[])?;
    Ok(accumulators.iter().zip(inputs).map(|(ty, input)| input.with_element(ty.element()).into()).collect())
}

fn check_windows(
    dims: &ScatterDimensions,
    input: &TensorType,
    indices: &TensorType,
    updates: &TensorType,
) -> Result<(), TypeError> {
    let mirrored = dims.mirrored();
    let names = ["scatter_dims_to_operand_dims", "input_batching_dims", "scatter_indices_batching_dims"];
    check_starts_of_slices(&mirrored, names, input, indices)?;
    let inserted = [&dims.inserted_window_dims[..], &dims.input_batching_dims].concat();
    check_axes("`inserted_window_dims` and `input_batching_dims`", &inserted, input.rank())?;
    for (name, axes) in [
        ("update_window_dims", &dims.update_window_dims),
        ("inserted_window_dims", &dims.inserted_window_dims),
        ("input_batching_dims", &dims.input_batching_dims),
    ] {
        ensure!(axes.is_sorted(), "expects `{name}` to be sorted, found {axes:?}");
    }

    let window = mirrored.window_axes(input.rank());
    let (expected, found) = (window.len(), dims.update_window_dims.len());
    ensure!(expected == found, "expects {expected} `update_window_dims`, one for each axis of a window, found {found}");
    let picking = other_axes(indices.rank(), &[&[dims.index_vector_dim]]);
    let rank = picking.len() + window.len();
    ensure!(updates.rank() == rank, "expects updates of rank {rank}, found {updates}");
    check_axes("`update_window_dims`", &dims.update_window_dims, rank)?;
    for (&ours, theirs) in dims.update_window_dims.iter().zip(window) {
        ensure!(
            input.dim(theirs) == DYNAMIC || updates.dim(ours) <= input.dim(theirs),
            "expects axis {ours} of the updates, {updates}, to fit in axis {theirs} of {input}"
        );
    }
    for (ours, theirs) in mirrored.batch_axes(rank).into_iter().zip(picking) {
        ensure!(
            sizes_agree(updates.dim(ours), indices.dim(theirs)),
            "expects axis {ours} of the updates, {updates}, to match axis {theirs} of the indices, {indices}"
        );
    }
    Ok(())
}
