//! The Hermitian eigenproblem and the singular value decomposition: a reduction to a real band, its solution, and the
//! way back.

use faer::{MatMut, MatRef};
use hlo_lapack::{Info, LEAF_SIZE, SvdMethod, Triangle};

use crate::element::Element;
use crate::matrix::{column, copy};
use crate::qr::Householder;
use crate::reduction::Reduction;
use crate::vector::line_start;
use crate::workspace::{Arena, Padded};
use crate::{bisection, divide};

pub(crate) struct Eigh<'a, T: Element> {
    a: Padded<'a, T>,
    taus: &'a mut [T],
    reduction: Reduction<'a, T>,
    real: [Padded<'a, T::Real>; 3],
    vectors: Padded<'a, T>,
    householder: Householder<'a, T>,
}

impl<'a, T: Element> Eigh<'a, T> {
    pub fn new(arena: &mut Arena<'a>, order: usize, has_vectors: bool) -> Self {
        let vectors = if has_vectors { order } else { 0 };
        Self {
            a: arena.matrix(order, order),
            taus: arena.take(order.saturating_sub(1)),
            reduction: Reduction::new(arena, order),
            real: [(); 3].map(|()| arena.matrix(order, vectors)),
            vectors: arena.matrix(order, vectors),
            householder: Householder::new(arena, order, vectors),
        }
    }

    /// The eigenvalues in ascending order.
    pub fn run(mut self, a: MatRef<T>, is_lower: bool, vectors: Option<MatMut<T>>) -> Result<Vec<f64>, Info> {
        // The upper triangle is reduced from its last column, so its reflectors are those of the reversed matrix.
        self.a.load(if is_lower { a } else { a.reverse_rows_and_cols() });
        for index in 0..self.a.rows {
            let start = line_start::<T>(index);
            self.a.column(index)[..start].fill(T::zero());
            (start..index).for_each(|row| self.a.column(index)[row] = self.a.column(row)[index].conj());
            self.a.column(index)[index] = T::real(self.a.column(index)[index].re());
        }
        let factor = self.a.scale_into_range().ok_or(Info::NO_CONVERGENCE)?;
        let mut t = self.reduction.tridiagonalize(&mut self.a, self.taus);
        if !is_lower {
            t.diagonal.reverse();
            t.off_diagonal.reverse();
        }
        let Some(to) = vectors else {
            return Ok(bisection::eigenvalues(&t, 0, T::PRECISION).iter().map(|value| value / factor).collect());
        };
        self.real[0].set_identity();
        let values = divide::eigenpairs(t, self.real.each_mut().map(Padded::view_mut))?;
        let order = sorted(&values, 1.0);
        gather(&mut self.vectors, self.real[0].view(), &order);
        if !is_lower {
            (0..order.len()).for_each(|index| self.vectors.column(index)[..order.len()].reverse());
        }
        self.householder.multiply(self.a.view().get(1.., ..), self.taus, &mut self.vectors);
        copy(if is_lower { to } else { to.reverse_rows_mut() }, self.vectors.view());
        Ok(order.iter().map(|index| values[*index] / factor).collect())
    }
}

