//! Reading the ops that make a value as a sum of products.

use hlo_analysis::{Cost, uniform_constant};
use hlo_eval::evaluate_scalar;
use hlo_ir::Elementwise::{Add, Multiply, Negate, Square, Subtract};
use hlo_ir::ops::Precision;
use hlo_ir::{ElementType, Function, Op, OpKind, Scalar, Value};

use super::labels::{Axis, Labels};
use super::roots::{product_readers, promises_gain};
use super::solve::Solve;
use crate::rewrite::is_sum;
use crate::rules::{Movement, Node, shape_of};

/// The most ops that one network takes in.
const MAX_OPS: usize = 48;
const MAX_TERMS: usize = 8;
/// The most products that it takes in although other ops use them too.
const MAX_SHARED: usize = 3;

/// A factor whose labels may still be split.
#[derive(Clone)]
pub enum Factor {
    Tensor(Value, Vec<Axis>),
    /// 1 where `a == b + offset`.
    Diagonal {
        a: Axis,
        b: Axis,
        offset: i64,
    },
    /// 1 where `low <= high + offset`.
    Triangle {
        low: Axis,
        high: Axis,
        offset: i64,
    },
    /// 1 where `class` equals the element of the integer tensor.
    OneHot {
        class: Axis,
        index: Value,
        axes: Vec<Axis>,
    },
    /// The inverse of a triangular matrix, which only a solve can apply.
    Inverse {
        solve: Solve,
        batch: Vec<Axis>,
        row: Axis,
        column: Axis,
    },
}

#[derive(Clone)]
pub struct Product {
    /// In a type that is wide enough for merging scales.
    pub coefficient: Scalar,
    /// Each with the value that it was read from.
    pub factors: Vec<(Factor, Value)>,
    pub summed: Vec<Axis>,
}

/// What a network may take in.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only broadcasts, transposes and reshapes, which changes no rounding.
    Movements,
    /// Arithmetic too. Only the ops that surely die count as saved.
    Private,
    /// A shared op also counts in part, where all its readers are products that may be rewritten with this one.
    Shared,
}

pub struct Reading<'a> {
    pub(super) function: &'a Function,
    root: Op,
    pub element: ElementType,
    reach: Reach,
    /// Values to be left as factors.
    closed: &'a [Value],
    pub labels: Labels,
    shared: usize,
    sums: usize,
    pub opened: Vec<Op>,
    /// The values that were taken in, and may be better left as factors.
    pub optional: Vec<Value>,
    /// What the ops that it would replace cost.
    pub saved: Cost,
    /// The other roots that must be rewritten for all of `saved` to be saved.
    pub partners: Vec<Op>,
    /// The highest of any dot.
    pub precision: Option<Precision>,
}

impl<'a> Reading<'a> {
    /// Also gives the products and the axes of the result.
    pub fn of(
        function: &'a Function,
        root: Op,
        reach: Reach,
        closed: &'a [Value],
    ) -> Option<(Self, Vec<Product>, Vec<Axis>)> {
        let node = Node::of(function, root)?;
        let mut reading = Self {
            function,
            root,
            element: node.ty.element(),
            reach,
            closed,
            labels: Labels::default(),
            shared: 0,
            sums: 0,
            opened: Vec::new(),
            optional: Vec::new(),
            saved: Cost::default(),
            partners: Vec::new(),
            precision: None,
        };
        let axes: Vec<Axis> =
            node.ty.shape().iter().map(|size| reading.labels.fresh_axis(*size)).collect::<Option<_>>()?;
        let products = reading.open(&node, &axes, 1.0)?;
        Some((reading, products, axes))
    }

