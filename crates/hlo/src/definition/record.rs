//! What a definition holds: one record for each value.

use std::ops::Bound;
use std::panic::Location;

use hlo_ir::ops::Direction;
use hlo_ir::{Elementwise, Scalar};
use smallvec::SmallVec;

use super::data_type::{DataType, Domain};

/// The place of a record in its definition.
pub(super) type Id = usize;

pub(super) type Caller = &'static Location<'static>;

/// StableHLO measures a dynamic size in 32 bits.
pub(super) const MAX_OPEN_SIZE: i64 = i32::MAX as i64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Record {
    pub op: Op,
    pub operands: SmallVec<[Id; 3]>,
}

/// Axes and sizes are as the caller wrote them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Input(DataType, Vec<Option<usize>>),
    Constant(Scalar),
    Map(&'static Function),
    Select,
    Cast(DataType),
    Reduce(Reduction, Vec<isize>),
    Matmul,
    Reshape(Vec<Option<usize>>),
    BroadcastTo(Vec<Option<usize>>),
    Transpose(Vec<isize>),
    ExpandDims(Vec<isize>),
    Squeeze(Vec<isize>),
    Flip(Vec<isize>),
    Slice { axis: isize, range: (Bound<isize>, Bound<isize>), step: usize },
    Pad { axis: isize, before: usize, after: usize },
    Concatenate(isize),
    Size(isize),
    Indices(isize),
}

/// An elementwise op on operands of one type.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Function {
    /// The method or the operator.
    pub name: &'static str,
    pub computes: Computes,
    pub domain: Domain,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Computes {
    Plain(Elementwise),
    Compare(Direction),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reduction {
    Sum,
    Product,
    Mean,
    Max,
    Min,
    Any,
    All,
}

impl Op {
    /// The method or the operator that records it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Input(_, shape) if shape.is_empty() => "scalar",
            Self::Input(..) => "tensor",
            Self::Constant(_) => "constant",
            Self::Map(function) => function.name,
            Self::Select => "select",
            Self::Cast(_) => "cast",
            Self::Reduce(Reduction::Sum, _) => "sum",
            Self::Reduce(Reduction::Product, _) => "product",
            Self::Reduce(Reduction::Mean, _) => "mean",
            Self::Reduce(Reduction::Max, _) => "max",
            Self::Reduce(Reduction::Min, _) => "min",
            Self::Reduce(Reduction::Any, _) => "any",
            Self::Reduce(Reduction::All, _) => "all",
            Self::Matmul => "matmul",
            Self::Reshape(_) => "reshape",
            Self::BroadcastTo(_) => "broadcast_to",
            Self::Transpose(_) => "transpose",
            Self::ExpandDims(_) => "expand_dims",
            Self::Squeeze(_) => "squeeze",
            Self::Flip(_) => "flip",
            Self::Slice { step: 1, .. } => "slice",
            Self::Slice { .. } => "step_by",
            Self::Pad { .. } => "pad",
            Self::Concatenate(_) => "concatenate",
            Self::Size(_) => "size",
            Self::Indices(_) => "indices",
        }
    }

    /// The operands from this one on have one element type.
    pub fn first_peer(&self) -> usize {
        usize::from(matches!(self, Self::Select))
    }
}