/// A wide matrix is its adjoint's problem, with the sides exchanged.
pub(crate) struct Svd<'a, T: Element> {
    tall: Padded<'a, T>,
    /// R and the `tau`s of Q, if the matrix is so tall that a QR factorization comes first.
    square: Option<(Padded<'a, T>, &'a mut [T])>,
    right: Padded<'a, T>,
    taus: [&'a mut [T]; 2],
    reduction: Reduction<'a, T>,
    real: [Padded<'a, T::Real>; 4],
    short_side: Padded<'a, T>,
    long_side: Padded<'a, T>,
    householder: Householder<'a, T>,
}

impl<'a, T: Element> Svd<'a, T> {
    /// The long side has `long_vectors` vectors, which may be none.
    pub fn new(arena: &mut Arena<'a>, [rows, columns]: [usize; 2], long_vectors: usize) -> Self {
        let (long, short) = (rows.max(columns), rows.min(columns));
        let (vectors, has_qr) = (short.min(long_vectors), long >= SvdMethod::Gesdd.qr_threshold(short, T::IS_COMPLEX));
        Self {
            tall: arena.matrix(long, short),
            square: has_qr.then(|| (arena.matrix(short, short), arena.take(short))),
            right: arena.matrix(short, short),
            taus: [arena.take(short), arena.take(short.saturating_sub(1))],
            reduction: Reduction::new(arena, if has_qr { short } else { long }),
            real: [(); 4].map(|()| arena.matrix(short, vectors)),
            short_side: arena.matrix(short, vectors),
            long_side: arena.matrix(long, long_vectors),
            householder: if vectors == 0 { Householder::for_factoring } else { Householder::new }(arena, long, short),
        }
    }

    /// The singular values in descending order. `vectors` are `u` and `v`, of `a = u diag(values) vᴴ`.
    pub fn run(mut self, a: MatRef<T>, vectors: Option<[MatMut<T>; 2]>) -> Result<Vec<f64>, Info> {
        let (is_wide, short) = (a.nrows() < a.ncols(), self.tall.columns);
        load_oriented(&mut self.tall, a, is_wide);
        let factor = self.tall.scale_into_range().ok_or(Info::NOT_FINITE)?;
        let is_adjoint = is_wide && self.square.is_none();
        let reduced = match &mut self.square {
            Some((square, taus)) => {
                self.householder.factor(&mut self.tall, taus);
                load_oriented(square, self.tall.view().get(..short, ..), is_wide);
                for index in 0..short {
                    square.column(index)[if is_wide { 0..index } else { index + 1..short }].fill(T::zero());
                }
                square
            }
            None => &mut self.tall,
        };
        let b = self.reduction.bidiagonalize(reduced, &mut self.right, self.taus.each_mut().map(|it| &mut **it));
        let Some([u, v]) = vectors else {
            return Ok(bisection::singular_values(&b, T::PRECISION).iter().map(|value| value / factor).collect());
        };

        let side = if is_adjoint { Triangle::Lower } else { Triangle::Upper };
        let values = if short <= LEAF_SIZE {
            let svd = b.svd(side, true, SvdMethod::Gesdd, T::PRECISION)?;
            self.real.iter_mut().zip([svd.v, svd.u]).for_each(|(to, vectors)| divide::store(to.view_mut(), &vectors));
            svd.values
        } else {
            self.real[..2].iter_mut().for_each(Padded::set_identity);
            divide::svd(b, side, self.real.each_mut().map(Padded::view_mut))?
        };
        let order = sorted(&values, -1.0);

        let reduced = self.square.as_ref().map_or(&self.tall, |square| &square.0);
        let reflectors = [(reduced.view(), &*self.taus[0]), (self.right.view().get(1.., ..), &*self.taus[1])];
        for (to, real, is_left) in [(u, &self.real[1], true), (v, &self.real[0], false)] {
            let ((stored, taus), is_long) = (reflectors[usize::from(is_left == is_adjoint)], is_left != is_wide);
            let outer = self.square.as_ref().filter(|_| is_long);
            let inner = if is_long && outer.is_none() { &mut self.long_side } else { &mut self.short_side };
            gather(inner, real.view(), &order);
            self.householder.multiply(stored, taus, inner);
            if let Some((_, taus)) = outer {
                self.long_side.set_identity();
                copy(self.long_side.view_mut().get_mut(..short, ..short), self.short_side.view());
                self.householder.multiply(self.tall.view(), taus, &mut self.long_side);
            }
            copy(to, if is_long { self.long_side.view() } else { self.short_side.view() });
        }
        Ok(order.iter().map(|index| values[*index] / factor).collect())
    }
}

fn load_oriented<T: Element>(to: &mut Padded<T>, from: MatRef<T>, is_adjoint: bool) {
    to.load(if is_adjoint { from.transpose() } else { from });
    if is_adjoint {
        conjugate(to.elements);
    }
}

pub(crate) fn conjugate<T: Element>(elements: &mut [T]) {
    elements.iter_mut().for_each(|element| *element = element.conj());
}

/// The indices of the values, ascending if `direction` is positive. A selection sort leaves equal values in LAPACK's order.
fn sorted(values: &[f64], direction: f64) -> Vec<usize> {
    let mut keys = Vec::from_iter(values.iter().map(|value| value * direction).enumerate());
    for place in 0..keys.len() {
        let least =
            (place..keys.len()).map(|at| (at, keys[at].1)).reduce(|least, it| if it.1 < least.1 { it } else { least });
        keys.swap(place, least.map_or(place, |least| least.0));
    }
    keys.into_iter().map(|key| key.0).collect()
}

/// The identity, with these columns of `real` in its top left corner.
fn gather<T: Element>(to: &mut Padded<T>, real: MatRef<T::Real>, order: &[usize]) {
    to.set_identity();
    for (place, index) in order.iter().enumerate() {
        to.column(place).iter_mut().zip(column(real, *index)).for_each(|(to, from)| *to = T::real(from.re()));
    }
}
