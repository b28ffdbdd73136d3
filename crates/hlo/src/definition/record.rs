//! What a definition holds: one record for each value.

use std::hash::{Hash, Hasher};
use std::ops::Bound;
use std::panic::Location;

use hlo_ir::ops::Direction;
use hlo_ir::{DYNAMIC, Elementwise, Scalar, TensorType};
use smallvec::SmallVec;

use super::data_type::{DataType, Domain};
use super::infer::{Mistake, infer};
use crate::executable::Origin;
use crate::{ErrorKind, Position, Result};

/// A place in [`Recording::records`].
pub(super) type Id = usize;

pub(super) type Caller = &'static Location<'static>;

/// StableHLO measures a dynamic size in 32 bits.
pub(super) const MAX_OPEN_SIZE: i64 = i32::MAX as i64;

/// Two are equal if they compute the same, wherever they were written.
#[derive(Clone, Default)]
pub(super) struct Recording {
    pub records: Vec<Record>,
    pub outputs: Vec<Id>,
    /// By record.
    pub types: Vec<TensorType>,
    callers: Vec<Caller>,
}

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

impl Recording {
    pub fn push(&mut self, op: Op, operands: SmallVec<[Id; 3]>, caller: Caller) -> Result<Id, Mistake> {
        let record = Record { op, operands };
        self.types.push(infer(&record, &self.types)?);
        self.records.push(record);
        self.callers.push(caller);
        Ok(self.records.len() - 1)
    }

    pub fn push_constant(&mut self, constant: Scalar, caller: Caller) -> Result<Id, Mistake> {
        self.push(Op::Constant(constant), SmallVec::new(), caller)
    }

    fn inputs(&self) -> impl Iterator<Item = Id> {
        (0..self.records.len()).filter(|id| matches!(self.records[*id].op, Op::Input(..)))
    }
}

impl Origin for Recording {
    fn argument_position(&self, index: usize) -> Option<Position> {
        self.inputs().nth(index).map(|id| Position::of(self.callers[id]))
    }

    fn check(&self, inputs: &[crate::TensorType]) -> Result<()> {
        if self.inputs().all(|id| self.types[id].is_static()) {
            return Ok(());
        }
        let (mut inputs, mut types) = (inputs.iter(), Vec::with_capacity(self.types.len()));
        for ((record, recorded), caller) in self.records.iter().zip(&self.types).zip(&self.callers) {
            let ty = match record.op {
                Op::Input(..) => inputs.next().expect("the inputs have been counted").0.clone(),
                _ => infer(record, &types).map_err(|mistake| mistake.at(caller))?,
            };
            if recorded.shape().iter().zip(ty.shape()).any(|(was, size)| *was == DYNAMIC && *size > MAX_OPEN_SIZE) {
                let problem = format!("an open size of a {ty} is above {MAX_OPEN_SIZE}; give it in the definition");
                return Err(Mistake(ErrorKind::Limit, problem).at(caller));
            }
            types.push(ty);
        }
        Ok(())
    }
}

impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        (&self.records, &self.outputs) == (&other.records, &other.outputs)
    }
}

impl Eq for Recording {}

impl Hash for Recording {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.records, &self.outputs).hash(state);
    }
}
