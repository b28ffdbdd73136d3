//! Implicit QL or QR iteration on a symmetric tridiagonal matrix, as in `steqr`.

use super::Tridiagonal;
use crate::rotation::{Rotation, Sweep};
use crate::{Info, Matrix, Precision};

const SWEEPS_PER_EIGENVALUE: usize = 30;

/// In no particular order.
pub(super) fn eigenpairs(mut t: Tridiagonal, precision: Precision) -> Result<(Vec<f64>, Matrix<f64>), Info> {
    let mut vectors = Matrix::identity(t.len(), t.len());
    let mut sweeps_left = SWEEPS_PER_EIGENVALUE * t.len();
    for block in t.blocks(precision) {
        // Eigenvalues converge at the smaller end, where a sweep stops.
        let is_downward = t.diagonal[block.end - 1].abs() < t.diagonal[block.start].abs();
        let whole = Sweep::over(block, is_downward);
        let mut last = whole.steps;
        while last > 0 {
            let split = (0..last).rfind(|step| t.splits_after(whole.link(*step), precision));
            split.inspect(|step| t.off_diagonal[whole.link(*step)] = 0.0);
            let sweep = whole.part(split.map_or(0, |step| step + 1), last);
            match sweep.steps {
                0 => last -= 1,
                1 => {
                    diagonalize_pair(&mut t, sweep.link(0), &mut vectors);
                    last = last.saturating_sub(2);
                }
                _ => {
                    sweeps_left = sweeps_left.checked_sub(1).ok_or(Info::NO_CONVERGENCE)?;
                    chase(&mut t, sweep, &mut vectors);
                }
            }
        }
    }
    Ok((t.diagonal, vectors))
}

/// One step with Wilkinson's shift.
fn chase(Tridiagonal { diagonal: d, off_diagonal: e }: &mut Tridiagonal, sweep: Sweep, vectors: &mut Matrix<f64>) {
    let (end, end_link) = (sweep.diagonal(sweep.steps), sweep.link(sweep.steps - 1));
    let gap = (d[sweep.diagonal(sweep.steps - 1)] - d[end]) / (2.0 * e[end_link]);
    let mut lead = d[sweep.diagonal(0)] - d[end] + e[end_link] / (gap + gap.hypot(1.0).copysign(gap));
    let (mut previous, mut moved) = (Rotation { cos: 1.0, sin: 1.0 }, 0.0);
    for step in 0..sweep.steps {
        let (here, next, link) = (sweep.diagonal(step), sweep.diagonal(step + 1), e[sweep.link(step)]);
        let (rotation, length) = Rotation::annihilating(lead, previous.sin * link);
        if step > 0 {
            e[sweep.link(step - 1)] = length;
        }
        let (link, diagonal) = (previous.cos * link, d[here] - moved);
        let mixed = (d[next] - diagonal) * rotation.sin + 2.0 * rotation.cos * link;
        moved = rotation.sin * mixed;
        d[here] = diagonal + moved;
        lead = rotation.cos * mixed - link;
        rotation.apply_to_columns(vectors, here, next);
        previous = rotation;
    }
    d[end] -= moved;
    e[end_link] = lead;
}

/// Solves the 2×2 block at `row`, and puts the eigenvalue of larger magnitude first.
fn diagonalize_pair(t: &mut Tridiagonal, row: usize, vectors: &mut Matrix<f64>) {
    let (a, b, c) = (t.diagonal[row], t.off_diagonal[row], t.diagonal[row + 1]);
    let (sum, difference) = (a + c, a - c);
    let root = difference.hypot(2.0 * b);
    let away_from_zero = |x: f64| if x < 0.0 { x - root } else { x + root };
    let larger = away_from_zero(sum) / 2.0;
    let (major, minor) = if a.abs() > c.abs() { (a, c) } else { (c, a) };
    let smaller = if sum == 0.0 { -larger } else { major / larger * minor - b / larger * b };

    let (x, y) = (-2.0 * b, away_from_zero(difference));
    let length = x.hypot(y).copysign(if y.abs() > x.abs() { y } else { x });
    let (x, y) = (x / length, y / length);
    let (cos, sin) = if (sum < 0.0) == (difference < 0.0) { (-y, x) } else { (x, y) };
    Rotation { cos, sin }.apply_to_columns(vectors, row, row + 1);
    (t.diagonal[row], t.off_diagonal[row], t.diagonal[row + 1]) = (larger, 0.0, smaller);
}
