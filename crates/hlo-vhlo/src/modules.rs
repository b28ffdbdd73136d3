//! Lowering a whole module, where ops of other dialects keep their types and casts join the two.

use hlo_ir::ops::{Core, CoreOp, FuncReturn, Unknown};
use hlo_ir::{
    Attribute, Definition, Dictionary, Function, Location, Module, NewOp, Op, OpKind, Position, Type, Use, Value,
    Version, names,
};
use rustc_hash::FxHashMap;

use crate::attributes::first_with_attribute;
use crate::ops::{Row, own_name};
use crate::types::first_with_type;

const MIXED_TYPES_IN_REDUCTIONS: Version = Version::new(0, 17);
const TYPED_FFI: Version = Version::new(1, 3);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct VersionError {
    pub location: Location,
    pub message: String,
}

pub fn is_vhlo(kind: &OpKind) -> bool {
    matches!(kind, OpKind::Unknown(op) if op.name.starts_with("vhlo."))
}

/// The operand of a cast that changes only whether the type is VHLO's.
fn cast_from(function: &Function, op: Op) -> Option<Value> {
    let is_cast = matches!(function.kind(op), OpKind::Core(core) if core.op == CoreOp::UnrealizedCast);
    let (true, &[operand], 1) = (is_cast, function.operands(op), function.results(op).len()) else { return None };
    (function.ty(operand) == function.ty(function.result(op))).then_some(operand)
}

/// In a lowered function, whether `op` has VHLO's types on either side.
pub fn has_vhlo_types(function: &Function, op: Op) -> bool {
    is_vhlo(function.kind(op)) || cast_from(function, op).is_some()
}

/// In a lowered function, whether the type of `value` is to be written as VHLO's.
pub fn has_vhlo_type(function: &Function, value: Value) -> bool {
    let before_cast = function.defining_op(value).and_then(|op| cast_from(function, op));
    let maker = match function.definition(before_cast.unwrap_or(value)) {
        Definition::Result { op, .. } => Some(op),
        Definition::Argument { region, .. } => function.owner(region),
    };
    maker.is_none_or(|op| is_vhlo(function.kind(op))) != before_cast.is_some()
}

/// Completes a module whose ops have each been through [`upgrade`](crate::upgrade).
pub fn finish_upgrade(module: &mut Module) {
    for function in module.functions_mut() {
        drop_casts(function);
        let last = function.last_op(function.body()).filter(|op| matches!(function.kind(*op), OpKind::Return(_)));
        last.into_iter().for_each(|op| function.set_kind(op, FuncReturn {}));
    }
    module.nested.iter_mut().for_each(finish_upgrade);
}

fn drop_casts(function: &mut Function) {
    for op in Vec::from_iter(function.walk(function.body()).filter(|op| cast_from(function, *op).is_some())) {
        function.replace_op(op, [function.operands(op)[0]]);
    }
}

/// A copy of `module` in which each op of StableHLO or `func` is an unknown op of VHLO, as `version` has it.
pub fn lower(module: &Module, version: Version) -> Result<Module, VersionError> {
    let mut lowered = module.clone();
    lower_in_place(&mut lowered, version).map(|()| lowered)
}

fn lower_in_place(module: &mut Module, version: Version) -> Result<(), VersionError> {
    module.functions_mut().try_for_each(|function| lower_function(function, version))?;
    module.nested.iter_mut().try_for_each(|inner| lower_in_place(inner, version))
}

/// The name and the properties of the op that a lowered function is.
pub fn lower_header(function: &Function, version: Version) -> (String, Dictionary) {
    let (mut header, row) = (function.header(), Row::named("func").expect("the table has it"));
    lower_op("func", row, &mut header, 0, version).expect("every version has functions")
}

/// What of an op a version lacks, and the first that has it.
type Lack = (String, Option<Version>);

fn require(what: impl FnOnce() -> String, first: Option<Version>, version: Version) -> Result<(), Lack> {
    if first.is_some_and(|first| first <= version) { Ok(()) } else { Err((what(), first)) }
}

fn require_attributes(attributes: &Dictionary, version: Version) -> Result<(), Lack> {
    attributes
        .iter()
        .try_for_each(|(name, value)| require(|| format!(" with this `{name}`"), first_with_attribute(value), version))
}

fn require_type(ty: &Type, version: Version) -> Result<(), Lack> {
    require(|| format!(" with the type {ty}"), first_with_type(ty), version)
}

fn lower_function(function: &mut Function, version: Version) -> Result<(), VersionError> {
    let refusal = |subject: &str, location: &Location, (what, first): Lack| VersionError {
        location: location.clone(),
        message: match first {
            Some(first) => format!("`{subject}`{what} needs StableHLO {first}, and the target is {version}"),
            None => format!("`{subject}`{what} has no form in a portable artifact"),
        },
    };
    // A kernel is for one build of this compiler, and its attribute would not come back as it went.
    function.attributes.remove(names::KERNEL);
    let signature = function.signature();
    (signature.inputs.iter().chain(&signature.results).try_for_each(|ty| require_type(ty, version)))
        .and_then(|()| {
            [&function.header(), &function.attributes].into_iter().try_for_each(|it| require_attributes(it, version))
        })
        .map_err(|lack| refusal(&format!("@{}", function.name()), &function.location, lack))?;

    drop_casts(function);
    let ops = Vec::from_iter(function.walk(function.body()));
    let mut lowerer = Lowerer { version, kinds: FxHashMap::default(), types: FxHashMap::default() };
    let mut has_other_dialects = false;
    for &op in &ops {
        let is_lowered = lowerer.op(function, op);
        has_other_dialects |=
            !is_lowered.map_err(|lack| refusal(function.kind(op).name(), function.op_location(op), lack))?;
    }
    for op in ops.into_iter().filter(|_| has_other_dialects) {
        for (index, operand) in (0..).zip(function.operands(op).to_vec()) {
            if has_vhlo_type(function, operand) != is_vhlo(function.kind(op)) {
                let kind = Core { op: CoreOp::UnrealizedCast, properties: Dictionary::default() };
                let cast = NewOp::new(kind, &[operand], [function.ty(operand).clone()]).at(function.op_location(op));
                let cast = function.insert_value(Position::Before(op), cast);
                function.set_operand(Use { op, index }, cast);
            }
        }
    }
    Ok(())
}

