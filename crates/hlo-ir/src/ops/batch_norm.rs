//! Batch normalization: statistics are taken over every axis but `feature_index`.

use super::define::op;
use super::site::{check_axes, check_same_element, check_same_shape, one};
use super::{Inferred, Site, Syntax, TypeError, ensure};
use crate::tensor_type::sizes_agree;
use crate::{Attribute, AttributeValue, ElementType, Scalar, TensorType};

/// The `f32` that is added to a variance to keep it from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Epsilon(pub Scalar);

impl AttributeValue for Epsilon {
    const EXPECTED: &'static str = "an f32";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let Attribute::Scalar(value) = attribute else { return None };
        (value.ty() == ElementType::F32).then_some(Self(value))
    }

    fn to_attribute(&self) -> Option<Attribute> {
        Some(Attribute::Scalar(self.0))
    }
}

op! {
    /// Operands: the tensor, then a scale, offset, mean and variance for each feature.
    BatchNormInference "stablehlo.batch_norm_inference" {
        operands: 5..=5,
        attributes: { epsilon: Epsilon, feature_index: usize },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_features(op.feature_index, site, &["scale", "offset", "mean", "variance"])?;
            one(site.operand(0)?.clone())
        },
    }
}

op! {
    /// Operands: the tensor, a scale and an offset. Results: the normalized tensor, the mean and the variance.
    BatchNormTraining "stablehlo.batch_norm_training" {
        operands: 3..=3,
        attributes: { epsilon: Epsilon, feature_index: usize },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: |op, site| whole_and_two_per_feature(op.feature_index, site, &["scale", "offset"]),
    }
}

op! {
    /// Operands: the tensor, its scale, mean and variance, and the gradient of the normalized tensor.
    ///
    /// Results: the gradients of the tensor, the scale and the offset.
    BatchNormGrad "stablehlo.batch_norm_grad" {
        operands: 5..=5,
        attributes: { epsilon: Epsilon, feature_index: usize },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: |op, site| {
            check_same_shape(site.operand(0)?, site.operand(4)?)?;
            check_same_element(site.operand(0)?, site.operand(4)?)?;
            whole_and_two_per_feature(op.feature_index, site, &["scale", "mean", "variance"])
        },
    }
}

fn whole_and_two_per_feature(axis: usize, site: &Site, names: &[&str]) -> Inferred {
    let per_feature = check_features(axis, site, names)?;
    Ok([site.operand(0)?.clone(), per_feature.clone(), per_feature].into_iter().map(Into::into).collect())
}

/// Checks the operands after the first, which `names` describe, and gives the type of a value for each feature.
fn check_features(axis: usize, site: &Site, names: &[&str]) -> Result<TensorType, TypeError> {
    let operand = site.operand(0)?;
    ensure!(operand.element().is_float(), "expects float elements, found {operand}");
    check_axes("`feature_index`", &[axis], operand.rank())?;
    let mut features = operand.dim(axis);
    for (name, found) in names.iter().zip(site.operands_from(1)?) {
        check_same_element(operand, found)?;
        ensure!(
            found.rank() == 1 && sizes_agree(found.dim(0), features),
            "expects the {name} to be {}, with an element for each feature, found {found}",
            operand.with_shape([features])
        );
        features = features.max(found.dim(0));
    }
    Ok(operand.with_shape([features]))
}
