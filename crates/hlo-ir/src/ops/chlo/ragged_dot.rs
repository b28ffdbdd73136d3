//! A matrix product in which one axis of the left operand is cut into groups at run time.

use crate::ops::define::{op, record_attribute};
use crate::ops::site::{check_axes, one, other_axes};
use crate::ops::{DotDimensions, DotGeneral, Inferred, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;
use crate::{Attribute, OpKind, TensorType};

record_attribute! {
    RaggedDimensions "chlo.ragged_dot" {
        lhs_batching_dimensions: Vec<usize>,
        rhs_batching_dimensions: Vec<usize>,
        lhs_contracting_dimensions: Vec<usize>,
        rhs_contracting_dimensions: Vec<usize>,
        lhs_ragged_dimensions: Vec<usize>,
        rhs_group_dimensions: Vec<usize>,
    }
}

op! {
    /// Operands: the two factors, then the size of each group.
    RaggedDot "chlo.ragged_dot" {
        operands: 3..=3,
        attributes: { ragged_dot_dimension_numbers: RaggedDimensions, precision_config: Option<Vec<Attribute>> },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: ragged_type,
    }
}

/// The part that the ragged axis plays in the product.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RaggedPart {
    /// Each group of rows has a right matrix of its own.
    Free,
    /// Each group of terms gives a result of its own.
    Contracting,
    /// The groups make no difference.
    Batching,
}

impl RaggedDimensions {
    pub fn part(&self) -> RaggedPart {
        match self.lhs_ragged_dimensions[0] {
            axis if self.lhs_batching_dimensions.contains(&axis) => RaggedPart::Batching,
            axis if self.lhs_contracting_dimensions.contains(&axis) => RaggedPart::Contracting,
            _ => RaggedPart::Free,
        }
    }

    /// The product for one group, whose right operand has lost the group axis.
    pub fn of_one_group(&self) -> DotDimensions {
        let shifted = |axis: &usize| axis - self.rhs_group_dimensions.iter().filter(|group| *group < axis).count();
        DotDimensions {
            lhs_batching_dimensions: self.lhs_batching_dimensions.clone(),
            rhs_batching_dimensions: self.rhs_batching_dimensions.iter().map(shifted).collect(),
            lhs_contracting_dimensions: self.lhs_contracting_dimensions.clone(),
            rhs_contracting_dimensions: self.rhs_contracting_dimensions.iter().map(shifted).collect(),
        }
    }

    /// The axes of the left operand along which the group sizes may vary. They are the sizes' leading axes.
    pub fn outer_axes(&self, lhs_rank: usize) -> Vec<usize> {
        let (batching, contracting) = (&self.lhs_batching_dimensions, &self.lhs_contracting_dimensions);
        let others = match self.part() {
            RaggedPart::Contracting => contracting.clone(),
            _ => other_axes(lhs_rank, &[batching, contracting]),
        };
        batching.iter().copied().chain(others).take_while(|axis| *axis != self.lhs_ragged_dimensions[0]).collect()
    }
}

fn ragged_type(op: &RaggedDot, site: &Site) -> Inferred {
    let (dims, lhs, rhs) = (&op.ragged_dot_dimension_numbers, site.operand(0)?, site.operand(1)?);
    let (ragged, group) = (&dims.lhs_ragged_dimensions, &dims.rhs_group_dimensions);
    ensure!(ragged.len() == 1, "expects one ragged axis, found {ragged:?}");
    check_axes("the ragged axis", ragged, lhs.rank())?;
    let named = [&group[..], &dims.rhs_batching_dimensions, &dims.rhs_contracting_dimensions].concat();
    check_axes("the group, batching and contracting axes", &named, rhs.rank())?;
    let wanted = usize::from(dims.part() == RaggedPart::Free);
    ensure!(group.len() == wanted, "expects {wanted} group axes with this ragged axis, found {group:?}");

    let one_matrix = rhs.with_shape(other_axes(rhs.rank(), &[group]).into_iter().map(|axis| rhs.dim(axis)));
    let dot = DotGeneral { dot_dimension_numbers: dims.of_one_group(), precision_config: None, algorithm: None };
    let operands = [lhs.clone().into(), one_matrix.into()].into_iter().collect();
    let product = OpKind::from(dot).infer(&Site { operands, results: site.results.clone(), regions: Vec::new() })?;
    let product = product[0].as_tensor().ok_or("expects a ranked result")?;

    let groups = group_count(dims, lhs, site.operand(2)?)?;
    for axis in group {
        ensure!(sizes_agree(rhs.dim(*axis), groups), "expects {groups} groups in axis {axis} of {rhs}");
    }
    let leading = (dims.part() == RaggedPart::Contracting).then_some(groups);
    one(product.with_shape(leading.into_iter().chain(product.shape().iter().copied())))
}

fn group_count(dims: &RaggedDimensions, lhs: &TensorType, sizes: &TensorType) -> Result<i64, TypeError> {
    let outer: Vec<i64> = dims.outer_axes(lhs.rank()).into_iter().map(|axis| lhs.dim(axis)).collect();
    let fits = |(_, leading): &(&i64, &[i64])| {
        leading.is_empty()
            || leading.len() == outer.len() && leading.iter().zip(&outer).all(|(a, b)| sizes_agree(*a, *b))
    };
    let groups = sizes.shape().split_last().filter(fits).filter(|_| sizes.element().is_integer());
    Ok(*groups
        .ok_or_else(|| format!("expects integer group sizes in one axis, or after axes {outer:?}, found {sizes}"))?
        .0)
}
