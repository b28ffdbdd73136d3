//! Reductions to real tridiagonal and bidiagonal form.
//!
//! Each step must read all that is left of the matrix, so these are bound by the cache and not by arithmetic. A step
//! therefore leaves its update to the next, which makes it while it reads.

use hlo_lapack::{Bidiagonal, Tridiagonal};
use hlo_simd::dispatch;
use hlo_threads::Chunks;
use pulp::Simd;

use crate::element::Element;
use crate::reflector::{GROUP, annihilate, reflect_in};
use crate::vector::{add_multiple, add_multiple_in, dot, group, line_start, scale, vectors, vectors_mut};
use crate::workspace::{Arena, Padded, stride};

/// A sweep has this many tasks, which take turns at runs of columns, so that each keeps its columns from step to step.
const TASKS: usize = 8;
const RUN: usize = 16;
/// A smaller sweep is one task.
const PARALLEL_BYTES: usize = 512 << 10;

pub(crate) struct Reduction<'a, T> {
    vectors: [&'a mut [T]; 3],
    /// One for each task of a sweep.
    sums: &'a mut [T],
}

impl<'a, T: Element> Reduction<'a, T> {
    pub fn new(arena: &mut Arena<'a>, rows: usize) -> Self {
        let stride = stride::<T>(rows);
        Self { vectors: [(); 3].map(|()| arena.take(stride)), sums: arena.take(stride.saturating_mul(TASKS)) }
    }

    /// Reads the lower triangle and the whole of the blocks on the diagonal, whose side is a cache line. Leaves the
    /// reflectors below the subdiagonal.
    pub fn tridiagonalize(&mut self, a: &mut Padded<T>, taus: &mut [T]) -> Tridiagonal {
        let (order, [v, w, next]) = (a.rows, &mut self.vectors);
        let (mut v, mut next) = (&mut **v, &mut **next);
        v.fill(T::zero());
        w.fill(T::zero());
        // The update that is pending is `a -= v wᴴ + w vᴴ`.
        for step in 0..order {
            let (start, column) = (line_start::<T>(step), a.column(step));
            add_multiple(&mut column[start..], -w[step].conj(), &v[start..]);
            add_multiple(&mut column[start..], -v[step].conj(), &w[start..]);
            let Some(tau) = taus.get_mut(step) else { break };
            *tau = annihilate(column, step + 1, next);
            let (start, left, vectors) = (line_start::<T>(step + 1), order - step, [&*v, &**w, &*next]);
            let work =
                |columns: &mut [T], first, sum: &mut [T]| dispatch!(update_hermitian(columns, first, vectors, sum));
            sweep(a, step + 1, left * left / 2, start, self.sums, &work);
            w[start..].copy_from_slice(&self.sums[start..a.stride]);
            w[start..=step].fill(T::zero());
            let (w, u) = (&mut w[start..], &next[start..]);
            scale(w, *tau);
            add_multiple(w, *tau * dot(w, u) * T::real(-0.5), u);
            std::mem::swap(&mut v, &mut next);
        }
        let band = |offset: usize| (offset..order).map(|row| a.view()[(row, row - offset)].re()).collect();
        Tridiagonal { diagonal: band(0), off_diagonal: band(1) }
    }

    /// Of a matrix that is not wide. Leaves the left reflectors below its diagonal, and the right ones below the
    /// subdiagonal of `right`.
    pub fn bidiagonalize(&mut self, a: &mut Padded<T>, right: &mut Padded<T>, taus: [&mut [T]; 2]) -> Bidiagonal {
        let ([v, w, u], [left_taus, right_taus]) = (&mut self.vectors, taus);
        let (v, w, u) = (&mut v[..a.stride], &mut w[..a.stride], &mut u[..right.stride]);
        let Padded { rows, columns, .. } = *a;
        w.fill(T::zero());
        u.fill(T::zero());
        right.elements.fill(T::zero());
        // The update that is pending is `a -= w uᴴ`.
        for step in 0..columns {
            let (start, size) = (line_start::<T>(step), (rows - step) * (columns - step));
            add_multiple(&mut a.column(step)[start..], -u[step].conj(), &w[start..]);
            let tau = annihilate(a.column(step), step, v);
            left_taus[step] = tau;
            let Some(right_tau) = right_taus.get_mut(step) else { break };
            let work = |columns: &mut [T], first, _: &mut [T]| {
                dispatch!(update_and_reflect(columns, step, [w, &u[first..], v], tau.conj()));
            };
            sweep(a, step + 1, size, v.len(), self.sums, &work);
            let row = right.column(step);
            (step + 1..columns).for_each(|column| row[column] = a.column(column)[step].conj());
            *right_tau = annihilate(row, step + 1, u);
            let work = |columns: &mut [T], first, sum: &mut [T]| dispatch!(combine(columns, start, &u[first..], sum));
            sweep(a, step + 1, size, start, self.sums, &work);
            w[start..].copy_from_slice(&self.sums[start..a.stride]);
            scale(&mut w[start..], *right_tau);
        }
        let band = |a: &Padded<T>, offset| (offset..columns).map(|row| a.view()[(row, row - offset)].re()).collect();
        Bidiagonal { diagonal: band(a, 0), off_diagonal: band(right, 1) }
    }
}

/// Takes some columns, the index of the first, and a sum to add to.
type Work<'a, T> = dyn Fn(&mut [T], usize, &mut [T]) + Sync + 'a;

