//! The decompositions of `hlo.gemm` composites, as they come and go.

use hlo_analysis::unreached_among;
use hlo_ir::{Fingerprint, Function, Module, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives equal products one decomposition.
pub struct Decompositions {
    by_body: FxHashMap<Fingerprint, Symbol>,
    next_number: usize,
}

impl Decompositions {
    pub fn among(module: &Module, kernels: &FxHashSet<Symbol>) -> Self {
        let existing = module.functions().filter(|function| kernels.contains(function.name()));
        Self {
            by_body: existing.map(|function| (function.fingerprint(), function.name().clone())).collect(),
            next_number: 0,
        }
    }

    pub fn name_for(&mut self, decomposition: Function, module: &mut Module) -> Symbol {
        let name = self.by_body.entry(decomposition.fingerprint()).or_insert_with(|| {
            let name = module.fresh_name("gemm", &mut self.next_number);
            module.insert(decomposition.renamed(name.clone()));
            name
        });
        name.clone()
    }
}

pub fn erase_unreached(module: &mut Module, candidates: FxHashSet<Symbol>) {
    let unreached = unreached_among(module, candidates);
    module.retain(|function| !unreached.contains(function.name()));
}
