//! The type of each op's result. It runs when an op is recorded, and again on a call that fills open sizes.

use std::ops::Bound;

use hlo_ir::{DYNAMIC, ElementType, Elementwise, TensorType};

use super::data_type::Domain;
use super::record::{Caller, Computes, Op, Record, Reduction};
use crate::{Error, ErrorKind, Position};

/// An error that has yet to be given its line.
pub(super) struct Mistake(pub ErrorKind, pub String);

type Result<T, E = Mistake> = std::result::Result<T, E>;

impl Mistake {
    pub fn at(self, caller: Caller) -> Error {
        Error::new(self.0, self.1).at(Some(Position::of(caller)))
    }
}

macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)*) => {
        if !$condition {
            return Err(Mistake(ErrorKind::$kind, format!($($message)*)));
        }
    };
}

/// `types` are those of the records before `record`.
pub(super) fn infer(record: &Record, types: &[TensorType]) -> Result<TensorType> {
    let (op, operands) =
        (&record.op, smallvec::SmallVec::<[_; 3]>::from_iter(record.operands.iter().map(|id| &types[*id])));
    let inferred = check_elements(op, &operands).and_then(|()| result_type(op, &operands)).and_then(|ty| {
        let bytes =
            ty.shape().iter().try_fold(ty.element().bytes() as i64, |bytes, size| bytes.checked_mul(1.max(*size)));
        bytes.map(|_| ty).ok_or_else(too_large)
    });
    inferred.map_err(|Mistake(kind, problem)| Mistake(kind, format!("`{}` {problem}", op.name())))
}

fn check_elements(op: &Op, operands: &[&TensorType]) -> Result<()> {
    let [first, others @ ..] = &operands[op.first_peer()..] else { return Ok(()) };
    for other in others {
        ensure!(other.element() == first.element(), Type, "cannot mix a {first} with a {other}; `cast` one of them");
    }
    let (domain, operand) = match op {
        Op::Map(function) => (function.domain, first),
        Op::Select => (Domain::Bools, &operands[0]),
        Op::Reduce(Reduction::Sum | Reduction::Product, _) | Op::Matmul => (Domain::Numbers, first),
        Op::Reduce(Reduction::Mean, _) => (Domain::Inexact, first),
        Op::Reduce(Reduction::Max | Reduction::Min, _) => (Domain::Reals, first),
        Op::Reduce(Reduction::Any | Reduction::All, _) => (Domain::Bools, first),
        _ => return Ok(()),
    };
    let refuse = |wanted| Err(Mistake(ErrorKind::Type, format!("takes {wanted}, not a {operand}; `cast` it first")));
    domain.refusal(operand.element()).map_or(Ok(()), refuse)
}

fn result_type(op: &Op, operands: &[&TensorType]) -> Result<TensorType> {
    let x = match op {
        Op::Input(data_type, shape) => return Ok(TensorType::new(sizes(shape)?, data_type.element())),
        Op::Constant(constant) => return Ok(TensorType::scalar(constant.ty())),
        _ => operands[0],
    };
    Ok(match op {
        Op::Input(..) | Op::Constant(_) => unreachable!("these have no operand"),
        Op::Map(function) => broadcast(operands)?.with_element(mapped_element(function.computes, x.element())),
        Op::Select => broadcast(operands)?.with_element(operands[1].element()),
        Op::Cast(to) => x.with_element(to.element()),
        Op::Reduce(_, axes) => x.with_shape(without(x.shape(), &checked_axes(axes, x.rank())?)),
        Op::Matmul => product(x, operands[1])?,
        Op::Reshape(shape) => reshaped(x, shape)?,
        Op::BroadcastTo(shape) => stretched(x, shape)?,
        Op::Transpose(axes) => {
            ensure!(axes.len() == x.rank(), Shape, "takes every axis of a {x}, not {axes:?}");
            x.with_shape(checked_axes(axes, x.rank())?.into_iter().map(|axis| x.dim(axis)))
        }
        Op::ExpandDims(axes) => x.with_shape(with_units(x.shape(), &checked_axes(axes, x.rank() + axes.len())?, 1)),
        Op::Squeeze(axes) => {
            let axes = checked_axes(axes, x.rank())?;
            ensure!(
                axes.iter().all(|axis| agree(x.dim(*axis), 1)),
                Shape,
                "takes axes of size 1, not {axes:?} of a {x}"
            );
            x.with_shape(without(x.shape(), &axes))
        }
        Op::Flip(axes) => checked_axes(axes, x.rank()).map(|_| x.clone())?,
        Op::Slice { axis, range, step } => sliced(x, checked_axis(*axis, x.rank())?, *range, *step)?,
        Op::Pad { axis, before, after } => {
            let (axis, fill) = (checked_axis(*axis, x.rank())?, operands[1]);
            ensure!(fill.rank() == 0, Shape, "fills with a scalar, not a {fill}");
            with_size(x, axis, sum([size(*before)?, size(*after)?, x.dim(axis)])?)
        }
        Op::Concatenate(axis) => joined(operands, checked_axis(*axis, x.rank())?)?,
        Op::Size(axis) => checked_axis(*axis, x.rank()).map(|_| TensorType::scalar(ElementType::I64))?,
        Op::Indices(axis) => checked_axis(*axis, x.rank()).map(|_| x.with_element(ElementType::I64))?,
    })
}

