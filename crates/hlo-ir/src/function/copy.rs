//! Copying ops from one function to another, which is how they are inlined and outlined.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Function, NewOp, Position, Visibility};
use crate::ops::Return;
use crate::{Op, Region, Symbol, Value};

/// From the values of the function copied from to those of the function copied into.
pub type ValueMap = FxHashMap<Value, Value>;

impl Function {
    /// Copies `op` of `source` here. `values` must map all that it uses, and gains its results.
    pub fn copy_op(&mut self, position: Position, source: &Self, op: Op, values: &mut ValueMap) -> Op {
        let new = NewOp {
            kind: source.kind(op).clone(),
            operands: source.operands(op).iter().map(|operand| values[operand]).collect(),
            result_types: source.results(op).map(|result| source.ty(result).clone()).collect(),
            regions: source.regions(op).iter().map(|region| self.copy_region(source, *region, values)).collect(),
            attributes: source.op_attributes(op).clone(),
            location: source.op_location(op).clone(),
        };
        let copy = self.insert(position, new);
        values.extend(source.results(op).zip(self.results(copy)));
        copy
    }

    fn copy_region(&mut self, source: &Self, region: Region, values: &mut ValueMap) -> Region {
        let copy = self.new_region();
        for argument in source.arguments(region) {
            let new = self.add_argument(copy, source.ty(*argument).clone());
            self.set_argument_location(new, source.value_location(*argument).clone());
            values.insert(*argument, new);
        }
        for op in source.ops(region) {
            self.copy_op(Position::EndOf(copy), source, op, values);
        }
        copy
    }

    /// A new region that does what `source` does.
    pub fn copy_as_region(&mut self, source: &Self) -> Region {
        let region = self.copy_region(source, source.body(), &mut ValueMap::default());
        self.last_op(region).into_iter().for_each(|last| self.set_kind(last, Return {}));
        region
    }

    /// Replaces `op` with the ops of one of its own regions, which takes no arguments.
    pub fn replace_with_region(&mut self, op: Op, region: Region) {
        for inner in Vec::from_iter(self.ops(region).filter(|inner| self.next_op(*inner).is_some())) {
            self.move_op(inner, Position::Before(op));
        }
        self.replace_op(op, self.returned(region).to_vec());
    }

    /// Copies an op of this function. Its operands go through `values` where that has them, and `values` gains its results.
    pub fn duplicate_op(&mut self, position: Position, op: Op, values: &mut ValueMap) -> Op {
        let new = NewOp {
            kind: self.kind(op).clone(),
            operands: self.operands(op).iter().map(|operand| *values.get(operand).unwrap_or(operand)).collect(),
            result_types: self.results(op).map(|result| self.ty(result).clone()).collect(),
            regions: self.duplicate_regions(op, values),
            attributes: self.op_attributes(op).clone(),
            location: self.op_location(op).clone(),
        };
        let copy = self.insert(position, new);
        values.extend(self.results(op).zip(self.results(copy)));
        copy
    }

    /// Copies of the regions of `op`, for a [`NewOp`].
    pub fn duplicate_regions(&mut self, op: Op, values: &mut ValueMap) -> Vec<Region> {
        let mut copies = Vec::new();
        for region in Vec::from(self.regions(op)) {
            let copy = self.new_region();
            for argument in Vec::from(self.arguments(region)) {
                let new = self.add_argument(copy, self.ty(argument).clone());
                self.set_argument_location(new, self.value_location(argument).clone());
                values.insert(argument, new);
            }
            for inner in Vec::from_iter(self.ops(region)) {
                self.duplicate_op(Position::EndOf(copy), inner, values);
            }
            copies.push(copy);
        }
        copies
    }

    /// Replaces `call` with the body of `callee`, and gives the ops that took its place.
    pub fn inline(&mut self, call: Op, callee: &Self) -> Vec<Op> {
        let body = callee.body();
        let mut values: ValueMap = callee.arguments(body).iter().copied().zip(self.operands(call).to_vec()).collect();
        let ops = callee.ops(body).filter(|op| Some(*op) != callee.last_op(body));
        let copies: Vec<Op> = ops.map(|op| self.copy_op(Position::Before(call), callee, op, &mut values)).collect();
        let (caller, mut unmarked) = (self.op_location(call).clone(), copies.clone());
        while let Some(op) = unmarked.pop() {
            self.set_op_location(op, self.op_location(op).called_from(&caller));
            self.inherit_tags(op, call);
            unmarked.extend(self.regions(op).iter().flat_map(|region| self.ops(*region)));
        }
        self.replace_op(call, callee.returned(body).iter().map(|result| values[result]));
        copies
    }

    /// The values that `ops` or their regions use and do not define, in order of first use.
    pub fn free_values(&self, ops: &[Op]) -> Vec<Value> {
        let mut defined = FxHashSet::default();
        let mut free = IndexSet::<Value, FxBuildHasher>::default();
        for &outer in ops {
            let inner = self.regions(outer).iter().flat_map(|region| self.walk(*region));
            for op in [outer].into_iter().chain(inner) {
                free.extend(self.operands(op).iter().filter(|operand| !defined.contains(*operand)));
                defined.extend(self.results(op));
                defined.extend(self.regions(op).iter().flat_map(|region| self.arguments(*region)));
            }
        }
        free.into_iter().collect()
    }

    /// A private function that runs copies of `ops`, in that order, and returns `results`.
    ///
    /// `inputs` become its arguments, and must include the [free values](Self::free_values) of `ops`.
    pub fn outline(&self, name: Symbol, inputs: &[Value], ops: &[Op], results: &[Value]) -> Self {
        let mut outlined = Self::new(name);
        let body = outlined.body();
        outlined.visibility = Some(Visibility::Private);
        outlined.location = ops.last().map_or(&self.location, |op| self.op_location(*op)).clone();
        let mut values: ValueMap =
            inputs.iter().map(|input| (*input, outlined.add_argument(body, self.ty(*input).clone()))).collect();
        for op in ops {
            outlined.copy_op(Position::EndOf(body), self, *op, &mut values);
        }
        outlined.finish(&results.iter().map(|result| values[result]).collect::<Vec<_>>());
        outlined
    }
}
