//! What an SSA value holds while a program runs.

use std::sync::Arc;

use hlo_ir::{Literal, Type};

use crate::error::{EvalError, Result};

/// A run-time value. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Tensor(Literal),
    Token,
    /// A tuple, or the results of an asynchronous op.
    Tuple(Arc<[Datum]>),
}

impl Datum {
    /// Its type, in which every size is known.
    pub fn ty(&self) -> Type {
        match self {
            Self::Tensor(tensor) => tensor.ty().clone().into(),
            Self::Token => Type::Token,
            Self::Tuple(members) => Type::Tuple(members.iter().map(Self::ty).collect()),
        }
    }

    pub(crate) fn into_members(self) -> Result<Arc<[Self]>> {
        match self {
            Self::Tuple(members) => Ok(members),
            other => Err(EvalError::new(format!("expects a tuple, found {}", other.ty()))),
        }
    }

    pub fn into_tensor(self) -> Result<Literal> {
        match self {
            Self::Tensor(tensor) => Ok(tensor),
            other => Err(EvalError::new(format!("expects a tensor, found {}", other.ty()))),
        }
    }
}

pub(crate) fn into_tensors(data: Vec<Datum>) -> Result<Vec<Literal>> {
    data.into_iter().map(Datum::into_tensor).collect()
}

/// The operands of a custom call, which the verifier has not counted.
pub(crate) fn exactly<const N: usize>(operands: Vec<Literal>) -> Result<[Literal; N]> {
    operands.try_into().map_err(|found: Vec<_>| EvalError::new(format!("has {} operands, not {N}", found.len())))
}

pub(crate) fn from_tensors(tensors: impl IntoIterator<Item = Literal>) -> Vec<Datum> {
    tensors.into_iter().map(Datum::Tensor).collect()
}
