//! Inlining the composites that need not be where a kernel ends, so that their ops fuse as plain ones do.
//!
//! Those are an `hlo.gemm`, and an `hlo.fusion` that the edge of an anchor cut short. One with a compiled kernel stays.

use hlo_ir::ops::Composite;
use hlo_ir::{Function, Module, Op, OpKind, Region, Symbol, Value, names};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check_kernel;

/// Copies of the decompositions that may be inlined, so that all functions can be rewritten at once.
pub(crate) struct Reopenable(FxHashMap<Symbol, Function>);

impl Reopenable {
    pub fn among(module: &Module, kernels: &FxHashSet<Symbol>) -> Self {
        if kernels.is_empty() {
            return Self(FxHashMap::default());
        }
        let wanted = module.functions().flat_map(|it| it.walk(it.body()).filter_map(|op| open_composite(it, op)));
        let names: FxHashSet<&Symbol> = wanted.map(|composite| &composite.decomposition).collect();
        let bodies = names.into_iter().filter_map(|name| module.function(name));
        let plain =
            bodies.filter(|body| body.attributes.is_empty() && !body.is_declaration() && check_kernel(body).is_ok());
        Self(plain.map(|body| (body.name().clone(), body.clone())).collect())
    }
}

fn open_composite(function: &Function, op: Op) -> Option<&Composite> {
    let OpKind::Composite(composite) = function.kind(op) else { return None };
    let is_provisional = composite.composite_attributes.iter().any(|it| it.get(names::PROVISIONAL).is_some());
    let is_open = composite.name == names::GEMM || composite.name == names::FUSION && is_provisional;
    (is_open && function.op_attributes(op).is_empty()).then_some(composite)
}

/// The composites of one region that were inlined.
#[derive(Default)]
pub(crate) struct Reopened {
    pub decompositions: Vec<Symbol>,
    /// By their results.
    gemms: FxHashMap<Vec<Value>, Gemm>,
}

struct Gemm {
    composite: Composite,
    operands: Vec<Value>,
    ops: FxHashSet<Op>,
}

impl Reopened {
    pub fn all_in(function: &mut Function, region: Region, Reopenable(bodies): &Reopenable) -> Self {
        let mut reopened = Self::default();
        for op in Vec::from_iter(function.ops(region).filter(|op| open_composite(function, *op).is_some())) {
            let Some(composite) = open_composite(function, op).cloned() else { continue };
            let Some(body) = bodies.get(&composite.decomposition) else { continue };
            let operands = function.operands(op).to_vec();
            let ops = function.inline(op, body);
            reopened.decompositions.push(composite.decomposition.clone());
            let last = ops.last().filter(|_| composite.name == names::GEMM && returns_last_op(body));
            if let Some(results) = last.map(|last| function.results(*last).collect()) {
                reopened.gemms.insert(results, Gemm { composite, operands, ops: ops.into_iter().collect() });
            }
        }
        reopened
    }

    /// The `hlo.gemm` that has just these ops, if there was one. Puts `inputs` in the order of its operands.
    pub fn unchanged_gemm(&self, ops: &[Op], inputs: &mut Vec<Value>, results: &[Value]) -> Option<Composite> {
        let gemm = self.gemms.get(results)?;
        let has_ops = ops.len() == gemm.ops.len() && ops.iter().all(|op| gemm.ops.contains(op));
        (has_ops && gemm.operands.iter().all(|operand| inputs.contains(operand))).then_some(())?;
        inputs.clone_from(&gemm.operands);
        Some(gemm.composite.clone())
    }
}

fn returns_last_op(function: &Function) -> bool {
    let last = function.last_op(function.body()).and_then(|end| function.previous_op(end));
    last.is_some_and(|last| function.results(last).eq(function.returned(function.body()).iter().copied()))
}
