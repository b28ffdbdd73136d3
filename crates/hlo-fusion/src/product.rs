//! A dot or a convolution, seen as a batch of matrix products.

use hlo_index::{Expr, delinearize, linearize};
use hlo_ir::{Function, Op, OpKind, Value};

use crate::Contraction;
use crate::contraction::place;
use crate::reads::{Index, Read};

/// Neighbouring columns are always neighbours in the result.
#[derive(Clone, Debug)]
pub struct Product {
    pub op: Op,
    pub batches: i64,
    pub rows: i64,
    pub columns: i64,
    /// How many terms make one element.
    pub depth: i64,
    /// A factor may jump in memory after each run of this many columns, as an image does at the end of a line.
    pub column_run: i64,
    /// Whether the op's second operand gives the rows, as the weights do when features are not the last axis.
    is_swapped: bool,
    /// Whether the result is laid out by row and then by batch, as the groups of a convolution may be.
    is_batch_inner: bool,
    result_shape: Vec<i64>,
    /// Each axis of a term with its size, from the slowest to the fastest.
    term_axes: Vec<(usize, i64)>,
}

/// A factor: the left one has a line for each row, and the right one for each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Product {
    /// `None` for any other op, and where there is nothing to multiply.
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let contraction = Contraction::of(function, op).filter(Contraction::is_dot)?;
        let (shape, depth) = (function.tensor_type(function.result(op)).shape(), contraction.term_count());
        if shape.contains(&0) || depth == 0 {
            return None;
        }
        let size = |axes: &[i64]| axes.iter().product::<i64>();
        let mut term_axes: Vec<(usize, i64)> = contraction.shape.iter().copied().enumerate().collect();
        let (mut is_swapped, mut is_batch_inner) = (false, false);
        let [batches, rows, columns] = match function.kind(op) {
            OpKind::DotGeneral(dot) => {
                let ranks = [0, 1].map(|side| function.tensor_type(function.operands(op)[side]).rank());
                let [left, _] = dot.dot_dimension_numbers.axes(ranks);
                term_axes.sort_by_key(|(axis, _)| left.contracting[*axis]);
                let (batch, free) = shape.split_at(left.batching.len());
                [batch, &free[..left.free.len()], &free[left.free.len()..]].map(size)
            }
            OpKind::Convolution(convolution) => {
                let (axes, groups) =
                    (&convolution.dimension_numbers, convolution.feature_group_count * convolution.batch_group_count);
                term_axes.sort_by_key(|(axis, _)| axes.kernel_axes()[*axis]);
                let feature = axes.output_feature_dimension;
                let (before, each, after) =
                    (size(&shape[..feature]), shape[feature] / groups, size(&shape[feature + 1..]));
                (is_swapped, is_batch_inner) = (after > 1, after == 1);
                if is_swapped { [before * groups, each, after] } else { [groups, before, each] }
            }
            _ => return None,
        };
        let column_run = shape.iter().copied().rfind(|size| *size > 1).filter(|_| is_swapped).unwrap_or(columns);
        let result_shape = shape.to_vec();
        Some(Self {
            op,
            batches,
            rows,
            columns,
            depth,
            column_run,
            is_swapped,
            is_batch_inner,
            result_shape,
            term_axes,
        })
    }

    /// Its multiplications and additions.
    pub fn flops(&self) -> u64 {
        [self.batches, self.rows, self.columns, self.depth]
            .into_iter()
            .fold(2, |count, size| count.saturating_mul(size as u64))
    }

    /// The row-major position of an element in the result.
    pub fn position(&self, batch: &Expr, row: &Expr, column: &Expr) -> Expr {
        let [batch, row, column] = [batch, row, column].map(Expr::clone);
        match self.is_batch_inner {
            true => linearize(&[row, batch, column], &[self.rows, self.batches, self.columns]),
            false => linearize(&[batch, row, column], &[self.batches, self.rows, self.columns]),
        }
    }

    pub fn lines(&self, side: Side) -> i64 {
        if side == Side::Left { self.rows } else { self.columns }
    }

    /// The number of the operand that gives `side`.
    pub fn operand(&self, side: Side) -> usize {
        usize::from((side == Side::Right) != self.is_swapped)
    }

    /// The index of a result element and that of a term, which together read `side` at `line` and `depth`.
    pub fn locate(&self, side: Side, [batch, line, depth]: [&Expr; 3]) -> (Index, Index) {
        let first = Expr::from(0);
        let (row, column) = if side == Side::Left { (line, &first) } else { (&first, line) };
        let (axes, sizes): (Vec<usize>, Vec<i64>) = self.term_axes.iter().copied().unzip();
        let element = delinearize(&self.position(batch, row, column), &self.result_shape);
        (element, place(&[(&axes, &delinearize(depth, &sizes))]))
    }

    /// One read of `side`, as if padding held elements.
    pub(crate) fn read(&self, function: &Function, side: Side, at: [&Expr; 3]) -> (Value, Read) {
        let (contraction, (element, term)) =
            (Contraction::of(function, self.op).expect("a product is one"), self.locate(side, at));
        let (value, index) = contraction.term(&element, &term).swap_remove(self.operand(side));
        (value, Read { index, count: 1.0 })
    }
}
