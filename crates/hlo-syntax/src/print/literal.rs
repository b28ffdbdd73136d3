//! Numbers and `dense<...>` literals.

use hlo_ir::{ElementClass, FloatFormat, Literal, Scalar};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

use super::text::{Text, put};

/// In a module, a literal with more elements than this is a string of hex digits.
const MOST_DECIMAL_ELEMENTS: usize = 100;
/// The digits of a large literal are not held twice.
const BYTES_AT_ONCE: usize = 1 << 14;

/// Writes `dense<...> : tensor<...>` with its elements spelt out. Past `most_elements` of them, `...` stands for the rest.
pub fn print_literal(literal: &Literal, most_elements: usize) -> String {
    let mut out = String::new();
    put!(&mut out, "dense<", elements(literal, most_elements), "> : ", literal.ty());
    out
}

impl Text for &Literal {
    fn append_to(self, out: &mut String) {
        if let Some(spelling) = self.spelling() {
            return put!(out, spelling, " : ", self.ty());
        }
        put!(out, "dense<");
        if self.as_splat().is_none() && self.len() > MOST_DECIMAL_ELEMENTS {
            put!(out, "\"0x", hex(self.stored_bytes()), "\"");
        } else {
            put!(out, elements(self, usize::MAX));
        }
        put!(out, "> : ", self.ty());
    }
}

pub(super) fn hex(bytes: &[u8]) -> impl Text {
    |out: &mut String| bytes.chunks(BYTES_AT_ONCE).for_each(|chunk| out.push_str(&const_hex::encode_upper(chunk)))
}

fn elements(literal: &Literal, most: usize) -> impl Text {
    move |out: &mut String| match literal.as_splat() {
        Some(value) => put!(out, value),
        None if literal.is_empty() => {}
        None => nested_lists(literal, most, out),
    }
}

fn nested_lists(literal: &Literal, most: usize, out: &mut String) {
    let shape = literal.ty().shape();
    let mut index = vec![0; shape.len()];
    let mut to_open = shape.len();
    for element in literal.elements().take(most) {
        put!(out, "[".repeat(to_open).as_str(), element);
        // Each axis that wraps around ends a list, and starts one before the next element.
        to_open = 0;
        for (position, size) in index.iter_mut().zip(shape).rev() {
            *position = (*position + 1) % size;
            if *position != 0 {
                break;
            }
            to_open += 1;
        }
        put!(out, "]".repeat(to_open).as_str(), if to_open < shape.len() { ", " } else { "" });
    }
    if literal.len() > most {
        put!(out, "...", "]".repeat(shape.len() - to_open).as_str());
    }
}

/// The value alone, without its type.
impl Text for Scalar {
    fn append_to(self, out: &mut String) {
        match (self.ty().class(), self.ty().float_format()) {
            (_, Some(format)) => {
                let text = decimal(self, format).unwrap_or_else(|| format!("0x{:X}", self.bits()));
                put!(out, text.as_str());
            }
            (ElementClass::Bool, _) => put!(out, if self.bits() == 0 { "false" } else { "true" }),
            (ElementClass::Complex, _) => put!(out, "(", self.parts().0, ",", self.parts().1, ")"),
            _ => put!(out, self.to_int()),
        }
    }
}

/// MLIR's choice: six digits if they read back exactly, else all that the format can need, else (`None`) its bits.
///
/// The digits come from a port of LLVM's own routine, which does not always round as Rust does.
fn decimal(scalar: Scalar, format: FloatFormat) -> Option<String> {
    let value = Some(scalar.to_f64()).filter(|value| value.is_finite())?;
    let exact = Double::from_bits(value.to_bits().into());
    let short = format!("{exact:#padding$.6}", padding = 0);
    if short.parse().is_ok_and(|read| Scalar::from_f64(scalar.ty(), read) == scalar) {
        return Some(short);
    }
    let digits = 2 + (format.mantissa_bits as usize + 1) * 59 / 196;
    Some(format!("{exact:.digits$}")).filter(|long| long.contains('.'))
}
