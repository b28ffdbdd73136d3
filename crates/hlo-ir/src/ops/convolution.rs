//! Convolutions.

use super::define::{op, record_attribute};
use super::linear_algebra::check_precisions;
use super::site::{check_axes, check_same_element, one};
use super::window::{WindowAttributes, per_window_axis};
use super::{Inferred, Padding, Precision, Site, Syntax, TypeError, WindowAxis, ensure};
use crate::tensor_type::sizes_agree;
use crate::{Attribute, AttributeValue, DYNAMIC, ElementType, TensorType};

record_attribute! {
    ConvDimensions "conv" {
        input_batch_dimension: usize,
        input_feature_dimension: usize,
        input_spatial_dimensions: Vec<usize>,
        kernel_input_feature_dimension: usize,
        kernel_output_feature_dimension: usize,
        kernel_spatial_dimensions: Vec<usize>,
        output_batch_dimension: usize,
        output_feature_dimension: usize,
        output_spatial_dimensions: Vec<usize>,
    }
}

impl ConvDimensions {
    /// The input's axes in the order batch, spatial, feature.
    pub fn input_axes(&self) -> Vec<usize> {
        [&[self.input_batch_dimension], &self.input_spatial_dimensions[..], &[self.input_feature_dimension]].concat()
    }

    /// The kernel's axes in the order spatial, input feature, output feature.
    pub fn kernel_axes(&self) -> Vec<usize> {
        let features = [self.kernel_input_feature_dimension, self.kernel_output_feature_dimension];
        [&self.kernel_spatial_dimensions[..], &features].concat()
    }

    /// The result's axes in the order batch, spatial, feature.
    pub fn output_axes(&self) -> Vec<usize> {
        [&[self.output_batch_dimension], &self.output_spatial_dimensions[..], &[self.output_feature_dimension]].concat()
    }
}

impl AttributeValue for Vec<bool> {
    const EXPECTED: &'static str = "an array of booleans";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        let Attribute::Array(ElementType::Bool, flags) = attribute else { return None };
        Some(flags.iter().map(|flag| *flag != 0).collect())
    }

    fn to_attribute(&self) -> Option<Attribute> {
        Some(Attribute::Array(ElementType::Bool, self.iter().map(|flag| (*flag).into()).collect()))
    }
}

op! {
    /// Slides the second operand, the kernel, over the first, and sums the products at each position.
    ///
    /// The output features fall into equal groups. Each reads its own share of the input's features, or of its batch.
    Convolution "stablehlo.convolution" {
        operands: 2..=2,
        attributes: {
            dimension_numbers: ConvDimensions,
            window_strides: Option<Vec<i64>>,
            padding: Option<Padding>,
            lhs_dilation: Option<Vec<i64>>,
            rhs_dilation: Option<Vec<i64>>,
            window_reversal: Option<Vec<bool>>,
            feature_group_count: i64,
            batch_group_count: i64,
            precision_config: Option<Vec<Precision>>,
        },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: |op, site| one(site.written_result()?.with_shape(op.result_shape(site.operand(0)?, site.operand(1)?)?)),
    }
}

impl Convolution {
    /// An entry for each spatial axis. The kernel must have the axes that the dimension numbers name.
    pub fn window(&self, kernel: &TensorType) -> Result<Vec<WindowAxis>, TypeError> {
        let spatial = &self.dimension_numbers.kernel_spatial_dimensions;
        let attributes = WindowAttributes {
            sizes: &spatial.iter().map(|axis| kernel.dim(*axis)).collect::<Vec<_>>(),
            strides: &self.window_strides,
            padding: self.padding.as_ref(),
            base_dilations: ("lhs_dilation", &self.lhs_dilation),
            window_dilations: ("rhs_dilation", &self.rhs_dilation),
        };
        attributes.axes()
    }

    /// The axes of the kernel that are read backwards.
    pub fn reversed_axes(&self) -> Vec<usize> {
        let flags = self.dimension_numbers.kernel_spatial_dimensions.iter().zip(self.window_reversal.iter().flatten());
        flags.filter_map(|(axis, is_reversed)| is_reversed.then_some(*axis)).collect()
    }

