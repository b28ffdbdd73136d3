//! Francis's double-shift QR step, and the standard form of a 2×2 block, for real matrices.

use std::ops::Range;

use num_complex::Complex64;

use super::{Exceptional, Schur};
use crate::field::scale_to_one;
use crate::rotation::Rotation;
use crate::{Field, Precision};

pub(super) fn sweep<T: Field>(
    schur: &mut Schur<T>,
    block: Range<usize>,
    exceptional: Option<Exceptional>,
    precision: Precision,
) {
    let (h, first, last) = (|row: usize, column: usize| schur.form[(row, column)].re(), block.start, block.end - 1);
    let made_up = |corner: f64, row: usize| {
        let size = h(row, row - 1).abs() + h(row + 1, row).abs();
        [corner + 0.75 * size, -0.4375 * size, size, corner + 0.75 * size]
    };
    let shift = shift(match exceptional {
        Some(Exceptional::Top) => made_up(h(first, first), first + 1),
        Some(Exceptional::Bottom) => made_up(h(last, last), last - 1),
        None => [h(last - 1, last - 1), h(last - 1, last), h(last, last - 1), h(last, last)],
    });
    // That of `(h - shift)(h - conj(shift))`, from this row on, to scale.
    let first_column = |row: usize| {
        let offset = h(row, row) - shift.re;
        let scale = offset.abs() + shift.im + h(row + 1, row).abs();
        let link = h(row + 1, row) / scale;
        let top = link * h(row, row + 1) + offset * (offset / scale) + shift.im * (shift.im / scale);
        [top, link * (offset + (h(row + 1, row + 1) - shift.re)), link * h(row + 2, row + 1)]
    };
    // Two small subdiagonal entries in a row let the sweep start lower down.
    let can_start = |row: &usize| {
        let ([x, y, z], around) = (first_column(*row), (row - 1..=row + 1).map(|row| h(row, row).abs()).sum::<f64>());
        h(*row, row - 1).abs() * (y.abs() + z.abs()) <= precision.ulp() * x.abs() * around
    };
    let start = (first + 1..last - 1).rfind(can_start).unwrap_or(first);
    let column = first_column(start).map(T::real).to_vec();
    schur.chase(start..block.end, column);
}

/// An eigenvalue of `[[a, b], [c, d]]`: that in the upper half-plane, or else the one nearer to `d`.
fn shift(block: [f64; 4]) -> Complex64 {
    let scale = scale_to_one(block.iter().map(|entry| entry.abs()).sum());
    let [a, b, c, d] = block.map(|entry| entry * scale);
    let mean = (a + d) / 2.0;
    let determinant = (a - mean) * (d - mean) - b * c;
    let root = determinant.abs().sqrt();
    let shift = match () {
        () if determinant >= 0.0 => Complex64::new(mean, root),
        () if (mean + root - d).abs() <= (mean - root - d).abs() => (mean + root).into(),
        () => (mean - root).into(),
    };
    shift / scale
}

/// Makes the 2×2 block at `row` triangular, or else gives it equal diagonal entries and others of opposite signs.
pub(super) fn standardize_pair<T: Field>(Schur { form, vectors }: &mut Schur<T>, row: usize, precision: Precision) {
    let places = [(row, row), (row, row + 1), (row + 1, row), (row + 1, row + 1)];
    let block = places.map(|place| form[place].re());
    let scale = scale_to_one(block.iter().map(|entry| entry.abs()).sum());
    let (block, rotation) = standardized(block.map(|entry| entry * scale), precision);
    rotation.apply_to_rows(form, row, row + 1);
    rotation.apply_to_columns(form, row, row + 1);
    rotation.apply_to_columns(vectors, row, row + 1);
    places.into_iter().zip(block).for_each(|(place, entry)| form[place] = T::real(entry / scale));
}

fn standardized([a, b, c, d]: [f64; 4], precision: Precision) -> ([f64; 4], Rotation) {
    const QUARTER_TURN: Rotation = Rotation { cos: 0.0, sin: 1.0 };
    let is_opposite = |b: f64, c: f64| (b < 0.0) != (c < 0.0);
    if c == 0.0 || b != 0.0 && a == d && is_opposite(b, c) {
        return ([a, b, c, d], Rotation::IDENTITY);
    }
    if b == 0.0 {
        return ([d, -c, 0.0, a], QUARTER_TURN);
    }
    let gap = (a - d) / 2.0;
    let scale = gap.abs().max(b.abs()).max(c.abs());
    let discriminant = gap * gap + b * c;
    if discriminant / scale >= 4.0 * precision.ulp() {
        let far = gap + discriminant.sqrt().copysign(gap);
        let length = far.hypot(c);
        return ([d + far, b - c, 0.0, d - b * c / far], Rotation { cos: far / length, sin: c / length });
    }

    // The eigenvalues are complex, or nearly equal. First make the diagonal entries equal.
    let length = (b + c).hypot(a - d);
    let cos = ((1.0 + (b + c).abs() / length) / 2.0).sqrt();
    let turn = Rotation { cos, sin: -gap / (length * cos) * (b + c).signum() };
    let ((a, b), (c, d)) = (turn.apply(a, b), turn.apply(c, d));
    let ((a, c), (b, d)) = (turn.apply(a, c), turn.apply(b, d));
    let mean = (a + d) / 2.0;
    if c == 0.0 || b != 0.0 && is_opposite(b, c) {
        ([mean, b, c, mean], turn)
    } else if b == 0.0 {
        ([mean, -c, 0.0, mean], turn.then(QUARTER_TURN))
    } else {
        let roots = (b.abs().sqrt(), c.abs().sqrt());
        let (spread, split) = ((roots.0 * roots.1).copysign(c), Rotation::annihilating(roots.0, roots.1).0);
        ([mean + spread, b - c, 0.0, mean - spread], turn.then(split))
    }
}
