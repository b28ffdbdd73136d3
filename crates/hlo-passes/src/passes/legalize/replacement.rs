//! An op that is being replaced, and the arithmetic on sizes that its replacement may need.

use std::ops::{Deref, DerefMut};

use hlo_ir::ops::{
    Concatenate, Direction, DynamicBroadcastInDim, DynamicIota, DynamicReshape, DynamicSlice, GetDimensionSize, Iota,
    Slice, TensorCast,
};
use hlo_ir::{
    Builder, DYNAMIC, ElementType, Elementwise, Function, Literal, NewOp, Op, OpKind, Region, Scalar, TensorType, Type,
    Value,
};

use super::Result;

/// Far above any real rank. A shape takes some ops for each axis.
const MAX_RANK: i64 = 1 << 10;
/// Bounds the cost of looking through casts, so that a long chain of them stays linear.
const MAX_CASTS: usize = 16;

pub(super) struct Replacement<'a> {
    pub builder: Builder<'a>,
    pub op: Op,
}

impl<'a> Deref for Replacement<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Replacement<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Replacement<'a> {
    pub fn new(function: &'a mut Function, op: Op) -> Self {
        Self { builder: Builder::before(function, op), op }
    }

    /// The same, where ops go to the end of `region`.
    pub fn inside(&mut self, region: Region) -> Replacement<'_> {
        Replacement { builder: self.builder.inside(region), op: self.op }
    }

    /// The operands of the op, from before any casts that made their types say less.
    pub fn operands(&self) -> Vec<Value> {
        let function = &*self.function;
        let source = |value: &Value| {
            let cast = function.defining_op(*value).filter(|op| matches!(function.kind(*op), OpKind::TensorCast(_)))?;
            let is_exact = function.ty(*value).as_static_tensor().is_some();
            Some(function.operands(cast)[0]).filter(|source| !is_exact && function.ty(*source).as_tensor().is_some())
        };
        let earliest = |value: &Value| std::iter::successors(Some(*value), source).take(MAX_CASTS).last();
        function.operands(self.op).iter().filter_map(earliest).collect()
    }

    pub fn result_type(&self) -> Result<TensorType> {
        self.ty(self.function.result(self.op))
    }

    /// Erases the op, whose uses get `values` in the types that they expect.
    pub fn replace(&mut self, values: &[Value]) -> Result<()> {
        let types = self.function.types(&Vec::from_iter(self.function.results(self.op)));
        let values = values.iter().zip(types).map(|(value, ty)| self.cast(*value, ty)).collect::<Result<Vec<_>>>()?;
        self.builder.function.replace_op(self.op, values);
        Ok(())
    }

    pub fn cast(&mut self, value: Value, ty: Type) -> Result<Value> {
        if *self.function.ty(value) == ty {
            return Ok(value);
        }
        Ok(self.insert(NewOp::new(TensorCast {}, &[value], [ty]))?[0])
    }

    pub fn size(&mut self, size: i64) -> Result<Value> {
        self.constant(Scalar::from(size))
    }

    /// `number` in each place of `model`.
    pub fn like(&mut self, model: Value, number: i128) -> Result<Value> {
        self.filled_like(model, Scalar::from_int(self.ty(model)?.element(), number))
    }

    pub fn filled_like(&mut self, model: Value, number: Scalar) -> Result<Value> {
        let ty = self.ty(model)?;
        if ty.is_static() {
            return self.splat(ty.shape(), number);
        }
        let (number, shape) = (self.constant(number)?, self.shape_of(model)?);
        self.broadcast_to(number, &[], shape, ty.shape())
    }

    /// Like [`Builder::broadcast`], to the sizes in the vector `shape`, of which `known` has the static ones.
    pub fn broadcast_to(&mut self, value: Value, axes: &[usize], shape: Value, known: &[i64]) -> Result<Value> {
        let broadcast_dimensions = axes.to_vec();
        let kind = DynamicBroadcastInDim {
            broadcast_dimensions,
            known_expanding_dimensions: None,
            known_nonexpanding_dimensions: None,
        };
        let ty = self.ty(value)?.with_shape(known.iter().copied());
        self.write(kind, &[value, shape], Some(ty))
    }

    /// `sizes` are read only if `ty` is dynamic.
    pub fn iota(&mut self, iota_dimension: usize, sizes: &[Value], ty: TensorType) -> Result<Value> {
        if ty.is_static() {
            return self.write(Iota { iota_dimension }, &[], Some(ty));
        }
        self.vector(sizes).and_then(|shape| self.write(DynamicIota { iota_dimension }, &[shape], Some(ty)))
    }

    pub fn shape_of(&mut self, tensor: Value) -> Result<Value> {
        self.sizes_of(tensor).and_then(|sizes| self.vector(&sizes))
    }

    /// Replaces the op with one that has its result types, regions and other attributes.
    pub fn become_op(&mut self, kind: OpKind, operands: &[Value]) -> Result<()> {
        let (function, op) = (&mut *self.builder.function, self.op);
        let mut new = NewOp::new(kind, operands, function.types(&Vec::from_iter(function.results(op))))
            .at(function.op_location(op));
        (new.regions, new.attributes) = (function.take_regions(op), function.op_attributes(op).clone());
        let new = function.insert(self.builder.position, new);
        self.replace(&Vec::from_iter(self.function.results(new)))
    }

    /// `values` joined by `op`, or `identity` if there are none.
    pub fn fold(&mut self, op: Elementwise, values: &[Value], identity: impl Into<Scalar>) -> Result<Value> {
        let Some((first, others)) = values.split_first() else { return self.constant(identity.into()) };
        others.iter().try_fold(*first, |so_far, value| self.apply(op, &[so_far, *value]))
    }

    pub fn compare_with(&mut self, direction: Direction, value: Value, number: i128) -> Result<Value> {
        self.like(value, number).and_then(|number| self.compare(direction, value, number))
    }

    /// The size of each axis of a tensor.
    pub fn sizes_of(&mut self, tensor: Value) -> Result<Vec<Value>> {
        let ty = self.ty(tensor)?;
        let size = |(dimension, size): (usize, &i64)| match *size {
            DYNAMIC => {
                let size = self.write(GetDimensionSize { dimension }, &[tensor], None)?;
                self.convert(size, ElementType::I64)
            }
            size => self.size(size),
        };
        ty.shape().iter().enumerate().map(size).collect()
    }

    /// The elements of a vector of sizes.
    pub fn extents(&mut self, shape: Value) -> Result<Vec<Value>> {
        let &[rank @ 0..=MAX_RANK] = self.ty(shape)?.shape() else {
            return Err("takes a shape whose rank is not known".into());
        };
        let shape = self.convert(shape, ElementType::I64)?;
        let extent = |axis: i64| {
            let slice = Slice { start_indices: vec![axis], limit_indices: vec![axis + 1], strides: vec![1] };
            self.write(slice, &[shape], None).and_then(|extent| self.reshape(extent, &[]))
        };
        (0..rank).map(extent).collect()
    }

    /// The scalars, end to end.
    pub fn vector(&mut self, scalars: &[Value]) -> Result<Value> {
        if scalars.is_empty() {
            return self.constant(Literal::splat(&[0], 0.into()).expect("the shape is static"));
        }
        let pieces = scalars.iter().map(|scalar| self.reshape(*scalar, &[1])).collect::<Result<Vec<_>>>()?;
        self.write(Concatenate { dimension: 0 }, &pieces, None)
    }

    pub fn element_at(&mut self, tensor: Value, index: &[Value]) -> Result<Value> {
        if index.is_empty() {
            return Ok(tensor);
        }
        let slice =
            self.write(DynamicSlice { slice_sizes: vec![1; index.len()] }, &[&[tensor], index].concat(), None)?;
        self.reshape(slice, &[])
    }

    /// `value` in the type `ty`, whose axes have these `sizes`.
    pub fn reshape_to(&mut self, value: Value, sizes: &[Value], ty: TensorType) -> Result<Value> {
        if ty.is_static() && self.ty(value)?.is_static() {
            return self.reshape(value, ty.shape());
        }
        let shape = self.vector(sizes)?;
        self.write(DynamicReshape {}, &[value, shape], Some(ty))
    }

    /// The value of a constant integer.
    pub fn known(&self, value: Value) -> Option<i64> {
        hlo_analysis::uniform_constant(self.function, value)?.to_int().try_into().ok()
    }
}
