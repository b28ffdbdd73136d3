//! Tensors whose sizes may be open, with the arithmetic that finds those sizes.

use hlo_ir::ops::{
    BroadcastInDim, Compare, Concatenate, Constant, Direction, DynamicBroadcastInDim, DynamicReshape, GetDimensionSize,
    Reshape, TypeError,
};
use hlo_ir::{Builder, DYNAMIC, ElementType, Elementwise, Function, OpKind, Scalar, TensorType, Value};
use rustc_hash::FxHashMap;

use super::infer::{aligned, without};

/// Two that are equal here are equal on every call, and need no broadcast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Known(i64),
    /// That of an axis of a tensor.
    Measured(Value, usize),
    /// An `i64` scalar.
    Computed(Value),
}

/// A tensor, and the size of each of its axes.
#[derive(Clone)]
pub(super) struct Term {
    pub value: Value,
    pub element: ElementType,
    pub sizes: Vec<Size>,
}

pub(super) struct Terms {
    pub function: Function,
    /// The first op that the op table refused, although its record was accepted.
    pub fault: Option<TypeError>,
    /// Each op is written once, so a size that is computed twice is seen to be the same.
    written: FxHashMap<(OpKind, Vec<Value>, TensorType), Value>,
}

impl Size {
    pub fn known(self) -> Option<i64> {
        if let Self::Known(size) = self { Some(size) } else { None }
    }
}

impl Term {
    /// A tensor whose open sizes are not known to equal any other.
    pub fn measured(value: Value, ty: &TensorType) -> Self {
        let size = |(axis, size): (usize, &i64)| match *size {
            DYNAMIC => Size::Measured(value, axis),
            size => Size::Known(size),
        };
        Self { value, element: ty.element(), sizes: ty.shape().iter().enumerate().map(size).collect() }
    }
}

pub(super) fn all_known(sizes: &[Size]) -> Option<Vec<i64>> {
    sizes.iter().map(|size| size.known()).collect()
}

fn tensor_type(element: ElementType, sizes: &[Size]) -> TensorType {
    TensorType::new(sizes.iter().map(|size| size.known().unwrap_or(DYNAMIC)), element)
}

impl Terms {
    pub fn new(name: &str) -> Self {
        Self { function: Function::new(name.into()), fault: None, written: FxHashMap::default() }
    }

    pub fn write(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: TensorType) -> Value {
        let key = (kind.into(), operands.to_vec(), ty.clone());
        let known = self.written.get(&key).copied();
        let value = known.unwrap_or_else(|| self.build(&ty, |it| it.write(key.0.clone(), operands, Some(ty.clone()))));
        *self.written.entry(key).or_insert(value)
    }

