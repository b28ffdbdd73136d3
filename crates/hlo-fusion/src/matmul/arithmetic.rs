//! In which types a GPU multiplies and sums, and whether its tensor cores can.

use hlo_ir::ElementType::{self, BF16, F8E4M3FN, F8E5M2, F16, F32, I8, I32, U8, U32};
use hlo_ir::ops::{ComputeType, Precision};
use hlo_ir::{FpMode, Function, OpKind};
use hlo_target::{Machine, MatrixInstructions};

use crate::{Product, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arithmetic {
    /// The types in which the left factor and the right one are held. They have one size.
    pub factors: [ElementType; 2],
    /// A narrower integer result is the low bits of the sum, and a boolean one is whether it is not zero.
    pub accumulator: ElementType,
    /// If so, `F32` factors are rounded to tf32.
    pub is_on_tensor_cores: bool,
}

impl Arithmetic {
    /// `takes_fp8` is whether the tensor cores could read these factors as they lie, if they were 8-bit floats.
    pub(super) fn of(function: &Function, product: &Product, fp: FpMode, machine: &Machine, takes_fp8: bool) -> Self {
        let element = |value| function.tensor_type(value).element();
        let result = element(function.result(product.op));
        let operands = Side::BOTH.map(|side| element(function.operands(product.op)[product.operand(side)]));
        let all = |test: &dyn Fn(ElementType) -> bool| operands.into_iter().all(test);
        let on_tensor_cores = |factors, accumulator| Self { factors, accumulator, is_on_tensor_cores: true };
        // Each factor is first converted to the type of the result. bf16 holds every value of 8 bits.
        match result {
            _ if machine.matrix_instructions == MatrixInstructions::None => Self::in_registers(result),
            BF16 | F16 | F32 if takes_fp8 && all(&is_fp8) && allows_bits(function.kind(product.op), fp, 8) => {
                on_tensor_cores(operands, F32)
            }
            BF16 | F16 => on_tensor_cores([result; 2], F32),
            F32 if all(&|it| it == F16) => on_tensor_cores([F16; 2], F32),
            F32 if all(&|it| it == BF16 || it.bits() <= 8) => on_tensor_cores([BF16; 2], F32),
            F32 if allows_bits(function.kind(product.op), fp, 16) => on_tensor_cores([F32; 2], F32),
            _ if result.is_float() && result.bits() <= 8 && all(&|it| it == result) => on_tensor_cores([BF16; 2], F32),
            _ if result.is_integer() && result.bits() <= 32 && all(&|it| it.is_integer() && it.bits() <= 8) => {
                on_tensor_cores(operands.map(|it| if it == U8 { U8 } else { I8 }), I32)
            }
            _ => Self::in_registers(result),
        }
    }

    fn in_registers(result: ElementType) -> Self {
        let accumulator = match result.bits() {
            32.. => result,
            _ if result.is_float() => F32,
            _ => U32,
        };
        Self { factors: [accumulator; 2], accumulator, is_on_tensor_cores: false }
    }

    /// Whether the tensor cores sum only one K block, since they keep too few bits. Threads add those sums in f32.
    pub fn is_promoted(self) -> bool {
        is_fp8(self.factors[0])
    }

    pub fn factor_bytes(self) -> i64 {
        self.factors[0].bytes() as i64
    }
}

fn is_fp8(element: ElementType) -> bool {
    matches!(element, F8E4M3FN | F8E5M2)
}

/// Whether the product may be only as precise as tensor cores are for floats of so many `bits`, as tf32 is for 16.
/// An algorithm states the least precision. `HIGHEST` holds in every mode.
fn allows_bits(kind: &OpKind, fp: FpMode, bits: u32) -> bool {
    let (precisions, algorithm) = match kind {
        OpKind::DotGeneral(dot) => (&dot.precision_config, dot.algorithm.as_ref()),
        OpKind::Convolution(convolution) => (&convolution.precision_config, None),
        _ => return false,
    };
    let Some(algorithm) = algorithm else {
        return fp == FpMode::Fast && !precisions.iter().flatten().any(|it| *it == Precision::Highest);
    };
    let is_within = |ty: ComputeType, bits: u32| !matches!(ty, ComputeType::Float(float) if float.bits() > bits);
    [algorithm.lhs_component_count, algorithm.rhs_component_count, algorithm.num_primitive_operations] == [1; 3]
        && is_within(algorithm.lhs_precision_type, bits)
        && is_within(algorithm.rhs_precision_type, bits)
        && is_within(algorithm.accumulation_type, 32)
}
