//! The ops that a GPU has shorter ways to do than the common expansions, mostly on `f16` and `bf16` elements.

use hlo_ir::Elementwise::{self, *};
use hlo_ir::FpMode;

use super::widen;
use crate::Val;
use crate::ir::{Approximation, Binary, Prim};
use crate::math::approximate::{approximate, by, exp};

/// `None` if there is none. Only the functions whose accuracy is open give other bits, and those not in `strict`.
pub(crate) fn apply<'k>(op: Elementwise, operands: &[Val<'k>], ty: Prim, fp: FpMode) -> Option<Val<'k>> {
    match ty {
        Prim::F16 | Prim::BF16 => on_narrow(op, operands, ty, fp),
        Prim::F32 if op == Exponential && fp != FpMode::Strict => Some(exp(operands[0])),
        _ => None,
    }
}

fn on_narrow<'k>(op: Elementwise, operands: &[Val<'k>], narrow: Prim, fp: FpMode) -> Option<Val<'k>> {
    let (x, y) = (operands[0], operands[operands.len() - 1]);
    let is_rounded = operands.iter().all(|operand| operand.prim() == narrow);
    let packed = |op: Binary| is_rounded.then(|| x.binary(op, y));
    // No reciprocal or root of a bf16 is as near to a tie as these instructions may err.
    let is_exact = is_rounded && narrow == Prim::BF16;
    match op {
        Add => packed(Binary::Add),
        Subtract => packed(Binary::Sub),
        Multiply | Square => packed(Binary::Mul),
        Maximum => packed(Binary::Max),
        Minimum => packed(Binary::Min),
        Divide if is_exact && x.as_constant()?.to_f64() == 1.0 => Some(by(Approximation::Reciprocal, widen(y))),
        Sqrt if is_exact => Some(by(Approximation::Sqrt, widen(x))),
        // An operand that `fast` has left unrounded may be much nearer to 1.
        Log | Log2 if !is_rounded => None,
        _ if fp == FpMode::Strict => None,
        _ => approximate(op, widen(x), narrow),
    }
}
