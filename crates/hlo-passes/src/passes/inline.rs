//! Replacing calls with the bodies of their callees.
//!
//! Only the functions that remain are expanded, from the top down, so the work is in step with the size of the output.

use hlo_analysis::{Reference, call_groups, for_each_reference, for_each_root};
use hlo_ir::{Attribute, Function, Module, Op, OpKind, Region, Symbol, names};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Journal, OptionInfo, OptionValue, Options, Pass, PassError, Settings};

const COMPOSITES: OptionInfo = OptionInfo {
    name: "composites",
    description: "Also inline composites, other than hlo.gemm and hlo.fusion",
    default: OptionValue::Flag(false),
};
const PROVISIONAL: OptionInfo = OptionInfo {
    name: "provisional",
    description: "Also inline each hlo.gemm and provisional hlo.fusion that has no compiled kernel",
    default: OptionValue::Flag(false),
};
const DROP_ATTRIBUTES: OptionInfo = OptionInfo {
    name: "drop-attributes",
    description: "Also inline where that loses attributes of the call or the callee, such as shardings",
    default: OptionValue::Flag(false),
};
const MAX_GROWTH: OptionInfo = OptionInfo {
    name: "max-growth",
    description: "If inlining would add more ops than this, inline only what is called once",
    default: OptionValue::Count(1_000_000),
};
pub const OPTIONS: &[OptionInfo] = &[
    COMPOSITES,
    PROVISIONAL,
    DROP_ATTRIBUTES,
    MAX_GROWTH,
    OptionInfo::without_effect("default-pipeline", OptionValue::text("")),
    OptionInfo::without_effect("max-iterations", OptionValue::text("4")),
];

/// Calls inside regions would otherwise nest them deeper than the parser reads back, or than any stack holds.
const MAX_NESTING: usize = 64;

pub struct Inline {
    composites: bool,
    provisional: bool,
    drop_attributes: bool,
    max_growth: usize,
}

impl Inline {
    pub fn new(settings: &Settings) -> Self {
        Self {
            composites: settings.flag(&COMPOSITES),
            provisional: settings.flag(&PROVISIONAL),
            drop_attributes: settings.flag(&DROP_ATTRIBUTES),
            max_growth: settings.count(&MAX_GROWTH),
        }
    }

    fn accepts_call(&self, module: &Module, function: &Function, op: Op) -> bool {
        let is_call = match function.kind(op) {
            OpKind::Call(_) => true,
            OpKind::Composite(composite) if composite.is_kernel() => {
                let is_marked = composite.composite_attributes.iter().any(|it| it.get(names::PROVISIONAL).is_some());
                let is_compiled = || {
                    module
                        .function(&composite.decomposition)
                        .is_some_and(|it| it.attributes.get(names::KERNEL).is_some())
                };
                self.provisional && (composite.name == names::GEMM || is_marked) && !is_compiled()
            }
            OpKind::Composite(_) => self.composites,
            _ => false,
        };
        is_call && (self.drop_attributes || function.is_plain(op))
    }

    fn accepts_callee(&self, callee: &Function) -> bool {
        !callee.is_declaration() && (self.drop_attributes || is_plain_function(callee))
    }
}

/// Whether inlining `function` loses no attribute that matters.
pub(super) fn is_plain_function(function: &Function) -> bool {
    let on_signature = function.argument_attributes.iter().chain(&function.result_attributes);
    let mut attributes = on_signature.chain([&function.attributes]).flat_map(|attributes| attributes.iter());
    attributes.all(|(name, value)| is_dispensable(name, value))
}

/// Whether an attribute of a function says nothing about how its ops are to run.
fn is_dispensable(name: &str, value: &Attribute) -> bool {
    ["jax.arg_info", "jax.global_constant", "jax.result_info", names::CHAIN, names::KERNEL].contains(&name)
        || name == "mhlo.layout_mode" && value.as_str() == Some("default")
}

impl Pass for Inline {
    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let plan = Plan::new(self, module);
        plan.remark_on_refusals(&options.journal);
        let remaining = module.par_functions().filter(|function| !plan.absorbed.contains(function.name()));
        let expanded: Vec<Function> = remaining.filter_map(|function| plan.expand(function)).collect();
        let has_chains = plan.inlinable.iter().filter_map(|name| module.function(name)).any(Function::is_chain);
        let absorbed = plan.absorbed;
        module.retain(|function| !absorbed.contains(function.name()));
        for function in expanded {
            module.insert(function);
        }
        // Each chain brings a copy of the scores, which must be one value again, or they could be rounded differently.
        if has_chains { super::cse::Cse.run(module, options) } else { Ok(()) }
    }
}

struct Plan<'a> {
    pass: &'a Inline,
    module: &'a Module,
    /// The functions whose bodies may replace a call.
    inlinable: FxHashSet<Symbol>,
    /// Those of them that nothing will name afterwards.
    absorbed: FxHashSet<Symbol>,
    recursive: FxHashSet<&'a Symbol>,
    too_nested: FxHashSet<&'a Symbol>,
}

