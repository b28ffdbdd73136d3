//! Writing what inference found into the function.

use hlo_analysis::Effects;
use hlo_ir::ops::{Constant, CustomCall, Reshape, Slice};
use hlo_ir::{Function, Module, NewOp, Op, OpKind, Position, Use, Value};

use super::infer::{Change, Findings};
use crate::rewrite::erase_unused;

pub(super) fn apply(function: &mut Function, findings: &Findings, module: &Module, effects: &Effects) {
    let ops: Vec<Op> = function.walk(function.body()).collect();
    let regions = ops.iter().flat_map(|op| function.regions(*op)).copied().chain([function.body()]);
    let arguments = regions.flat_map(|region| function.arguments(region)).copied();
    for value in Vec::from_iter(ops.iter().flat_map(|op| function.results(*op)).chain(arguments)) {
        if let Some(known) = findings.known[value].as_ref().filter(|known| known.ty != *function.ty(value)) {
            function.set_type(value, known.ty.clone());
        }
    }
    function.result_types = function.types(function.returned(function.body()));
    for argument in function.arguments(function.body()).to_vec() {
        make_constant(function, argument, ops[0], findings);
    }
    let mut freed = Vec::new();
    for op in ops {
        if function.is_erased(op) {
            continue;
        }
        let operands = function.operands(op).to_vec();
        match (&findings.changes[op], function.kind(op)) {
            (Some(Change::Erase), _) => function.erase(op),
            (Some(Change::ConstantOperands), _) => {
                for (index, operand) in (0..).zip(&operands) {
                    let known = constant_for(function, *operand, op, findings);
                    known.into_iter().for_each(|constant| function.set_operand(Use { op, index }, constant));
                }
            }
            (Some(Change::Take(region)), _) => function.replace_with_region(op, *region),
            (Some(Change::SliceAtStarts(slice)), _) => {
                let operands = [&operands[..1], &scalars_of(function, operands[1], op)].concat();
                let new = NewOp::new(slice.clone(), &operands, [function.ty(function.result(op)).clone()]);
                let slice = function.insert_value(Position::Before(op), new.at(function.op_location(op)));
                function.replace_op(op, [slice]);
            }
            (Some(Change::Static(fixed)), _) => {
                let new = fixed.build(module, function, &operands).at(function.op_location(op));
                let new = function.insert(Position::Before(op), new);
                function.replace_op(op, function.results(new));
            }
            (Some(Change::Become(kind, count)), _) => {
                let types = function.results(op).map(|result| function.ty(result).clone());
                let mut new = NewOp::new(kind.clone(), &operands[..*count], types).at(function.op_location(op));
                new.regions = function.take_regions(op);
                new.attributes = function.op_attributes(op).clone();
                new.attributes.remove(CustomCall::SHAPE_OPERANDS);
                let new = function.insert(Position::Before(op), new);
                function.replace_op(op, function.results(new));
            }
            (None, OpKind::TensorCast(_)) if function.ty(operands[0]) == function.ty(function.result(op)) => {
                function.replace_op(op, [operands[0]]);
            }
            (None, OpKind::GetDimensionSize(_)) => {
                make_constant(function, function.result(op), op, findings);
                freed.push(function.result(op));
            }
            (None, _) => continue,
        }
        freed.extend(operands);
    }
    erase_unused(function, freed, effects);
}

fn scalars_of(function: &mut Function, vector: Value, before: Op) -> Vec<Value> {
    let (ty, location) = (function.tensor_type(vector).clone(), function.op_location(before).clone());
    let scalar = |place: i64| {
        let slice = Slice { start_indices: vec![place], limit_indices: vec![place + 1], strides: vec![1] };
        let mut insert = |new: NewOp| function.insert_value(Position::Before(before), new.at(&location));
        let element = insert(NewOp::new(slice, &[vector], [ty.with_shape([1]).into()]));
        insert(NewOp::new(Reshape {}, &[element], [ty.with_shape([]).into()]))
    };
    (0..ty.dim(0)).map(scalar).collect()
}

fn constant_for(function: &mut Function, value: Value, before: Op, findings: &Findings) -> Option<Value> {
    let literal = findings.known[value].as_ref()?.value.clone()?;
    let new =
        NewOp::new(Constant { value: literal }, &[], [function.ty(value).clone()]).at(function.value_location(value));
    Some(function.insert_value(Position::Before(before), new))
}

fn make_constant(function: &mut Function, value: Value, before: Op, findings: &Findings) {
    if let Some(constant) = constant_for(function, value, before, findings) {
        function.replace_all_uses(value, constant);
    }
}