    pub fn result_shape(&self, input: &TensorType, kernel: &TensorType) -> Result<Vec<i64>, TypeError> {
        let (dims, rank) = (&self.dimension_numbers, input.rank());
        ensure!(kernel.rank() == rank, "expects {input} and {kernel} to have the same rank");
        for (what, axes) in [
            ("the input's dimension numbers", dims.input_axes()),
            ("the kernel's dimension numbers", dims.kernel_axes()),
            ("the output's dimension numbers", dims.output_axes()),
        ] {
            ensure!(axes.len() == rank, "expects {what} to name {rank} axes, as {input} has, found {}", axes.len());
            check_axes(what, &axes, rank)?;
        }
        // Training in 8-bit floats gives gradients another format than weights.
        if ![input, kernel].iter().all(|it| it.element().is_float() && it.element().bits() == 8) {
            check_same_element(input, kernel)?;
        }
        check_precisions(&self.precision_config)?;
        self.check_groups(input, kernel)?;
        per_window_axis("window_reversal", self.window_reversal.as_deref(), rank - 2, false)?;

        let (mut shape, batch) = (vec![0; rank], input.dim(dims.input_batch_dimension));
        shape[dims.output_batch_dimension] = if batch == DYNAMIC { DYNAMIC } else { batch / self.batch_group_count };
        shape[dims.output_feature_dimension] = kernel.dim(dims.kernel_output_feature_dimension);
        let spatial = dims.input_spatial_dimensions.iter().zip(&dims.output_spatial_dimensions);
        for (axis, (from, to)) in self.window(kernel)?.iter().zip(spatial) {
            shape[*to] = axis.positions(input.dim(*from))?;
        }
        Ok(shape)
    }

    fn check_groups(&self, input: &TensorType, kernel: &TensorType) -> Result<(), TypeError> {
        let (dims, feature_groups) = (&self.dimension_numbers, self.feature_group_count);
        let (features, outputs) =
            (input.dim(dims.input_feature_dimension), kernel.dim(dims.kernel_output_feature_dimension));
        for (name, count, what, size) in [
            ("feature_group_count", feature_groups, "input's features", features),
            ("batch_group_count", self.batch_group_count, "input's batch", input.dim(dims.input_batch_dimension)),
        ] {
            ensure!(count > 0, "expects a positive `{name}`, found {count}");
            for (what, size) in [(what, size), ("kernel's output features", outputs)] {
                ensure!(
                    size == DYNAMIC || size % count == 0,
                    "expects `{name}` to divide the {what}, {size}, found {count}"
                );
            }
        }
        ensure!(
            feature_groups == 1 || self.batch_group_count == 1,
            "expects groups of features or of the batch, found both"
        );
        let (expected, found) = (features / feature_groups, kernel.dim(dims.kernel_input_feature_dimension));
        ensure!(
            features == DYNAMIC || sizes_agree(expected, found),
            "expects a kernel with {expected} input features, as each group of the input has, found {found}"
        );
        Ok(())
    }
}

op! {
    /// A [`Convolution`] whose padding is its third operand.
    DynamicConv "stablehlo.dynamic_conv" {
        operands: 3..=3,
        attributes: {
            dimension_numbers: ConvDimensions,
            window_strides: Option<Vec<i64>>,
            lhs_dilation: Option<Vec<i64>>,
            rhs_dilation: Option<Vec<i64>>,
            window_reversal: Option<Vec<bool>>,
            feature_group_count: i64,
            batch_group_count: i64,
            precision_config: Option<Vec<Precision>>,
        },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: dynamic_conv_type,
    }
}

impl DynamicConv {
    pub fn with_padding(&self, padding: Padding) -> Convolution {
        let op = self.clone();
        Convolution {
            dimension_numbers: op.dimension_numbers,
            window_strides: op.window_strides,
            padding: Some(padding),
            lhs_dilation: op.lhs_dilation,
            rhs_dilation: op.rhs_dilation,
            window_reversal: op.window_reversal,
            feature_group_count: op.feature_group_count,
            batch_group_count: op.batch_group_count,
            precision_config: op.precision_config,
        }
    }
}

fn dynamic_conv_type(op: &DynamicConv, site: &Site) -> Inferred {
    let mut shape = op.with_padding(Padding::default()).result_shape(site.operand(0)?, site.operand(1)?)?;
    let (padding, spatial) = (site.operand(2)?, &op.dimension_numbers.output_spatial_dimensions);
    ensure!(
        padding.element().is_integer() && padding.shape() == [spatial.len() as i64, 2],
        "expects padding of {}x2 integers, found {padding}",
        spatial.len()
    );
    spatial.iter().for_each(|axis| shape[*axis] = DYNAMIC);
    one(site.written_result()?.with_shape(shape))
}
