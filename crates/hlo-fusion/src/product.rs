//! A dot or a convolution, seen as a batch of matrix products.

use hlo_index::{Expr, delinearize, linearize, reshape};
use hlo_ir::{Function, Op, OpKind};

use crate::Contraction;
use crate::window::place;

#[derive(Clone, Debug)]
pub struct Product {
    pub op: Op,
    pub size: Extents,
    /// The operand that gives the rows.
    left: usize,
    result_shape: Vec<i64>,
    /// The result's axes, with a convolution's features split by group. Each has the only operand that varies along it,
    /// if it is not a batch axis.
    axes: Vec<(Option<usize>, i64)>,
    /// Each axis of a term with its size, from the slowest to the fastest.
    term_axes: Vec<(usize, i64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extents {
    pub batches: i64,
    pub rows: i64,
    pub columns: i64,
    /// K: how many terms make one element.
    pub depth: i64,
}

/// A factor: the left one has a line for each row, and the right one for each column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

impl Extents {
    pub fn lines(self, side: Side) -> i64 {
        if side == Side::Left { self.rows } else { self.columns }
    }

    /// Of the result.
    pub fn elements(self) -> i64 {
        self.batches * self.rows * self.columns
    }
}

impl Product {
    /// `None` for any other op, and where there is nothing to multiply.
    pub fn of(function: &Function, op: Op) -> Option<Self> {
        let contraction = Contraction::of(function, op).filter(Contraction::is_dot)?;
        let (shape, depth) = (function.tensor_type(function.result(op)).shape(), contraction.term_count());
        if shape.contains(&0) || depth == 0 {
            return None;
        }
        let mut term_axes: Vec<(usize, i64)> = contraction.shape.iter().copied().enumerate().collect();
        let mut axes: Vec<_> = shape.iter().map(|size| (Some(0), *size)).collect();
        let mut is_swapped = false;
        match function.kind(op) {
            OpKind::DotGeneral(dot) => {
                let ranks = [0, 1].map(|side| function.tensor_type(function.operands(op)[side]).rank());
                let [left, _] = dot.dot_dimension_numbers.axes(ranks);
                term_axes.sort_by_key(|(axis, _)| left.contracting[*axis]);
                axes[..left.batching.len()].iter_mut().for_each(|axis| axis.0 = None);
                axes[left.batching.len() + left.free.len()..].iter_mut().for_each(|axis| axis.0 = Some(1));
            }
            OpKind::Convolution(convolution) => {
                let (numbers, groups) =
                    (&convolution.dimension_numbers, convolution.feature_group_count * convolution.batch_group_count);
                term_axes.sort_by_key(|(axis, _)| numbers.kernel_axes()[*axis]);
                let feature = numbers.output_feature_dimension;
                axes.splice(feature..=feature, [(None, groups), (Some(1), shape[feature] / groups)]);
                is_swapped = shape[feature + 1..].iter().any(|size| *size > 1);
            }
            _ => return None,
        }
        let count = |operand| axes.iter().filter(|axis| axis.0 == operand).map(|axis| axis.1).product();
        let size = Extents { batches: count(None), rows: count(Some(0)), columns: count(Some(1)), depth };
        let product = Self { op, size, left: 0, result_shape: shape.to_vec(), axes, term_axes };
        Some(if is_swapped { product.swapped() } else { product })
    }

    /// The same op, with rows for columns.
    pub(crate) fn swapped(&self) -> Self {
        let size = Extents { rows: self.size.columns, columns: self.size.rows, ..self.size };
        Self { size, left: 1 - self.left, ..self.clone() }
    }

    /// Its multiplications and additions.
    pub fn flops(&self) -> u64 {
        (self.size.elements() as u64).saturating_mul(self.size.depth as u64).saturating_mul(2)
    }

    /// The number of the operand that gives `side`.
    pub fn operand(&self, side: Side) -> usize {
        self.left ^ side as usize
    }

    /// The axes that the lines of `side` run over.
    pub(crate) fn line_shape(&self, side: Side) -> Vec<i64> {
        self.shape_of(Some(self.operand(side)))
    }

    pub(crate) fn term_shape(&self) -> Vec<i64> {
        self.term_axes.iter().map(|(_, size)| *size).collect()
    }

    /// The lines of `side` are neighbours in the result in runs of this many.
    pub(crate) fn result_run(&self, side: Side) -> i64 {
        let is_inside = |(operand, size): &&(Option<usize>, i64)| *size == 1 || *operand == Some(self.operand(side));
        self.axes.iter().rev().take_while(is_inside).map(|(_, size)| size).product()
    }

    /// The row-major position of an element in the result.
    pub fn position(&self, batch: &Expr, row: &Expr, column: &Expr) -> Expr {
        let (index, shape) = self.split_index(batch, row, column);
        linearize(&index, &shape)
    }

    /// The index of a result element and that of a term, which together read `side` at `line` and `depth`.
    pub fn locate(&self, side: Side, [batch, line, depth]: [&Expr; 3]) -> (Vec<Expr>, Vec<Expr>) {
        let first = Expr::from(0);
        let (row, column) = if side == Side::Left { (line, &first) } else { (&first, line) };
        let (axes, sizes): (Vec<usize>, Vec<i64>) = self.term_axes.iter().copied().unzip();
        let (index, shape) = self.split_index(batch, row, column);
        (reshape(&index, &shape, &self.result_shape), place(&[(&axes, &delinearize(depth, &sizes))]))
    }

    fn shape_of(&self, operand: Option<usize>) -> Vec<i64> {
        self.axes.iter().filter(|axis| axis.0 == operand).map(|axis| axis.1).collect()
    }

    fn split_index(&self, batch: &Expr, row: &Expr, column: &Expr) -> (Vec<Expr>, Vec<i64>) {
        let mut index = vec![Expr::from(0); self.axes.len()];
        for (operand, position) in [(None, batch), (Some(self.left), row), (Some(1 - self.left), column)] {
            let own = index.iter_mut().zip(&self.axes).filter(|(_, axis)| axis.0 == operand);
            own.zip(delinearize(position, &self.shape_of(operand))).for_each(|((to, _), from)| *to = from);
        }
        (index, self.axes.iter().map(|axis| axis.1).collect())
    }
}
