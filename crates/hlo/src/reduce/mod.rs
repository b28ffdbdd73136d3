//! Shrinking a module while it keeps some property, such as showing a fault.

mod ops;
mod sizes;

use hlo_ir::{Op, OpKind, Symbol, Trait};
use hlo_passes::PassManager;

use crate::Module;

impl Module {
    /// The smallest module found for which `is_interesting` holds, as it must for this one.
    ///
    /// It inlines calls, drops ops, results and attributes, unwraps loops and branches, and shrinks sizes. A dropped op's
    /// results become arguments. Each candidate is valid StableHLO. An error of `is_interesting` ends the search.
    pub fn reduce<E>(&self, mut is_interesting: impl FnMut(&Self) -> Result<bool, E>) -> Result<Self, E> {
        let mut search = Search { best: self.clone(), is_interesting: &mut is_interesting, successes: 0 };
        search.attempt(|ir| run_passes(ir, "inline,symbol-dce"))?;
        loop {
            let before = search.successes;
            search.drop_modules()?;
            for name in Vec::from_iter(search.best.ir.functions().map(|function| function.name().clone())) {
                search.shrink_function(&name)?;
            }
            search.attempt(|ir| run_passes(ir, "symbol-dce"))?;
            search.shrink_sizes()?;
            if search.successes == before {
                return Ok(search.best);
            }
        }
    }
}

struct Search<'a, E> {
    best: Module,
    is_interesting: &'a mut dyn FnMut(&Module) -> Result<bool, E>,
    successes: usize,
}

impl<E> Search<'_, E> {
    /// `edit` gives `None` if it has nothing to change. Each change makes something smaller, so the search ends.
    fn attempt(&mut self, edit: impl FnOnce(&mut hlo_ir::Module) -> Option<()>) -> Result<bool, E> {
        let mut candidate = self.best.clone();
        let is_kept = edit(&mut candidate.ir).is_some()
            && hlo_ir::verify(&candidate.ir).is_ok()
            && (self.is_interesting)(&candidate)?;
        if is_kept {
            (self.best, self.successes) = (candidate, self.successes + 1);
        }
        Ok(is_kept)
    }

    fn drop_modules(&mut self) -> Result<(), E> {
        for at in (0..self.best.ir.nested.len()).rev() {
            let alone = |ir: &mut hlo_ir::Module| {
                let resources = std::mem::take(&mut ir.resources);
                *ir = ir.nested.swap_remove(at);
                ir.resources = resources;
                Some(())
            };
            if self.attempt(alone)? {
                break;
            }
        }
        self.attempt(|ir| (!std::mem::take(&mut ir.attributes).is_empty()).then_some(()))?;
        for name in Vec::from_iter(self.best.ir.functions().map(|function| function.name().clone())) {
            let has_others = self.best.ir.functions().len() > 1;
            self.attempt(|ir| has_others.then(|| ir.retain(|function| *function.name() != name)))?;
        }
        Ok(())
    }

    fn shrink_function(&mut self, name: &Symbol) -> Result<(), E> {
        let ops = |best: &Module| best.ir.function(name).map_or_else(Vec::new, ops::removable);
        let mut length = ops(&self.best).len().next_power_of_two();
        while length > 1 {
            length /= 2;
            // Last to first, so that a chunk's users have met their fate before it does.
            for chunk in ops(&self.best).rchunks(length) {
                self.attempt(|ir| ops::remove(ir, name, chunk))?;
            }
        }
        for op in ops(&self.best).into_iter().rev() {
            let Some(function) = self.best.ir.function(name).filter(|function| !function.is_erased(op)) else {
                continue;
            };
            let regions = if is_transparent(function.kind(op)) { function.regions(op).to_vec() } else { Vec::new() };
            let operands = 0..function.operands(op).len();
            for region in regions.into_iter().rev() {
                self.attempt(|ir| ops::unwrap(ir.function_mut(name)?, op, region))?;
            }
            for operand in operands {
                self.attempt(|ir| ops::bypass(ir.function_mut(name)?, op, operand))?;
            }
            self.attempt(|ir| drop_attributes(ir, name, op))?;
        }
        let results = self.best.ir.function(name).map_or(0, |function| function.result_types.len());
        (0..results).rev().try_for_each(|result| self.attempt(|ir| ops::drop_result(ir, name, result)).map(drop))
    }

    fn shrink_sizes(&mut self) -> Result<(), E> {
        // A reshape ties sizes together, and may let them shrink only all at once.
        for most in [1, 2] {
            self.attempt(|ir| sizes::resize(ir, &|size| size.min(most)))?;
        }
        for old in sizes::all_in(&self.best.ir).into_iter().rev() {
            for new in [1, 2, 3, old / 2, old - 1].into_iter().filter(|new| (1..old).contains(new)) {
                if self.attempt(|ir| sizes::resize(ir, &|size| if size == old { new } else { size }))? {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Whether the op's regions work on whole tensors, and may use the values around it.
fn is_transparent(kind: &OpKind) -> bool {
    matches!(kind, OpKind::While(_) | OpKind::If(_) | OpKind::Case(_)) && !kind.has(Trait::Isolated)
}

fn drop_attributes(module: &mut hlo_ir::Module, name: &str, op: Op) -> Option<()> {
    let function = module.function_mut(name).filter(|it| !it.is_erased(op) && !it.op_attributes(op).is_empty())?;
    *function.op_attributes_mut(op) = Default::default();
    Some(())
}

fn run_passes(module: &mut hlo_ir::Module, pipeline: &str) -> Option<()> {
    let before = module.functions().len();
    PassManager::parse(pipeline, &hlo_passes::passes()).ok()?.run(module, &Default::default()).ok()?;
    (module.functions().len() < before).then_some(())
}
