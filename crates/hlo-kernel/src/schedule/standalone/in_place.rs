//! Results that are an argument with a part of it replaced. Given that argument's buffer, only the part is written.
//!
//! Everything that reads the old contents runs first, so the last launches read no buffer that they write.

use hlo_fusion::Loop;
use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::ops::Constant;
use hlo_ir::{FpMode, Function, Literal, NewOp, Op, OpKind, Position, Use, Value};
use hlo_target::Target;
use rustc_hash::FxHashSet;

use super::{Lowering, Program, Reserved, Site, elements};
use crate::Val;

/// A smaller buffer is copied in less time than another launch takes.
const FEWEST_BYTES: usize = 4096;

/// A result of a fusion that may take the buffer of an argument. Both are places in its signature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overwrite {
    pub argument: usize,
    pub result: usize,
    op: Op,
}

impl Overwrite {
    /// All of them, or any few, can be lowered together. No two have the same argument.
    pub fn all(function: &Function) -> Vec<Self> {
        let (arguments, results) = (function.arguments(function.body()), function.returned(function.body()));
        let mut found: Vec<Self> = Vec::new();
        for (result, value) in results.iter().enumerate() {
            let update = function.defining_op(unreshaped(function, *value)).filter(|op| is_update(function, *op));
            let Some(op) = update else { continue };
            let old = unreshaped(function, function.operands(op)[0]);
            let argument = arguments.iter().position(|argument| *argument == old);
            let argument = argument.filter(|place| found.iter().all(|other| other.argument != *place));
            found.extend(argument.map(|argument| Self { argument, result, op }));
        }
        let stale = readers(function, &found);
        found.retain(|it| {
            // Only the update of a slice can be put aside beforehand.
            let first_unstaged = if is_slice(function, it.op) { 2 } else { 1 };
            let inner = Vec::from_iter(function.regions(it.op).iter().flat_map(|region| function.ops(*region)));
            let reads = [&function.operands(it.op)[first_unstaged..], &function.free_values(&inner)].concat();
            !reads.iter().any(|value| stale.contains(value))
        });
        found
    }
}

fn is_slice(function: &Function, op: Op) -> bool {
    matches!(function.kind(op), OpKind::DynamicUpdateSlice(_))
}

fn is_update(function: &Function, op: Op) -> bool {
    let bytes = |operand: usize| function.tensor_type(function.operands(op)[operand]).byte_size().unwrap_or(0);
    match function.kind(op) {
        OpKind::DynamicUpdateSlice(_) => bytes(0) >= FEWEST_BYTES && (1..=bytes(0) / 2).contains(&bytes(1)),
        OpKind::Scatter(_) => {
            let result = function.result(op);
            function.returned(function.body()) == [result]
                && function.operands(op).len() == 3
                && function.ty(result) == function.ty(function.operands(op)[0])
        }
        _ => false,
    }
}

fn unreshaped(function: &Function, mut value: Value) -> Value {
    while let Some(op) = function.defining_op(value).filter(|op| matches!(function.kind(*op), OpKind::Reshape(_))) {
        value = function.operands(op)[0];
    }
    value
}

/// The arguments that are overwritten, and all that is computed from them.
fn readers(function: &Function, overwrites: &[Overwrite]) -> FxHashSet<Value> {
    let mut stale: FxHashSet<Value> =
        overwrites.iter().map(|it| function.arguments(function.body())[it.argument]).collect();
    for op in function.ops(function.body()) {
        if function.free_values(&[op]).iter().any(|value| stale.contains(value)) {
            stale.extend(function.results(op));
        }
    }
    stale
}

