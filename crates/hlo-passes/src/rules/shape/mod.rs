//! Rules about data movement, dots and reductions.
//!
//! They converge because each kind of op goes one way. Broadcasts, transposes and reshapes go toward the results, and
//! slices toward the arguments; one goes the other way only where that leaves strictly fewer ops.

mod concatenate;
mod convolution;
mod dot;
mod dynamic;
mod elementwise;
mod empty;
mod gather;
mod legacy;
mod movement;
mod node;
mod pad;
mod pieces;
mod rearrange;
mod reduce;
mod slice;
mod unused;
mod update;

pub use self::legacy::general_kind;
pub use self::movement::{Movement, Shape, count, place};
pub use self::node::{Node, shape_of};
pub use self::slice::Run;
use crate::ShapeRule;

pub fn shape_rules() -> Vec<ShapeRule> {
    let families = [
        empty::rules,
        legacy::rules,
        dynamic::rules,
        rearrange::rules,
        slice::rules,
        pad::rules,
        concatenate::rules,
        pieces::rules,
        update::rules,
        gather::rules,
        dot::rules,
        convolution::rules,
        reduce::rules,
        unused::rules,
        elementwise::rules,
    ];
    families.into_iter().flat_map(|rules| rules()).collect()
}
