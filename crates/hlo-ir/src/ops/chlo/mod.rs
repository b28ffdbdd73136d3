//! The ops of `chlo` that are not plain elementwise ones. Frameworks use them for what StableHLO spells at length.

mod broadcasting;
mod ragged_dot;
mod scan;

pub use self::broadcasting::{Broadcasted, Broadcasting};
pub use self::ragged_dot::{RaggedDimensions, RaggedDot, RaggedPart};
pub use self::scan::Scan;
use super::define::op;
use super::site::one;
use super::{Inferred, Site, Syntax, ensure};
use crate::{Attribute, DYNAMIC, ElementType, Literal, Scalar, Type};

op! {
    ChloConstant "chlo.constant" {
        operands: 0..=0,
        attributes: { value: Literal },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: |op, _| one(op.value.ty().clone()),
    }
}

op! {
    /// `value` in the shape of the operand.
    ConstantLike "chlo.constant_like" {
        operands: 1..=1,
        attributes: { value: Attribute },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: |op, site| {
            // A complex number is an attribute of another dialect, which we keep opaque.
            let element = op.scalar().map_or(site.written_result()?.element(), Scalar::ty);
            one(site.operand(0)?.with_element(element))
        },
    }
}

impl ConstantLike {
    pub fn scalar(&self) -> Option<Scalar> {
        if let Attribute::Scalar(value) = self.value { Some(value) } else { None }
    }
}

op! {
    /// The `k` largest elements along the last axis by total order, largest and then earliest first, and their places.
    TopK "chlo.top_k" {
        operands: 1..=1,
        attributes: { k: usize, is_stable: Option<bool> },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: top_types,
    }
}

fn top_types(op: &TopK, site: &Site) -> Inferred {
    if let Some(written) = as_written(site, 2) {
        return written;
    }
    let (operand, k) = (site.operand(0)?, op.k as i64);
    let (&size, outer) =
        operand.shape().split_last().ok_or_else(|| format!("expects an axis to choose along, found {operand}"))?;
    ensure!(size == DYNAMIC || k <= size, "expects at least {k} elements in the last axis, found {operand}");
    let values = operand.with_shape(outer.iter().copied().chain([k]));
    Ok([values.clone().into(), values.with_element(ElementType::I32).into()].into_iter().collect())
}

/// Upstream infers nothing from a tensor whose rank is unknown, so the `count` results are then taken as written.
fn as_written(site: &Site, count: usize) -> Option<Inferred> {
    let is_opaque_tensor = |ty: &Type| matches!(ty, Type::Opaque(text) if text.starts_with("tensor<"));
    site.operands.iter().any(is_opaque_tensor).then(|| {
        ensure!(site.results.len() == count, "has {} results, and not {count}", site.results.len());
        Ok(site.results.clone())
    })
}