/// Like [`lower`](crate::lower), for a caller that passes one buffer as the argument and the result of each overwrite, if any.
pub fn lower_in_place(function: &Function, overwrites: &[Overwrite], target: Target, fp: FpMode) -> Program {
    if !overwrites.iter().any(|it| is_slice(function, it.op)) {
        let mut program = crate::lower(function, target, fp);
        // The first launch of a scatter copies its input.
        program.launches.drain(..overwrites.len().min(program.launches.len()));
        return program;
    }
    let Program { mut launches, scratch_bytes } = crate::lower(&without(function, overwrites), target, fp);
    let (mut lowering, stale) = (Lowering { function, target, fp, scratch_words: 0 }, readers(function, overwrites));
    let slices = Vec::from_iter(overwrites.iter().map(|overwrite| {
        let update = function.operands(overwrite.op)[1];
        let (shape, prim) = (lowering.shape(update), lowering.prim(update));
        let spread = lowering.loop_over(shape.iter().product(), shape[shape.len() - 1], 1);
        let aside = stale.contains(&update).then(|| lowering.reserve(prim, spread.elements));
        Slice { overwrite: *overwrite, update, spread, aside }
    }));
    let mut launch = |slices: &[&Slice], work: fn(&Slice, &Site, Expr, u32)| {
        let loops = Vec::from_iter(slices.iter().map(|slice| slice.spread));
        let emit =
            |site: &Site| elements::spread(site, &loops, |which, start, lanes| work(slices[which], site, start, lanes));
        launches.extend((!slices.is_empty()).then(|| lowering.kernel(emit)));
    };
    launch(&Vec::from_iter(slices.iter().filter(|slice| slice.aside.is_some())), Slice::put_aside);
    launch(&Vec::from_iter(&slices), Slice::write);
    Program { launches, scratch_bytes: scratch_bytes.max(lowering.scratch_words as usize * size_of::<u32>()) }
}

/// `function` with an empty tensor for each result that is overwritten.
fn without(function: &Function, overwrites: &[Overwrite]) -> Function {
    let mut rest = function.clone();
    let end = rest.last_op(rest.body()).expect("a kernel has a body");
    for it in overwrites {
        let ty = function.tensor_type(function.result(it.op)).with_shape([0]);
        let value = Literal::from_bytes(ty.clone(), Vec::new()).expect("it has no elements");
        let empty = rest.insert_value(Position::Before(end), NewOp::new(Constant { value }, &[], [ty.clone().into()]));
        rest.set_operand(Use { op: end, index: it.result as u32 }, empty);
        rest.result_types[it.result] = ty.into();
    }
    for op in Vec::from_iter(rest.ops(rest.body())).into_iter().rev().skip(1) {
        if rest.results(op).all(|result| rest.uses(result).is_empty()) {
            rest.erase(op);
        }
    }
    rest
}

/// A `dynamic_update_slice`, as a loop over its update.
struct Slice {
    overwrite: Overwrite,
    update: Value,
    spread: Loop,
    /// Where the update waits, if it is computed from a buffer that is overwritten.
    aside: Option<Reserved>,
}

impl Slice {
    fn compute<'k>(&self, site: &Site<'_, 'k>, start: &Expr, lanes: u32) -> Val<'k> {
        let emitter = site.emitter;
        let index = delinearize(&(start.clone() + emitter.lane(lanes)), emitter.shape(self.update));
        emitter.exact_element(self.update, &index).splat(lanes)
    }

    fn put_aside(&self, site: &Site, start: Expr, lanes: u32) {
        self.aside.inspect(|aside| aside.open(site).store(site.emitter, &start, self.compute(site, &start, lanes)));
    }

    fn write(&self, site: &Site, start: Expr, lanes: u32) {
        let (emitter, operands) = (site.emitter, site.emitter.function.operands(self.overwrite.op));
        let (shape, sizes) = (emitter.shape(operands[0]), emitter.shape(self.update));
        let corner = emitter.starts(&operands[2..], shape, sizes);
        let index = Vec::from_iter(corner.zip(delinearize(&start, sizes)).map(|(corner, offset)| corner + offset));
        let elements = match self.aside {
            Some(aside) => aside.open(site).load(emitter, &(start + emitter.lane(lanes))),
            None => self.compute(site, &start, lanes),
        };
        emitter.store_result(self.overwrite.result, &linearize(&index, shape), elements, false);
    }
}
