//! Passes over a module, and the manager that runs them.
//!
//! Start at [`PassManager`]; [`passes`] lists what it can run. Algebra is a table of [`Rule`]s in `rules/`, which
//! a [`RuleSet`] applies.
//!
//! # Invariants
//!
//! - A pass takes a verified module and leaves one that computes the same function, as far as [`Options::fp`] asks.
//! - A rule never adds ops, apart from constants and those that spell out a legacy op. A rewrite that may add ops
//!   asks the cost analysis.
//! - The output is the same on any number of threads.
//! - Time is close to linear, and nothing recurses along a chain of ops or calls.
//! - Effects, barriers, public signatures and attributes that we do not know all survive.
//! - Nothing here knows about targets or LLVM.

mod costed;
mod driver;
mod journal;
mod manager;
mod pass;
mod passes;
mod rewrite;
mod rules;
mod scaling;
pub mod soundness;
mod spelling;
mod users_rules;

pub use costed::CostedRewrite;
pub use driver::RuleSet;
pub use journal::{Journal, Remark, Step};
pub use manager::{ALIASES, Alias, Moment, Outcome, PassManager, PipelineError};
pub use pass::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo, Settings, for_each_function};
pub use passes::{
    STANDARD_PIPELINE, all_costed_rewrites, keep_reached_from, legalize, legalize_custom_calls, passes, refine_shapes,
    takes_sizes,
};
pub use rewrite::{Author, Condition, FoldLimits, Head, Pattern, Rewriter, Rule, ShapeOp, ShapeRule};
pub use rules::{RuleError, all_rules, all_shape_rules};
pub use spelling::closest;
pub use users_rules::{UsersRule, load_rules};
