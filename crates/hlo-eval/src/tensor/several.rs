//! The ops that have several results, or regions that take single elements.

use hlo_ir::ops::Site;
use hlo_ir::{Elementwise, Literal, OpKind, Type};

use super::{Regions, batch_norm, compute, random, scatter, sort_and_map, window};
use crate::error::Result;

/// Like [`compute`], for any op on tensors. `combiner` is the one op that its first region applies, if so.
pub(crate) fn compute_with_regions(
    kind: &OpKind,
    operands: &[Literal],
    site: &Site,
    combiner: Option<Elementwise>,
    run: Regions,
) -> Result<Vec<Literal>> {
    let inferred = kind.infer(site)?;
    let types: Vec<_> = inferred.iter().filter_map(Type::as_tensor).collect();
    match kind {
        OpKind::Scatter(op) => scatter::scatter(op, operands, &types, run),
        OpKind::ReduceWindow(op) => window::reduce_window(op, operands, &types, combiner, run),
        OpKind::SelectAndScatter(op) => Ok(vec![window::select_and_scatter(op, operands, types[0], run)?]),
        OpKind::Sort(op) => {
            sort_and_map::sort(op.axis(types[0].rank()).expect("inference checks the axis"), operands, run)
        }
        OpKind::Map(_) => Ok(vec![sort_and_map::map(operands, types[0], run)?]),
        OpKind::BatchNormTraining(op) => batch_norm::training(op, operands),
        OpKind::BatchNormGrad(op) => batch_norm::grad(op, operands),
        OpKind::RngBitGenerator(op) => random::bit_generator(op.rng_algorithm, &operands[0], types[1]),
        _ => Ok(vec![compute(kind, operands, site)?]),
    }
}
