//! One element of a value, from elements of its operands.

use std::cmp::Ordering;

use hlo_fusion::Contraction;
use hlo_index::{Expr, Range, linearize};
use hlo_ir::{self as ir, Definition, ElementType, Elementwise, OpKind, Scalar};

use super::Builder;
use crate::ir::{Op, Value};

impl Builder<'_> {
    /// Outside the shape of `value`, the element is unspecified.
    pub fn element(&mut self, value: ir::Value, index: &[Expr]) -> Value {
        let (shape, key) = (self.shape(value), (value, index.to_vec()));
        let position = || linearize(index, shape);
        let supplied = |scope: &super::Scope| {
            scope.supplied.get(&value).filter(|it| it.0.as_ref().is_none_or(|at| *at == position())).map(|it| it.1)
        };
        if let Some(known) = self.recall(|scope| supplied(scope).or_else(|| scope.computed.get(&key).copied())) {
            return known;
        }
        match self.function.definition(value) {
            Definition::Result { op, index: number } => self.evaluate(op, index)[number as usize],
            Definition::Argument { region, index: number } => {
                assert_eq!(region, self.function.body(), "a region's arguments are defined before it runs");
                let loaded = self.load(self.argument_buffer(number as usize), position());
                self.scope().computed.insert(key, loaded);
                loaded
            }
        }
    }

    /// Runs the body of an op on scalars. Each op is computed afresh, since what is known of it is from other arguments.
    pub fn call(&mut self, body: ir::Region, arguments: &[Value]) -> Vec<Value> {
        let function = self.function;
        for (argument, value) in function.arguments(body).iter().zip(arguments) {
            self.scope().computed.insert((*argument, Vec::new()), *value);
        }
        for op in function.ops(body) {
            if !matches!(function.kind(op), OpKind::Return(_)) && self.shape(function.result(op)).is_empty() {
                self.evaluate(op, &[]);
            }
        }
        function.returned(body).iter().map(|value| self.element(*value, &[])).collect()
    }

    pub fn constant(&mut self, value: Scalar) -> Value {
        self.op(Op::Constant(value), value.ty())
    }

    pub fn apply(&mut self, op: Elementwise, operands: &[Value], element: ElementType) -> Value {
        self.op(Op::Elementwise { op, operands: operands.to_vec(), is_rounded: true }, element)
    }

    pub fn convert(&mut self, value: Value, element: ElementType) -> Value {
        if self.ty(value) == element { value } else { self.apply(Elementwise::Convert, &[value], element) }
    }

    /// What is proved of the integer `value`. That holds only for its own elements.
    pub(super) fn known_range(&self, value: ir::Value, index: &[Expr]) -> Option<Range> {
        let is_inside = index.iter().zip(self.shape(value)).all(|(at, size)| Range::below(*size).covers(at.range()));
        let range = self.ranges.get(self.function, value).as_int().filter(|_| is_inside)?;
        let bound = |bound: i128| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Some(Range::new(bound(range.min), bound(range.max)))
    }

    fn evaluate(&mut self, op: ir::Op, index: &[Expr]) -> Vec<Value> {
        let elements = match Contraction::of(self.function, op) {
            Some(contraction) => self.contract(&contraction, index),
            None => vec![self.compute(op, index)],
        };
        for (result, element) in self.function.results(op).zip(&elements) {
            self.scope().computed.insert((result, index.to_vec()), *element);
        }
        elements
    }

    fn compute(&mut self, op: ir::Op, index: &[Expr]) -> Value {
        let (function, result) = (self.function, self.function.result(op));
        let computed = match function.kind(op) {
            OpKind::Elementwise(elementwise) => self.elementwise(*elementwise, op, index),
            OpKind::Compare(compare) => {
                let operands = self.operands(op, index);
                Op::Compare(ir::ops::Compare::clone(compare), [operands[0], operands[1]])
            }
            OpKind::BitcastConvert(_) => self.bitcast(function.operands(op)[0], index),
            OpKind::ReducePrecision(reduce) => {
                Op::ReducePrecision(ir::ops::ReducePrecision::clone(reduce), self.operands(op, index)[0])
            }
            OpKind::Constant(constant) => Op::Constant(constant.value.as_splat().expect("fusion admits splats")),
            OpKind::Iota(iota) => Op::Index(index[iota.iota_dimension].clone()),
            OpKind::Map(_) => {
                let operands = self.operands(op, index);
                // A body sees its arguments rounded.
                let rounded =
                    Vec::from_iter(operands.iter().map(|it| self.apply(Elementwise::Convert, &[*it], self.ty(*it))));
                return self.call(function.regions(op)[0], &rounded)[0];
            }
            _ => return self.moved(op, index),
        };
        self.op(computed, self.element_type(result))
    }

    fn operands(&mut self, op: ir::Op, index: &[Expr]) -> Vec<Value> {
        let operands = self.function.operands(op).iter();
        operands.map(|it| self.element(*it, if self.shape(*it).is_empty() { &[] } else { index })).collect()
    }

    fn elementwise(&mut self, elementwise: Elementwise, op: ir::Op, index: &[Expr]) -> Op {
        let (function, operands) = (self.function, self.operands(op, index));
        let least = |side: usize| self.known_range(function.operands(op)[side], index).map(|range| range.min);
        // A body also runs on lanes that hold no element.
        let is_natural = matches!(elementwise, Elementwise::Divide | Elementwise::Remainder)
            && function.parent(op) == Some(function.body())
            && least(0) >= Some(0)
            && least(1) > Some(0);
        if is_natural {
            return Op::NaturalDivision(elementwise, [operands[0], operands[1]]);
        }
        Op::Elementwise { op: elementwise, operands, is_rounded: !self.skips_rounding(function.result(op)) }
    }

    /// `fast` leaves a 16-bit float that has one reader in `f32`.
    fn skips_rounding(&self, value: ir::Value) -> bool {
        let is_read_once = || match self.function.uses(value) {
            [first, others @ ..] => {
                others.iter().all(|by| by.op == first.op)
                    && matches!(self.function.kind(first.op), OpKind::Elementwise(_))
            }
            [] => true,
        };
        self.may_skip_rounding
            && matches!(self.element_type(value), ElementType::F16 | ElementType::BF16)
            && is_read_once()
    }

    /// Between widths, the narrow side has a last axis that holds the pieces.
    fn bitcast(&mut self, operand: ir::Value, index: &[Expr]) -> Op {
        let shape = self.shape(operand);
        match shape.len().cmp(&index.len()) {
            Ordering::Equal => Op::Bitcast(vec![self.element(operand, index)]),
            Ordering::Less => Op::Piece(self.element(operand, &index[..shape.len()]), index[shape.len()].clone()),
            Ordering::Greater => {
                let pieces = (0..shape[index.len()]).map(|it| self.element(operand, &[index, &[it.into()]].concat()));
                Op::Bitcast(pieces.collect())
            }
        }
    }
}
