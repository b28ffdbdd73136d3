//! Small matrices as straight-line code. Each entry is a tensor with an element for each matrix of the batch.

use std::iter::zip;
use std::ops::Range;

use hlo_ir::Elementwise::{Maximum, Sqrt};

use super::steps::{
    COLUMNS, Diagonal, ROWS, Reflector, Triangle, l1_norm, largest_part, multiplier, nan, over_real, squared_norm,
};
use crate::expand::array::{Array, Operand};

/// By rows.
type Entries<'a> = Vec<Vec<Array<'a>>>;

fn part(matrices: Array, axis: usize, position: i64) -> Array {
    matrices.slice([(axis, position..position + 1)])
}

fn entries(a: Array) -> Entries {
    let entry = |i: i64, j: i64| a.slice([(ROWS, i..i + 1), (COLUMNS, j..j + 1)]);
    (0..a.dim(ROWS)).map(|i| (0..a.dim(COLUMNS)).map(|j| entry(i, j)).collect()).collect()
}

/// Some of `pieces` may be scalar constants.
fn joined<'a>(pieces: &[Array<'a>], batch: i64) -> Array<'a> {
    Array::concatenate(&Vec::from_iter(pieces.iter().map(|piece| piece.expand(&[batch, 1, 1]))), COLUMNS)
}

fn matrices<'a>(entries: &Entries<'a>, like: Array) -> Array<'a> {
    joined(&entries.concat(), like.dim(0)).reshape(like.ty().shape())
}

/// The position of the first that holds, from 1, or else 0.
fn first_of<'a>(failures: &[Array<'a>]) -> Array<'a> {
    let none = failures[0].writer.index(0);
    failures.iter().enumerate().rfold(none, |info, (step, has_failed)| info.unless(*has_failed, step as i64 + 1))
}

/// The lower factor and `info`, with the conventions of `potrf` or else of `stablehlo.cholesky`.
pub(super) fn potrf<'a>(a: Array<'a>, is_potrf: bool) -> [Array<'a>; 2] {
    let (mut l, mut failures) = (entries(a), Vec::new());
    for j in 0..l.len() {
        for i in j..l.len() {
            l[i][j] = (0..j).fold(l[i][j], |rest, k| rest.minus_product(l[j][k].conj(), l[i][k]));
        }
        failures.push(l[j][j].real().le(0));
        let root = l[j][j].real().apply(Sqrt);
        l[j][j] = root.convert(a.element());
        l[j + 1..].iter_mut().for_each(|row| row[j] = over_real(row[j], root));
    }
    if !is_potrf {
        // A failure at any step reaches the last.
        let has_failed = !l[l.len() - 1][l.len() - 1].real().gt(0);
        for (i, row) in l.iter_mut().enumerate() {
            row[i + 1..].fill(0.beside(a));
            row.iter_mut().for_each(|entry| *entry = entry.unless(has_failed, nan(a)));
        }
    }
    [matrices(&l, a), first_of(&failures)]
}

/// Whole rows of `b` are vectors.
pub(super) fn trsm<'a>(a: Array<'a>, b: Array<'a>, triangle: Triangle, diagonal: Diagonal) -> Array<'a> {
    let a = entries(a);
    let order =
        Vec::from_iter((0..a.len()).map(|step| if triangle == Triangle::Lower { step } else { a.len() - 1 - step }));
    let mut x = Vec::from_iter((0..b.dim(ROWS)).map(|i| part(b, ROWS, i)));
    for (step, &i) in order.iter().enumerate() {
        let rest = order[..step].iter().fold(x[i], |rest, &k| rest.minus_product(a[i][k], x[k]));
        x[i] = if diagonal == Diagonal::Unit { rest } else { rest / a[i][i] };
    }
    Array::concatenate(&x, ROWS)
}

