//! The eigenvalues of a tridiagonal matrix without its vectors, by bisection on Sturm counts, a lane for each.

use hlo_lapack::{Bidiagonal, Precision, Tridiagonal};
use hlo_simd::dispatch;
use pulp::Simd;

use crate::vector::{largest_part, scale_to_one};

/// Enough vectors to hide the latency of a division.
const LANES: usize = 32;

/// In ascending order, from the one of rank `first` on.
pub(crate) fn eigenvalues(t: &Tridiagonal, first: usize, precision: Precision) -> Vec<f64> {
    let factor = scale_to_one(largest_part(&t.diagonal).max(largest_part(&t.off_diagonal)));
    let links = std::iter::once(&0.0).chain(&t.off_diagonal);
    let rows = Vec::from_iter(t.diagonal.iter().zip(links).map(|(d, e)| [d * factor, (e * factor).powi(2)]));
    // Each step settles one bit: the sign, those of the exponent, and then those of the significand.
    let bits = if matches!(precision, Precision::Single) { 38 } else { 64 };
    let mut values = vec![0.0; rows.len() - first];
    hlo_threads::for_each_chunk(&mut values, 2 * LANES, |task, values| {
        for (values, first) in values.chunks_mut(LANES).zip((first + 2 * LANES * task..).step_by(LANES)) {
            let found = dispatch!(bisect(&rows, first, bits));
            values.iter_mut().zip(found).for_each(|(value, found)| *value = found / factor);
        }
    });
    values
}

/// In descending order. They are the positive eigenvalues of the Golub-Kahan matrix, which determines even the tiny
/// ones to full relative accuracy.
pub(crate) fn singular_values(b: &Bidiagonal, precision: Precision) -> Vec<f64> {
    let order = b.diagonal.len();
    let links = (0..2 * order - 1).map(|link| [&b.diagonal, &b.off_diagonal][link % 2][link / 2]);
    let t = Tridiagonal { diagonal: vec![0.0; 2 * order], off_diagonal: links.collect() };
    eigenvalues(&t, order, precision).into_iter().rev().map(f64::abs).collect()
}

/// For each rank, the largest number that has no more eigenvalues than that below it. A row is its entry on the diagonal,
/// and the square of its link to the row before.
#[inline(always)]
fn bisect<S: Simd>(_: S, rows: &[[f64; 2]], first: usize, bits: u32) -> [f64; LANES] {
    // Keys are in the order of their numbers. Those beyond the spectrum, and the NaNs, are clamped.
    let number = |key: u64| f64::from_bits(if key >> 63 == 1 { key & !(1 << 63) } else { !key });
    let limit = 8f64.to_bits() | 1 << 63;
    let mut keys = [0; LANES];
    for bit in (64 - bits..64).rev() {
        let (mut shifts, mut pivots, mut below) = ([0.0; LANES], [0.0; LANES], [0; LANES]);
        for (shift, key) in shifts.iter_mut().zip(keys) {
            *shift = number((key | 1 << bit).clamp(!limit, limit));
        }
        for [diagonal, link] in rows {
            for lane in 0..LANES {
                pivots[lane] = (diagonal - shifts[lane]) - if *link == 0.0 { 0.0 } else { link / pivots[lane] };
                below[lane] += pivots[lane].to_bits() >> 63;
            }
        }
        for lane in 0..LANES {
            keys[lane] |= u64::from(below[lane] <= (first + lane) as u64) << bit;
        }
    }
    keys.map(number)
}