fn mapped_element(computes: Computes, element: ElementType) -> ElementType {
    match computes {
        Computes::Compare(_) | Computes::Plain(Elementwise::IsFinite) => ElementType::Bool,
        Computes::Plain(Elementwise::Abs | Elementwise::Real | Elementwise::Imag) => element.real_part(),
        Computes::Plain(Elementwise::Complex) => element.as_complex().unwrap_or(element),
        Computes::Plain(_) => element,
    }
}

/// The first operand's elements, in the shape that NumPy gives all of them.
fn broadcast(operands: &[&TensorType]) -> Result<TensorType> {
    operands[1..].iter().try_fold(operands[0].clone(), |so_far, next| {
        if next.rank() == 0 || so_far.shape() == next.shape() {
            return Ok(so_far);
        }
        let problem = || Mistake(ErrorKind::Shape, format!("cannot broadcast a {so_far} with a {next}"));
        Ok(so_far.with_shape(common_shape(so_far.shape(), next.shape()).ok_or_else(problem)?))
    })
}

fn common_shape(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    let common = |sizes| match sizes {
        (1, size) | (size, 1) => Some(size),
        (DYNAMIC, size) | (size, DYNAMIC) => Some(size),
        (a, b) => (a == b).then_some(a),
    };
    aligned(a, b, 1).map(common).collect()
}

/// Pairs the sizes of two shapes from the end. The shorter starts with as many of `unit` as it lacks.
pub(super) fn aligned<T: Copy>(a: &[T], b: &[T], unit: T) -> impl Iterator<Item = (T, T)> {
    let rank = a.len().max(b.len());
    let size = move |shape: &[T], axis: usize| (axis + shape.len()).checked_sub(rank).map_or(unit, |axis| shape[axis]);
    (0..rank).map(move |axis| (size(a, axis), size(b, axis)))
}

fn product(a: &TensorType, b: &TensorType) -> Result<TensorType> {
    ensure!(a.rank() > 0 && b.rank() > 0, Shape, "takes no scalar, and has a {a} and a {b}; use `*`");
    let ((a_batch, a_matrix), (b_batch, b_matrix)) = (split_batch(a.shape()), split_batch(b.shape()));
    let (rows, inner) = a_matrix.split_at(a_matrix.len() - 1);
    ensure!(agree(inner[0], b_matrix[0]), Shape, "cannot multiply a {a} by a {b}: the inner sizes differ");
    let problem = || Mistake(ErrorKind::Shape, format!("cannot broadcast the batches of a {a} and a {b}"));
    Ok(a.with_shape([&common_shape(a_batch, b_batch).ok_or_else(problem)?, rows, &b_matrix[1..]].concat()))
}

/// The batch axes, and those of the matrix or the vector.
pub(super) fn split_batch<T>(shape: &[T]) -> (&[T], &[T]) {
    shape.split_at(shape.len().saturating_sub(2))
}

/// The axes that a reshape copies from its operand, and the one that takes the elements that are left.
pub(super) fn open_axes(shape: &[Option<usize>]) -> (Vec<usize>, Option<usize>) {
    let mut open = Vec::from_iter((0..shape.len()).filter(|axis| shape[*axis].is_none()));
    let last = open.pop();
    (open, last)
}

fn reshaped(x: &TensorType, shape: &[Option<usize>]) -> Result<TensorType> {
    let (mut result, (kept, rest)) = (sizes(shape)?, open_axes(shape));
    let given = result.iter().filter(|size| **size != DYNAMIC).try_fold(1i64, |count, size| count.checked_mul(*size));
    let (given, wanted) = (given.ok_or_else(too_large)?, x.with_shape(result.clone()));
    ensure!(kept.iter().all(|axis| *axis < x.rank()), Shape, "cannot tell the open sizes of a {wanted} from a {x}");
    kept.iter().for_each(|axis| result[*axis] = x.dim(*axis));
    let count = x.with_shape(without(x.shape(), &kept)).element_count();
    let fits = match rest {
        Some(_) => given != 0 && count.is_none_or(|count| count % given == 0),
        None => count.is_none_or(|count| count == given),
    };
    ensure!(fits, Shape, "cannot make a {wanted} of a {x}");
    if let (Some(rest), Some(count)) = (rest, count) {
        result[rest] = count / given;
    }
    Ok(x.with_shape(result))
}

