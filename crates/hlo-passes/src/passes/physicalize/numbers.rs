//! The ops that turn a quantized tensor's integers into the numbers they stand for, and back.
//!
//! They round where the specification does, so they give the interpreter's bits.

use hlo_ir::ElementType::{self, F32, F64, I32, I64};
use hlo_ir::ops::{BroadcastInDim, Concatenate, Constant, DynamicBroadcastInDim, GetDimensionSize, Reshape};
use hlo_ir::{
    Elementwise, Function, Levels, Literal, NewOp, Op, OpKind, Position, Quantization, Scalar, TensorType, Type, Value,
};

use super::physical;

/// Inserts ops that help `op`, at its location.
pub struct Writer<'a> {
    pub function: &'a mut Function,
    pub op: Op,
    pub before: Op,
}

impl Writer<'_> {
    /// `(stored - zero_point) * scale`, or `stored` itself where `ty` is not quantized.
    pub fn dequantize(&mut self, stored: Value, ty: &Type) -> Value {
        let Some((quantization, expressed)) = ty.quantization().zip(ty.expressed_tensor()) else { return stored };
        let (real, bits) = (expressed.element(), quantization.storage.bits());
        let mut steps = stored;
        if has_zero_points(quantization) {
            let exact = [real, I32].into_iter().find(|element| holds_all_up_to(*element, 1 << bits)).unwrap_or(I64);
            steps = self.convert(steps, exact);
            steps = self.apply(Elementwise::Subtract, steps, quantization, zero_point);
        }
        steps = self.convert(steps, real);
        self.apply(Elementwise::Multiply, steps, quantization, scale)
    }

    /// The integers of `ty` that are nearest to `numbers`, or `numbers` itself where `ty` is not quantized.
    pub fn quantize(&mut self, numbers: Value, ty: &Type) -> Value {
        let Some(quantization) = ty.quantization() else { return numbers };
        let mut steps = self.apply(Elementwise::Divide, numbers, quantization, scale);
        if has_zero_points(quantization) {
            steps = self.apply(Elementwise::Add, steps, quantization, zero_point);
        }
        steps = self.write(Elementwise::RoundNearestEven, &[steps], self.ty(steps));
        // The specification does not say what converting a float out of range gives.
        let (min, max) = quantization.limits;
        let size = i128::from(min).abs().max(max.into());
        let exact = [self.ty(steps).element(), F32].into_iter().find(|element| holds_all_up_to(*element, size));
        steps = self.convert(steps, exact.unwrap_or(F64));
        steps = self.clamp(steps, quantization);
        let stored = self.write(Elementwise::Convert, &[steps], physical(ty));
        // NaN has become zero.
        if (min..=max).contains(&0) { stored } else { self.clamp(stored, quantization) }
    }

    pub fn write(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: impl Into<Type>) -> Value {
        let new = NewOp::new(kind, operands, [ty.into()]).at(self.function.op_location(self.op));
        self.function.insert_value(Position::Before(self.before), new)
    }

    fn ty(&self, value: Value) -> TensorType {
        self.function.ty(value).expressed_tensor().expect("only tensors are quantized").clone()
    }

    fn convert(&mut self, value: Value, element: ElementType) -> Value {
        let ty = self.ty(value);
        if ty.element() == element {
            return value;
        }
        self.write(Elementwise::Convert, &[value], ty.with_element(element))
    }

    fn clamp(&mut self, value: Value, Quantization { limits, .. }: &Quantization) -> Value {
        let element = self.ty(value).element();
        let [min, max] =
            [limits.0, limits.1].map(|limit| self.constant(Scalar::from_int(element, limit.into()).into()));
        self.write(Elementwise::Clamp, &[min, value, max], self.function.ty(value).clone())
    }

    /// Combines each element of `value` with a `part` of its levels.
    fn apply(&mut self, op: Elementwise, value: Value, quantization: &Quantization, part: Part) -> Value {
        let ty = self.ty(value);
        let parts = quantization.levels.iter().map(|levels| part(levels, ty.element()));
        let vector = ty.with_shape(quantization.axis.map(|_| quantization.levels.len() as i64));
        let vector = self.constant(Literal::from_elements(vector, parts).expect("each position has its levels"));
        let spread = self.spread(vector, Vec::from_iter(quantization.axis), value);
        self.write(op, &[value, spread], ty)
    }

    /// `vector` lies along these axes, and is repeated to the shape of `like`.
    fn spread(&mut self, vector: Value, broadcast_dimensions: Vec<usize>, like: Value) -> Value {
        let ty = self.ty(like);
        if ty.rank() == 0 {
            return vector;
        } else if ty.is_static() {
            return self.write(BroadcastInDim { broadcast_dimensions }, &[vector], ty);
        }
        let size = |dimension| {
            let size = self.write(GetDimensionSize { dimension }, &[like], TensorType::scalar(I32));
            self.write(Reshape {}, &[size], TensorType::new([1], I32))
        };
        let sizes = Vec::from_iter((0..ty.rank()).map(size));
        let shape = self.write(Concatenate { dimension: 0 }, &sizes, TensorType::new([ty.rank() as i64], I32));
        let broadcast = DynamicBroadcastInDim {
            broadcast_dimensions,
            known_expanding_dimensions: None,
            known_nonexpanding_dimensions: None,
        };
        self.write(broadcast, &[vector, shape], ty)
    }

    fn constant(&mut self, value: Literal) -> Value {
        let ty = value.ty().clone();
        self.write(Constant { value }, &[], ty)
    }
}

type Part = fn(&Levels, ElementType) -> Scalar;

fn scale(levels: &Levels, element: ElementType) -> Scalar {
    levels.scale.convert(element)
}

fn zero_point(levels: &Levels, element: ElementType) -> Scalar {
    Scalar::from_int(element, levels.zero_point.into())
}

fn has_zero_points(quantization: &Quantization) -> bool {
    quantization.levels.iter().any(|levels| levels.zero_point != 0)
}

/// Whether every integer from `-size` to `size` is a value of `element`.
fn holds_all_up_to(element: ElementType, size: i128) -> bool {
    match element.float_format() {
        Some(format) => size <= 2 << format.mantissa_bits && size as f64 <= format.largest_finite(),
        None => element.integer_bounds().is_some_and(|(_, max)| size <= max),
    }
}
