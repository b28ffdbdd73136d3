//! A recording as StableHLO. Every record has passed [`infer`](super::infer::infer).

use std::ops::Bound;

use hlo_ir::ops::{
    Concatenate, Direction, DotDimensions, DotGeneral, DynamicIota, Iota, Pad, RealDynamicSlice, Reverse, Slice,
    Transpose,
};
use hlo_ir::{ElementType, Elementwise, Scalar, TensorType};

use super::infer::{aligned, edges, from_start, open_axes, split_batch, with_units, without};
use super::record::{Computes, MAX_OPEN_SIZE, Op, Reduction};
use super::recording::Recording;
use super::terms::{Size, Term, Terms, all_known};
use crate::source::Source;
use crate::{Error, ErrorKind, Module, Result};

pub(super) const ENTRY: &str = "main";

pub(super) fn to_module(recording: &Recording) -> Result<Module> {
    let (mut builder, mut terms) = (Terms::new(ENTRY), Vec::<Term>::new());
    for (record, ty) in recording.records.iter().zip(&recording.types) {
        let operands = Vec::from_iter(record.operands.iter().map(|id| &terms[*id]));
        terms.push(lower(&mut builder, &record.op, &operands, ty));
    }
    if let Some(fault) = builder.fault {
        return Err(Error::new(ErrorKind::Internal, format!("an op of the definition {fault}")));
    }
    builder.function.finish(&Vec::from_iter(recording.outputs.iter().map(|id| terms[*id].value)));
    let mut ir = hlo_ir::Module::default();
    ir.insert(builder.function);
    Ok(Module { ir, source: Source::new("definition.mlir", "").into() })
}

fn lower(builder: &mut Terms, op: &Op, operands: &[&Term], ty: &TensorType) -> Term {
    let (element, values) = (ty.element(), Vec::from_iter(operands.iter().map(|operand| operand.value)));
    let x = match op {
        Op::Input(..) => {
            return Term::measured(builder.function.add_argument(builder.function.body(), ty.clone().into()), ty);
        }
        Op::Constant(constant) => return builder.constant(*constant),
        _ => operands[0],
    };
    let rank = x.sizes.len();
    let among = |rank: usize, axes: &[isize]| Vec::from_iter(axes.iter().map(|axis| from_start(*axis, rank)));
    match op {
        Op::Input(..) | Op::Constant(_) => unreachable!("these have no operand"),
        Op::Map(function) => match function.computes {
            Computes::Plain(kind) => builder.map(kind, operands, element),
            Computes::Compare(direction) => builder.compare(direction, operands),
        },
        Op::Select => builder.map(Elementwise::Select, operands, element),
        // `convert` would look only at the real part.
        Op::Cast(_) if element == ElementType::Bool && x.element.is_complex() => {
            let zero = builder.constant(Scalar::zero(x.element));
            builder.compare(Direction::Ne, &[x, &zero])
        }
        Op::Cast(_) => builder.convert(x, element),
        Op::Reduce(reduction, axes) => reduce(builder, x, *reduction, among(rank, axes)),
        Op::Matmul => matmul(builder, x, operands[1]),
        Op::Reshape(shape) => reshape(builder, x, shape, ty),
        Op::BroadcastTo(shape) => {
            let wanted = Vec::from_iter(shape.iter().map(|size| size.map(|size| Size::Known(size as i64))));
            let own = Vec::from_iter(x.sizes.iter().copied().map(Some));
            let sizes = aligned(&wanted, &own, Some(Size::Known(1))).filter_map(|(wanted, own)| wanted.or(own));
            builder.broadcast(x, &Vec::from_iter(sizes))
        }
        Op::Transpose(axes) => {
            let permutation = among(rank, axes);
            let sizes = Vec::from_iter(permutation.iter().map(|axis| x.sizes[*axis]));
            builder.term(Transpose { permutation }, &values, element, &sizes)
        }
        Op::ExpandDims(axes) => builder.reshape(x, &with_units(&x.sizes, &among(ty.rank(), axes), Size::Known(1))),
        Op::Squeeze(axes) => builder.reshape(x, &without(&x.sizes, &among(rank, axes))),
        Op::Flip(axes) => builder.term(Reverse { dimensions: among(rank, axes) }, &values, element, &x.sizes),
        Op::Slice { axis, range, step } => slice(builder, x, from_start(*axis, rank), *range, *step, ty),
        Op::Pad { axis, before, after } => {
            let axis = from_start(*axis, rank);
            let [edge_padding_low, edge_padding_high, interior_padding] =
                [*before, *after, 0].map(|count| with_one(&vec![0; rank], axis, count as i64));
            let pad = Pad { edge_padding_low, edge_padding_high, interior_padding };
            resized(builder.write(pad, &values, ty.clone()), ty, x, axis)
        }
        Op::Concatenate(axis) => {
            let dimension = from_start(*axis, rank);
            resized(builder.write(Concatenate { dimension }, &values, ty.clone()), ty, x, dimension)
        }
        Op::Size(axis) => builder.scalar(x.sizes[from_start(*axis, rank)]),
        Op::Indices(axis) => {
            let iota_dimension = from_start(*axis, rank);
            builder.shaped((Iota { iota_dimension }, DynamicIota { iota_dimension }), &[], element, &x.sizes)
        }
    }
}