pub(super) fn getrf(a: Array) -> [Array; 3] {
    let (mut lu, mut pivots, mut failures) = (entries(a), Vec::new(), Vec::new());
    let (m, n) = (lu.len(), lu[0].len());
    for k in 0..m.min(n) {
        let (mut chosen, mut largest) = (a.writer.index(k as i64 + 1), l1_norm(lu[k][k]));
        for (row, number) in lu[k + 1..].iter().zip(k as i64 + 2..) {
            let is_larger = l1_norm(row[k]).gt(largest);
            (chosen, largest) = (chosen.unless(is_larger, number), largest.unless(is_larger, l1_norm(row[k])));
        }
        let old = lu[k].clone();
        for i in k + 1..m {
            let is_chosen = chosen.eq(i as i64 + 1);
            let swapped =
                |own: &[_], other: &[_]| zip(own, other).map(|(a, b)| Array::unless(*a, is_chosen, *b)).collect();
            (lu[k], lu[i]) = (swapped(&lu[k], &lu[i]), swapped(&lu[i], &old));
        }
        for i in k + 1..m {
            lu[i][k] = multiplier(lu[i][k], lu[k][k]);
            (k + 1..n).for_each(|j| lu[i][j] = lu[i][j].minus_product(lu[i][k], lu[k][j]));
        }
        pivots.push(chosen);
        failures.push(lu[k][k].eq(0));
    }
    [matrices(&lu, a), joined(&pivots, a.dim(0)), first_of(&failures)]
}

/// Applies `I - tau v vᴴ` to `columns` of `rows`. `v` is 1 and then `tail`.
fn reflect<'a>(rows: &mut [Vec<Array<'a>>], columns: Range<usize>, tau: Array<'a>, tail: &[Array<'a>]) {
    for j in columns {
        let image =
            tau * tail.iter().zip(&rows[1..]).fold(rows[0][j], |sum, (v, row)| sum.plus_product(v.conj(), row[j]));
        rows[0][j] = rows[0][j] - image;
        tail.iter().zip(&mut rows[1..]).for_each(|(v, row)| row[j] = row[j].minus_product(*v, image));
    }
}

pub(super) fn geqrf(a: Array) -> [Array; 2] {
    let (mut qr, mut taus, zero) = (entries(a), Vec::new(), 0.beside(a.real()));
    let (m, n) = (qr.len(), qr[0].len());
    for k in 0..m.min(n) {
        let below = || qr[k + 1..].iter().map(|row| row[k]);
        let largest = below().map(largest_part).reduce(|a, b| a.with(Maximum, b)).unwrap_or(zero);
        let squares = |scale| below().map(|x| squared_norm(over_real(x, scale))).reduce(|a, b| a + b).unwrap_or(zero);
        let reflector = Reflector::new(qr[k][k], largest, squares);
        let tail = Vec::from_iter(below().map(|x| reflector.vector(x)));
        reflect(&mut qr[k..], k + 1..n, reflector.tau.conj(), &tail);
        qr[k..].iter_mut().zip([reflector.beta].into_iter().chain(tail)).for_each(|(row, entry)| row[k] = entry);
        taus.push(reflector.tau);
    }
    [matrices(&qr, a), joined(&taus, a.dim(0))]
}

pub(super) fn ungqr<'a>(factors: Array<'a>, taus: Array<'a>) -> Array<'a> {
    let (stored, n) = (entries(factors), factors.dim(COLUMNS) as usize);
    let row = |i: usize| Vec::from_iter((0..n).map(|j| i64::from(i == j).beside(factors)));
    let mut q = Vec::from_iter((0..stored.len()).map(row));
    for k in (0..taus.dim(COLUMNS) as usize).rev() {
        let (tau, tail) = (part(taus, COLUMNS, k as i64), Vec::from_iter(stored[k + 1..].iter().map(|row| row[k])));
        reflect(&mut q[k..], k + 1..n, tau, &tail);
        // The column was that of the identity.
        q[k][k] = q[k][k] - tau;
        q[k + 1..].iter_mut().zip(tail).for_each(|(row, v)| row[k] = -tau * v);
    }
    matrices(&q, factors)
}
