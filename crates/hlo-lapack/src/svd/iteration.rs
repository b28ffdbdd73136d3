//! Demmel and Kahan's QR iteration on a bidiagonal matrix, as in `bdsqr`. It finds even tiny singular values to full
//! relative accuracy.

use std::ops::Range;

use super::{Bidiagonal, Svd, pair};
use crate::field::{first_largest, largest_part, scale};
use crate::rotation::{Rotation, Sweep};
use crate::{Info, Matrix, Precision, Vectors};

const SWEEPS_PER_VALUE: usize = 6;

pub(super) fn svd(b: Bidiagonal, vectors: Vectors, precision: Precision) -> Result<Svd<f64>, Info> {
    let (size, roundoff) = (b.len(), precision.roundoff());
    let vectors = Matrix::identity(if vectors == Vectors::Wanted { size } else { 0 }, size);
    let tolerance = roundoff.powf(-0.125).clamp(10.0, 100.0) * roundoff;
    let mut work = Iteration { d: b.diagonal, e: b.off_diagonal, u: vectors.clone(), v: vectors, tolerance, roundoff };
    if size > 1 {
        work.converge()?;
    }
    let Iteration { d: mut values, u, mut v, .. } = work;
    for (column, value) in values.iter_mut().enumerate() {
        if *value < 0.0 {
            scale(v.column_mut(column), -1.0);
        }
        *value = value.abs();
    }
    // Selection sort, which leaves equal values in LAPACK's order.
    let mut svd = Svd { u, values, v };
    for place in (1..size).rev() {
        svd.swap(place, place - first_largest(svd.values[..=place].iter().rev().map(|value| -value)));
    }
    Ok(svd)
}

struct Iteration {
    d: Vec<f64>,
    e: Vec<f64>,
    u: Matrix<f64>,
    v: Matrix<f64>,
    /// The relative error allowed in a singular value.
    tolerance: f64,
    roundoff: f64,
}

impl Iteration {
    fn converge(&mut self) -> Result<(), Info> {
        let size = self.d.len();
        let mut steps_left = SWEEPS_PER_VALUE * size * size;
        let smallest = self.bounds(Sweep::downward(0..size)).fold(f64::INFINITY, f64::min) / (size as f64).sqrt();
        let threshold = (self.tolerance * smallest).max(steps_left as f64 * f64::MIN_POSITIVE);
        let (mut end, mut previous, mut is_downward) = (size, 0..0, true);
        while end > 1 {
            let split = (0..end - 1).rfind(|link| self.e[*link].abs() <= threshold);
            split.inspect(|link| self.e[*link] = 0.0);
            let block: Range<usize> = split.map_or(0, |link| link + 1)..end;
            if block.len() <= 2 {
                if block.len() == 2 {
                    self.diagonalize_pair(block.start);
                }
                end = block.start;
                continue;
            }
            // A new block is swept from its larger end.
            if block.start >= previous.end || block.end <= previous.start {
                is_downward = self.d[block.start].abs() >= self.d[end - 1].abs();
            }
            let sweep = Sweep::over(block.clone(), is_downward);
            if let Some(step) = self.negligible_link(sweep) {
                self.e[sweep.link(step)] = 0.0;
                continue;
            }
            steps_left = steps_left.checked_sub(sweep.steps).ok_or(Info::NO_CONVERGENCE)?;
            let largest = largest_part(&self.d[block.clone()]).max(largest_part(&self.e[block.start..end - 1]));
            match self.shift(sweep, largest) {
                0.0 => self.chase_without_shift(sweep),
                shift => self.chase(sweep, shift),
            }
            previous = block;
        }
        Ok(())
    }

    /// An estimate of the smallest singular value of each leading part of the sweep.
    fn bounds(&self, sweep: Sweep) -> impl Iterator<Item = f64> {
        let first = self.d[sweep.diagonal(0)].abs();
        let rest = (0..sweep.steps).scan(first, move |bound, step| {
            if *bound != 0.0 {
                *bound = self.d[sweep.diagonal(step + 1)].abs() * (*bound / (*bound + self.e[sweep.link(step)].abs()));
            }
            Some(*bound)
        });
        std::iter::once(first).chain(rest)
    }