    /// After a fault, an argument of the type `ty` stands in.
    fn build(&mut self, ty: &TensorType, build: impl FnOnce(&mut Builder) -> Result<Value, TypeError>) -> Value {
        build(&mut Builder::appending(&mut self.function)).unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            self.function.add_argument(self.function.body(), ty.clone().into())
        })
    }

    pub fn term(&mut self, kind: impl Into<OpKind>, operands: &[Value], element: ElementType, sizes: &[Size]) -> Term {
        Term { value: self.write(kind, operands, tensor_type(element, sizes)), element, sizes: sizes.into() }
    }

    /// `fixed` where every size is known, and otherwise `dynamic`, which takes the shape as one more operand.
    pub fn shaped(
        &mut self,
        (fixed, dynamic): (impl Into<OpKind>, impl Into<OpKind>),
        operands: &[Value],
        element: ElementType,
        sizes: &[Size],
    ) -> Term {
        if all_known(sizes).is_some() {
            return self.term(fixed, operands, element, sizes);
        }
        let operands = [operands, &[self.vector(sizes)]].concat();
        self.term(dynamic, &operands, element, sizes)
    }

    pub fn constant(&mut self, scalar: Scalar) -> Term {
        self.term(Constant { value: scalar.into() }, &[], scalar.ty(), &[])
    }

    /// Applies an elementwise op to operands that it first broadcasts.
    pub fn map(&mut self, kind: impl Into<OpKind>, operands: &[&Term], element: ElementType) -> Term {
        let sizes = operands.iter().fold(Vec::new(), |sizes, operand| self.common_sizes(&sizes, &operand.sizes));
        let operands = Vec::from_iter(operands.iter().map(|operand| self.broadcast(operand, &sizes).value));
        self.term(kind, &operands, element, &sizes)
    }

    pub fn compare(&mut self, direction: Direction, operands: &[&Term]) -> Term {
        self.map(Compare { comparison_direction: direction, compare_type: None }, operands, ElementType::Bool)
    }

    pub fn convert(&mut self, x: &Term, to: ElementType) -> Term {
        if x.element == to { x.clone() } else { self.map(Elementwise::Convert, &[x], to) }
    }

    pub fn broadcast(&mut self, x: &Term, sizes: &[Size]) -> Term {
        if x.sizes == sizes {
            return x.clone();
        }
        let broadcast_dimensions = Vec::from_iter(sizes.len() - x.sizes.len()..sizes.len());
        let dynamic = DynamicBroadcastInDim {
            broadcast_dimensions: broadcast_dimensions.clone(),
            known_expanding_dimensions: None,
            known_nonexpanding_dimensions: None,
        };
        self.shaped((BroadcastInDim { broadcast_dimensions }, dynamic), &[x.value], x.element, sizes)
    }

    pub fn reshape(&mut self, x: &Term, sizes: &[Size]) -> Term {
        self.shaped((Reshape {}, DynamicReshape {}), &[x.value], x.element, sizes)
    }

    pub fn reduce(&mut self, x: &Term, mut axes: Vec<usize>, combiner: Elementwise, initial: f64) -> Term {
        axes.sort_unstable();
        let (initial, sizes) = (self.constant(Scalar::from_f64(x.element, initial)), without(&x.sizes, &axes));
        let value =
            self.build(&tensor_type(x.element, &sizes), |it| it.reduce(combiner, x.value, initial.value, &axes));
        Term { value, element: x.element, sizes }
    }

    /// The sizes that two shapes broadcast to.
    pub fn common_sizes(&mut self, a: &[Size], b: &[Size]) -> Vec<Size> {
        let common = |sizes| match sizes {
            (a, b) if a == b => a,
            (Size::Known(1), size) | (size, Size::Known(1)) => size,
            (known @ Size::Known(_), _) | (_, known @ Size::Known(_)) => known,
            (a, b) => {
                let [a, b, one] = [a, b, Size::Known(1)].map(|size| self.scalar(size));
                let is_unit = self.compare(Direction::Eq, &[&a, &one]);
                Size::Computed(self.map(Elementwise::Select, &[&is_unit, &b, &a], ElementType::I64).value)
            }
        };
        aligned(a, b, Size::Known(1)).map(common).collect()
    }

    /// Adds, multiplies or divides two sizes.
    pub fn arithmetic(&mut self, op: Elementwise, a: Size, b: Size) -> Size {
        match (op, a, b) {
            (Elementwise::Add, Size::Known(a), Size::Known(b)) => Size::Known(a.saturating_add(b)),
            (Elementwise::Multiply, Size::Known(a), Size::Known(b)) => Size::Known(a.saturating_mul(b)),
            (Elementwise::Add, size, Size::Known(0))
            | (Elementwise::Multiply, Size::Known(1), size)
            | (Elementwise::Multiply | Elementwise::Divide, size, Size::Known(1)) => size,
            _ => {
                let [a, b] = [a, b].map(|size| self.scalar(size));
                Size::Computed(self.map(op, &[&a, &b], ElementType::I64).value)
            }
        }
    }

    pub fn product(&mut self, sizes: impl IntoIterator<Item = Size>) -> Size {
        sizes.into_iter().fold(Size::Known(1), |product, size| self.arithmetic(Elementwise::Multiply, product, size))
    }

    /// A size as an `i64` scalar.
    pub fn scalar(&mut self, size: Size) -> Term {
        match size {
            Size::Known(size) => self.constant(Scalar::from_int(ElementType::I64, size.into())),
            Size::Measured(tensor, dimension) => {
                let size = self.term(GetDimensionSize { dimension }, &[tensor], ElementType::I32, &[]);
                self.convert(&size, ElementType::I64)
            }
            Size::Computed(value) => Term { value, element: ElementType::I64, sizes: Vec::new() },
        }
    }

    /// One or more sizes as an `i64` vector.
    pub fn vector(&mut self, sizes: &[Size]) -> Value {
        let part = |size: &Size| {
            let scalar = self.scalar(*size);
            self.reshape(&scalar, &[Size::Known(1)]).value
        };
        let parts = Vec::from_iter(sizes.iter().map(part));
        self.write(Concatenate { dimension: 0 }, &parts, TensorType::new([sizes.len() as i64], ElementType::I64))
    }
}
