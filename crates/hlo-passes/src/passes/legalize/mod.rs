//! Rewriting the ops of MLIR's core dialects, and the custom calls that spell a known op, as StableHLO.

mod arith;
mod chlo;
mod custom_call;
mod expanders;
mod formulas;
mod older;
mod replacement;
mod scf;
mod shape;
mod tensor;
mod types;

use hlo_ir::ops::{Core, TypeError};
use hlo_ir::{Function, Module, Op, OpKind, Trait};

pub use self::expanders::{TARGET, expanders, parse_target};
use self::replacement::Replacement;
use crate::pass::replace_if_valid;
use crate::{Options, Pass, PassError};

type Result<T, E = TypeError> = std::result::Result<T, E>;

pub struct Legalize;

impl Pass for Legalize {
    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        legalize(module)
    }
}

/// A scalar becomes a tensor of rank 0, and `index` becomes `i64`. After an error the module is as it was.
pub fn legalize(module: &mut Module) -> Result<(), PassError> {
    let changes_types = module.functions().any(types::needs_lowering);
    rewrite(module, changes_types)
}

/// The part of [`legalize`] that changes no type.
pub fn legalize_custom_calls(module: &mut Module) -> Result<(), PassError> {
    let changes_types = false;
    rewrite(module, changes_types)
}

fn rewrite(module: &mut Module, changes_types: bool) -> Result<(), PassError> {
    let has_work = |it: &&Function| changes_types || it.walk(it.body()).any(|op| custom_call::spells_op(it, op));
    let mut functions: Vec<Function> = module.functions().filter(has_work).cloned().collect();
    if functions.is_empty() {
        return Ok(());
    }
    let mut outlined = scf::Outlined::default();
    for function in &mut functions {
        if changes_types {
            types::lower(function)?;
            lower_core_ops(module, function, &mut outlined)?;
        }
    }
    for function in functions.iter_mut().chain(&mut outlined.functions) {
        for op in Vec::from_iter(function.walk(function.body())) {
            lower(function, op, |writer, kind| match kind {
                OpKind::CustomCall(call) => custom_call::lower(writer, module, call),
                _ => Ok(()),
            })?;
        }
    }
    let mut legal = module.clone();
    functions.into_iter().chain(outlined.functions).for_each(|function| _ = legal.insert(function));
    replace_if_valid(module, legal)
}

fn lower_core_ops(module: &Module, function: &mut Function, outlined: &mut scf::Outlined) -> Result<(), PassError> {
    let ops: Vec<Op> = function.walk(function.body()).collect();
    // An op needs to see how its operands were made, and a loop or a branch needs its regions to be done.
    for &op in &ops {
        lower(function, op, |writer, kind| match kind {
            OpKind::ArithConstant(constant) => arith::constant(writer, constant),
            OpKind::Core(core) if !scf::is_control(core.op) && !kind.has(Trait::Terminator) => lower_core(writer, core),
            _ => Ok(()),
        })?;
    }
    for &op in ops.iter().rev() {
        lower(function, op, |writer, kind| match kind {
            OpKind::Core(core) if scf::is_control(core.op) => scf::lower(writer, core, module, outlined),
            _ => Ok(()),
        })?;
    }
    // A cast to an unranked tensor could not run, and the ops that took it now look through it.
    for op in Vec::from_iter(function.walk(function.body())).into_iter().rev() {
        if matches!(function.kind(op), OpKind::TensorCast(_)) && function.uses(function.result(op)).is_empty() {
            function.erase(op);
        }
    }
    Ok(())
}

fn lower(
    function: &mut Function,
    op: Op,
    rewrite: impl FnOnce(&mut Replacement, &OpKind) -> Result<()>,
) -> Result<(), PassError> {
    if function.is_erased(op) {
        return Ok(());
    }
    let kind = function.kind(op).clone();
    rewrite(&mut Replacement::new(function, op), &kind).map_err(|error| {
        PassError::new(function.op_location(op), format!("cannot rewrite `{}` as StableHLO: it {error}", kind.name()))
    })
}

fn lower_core(writer: &mut Replacement, core: &Core) -> Result<()> {
    match core.op.spec().name.split_once('.') {
        Some(("arith" | "builtin", _)) => arith::lower(writer, core).and_then(|value| writer.replace(&[value])),
        Some(("tensor", _)) => tensor::lower(writer, core).and_then(|value| writer.replace(&[value])),
        _ => shape::lower(writer, core),
    }
}
