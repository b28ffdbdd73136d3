//! One description of a broadcast, a transpose or a reshape, so that one rule serves all three.

use hlo_ir::ops::{BroadcastInDim, Reshape, Transpose};
use hlo_ir::{Function, Op, OpKind, Value};
use smallvec::SmallVec;

use super::node::dies_with;
use crate::rewrite::Rewriter;

pub type Shape = SmallVec<[i64; 6]>;
type Axes = SmallVec<[Option<usize>; 6]>;

/// The most users that a rule looks at, which keeps its cost constant.
const MAX_USERS: usize = 4;

/// How the elements of a static tensor that is not empty are laid out in another.
#[derive(Clone)]
pub struct Movement {
    pub from: Shape,
    pub to: Shape,
    /// Where each axis of `from` goes. `None` for one of size 1, and for one that a reshape splits or merges.
    axes: Axes,
}

impl Movement {
    /// Axis `i` of `from` goes to `axes[i]`, which may be `None` only for size 1. Other axes of `to` repeat.
    pub fn along(from: &[i64], to: &[i64], axes: impl IntoIterator<Item = Option<usize>>) -> Self {
        let axes = axes.into_iter().zip(from).map(|(axis, size)| axis.filter(|_| *size != 1)).collect();
        Self { from: from.into(), to: to.into(), axes }
    }

    pub fn reshape(from: &[i64], to: &[i64]) -> Self {
        Self::along(from, to, spans(from).map(|span| spans(to).position(|other| other == span)))
    }

    pub fn identity(shape: &[i64]) -> Self {
        Self::along(shape, shape, (0..shape.len()).map(Some))
    }

    /// What `op` does, and the value that it does it to.
    pub fn of(function: &Function, op: Op) -> Option<(Self, Value)> {
        let kind = function.kind(op);
        let moves = matches!(kind, OpKind::BroadcastInDim(_) | OpKind::Transpose(_) | OpKind::Reshape(_));
        let source = *function.operands(op).first().filter(|_| moves && function.is_plain(op))?;
        let from = function.ty(source).as_static_tensor()?.shape();
        let to = function.ty(function.result(op)).as_static_tensor().filter(|ty| ty.element_count() > Some(0))?.shape();
        let movement = match kind {
            OpKind::BroadcastInDim(op) => Self::along(from, to, op.broadcast_dimensions.iter().copied().map(Some)),
            OpKind::Transpose(op) => Self::along(from, to, (0..from.len()).map(|axis| place(&op.permutation, axis))),
            _ => Self::reshape(from, to),
        };
        Some((movement, source))
    }

    pub fn making(function: &Function, value: Value) -> Option<(Self, Value)> {
        Self::of(function, function.defining_op(value)?)
    }

    pub fn target(&self, source_axis: usize) -> Option<usize> {
        self.axes[source_axis]
    }

    pub fn source(&self, target_axis: usize) -> Option<usize> {
        self.axes.iter().position(|axis| *axis == Some(target_axis))
    }

    /// Whether no axis is split or merged.
    pub fn keeps_axes(&self) -> bool {
        self.axes.iter().zip(&self.from).all(|(axis, size)| axis.is_some() || *size == 1)
    }

    pub fn repeats(&self) -> bool {
        count(&self.from) != count(&self.to)
    }

    /// Whether the elements stay in their order.
    pub fn is_reshape(&self) -> bool {
        !self.repeats() && self.axes.iter().flatten().is_sorted()
    }

    pub fn is_identity(&self) -> bool {
        self.from == self.to && self.is_reshape()
    }

    /// The axes of `from`, none of size 1, that make up `target_axis`. `None` if it repeats or is part of a split axis.
    pub fn merged_into(&self, target_axis: usize) -> Option<Vec<usize>> {
        if self.keeps_axes() {
            let source = self.source(target_axis);
            return (source.is_some() || self.to[target_axis] == 1).then(|| source.into_iter().collect());
        }
        let (start, end) = spans(&self.to).nth(target_axis)?;
        let is_inside = |(_, (first, last)): &(usize, (i64, i64))| start <= *first && first < last && *last <= end;
        let axes: Vec<usize> = spans(&self.from).enumerate().filter(is_inside).map(|(axis, _)| axis).collect();
        let is_aligned = axes.first().is_none_or(|first| count(&self.from[..*first]) == start);
        (is_aligned && axes.iter().map(|axis| self.from[*axis]).product::<i64>() == self.to[target_axis])
            .then_some(axes)
    }

