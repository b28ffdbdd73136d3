//! Rewriting quantized types to their storage integers, with the scales and zero points as constants.

mod numbers;

use hlo_eval::WorkingTypes;
use hlo_ir::ops::{BitcastConvert, Site};
use hlo_ir::{AnnotatedTensor, Function, Module, OpKind, Symbol, Type, Use, Value, names};
use rustc_hash::FxHashSet;

use self::numbers::Writer;
use crate::{Options, Pass, PassError, for_each_function};

pub struct Physicalize;

impl Pass for Physicalize {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let declarations = module.functions().filter(|function| function.is_declaration());
        let declared: FxHashSet<Symbol> = declarations.map(|function| function.name().clone()).collect();
        for_each_function(module, |function| {
            let quantized = Vec::from_iter(values(function).filter(|value| is_quantized(function.ty(*value))));
            if quantized.is_empty() || function.is_declaration() {
                return Ok(());
            }
            // A copy has the same ids, and goes on saying what each value stands for.
            let original = function.clone();
            quantized.into_iter().for_each(|value| function.set_type(value, physical(original.ty(value))));
            retype_signature(function, &original);
            for op in original.walk(original.body()) {
                let site = Site::of(&original, op);
                if !site.operands.iter().chain(&site.results).any(is_quantized) && site.regions.is_empty() {
                    continue;
                }
                let mut writer = Writer { function, op, before: op };
                if is_foreign(original.kind(op), &declared) {
                    keep_types(&mut writer, &site, options)?;
                } else {
                    rewrite(&mut writer, &original, &site)?;
                }
            }
            Ok(())
        })
    }
}

fn values(function: &Function) -> impl Iterator<Item = Value> {
    let defined = function.walk(function.body()).flat_map(|op| {
        let arguments = function.regions(op).iter().flat_map(|region| function.arguments(*region));
        function.results(op).chain(arguments.copied())
    });
    function.arguments(function.body()).iter().copied().chain(defined)
}

fn is_quantized(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) | Type::Future(members) => members.iter().any(is_quantized),
        _ => ty.quantization().is_some(),
    }
}

/// `ty` with integers in the place of quantized numbers. An encoding stays.
fn physical(ty: &Type) -> Type {
    match ty {
        Type::Annotated(tensor) if tensor.encoding.is_some() => {
            let (expressed, encoding) = (tensor.stored(), tensor.encoding.clone());
            Type::Annotated(AnnotatedTensor { expressed, quantization: None, encoding }.into())
        }
        Type::Tuple(members) => Type::Tuple(members.iter().map(physical).collect()),
        Type::Future(members) => Type::Future(members.iter().map(physical).collect()),
        _ => ty.stored(),
    }
}

fn retype_signature(function: &mut Function, original: &Function) {
    function.result_types = original.result_types.iter().map(physical).collect();
    // A range of numbers says nothing of their integers.
    let arguments = function.argument_attributes.iter_mut().zip(original.signature().inputs);
    arguments.filter(|(_, ty)| is_quantized(ty)).for_each(|(attributes, _)| _ = attributes.remove(names::RANGE));
}

/// Whether code that we cannot see may read the scales from the types.
fn is_foreign(kind: &OpKind, declared: &FxHashSet<Symbol>) -> bool {
    match kind {
        OpKind::CustomCall(call) => !call.is_identity() && !call.call_target_name.starts_with("check."),
        OpKind::ArithConstant(constant) => constant.literal().is_none(),
        OpKind::Core(_) | OpKind::Unknown(_) => true,
        _ => kind.callee().is_some_and(|callee| declared.contains(callee)),
    }
}

/// Leaves the op its quantized types, behind bitcasts.
fn keep_types(writer: &mut Writer, site: &Site, options: &Options) -> Result<(), PassError> {
    let (op, function) = (writer.op, &*writer.function);
    let (name, location) = (function.kind(op).name(), function.op_location(op));
    let types = || site.operands.iter().chain(&site.results);
    let in_regions = site.regions.iter().flat_map(|region| region.inputs.iter().chain(&region.results));
    if let Some(ty) = types().filter(|ty| ty.quantization().is_none()).chain(in_regions).find(|ty| is_quantized(ty)) {
        return Err(PassError::new(location, format!("`{name}` may depend on the scales of a {ty}, which must go")));
    } else if types().any(is_quantized) {
        options.journal.remark(location, format!("`{name}` keeps its quantized types: what it does is not known"));
    }
    let bitcast = |writer: &mut Writer, value, ty| writer.write(BitcastConvert {}, &[value], ty);
    for (index, ty) in site.operands.iter().enumerate().filter(|(_, ty)| is_quantized(ty)) {
        change_operand(writer, index, |writer, stored| bitcast(writer, stored, ty.clone()));
    }
    for (index, ty) in site.results.iter().enumerate().filter(|(_, ty)| is_quantized(ty)) {
        change_result(writer, index, ty.clone(), |writer, quantized| bitcast(writer, quantized, physical(ty)));
    }
    Ok(())
}

fn rewrite(writer: &mut Writer, original: &Function, site: &Site) -> Result<(), PassError> {
    let (op, kind) = (writer.op, original.kind(writer.op).plain());
    let WorkingTypes { operands, results } = WorkingTypes::of(original, op)
        .map_err(|error| PassError::new(original.op_location(op), format!("`{}` {error}", kind.name())))?;
    let carry = |writer: &mut Writer, value, from: &Type, to: &Type| {
        let numbers = writer.dequantize(value, from);
        writer.quantize(numbers, to)
    };
    for (index, (written, own)) in site.operands.iter().zip(&operands).enumerate().filter(|(_, (a, b))| a != b) {
        change_operand(writer, index, |writer, value| carry(writer, value, written, own));
    }
    for (index, (written, own)) in site.results.iter().zip(&results).enumerate().filter(|(_, (a, b))| a != b) {
        change_result(writer, index, physical(own), |writer, value| carry(writer, value, own, written));
    }
    match kind {
        OpKind::UniformQuantize(_) | OpKind::UniformDequantize(_) => {
            writer.function.replace_op(op, [writer.function.operands(op)[0]]);
        }
        _ => writer.function.set_kind(op, kind.clone()),
    }
    Ok(())
}

fn change_operand(writer: &mut Writer, index: usize, change: impl FnOnce(&mut Writer, Value) -> Value) {
    let changed = change(writer, writer.function.operands(writer.op)[index]);
    writer.function.set_operand(Use { op: writer.op, index: index as u32 }, changed);
}

/// Gives a result the type `ty`, and its users what `change` makes of it.
fn change_result(writer: &mut Writer, index: usize, ty: Type, change: impl FnOnce(&mut Writer, Value) -> Value) {
    let (op, function) = (writer.op, &mut *writer.function);
    let result = function.results(op).nth(index).expect("the site has this result");
    let users = function.uses(result).to_vec();
    function.set_type(result, ty);
    // The region of an unknown op may end with any op, whose results nothing can use.
    let Some(next) = function.next_op(op) else { return };
    let changed = change(&mut Writer { function, op, before: next }, result);
    users.into_iter().for_each(|by| function.set_operand(by, changed));
}
