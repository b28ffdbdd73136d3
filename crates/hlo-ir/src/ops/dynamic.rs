//! Ops whose sizes are operands. Once those are known, each is one of the static ops: see [`OpKind::with_sizes`].

use super::define::{Entry, op};
use super::site::{check_axes, check_per_axis, check_same_element, one};
use super::{
    BroadcastInDim, Gather, GatherDimensions, Inferred, Iota, OpKind, Pad, Padding, Reshape, Site, Slice, Syntax,
    TypeError, TypeSyntax, ensure,
};
use crate::tensor_type::sizes_agree;
use crate::{DYNAMIC, ElementType, Literal, TensorType};

op! {
    /// Repeats its operand along new leading axes.
    Broadcast "stablehlo.broadcast" {
        operands: 1..=1,
        attributes: { broadcast_sizes: Vec<i64> },
        traits: [Pure, MovesData],
        syntax: Syntax::Keywords(&[("sizes", "broadcast_sizes")], TypeSyntax::Functional),
        infer: |op, site| {
            let operand = site.operand(0)?;
            one(operand.with_shape(check_sizes(&op.broadcast_sizes)?.iter().chain(operand.shape()).copied()))
        },
    }
}

op! {
    GetDimensionSize "stablehlo.get_dimension_size" {
        operands: 1..=1,
        attributes: { dimension: usize },
        traits: [Pure],
        syntax: Syntax::Keywords(&[("dim", "dimension")], TypeSyntax::Functional),
        infer: |op, site| {
            check_axes("`dim`", &[op.dimension], site.operand(0)?.rank())?;
            one(TensorType::scalar(ElementType::I32))
        },
    }
}

op! {
    /// Keeps as many leading elements along one axis as its second operand says.
    SetDimensionSize "stablehlo.set_dimension_size" {
        operands: 2..=2,
        attributes: { dimension: usize },
        traits: [Pure],
        syntax: Syntax::Keywords(&[("dim", "dimension")], TypeSyntax::Functional),
        infer: |op, site| {
            let (operand, size) = (site.operand(0)?, site.operand(1)?);
            ensure!(*size == TensorType::scalar(ElementType::I32), "expects a size of type tensor<i32>, found {size}");
            check_axes("`dim`", &[op.dimension], operand.rank())?;
            one(with_dynamic_axes(operand, &[op.dimension]))
        },
    }
}

op! {
    DynamicIota "stablehlo.dynamic_iota" {
        operands: 1..=1,
        attributes: { iota_dimension: usize },
        traits: [Pure],
        syntax: Syntax::Keywords(&[("dim", "iota_dimension")], TypeSyntax::Functional),
        infer: |op, site| {
            let result = site.written_result()?;
            check_size_operands(site, 0, result)?;
            check_axes("`dim`", &[op.iota_dimension], result.rank())?;
            one(result.clone())
        },
    }
}

op! {
    DynamicReshape "stablehlo.dynamic_reshape" {
        operands: 2..=2,
        traits: [Pure],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: |_, site| {
            let (operand, result) = (site.operand(0)?, site.written_result()?);
            check_size_operands(site, 1, result)?;
            if result.is_static() { Reshape {}.infer(site) } else { one(result.with_element(operand.element())) }
        },
    }
}

op! {
    DynamicBroadcastInDim "stablehlo.dynamic_broadcast_in_dim" {
        operands: 2..=2,
        attributes: {
            broadcast_dimensions: Vec<usize>,
            known_expanding_dimensions: Option<Vec<usize>>,
            known_nonexpanding_dimensions: Option<Vec<usize>>,
        },
        traits: [Pure],
        syntax: Syntax::Special,
        infer: broadcast_type,
    }
}

fn broadcast_type(op: &DynamicBroadcastInDim, site: &Site) -> Inferred {
    let (operand, result) = (site.operand(0)?, site.written_result()?);
    check_size_operands(site, 1, result)?;
    super::shape::check_broadcast(&op.broadcast_dimensions, operand, result)?;
    let hints = op.known_expanding_dimensions.iter().chain(&op.known_nonexpanding_dimensions);
    check_axes("the axes known to expand or not", &hints.flatten().copied().collect::<Vec<_>>(), operand.rank())?;
    one(result.with_element(operand.element()))
}

op! {
    /// Operands: the tensor, the padding value, then low, high and interior padding.
    DynamicPad "stablehlo.dynamic_pad" {
        operands: 5..=5,
        traits: [Pure],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: |_, site| {
            let (operand, fill) = (site.operand(0)?, site.operand(1)?);
            check_same_element(operand, fill)?;
            ensure!(fill.rank() == 0, "expects a padding value of rank 0, found {fill}");
            check_size_operands(site, 2, operand)?;
            one(operand.with_shape(vec![DYNAMIC; operand.rank()]))
        },
    }
}

op! {
    /// Operands: the tensor, then starts, limits and strides.
    RealDynamicSlice "stablehlo.real_dynamic_slice" {
        operands: 4..=4,
        traits: [Pure],
        syntax: Syntax::Keywords(&[], TypeSyntax::Functional),
        infer: |_, site| {
            let operand = site.operand(0)?;
            check_size_operands(site, 1, operand)?;
            one(operand.with_shape(vec![DYNAMIC; operand.rank()]))
        },
    }
}

