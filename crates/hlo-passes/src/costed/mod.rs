//! Rewrites that may add ops, and so are taken only where the cost analysis says that they pay.
//!
//! A pass builds the new ops in a [`Draft`], and a [`Judge`] keeps them or takes them back.

mod build;
mod draft;
mod judge;

use hlo_analysis::Cost;
use hlo_ir::{Function, Module};

pub use self::draft::Draft;
pub use self::judge::Judge;
use crate::pass::for_each_function_in_steps;
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo, Settings};

/// A rewrite that users can name, count and disable as they do a rule.
#[derive(Clone, Copy, Debug)]
pub struct CostedRewrite {
    pub name: &'static str,
    /// What it does, and what would break it.
    pub doc: &'static str,
}

/// Defines a [`CostedRewrite`] constant for each `CONSTANT = "name";`, and `REWRITES`, which lists them.
macro_rules! costed_rewrites {
    ($($(#[doc = $doc:literal])+ $constant:ident = $name:literal;)*) => {
        $(const $constant: $crate::costed::CostedRewrite =
            $crate::costed::CostedRewrite { name: $name, doc: concat!($($doc, "\n"),+) };)*
        pub const REWRITES: &[$crate::costed::CostedRewrite] = &[$($constant),*];
    };
}
pub(crate) use costed_rewrites;

const LAUNCH_COST: OptionInfo = OptionInfo {
    name: "launch-cost",
    description: "The FLOPs that take as long as starting a kernel",
    default: OptionValue::Count(Cost::FLOPS_PER_LAUNCH),
};

/// A pass that runs `rewrite` on each function.
pub struct CostedPass {
    rewrite: fn(&mut Function, &Judge),
    flops_per_launch: f64,
}

impl CostedPass {
    pub fn info(name: &'static str, description: &'static str, rewrite: fn(&mut Function, &Judge)) -> PassInfo {
        let build = move |settings: &Settings| Self { rewrite, flops_per_launch: settings.count(&LAUNCH_COST) as f64 };
        PassInfo::new(name, description, &[LAUNCH_COST], build)
    }
}

impl Pass for CostedPass {
    fn takes_rewrites(&self) -> bool {
        true
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        let judge = Judge::new(options, self.flops_per_launch, module);
        let rewrite = |function: &mut Function| {
            (self.rewrite)(function, &judge);
            Ok(())
        };
        for_each_function_in_steps(module, &options.journal, rewrite)
    }
}
