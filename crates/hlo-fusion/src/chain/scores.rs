//! The values that are computed element by element from inner products, and the sinks that read them.

use hlo_index::{Expr, Range, Var, reshape};
use hlo_ir::{Elementwise, Function, Op, OpKind, Value};
use indexmap::IndexMap;

use crate::reads::element_count;
use crate::{Contraction, Product, Role, Side, role};

/// A tile of each factor of an inner product is held whole, and so are the accumulators of the outer ones.
pub(super) const MAX_DEPTH: i64 = 256;
const MAX_INNER: usize = 2;
const MAX_VALUES: usize = 96;

pub(super) struct Scores {
    /// Of the first inner product. Each axis is a variable with its own number.
    pub shape: Vec<i64>,
    /// For each axis: the side of that product which it is free on, unless it is a batch axis.
    pub sides: Vec<Option<Side>>,
    /// Where each value has the element that belongs to those variables.
    pub indices: IndexMap<Value, Vec<Expr>>,
    pub inner: Vec<Op>,
    pub sinks: Vec<Sink>,
}

/// A sum, a maximum, a minimum or a dot, along all the axes of one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sink {
    pub op: Op,
    /// The one that is among the scores.
    pub operand: usize,
    pub(super) along: Side,
}

impl Sink {
    pub fn terms(self, function: &Function) -> Value {
        function.operands(self.op)[self.operand]
    }

    /// `None` for a dot.
    pub fn combiner(self, function: &Function) -> Option<Elementwise> {
        function.combiner(*function.regions(self.op).first()?)
    }

    /// The reshapes, transposes and conversions through which alone its result is read.
    ///
    /// The chain itself may read a reduction, which so takes only a view that is returned.
    pub fn epilogue(self, function: &Function) -> impl Iterator<Item = Op> {
        let next = move |op: &Op| {
            let &[only] = function.uses(function.result(*op)) else { return None };
            let is_near = function.parent(only.op) == function.parent(self.op) && role(function, only.op).is_ok();
            let moves = matches!(function.kind(only.op), OpKind::Reshape(_) | OpKind::Transpose(_));
            (is_near && (moves || *function.kind(only.op) == Elementwise::Convert.into())).then_some(only.op)
        };
        let is_taken = move |op: &Op| {
            let is_returned = function.uses(function.result(*op)).iter().all(|by| function.next_op(by.op).is_none());
            self.combiner(function).is_none() || is_returned && *function.kind(*op) != Elementwise::Convert.into()
        };
        std::iter::successors(Some(self.op), next).skip(1).take_while(is_taken)
    }

    /// What a kernel stores of it.
    pub fn stored(self, function: &Function) -> Value {
        function.result(self.epilogue(function).last().unwrap_or(self.op))
    }
}

impl Scores {
    /// `None` if anything but a sink needs a value that comes from the product `first`.
    pub fn of(function: &Function, first: Op) -> Option<Self> {
        let OpKind::DotGeneral(dot) = function.kind(first) else { return None };
        let shape = function.tensor_type(function.result(first)).shape().to_vec();
        let [left, right] =
            dot.dot_dimension_numbers.axes([0, 1].map(|it| function.tensor_type(function.operands(first)[it]).rank()));
        let sides = [
            vec![None; left.batching.len()],
            vec![Some(Side::Left); left.free.len()],
            vec![Some(Side::Right); right.free.len()],
        ];
        let variable =
            |(size, id): (&i64, u32)| if *size == 1 { 0.into() } else { Var { id, range: Range::below(*size) }.into() };
        let indices = IndexMap::from([(function.result(first), shape.iter().zip(0..).map(variable).collect())]);
        let mut scores = Self { shape, sides: sides.concat(), indices, inner: Vec::new(), sinks: Vec::new() };
        for visited in 0..MAX_VALUES {
            let Some((&value, index)) = scores.indices.get_index(visited) else {
                let is_once = |sink: &Sink| {
                    scores.sinks.iter().filter(|it| it.op == sink.op).count() == 1 && !scores.inner.contains(&sink.op)
                };
                return (scores.inner.len() <= MAX_INNER && scores.sinks.iter().all(is_once)).then_some(scores);
            };
            scores.visit(function, value, &index.clone())?;
        }
        None
    }

    /// Follows `value` to its operands and to its readers.
    fn visit(&mut self, function: &Function, value: Value, index: &[Expr]) -> Option<()> {
        let maker = function.defining_op(value)?;
        if is_inner(function, maker) {
            self.inner.push(maker);
        }
        for operand in function.operands(maker).iter().filter(|_| is_pointwise(function, maker)) {
            if is_scored(function, maker, *operand, &mut (0..MAX_VALUES)) {
                self.place(*operand, operand_index(function, maker, index)?)?;
            }
        }
        for reader in function.uses(value) {
            (function.parent(reader.op) == function.parent(maker)).then_some(())?;
            match is_pointwise(function, reader.op) {
                true => self.place(function.result(reader.op), result_index(function, reader.op, index))?,
                false => self.sinks.push(self.sink(function, reader.op, reader.index as usize, index)?),
            }
        }
        Some(())
    }