    fn negligible_link(&self, sweep: Sweep) -> Option<usize> {
        let at_end = (sweep.steps - 1, self.d[sweep.diagonal(sweep.steps)].abs());
        let mut candidates = std::iter::once(at_end).chain((0..sweep.steps).zip(self.bounds(sweep)));
        candidates.find(|(step, bound)| self.e[sweep.link(*step)].abs() <= self.tolerance * bound).map(|found| found.0)
    }

    /// Zero where a shift would ruin the small singular values, or make no difference.
    fn shift(&self, sweep: Sweep, largest: f64) -> f64 {
        let smallest = self.bounds(sweep).fold(f64::INFINITY, f64::min);
        if self.d.len() as f64 * self.tolerance * (smallest / largest) <= self.roundoff.max(0.01 * self.tolerance) {
            return 0.0;
        }
        let row = sweep.link(sweep.steps - 1);
        let shift = pair::svd(self.d[row], self.e[row], self.d[row + 1]).smaller.abs();
        if (shift / self.d[sweep.diagonal(0)]).powi(2) < self.roundoff { 0.0 } else { shift }
    }

    fn chase(&mut self, sweep: Sweep, shift: f64) {
        let first = self.d[sweep.diagonal(0)];
        let (mut lead, mut bulge) = ((first.abs() - shift) * (first.signum() + shift / first), self.e[sweep.link(0)]);
        for step in 0..sweep.steps {
            let (here, next, link) = (sweep.diagonal(step), sweep.diagonal(step + 1), sweep.link(step));
            let Self { d, e, .. } = self;
            let (right, length) = Rotation::annihilating(lead, bulge);
            if step > 0 {
                e[sweep.link(step - 1)] = length;
            }
            (lead, e[link]) = right.apply(d[here], e[link]);
            (bulge, d[next]) = right.apply(0.0, d[next]);
            let left;
            (left, d[here]) = Rotation::annihilating(lead, bulge);
            (lead, d[next]) = left.apply(e[link], d[next]);
            if step + 1 < sweep.steps {
                (bulge, e[sweep.link(step + 1)]) = left.apply(0.0, e[sweep.link(step + 1)]);
            }
            self.rotate_vectors(sweep, step, left, right);
        }
        self.e[sweep.link(sweep.steps - 1)] = lead;
    }

    /// Subtracts nothing, and so loses no digits.
    fn chase_without_shift(&mut self, sweep: Sweep) {
        let (mut left, mut right) = (Rotation::IDENTITY, Rotation::IDENTITY);
        for step in 0..sweep.steps {
            let (here, next, length);
            (here, next) = (sweep.diagonal(step), sweep.diagonal(step + 1));
            (right, length) = Rotation::annihilating(self.d[here] * right.cos, self.e[sweep.link(step)]);
            if step > 0 {
                self.e[sweep.link(step - 1)] = left.sin * length;
            }
            (left, self.d[here]) = Rotation::annihilating(left.cos * length, self.d[next] * right.sin);
            self.rotate_vectors(sweep, step, left, right);
        }
        let end = sweep.diagonal(sweep.steps);
        (self.e[sweep.link(sweep.steps - 1)], self.d[end]) = left.apply(0.0, self.d[end] * right.cos);
    }

    /// An upward sweep works on the transpose, so its sides are exchanged.
    fn rotate_vectors(&mut self, sweep: Sweep, step: usize, left: Rotation, right: Rotation) {
        let (left, right) = if sweep.is_downward { (left, right) } else { (right, left) };
        left.apply_to_columns(&mut self.u, sweep.diagonal(step), sweep.diagonal(step + 1));
        right.apply_to_columns(&mut self.v, sweep.diagonal(step), sweep.diagonal(step + 1));
    }

    fn diagonalize_pair(&mut self, row: usize) {
        let pair = pair::svd(self.d[row], self.e[row], self.d[row + 1]);
        (self.d[row], self.e[row], self.d[row + 1]) = (pair.larger, 0.0, pair.smaller);
        self.rotate_vectors(Sweep::downward(row..row + 2), 0, pair.left, pair.right);
    }
}
