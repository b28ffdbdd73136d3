//! Joins the decompositions of two halves across an update of rank one, with LAPACK's deflation and signs.

use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use hlo_lapack::Rotation;
use hlo_simd::dispatch;
use pulp::Simd;

use super::secular::{Poles, Root};
use crate::element::Element;
use crate::matrix::{column, column_mut, copy, for_each_tile, plain, set_product};

/// The roots that one task finds.
const ROOTS: usize = 128;

/// `diag(values) + rho z zᵀ`, or for singular values `diag(values)` with `z` in the place of one row.
pub(super) struct Merge<'a> {
    pub values: &'a mut [f64],
    pub z: Vec<f64>,
    pub rho: f64,
    /// The row that `z` replaces. Its value is zero.
    pub z_row: Option<usize>,
    /// The first row and column of the second half.
    pub cut: usize,
    pub tolerance: f64,
}

/// Where a vector is not zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    Top,
    Both,
    Bottom,
}

impl Merge<'_> {
    /// `sides` are the eigenvectors, or the right and the left singular vectors. The result is in no particular order.
    pub fn run<R: Element>(mut self, sides: &mut [MatMut<R>], [mut gathered, mut inner]: [MatMut<R>; 2]) {
        let count = self.values.len();
        let support = |index| if index < self.cut { Support::Top } else { Support::Bottom };
        let mut supports = Vec::from_iter((0..count).map(support));
        self.z_row.inspect(|row| supports[*row] = Support::Both);
        let (kept, deflated) = self.deflate(sides, &mut supports);

        let values = Vec::from_iter(kept.iter().map(|index| self.values[*index]));
        let poles = Poles { values: &values, is_squared: self.z_row.is_some() };
        let weights = Vec::from_iter(kept.iter().map(|index| self.rho * self.z[*index].powi(2)));
        let (mut roots, mut exact) = (vec![Root::default(); kept.len()], vec![0.0; kept.len()]);
        let tolerance = (R::PRECISION.roundoff() / 64.0).max(2.0 * f64::EPSILON);
        hlo_threads::for_each_chunk(&mut roots, ROOTS, |task, roots| {
            roots
                .iter_mut()
                .zip(task * ROOTS..)
                .for_each(|(root, index)| *root = poles.root(&weights, index, tolerance));
        });
        hlo_threads::for_each_chunk(&mut exact, ROOTS, |task, exact| poles.exact_weights(&roots, task * ROOTS, exact));
        kept.iter().zip(exact).for_each(|(index, exact)| self.z[*index] = exact.abs().sqrt().copysign(self.z[*index]));

        // Vectors with the same support go together, so that the products skip their zeros.
        let mut order = kept;
        order.sort_by_key(|index| supports[*index]);
        let [tops, both] = [Support::Both, Support::Bottom].map(|it| order.partition_point(|at| supports[*at] < it));
        let [d, z] = [&*self.values, &self.z].map(|all| Vec::from_iter(order.iter().map(|index| all[*index])));
        let (size, z_place) = (order.len(), order.iter().position(|index| Some(*index) == self.z_row));
        order.extend(&deflated);
        for (side, vectors) in sides.iter_mut().enumerate() {
            let mut inner = inner.rb_mut().get_mut(..size, ..size);
            for_each_tile(inner.rb_mut(), [size.max(1), ROOTS], &|mut tile, _, columns| {
                let (mut vector, left_row) = (vec![0.0; size], z_place.filter(|_| side == 1));
                for (index, root) in roots[columns].iter().enumerate() {
                    let to = column_mut(tile.rb_mut(), index);
                    dispatch!(inner_vector(poles, *root, [&d, &z], left_row, &mut vector, to));
                }
            });
            if size == 1 {
                inner[(0, 0)] = R::real(if side == 0 { 1.0 } else { z[0].signum() });
            }
            let mut gathered = gathered.rb_mut().get_mut(..vectors.nrows(), ..count);
            for (place, index) in order.iter().enumerate() {
                column_mut(gathered.rb_mut(), place).copy_from_slice(column((*vectors).rb(), *index));
            }
            let (gathered, inner) = (gathered.rb(), inner.rb());
            copy(vectors.rb_mut().get_mut(.., size..count), gathered.get(.., size..));
            for (rows, terms) in [(0..self.cut, 0..both), (self.cut..vectors.nrows(), tops..size)] {
                let factors = [gathered.get(rows.clone(), terms.clone()), inner.get(terms, ..)];
                set_product(vectors.rb_mut().get_mut(rows, ..size), plain(factors[0]), plain(factors[1]));
            }
        }
        let merged = roots.iter().map(|root| poles.value_of(*root)).chain(deflated.iter().map(|it| self.values[*it]));
        let merged = Vec::from_iter(merged);
        self.values.copy_from_slice(&merged);
    }

    /// The indices that need the secular equation, by ascending value, and the others.
    fn deflate<R: Element>(&mut self, sides: &mut [MatMut<R>], supports: &mut [Support]) -> (Vec<usize>, Vec<usize>) {
        let Self { values: d, z, rho, z_row, tolerance, .. } = self;
        let mut order = Vec::from_iter((0..d.len()).filter(|index| Some(*index) != *z_row));
        order.sort_by(|a, b| d[*a].total_cmp(&d[*b]));
        let (mut kept, mut deflated) = (Vec::<usize>::with_capacity(d.len()), Vec::new());
        for next in order {
            if *rho * z[next].abs() <= *tolerance {
                deflated.push(next);
                continue;
            }
            if let Some(&last) = kept.last() {
                let length = (z[last] * z[last] + z[next] * z[next]).sqrt();
                let (cos, sin) = (z[next] / length, -z[last] / length);
                let error = (d[next] - d[last]) * if z_row.is_some() { 1.0 } else { cos * sin };
                if error.abs() <= *tolerance {
                    sides.iter_mut().for_each(|side| rotate(side.rb_mut(), [last, next], Rotation { cos, sin }));
                    let moved = if z_row.is_some() { 0.0 } else { (d[next] - d[last]) * sin * sin };
                    (z[next], d[last], d[next]) = (length, d[last] + moved, d[next] - moved);
                    if supports[next] != supports[last] {
                        supports[next] = Support::Both;
                    }
                    deflated.extend(kept.pop());
                }
            }
            kept.push(next);
        }
        if let Some(row) = *z_row {
            kept.first().inspect(|least| d[**least] = d[**least].max(*tolerance / 2.0));
            kept.insert(0, row);
        }
        (kept, deflated)
    }
}

