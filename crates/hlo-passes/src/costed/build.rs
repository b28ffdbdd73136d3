//! Common ops for a draft. Each gives its operand back where it would change nothing.

use hlo_ir::ops::{
    BroadcastInDim, Compare, Concatenate, Constant, Direction, DynamicSlice, DynamicUpdateSlice, Iota, Pad, Reduce,
    Reshape, Reverse, Transpose,
};
use hlo_ir::{ElementType, Elementwise, Literal, NewOp, Region, Scalar, TensorType, Value};

use super::Draft;
use crate::rules::Run;

impl Draft<'_> {
    pub fn splat(&mut self, shape: &[i64], element: Scalar) -> Value {
        let value = Literal::splat(shape, element).expect("the shape is that of a static tensor");
        self.insert(Constant { value }, &[], TensorType::new(shape.iter().copied(), element.ty()))
    }

    /// `number` in the type of `like`.
    pub fn splat_like(&mut self, like: Value, number: i128) -> Value {
        let ty = self.ty(like);
        self.splat(ty.shape(), Scalar::from_int(ty.element(), number))
    }

    pub fn iota(&mut self, ty: TensorType, iota_dimension: usize) -> Value {
        self.insert(Iota { iota_dimension }, &[], ty)
    }

    /// An op whose result has the type of its last operand.
    pub fn elementwise(&mut self, op: Elementwise, operands: &[Value]) -> Value {
        self.insert(op, operands, self.ty(operands[operands.len() - 1]))
    }

    pub fn compare(&mut self, comparison_direction: Direction, a: Value, b: Value) -> Value {
        let ty = self.ty(a).with_element(ElementType::Bool);
        self.insert(Compare { comparison_direction, compare_type: None }, &[a, b], ty)
    }

    pub fn convert(&mut self, value: Value, element: ElementType) -> Value {
        let ty = self.ty(value);
        if ty.element() == element {
            value
        } else {
            self.insert(Elementwise::Convert, &[value], ty.with_element(element))
        }
    }

    pub fn reshape(&mut self, value: Value, shape: &[i64]) -> Value {
        let ty = self.ty(value);
        if ty.shape() == shape {
            value
        } else {
            self.insert(Reshape {}, &[value], ty.with_shape(shape.iter().copied()))
        }
    }

    /// Result axis `i` is axis `permutation[i]` of `value`.
    pub fn transpose(&mut self, value: Value, permutation: &[usize]) -> Value {
        if permutation.is_sorted() {
            return value;
        }
        let ty = self.ty(value);
        let result = ty.with_shape(permutation.iter().map(|axis| ty.dim(*axis)));
        self.insert(Transpose { permutation: permutation.to_vec() }, &[value], result)
    }

    /// Axis `i` of `value` becomes axis `axes[i]` of `shape`.
    pub fn broadcast(&mut self, value: Value, axes: &[usize], shape: &[i64]) -> Value {
        let ty = self.ty(value);
        if ty.shape() == shape && axes.is_sorted() {
            return value;
        }
        let result = ty.with_shape(shape.iter().copied());
        self.insert(BroadcastInDim { broadcast_dimensions: axes.to_vec() }, &[value], result)
    }

    pub fn reverse(&mut self, value: Value, axes: &[usize]) -> Value {
        if axes.is_empty() {
            value
        } else {
            self.insert(Reverse { dimensions: axes.to_vec() }, &[value], self.ty(value))
        }
    }

    pub fn slice(&mut self, value: Value, runs: &[Run]) -> Value {
        let whole = self.ty(value);
        let ty = whole.with_shape(runs.iter().map(|run| run.count));
        if ty == whole { value } else { self.insert(Run::slice(runs), &[value], ty) }
    }

    /// Slices one axis.
    pub fn slice_along(&mut self, value: Value, axis: usize, run: Run) -> Value {
        let mut runs = Vec::from_iter(self.ty(value).shape().iter().map(|size| Run::whole(*size)));
        runs[axis] = run;
        self.slice(value, &runs)
    }

    /// Puts zeros before and after one axis.
    pub fn pad_along(&mut self, value: Value, axis: usize, [low, high]: [i64; 2]) -> Value {
        if [low, high] == [0, 0] {
            return value;
        }
        let ty = self.ty(value);
        let on_axis = |amount: i64| Vec::from_iter((0..ty.rank()).map(|it| if it == axis { amount } else { 0 }));
        let pad =
            Pad { edge_padding_low: on_axis(low), edge_padding_high: on_axis(high), interior_padding: on_axis(0) };
        let result = ty.with_shape(ty.shape().iter().zip(on_axis(low + high)).map(|(size, added)| size + added));
        let zero = self.splat(&[], Scalar::zero(ty.element()));
        self.insert(pad, &[value, zero], result)
    }

    pub fn concatenate(&mut self, pieces: &[Value], dimension: usize) -> Value {
        if let [only] = pieces {
            return *only;
        }
        let mut shape = self.ty(pieces[0]).shape().to_vec();
        shape[dimension] = pieces.iter().map(|piece| self.ty(*piece).dim(dimension)).sum();
        self.insert(Concatenate { dimension }, pieces, self.ty(pieces[0]).with_shape(shape))
    }

    /// The body of a reduction or a scatter by `op`.
    pub fn combiner(&mut self, op: Elementwise, element: ElementType) -> Region {
        let scalar = TensorType::scalar(element);
        self.region(&[scalar.clone(), scalar], |draft, arguments| vec![draft.elementwise(op, arguments)])
    }

    /// `axes` are in order.
    pub fn sum(&mut self, value: Value, axes: &[usize]) -> Value {
        if axes.is_empty() {
            value
        } else {
            self.reduce(Elementwise::Add, Scalar::zero(self.ty(value).element()), value, axes)
        }
    }

    pub fn reduce(&mut self, op: Elementwise, initial: Scalar, value: Value, axes: &[usize]) -> Value {
        let (ty, reduce) = (self.ty(value), Reduce { dimensions: axes.to_vec() });
        let result = ty.with_shape(reduce.kept_axes(ty.rank()).iter().map(|axis| ty.dim(*axis)));
        let (initial, regions) = (self.splat(&[], initial), vec![self.combiner(op, ty.element())]);
        let op = self.insert_op(NewOp { regions, ..NewOp::new(reduce, &[value, initial], [result.into()]) });
        self.function().result(op)
    }

    pub fn dynamic_slice(&mut self, value: Value, starts: &[Value], sizes: &[i64]) -> Value {
        let ty = self.ty(value);
        if ty.shape() == sizes {
            return value;
        }
        self.insert(
            DynamicSlice { slice_sizes: sizes.to_vec() },
            &[&[value], starts].concat(),
            ty.with_shape(sizes.to_vec()),
        )
    }

    pub fn dynamic_update_slice(&mut self, value: Value, update: Value, starts: &[Value]) -> Value {
        let ty = self.ty(value);
        if ty == self.ty(update) {
            update
        } else {
            self.insert(DynamicUpdateSlice {}, &[&[value, update], starts].concat(), ty)
        }
    }
}
