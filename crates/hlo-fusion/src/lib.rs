//! Which ops run as one kernel, and on which schedule.
//!
//! Start at [`fuse`], which partitions each function and outlines the parts as `hlo.fusion` composites.
//! [`split_around_anchors`] comes before it, for functions of the user's. [`schedule`] then says how a composite
//! is spread over a [`Target`](hlo_target::Target), and how long that takes, by which fusions are chosen too.
//!
//! # Invariants
//!
//! - A fused module is valid StableHLO that computes the same function.
//! - Fusing makes no cycle, and keeps the order of the ops that it leaves alone.
//! - Any function of compiled ops has a schedule that is right. What is fused decides only whether it is fast.
//! - Whether an op can be compiled at all ([`role`]) is decided apart from whether fusing it pays.
//! - The code that a fusion expands to is bounded, whatever the program.
//! - Nothing here knows the kernel IR or LLVM.

mod anchor;
mod associative;
mod bounds;
mod chain;
mod contraction;
mod expand;
mod fma;
mod fusion;
mod in_place;
mod instructions;
mod legality;
mod matmul;
mod merge;
mod outline;
mod overwrite;
mod partition;
mod product;
mod reads;
mod recompute;
mod regions;
mod remark;
mod reuse;
mod schedule;
mod shortlist;
mod sink;
mod sort_key;
mod standalone;
mod updates;
mod window;

pub use anchor::{describe_products, split_around_anchors};
pub use associative::is_associative;
pub use bounds::state_bounds;
pub use chain::{Chain, ChainTiling, Mask, Recompute, Sink, Softmax};
pub use contraction::{Combiner, Contraction, accumulator_type};
pub use fusion::check_kernel;
pub use legality::{Refusal, Role, role};
pub use matmul::{
    Arithmetic, Engine, Evaluations, GpuTiling, Grouping, HostBlocking, Join, Major, Matmul, Packing, Pieces, Strided,
    StridedAxis, Surroundings, Tiling,
};
pub use outline::{fuse, release_chains};
pub use overwrite::Overwrite;
pub use product::{Extents, Product, Side};
pub use reads::{element_count, is_near};
pub use remark::Remark;
pub use reuse::Reuse;
pub use schedule::{
    ChainSchedule, Layout, Nest, NestAxis, Network, Pass, Scan, ScanLevel, Scatter, ScatterMethod, Schedule, Section,
    SliceUpdate, Sort, SortPass, Spread, Stages, StandaloneSchedule, carry_types, launches, schedule, schedules,
};
pub use sort_key::{SortKey, compared_operands};
pub use updates::{UpdateShape, Updates};
pub use window::Tap;
