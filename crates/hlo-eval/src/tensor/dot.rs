//! `dot_general`, as a batch of matrix products in the widest type of its kind.

use hlo_ir::ops::{DotDimensions, product_element};
use hlo_ir::{Literal, Scalar, TensorType};
use rayon::prelude::*;

use super::elementwise::convert;
use super::number::{Arithmetic, Number, add_multiple, narrowed, widened, zeros};
use super::shape::transpose;
use super::storage::splat;
use crate::error::Result;

/// How many rows of the result share one pass over the right matrix.
const ROW_BLOCK: usize = 8;

pub(super) fn dot_general(dims: &DotDimensions, lhs: &Literal, rhs: &Literal, ty: &TensorType) -> Result<Literal> {
    let element = product_element(&[lhs.ty().element(), rhs.ty().element()], ty.element());
    if lhs.is_empty() || rhs.is_empty() {
        return splat(ty, Scalar::zero(ty.element()));
    }
    let [left, right] = dims.axes([lhs.ty().rank(), rhs.ty().rank()]);
    let size = |operand: &Literal, axes: &[usize]| axes.iter().map(|axis| operand.ty().dim(*axis) as usize).product();
    let product = Product {
        lhs: transpose(&convert(lhs, element)?, &[left.batching, &left.free, left.contracting].concat())?,
        rhs: transpose(&convert(rhs, element)?, &[right.batching, right.contracting, &right.free].concat())?,
        rows: size(lhs, &left.free),
        depth: size(lhs, left.contracting),
        columns: size(rhs, &right.free),
        ty: &ty.with_element(element),
    };
    convert(&product.compute_for(element)?, ty.element())
}

/// Matrices of `rows` by `depth` times as many of `depth` by `columns`. None of the three is zero.
struct Product<'a> {
    lhs: Literal,
    rhs: Literal,
    rows: usize,
    depth: usize,
    columns: usize,
    ty: &'a TensorType,
}

impl Arithmetic for Product<'_> {
    fn compute<T: Number>(&self) -> Result<Literal> {
        let Self { rows, depth, columns, ty, .. } = *self;
        let (lhs, rhs, mut sums) = (widened::<T>(&self.lhs)?, widened(&self.rhs)?, zeros(ty)?);
        let operands = lhs.par_chunks(rows * depth).zip(rhs.par_chunks(depth * columns));
        sums.par_chunks_mut(rows * columns).zip(operands).for_each(|(sums, (lhs, rhs))| {
            let blocks = sums.par_chunks_mut(ROW_BLOCK * columns).zip(lhs.par_chunks(ROW_BLOCK * depth));
            blocks.for_each(|(sums, lhs)| self.accumulate(sums, lhs, rhs));
        });
        narrowed(&sums, ty)
    }
}

impl Product<'_> {
    fn accumulate<T: Number>(&self, sums: &mut [T], lhs: &[T], rhs: &[T]) {
        for (step, rhs_row) in rhs.chunks(self.columns).enumerate() {
            for (sum_row, lhs_row) in sums.chunks_mut(self.columns).zip(lhs.chunks(self.depth)) {
                add_multiple(sum_row, lhs_row[step], rhs_row);
            }
        }
    }
}
