//! Ops that read or write at positions computed by the program. Each clamps a start so that its slice fits.

use hlo_index::{Constraint, Expr};

use super::define::{MANY, op, record_attribute};
use super::index_map::{ReadSite, Source};
use super::site::{check_axes, check_per_axis, check_same_element, one, other_axes};
use super::{Inferred, Site, Syntax, TypeError, TypeSyntax, ensure};
use crate::tensor_type::sizes_agree;
use crate::{DYNAMIC, TensorType};

op! {
    /// Operands: the tensor, then a start for each axis.
    DynamicSlice "stablehlo.dynamic_slice" {
        operands: 1..=MANY,
        attributes: { slice_sizes: Vec<i64> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("sizes", "slice_sizes")], TypeSyntax::Functional),
        infer: |op, site| {
            let operand = site.operand(0)?;
            check_starts(&site.operands_from(1)?, operand)?;
            check_slice_sizes(&op.slice_sizes, operand)?;
            one(operand.with_shape(op.slice_sizes.iter().copied()))
        },
        reads: |_, ReadSite { index, operands, result, start }| {
            let along = |axis: usize| start(1 + axis, Vec::new(), operands[0][axis] - result[axis]) + index[axis].clone();
            Source::only((0..index.len()).map(along).collect())
        },
    }
}

op! {
    /// Operands: the tensor, the update, then a start for each axis.
    DynamicUpdateSlice "stablehlo.dynamic_update_slice" {
        operands: 2..=MANY,
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: updated_type,
        reads: update_or_old,
    }
}

fn update_or_old(_: &DynamicUpdateSlice, at: &mut ReadSite) -> Vec<Source> {
    let mut update = Source::new(1, Vec::new());
    for (axis, size) in at.operands[1].iter().enumerate() {
        let position = at.index[axis].clone() - (at.start)(2 + axis, Vec::new(), at.result[axis] - size);
        update.constraints.push(Constraint::below(position.clone(), *size));
        update.index.push(position);
    }
    vec![update, Source::new(0, at.index.to_vec())]
}

fn updated_type(_: &DynamicUpdateSlice, site: &Site) -> Inferred {
    let (operand, update) = (site.operand(0)?, site.operand(1)?);
    check_same_element(operand, update)?;
    check_starts(&site.operands_from(2)?, operand)?;
    let fits = update.shape().iter().zip(operand.shape()).all(|(part, whole)| *whole == DYNAMIC || part <= whole);
    ensure!(update.rank() == operand.rank() && fits, "expects an update that fits in {operand}, found {update}");
    one(operand.clone())
}

fn check_starts(starts: &[&TensorType], operand: &TensorType) -> Result<(), TypeError> {
    check_per_axis("a start index", starts, operand)?;
    for start in starts {
        ensure!(start.rank() == 0 && start.element().is_integer(), "expects integer starts of rank 0, found {start}");
        check_same_element(starts[0], start)?;
    }
    Ok(())
}

fn check_slice_sizes(sizes: &[i64], operand: &TensorType) -> Result<(), TypeError> {
    check_per_axis("a slice size", sizes, operand)?;
    let fits =
        sizes.iter().zip(operand.shape()).all(|(part, whole)| *part >= 0 && (*whole == DYNAMIC || part <= whole));
    ensure!(fits, "expects slice sizes that fit in {operand}, found {sizes:?}");
    Ok(())
}

record_attribute! {
    GatherDimensions "gather" {
        offset_dims: Vec<usize>,
        collapsed_slice_dims: Vec<usize>,
        operand_batching_dims: Vec<usize>,
        start_indices_batching_dims: Vec<usize>,
        start_index_map: Vec<usize>,
        index_vector_dim: usize,
    }
}

impl GatherDimensions {
    /// The operand axes that a slice keeps. They become the result's `offset_dims`, in order.
    pub fn window_axes(&self, operand_rank: usize) -> Vec<usize> {
        other_axes(operand_rank, &[&self.collapsed_slice_dims, &self.operand_batching_dims])
    }

    /// The result axes that pick a slice. They are the axes of the indices but `index_vector_dim`, in order.
    pub fn batch_axes(&self, result_rank: usize) -> Vec<usize> {
        other_axes(result_rank, &[&self.offset_dims])
    }

    /// Where indices of `rank` hold one `component` of the start of the slice that has the result's `index`.
    pub fn start_index(&self, index: &[Expr], rank: usize, component: usize) -> Vec<Expr> {
        let mut read: Vec<Expr> = self.batch_axes(index.len()).into_iter().map(|axis| index[axis].clone()).collect();
        if self.index_vector_dim < rank {
            read.insert(self.index_vector_dim, (component as i64).into());
        }
        read
    }
}

