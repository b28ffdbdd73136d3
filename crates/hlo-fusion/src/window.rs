//! Where the taps of a sliding window lie.

use hlo_index::{Constraint, Expr, Range};
use hlo_ir::ops::{Convolution, WindowAxis};

pub(crate) type Index = Vec<Expr>;

/// One tap of a window. It lies on an element if `index` is inside the input and all of `gaps` are zero.
pub struct Tap {
    pub index: Vec<Expr>,
    pub gaps: Vec<Expr>,
}

impl Tap {
    /// Tap `tap` of `window`, when that is at `position`.
    pub fn new(window: &[WindowAxis], position: &[Expr], tap: &[Expr]) -> Self {
        let along = |(number, axis): (usize, &WindowAxis)| {
            let place = position[number].clone() * axis.stride + tap[number].clone() * axis.window_dilation - axis.low;
            (place.floor_div(axis.base_dilation), place.modulo(axis.base_dilation))
        };
        let (index, gaps) = window.iter().enumerate().map(along).unzip();
        Self { index, gaps }
    }

    /// They hold where it lies on an element of an input of this `shape`.
    pub fn constraints(&self, shape: &[i64]) -> Vec<Constraint> {
        let inside = self.index.iter().zip(shape).map(|(position, size)| Constraint::below(position.clone(), *size));
        inside.chain(self.gaps.iter().cloned().map(Constraint::is_zero)).collect()
    }
}

/// Whether no position under `window` can overflow, over an input whose axes are at most `longest` long.
pub(crate) fn is_countable(window: &[WindowAxis], longest: i64) -> bool {
    let fits = |amount: i64| Range::I32.covers(Range::exactly(amount));
    let is_modest = |axis: &WindowAxis| {
        let reach = axis.size.saturating_mul(axis.window_dilation);
        [reach, axis.stride, axis.low, axis.high, axis.base_dilation].into_iter().all(fits)
            && (axis.base_dilation == 1 || fits(longest))
    };
    window.iter().all(is_modest) && fits(window.iter().map(|axis| axis.size).fold(1, i64::saturating_mul))
}

/// The tap on the input, and the index of the weight, for one term of a convolution: a tap, then an input feature.
pub(crate) fn convolution_term(
    op: &Convolution,
    window: &[WindowAxis],
    [kernel, result]: [&[i64]; 2],
    index: &[Expr],
    term: &[Expr],
) -> (Tap, Index) {
    let (dims, (tap, depth)) = (&op.dimension_numbers, term.split_at(window.len()));
    let position: Index = dims.output_spatial_dimensions.iter().map(|axis| index[*axis].clone()).collect();
    let Tap { index: pixel, gaps } = Tap::new(window, &position, tap);
    let feature = &index[dims.output_feature_dimension];
    let group_start = |groups: i64, size: i64| match groups {
        1 => Expr::from(0),
        _ => feature.floor_div((result[dims.output_feature_dimension] / groups).max(1)) * size,
    };
    let batch = group_start(op.batch_group_count, result[dims.output_batch_dimension])
        + index[dims.output_batch_dimension].clone();
    let channel = group_start(op.feature_group_count, kernel[dims.kernel_input_feature_dimension]) + depth[0].clone();
    let input = place(&[(&dims.input_axes(), &[vec![batch], pixel, vec![channel]].concat())]);
    let mut weight = place(&[(&dims.kernel_axes(), &[term, std::slice::from_ref(feature)].concat())]);
    for axis in op.reversed_axes() {
        weight[axis] = Expr::from(kernel[axis] - 1) - weight[axis].clone();
    }
    (Tap { index: input, gaps }, weight)
}

/// The index that has each list of positions at its list of axes.
pub(crate) fn place(parts: &[(&[usize], &[Expr])]) -> Index {
    let mut placed: Vec<_> = parts.iter().flat_map(|(axes, positions)| axes.iter().zip(*positions)).collect();
    placed.sort_by_key(|(axis, _)| **axis);
    placed.into_iter().map(|(_, position)| position.clone()).collect()
}
