//! The FLOPs of one op. Work that is no arithmetic, such as sorting, counts as the FLOPs that take as long.

use hlo_ir::ops::WindowAxis;
use hlo_ir::{Elementwise, Function, Op, OpKind, Region, Trait};

use super::{elements, shape, size};

/// A comparison in a sort branches, and moves its elements one at a time.
const SORT_STEP: f64 = 64.0;
/// Finding the place of one gathered or scattered slice.
const INDEXED_ACCESS: f64 = 32.0;
/// A parallel scan combines each element twice, and is not vectorised along its axis.
const SCAN_STEP: f64 = 8.0;

/// What `op` costs for one real element, where an addition costs 1.
pub fn element_flops(op: Elementwise) -> f64 {
    use Elementwise::*;
    match op {
        Abs | Negate | Not | Real | Imag | Conj | Complex => 0.5,
        Add | And | Ceil | Convert | CountLeadingZeros | Floor | IsFinite | IsInf | IsNegInf | IsPosInf | Maximum
        | Minimum | Multiply | Or | Popcnt | RoundNearestAfz | RoundNearestEven | Select | ShiftLeft
        | ShiftRightArithmetic | ShiftRightLogical | Sign | Square | Subtract | Xor => 1.0,
        Clamp | Fma => 2.0,
        Divide | Remainder | Rsqrt | Sqrt => 4.0,
        Acos | Acosh | Asin | Asinh | Atan | Atan2 | Atanh | BesselI1e | Cbrt | ChloTan | Cosh | Cosine | Digamma
        | Erf | ErfInv | Erfc | Exp2 | Exponential | ExponentialMinusOne | Lgamma | Log | Log2 | LogPlusOne
        | Logistic | Polygamma | Power | Sine | Sinh | Tan | Tanh | Zeta | MulHi | NextAfter => 16.0,
    }
}

/// The axis along which `window` gives the running totals of a tensor of `shape`.
pub fn running_axis(window: &[WindowAxis], shape: &[i64]) -> Option<usize> {
    let single = WindowAxis { size: 1, stride: 1, low: 0, high: 0, base_dilation: 1, window_dilation: 1 };
    let mut wide = window.iter().enumerate().filter(|(_, axis)| **axis != single);
    let ((axis, &found), None) = (wide.next()?, wide.next()) else { return None };
    let size = Some(found.size).filter(|size| *size >= shape[axis])?;
    let ends = [WindowAxis { size, low: size - 1, ..single }, WindowAxis { size, high: size - 1, ..single }];
    ends.contains(&found).then_some(axis)
}

pub(super) fn flops(function: &Function, op: Op) -> f64 {
    let (kind, operands) = (function.kind(op).plain(), function.operands(op));
    let Some(result) = function.results(op).next() else { return 0.0 };
    let written = elements(function, result);
    let read = |operand: usize| elements(function, operands[operand]);
    let dimension =
        |operand: usize, axis: usize| shape(function, operands[operand]).get(axis).map_or(1.0, |it| size(*it));
    let from_end = |operand: usize, back: usize| {
        shape(function, operands[operand]).iter().rev().nth(back).map_or(1.0, |it| size(*it))
    };
    let body = || function.regions(op).iter().map(|region| scalar_flops(function, *region)).sum::<f64>();
    let real_flops = match kind {
        OpKind::Elementwise(op) => written * element_flops(*op),
        OpKind::DotGeneral(dot) => {
            let contracted = &dot.dot_dimension_numbers.lhs_contracting_dimensions;
            2.0 * written * contracted.iter().map(|axis| dimension(0, *axis)).product::<f64>()
        }
        OpKind::Dot(_) | OpKind::RaggedDot(_) => 2.0 * written * from_end(0, 0),
        OpKind::Einsum(_) => 2.0 * (written * read(0) * read(1)).sqrt(),
        OpKind::Convolution(convolution) => {
            let features = dimension(1, convolution.dimension_numbers.kernel_output_feature_dimension);
            let holes: f64 = convolution.lhs_dilation.iter().flatten().map(|it| *it as f64).product();
            2.0 * written * read(1) / features.max(1.0) / holes
        }
        OpKind::DynamicConv(convolution) => {
            2.0 * written * read(1)
                / dimension(1, convolution.dimension_numbers.kernel_output_feature_dimension).max(1.0)
        }
        OpKind::Reduce(_) => read(0) * body(),
        OpKind::Map(_) => written * body(),
        OpKind::ReduceWindow(reduce) => {
            let window = reduce.window().unwrap_or_default();
            let taps: f64 = window.iter().map(|axis| axis.size as f64).product();
            let is_scan = running_axis(&window, shape(function, operands[0])).is_some();
            written * body() * if is_scan { taps.min(SCAN_STEP) } else { taps }
        }
        OpKind::SelectAndScatter(it) => {
            read(1) * body() * it.window_dimensions.iter().flatten().map(|taps| *taps as f64).product::<f64>()
        }
        OpKind::Sort(sort) => {
            let length = sort.axis(shape(function, operands[0]).len()).map_or(1.0, |axis| dimension(0, axis));
            written * length.max(1.0).log2() * (SORT_STEP + body())
        }
        OpKind::TopK(top) => read(0) * 4.0 + written * (top.k.max(2) as f64).log2() * 4.0 * SORT_STEP,
        OpKind::Gather(_) | OpKind::DynamicGather(_) => read(1) * INDEXED_ACCESS,
        OpKind::Scatter(_) => read(operands.len() / 2) * INDEXED_ACCESS + read(operands.len() - 1) * (body() + 1.0),
        OpKind::Fft(fft) => {
            let length: f64 = fft.fft_length.iter().map(|it| *it as f64).product();
            return 5.0 * written.max(read(0)) * length.max(2.0).log2();
        }
        OpKind::Cholesky(_) => written * from_end(0, 0) / 3.0,
        OpKind::TriangularSolve(_) => written * from_end(0, 0),
        OpKind::CustomCall(call) => match call.call_target_name.as_str() {
            _ if operands.is_empty() => 0.0,
            name if name.contains("trsm") => written * from_end(0, 0),
            name if name.starts_with("lapack_") || name.starts_with("cusolver") => {
                2.0 * read(0) * from_end(0, 0).min(from_end(0, 1))
            }
            _ => call.maths_function().map_or(0.0, |op| written * element_flops(op)),
        },
        OpKind::BatchNormInference(_) | OpKind::BatchNormTraining(_) | OpKind::BatchNormGrad(_) => 8.0 * written,
        OpKind::Rng(_) | OpKind::RngBitGenerator(_) => {
            32.0 * function.results(op).map(|result| elements(function, result)).sum::<f64>()
        }
        OpKind::AllReduce(_) | OpKind::ReduceScatter(_) => read(0) * body(),
        OpKind::Iota(_) | OpKind::Broadcasting(_) | OpKind::UniformQuantize(_) | OpKind::UniformDequantize(_) => {
            written
        }
        _ if kind.has(Trait::Elementwise) => written,
        _ => 0.0,
    };
    let is_complex = function.ty(result).as_tensor().is_some_and(|ty| ty.element().is_complex());
    if is_complex { 4.0 * real_flops } else { real_flops }
}

/// One run of a region on single elements.
fn scalar_flops(function: &Function, region: Region) -> f64 {
    function.ops(region).map(|op| flops(function, op)).sum()
}
