//! The three batch normalization ops. Narrow floats are computed in `f32`.

use hlo_ir::Elementwise::{Add, Divide, Multiply, Rsqrt, Subtract};
use hlo_ir::{Builder, ElementType, Elementwise, Op, OpKind, Scalar, Value};

use super::Result;

pub(super) fn expand(builder: &mut Builder, op: Op) -> Result {
    let (kind, operands) = (builder.function.kind(op).clone(), builder.function.operands(op).to_vec());
    let (axis, epsilon) = match &kind {
        OpKind::BatchNormInference(op) => (op.feature_index, op.epsilon),
        OpKind::BatchNormTraining(op) => (op.feature_index, op.epsilon),
        OpKind::BatchNormGrad(op) => (op.feature_index, op.epsilon),
        _ => return Ok(()),
    };
    let ty = builder.ty(operands[0])?;
    let element = if ty.element() == ElementType::F64 { ElementType::F64 } else { ElementType::F32 };
    let operands: Vec<Value> =
        operands.iter().map(|operand| builder.convert(*operand, element)).collect::<Result<_>>()?;
    let mut batch = Batch { builder, shape: ty.shape(), axis, element, epsilon: epsilon.0.to_f64() };
    let results = match (kind, &operands[..]) {
        (OpKind::BatchNormGrad(_), &[x, scale, mean, variance, incoming]) => {
            batch.grad(x, scale, [mean, variance], incoming)?
        }
        (_, &[x, scale, offset, mean, variance]) => vec![batch.normalized(x, [scale, offset], [mean, variance])?],
        (_, &[x, scale, offset]) => {
            let [mean, variance] = batch.statistics(x)?;
            vec![batch.normalized(x, [scale, offset], [mean, variance])?, mean, variance]
        }
        _ => unreachable!("the verifier has counted the operands"),
    };
    let results: Vec<Value> =
        results.into_iter().map(|result| builder.convert(result, ty.element())).collect::<Result<_>>()?;
    builder.function.replace_op(op, results);
    Ok(())
}

struct Batch<'a, 'f> {
    builder: &'a mut Builder<'f>,
    shape: &'a [i64],
    axis: usize,
    element: ElementType,
    epsilon: f64,
}

impl Batch<'_, '_> {
    /// Applies `op` to each element of `x` and the number for its feature.
    fn by_feature(&mut self, op: Elementwise, x: Value, numbers: Value) -> Result<Value> {
        let numbers = self.builder.broadcast(numbers, &[self.axis], self.shape)?;
        self.builder.apply(op, &[x, numbers])
    }

    fn with_constant(&mut self, op: Elementwise, numbers: Value, constant: f64) -> Result<Value> {
        let constant = self.builder.splat(&[self.shape[self.axis]], Scalar::from_f64(self.element, constant))?;
        self.builder.apply(op, &[numbers, constant])
    }

    fn other_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(|axis| *axis != self.axis)
    }

    fn sums(&mut self, x: Value) -> Result<Value> {
        let axes: Vec<usize> = self.other_axes().collect();
        let zero = self.builder.constant(Scalar::zero(self.element))?;
        self.builder.reduce(Add, x, zero, &axes)
    }

    fn averaged(&mut self, sums: Value) -> Result<Value> {
        self.with_constant(Divide, sums, self.other_axes().map(|axis| self.shape[axis] as f64).product())
    }

    fn statistics(&mut self, x: Value) -> Result<[Value; 2]> {
        let sums = self.sums(x)?;
        let mean = self.averaged(sums)?;
        let centred = self.by_feature(Subtract, x, mean)?;
        let squares = self.builder.apply(Multiply, &[centred, centred])?;
        let sums = self.sums(squares)?;
        Ok([mean, self.averaged(sums)?])
    }

    /// `x` with no mean and unit variance, and the factor that gave it that.
    fn standardized(&mut self, x: Value, [mean, variance]: [Value; 2]) -> Result<(Value, Value)> {
        let variance = self.with_constant(Add, variance, self.epsilon)?;
        let (centred, factor) = (self.by_feature(Subtract, x, mean)?, self.builder.apply(Rsqrt, &[variance])?);
        Ok((self.by_feature(Multiply, centred, factor)?, factor))
    }

    fn normalized(&mut self, x: Value, [scale, offset]: [Value; 2], statistics: [Value; 2]) -> Result<Value> {
        let (standard, _) = self.standardized(x, statistics)?;
        let scaled = self.by_feature(Multiply, standard, scale)?;
        self.by_feature(Add, scaled, offset)
    }

    fn grad(&mut self, x: Value, scale: Value, statistics: [Value; 2], incoming: Value) -> Result<Vec<Value>> {
        let (standard, factor) = self.standardized(x, statistics)?;
        let weighted = self.builder.apply(Multiply, &[incoming, standard])?;
        let [of_offset, of_scale] = [self.sums(incoming)?, self.sums(weighted)?];
        let [shift, slope] = [self.averaged(of_offset)?, self.averaged(of_scale)?];
        let terms = [self.by_feature(Subtract, incoming, shift)?, self.by_feature(Multiply, standard, slope)?];
        let (direct, factor) = (self.builder.apply(Subtract, &terms)?, self.builder.apply(Multiply, &[scale, factor])?);
        Ok(vec![self.by_feature(Multiply, direct, factor)?, of_scale, of_offset])
    }
}