    /// Fails for a value that is wanted at two places, as in the sum of a matrix and its transpose.
    fn place(&mut self, value: Value, index: Vec<Expr>) -> Option<()> {
        (*self.indices.entry(value).or_insert_with(|| index.clone()) == index).then_some(())
    }

    fn sink(&self, function: &Function, op: Op, operand: usize, index: &[Expr]) -> Option<Sink> {
        let contraction =
            Contraction::of(function, op).filter(|_| role(function, op).is_ok() && is_float(function, op))?;
        let summed = match function.kind(op) {
            OpKind::DotGeneral(dot) => {
                let numbers = &dot.dot_dimension_numbers;
                [&numbers.lhs_contracting_dimensions, &numbers.rhs_contracting_dimensions][operand]
            }
            OpKind::Reduce(reduce) if operand == 0 && function.operands(op).len() == 2 => {
                let combiner = contraction.combiner().filter(|it| it.op != Elementwise::Multiply)?;
                let initial = hlo_analysis::uniform_constant(function, function.operands(op)[1])?;
                Some(&reduce.dimensions).filter(|_| initial.to_f64() == combiner.identity.to_f64())?
            }
            _ => return None,
        };
        let is_along = |side: &Side| {
            let is_on_side = |var: Var| self.sides[var.id as usize] == Some(*side);
            let fits = |(axis, at): (usize, &Expr)| !at.mentions(&|var| is_on_side(var) != summed.contains(&axis));
            index.iter().enumerate().all(fits)
        };
        let along = Side::BOTH.into_iter().find(is_along).filter(|_| contraction.term_count() > 1)?;
        Some(Sink { op, operand, along })
    }
}

/// Whether `op` is a product of floats that is shallow enough to be computed again.
pub(super) fn is_inner(function: &Function, op: Op) -> bool {
    matches!(function.kind(op), OpKind::DotGeneral(_))
        && role(function, op).is_ok()
        && is_float(function, op)
        && Product::of(function, op).is_some_and(|product| product.size.depth <= MAX_DEPTH)
}

fn is_float(function: &Function, op: Op) -> bool {
    let element = function.tensor_type(function.result(op)).element();
    element.is_float() && element.bits() >= 16
}

/// Whether each element of its result comes from one element of each operand, and from no other.
pub(super) fn is_pointwise(function: &Function, op: Op) -> bool {
    let count = |value: Value| element_count(function, value);
    role(function, op).is_ok_and(|role| match function.kind(op) {
        OpKind::Elementwise(_) | OpKind::Compare(_) => true,
        OpKind::Reshape(_) | OpKind::Transpose(_) | OpKind::BroadcastInDim(_) => {
            role == Role::View && count(function.operands(op)[0]) == count(function.result(op))
        }
        _ => false,
    })
}

/// Whether `value`, which `reader` reads, comes element by element from an inner product.
fn is_scored(function: &Function, reader: Op, value: Value, steps: &mut std::ops::Range<usize>) -> bool {
    let is_whole = element_count(function, value) == element_count(function, function.result(reader));
    let maker = function.defining_op(value).filter(|op| function.parent(*op) == function.parent(reader));
    maker.filter(|_| is_whole && steps.next().is_some()).is_some_and(|op| {
        is_inner(function, op)
            || is_pointwise(function, op) && function.operands(op).iter().any(|it| is_scored(function, op, *it, steps))
    })
}

/// For an elementwise op or a view.
pub(super) fn operand_index(function: &Function, op: Op, index: &[Expr]) -> Option<Vec<Expr>> {
    match function.kind(op) {
        OpKind::Elementwise(_) | OpKind::Compare(_) => Some(index.to_vec()),
        _ => Some(function.sources(op, index, |_, _, _| 0.into())?.into_iter().next()?.index),
    }
}

/// Where the pointwise `op` puts the element of its operand at `index`.
pub(super) fn result_index(function: &Function, op: Op, index: &[Expr]) -> Vec<Expr> {
    let [from, to] = [function.operands(op)[0], function.result(op)].map(|value| function.tensor_type(value).shape());
    match function.kind(op) {
        OpKind::Reshape(_) => reshape(index, from, to),
        OpKind::Transpose(transpose) => transpose.permutation.iter().map(|axis| index[*axis].clone()).collect(),
        OpKind::BroadcastInDim(broadcast) => {
            let source = |axis: usize| broadcast.broadcast_dimensions.iter().position(|it| *it == axis);
            (0..to.len()).map(|axis| source(axis).map_or(0.into(), |axis| index[axis].clone())).collect()
        }
        _ => index.to_vec(),
    }
}