    /// `value`, of which `share` is there for the root's sake.
    pub fn read(&mut self, value: Value, axes: &[Axis], share: f64) -> Vec<Product> {
        let function = self.function;
        if let Some(constant) = uniform_constant(function, value).filter(|_| self.reach != Reach::Movements) {
            return vec![Product { coefficient: constant.convert(self.wide_element()), ..self.one() }];
        }
        let opened = Node::making(function, value).or_else(|| Solve::node(function, value)).and_then(|node| {
            (self.opened.len() < MAX_OPS && !self.closed.contains(&value)).then_some(())?;
            let (share, partners) = self.share_of(&node, share);
            let before = (self.saved, self.opened.len(), self.optional.len(), self.partners.len());
            let products = self.open(&node, axes, share);
            if products.is_none() {
                self.saved = before.0;
                self.opened.truncate(before.1);
                self.optional.truncate(before.2);
                self.partners.truncate(before.3);
            } else if (self.saved - before.0).flops > 0.0 {
                self.partners.extend(partners);
            }
            products
        });
        opened.unwrap_or_else(|| vec![self.factor(Factor::Tensor(value, axes.to_vec()), value)])
    }

    fn share_of(&self, node: &Node, share: f64) -> (f64, Vec<Op>) {
        let (function, uses) = (self.function, self.function.uses(node.result));
        if share == 0.0 || function.parent(node.op) != function.parent(self.root) {
            (0.0, Vec::new())
        } else if uses.len() <= 2 && uses.iter().all(|by| by.op == uses[0].op) {
            (share / uses.len() as f64, Vec::new())
        } else {
            let readers = (self.reach == Reach::Shared).then(|| product_readers(function, node.result)).flatten();
            readers.map_or((0.0, Vec::new()), |readers| (share / uses.len() as f64, readers))
        }
    }

    fn open(&mut self, node: &Node, axes: &[Axis], share: f64) -> Option<Vec<Product>> {
        let (function, is_root) = (self.function, node.op == self.root);
        let is_empty = |value: &Value| shape_of(function, *value).contains(&0);
        (node.ty.element_count() > Some(0) && !node.operands.iter().any(is_empty)).then_some(())?;
        self.opened.push(node.op);
        self.saved += Cost::of_op_alone(function, node.op) * share;
        if let Some((source, axes)) = self.through_movement(node.result, axes) {
            return Some(self.read(source, &axes, share));
        }
        (is_root || self.reach != Reach::Movements).then_some(())?;
        if let Some(products) = self.open_structured(node, axes, share) {
            self.optional.push(node.result);
            return Some(products);
        }
        let has_element = |value: &Value| function.tensor_type(*value).element() == self.element;
        (self.reach == Reach::Movements || node.operands.iter().all(has_element)).then_some(())?;
        let is_scale = node.operands.iter().any(|operand| uniform_constant(function, *operand).is_some());
        if share < 1.0 && !(node.is_elementwise() && is_scale) && !self.optional.contains(&node.result) {
            (self.shared < MAX_SHARED && promises_gain(function, node.result)).then_some(())?;
            self.shared += 1;
            self.optional.push(node.result);
        }
        match (&node.kind, &node.operands[..]) {
            (OpKind::Elementwise(Multiply), &[a, b]) => self.multiply([a, b], [axes, axes], &[], share),
            (OpKind::Elementwise(Square), &[a]) => self.multiply([a, a], [axes, axes], &[], share / 2.0),
            (OpKind::Elementwise(Negate), &[a]) => {
                let products = self.read(a, axes, share);
                self.negated(products)
            }
            (OpKind::Elementwise(op @ (Add | Subtract)), &[a, b]) => {
                (is_root || promises_gain(function, node.result)).then_some(())?;
                self.optional.extend((!is_root && share == 1.0).then_some(node.result));
                (self.sums + 1 < MAX_TERMS).then_some(())?;
                self.sums += 1;
                // A chain of sums grows to the left, so it is that side that should run out of ops.
                let second = self.read(b, axes, share);
                let second = if *op == Add { second } else { self.negated(second)? };
                Some([self.read(a, axes, share), second].concat()).filter(|terms| terms.len() <= MAX_TERMS)
            }
            (OpKind::DotGeneral(dot), &[a, b]) if dot.algorithm.is_none() => {
                let precisions = dot.precision_config.iter().flatten().copied().chain([Precision::Default]);
                self.precision = precisions.chain(self.precision).max_by_key(|it| *it as u8);
                let sides = dot.dot_dimension_numbers.axes([a, b].map(|it| shape_of(function, it).len()));
                let size = |axis: &usize| shape_of(function, a)[*axis];
                let summed: Vec<Axis> =
                    sides[0].contracting.iter().map(|it| self.labels.fresh_axis(size(it))).collect::<Option<_>>()?;
                let (batch, free) = axes.split_at(sides[0].batching.len());
                let (left, right) = free.split_at(sides[0].free.len());
                let [left, right] = [(&sides[0], left), (&sides[1], right)].map(|(side, free)| {
                    let places = side.batching.iter().chain(side.contracting).chain(&side.free);
                    in_places(places.copied().zip(batch.iter().chain(&summed).chain(free).cloned()))
                });
                self.multiply([a, b], [&left, &right], &summed, share)
            }
            (OpKind::Reduce(reduce), &[input, _]) if is_sum(function, node.op) => {
                let shape = shape_of(function, input);
                let summed: Vec<Axis> =
                    reduce.dimensions.iter().map(|it| self.labels.fresh_axis(shape[*it])).collect::<Option<_>>()?;
                let places = reduce.kept_axes(shape.len()).into_iter().chain(reduce.dimensions.iter().copied());
                let mut products = self.read(input, &in_places(places.zip(axes.iter().chain(&summed).cloned())), share);
                products.iter_mut().for_each(|product| product.summed.extend(summed.iter().cloned()));
                Some(products)
            }
            _ => None,
        }
    }