op! {
    /// A gather whose third operand holds its slice sizes.
    DynamicGather "stablehlo.dynamic_gather" {
        operands: 3..=3,
        attributes: { dimension_numbers: GatherDimensions, indices_are_sorted: Option<bool> },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: gathered_type,
    }
}

impl DynamicGather {
    fn with_slice_sizes(&self, slice_sizes: Vec<i64>) -> Gather {
        Gather {
            dimension_numbers: self.dimension_numbers.clone(),
            slice_sizes,
            indices_are_sorted: self.indices_are_sorted,
        }
    }
}

fn gathered_type(op: &DynamicGather, site: &Site) -> Inferred {
    let operand = site.operand(0)?;
    check_size_operands(site, 2, operand)?;
    // The smallest slices suit any operand, so this checks all that does not depend on the sizes.
    let smallest = op.with_slice_sizes(operand.shape().iter().map(|size| i64::from(*size != 0)).collect());
    let gathered = Site { results: smallest.infer(site)?, ..Site::default() };
    one(with_dynamic_axes(gathered.written_result()?, &op.dimension_numbers.offset_dims))
}

fn with_dynamic_axes(ty: &TensorType, axes: &[usize]) -> TensorType {
    ty.with_shape((0..ty.rank()).map(|axis| if axes.contains(&axis) { DYNAMIC } else { ty.dim(axis) }))
}

/// Checks that each operand from `first` on has an integer for each axis of `shaped`.
fn check_size_operands(site: &Site, first: usize, shaped: &TensorType) -> Result<(), TypeError> {
    for sizes in site.operands_from(first)? {
        let fits = sizes.element().is_integer() && sizes.shape() == [shaped.rank() as i64];
        ensure!(fits, "expects a vector with an integer for each axis of {shaped}, found {sizes}");
    }
    Ok(())
}

fn check_sizes(sizes: &[i64]) -> Result<&[i64], TypeError> {
    ensure!(sizes.iter().all(|size| *size >= 0), "expects sizes that are not negative, found {sizes:?}");
    Ok(sizes)
}

impl OpKind {
    /// For an op that [`Self::with_sizes`] applies to: the first of the operands, all at the end, that hold sizes.
    pub fn first_size_operand(&self) -> Option<usize> {
        match self {
            Self::DynamicIota(_) => Some(0),
            Self::DynamicReshape(_) | Self::DynamicBroadcastInDim(_) | Self::RealDynamicSlice(_) => Some(1),
            Self::DynamicPad(_) | Self::DynamicGather(_) | Self::DynamicConv(_) => Some(2),
            _ => None,
        }
    }

    /// The static op that this one is when its size operands hold `sizes`, and the site of that op.
    ///
    /// This op must be valid at `site`. The static one has yet to be checked, by inferring its types.
    pub fn with_sizes(&self, site: &Site, sizes: &[Literal]) -> Result<(Self, Site), TypeError> {
        let list = |index: usize| -> Result<Vec<i64>, TypeError> {
            let values = sizes[index].elements().map(|size| i64::try_from(size.to_int()));
            Ok(values.collect::<Result<_, _>>().map_err(|_| "expects sizes below 2^63")?)
        };
        let mut site = site.clone();
        site.operands.truncate(site.operands.len() - sizes.len());
        let kind: Self = match self {
            Self::DynamicIota(op) => Iota { iota_dimension: op.iota_dimension }.into(),
            Self::DynamicReshape(_) => Reshape {}.into(),
            Self::DynamicBroadcastInDim(op) => {
                BroadcastInDim { broadcast_dimensions: op.broadcast_dimensions.clone() }.into()
            }
            Self::DynamicPad(_) => {
                Pad { edge_padding_low: list(0)?, edge_padding_high: list(1)?, interior_padding: list(2)? }.into()
            }
            Self::RealDynamicSlice(_) => {
                Slice { start_indices: list(0)?, limit_indices: list(1)?, strides: list(2)? }.into()
            }
            Self::DynamicGather(op) => op.with_slice_sizes(list(0)?).into(),
            Self::DynamicConv(op) => {
                op.with_padding(Padding::from_literal(&sizes[0]).ok_or("is given too much padding to count")?).into()
            }
            _ => return Err("has no operands that hold sizes".into()),
        };
        if matches!(kind, Self::Iota(_) | Self::Reshape(_) | Self::BroadcastInDim(_)) {
            site.results = one(shaped_result(&site, &list(0)?)?)?;
        }
        Ok((kind, site))
    }
}

pub(crate) fn shaped_result(site: &Site, shape: &[i64]) -> Result<TensorType, TypeError> {
    let written = site.written_result()?;
    check_per_axis("a size", check_sizes(shape)?, written)?;
    let agrees = written.shape().iter().zip(shape).all(|(a, b)| sizes_agree(*a, *b));
    ensure!(agrees, "is given the shape {shape:?}, but is written to give {written}");
    let result = written.with_shape(shape.iter().copied());
    ensure!(result.byte_size().is_some(), "is given the shape {shape:?}, which has too many elements to count");
    Ok(result)
}