/// How many levels of regions `region` holds, once `callees` are inlined.
fn nesting(function: &Function, region: Region, callees: &FxHashMap<&Symbol, usize>) -> usize {
    let levels = |op: Op| {
        let inner = function.regions(op).iter().map(|inner| 1 + nesting(function, *inner, callees));
        inner.chain(function.kind(op).callee().and_then(|name| callees.get(name).copied())).max()
    };
    function.ops(region).filter_map(levels).max().unwrap_or(0)
}

impl<'a> Plan<'a> {
    fn new(pass: &'a Inline, module: &'a Module) -> Self {
        let mut call_counts = FxHashMap::<&Symbol, usize>::default();
        let mut pinned = FxHashSet::default();
        for_each_root(module, &mut |root| _ = pinned.insert(root.name()));
        for caller in module.functions() {
            for_each_reference(module, caller, &mut |callee, reference| match reference {
                Reference::Call(op) if pass.accepts_call(module, caller, op) => {
                    *call_counts.entry(callee.name()).or_default() += 1;
                }
                _ => _ = pinned.insert(callee.name()),
            });
        }
        let groups = call_groups(module);
        let callees_first: Vec<&Function> = groups.iter().flat_map(|group| group.functions.clone()).collect();
        let candidates = groups.iter().filter(|group| !group.is_recursive).map(|group| group.functions[0]);
        let (mut nestings, mut too_nested) = (FxHashMap::default(), FxHashSet::default());
        for callee in candidates.filter(|it| call_counts.contains_key(it.name()) && pass.accepts_callee(it)) {
            match nesting(callee, callee.body(), &nestings) {
                levels @ ..=MAX_NESTING => _ = nestings.insert(callee.name(), levels),
                _ => _ = too_nested.insert(callee.name()),
            }
        }
        let inlinable: FxHashSet<Symbol> = nestings.into_keys().cloned().collect();
        let absorbed = inlinable.iter().filter(|name| !pinned.contains(name)).cloned().collect();
        let recursive = groups.iter().filter(|group| group.is_recursive).flat_map(|group| &group.functions);
        let recursive = recursive.map(|function| function.name()).collect();
        let mut plan = Self { pass, module, inlinable, absorbed, recursive, too_nested };
        if !plan.inlinable.is_empty() && plan.growth(&callees_first) > pass.max_growth {
            plan.absorbed.retain(|name| call_counts[name] == 1);
            plan.inlinable.clone_from(&plan.absorbed);
        }
        plan
    }

    fn remark_on_refusals(&self, journal: &Journal) {
        for function in self.module.functions() {
            for op in function.walk(function.body()).filter(|op| self.callee(function, *op).is_none()) {
                let OpKind::Call(call) = function.kind(op) else { continue };
                let Some(callee) = self.module.function(&call.callee) else { continue };
                let reason = if callee.is_declaration() {
                    "it has no body"
                } else if self.recursive.contains(callee.name()) {
                    "it is recursive"
                } else if self.too_nested.contains(callee.name()) {
                    "its regions nest too deeply"
                } else if callee.attributes.get(names::FUSIBLE).is_some() {
                    "it is an anchor for `fuse`"
                } else if !self.pass.accepts_call(self.module, function, op) || !self.pass.accepts_callee(callee) {
                    "that would lose attributes; see the option `drop-attributes`"
                } else {
                    "the module would grow too much; see the option `max-growth`"
                };
                journal.remark(function.op_location(op), format!("`@{}` is not inlined: {reason}", callee.name()));
            }
        }
    }

    /// How many more ops the module would have.
    fn growth(&self, callees_first: &[&Function]) -> usize {
        let mut sizes = FxHashMap::<&Symbol, usize>::default();
        let (mut before, mut after) = (0, 0usize);
        for function in callees_first {
            let mut size = 0usize;
            for op in function.walk(function.body()) {
                size = size.saturating_add(self.callee(function, op).map_or(1, |callee| sizes[callee.name()]));
                before += 1;
            }
            sizes.insert(function.name(), size);
            if !self.absorbed.contains(function.name()) {
                after = after.saturating_add(size);
            }
        }
        after.saturating_sub(before)
    }

    /// The function to put in the place of `op`.
    fn callee(&self, function: &Function, op: Op) -> Option<&'a Function> {
        let name = function.kind(op).callee()?;
        self.module
            .function(name)
            .filter(|_| self.inlinable.contains(name) && self.pass.accepts_call(self.module, function, op))
    }

    /// A copy of `original` with its calls inlined, if it has any.
    fn expand(&self, original: &Function) -> Option<Function> {
        let mut pending: Vec<Op> = original.walk(original.body()).collect();
        pending.retain(|op| self.callee(original, *op).is_some());
        if pending.is_empty() {
            return None;
        }
        // First to last, so that a use moves once even when callees only hand their arguments back.
        pending.reverse();
        let mut function = original.clone();
        while let Some(op) = pending.pop() {
            match self.callee(&function, op) {
                // It was in a region of a composite.
                _ if function.is_erased(op) => {}
                Some(callee) => pending.extend(function.inline(op, callee).into_iter().rev()),
                None => pending.extend(function.regions(op).iter().flat_map(|region| function.ops(*region))),
            }
        }
        Some(function)
    }
}
