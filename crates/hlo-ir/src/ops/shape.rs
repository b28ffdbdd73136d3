//! Ops that make a tensor or rearrange one in a way that is fixed before the program runs.

use hlo_index::{Constraint, Expr};

use super::define::{MANY, op};
use super::index_map::{ReadSite, Source};
use super::site::{check_axes, check_per_axis, check_same_element, one};
use super::{Inferred, Site, Syntax, TypeError, TypeSyntax, ensure};
use crate::tensor_type::sizes_agree;
use crate::{DYNAMIC, ElementType, Literal, TensorType};

op! {
    Constant "stablehlo.constant" {
        operands: 0..=0,
        attributes: { value: Literal },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: |op, _| one(op.value.ty().clone()),
    }
}

op! {
    /// Each element is its own position along one axis.
    Iota "stablehlo.iota" {
        operands: 0..=0,
        attributes: { iota_dimension: usize },
        traits: [Pure],
        syntax: Syntax::Keywords(&[("dim", "iota_dimension")], TypeSyntax::Result),
        infer: iota_type,
    }
}

fn iota_type(op: &Iota, site: &Site) -> Inferred {
    let result = site.static_result()?;
    check_axes("`dim`", &[op.iota_dimension], result.rank())?;
    ensure!(result.element() != ElementType::Bool, "expects integer, float or complex elements, found {result}");
    one(result.clone())
}

op! {
    /// Operand axis `i` is result axis `broadcast_dimensions[i]`; axes of size one, and new ones, repeat.
    BroadcastInDim "stablehlo.broadcast_in_dim" {
        operands: 1..=1,
        attributes: { broadcast_dimensions: Vec<usize> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("dims", "broadcast_dimensions")], TypeSyntax::Functional),
        infer: broadcast_type,
        reads: |op, at| {
            let read = |(axis, size): (&usize, &i64)| if *size == 1 { 0.into() } else { at.index[*axis].clone() };
            Source::only(op.broadcast_dimensions.iter().zip(at.operands[0]).map(read).collect())
        },
    }
}

fn broadcast_type(op: &BroadcastInDim, site: &Site) -> Inferred {
    let (operand, result) = (site.operand(0)?, site.static_result()?);
    check_broadcast(&op.broadcast_dimensions, operand, result)?;
    one(result.with_element(operand.element()))
}

pub(super) fn check_broadcast(axes: &[usize], operand: &TensorType, result: &TensorType) -> Result<(), TypeError> {
    check_per_axis("an entry of `dims`", axes, operand)?;
    check_axes("`dims`", axes, result.rank())?;
    for (from, (&to, &size)) in axes.iter().zip(operand.shape()).enumerate() {
        ensure!(
            size == 1 || sizes_agree(size, result.dim(to)),
            "expects axis {from} of {operand} to have size 1 or that of axis {to} of {result}"
        );
    }
    Ok(())
}

op! {
    Reshape "stablehlo.reshape" {
        operands: 1..=1,
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: reshaped_type,
        reads: |_, at| Source::only(hlo_index::reshape(at.index, at.result, at.operands[0])),
    }
}

fn reshaped_type(_: &Reshape, site: &Site) -> Inferred {
    let (operand, result) = (site.operand(0)?, site.static_result()?);
    ensure!(
        !operand.is_static() || operand.element_count() == result.element_count(),
        "expects {operand} and {result} to have the same number of elements"
    );
    one(result.with_element(operand.element()))
}

op! {
    /// Result axis `i` is operand axis `permutation[i]`.
    Transpose "stablehlo.transpose" {
        operands: 1..=1,
        attributes: { permutation: Vec<usize> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("dims", "permutation")], TypeSyntax::Functional),
        infer: transposed_type,
        reads: |op, at| {
            let mut read = at.index.to_vec();
            op.permutation.iter().zip(at.index).for_each(|(axis, position)| read[*axis] = position.clone());
            Source::only(read)
        },
    }
}

fn transposed_type(op: &Transpose, site: &Site) -> Inferred {
    let operand = site.operand(0)?;
    check_per_axis("an entry of `dims`", &op.permutation, operand)?;
    check_axes("`dims`", &op.permutation, operand.rank())?;
    one(operand.with_shape(op.permutation.iter().map(|axis| operand.dim(*axis))))
}

op! {
    Reverse "stablehlo.reverse" {
        operands: 1..=1,
        attributes: { dimensions: Vec<usize> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("dims", "dimensions")], TypeSyntax::Same),
        infer: |op, site| {
            check_axes("`dims`", &op.dimensions, site.operand(0)?.rank())?;
            Ok(site.operands.clone())
        },
        reads: |op, ReadSite { index, result, .. }| {
            let mut read = index.to_vec();
            op.dimensions.iter().for_each(|&axis| read[axis] = Expr::from(result[axis] - 1) - index[axis].clone());
            Source::only(read)
        },
    }
}

