//! Seeing identity, triangular and one-hot matrices in comparisons of iotas, and in constants.

use hlo_analysis::uniform_constant;
use hlo_ir::ops::Direction;
use hlo_ir::{Elementwise, Literal, OpKind, Scalar, Value};

use super::labels::Axis;
use super::network::{Factor, Reading};
use crate::rules::Node;

/// Bounds the walk through movements.
const MAX_MOVEMENTS: usize = 8;
/// An iota and its offset stay below this, so that their sum does not wrap in 32 bits.
const MAX_POSITION: i64 = 1 << 30;

impl Reading<'_> {
    /// The factor that is 1 where the predicate `value` equals `holds`.
    pub(super) fn mask(&mut self, value: Value, axes: &[Axis], holds: bool) -> Option<Factor> {
        let (value, axes) = self.unmoved(value, axes);
        let node = Node::making(self.function, value)?;
        let (OpKind::Compare(compare), &[a, b]) = (&node.kind, &node.operands[..]) else { return None };
        let element = self.function.tensor_type(a).element();
        (element.is_integer() && element.bits() >= 32).then_some(())?;
        use Direction::*;
        let direction = match (compare.comparison_direction, holds) {
            (direction, true) => direction,
            (Ne, false) => Eq,
            (Lt, false) => Ge,
            (Le, false) => Gt,
            (Gt, false) => Le,
            (Ge, false) => Lt,
            (Eq, false) => return None,
        };
        Some(match (direction, self.position(a, &axes), self.position(b, &axes)) {
            (Eq, Some((a, i)), Some((b, j))) => Factor::Diagonal { a, b, offset: j - i },
            (Le | Lt, Some((low, i)), Some((high, j))) | (Ge | Gt, Some((high, j)), Some((low, i))) => {
                Factor::Triangle { low, high, offset: j - i - i64::from(matches!(direction, Lt | Gt)) }
            }
            (Eq, Some((class, 0)), None) => self.one_hot(class, b, &axes),
            (Eq, None, Some((class, 0))) => self.one_hot(class, a, &axes),
            _ => return None,
        })
    }

    fn one_hot(&mut self, class: Axis, index: Value, axes: &[Axis]) -> Factor {
        let (index, axes) = self.unmoved(index, axes);
        Factor::OneHot { class, index, axes }
    }

    /// The axis that `value` counts along, and where it starts.
    fn position(&mut self, value: Value, axes: &[Axis]) -> Option<(Axis, i64)> {
        let function = self.function;
        let (mut value, mut axes) = self.unmoved(value, axes);
        let (node, mut start) = (Node::making(function, value)?, 0);
        if let (OpKind::Elementwise(op @ (Elementwise::Add | Elementwise::Subtract)), &[a, b]) =
            (&node.kind, &node.operands[..])
        {
            let constant = |value| uniform_constant(function, value).map(Scalar::to_int);
            (value, start) = match (*op, constant(a), constant(b)) {
                (Elementwise::Add, Some(start), _) => (b, start),
                (Elementwise::Add, _, Some(start)) => (a, start),
                (_, _, Some(start)) => (a, -start),
                _ => return None,
            };
            (value, axes) = self.unmoved(value, &axes);
        }
        let Node { kind: OpKind::Iota(iota), ty, .. } = Node::making(function, value)? else { return None };
        let least = ty.element().integer_bounds()?.0.max((-MAX_POSITION).into());
        let fits = (least..MAX_POSITION.into()).contains(&start) && ty.dim(iota.iota_dimension) < MAX_POSITION;
        fits.then(|| (axes[iota.iota_dimension].clone(), start as i64))
    }

    fn unmoved(&mut self, value: Value, axes: &[Axis]) -> (Value, Vec<Axis>) {
        let mut found = (value, axes.to_vec());
        for _ in 0..MAX_MOVEMENTS {
            let Some(source) = self.through_movement(found.0, &found.1) else { break };
            found = source;
        }
        found
    }

    pub(super) fn constant_mask(&self, matrix: &Literal, axes: &[Axis]) -> Option<Factor> {
        let (&[_, columns], [row, column]) = (matrix.ty().shape(), axes) else { return None };
        let [zero, one] = [0, 1].map(|number| Scalar::from_int(matrix.ty().element(), number));
        let is_one_where = |holds: fn(&i64, &i64) -> bool| {
            let expected = |at: i64| if holds(&(at / columns), &(at % columns)) { one } else { zero };
            matrix.elements().zip(0..).all(|(element, at)| element == expected(at))
        };
        let (row, column) = (row.clone(), column.clone());
        if is_one_where(i64::eq) {
            Some(Factor::Diagonal { a: row, b: column, offset: 0 })
        } else if is_one_where(i64::ge) {
            Some(Factor::Triangle { low: column, high: row, offset: 0 })
        } else {
            is_one_where(i64::le).then_some(Factor::Triangle { low: row, high: column, offset: 0 })
        }
    }
}
