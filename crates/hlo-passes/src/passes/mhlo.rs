//! The ops of `mhlo`, StableHLO's forerunner, as the ops of StableHLO and CHLO that have their names.

use hlo_ir::ops::OpSpec;
use hlo_ir::{Attribute, AttributeError, Dictionary, ElementType, Function, Module, Op, OpKind, Type};
use hlo_syntax::{parse_attribute, parse_type, spell_attribute, spell_type};

use crate::pass::replace_if_valid;
use crate::{Options, Pass, PassError};

/// No op has this many axes.
const LONGEST_ARRAY: usize = 1 << 16;

pub struct LegalizeMhlo;

impl Pass for LegalizeMhlo {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        if !module.functions().any(|function| function.walk(function.body()).any(|op| own_name(function, op).is_some()))
        {
            return Ok(());
        }
        let mut legal = module.clone();
        legal.functions_mut().for_each(convert);
        // It may use what only mhlo has, and can then pass through as it is.
        if let Err(error) = replace_if_valid(module, legal) {
            options.journal.note(&error.location, format!("mhlo is left as it is: {error}"));
        }
        Ok(())
    }
}

fn own_name(function: &Function, op: Op) -> Option<&str> {
    let OpKind::Unknown(unknown) = function.kind(op) else { return None };
    unknown.name.strip_prefix("mhlo.").filter(|_| unknown.custom.as_ref().is_none_or(|form| form.clauses.is_empty()))
}

fn respelt(text: String) -> Option<String> {
    let respelt = text.replace("#mhlo", "#stablehlo").replace("!mhlo", "!stablehlo");
    (respelt != text).then_some(respelt)
}

fn converted_type(ty: &Type) -> Type {
    let text = Some(ty).filter(|ty| ty.as_tensor().is_none()).and_then(|ty| respelt(spell_type(ty)));
    text.and_then(|text| parse_type(&text).ok()).unwrap_or_else(|| ty.clone())
}

fn converted_attribute(attribute: Attribute) -> Attribute {
    match attribute {
        Attribute::List(items) => Attribute::List(items.into_iter().map(converted_attribute).collect()),
        Attribute::Opaque(_) => {
            respelt(spell_attribute(&attribute)).and_then(|text| parse_attribute(&text).ok()).unwrap_or(attribute)
        }
        _ => attribute,
    }
}

fn convert(function: &mut Function) {
    let ops = Vec::from_iter(function.walk(function.body()));
    let regions = ops.iter().flat_map(|op| function.regions(*op)).copied().chain([function.body()]);
    let arguments = regions.flat_map(|region| function.arguments(region)).copied();
    for value in Vec::from_iter(ops.iter().flat_map(|op| function.results(*op)).chain(arguments)) {
        function.set_type(value, converted_type(function.ty(value)));
    }
    function.result_types = function.result_types.iter().map(converted_type).collect();
    for op in ops {
        if let (Some("copy"), &[operand], true) = (own_name(function, op), function.operands(op), function.is_plain(op))
        {
            function.replace_op(op, [operand]);
        } else if let Some((kind, others)) = converted_op(function, op) {
            function.set_kind(op, kind);
            *function.op_attributes_mut(op) = others;
        }
    }
}

fn converted_op(function: &Function, op: Op) -> Option<(OpKind, Dictionary)> {
    let owner = function.parent(op).and_then(|region| function.owner(region));
    let spec = match (own_name(function, op)?, owner) {
        ("return", None) => OpSpec::named("func.return"),
        ("return", Some(owner)) if matches!(function.kind(owner), OpKind::Unknown(_)) => None,
        ("topk", _) => OpSpec::named("chlo.top_k"),
        (own, _) => ["stablehlo", "chlo"].into_iter().find_map(|dialect| OpSpec::named(&format!("{dialect}.{own}"))),
    }?;
    let all = function.kind(op).properties().into_iter().chain(function.op_attributes(op).clone());
    let mut all: Dictionary = all.map(|(name, value)| (name, converted_attribute(value))).collect();
    // StableHLO has only the usual values of these.
    for (name, usual) in [("custom_call_schedule", "NONE>"), ("largest", "true")] {
        all.remove(name).is_none_or(|value| spell_attribute(&value).ends_with(usual)).then_some(())?;
    }
    loop {
        let mut others = all.clone();
        match spec.read(&mut others) {
            Ok(kind) => return Some((kind, others)),
            // What StableHLO has as an array, mhlo has as a literal.
            Err(AttributeError::WrongKind { name, .. }) => {
                let Attribute::Dense(literal) = all.get(name).filter(|_| name != "value")? else { return None };
                let element =
                    if literal.ty().element() == ElementType::Bool { ElementType::Bool } else { ElementType::I64 };
                let values = (literal.len() <= LONGEST_ARRAY)
                    .then(|| literal.elements().map(|it| it.to_int() as i64).collect())?;
                all.insert(name, Attribute::Array(element, values));
            }
            Err(AttributeError::Missing { .. }) => return None,
        }
    }
}
