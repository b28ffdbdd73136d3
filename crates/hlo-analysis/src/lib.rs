//! Facts about a module that rewrites and code generation rely on.
//!
//! Start at [`Effects`], the simplest of them, and then [`Ranges`], [`Observers`] and [`Costs`].
//!
//! # Invariants
//!
//! - Nothing here changes a module: facts live in side tables, never in attributes.
//! - Every answer errs on the side that forbids a rewrite. An unknown op may do and see anything.
//! - Time is close to linear, and nothing recurses along a chain of ops or calls.

mod call_graph;
mod constant;
mod cost;
mod counter;
mod effects;
mod expansion;
mod observers;
mod range;
mod symbols;

pub use call_graph::{CallGroup, call_groups, endless_recursions};
pub use constant::uniform_constant;
pub use cost::{ASSUMED_TRIPS, Cost, Costs, element_flops, is_fused, read_cost, region_runs, running_axis};
pub use counter::{Counter, fused_trip_count, trip_count};
pub use effects::Effects;
pub use expansion::expanded_sizes;
pub use observers::{Detail, Observers, is_never_negative_zero};
pub use range::{Fact, FloatRange, IntRange, Ranges};
pub use symbols::{Reference, for_each_reference, for_each_root, kernel_names, unreached_among};