fn with_one<T: Copy>(list: &[T], axis: usize, item: T) -> Vec<T> {
    [&list[..axis], &[item], &list[axis + 1..]].concat()
}

/// The term for a `value` that has the sizes of `x`, but along `axis`.
fn resized(value: hlo_ir::Value, ty: &TensorType, x: &Term, axis: usize) -> Term {
    let mut term = Term::measured(value, ty);
    let sizes = term.sizes.iter_mut().zip(&x.sizes).enumerate();
    sizes.filter(|(it, (size, _))| *it != axis && size.known().is_none()).for_each(|(_, (size, same))| *size = *same);
    term
}

fn reduce(builder: &mut Terms, x: &Term, reduction: Reduction, axes: Vec<usize>) -> Term {
    let (combiner, initial) = match reduction {
        Reduction::Sum | Reduction::Mean => (Elementwise::Add, 0.0),
        Reduction::Product => (Elementwise::Multiply, 1.0),
        Reduction::Max => (Elementwise::Maximum, f64::NEG_INFINITY),
        Reduction::Min => (Elementwise::Minimum, f64::INFINITY),
        Reduction::Any => (Elementwise::Or, 0.0),
        Reduction::All => (Elementwise::And, 1.0),
    };
    let is_narrow = matches!(x.element, ElementType::F16 | ElementType::BF16);
    let wide = builder.convert(x, if is_narrow { ElementType::F32 } else { x.element });
    let mut result = builder.reduce(&wide, axes.clone(), combiner, initial);
    if reduction == Reduction::Mean {
        let count = builder.product(axes.iter().map(|axis| x.sizes[*axis]));
        let count = builder.scalar(count);
        let count = builder.convert(&count, wide.element);
        result = builder.map(Elementwise::Divide, &[&result, &count], wide.element);
    }
    builder.convert(&result, x.element)
}

fn matmul(builder: &mut Terms, a: &Term, b: &Term) -> Term {
    let ((a_batch, a_matrix), (b_batch, b_matrix)) = (split_batch(&a.sizes), split_batch(&b.sizes));
    let batch = builder.common_sizes(a_batch, b_batch);
    let sizes = [&batch, &a_matrix[..a_matrix.len() - 1], &b_matrix[1..]].concat();
    // In these cases the batch axes of one side come out in their place as free axes, and nothing is repeated.
    let (a, b, batched) = if b_batch.is_empty() || a.sizes.len() == 1 {
        (a.clone(), b.clone(), 0)
    } else {
        let a = builder.broadcast(a, &[&batch, a_matrix].concat());
        (a, builder.broadcast(b, &[&batch, b_matrix].concat()), batch.len())
    };
    let dot_dimension_numbers = DotDimensions {
        lhs_batching_dimensions: (0..batched).collect(),
        rhs_batching_dimensions: (0..batched).collect(),
        lhs_contracting_dimensions: vec![a.sizes.len() - 1],
        rhs_contracting_dimensions: vec![b.sizes.len() - b_matrix.len()],
    };
    let dot = DotGeneral { dot_dimension_numbers, precision_config: None, algorithm: None };
    builder.term(dot, &[a.value, b.value], a.element, &sizes)
}

fn reshape(builder: &mut Terms, x: &Term, shape: &[Option<usize>], ty: &TensorType) -> Term {
    let (kept, rest) = open_axes(shape);
    let mut sizes = Vec::from_iter(ty.shape().iter().map(|size| Size::Known(*size)));
    kept.iter().for_each(|axis| sizes[*axis] = x.sizes[*axis]);
    if let Some(rest) = rest.filter(|rest| ty.dim(*rest) == hlo_ir::DYNAMIC) {
        let count = builder.product(without(&x.sizes, &kept));
        let given = builder.product(shape.iter().flatten().map(|size| Size::Known(*size as i64)));
        sizes[rest] = builder.arithmetic(Elementwise::Divide, count, given);
    }
    builder.reshape(x, &sizes)
}

fn slice(
    builder: &mut Terms,
    x: &Term,
    axis: usize,
    range: (Bound<isize>, Bound<isize>),
    step: usize,
    ty: &TensorType,
) -> Term {
    let (rank, length) = (x.sizes.len(), x.sizes[axis]);
    let [start, end] = edges(range).map(|(offset, is_from_end)| match Size::Known(offset) {
        offset if is_from_end => builder.arithmetic(Elementwise::Add, length, offset),
        offset => offset,
    });
    // A step past the end takes the first element, as a step to the end does.
    let step = step.min(length.known().unwrap_or(MAX_OPEN_SIZE).max(1) as usize);
    let lists = [
        with_one(&vec![Size::Known(0); rank], axis, start),
        with_one(&x.sizes, axis, end),
        with_one(&vec![Size::Known(1); rank], axis, Size::Known(step as i64)),
    ];
    let value = match lists.each_ref().map(|list| all_known(list)) {
        [Some(start_indices), Some(limit_indices), Some(strides)] if ty.is_static() => {
            builder.write(Slice { start_indices, limit_indices, strides }, &[x.value], ty.clone())
        }
        _ => {
            let [starts, ends, steps] = lists.map(|list| builder.vector(&list));
            builder.write(RealDynamicSlice {}, &[x.value, starts, ends, steps], ty.clone())
        }
    };
    resized(value, ty, x, axis)
}
