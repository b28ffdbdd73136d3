//! Dots that differ only in the order of their operands.

use hlo_ir::ops::{DotDimensions, DotGeneral};
use hlo_ir::{FpMode, Function, Op, OpKind};
use rustc_hash::FxHashMap;

use super::TRANSPOSED_TWIN;
use crate::costed::{Draft, Judge};
use crate::rules::{Node, shape_of};

/// `dots` are in the order of the text.
pub fn merge(function: &mut Function, dots: &[Op], judge: &Judge) {
    let mut earlier = FxHashMap::default();
    for &op in dots {
        let Some(Node { kind: OpKind::DotGeneral(dot), operands, result, ty, .. }) = Node::of(function, op) else {
            continue;
        };
        let (a, b, region) = (operands[0], operands[1], function.parent(op));
        let twin = earlier.get(&(b, a, region)).copied().filter(|twin| {
            // An algorithm tells its operands apart.
            dot.algorithm.is_none()
                && *function.kind(*twin) == swapped(&dot).into()
                && function.tensor_type(function.result(*twin)).element() == ty.element()
        });
        let Some(twin) = twin.filter(|twin| !function.is_erased(*twin)) else {
            earlier.insert((a, b, region), op);
            continue;
        };
        let [lhs, rhs] = dot.dot_dimension_numbers.axes([a, b].map(|it| shape_of(function, it).len()));
        let (batch, lhs_start) = (lhs.batching.len(), lhs.batching.len() + rhs.free.len());
        let permutation = Vec::from_iter((0..batch).chain(lhs_start..ty.rank()).chain(batch..lhs_start));
        let mut draft = Draft::new(function, op);
        let transposed = draft.transpose(draft.function().result(twin), &permutation);
        draft.replace(result, transposed);
        judge.settle(draft, &TRANSPOSED_TWIN, FpMode::Strict);
    }
}

fn swapped(dot: &DotGeneral) -> DotGeneral {
    let numbers = dot.dot_dimension_numbers.clone();
    let dot_dimension_numbers = DotDimensions {
        lhs_batching_dimensions: numbers.rhs_batching_dimensions,
        rhs_batching_dimensions: numbers.lhs_batching_dimensions,
        lhs_contracting_dimensions: numbers.rhs_contracting_dimensions,
        rhs_contracting_dimensions: numbers.lhs_contracting_dimensions,
    };
    let precision_config = dot.precision_config.as_ref().map(|both| both.iter().rev().copied().collect());
    DotGeneral { dot_dimension_numbers, precision_config, algorithm: None }
}
