//! Conversions, with integer arithmetic for the 16-bit floats that the processor lacks.

use std::cmp::Ordering;

use hlo_kernel::ir::Binary::{self, Add, And, Mul, Or, Shl, Shr, Sub};
use hlo_kernel::ir::{Prim, Relation, Type};
use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode as Opcode;

use super::{Emitter, Value, built, with_lanes};
use crate::backend::processor::Machine;

const F32_INFINITY: u32 = f32::INFINITY.to_bits();
/// The difference between the exponent biases of `f32` and `f16`, in place in an `f32`.
const F16_REBIAS: u32 = (127 - 15) << 23;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn convert(&self, value: Value<'c>, to: Prim) -> Value<'c> {
        let from = value.ty.prim;
        let opcode = match (from.is_float(), to.is_float(), from.bits().cmp(&to.bits())) {
            _ if from.is_narrow_float() => return self.widen(value),
            _ if to.is_narrow_float() => return self.narrow(self.convert(value, Prim::F32), to),
            (true, false, _) if to.is_signed() => Opcode::FPToSI,
            (true, false, _) => Opcode::FPToUI,
            _ if self.machine.is_gpu() && from.bits() == 8 && to == Prim::F32 => return self.f32_of_byte(value),
            (false, true, _) if from.is_signed() => Opcode::SIToFP,
            (false, true, _) => Opcode::UIToFP,
            (_, _, Ordering::Equal) => Opcode::BitCast,
            (true, true, Ordering::Less) => Opcode::FPExt,
            (true, true, Ordering::Greater) => Opcode::FPTrunc,
            (false, false, Ordering::Less) if from.is_signed() => Opcode::SExt,
            (false, false, Ordering::Less) => Opcode::ZExt,
            (false, false, Ordering::Greater) => Opcode::Trunc,
        };
        self.cast(opcode, value, to)
    }

    /// LLVM's own type for a 16-bit float, if the machine converts it exactly. Otherwise LLVM would call a function
    /// that libgcc may lack, or use an x86 instruction that flushes subnormals.
    pub(super) fn native(&self, ty: Type) -> Option<BasicTypeEnum<'c>> {
        let lane = match (self.machine, ty.prim) {
            (Machine::Gpu(arch), Prim::BF16) => arch.has_bf16().then(|| self.context.bf16_type())?,
            (Machine::Gpu(_), _) => self.context.f16_type(),
            (Machine::Host(processor), Prim::F16) if processor.has("f16c") => self.context.f16_type(),
            (Machine::Host(_), _) => return None,
        };
        Some(with_lanes(lane.into(), ty.lanes))
    }

    fn widen(&self, value: Value<'c>) -> Value<'c> {
        // A shift is the best way to widen bf16 on every machine.
        if let (Prim::F16, Some(native)) = (value.ty.prim, self.native(value.ty)) {
            let raw = built(self.builder.build_bit_cast(value.raw, native, ""));
            return self.cast(Opcode::FPExt, Value { raw, ..value }, Prim::F32);
        }
        let bits = self.cast(Opcode::ZExt, value, Prim::U32);
        let wide = if value.ty.prim == Prim::BF16 { self.with(Shl, bits, 16) } else { self.f32_bits_of_f16(bits) };
        self.bitcast(wide, Prim::F32)
    }

    fn narrow(&self, value: Value<'c>, prim: Prim) -> Value<'c> {
        if let Some(native) = self.native(Type { prim, ..value.ty }) {
            let raw = built(self.builder.build_cast(Opcode::FPTrunc, value.raw, native, ""));
            return self.bitcast(Value { raw, ..value }, prim);
        }
        let bits = if prim == Prim::BF16 { self.bf16_bits(value) } else { self.f16_bits(value) };
        self.cast(Opcode::Trunc, bits, prim)
    }

    /// A GPU converts at an eighth of the rate at which it adds. The last place of 2^23 is one.
    fn f32_of_byte(&self, value: Value<'c>) -> Value<'c> {
        let lifted_zero = ((1 << 23) as f32).to_bits() | if value.ty.prim.is_signed() { 0x80 } else { 0 };
        let lifted = self.with(Binary::Xor, self.cast(Opcode::ZExt, value, Prim::U32), lifted_zero);
        self.with(Sub, self.bitcast(lifted, Prim::F32), lifted_zero)
    }

    fn bf16_bits(&self, value: Value<'c>) -> Value<'c> {
        let bits = self.bitcast(value, Prim::U32);
        let quiet_nan = self.with(Or, bits, 0x40_0000);
        let is_nan = self.compare(Relation::Ne, value, value);
        self.with(Shr, self.select(is_nan, quiet_nan, self.round_at(bits, 16)), 16)
    }

    fn f16_bits(&self, value: Value<'c>) -> Value<'c> {
        let bits = self.bitcast(value, Prim::U32);
        let magnitude = self.with(And, bits, 0x7fff_ffff);
        // The last place of 0.5 is that of a subnormal f16, so the addition does the rounding.
        let half = 0.5f32.to_bits();
        let shifted = self.with(Add, self.bitcast(magnitude, Prim::F32), half);
        let subnormal = self.with(Sub, self.bitcast(shifted, Prim::U32), half);
        let normal = self.with(Shr, self.round_at(self.with(Sub, magnitude, F16_REBIAS), 13), 13);
        let finite = self.with(Binary::Min, normal, 0x7c00);
        let number = self.select(self.is_below(magnitude, F16_REBIAS + (1 << 23)), subnormal, finite);
        let unsigned = self.select(self.is_below(magnitude, F32_INFINITY + 1), number, self.constant(bits.ty, 0x7e00));
        self.binary(Or, unsigned, self.with(And, self.with(Shr, bits, 16), 0x8000))
    }

    fn f32_bits_of_f16(&self, bits: Value<'c>) -> Value<'c> {
        let magnitude = self.with(Shl, self.with(And, bits, 0x7fff), 13);
        let scaled = self.with(Mul, self.bitcast(magnitude, Prim::F32), 1f32.to_bits() + F16_REBIAS);
        let is_finite = self.is_below(magnitude, 0x7c00 << 13);
        let unsigned = self.select(is_finite, self.bitcast(scaled, Prim::U32), self.with(Or, magnitude, F32_INFINITY));
        self.binary(Or, unsigned, self.with(Shl, self.with(And, bits, 0x8000), 16))
    }

    /// Adds what makes a shift right by `place` round to nearest, ties to even.
    fn round_at(&self, bits: Value<'c>, place: u32) -> Value<'c> {
        let is_odd = self.with(And, self.with(Shr, bits, place), 1);
        self.binary(Add, self.with(Add, bits, (1 << (place - 1)) - 1), is_odd)
    }

    fn with(&self, op: Binary, value: Value<'c>, bits: u32) -> Value<'c> {
        self.binary(op, value, self.constant(value.ty, bits.into()))
    }

    fn is_below(&self, value: Value<'c>, limit: u32) -> Value<'c> {
        self.compare(Relation::Lt, value, self.constant(value.ty, limit.into()))
    }
}
