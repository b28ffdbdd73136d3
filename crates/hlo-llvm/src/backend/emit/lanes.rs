//! Moving values between the lanes of vectors.

use hlo_kernel::ir::{Binary, Prim, Type};
use inkwell::types::VectorType;
use inkwell::values::IntValue;

use super::{Emitter, Value, built, scalar};

impl<'c> Emitter<'_, 'c> {
    pub(super) fn lane_numbers(&self, numbers: impl Iterator<Item = u32>) -> Value<'c> {
        let numbers: Vec<_> = numbers.map(|number| self.lane_number(number)).collect();
        let ty = Type { prim: Prim::U32, lanes: numbers.len() as u32 };
        Value {
            raw: if let [only] = numbers[..] { only.into() } else { VectorType::const_vector(&numbers).into() },
            ty,
        }
    }

    pub(super) fn splat(&self, value: Value<'c>, lanes: u32) -> Value<'c> {
        let first = self.insert(self.poison(Type { lanes, ..value.ty }), value, 0);
        self.shuffle(first, first, (0..lanes).map(|_| 0))
    }

    pub(super) fn extract(&self, vector: Value<'c>, first: u32, lanes: u32) -> Value<'c> {
        if lanes == vector.ty.lanes {
            return vector;
        }
        if lanes > 1 {
            return self.shuffle(vector, vector, first..first + lanes);
        }
        let raw = self.builder.build_extract_element(vector.raw.into_vector_value(), self.lane_number(first), "");
        Value { raw: built(raw), ty: scalar(vector.ty.prim) }
    }

    pub(super) fn pack(&self, parts: &[Value<'c>]) -> Value<'c> {
        if let [only] = parts {
            return *only;
        }
        let lanes = parts.iter().map(|part| part.ty.lanes).sum();
        let (mut whole, mut start) = (self.poison(Type { lanes, ..parts[0].ty }), 0);
        for &part in parts {
            let place = start..start + part.ty.lanes;
            whole = if part.ty.lanes == 1 {
                self.insert(whole, part, start)
            } else {
                let padded = self.shuffle(part, self.poison(part.ty), (0..lanes).map(|lane| lane.min(part.ty.lanes)));
                let source = |lane| if place.contains(&lane) { lanes + lane - start } else { lane };
                self.shuffle(whole, padded, (0..lanes).map(source))
            };
            start = place.end;
        }
        whole
    }

    pub(super) fn part(&self, complex: Value<'c>, is_imaginary: bool) -> Value<'c> {
        let (lanes, first) = (complex.ty.lanes, u32::from(is_imaginary));
        let parts = self.regroup(complex, Type { prim: complex.ty.prim.part(), lanes: 2 * lanes });
        if lanes == 1 {
            self.extract(parts, first, 1)
        } else {
            self.shuffle(parts, parts, (first..2 * lanes).step_by(2))
        }
    }

    pub(super) fn interleave(&self, real: Value<'c>, imaginary: Value<'c>, complex: Type) -> Value<'c> {
        let sources = (0..complex.lanes).flat_map(|lane| [lane, complex.lanes + lane]);
        let parts =
            if complex.lanes == 1 { self.pack(&[real, imaginary]) } else { self.shuffle(real, imaginary, sources) };
        self.regroup(parts, complex)
    }

    /// The same bits, in another number of lanes.
    pub(super) fn regroup(&self, value: Value<'c>, ty: Type) -> Value<'c> {
        Value { raw: built(self.builder.build_bit_cast(value.raw, self.llvm_type(ty), "")), ty }
    }

    pub(super) fn any(&self, mask: Value<'c>) -> Value<'c> {
        // Each lane has a register of its own on a GPU, where the reduction would first pack them into an integer.
        if self.machine.is_gpu() {
            let lanes = (0..mask.ty.lanes).map(|lane| self.extract(mask, lane, 1));
            return lanes.reduce(|a, b| self.binary(Binary::Or, a, b)).expect("a value has a lane");
        }
        Value { ty: scalar(Prim::Bool), ..self.overloaded("llvm.vector.reduce.or", &[mask]) }
    }

    fn lane_number(&self, number: u32) -> IntValue<'c> {
        self.context.i32_type().const_int(number.into(), false)
    }

    fn poison(&self, ty: Type) -> Value<'c> {
        Value { raw: self.llvm_type(ty).into_vector_type().get_poison().into(), ty }
    }

    fn insert(&self, vector: Value<'c>, value: Value<'c>, lane: u32) -> Value<'c> {
        let raw =
            self.builder.build_insert_element(vector.raw.into_vector_value(), value.raw, self.lane_number(lane), "");
        Value { raw: built(raw).into(), ..vector }
    }

    /// `sources` count through the lanes of `a` and on through those of `b`.
    pub(super) fn shuffle(&self, a: Value<'c>, b: Value<'c>, sources: impl Iterator<Item = u32>) -> Value<'c> {
        let sources = self.lane_numbers(sources);
        let [left, right, mask] = [a, b, sources].map(|value| value.raw.into_vector_value());
        let raw = built(self.builder.build_shuffle_vector(left, right, mask, "")).into();
        Value { raw, ty: Type { lanes: sources.ty.lanes, ..a.ty } }
    }
}