/// Rotates two columns.
pub(super) fn rotate<R: Element>(a: MatMut<R>, [first, second]: [usize; 2], rotation: Rotation) {
    let ((x, y), [cos, sin]) = (a.two_cols_mut(first, second), [rotation.cos, rotation.sin].map(R::real));
    x.iter_mut().zip(y.iter_mut()).for_each(|(x, y)| (*x, *y) = (*x * cos + *y * sin, *y * cos - *x * sin));
}

/// The unit vector of a root. It is a left singular vector if `left_row` says where `z` is.
#[inline(always)]
fn inner_vector<S: Simd, R: Element>(
    _: S,
    poles: Poles,
    root: Root,
    [d, z]: [&[f64]; 2],
    left_row: Option<usize>,
    vector: &mut [f64],
    to: &mut [R],
) {
    for (entry, (d, z)) in vector.iter_mut().zip(d.iter().zip(z)) {
        *entry = z / poles.distance(*d, root) * if left_row.is_some() { *d } else { 1.0 };
    }
    if let Some(row) = left_row {
        vector[row] = -1.0;
    }
    let ((chunks, rest), mut sums) = (vector.as_chunks::<8>(), [0.0; 8]);
    for chunk in chunks {
        for (sum, entry) in sums.iter_mut().zip(chunk) {
            *sum += entry * entry;
        }
    }
    let factor = 1.0 / rest.iter().map(|entry| entry * entry).chain(sums).sum::<f64>().sqrt();
    for (to, entry) in to.iter_mut().zip(vector) {
        *to = R::real(*entry * factor);
    }
}