op! {
    /// Takes a slice of the first operand at each start that the second holds.
    Gather "stablehlo.gather" {
        operands: 2..=2,
        attributes: { dimension_numbers: GatherDimensions, slice_sizes: Vec<i64>, indices_are_sorted: Option<bool> },
        traits: [Pure, MovesData],
        syntax: Syntax::Generic,
        infer: gathered_type,
        reads: gathered_element,
    }
}

fn gathered_element(op: &Gather, at: &mut ReadSite) -> Vec<Source> {
    let (dims, shape, index, rank) = (&op.dimension_numbers, at.operands[0], at.index, at.operands[1].len());
    let (mut read, batch) = (vec![Expr::from(0); shape.len()], dims.start_index(index, rank, 0));
    for (axis, of_indices) in dims.operand_batching_dims.iter().zip(&dims.start_indices_batching_dims) {
        read[*axis] = batch[*of_indices].clone();
    }
    for (component, &axis) in dims.start_index_map.iter().enumerate() {
        read[axis] = (at.start)(1, dims.start_index(index, rank, component), shape[axis] - op.slice_sizes[axis]);
    }
    for (axis, offset) in dims.window_axes(shape.len()).into_iter().zip(&dims.offset_dims) {
        read[axis] = read[axis].clone() + index[*offset].clone();
    }
    Source::only(read)
}

fn gathered_type(op: &Gather, site: &Site) -> Inferred {
    let (operand, indices, dims) = (site.operand(0)?, site.operand(1)?, &op.dimension_numbers);
    check_slice_sizes(&op.slice_sizes, operand)?;
    let names = ["start_index_map", "operand_batching_dims", "start_indices_batching_dims"];
    check_starts_of_slices(dims, names, operand, indices)?;
    let dropped = [&dims.collapsed_slice_dims[..], &dims.operand_batching_dims].concat();
    check_axes("`collapsed_slice_dims` and `operand_batching_dims`", &dropped, operand.rank())?;
    for axis in dropped {
        let size = op.slice_sizes[axis];
        ensure!(size <= 1, "expects a slice size of at most 1 in dropped axis {axis}, found {size}");
    }
    for axes in [&dims.offset_dims, &dims.collapsed_slice_dims, &dims.operand_batching_dims] {
        ensure!(axes.is_sorted(), "expects sorted axes, found {axes:?}");
    }

    let window = dims.window_axes(operand.rank());
    let (expected, found) = (window.len(), dims.offset_dims.len());
    ensure!(expected == found, "expects {expected} `offset_dims`, one for each axis that a slice keeps, found {found}");
    let batch = other_axes(indices.rank(), &[&[dims.index_vector_dim]]);
    check_axes("`offset_dims`", &dims.offset_dims, batch.len() + window.len())?;
    let mut shape: Vec<i64> = batch.iter().map(|axis| indices.dim(*axis)).collect();
    dims.offset_dims.iter().zip(window).for_each(|(to, from)| shape.insert(*to, op.slice_sizes[from]));
    one(operand.with_shape(shape))
}

/// The names are those that the op gives to the last three lists of `dims`.
pub(super) fn check_starts_of_slices(
    dims: &GatherDimensions,
    [index_map, operand_batching, indices_batching]: [&str; 3],
    operand: &TensorType,
    indices: &TensorType,
) -> Result<(), TypeError> {
    let vector_axis = dims.index_vector_dim;
    ensure!(indices.element().is_integer(), "expects integer indices, found {indices}");
    ensure!(vector_axis <= indices.rank(), "expects `index_vector_dim` to be at most the rank of {indices}");
    let (components, mapped) = (indices.shape().get(vector_axis).copied().unwrap_or(1), dims.start_index_map.len());
    ensure!(sizes_agree(components, mapped as i64), "expects {components} axes in `{index_map}`, found {mapped}");
    let started = [&dims.start_index_map[..], &dims.operand_batching_dims].concat();
    check_axes(&format!("`{index_map}` and `{operand_batching}`"), &started, operand.rank())?;

    let (ours, theirs) = (&dims.operand_batching_dims, &dims.start_indices_batching_dims);
    check_axes(&format!("`{indices_batching}`"), theirs, indices.rank())?;
    ensure!(!theirs.contains(&vector_axis), "cannot batch over `index_vector_dim`");
    let paired = ours.iter().zip(theirs).all(|(a, b)| sizes_agree(operand.dim(*a), indices.dim(*b)));
    ensure!(ours.len() == theirs.len() && paired, "expects the batching axes of {operand} and {indices} to match");
    Ok(())
}
