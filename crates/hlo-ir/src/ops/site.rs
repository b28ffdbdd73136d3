//! What type inference sees of an op, and the checks that many ops share.

use std::ops::RangeInclusive;

use smallvec::{SmallVec, smallvec};

use super::OpSpec;
use crate::{FunctionType, TensorType, Type};

pub type Types = SmallVec<[Type; 3]>;
pub type Inferred = Result<Types, TypeError>;

/// A broken constraint, worded to follow the op's name.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TypeError(String);

impl<T: Into<String>> From<T> for TypeError {
    fn from(message: T) -> Self {
        Self(message.into())
    }
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*).into());
        }
    };
}
pub(crate) use ensure;

/// The types around an op.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub operands: Types,
    /// As written. Inference reads them only for what nothing else says, such as a reshape's shape.
    pub results: Types,
    pub regions: Vec<FunctionType>,
}

impl Site {
    pub(super) fn check_counts(&self, spec: &OpSpec) -> Result<(), TypeError> {
        check_count("operand", &spec.operands, self.operands.len())?;
        check_count("region", &spec.regions, self.regions.len())
    }

    pub(super) fn operand(&self, index: usize) -> Result<&TensorType, TypeError> {
        let ty = &self.operands[index];
        ty.as_tensor().ok_or_else(|| format!("expects operand {index} to be a ranked tensor, found {ty}").into())
    }

    /// The operands from `first` on.
    pub(super) fn operands_from(&self, first: usize) -> Result<SmallVec<[&TensorType; 4]>, TypeError> {
        (first..self.operands.len()).map(|index| self.operand(index)).collect()
    }

    pub(super) fn written_result(&self) -> Result<&TensorType, TypeError> {
        match self.results.as_slice() {
            [Type::Tensor(tensor)] => Ok(tensor),
            other => {
                Err(format!("expects one ranked tensor as its result, found {}", Type::display_list(other)).into())
            }
        }
    }

    pub(super) fn static_result(&self) -> Result<&TensorType, TypeError> {
        let result = self.written_result()?;
        ensure!(result.is_static(), "expects a result of static shape, found {result}");
        Ok(result)
    }
}

pub(super) fn one(result: TensorType) -> Inferred {
    Ok(smallvec![result.into()])
}

pub(crate) fn check_results(inferred: &[Type], written: &[Type]) -> Result<(), TypeError> {
    ensure!(
        Type::all_compatible(inferred, written),
        "gives {}, but is written to give {}",
        Type::display_list(inferred),
        Type::display_list(written)
    );
    Ok(())
}

fn check_count(noun: &str, allowed: &RangeInclusive<usize>, found: usize) -> Result<(), TypeError> {
    let (least, most) = (*allowed.start(), *allowed.end());
    let (at_least, plural) = (if least == most { "" } else { "at least " }, if least == 1 { "" } else { "s" });
    ensure!(allowed.contains(&found), "expects {at_least}{least} {noun}{plural}, found {found}");
    Ok(())
}

/// Checks that `axes` are distinct and below `rank`.
pub(super) fn check_axes(what: &str, axes: &[usize], rank: usize) -> Result<(), TypeError> {
    let mut seen: SmallVec<[bool; 16]> = smallvec![false; rank];
    for &axis in axes {
        ensure!(axis < rank, "expects {what} to be below the rank, {rank}, found {axis}");
        ensure!(!std::mem::replace(&mut seen[axis], true), "names axis {axis} twice in {what}");
    }
    Ok(())
}

/// Checks that an attribute has one entry for each axis of `ty`.
pub(super) fn check_per_axis<T>(what: &str, entries: &[T], ty: &TensorType) -> Result<(), TypeError> {
    ensure!(entries.len() == ty.rank(), "expects {what} for each axis of {ty}, found {}", entries.len());
    Ok(())
}

pub(super) fn check_same_element(a: &TensorType, b: &TensorType) -> Result<(), TypeError> {
    ensure!(a.element() == b.element(), "expects {a} and {b} to have the same element type");
    Ok(())
}

pub(super) fn check_same_shape(a: &TensorType, b: &TensorType) -> Result<(), TypeError> {
    ensure!(a.has_compatible_shape(b), "expects {a} and {b} to have the same shape");
    Ok(())
}

/// The axes below `rank` that are not in `taken`, in order.
pub(super) fn other_axes(rank: usize, taken: &[&[usize]]) -> Vec<usize> {
    (0..rank).filter(|axis| !taken.iter().any(|axes| axes.contains(axis))).collect()
}
