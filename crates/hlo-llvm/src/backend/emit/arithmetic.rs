//! Operations that treat each lane alone.

use hlo_kernel::ir::{Binary, Prim, Relation, Type, Unary};
use inkwell::values::{BasicValueEnum as Raw, InstructionOpcode as Opcode};
use inkwell::{FloatPredicate, IntPredicate};

use super::{Emitter, Value, built, scalar};

impl<'c> Emitter<'_, 'c> {
    pub(super) fn unary(&self, op: Unary, a: Value<'c>) -> Value<'c> {
        let is_float = a.ty.prim.is_float();
        let without_poison = || [a, self.constant(scalar(Prim::Bool), 0)];
        match op {
            Unary::Neg if is_float => {
                let raw = match a.raw {
                    Raw::VectorValue(vector) => built(self.builder.build_float_neg(vector, "")).into(),
                    single => built(self.builder.build_float_neg(single.into_float_value(), "")).into(),
                };
                Value { raw, ..a }
            }
            Unary::Neg => self.binary(Binary::Sub, self.constant(a.ty, 0), a),
            Unary::Abs if is_float => self.overloaded("llvm.fabs", &[a]),
            Unary::Abs => self.overloaded("llvm.abs", &without_poison()),
            Unary::Not => self.binary(Binary::Xor, a, self.constant(a.ty, u64::MAX >> (64 - a.ty.prim.bits()))),
            Unary::CountOnes => self.overloaded("llvm.ctpop", &[a]),
            Unary::LeadingZeros => self.overloaded("llvm.ctlz", &without_poison()),
            Unary::Sqrt => self.overloaded("llvm.sqrt", &[a]),
            Unary::Approximate(approximation) => self.approximate(approximation, a),
            Unary::Floor => self.overloaded("llvm.floor", &[a]),
            Unary::Ceil => self.overloaded("llvm.ceil", &[a]),
            Unary::Trunc => self.overloaded("llvm.trunc", &[a]),
            Unary::RoundEven => self.overloaded("llvm.roundeven", &[a]),
        }
    }

    pub(super) fn add_dots(&self, [total, a, b]: [Value<'c>; 3]) -> Value<'c> {
        let (bits, all) = (32 * total.ty.lanes, [total, a, b]);
        let (name, operands) = match (a.ty.prim, bits) {
            (Prim::U8, _) => (format!("avx512.vpdpbusd.{bits}"), &all[..]),
            (Prim::BF16, _) => (format!("avx512bf16.dpbf16ps.{bits}"), &all[..]),
            (_, 128) => ("sse2.pmadd.wd".to_owned(), &all[1..]),
            (_, 256) => ("avx2.pmadd.wd".to_owned(), &all[1..]),
            _ => ("avx512.pmaddw.d.512".to_owned(), &all[1..]),
        };
        let callee = self.intrinsic(&format!("llvm.x86.{name}"), &[]);
        let cast = |(operand, parameter): (&Value<'c>, Raw<'c>)| {
            built(self.builder.build_bit_cast(operand.raw, parameter.get_type(), "")).into()
        };
        let operands = Vec::from_iter(operands.iter().zip(callee.get_params()).map(cast));
        let raw = built(self.builder.build_call(callee, &operands, "")).try_as_basic_value().unwrap_basic();
        if operands.len() == 3 {
            Value { raw, ..total }
        } else {
            self.binary(Binary::Add, total, Value { raw, ..total })
        }
    }

    pub(super) fn binary(&self, op: Binary, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let prim = a.ty.prim;
        if !prim.is_narrow_float() {
            return self.binary_as_held(op, a, b);
        }
        let Some(native) = self.native(a.ty).filter(|_| self.machine.is_gpu()) else {
            return self.convert(self.binary(op, self.convert(a, Prim::F32), self.convert(b, Prim::F32)), prim);
        };
        let [a, b] = [a, b].map(|it| Value { raw: built(self.builder.build_bit_cast(it.raw, native, "")), ..it });
        self.bitcast(self.binary_as_held(op, a, b), prim)
    }

    fn binary_as_held(&self, op: Binary, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let prim = a.ty.prim;
        let opcode = match op {
            Binary::Add => by_kind(prim, Opcode::FAdd, Opcode::Add, Opcode::Add),
            Binary::Sub => by_kind(prim, Opcode::FSub, Opcode::Sub, Opcode::Sub),
            Binary::Mul => by_kind(prim, Opcode::FMul, Opcode::Mul, Opcode::Mul),
            Binary::Div => by_kind(prim, Opcode::FDiv, Opcode::SDiv, Opcode::UDiv),
            Binary::Rem if prim.is_signed() => Opcode::SRem,
            Binary::Rem => Opcode::URem,
            Binary::Min => return self.overloaded(by_kind(prim, "llvm.minimum", "llvm.smin", "llvm.umin"), &[a, b]),
            Binary::Max => return self.overloaded(by_kind(prim, "llvm.maximum", "llvm.smax", "llvm.umax"), &[a, b]),
            Binary::And => Opcode::And,
            Binary::Or => Opcode::Or,
            Binary::Xor => Opcode::Xor,
            Binary::Shl => Opcode::Shl,
            Binary::Shr if prim.is_signed() => Opcode::AShr,
            Binary::Shr => Opcode::LShr,
        };
        Value { raw: built(self.builder.build_binop(opcode, a.raw, b.raw, "")), ty: a.ty }
    }

    pub(super) fn compare(&self, relation: Relation, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let (float, signed, unsigned) = match relation {
            Relation::Eq => (FloatPredicate::OEQ, IntPredicate::EQ, IntPredicate::EQ),
            Relation::Ne => (FloatPredicate::UNE, IntPredicate::NE, IntPredicate::NE),
            Relation::Lt => (FloatPredicate::OLT, IntPredicate::SLT, IntPredicate::ULT),
            Relation::Le => (FloatPredicate::OLE, IntPredicate::SLE, IntPredicate::ULE),
        };
        let (builder, int) = (&self.builder, if a.ty.prim.is_signed() { signed } else { unsigned });
        let raw = match (a.raw, b.raw) {
            (Raw::VectorValue(x), Raw::VectorValue(y)) if a.ty.prim.is_float() => {
                built(builder.build_float_compare(float, x, y, "")).into()
            }
            (Raw::VectorValue(x), Raw::VectorValue(y)) => built(builder.build_int_compare(int, x, y, "")).into(),
            (Raw::FloatValue(x), Raw::FloatValue(y)) => built(builder.build_float_compare(float, x, y, "")).into(),
            (x, y) => built(builder.build_int_compare(int, x.into_int_value(), y.into_int_value(), "")).into(),
        };
        Value { raw, ty: Type { prim: Prim::Bool, ..a.ty } }
    }

    pub(super) fn select(&self, condition: Value<'c>, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let raw = match condition.raw {
            Raw::VectorValue(mask) => self.builder.build_select(mask, a.raw, b.raw, ""),
            single => self.builder.build_select(single.into_int_value(), a.raw, b.raw, ""),
        };
        Value { raw: built(raw), ty: a.ty }
    }
}

fn by_kind<T>(prim: Prim, float: T, signed: T, unsigned: T) -> T {
    if prim.is_float() {
        float
    } else if prim.is_signed() {
        signed
    } else {
        unsigned
    }
}
