//! Giving an array from a file the element type of its argument, where that loses nothing that JAX would keep.

use hlo_ir::ElementType::{self, C64, C128, F32, F64};
use hlo_ir::{ElementClass, Elementwise, OpKind, Scalar};
use rayon::prelude::*;

use super::{Tensor, TensorType, describe_element, invalid};
use crate::Result;

impl Tensor {
    /// An integer stays an integer, and a float a float. Any other tensor is left for the signature to refuse.
    pub(super) fn fitted_to(self, meant: Option<&TensorType>) -> Result<Self> {
        let from = self.0.ty().element();
        let is_alike = |to: &ElementType| to.class() == from.class() || to.is_integer() && from.is_integer();
        let Some(to) = meant.map(|ty| ty.0.element()).filter(|to| *to != from && is_alike(to)) else { return Ok(self) };
        let (original, convert) = (&self.0, OpKind::Elementwise(Elementwise::Convert));
        let converted =
            hlo_eval::evaluate_op(&convert, std::slice::from_ref(original), &original.ty().with_element(to));
        let converted = converted.map_err(invalid)?;
        // NumPy's default precision is seldom a choice, so JAX rounds it.
        let may_round = matches!((from, to), (F64, F32) | (C128, C64));
        let is_lost = |position: &usize| !is_kept(original.get(*position), converted.get(*position), may_round);
        let Some(position) = (0..original.len()).into_par_iter().find_first(is_lost) else {
            return Ok(Self(converted));
        };
        let error = invalid(format!("{}, which {to} cannot hold", describe_element(original, position)));
        let is_rounding = to.is_float() && converted.get(position).to_f64().is_finite();
        Err(if is_rounding { error.with_help(format!("to round it, save the array as {to}")) } else { error })
    }
}

fn is_kept(original: Scalar, converted: Scalar, may_round: bool) -> bool {
    let is_kept = |a: Scalar, b: Scalar| {
        let (a, b) = (a.to_f64(), b.to_f64());
        a == b || a.is_nan() && b.is_nan() || may_round && b.is_finite()
    };
    match original.ty().class() {
        ElementClass::Complex => is_kept(original, converted) && is_kept(original.parts().1, converted.parts().1),
        ElementClass::Float => is_kept(original, converted),
        _ => original.to_int() == converted.to_int(),
    }
}

/// An element narrower than a byte is in the low bits. The others are zero, or copies of an integer's sign.
pub(super) fn check_spare_bits(element: ElementType, bytes: &[u8]) -> Result<()> {
    let bits = element.bits();
    if bits >= 8 {
        return Ok(());
    }
    let is_negative = |byte: u8| element.class() == ElementClass::Signed && byte as i8 >> (bits - 1) == -1;
    match bytes.iter().position(|byte| byte >> bits != 0 && !is_negative(*byte)) {
        Some(at) => {
            Err(invalid(format!("byte {at} of the elements is {:#04x}, which {element} cannot hold", bytes[at])))
        }
        None => Ok(()),
    }
}
