//! Erasing pure ops whose results are unused.

use hlo_analysis::Effects;
use hlo_ir::{Module, Op};

use crate::{Options, Pass, PassError, for_each_function};

pub struct Dce;

impl Pass for Dce {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let effects = Effects::of(module);
        for_each_function(module, |function| {
            // Backwards, every use of an op has met its fate before the op does.
            let ops: Vec<Op> = function.walk(function.body()).collect();
            for op in ops.into_iter().rev() {
                if effects.is_dead(function, op) {
                    function.erase(op);
                }
            }
            Ok(())
        })
    }
}
