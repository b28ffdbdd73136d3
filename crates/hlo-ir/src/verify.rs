//! The checks that make a module safe for every other crate to read.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::ops::{CoreOp, Site, TypeError, check_accuracy, check_results, ensure};
use crate::stated_range::check_stated_range;
use crate::{
    Function, FunctionType, Likeness, Location, Module, Op, OpKind, Region, SideTable, Symbol, Trait, Type, Value,
    names,
};

/// Few enough to stay in the cache, in a function that does not repeat itself.
const MOST_REMEMBERED: usize = 1 << 12;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    pub location: Location,
    pub message: String,
}

/// Checks types, dominance, terminators and symbols. Errors come in the order of the text, at most one for each op.
pub fn verify(module: &Module) -> Result<(), Vec<VerifyError>> {
    let mut errors = Vec::new();
    for module in module.walk() {
        errors.extend(verify_symbols(module));
        errors.extend(verify_function(module, &module.globals));
        errors.par_extend(module.par_functions().flat_map_iter(|function| verify_function(module, function)));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Meshes, functions and inner modules share one namespace.
fn verify_symbols(module: &Module) -> Vec<VerifyError> {
    let (globals, mut names) = (&module.globals, FxHashSet::default());
    let meshes = globals.ops(globals.body()).filter_map(|op| match globals.kind(op) {
        OpKind::Mesh(mesh) => Some((&*mesh.sym_name, globals.op_location(op))),
        _ => None,
    });
    let modules = module.nested.iter().filter_map(|inner| Some((inner.name.as_deref()?, &inner.location)));
    let repeated = meshes.chain(modules).filter(|(name, _)| !names.insert(*name) || module.function(name).is_some());
    let error = |(name, at): (_, &Location)| VerifyError {
        location: at.clone(),
        message: format!("`@{name}` is defined twice"),
    };
    repeated.map(error).collect()
}

fn verify_function(module: &Module, function: &Function) -> Vec<VerifyError> {
    let (scopes, valid) = Default::default();
    let mut verifier = Verifier { module, function, scopes, scope: 1, valid, errors: Vec::new() };
    verifier.stated_ranges();
    if verifier.is_global(function.body()) {
        verifier.ops(function.body());
    } else if !function.is_declaration() {
        verifier.region(function.body(), &function.location);
    } else if function.is_public() {
        verifier.report(&function.location, format!("`@{}` has no body, so it must be private", function.name()));
    }
    verifier.errors
}

fn core_op(kind: &OpKind) -> Option<CoreOp> {
    if let OpKind::Core(core) = kind { Some(core.op) } else { None }
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The scope in which each value is visible, or 0.
    scopes: SideTable<Value, u32>,
    /// Grows by one inside each op that is isolated.
    scope: u32,
    /// Ops that were found valid whatever their values and their places.
    valid: FxHashSet<Likeness<'a>>,
    errors: Vec<VerifyError>,
}

impl Verifier<'_> {
    fn report(&mut self, location: &Location, message: String) {
        self.errors.push(VerifyError { location: location.clone(), message });
    }

    fn stated_ranges(&mut self) {
        let function = self.function;
        let arguments = function.arguments(function.body()).iter().zip(&function.argument_attributes);
        for (place, (&argument, attributes)) in arguments.enumerate() {
            let Some(range) = attributes.get(names::RANGE) else { continue };
            if let Err(error) = check_stated_range(range, function.ty(argument)) {
                self.report(
                    function.value_location(argument),
                    format!("`{}` of argument {place} {error}", names::RANGE),
                );
            }
        }
    }

    fn region(&mut self, region: Region, location: &Location) {
        let function = self.function;
        let is_unknown = |op: Op| matches!(function.kind(op), OpKind::Unknown(_));
        let may_terminate = |op: Op| function.kind(op).has(Trait::Terminator) || is_unknown(op);
        let is_else = |op: Op| core_op(function.kind(op)) == Some(CoreOp::If) && function.regions(op)[0] != region;
        let is_absent = function.last_op(region).is_none() && function.owner(region).is_some_and(is_else);
        let may_stay_open = is_absent || function.owner(region).is_some_and(is_unknown);
        if !function.last_op(region).is_some_and(may_terminate) && !may_stay_open {
            self.report(location, "this body does not end with a return".to_owned());
        }
        self.ops(region);
    }

    /// Whether `region` holds the ops that are outside any function.
    fn is_global(&self, region: Region) -> bool {
        std::ptr::eq(self.function, &self.module.globals) && region == self.function.body()
    }

    fn ops(&mut self, region: Region) {
        let function = self.function;
        function.arguments(region).iter().for_each(|argument| self.scopes[*argument] = self.scope);
        for op in function.ops(region) {
            let location = function.op_location(op);
            if let Err(error) = self.op(op, region) {
                self.report(location, format!("`{}` {error}", function.kind(op).name()));
            }
            let isolation = u32::from(function.kind(op).has(Trait::Isolated));
            self.scope += isolation;
            function.regions(op).iter().for_each(|inner| self.region(*inner, location));
            self.scope -= isolation;
            function.results(op).for_each(|result| self.scopes[result] = self.scope);
        }
        if region != function.body() {
            let results = function.ops(region).flat_map(|op| function.results(op));
            results.chain(function.arguments(region).iter().copied()).for_each(|value| self.scopes[value] = 0);
        }
    }

    fn op(&mut self, op: Op, region: Region) -> Result<(), TypeError> {
        let (function, kind) = (self.function, self.function.kind(op));
        for (index, operand) in function.operands(op).iter().enumerate() {
            ensure!(self.scopes[*operand] != 0, "uses operand {index} where it is not defined");
            ensure!(self.scopes[*operand] == self.scope, "takes operand {index} from outside an isolated region");
        }
        let likeness = function.likeness(op);
        if likeness.is_some_and(|likeness| self.valid.contains(&likeness)) {
            return Ok(());
        }
        ensure!(!matches!(kind, OpKind::Mesh(_)) || self.is_global(region), "must be outside any function");
        let site = Site::of(function, op);
        check_results(&kind.infer(&site)?, &site.results)?;
        self.constant_sizes(op, &site)?;
        if matches!(kind.plain(), OpKind::Elementwise(_)) {
            check_accuracy(function.op_attributes(op))?;
        }
        if kind.has(Trait::Terminator) {
            self.terminator(op, region, &site)?;
        }
        kind.callee().map_or(Ok(()), |callee| self.call(callee, &site))?;
        if self.valid.len() == MOST_REMEMBERED {
            self.valid.clear();
        }
        self.valid.extend(likeness.filter(|_| kind.plain().first_size_operand().is_none()));
        Ok(())
    }

    /// An op whose sizes are constants must also be valid as the static op that they make of it.
    fn constant_sizes(&self, op: Op, site: &Site) -> Result<(), TypeError> {
        let (function, kind) = (self.function, self.function.kind(op).plain());
        let Some(first) = kind.first_size_operand() else { return Ok(()) };
        let constant = |value: &Value| match function.kind(function.defining_op(*value)?) {
            OpKind::Constant(constant) => Some(&constant.value),
            OpKind::ArithConstant(constant) => constant.literal(),
            _ => None,
        };
        // A constant of the wrong type has an error of its own.
        let size = |value| constant(value).filter(|sizes| function.ty(*value).as_tensor() == Some(sizes.ty())).cloned();
        let Some(sizes) = function.operands(op)[first..].iter().map(size).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let (fixed, site) = kind.with_sizes(&site.map_types(Type::expressed), &sizes)?;
        check_results(&fixed.infer(&site)?, &site.results)
    }

    fn terminator(&self, op: Op, region: Region, site: &Site) -> Result<(), TypeError> {
        let function = self.function;
        ensure!(function.next_op(op).is_none(), "must be the last op of its body");
        let owner = function.owner(region).map(|owner| (function.kind(owner), function.regions(owner)[0] == region));
        let due = owner.and_then(|(kind, is_first)| match core_op(kind)? {
            CoreOp::While if is_first => Some(CoreOp::Condition),
            other => Some(other.implied_terminator()),
        });
        let is_free = matches!(owner, Some((OpKind::Unknown(_), _)));
        let owner_name = owner.map_or("func.func", |(kind, _)| kind.name());
        ensure!(is_free || core_op(function.kind(op)) == due, "cannot end this body of a `{owner_name}`");
        if region != function.body() {
            ensure!(!matches!(function.kind(op), OpKind::FuncReturn(_)), "ends a function; use `stablehlo.return`");
            return Ok(());
        }
        ensure!(
            site.operands[..] == function.result_types[..],
            "returns {}, but `@{}` is declared to return {}",
            Type::display_list(&site.operands),
            function.name(),
            Type::display_list(&function.result_types)
        );
        Ok(())
    }

    fn call(&self, name: &Symbol, site: &Site) -> Result<(), TypeError> {
        let callee = self.module.function(name).ok_or_else(|| format!("names `@{name}`, which is not defined"))?;
        let FunctionType { inputs, results } = callee.signature();
        for (what, declared, written) in [("takes", &inputs, &site.operands), ("returns", &results, &site.results)] {
            ensure!(
                declared[..] == written[..],
                "names `@{name}`, which {what} {}, not {}",
                Type::display_list(declared),
                Type::display_list(written)
            );
        }
        Ok(())
    }
}
