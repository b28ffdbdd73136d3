//! About how many instructions an op takes for one vector of its result, or on a GPU for one element.

use hlo_ir::{ElementType, Elementwise, Function, Op, OpKind, Region};
use hlo_target::Machine;

use crate::Combiner;

/// A contraction's are those for one term.
pub(crate) fn instructions(function: &Function, op: Op, machine: &Machine) -> f64 {
    let element = |value| function.tensor_type(value).element();
    let inner = |region: &Region| function.ops(*region).map(|op| instructions(function, op, machine)).sum::<f64>();
    match function.kind(op) {
        OpKind::Elementwise(elementwise) => {
            let (operand, result) = (element(function.operands(op)[0]), element(function.result(op)));
            if let Some(count) = of_gpu_shortcut(*elementwise, operand).filter(|_| machine.warp > 1) {
                return count;
            }
            let own = of_elementwise(*elementwise, operand, machine);
            let scale = match operand {
                _ if operand.is_complex() => {
                    if own > 2.0 {
                        12.0
                    } else {
                        4.0
                    }
                }
                ElementType::F64 if own > 2.0 => 2.0,
                _ => 1.0,
            };
            own * scale + rounding(result, machine)
        }
        OpKind::Compare(_) | OpKind::Iota(_) | OpKind::BitcastConvert(_) => 1.0,
        OpKind::ReducePrecision(_) => 8.0,
        OpKind::Concatenate(_) | OpKind::Pad(_) | OpKind::DynamicUpdateSlice(_) | OpKind::Gather(_) => 3.0,
        OpKind::DotGeneral(_) => {
            if element(function.result(op)).is_complex() {
                8.0
            } else {
                1.0
            }
        }
        OpKind::Convolution(_) => 2.0,
        // An accumulator is wide, and is rounded only at the end.
        OpKind::Reduce(_) | OpKind::ReduceWindow(_) if Combiner::of(function, op).is_some() => {
            let own = function.regions(op).iter().map(inner).sum::<f64>();
            (own - rounding(element(function.result(op)), machine)).max(1.0)
        }
        _ => function.regions(op).iter().map(inner).sum(),
    }
}

fn of_elementwise(op: Elementwise, element: ElementType, machine: &Machine) -> f64 {
    use Elementwise::*;
    // Only a GPU has one instruction for a maximum that keeps NaN.
    let has_simd = machine.simd_bytes > 4;
    match op {
        Maximum | Minimum | Clamp if element.is_float() && has_simd => 4.0,
        Divide | Sqrt if element.is_float() || element.is_complex() => 8.0,
        Divide | Remainder if element.is_integer() => 6.0,
        Abs | Sign if element.is_complex() => 4.0,
        Exponential | Exp2 | Rsqrt => 16.0,
        ExponentialMinusOne | Logistic | Log | Log2 | LogPlusOne | Tanh | Erf => 28.0,
        Sine | Cosine | Tan | ChloTan | Cbrt | Sinh | Cosh | Atan | Atan2 | Asin | Acos | Remainder => 40.0,
        Power | Asinh | Acosh | Atanh | Erfc | ErfInv | BesselI1e => 80.0,
        Digamma | Lgamma | Polygamma | Zeta => 300.0,
        NextAfter | MulHi | RoundNearestAfz => 8.0,
        ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Sign | Convert => 1.5,
        Abs | Add | And | Ceil | Clamp | Complex | Conj | CountLeadingZeros | Divide | Floor | Fma | Imag
        | IsFinite | IsInf | IsNegInf | IsPosInf | Maximum | Minimum | Multiply | Negate | Not | Or | Popcnt | Real
        | RoundNearestEven | Select | Sqrt | Square | Subtract | Xor => 1.0,
    }
}

/// 16-bit arithmetic takes two elements at once, and functions use the special function unit. Rounding is included.
fn of_gpu_shortcut(op: Elementwise, element: ElementType) -> Option<f64> {
    use Elementwise::*;
    match op {
        Exponential if element == ElementType::F32 => Some(10.0),
        _ if !matches!(element, ElementType::F16 | ElementType::BF16) => None,
        Add | Subtract | Multiply | Square | Maximum | Minimum | Negate | Abs => Some(0.5),
        Exponential | Exp2 | Logistic | Rsqrt | Tanh => Some(8.0),
        Erfc => Some(36.0),
        _ => None,
    }
}

/// To round a result to a narrow float, and to widen it again.
fn rounding(element: ElementType, machine: &Machine) -> f64 {
    match element {
        ElementType::BF16 if machine.simd_bytes > 4 => 8.0,
        ElementType::BF16 | ElementType::F16 => 2.0,
        _ if element.is_float() && element.bits() <= 8 => 24.0,
        _ => 0.0,
    }
}
