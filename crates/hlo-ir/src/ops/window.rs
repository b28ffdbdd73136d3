//! Windows that slide over a tensor, and the ops that combine the elements under each.

use super::define::{MANY, op};
use super::reduction::{accumulators, check_predicate, inputs_and_initial_values};
use super::site::{check_per_axis, check_same_element, one};
use super::{Inferred, Site, Syntax, TypeError, ensure};
use crate::{Attribute, AttributeValue, DYNAMIC, ElementType, Literal, TensorType};

/// What is added before and after each axis. A negative amount cuts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Padding(pub Vec<[i64; 2]>);

impl Padding {
    /// Far above any real rank. It keeps a huge splat from being expanded.
    pub(crate) const MAX_AXES: i64 = 1 << 16;

    /// Reads a matrix of integers with two columns.
    pub fn from_literal(amounts: &Literal) -> Option<Self> {
        let is_matrix = matches!(amounts.ty().shape(), [0..=Self::MAX_AXES, 2]) && amounts.ty().element().is_integer();
        let amount = |position| i64::try_from(amounts.get(position).to_int()).ok();
        let rows = is_matrix.then(|| 0..amounts.len() / 2)?;
        rows.map(|row| Some([amount(2 * row)?, amount(2 * row + 1)?])).collect::<Option<_>>().map(Self)
    }
}

impl AttributeValue for Padding {
    const EXPECTED: &'static str = "a tensor<Nx2xi64>, with a low and a high amount for each axis";

    fn from_attribute(attribute: Attribute) -> Option<Self> {
        Self::from_literal(&Literal::from_attribute(attribute).filter(|it| it.ty().element() == ElementType::I64)?)
    }

    fn to_attribute(&self) -> Option<Attribute> {
        let ty = TensorType::new([self.0.len() as i64, 2], ElementType::I64);
        Literal::from_elements(ty, self.0.as_flattened().iter().map(|amount| (*amount).into())).map(Attribute::Dense)
    }
}

/// How a window moves along one axis.
///
/// The input's elements are spread `base_dilation` apart, then padded. At position `p`, tap `t` of the window lies on
/// place `p * stride + t * window_dilation` of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowAxis {
    /// The number of taps.
    pub size: i64,
    pub stride: i64,
    pub low: i64,
    pub high: i64,
    pub base_dilation: i64,
    pub window_dilation: i64,
}

impl WindowAxis {
    /// How many positions the window takes along an input of this size.
    pub fn positions(&self, input: i64) -> Result<i64, TypeError> {
        if input == DYNAMIC || self.size == DYNAMIC {
            return Ok(DYNAMIC);
        }
        let dilated = |size: i64, dilation: i64| ((i128::from(size) - 1) * i128::from(dilation) + 1).max(0);
        let padded = dilated(input, self.base_dilation) + i128::from(self.low) + i128::from(self.high);
        let slack = padded - dilated(self.size, self.window_dilation);
        let positions = if slack < 0 { 0 } else { slack / i128::from(self.stride) + 1 };
        positions.try_into().map_err(|_| "gives an axis too long to count".into())
    }
}

/// The attributes that describe a window, each with its name. One that is absent or empty has its default.
pub(super) struct WindowAttributes<'a> {
    pub sizes: &'a [i64],
    pub strides: &'a Option<Vec<i64>>,
    pub padding: Option<&'a Padding>,
    pub base_dilations: (&'static str, &'a Option<Vec<i64>>),
    pub window_dilations: (&'static str, &'a Option<Vec<i64>>),
}

impl WindowAttributes<'_> {
    pub fn axes(&self) -> Result<Vec<WindowAxis>, TypeError> {
        let rank = self.sizes.len();
        let factors = |(name, factors): (&str, &Option<Vec<i64>>)| -> Result<_, TypeError> {
            let factors = per_window_axis(name, factors.as_deref(), rank, 1)?;
            ensure!(factors.iter().all(|factor| *factor > 0), "expects `{name}` to be positive, found {factors:?}");
            Ok(factors)
        };
        let strides = factors(("window_strides", self.strides))?;
        let (base_dilations, window_dilations) = (factors(self.base_dilations)?, factors(self.window_dilations)?);
        let padding = per_window_axis("padding", self.padding.map(|padding| &padding.0[..]), rank, [0, 0])?;
        let axis = |axis: usize| {
            let (size, [low, high]) = (self.sizes[axis], padding[axis]);
            ensure!(
                size > 0 || size == DYNAMIC,
                "expects axis {axis} of the window to have a positive size, found {size}"
            );
            let (base_dilation, window_dilation) = (base_dilations[axis], window_dilations[axis]);
            Ok(WindowAxis { size, stride: strides[axis], low, high, base_dilation, window_dilation })
        };
        (0..rank).map(axis).collect()
    }
}

