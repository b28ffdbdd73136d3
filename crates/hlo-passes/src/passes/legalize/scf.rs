//! `scf`'s branches and loops. Their regions are kept, with new terminators.

use hlo_ir::Elementwise::{Add, Select};
use hlo_ir::ops::{Call, Case, Core, CoreOp, Direction, If, Return, While};
use hlo_ir::{ElementType, Function, Module, NewOp, OpKind, Region, Scalar, Value};

use super::arith::compare_integers;
use super::{Replacement, Result};

/// The functions that loops have needed.
#[derive(Default)]
pub(super) struct Outlined {
    pub functions: Vec<Function>,
    next_number: usize,
}

pub(super) fn is_control(op: CoreOp) -> bool {
    matches!(op, CoreOp::If | CoreOp::IndexSwitch | CoreOp::For | CoreOp::While)
}

pub(super) fn lower(writer: &mut Replacement, core: &Core, module: &Module, outlined: &mut Outlined) -> Result<()> {
    let (operands, mut regions) =
        (writer.builder.function.operands(writer.op).to_vec(), writer.builder.function.take_regions(writer.op));
    let results = match core.op {
        CoreOp::If => branch(writer, If {}.into(), operands[0], regions)?,
        CoreOp::IndexSwitch => {
            // The default region goes last, where an index out of range leads.
            regions.rotate_left(1);
            let mut selector = writer.constant(Scalar::from_int(ElementType::I32, -1))?;
            for (place, case) in core.property::<Vec<i64>>("cases")?.into_iter().enumerate() {
                let is_taken = writer.compare_with(Direction::Eq, operands[0], case.into())?;
                let place = writer.like(selector, place as i128)?;
                selector = writer.apply(Select, &[is_taken, place, selector])?;
            }
            branch(writer, Case {}.into(), selector, regions)?
        }
        CoreOp::For => {
            let predicate = if core.properties.is_empty() { "slt" } else { "ult" };
            counted_loop(writer, predicate, &operands, regions[0])?
        }
        _ => two_part_loop(writer, &operands, [regions[0], regions[1]], module, outlined)?,
    };
    writer.replace(&results)
}

/// Removes the terminator of `region`, and ends it with a return of what `finish` makes of that one's operands.
fn end(
    writer: &mut Replacement,
    region: Region,
    finish: impl FnOnce(&mut Replacement, Vec<Value>) -> Result<Vec<Value>>,
) -> Result<()> {
    let yielded = writer.function.returned(region).to_vec();
    writer.function.last_op(region).into_iter().for_each(|terminator| writer.function.erase(terminator));
    let inner = &mut writer.inside(region);
    let returned = finish(inner, yielded)?;
    inner.insert(NewOp::new(Return {}, &returned, [])).map(drop)
}

fn branch(writer: &mut Replacement, kind: OpKind, selector: Value, regions: Vec<Region>) -> Result<Vec<Value>> {
    regions.iter().try_for_each(|region| end(writer, *region, |_, yielded| Ok(yielded)))?;
    let types = writer.function.types(writer.function.returned(regions[0]));
    writer.insert(NewOp { regions, ..NewOp::new(kind, &[selector], types) })
}

/// A region that takes values of the types of `state`, and returns what `finish` makes of them.
fn new_region(
    writer: &mut Replacement,
    state: &[Value],
    finish: impl FnOnce(&mut Replacement, &[Value]) -> Result<Vec<Value>>,
) -> Result<Region> {
    let (region, types) = (writer.function.new_region(), writer.function.types(state));
    let arguments = Vec::from_iter(types.into_iter().map(|ty| writer.function.add_argument(region, ty)));
    end(writer, region, |writer, _| finish(writer, &arguments)).map(|()| region)
}

fn repeat(writer: &mut Replacement, state: &[Value], condition: Region, body: Region) -> Result<Vec<Value>> {
    writer.insert(NewOp { regions: vec![condition, body], ..NewOp::new(While {}, state, []) })
}

fn counted_loop(writer: &mut Replacement, predicate: &str, operands: &[Value], body: Region) -> Result<Vec<Value>> {
    let (limit, step, state) = (operands[1], operands[2], [&operands[..1], &operands[3..]].concat());
    let condition =
        new_region(writer, &state, |writer, state| Ok(vec![compare_integers(writer, predicate, state[0], limit)?]))?;
    let counter = writer.function.arguments(body)[0];
    end(writer, body, |writer, yielded| Ok([vec![writer.apply(Add, &[counter, step])?], yielded].concat()))?;
    Ok(repeat(writer, &state, condition, body)?.split_off(1))
}

/// `before` gives a condition, and the values that `after` takes or that the loop ends with.
fn two_part_loop(
    writer: &mut Replacement,
    start: &[Value],
    [before, after]: [Region; 2],
    module: &Module,
    outlined: &mut Outlined,
) -> Result<Vec<Value>> {
    let function = &*writer.function;
    let (arguments, given) = (function.arguments(before), function.returned(before));
    if given.get(1..) == Some(arguments) {
        end(writer, before, |_, given| Ok(given[..1].to_vec()))?;
        end(writer, after, |_, yielded| Ok(yielded))?;
        return repeat(writer, start, before, after);
    }

    // `before` runs ahead of the loop and at the end of each round, and the state begins with its condition.
    let ops = Vec::from_iter(function.ops(before));
    let mut captured = function.free_values(&ops);
    captured.retain(|value| !arguments.contains(value));
    let callee = module.fresh_name("loop_head", &mut outlined.next_number);
    let head = function.outline(callee.clone(), &[arguments, &captured].concat(), &ops[..ops.len() - 1], given);
    let call = |writer: &mut Replacement, state: &[Value]| {
        let operands = [state, &captured].concat();
        writer.insert(NewOp::new(Call { callee: callee.clone() }, &operands, head.result_types.clone()))
    };
    ops.into_iter().rev().for_each(|op| writer.function.erase(op));
    let state = call(writer, start)?;
    let condition = new_region(writer, &state, |_, state| Ok(state[..1].to_vec()))?;
    let body = new_region(writer, &state, |writer, state| {
        let (position, function) = (writer.position, &mut *writer.function);
        let (arguments, ops) = (function.arguments(after).to_vec(), Vec::from_iter(function.ops(after)));
        arguments.into_iter().zip(&state[1..]).for_each(|(old, new)| function.replace_all_uses(old, *new));
        let (yielded, (terminator, others)) = (function.returned(after).to_vec(), ops.split_last().ok_or("is empty")?);
        others.iter().for_each(|op| function.move_op(*op, position));
        function.erase(*terminator);
        call(writer, &yielded)
    })?;
    outlined.functions.push(head);
    Ok(repeat(writer, &state, condition, body)?.split_off(1))
}
