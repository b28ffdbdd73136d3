//! Erasing private functions that nothing reaches.

use hlo_analysis::{for_each_reference, for_each_root};
use hlo_ir::{Module, Symbol};
use rustc_hash::FxHashSet;

use crate::{Options, Pass, PassError};

pub struct SymbolDce;

impl Pass for SymbolDce {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        erase_unreached(module, None);
        Ok(())
    }
}

/// `entry` counts as reached, even if it is private.
pub(super) fn erase_unreached(module: &mut Module, entry: Option<&str>) {
    let mut reached = FxHashSet::<Symbol>::default();
    let mut pending = Vec::from_iter(entry.and_then(|name| module.function(name)));
    for_each_root(module, &mut |root| pending.push(root));
    while let Some(function) = pending.pop() {
        if reached.insert(function.name().clone()) {
            for_each_reference(module, function, &mut |named, _| pending.push(named));
        }
    }
    module.retain(|function| reached.contains(function.name()));
}