pub(super) fn per_window_axis<T: Clone>(
    name: &str,
    entries: Option<&[T]>,
    rank: usize,
    default: T,
) -> Result<Vec<T>, TypeError> {
    let Some(entries) = entries.filter(|entries| !entries.is_empty()) else { return Ok(vec![default; rank]) };
    let found = entries.len();
    ensure!(found == rank, "expects an entry of `{name}` for each of the window's {rank} axes, found {found}");
    Ok(entries.to_vec())
}

/// The shape with an element for each position of `window` over `input`.
fn positions(window: &[WindowAxis], input: &TensorType) -> Result<Vec<i64>, TypeError> {
    check_per_axis("an entry of `window_dimensions`", window, input)?;
    ensure!(window.iter().all(|axis| axis.size > 0), "expects `window_dimensions` to be positive");
    window.iter().zip(input.shape()).map(|(axis, size)| axis.positions(*size)).collect()
}

op! {
    /// Reduces the elements under each position of a window. Operands and body are those of [`Reduce`](super::Reduce).
    ReduceWindow "stablehlo.reduce_window" {
        operands: 2..=MANY,
        regions: 1..=1,
        attributes: {
            window_dimensions: Vec<i64>,
            window_strides: Option<Vec<i64>>,
            base_dilations: Option<Vec<i64>>,
            window_dilations: Option<Vec<i64>>,
            padding: Option<Padding>,
        },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: |op, site| {
            let operands = site.operands_from(0)?;
            let (inputs, initial_values) = inputs_and_initial_values(&operands)?;
            let shape = positions(&op.window()?, inputs[0])?;
            let accumulators = accumulators(inputs, initial_values, &site.regions[0], &op.window_dimensions)?;
            Ok(accumulators.iter().map(|ty| ty.with_shape(shape.iter().copied()).into()).collect())
        },
    }
}

impl ReduceWindow {
    pub fn window(&self) -> Result<Vec<WindowAxis>, TypeError> {
        let attributes = WindowAttributes {
            sizes: &self.window_dimensions,
            strides: &self.window_strides,
            padding: self.padding.as_ref(),
            base_dilations: ("base_dilations", &self.base_dilations),
            window_dilations: ("window_dilations", &self.window_dilations),
        };
        attributes.axes()
    }
}

op! {
    /// Operands: a tensor, a source with an element for each position of the window, and an initial value.
    ///
    /// The first region picks an element under each position, and the second adds the source's element to that place.
    SelectAndScatter "stablehlo.select_and_scatter" {
        operands: 3..=3,
        regions: 2..=2,
        attributes: { window_dimensions: Option<Vec<i64>>, window_strides: Option<Vec<i64>>, padding: Option<Padding> },
        traits: [Pure],
        syntax: Syntax::Generic,
        infer: selected_type,
    }
}

impl SelectAndScatter {
    pub fn window(&self) -> Result<Vec<WindowAxis>, TypeError> {
        let attributes = WindowAttributes {
            sizes: self.window_dimensions.as_deref().unwrap_or_default(),
            strides: &self.window_strides,
            padding: self.padding.as_ref(),
            base_dilations: ("", &None),
            window_dilations: ("", &None),
        };
        attributes.axes()
    }
}

fn selected_type(op: &SelectAndScatter, site: &Site) -> Inferred {
    let (operand, source, initial) = (site.operand(0)?, site.operand(1)?, site.operand(2)?);
    check_same_element(operand, source)?;
    let expected = source.with_shape(positions(&op.window()?, operand)?);
    ensure!(
        expected.has_compatible_shape(source),
        "expects a source with an element for each position of the window, {expected}, found {source}"
    );
    check_predicate("a `select` region", &[operand], &site.regions[0])?;
    one(accumulators(&[source], &[initial], &site.regions[1], &[])?[0].with_shape(operand.shape().iter().copied()))
}
