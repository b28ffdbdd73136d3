//! Matrix products.

use super::define::{op, record_attribute};
use super::site::{check_axes, one, other_axes};
use super::{DotAlgorithm, Inferred, Precision, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;

record_attribute! {
    DotDimensions "dot" {
        lhs_batching_dimensions: Vec<usize>,
        rhs_batching_dimensions: Vec<usize>,
        lhs_contracting_dimensions: Vec<usize>,
        rhs_contracting_dimensions: Vec<usize>,
    }
}

/// The part that each axis of one operand plays in a product.
pub struct DotAxes<'a> {
    pub batching: &'a [usize],
    pub contracting: &'a [usize],
    pub free: Vec<usize>,
}

impl DotDimensions {
    /// The axes of the left and the right operand, given their ranks.
    pub fn axes(&self, ranks: [usize; 2]) -> [DotAxes<'_>; 2] {
        let side = |rank, batching, contracting| DotAxes {
            batching,
            contracting,
            free: other_axes(rank, &[batching, contracting]),
        };
        [
            side(ranks[0], &self.lhs_batching_dimensions, &self.lhs_contracting_dimensions),
            side(ranks[1], &self.rhs_batching_dimensions, &self.rhs_contracting_dimensions),
        ]
    }
}

op! {
    /// The result's axes are the batching ones, the free ones of the left operand, then those of the right.
    DotGeneral "stablehlo.dot_general" {
        operands: 2..=2,
        attributes: {
            dot_dimension_numbers: DotDimensions,
            precision_config: Option<Vec<Precision>>,
            algorithm: Option<DotAlgorithm>,
        },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: |op, site| {
            check_precisions(&op.precision_config)?;
            op.algorithm.iter().try_for_each(|algorithm| algorithm.check(&op.precision_config))?;
            product_type(&op.dot_dimension_numbers, site)
        },
    }
}

pub(super) fn check_precisions(precisions: &Option<Vec<Precision>>) -> Result<(), TypeError> {
    let count = precisions.as_ref().map_or(0, Vec::len);
    ensure!(count <= 2, "expects a precision for each operand, found {count}");
    Ok(())
}

pub(super) fn product_type(dims: &DotDimensions, site: &Site) -> Inferred {
    let (lhs, rhs) = (site.operand(0)?, site.operand(1)?);
    let [left, right] = dims.axes([lhs.rank(), rhs.rank()]);
    for (axes, operand) in [(&left, lhs), (&right, rhs)] {
        check_axes("batching and contracting axes", &[axes.batching, axes.contracting].concat(), operand.rank())?;
    }
    for (role, ours, theirs) in
        [("batching", left.batching, right.batching), ("contracting", left.contracting, right.contracting)]
    {
        ensure!(
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| sizes_agree(lhs.dim(*a), rhs.dim(*b))),
            "expects {role} axes {ours:?} of {lhs} and {theirs:?} of {rhs} to have the same sizes"
        );
    }
    let left_sizes = left.batching.iter().chain(&left.free).map(|axis| lhs.dim(*axis));
    one(site.written_result()?.with_shape(left_sizes.chain(right.free.iter().map(|axis| rhs.dim(*axis)))))
}