struct Lowerer {
    version: Version,
    /// For a kind, its other attributes and the rank of its operand: what the first two become.
    kinds: FxHashMap<(OpKind, Dictionary, usize), (OpKind, Dictionary)>,
    types: FxHashMap<Type, Result<(), Lack>>,
}

impl Lowerer {
    /// Whether `op` is one that VHLO stands for.
    fn op(&mut self, function: &mut Function, op: Op) -> Result<bool, Lack> {
        let (kind, version) = (function.kind(op), self.version);
        let Some(own) = own_name(kind.name()) else { return Ok(false) };
        let rank =
            function.operands(op).first().and_then(|it| function.ty(*it).expressed_tensor()).map_or(0, |it| it.rank());
        let key = (kind.clone(), function.op_attributes(op).clone(), rank);
        let (lowered, others) = match self.kinds.get(&key) {
            Some(known) => known.clone(),
            None => {
                let has_clauses =
                    matches!(kind, OpKind::Unknown(it) if it.custom.as_ref().is_some_and(|it| !it.clauses.is_empty()));
                let row = Row::named(own).filter(|_| !has_clauses).ok_or((String::new(), None))?;
                let mut others: Dictionary = kind.properties().into_iter().chain(key.1.clone()).collect();
                let (name, properties) = lower_op(own, row, &mut others, rank, version)?;
                [&properties, &others].into_iter().try_for_each(|all| require_attributes(all, version))?;
                let lowered = Unknown { name: name.into(), properties, custom: None }.into();
                self.kinds.entry(key).or_insert((lowered, others)).clone()
            }
        };
        let arguments = function.regions(op).iter().flat_map(|region| function.arguments(*region));
        for value in function.operands(op).iter().chain(arguments).copied().chain(function.results(op)) {
            let ty = function.ty(value);
            match self.types.get(ty) {
                Some(known) => known.clone()?,
                None => self.types.entry(ty.clone()).or_insert(require_type(ty, version)).clone()?,
            }
        }
        later_use(own, function, op)
            .map_or(Ok(()), |(what, first)| require(|| what.to_owned(), Some(first), version))?;
        function.set_kind(op, lowered);
        if *function.op_attributes(op) != others {
            *function.op_attributes_mut(op) = others;
        }
        Ok(true)
    }
}

/// Takes the properties of the VHLO op out of `attributes`, and gives its name and them.
fn lower_op(
    own: &str,
    row: Row,
    attributes: &mut Dictionary,
    rank: usize,
    version: Version,
) -> Result<(String, Dictionary), Lack> {
    require(String::new, Some(row.since[0]), version)?;
    let (number, mut properties) = (row.since.partition_point(|since| *since <= version), Dictionary::default());
    for field in row.fields() {
        let value = field.lowered(attributes, rank);
        if field.is_in(number) {
            properties.insert(field.name, value);
        } else if field.versions.0 > number && !field.default.is_some_and(|default| default.matches(&value)) {
            return Err((format!(" with `{}`", field.name), Some(row.since[field.versions.0 - 1])));
        }
    }
    row.fields().for_each(|field| _ = attributes.remove(field.source()));
    Ok((format!("vhlo.{own}_v{number}"), properties))
}

/// A way of using `op` that came later than the op, though it needs no attribute of its own.
fn later_use(own: &str, function: &Function, op: Op) -> Option<(&'static str, Version)> {
    let latest = || Row::named(own)?.since.last().copied();
    let element = |value: Value| function.ty(value).element_as_tensor();
    match function.kind(op).plain() {
        OpKind::AllGather(_) | OpKind::AllReduce(_) | OpKind::AllToAll(_) if function.operands(op).len() != 1 => {
            Some((" with several operands", latest()?))
        }
        OpKind::Composite(_) if !function.regions(op).is_empty() => Some((" with a region", latest()?)),
        OpKind::CustomCall(call)
            if call.api_version == Some(4) || matches!(call.backend_config, Some(Attribute::Dictionary(_))) =>
        {
            Some((" with the typed FFI", TYPED_FFI))
        }
        OpKind::Reduce(_)
        | OpKind::ReduceWindow(_)
        | OpKind::AllReduce(_)
        | OpKind::ReduceScatter(_)
        | OpKind::Scatter(_)
        | OpKind::SelectAndScatter(_) => {
            let is_wider =
                function.operands(op).iter().zip(function.results(op)).any(|(a, b)| element(*a) != element(b));
            is_wider.then_some((" into a wider type", MIXED_TYPES_IN_REDUCTIONS))
        }
        _ => None,
    }
}