op! {
    Slice "stablehlo.slice" {
        operands: 1..=1,
        attributes: { start_indices: Vec<i64>, limit_indices: Vec<i64>, strides: Vec<i64> },
        traits: [Pure, MovesData],
        syntax: Syntax::Special,
        infer: sliced_type,
        reads: |op, at| {
            // A stride past the end of the axis takes no second step, and must not overflow the index.
            let stride = |axis: usize| op.strides[axis].min(at.operands[0][axis]);
            let read = |axis: usize| at.index[axis].clone() * stride(axis) + op.start_indices[axis];
            Source::only((0..at.index.len()).map(read).collect())
        },
    }
}

fn sliced_type(op: &Slice, site: &Site) -> Inferred {
    let operand = site.operand(0)?;
    for entries in [&op.start_indices, &op.limit_indices, &op.strides] {
        check_per_axis("a range", entries, operand)?;
    }
    let mut shape = Vec::new();
    for (axis, &size) in operand.shape().iter().enumerate() {
        let (start, limit, stride) = (op.start_indices[axis], op.limit_indices[axis], op.strides[axis]);
        ensure!(
            0 <= start && start <= limit && (size == DYNAMIC || limit <= size),
            "expects a range within axis {axis} of {operand}, found {start}:{limit}"
        );
        ensure!(stride > 0, "expects a positive stride, found {stride}");
        shape.push(((limit - start) as u64).div_ceil(stride as u64) as i64);
    }
    one(operand.with_shape(shape))
}

op! {
    Concatenate "stablehlo.concatenate" {
        operands: 1..=MANY,
        attributes: { dimension: usize },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("dim", "dimension")], TypeSyntax::Functional),
        infer: concatenated_type,
        reads: pieces,
    }
}

fn pieces(op: &Concatenate, at: &mut ReadSite) -> Vec<Source> {
    let (axis, mut start) = (op.dimension, 0);
    let piece = |(operand, shape): (usize, &&[i64])| {
        let mut index = at.index.to_vec();
        index[axis] = index[axis].clone() - start;
        start += shape[axis];
        Source { operand, constraints: vec![Constraint::below(index[axis].clone(), shape[axis])], index }
    };
    at.operands.iter().enumerate().map(piece).collect()
}

fn concatenated_type(op: &Concatenate, site: &Site) -> Inferred {
    let first = site.operand(0)?;
    check_axes("`dim`", &[op.dimension], first.rank())?;
    let mut shape = first.shape().to_vec();
    for piece in site.operands_from(1)? {
        check_same_element(first, piece)?;
        ensure!(piece.rank() == first.rank(), "expects {first} and {piece} to have the same rank");
        for (axis, (total, &size)) in shape.iter_mut().zip(piece.shape()).enumerate() {
            if axis != op.dimension {
                ensure!(sizes_agree(*total, size), "expects {first} and {piece} to agree in axis {axis}");
                *total = size.max(*total);
            } else if *total == DYNAMIC || size == DYNAMIC {
                *total = DYNAMIC;
            } else {
                *total = total.checked_add(size).ok_or("gives an axis too long to count")?;
            }
        }
    }
    one(first.with_shape(shape))
}

op! {
    /// Puts the second operand around and between the elements of the first. Negative edges cut instead.
    Pad "stablehlo.pad" {
        operands: 2..=2,
        attributes: { edge_padding_low: Vec<i64>, edge_padding_high: Vec<i64>, interior_padding: Vec<i64> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(
            &[("low", "edge_padding_low"), ("high", "edge_padding_high"), ("interior", "interior_padding")],
            TypeSyntax::Functional,
        ),
        infer: padded_type,
        reads: element_or_padding,
    }
}

fn element_or_padding(op: &Pad, at: &mut ReadSite) -> Vec<Source> {
    let mut element = Source::new(0, Vec::new());
    for (axis, size) in at.operands[0].iter().enumerate() {
        let (stride, shifted) = (op.interior_padding[axis] + 1, at.index[axis].clone() - op.edge_padding_low[axis]);
        let position = shifted.floor_div(stride);
        element.constraints.push(Constraint::below(position.clone(), *size));
        element.constraints.push(Constraint::is_zero(shifted.modulo(stride)));
        element.index.push(position);
    }
    vec![element, Source::new(1, Vec::new())]
}

fn padded_type(op: &Pad, site: &Site) -> Inferred {
    let (operand, fill) = (site.operand(0)?, site.operand(1)?);
    check_same_element(operand, fill)?;
    ensure!(fill.rank() == 0, "expects a padding value of rank 0, found {fill}");
    for entries in [&op.edge_padding_low, &op.edge_padding_high, &op.interior_padding] {
        check_per_axis("an amount of padding", entries, operand)?;
    }
    let mut shape = operand.shape().to_vec();
    for (axis, size) in shape.iter_mut().enumerate() {
        let [low, high, interior] = [&op.edge_padding_low, &op.edge_padding_high, &op.interior_padding]
            .map(|amounts| i128::from(amounts[axis]));
        ensure!(interior >= 0, "expects interior padding that is not negative, found {interior}");
        if *size != DYNAMIC {
            let padded = low + i128::from(*size) + interior * i128::from((*size - 1).max(0)) + high;
            ensure!((0..=i64::MAX.into()).contains(&padded), "gives axis {axis} the size {padded}");
            *size = padded as i64;
        }
    }
    one(operand.with_shape(shape))
}
