//! A factor as TMA addresses it: a tensor whose axes have fixed strides.

use hlo_index::{Expr, Var};

use super::major::Major;

/// What the start and the strides of a tensor map must be multiples of, and stay below.
const ALIGN_BYTES: i64 = 16;
const MAX_STRIDE_BYTES: i64 = 1 << 40;
const MAX_RANK: usize = 5;
/// Coordinates have 32 bits and a sign, and tiles reach past the end.
const MAX_SIZE: i64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct Strided {
    /// In elements, like the strides.
    pub start: i64,
    /// By rising stride, from the major axis of the factor. Each spans those before it.
    pub axes: Vec<StridedAxis>,
}

#[derive(Clone, Debug)]
pub struct StridedAxis {
    /// The factor's line or depth, or else a function of its batch.
    pub coordinate: Expr,
    pub size: i64,
    pub stride: i64,
}

impl Strided {
    /// `offset` is the position of an element of `bytes`, in terms of a batch, a line and a depth.
    pub fn of(offset: &Expr, vars: &[Var], major: Major, bytes: i64) -> Option<Self> {
        let is_own = |axis: &StridedAxis, var: Var| axis.coordinate == var.into();
        let mut axes = Vec::from_iter(offset.terms().iter().map(|(atom, stride)| StridedAxis {
            coordinate: atom.clone().into(),
            size: atom.range().max + 1,
            stride: *stride,
        }));
        axes.sort_by_key(|axis| axis.stride);
        let is_plain = |axis: &StridedAxis| {
            let is_of_batch = !axis.coordinate.mentions(&|var| var != vars[0]) && axis.coordinate.range().min >= 0;
            (is_of_batch || is_own(axis, vars[1]) || is_own(axis, vars[2])) && axis.size <= MAX_SIZE
        };
        let is_aligned =
            |elements: i64| (0..MAX_STRIDE_BYTES / bytes).contains(&elements) && elements * bytes % ALIGN_BYTES == 0;
        let nests =
            |pair: &[StridedAxis]| is_aligned(pair[1].stride) && pair[1].stride / pair[0].size >= pair[0].stride;
        let fits = axes.len() <= MAX_RANK
            && axes.first().is_some_and(|axis| axis.stride == 1 && is_own(axis, vars[major.axis()]))
            && vars[1..].iter().all(|var| axes.iter().any(|axis| is_own(axis, *var)))
            && axes.iter().all(is_plain)
            && axes.windows(2).all(nests)
            && is_aligned(offset.offset());
        fits.then(|| Self { start: offset.offset(), axes })
    }
}
