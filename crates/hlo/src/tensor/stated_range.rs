//! `hlo.range` on an argument of the entry: a promise that the optimizer relies on, so inputs are held to it.

use std::fmt;

use hlo_ir::{Attribute, ElementType, Function, Literal, Scalar, names};
use rayon::prelude::*;

use super::describe_element;

/// Both ends are included, and NaN is not.
#[derive(Clone, Copy)]
pub(crate) enum StatedRange {
    Integers(i128, i128),
    Floats(f64, f64),
}

impl StatedRange {
    pub fn of(function: &Function, argument: usize) -> Option<Self> {
        let Attribute::List(ends) = function.argument_attributes.get(argument)?.get(names::RANGE)? else { return None };
        let &[Attribute::Scalar(low), Attribute::Scalar(high)] = &ends[..] else { return None };
        let element = function.ty(function.arguments(function.body())[argument]).as_tensor()?.element();
        let number = |end: Scalar| end.convert(ElementType::F64).to_f64();
        Some(if element.is_float() {
            Self::Floats(number(low), number(high))
        } else {
            Self::Integers(low.to_int(), high.to_int())
        })
    }

    /// An end also stands for the nearest number of the type, which is what a user who writes 0.1 gives.
    pub fn contains(self, element: Scalar) -> bool {
        match self {
            Self::Integers(low, high) => (low..=high).contains(&element.to_int()),
            Self::Floats(low, high) => {
                let value = element.to_f64();
                let is_end = |end: f64| value.is_finite() && Scalar::from_f64(element.ty(), end).to_f64() == value;
                (low..=high).contains(&value) || is_end(low) || is_end(high)
            }
        }
    }

    /// Describes the first element that is outside.
    pub fn violation(self, tensor: &Literal) -> Option<String> {
        let count = if tensor.as_splat().is_some() { 1 } else { tensor.len() };
        let position = (0..count).into_par_iter().find_first(|position| !self.contains(tensor.get(*position)))?;
        Some(format!("{}, which is outside its `{}` of {self}", describe_element(tensor, position), names::RANGE))
    }
}

impl fmt::Display for StatedRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integers(low, high) => write!(f, "[{low}, {high}]"),
            Self::Floats(low, high) => write!(f, "[{low:?}, {high:?}]"),
        }
    }
}
