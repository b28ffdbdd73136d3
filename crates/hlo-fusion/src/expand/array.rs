//! Formulas on tensors, with operators and NumPy's broadcasting, that write their ops as they are evaluated.
//!
//! No pass runs after an expansion, so equal ops are shared here, and unused ones erased.

use std::cell::RefCell;
use std::ops::Range;

use hlo_ir::ops::{
    BitcastConvert, BroadcastInDim, Compare, Concatenate, Constant, Direction, DotDimensions, DotGeneral, DynamicSlice,
    DynamicUpdateSlice, Gather, GatherDimensions, Iota, Precision, Reshape, Return, Reverse, Slice, Transpose, While,
};
use hlo_ir::{
    Builder, ElementType, Elementwise, FpMode, Function, Literal, NewOp, Op, OpKind, Position, Region, Scalar,
    TensorType, Value,
};
use rustc_hash::FxHashMap;

const WELL_TYPED: &str = "an expansion of a verified op is well typed";

type Written = FxHashMap<(OpKind, Vec<Value>, Option<TensorType>), Value>;

pub(super) struct Writer<'a> {
    builder: RefCell<Builder<'a>>,
    /// In the current region.
    written: RefCell<Written>,
    fp: FpMode,
}

#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub writer: &'a Writer<'a>,
    value: Value,
}

/// An array, or a number that takes the element type of the array that it meets.
pub(super) trait Operand<'a>: Copy {
    fn beside(self, other: Array<'a>) -> Array<'a>;
}

impl<'a> Operand<'a> for Array<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Array<'a>) -> Array<'a> {
        other.writer.constant(Scalar::from_f64(other.element(), self))
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Array<'a>) -> Array<'a> {
        (self as f64).beside(other)
    }
}

/// Replaces the results of `op` with a `formula` of its operands, reshaped and converted to their types.
pub(super) fn replace(
    function: &mut Function,
    op: Op,
    fp: FpMode,
    formula: impl for<'a> FnOnce(&[Array<'a>]) -> Vec<Array<'a>>,
) {
    let (start, operands) = (function.checkpoint(), function.operands(op).to_vec());
    let types = Vec::from_iter(function.results(op).map(|result| function.tensor_type(result).clone()));
    let writer = Writer { builder: RefCell::new(Builder::before(function, op)), written: RefCell::default(), fp };
    let results = formula(&Vec::from_iter(operands.into_iter().map(|value| Array { writer: &writer, value })));
    let fitted = |(result, ty): (Array, &TensorType)| match ty.shape().contains(&0) {
        true => writer.splat(ty.shape(), Scalar::zero(ty.element())).value,
        false => result.convert(ty.element()).expand_or_reshape(ty.shape()).value,
    };
    let results = Vec::from_iter(results.into_iter().zip(&types).map(fitted));
    function.replace_op(op, results);
    for op in function.ops_since(start).into_iter().rev() {
        let is_unused = |op| function.results(op).all(|result| function.uses(result).is_empty());
        if !function.is_erased(op) && !matches!(function.kind(op), OpKind::Return(_)) && is_unused(op) {
            function.erase(op);
        }
    }
}

