//! The function being grown, and the choices that every family of ops makes.

use hlo_ir::ElementType::{self, *};
use hlo_ir::ops::{Constant, Iota, Return, Site};
use hlo_ir::{Elementwise, Function, Literal, Module, NewOp, OpKind, Position, Region, Scalar, TensorType, Value};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::Program;

pub const ELEMENTS: &[ElementType] =
    &[Bool, I4, I8, I16, I32, I32, I64, U8, U16, U32, U64, F8E4M3FN, F8E5M2, BF16, F16, F32, F32, F32, F64, C64, C128];
/// A value with more elements is not built on, so that a program stays quick to interpret.
const MAX_ELEMENTS: i64 = 20_000;

pub struct Generator {
    pub random: Xoshiro256PlusPlus,
    pub function: Function,
    /// Where new ops go.
    pub region: Region,
    /// Whether to favour what an optimizer can remove.
    pub is_redundant: bool,
    /// The types that new values are drawn from.
    pub elements: &'static [ElementType],
    values: Vec<Value>,
    inputs: Vec<Literal>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let (random, function) = (Xoshiro256PlusPlus::seed_from_u64(seed), Function::new("main".into()));
        Self {
            random,
            region: function.body(),
            function,
            is_redundant: false,
            elements: ELEMENTS,
            values: Vec::new(),
            inputs: Vec::new(),
        }
    }

    pub fn redundant(seed: u64) -> Self {
        Self { is_redundant: true, ..Self::new(seed) }
    }

    pub fn finish(mut self) -> Program {
        let extra = self.values.iter().any(|value| self.is_small(*value)).then(|| self.recent_value());
        let is_result = |value: &Value| Some(*value) == extra || self.function.uses(*value).is_empty();
        let results: Vec<Value> = self.values.iter().copied().filter(is_result).collect();
        self.function.finish(&results);
        let mut module = Module::default();
        module.insert(self.function);
        Program { module, inputs: self.inputs }
    }

    /// Both ends included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.random.random_range(low..=high)
    }

    pub fn one_in(&mut self, odds: i64) -> bool {
        self.between(1, odds) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    pub fn shuffled_axes(&mut self, rank: usize) -> Vec<usize> {
        let mut axes: Vec<usize> = (0..rank).collect();
        axes.shuffle(&mut self.random);
        axes
    }

    pub fn some_axes(&mut self, rank: usize) -> Vec<usize> {
        self.shuffled_axes(rank).into_iter().filter(|_| self.one_in(2)).collect()
    }

    pub fn size(&mut self) -> i64 {
        if self.one_in(60) {
            0
        } else if self.is_redundant {
            self.pick(&[1, 1, 2, 2, 3, 4, 6])
        } else {
            self.pick(&[1, 2, 3, 3, 4, 5, 6, 7, 8, 12, 16, 17, 32])
        }
    }

    fn fresh_shape(&mut self) -> Vec<i64> {
        let rank = self.pick(&[0, 1, 1, 2, 2, 2, 3, 3]);
        let mut shape: Vec<i64> = (0..rank).map(|_| self.size()).collect();
        if self.is_redundant {
            shape.push(self.size());
        } else if (1..=2).contains(&rank) && self.one_in(3) {
            shape[self.random.random_range(0..rank)] = self.pick(&[64, 100, 129, 256, 600, 1031, 2048]);
        }
        shape
    }

    pub fn ty(&self, value: Value) -> TensorType {
        self.function.tensor_type(value).clone()
    }

    /// What is made inside a region is out of later ops' reach.
    pub fn offer(&mut self, value: Value) {
        self.values.extend((self.region == self.function.body()).then_some(value));
    }

    /// Mostly the last value, so that chains grow long enough to fuse.
    pub fn recent_value(&mut self) -> Value {
        let small: Vec<Value> = self.values.iter().copied().filter(|value| self.is_small(*value)).collect();
        match small.last() {
            Some(last) if !self.one_in(4) => *last,
            Some(_) => self.pick(&small),
            None => {
                let ty = TensorType::new(self.fresh_shape(), self.pick(self.elements));
                self.argument(&ty)
            }
        }
    }

    fn is_small(&self, value: Value) -> bool {
        self.ty(value).element_count() <= Some(MAX_ELEMENTS)
    }

    /// An earlier value of that shape, or a new one.
    pub fn value_of(&mut self, ty: &TensorType) -> Value {
        if self.is_redundant && self.one_in(2) {
            return self.moved_into(ty);
        }
        let alike: Vec<Value> =
            self.values.iter().copied().filter(|value| self.ty(*value).shape() == ty.shape()).collect();
        match self.between(0, 7) {
            0..=3 if !alike.is_empty() => {
                let value = self.pick(&alike);
                self.convert(value, ty.element())
            }
            4 => {
                let element = self.element(ty.element());
                self.splat(ty.shape(), element)
            }
            5 if ty.rank() > 0 && ty.element() != Bool => {
                let iota_dimension = self.random.random_range(0..ty.rank());
                self.op_to(Iota { iota_dimension }, &[], ty)
            }
            _ => self.argument(ty),
        }
    }

    pub fn argument(&mut self, ty: &TensorType) -> Value {
        let literal = self.literal(ty);
        self.input(literal)
    }

    pub fn region_of(&mut self, types: &[TensorType], fill: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>) -> Region {
        let region = self.function.new_region();
        let arguments = Vec::from_iter(types.iter().map(|ty| self.function.add_argument(region, ty.clone().into())));
        let outside = std::mem::replace(&mut self.region, region);
        let results = fill(self, &arguments);
        self.function.insert(Position::EndOf(region), NewOp::new(Return {}, &results, []));
        self.region = outside;
        region
    }

    pub fn input(&mut self, literal: Literal) -> Value {
        let argument = self.function.add_argument(self.function.body(), literal.ty().clone().into());
        self.inputs.push(literal);
        argument
    }

    pub fn splat(&mut self, shape: &[i64], element: Scalar) -> Value {
        self.constant(Literal::splat(shape, element).expect("the shape is small"))
    }

    pub fn constant(&mut self, value: Literal) -> Value {
        let ty = value.ty().clone();
        self.op_to(Constant { value }, &[], &ty)
    }

    pub fn convert(&mut self, x: Value, element: ElementType) -> Value {
        let ty = self.ty(x);
        if ty.element() == element { x } else { self.op_to(Elementwise::Convert, &[x], &ty.with_element(element)) }
    }

    /// For an op whose result type follows from its operands.
    pub fn op(&mut self, kind: impl Into<OpKind>, operands: &[Value]) -> Value {
        self.op_to(kind, operands, &self.ty(operands[0]))
    }

    /// `hint` gives what the operands leave open about the result type.
    pub fn op_to(&mut self, kind: impl Into<OpKind>, operands: &[Value], hint: &TensorType) -> Value {
        self.op_with_regions(kind.into(), operands, &[], hint)[0]
    }

    pub fn op_with_regions(
        &mut self,
        kind: OpKind,
        operands: &[Value],
        regions: &[Region],
        hint: &TensorType,
    ) -> Vec<Value> {
        let site = Site {
            operands: self.function.types(operands).into(),
            results: [hint.clone().into()].into_iter().collect(),
            regions: regions.iter().map(|region| self.function.region_type(*region)).collect(),
        };
        let types = kind.infer(&site).unwrap_or_else(|error| panic!("generated a bad {kind:?}: {error:?}"));
        let new = NewOp { regions: regions.into(), ..NewOp::new(kind, operands, types) };
        let op = self.function.insert(Position::EndOf(self.region), new);
        self.function.results(op).collect()
    }
}
