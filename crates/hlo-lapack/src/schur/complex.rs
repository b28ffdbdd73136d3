//! The single-shift QR step, for complex matrices.

use std::ops::Range;

use super::{Exceptional, Schur};
use crate::{Field, Matrix, Precision};

pub(super) fn sweep<T: Field>(
    schur: &mut Schur<T>,
    block: Range<usize>,
    exceptional: Option<Exceptional>,
    precision: Precision,
) {
    let (h, first, last) = (&schur.form, block.start, block.end - 1);
    let shift = match exceptional {
        Some(Exceptional::Top) => h[(first, first)] + T::real(0.75 * h[(first + 1, first)].abs()),
        Some(Exceptional::Bottom) => h[(last, last)] + T::real(0.75 * h[(last, last - 1)].abs()),
        None => wilkinson_shift(h, last),
    };
    // Two small subdiagonal entries in a row let the sweep start lower down.
    let can_start = |&row: &usize| {
        let (offset, around) = (h[(row, row)] - shift, h[(row, row)].l1_norm() + h[(row + 1, row + 1)].l1_norm());
        h[(row, row - 1)].abs() * h[(row + 1, row)].abs() <= precision.ulp() * offset.l1_norm() * around
    };
    let start = (first + 1..last).rfind(can_start).unwrap_or(first);
    schur.chase(start..block.end, vec![h[(start, start)] - shift, h[(start + 1, start)]]);
}

/// The eigenvalue of the trailing 2×2 block that is nearer to its last entry.
fn wilkinson_shift<T: Field>(h: &Matrix<T>, last: usize) -> T {
    let (corner, mean) = (h[(last, last)], h[(last - 1, last)].sqrt() * h[(last, last - 1)].sqrt());
    if mean.is_zero() {
        return corner;
    }
    let gap = (h[(last - 1, last - 1)] - corner) * 0.5;
    let scale = mean.l1_norm().max(gap.l1_norm());
    let (x, y) = (gap / scale, mean / scale);
    let root = (x * x + y * y).sqrt();
    corner - mean * y.over(if (x.conj() * root).re() < 0.0 { x - root } else { x + root })
}