impl<'a> Writer<'a> {
    fn write(&'a self, kind: impl Into<OpKind>, operands: &[Array], hint: Option<TensorType>) -> Array<'a> {
        let key = (kind.into(), Vec::from_iter(operands.iter().map(|it| it.value)), hint);
        let value = *self.written.borrow_mut().entry(key).or_insert_with_key(|(kind, operands, hint)| {
            self.builder.borrow_mut().write(kind.clone(), operands, hint.clone()).expect(WELL_TYPED)
        });
        Array { writer: self, value }
    }

    pub fn constant(&'a self, value: impl Into<Literal>) -> Array<'a> {
        self.write(Constant { value: value.into() }, &[], None)
    }

    pub fn splat(&'a self, shape: &[i64], element: Scalar) -> Array<'a> {
        self.constant(Literal::splat(shape, element).expect(WELL_TYPED))
    }

    pub fn index(&'a self, index: i64) -> Array<'a> {
        self.constant(Scalar::from_int(ElementType::I32, index.into()))
    }

    /// The state after `count` rounds of `body`, which also gets the number of the round.
    pub fn repeat<const N: usize>(
        &'a self,
        count: i64,
        initial: [Array<'a>; N],
        body: impl Fn(Array<'a>, [Array<'a>; N]) -> [Array<'a>; N],
    ) -> [Array<'a>; N] {
        if count <= 1 {
            return if count == 0 { initial } else { body(self.index(0), initial) };
        }
        let state = [&[self.index(0)], &initial[..]].concat();
        let condition = self.region(&state, |state| vec![state[0].lt(count)]);
        let body = self.region(&state, |state| {
            [&[state[0] + 1], &body(state[0], std::array::from_fn(|place| state[place + 1]))[..]].concat()
        });
        let new = NewOp::new(While {}, &Vec::from_iter(state.iter().map(|it| it.value)), []);
        let results = self.builder.borrow_mut().insert(NewOp { regions: vec![condition, body], ..new });
        let results = results.expect(WELL_TYPED);
        std::array::from_fn(|place| Array { writer: self, value: results[place + 1] })
    }

    fn region(&'a self, like: &[Array], body: impl FnOnce(&[Array<'a>]) -> Vec<Array<'a>>) -> Region {
        let region = self.builder.borrow_mut().function.new_region();
        let argument = |like: &Array| {
            let ty = like.ty().into();
            Array { writer: self, value: self.builder.borrow_mut().function.add_argument(region, ty) }
        };
        let outside = std::mem::replace(&mut self.builder.borrow_mut().position, Position::EndOf(region));
        // A view from outside would have to be stored.
        let written = self.written.take();
        let results = Vec::from_iter(body(&Vec::from_iter(like.iter().map(argument))).iter().map(|it| it.value));
        self.written.replace(written);
        let mut builder = self.builder.borrow_mut();
        builder.insert(NewOp::new(Return {}, &results, [])).expect(WELL_TYPED);
        builder.position = outside;
        region
    }
}

/// Types, and ops that move data.
impl<'a> Array<'a> {
    pub fn ty(self) -> TensorType {
        self.writer.builder.borrow().function.tensor_type(self.value).clone()
    }

    pub fn element(self) -> ElementType {
        self.ty().element()
    }

    pub fn dim(self, axis: usize) -> i64 {
        self.ty().dim(axis)
    }

    fn shaped(self, kind: impl Into<OpKind>, shape: &[i64]) -> Self {
        let ty = self.ty().with_shape(shape.iter().copied());
        if ty == self.ty() { self } else { self.writer.write(kind, &[self], Some(ty)) }
    }

    pub fn reshape(self, shape: &[i64]) -> Self {
        self.shaped(Reshape {}, shape)
    }

    /// Repeats a scalar, or the axes of size 1.
    pub fn expand(self, shape: &[i64]) -> Self {
        let splat = {
            let function = &self.writer.builder.borrow().function;
            let maker = function.defining_op(self.value).map(|op| function.kind(op));
            if let Some(OpKind::Constant(constant)) = maker { constant.value.as_splat() } else { None }
        };
        match splat {
            Some(element) => self.writer.splat(shape, element),
            None => self.shaped(BroadcastInDim { broadcast_dimensions: (0..self.ty().rank()).collect() }, shape),
        }
    }

    fn expand_or_reshape(self, shape: &[i64]) -> Self {
        if self.ty().rank() == 0 { self.expand(shape) } else { self.reshape(shape) }
    }

    /// The positions along `axis`, as `i32`. The other axes have size 1.
    pub fn positions(self, axis: usize) -> Self {
        let shape = (0..self.ty().rank()).map(|it| if it == axis { self.dim(axis) } else { 1 });
        self.writer.write(Iota { iota_dimension: axis }, &[], Some(TensorType::new(shape, ElementType::I32)))
    }

    pub fn transpose(self, permutation: &[usize]) -> Self {
        self.writer.write(Transpose { permutation: permutation.to_vec() }, &[self], None)
    }

    pub fn reverse(self, axes: &[usize]) -> Self {
        self.writer.write(Reverse { dimensions: axes.to_vec() }, &[self], None)
    }

    /// With a range for each of some axes.
    pub fn slice<const N: usize>(self, ranges: [(usize, Range<i64>); N]) -> Self {
        let ty = self.ty();
        let (mut start_indices, mut limit_indices) = (vec![0; ty.rank()], ty.shape().to_vec());
        ranges
            .into_iter()
            .for_each(|(axis, range)| (start_indices[axis], limit_indices[axis]) = (range.start, range.end));
        let shape = Vec::from_iter(limit_indices.iter().zip(&start_indices).map(|(limit, start)| limit - start));
        self.shaped(Slice { start_indices, limit_indices, strides: vec![1; ty.rank()] }, &shape)
    }

    pub fn every(self, axis: usize, stride: i64) -> Self {
        let ty = self.ty();
        let strides = (0..ty.rank()).map(|it| if it == axis { stride } else { 1 }).collect();
        self.writer.write(
            Slice { start_indices: vec![0; ty.rank()], limit_indices: ty.shape().to_vec(), strides },
            &[self],
            None,
        )
    }

    /// With a start and a size for each of some axes.
    pub fn dynamic_slice<const N: usize>(self, windows: [(usize, Self, i64); N]) -> Self {
        let mut slice_sizes = self.ty().shape().to_vec();
        windows.iter().for_each(|(axis, _, size)| slice_sizes[*axis] = *size);
        if slice_sizes == self.ty().shape() {
            return self;
        }
        let operands = [vec![self], self.starts(&windows.map(|(axis, start, _)| (axis, start)))].concat();
        self.writer.write(DynamicSlice { slice_sizes }, &operands, None)
    }

    /// With a start for each of some axes.
    pub fn updated(self, update: Self, starts: &[(usize, Self)]) -> Self {
        if update.ty() == self.ty() {
            return update;
        }
        self.writer.write(DynamicUpdateSlice {}, &[vec![self, update], self.starts(starts)].concat(), None)
    }

    fn starts(self, given: &[(usize, Self)]) -> Vec<Self> {
        let mut starts = vec![self.writer.index(0); self.ty().rank()];
        given.iter().for_each(|(axis, start)| starts[*axis] = *start);
        starts
    }

    /// Of each matrix of a batch, the rows that its column of `indices` names.
    pub fn gather_rows(self, indices: Self) -> Self {
        let dimension_numbers = GatherDimensions {
            offset_dims: vec![2],
            collapsed_slice_dims: vec![1],
            operand_batching_dims: vec![0],
            start_indices_batching_dims: vec![0],
            start_index_map: vec![1],
            index_vector_dim: 2,
        };
        let gather = Gather { dimension_numbers, slice_sizes: vec![1, 1, self.dim(2)], indices_are_sorted: None };
        self.writer.write(gather, &[self, indices], None)
    }

    pub fn concatenate(pieces: &[Self], dimension: usize) -> Self {
        match Vec::from_iter(pieces.iter().copied().filter(|piece| piece.dim(dimension) > 0))[..] {
            [only] => only,
            ref pieces => pieces[0].writer.write(Concatenate { dimension }, pieces, None),
        }
    }
}

/// Arithmetic.
impl<'a> Array<'a> {
    fn elementwise(kind: impl Into<OpKind>, operands: &[Self]) -> Self {
        let mut shape = Vec::new();
        for ty in operands.iter().map(|operand| operand.ty()) {
            shape.resize(shape.len().max(ty.rank()), 1);
            shape.iter_mut().zip(ty.shape()).for_each(|(size, own)| *size = if *own == 1 { *size } else { *own });
        }
        operands[0].writer.write(kind, &Vec::from_iter(operands.iter().map(|operand| operand.expand(&shape))), None)
    }

    pub fn apply(self, op: Elementwise) -> Self {
        Self::elementwise(op, &[self])
    }

    pub fn with(self, op: Elementwise, other: impl Operand<'a>) -> Self {
        Self::elementwise(op, &[self, other.beside(self)])
    }

    pub fn convert(self, element: ElementType) -> Self {
        let ty = self.ty().with_element(element);
        if ty == self.ty() { self } else { self.writer.write(Elementwise::Convert, &[self], Some(ty)) }
    }

    /// `self`, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand<'a>) -> Self {
        Self::elementwise(Elementwise::Select, &[condition, other.beside(self), self])
    }

    /// Of `f32` or `f64`. It holds for -0 too.
    pub fn has_sign_bit(self) -> Self {
        let bits = if self.element() == ElementType::F64 { ElementType::I64 } else { ElementType::I32 };
        self.writer.write(BitcastConvert {}, &[self], Some(self.ty().with_element(bits))).lt(0)
    }

    /// `self + a * b`
    pub fn plus_product(self, a: Self, b: Self) -> Self {
        if self.may_contract() { Self::elementwise(Elementwise::Fma, &[a, b, self]) } else { self + a * b }
    }

    /// `self - a * b`
    pub fn minus_product(self, a: Self, b: Self) -> Self {
        if self.may_contract() { self.plus_product(-a, b) } else { self - a * b }
    }

    fn may_contract(self) -> bool {
        self.writer.fp != FpMode::Strict && self.element().is_float()
    }

    /// The real part, and the imaginary one if there is one.
    pub fn parts(self) -> Vec<Self> {
        match self.element().is_complex() {
            true => vec![self.apply(Elementwise::Real), self.apply(Elementwise::Imag)],
            false => vec![self],
        }
    }

    pub fn real(self) -> Self {
        self.parts()[0]
    }

    pub fn map_parts(self, map: impl Fn(Self) -> Self) -> Self {
        self.parts().into_iter().map(map).reduce(|real, imag| real.with(Elementwise::Complex, imag)).unwrap_or(self)
    }

    pub fn conj(self) -> Self {
        if let [real, imag] = self.parts()[..] { real.with(Elementwise::Complex, -imag) } else { self }
    }

    /// Combines `initial` and the elements along `axis`, which keeps a size of 1.
    pub fn reduce(self, combiner: Elementwise, initial: impl Operand<'a>, axis: usize) -> Self {
        let (mut shape, initial) = (self.ty().shape().to_vec(), initial.beside(self).value);
        let value = self.writer.builder.borrow_mut().reduce(combiner, self.value, initial, &[axis]).expect(WELL_TYPED);
        shape[axis] = 1;
        Self { value, ..self }.reshape(&shape)
    }

    /// Sums over one axis of each, in full precision. The first `batch_rank` axes of both are the batch.
    pub fn dot(self, other: Self, batch_rank: usize, [own, others]: [usize; 2]) -> Self {
        let dot_dimension_numbers = DotDimensions {
            lhs_batching_dimensions: (0..batch_rank).collect(),
            rhs_batching_dimensions: (0..batch_rank).collect(),
            lhs_contracting_dimensions: vec![own],
            rhs_contracting_dimensions: vec![others],
        };
        let precision_config = Some(vec![Precision::Highest; 2]);
        let dot = DotGeneral { dot_dimension_numbers, precision_config, algorithm: None };
        self.writer.write(dot, &[self, other], Some(self.ty()))
    }
}

macro_rules! comparisons {
    ($($method:ident $direction:ident),*) => {
        impl<'a> Array<'a> {$(
            pub fn $method(self, other: impl Operand<'a>) -> Self {
                let compare = Compare { comparison_direction: Direction::$direction, compare_type: None };
                Self::elementwise(compare, &[self, other.beside(self)])
            }
        )*}
    };
}
comparisons!(eq Eq, lt Lt, le Le, gt Gt, ge Ge);

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<'a, T: Operand<'a>> std::ops::$name<T> for Array<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(Elementwise::$op, other)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder);
operators!(BitAnd bitand And, BitOr bitor Or);

impl std::ops::Neg for Array<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Elementwise::Negate)
    }
}

impl std::ops::Not for Array<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Elementwise::Not)
    }
}
