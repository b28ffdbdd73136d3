//! The ops with attributes that a pattern can name.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::{Constant, DotDimensions, DotGeneral, Return, Site};
use hlo_ir::{
    Elementwise, Function, FunctionType, Location, NewOp, Op, OpKind, Position, Scalar, TensorType, Type, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeOp {
    Broadcast,
    Concatenate,
    Dot,
    /// The dot of two matrices, rows by columns.
    Matmul,
    Reshape,
    Reverse,
    Slice,
    /// A reduction that adds from zero.
    Sum,
    /// One that moves some axis, so that a matrix has only one.
    Transpose,
}

impl ShapeOp {
    pub const ALL: [Self; 9] = {
        use ShapeOp::*;
        [Broadcast, Concatenate, Dot, Matmul, Reshape, Reverse, Slice, Sum, Transpose]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Broadcast => "broadcast_in_dim",
            Self::Concatenate => "concatenate",
            Self::Dot => "dot_general",
            Self::Matmul => "matmul",
            Self::Reshape => "reshape",
            Self::Reverse => "reverse",
            Self::Slice => "slice",
            Self::Sum => "sum",
            Self::Transpose => "transpose",
        }
    }

    pub fn arity(self) -> usize {
        if matches!(self, Self::Concatenate | Self::Dot | Self::Matmul) { 2 } else { 1 }
    }

    pub fn of(kind: &OpKind) -> Option<Self> {
        Some(match kind {
            OpKind::BroadcastInDim(_) => Self::Broadcast,
            OpKind::Concatenate(_) => Self::Concatenate,
            OpKind::DotGeneral(_) => Self::Dot,
            OpKind::Reshape(_) => Self::Reshape,
            OpKind::Reverse(_) => Self::Reverse,
            OpKind::Slice(_) => Self::Slice,
            OpKind::Reduce(_) => Self::Sum,
            OpKind::Transpose(_) => Self::Transpose,
            _ => return None,
        })
    }

    pub(crate) fn general(self) -> Self {
        if self == Self::Matmul { Self::Dot } else { self }
    }

    pub fn matmul() -> OpKind {
        DotGeneral { dot_dimension_numbers: rows_by_columns(), precision_config: None, algorithm: None }.into()
    }

    /// Rules are tested on static tensors that are not empty, and so fire only on those.
    pub(crate) fn admits(self, function: &Function, op: Op) -> bool {
        let ty = |value: Value| function.ty(value).as_static_tensor().filter(|ty| ty.element_count() > Some(0));
        let operands = function.operands(op);
        Self::of(function.kind(op)) == Some(self.general())
            && operands.iter().copied().chain(function.results(op)).all(|value| ty(value).is_some())
            && match (self, function.kind(op)) {
                (Self::Sum, _) => is_sum(function, op),
                (Self::Matmul, OpKind::DotGeneral(dot)) => {
                    let are_matrices = operands.iter().all(|it| function.tensor_type(*it).rank() == 2);
                    are_matrices && dot.dot_dimension_numbers == rows_by_columns() && dot.algorithm.is_none()
                }
                (_, OpKind::Transpose(transpose)) => !transpose.permutation.is_sorted(),
                (_, OpKind::DotGeneral(dot)) => dot.algorithm.is_none(),
                _ => operands.len() == self.arity(),
            }
    }

    /// What `kind` gives for `operands`. A reshape or a broadcast gives the shape of `written`.
    pub fn result_type(kind: &OpKind, operands: &[TensorType], written: &TensorType) -> Option<TensorType> {
        let mut site = Site { operands: operands.iter().cloned().map(Type::from).collect(), ..Site::default() };
        site.results.push(written.with_element(operands[0].element()).into());
        if matches!(kind, OpKind::Reduce(_)) {
            let scalar = Type::from(operands[0].with_shape([]));
            site.operands.push(scalar.clone());
            site.regions.push(FunctionType { inputs: vec![scalar.clone(); 2], results: vec![scalar] });
        }
        kind.infer(&site).ok()?.first()?.as_static_tensor().cloned()
    }

    /// An op of any kind that a pattern can name. A sum also gets its body, and its zero goes to `position`.
    pub fn new_op(
        function: &mut Function,
        position: Position,
        kind: OpKind,
        operands: &[Value],
        ty: TensorType,
        location: &Location,
    ) -> NewOp {
        let (scalar, element) = (Type::from(ty.with_shape([])), ty.element());
        let mut new = NewOp::new(kind, operands, [ty.into()]).at(location);
        if matches!(new.kind, OpKind::Reduce(_)) {
            let zero = NewOp::new(Constant { value: Scalar::zero(element).into() }, &[], [scalar.clone()]);
            new.operands.push(function.insert_value(position, zero.at(location)));
            let body = function.new_region();
            let terms = [(); 2].map(|()| function.add_argument(body, scalar.clone()));
            let sum = function
                .insert_value(Position::EndOf(body), NewOp::new(Elementwise::Add, &terms, [scalar]).at(location));
            function.insert(Position::EndOf(body), NewOp::new(Return {}, &[sum], []).at(location));
            new.regions.push(body);
        }
        new
    }
}

fn rows_by_columns() -> DotDimensions {
    DotDimensions { lhs_contracting_dimensions: vec![1], rhs_contracting_dimensions: vec![0], ..Default::default() }
}

/// Whether `op` adds up one tensor from zero, in its own type. That tensor is static and not empty.
pub fn is_sum(function: &Function, op: Op) -> bool {
    let (OpKind::Reduce(_), &[input, initial]) = (function.kind(op), function.operands(op)) else { return false };
    let [Some(terms), Some(_), Some(sum)] =
        [input, initial, function.result(op)].map(|it| function.ty(it).as_static_tensor())
    else {
        return false;
    };
    let body = function.regions(op)[0];
    function.combiner(body) == Some(Elementwise::Add)
        && function.ops(body).chain([op]).all(|op| function.is_plain(op))
        && terms.element() == sum.element()
        && !terms.shape().contains(&0)
        && uniform_constant(function, initial) == Some(Scalar::zero(sum.element()))
}
