//! Erasing private functions that nothing reaches.

use hlo_analysis::{for_each_reference, for_each_root};
use hlo_ir::{Function, Module, Symbol};
use rustc_hash::FxHashSet;

use crate::{Options, Pass, PassError};

pub struct SymbolDce;

impl Pass for SymbolDce {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        erase_unreached(module, &[]);
        Ok(())
    }
}

/// `entries` count as reached, even if they are private.
pub(super) fn erase_unreached(module: &mut Module, entries: &[Symbol]) {
    let mut roots = Vec::from_iter(entries.iter().filter_map(|name| module.function(name)));
    for_each_root(module, &mut |root| roots.push(root));
    let mut reached = named_from(module, roots.clone());
    reached.extend(roots.iter().map(|root| root.name().clone()));
    module.retain(|function| reached.contains(function.name()));
}

/// Erases every function that `entry` does not reach, and tells whether one that is left names `entry`.
pub fn keep_reached_from(module: &mut Module, entry: &str) -> bool {
    let named = named_from(module, Vec::from_iter(module.function(entry)));
    module.retain(|function| **function.name() == *entry || named.contains(function.name()));
    named.contains(entry)
}

/// The functions that those of `pending` name, directly or through others.
fn named_from<'m>(module: &'m Module, mut pending: Vec<&'m Function>) -> FxHashSet<Symbol> {
    let mut named = FxHashSet::default();
    while let Some(function) = pending.pop() {
        for_each_reference(module, function, &mut |it, _| {
            pending.extend(named.insert(it.name().clone()).then_some(it))
        });
    }
    named
}