    /// Like [`Self::read`], with at most `terms` products.
    fn read_within(&mut self, value: Value, axes: &[Axis], share: f64, terms: usize) -> Option<Vec<Product>> {
        let saved = self.saved;
        let products = self.read(value, axes, share);
        if products.len() <= terms {
            return Some(products);
        }
        self.saved = saved;
        (terms > 0).then(|| vec![self.factor(Factor::Tensor(value, axes.to_vec()), value)])
    }

    /// The operand of the broadcast, transpose or reshape that makes `value`, and its axes.
    pub(super) fn through_movement(&mut self, value: Value, axes: &[Axis]) -> Option<(Value, Vec<Axis>)> {
        let (movement, source) = Movement::making(self.function, value)?;
        if !movement.keeps_axes() {
            return Some((source, self.labels.reshape(axes, &movement.from)?));
        }
        let axis = |source: usize| movement.target(source).map_or_else(Axis::new, |target| axes[target].clone());
        Some((source, (0..movement.from.len()).map(axis).collect()))
    }

    fn multiply(
        &mut self,
        values: [Value; 2],
        axes: [&[Axis]; 2],
        summed: &[Axis],
        share: f64,
    ) -> Option<Vec<Product>> {
        let left = self.read(values[0], axes[0], share);
        let right = self.read_within(values[1], axes[1], share, MAX_TERMS / left.len())?;
        let product = |(a, b): (&Product, &Product)| {
            Some(Product {
                coefficient: evaluate_scalar(Multiply, &[a.coefficient, b.coefficient], a.coefficient.ty())?,
                factors: [&a.factors[..], &b.factors].concat(),
                summed: [&a.summed[..], &b.summed, summed].concat(),
            })
        };
        left.iter().flat_map(|a| right.iter().map(move |b| (a, b))).map(product).collect()
    }

    fn negated(&self, products: Vec<Product>) -> Option<Vec<Product>> {
        let negate = |product: Product| {
            Some(Product {
                coefficient: evaluate_scalar(Negate, &[product.coefficient], self.wide_element())?,
                ..product
            })
        };
        products.into_iter().map(negate).collect()
    }

    pub fn wide_element(&self) -> ElementType {
        match self.element {
            element if element.is_complex() => ElementType::F64.as_complex().unwrap_or(element),
            element if element.is_float() => ElementType::F64,
            element => element,
        }
    }

    pub fn one(&self) -> Product {
        Product { coefficient: Scalar::from_int(self.wide_element(), 1), factors: Vec::new(), summed: Vec::new() }
    }

    pub fn factor(&self, factor: Factor, origin: Value) -> Product {
        Product { factors: vec![(factor, origin)], ..self.one() }
    }
}

fn in_places(axes: impl Iterator<Item = (usize, Axis)>) -> Vec<Axis> {
    let mut axes = Vec::from_iter(axes);
    axes.sort_by_key(|(place, _)| *place);
    axes.into_iter().map(|(_, axis)| axis).collect()
}
