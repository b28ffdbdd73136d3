//! Every place where a module names one of its functions.

use hlo_ir::{Attribute, Dictionary, Function, Module, Op, OpKind, Symbol};
use rustc_hash::FxHashSet;

/// How a function is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// This call or composite runs it.
    Call(Op),
    /// An attribute names it, so code that we cannot see may run it.
    Attribute,
}

/// Calls `visit` with each function that `function` names.
pub fn for_each_reference<'m>(
    module: &'m Module,
    function: &Function,
    visit: &mut impl FnMut(&'m Function, Reference),
) {
    let on_signature = function.argument_attributes.iter().chain(&function.result_attributes);
    for attributes in on_signature.chain([&function.attributes]) {
        for_each_named(module, attributes, &mut |named| visit(named, Reference::Attribute));
    }
    for op in function.walk(function.body()) {
        if let Some(callee) = function.kind(op).callee().and_then(|name| module.function(name)) {
            visit(callee, Reference::Call(op));
        }
        let visit = &mut |named| visit(named, Reference::Attribute);
        for_each_named(module, function.op_attributes(op), visit);
        match function.kind(op) {
            OpKind::Composite(op) => op.composite_attributes.iter().for_each(|own| for_each_named(module, own, visit)),
            kind @ OpKind::CustomCall(_) => for_each_named(module, &kind.properties(), visit),
            OpKind::Unknown(op) => {
                for_each_named(module, &op.properties, visit);
                let in_clauses = op.custom.iter().flat_map(|form| symbols_in(&form.clauses));
                in_clauses.filter_map(|name| module.function(name)).for_each(visit);
            }
            _ => {}
        }
    }
}

/// Calls `visit` with each function that is reachable from outside all functions, perhaps more than once.
pub fn for_each_root<'m>(module: &'m Module, visit: &mut impl FnMut(&'m Function)) {
    let is_private = |function: &Function| function.visibility == Some(hlo_ir::Visibility::Private);
    // XLA and `hlo-run` start at `@main` whatever its visibility.
    module.functions().filter(|function| !is_private(function) || &**function.name() == "main").for_each(&mut *visit);
    for_each_named(module, &module.attributes, visit);
    for_each_reference(module, &module.globals, &mut |named, _| visit(named));
}

/// Those of `candidates` that neither a root nor any other function reaches.
pub fn unreached_among(module: &Module, mut candidates: FxHashSet<Symbol>) -> FxHashSet<Symbol> {
    if candidates.is_empty() {
        return candidates;
    }
    let mut pending = Vec::from_iter(module.functions().filter(|function| !candidates.contains(function.name())));
    for_each_root(module, &mut |root| pending.extend(candidates.remove(root.name()).then_some(root)));
    while let Some(function) = pending.pop() {
        for_each_reference(module, function, &mut |named, _| {
            pending.extend(candidates.remove(named.name()).then_some(named));
        });
    }
    candidates
}

/// The decompositions of `hlo.fusion` and `hlo.gemm` composites.
pub fn kernel_names(module: &Module) -> FxHashSet<Symbol> {
    let kinds = module.functions().flat_map(|function| function.walk(function.body()).map(|op| function.kind(op)));
    let kernels = kinds.filter(|kind| matches!(kind, OpKind::Composite(composite) if composite.is_kernel()));
    kernels.filter_map(|kind| kind.callee().cloned()).collect()
}

fn for_each_named<'m>(module: &'m Module, attributes: &Dictionary, visit: &mut impl FnMut(&'m Function)) {
    let mut pending: Vec<&Attribute> = attributes.iter().map(|(_, attribute)| attribute).collect();
    while let Some(attribute) = pending.pop() {
        match attribute {
            Attribute::Symbol(name) => module.function(name).into_iter().for_each(&mut *visit),
            Attribute::Opaque(text) => symbols_in(text).filter_map(|name| module.function(name)).for_each(&mut *visit),
            Attribute::List(items) => pending.extend(items),
            Attribute::Dictionary(entries) => pending.extend(entries.iter().map(|(_, item)| item)),
            Attribute::Record { fields, .. } => pending.extend(fields.iter().map(|(_, item)| item)),
            _ => {}
        }
    }
}

/// Whatever follows an `@` in `text`, bare or quoted.
fn symbols_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('@').filter_map(|(at, _)| match text[at + 1..].strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text[at + 1..].split(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).next(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn opaque_text_names_bare_and_quoted_symbols() {
        let found: Vec<_> = super::symbols_in(r#"#x.y<@f.1, to = @"a b">"#).collect();
        assert_eq!(found, ["f.1", "a b"]);
    }
}
