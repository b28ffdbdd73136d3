//! The ops that change the type or the shape of a value.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use super::operand::{Operand, SealedOperand};
use super::record::{Op, Reduction};
use super::{DataType, Value};
use crate::{Result, TensorType};

impl<'d> Value<'d> {
    /// Its shape and element type, or the definition's first mistake.
    pub fn ty(self) -> Result<TensorType> {
        Ok(TensorType(self.definition.recording()?.types[self.id].clone()))
    }

    /// Its element type, or the definition's first mistake.
    pub fn data_type(self) -> Result<DataType> {
        Ok(DataType::of(self.ty()?.0.element()))
    }

    /// Converts as Rust's `as` does. Whatever is not zero is `true`, and a complex number gives its real part.
    #[track_caller]
    pub fn cast(self, data_type: DataType) -> Self {
        self.apply(Op::Cast(data_type))
    }

    /// `if_true` where these booleans are true, and `if_false` elsewhere.
    #[track_caller]
    pub fn select(self, if_true: impl Operand<'d>, if_false: impl Operand<'d>) -> Self {
        self.definition.record(Op::Select, &[self.argument(), if_true.argument(), if_false.argument()])
    }

    /// NumPy's `matmul`. The last two axes are a matrix, and those before them broadcast. A vector is a row on the left
    /// and a column on the right.
    #[track_caller]
    pub fn matmul(self, right: Self) -> Self {
        self.definition.record(Op::Matmul, &[self.argument(), right.argument()])
    }

    #[track_caller]
    pub(super) fn apply(self, op: Op) -> Self {
        self.definition.record(op, &[self.argument()])
    }
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident: $reduction:ident;)*) => {
        /// # Reductions
        ///
        /// Each removes `axes`, and [`expand_dims`](Self::expand_dims) with the same axes puts them back. Those of `f16`
        /// and `bf16` are computed in `f32`.
        impl Value<'_> {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(self, axes: &[isize]) -> Self {
                self.apply(Op::Reduce(Reduction::$reduction, axes.into()))
            }
        )*}
    };
}

reductions! {
    /// The sum.
    sum: Sum;
    /// The product.
    product: Product;
    /// The mean of floats or complex numbers.
    mean: Mean;
    /// The greatest element, or NaN if there is one. Of no elements, the least value of the type.
    max: Max;
    /// The least element, or NaN if there is one. Of no elements, the greatest value of the type.
    min: Min;
    /// Whether any of the booleans is true.
    any: Any;
    /// Whether all of the booleans are true.
    all: All;
}

/// # Shapes
impl<'d> Value<'d> {
    /// The same elements, in row-major order. The last `None` takes the size that is left, and any other keeps the size
    /// of the axis in its place: `[None, None, Some(12), Some(64)]` splits the last axis of a `?x?x768`.
    #[track_caller]
    pub fn reshape(self, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        self.apply(Op::Reshape(shape.into_iter().map(Into::into).collect()))
    }

    /// Repeats it along axes of size 1 and along added leading ones. `None` keeps a size.
    #[track_caller]
    pub fn broadcast_to(self, shape: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        self.apply(Op::BroadcastTo(shape.into_iter().map(Into::into).collect()))
    }

    /// Axis `i` of the result is `axes[i]`.
    #[track_caller]
    pub fn transpose(self, axes: &[isize]) -> Self {
        self.apply(Op::Transpose(axes.into()))
    }

    /// Adds axes of size 1, which are `axes` of the result.
    #[track_caller]
    pub fn expand_dims(self, axes: &[isize]) -> Self {
        self.apply(Op::ExpandDims(axes.into()))
    }

    /// Removes `axes`, which have size 1.
    #[track_caller]
    pub fn squeeze(self, axes: &[isize]) -> Self {
        self.apply(Op::Squeeze(axes.into()))
    }

    /// Reverses the order along `axes`.
    #[track_caller]
    pub fn flip(self, axes: &[isize]) -> Self {
        self.apply(Op::Flip(axes.into()))
    }

    /// The part of `axis` in `range`, which must lie within it. A negative index counts from the end.
    #[track_caller]
    pub fn slice(self, axis: isize, range: impl RangeBounds<isize>) -> Self {
        self.apply(Op::Slice { axis, range: (range.start_bound().cloned(), range.end_bound().cloned()), step: 1 })
    }

    /// The first element along `axis`, and each one that is a multiple of `step` after it.
    #[track_caller]
    pub fn step_by(self, axis: isize, step: usize) -> Self {
        self.apply(Op::Slice { axis, range: (Bound::Unbounded, Bound::Unbounded), step })
    }

    /// Lengthens `axis` at both ends, with copies of the scalar `fill`.
    #[track_caller]
    pub fn pad(self, axis: isize, before: usize, after: usize, fill: impl Operand<'d>) -> Self {
        self.definition.record(Op::Pad { axis, before, after }, &[self.argument(), fill.argument()])
    }

    /// This and then `others`, along `axis`. Their other sizes must be equal.
    #[track_caller]
    pub fn concatenate(self, axis: isize, others: &[Self]) -> Self {
        let parts = Vec::from_iter([self].iter().chain(others).map(|part| part.argument()));
        self.definition.record(Op::Concatenate(axis), &parts)
    }

    /// The size of `axis`, open or not, as an `i64` scalar.
    #[track_caller]
    pub fn size(self, axis: isize) -> Self {
        self.apply(Op::Size(axis))
    }

    /// The index of each element along `axis`, as `i64` in this shape.
    #[track_caller]
    pub fn indices(self, axis: isize) -> Self {
        self.apply(Op::Indices(axis))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty() {
            Ok(ty) => write!(f, "v{}: {ty}", self.id),
            Err(error) => write!(f, "no value, after {error}"),
        }
    }
}
