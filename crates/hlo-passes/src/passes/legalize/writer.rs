//! Writing the ops that take the place of one op. Each is checked as it is written.

use hlo_ir::ops::{
    Compare, Concatenate, Constant, ConstantLike, Direction, DynamicReshape, DynamicSlice, GetDimensionSize, Reshape,
    Site, Slice, TensorCast,
};
use hlo_ir::{
    Attribute, DYNAMIC, ElementType, Elementwise, Function, Literal, NewOp, Op, OpKind, Position, Scalar, TensorType,
    Type, Value,
};

use super::Result;

/// Far above any real rank. A shape takes some ops for each axis.
const MAX_RANK: i64 = 1 << 10;
/// Bounds the cost of looking through casts, so that a long chain of them stays linear.
const MAX_CASTS: usize = 16;

pub(super) struct Writer<'a> {
    pub function: &'a mut Function,
    pub op: Op,
    /// Where the next op goes.
    pub position: Position,
}

impl<'a> Writer<'a> {
    pub fn new(function: &'a mut Function, op: Op) -> Self {
        Self { function, op, position: Position::Before(op) }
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

    pub fn ty(&self, value: Value) -> Result<TensorType> {
        let ty = self.function.ty(value);
        ty.as_tensor().cloned().ok_or_else(|| format!("computes on a {ty}").into())
    }

    pub fn result_type(&self) -> Result<TensorType> {
        self.ty(self.function.result(self.op))
    }

    /// The results get the types that are inferred, for which those of `new` are a hint.
    pub fn insert(&mut self, mut new: NewOp) -> Result<Vec<Value>> {
        let site = Site {
            operands: self.function.types(&new.operands).into(),
            results: new.result_types.iter().cloned().collect(),
            regions: new.regions.iter().map(|region| self.function.region_type(*region)).collect(),
        };
        new.result_types = new.kind.infer(&site)?.into_iter().collect();
        let op = self.function.insert(self.position, new.at(self.function.op_location(self.op)));
        Ok(self.function.results(op).collect())
    }

    pub fn write(&mut self, kind: impl Into<OpKind>, operands: &[Value], hint: Option<TensorType>) -> Result<Value> {
        Ok(self.insert(NewOp::new(kind, operands, hint.map(Type::from)))?[0])
    }

    /// Erases the op, whose uses get `values` in the types that they expect.
    pub fn replace(&mut self, values: &[Value]) -> Result<()> {
        let types = self.function.types(&Vec::from_iter(self.function.results(self.op)));
        let values = values.iter().zip(types).map(|(value, ty)| self.cast(*value, ty)).collect::<Result<Vec<_>>>()?;
        self.function.replace_op(self.op, values);
        Ok(())
    }

    pub fn cast(&mut self, value: Value, ty: Type) -> Result<Value> {
        if *self.function.ty(value) == ty {
            return Ok(value);
        }
        Ok(self.insert(NewOp::new(TensorCast {}, &[value], [ty]))?[0])
    }

    pub fn constant(&mut self, value: impl Into<Literal>) -> Result<Value> {
        self.write(Constant { value: value.into() }, &[], None)
    }

    pub fn size(&mut self, size: i64) -> Result<Value> {
        self.constant(Scalar::from(size))
    }

    /// `number` in each place of `model`.
    pub fn like(&mut self, model: Value, number: i128) -> Result<Value> {
        let ty = self.ty(model)?;
        let number = Scalar::from_int(ty.element(), number);
        match Literal::splat(ty.shape(), number) {
            Some(splat) => self.constant(splat),
            None => self.write(ConstantLike { value: Attribute::Scalar(number) }, &[model], Some(ty)),
        }
    }

    pub fn apply(&mut self, op: Elementwise, operands: &[Value]) -> Result<Value> {
        self.write(op, operands, None)
    }

    /// `values` joined by `op`, or `identity` if there are none.
    pub fn fold(&mut self, op: Elementwise, values: &[Value], identity: impl Into<Scalar>) -> Result<Value> {
        let Some((first, others)) = values.split_first() else { return self.constant(identity.into()) };
        others.iter().try_fold(*first, |so_far, value| self.apply(op, &[so_far, *value]))
    }

    pub fn compare(&mut self, comparison_direction: Direction, lhs: Value, rhs: Value) -> Result<Value> {
        self.write(Compare { comparison_direction, compare_type: None }, &[lhs, rhs], None)
    }

    pub fn compare_with(&mut self, direction: Direction, value: Value, number: i128) -> Result<Value> {
        self.like(value, number).and_then(|number| self.compare(direction, value, number))
    }

    pub fn convert(&mut self, value: Value, element: ElementType) -> Result<Value> {
        let ty = self.ty(value)?;
        if ty.element() == element {
            return Ok(value);
        }
        self.write(Elementwise::Convert, &[value], Some(ty.with_element(element)))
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

    pub fn reshape(&mut self, value: Value, shape: &[i64]) -> Result<Value> {
        let ty = self.ty(value)?.with_shape(shape.iter().copied());
        self.write(Reshape {}, &[value], Some(ty))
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
