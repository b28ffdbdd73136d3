//! Each routine on the buffers of one matrix, with LAPACK's conventions for its results.

use bytemuck::{cast_slice, cast_slice_mut};
use faer::{Conj, MatMut, MatRef};
use hlo_ir::Routine;
use hlo_ir::ops::{Transposition, TriangularSolve};
use hlo_lapack::Info;
use num_complex::ComplexFloat;

use crate::element::Element;
use crate::lu::Lu;
use crate::matrix::copy;
use crate::qr::Householder;
use crate::spectral::{Eigh, Svd, conjugate};
use crate::triangular::Triangular;
use crate::workspace::{Arena, Padded};
use crate::{cholesky, tridiagonal_solve};

/// What is done to each matrix of a batch.
pub(crate) struct Problem {
    pub routine: Routine,
    pub rows: usize,
    pub columns: usize,
}

impl Problem {
    pub fn workspace_bytes<T: Element>(&self) -> usize {
        match self.routine {
            _ if self.is_empty() => 0,
            Routine::Cholesky { .. } | Routine::Potrf { .. } | Routine::Trsm(_) | Routine::Gtsv => 0,
            Routine::Getrf => Arena::measure(|arena| Lu::<T>::new(arena, self.rows, self.columns)),
            Routine::Geqrf | Routine::Ungqr { .. } => Arena::measure(|arena| self.qr::<T>(arena)),
            Routine::Heevd { has_vectors, .. } => Arena::measure(|arena| Eigh::<T>::new(arena, self.rows, has_vectors)),
            Routine::Gesdd { .. } => Arena::measure(|arena| self.svd::<T>(arena)),
        }
    }

    /// A tridiagonal matrix is factored even for no right-hand side.
    fn is_empty(&self) -> bool {
        self.rows == 0 || (self.columns == 0 && !matches!(self.routine, Routine::Gtsv))
    }

    fn qr<'a, T: Element>(&self, arena: &mut Arena<'a>) -> (Padded<'a, T>, Householder<'a, T>) {
        let Self { rows, columns, .. } = *self;
        let householder = match self.routine {
            Routine::Ungqr { reflectors } => Householder::new(arena, rows, reflectors as usize),
            _ => Householder::for_factoring(arena, rows, rows.min(columns)),
        };
        (arena.matrix(rows, columns), householder)
    }

    fn svd<'a, T: Element>(&self, arena: &mut Arena<'a>) -> Svd<'a, T> {
        let long_vectors = match self.routine {
            Routine::Gesdd { has_vectors: true, u_columns, vt_rows } => u_columns.max(vt_rows) as usize,
            _ => 0,
        };
        Svd::new(arena, [self.rows, self.columns], long_vectors)
    }

    pub fn run<T: Element>(&self, operands: &[&[u8]], results: &mut [&mut [u8]], workspace: &mut [u8]) {
        let (rows, columns, arena) = (self.rows, self.columns, &mut Arena::new(workspace));
        if self.is_empty() {
            return self.run_empty::<T>(results);
        }
        match (&self.routine, operands, results) {
            (&Routine::Cholesky { lower }, [a], [factor]) => {
                let factor = cast_slice_mut::<_, T>(factor);
                let failure = potrf(cast_slice(a), factor, rows, lower);
                for (index, row) in factor.chunks_mut(rows).enumerate() {
                    row[if lower { index + 1..rows } else { 0..index }].fill(T::zero());
                }
                if failure.is_some() || factor[factor.len() - 1].wide().is_nan() {
                    factor.fill(T::nan());
                }
            }
            (&Routine::Potrf { lower }, [a], [factor, info]) => {
                let (a, factor) = (cast_slice::<_, T>(a), cast_slice_mut(factor));
                set_info(info, potrf(a, factor, rows, lower).map(Info::at));
                for (index, (to, from)) in factor.chunks_mut(rows).zip(a.chunks(rows)).enumerate() {
                    let [before, after] =
                        [index.saturating_sub(cholesky::BLOCK)..index, index + 1..rows.min(index + cholesky::BLOCK)];
                    let written = if lower { after } else { before };
                    to[written.clone()].copy_from_slice(&from[written]);
                }
            }
            (Routine::Trsm(op), [a, b], [x]) => {
                hlo_threads::copy(x, b);
                trsm::<T>(op, matrix(a, if op.left_side { rows } else { columns }), matrix_mut(x, rows));
            }
            (Routine::Getrf, [a], [factors, pivots, info]) => {
                let pivots = cast_slice_mut(pivots);
                hlo_threads::copy(factors, a);
                Lu::<T>::new(arena, rows, columns).factor(matrix_mut(factors, rows), pivots);
                pivots.iter_mut().for_each(|pivot| *pivot += 1);
                let mut diagonal = cast_slice::<_, T>(factors).iter().step_by(columns + 1).take(pivots.len());
                set_info(info, diagonal.position(T::is_zero).map(Info::at));
            }
            (Routine::Geqrf, [a], [factors, taus]) => {
                let (mut work, mut householder) = self.qr::<T>(arena);
                work.load(matrix(a, rows));
                householder.factor(&mut work, cast_slice_mut(taus));
                copy(matrix_mut(factors, rows), work.view());
            }
            (Routine::Ungqr { .. }, [factors, taus], [q]) => {
                let (mut work, mut householder) = self.qr::<T>(arena);
                householder.expand(matrix(factors, rows), elements(taus), &mut work);
                copy(matrix_mut(q, rows), work.view());
            }
            (&Routine::Heevd { lower, has_vectors }, [a], [vectors, values, info]) => {
                let wanted = has_vectors.then(|| matrix_mut(vectors, rows));
                let found = Eigh::<T>::new(arena, rows, has_vectors).run(matrix(a, rows), lower, wanted);
                set_spectrum::<T>(found, values, &mut [vectors], has_vectors, info);
            }
            (&Routine::Gesdd { has_vectors, vt_rows, .. }, [a], [unspecified, values, u, vt, info]) => {
                let wanted =
                    has_vectors.then(|| [matrix_mut(u, rows), matrix_mut(vt, vt_rows as usize).transpose_mut()]);
                let found = self.svd::<T>(arena).run(matrix(a, rows), wanted);
                conjugate::<T>(cast_slice_mut(vt));
                unspecified.fill(0);
                set_spectrum::<T>(found, values, &mut [u, vt], has_vectors, info);
            }
            (Routine::Gtsv, _, [system @ .., info]) => {
                system.iter_mut().zip(operands).for_each(|(to, from)| to.copy_from_slice(from));
                let [below, diagonal, above, x] = system else { unreachable!("a system has three bands") };
                let [below, diagonal, above] = [below, diagonal, above].map(|band| cast_slice_mut::<_, T>(band));
                let x = if x.is_empty() { &mut [] } else { cast_slice_mut(x) };
                set_info(
                    info,
                    tridiagonal_solve::solve([&mut below[1..], diagonal, &mut above[..rows - 1]], x).map(Info::at),
                );
            }
            _ => unreachable!("the buffers are those of the routine"),
        }
    }

    /// Only `info` has an element, and the full singular vectors of the side that is not empty.
    fn run_empty<T: Element>(&self, results: &mut [&mut [u8]]) {
        results.iter_mut().for_each(|result| result.fill(0));
        if let Routine::Gesdd { has_vectors: true, .. } = self.routine {
            for vectors in results[2..4].iter_mut().filter(|vectors| !vectors.is_empty()) {
                let diagonal = cast_slice_mut::<_, T>(vectors).iter_mut().step_by(self.rows.max(self.columns) + 1);
                diagonal.for_each(|entry| *entry = T::one());
            }
        }
    }
}