    /// This and then `next`, if one op can do both.
    pub fn then(&self, next: &Self) -> Option<Self> {
        if self.is_reshape() && next.is_reshape() {
            return Some(Self::reshape(&self.from, &next.to));
        }
        let axes = self.axes.iter().map(|axis| next.axes[(*axis)?]);
        Some(Self::along(&self.from, &next.to, axes)).filter(|both| both.keeps_axes() && both.is_one_op())
    }

    /// The movement that gives this one when `last` follows it, if one op can do it.
    pub fn before(&self, last: &Self) -> Option<Self> {
        if self.is_reshape() && last.is_reshape() {
            return Some(Self::reshape(&self.from, &last.from));
        }
        let axes = self.axes.iter().map(|axis| last.source((*axis)?));
        Some(Self::along(&self.from, &last.from, axes)).filter(|first| first.keeps_axes() && first.is_one_op())
    }

    /// A broadcast cannot drop an axis, even one of size 1.
    pub fn is_one_op(&self) -> bool {
        self.from.len() <= self.to.len() || self.is_reshape()
    }

    /// The `dims` of a broadcast that does this, which must keep its axes and not lower the rank.
    pub fn broadcast_axes(&self) -> Vec<usize> {
        let mut free: Vec<usize> = (0..self.to.len()).filter(|axis| self.source(*axis).is_none()).collect();
        let mut targets = Vec::new();
        for axis in &self.axes {
            // An axis of size 1 can go anywhere, and reads best in order.
            let in_order = free.iter().position(|axis| Some(axis) > targets.last()).unwrap_or(0);
            targets.push(axis.unwrap_or_else(|| free.remove(in_order)));
        }
        targets
    }

    /// The plainest op that does this, which must be [one op](Self::is_one_op).
    pub fn kind(&self) -> OpKind {
        if self.is_reshape() {
            return Reshape {}.into();
        }
        let targets = self.broadcast_axes();
        if self.from.len() == self.to.len() && !self.repeats() {
            Transpose { permutation: (0..targets.len()).filter_map(|axis| place(&targets, axis)).collect() }.into()
        } else {
            BroadcastInDim { broadcast_dimensions: targets }.into()
        }
    }

    /// Moves `source`, with no op where nothing moves.
    pub fn apply(&self, rewriter: &mut Rewriter, root: Op, source: Value) -> Value {
        if self.is_identity() {
            return source;
        }
        let ty = rewriter.function().tensor_type(source).with_shape(self.to.iter().copied());
        rewriter.insert(root, self.kind(), &[source], ty)
    }

    /// Replaces `root` with `source`, moved.
    pub fn replace(&self, rewriter: &mut Rewriter, root: Op, source: Value) -> Option<()> {
        let moved = self.apply(rewriter, root, source);
        rewriter.replace(root, moved);
        Some(())
    }

    /// The ops that it takes to make `result` by this movement: none if each user merges with it.
    pub fn added_ops(&self, function: &Function, result: Value) -> usize {
        let merges = |op| Movement::of(function, op).is_some_and(|(next, _)| self.then(&next).is_some());
        let users = function.uses(result);
        usize::from(!(self.is_identity() || users.len() <= MAX_USERS && users.iter().all(|by| merges(by.op))))
    }
}

/// How many of the ops that make `values` die once `user` stops using them.
pub fn freed(function: &Function, values: &[Value], user: Op) -> usize {
    let is_freed = |(at, value): &(usize, &Value)| !values[..*at].contains(value) && dies_with(function, **value, user);
    values.iter().enumerate().filter(is_freed).count()
}

pub fn place(axes: &[usize], axis: usize) -> Option<usize> {
    axes.iter().position(|other| *other == axis)
}

pub fn count(shape: &[i64]) -> i64 {
    shape.iter().product()
}

/// For each axis, the product of the sizes before it, and of those up to it. A reshape keeps an axis whose span stays.
fn spans(shape: &[i64]) -> impl Iterator<Item = (i64, i64)> {
    shape.iter().scan(1, |before, size| Some((std::mem::replace(before, *before * size), *before)))
}
