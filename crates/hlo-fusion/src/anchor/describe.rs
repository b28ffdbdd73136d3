//! The split around an anchor, for people to read.

use hlo_analysis::kernel_names;
use hlo_ir::{Function, Module, Op, OpKind, Value};
use rustc_hash::FxHashSet;

use crate::Remark;

/// For each dot and convolution in a kernel: the ops of that kernel which feed each operand, and the rest.
pub fn describe_products(module: &Module) -> Vec<Remark> {
    let (kernels, mut notes) = (kernel_names(module), Vec::new());
    for function in module.functions() {
        for op in function.walk(function.body()) {
            let callee = function.kind(op).callee().filter(|name| kernels.contains(*name));
            let Some(kernel) = callee.and_then(|name| module.function(name)) else { continue };
            let is_product = |op: &Op| matches!(kernel.kind(*op), OpKind::DotGeneral(_) | OpKind::Convolution(_));
            let messages = kernel.ops(kernel.body()).filter(is_product).map(|product| describe(kernel, product));
            notes.extend(messages.map(|message| Remark { location: function.op_location(op).clone(), message }));
        }
    }
    notes
}

fn describe(kernel: &Function, product: Op) -> String {
    let mut lines = vec![format!("the split around `{}` in `@{}`", kernel.kind(product).name(), kernel.name())];
    for (index, operand) in kernel.operands(product).iter().enumerate() {
        lines.push(format!("input fusion {index}: {}", listed(kernel, &needed_by(kernel, &[*operand], product))));
    }
    lines.push(format!("anchor: {}", listed(kernel, &[product])));
    let after = needed_by(kernel, kernel.returned(kernel.body()), product);
    lines.push(format!("output fusion 0: {}", listed(kernel, &after)));
    lines.join("\n  ")
}

/// The ops that `values` need, in order, as far back as `stop`.
fn needed_by(function: &Function, values: &[Value], stop: Op) -> Vec<Op> {
    let (mut pending, mut needed) = (values.to_vec(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if let Some(op) = function.defining_op(value).filter(|op| *op != stop && needed.insert(*op)) {
            pending.extend(function.free_values(&[op]));
        }
    }
    function.ops(function.body()).filter(|op| needed.contains(op)).collect()
}

/// The names of `ops`, without `stablehlo.`.
pub(super) fn listed(function: &Function, ops: &[Op]) -> String {
    let name = |op: &Op| match function.kind(*op) {
        OpKind::Call(call) => format!("call @{}", call.callee),
        OpKind::Composite(composite) => composite.name.clone(),
        kind => kind.name().trim_start_matches("stablehlo.").to_owned(),
    };
    if ops.is_empty() { "no ops".to_owned() } else { Vec::from_iter(ops.iter().map(name)).join(", ") }
}