/// An empty buffer need not be aligned.
fn elements<T: Element>(bytes: &[u8]) -> &[T] {
    if bytes.is_empty() { &[] } else { cast_slice(bytes) }
}

fn matrix<T: Element>(bytes: &[u8], rows: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(cast_slice(bytes), rows, bytes.len() / size_of::<T>() / rows)
}

fn matrix_mut<T: Element>(bytes: &mut [u8], rows: usize) -> MatMut<'_, T> {
    let columns = bytes.len() / size_of::<T>() / rows;
    MatMut::from_row_major_slice_mut(cast_slice_mut(bytes), rows, columns)
}

fn set_info(info: &mut [u8], failure: Option<Info>) {
    info.copy_from_slice(&failure.map_or(0, |info| info.0).to_ne_bytes());
}

/// A failure makes everything NaN, and vectors that are not wanted are zero.
fn set_spectrum<T: Element>(
    found: Result<Vec<f64>, Info>,
    values: &mut [u8],
    vectors: &mut [&mut [u8]],
    has_vectors: bool,
    info: &mut [u8],
) {
    let values = cast_slice_mut::<_, T::Real>(values);
    match &found {
        Ok(found) => {
            values.iter_mut().zip(found).for_each(|(value, found)| *value = Element::real(*found));
            vectors.iter_mut().filter(|_| !has_vectors).for_each(|vectors| vectors.fill(0));
        }
        Err(_) => {
            values.fill(Element::nan());
            vectors.iter_mut().for_each(|vectors| cast_slice_mut(vectors).fill(T::nan()));
        }
    }
    set_info(info, found.err());
}

/// The factor of the upper triangle is the transpose of that of the transpose.
fn potrf<T: Element>(a: &[T], factor: &mut [T], order: usize, is_lower: bool) -> Option<usize> {
    hlo_threads::copy(factor, a);
    let factor = MatMut::from_row_major_slice_mut(factor, order, order);
    cholesky::factor(if is_lower { factor } else { factor.transpose_mut() })
}

/// `x a = b` is `aᵀ xᵀ = bᵀ`.
fn trsm<T: Element>(op: &TriangularSolve, a: MatRef<T>, b: MatMut<T>) {
    let is_transposed = (op.transpose_a != Transposition::None) == op.left_side;
    let conj = if op.transpose_a == Transposition::Adjoint { Conj::Yes } else { Conj::No };
    let matrix = (if is_transposed { a.transpose() } else { a }, conj);
    let a = Triangular { matrix, is_lower: op.lower != is_transposed, has_unit_diagonal: op.unit_diagonal };
    a.solve(if op.left_side { b } else { b.transpose_mut() });
}
