//! The ops that move data, from their index maps.

use hlo_fusion::is_near;
use hlo_index::{Constraint, Expr};
use hlo_ir::ops::Source;
use hlo_ir::{self as ir, ElementType, Elementwise, OpKind, Scalar};

use super::Builder;
use crate::ir::{Arm, Known, Op, Stmt, Value};

impl Builder<'_> {
    pub(super) fn moved(&mut self, op: ir::Op, index: &[Expr]) -> Value {
        let (function, operands) = (self.function, self.function.operands(op));
        let sources = function.sources(op, index, |value, index, limit| self.start(value, &index, limit));
        let mut sources = sources.expect("every other op that fusion admits moves data");
        if let (OpKind::Concatenate(concatenate), [_, _, ..]) = (function.kind(op), &sources[..]) {
            return self.choose(op, concatenate.dimension, index, sources);
        }
        // Only a masked lane finds no source.
        let Some(last) = sources.pop() else { return self.zero(function.result(op)) };
        let otherwise = self.element_near(operands[last.operand], &last.index);
        sources.into_iter().rfold(otherwise, |otherwise, source| {
            let element = self.element_near(operands[source.operand], &source.index);
            self.masked(source.constraints, element, otherwise)
        })
    }

    /// The element of `value` at `index`, as a position from zero to `limit`.
    pub fn start(&mut self, value: ir::Value, index: &[Expr], limit: i64) -> Expr {
        if limit == 0 {
            return 0.into();
        }
        let (element, known) = (self.element(value, index), self.known_range(value, index));
        let inside = index.iter().zip(self.shape(value)).map(|(at, size)| Constraint::below(at.clone(), *size));
        self.clamped(element, known.map(|range| Known { range, provided: inside.collect() }), limit)
    }

    /// `inside` where all of `constraints` hold, and `outside` elsewhere.
    pub fn masked(&mut self, constraints: Vec<Constraint>, inside: Value, outside: Value) -> Value {
        let Some(mask) = self.mask(constraints) else { return inside };
        let select =
            Op::Elementwise { op: Elementwise::Select, operands: vec![mask, inside, outside], is_rounded: true };
        self.op(select, self.ty(inside))
    }

    /// `None` if they always hold.
    pub fn mask(&mut self, mut constraints: Vec<Constraint>) -> Option<Value> {
        if constraints.iter().any(Constraint::never_holds) {
            return Some(self.constant(false.into()));
        }
        constraints.retain(|constraint| !constraint.always_holds());
        (!constraints.is_empty()).then(|| self.op(Op::Mask(constraints), ElementType::Bool))
    }

    /// As [`Self::element`], for an index that may lie on padding, where the element is not wanted.
    pub fn element_near(&mut self, value: ir::Value, index: &[Expr]) -> Value {
        let shape = self.shape(value);
        if shape.contains(&0) {
            return self.zero(value);
        }
        let near = self.index_near(index, shape);
        self.element(value, &near)
    }

    /// `index` where it is inside `shape`, and elsewhere one that cannot overflow.
    pub fn index_near(&mut self, index: &[Expr], shape: &[i64]) -> Vec<Expr> {
        Vec::from_iter(index.iter().zip(shape).map(|(position, &size)| match position {
            _ if size == 1 => 0.into(),
            _ if is_near(position, size) => position.clone(),
            _ => {
                let number = self.op(Op::Index(position.clone()), ElementType::I64);
                self.clamped(number, None, size - 1)
            }
        }))
    }

    pub fn zero(&mut self, like: ir::Value) -> Value {
        self.constant(Scalar::zero(self.element_type(like)))
    }

    fn clamped(&mut self, value: Value, known: Option<Known>, limit: i64) -> Expr {
        if let Some(var) = self.recall(|scope| scope.positions.get(&(value, limit)).copied()) {
            return var.into();
        }
        let var = self.var(limit + 1);
        self.push(Stmt::Position { var, value, known });
        self.scope().positions.insert((value, limit), var);
        var.into()
    }

    /// Each piece of a concatenation is computed in an arm of its own, which a tile that misses the piece can skip.
    fn choose(&mut self, op: ir::Op, axis: usize, index: &[Expr], pieces: Vec<Source>) -> Value {
        let (operands, position) = (self.function.operands(op), index[axis].clone());
        let arms = Vec::from_iter(pieces.into_iter().map(|Source { operand, mut index, .. }| {
            let var = self.var(self.shape(operands[operand])[axis]);
            let start = position.offset() - std::mem::replace(&mut index[axis], var.into()).offset();
            let (body, value) = self.scoped(|builder| builder.element(operands[operand], &index));
            Arm { var, start, body, value }
        }));
        let result = self.value(self.element_type(operands[0]));
        self.push(Stmt::Choose { result, position, arms });
        result
    }
}