/// Runs `work` on the columns from `first` on, which have `size` elements in use. The total is at the start of `sums`,
/// from the row `start` on.
fn sweep<T: Element>(a: &mut Padded<T>, first: usize, size: usize, start: usize, sums: &mut [T], work: &Work<T>) {
    let (stride, runs) = (a.stride, a.columns.div_ceil(RUN));
    if size * size_of::<T>() < PARALLEL_BYTES {
        sums[start..stride].fill(T::zero());
        return work(&mut a.elements[first * stride..], first, &mut sums[..stride]);
    }
    let (columns, own_sums) = (Chunks::new(a.elements, RUN * stride), Chunks::new(sums, stride));
    hlo_threads::for_each(TASKS, |task| {
        // SAFETY: each task has a sum and runs of its own.
        let sum = unsafe { own_sums.get_mut(task) };
        sum[start..].fill(T::zero());
        for run in (first / RUN..runs).filter(|run| run % TASKS == task) {
            let first = first.max(run * RUN);
            // SAFETY: as above.
            work(&mut unsafe { columns.get_mut(run) }[first % RUN * stride..], first, sum);
        }
    });
    let (total, others) = sums[..TASKS * stride].split_at_mut(stride);
    others.chunks(stride).for_each(|other| add_multiple(&mut total[start..], T::one(), &other[start..]));
}

/// `a -= v wᴴ + w vᴴ`, and then `sum += a u`, for some columns of `a` and the rows that mirror them.
#[inline(always)]
fn update_hermitian<S: Simd, T: Element>(
    simd: S,
    mut columns: &mut [T],
    mut first: usize,
    vwu: [&[T]; 3],
    sum: &mut [T],
) {
    while !columns.is_empty() {
        // The columns of a group have the same block on the diagonal.
        let count = if first.is_multiple_of(GROUP) && columns.len() >= GROUP * sum.len() { GROUP } else { 1 };
        let some;
        (some, columns) = columns.split_at_mut(count * sum.len());
        match count {
            1 => update_hermitian_group::<1, S, T>(simd, some, first, vwu, sum),
            _ => update_hermitian_group::<GROUP, S, T>(simd, some, first, vwu, sum),
        }
        first += count;
    }
}

#[inline(always)]
fn update_hermitian_group<const N: usize, S: Simd, T: Element>(
    simd: S,
    columns: &mut [T],
    first: usize,
    [v, w, u]: [&[T]; 3],
    sum: &mut [T],
) {
    let (start, zero) = (line_start::<T>(first), T::splat(simd, T::zero()));
    let (mut factors, mut mirrored) = ([[zero; 3]; N], [zero; N]);
    for (factors, column) in factors.iter_mut().zip(first..) {
        *factors = [T::splat(simd, -w[column].conj()), T::splat(simd, -v[column].conj()), T::splat(simd, u[column])];
    }
    let sums = vectors_mut(simd, &mut sum[start..]);
    let (len, on_diagonal) = (sums.len(), hlo_simd::LINE_BYTES / size_of::<T::Vector<S>>());
    let (v, w) = (&vectors(simd, &v[start..])[..len], &vectors(simd, &w[start..])[..len]);
    let (u, columns) = (&vectors(simd, &u[start..])[..len], group::<N, S, T>(simd, columns, start, len));
    for place in 0..len {
        let (v, w, mut sum) = (v[place], w[place], sums[place]);
        let u = if place < on_diagonal { zero } else { u[place] };
        for index in 0..N {
            let [of_v, of_w, of_a] = factors[index];
            let a = T::mul_add(simd, of_v, v, T::mul_add(simd, of_w, w, columns[index][place]));
            columns[index][place] = a;
            sum = T::mul_add(simd, of_a, a, sum);
            mirrored[index] = T::conj_mul_add(simd, a, u, mirrored[index]);
        }
        sums[place] = sum;
    }
    for (sum, mirrored) in sum[first..].iter_mut().zip(mirrored) {
        *sum += T::sum(simd, mirrored);
    }
}

/// `a -= w uᴴ`, and then a reflection from the row `first` on, while the columns are in L1.
#[inline(always)]
fn update_and_reflect<S: Simd, T: Element>(simd: S, columns: &mut [T], first: usize, [w, u, v]: [&[T]; 3], tau: T) {
    let start = line_start::<T>(first);
    for (some, u) in columns.chunks_mut(GROUP * v.len()).zip(u.chunks(GROUP)) {
        for (column, u) in some.chunks_mut(v.len()).zip(u) {
            add_multiple_in(simd, &mut column[start..], -u.conj(), &w[start..]);
        }
        reflect_in(simd, some, first, v, tau);
    }
}

/// `sum += a u`, from the row `start` on.
#[inline(always)]
fn combine<S: Simd, T: Element>(simd: S, mut columns: &mut [T], start: usize, mut u: &[T], sum: &mut [T]) {
    while let Some(some) = columns.split_off_mut(..GROUP * sum.len()) {
        let sums = vectors_mut(simd, &mut sum[start..]);
        let (some, factors) = (group::<GROUP, S, T>(simd, some, start, sums.len()), &u[..GROUP]);
        for (place, sum) in sums.iter_mut().enumerate() {
            for (column, factor) in some.iter().zip(factors) {
                *sum = T::mul_add(simd, T::splat(simd, *factor), column[place], *sum);
            }
        }
        u = &u[GROUP..];
    }
    for (column, factor) in columns.chunks(sum.len()).zip(u) {
        add_multiple_in(simd, &mut sum[start..], *factor, &column[start..]);
    }
}
