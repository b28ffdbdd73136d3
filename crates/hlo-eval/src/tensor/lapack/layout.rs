//! A tensor's elements in the order of its layout. LAPACK sees only that memory, and takes it for column-major.

use hlo_ir::{Attribute, ElementType, Literal, Scalar, TensorType};
use num_complex::Complex64;

use crate::error::Result;
use crate::tensor::number::{Number, widened};
use crate::tensor::shape::transpose;
use crate::tensor::{convert, tabulate};

/// The axes of an operand or a result, from the slowest in memory to the fastest.
pub(super) struct Layout(Vec<usize>);

impl Layout {
    /// Row-major if the call gives no layouts, as in XLA.
    pub fn of(layouts: Option<&[Attribute]>, index: usize, rank: usize) -> Self {
        match layouts.and_then(|layouts| layouts.get(index)) {
            Some(Attribute::Dense(fastest_first)) if fastest_first.len() == rank => {
                Self((0..rank).rev().map(|place| fastest_first.get(place).to_int() as usize).collect())
            }
            _ => Self((0..rank).collect()),
        }
    }

    pub fn store<T: Number>(&self, tensor: &Literal) -> Result<Vec<T>> {
        match tensor.ty().element().is_integer() {
            true => self.store(&convert(tensor, ElementType::F64)?),
            false => widened(&transpose(tensor, &self.0)?),
        }
    }

    pub fn load(&self, memory: &[Complex64], ty: &TensorType) -> Result<Literal> {
        let element = |at: usize| match ty.element() {
            integer if integer.is_integer() => Scalar::from_int(integer, memory[at].re as i128),
            other => memory[at].narrow(other),
        };
        let stored = tabulate(&ty.with_shape(self.0.iter().map(|axis| ty.dim(*axis))), element)?;
        let mut places = Vec::from_iter(0..ty.rank());
        places.sort_by_key(|place| self.0[*place]);
        transpose(&stored, &places)
    }
}
