//! Writes ops whose types are inferred, and so checked, by the op table.

use crate::ops::{BroadcastInDim, Compare, Constant, Direction, Reduce, Reshape, Return, Site, TypeError};
use crate::{
    ElementType, Elementwise, Function, Literal, Location, NewOp, Op, OpKind, Position, Region, Scalar, TensorType,
    Type, Value,
};

type Result<T> = std::result::Result<T, TypeError>;

/// An op that breaks a constraint is an error, and is not inserted.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    /// Where the next op goes.
    pub position: Position,
    location: Location,
}

impl<'a> Builder<'a> {
    /// Writes before `op`, at its location.
    pub fn before(function: &'a mut Function, op: Op) -> Self {
        Self { location: function.op_location(op).clone(), function, position: Position::Before(op) }
    }

    /// Writes at the end of the body.
    pub fn appending(function: &'a mut Function) -> Self {
        Self { location: function.location.clone(), position: Position::EndOf(function.body()), function }
    }

    /// Writes at the end of `region`, at the same location.
    pub fn inside(&mut self, region: Region) -> Builder<'_> {
        Builder { function: self.function, position: Position::EndOf(region), location: self.location.clone() }
    }

    pub fn ty(&self, value: Value) -> Result<TensorType> {
        let ty = self.function.ty(value);
        ty.as_tensor().cloned().ok_or_else(|| format!("computes on a {ty}").into())
    }

    /// The result types of `new` are read only for what nothing else says, such as a reshape's shape.
    pub fn insert(&mut self, mut new: NewOp) -> Result<Vec<Value>> {
        let site = Site {
            operands: self.function.types(&new.operands).into(),
            results: new.result_types.iter().cloned().collect(),
            regions: new.regions.iter().map(|region| self.function.region_type(*region)).collect(),
        };
        new.result_types = new.kind.infer(&site)?.into_iter().collect();
        let op = self.function.insert(self.position, new.at(&self.location));
        Ok(self.function.results(op).collect())
    }

    /// Like [`Builder::insert`], for an op of one result and no region.
    pub fn write(&mut self, kind: impl Into<OpKind>, operands: &[Value], hint: Option<TensorType>) -> Result<Value> {
        Ok(self.insert(NewOp::new(kind, operands, hint.map(Type::from)))?[0])
    }

    pub fn constant(&mut self, value: impl Into<Literal>) -> Result<Value> {
        self.write(Constant { value: value.into() }, &[], None)
    }

    pub fn splat(&mut self, shape: &[i64], element: Scalar) -> Result<Value> {
        self.constant(Literal::splat(shape, element).ok_or("expects a static shape")?)
    }

    pub fn apply(&mut self, op: Elementwise, operands: &[Value]) -> Result<Value> {
        self.write(op, operands, None)
    }

    pub fn compare(&mut self, comparison_direction: Direction, lhs: Value, rhs: Value) -> Result<Value> {
        self.write(Compare { comparison_direction, compare_type: None }, &[lhs, rhs], None)
    }

    pub fn convert(&mut self, value: Value, element: ElementType) -> Result<Value> {
        let ty = self.ty(value)?;
        if ty.element() == element {
            return Ok(value);
        }
        self.write(Elementwise::Convert, &[value], Some(ty.with_element(element)))
    }

    pub fn reshape(&mut self, value: Value, shape: &[i64]) -> Result<Value> {
        let ty = self.ty(value)?.with_shape(shape.iter().copied());
        self.write(Reshape {}, &[value], Some(ty))
    }

    /// `value` has the `axes` of `shape`, and is repeated along the others.
    pub fn broadcast(&mut self, value: Value, axes: &[usize], shape: &[i64]) -> Result<Value> {
        let ty = self.ty(value)?.with_shape(shape.iter().copied());
        self.write(BroadcastInDim { broadcast_dimensions: axes.to_vec() }, &[value], Some(ty))
    }

    /// Joins the elements of `value` along `axes`, and the scalar `initial`, with `combiner`.
    pub fn reduce(&mut self, combiner: Elementwise, value: Value, initial: Value, axes: &[usize]) -> Result<Value> {
        let (scalar, body) = (self.function.ty(initial).clone(), self.function.new_region());
        let arguments = [(); 2].map(|()| self.function.add_argument(body, scalar.clone()));
        let joined = self.inside(body).apply(combiner, &arguments)?;
        self.inside(body).insert(NewOp::new(Return {}, &[joined], []))?;
        let reduce = NewOp::new(Reduce { dimensions: axes.to_vec() }, &[value, initial], []);
        Ok(self.insert(NewOp { regions: vec![body], ..reduce })?[0])
    }
}
