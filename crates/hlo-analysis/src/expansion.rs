//! How long a function would be with every call written out. A few lines of calls can stand for any number of ops.

use hlo_ir::{Function, Module, Op, OpKind, Region, Symbol};
use rustc_hash::FxHashMap;

use crate::call_groups;

/// The ops that each function runs. A loop counts as one round, a branch as its longest arm, a recursive call as one op.
pub fn expanded_sizes(module: &Module) -> FxHashMap<&Symbol, u64> {
    let mut sizes = FxHashMap::default();
    for group in call_groups(module) {
        let size = |function: &&Function| region_size(function, function.body(), &sizes);
        let own = Vec::from_iter(group.functions.iter().map(size));
        sizes.extend(group.functions.iter().map(|function| function.name()).zip(own));
    }
    sizes
}

fn region_size(function: &Function, region: Region, callees: &FxHashMap<&Symbol, u64>) -> u64 {
    let op_size = |op: Op| {
        let regions = function.regions(op).iter().map(|inner| region_size(function, *inner, callees));
        let inner = match function.kind(op).plain() {
            OpKind::If(_) | OpKind::Case(_) => regions.max().unwrap_or(0),
            kind => {
                regions.chain(kind.callee().and_then(|name| callees.get(name).copied())).fold(0, u64::saturating_add)
            }
        };
        inner.saturating_add(1)
    };
    function.ops(region).map(op_size).fold(0, u64::saturating_add)
}