fn stretched(x: &TensorType, shape: &[Option<usize>]) -> Result<TensorType> {
    let wanted = x.with_shape(sizes(shape)?);
    let stretch = |(from, to)| if to == DYNAMIC { Some(from) } else { (from == 1 || agree(from, to)).then_some(to) };
    let result: Option<Vec<i64>> = aligned(x.shape(), wanted.shape(), 1).map(stretch).collect();
    let problem = || Mistake(ErrorKind::Shape, format!("cannot make a {wanted} of a {x}"));
    Ok(x.with_shape(result.filter(|_| x.rank() <= wanted.rank()).ok_or_else(problem)?))
}

/// Where a range starts and ends: each as an offset, and whether that is from the end of the axis.
pub(super) fn edges(range: (Bound<isize>, Bound<isize>)) -> [(i64, bool); 2] {
    let edge = |index: isize, past: i64| ((index as i64).saturating_add(past), index < 0);
    let start = match range.0 {
        Bound::Included(index) => edge(index, 0),
        Bound::Excluded(index) => edge(index, 1),
        Bound::Unbounded => (0, false),
    };
    let end = match range.1 {
        Bound::Included(index) => edge(index, 1),
        Bound::Excluded(index) => edge(index, 0),
        Bound::Unbounded => (0, true),
    };
    [start, end]
}

fn sliced(x: &TensorType, axis: usize, range: (Bound<isize>, Bound<isize>), step: usize) -> Result<TensorType> {
    ensure!(step > 0, Shape, "takes a step of at least 1");
    let length = x.dim(axis);
    if length == DYNAMIC {
        return Ok(x.clone());
    }
    let [start, end] = edges(range).map(|(offset, is_from_end)| if is_from_end { length + offset } else { offset });
    ensure!(0 <= start && start <= end && end <= length, Shape, "cannot take {start}..{end} from axis {axis} of a {x}");
    Ok(with_size(x, axis, ((end - start) as usize).div_ceil(step) as i64))
}

fn joined(parts: &[&TensorType], axis: usize) -> Result<TensorType> {
    let mut result = with_size(parts[0], axis, DYNAMIC);
    for part in &parts[1..] {
        ensure!(result.has_compatible_shape(part), Shape, "cannot join a {result} and a {part} along axis {axis}");
        let known = result.with_shape(result.shape().iter().zip(part.shape()).map(|(a, b)| *a.max(b)));
        result = with_size(&known, axis, DYNAMIC);
    }
    Ok(with_size(&result, axis, sum(parts.iter().map(|part| part.dim(axis)))?))
}

/// Counts a negative axis from the end.
pub(super) fn from_start(axis: isize, rank: usize) -> usize {
    if axis < 0 { rank.wrapping_add_signed(axis) } else { axis as usize }
}

fn checked_axis(axis: isize, rank: usize) -> Result<usize> {
    ensure!(from_start(axis, rank) < rank, Shape, "finds no axis {axis} among {rank}");
    Ok(from_start(axis, rank))
}

fn checked_axes(axes: &[isize], rank: usize) -> Result<Vec<usize>> {
    let mut checked = Vec::with_capacity(axes.len());
    for axis in axes {
        let axis = checked_axis(*axis, rank)?;
        ensure!(!checked.contains(&axis), Shape, "is given axis {axis} twice");
        checked.push(axis);
    }
    Ok(checked)
}

pub(super) fn without<T: Copy>(shape: &[T], axes: &[usize]) -> Vec<T> {
    (0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]).collect()
}

/// The longer shape that has `unit` at each of `axes`.
pub(super) fn with_units<T: Copy>(shape: &[T], axes: &[usize], unit: T) -> Vec<T> {
    let mut sizes = shape.iter().copied();
    (0..shape.len() + axes.len())
        .filter_map(|axis| if axes.contains(&axis) { Some(unit) } else { sizes.next() })
        .collect()
}

fn with_size(x: &TensorType, axis: usize, size: i64) -> TensorType {
    x.with_shape((0..x.rank()).map(|it| if it == axis { size } else { x.dim(it) }))
}

fn agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

fn sum(sizes: impl IntoIterator<Item = i64>) -> Result<i64> {
    let add = |a: i64, b: i64| if a == DYNAMIC || b == DYNAMIC { Some(DYNAMIC) } else { a.checked_add(b) };
    sizes.into_iter().try_fold(0, add).ok_or_else(too_large)
}

fn sizes(shape: &[Option<usize>]) -> Result<Vec<i64>> {
    shape.iter().map(|it| it.map_or(Ok(DYNAMIC), size)).collect()
}

fn size(size: usize) -> Result<i64> {
    size.try_into().map_err(|_| too_large())
}

fn too_large() -> Mistake {
    Mistake(ErrorKind::Shape, "gives a shape that is too large for any memory".into())
}
