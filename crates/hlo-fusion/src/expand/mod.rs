//! Ops that are written out in simpler ones before fusion, which then finds their schedule.

mod batch_norm;
mod convolution;
mod phases;
mod wider;

use hlo_ir::ops::{BroadcastInDim, Constant, Reduce, Return, asks_for_accuracy};
use hlo_ir::{ElementType, Elementwise, Function, Literal, NewOp, Op, OpKind, Position, Scalar, TensorType, Value};

use crate::legality::is_compiled_type;

/// Replaces `op` if it has an expansion.
pub(crate) fn expand(function: &mut Function, op: Op) {
    let expansion = match function.kind(op) {
        OpKind::BatchNormInference(_) | OpKind::BatchNormTraining(_) | OpKind::BatchNormGrad(_) => batch_norm::expand,
        OpKind::Elementwise(_) if asks_for_accuracy(function.op_attributes(op)) => wider::function,
        _ if function.wider_product_element(op).is_some() => wider::product,
        OpKind::Convolution(_) => convolution::expand,
        _ => return,
    };
    if function.operands(op).iter().all(|operand| is_compiled_type(function.ty(*operand))) {
        expansion(Writer { function, op });
    }
}

/// Inserts ops before `op`, at its location.
struct Writer<'a> {
    function: &'a mut Function,
    op: Op,
}

impl Writer<'_> {
    fn ty(&self, value: Value) -> TensorType {
        self.function.tensor_type(value).clone()
    }

    fn insert(&mut self, new: NewOp) -> Value {
        self.function.insert_value(Position::Before(self.op), new.at(self.function.op_location(self.op)))
    }

    fn write(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: TensorType) -> Value {
        self.insert(NewOp::new(kind, operands, [ty.into()]))
    }

    fn apply(&mut self, op: Elementwise, operands: &[Value]) -> Value {
        self.write(op, operands, self.ty(operands[operands.len() - 1]))
    }

    fn convert(&mut self, value: Value, element: ElementType) -> Value {
        let ty = self.ty(value);
        if ty.element() == element {
            value
        } else {
            self.write(Elementwise::Convert, &[value], ty.with_element(element))
        }
    }

    fn splat(&mut self, shape: &[i64], element: Scalar) -> Value {
        let value = Literal::splat(shape, element).expect("compiled shapes are static");
        let ty = value.ty().clone();
        self.write(Constant { value }, &[], ty)
    }

    /// `value` has the `axes` of `shape`, and is repeated along the others.
    fn broadcast(&mut self, value: Value, axes: &[usize], shape: &[i64]) -> Value {
        let ty = self.ty(value).with_shape(shape.iter().copied());
        self.write(BroadcastInDim { broadcast_dimensions: axes.to_vec() }, &[value], ty)
    }

    fn reduce(&mut self, op: Elementwise, value: Value, initial: Scalar, axes: &[usize]) -> Value {
        let (ty, initial, body) = (self.ty(value), self.splat(&[], initial), self.function.new_region());
        let arguments = [(); 2].map(|()| self.function.add_argument(body, ty.with_shape([]).into()));
        let joined =
            self.function.insert_value(Position::EndOf(body), NewOp::new(op, &arguments, [ty.with_shape([]).into()]));
        self.function.insert(Position::EndOf(body), NewOp::new(Return {}, &[joined], []));
        let reduce = Reduce { dimensions: axes.to_vec() };
        let result = ty.with_shape(reduce.kept_axes(ty.rank()).into_iter().map(|axis| ty.dim(axis)));
        self.insert(NewOp { regions: vec![body], ..NewOp::new(reduce, &[value, initial], [result.into()]) })
    }
}
