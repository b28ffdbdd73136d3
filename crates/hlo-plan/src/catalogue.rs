//! Numbers the routines and the kernels of a plan.

use hlo_fusion::{Refusal, check_kernel};
use hlo_ir::{Function, Module, Symbol};
use indexmap::{IndexMap, IndexSet};

use super::Variant;
use hlo_kernel::Overwrite;

pub(super) struct Catalogue<'a> {
    pub module: &'a Module,
    pub routines: IndexMap<Symbol, &'a Function>,
    /// What each decomposition could overwrite, or why it is no kernel.
    verdicts: IndexMap<Symbol, Result<Vec<Overwrite>, Refusal>>,
    pub kernels: IndexSet<Variant>,
}

impl<'a> Catalogue<'a> {
    pub fn new(module: &'a Module, entry: &'a Function) -> Self {
        let routines = IndexMap::from([(entry.name().clone(), entry)]);
        Self { module, routines, verdicts: IndexMap::new(), kernels: IndexSet::new() }
    }

    pub fn routine(&self, place: usize) -> Option<&'a Function> {
        self.routines.get_index(place).map(|(_, function)| *function)
    }

    pub fn into_kernels(self) -> Vec<Variant> {
        self.kernels.into_iter().collect()
    }

    pub fn verdict(&mut self, decomposition: &Function) -> Result<Vec<Overwrite>, Refusal> {
        let judge = || check_kernel(decomposition).map(|()| Overwrite::all(decomposition));
        self.verdicts.entry(decomposition.name().clone()).or_insert_with(judge).clone()
    }
}
