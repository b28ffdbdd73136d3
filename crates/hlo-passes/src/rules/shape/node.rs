//! Reading and replacing ops whose shapes are all known.

use hlo_analysis::uniform_constant;
use hlo_ir::{Function, Literal, Op, OpKind, Scalar, TensorType, Value};
use smallvec::SmallVec;

use crate::rewrite::Rewriter;

const MAX_SEARCHED: usize = 1024;

/// An op with no foreign attributes, whose operands and one result are static tensors. It does not borrow the function.
pub struct Node {
    pub op: Op,
    pub kind: OpKind,
    pub operands: SmallVec<[Value; 4]>,
    pub result: Value,
    pub ty: TensorType,
}

impl Node {
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let result = function.results(op).next().filter(|_| function.results(op).len() == 1)?;
        let (ty, operands) = (function.ty(result).as_static_tensor()?, function.operands(op));
        let is_static = operands.iter().all(|operand| function.ty(*operand).as_static_tensor().is_some());
        (is_static && function.is_plain(op)).then(|| Self {
            op,
            kind: function.kind(op).clone(),
            operands: operands.into(),
            result,
            ty: ty.clone(),
        })
    }

    pub fn making(function: &Function, value: Value) -> Option<Self> {
        let op = function.defining_op(value)?;
        is_cheap_to_search(function.operands(op).len(), function.uses(value).len()).then(|| Self::of(function, op))?
    }

    /// The op that makes operand `index`, if it dies with this one.
    pub fn private_operand(&self, function: &Function, index: usize) -> Option<Self> {
        Self::making(function, self.operands[index]).filter(|it| dies_with(function, it.result, self.op))
    }

    pub fn is_elementwise(&self) -> bool {
        matches!(self.kind, OpKind::Elementwise(_) | OpKind::Compare(_) | OpKind::ReducePrecision(_))
    }

    /// Replaces this op with another of the same type.
    pub fn rewrite_to(&self, rewriter: &mut Rewriter, kind: impl Into<OpKind>, operands: &[Value]) -> Option<()> {
        let value = rewriter.insert(self.op, kind.into(), operands, self.ty.clone());
        self.forward(rewriter, value)
    }

    /// Replaces this op with a value of the same type.
    pub fn forward(&self, rewriter: &mut Rewriter, value: Value) -> Option<()> {
        rewriter.replace(self.op, value);
        Some(())
    }
}

/// Whether each of so many users may look through so many operands, and still take linear time in all.
pub fn is_cheap_to_search(operands: usize, users: usize) -> bool {
    operands.min(users) <= MAX_SEARCHED
}

/// Whether only `user` uses `value`, and in the region that makes it, so that merging the two moves no work into a loop.
pub fn dies_with(function: &Function, value: Value, user: Op) -> bool {
    function.uses(value).iter().all(|by| by.op == user)
        && function.defining_op(value).is_some_and(|op| function.parent(op) == function.parent(user))
}

pub fn shape_of(function: &Function, value: Value) -> &[i64] {
    function.tensor_type(value).shape()
}

/// Whether two tensors of one type are sure to hold the same bits.
pub fn same_value(function: &Function, a: Value, b: Value) -> bool {
    a == b || uniform_constant(function, a).is_some_and(|a| Some(a) == uniform_constant(function, b))
}

pub fn splat(rewriter: &mut Rewriter, root: Op, shape: &[i64], element: Scalar) -> Value {
    rewriter.constant(root, Literal::splat(shape, element).expect("the shape is that of a static tensor"))
}
